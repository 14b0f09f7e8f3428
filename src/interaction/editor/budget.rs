//! The one limit on memory that all of a window's editors share.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// Histories may together take a quarter as much memory as the cells, up to this.
const LARGEST_HISTORY: u64 = 2 << 30;

#[derive(Default)]
struct Totals {
    bytes: AtomicU64,
    editors: AtomicU64,
}

/// Cells take what they need of the limit, first come, first served. Histories, which can always use more, get equal
/// parts.
#[derive(Clone)]
pub(crate) struct Budget {
    limit: u64,
    totals: Arc<Totals>,
}

impl Budget {
    pub fn new(limit: u64) -> Self {
        Self { limit, totals: Arc::default() }
    }

    pub(super) fn share(&self) -> Share {
        self.totals.editors.fetch_add(1, Ordering::SeqCst);
        Share { budget: self.clone(), bytes: 0 }
    }
}

/// One editor's part of a budget, which it gives back when it is dropped.
pub(super) struct Share {
    budget: Budget,
    bytes: u64,
}

impl Share {
    /// Records the bytes that this editor's cells take.
    pub fn hold(&mut self, bytes: u64) {
        self.budget.totals.bytes.fetch_add(bytes.wrapping_sub(self.bytes), Ordering::SeqCst);
        self.bytes = bytes;
    }

    pub fn held_elsewhere(&self) -> u64 {
        self.budget.totals.bytes.load(Ordering::SeqCst) - self.bytes
    }

    fn editors(&self) -> u64 {
        self.budget.totals.editors.load(Ordering::SeqCst)
    }

    /// Whether this editor takes more than an equal part of half the limit. The other half is left for the one in front.
    pub fn is_greedy(&self) -> bool {
        self.bytes > self.budget.limit / 2 / self.editors()
    }

    pub fn for_history(&self) -> u64 {
        LARGEST_HISTORY.min(self.budget.limit / 4) / self.editors()
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.hold(0);
        self.budget.totals.editors.fetch_sub(1, Ordering::SeqCst);
    }
}
