//! A world in motion. A simulation is the one way in to the engines; checkpoint files and slabs are built on it.

#[cfg(not(target_arch = "wasm32"))]
pub(crate) mod checkpoint_file;
pub(crate) mod simulation;
#[cfg(not(target_arch = "wasm32"))]
pub(crate) mod slab;
