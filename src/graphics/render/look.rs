//! What to draw the samples as.

use super::{Camera, Colouring, Palette, Shades, Sighting, Succession};
use crate::cells::{Rule, Topology};

#[derive(Clone, Copy)]
pub(crate) struct Look {
    pub camera: Camera,
    pub rule: Rule,
    pub topology: Topology,
    pub palette: Palette,
    pub colouring: Colouring,
    pub has_lines: bool,
}

impl Look {
    /// For samples that are 2^`level` cells across.
    pub fn shades(&self, level: u32) -> Shades {
        Shades::new(self.palette, self.rule, self.colouring, level)
    }

    pub fn sighting(&self, generation: u64, succession: Succession) -> Sighting {
        let others_are_marks = self.rule.annotation().is_some();
        Sighting { generation, succession, colouring: self.colouring, others_are_marks, has_few_frames: false }
    }
}
