//! Cells as a dense array: a state for each cell of a rectangle, row after row from the top.

use rayon::prelude::*;

use super::Pattern;
use super::tile::{Tile, ones};
use crate::geometry::{Point, Rect};
use crate::rule::State;

impl Pattern {
    /// `states` has the length of `area`, which is not empty.
    pub(crate) fn from_array(area: Rect, states: &[State]) -> Self {
        let (width, highest) = (area.width as usize, states.iter().fold(0, |digits, state| digits | state));
        let planes = (State::BITS - highest.leading_zeros()) as usize;
        let tile = |place: Point| {
            let (left, top) = (64 * place.x as usize, 64 * place.y as usize);
            let row =
                |y: usize| states.chunks(width).nth(top + y).map_or(&[][..], |row| &row[left..width.min(left + 64)]);
            let digits =
                |plane: usize, y| row(y).iter().rfold(0, |word, state| word << 1 | u64::from(state >> plane & 1));
            Some((place, Tile::from_fn(planes, digits)?))
        };
        let places: Vec<Point> = Rect { x: 0, y: 0, ..area }.in_blocks_of(Tile::SIZE).points().collect();
        Self::from_tiles(area.corner(), places.into_par_iter().filter_map(tile).collect::<Vec<_>>())
    }

    /// The caller has made sure that the array fits in memory.
    pub(crate) fn to_array(&self, area: Rect) -> Vec<State> {
        let mut states = vec![0; area.area() as usize];
        self.within(area).for_each_tile(area, |corner, tile| {
            for y in 0..64 {
                for x in ones(tile.occupied(y)) {
                    let at = corner.offset(x.into(), y as i64);
                    states[(at.y.abs_diff(area.y) * area.width + at.x.abs_diff(area.x)) as usize] = tile.get(x, y);
                }
            }
        });
        states
    }
}
