//! How a colony ends, and what it leaves.

mod activity;
mod analyser;
mod census;
mod clusters;
mod cycle;
mod ending;
mod fate;
#[cfg(not(target_arch = "wasm32"))]
mod growers;
mod growth;
mod limits;
mod marks;
mod pick;
mod place;
#[cfg(not(target_arch = "wasm32"))]
mod replicators;
mod separation;
mod ships;
#[cfg(not(target_arch = "wasm32"))]
pub(crate) mod soups;
mod trend;

pub use activity::Ratio;
pub use census::{Census, common_name};
pub use fate::{Fate, Verdict, identify};
pub(crate) use limits::Limits;
pub use limits::USUAL_GENERATIONS;
pub(crate) use pick::{Ship, ship_in};
pub(crate) use place::Place;

#[cfg(test)]
mod tests;
