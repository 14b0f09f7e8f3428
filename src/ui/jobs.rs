//! Slow work that is not stepping: reading, writing and analysing. It runs beside the window.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use futures_channel::oneshot;

use super::Wake;
use super::host::Portable;
use crate::editor::Revision;
use crate::format::Document;

pub(super) enum Outcome {
    Open(Box<Document>),
    Float(Box<Document>),
    Copied(String, Option<super::field::Clip>),
    Saved {
        path: PathBuf,
        revision: Revision,
        /// What the format could not hold, in words.
        lost: Option<String>,
    },
    Exported(String),
    Inspected(super::study::Inspection),
    /// A file was chosen, or there is no dialog to choose it in.
    Chosen(super::files::Errand, Option<PathBuf>),
    Cancelled,
}

/// Tells a job whether its outcome is still wanted.
#[derive(Clone, Default)]
pub(super) struct Leash(Arc<AtomicBool>);

impl Leash {
    pub fn is_wanted(&self) -> bool {
        !self.0.load(Ordering::Relaxed)
    }
}

/// Dropping it asks the work to stop.
pub(super) struct Job<T> {
    leash: Leash,
    outcome: oneshot::Receiver<T>,
}

impl<T: Send + 'static> Job<T> {
    pub fn start<F: Future<Output = T> + 'static>(
        wake: Wake,
        work: impl FnOnce(Leash) -> F + Portable + 'static,
    ) -> Self {
        let (leash, (sender, outcome)) = (Leash::default(), oneshot::channel());
        let own = leash.clone();
        super::host::spawn(move || async move {
            _ = sender.send(work(own).await);
            wake();
        });
        Self { leash, outcome }
    }

    pub fn take_outcome(&mut self) -> Option<T> {
        self.outcome.try_recv().ok().flatten()
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.leash.0.store(true, Ordering::Relaxed);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Chore {
    Choosing,
    Reading,
    Copying,
    Saving,
    Exporting,
    Inspecting,
}

/// The jobs that the user has asked for.
pub(super) struct Jobs {
    wake: Wake,
    running: Vec<(Chore, Job<anyhow::Result<Outcome>>)>,
}

impl Jobs {
    pub fn new(wake: Wake) -> Self {
        Self { wake, running: Vec::new() }
    }

    pub fn start<F>(&mut self, chore: Chore, work: impl FnOnce(Leash) -> F + Portable + 'static)
    where
        F: Future<Output = anyhow::Result<Outcome>> + 'static,
    {
        self.running.push((chore, Job::start(self.wake.clone(), work)));
    }

    pub fn chores(&self) -> impl Iterator<Item = Chore> {
        self.running.iter().map(|&(chore, _)| chore)
    }

    pub fn cancel(&mut self, is_unwanted: impl Fn(Chore) -> bool) {
        self.running.retain(|&(chore, _)| !is_unwanted(chore));
    }

    pub fn take_outcomes(&mut self) -> Vec<anyhow::Result<Outcome>> {
        let mut outcomes = Vec::new();
        self.running.retain_mut(|(_, job)| job.take_outcome().map(|outcome| outcomes.push(outcome)).is_none());
        outcomes
    }
}
