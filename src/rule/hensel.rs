//! Alan Hensel's letters, which tell apart the arrangements of a number of neighbours.

use std::sync::LazyLock;

use super::{Block, Neighbourhood};
use crate::geometry::Symmetry;

/// An arrangement of neighbours, whichever way it is turned or mirrored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Arrangement {
    pub count: u32,
    /// `None` for 0 and 8 neighbours, which have one arrangement each.
    pub letter: Option<char>,
}

/// One block for each letter of one to four neighbours. Five to seven are the inverses of three to one.
#[rustfmt::skip]
const EXAMPLES: [(char, u16); 31] = [
    ('c', 0o001), ('e', 0o002),
    ('a', 0o003), ('c', 0o005), ('e', 0o012), ('i', 0o050), ('k', 0o041), ('n', 0o104),
    ('a', 0o013), ('c', 0o105), ('e', 0o052), ('i', 0o007), ('j', 0o016),
    ('k', 0o142), ('n', 0o015), ('q', 0o106), ('r', 0o051), ('y', 0o141),
    ('a', 0o017), ('c', 0o505), ('e', 0o252), ('i', 0o055), ('j', 0o152), ('k', 0o143), ('n', 0o107),
    ('q', 0o146), ('r', 0o053), ('t', 0o151), ('w', 0o116), ('y', 0o145), ('z', 0o154),
];

impl Arrangement {
    pub fn of(block: Block) -> Self {
        static BY_BLOCK: LazyLock<Vec<Arrangement>> = LazyLock::new(|| Block::all().map(Arrangement::find).collect());
        BY_BLOCK[block.index_within(Block::FULL)]
    }

    fn find(block: Block) -> Self {
        let count = Neighbourhood::Moore.count(block);
        let few = (if count > 4 { block.inverted() } else { block }) & Neighbourhood::Moore.cells();
        let turns = Symmetry::ALL.map(|symmetry| few.transformed(symmetry));
        let example = EXAMPLES.iter().find(|&&(_, cells)| turns.contains(&Block::new(cells)));
        Self { count, letter: example.map(|&(letter, _)| letter) }
    }
}

/// The letters that go with `count`, in alphabetical order.
pub(super) fn letters(count: u32) -> impl Iterator<Item = char> {
    let few = count.min(8 - count);
    EXAMPLES.into_iter().filter(move |(_, cells)| cells.count_ones() == few).map(|(letter, _)| letter)
}
