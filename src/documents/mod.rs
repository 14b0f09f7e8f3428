//! Pattern files, and the patterns that are built in.

pub(crate) mod format;
pub(crate) mod library;
