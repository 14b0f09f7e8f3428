//! Conway's Game of Life, and its relatives, on the GPU and the CPU.
//!
//! A [`Document`] is a pattern file, and holds a [`World`]: cells, a [`Rule`] and a [`Topology`]. A [`Simulation`]
//! steps a world on whichever engine is fastest, and [`identify`] tells how it ends. Use `default-features = false`
//! to leave out the window.
//!
//! ```
#![doc = include_str!("../examples/step.rs")]
//! ```

#![cfg_attr(
    any(not(feature = "gui"), target_arch = "wasm32"),
    allow(
        dead_code,
        unused_imports,
        reason = "parts of the lower layers serve only the window, or only the command line"
    )
)]

mod analysis;
#[cfg(not(target_arch = "wasm32"))]
mod cli;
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
#[cfg(not(target_arch = "wasm32"))]
#[doc(hidden)]
pub use cli::main;
pub use engine::{EngineError, EngineKind, Options, Simulation};
pub use format::{Document, Format, ReadError, WriteError};
pub use geometry::{Point, Rect, Size, Symmetry, Topology, TopologyError};
pub use gpu::GpuError;
pub use library::LibraryPattern;
pub use pattern::{Cell, Density, Pattern, Soup, World, WorldError};
pub use rule::{Rule, RuleError, State};
#[cfg(target_arch = "wasm32")]
#[doc(hidden)]
pub use ui::main;
