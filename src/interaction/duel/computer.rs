//! The computer's choice of a move.
//!
//! There are some 15,000 moves, but the two halves of a move seldom affect each other. So each half is
//! ranked alone, and only the best are paired.

use std::cmp::Reverse;

use super::{Board, Move, Player, Random};
use crate::base::sort_by_key;
use crate::cells::Point;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) enum Strength {
    /// The best of a few moves at random
    Easy,
    /// The best move for the next generation
    Medium,
    /// The best move against your best reply
    Hard,
}

const RANDOM_TRIES: usize = 12;

/// How many of each half of a move are paired: for the computer's own move, and for a reply to it.
const OWN_HALVES: usize = 6;
const REPLY_HALVES: usize = 2;

/// How well a player stands: their share of the cells, which rises faster as the opponent nears extinction.
type Score = i32;

fn score(board: &Board, player: Player) -> Score {
    let [own, other] = [player, player.opponent()].map(|player| board.count(player) as Score);
    match (own, other) {
        (0, _) | (_, 0) => (own - other).signum() * 1_000_000,
        _ => 10_000 * (own - other) / (own + other),
    }
}

/// The score now and in the next generations, if nobody moved.
fn prospects(mut board: Board, player: Player, generations: u32) -> Score {
    let mut total = 2 * score(&board, player);
    for _ in 0..generations {
        board.step();
        total += score(&board, player).clamp(-10_000, 10_000);
    }
    total
}

/// Pairs of the `count` best places and the `count` best removals.
fn likely_moves(board: &Board, player: Player, count: usize, foresight: u32) -> Vec<Move> {
    let best = |owner: Option<Player>, as_move: fn(Option<Point>) -> Move| {
        let mut squares: Vec<_> = board.squares_of(owner).map(Some).collect();
        sort_by_key(&mut squares, |&at| Reverse(prospects(board.after(player, as_move(at)), player, foresight)));
        squares.resize(squares.len().clamp(1, count), None);
        squares
    };
    let places = best(None, |place| Move { place, remove: None });
    let removals = best(Some(player.opponent()), |remove| Move { place: None, remove });
    places.into_iter().flat_map(|place| removals.iter().map(move |&remove| Move { place, remove })).collect()
}

/// A search that is done in small pieces, so that it needs no thread.
pub(crate) struct Search {
    board: Board,
    player: Player,
    strength: Strength,
    untried: Vec<Move>,
    best: (Score, Move),
}

impl Search {
    pub fn new(board: &Board, player: Player, strength: Strength, seed: u64) -> Self {
        let untried = match strength {
            Strength::Easy => {
                let mut random = Random(seed);
                let [empty, theirs] = [None, Some(player.opponent())].map(|it| Vec::from_iter(board.squares_of(it)));
                (0..RANDOM_TRIES).map(|_| Move { place: random.pick(&empty), remove: random.pick(&theirs) }).collect()
            }
            Strength::Medium => likely_moves(board, player, OWN_HALVES, 0),
            Strength::Hard => likely_moves(board, player, OWN_HALVES, 2),
        };
        Self { board: board.clone(), player, strength, untried, best: (Score::MIN, Move::default()) }
    }

    /// Weighs one more move, and returns the best once there are no more.
    pub fn work(&mut self) -> Option<Move> {
        let Some(candidate) = self.untried.pop() else { return Some(self.best.1) };
        let (board, opponent) = (self.board.after(self.player, candidate), self.player.opponent());
        let is_over = Player::BOTH.iter().any(|&player| board.count(player) == 0);
        let worth = match self.strength {
            Strength::Hard if !is_over => {
                let replies = likely_moves(&board, opponent, REPLY_HALVES, 0).into_iter();
                replies.map(|reply| prospects(board.after(opponent, reply), self.player, 2)).min().unwrap_or(0)
            }
            _ => 4 * score(&board, self.player),
        };
        if worth >= self.best.0 {
            self.best = (worth, candidate);
        }
        None
    }
}
