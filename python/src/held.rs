//! A simulation that may be carried through a `fork`.

use gpulife::{EngineKind, Options, Simulation};
use pyo3::prelude::*;

use crate::errors;

/// A simulation, and the process that made it. The child of a fork has none of the threads of its engine or of a GPU's
/// driver, so it would wait for ever if it used or even dropped them.
pub struct Held {
    simulation: Option<Simulation>,
    process: u32,
}

impl Held {
    pub fn new(simulation: Simulation) -> Self {
        Self { simulation: Some(simulation), process: std::process::id() }
    }

    pub fn get(&mut self) -> &mut Simulation {
        self.simulation.as_mut().expect("it is taken only to be dropped")
    }

    /// After a fork, cells that are on the host go on in a new engine.
    pub fn adopt(&mut self, options: &Options) -> PyResult<()> {
        if self.process == std::process::id() {
            return Ok(());
        } else if self.get().engine() == EngineKind::Gpu {
            return Err(errors::GpuError::new_err(
                "this simulation is on the GPU of the process that this one was forked from; make it in this process, \
                 from a `pattern` that was taken before the fork",
            ));
        }
        let own = self.get().world().and_then(|world| Simulation::new(&world, options));
        *self = Self::new(own.map_err(errors::of_engine)?);
        Ok(())
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        std::mem::forget(self.simulation.take_if(|_| self.process != std::process::id()));
    }
}
