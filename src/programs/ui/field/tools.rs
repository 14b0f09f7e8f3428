//! What a press and a drag do to the field, under each tool.

use egui::CursorIcon;

use super::FieldView;
use crate::cells::{Pattern, Point, Rect, Topology};
use crate::graphics::render::{Camera, Vector};
use crate::interaction::editor::{Task, line};
use crate::programs::ui::keys::Tool;

/// How near to the selection's border, in points, a mouse and a finger take hold of it.
pub(super) const MOUSE_REACH: f64 = 5.0;
pub(super) const FINGER_REACH: f64 = 14.0;

/// A finger does not draw on cells that are narrower than this many points, since it could not pick one out.
pub(super) const MIN_CELL_FOR_FINGER: f64 = 4.0;

/// In pixels.
pub(super) const MIN_CELL_FOR_MOUSE: f64 = 1.0;

/// Positions are in pixels.
#[derive(Clone, Copy)]
pub(in crate::programs::ui) enum Gesture {
    Press(Press),
    Move(Vector),
    Release,
    /// It was the start of a pinch after all.
    Abandon,
}

#[derive(Clone, Copy)]
pub(in crate::programs::ui) struct Press {
    pub at: Vector,
    /// How far it may be from a border that it is meant for.
    pub reach: f64,
    /// The side of the smallest cell that it may draw on.
    pub min_cell: f64,
    pub has_shift: bool,
    pub is_finger: bool,
}

/// What a gesture needs of the tab.
pub(in crate::programs::ui) enum Effect {
    Order(Task),
    OrderAll(Vec<Task>),
    Tell(&'static str),
    /// Follows any ship that has a cell in this area.
    PickShip(Rect),
    PickState(Point),
    /// Changes the label at this pixel, or makes one.
    Label(Vector),
}

/// A line, or a finger's stroke. It changes no cell until it is let go, since a finger may turn out to begin a pinch.
pub(in crate::programs::ui) struct Sketch {
    pub cells: Pattern,
    tasks: Vec<Task>,
}

#[derive(Clone, Copy)]
pub(super) enum Drag {
    Painting(Point),
    /// A line, which is a [`Sketch`] until it is let go.
    Lining {
        from: Point,
        /// It keeps to the eight directions.
        snaps: bool,
    },
    Measuring(Point),
    Selecting {
        /// The columns and the rows that stay in the selection.
        anchor: Rect,
        /// Whether the pointer sets its width, and its height.
        follows: [bool; 2],
        /// Until the pointer leaves this cell, it is a click.
        start: Option<Point>,
        before: Option<Rect>,
    },
    /// The selection's cells. The editor has moved them to `done`, and the pointer has got to `wanted`.
    Carrying {
        done: Point,
        wanted: Point,
        has_begun: bool,
        /// As with a [`Sketch`], they then move only when it lifts.
        is_finger: bool,
    },
    /// A finger on a paste. It moves it from wherever it lands, so as not to hide it.
    Holding {
        last: Point,
        /// The cell that the paste was over.
        before: Point,
        has_moved: bool,
    },
    Panning {
        from: Vector,
        hint: Option<&'static str>,
    },
}

/// Where a pixel is across one side of the selection.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Zone {
    Start,
    Middle,
    End,
}

/// The cell nearest to `to` that is in a row, a column or a diagonal with `from`.
fn snapped(from: Point, to: Point) -> Point {
    let (dx, dy) = (to.x - from.x, to.y - from.y);
    match (dx.abs(), dy.abs()) {
        (across, down) if across / 2 > down => from.offset(dx, 0),
        (across, down) if down / 2 > across => from.offset(0, dy),
        (across, down) => from.offset(dx.signum() * across.max(down), dy.signum() * across.max(down)),
    }
}

impl FieldView {
    /// The zones across and down, if `pixel` is on the selection or within `reach` of it.
    fn zones_at(&self, pixel: Vector, reach: f64) -> Option<[Zone; 2]> {
        let (area, reach) = (self.selection?, reach / self.camera.scale());
        let at = self.camera.offset_from(area.corner(), pixel);
        let zone = |at: f64, length: f64| {
            // A small selection keeps a middle to drag it by.
            let inward = reach.min(length / 4.0);
            match at {
                _ if at < -reach || at > length + reach => None,
                _ if at < inward => Some(Zone::Start),
                _ if at > length - inward => Some(Zone::End),
                _ => Some(Zone::Middle),
            }
        };
        Some([zone(at.x, area.width as f64)?, zone(at.y, area.height as f64)?])
    }

    /// Where a finger has dragged the selection, whose cells have yet to follow.
    pub fn destination(&self) -> Option<Rect> {
        let Some(Drag::Carrying { done, wanted, is_finger: true, .. }) = self.drag else { return None };
        Some(self.selection?.translated(wanted.x - done.x, wanted.y - done.y))
    }

    pub(super) fn cursor(&self, pixels_per_point: f64) -> Option<CursorIcon> {
        let zones = self.zones_at(self.pointer?, MOUSE_REACH * pixels_per_point);
        Some(match (self.drag, self.tool, zones) {
            (Some(Drag::Panning { .. }), ..) => CursorIcon::Grabbing,
            _ if self.picks_ship => CursorIcon::PointingHand,
            (_, Tool::Move, _) => CursorIcon::Grab,
            _ if self.floating.is_some() => CursorIcon::Crosshair,
            (_, Tool::ZoomIn, _) => CursorIcon::ZoomIn,
            (_, Tool::ZoomOut, _) => CursorIcon::ZoomOut,
            (_, Tool::Label, _) => CursorIcon::Text,
            (_, Tool::Draw | Tool::Erase | Tool::Line | Tool::Flood | Tool::Pick, _)
                if self.camera.scale() < MIN_CELL_FOR_MOUSE =>
            {
                CursorIcon::Grab
            }
            (None, Tool::Select, Some([Zone::Middle, Zone::Middle])) | (Some(Drag::Carrying { .. }), ..) => {
                CursorIcon::Move
            }
            (None, Tool::Select, Some([_, Zone::Middle])) => CursorIcon::ResizeHorizontal,
            (None, Tool::Select, Some([Zone::Middle, _])) => CursorIcon::ResizeVertical,
            (None, Tool::Select, Some([across, down])) if across == down => CursorIcon::ResizeNwSe,
            (None, Tool::Select, Some(_)) => CursorIcon::ResizeNeSw,
            _ => CursorIcon::Crosshair,
        })
    }

    pub fn follow(&mut self, gesture: Gesture, topology: Topology) -> Option<Effect> {
        match gesture {
            Gesture::Press(press) => self.press(press, topology),
            Gesture::Move(pixel) => self.drag_to(pixel, topology),
            Gesture::Release => {
                let last_move = self.catch_up_with_drag(topology).map(Effect::Order);
                match self.drag.take()? {
                    Drag::Panning { hint, .. } => {
                        self.release_view();
                        return hint.map(Effect::Tell);
                    }
                    Drag::Painting(_) | Drag::Lining { .. } => {
                        return self.sketch.take().map(|sketch| Effect::OrderAll(sketch.tasks));
                    }
                    Drag::Holding { last, has_moved: false, .. } => self.floating.as_mut()?.over = last,
                    Drag::Selecting { start, before, .. } if start.is_none() || self.selection != before => {
                        self.select(self.selection);
                    }
                    _ => {}
                }
                last_move
            }
            Gesture::Abandon => {
                match self.drag.take()? {
                    Drag::Painting(_) | Drag::Lining { .. } => self.sketch = None,
                    Drag::Measuring(_) => self.ruler = None,
                    Drag::Selecting { before, .. } => self.selection = before,
                    Drag::Holding { before, .. } => self.floating.as_mut()?.over = before,
                    Drag::Carrying { .. } | Drag::Panning { .. } => {}
                }
                None
            }
        }
    }

    /// Those within `reach` pixels, and always a few, since a ship has dead cells among its live ones.
    pub fn cells_around(&self, pixel: Vector, reach: f64) -> Rect {
        Rect::from(self.camera.cell_at(pixel)).grown((reach / self.camera.scale()).clamp(4.0, 256.0) as u32)
    }

    fn press(&mut self, press @ Press { at, .. }: Press, topology: Topology) -> Option<Effect> {
        self.land();
        if std::mem::take(&mut self.picks_ship) {
            return Some(Effect::PickShip(self.cells_around(at, 2.0 * press.reach)));
        }
        let (cell, is_too_far) = (self.camera.cell_at(at), self.camera.scale() < press.min_cell);
        self.drag = Some(match &mut self.floating {
            _ if self.tool == Tool::Move => Drag::Panning { from: at, hint: None },
            Some(floating) if press.is_finger => Drag::Holding { last: cell, before: floating.over, has_moved: false },
            Some(floating) => {
                floating.over = cell;
                return self.put_down(press.has_shift, topology);
            }
            None if self.tool == Tool::Select => self.take_hold_of_selection(press),
            None if self.tool == Tool::Ruler => Drag::Measuring(cell),
            None if self.tool == Tool::Label => return Some(Effect::Label(at)),
            None if matches!(self.tool, Tool::ZoomIn | Tool::ZoomOut) => {
                let scale = Camera::notch_from(self.camera.scale(), self.tool == Tool::ZoomIn);
                self.fly(|camera| camera.zoom_to(scale, at));
                return None;
            }
            None if is_too_far => {
                Drag::Panning { from: at, hint: Some("The cells are too small to draw on. Zoom in first.") }
            }
            None if self.tool == Tool::Pick => return Some(Effect::PickState(cell)),
            None if self.tool == Tool::Flood => {
                return Some(Effect::Order(Task::Flood { from: cell, state: self.state, wall: self.selection }));
            }
            None if self.tool == Tool::Line => Drag::Lining { from: cell, snaps: press.has_shift },
            None => Drag::Painting(cell),
        });
        match self.drag? {
            Drag::Painting(_) => {}
            Drag::Lining { .. } | Drag::Measuring(_) => return self.drag_to(at, topology),
            _ => return None,
        }
        self.sketch = press.is_finger.then(|| Sketch { cells: Pattern::default(), tasks: Vec::new() });
        self.paint(cell, cell, Task::Press(cell, if self.tool == Tool::Erase { 0 } else { self.state }))
    }

    /// `task` paints the cells from one to another, now or when the sketch is done.
    fn paint(&mut self, from: Point, to: Point, task: Task) -> Option<Effect> {
        let Some(sketch) = &mut self.sketch else { return Some(Effect::Order(task)) };
        sketch.cells = sketch.cells.with(&line(from, to));
        sketch.tasks.push(task);
        None
    }

    /// Pastes the floating cells where they are. They are then the selection, ready to be nudged.
    pub fn put_down(&mut self, keeps_them: bool, topology: Topology) -> Option<Effect> {
        let clip = self.floating.as_ref()?.in_place();
        if clip.cells.bounds().is_some_and(|it| !topology.area().encloses(it)) {
            return Some(Effect::Tell("It does not fit there. Place all of it inside the grid."));
        }
        self.floating.take_if(|_| !keeps_them);
        (self.selection, self.pasted) = (clip.area.intersection(topology.area()), Some((self.generation, None)));
        self.hold();
        Some(Effect::Order(Task::Paste(clip, self.paste_mode)))
    }

    fn take_hold_of_selection(&mut self, Press { at, reach, has_shift, is_finger, .. }: Press) -> Drag {
        let (cell, before) = (self.camera.cell_at(at), self.selection);
        let selecting = |anchor, follows| Drag::Selecting { anchor, follows, start: Some(cell), before };
        match (before, self.zones_at(at, reach)) {
            (Some(area), _) if has_shift && !area.contains(cell) => {
                self.selection = Some(area.union(cell.into()));
                selecting(area, [true; 2])
            }
            (_, Some([Zone::Middle, Zone::Middle])) => {
                Drag::Carrying { done: cell, wanted: cell, has_begun: false, is_finger }
            }
            (Some(area), Some([across, down])) => {
                let kept = |zone, first: i64, last: i64| match zone {
                    Zone::Start => (last, last),
                    Zone::Middle => (first, last),
                    Zone::End => (first, first),
                };
                let ((left, right), (top, bottom)) =
                    (kept(across, area.x, area.last().x), kept(down, area.y, area.last().y));
                let anchor = Rect::spanning(Point::new(left, top), Point::new(right, bottom));
                selecting(anchor, [across, down].map(|zone| zone != Zone::Middle))
            }
            _ => {
                self.selection = None;
                selecting(cell.into(), [true; 2])
            }
        }
    }

    fn drag_to(&mut self, pixel: Vector, topology: Topology) -> Option<Effect> {
        let (cell, mut drag, mut effect) = (self.camera.cell_at(pixel), self.drag?, None);
        match &mut drag {
            Drag::Panning { from, hint } => {
                hint.take_if(|_| (*from - pixel).length() > 2.0);
                self.drag_view(from, pixel);
            }
            Drag::Painting(last) if *last != cell => {
                effect = self.paint(std::mem::replace(last, cell), cell, Task::DragTo(cell))
            }
            Drag::Selecting { anchor, follows: [across, down], start, .. } if *start != Some(cell) => {
                let reached =
                    Point::new(if *across { cell.x } else { anchor.x }, if *down { cell.y } else { anchor.y });
                (*start, self.selection) = (None, anchor.union(reached.into()).intersection(topology.area()));
            }
            &mut Drag::Lining { from, snaps } => {
                let to = if snaps { snapped(from, cell) } else { cell };
                self.sketch = Some(Sketch { cells: line(from, to), tasks: vec![Task::Line([from, to], self.state)] });
            }
            Drag::Measuring(from) => self.ruler = Some([*from, cell]),
            Drag::Carrying { wanted, .. } => *wanted = cell,
            Drag::Holding { last, has_moved, .. } => {
                let floating = self.floating.as_mut()?;
                floating.over = floating.over.offset(cell.x - last.x, cell.y - last.y);
                (*last, *has_moved) = (cell, true);
            }
            _ => {}
        }
        self.drag = Some(drag);
        effect
    }

    /// Brings the cells that are being dragged up to the pointer. A large selection is slow to move, so this is called
    /// only when the editor is ready for more.
    pub fn carry_on(&mut self, topology: Topology) -> Option<Task> {
        if self.destination().is_some() { None } else { self.catch_up_with_drag(topology) }
    }

    fn catch_up_with_drag(&mut self, topology: Topology) -> Option<Task> {
        let Some(Drag::Carrying { done, wanted, has_begun, is_finger }) = self.drag else { return None };
        let task = self.carry(Point::new(wanted.x - done.x, wanted.y - done.y), !has_begun, topology)?;
        if let Task::Carry { by, .. } = task {
            self.drag = Some(Drag::Carrying { done: done.offset(by.x, by.y), wanted, has_begun: true, is_finger });
        }
        Some(task)
    }

    /// Moves the selection as far as the grid allows. Its cells are left to the task.
    pub fn carry(&mut self, wanted: Point, begins: bool, topology: Topology) -> Option<Task> {
        let (area, grid) = (self.selection?, topology.area());
        let within = |wanted: i64, room_before: i64, room_after: i64| wanted.max(room_before).min(room_after);
        let by = Point::new(
            within(wanted.x, grid.x.saturating_sub(area.x), grid.right().saturating_sub(area.right())),
            within(wanted.y, grid.y.saturating_sub(area.y), grid.bottom().saturating_sub(area.bottom())),
        );
        self.selection = Some(area.translated(by.x, by.y));
        (by != Point::ORIGIN).then_some(Task::Carry { area, by, begins }).inspect(|_| self.hold())
    }
}
