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

/// Adds the `columns` of each of `sources` to one of `targets`, from its column `to`.
pub(super) fn copy<const N: usize>(sources: &[Row], columns: Range<usize>, targets: &mut [[u32; N]], to: usize) {
    for (from, to) in columns.clone().zip(to..).take(WORDS) {
        let bits = u32::MAX >> (32 - (columns.end - from).div_ceil(WORDS));
        for (source, target) in sources.iter().zip(&mut *targets) {
            target[to % WORDS] |= (source[from % WORDS] >> (from / WORDS) & bits) << (to / WORDS);
        }
    }
}
