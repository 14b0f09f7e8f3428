//! Conway's Game of Life, and its relatives, on the GPU and the CPU.

mod format;
mod geometry;
mod pattern;
mod rule;
#[cfg(test)]
mod testing;

pub use format::{Document, Format, ReadError, WriteError};
pub use geometry::{Point, Rect, Size, Symmetry, Topology, TopologyError};
pub use pattern::{Cell, Density, Pattern, Soup, World, WorldError};
pub use rule::{Rule, RuleError, State};
