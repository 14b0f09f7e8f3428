//! Cells that have been copied, and what pasting them does to the field.

use crate::cells::{Blend, Pattern, Point, Rect, Rule, Symmetry};
use crate::documents::format::labels::Label;
use crate::engines::Edit;

/// Cells and their labels, in the rectangle that was copied.
#[derive(Clone, Debug)]
pub(crate) struct Clip {
    pub cells: Pattern,
    pub area: Rect,
    pub labels: Vec<Label>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum PasteMode {
    /// Adds the live cells.
    #[default]
    Or,
    /// Replaces the whole rectangle.
    Copy,
    /// Flips the cells under the live ones.
    Xor,
}

impl Clip {
    /// In the smallest rectangle around them, if there are any.
    pub fn of(cells: Pattern) -> Option<Self> {
        Some(Self { area: cells.bounds()?, cells, labels: Vec::new() })
    }

    fn labels_moved(&self, to: impl Fn(Point) -> Point) -> Vec<Label> {
        self.labels.iter().map(|label| Label { at: to(label.at), ..label.clone() }).collect()
    }

    pub fn translated(&self, dx: i64, dy: i64) -> Self {
        let labels = self.labels_moved(|at| at.offset(dx, dy));
        Self { cells: self.cells.translated(dx, dy), area: self.area.translated(dx, dy), labels }
    }

    pub fn transformed(&self, symmetry: Symmetry) -> Self {
        let labels = self.labels_moved(|at| symmetry.apply(at));
        Self { cells: self.cells.transformed(symmetry), area: self.area.transformed(symmetry), labels }
    }

    /// The cells of a whole field, as they would be after a paste.
    pub fn pasted_on(&self, field: &Pattern, mode: PasteMode, rule: Rule) -> Pattern {
        let edits = mode.edits(&self.cells, self.area, &field.within(self.area), rule);
        edits.iter().fold(field.clone(), |field, edit| edit.applied_to(&field, rule))
    }
}

impl PasteMode {
    /// The edits that lay `cells` in `area`, which has the cells `below`. A mark or a dying cell neither kills a live
    /// cell nor is taken for one.
    pub(super) fn edits(self, cells: &Pattern, area: Rect, below: &Pattern, rule: Rule) -> Vec<Edit> {
        if self == Self::Copy {
            return vec![Edit::Clear(area), Edit::Blend(cells.clone(), Blend::Draw)];
        }
        let (alive, alive_below) = (living(cells, rule), living(below, rule));
        let drawn = alive.with(&cells.without(&alive).without(&alive_below));
        let erased =
            (self == Self::Xor).then(|| Edit::Blend(alive.without(&alive.without(&alive_below)), Blend::Erase));
        [Edit::Blend(drawn, Blend::Draw)].into_iter().chain(erased).collect()
    }
}

/// The cells that are alive, without any that are only marked or dying.
pub(super) fn living(cells: &Pattern, rule: Rule) -> Pattern {
    if (1..=cells.highest_state()).all(|state| rule.is_alive(state)) {
        return cells.clone();
    }
    cells.with_states(|state| if rule.is_alive(state) { state } else { 0 })
}
