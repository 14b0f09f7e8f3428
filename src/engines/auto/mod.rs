//! How `auto` chooses an engine. The choice depends only on the sizes and the timings that it is given: this module has
//! no clock and no engine. The simulation's driver takes the timings, and carries out the decisions.
//!
//! One engine holds the cells at a time. The *leader* is the one that has been fastest so far, and it does most of the
//! work, in time slices. Between two slices another engine, a *rival*, may get a *trial*: the cells are handed over to
//! it, and it steps them for a slice of its own. If it did more generations a second, it is the new leader. Otherwise
//! it hands the cells back. Its generations count either way, so nothing is computed twice. In that comparison HashLife
//! is credited with an expected speed-up, and a trial that involves the GPU has to be won by a margin.
//!
//! ```text
//! time →   │ cpu │ cpu │ hashlife │   cpu   │ hashlife │   hashlife   │    hashlife    │
//!                        a trial,             a trial,
//!                        lost                 won
//! ```
//!
//! Each rival has a budget for trials, which is a small share of the run's time. The time that a lost trial has wasted
//! comes out of that budget, so a rival that keeps losing is tried ever more rarely.

mod race;

pub(crate) use race::{Decision, Offer, Race};

use super::EngineKind;

/// A soup of this many cells is made on the GPU, if there is one. The threshold is lower when a device is already open,
/// because there is then no start-up time to earn back.
const MIN_GPU_SOUP: u128 = 1 << 26;
const MIN_OPEN_GPU_SOUP: u128 = 1 << 20;

/// A pattern that covers more blocks than this starts on HashLife, unless it is dense.
const MANY_BLOCKS: u128 = 64;

/// A block of ash has about 3,000 live cells, and a block of circuitry or of gliders has far fewer.
const DENSE_BLOCK: u128 = 2048;

/// How much work a pattern is for the dense engines, which is enough to rule out some trials without running them.
#[derive(Clone, Copy, Default)]
pub(crate) struct Footprint {
    /// The area of the field that a GPU would step.
    pub cells: u128,
    /// The blocks that the `cpu` engine would step, or 0 if they have not been counted.
    pub blocks: u128,
    /// The threads that would share those blocks.
    pub threads: usize,
}

/// The engine to move to at once, without a trial, before a soup of so many cells is made.
pub(crate) fn engine_for_soup(cells: u128, is_gpu_open: bool) -> Option<EngineKind> {
    (cells >= if is_gpu_open { MIN_OPEN_GPU_SOUP } else { MIN_GPU_SOUP }).then_some(EngineKind::Gpu)
}

/// The same, before a pattern is drawn. One with 2^16 blocks may fit in memory only as HashLife's tree. Under a rule whose
/// cells `are_looked_up` one by one, a block takes hundreds of times as long, so even two are many.
pub(crate) fn engine_for_pattern(
    population: u128,
    Footprint { blocks, .. }: Footprint,
    are_looked_up: bool,
) -> Option<EngineKind> {
    let is_dense = population / blocks.max(1) > DENSE_BLOCK && blocks < 1 << 16 && !are_looked_up;
    (blocks > if are_looked_up { 1 } else { MANY_BLOCKS } && !is_dense).then_some(EngineKind::HashLife)
}

#[cfg(test)]
mod tests;
