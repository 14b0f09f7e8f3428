//! Memory and waiting, in a web page.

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

pub(crate) fn prefer_large_pages<T>(_: &mut Vec<T>) {}
