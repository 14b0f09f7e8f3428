//! The CPU engine's unit of storage and of work.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use bytemuck::Zeroable;
use hashbrown::DefaultHashBuilder;

use super::row::{self, Row};
use crate::cells::pattern::tile::{Tile, ones};
use crate::cells::{Extent, Point, Population, Rect, Size};
use crate::engines::simd::{Lanes, SimdFn, SimdLevel};

/// With 32 cells of its neighbours on each side, a row fills a 512-bit register.
pub(super) const COLUMNS: usize = 448;

/// With its halos, a block stays in a 32 KiB level-1 cache.
pub(super) const ROWS: usize = 256;
pub(super) const SIZE: Size = Size::new(COLUMNS as u32, ROWS as u32);

pub(super) type BitPlane = [Row; ROWS];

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
    /// Cells outside the grid are dead.
    pub cells: Vec<BitPlane>,
    /// Where the next pass writes. It is empty, or differs from `cells` only where that pass is due.
    pub spare: Vec<BitPlane>,
    /// Includes every band that has cells.
    pub occupied: Bands,
    /// From the block's own corner.
    extent: OnceLock<Extent>,
    digest: OnceLock<u64>,
}

impl Block {
    /// Makes `cells` current, and keeps the old ones as the spare.
    pub fn flip(&mut self, cells: Vec<BitPlane>, occupied: Bands) {
        *self = Self { spare: std::mem::take(&mut self.cells), cells, occupied, ..Self::default() };
    }

    /// The tile whose corner is `at` within the block.
    pub fn tile(&self, at: Point, simd: SimdLevel) -> Option<Tile> {
        let is_occupied = self.occupied.0 & Bands::covering(at.y as usize..at.y as usize + 64).0 != 0;
        is_occupied.then(|| simd.run(ReadTile { block: self, at }))?
    }

    pub fn set_tile(&mut self, at: Point, tile: Option<&Tile>, planes: usize, simd: SimdLevel) {
        self.begin_edit(planes);
        simd.run(WriteTile { block: self, at, tile });
    }

    /// Kills the cells in `part` of the block.
    pub fn clear(&mut self, part: Rect) {
        let columns = row::mask(part.x..part.right());
        self.edit_rows(part, self.cells.len(), |_, rows| {
            for words in rows {
                words.iter_mut().zip(columns).for_each(|(word, cleared)| *word &= !cleared);
            }
        });
    }

    /// Gives `edit` the number of each plane, and its rows that `part` of the block is in.
    pub fn edit_rows(&mut self, part: Rect, planes: usize, edit: impl Fn(usize, &mut [Row])) {
        let rows = part.y as usize..part.bottom() as usize;
        self.begin_edit(planes);
        self.cells.iter_mut().enumerate().for_each(|(number, plane)| edit(number, &mut plane[rows.clone()]));
        for band in ones(Bands::covering(rows).0.into()) {
            let mut rows = self.cells.iter().flat_map(|plane| &plane[band as usize * BAND_ROWS..][..BAND_ROWS]);
            let has_cells = rows.any(|words| *words != Row::zeroed());
            self.occupied.0 = self.occupied.0 & !(1 << band) | u32::from(has_cells) << band;
        }
    }

    fn begin_edit(&mut self, planes: usize) {
        self.cells.reserve_exact(planes - self.cells.len());
        self.cells.resize(planes, BitPlane::zeroed());
        (self.extent, self.digest) = Default::default();
    }

    /// The corners of the tiles that touch `part` of a block.
    pub fn tiles_in(part: Rect) -> impl Iterator<Item = Point> {
        part.in_blocks_of(Tile::SIZE).points().map(|place| Point::new(place.x * 64, place.y * 64))
    }

    /// `place` is the block's own, which never changes.
    pub fn digest(&self, place: Point) -> u64 {
        static HASHER: LazyLock<DefaultHashBuilder> = LazyLock::new(DefaultHashBuilder::default);
        *self.digest.get_or_init(|| HASHER.hash_one((place, self.cells.as_flattened().as_flattened())))
    }

    pub fn is_counted(&self) -> bool {
        self.extent.get().is_some()
    }

    pub fn extent(&self, simd: SimdLevel) -> Extent {
        *self.extent.get_or_init(|| simd.run(CountCells(self)))
    }
}

struct ReadTile<'a> {
    block: &'a Block,
    at: Point,
}

impl SimdFn for ReadTile<'_> {
    type Output = Option<Tile>;

    #[inline(always)]
    fn run<Native: Lanes, Sixteen: Lanes>(self, _: Native, sixteen: Sixteen) -> Option<Tile> {
        let Self { block, at } = self;
        let mut planes = vec![[0; 64]; block.cells.len()];
        for (targets, plane) in planes.iter_mut().zip(&block.cells) {
            for (target, words) in targets.iter_mut().zip(&plane[at.y as usize..]) {
                *target = row::read_cells(sixteen.load(words), at.x as u32);
            }
        }
        Tile::from_bit_planes(planes)
    }
}

struct WriteTile<'a> {
    block: &'a mut Block,
    at: Point,
    tile: Option<&'a Tile>,
}

impl SimdFn for WriteTile<'_> {
    type Output = ();

    #[inline(always)]
    fn run<Native: Lanes, Sixteen: Lanes>(self, _: Native, sixteen: Sixteen) {
        let Self { block, at, tile } = self;
        for (plane, rows) in block.cells.iter_mut().enumerate() {
            for (y, words) in rows[at.y as usize..][..64].iter_mut().enumerate() {
                let cells = tile.map_or(0, |tile| tile.row(plane, y));
                row::with_cells(sixteen.load(words), at.x as u32, cells).store(words);
                block.occupied.0 |= u32::from(cells != 0) << ((at.y as usize + y) / BAND_ROWS);
            }
        }
    }
}

struct CountCells<'a>(&'a Block);

impl SimdFn for CountCells<'_> {
    type Output = Extent;

    /// Plain loops, which the compiler vectorises for the instruction set.
    #[inline(always)]
    fn run<Native: Lanes, Sixteen: Lanes>(self, _: Native, sixteen: Sixteen) -> Extent {
        let Some((first, others)) = self.0.cells.split_first() else { return Extent::default() };
        let [mut total, mut in_state_one, mut odd, mut columns] = [Row::zeroed(); 4];
        let (mut top, mut bottom) = (ROWS, 0);
        for y in self.0.occupied.spans(0).flatten() {
            let (low, mut high) = (&first[y], Row::zeroed());
            for plane in others {
                high.iter_mut().zip(&plane[y]).for_each(|(high, word)| *high |= word);
            }
            let mut any = 0;
            for word in 0..row::WORDS {
                let cells = low[word] | high[word];
                total[word] += cells.count_ones();
                columns[word] |= cells;
                any |= cells;
            }
            if !others.is_empty() {
                for word in 0..row::WORDS {
                    in_state_one[word] += (low[word] & !high[word]).count_ones();
                    odd[word] += low[word].count_ones();
                }
            }
            if any != 0 {
                (top, bottom) = (top.min(y), y + 1);
            }
        }
        if others.is_empty() {
            (in_state_one, odd) = (total, total);
        }
        let sum = |counts: Row| counts.iter().sum::<u32>().into();
        let around = |x: Range<i64>| Rect::new(x.start, top as i64, (x.end - x.start) as u64, (bottom - top) as u64);
        let population = Population { total: sum(total), in_state_one: sum(in_state_one), in_odd_states: sum(odd) };
        Extent { population, bounds: row::columns_of(sixteen.load(&columns)).map(around) }
    }
}
