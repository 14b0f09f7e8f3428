//! A row of up to 512 cells, dealt out among 16 words: cell `x` is bit `x / 16` of word `x % 16`.
//!
//! So a cell's neighbours have the same bit in the words beside it, and a load from one word further
//! on fetches them. With the cells in their natural order, shifts would be a quarter of all the work.

use std::ops::Range;

use crate::engine::simd::Lanes;

pub(super) const WORDS: usize = 16;
pub(super) type Row = [u32; WORDS];

/// The row that has ones in `columns`, which may reach beyond it.
#[inline(always)]
pub(super) fn mask(columns: Range<i64>) -> Row {
    let [start, end] = [columns.start, columns.end].map(|column| column.clamp(0, 512) as u32);
    let before = |column: u32, word: usize| !u32::MAX.unbounded_shl((column + 15 - word as u32) / 16);
    std::array::from_fn(|word| before(end, word) & !before(start, word))
}

/// The columns from the first to the last one in a row.
#[inline(always)]
pub(super) fn columns_of<L: Lanes>(row: L) -> Option<Range<i64>> {
    let mut words = [0; WORDS];
    row.store(&mut words);
    let bits = words.iter().fold(0, |bits, word| bits | word);
    let (first, last) = (bits.trailing_zeros(), bits.checked_ilog2()?);
    Some(
        (16 * first + row.lanes_with(first).trailing_zeros()).into()
            ..(16 * last + row.lanes_with(last).ilog2() + 1).into(),
    )
}

/// The 64 cells from column `x`, a multiple of 16, in their natural order.
#[inline(always)]
pub(super) fn read_cells<L: Lanes>(row: L, x: u32) -> u64 {
    let (row, mut cells) = (row.shifted_down(x / 16).and(row.splat(0xf)), 0);
    if !row.is_zero() {
        for part in 0..4 {
            cells |= u64::from(row.lanes_with(part)) << (16 * part);
        }
    }
    cells
}

/// `row` with the cells that [`read_cells`] reads replaced.
#[inline(always)]
pub(super) fn with_cells<L: Lanes>(mut row: L, x: u32, cells: u64) -> L {
    row = row.and_not(row.splat(0xf << (x / 16)));
    for part in 0..4 {
        row = row.or(row.ones_in_lanes((cells >> (16 * part)) as u16).and(row.splat(1 << (x / 16 + part))));
    }
    row
}

/// Turns rows as rings of 512 cells. The words go round, and those that pass the end go down one more bit.
pub(super) struct Turn<L> {
    words: usize,
    bits: u32,
    unwrapped: L,
    wrapped: L,
}

impl<L: Lanes> Turn<L> {
    /// Moves the cells from column `from` into the columns `to`, and clears the rest.
    #[inline(always)]
    pub fn new(sixteen: L, from: i64, to: Range<i64>) -> Self {
        let westward = (from - to.start).rem_euclid(512) as usize;
        let (unwrapped, wanted) = (sixteen.ones_in_lanes(u16::MAX >> (westward % WORDS)), sixteen.load(&mask(to)));
        Self {
            words: westward % WORDS,
            bits: (westward / WORDS) as u32,
            unwrapped: wanted.and(unwrapped),
            wrapped: wanted.and_not(unwrapped),
        }
    }

    /// The row starts 16 words into `words`, which go on for 16 after it.
    #[inline(always)]
    pub fn apply(&self, words: &[u32]) -> L {
        let (before, from) = words[self.words..][..2 * WORDS].split_at(WORDS);
        let (before, from) = (self.wrapped.load(before), self.wrapped.load(from));
        let come_round = before.funnel(before, (self.bits + 1) % 32).and(self.wrapped);
        from.funnel(from, self.bits).and(self.unwrapped).or(come_round)
    }
}
