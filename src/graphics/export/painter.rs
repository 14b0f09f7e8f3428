//! Draws the frames of an export, and keeps what their colours need of the frames before.

use super::Export;
use super::shot::Shot;
use crate::base::{CancelToken, Logged};
use crate::cells::{Pattern, Point, Rect, World};
use crate::engines::EngineError;
use crate::evolution::simulation::Simulation;
use crate::graphics::render::{Camera, Canvas, Colouring, Look, Succession, Trace, Vector};

pub(super) struct Painter {
    look: Look,
    /// A corner of a sample in every frame. If the samples moved with the camera, all would seem to change.
    lattice: Point,
    overscan: f64,
    trace: Trace,
    /// It stands for the next frame's generation, of which a trace needs only the order and the parity.
    clock: u64,
    token: CancelToken,
}

impl Painter {
    pub fn new(export: &Export, world: &World, shot: &Shot, token: CancelToken) -> Self {
        let (camera, colouring) = (shot.camera_before(0), export.colouring_for(&shot.widest()));
        let look = Look { colouring, ..export.look(world, camera) };
        let overscan = if colouring == Colouring::Plain { 1.0 } else { shot.overscan() };
        Self { look, lattice: camera.cell_at(Vector::default()), overscan, trace: Trace::default(), clock: 0, token }
    }

    /// The camera whose samples it keeps, for a frame that has `camera`.
    pub fn widened(&self, mut camera: Camera) -> Camera {
        camera.frame(camera.corner(), camera.size() * self.overscan);
        camera
    }

    /// The cells that a frame needs. A sample at its edge that was only partly counted would seem to change.
    pub fn area_for(&self, camera: Camera) -> Rect {
        self.widened(camera).viewport().raster(self.lattice.into()).area()
    }

    /// Whether the first frame can be coloured by what is to come, as in a window that has just jumped there.
    pub fn looks_ahead(&self) -> bool {
        self.look.colouring == Colouring::Activity && self.look.camera.viewport().level > 0
    }

    /// To be called once, before the earliest frame, with the simulation at that.
    pub fn begin(&mut self, simulation: &mut Simulation) -> Result<(), EngineError> {
        let viewport = self.widened(self.look.camera).viewport();
        // If the cells cannot be stepped on, as at the edge of the plane, they can still be drawn.
        let outlook = self.looks_ahead().then(|| simulation.outlook(viewport).or_log("look ahead"));
        self.trace = outlook.flatten().as_ref().map(Trace::of_outlook).unwrap_or_default();
        Ok(self.token.check()?)
    }

    pub fn memory(&self) -> u64 {
        self.look.colouring.memory()
    }

    /// Takes note of a frame, which need not be drawn. The next one comes `step` generations later.
    pub fn observe(&mut self, cells: &Pattern, step: u64, camera: Camera) -> Result<(), EngineError> {
        let picture = cells.aligned_to(self.lattice).picture_unless(self.widened(camera).viewport(), &self.token)?;
        self.trace.add(&picture, self.look.sighting(self.clock, Succession::Next));
        self.clock += 2 - step % 2;
        Ok(())
    }

    pub fn draw(&mut self, cells: &Pattern, step: u64, camera: Camera) -> Result<Canvas, EngineError> {
        let look = Look { camera, ..self.look };
        if look.colouring == Colouring::Plain {
            let cells = cells.aligned_to(camera.cell_at(Vector::default()));
            let picture = cells.picture_unless(camera.viewport(), &self.token)?;
            return Ok(Canvas::of_samples(&picture, &look, &self.token)?);
        }
        self.observe(cells, step, camera)?;
        Ok(Canvas::of_trace(&self.trace, &look, &self.token)?)
    }
}
