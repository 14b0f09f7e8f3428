//! What any other code may use, and that knows nothing of Life.

pub(crate) mod brent;
pub(crate) mod job;
pub(crate) mod logged;
pub(crate) mod numbers;
pub(crate) mod platform;
mod sort;
pub(crate) mod watch;
pub(crate) mod words;

// What the floors above use most.
pub(crate) use brent::Brent;
pub(crate) use job::Job;
pub(crate) use logged::Logged;
pub(crate) use numbers::{counted, grouped, parse_count};
pub(crate) use platform::{IS_WEB, Wake, block_on};
pub(crate) use sort::sort_by_key;
pub(crate) use watch::{CancelToken, Cancelled, Watch};
pub(crate) use words::printable;
