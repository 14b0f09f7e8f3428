//! The cells that are really alive under a B0 rule.
//!
//! Where empty space is alive, patterns and their files hold the cells inverted, as in Golly, so that the background is
//! always dead. A bounded grid has no endless background, so its arrays hold the true states instead.

use super::{Density, Pattern, Soup, World};
use crate::cells::geometry::Rect;
use crate::cells::rule::Rule;

impl Pattern {
    /// The same cells of two states, with live and dead swapped in `area`.
    pub(crate) fn inverted_in(&self, area: Rect) -> Self {
        self.outside(area).with(&Soup::new(area, Density::ALL, 0).to_pattern(Rule::LIFE).without(self))
    }
}

impl World {
    /// Whether its pattern is the inverse of what an array of it holds. That is so on a bounded grid under a two-state
    /// rule with B0: at odd generations, or at all if a cell also survives among all its neighbours.
    pub fn is_inverted(&self) -> bool {
        self.topology.size().is_some() && self.rule.last_state() == 1 && self.rule.has_live_background(self.generation)
    }

    /// The cells in `area` as an array holds them. They are those of the pattern, unless that [is
    /// inverted](World::is_inverted).
    pub fn true_cells(&self, area: Rect) -> Pattern {
        let cells = self.pattern.within(area);
        let inverted = area.intersection(self.topology.area()).filter(|_| self.is_inverted());
        inverted.map_or(cells.clone(), |area| cells.inverted_in(area))
    }
}
