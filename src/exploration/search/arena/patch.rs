//! A few cells that lie close together, taken out of an arena.

use super::buffer::members;
use crate::cells::{Cell, Point, Rect};

/// Cells in a box of at most 64 by 64, which has no empty row or column at any side.
#[derive(Clone, Default, PartialEq, Eq)]
pub(in crate::exploration::search) struct Patch {
    pub corner: Point,
    /// Bit 0 is the cell on the left.
    pub rows: Vec<u64>,
}

impl Patch {
    /// `rows` start at `corner`, and may have any margin.
    pub fn new(corner: Point, rows: &[u64]) -> Self {
        let mut patch = Self::default();
        patch.set(corner, rows);
        patch
    }

    fn set(&mut self, corner: Point, rows: &[u64]) {
        let top = rows.iter().position(|&row| row != 0).unwrap_or(0);
        let end = rows.iter().rposition(|&row| row != 0).map_or(0, |last| last + 1);
        let left = rows.iter().fold(0, |any, row| any | row).trailing_zeros();
        self.corner = corner.offset(left.into(), top as i64);
        self.rows.clear();
        self.rows.extend(rows[top..end].iter().map(|row| row >> left));
    }

    pub fn area(&self) -> Rect {
        let width = u64::BITS - self.rows.iter().fold(0, |any, row| any | row).leading_zeros();
        Rect::new(self.corner.x, self.corner.y, width.into(), self.rows.len() as u64)
    }

    /// Each row, with the place of its first cell.
    pub fn placed_rows(&self) -> impl Iterator<Item = (Point, u64)> {
        (0..).zip(&self.rows).map(|(y, &row)| (self.corner.offset(0, y), row))
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        let cells =
            |(start, row): (Point, u64)| members(row).map(move |x| Cell { at: start.offset(x as i64, 0), state: 1 });
        self.placed_rows().flat_map(cells)
    }

    /// Becomes the cluster of `seed`: the cells that are linked to it by gaps of at most `REACH`. `row_at` gives the 64 cells
    /// from a place. Returns false if the cluster goes on too far from the seed, or has more than `max_rows`.
    pub fn flood<const REACH: usize>(&mut self, seed: Point, max_rows: usize, row_at: impl Fn(Point) -> u64) -> bool {
        const MIDDLE: usize = 32;
        let corner = seed.offset(-(MIDDLE as i64), -(MIDDLE as i64));
        let (mut cells, mut found) = ([0; 64], [0u64; 64]);
        found[MIDDLE] = 1 << MIDDLE;
        let (mut first, mut last, mut is_read, mut has_grown) = (MIDDLE, MIDDLE, 0u64, true);
        while std::mem::take(&mut has_grown) {
            let mut y = first - REACH;
            while y <= last + REACH {
                if is_read >> y & 1 == 0 {
                    (cells[y], is_read) = (row_at(corner.offset(0, y as i64)), is_read | 1 << y);
                }
                if cells[y] != found[y] {
                    let near = found[y - REACH..=y + REACH].iter().fold(0, |near, row| near | row);
                    let row = cells[y] & (0..REACH).fold(near, |near, _| near | near << 1 | near >> 1);
                    if row != found[y] {
                        let is_at_a_side = (row.trailing_zeros().min(row.leading_zeros()) as usize) < REACH;
                        let is_too_tall = last.max(y) - first.min(y) >= max_rows;
                        if is_at_a_side || is_too_tall || !(2 * REACH..64 - 2 * REACH).contains(&y) {
                            return false;
                        }
                        (found[y], first, last, has_grown) = (row, first.min(y), last.max(y), true);
                    }
                }
                y += 1;
            }
        }
        self.set(corner.offset(0, first as i64), &found[first..=last]);
        true
    }
}
