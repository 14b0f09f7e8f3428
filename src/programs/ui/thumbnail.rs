//! A pattern, reduced once to the few samples that a small picture of it needs.

use crate::cells::{Picture, Rect, Rule, Viewport, World};

/// No more than the pixels that it is drawn on, so that none is lost.
const MAX_SAMPLES_ACROSS: u64 = 48;

pub(super) struct Thumbnail {
    pub picture: Picture,
    pub bounds: Rect,
    pub rule: Rule,
}

impl Thumbnail {
    pub fn of(world: &World) -> Option<Self> {
        Self::of_each(std::slice::from_ref(world)).pop()
    }

    /// They all show the same area, so that they can follow one another as the frames of a film.
    pub fn of_each(worlds: &[World]) -> Vec<Self> {
        let Some(bounds) = worlds.iter().filter_map(|world| world.pattern.bounds()).reduce(Rect::union) else {
            return Vec::new();
        };
        let level = bounds.width.max(bounds.height).div_ceil(MAX_SAMPLES_ACROSS).next_power_of_two().ilog2();
        let viewport = Viewport { area: bounds, level };
        worlds.iter().map(|world| Self { picture: world.pattern.picture(viewport), bounds, rule: world.rule }).collect()
    }
}
