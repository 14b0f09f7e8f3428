//! What a Generations rule adds to a two-state one: cells that take a while to die.

use super::Bits;
use crate::rule::State;

/// The cells in state 2 or above.
#[inline(always)]
fn dying<B: Bits>(planes: &[B]) -> B {
    let mut any = planes[1];
    for &plane in &planes[2..] {
        any = any.or(plane);
    }
    any
}

/// The cells in state 1.
#[inline(always)]
pub(crate) fn alive<B: Bits>(planes: &[B]) -> B {
    planes[0].and_not(dying(planes))
}

/// Moves cells on a generation. `lives` is what the two-state circuit made of the live cells.
#[inline(always)]
pub(crate) fn age<B: Bits>(planes: &mut [B], lives: B, last: State) {
    // No state is above the last, so only the last has all of its ones.
    let mut expires = lives.filled(true);
    for (digit, &plane) in planes.iter().enumerate() {
        if last >> digit & 1 == 1 {
            expires = expires.and(plane);
        }
    }
    // Birth, death and ageing all add one.
    let mut carry = dying(planes).or(planes[0].xor(lives));
    for plane in planes {
        (*plane, carry) = (plane.xor(carry).and_not(expires), plane.and(carry));
    }
}
