//! The transition table that every two-state rule comes down to.

use std::ops::BitAnd;

use super::Neighbourhood;
use crate::cells::geometry::{Point, Rect, Symmetry};

/// The three by three cells that decide the next state of the middle one.
/// In octal, each digit is a row: `0o020` is the middle cell alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Configuration(u16);

impl Configuration {
    pub const EMPTY: Self = Self(0);
    pub const FULL: Self = Self(0o777);
    const MIDDLE: u16 = 0o020;

    pub const fn new(cells: u16) -> Self {
        Self(cells & Self::FULL.0)
    }

    /// Builds a configuration from its cells, which lie around the origin.
    pub fn from_fn(mut is_alive: impl FnMut(Point) -> bool) -> Self {
        Self(Rect::new(-1, -1, 3, 3).points().fold(0, |cells, at| cells << 1 | u16::from(is_alive(at))))
    }

    pub fn all() -> impl Iterator<Item = Self> {
        (0..512).map(Self)
    }

    pub fn is_alive(self, at: Point) -> bool {
        at.x.abs() <= 1 && at.y.abs() <= 1 && self.0 >> (4 - 3 * at.y - at.x) & 1 == 1
    }

    pub fn middle(self) -> bool {
        self.0 & Self::MIDDLE != 0
    }

    pub fn population(self) -> u32 {
        self.0.count_ones()
    }

    pub fn inverted(self) -> Self {
        Self::new(!self.0)
    }

    pub fn transformed(self, symmetry: Symmetry) -> Self {
        Self::from_fn(|at| self.is_alive(symmetry.apply(at)))
    }

    /// The cells under `mask`, packed together in order.
    pub fn index_within(self, mask: Self) -> usize {
        let kept = (0..9).rev().filter(|bit| (mask.0 | Self::MIDDLE) >> bit & 1 == 1);
        kept.fold(0, |index, bit| index << 1 | usize::from(self.0 >> bit & 1))
    }
}

impl BitAnd for Configuration {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

/// For each configuration, whether its middle cell is alive a generation later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Table([u64; 8]);

/// The neighbour counts that give birth and survival, as sets of bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Counts {
    pub birth: u16,
    pub survival: u16,
}

impl Table {
    pub const LIFE: Self = {
        let mut words = [0; 8];
        let mut cells = 0u16;
        while cells < 512 {
            let lives = cells.count_ones() == 3 || cells.count_ones() == 4 && cells & Configuration::MIDDLE != 0;
            words[cells as usize / 64] |= (lives as u64) << (cells % 64);
            cells += 1;
        }
        Self(words)
    };

    pub fn from_fn(mut lives: impl FnMut(Configuration) -> bool) -> Self {
        let mut words = [0; 8];
        for cells in Configuration::all() {
            words[usize::from(cells.0 / 64)] |= u64::from(lives(cells)) << (cells.0 % 64);
        }
        Self(words)
    }

    pub fn get(&self, cells: Configuration) -> bool {
        self.0[usize::from(cells.0 / 64)] >> (cells.0 % 64) & 1 == 1
    }

    /// The table as counts, if only the number of live neighbours matters.
    pub fn counts(&self, neighbourhood: Neighbourhood) -> Option<Counts> {
        let mut counts = Counts::default();
        for cells in Configuration::all().filter(|&cells| self.get(cells)) {
            *(if cells.middle() { &mut counts.survival } else { &mut counts.birth }) |= 1 << neighbourhood.count(cells);
        }
        let by_count = |cells: Configuration| {
            (if cells.middle() { counts.survival } else { counts.birth }) >> neighbourhood.count(cells) & 1 == 1
        };
        (Self::from_fn(by_count) == *self).then_some(counts)
    }

    /// Whether a turned or mirrored pattern has the turned or mirrored future.
    pub fn respects(&self, turn: impl Fn(Point) -> Point) -> bool {
        // A soup search asks this for every object, so each row's image is worked out only once.
        let turned = |row: Configuration| Configuration::from_fn(|at| row.is_alive(turn(at))).0;
        let [bottom, middle, top]: [[u16; 8]; 3] =
            [0, 3, 6].map(|shift| std::array::from_fn(|row| turned(Configuration((row as u16) << shift))));
        let image = |cells: usize| Configuration(top[cells >> 6] | middle[cells >> 3 & 7] | bottom[cells & 7]);
        Configuration::all().all(|cells| self.get(cells) == self.get(image(cells.0.into())))
    }
}
