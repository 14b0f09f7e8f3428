//! Slow work that is not stepping: reading, writing and analysing. It runs beside the window.

use std::time::Duration;

use anyhow::Result;
use web_time::Instant;

use super::host::SLICE;
use crate::base::platform::{self, Portable, Wake};
use crate::base::{Job, Watch};
use crate::cells::World;
use crate::interaction::editor::Replay;

/// Follows a replay to its cells. It works in slices, because in a page a job shares its thread with the window.
pub(super) async fn replayed(mut replay: Replay, watch: &mut Watch<'_>) -> Result<World> {
    loop {
        let began = Instant::now();
        if let Some(world) = replay.cells(&mut watch.until(|_| began.elapsed() >= SLICE)).await? {
            return Ok(world);
        }
        platform::sleep(Duration::ZERO).await;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum JobKind {
    /// The system's dialog, for a file to read and for one to write.
    Choosing,
    Naming,
    Reading,
    Restoring,
    Browsing,
    Copying,
    Saving,
    Exporting,
    Inspecting,
    /// Looking for a ship to follow.
    Following,
}

/// The jobs that the user has asked for, each of which ends in a `T`.
pub(super) struct Jobs<T> {
    wake: Wake,
    running: Vec<(JobKind, Job<T>)>,
}

impl<T: Send + 'static> Jobs<T> {
    pub fn new(wake: Wake) -> Self {
        Self { wake, running: Vec::new() }
    }

    pub fn start<F>(&mut self, kind: JobKind, work: impl FnOnce(Watch<'static>) -> F + Portable + 'static)
    where
        F: Future<Output = Result<T>> + 'static,
    {
        self.running.push((kind, Job::start(self.wake.clone(), work)));
    }

    pub fn kinds(&self) -> impl Iterator<Item = JobKind> {
        self.running.iter().map(|&(kind, _)| kind)
    }

    pub fn has(&self, kind: JobKind) -> bool {
        self.kinds().any(|own| own == kind)
    }

    /// What the latest job of a kind has reported.
    pub fn progress(&self, kind: JobKind) -> Option<u64> {
        self.running.iter().rfind(|(own, _)| *own == kind).map(|(_, job)| job.progress())
    }

    pub fn cancel(&mut self, unwanted: &[JobKind]) {
        self.running.retain(|(kind, _)| !unwanted.contains(kind));
    }

    pub fn take_outcomes(&mut self) -> Vec<Result<T>> {
        let mut outcomes = Vec::new();
        self.running.retain_mut(|(_, job)| job.take_outcome().map(|outcome| outcomes.push(outcome)).is_none());
        outcomes
    }
}
