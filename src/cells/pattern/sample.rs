//! One sample of a picture, in 32 bits.
//!
//! A sample of one cell is that cell's state. A sample of more cells has two counts: in its low half the cells in state
//! 1, and in its high half those in other states. A count is a 16-bit floating-point number, with 6 bits of exponent
//! and 10 of fraction. It is exact up to 2048, so the birth of one cell still shows in a sample of a million.
//! `shaders/count.wgsl` is the same for the GPU.

/// The bits of 0.5 as an `f32`. A count's code is what its own bits are above these, less the lowest 13.
const BELOW_ONE: u32 = 0x3f00_0000;
const DROPPED_BITS: u32 = 13;

/// One code is left over, for whoever needs to mark a count as unknown.
const HIGHEST_CODE: u32 = 0xfffe;

/// The highest [`change`].
pub(crate) const MOST_CHANGE: f32 = 1.25;

/// Rounds down. A larger count has a larger code, and only 0 has the code 0.
pub(crate) fn encode(count: f32) -> u32 {
    (count.to_bits().saturating_sub(BELOW_ONE) >> DROPPED_BITS).min(HIGHEST_CODE)
}

pub(crate) fn decode(code: u32) -> f32 {
    if code == 0 { 0.0 } else { f32::from_bits((code << DROPPED_BITS) + BELOW_ONE) }
}

pub(crate) fn of_counts([first, others]: [f32; 2]) -> u32 {
    encode(first) | encode(others) << 16
}

/// The cells in state 1, and those in other states.
pub(crate) fn counts(sample: u32) -> [f32; 2] {
    [sample & 0xffff, sample >> 16].map(decode)
}

/// One number for a sample of many cells. State 1 counts double, so that it also changes when a cell goes from that
/// state to another, as a signal in WireWorld does.
pub(crate) fn weight(sample: u32) -> f32 {
    let [first, others] = counts(sample);
    2.0 * first + others
}

/// How much has happened in a sample, going by its [`weight`] at two times. It is about 1 where every part is burning.
///
/// Births and deaths at random move a count of *n* by about the square root of *n*. Dividing by that gives the same
/// scale at every zoom, without looking at the rest of the picture, so one flare never dims the others.
pub(crate) fn change(before: f32, now: f32) -> f32 {
    (0.56 * (now - before).abs() / before.max(now).max(1.0).sqrt()).min(MOST_CHANGE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_counts_are_exact_and_large_ones_are_within_a_thousandth() {
        assert!((0..=2048u16).map(f32::from).all(|count| decode(encode(count)) == count));
        for count in [2049.0, 123_456.0, 7.7e9, 1e18] {
            assert!((0.999..=1.0).contains(&(decode(encode(count)) / count)), "{count}");
        }
        assert_eq!(encode(1e33), HIGHEST_CODE);
    }
}
