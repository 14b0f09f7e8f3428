//! What becomes of patterns: the fate and the census of one, and searches through many.

pub(crate) mod analysis;
#[cfg(not(target_arch = "wasm32"))]
pub(crate) mod search;
