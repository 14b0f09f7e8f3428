//! The state of the window, and what input does to it.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use egui::{Event, MouseWheelUnit, PointerButton, Pos2};

use super::keys::{Action, Direction};
use super::worker::Worker;
use crate::editor::{Command, Pace, Status};
use crate::geometry::{Point, Rect, Topology};
use crate::gpu::Frame;
use crate::pattern::Viewport;
use crate::render::{Camera, Vector};
use crate::rule::Rule;
use crate::scene::Scene;

/// A soup opens close enough to see its cells.
const SOUP_SCALE: f64 = 2.0;

/// Rates are averaged over this long.
const METER_SPAN: Duration = Duration::from_millis(1500);

/// When recent pictures were shown, and of which generation.
#[derive(Default)]
pub(super) struct Meter(VecDeque<(Instant, u64)>);

impl Meter {
    fn record(&mut self, generation: u64) {
        self.0.push_back((Instant::now(), generation));
        while self.0.len() > 2 && self.0[0].0.elapsed() > METER_SPAN {
            self.0.pop_front();
        }
    }

    fn per_second(&self, amount: impl Fn(u64) -> f64) -> f64 {
        match (self.0.front(), self.0.back()) {
            (Some(&(start, first)), Some(&(end, last))) if end > start => {
                amount(last - first) / (end - start).as_secs_f64()
            }
            _ => 0.0,
        }
    }

    pub fn frames(&self) -> f64 {
        self.per_second(|_| self.0.len() as f64 - 1.0)
    }

    pub fn generations(&self) -> f64 {
        self.per_second(|generations| generations as f64)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Drag {
    Painting(Point),
    Panning(Vector),
}

pub(super) struct App {
    worker: Worker,
    pub name: String,
    pub rule: Rule,
    pub topology: Topology,
    pub adapter: String,
    pub camera: Camera,
    pub status: Status,
    /// As the user last asked, which the worker may not have heard yet.
    pub is_running: bool,
    pub pace: Pace,
    pub meter: Meter,
    pub message: Option<String>,
    pub shows_help: bool,
    pub stops_at_fate: bool,
    pub pointer: Option<Vector>,
    /// Fitting waits for the size of the field.
    wants_fit: bool,
    viewport: Option<Viewport>,
    drag: Option<Drag>,
}

impl App {
    /// A pattern opens paused and fitted, and a soup running.
    pub fn new(scene: &Scene, status: Status, worker: Worker, adapter: String) -> Self {
        let world = &scene.document.world;
        let is_soup = scene.soup.is_some() && world.pattern.is_empty();
        let mut app = Self {
            worker,
            name: scene.document.name.clone().unwrap_or_else(|| if is_soup { "soup" } else { "pattern" }.into()),
            rule: world.rule,
            topology: world.topology,
            adapter,
            camera: Camera::new(world.rule, SOUP_SCALE),
            wants_fit: !is_soup || status.extent.bounds.is_none_or(|bounds| bounds.width.max(bounds.height) <= 512),
            status,
            is_running: false,
            pace: Pace::default(),
            meter: Meter::default(),
            message: scene.document.notices.first().cloned(),
            shows_help: false,
            stops_at_fate: false,
            pointer: None,
            viewport: None,
            drag: None,
        };
        if is_soup {
            app.perform(Action::RunOrStop);
        }
        app
    }

    pub fn title(&self) -> String {
        let Self { name, status, pace, .. } = self;
        match self.is_running || status.is_busy {
            true => format!("{name} - running, {pace} - gpulife"),
            false => format!(
                "{name} - generation {}, population {} - gpulife",
                status.generation, status.extent.population.total
            ),
        }
    }

    /// Takes in the worker's news, and returns its latest picture.
    pub fn catch_up(&mut self) -> Option<Frame> {
        let news = self.worker.take_news();
        if let Some(error) = news.error {
            (self.message, self.is_running, self.status.is_busy) = (Some(format!("Stopped: {error}")), false, false);
        }
        if let Some(status) = news.status {
            self.is_running &= status.is_busy || news.commands_done < self.worker.commands_sent;
            self.status = status;
        }
        if self.status.is_busy {
            self.meter.record(self.status.generation)
        } else {
            self.meter = Meter::default()
        }
        news.frame
    }

    /// Takes the shortcuts out of the input, before egui can use Tab, Space and Enter to work its buttons.
    pub fn take_shortcuts(&mut self, input: &mut egui::RawInput) {
        input.events.retain(|event| {
            let Event::Key { key, pressed, repeat, modifiers, .. } = *event else { return true };
            let action = Action::for_key(key).filter(|_| !modifiers.command && !modifiers.alt);
            let flickers = |action| repeat && matches!(action, Action::RunOrStop | Action::Help | Action::StopAtFate);
            action.filter(|&action| pressed && !flickers(action)).into_iter().for_each(|action| self.perform(action));
            action.is_none()
        });
    }

    pub fn set_pace(&mut self, pace: Pace) {
        (self.pace, self.meter) = (pace, Meter::default());
        self.worker.send(Command::SetPace(pace));
    }

    fn drive(&mut self, command: Command) {
        self.is_running = command == Command::Run;
        self.worker.send(command);
    }

    pub fn perform(&mut self, action: Action) {
        match action {
            Action::RunOrStop => self.drive(if self.is_running { Command::Stop } else { Command::Run }),
            Action::Stop => {
                (self.shows_help, self.message) = (false, None);
                self.drive(Command::Stop);
            }
            Action::NextGeneration => self.drive(Command::Step(1)),
            Action::NextStep => self.drive(Command::Step(self.pace.generations())),
            Action::Faster => self.set_pace(Pace::from_power(self.pace.power() + 1)),
            Action::Slower => self.set_pace(Pace::from_power(self.pace.power() - 1)),
            Action::ZoomIn | Action::ZoomOut => self.camera.zoom_a_step(action == Action::ZoomIn),
            Action::Fit => self.wants_fit = true,
            Action::Pan(direction) => {
                let step = (self.camera.size().y / 10.0).round();
                self.camera.pan(match direction {
                    Direction::Left => Vector::new(-step, 0.0),
                    Direction::Right => Vector::new(step, 0.0),
                    Direction::Up => Vector::new(0.0, -step),
                    Direction::Down => Vector::new(0.0, step),
                });
            }
            Action::StopAtFate => {
                self.stops_at_fate ^= true;
                self.worker.send(Command::StopAtFate(self.stops_at_fate));
            }
            Action::Help => self.shows_help ^= true,
        }
    }

    /// Works the field, which fills `ui`. It follows every event, not each frame's last position, so no stroke is cut short.
    pub fn field(&mut self, ui: &egui::Ui) {
        let (area, scale) = (ui.max_rect(), f64::from(ui.pixels_per_point()));
        let in_pixels = |at: Pos2| Vector::new(at.x.into(), at.y.into()) * scale;
        self.camera.frame(in_pixels(area.min), in_pixels(area.size().to_pos2()));
        if std::mem::take(&mut self.wants_fit) {
            self.camera.fit(self.area_to_fit());
        }
        let is_on_field = |at: Pos2| area.contains(at) && ui.layer_id_at(at).is_none_or(|layer| layer == ui.layer_id());
        for event in ui.input(|input| input.events.clone()) {
            match event {
                Event::PointerButton { pos, button, pressed: true, .. } if is_on_field(pos) => {
                    self.press(button, in_pixels(pos))
                }
                Event::PointerButton { pressed: false, .. } | Event::WindowFocused(false) => self.drag = None,
                Event::PointerMoved(pos) => {
                    self.pointer = is_on_field(pos).then(|| in_pixels(pos));
                    self.drag_to(in_pixels(pos));
                }
                Event::PointerGone => self.pointer = None,
                Event::MouseWheel { unit, delta, .. } => {
                    let notches = f64::from(delta.y) / if unit == MouseWheelUnit::Point { 50.0 } else { 1.0 };
                    self.zoom_at_pointer((notches / 2.0).exp2());
                }
                Event::Zoom(factor) => self.zoom_at_pointer(factor.into()),
                _ => {}
            }
        }
        match self.drag {
            Some(Drag::Panning(_)) => ui.set_cursor_icon(egui::CursorIcon::Grabbing),
            _ if self.pointer.is_some() => ui.set_cursor_icon(egui::CursorIcon::Crosshair),
            _ => {}
        }
        let viewport = self.camera.viewport();
        if self.viewport.replace(viewport) != Some(viewport) {
            self.worker.send(Command::Look(viewport));
        }
    }

    /// A grid that is not much larger than its cells is shown whole.
    fn area_to_fit(&self) -> Rect {
        let grid = self.topology.size().map(Rect::centred);
        match (grid, self.status.extent.bounds) {
            (Some(grid), Some(cells)) if grid.width.max(grid.height) <= 128.max(2 * cells.width.max(cells.height)) => {
                grid
            }
            (grid, cells) => cells.or(grid).unwrap_or(Point::ORIGIN.into()),
        }
    }

    fn zoom_at_pointer(&mut self, factor: f64) {
        if let Some(pointer) = self.pointer {
            self.camera.zoom(factor, pointer);
        }
    }

    fn press(&mut self, button: PointerButton, pixel: Vector) {
        self.drag = Some(Drag::Panning(pixel));
        if button == PointerButton::Primary {
            let cell = self.camera.cell_at(pixel);
            self.drag = Some(Drag::Painting(cell));
            self.worker.send(Command::Press(cell));
        }
    }

    fn drag_to(&mut self, pixel: Vector) {
        let cell = self.camera.cell_at(pixel);
        match &mut self.drag {
            Some(Drag::Panning(last)) => self.camera.pan(std::mem::replace(last, pixel) - pixel),
            Some(Drag::Painting(last)) if *last != cell => {
                *last = cell;
                self.worker.send(Command::DragTo(cell));
            }
            _ => {}
        }
    }
}
