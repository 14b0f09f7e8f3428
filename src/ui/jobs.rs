//! Slow work that is not stepping: reading, writing and analysing. It runs beside the window.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use anyhow::{Result, anyhow, ensure};
use futures_channel::oneshot;
use web_time::Instant;

use super::host::{self, Notify, Portable, SLICE, Wake};
use crate::cancel::CancelToken;
use crate::editor::Replay;
use crate::engine::EngineError;
use crate::pattern::World;

/// How much of a job is done, from 0 to 1. Its clones are the same.
#[derive(Clone, Default)]
pub(super) struct Share(Arc<AtomicU32>);

impl Share {
    pub fn set(&self, done: u64, total: u64) {
        self.0.store((done as f32 / total as f32).to_bits(), Ordering::Relaxed);
    }

    pub fn get(&self) -> f32 {
        f32::from_bits(self.0.load(Ordering::Relaxed))
    }
}

/// Calls its function when it is dropped, which a panic does too.
pub(super) struct AtEnd<F: FnMut()>(pub F);

impl<F: FnMut()> Drop for AtEnd<F> {
    fn drop(&mut self) {
        (self.0)();
    }
}

/// Dropping it asks the work to stop. Work that panics ends in an error.
pub(super) struct Job<T> {
    token: CancelToken,
    outcome: oneshot::Receiver<Result<T>>,
}

fn outcome_of<T>(received: Result<Result<T>, oneshot::Canceled>) -> Result<T> {
    received.unwrap_or_else(|_| Err(anyhow!("a fault in gpulife has ended this work; please report it")))
}

impl<T: Send + 'static> Job<T> {
    pub fn start<F: Future<Output = Result<T>> + 'static>(
        wake: Wake,
        work: impl FnOnce(CancelToken) -> F + Portable + 'static,
    ) -> Self {
        let (token, (sender, outcome)) = (CancelToken::default(), oneshot::channel());
        let own = token.clone();
        host::spawn(move || async move {
            // Locals are dropped last first, so whoever is woken finds the outcome, or finds that none will come.
            let _wake = AtEnd(move || wake());
            let sender = sender;
            // Nobody is listening if the job has been dropped.
            _ = sender.send(work(own).await);
        });
        Self { token, outcome }
    }

    /// The outcome still comes.
    pub fn ask_to_stop(&self) {
        self.token.cancel();
    }

    pub fn take_outcome(&mut self) -> Option<Result<T>> {
        self.outcome.try_recv().transpose().map(outcome_of)
    }

    /// Asks the work to stop, and waits until it has.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn finish(mut self) -> Result<T> {
        self.ask_to_stop();
        outcome_of(crate::platform::block_on(&mut self.outcome))
    }
}

/// Follows a replay to its cells. It works in slices, because in a page a job shares its thread with the window.
pub(super) async fn replayed(mut replay: Replay, token: &CancelToken) -> Result<World> {
    loop {
        let began = Instant::now();
        if let Some(world) = replay.work(|| began.elapsed() < SLICE).await? {
            return Ok(world);
        }
        ensure!(!token.is_cancelled(), EngineError::Cancelled);
        Notify::default().wait(Some(std::time::Duration::ZERO)).await;
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.token.cancel();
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

    pub fn start<F>(&mut self, kind: JobKind, work: impl FnOnce(CancelToken) -> F + Portable + 'static)
    where
        F: Future<Output = Result<T>> + 'static,
    {
        self.running.push((kind, Job::start(self.wake.clone(), work)));
    }

    pub fn kinds(&self) -> impl Iterator<Item = JobKind> {
        self.running.iter().map(|&(kind, _)| kind)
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
