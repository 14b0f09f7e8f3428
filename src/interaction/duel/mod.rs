//! The two-player game, apart from any window.

mod board;
mod computer;
mod record;

pub(crate) use board::{Board, Move, Player};
pub(crate) use computer::{Search, Strength};
pub(crate) use record::Record;

use crate::cells::{Point, Size};

/// A game is drawn after this many rounds, of one turn each.
pub(crate) const ROUNDS: u32 = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Settings {
    /// Each side is within [`Board::SIDES`].
    pub size: Size,
    pub wraps: bool,
    pub seed: u64,
    pub players_place_cells: bool,
    /// It plays the second colour.
    pub computer: Option<Strength>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { size: Size::square(20), wraps: false, seed: 1, players_place_cells: false, computer: None }
    }
}

impl Settings {
    /// How many cells each player starts with, or may place.
    pub fn cells_each(self) -> u32 {
        (self.size.area() / 8) as u32
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    /// The player is placing starting cells, in their own half.
    Placing(Player),
    Turn(Player),
    Won(Player),
    BothDied,
    OutOfRounds,
}

/// Why a click or a confirmation changed nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Refusal {
    #[error("That cell is yours. Pick an empty square, or one of your opponent's cells.")]
    OwnCell,
    #[error("Pick a square on the board.")]
    OffBoard,
    #[error("Starting cells go in your own half of the board.")]
    WrongHalf,
    #[error("You have placed all your cells. Click one to take it back.")]
    NoCellsLeft,
    #[error("First click an empty square, to place a cell of yours.")]
    NothingPlaced,
    #[error("First click one of your opponent's cells, to remove it.")]
    NothingRemoved,
    #[error("The game is over. Start a rematch to play on.")]
    Over,
}

/// SplitMix64 (Steele, Lea and Flood), written out so that a seed gives the same start in every release.
#[derive(Clone, Debug)]
struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % limit as u64) as usize
    }

    fn pick(&mut self, squares: &[Point]) -> Option<Point> {
        squares.get(self.below(squares.len().max(1))).copied()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Game {
    pub settings: Settings,
    pub board: Board,
    pub stage: Stage,
    /// The move so far, which can still be taken back.
    pub choice: Move,
    pub last_move: Move,
    opener: Player,
    turns: u32,
    /// The squares that were picked before each confirmation.
    confirmed: Vec<Vec<Point>>,
}

impl Game {
    pub fn new(settings: Settings) -> Self {
        Self::opened_by(Player::First, settings)
    }

    /// The same start, with the other player opening.
    pub fn rematch(&self) -> Self {
        Self::opened_by(self.opener.opponent(), self.settings)
    }

    fn opened_by(opener: Player, settings: Settings) -> Self {
        let (mut board, mut random) = (Board::new(settings.size, settings.wraps), Random(settings.seed));
        let squares: Vec<Point> = board.area().points().filter(|&at| at != board.opposite(at)).collect();
        while !settings.players_place_cells && board.count(Player::First) < settings.cells_each() {
            if let Some(at) = random.pick(&squares).filter(|&at| board.owner(at).is_none()) {
                board.set(at, Some(Player::First));
                board.set(board.opposite(at), Some(Player::Second));
            }
        }
        let stage = if settings.players_place_cells { Stage::Placing(Player::First) } else { Stage::Turn(opener) };
        let (choice, last_move, confirmed) = Default::default();
        Self { settings, board, stage, choice, last_move, opener, turns: 0, confirmed }
    }

    /// Whether something has been played, and the game is not over.
    pub fn is_in_progress(&self) -> bool {
        let has_own_cells = self.settings.players_place_cells && self.board.count(Player::First) > 0;
        (self.turns > 0 || has_own_cells) && matches!(self.stage, Stage::Placing(_) | Stage::Turn(_))
    }

    /// Who made the last move.
    pub fn last_mover(&self) -> Player {
        if self.turns % 2 == 1 { self.opener } else { self.opener.opponent() }
    }

    /// From 1.
    pub fn round(&self) -> u32 {
        (self.turns / 2 + 1).min(ROUNDS)
    }

    pub fn is_in_half_of(&self, player: Player, at: Point) -> bool {
        let across = self.board.opposite(at).x;
        if player == Player::First { at.x < across } else { at.x > across }
    }

    /// Chooses a square for its part in the move, or takes it back if it was chosen already.
    pub fn click(&mut self, at: Point) -> Result<(), Refusal> {
        if !self.board.area().contains(at) {
            return Err(Refusal::OffBoard);
        }
        let toggle = |chosen: &mut Option<Point>| *chosen = Some(at).filter(|_| *chosen != Some(at));
        match (self.stage, self.board.owner(at)) {
            (Stage::Placing(player), _) if !self.is_in_half_of(player, at) => return Err(Refusal::WrongHalf),
            (Stage::Placing(player), None) if self.board.count(player) == self.settings.cells_each() => {
                return Err(Refusal::NoCellsLeft);
            }
            (Stage::Placing(player), owner) => self.board.set(at, owner.xor(Some(player))),
            (Stage::Turn(_), None) => toggle(&mut self.choice.place),
            (Stage::Turn(player), Some(owner)) if owner == player => return Err(Refusal::OwnCell),
            (Stage::Turn(_), Some(_)) => toggle(&mut self.choice.remove),
            _ => return Err(Refusal::Over),
        }
        Ok(())
    }

    /// The board as it would be after the move so far.
    pub fn preview(&self) -> Board {
        let player = if let Stage::Turn(player) = self.stage { player } else { self.opener };
        self.board.after(player, self.choice)
    }

    /// What stands in the way of confirming.
    pub fn missing(&self) -> Option<Refusal> {
        match self.stage {
            Stage::Placing(player) => (self.board.count(player) == 0).then_some(Refusal::NothingPlaced),
            Stage::Turn(_) if self.choice.place.is_none() && self.board.squares_of(None).next().is_some() => {
                Some(Refusal::NothingPlaced)
            }
            Stage::Turn(_) => self.choice.remove.is_none().then_some(Refusal::NothingRemoved),
            _ => Some(Refusal::Over),
        }
    }

    /// The squares that the player who is to move has picked so far.
    fn picked(&self) -> Vec<Point> {
        match self.stage {
            Stage::Placing(player) => self.board.squares_of(Some(player)).collect(),
            _ => self.choice.place.into_iter().chain(self.choice.remove).collect(),
        }
    }

    pub fn confirm(&mut self) -> Result<(), Refusal> {
        self.missing().map_or(Ok(()), Err)?;
        self.confirmed.push(self.picked());
        self.stage = match self.stage {
            Stage::Placing(Player::First) if self.settings.computer.is_none() => Stage::Placing(Player::Second),
            Stage::Placing(Player::First) => {
                let cells: Vec<Point> = self.board.squares_of(Some(Player::First)).collect();
                cells.into_iter().for_each(|at| self.board.set(self.board.opposite(at), Some(Player::Second)));
                Stage::Turn(self.opener)
            }
            Stage::Turn(player) => {
                self.board = self.preview();
                (self.last_move, self.turns) = (std::mem::take(&mut self.choice), self.turns + 1);
                match Player::BOTH.map(|player| self.board.count(player)) {
                    [0, 0] => Stage::BothDied,
                    [_, 0] => Stage::Won(Player::First),
                    [0, _] => Stage::Won(Player::Second),
                    _ if self.turns == 2 * ROUNDS => Stage::OutOfRounds,
                    _ => Stage::Turn(player.opponent()),
                }
            }
            _ => Stage::Turn(self.opener),
        };
        Ok(())
    }

    /// The computer's search for its move, if it is to move.
    pub fn search(&self) -> Option<Search> {
        let strength = self.settings.computer.filter(|_| self.stage == Stage::Turn(Player::Second))?;
        Some(Search::new(&self.board, Player::Second, strength, self.settings.seed ^ u64::from(self.turns) << 32))
    }
}

#[cfg(test)]
mod tests;
