//! Conway's Game of Life, and its relatives, on the GPU and the CPU.

mod engine;
mod format;
mod geometry;
mod gpu;
mod pattern;
mod platform;
mod rule;
#[cfg(test)]
mod testing;

pub use engine::{EngineError, EngineKind, Options, Simulation};
pub use gpu::GpuError;
pub use format::{Document, Format, ReadError, WriteError};
pub use geometry::{Point, Rect, Size, Symmetry, Topology, TopologyError};
pub use pattern::{Cell, Density, Pattern, Soup, World, WorldError};
pub use rule::{Rule, RuleError, State};
