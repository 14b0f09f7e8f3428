//! Walking through the cells of a pattern.

use hashbrown::{HashMap, HashSet};

use super::Pattern;
use super::tile::{Tile, ones};
use super::tree::{self, Corner, Identity, Tree};
use crate::cells::geometry::{Point, Rect};
use crate::cells::rule::State;

/// A cell that is not dead.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Cell {
    /// Where it is.
    pub at: Point,
    /// Its state, from 1 up.
    pub state: State,
}

/// Cells in one state, side by side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Run {
    pub start: Point,
    pub length: u64,
    pub state: State,
}

/// The occupied squares along one row of squares, from left to right.
struct Band<'a> {
    level: u32,
    squares: Vec<(Corner, &'a Tree)>,
}

impl Pattern {
    /// Visits the squares of `level` that touch `area` and have cells, with their top-left corners.
    /// A pattern smaller than that is one square of its own level.
    pub(crate) fn for_each_square<'a>(&'a self, area: Rect, level: u32, mut visit: impl FnMut(Corner, &'a Tree, u32)) {
        let mut pending = vec![(self.corner, &self.root, self.level)];
        while let Some((corner, tree, own_level)) = pending.pop() {
            if tree.is_none() || corner.square_within(own_level, area).is_none() {
                continue;
            }
            if own_level <= level {
                visit(corner, tree, own_level);
            } else {
                pending.extend(
                    (0..4).rev().map(|q| (corner.of_quadrant(q, own_level), tree::child(tree, q), own_level - 1)),
                );
            }
        }
    }

    /// Visits the tiles that touch `area`, with their top-left cells.
    pub(crate) fn for_each_tile<'a>(&'a self, area: Rect, mut visit: impl FnMut(Point, &'a Tile)) {
        self.for_each_square(area, Tile::LEVEL, |corner, square, _| {
            tree::tile(square).into_iter().for_each(|tile| visit(corner.point(), tile));
        });
    }

    /// The number of squares of `level` that have cells, counting a shared one wherever it appears.
    pub(crate) fn square_count(&self, level: u32) -> u128 {
        fn count(tree: &Tree, depth: u32, done: &mut HashMap<Identity, u128>) -> u128 {
            if tree.is_none() || depth == 0 {
                return tree.is_some().into();
            }
            tree::memoised(done, Identity::of(tree), |done| {
                (0..4).map(|quadrant| count(tree::child(tree, quadrant), depth - 1, done)).sum()
            })
        }
        count(&self.root, self.level.saturating_sub(level), &mut HashMap::new())
    }

    pub(crate) fn tile_count(&self) -> u128 {
        self.square_count(Tile::LEVEL)
    }

    /// Each different square of seven by seven that has a cell in its middle, as 49 bits for which cells are occupied.
    pub(crate) fn surroundings(&self) -> HashSet<u64> {
        let mut found = HashSet::new();
        self.for_each_tile(Rect::EVERYTHING, |corner, _| {
            for quarter in 0..4 {
                // A tile that holds this quarter with three cells to spare on each side.
                let around = corner.offset(quarter % 2 * 32 - 3, quarter / 2 * 32 - 3);
                let square = self.square(around.into(), Tile::LEVEL);
                let rows: [u64; 38] = std::array::from_fn(|y| tree::tile(&square).map_or(0, |tile| tile.occupied(y)));
                for seven in rows.windows(7) {
                    let middles = ones(seven[3] >> 3 & u64::from(u32::MAX));
                    found.extend(middles.map(|x| seven.iter().fold(0, |cells, row| cells << 7 | row >> x & 0x7f)));
                }
            }
        });
        found
    }

    /// The rows of tiles that have cells, from the top.
    fn bands(&self) -> impl Iterator<Item = Vec<(Point, &Tile)>> {
        let mut pending = vec![Band { level: self.level, squares: vec![(self.corner, &self.root)] }];
        std::iter::from_fn(move || {
            loop {
                let Band { level, squares } = pending.pop()?;
                if level == Tile::LEVEL {
                    return Some(
                        squares.iter().filter_map(|&(at, tree)| Some((at.point(), tree::tile(tree)?))).collect(),
                    );
                }
                for half in [[2, 3], [0, 1]] {
                    let parts = squares
                        .iter()
                        .flat_map(|&(at, tree)| half.map(|q| (at.of_quadrant(q, level), tree::child(tree, q))));
                    let squares: Vec<_> = parts.filter(|(_, tree)| tree.is_some()).collect();
                    if !squares.is_empty() {
                        pending.push(Band { level: level - 1, squares });
                    }
                }
            }
        })
    }

    /// The longest runs of equal cells, in reading order.
    pub(crate) fn runs(&self) -> impl Iterator<Item = Run> {
        self.bands().flat_map(|band| (0..64).flat_map(move |y| runs_in_row(&band, y)))
    }

    /// The cells that are not dead, in reading order.
    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        self.runs().flat_map(|run| {
            (0..run.length).map(move |dx| Cell { at: run.start.offset(dx as i64, 0), state: run.state })
        })
    }
}

fn runs_in_row(band: &[(Point, &Tile)], y: usize) -> Vec<Run> {
    let mut runs = Vec::<Run>::new();
    for &(corner, tile) in band {
        let mut remaining = tile.occupied(y);
        while remaining != 0 {
            let x = remaining.trailing_zeros();
            let state = tile.get(x, y);
            let length = (tile.in_state(y, state) >> x).trailing_ones();
            remaining &= u64::MAX.unbounded_shl(x + length);
            let run = Run { start: corner.offset(x.into(), y as i64), length: length.into(), state };
            match runs.last_mut() {
                Some(last) if last.state == state && last.start.offset(last.length as i64, 0) == run.start => {
                    last.length += run.length;
                }
                _ => runs.push(run),
            }
        }
    }
    runs
}
