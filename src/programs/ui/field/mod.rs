//! The view of one field: its camera, its selection and its paste.

mod paste;
mod pointer;
mod tools;

pub(super) use paste::{Clip, Floating};
pub(super) use pointer::Pointer;
pub(super) use tools::{Effect, Gesture};

use super::keys::{Direction, Tool};
use crate::cells::{Lattice, Pattern, Point, Rect, Rule, State, Symmetry, Topology};
use crate::graphics::render::{Camera, Vector};
use crate::interaction::editor::{Moment, PasteMode, Setup, Status, Task, transformed_area};

/// A soup opens close enough to see its cells, and an empty field close enough to draw on.
const SOUP_SCALE: f64 = 2.0;
const EMPTY_VIEW: Rect = Rect::new(-16, -16, 32, 32);

/// The seconds in which a turn of the wheel does half of its zooming.
const ZOOM_HALF_LIFE: f32 = 0.03;

/// Whether the editor holds cells that float with the selection.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Grip {
    Empty,
    Holding,
    /// The selection has been replaced, which the editor has yet to hear.
    LettingGo,
}

pub(super) struct FieldView {
    pub camera: Camera,
    pub tool: Tool,
    pub state: State,
    selection: Option<Rect>,
    grip: Grip,
    pub floating: Option<Floating>,
    pub paste_mode: PasteMode,
    /// Where the mouse is, if it is over the field.
    pub pointer: Option<Vector>,
    /// Fitting waits for the size of the field.
    pub wants_fit: bool,
    pub keeps_fitted: bool,
    drag: Option<tools::Drag>,
    pub sketch: Option<tools::Sketch>,
    /// The cells that the view was fitted to, and its size then, until the user moves it.
    fitted: Option<(Moment, Vector)>,
    /// The scale that the wheel has asked for, until the camera has glided there.
    zooming_to: Option<f64>,
}

impl Default for FieldView {
    fn default() -> Self {
        Self {
            camera: Camera::new(Rule::LIFE, SOUP_SCALE),
            tool: Tool::Draw,
            state: 1,
            selection: None,
            grip: Grip::Empty,
            sketch: None,
            floating: None,
            paste_mode: PasteMode::Or,
            pointer: None,
            wants_fit: false,
            keeps_fitted: false,
            drag: None,
            fitted: None,
            zooming_to: None,
        }
    }
}

impl FieldView {
    pub fn begin(&mut self, is_large_soup: bool) {
        let Self { tool, keeps_fitted, pointer, .. } = *self;
        *self = Self { tool, keeps_fitted, pointer, wants_fit: !is_large_soup, ..Self::default() };
    }

    pub fn selection(&self) -> Option<Rect> {
        self.selection
    }

    /// Makes a new selection. Cells that were moved with the old one stay where they are.
    pub fn select(&mut self, area: Option<Rect>) {
        self.selection = area;
        if self.grip == Grip::Holding {
            self.grip = Grip::LettingGo;
        }
    }

    /// Gives the same selection another rectangle.
    pub fn move_selection(&mut self, area: Rect) {
        self.selection = Some(area);
    }

    /// The selection's cells are about to be moved, and will float from then on.
    pub fn hold(&mut self) {
        self.grip = Grip::Holding;
    }

    pub fn take_has_let_go(&mut self) -> bool {
        let has_let_go = self.grip == Grip::LettingGo;
        self.grip = if has_let_go { Grip::Empty } else { self.grip };
        has_let_go
    }

    /// The camera, for the user to move. It then stays where it is put.
    pub fn steer(&mut self) -> &mut Camera {
        (self.keeps_fitted, self.wants_fit, self.fitted, self.zooming_to) = (false, false, None, None);
        &mut self.camera
    }

    /// By a tenth of the view's height.
    pub fn pan(&mut self, direction: Direction) {
        let (Point { x, y }, step) = (direction.step(), (self.camera.size().y / 10.0).round());
        self.steer().pan(Vector::new(x as f64, y as f64) * step);
    }

    /// By whole pixels, so that the cells stay sharp.
    fn drag_view(&mut self, from: &mut Vector, to: Vector) {
        let moved = (to - *from).map(f64::round);
        self.steer().pan(moved * -1.0);
        *from = *from + moved;
    }

    fn zoom_by_notches(&mut self, notches: i8) {
        for _ in 0..notches.unsigned_abs() {
            let from = self.zooming_to.unwrap_or(self.camera.scale());
            self.steer();
            self.zooming_to = Some(Camera::notch_from(from, notches > 0));
        }
    }

    /// Centres the view on `area`, from near enough to see its cells.
    pub fn go_to(&mut self, area: Rect) {
        self.steer().fit(area.grown(16));
    }

    pub fn keep_fitted(&mut self, keeps: bool) {
        (self.keeps_fitted, self.wants_fit) = (keeps, keeps);
    }

    pub fn use_next_paste_mode(&mut self) {
        self.paste_mode = match self.paste_mode {
            PasteMode::Or => PasteMode::Copy,
            PasteMode::Copy => PasteMode::Xor,
            PasteMode::Xor => PasteMode::Or,
        }
    }

    /// Lets `cells` float, in the rectangle of `copied` if they are its cells.
    pub fn pick_up(&mut self, cells: Pattern, copied: Option<&Clip>) {
        let own = copied.filter(|clip| clip.cells.placed_at(Point::ORIGIN) == cells.placed_at(Point::ORIGIN));
        let over = self.camera.cell_at(self.pointer.unwrap_or(self.camera.middle()));
        let clip = own.cloned().or(cells.bounds().map(|area| Clip { cells, area }));
        self.floating = clip.map(|clip| Floating::new(clip, over));
        if self.tool == Tool::Move {
            self.tool = Tool::Draw;
        }
    }

    /// Turns or flips the floating cells, or else the selection, whose cells it leaves to the task that it returns.
    pub fn transform(&mut self, wanted: Symmetry, topology: Topology) -> Option<Effect> {
        // A quarter turn or a flip of the square lattice would tear hexagons apart.
        let symmetry = match wanted {
            _ if !self.camera.is_hexagonal => wanted,
            Symmetry::FlipX => Symmetry::Transpose,
            Symmetry::FlipY => Symmetry::AntiTranspose,
            _ => Symmetry::HalfTurn,
        };
        if let Some(floating) = &mut self.floating {
            floating.transform(symmetry);
            return None;
        }
        let area = self.selection?;
        let turned = transformed_area(area, symmetry);
        if !topology.area().encloses(turned) {
            return Some(Effect::Tell("Turned, the selection would reach outside the grid."));
        }
        self.selection = Some(turned);
        self.hold();
        Some(Effect::Order(Task::Transform(area, symmetry)))
    }

    fn fit(&mut self, status: &Status) {
        // A grid that is not much larger than its cells is shown whole.
        let (grid, cells) =
            (status.setup.topology.size().map(Rect::centred), status.extent.bounds.unwrap_or(EMPTY_VIEW));
        let is_snug = |grid: &Rect| grid.width.max(grid.height) <= 128.max(2 * cells.width.max(cells.height));
        let area = grid.filter(is_snug).unwrap_or(cells);
        let mut roomy = self.camera;
        roomy.fit(area);
        let has_shrunk = roomy.scale() > 3.0 * self.camera.scale();
        let is_resized = self.fitted.is_some_and(|(moment, size)| moment == status.now && size != self.camera.size());
        if std::mem::take(&mut self.wants_fit) || is_resized {
            (self.camera, self.fitted) = (roomy, Some((status.now, roomy.size())));
        } else if self.keeps_fitted && (has_shrunk || !self.camera.viewport().area.encloses(area.grown(2))) {
            // Room to grow keeps the view from moving with every frame.
            self.camera.fit(area.grown((area.width.min(area.height) / 8).clamp(4, u32::MAX.into()) as u32));
        }
    }

    /// Brings the view up to date with the field, which fills `ui`.
    pub fn lay_out(&mut self, ui: &egui::Ui, status: &Status) {
        let in_pixels = |egui::Vec2 { x, y }| Vector::new(x.into(), y.into()) * ui.pixels_per_point().into();
        let Setup { rule, topology, .. } = status.setup;
        self.camera.frame(in_pixels(ui.max_rect().min.to_vec2()), in_pixels(ui.max_rect().size()));
        self.camera.is_hexagonal = rule.lattice() == Lattice::Hexagonal;
        self.state = self.state.min(rule.last_state());
        self.selection = self.selection.and_then(|it| it.intersection(topology.area()));
        self.fit(status);
    }

    /// Moves what follows the pointer, once the frame's events have been read.
    pub fn glide(&mut self, ui: &egui::Ui) {
        if let Some(target) = self.zooming_to {
            let (pixel, due) = (self.pointer.unwrap_or(self.camera.middle()), (target / self.camera.scale()).log2());
            let left = due * f64::from(-ui.input(|input| input.stable_dt) / ZOOM_HALF_LIFE).exp2();
            match self.zooming_to.take_if(|_| left.abs() < 0.01) {
                Some(_) => self.camera.zoom_to(target, pixel),
                None => self.camera.zoom((due - left).exp2(), pixel),
            }
            ui.request_repaint();
        }
        if let (Some(floating), Some(pointer)) = (&mut self.floating, self.pointer) {
            floating.over = self.camera.cell_at(pointer);
        }
    }
}
