//! The CPU engine's unit of storage and of work.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use hashbrown::DefaultHashBuilder;

use crate::engine::simd::{Lanes, SimdJob, SimdLevel};
use crate::geometry::{Point, Rect, Size};
use crate::pattern::tile::{Tile, ones};
use crate::pattern::{Extent, Population};

/// With a word of its neighbours on each side, a row fills a 512-bit register.
pub(super) const ROW_WORDS: usize = 14;

/// With its margins, a block stays in a 32 KiB level-1 cache.
pub(super) const ROWS: usize = 256;
pub(super) const SIZE: Size = Size::new(32 * ROW_WORDS as u32, ROWS as u32);

/// Two words of padding let the last row be read as 16 lanes.
pub(super) const PLANE_WORDS: usize = ROW_WORDS * ROWS + 2;

pub(super) const BAND_ROWS: usize = 8;

/// A set of the bands of rows in a block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Bands(pub u32);

impl Bands {
    /// The bands that touch `rows`, which is not empty.
    pub fn covering(rows: Range<usize>) -> Self {
        Self(u32::MAX << (rows.start / BAND_ROWS) & u32::MAX >> (31 - (rows.end - 1) / BAND_ROWS))
    }

    /// The rows of each run of bands, with gaps of up to `gap` rows bridged.
    pub fn spans(self, gap: usize) -> impl Iterator<Item = Range<usize>> {
        let mut starts = ones(self.0.into()).map(|band| band as usize * BAND_ROWS).peekable();
        std::iter::from_fn(move || {
            let start = starts.next()?;
            let mut end = start + BAND_ROWS;
            while let Some(next) = starts.next_if(|&next| next <= end + gap) {
                end = next + BAND_ROWS;
            }
            Some(start..end)
        })
    }
}

#[derive(Default)]
pub(super) struct Block {
    /// Plane after plane, row after row. Cells outside the grid are dead.
    pub cells: Vec<u32>,
    /// Where the next pass writes. It is empty, or differs from `cells` only where that pass is due.
    pub spare: Vec<u32>,
    /// Includes every band that has cells.
    pub occupied: Bands,
    /// From the block's own corner.
    extent: OnceLock<Extent>,
    digest: OnceLock<u64>,
}

impl Block {
    /// Makes `cells` current, and keeps the old ones as the spare.
    pub fn flip(&mut self, cells: Vec<u32>, occupied: Bands) {
        *self = Self { spare: std::mem::take(&mut self.cells), cells, occupied, ..Self::default() };
    }

    /// The 64 cells of a row from column `x`, a multiple of 64.
    fn word(&self, plane: usize, x: usize, y: usize) -> u64 {
        let at = plane * PLANE_WORDS + y * ROW_WORDS + x / 32;
        u64::from(self.cells[at]) | u64::from(self.cells[at + 1]) << 32
    }

    /// The tile whose corner is `at` within the block.
    pub fn tile(&self, at: Point) -> Option<Tile> {
        let (x, y) = (at.x as usize, at.y as usize);
        let planes =
            if self.occupied.0 & Bands::covering(y..y + 64).0 == 0 { 0 } else { self.cells.len() / PLANE_WORDS };
        Tile::from_fn(planes, |plane, row| self.word(plane, x, y + row))
    }

    pub fn set_tile(&mut self, at: Point, tile: Option<&Tile>, planes: usize) {
        let (x, y) = (at.x as usize, at.y as usize);
        self.cells.resize(planes * PLANE_WORDS, 0);
        (self.extent, self.digest) = Default::default();
        for (plane, row) in (0..planes).flat_map(|plane| (0..64).map(move |row| (plane, row))) {
            let word = tile.map_or(0, |tile| tile.row(plane, row));
            let at = plane * PLANE_WORDS + (y + row) * ROW_WORDS + x / 32;
            self.cells[at..at + 2].copy_from_slice(&[word as u32, (word >> 32) as u32]);
            self.occupied.0 |= u32::from(word != 0) << ((y + row) / BAND_ROWS);
        }
    }

    /// The corners of the tiles that touch `part` of a block.
    pub fn tiles_in(part: Rect) -> impl Iterator<Item = Point> {
        part.in_blocks_of(Tile::SIZE).points().map(|place| Point::new(place.x * 64, place.y * 64))
    }

    /// `place` is the block's own, which never changes.
    pub fn digest(&self, place: Point) -> u64 {
        static HASHER: LazyLock<DefaultHashBuilder> = LazyLock::new(DefaultHashBuilder::default);
        *self.digest.get_or_init(|| HASHER.hash_one((place, &self.cells)))
    }

    pub fn extent(&self, simd: SimdLevel) -> Extent {
        *self.extent.get_or_init(|| simd.run(Survey(self)))
    }
}

/// The columns from the first to the last one in a row of words.
pub(super) fn columns_of(words: &[u32]) -> Option<Range<i64>> {
    let (first, last) = (words.iter().position(|&word| word != 0)?, words.iter().rposition(|&word| word != 0)?);
    let column = |word: usize, bit: u32| word as i64 * 32 + i64::from(bit);
    Some(column(first, words[first].trailing_zeros())..column(last, words[last].ilog2() + 1))
}

struct Survey<'a>(&'a Block);

impl SimdJob for Survey<'_> {
    type Output = Extent;

    /// Plain loops, which the compiler vectorises for the instruction set.
    #[inline(always)]
    fn run<Native: Lanes, Sixteen: Lanes>(self, _: Native, _: Sixteen) -> Extent {
        let (first, others) = self.0.cells.split_at(PLANE_WORDS);
        let (mut total, mut in_state_one, mut columns) = ([0u32; 16], [0u32; 16], [0u32; 16]);
        let (mut top, mut bottom) = (ROWS, 0);
        for y in self.0.occupied.spans(0).flatten() {
            let (low, mut high) = (&first[y * ROW_WORDS..][..16], [0u32; 16]);
            for plane in others.chunks_exact(PLANE_WORDS) {
                high.iter_mut().zip(&plane[y * ROW_WORDS..][..16]).for_each(|(high, word)| *high |= word);
            }
            let mut any = 0;
            for lane in 0..16 {
                let cells = if lane < ROW_WORDS { low[lane] | high[lane] } else { 0 };
                total[lane] += cells.count_ones();
                in_state_one[lane] += (cells & !high[lane]).count_ones();
                columns[lane] |= cells;
                any |= cells;
            }
            if any != 0 {
                (top, bottom) = (top.min(y), y + 1);
            }
        }
        let sum = |counts: [u32; 16]| counts.iter().sum::<u32>().into();
        let around = |x: Range<i64>| Rect::new(x.start, top as i64, (x.end - x.start) as u64, (bottom - top) as u64);
        let population = Population { total: sum(total), in_state_one: sum(in_state_one) };
        Extent { population, bounds: columns_of(&columns).map(around) }
    }
}
