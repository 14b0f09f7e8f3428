//! Samples of cells to pixels, and pixels to files.

pub(crate) mod export;
pub(crate) mod render;
