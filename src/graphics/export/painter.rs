//! Draws the frames of an export, and keeps what their colours need of the frames before.

use super::Export;
use crate::base::{CancelToken, Logged};
use crate::cells::{Pattern, Point, World};
use crate::engines::EngineError;
use crate::evolution::simulation::Simulation;
use crate::graphics::render::{Camera, Canvas, Colouring, Look, Succession, Trace, Vector};

pub(super) struct Painter {
    look: Look,
    /// A corner of a sample in every frame. If the samples moved with the camera, all would seem to change.
    lattice: Point,
    trace: Trace,
    /// It stands for the next frame's generation, of which a trace needs only the order and the parity.
    clock: u64,
    token: CancelToken,
}

impl Painter {
    /// `camera` is that of the first frame.
    pub fn new(export: &Export, world: &World, camera: Camera, colouring: Colouring, token: CancelToken) -> Self {
        let look = Look { colouring, ..export.look(world, camera) };
        Self { look, lattice: camera.cell_at(Vector::default()), trace: Trace::default(), clock: 0, token }
    }

    /// Whether the first frame can be coloured by what is to come, as in a window that has just jumped there.
    pub fn looks_ahead(&self) -> bool {
        self.look.colouring == Colouring::Activity && self.look.camera.viewport().level > 0
    }

    /// To be called once, before the earliest frame, with the simulation at that.
    pub fn begin(&mut self, simulation: &mut Simulation) -> Result<(), EngineError> {
        // If the cells cannot be stepped on, as at the edge of the plane, they can still be drawn.
        let outlook = self.looks_ahead().then(|| simulation.outlook(self.look.camera.viewport()).or_log("look ahead"));
        self.trace = outlook.flatten().as_ref().map(Trace::of_outlook).unwrap_or_default();
        Ok(self.token.check()?)
    }

    pub fn memory(&self) -> u64 {
        self.look.colouring.memory()
    }

    /// Takes note of a frame, which need not be drawn. The next one comes `step` generations later.
    pub fn observe(&mut self, cells: &Pattern, step: u64, camera: Camera) -> Result<(), EngineError> {
        let picture = cells.aligned_to(self.lattice).picture_unless(camera.viewport(), &self.token)?;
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
