//! Conway's Game of Life, and its relatives, on the GPU and the CPU.

mod analysis;
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "gui")]
mod editor;
mod engine;
mod format;
mod geometry;
mod gpu;
mod library;
mod numbers;
mod pattern;
mod platform;
#[cfg(feature = "gui")]
mod render;
mod rule;
mod scene;
#[cfg(test)]
mod testing;
#[cfg(feature = "gui")]
mod ui;

pub use analysis::{Census, Fate, Verdict, census, identify};
pub use engine::{EngineError, EngineKind, Options, Simulation};
pub use format::{Document, Format, ReadError, WriteError};
pub use geometry::{Point, Rect, Size, Symmetry, Topology, TopologyError};
pub use gpu::GpuError;
pub use library::LibraryPattern;
pub use pattern::{Cell, Density, Pattern, Soup, World, WorldError};
pub use rule::{Rule, RuleError, State};
