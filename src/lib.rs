//! Conway's Game of Life, and its relatives, on the GPU and the CPU.

#![cfg_attr(
    not(feature = "gui"),
    allow(dead_code, reason = "the window is the only user of parts of the lower layers")
)]

mod analysis;
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "gui")]
mod duel;
#[cfg(feature = "gui")]
mod editor;
mod engine;
mod film;
mod format;
mod geometry;
mod gpu;
mod library;
mod numbers;
mod pattern;
mod platform;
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
