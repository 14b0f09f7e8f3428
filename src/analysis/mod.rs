//! How a colony ends, and what it leaves.

mod census;
mod cycle;
mod ending;
mod fate;
mod growth;
mod lab;
pub(crate) mod search;
mod ships;

pub use census::{Census, census};
pub(crate) use census::{census_within, common_name};
pub use fate::{Fate, Verdict, identify};
pub(crate) use fate::{Limits, identify_within};
pub(crate) use lab::{Halt, Lab};

#[cfg(test)]
mod tests;
