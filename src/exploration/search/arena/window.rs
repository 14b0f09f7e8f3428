//! Steps a *window*: 32 by 32 cells in four registers, of which the inner 24 by 24 are right after four generations.
//! With sixteen lanes in a register it is twice as high.

use crate::cells::rule::logic::{Circuit, CircuitUser, Logic, Phase, Program, Triple};
use crate::engines::interpreter::FourRows;
use crate::engines::simd::Lanes;

/// Lane `i` of register `j` is row `4i + j`.
pub(super) type Window<L> = [L; 4];

/// Returns the window four generations on, and all the cells that were alive on the way, the last generation excepted.
/// With `IS_LIFE`, no time goes on choosing a circuit, and the second result is just the input.
#[inline(always)]
pub(super) fn step<L: Lanes, const IS_LIFE: bool>(
    mut rows: Window<L>,
    logic: &Logic,
    interpreter: &mut FourRows,
) -> [Window<L>; 2] {
    let mut envelope = rows;
    if IS_LIFE {
        seq_macro::seq!(_ in 0..4 {
            rows = Phase::Life.hand_to(Generation(rows, interpreter));
        });
        return [rows, envelope];
    }
    for generation in 0..4 {
        for row in 0..4 {
            envelope[row] = envelope[row].or(rows[row]);
        }
        rows = logic.phase(generation).hand_to(Generation(rows, interpreter));
    }
    [rows, envelope]
}

struct Generation<'a, L>(Window<L>, &'a mut FourRows);

#[inline(always)]
fn with_sides<L: Lanes>(row: L) -> Triple<L> {
    [row.shifted_up(1), row, row.shifted_down(1)]
}

impl<L: Lanes> CircuitUser<L> for Generation<'_, L> {
    type Output = Window<L>;

    #[inline(always)]
    fn run<const N: usize>(self, mut circuit: impl Circuit<L, N>) -> Window<L> {
        assert!(const { N == 1 }, "an arena has two states");
        let [a, b, c, d] = self.0;
        let (a, b) = (circuit.summarise([with_sides(a); N]), circuit.summarise([with_sides(b); N]));
        let (c, d) = (circuit.summarise([with_sides(c); N]), circuit.summarise([with_sides(d); N]));
        let (mut above, mut below) = (d, a);
        for word in 0..3 {
            above[0][word] = d[0][word].previous_lanes();
            below[0][word] = a[0][word].next_lanes();
        }
        let ([first, second], [third, fourth]) = (circuit.next([above, a, b, c]), circuit.next([b, c, d, below]));
        [first[0], second[0], third[0], fourth[0]]
    }

    #[inline(always)]
    fn interpret(self, program: &Program) -> Window<L> {
        let [a, b, c, d] = self.0;
        let (above, below) = (with_sides(d.previous_lanes()), with_sides(a.next_lanes()));
        self.1.step(program, [above, with_sides(a), with_sides(b), with_sides(c), with_sides(d), below])
    }
}
