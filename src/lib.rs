//! Conway's Game of Life, and its relatives, on the GPU and the CPU.
//!
//! A [`Document`] is a pattern file, and holds a [`World`]: cells, a [`Rule`] and a [`Topology`]. A [`Simulation`]
//! steps a world on whichever engine is fastest. Use `default-features = false` to leave out the window.
//!
//! ```
#![doc = include_str!("../examples/step.rs")]
//! ```
//!
//! | To | See |
//! |---|---|
//! | Read and write files | [`Document`], [`ReadOptions`], [`LibraryPattern`] |
//! | Edit cells, or pass arrays in and out | [`Simulation::draw`], [`Simulation::region`], [`Simulation::write_array`] |
//! | Tell how a pattern ends, and what it leaves | [`Simulation::identify`], [`Simulation::census`] |
//! | Follow or stop long work | [`Options::on_progress`], [`CancelToken`] |
//! | Record a run, or go on with one that was killed | [`Simulation::time_series`], [`CheckpointFile`] |
//! | Share one grid among processes | [`Slab`], [`Network`] |
//! | Draw a PNG, a GIF or a video | [`Export`] |
//! | Search soups | [`Search`], [`Findings`] |
//! | Choose the engine or the GPU | [`Options`], [`Adapter`] |

mod analysis;
mod brent;
mod cancel;
#[cfg(not(target_arch = "wasm32"))]
mod checkpoint_file;
#[cfg(not(target_arch = "wasm32"))]
mod cli;
#[cfg(feature = "gui")]
mod duel;
#[cfg(feature = "gui")]
mod editor;
mod engine;
mod export;
mod format;
mod geometry;
mod gpu;
mod library;
mod logged;
mod numbers;
mod pattern;
mod platform;
mod render;
mod rule;
#[cfg(not(target_arch = "wasm32"))]
mod search;
mod simulation;
#[cfg(not(target_arch = "wasm32"))]
mod slab;
#[cfg(test)]
mod testing;
#[cfg(feature = "gui")]
mod ui;
mod words;

pub use analysis::{Census, Fate, Ratio, USUAL_GENERATIONS, Verdict, census, common_name, identify};
pub use cancel::CancelToken;
#[cfg(not(target_arch = "wasm32"))]
pub use checkpoint_file::{CheckpointError, CheckpointFile};
#[cfg(not(target_arch = "wasm32"))]
pub use cli::main_on_ranks;
#[cfg(not(target_arch = "wasm32"))]
#[doc(hidden)]
pub use cli::{main, main_with};
pub use engine::{EngineError, EngineKind, Options};
pub use export::{Export, ExportError, Exported, Medium, Scale};
pub use format::apgcode::is_apgcode;
pub use format::{Document, Format, ReadError, ReadOptions, Shade, WriteError};
pub use geometry::{Point, Rect, Size, Symmetry, Topology, TopologyError};
#[cfg(not(target_arch = "wasm32"))]
pub use gpu::Adapter;
pub use gpu::GpuError;
pub use library::LibraryPattern;
pub use pattern::{Cell, Density, Pattern, Soup, World, WorldError};
pub use render::Theme;
pub use rule::{Rule, RuleError, RuleFolders, State, WrittenRule};
#[cfg(not(target_arch = "wasm32"))]
pub use search::{Find, Findings, FindingsError, Lifespan, ObjectKind, Search, SoupSymmetry, SymmetryError};
pub use simulation::{Scene, Simulation, Statistics};
#[cfg(not(target_arch = "wasm32"))]
pub use slab::{Network, Slab, SlabError};
#[cfg(target_arch = "wasm32")]
#[doc(hidden)]
pub use ui::main;
/// The version of wgpu that [`Options::device`] takes.
pub use wgpu;

/// The examples in the manual are run as tests.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Manual;
