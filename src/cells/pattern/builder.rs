//! Makes a pattern from cells that arrive in any order.

use hashbrown::HashMap;

use super::tile::{Tile, column_mask};
use super::{Cell, Pattern, Run};
use crate::cells::geometry::Point;

#[derive(Default)]
pub(crate) struct Builder {
    tiles: Vec<(Point, Tile)>,
    indices: HashMap<Point, usize>,
    /// Most runs land in the same tile as the one before.
    recent: usize,
}

impl Builder {
    #[inline]
    pub fn add(&mut self, Run { start, length, state }: Run) {
        let end = start.x.saturating_add_unsigned(length);
        for column in start.x >> 6..=(end - 1) >> 6 {
            let cells = column_mask(start.x - column * 64, end - column * 64);
            self.tile(Point::new(column, start.y >> 6)).set(start.y as usize % 64, cells, state);
        }
    }

    /// The tile at a place on the lattice of tiles.
    #[inline]
    pub fn tile(&mut self, place: Point) -> &mut Tile {
        if self.tiles.get(self.recent).is_none_or(|&(recent, _)| recent != place) {
            self.turn_to(place);
        }
        &mut self.tiles[self.recent].1
    }

    /// Out of line, so that the common case stays small enough to be inlined into the readers.
    #[inline(never)]
    fn turn_to(&mut self, place: Point) {
        self.recent = *self.indices.entry(place).or_insert_with(|| {
            self.tiles.push((place, Tile::default()));
            self.tiles.len() - 1
        });
    }

    pub fn tile_count(&self) -> u64 {
        self.tiles.len() as u64
    }

    pub fn finish(self) -> Pattern {
        Pattern::from_tiles(Point::ORIGIN, self.tiles)
    }
}

impl FromIterator<Cell> for Pattern {
    fn from_iter<I: IntoIterator<Item = Cell>>(cells: I) -> Self {
        let mut builder = Builder::default();
        for Cell { at, state } in cells {
            builder.tile(Point::new(at.x >> 6, at.y >> 6)).set(at.y as usize % 64, 1 << (at.x & 63), state);
        }
        builder.finish()
    }
}

impl FromIterator<Point> for Pattern {
    fn from_iter<I: IntoIterator<Item = Point>>(points: I) -> Self {
        points.into_iter().map(|at| Cell { at, state: 1 }).collect()
    }
}
