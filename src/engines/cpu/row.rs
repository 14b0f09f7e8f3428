//! A row of 512 cells, interleaved among 16 words of 32 bits: cell `x` is bit `x / 16` of word `x % 16`.
//!
//! ```text
//!            word 0  word 1  word 2   …  word 15 │ word 16  word 17
//!   bit 0         0       1       2   …       15 │      16       17
//!   bit 1        16      17      18   …       31 │      32       33
//!     …
//!   bit 31      496     497     498   …      511 │       –        –
//! ```
//!
//! The point is that a cell and the one to its east have the same bit in neighbouring words. A SIMD load that starts at
//! word 0 fetches some cells; one that starts at word 1 fetches their eastern neighbours, already lined up. With the
//! cells in their natural order, lining them up would take shifts, which would be a quarter of all the work.
//!
//! Only the cells of word 15 have their neighbours elsewhere: in word 0, one bit higher. So while a row is being
//! stepped, it is followed by words 16 and 17, which are words 0 and 1 shifted down by one bit.

use std::ops::Range;

use crate::engines::simd::Lanes;

pub(super) const WORDS: usize = 16;
pub(super) type Row = [u32; WORDS];

/// The row that has ones in `columns`, which may reach beyond it.
#[inline(always)]
pub(super) fn mask(columns: Range<i64>) -> Row {
    let [start, end] = [columns.start, columns.end].map(|column| column.clamp(0, 512) as u32);
    // The bits of a word whose cells lie west of a column.
    let before = |column: u32, word: usize| !u32::MAX.unbounded_shl((column + 15 - word as u32) / 16);
    std::array::from_fn(|word| before(end, word) & !before(start, word))
}

/// The columns from the first to the last one in a row.
#[inline(always)]
pub(super) fn columns_of<L: Lanes>(row: L) -> Option<Range<i64>> {
    let mut words = [0; WORDS];
    row.store(&mut words);
    // The lowest and highest bit in any word give each end to within 16 columns, and the words with that bit the rest.
    let bits = words.iter().fold(0, |bits, word| bits | word);
    let (first, last) = (bits.trailing_zeros(), bits.checked_ilog2()?);
    Some(
        (16 * first + row.lanes_with(first).trailing_zeros()).into()
            ..(16 * last + row.lanes_with(last).ilog2() + 1).into(),
    )
}

/// The 64 cells from column `x`, a multiple of 16, in their natural order. They are four bits of each of the 16 words.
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

/// Moves the cells of rows sideways, as if each row were a ring.
///
/// A move west by `16 * bits + words` cells is a load that starts `words` further on, and a rotation of every word by
/// `bits`. The last `words` lanes of that load would fall beyond the row. They wrap round to its first words instead,
/// whose cells are one bit further on, so those lanes are rotated by `bits + 1`.
pub(super) struct Rotation<L> {
    words: usize,
    bits: u32,
    /// The cells to keep, in the lanes that do not wrap round and in those that do.
    unwrapped: L,
    wrapped: L,
}

impl<L: Lanes> Rotation<L> {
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

    /// `words` has the row, with 16 words before it and 16 after. Those are loaded, but masked away.
    #[inline(always)]
    pub fn apply(&self, words: &[u32]) -> L {
        let (before, from) = words[self.words..][..2 * WORDS].split_at(WORDS);
        let (before, from) = (self.wrapped.load(before), self.wrapped.load(from));
        let come_round = before.funnel(before, (self.bits + 1) % 32).and(self.wrapped);
        from.funnel(from, self.bits).and(self.unwrapped).or(come_round)
    }
}
