//! B3/S23, in one colour and in two.
//!
//! The circuits came from a search for the fewest gates, and their inner wires have no plain
//! meaning. The tests try every input.

use super::bits::count_row;
use super::{Bits, Circuit, Gates, Triple};

/// Life, in 7.5 three-input gates, 12 fused ones or 17 two-input ones a word.
#[derive(Clone, Copy)]
pub(crate) struct Life;

impl<B: Bits> Circuit<B, 1> for Life {
    #[inline(always)]
    fn summarise(&self, [row]: [Triple<B>; 1]) -> [Triple<B>; 1] {
        [count_row(row)]
    }

    #[inline(always)]
    fn next(&mut self, [[above], [upper], [lower], [below]]: [[Triple<B>; 1]; 4]) -> [[B; 1]; 2] {
        let [first, second] = life([above, upper, lower, below]);
        [[first], [second]]
    }
}

#[inline(always)]
pub(super) fn life<B: Bits>([above, upper, lower, below]: [Triple<B>; 4]) -> [B; 2] {
    // The compiler computes what depends only on the inner rows once for both calls.
    [one_row(above, upper, lower, upper[2]), one_row(below, upper, lower, lower[2])]
}

/// The next state of the middle one of nine cells, which are in reading order.
pub(super) fn middle_of<B: Bits>(cells: [B; 9]) -> B {
    let [above, own, below] = [0, 3, 6].map(|west| count_row([cells[west], cells[west + 1], cells[west + 2]]));
    one_row(above, own, below, own[2])
}

#[inline(always)]
fn one_row<B: Bits>(outer: Triple<B>, upper: Triple<B>, lower: Triple<B>, alive: B) -> B {
    match alive.gates() {
        Gates::Binary => with_binary_gates(outer, upper, lower, alive),
        Gates::Fused => with_fused_gates(outer, upper, lower, alive),
        Gates::Ternary => with_ternary_gates(outer, upper, lower, alive),
    }
}

/// Each line is one instruction. No half of a line is used twice, which would keep the compiler from fusing it.
#[inline(always)]
fn with_fused_gates<B: Bits>(outer: Triple<B>, upper: Triple<B>, lower: Triple<B>, alive: B) -> B {
    let both_twos = lower[1].and(upper[1]);
    let carry = lower[0].and(upper[0]);
    let twos = lower[1].xor(upper[1]).xor(carry);
    let six = both_twos.and(twos);

    let odd = lower[0].xor(outer[0]).xor(upper[0]);
    let p = six.or(outer[0]).or(odd);
    let q = carry.and(outer[1]).or(both_twos);
    let r = p.xor(outer[1]).xor(twos);
    let wrong_count = p.and(q).or(r);
    let any = odd.or(alive).or(wrong_count);
    any.xor(wrong_count)
}

#[inline(always)]
fn with_ternary_gates<B: Bits>(outer: Triple<B>, upper: Triple<B>, lower: Triple<B>, alive: B) -> B {
    let p = B::gate::<0xe8>(lower[1], upper[1], upper[0]);
    let q = B::gate::<0x96>(p, lower[1], upper[1]);
    let r = B::gate::<0xe7>(q, lower[0], upper[0]);

    let s = B::gate::<0x35>(r, q, outer[0]);
    let three_or_four = B::gate::<0x9e>(s, p, outer[1]);
    let odd = B::gate::<0x96>(lower[0], upper[0], outer[0]);
    B::gate::<0x0e>(three_or_four, odd, alive)
}

#[inline(always)]
fn with_binary_gates<B: Bits>(outer: Triple<B>, upper: Triple<B>, lower: Triple<B>, alive: B) -> B {
    let inner_odd = upper[0].xor(lower[0]);
    let carry = lower[0].and(upper[0]);
    let p = upper[1].xor(carry);
    let q = p.or(carry.xor(lower[1]));
    let r = lower[1].xor(p);

    let odd = outer[0].xor(inner_odd);
    let s = outer[0].or(inner_odd);
    q.xor(s.and(outer[1])).and(alive.or(odd)).and_not(r.xor(outer[1].xor(s)))
}

/// Life in two colours, one to a plane.
#[derive(Clone, Copy)]
pub(crate) struct Immigration;

impl<B: Bits> Circuit<B, 2> for Immigration {
    /// Counts the live cells, and those of the second colour.
    #[inline(always)]
    fn summarise(&self, [first, second]: [Triple<B>; 2]) -> [Triple<B>; 2] {
        [count_row([first[0].or(second[0]), first[1].or(second[1]), first[2].or(second[2])]), count_row(second)]
    }

    #[inline(always)]
    fn next(&mut self, [above, upper, lower, below]: [[Triple<B>; 2]; 4]) -> [[B; 2]; 2] {
        #[inline(always)]
        fn coloured<B: Bits>(lives: B, own: [Triple<B>; 2], outer: Triple<B>, inner: [Triple<B>; 2]) -> [B; 2] {
            // A newborn has three parents, so two of one colour are a majority.
            let two_in_a_row = inner[0][1].or(inner[1][1]).or(outer[1]);
            let majority = two_in_a_row.or(B::majority(inner[0][0], inner[1][0], outer[0]));
            let is_second = own[0][2].select(own[1][2], majority);
            [lives.and_not(is_second), lives.and(is_second)]
        }
        let lives = life([above[0], upper[0], lower[0], below[0]]);
        let inner = [upper[1], lower[1]];
        [coloured(lives[0], upper, above[1], inner), coloured(lives[1], lower, below[1], inner)]
    }
}
