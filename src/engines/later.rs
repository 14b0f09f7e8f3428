//! An answer that a GPU has yet to send.

use std::sync::{Arc, OnceLock};

use crate::cells::Extent;

/// The extent of some generation. The engine keeps a clone to fill in, until it has done that or is dropped.
#[derive(Clone, Default)]
pub(crate) struct LaterExtent(Arc<OnceLock<Extent>>);

impl LaterExtent {
    pub fn known(extent: Extent) -> Self {
        Self(Arc::new(extent.into()))
    }

    pub fn fill(self, extent: Extent) {
        self.0.get_or_init(|| extent);
    }

    pub fn get(&self) -> Option<Extent> {
        self.0.get().copied()
    }

    /// Whether it will never come.
    pub fn is_lost(&self) -> bool {
        Arc::strong_count(&self.0) == 1 && self.get().is_none()
    }
}
