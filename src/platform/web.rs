//! Memory, waiting and threads, in a web page.

use std::io;
use std::path::Path;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

pub(crate) const IS_WEB: bool = true;
pub(crate) const LONGEST_PASS: u64 = 1 << 28;

/// WebAssembly has 4 GiB at most, and a phone grants less.
pub(crate) fn total_memory() -> u64 {
    2 << 30
}

/// Only the GPU makes a future wait, and a worker has none.
pub(crate) fn block_on<T>(future: impl Future<Output = T>) -> T {
    match pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(output) => output,
        Poll::Pending => panic!("a page cannot wait for its GPU"),
    }
}

pub(crate) fn resize_table<T: Default>(table: &mut Vec<T>, len: usize) {
    table.reserve_exact(len.saturating_sub(table.len()));
    table.resize_with(len, T::default);
    table.shrink_to_fit();
}

pub(crate) fn write_atomically<T, E: From<io::Error>>(
    _: &Path,
    _: impl FnOnce(&mut std::fs::File) -> Result<T, E>,
) -> Result<T, E> {
    Err(io::Error::new(io::ErrorKind::Unsupported, "a web page has no files").into())
}

pub(crate) fn cache_folder() -> Option<std::path::PathBuf> {
    None
}

pub(crate) fn rule_folders() -> Vec<std::path::PathBuf> {
    Vec::new()
}

pub(crate) fn pattern_folders() -> Vec<std::path::PathBuf> {
    Vec::new()
}

/// A page has one thread, so the work is done as it is started. The browser has its turns while the work waits.
pub(crate) struct Background<T>(Option<T>);

impl<T> Background<T> {
    pub async fn start<F: Future<Output = T>>(work: impl FnOnce() -> F) -> Self {
        Self(Some(work().await))
    }

    pub fn take(&mut self, _patience: std::time::Duration) -> Option<T> {
        self.0.take()
    }
}
