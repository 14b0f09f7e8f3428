//! A pattern, reduced once to the few samples that a small picture of it needs.

use crate::geometry::Rect;
use crate::pattern::{Picture, Viewport, World};
use crate::rule::Rule;

/// No more than the pixels that it is drawn on, so that none is lost.
const MOST_SAMPLES_ACROSS: u64 = 48;

pub(super) struct Thumbnail {
    pub picture: Picture,
    pub bounds: Rect,
    pub rule: Rule,
}

impl Thumbnail {
    pub fn of(World { pattern, rule, .. }: &World) -> Option<Self> {
        let bounds = pattern.bounds()?;
        let level = bounds.width.max(bounds.height).div_ceil(MOST_SAMPLES_ACROSS).next_power_of_two().ilog2();
        Some(Self { picture: pattern.picture(Viewport { area: bounds, level }), bounds, rule: *rule })
    }
}
