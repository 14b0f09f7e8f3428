//! Stepping opposing streams separately, which is the idea of StreamLife (Goucher, 2018).
//!
//! A self-constructing pattern keeps its recipe in two streams of gliders that pass each other. Each stream alone only
//! moves along, which HashLife steps quickly. Together they need a new node for every pairing of a piece of one with a
//! piece of the other, so the work is quadratic in their length. This module splits such a node into its streams, steps
//! each alone, and takes the union of the results. Where it cannot, the caller steps the node in the ordinary way.
//!
//! Lines of cells in one of four directions are *lanes*, and a *stream* is whatever keeps to a narrow band of them.
//! Nothing is assumed about gliders. Stepping a stream finds every lane that it touches on the way, and the streams'
//! futures are used only if those bands never came close enough to affect each other. So the cells are exact.
//!
//! Most patterns gain nothing from this, so a budget, [`Credits`], limits the time that failed attempts can waste. The
//! budget affects only the speed. The memos hold node numbers, so HashLife drops them when it collects garbage.

mod attempt;
mod lanes;

use std::ops::RangeInclusive;
use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;

use super::node::Id;
use super::store::{Cursors, Store};
use super::team::Abandoned;
use crate::cells::rule::logic::Logic;
use attempt::{Attempt, Failure, Memo, MemoMisses};
use lanes::AXES;

/// The levels of the nodes that may be split. Below them, the ordinary step is faster, since it steps nodes in batches
/// that overlap their cache misses. Above them, an attempt would keep the other threads waiting, since it runs on only one.
pub(super) const LEVELS: RangeInclusive<u32> = 9..=20;

/// The saving is quadratic in the streams' length, so lower levels are tried only on an axis where it has paid off.
const FIRST_TRIED_LEVEL: u32 = 13;

/// An attempt's work is counted in memo misses, and each costs this much credit. Each node that HashLife steps in the
/// ordinary way earns 1.
const CREDIT_PER_MISS: i64 = 256;

/// Ordinary stepping raises the credit only this far. Anything more is work that a successful attempt has saved, so a
/// higher balance shows that splitting pays off.
const MAX_EARNED: i64 = 1024 * CREDIT_PER_MISS;
const MAX_CREDIT: i64 = CREDIT_PER_MISS << 20;

/// The memos from a successful step, or from an off-centre split, are assumed to be used this many times. Only that
/// fraction of their cost is charged.
const REUSES: i64 = 16;

/// The budget for attempts along each axis, which all threads share. An update that is lost in a race does no harm.
#[derive(Default)]
pub(super) struct Credits([AtomicI64; AXES.len()]);

impl Credits {
    pub fn earn(&self, nodes_stepped: u64) {
        for credit in self.0.iter().filter(|credit| credit.load(Relaxed) < MAX_EARNED) {
            credit.store(MAX_EARNED.min(credit.load(Relaxed) + nodes_stepped as i64), Relaxed);
        }
    }

    /// Whether any axis has the credit for an attempt on a node of `level`.
    pub fn allow_any(&self, level: u32) -> bool {
        (0..AXES.len()).any(|axis| self.allow(axis, level))
    }

    fn allow(&self, axis: usize, level: u32) -> bool {
        if level < FIRST_TRIED_LEVEL { self.has_paid_off(axis) } else { self.0[axis].load(Relaxed) > 0 }
    }

    fn has_paid_off(&self, axis: usize) -> bool {
        self.0[axis].load(Relaxed) > MAX_EARNED
    }

    /// `misses_saved` is negative for an attempt that has cost more than it saved.
    fn adjust(&self, axis: usize, misses_saved: i64) {
        self.0[axis].store(
            MAX_CREDIT.min(self.0[axis].load(Relaxed) + misses_saved.min(MAX_CREDIT) * CREDIT_PER_MISS),
            Relaxed,
        );
    }
}

/// One thread's memos, for each axis.
#[derive(Default)]
pub(super) struct StreamMemos {
    memos: [Memo; AXES.len()],
}

/// What an attempt borrows from the HashLife step that it is part of.
pub(super) struct Context<'a> {
    pub store: &'a Store,
    pub logic: &'a Logic,
    pub credits: &'a Credits,
    pub cursors: &'a mut Cursors,
    /// The memory for this thread's memos.
    pub max_bytes: u64,
    pub check_cancelled: &'a mut dyn FnMut() -> Result<(), Abandoned>,
}

impl StreamMemos {
    pub fn bytes(&self) -> u64 {
        self.memos.iter().map(Memo::bytes).sum()
    }

    /// The middle half of a node, 2^(`level` - 2) generations on. `None` unless it splits into streams that never touch.
    pub fn future(&mut self, id: Id, level: u32, context: &mut Context) -> Result<Option<Id>, Abandoned> {
        let Context { store, logic, credits, cursors, max_bytes, check_cancelled } = context;
        for (nth, axis) in AXES.into_iter().enumerate() {
            if !credits.allow(nth, level) {
                continue;
            }
            if self.bytes() > *max_bytes / 2 {
                self.memos = Default::default();
            }
            let (memo, max_bytes) = (&mut self.memos[nth], *max_bytes / 2);
            let mut attempt = Attempt {
                store,
                logic,
                cursors,
                axis,
                memo,
                max_bytes,
                check_cancelled,
                misses: MemoMisses::default(),
            };
            let outcome = attempt.future(id, level, !credits.has_paid_off(nth));
            let MemoMisses { splitting, stepping, uniting } = attempt.misses;
            let spent = 1 + splitting + uniting;
            match outcome {
                Ok(future) => {
                    // An estimate of the saving: n new unions stand for about n new pieces of stream. Each of those
                    // slides past the others, so the ordinary step would have met about n²/2 new pairings.
                    credits.adjust(nth, uniting * uniting / 2 - spent - stepping / REUSES);
                    return Ok(Some(future));
                }
                // The split has succeeded and can be used again, so it costs a fraction of its work, and at least 1.
                Err(Failure::OffCentre) => credits.adjust(nth, -1 - spent / REUSES),
                Err(Failure::NotSeparable | Failure::OutOfMemory) => credits.adjust(nth, -spent - stepping),
                Err(Failure::Abandoned) => return Err(Abandoned),
            }
        }
        Ok(None)
    }
}

/// Whether the rule has two states and a circuit that is compiled with the program, since [`lanes::TracedStep`] cannot
/// run an interpreted one. Empty space stays empty under every rule that HashLife runs.
pub(super) fn supports(logic: &Logic) -> bool {
    logic.planes == 1 && logic.program().is_none()
}

#[cfg(test)]
mod tests;
