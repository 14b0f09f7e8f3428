//! Threads and waiting, in a native program.

pub(crate) use std::marker::Send as Portable;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

pub(crate) use pollster::block_on;

/// Tells whoever is waiting that there is news.
pub(crate) type Wake = std::sync::Arc<dyn Fn() + Send + Sync>;

/// How long the program waits at its exit for threads that have been asked to stop. One that has a file dialog open, or
/// that is reading a file, does not listen.
const EXIT_TIMEOUT: Duration = Duration::from_secs(2);

/// The threads from [`spawn`] that have not ended.
static RUNNING: AtomicUsize = AtomicUsize::new(0);
static SKIPS_JOINS: AtomicBool = AtomicBool::new(false);

/// Counts a thread as running until it is dropped, which also happens in a panic.
struct Running;

impl Drop for Running {
    fn drop(&mut self) {
        RUNNING.fetch_sub(1, Ordering::SeqCst);
    }
}

pub(crate) struct Thread {
    handle: Option<JoinHandle<()>>,
    is_joined_on_drop: bool,
}

impl Thread {
    pub fn join_on_drop(&mut self) {
        self.is_joined_on_drop = true;
    }
}

impl Drop for Thread {
    fn drop(&mut self) {
        if self.is_joined_on_drop && !SKIPS_JOINS.load(Ordering::SeqCst) {
            // The panic hook has reported any panic.
            _ = self.handle.take().map(JoinHandle::join);
        }
    }
}

pub(crate) fn spawn<F: Future<Output = ()>>(work: impl FnOnce() -> F + Send + 'static) -> Thread {
    RUNNING.fetch_add(1, Ordering::SeqCst);
    let handle = std::thread::spawn(|| {
        let _running = Running;
        block_on(work());
    });
    Thread { handle: Some(handle), is_joined_on_drop: false }
}

/// The next message, if it comes within `timeout`. It blocks the thread, and is `async` only because a page's must be.
pub(crate) async fn receive<T>(
    receiver: &flume::Receiver<T>,
    timeout: Option<Duration>,
) -> Result<T, flume::RecvTimeoutError> {
    match timeout {
        Some(timeout) => receiver.recv_timeout(timeout),
        None => Ok(receiver.recv()?),
    }
}

pub(crate) async fn sleep(time: Duration) {
    std::thread::sleep(time);
}

/// After a signal, a shader compiler must not hold up the save. From now on no thread is waited for, on Linux, where
/// [`join_or_exit`] has a safe way past them.
pub(crate) fn skip_joins() {
    SKIPS_JOINS.store(cfg!(target_os = "linux"), Ordering::SeqCst);
}

/// The last call of the program. It waits for the threads that are left. If one has still not ended, it exits with
/// `_status`, and skips the exit handlers, in which a driver that is in use could crash.
pub(crate) fn join_or_exit(_status: u8) {
    let (began, is_running) = (Instant::now(), || RUNNING.load(Ordering::SeqCst) > 0);
    while is_running() && !SKIPS_JOINS.load(Ordering::SeqCst) && began.elapsed() < EXIT_TIMEOUT {
        std::thread::sleep(Duration::from_millis(5));
    }
    #[cfg(target_os = "linux")]
    if is_running() {
        #[expect(unsafe_code, reason = "the standard library has no such exit")]
        // SAFETY: it runs no code of this process, and does not return.
        unsafe {
            libc::_exit(_status.into())
        }
    }
}
