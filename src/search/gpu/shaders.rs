//! Assembles the two shaders of a search.

use super::SIDE;
use super::report::COUNT_WORDS;
use super::table::{HASH_FACTOR, SHAPE_SIDE};
use crate::engine::gpu::{THREEFRY, assemble, wgsl_for_words};
use crate::rule::Rule;
use crate::rule::logic::Gates;
use crate::search::arena::{HALO, TILE};

pub(super) const WORKGROUP: u32 = 32;

/// A slot holds no more lifted ships. Any others fly on to its rim.
const MOST_SHIPS: usize = 48;

/// At least the size of `Slot` in `slot.wgsl`.
pub(super) const SLOT_BYTES: usize = 4 * (12 + 4 * (1 + SIDE) + COUNT_WORDS + 8 * MOST_SHIPS);

fn shader(parts: &[&str]) -> String {
    let numbers = [
        ("SIDE", SIDE as u32),
        ("TILE", TILE as u32),
        ("HALO", HALO as u32),
        ("WORKGROUP", WORKGROUP),
        ("MOST_SHIPS", MOST_SHIPS as u32),
        ("COUNT_WORDS", COUNT_WORDS as u32),
        ("SHAPE_SIDE", SHAPE_SIDE as u32),
        ("HASH_FACTOR", HASH_FACTOR),
    ];
    assemble(&numbers, &[], &[&[include_str!("../../../shaders/search/slot.wgsl")], parts].concat())
}

/// The shaders that step and that tend, each with the entry point `main`.
pub(crate) fn wgsl(rule: Rule, gates: Gates) -> [String; 2] {
    let tend = [
        THREEFRY,
        include_str!("../../../shaders/search/arena.wgsl"),
        include_str!("../../../shaders/search/shapes.wgsl"),
        include_str!("../../../shaders/search/ships.wgsl"),
        include_str!("../../../shaders/search/make.wgsl"),
        include_str!("../../../shaders/search/tend.wgsl"),
    ];
    [shader(&[&wgsl_for_words(rule, gates), include_str!("../../../shaders/search/step.wgsl")]), shader(&tend)]
}
