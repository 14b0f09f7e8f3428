//! What the threads of a search share: the soups that are left to take, and the findings so far.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::findings::{Findings, Lifespan};
use super::runner::Leftovers;
use super::tally::Tally;
use crate::base::{CancelToken, Watch};

/// A GPU waits while this many batches of its leftovers do.
const MAX_BATCHES: usize = 256;

/// When so many soups may be among the longest-lived, they are run again, and the other threads wait.
pub(super) const MAX_BOUNDS: usize = 1 << 13;

/// A waiting thread looks this often at whether the search has been cancelled.
const POLL_INTERVAL: Duration = Duration::from_millis(20);

pub(super) enum Work {
    Soups(Range<u64>),
    Leftovers(Vec<Leftovers>),
}

/// Where a search's time went, for a benchmark.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Effort {
    /// The soups that a GPU began, and how many of them it left something of.
    pub on_gpu: u64,
    pub left_over: u64,
    /// The processor time that the host spent on those soups, on all its threads, and that the cores spent on their own.
    pub time_for_gpu: Duration,
    pub time_for_own: Duration,
    /// From the first soup to the last, without getting a GPU ready or finding the exact lifespans at the end.
    pub time: Duration,
}

struct Queue {
    soups: VecDeque<Range<u64>>,
    leftovers: Vec<Vec<Leftovers>>,
    /// While a GPU is at work, more may come.
    has_gpu: bool,
    has_failed: bool,
}

pub(super) struct Ledger {
    pub findings: Findings,
    /// The most that some soups can have lived. They may be among the longest-lived, and have yet to be run again.
    pub bounds: Vec<Lifespan>,
}

pub(super) struct Board<'a> {
    queue: Mutex<Queue>,
    changed: Condvar,
    ledger: Mutex<Ledger>,
    token: &'a CancelToken,
    begun: AtomicU64,
    threads: u64,
}

impl<'a> Board<'a> {
    pub fn new(findings: Findings, soups: Vec<Range<u64>>, token: &'a CancelToken, threads: usize) -> Self {
        Self {
            queue: Mutex::new(Queue { soups: soups.into(), leftovers: Vec::new(), has_gpu: false, has_failed: false }),
            changed: Condvar::new(),
            ledger: Mutex::new(Ledger { findings, bounds: Vec::new() }),
            token,
            begun: AtomicU64::new(0),
            threads: threads as u64,
        }
    }

    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wait<'q>(&self, queue: MutexGuard<'q, Queue>) -> MutexGuard<'q, Queue> {
        self.changed.wait_timeout(queue, POLL_INTERVAL).unwrap_or_else(PoisonError::into_inner).0
    }

    fn change(&self, change: impl FnOnce(&mut Queue)) {
        change(&mut self.queue());
        self.changed.notify_all();
    }

    pub fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn is_over(&self) -> bool {
        !self.goes_on(&self.queue())
    }

    fn goes_on(&self, queue: &Queue) -> bool {
        !queue.has_failed && !self.token.is_cancelled()
    }

    /// Leaves the other threads nothing more to take.
    pub fn fail(&self) {
        self.change(|queue| queue.has_failed = true);
    }

    pub fn set_gpu(&self, is_at_work: bool) {
        self.change(|queue| queue.has_gpu = is_at_work);
    }

    /// Work for a core, with at most `most` new soups.
    pub fn take(&self, most: u64) -> Option<Work> {
        let mut queue = self.queue();
        while self.goes_on(&queue) {
            if let Some(leftovers) = queue.leftovers.pop() {
                self.changed.notify_all();
                return Some(Work::Leftovers(leftovers));
            }
            // Ever smaller shares let all the threads end together.
            let share = queue.soups.front().map_or(0, |soups| (soups.end - soups.start).div_ceil(4 * self.threads));
            match queue.take_soups(most.min(share)) {
                Some(soups) if most > 0 => return Some(Work::Soups(soups)),
                _ if queue.has_gpu => queue = self.wait(queue),
                _ => break,
            }
        }
        None
    }

    /// Soups for a GPU.
    pub fn take_soups(&self, most: u64) -> Option<Range<u64>> {
        self.queue().take_soups(most)
    }

    pub fn hand_over(&self, leftovers: Vec<Leftovers>) {
        let mut queue = self.queue();
        while queue.leftovers.len() >= MAX_BATCHES && self.goes_on(&queue) {
            queue = self.wait(queue);
        }
        queue.leftovers.push(leftovers);
        self.changed.notify_all();
    }

    /// Adds `soups` to the progress of all the threads together, and reports that to this thread's `watch`.
    pub fn add_progress(&self, soups: u64, watch: &mut Watch) {
        watch.report(self.begun.fetch_add(soups, Ordering::Relaxed) + soups);
    }

    /// Returns the lifespan that a soup now needs to be among the longest-lived.
    pub fn add(&self, tally: &mut Tally, codes: &[impl AsRef<str>]) -> u64 {
        {
            let Ledger { findings, bounds } = &mut *self.ledger();
            tally.empty_into(codes, findings, bounds);
        }
        let is_swamped = || self.ledger().bounds.len() >= MAX_BOUNDS;
        while is_swamped() && !self.is_over() {
            std::thread::sleep(POLL_INTERVAL);
        }
        self.ledger().findings.min_lifespan_kept()
    }
}

impl Queue {
    fn take_soups(&mut self, most: u64) -> Option<Range<u64>> {
        let next = self.soups.front_mut()?;
        let taken = next.start..next.start.saturating_add(most).min(next.end);
        next.start = taken.end;
        self.soups.pop_front_if(|next| next.is_empty());
        Some(taken)
    }
}
