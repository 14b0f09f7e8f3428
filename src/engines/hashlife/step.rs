//! HashLife's recursion, on batches of squares.
//!
//! The *future* of a square is its middle, half as wide, some generations on. It is found in two phases. The square's
//! sixteenths make nine overlapping squares of the next level down, whose futures cover three quarters of its width.
//! Those make four more, whose futures are the quadrants of the answer.
//!
//! Done for one square at a time, nearly all of that is waiting for memory. But squares of one level never depend on
//! one another, so a *batch* of them goes through each phase together, and hundreds of cache misses overlap. Batches
//! are also what fills the vector registers at the leaves, and what [threads share](super::team).

use std::fmt;
use std::ops::AddAssign;

use super::leaf::{self, LeafStep, Squares};
use super::node::{Id, Reach};
use super::sieve::{Sieve, room};
use super::small_squares::SmallSquares;
use super::squares::{Answers, Lookups};
use super::store::Store;
use super::streams::{self, Credits, StreamMemos};
use super::table::Full;
use super::team::{Abandoned, Seat, Task, Team};
use crate::cells::pattern::tree::Quadrants;
use crate::cells::rule::logic::Logic;
use crate::engines::simd::SimdLevel;

/// The most squares in a batch. Their look-ups then stay in the level-1 cache.
const BATCH: usize = 64;

/// The calling thread reports after it has worked out this many squares, which takes about a third of a millisecond.
const SQUARES_PER_REPORT: u64 = 1024;

/// How many futures have been worked out, as opposed to remembered.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Work {
    pub squares: u64,
    /// Those that took stepping cells.
    pub of_leaves: u64,
    /// Those that a longer step would not have needed.
    pub short: u64,
    /// Those that were taken apart into streams.
    pub of_streams: u64,
}

impl fmt::Display for Work {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { squares, of_leaves, short, of_streams } = self;
        write!(f, "{squares} squares ({of_leaves} of leaves, {short} short, {of_streams} of streams)")
    }
}

impl AddAssign for Work {
    fn add_assign(&mut self, other: Self) {
        self.squares += other.squares;
        self.of_leaves += other.of_leaves;
        self.short += other.short;
        self.of_streams += other.of_streams;
    }
}

/// What all threads know about a step.
#[derive(Clone, Copy)]
pub(super) struct Step<'a> {
    pub store: &'a Store,
    pub logic: &'a Logic,
    pub simd: SimdLevel,
    /// Where the generations are not a power of two, the odd ones come first. That suits a step that ends on a round
    /// generation, as the opposite suits one that starts on one: squares recur more when their times are round.
    pub is_rest_first: bool,
    pub credits: &'a Credits,
    /// The memory for what all threads together remember about streams.
    pub stream_bytes: u64,
}

/// What one thread keeps from step to step.
#[derive(Default)]
pub(super) struct Scratch {
    pub lookups: Lookups,
    pub streams: StreamMemos,
    pub work: Work,
    squares: Squares,
    small_squares: SmallSquares,
    /// One for each level, while the recursion is not using it.
    frames: Vec<Option<Box<Frame>>>,
}

/// The lists of one level of the recursion.
#[derive(Default)]
struct Frame {
    others: Vec<Id>,
    nine: Vec<Id>,
    four: Vec<Id>,
    futures: Vec<Id>,
    open: Vec<u32>,
    claimed: Vec<Id>,
}

impl Step<'_> {
    /// The future of `root`. Only the calling thread calls `report`, which stops the step by returning false. The work of the helpers
    /// is added to its own.
    pub fn take(
        self,
        (root, level): (Quadrants<Id>, u32),
        generations: u64,
        scratch: &mut Scratch,
        helper_scratches: &mut Vec<Scratch>,
        report: &mut dyn FnMut() -> bool,
    ) -> Result<Id, Abandoned> {
        let root = self.store.intern_branch(root, Reach::of(generations, level), &mut scratch.lookups.cursors)?;
        let team = &Team::default();
        std::thread::scope(|scope| {
            let (member, mut helpers) = (team.join(Seat::take()), Vec::new());
            // Helpers start one at a time, while all are busy, so a short or narrow step does not pay for them.
            let mut report = || {
                if team.is_busy() && Seat::is_free() {
                    let (seat, mut scratch) = (Seat::take(), helper_scratches.pop().unwrap_or_default());
                    let thread = helpers.len() + 1;
                    let help = move || {
                        let _member = team.join(seat);
                        _ = Worker::new(self, team, thread, &mut scratch, None).work_until(u32::MAX, || None::<()>);
                        scratch
                    };
                    // If the system refuses, the others do without.
                    helpers.extend(std::thread::Builder::new().spawn_scoped(scope, help).ok());
                }
                report()
            };
            let (mut worker, mut future) = (Worker::new(self, team, 0, scratch, Some(&mut report)), [root]);
            let outcome = worker.find_futures(&mut future, &[0], &mut Vec::new(), level, generations);
            drop(member);
            for helper in helpers.into_iter().rev() {
                let mut theirs = helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                scratch.work += std::mem::take(&mut theirs.work);
                helper_scratches.push(theirs);
            }
            outcome.map(|()| future[0])
        })
    }
}

/// How a thread hears that the step is over.
struct Listener<'a> {
    team: &'a Team,
    report: Option<&'a mut dyn FnMut() -> bool>,
}

impl Listener<'_> {
    #[inline(always)]
    fn check_cancelled(&mut self, must_report: bool) -> Result<(), Abandoned> {
        let is_stopped = must_report && self.report.as_mut().is_some_and(|report| !report());
        if is_stopped || self.team.is_over() { Err(Abandoned) } else { Ok(()) }
    }
}

struct Worker<'a> {
    step: Step<'a>,
    team: &'a Team,
    thread: usize,
    scratch: &'a mut Scratch,
    listener: Listener<'a>,
    /// The count of squares at which the next report is due.
    next_report: u64,
}

impl<'a> Worker<'a> {
    fn new(
        step: Step<'a>,
        team: &'a Team,
        thread: usize,
        scratch: &'a mut Scratch,
        report: Option<&'a mut dyn FnMut() -> bool>,
    ) -> Self {
        scratch.small_squares.forget_leaves();
        let next_report = scratch.work.squares + SQUARES_PER_REPORT;
        Self { step, team, thread, scratch, listener: Listener { team, report }, next_report }
    }

    /// Takes tasks of at most `level`, until there is an `outcome`.
    #[inline(never)]
    fn work_until<T>(&mut self, level: u32, outcome: impl Fn() -> Option<T>) -> Result<T, Abandoned> {
        let mut idle_times = 0u32;
        loop {
            if let Some(outcome) = outcome() {
                return Ok(outcome);
            } else if let Some(task) = self.team.take(self.thread, level) {
                self.work_out(&task.squares, task.level, task.generations)?;
                idle_times = 0;
            } else {
                let has_waited_long = self.team.idle(level, idle_times);
                self.listener.check_cancelled(has_waited_long)?;
                idle_times = idle_times.saturating_add(1);
            }
        }
    }

    /// Replaces the `squares` at the `open` places, which are of `level`, by their futures.
    fn find_futures(
        &mut self,
        squares: &mut [Id],
        open: &[u32],
        claimed: &mut Vec<Id>,
        level: u32,
        generations: u64,
    ) -> Result<(), Abandoned> {
        let (store, mut claimed) = (self.step.store, Sieve::over(room(claimed, open.len())));
        for &place in open {
            let square = squares[place as usize];
            claimed.offer(square, store.branch(square).future.claim(store.claim));
        }
        let batch = self.share(claimed.kept(), level, generations);
        if !batch.is_empty() {
            self.work_out(batch, level, generations)?;
        }
        for &place in open {
            let square = &mut squares[place as usize];
            let future = &store.branch(*square).future;
            *square = Id(future.get().map_or_else(|| self.work_until(level, || future.get()), Ok)?);
        }
        Ok(())
    }

    /// Offers all but one batch of `claimed` as tasks, and returns that one.
    #[inline(always)]
    fn share<'c>(&self, claimed: &'c [Id], level: u32, generations: u64) -> &'c [Id] {
        // Half a batch of the smallest squares is about as much work as handing it over. Each level up is twice that.
        let is_worth_halving = claimed.len() >= BATCH.unbounded_shr(level - leaf::LEVEL - 1).max(2);
        let batches = match claimed.len().div_ceil(BATCH) {
            1 if is_worth_halving && self.team.answers_request(level) => 2,
            0 | 1 => return claimed,
            batches => batches,
        };
        let (kept, offered) = claimed.split_at(claimed.len().div_ceil(batches));
        let task = |squares: &[Id]| Task { owner: self.thread, level, generations, squares: squares.into() };
        self.team.offer(offered.chunks(kept.len()).rev().map(task));
        kept
    }

    /// Works out the futures of a batch that has been claimed, and publishes them.
    fn work_out(&mut self, batch: &[Id], level: u32, generations: u64) -> Result<(), Abandoned> {
        let is_report_due = self.scratch.work.squares >= self.next_report;
        if is_report_due {
            self.next_report = self.scratch.work.squares + SQUARES_PER_REPORT;
            self.step.credits.earn(SQUARES_PER_REPORT);
        }
        self.listener.check_cancelled(is_report_due)?;
        let mut frame = room(&mut self.scratch.frames, level as usize + 1)[level as usize].take().unwrap_or_default();
        let (is_full_reach, count) = (Reach::of(generations, level) == Reach::FULL, batch.len());
        let may_be_streams = is_full_reach && streams::LEVELS.contains(&level) && streams::supports(self.step.logic);
        if level == leaf::LEVEL + 1 {
            self.step_leaves(batch, generations, room(&mut frame.futures, count))?;
        } else if may_be_streams && self.step.credits.allow_any(level) {
            let mut others = std::mem::take(&mut frame.others);
            self.step_streams(batch, level, &mut others)?;
            self.step_branches(&others, level, generations, &mut frame)?;
            frame.others = others;
        } else {
            self.step_branches(batch, level, generations, &mut frame)?;
        }
        self.scratch.frames[level as usize] = Some(frame);
        self.scratch.work.squares += count as u64;
        self.scratch.work.short += if is_full_reach { 0 } else { count as u64 };
        Ok(())
    }

    fn publish(&self, batch: &[Id], futures: &[Id]) {
        let store = self.step.store;
        batch.iter().zip(futures).for_each(|(&square, future)| store.branch(square).future.set(future.0));
    }

    fn step_leaves(&mut self, batch: &[Id], generations: u64, futures: &mut [Id]) -> Result<(), Full> {
        let (Step { store, logic, simd, .. }, Scratch { squares, small_squares, lookups, work, .. }) =
            (self.step, &mut *self.scratch);
        batch.iter().for_each(|&square| store.quadrants(square).into_iter().for_each(|leaf| store.prefetch_leaf(leaf)));
        let results = room(&mut lookups.planes, batch.len() * logic.planes);
        if let Some(tree) = logic.tree() {
            small_squares.step(tree, store, batch, generations, results);
        } else {
            squares.make_room(batch.len(), logic.planes);
            for plane in 0..logic.planes {
                for (nth, &square) in batch.iter().enumerate() {
                    squares.put(nth, plane, logic.planes, store.leaf_planes(store.quadrants(square), plane));
                }
            }
            simd.run(LeafStep { logic, simd, squares, generations: generations as usize, results });
        }
        store.intern_leaves(results, futures, &mut lookups.cursors)?;
        small_squares.remember_leaves(futures);
        work.of_leaves += batch.len() as u64;
        self.publish(batch, futures);
        Ok(())
    }

    /// Steps the squares that are streams, and lists the rest in `others`.
    fn step_streams(&mut self, batch: &[Id], level: u32, others: &mut Vec<Id>) -> Result<(), Abandoned> {
        let (Step { store, logic, credits, stream_bytes, .. }, Scratch { streams, lookups, work, .. }) =
            (self.step, &mut *self.scratch);
        let (max_bytes, check_cancelled) =
            (stream_bytes / self.team.size(), &mut || self.listener.check_cancelled(true));
        let mut context =
            streams::Context { store, logic, credits, cursors: &mut lookups.cursors, max_bytes, check_cancelled };
        others.clear();
        for &square in batch {
            match streams.future(square, level, &mut context)? {
                Some(future) => store.branch(square).future.set(future.0),
                None => others.push(square),
            }
        }
        work.of_streams += (batch.len() - others.len()) as u64;
        Ok(())
    }

    fn step_branches(
        &mut self,
        batch: &[Id],
        level: u32,
        generations: u64,
        frame: &mut Frame,
    ) -> Result<(), Abandoned> {
        let (store, half, Frame { nine, four, futures, open, claimed, .. }) =
            (self.step.store, 1 << (level - 3), frame);
        let [first, second] = match generations.saturating_sub(half) {
            0 => [generations, 0],
            rest if self.step.is_rest_first => [rest, half],
            rest => [half, rest],
        };
        let (nine, four) = (room(nine, 9 * batch.len()), room(four, 4 * batch.len()));

        let reach = Reach::of(first, level - 1);
        let answers = self.scratch.lookups.nine_squares(store, batch, reach, Answers::new(nine, open))?;
        self.find_futures(answers.ids, answers.open.kept(), claimed, level - 1, first)?;

        if second == 0 {
            self.scratch.lookups.middles(store, nine.as_chunks().0, level - 1, four)?;
        } else {
            let (nines, reach) = (nine.as_chunks().0, Reach::of(second, level - 1));
            let answers = self.scratch.lookups.four_squares(store, nines, reach, Answers::new(four, open))?;
            self.find_futures(answers.ids, answers.open.kept(), claimed, level - 1, second)?;
        }

        let futures = room(futures, batch.len());
        self.scratch.lookups.branches(store, four.as_chunks().0, |quadrants| [quadrants], futures)?;
        self.publish(batch, futures);
        Ok(())
    }
}
