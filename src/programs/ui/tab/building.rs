//! A builder's work on the selection, the labels and the state to draw in.

use super::Tab;
use super::actions::NO_SELECTION;
use crate::cells::{Point, Rect, State, World};
use crate::documents::format::labels::Label;
use crate::exploration::analysis::Place;
use crate::graphics::render::Vector;
use crate::interaction::editor::{Clip, Task};
use crate::programs::ui::field::{Effect, clip_of};
use crate::programs::ui::keys::Tool;
use crate::programs::ui::transfers::Purpose;

/// About half the height of a line of a label, and half the width of a letter, in pixels.
const HALF_A_LINE: f64 = 12.0;
const HALF_A_LETTER: f64 = 3.5;

impl Tab {
    /// For a task after which the selection's cells float.
    pub(super) fn edit_piece(&mut self, task_for: impl FnOnce(Rect) -> Task) {
        self.let_go_if_due();
        self.field.hold();
        self.edit_selection(|_, area| task_for(area));
    }

    pub fn shift(&mut self, by: Point) {
        let topology = self.playback.status.setup.topology;
        match self.field.selection() {
            Some(_) => _ = self.work_on_field(|field| field.carry(by, true, topology).map(Effect::Order)),
            None => self.tell(NO_SELECTION),
        }
    }

    pub fn move_along_path(&mut self, generations: i64) {
        self.edit_piece(|area| Task::MoveInTime(area, generations));
        self.awaits_selection = self.field.selection().is_some();
    }

    pub fn tile_with(&mut self, world: &World, copied: Option<&Clip>) {
        match clip_of(world.changed_to(self.playback.status.setup.rule).pattern, copied) {
            Some(clip) => self.edit_piece(|area| Task::Tile(area, Some(clip))),
            None => self.tell("The clipboard's pattern has no cells."),
        }
    }

    pub(super) fn pick_state(&mut self, cell: Point) {
        if self.playback.status.setup.topology.area().contains(cell) {
            let ticket = self.ticket_for(Purpose::State);
            self.order(Task::FetchAt(Place::still(cell.into()), ticket));
        }
    }

    pub(super) fn draw_in(&mut self, state: State) {
        match state {
            0 => self.field.tool = Tool::Erase,
            _ => (self.field.tool, self.field.state) = (Tool::Draw, state),
        }
    }

    /// A part of the pattern goes without its notes, which may be about the rest.
    pub(super) fn copy_for_a_forum(&mut self) {
        let bounds = self.playback.status.extent.bounds;
        match self.field.selection().filter(|area| bounds.is_some_and(|bounds| !area.encloses(bounds))) {
            Some(area) => {
                let ticket = self.ticket_for(Purpose::Forum);
                self.order(Task::Copy { area, ticket, cuts: false });
            }
            None => self.fetch(Purpose::Forum),
        }
    }

    /// The only label in the selection, or else a new one just below it.
    pub fn label_of_selection(&self) -> Option<Label> {
        let (area, notes, scale) =
            (self.field.selection()?, &self.playback.status.notes, self.field.settled_camera().scale());
        let below = Point::new(area.centre().x, area.bottom().saturating_add((HALF_A_LINE / scale) as i64));
        let at = if self.playback.status.setup.topology.area().contains(below) { below } else { area.centre() };
        Some(match (&notes.labels_in(area)[..], &notes.labels_in(at.into())[..]) {
            (&[index], _) | (_, &[.., index]) => notes.labels()[index].clone(),
            _ => Label::new(at, scale, ""),
        })
    }

    /// The label that is nearest to `pixel` of those that cover it, or else a new one there.
    pub(super) fn label_at(&self, pixel: Vector) -> Label {
        let camera = self.field.camera;
        let offset = |label: &Label| camera.pixel_at(label.at) + camera.in_pixels(Vector::new(0.5, 0.5)) - pixel;
        let covers = |label: &&Label| {
            let letters = label.text.lines().next().map_or(0, |line| line.chars().count());
            let (Vector { x, y }, half_width) = (offset(label), HALF_A_LETTER * letters as f64 + HALF_A_LINE);
            label.at == camera.cell_at(pixel)
                || label.shows_at(camera.scale()) && x.abs() < half_width && y.abs() < HALF_A_LINE
        };
        let labels = self.playback.status.notes.labels().iter().filter(covers);
        let nearest = labels.min_by(|a, b| offset(a).length().total_cmp(&offset(b).length()));
        nearest.cloned().unwrap_or_else(|| Label::new(camera.cell_at(pixel), camera.scale(), ""))
    }

    /// The selection takes in a label that was made for it, so that the two are moved together.
    pub fn label_with(&mut self, label: Label) {
        let is_of_selection = self.label_of_selection().is_some_and(|own| own.at == label.at) && !label.text.is_empty();
        let grown = self.field.selection().map(|area| if is_of_selection { area.union(label.at.into()) } else { area });
        self.field.select(grown);
        self.order(Task::Label(label));
    }
}
