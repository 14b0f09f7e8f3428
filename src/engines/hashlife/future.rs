//! Where a node keeps its future, and how one thread gets the job of working that out.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::AtomicU32;

/// Values from here up are claims. No node has such a number.
const FIRST_CLAIM: u32 = 0xc000_0000;

/// Says that a future is being worked out. Each attempt at a step has its own, so that the claims of one that was
/// abandoned need no clearing up: they count for nothing in the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Claim(u32);

impl Claim {
    pub const FIRST: Self = Self(FIRST_CLAIM + 1);

    pub fn next(self) -> Option<Self> {
        self.0.checked_add(1).map(Self)
    }
}

/// The number of a node, or a claim. By default it is the empty square, which is that square's own future.
#[derive(Default)]
pub struct Future(AtomicU32);

impl Future {
    #[inline(always)]
    pub fn get(&self) -> Option<u32> {
        Some(self.0.load(Acquire)).filter(|&value| value < FIRST_CLAIM)
    }

    #[inline(always)]
    pub fn set(&self, number: u32) {
        self.0.store(number, Release);
    }

    /// Only for a node that no other thread can reach.
    #[inline(always)]
    pub fn forget(&self) {
        self.0.store(FIRST_CLAIM, Relaxed);
    }

    /// Whether the caller is the one to work it out. If not, it is known, or will be.
    #[inline(always)]
    pub fn claim(&self, Claim(claim): Claim) -> bool {
        let value = self.0.load(Relaxed);
        value >= FIRST_CLAIM && value != claim && self.0.compare_exchange(value, claim, Relaxed, Relaxed).is_ok()
    }
}
