//! Lanes, bands of them, and the lanes that cells touch as they evolve.

use crate::cells::rule::logic::{Circuit, CircuitUser, Program};

/// The most lanes in a stream, which is room for a few gliders or small ships abreast.
const WIDEST_STREAM: i32 = 24;

/// The normal to the lanes: a cell is in lane `x * self.0 + y * self.1`.
#[derive(Clone, Copy)]
pub(super) struct Axis(i32, i32);

pub(super) const AXES: [Axis; 4] = [Axis(1, -1), Axis(1, 1), Axis(1, 0), Axis(0, 1)];

impl Axis {
    pub fn lane(self, x: usize, y: usize) -> i32 {
        x as i32 * self.0 + y as i32 * self.1
    }

    /// Cells that are more lanes apart than this have no neighbour in common.
    pub fn interaction_distance(self) -> i32 {
        2 * (self.0.abs() + self.1.abs())
    }
}

/// Lanes from the first to the last, counted from a square's top-left cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Band(pub i32, pub i32);

impl Band {
    /// No lanes. The limits are halved so that differences cannot overflow.
    pub const NONE: Self = Self(i32::MAX / 2, i32::MIN / 2);

    pub fn shifted(self, lanes: i32) -> Self {
        if self == Self::NONE { self } else { Self(self.0 + lanes, self.1 + lanes) }
    }

    /// The narrowest band that has both.
    pub fn hull(self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.max(other.1))
    }

    pub fn has(self, lane: i32) -> bool {
        (self.0..=self.1).contains(&lane)
    }

    pub fn is_narrow(self) -> bool {
        self.1 - self.0 < WIDEST_STREAM
    }
}

/// Steps 32 by 32 cells eight times. It gives the middle 16 by 16, and the lanes that had cells in generations 0 to 7.
pub(super) struct TracedStep {
    pub rows: [u64; 32],
    pub axis: Axis,
}

impl CircuitUser<u64> for TracedStep {
    type Output = ([u64; 32], Band);

    fn interpret(self, _: &Program) -> Self::Output {
        unreachable!("`supports` excludes interpreted rules")
    }

    /// The area whose cells are known shrinks by one on each side in each generation, and is stored from (0, 0) again.
    fn run<const N: usize>(self, mut circuit: impl Circuit<u64, N>) -> Self::Output {
        let (Self { mut rows, axis }, mut band) = (self, Band::NONE);
        for generation in 0..8 {
            let side = 32 - 2 * generation;
            for (y, row) in rows[..side].iter().enumerate().filter(|(_, row)| **row != 0) {
                let lane = |x: u32| axis.lane(x as usize + generation, y + generation);
                band = band.hull(Band(lane(row.trailing_zeros()), lane(row.ilog2())));
            }
            for y in (0..side - 2).step_by(2) {
                let summaries = [0, 1, 2, 3].map(|dy| circuit.summarise([[0, 1, 2].map(|dx| rows[y + dy] >> dx); N]));
                [rows[y], rows[y + 1]] = circuit.next(summaries).map(|planes| planes[0] & ((1 << (side - 2)) - 1));
            }
        }
        (rows, band)
    }
}
