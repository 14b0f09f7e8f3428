//! The cells of an arena, and sets of its tiles.
//!
//! A word holds the 24 cells of one row of a tile in bits 4 to 27, which leaves room on each side for the four that a step
//! borrows from the neighbouring tile. The words of a column of tiles are dealt into four lists, by their row's number
//! modulo 4. A register of eight words from each list is then a tile with four rows above it and four below, and the
//! row under any of its lanes is the same lane of the next register, so stepping needs hardly any shuffles.

use crate::geometry::{Point, Rect, Size};
use crate::pattern::tile::ones;

/// The side of a tile, in cells.
pub(in crate::search) const TILE: usize = 24;

/// The cells that a tile borrows on each side, and so the generations in a step.
pub(in crate::search) const HALO: usize = 4;

/// The side of an arena, in tiles.
pub(super) const SIDE: usize = 64;

/// The bits of a word that are the tile's own.
pub(super) const OWN: u32 = ((1 << TILE) - 1) << HALO;

/// The words that a tile has in each list.
pub(super) const WORDS: usize = TILE / 4;

/// A little longer than a column, so that the lists do not all fall into the same sets of a cache.
type List = [u32; WORDS * SIDE + 8];

/// A tile's column and row.
pub(super) type Tile = (usize, usize);

pub(super) struct Plane(pub Vec<[List; 4]>);

impl Default for Plane {
    /// A row of 64 cells that starts in the last column reads three more.
    fn default() -> Self {
        Self(vec![[[0; _]; 4]; SIDE + 3])
    }
}

impl Plane {
    /// The 64 cells from `at`.
    #[inline]
    pub fn row(&self, at: Point) -> u64 {
        let (x, y) = (at.x as usize, at.y as usize);
        let words = self.0[x / TILE..][..4].iter().rev().map(|column| column[y % 4][y / 4] >> HALO);
        (words.fold(0, |cells, word| cells << TILE | u128::from(word)) >> (x % TILE)) as u64
    }

    /// Flips the cells from `at` that are ones in `cells`.
    #[inline]
    pub fn flip(&mut self, at: Point, cells: u64) {
        let (x, y) = (at.x as usize, at.y as usize);
        for (nth, column) in self.0[x / TILE..][..4].iter_mut().enumerate() {
            column[y % 4][y / 4] ^= (u128::from(cells) << (x % TILE + HALO) >> (TILE * nth)) as u32 & OWN;
        }
    }

    /// Brings to life the cells from `at` that are ones in `cells`. They lie in one tile.
    #[inline]
    pub fn draw(&mut self, at: Point, cells: u32) {
        let (x, y) = (at.x as usize, at.y as usize);
        self.0[x / TILE][y % 4][y / 4] |= cells << (x % TILE + HALO);
    }

    #[inline]
    pub fn tile(&self, (x, y): Tile) -> [[u32; WORDS]; 4] {
        std::array::from_fn(|list| *self.0[x][list][WORDS * y..].first_chunk().expect("the tile is in the arena"))
    }

    pub fn clear(&mut self, (x, y): Tile) {
        self.0[x].iter_mut().for_each(|list| list[WORDS * y..][..WORDS].fill(0));
    }
}

/// Some live cell of the words of a tile.
#[inline]
pub(super) fn any_cell((x, y): Tile, words: &[[u32; WORDS]; 4]) -> Option<Point> {
    let (nth, word) = words.as_flattened().iter().enumerate().find(|&(_, &word)| word != 0)?;
    let (column, row) = (word.trailing_zeros() as usize - HALO, nth % WORDS * 4 + nth / WORDS);
    Some(Point::new((TILE * x + column) as i64, (TILE * y + row) as i64))
}

#[derive(Clone)]
pub(super) struct TileSet {
    /// A bit for each column that may have any.
    pub columns: u64,
    /// For each column, a bit for each row.
    pub rows: [u64; SIDE],
}

impl Default for TileSet {
    fn default() -> Self {
        Self { columns: 0, rows: [0; SIDE] }
    }
}

/// The columns and the rows of the arena's tiles that `area` touches, a bit for each.
fn tiles_under(area: Rect) -> [u64; 2] {
    let tiles = area.in_blocks_of(Size::square(TILE as u32));
    let from = |first: i64| u64::MAX.unbounded_shl(first.clamp(0, SIDE as i64) as u32);
    [from(tiles.x) & !from(tiles.right()), from(tiles.y) & !from(tiles.bottom())]
}

pub(super) fn members(bits: u64) -> impl Iterator<Item = usize> {
    ones(bits).map(|bit| bit as usize)
}

impl TileSet {
    pub fn iter(&self) -> impl Iterator<Item = Tile> {
        members(self.columns).flat_map(|x| members(self.rows[x]).map(move |y| (x, y)))
    }

    pub fn clear(&mut self) {
        members(std::mem::take(&mut self.columns)).for_each(|x| self.rows[x] = 0);
    }

    /// Adds the tiles that `area` touches.
    pub fn cover(&mut self, area: Rect) {
        let [columns, rows] = tiles_under(area);
        if rows != 0 {
            self.columns |= columns;
            members(columns).for_each(|x| self.rows[x] |= rows);
        }
    }

    pub fn touches(&self, area: Rect) -> bool {
        let [columns, rows] = tiles_under(area);
        members(columns & self.columns).any(|x| self.rows[x] & rows != 0)
    }

    /// In cells.
    pub fn bounds(&self) -> Option<Rect> {
        let add =
            |[columns, rows]: [u64; 2], x: usize| [columns | u64::from(self.rows[x] != 0) << x, rows | self.rows[x]];
        let [columns, rows] = members(self.columns).fold([0; 2], add);
        let corner = |x: u32, y: u32| Point::new(i64::from(x) * TILE as i64, i64::from(y) * TILE as i64);
        let last = corner(columns.checked_ilog2()? + 1, rows.ilog2() + 1).offset(-1, -1);
        Some(Rect::spanning(corner(columns.trailing_zeros(), rows.trailing_zeros()), last))
    }
}
