//! A game as it is stored: its settings and its moves. Playing those again checks them, and gives the board.

use serde::{Deserialize, Serialize};

use super::{Board, Game, Player, Settings, Stage};
use crate::cells::Point;

const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Record {
    version: u32,
    settings: Settings,
    opener: Player,
    /// The squares that were picked before each confirmation.
    confirmed: Vec<Vec<[i64; 2]>>,
    /// Starting cells that have not been confirmed yet.
    placed: Vec<[i64; 2]>,
}

impl Game {
    pub fn record(&self) -> Record {
        let as_pairs = |squares: &Vec<Point>| squares.iter().map(|at| [at.x, at.y]).collect();
        let placed = if matches!(self.stage, Stage::Placing(_)) { as_pairs(&self.picked()) } else { Vec::new() };
        let confirmed = self.confirmed.iter().map(as_pairs).collect();
        Record { version: VERSION, settings: self.settings, opener: self.opener, confirmed, placed }
    }

    /// `None` if the record is of another version, or breaks the rules.
    pub fn replay(&Record { version, settings, opener, ref confirmed, ref placed }: &Record) -> Option<Self> {
        let has_board = [settings.size.width, settings.size.height].iter().all(|side| Board::SIDES.contains(side));
        let mut game = (version == VERSION && has_board).then(|| Self::opened_by(opener, settings))?;
        let pick =
            |game: &mut Self, squares: &[[i64; 2]]| squares.iter().try_for_each(|&[x, y]| game.click(Point::new(x, y)));
        confirmed.iter().try_for_each(|squares| pick(&mut game, squares).and_then(|()| game.confirm())).ok()?;
        pick(&mut game, placed).ok().map(|()| game)
    }
}
