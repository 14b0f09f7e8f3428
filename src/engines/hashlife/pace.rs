//! How long HashLife's steps are.
//!
//! One step for the whole way would be the least work, but there would be no generation to show until its end, and
//! none to keep if it were stopped or ran out of memory. So steps start short and grow. Each costs one more pass over
//! the upper levels of the tree, which on a vast pattern is much, so they grow faster while that cost shows.

use super::node::Reach;
use super::step::Work;

/// The first step is about 2^this generations.
const FIRST_POWER: u32 = 4;
const LAST_POWER: u32 = 62;

/// Steps double. While more than this share of a step's work is due to its being short, they grow by 2^[`LEAP`].
const SHORT_SHARE: f64 = 0.05;
const LEAP: u32 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Stride {
    pub generations: u64,
    /// It ends on a round generation, and may not start on one.
    pub is_catching_up: bool,
}

pub(super) struct Pace {
    /// Steps end at multiples of 2^this generations.
    power: u32,
    /// A higher power has run out of memory.
    limit: u32,
}

impl Default for Pace {
    fn default() -> Self {
        Self { power: FIRST_POWER, limit: LAST_POWER }
    }
}

impl Pace {
    /// The next step. On a long way, steps end at multiples of their length, and so meet the same squares again.
    pub fn stride(&self, generation: u64, target: u64) -> Stride {
        let (longest, remaining) = (1 << self.power, target - generation);
        if remaining <= longest {
            let excess = remaining.ilog2().saturating_sub(Reach::DIGITS - 1);
            return Stride { generations: remaining >> excess << excess, is_catching_up: false };
        }
        let mut to_round = longest - generation % longest;
        // A very short step would be a pass over the tree for next to nothing.
        if to_round < longest / 2 && to_round + longest <= remaining {
            to_round += longest;
        }
        let kept = !u64::MAX.unbounded_shl(to_round.trailing_zeros() + Reach::DIGITS);
        Stride { generations: to_round & kept, is_catching_up: true }
    }

    /// A step has been taken, with so much work.
    pub fn succeeded(&mut self, stride: Stride, work: Work, has_room: bool) {
        let is_dear = work.short as f64 > SHORT_SHARE * work.squares as f64;
        let growth = if is_dear && has_room { LEAP } else { 1 };
        let reached = if stride.is_catching_up { self.power } else { stride.generations.ilog2() };
        self.power = self.power.max(reached + growth).min(self.limit);
    }

    /// The next step is to be shorter than this one. With `for_good`, so are all until the cells are edited.
    pub fn failed(&mut self, stride: Stride, for_good: bool) {
        self.power = stride.generations.ilog2().saturating_sub(1);
        if for_good {
            self.limit = self.power;
        }
    }

    pub fn lift_limit(&mut self) {
        self.limit = LAST_POWER;
    }
}
