//! A 64 by 64 square of cells: the unit in which patterns are stored and passed between engines.

use super::Blend;
use crate::cells::geometry::{Point, Rect, Size, Symmetry};
use crate::cells::rule::State;

/// One binary digit of the state of each cell. A row is a word, with its leftmost cell in bit 0.
pub(crate) type BitPlane = [u64; 64];

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Tile {
    planes: Vec<BitPlane>,
}

/// The bits of a word for the columns `from..to`, which may reach beyond it.
pub(crate) fn column_mask(from: i64, to: i64) -> u64 {
    let below = |column: i64| u64::MAX.unbounded_shr(64 - column.clamp(0, 64) as u32);
    below(to) & !below(from)
}

/// The positions of the ones in a word, lowest first.
pub(crate) fn ones(mut word: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros());
        word &= word.wrapping_sub(1);
        lowest
    })
}

impl Tile {
    pub const LEVEL: u32 = 6;
    pub const SIZE: Size = Size::square(64);

    /// The memory that a tile takes in a pattern, with its share of the tree.
    pub const fn bytes(planes: u64) -> u64 {
        256 + planes * size_of::<BitPlane>() as u64
    }

    /// `None` if every cell is dead.
    pub fn from_bit_planes(mut planes: Vec<BitPlane>) -> Option<Self> {
        while planes.pop_if(|plane| *plane == [0; 64]).is_some() {}
        (!planes.is_empty()).then_some(Self { planes })
    }

    pub fn from_fn(planes: usize, mut row: impl FnMut(usize, usize) -> u64) -> Option<Self> {
        Self::from_bit_planes((0..planes).map(|plane| std::array::from_fn(|y| row(plane, y))).collect())
    }

    pub fn bit_planes(&self) -> &[BitPlane] {
        &self.planes
    }

    pub fn into_bit_planes(self) -> Vec<BitPlane> {
        self.planes
    }

    pub fn row(&self, plane: usize, y: usize) -> u64 {
        self.planes.get(plane).map_or(0, |rows| rows[y])
    }

    /// The cells of a row that are in any state but 0.
    pub fn occupied(&self, y: usize) -> u64 {
        self.planes.iter().fold(0, |cells, rows| cells | rows[y])
    }

    /// The cells of a row that are in `state`.
    pub fn in_state(&self, y: usize, state: State) -> u64 {
        if u32::from(state) >> self.planes.len() != 0 {
            return 0;
        }
        let matching = |(digit, rows): (usize, &BitPlane)| if state >> digit & 1 == 1 { rows[y] } else { !rows[y] };
        self.planes.iter().enumerate().map(matching).fold(u64::MAX, |all, one| all & one)
    }

    pub fn get(&self, x: u32, y: usize) -> State {
        self.planes.iter().rev().fold(0, |state, rows| state << 1 | (rows[y] >> x & 1) as State)
    }

    /// Puts the `cells` of a row in `state`.
    #[inline]
    pub fn set(&mut self, y: usize, cells: u64, state: State) {
        while u32::from(state) >> self.planes.len() != 0 {
            self.planes.reserve_exact(1);
            self.planes.push([0; 64]);
        }
        for (digit, rows) in self.planes.iter_mut().enumerate() {
            rows[y] = if state >> digit & 1 == 1 { rows[y] | cells } else { rows[y] & !cells };
        }
    }

    pub fn unless_empty(self) -> Option<Self> {
        Self::from_bit_planes(self.planes)
    }

    pub fn highest_state(&self) -> State {
        let highest_in_row = |y: usize| {
            let mut candidates = u64::MAX;
            self.planes.iter().rev().fold(0, |state, rows| {
                let has_digit = candidates & rows[y] != 0;
                candidates &= if has_digit { rows[y] } else { u64::MAX };
                state << 1 | State::from(has_digit)
            })
        };
        if self.planes.len() == 1 { 1 } else { (0..64).map(highest_in_row).max().unwrap_or(0) }
    }

    /// The square at (`dx`, `dy`) within four tiles.
    pub fn straddling(quadrants: [Option<&Self>; 4], dx: u32, dy: usize) -> Option<Self> {
        let planes = quadrants.iter().flatten().map(|tile| tile.planes.len()).max()?;
        Self::from_fn(planes, |plane, y| {
            let row =
                |side: usize| quadrants[(y + dy) / 64 * 2 + side].map_or(0, |tile| tile.row(plane, (y + dy) % 64));
            row(0) >> dx | row(1).unbounded_shl(64 - dx)
        })
    }

    /// Keeps only the cells inside `area`, or only those outside.
    pub fn masked(&self, area: Rect, inside: bool) -> Option<Self> {
        let columns = column_mask(area.x, area.right());
        Self::from_fn(self.planes.len(), |plane, y| {
            let mask = if (area.y..area.bottom()).contains(&(y as i64)) { columns } else { 0 };
            self.planes[plane][y] & if inside { mask } else { !mask }
        })
    }

    pub fn blended(below: Option<Self>, above: Option<&Self>, blend: Blend) -> Option<Self> {
        let Some(above) = above else { return below };
        let below = below.unwrap_or_default();
        Self::from_fn(below.planes.len().max(above.planes.len()), |plane, y| {
            blend.apply(below.row(plane, y), below.occupied(y), above.row(plane, y), above.occupied(y))
        })
    }

    /// Turns or mirrors the tile about its centre.
    pub fn transformed(&self, symmetry: Symmetry) -> Self {
        let (across, down) = (symmetry.apply(Point::new(1, 0)), symmetry.apply(Point::new(0, 1)));
        let mut planes = self.planes.clone();
        for rows in &mut planes {
            if across.x == 0 {
                transpose(rows);
            }
            if across.x + down.x < 0 {
                *rows = rows.map(u64::reverse_bits);
            }
            if across.y + down.y < 0 {
                rows.reverse();
            }
        }
        Self { planes }
    }
}

/// Swaps the off-diagonal quarters of ever smaller squares.
fn transpose(rows: &mut BitPlane) {
    for half in [32, 16, 8, 4, 2, 1] {
        let left_halves = u64::MAX / ((1 << half) + 1);
        for (upper, lower) in rows.chunks_exact_mut(2 * half).map(|squares| squares.split_at_mut(half)) {
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let difference = (*upper >> half ^ *lower) & left_halves;
                *upper ^= difference << half;
                *lower ^= difference;
            }
        }
    }
}
