//! What each action does, and when it can be done.

use super::app::{App, Dialog, Request};
use super::field::Clip;
use super::files::{Errand, Leaving, Purpose};
use super::jobs::Chore;
use super::keys::{Action, Direction, Side, Tool};
use super::meter::Meter;
use crate::editor::{Command, Pace, PasteMode, Task, Travel, transformed_area};
use crate::format::Document;
use crate::geometry::{Point, Rect, Symmetry};
use crate::pattern::World;
use crate::render::Vector;

impl App {
    pub fn set_pace(&mut self, pace: Pace) {
        (self.pace, self.meter) = (pace, Meter::default());
        self.send(Command::SetPace(pace));
    }

    /// Whether a menu should offer it. A key does not wait for the status to say so.
    pub fn can(&self, action: Action) -> bool {
        let has_selection = self.field.selection.is_some();
        match action {
            Action::Undo => self.status.can_undo,
            Action::Redo => self.status.can_redo,
            Action::StepBack | Action::Reset => self.status.now.generation > self.status.first_generation,
            Action::Transform(_) => has_selection || self.field.floating.is_some(),
            Action::Cut | Action::Copy | Action::Clear | Action::ClearOutside | Action::Fill | Action::SelectNone => {
                has_selection
            }
            _ => true,
        }
    }

    /// Whether a switch is on. Other actions have no state.
    pub fn is_on(&self, action: Action) -> bool {
        match action {
            Action::Use(tool) => self.field.tool == tool,
            Action::Show(side) => self.side == Some(side),
            Action::Theme(theme) => self.theme == theme,
            Action::StopAtFate => self.stops_at_fate,
            Action::AutoFit => self.field.keeps_fitted,
            Action::Activity => self.shows_activity,
            _ => false,
        }
    }

    pub fn perform(&mut self, action: Action) {
        let is_for_any_view = matches!(action, Action::Quit | Action::FullScreen | Action::Theme(_) | Action::Duel);
        if let Some(duel) = self.duel.as_mut().filter(|_| !is_for_any_view && self.dialog.is_none()) {
            return duel.perform(action);
        }
        let travel = |travel| Command::Travel(travel);
        match action {
            Action::New => {
                let setup = self.status.setup;
                self.open(Document::new(World::default().with_rule(setup.rule).with_topology(setup.topology)), None);
            }
            Action::Open => self.choose_file(Errand::Open),
            Action::OpenClipboard => self.requests.push(Request::OpenClipboard),
            Action::Save => self.save(),
            Action::SaveAs => self.choose_file(Errand::Save),
            Action::Export => self.dialog = Some(Dialog::Export(self.film.clone())),
            Action::CopyLink => self.fetch(Rect::EVERYTHING, Purpose::Link),
            Action::Duel => {
                self.dialog = Some(Dialog::Duel(self.duel.as_ref().map(|duel| duel.settings()).unwrap_or_default()));
            }
            Action::Quit => self.leave(Leaving::Quit),

            Action::Undo => self.send(travel(Travel::Undo)),
            Action::Redo => self.send(travel(Travel::Redo)),
            Action::Cut | Action::Copy | Action::Clear | Action::ClearOutside | Action::Fill => {
                match self.field.selection {
                    Some(area) => self.edit_selection(action, area),
                    None => self.tell("Nothing is selected. Drag with the select tool (F4), or select all."),
                }
            }
            Action::Paste => self.requests.push(Request::Paste),
            Action::NextPasteMode => {
                self.field.paste_mode = match self.field.paste_mode {
                    PasteMode::Or => PasteMode::Copy,
                    PasteMode::Copy => PasteMode::Xor,
                    PasteMode::Xor => PasteMode::Or,
                }
            }
            Action::Transform(symmetry) => self.transform(symmetry),
            Action::SelectAll => {
                self.field.selection =
                    self.status.extent.bounds.or(self.status.setup.topology.size().map(Rect::centred))
            }
            Action::SelectNone => self.field.selection = None,
            Action::Use(tool) => (self.field.tool, self.field.floating) = (tool, None),

            Action::RunOrStop => self.send(if self.is_running { Command::Stop } else { Command::Run }),
            Action::Stop => self.stop_something(),
            Action::NextGeneration => self.send(travel(Travel::Forward(1))),
            Action::NextStep => self.send(travel(Travel::Forward(self.pace.generations()))),
            Action::StepBack => self.send(travel(Travel::Back(1))),
            Action::Reset => self.send(travel(Travel::To(0))),
            Action::GoTo => self.dialog = Some(Dialog::GoTo(String::new())),
            Action::Faster => self.set_pace(self.pace.doubled()),
            Action::Slower => self.set_pace(self.pace.halved()),
            Action::TypePace => self.dialog = Some(Dialog::Pace(self.pace.generations().to_string())),
            Action::StopAtFate => {
                self.stops_at_fate ^= true;
                self.send(Command::StopAtFate(self.stops_at_fate));
            }

            Action::ZoomIn | Action::ZoomOut => self.field.steer().zoom_a_step(action == Action::ZoomIn),
            Action::Fit => self.field.wants_fit = true,
            Action::AutoFit => {
                (self.field.keeps_fitted, self.field.wants_fit) = (!self.is_on(action), !self.is_on(action))
            }
            Action::Pan(direction) => {
                let step = (self.field.camera.size().y / 10.0).round();
                self.field.steer().pan(match direction {
                    Direction::Left => Vector::new(-step, 0.0),
                    Direction::Right => Vector::new(step, 0.0),
                    Direction::Up => Vector::new(0.0, -step),
                    Direction::Down => Vector::new(0.0, step),
                });
            }
            Action::Show(side) => {
                self.side = Some(side).filter(|_| self.side != Some(side));
                self.wants_search_focus = self.side == Some(Side::Library);
            }
            Action::Activity => (self.shows_activity, self.field.viewport) = (!self.shows_activity, None),
            Action::Theme(theme) => (self.theme, self.film.theme) = (theme, theme),
            Action::FullScreen => self.requests.push(Request::ToggleFullScreen),
            Action::Help => self.dialog = self.dialog.is_none().then_some(Dialog::Help),
        }
    }

    /// Closes a dialog, or else stops all that is going on, or else drops the selection.
    fn stop_something(&mut self) {
        if self.dialog.take().is_some() {
            self.leaving = None;
            return;
        }
        let was_idle = !self.is_busy() && self.jobs.chores().next().is_none();
        self.send(Command::Stop);
        self.jobs.cancel(|chore| !matches!(chore, Chore::Saving | Chore::Choosing));
        if self.field.floating.take().is_none() & self.message.take().is_none() && was_idle {
            self.field.selection = None;
        }
    }

    fn edit_selection(&mut self, action: Action, area: Rect) {
        match action {
            Action::Cut | Action::Copy => self.copy(area, action == Action::Cut),
            Action::Clear => self.order(Task::Clear(area)),
            Action::ClearOutside => self.order(Task::ClearOutside(area)),
            Action::Fill => {
                let soup = self.form.next_soup(area);
                self.order(Task::Fill(soup));
            }
            _ => {}
        }
    }

    fn transform(&mut self, wanted: Symmetry) {
        // A quarter turn or a flip of the square lattice would tear hexagons apart.
        let symmetry = match wanted {
            _ if !self.field.camera.is_hexagonal => wanted,
            Symmetry::FlipX => Symmetry::Transpose,
            Symmetry::FlipY => Symmetry::AntiTranspose,
            _ => Symmetry::HalfTurn,
        };
        if let Some(clip) = &mut self.field.floating {
            *clip = clip.transformed(symmetry);
        } else if let Some(area) = self.field.selection {
            let turned = transformed_area(area, symmetry);
            if !self.status.setup.topology.area().encloses(turned) {
                return self.tell("Turned, the selection would reach outside the grid.");
            }
            self.order(Task::Transform(area, symmetry));
            self.field.selection = Some(turned);
        }
    }

    /// Finds the fate of the selection, or of the whole field, and what it leaves.
    pub fn inspect(&mut self) {
        self.jobs.cancel(|chore| chore == Chore::Inspecting);
        (self.inspection, self.side) = (None, Some(Side::Analysis));
        self.fetch(self.field.selection.unwrap_or(Rect::EVERYTHING), Purpose::Inspect);
    }

    /// Picks cells up, to be put down with a click.
    pub fn float(&mut self, world: World) {
        let rule = self.status.setup.rule;
        if world.pattern.highest_state() > rule.last_state() {
            return self.warn(&format!(
                "This pattern has more states than the field. Open it, or change the rule to {}.",
                world.rule
            ));
        } else if world.rule != rule && world.rule != crate::Rule::LIFE {
            self.tell(&format!("This pattern was made for the rule {}, which the field does not run.", world.rule));
        }
        let cells = world.pattern;
        let own =
            self.copied.clone().filter(|clip| clip.cells.placed_at(Point::ORIGIN) == cells.placed_at(Point::ORIGIN));
        self.field.floating = own.or(cells.bounds().map(|area| Clip { cells, area }));
        if self.field.tool == Tool::Move {
            self.field.tool = Tool::Draw;
        }
    }
}
