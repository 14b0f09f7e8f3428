//! How fast the window runs.

use std::fmt;
use std::ops::RangeInclusive;

use crate::numbers::grouped;

/// Steps per frame, as a power of two. Below 0 is slow motion: one generation every several frames.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Pace(i32);

impl Pace {
    pub const POWERS: RangeInclusive<i32> = -6..=40;

    pub fn from_power(power: i32) -> Self {
        Self(power.clamp(*Self::POWERS.start(), *Self::POWERS.end()))
    }

    pub fn power(self) -> i32 {
        self.0
    }

    /// The generations in one step.
    pub fn generations(self) -> u64 {
        1 << self.0.max(0)
    }

    /// The frames from one step to the next.
    pub fn frames(self) -> u32 {
        1 << (-self.0).max(0)
    }
}

impl fmt::Display for Pace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            ..0 => write!(f, "1 step every {} frames", self.frames()),
            0 => f.write_str("1 step a frame"),
            1..=20 => write!(f, "{} steps a frame", grouped(self.generations())),
            power => write!(f, "2^{power} steps a frame"),
        }
    }
}
