//! A small board under the Immigration rule, a row to a word.

use crate::cells::rule::logic::{Bits, Circuit, Immigration};
use crate::cells::{Point, Rect, Size};

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) enum Player {
    First,
    Second,
}

impl Player {
    pub const BOTH: [Self; 2] = [Self::First, Self::Second];

    pub fn opponent(self) -> Self {
        Self::BOTH[1 - self as usize]
    }
}

/// One cell of the player's is placed, and one of the opponent's removed. On a full board there is none to place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Move {
    pub place: Option<Point>,
    pub remove: Option<Point>,
}

/// Its top-left square is (0, 0).
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Board {
    width: u32,
    wraps: bool,
    /// Each player's cells.
    rows: Vec<[u64; 2]>,
}

impl Board {
    pub const SIDES: std::ops::RangeInclusive<u32> = 4..=64;

    pub fn new(size: Size, wraps: bool) -> Self {
        Self { width: size.width, wraps, rows: vec![[0; 2]; size.height as usize] }
    }

    pub fn area(&self) -> Rect {
        Rect::new(0, 0, self.width.into(), self.rows.len() as u64)
    }

    pub fn owner(&self, at: Point) -> Option<Player> {
        Player::BOTH.into_iter().find(|&player| self.rows[at.y as usize][player as usize] >> at.x & 1 == 1)
    }

    pub fn set(&mut self, at: Point, owner: Option<Player>) {
        for (player, cells) in Player::BOTH.into_iter().zip(&mut self.rows[at.y as usize]) {
            *cells = *cells & !(1 << at.x) | u64::from(owner == Some(player)) << at.x;
        }
    }

    pub fn count(&self, player: Player) -> u32 {
        self.rows.iter().map(|row| row[player as usize].count_ones()).sum()
    }

    pub fn squares_of(&self, owner: Option<Player>) -> impl Iterator<Item = Point> {
        self.area().points().filter(move |&at| self.owner(at) == owner)
    }

    /// The square that a half turn puts at `at`.
    pub fn opposite(&self, at: Point) -> Point {
        self.area().last().offset(-at.x, -at.y)
    }

    /// The board after a move and its generation.
    pub fn after(&self, player: Player, Move { place, remove }: Move) -> Self {
        let mut board = self.clone();
        place.into_iter().for_each(|at| board.set(at, Some(player)));
        remove.into_iter().for_each(|at| board.set(at, None));
        board.step();
        board
    }

    pub fn step(&mut self) {
        let (last, mask) = (self.width - 1, u64::MAX >> (64 - self.width));
        let joined = 0u64.filled(self.wraps);
        let summary = |row: [u64; 2]| {
            let [first, second] = row;
            let west = |cells: u64| cells << 1 | cells >> last & joined;
            let east = |cells: u64| cells >> 1 | cells << last & joined;
            Immigration.summarise([[west(first), first, east(first)], [west(second), second, east(second)]])
        };
        let beyond = |row: [u64; 2]| [row[0] & joined, row[1] & joined];
        let (height, below_last) = (self.rows.len(), beyond(self.rows[0]));
        let (mut above, mut upper) = (summary(beyond(self.rows[height - 1])), summary(self.rows[0]));
        for y in (0..height).step_by(2) {
            let row = |y: usize| self.rows.get(y).copied().unwrap_or(below_last);
            let (lower, below) = (summary(row(y + 1)), summary(row(y + 2)));
            for (row, [first, second]) in self.rows[y..].iter_mut().zip(Immigration.next([above, upper, lower, below]))
            {
                *row = [first & mask, second & mask];
            }
            (above, upper) = (lower, below);
        }
    }
}
