//! How threads share one step.
//!
//! A thread *claims* the squares whose futures it needs and nobody else has claimed. What is more than one batch, or
//! what an idle thread could use, it offers as *tasks*. Then it waits for all that it needs, whoever claimed them, and
//! takes tasks meanwhile.
//!
//! A thread that waits for squares of one level holds claims only on larger ones, and takes no task above that level.
//! So the smallest square that is claimed is always being worked on or on offer, and there is no deadlock.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use super::node::Id;
use super::table::{Apart, Full};

/// An idle thread spins until it has looked this many times, then yields its core between looks, and in the end sleeps.
const SPINS: u32 = 200;
const YIELDS: u32 = 1000;
const NAP: Duration = Duration::from_micros(100);

/// The step was given up: the store is full, or the caller asked.
pub(super) struct Abandoned;

impl From<Full> for Abandoned {
    fn from(_: Full) -> Self {
        Self
    }
}

/// Claimed squares of one level, to be stepped equally far.
pub(super) struct Task {
    /// Which thread offered it.
    pub owner: usize,
    pub level: u32,
    pub generations: u64,
    pub squares: Vec<Id>,
}

#[derive(Default)]
pub(super) struct Team {
    tasks: Apart<Mutex<Vec<Task>>>,
    /// The levels of those tasks, a bit to each, so that looking for one takes no lock.
    levels: Apart<AtomicU64>,
    /// The highest level of task that an idle thread has asked for, or 0.
    wanted: Apart<AtomicU32>,
    size: AtomicU64,
    is_over: AtomicBool,
}

/// Levels from 63 up share a bit.
fn bit(level: u32) -> u64 {
    1 << level.min(63)
}

impl Team {
    pub fn offer(&self, offered: impl Iterator<Item = Task>) {
        let mut tasks = self.tasks.0.lock().unwrap_or_else(PoisonError::into_inner);
        tasks.extend(offered);
        self.levels.0.store(tasks.iter().fold(0, |levels, task| levels | bit(task.level)), Relaxed);
    }

    /// A task of at most `level`: the thread's own latest, whose cells are still in its cache, or else the largest.
    pub fn take(&self, thread: usize, level: u32) -> Option<Task> {
        if self.levels.0.load(Relaxed) & (bit(level) | (bit(level) - 1)) == 0 {
            return None;
        }
        let mut tasks = self.tasks.0.lock().unwrap_or_else(PoisonError::into_inner);
        let own = tasks.iter().rposition(|task| task.owner == thread && task.level == level);
        let largest =
            || (0..tasks.len()).rev().filter(|&at| tasks[at].level <= level).max_by_key(|&at| tasks[at].level);
        let at = own.or_else(largest)?;
        let task = tasks.remove(at);
        self.levels.0.store(tasks.iter().fold(0, |levels, task| levels | bit(task.level)), Relaxed);
        Some(task)
    }

    /// Asks for a task of at most `level`, and lets a little time pass: more, the more `times` it has in a row.
    /// Returns whether that has been long enough to sleep.
    pub fn idle(&self, level: u32, times: u32) -> bool {
        if self.wanted.0.load(Relaxed) < level {
            self.wanted.0.store(level, Relaxed);
        }
        match times {
            ..SPINS => std::hint::spin_loop(),
            SPINS..YIELDS => std::thread::yield_now(),
            YIELDS.. => std::thread::sleep(NAP),
        }
        times >= YIELDS
    }

    /// Whether a thread has asked for a task such as one of `level`. The caller is then to offer one.
    #[inline(always)]
    pub fn answers_request(&self, level: u32) -> bool {
        let is_wanted = self.wanted.0.load(Relaxed) >= level;
        if is_wanted {
            self.wanted.0.store(0, Relaxed);
        }
        is_wanted
    }

    /// Whether one more thread would find something to do.
    pub fn is_busy(&self) -> bool {
        self.wanted.0.load(Relaxed) == 0
    }

    #[inline(always)]
    pub fn is_over(&self) -> bool {
        self.is_over.load(Relaxed)
    }

    /// When any member leaves, even by a panic, the step is over for all.
    pub fn join(&self, seat: Seat) -> Member<'_> {
        self.size.fetch_add(1, Relaxed);
        Member { team: self, _seat: seat }
    }

    /// How many threads have joined.
    pub fn size(&self) -> u64 {
        self.size.load(Relaxed)
    }
}

pub(super) struct Member<'a> {
    team: &'a Team,
    _seat: Seat,
}

impl Drop for Member<'_> {
    fn drop(&mut self) {
        self.team.is_over.store(true, Relaxed);
    }
}

/// A thread that is in any team of this process. Simulations that run side by side share the cores by counting these.
///
/// The threads are not rayon's, though they are as many. One of those that waits for a future could not be kept from
/// the work of another simulation, nor hand its own on.
pub(super) struct Seat(());

static SEATS_TAKEN: AtomicUsize = AtomicUsize::new(0);

impl Seat {
    pub fn is_free() -> bool {
        SEATS_TAKEN.load(Relaxed) < rayon::current_num_threads()
    }

    pub fn take() -> Self {
        SEATS_TAKEN.fetch_add(1, Relaxed);
        Self(())
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        SEATS_TAKEN.fetch_sub(1, Relaxed);
    }
}
