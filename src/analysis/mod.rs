//! How a colony ends, and what it leaves.

mod census;
mod clusters;
mod cycle;
mod ending;
mod fate;
mod growth;
mod lab;
mod limits;
pub(crate) mod search;
mod separation;
mod ships;
mod trend;

pub use census::{Census, census};
pub(crate) use census::{census_within, common_name};
pub(crate) use fate::identify_within;
pub use fate::{Fate, Verdict, identify};
pub(crate) use lab::{Halt, Lab};
pub(crate) use limits::Limits;

#[cfg(test)]
mod tests;
