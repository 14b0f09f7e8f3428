//! The cells of an arena, and sets of its chunks.
//!
//! A word holds the 24 cells of one row of a chunk in bits 4 to 27, which leaves room on each side for the four that a step
//! borrows from the neighbouring chunk. The words of a column of chunks are dealt into four lists, by their row's number
//! modulo 4. A register of eight words from each list is then a chunk with four rows above it and four below, and the
//! row under any of its lanes is the same lane of the next register, so stepping needs hardly any shuffles.

use crate::cells::pattern::tile::ones;
use crate::cells::{Point, Rect, Size};

/// The side of a chunk, in cells.
pub(in crate::exploration::search) const CHUNK: usize = 24;

/// The cells that a chunk borrows on each side, and so the generations in a step.
pub(in crate::exploration::search) const HALO: usize = 4;

/// The side of an arena, in chunks.
pub(super) const SIDE: usize = 64;

/// The bits of a word that are the chunk's own.
pub(super) const OWN: u32 = ((1 << CHUNK) - 1) << HALO;

/// The words that a chunk has in each list.
pub(super) const WORDS: usize = CHUNK / 4;

/// A little longer than a column, so that the lists do not all fall into the same sets of a cache.
type List = [u32; WORDS * SIDE + 8];

/// A chunk's column and row.
pub(super) type Chunk = (usize, usize);

pub(super) struct Buffer(pub Vec<[List; 4]>);

impl Default for Buffer {
    /// A row of 64 cells that starts in the last column reads three more.
    fn default() -> Self {
        Self(vec![[[0; _]; 4]; SIDE + 3])
    }
}

impl Buffer {
    /// The 64 cells from `at`.
    #[inline]
    pub fn row(&self, at: Point) -> u64 {
        let (x, y) = (at.x as usize, at.y as usize);
        let words = self.0[x / CHUNK..][..4].iter().rev().map(|column| column[y % 4][y / 4] >> HALO);
        (words.fold(0, |cells, word| cells << CHUNK | u128::from(word)) >> (x % CHUNK)) as u64
    }

    /// Flips the cells from `at` that are ones in `cells`.
    #[inline]
    pub fn flip(&mut self, at: Point, cells: u64) {
        let (x, y) = (at.x as usize, at.y as usize);
        for (nth, column) in self.0[x / CHUNK..][..4].iter_mut().enumerate() {
            column[y % 4][y / 4] ^= (u128::from(cells) << (x % CHUNK + HALO) >> (CHUNK * nth)) as u32 & OWN;
        }
    }

    /// Brings to life the cells from `at` that are ones in `cells`. They lie in one chunk.
    #[inline]
    pub fn draw(&mut self, at: Point, cells: u32) {
        let (x, y) = (at.x as usize, at.y as usize);
        self.0[x / CHUNK][y % 4][y / 4] |= cells << (x % CHUNK + HALO);
    }

    #[inline]
    pub fn chunk(&self, (x, y): Chunk) -> [[u32; WORDS]; 4] {
        std::array::from_fn(|list| *self.0[x][list][WORDS * y..].first_chunk().expect("the chunk is in the arena"))
    }

    pub fn clear(&mut self, (x, y): Chunk) {
        self.0[x].iter_mut().for_each(|list| list[WORDS * y..][..WORDS].fill(0));
    }
}

/// Some live cell of the words of a chunk.
#[inline]
pub(super) fn any_cell((x, y): Chunk, words: &[[u32; WORDS]; 4]) -> Option<Point> {
    let (nth, word) = words.as_flattened().iter().enumerate().find(|&(_, &word)| word != 0)?;
    let (column, row) = (word.trailing_zeros() as usize - HALO, nth % WORDS * 4 + nth / WORDS);
    Some(Point::new((CHUNK * x + column) as i64, (CHUNK * y + row) as i64))
}

#[derive(Clone)]
pub(super) struct ChunkSet {
    /// A bit for each column that may have any.
    pub columns: u64,
    /// For each column, a bit for each row.
    pub rows: [u64; SIDE],
}

impl Default for ChunkSet {
    fn default() -> Self {
        Self { columns: 0, rows: [0; SIDE] }
    }
}

/// The columns and the rows of the arena's chunks that `area` touches, a bit for each.
fn chunks_under(area: Rect) -> [u64; 2] {
    let chunks = area.in_blocks_of(Size::square(CHUNK as u32));
    let from = |first: i64| u64::MAX.unbounded_shl(first.clamp(0, SIDE as i64) as u32);
    [from(chunks.x) & !from(chunks.right()), from(chunks.y) & !from(chunks.bottom())]
}

pub(super) fn members(bits: u64) -> impl Iterator<Item = usize> {
    ones(bits).map(|bit| bit as usize)
}

impl ChunkSet {
    pub fn iter(&self) -> impl Iterator<Item = Chunk> {
        members(self.columns).flat_map(|x| members(self.rows[x]).map(move |y| (x, y)))
    }

    pub fn clear(&mut self) {
        members(std::mem::take(&mut self.columns)).for_each(|x| self.rows[x] = 0);
    }

    /// Adds the chunks that `area` touches.
    pub fn cover(&mut self, area: Rect) {
        let [columns, rows] = chunks_under(area);
        if rows != 0 {
            self.columns |= columns;
            members(columns).for_each(|x| self.rows[x] |= rows);
        }
    }

    pub fn touches(&self, area: Rect) -> bool {
        let [columns, rows] = chunks_under(area);
        members(columns & self.columns).any(|x| self.rows[x] & rows != 0)
    }

    /// In cells.
    pub fn bounds(&self) -> Option<Rect> {
        let add =
            |[columns, rows]: [u64; 2], x: usize| [columns | u64::from(self.rows[x] != 0) << x, rows | self.rows[x]];
        let [columns, rows] = members(self.columns).fold([0; 2], add);
        let corner = |x: u32, y: u32| Point::new(i64::from(x) * CHUNK as i64, i64::from(y) * CHUNK as i64);
        let last = corner(columns.checked_ilog2()? + 1, rows.ilog2() + 1).offset(-1, -1);
        Some(Rect::spanning(corner(columns.trailing_zeros(), rows.trailing_zeros()), last))
    }
}
