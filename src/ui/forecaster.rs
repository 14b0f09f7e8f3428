//! Looks for the fate of the field ahead of time, on a thread of its own.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::Sender;

use super::worker::Message;
use crate::analysis::{Fate, Lab, Limits, identify_within};
use crate::editor::Forecast;
use crate::pattern::World;

/// Small enough that a forecast that finds nothing is over in a moment, and leaves a paused window idle.
const LIMITS: Limits = Limits { generations: 40_000, population: 100_000, first_look: 0 };
const MOST_TIME: std::time::Duration = std::time::Duration::from_secs(2);

pub(super) struct Forecaster {
    replies: Sender<Message>,
    latest: Arc<AtomicU64>,
}

impl Forecaster {
    pub fn new(replies: Sender<Message>) -> Self {
        Self { replies, latest: Arc::default() }
    }

    pub fn is_latest(&self, request: u64) -> bool {
        self.latest.load(Ordering::Relaxed) == request
    }

    /// Any earlier request is abandoned.
    pub fn ask(&self, world: World) {
        let (replies, latest) = (self.replies.clone(), Arc::clone(&self.latest));
        let request = latest.fetch_add(1, Ordering::Relaxed) + 1;
        std::thread::spawn(move || {
            let began = std::time::Instant::now();
            let keep_going = |_| latest.load(Ordering::Relaxed) == request && began.elapsed() < MOST_TIME;
            let lab = Lab::on_cpu(&world, keep_going).ok();
            let forecast = match lab.and_then(|mut lab| identify_within(&mut lab, LIMITS, |_| Ok(world.clone())).ok()) {
                Some(verdict) if verdict.fate != Fate::Undecided => Forecast::Known(verdict.into()),
                _ => Forecast::Unknown(world.generation.saturating_mul(2).saturating_add(4096)),
            };
            _ = replies.send(Message::Forecast { request, forecast });
        });
    }
}
