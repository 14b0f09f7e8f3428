//! Draws the frames of an export, and keeps what their colours need of the frames before.

use super::Export;
use crate::base::CancelToken;
use crate::cells::{Pattern, Point, World};
use crate::engines::EngineError;
use crate::evolution::simulation::Simulation;
use crate::graphics::render::{Camera, Canvas, Colouring, Look, Succession, Trace, Vector};

pub(super) struct Painter {
    look: Look,
    /// A corner of a sample in every frame. If the samples moved with the camera, all would seem to change.
    lattice: Point,
    trace: Trace,
    token: CancelToken,
}

impl Painter {
    /// `camera` is that of the first frame.
    pub fn new(export: &Export, world: &World, camera: Camera, colouring: Colouring, token: CancelToken) -> Self {
        let look = Look { colouring, ..export.look(world, camera) };
        Self { look, lattice: camera.cell_at(Vector::default()), trace: Trace::default(), token }
    }

    /// Whether the first frame can be coloured by what is to come, as in a window that has just jumped there.
    pub fn looks_ahead(&self) -> bool {
        self.look.colouring == Colouring::Activity && self.look.camera.viewport().level > 0
    }

    /// To be called once, before the earliest frame, with the simulation at that.
    pub fn begin(&mut self, simulation: &mut Simulation) -> Result<(), EngineError> {
        if self.looks_ahead() {
            self.trace = Trace::of_outlook(&simulation.outlook(self.look.camera.viewport())?);
        }
        Ok(())
    }

    /// Takes note of a frame, which need not be drawn.
    pub fn observe(&mut self, cells: &Pattern, generation: u64, camera: Camera) -> Result<(), EngineError> {
        let picture = cells.aligned_to(self.lattice).picture_unless(camera.viewport(), &self.token)?;
        self.trace.add(&picture, self.look.sighting(generation, Succession::Next));
        Ok(())
    }

    pub fn draw(&mut self, cells: &Pattern, generation: u64, camera: Camera) -> Result<Canvas, EngineError> {
        let look = Look { camera, ..self.look };
        if look.colouring == Colouring::Plain {
            let cells = cells.aligned_to(camera.cell_at(Vector::default()));
            let picture = cells.picture_unless(camera.viewport(), &self.token)?;
            return Ok(Canvas::of_samples(&picture, &look, &self.token)?);
        }
        self.observe(cells, generation, camera)?;
        Ok(Canvas::of_trace(&self.trace, &look, &self.token)?)
    }
}
