//! The view of one field: its camera, its selection and its paste.

mod glide;
mod paste;
mod pointer;
mod tools;
mod view;

pub(super) use paste::Floating;
pub(super) use pointer::Pointer;
pub(super) use tools::{Effect, Gesture};
pub(super) use view::{Bookmark, Fit, whole_pattern};

use super::keys::Tool;
use crate::cells::{Pattern, Point, Rect, State, Symmetry, Topology};
use crate::exploration::analysis::Place;
use crate::graphics::render::{Camera, Tiling, Vector};
use crate::interaction::editor::{Clip, Moment, PasteMode, Task, transformed_area};

/// A soup opens close enough to see its cells.
const SOUP_SCALE: f64 = 2.0;

/// Cells from the clipboard. If they are the ones that were last `copied`, they keep their margin and their labels.
pub(super) fn clip_of(cells: Pattern, copied: Option<&Clip>) -> Option<Clip> {
    let own = copied.filter(|clip| clip.cells.placed_at(Point::ORIGIN) == cells.placed_at(Point::ORIGIN));
    own.cloned().or_else(|| Clip::of(cells))
}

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
    /// If the selection is that of a paste, the generation that it was placed in. At any other, its cells have gone
    /// their way, so it is put aside here until a Reset comes back to them.
    pasted: Option<(u64, Option<Rect>)>,
    /// The one on the screen.
    generation: u64,
    grip: Grip,
    pub floating: Option<Floating>,
    pub paste_mode: PasteMode,
    /// Where the mouse is, if it is over the field.
    pub pointer: Option<Vector>,
    pub wants_fit: Option<Fit>,
    pub keeps_fitted: bool,
    drag: Option<tools::Drag>,
    pub sketch: Option<tools::Sketch>,
    /// The cells that the ruler was last dragged from and to.
    pub ruler: Option<[Point; 2]>,
    /// The cells that the view was fitted to, and its size then, until the user moves it.
    fitted: Option<(Moment, Vector)>,
    glide: glide::Glide,
    swipe: glide::Swipe,
    /// That of the frame in hand, in seconds.
    time: f64,
    /// The ship that the camera moves with, and the generation that it has moved to.
    followed: Option<(Place, u64)>,
    /// The next press picks a ship to follow.
    pub picks_ship: bool,
    pub minimap: Option<Camera>,
}

impl Default for FieldView {
    fn default() -> Self {
        Self {
            camera: Camera::new(Tiling::Squares, SOUP_SCALE),
            tool: Tool::Draw,
            state: 1,
            selection: None,
            pasted: None,
            generation: 0,
            grip: Grip::Empty,
            sketch: None,
            ruler: None,
            floating: None,
            paste_mode: PasteMode::Or,
            pointer: None,
            wants_fit: None,
            keeps_fitted: false,
            drag: None,
            fitted: None,
            glide: Default::default(),
            swipe: Default::default(),
            time: 0.0,
            followed: None,
            picks_ship: false,
            minimap: None,
        }
    }
}

impl FieldView {
    pub fn begin(&mut self, is_large_soup: bool) {
        let Self { tool, keeps_fitted, pointer, .. } = *self;
        *self =
            Self { tool, keeps_fitted, pointer, wants_fit: (!is_large_soup).then_some(Fit::AtOnce), ..Self::default() };
    }

    pub fn selection(&self) -> Option<Rect> {
        self.selection
    }

    /// Makes a new selection. Cells that were moved with the old one stay where they are.
    pub fn select(&mut self, area: Option<Rect>) {
        (self.selection, self.pasted) = (area, None);
        if self.grip == Grip::Holding {
            self.grip = Grip::LettingGo;
        }
    }

    pub fn note_generation(&mut self, generation: u64) {
        self.generation = generation;
        if let Some((placed_in, aside)) = self.pasted.as_mut().filter(|_| self.drag.is_none()) {
            let area = self.selection.take().or(aside.take());
            *(if generation == *placed_in { &mut self.selection } else { aside }) = area;
        }
    }

    /// A selection that is on the screen then stays at every generation, and one that is aside does not come back.
    pub fn forget_paste(&mut self) {
        self.pasted = None;
    }

    /// Whether a move back in time may bring a selection back.
    pub fn has_selection_aside(&self) -> bool {
        matches!(self.pasted, Some((_, Some(_))))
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

    pub fn use_next_paste_mode(&mut self) {
        self.paste_mode = match self.paste_mode {
            PasteMode::Or => PasteMode::Copy,
            PasteMode::Copy => PasteMode::Xor,
            PasteMode::Xor => PasteMode::Or,
        }
    }

    pub fn use_tool(&mut self, tool: Tool) {
        (self.tool, self.floating, self.ruler) = (tool, None, None);
    }

    /// Golly's tools, in its order.
    pub fn use_next_tool(&mut self) {
        const CYCLE: [Tool; 6] = [Tool::Draw, Tool::Pick, Tool::Select, Tool::Move, Tool::ZoomIn, Tool::ZoomOut];
        self.use_tool(CYCLE[CYCLE.iter().position(|&tool| tool == self.tool).map_or(0, |nth| (nth + 1) % CYCLE.len())]);
    }

    pub fn pick_up(&mut self, cells: Pattern, copied: Option<&Clip>) {
        let over = self.camera.cell_at(self.pointer.unwrap_or(self.camera.middle()));
        self.floating = clip_of(cells, copied).map(|clip| Floating::new(clip, over));
        if self.tool == Tool::Move {
            self.tool = Tool::Draw;
        }
    }

    /// Turns or flips the floating cells, or else the selection, whose cells it leaves to the task that it returns.
    pub fn transform(&mut self, wanted: Symmetry, topology: Topology) -> Option<Effect> {
        // A quarter turn or a flip of the square lattice would tear hexagons apart.
        let symmetry = match wanted {
            _ if self.camera.tiling != Tiling::Hexagons => wanted,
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
}
