//! Any B/S rule: add up the nine cells, then look the total up.

use super::bits::count_row;
use super::{Bits, Circuit, Gate, Triple};
use crate::rule::table::Counts;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Totalistic {
    /// The next state of a dead cell by the total modulo 8, and whether that of a live one differs.
    birth: Gate,
    survival_differs: Gate,
    /// Whether a dead and a live cell with eight neighbours differ from ones with none, which the gates mistake them
    /// for.
    crowded_birth_differs: bool,
    crowded_survival_differs: bool,
}

impl Totalistic {
    pub(super) fn new(Counts { birth, survival }: Counts) -> Self {
        Self {
            birth: birth as Gate,
            // A live cell counts itself.
            survival_differs: birth as Gate ^ (survival as Gate).rotate_left(1),
            crowded_birth_differs: (birth ^ birth >> 8) & 1 == 1,
            crowded_survival_differs: (survival ^ survival >> 8) & 1 == 1,
        }
    }

    /// Where the gates are wrong.
    #[inline(always)]
    fn correction<B: Bits>(self, total: Total<B>, alive: B) -> B {
        let nine = total.low_digits[2].and(alive.filled(self.crowded_survival_differs));
        total.eights.and(alive.select(nine, alive.filled(self.crowded_birth_differs)))
    }
}

#[derive(Clone, Copy)]
struct Total<B> {
    /// Fours, twos and ones.
    low_digits: [B; 3],
    eights: B,
}

#[inline(always)]
fn total<B: Bits>(outer: Triple<B>, upper: Triple<B>, lower: Triple<B>) -> Total<B> {
    let (ones, carry) = (upper[0].xor(lower[0]), upper[0].and(lower[0]));
    let (twos, fours) = (B::parity(upper[1], lower[1], carry), B::majority(upper[1], lower[1], carry));

    let (ones, carry) = (ones.xor(outer[0]), ones.and(outer[0]));
    let (twos, carry) = (B::parity(twos, outer[1], carry), B::majority(twos, outer[1], carry));
    Total { low_digits: [fours.xor(carry), twos, ones], eights: fours.and(carry) }
}

impl<B: Bits> Circuit<B, 1> for Totalistic {
    #[inline(always)]
    fn summarise(&self, [row]: [Triple<B>; 1]) -> [Triple<B>; 1] {
        [count_row(row)]
    }

    #[inline(always)]
    fn next(&mut self, [[above], [upper], [lower], [below]]: [[Triple<B>; 1]; 4]) -> [[B; 1]; 2] {
        let totals = [total(above, upper, lower), total(below, upper, lower)];
        let digits = [totals[0].low_digits, totals[1].low_digits];
        let (born, differs) = (B::gate_pair(self.birth, digits), B::gate_pair(self.survival_differs, digits));
        let (mut first, mut second) = (upper[2].and(differs[0]).xor(born[0]), lower[2].and(differs[1]).xor(born[1]));
        if self.crowded_birth_differs || self.crowded_survival_differs {
            first = first.xor(self.correction(totals[0], upper[2]));
            second = second.xor(self.correction(totals[1], lower[2]));
        }
        [[first], [second]]
    }
}
