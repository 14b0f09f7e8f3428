//! Memory, waiting and threads, in a web page.

use std::io;
use std::path::Path;
use std::pin::pin;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use futures_util::future::{Either, select};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_namespace = host)]
extern "C" {
    fn after(milliseconds: f64, call: JsValue);
}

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

/// Nothing has to be `Send` where there is one thread.
pub(crate) trait Portable {}
impl<T> Portable for T {}

/// Tells whoever is waiting that there is news.
pub(crate) type Wake = std::sync::Arc<dyn Fn()>;

/// A page has one thread, and no exit to wait at.
pub(crate) struct Thread;

impl Thread {
    pub fn join_on_drop(&mut self) {}
}

pub(crate) fn spawn<F: Future<Output = ()> + 'static>(work: impl FnOnce() -> F + 'static) -> Thread {
    wasm_bindgen_futures::spawn_local(work());
    Thread
}

/// Even for no time at all, it lets the browser have a turn.
pub(crate) async fn sleep(time: Duration) {
    let (sender, woken) = flume::bounded(1);
    after(time.as_secs_f64() * 1000.0, Closure::once_into_js(move || _ = sender.send(())));
    _ = woken.recv_async().await;
}

/// The next message, if it comes within `timeout`.
pub(crate) async fn receive<T>(
    receiver: &flume::Receiver<T>,
    timeout: Option<Duration>,
) -> Result<T, flume::RecvTimeoutError> {
    // A loop that always found a message would otherwise never let the browser draw.
    if !receiver.is_empty() {
        sleep(Duration::ZERO).await;
    }
    let Some(timeout) = timeout else { return Ok(receiver.recv_async().await?) };
    match select(receiver.recv_async(), pin!(sleep(timeout))).await {
        Either::Left((received, _)) => Ok(received?),
        Either::Right(_) => Err(flume::RecvTimeoutError::Timeout),
    }
}
