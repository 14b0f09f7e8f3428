//! Threads and file dialogs, for the window.

use std::io::{self, Read};
use std::path::Path;
use std::pin::Pin;
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::{Choice, block_on};

/// Nobody cancels a dialog this fast. One that ends sooner was never shown.
const QUICKEST_CANCEL: Duration = Duration::from_millis(300);

pub(crate) struct Task(std::thread::JoinHandle<()>);

impl Task {
    pub fn join(self) {
        _ = self.0.join();
    }
}

/// Runs work beside the window.
pub(crate) fn spawn<F: Future<Output = ()>>(work: impl FnOnce() -> F + Send + 'static) -> Task {
    Task(std::thread::spawn(|| block_on(work())))
}

/// Wakes a task that waits for it.
#[derive(Default)]
pub(crate) struct Bell {
    has_rung: Mutex<bool>,
    ringing: Condvar,
}

impl Bell {
    pub fn ring(&self) {
        *self.has_rung.lock().unwrap_or_else(PoisonError::into_inner) = true;
        self.ringing.notify_one();
    }

    /// Returns when the bell has rung since the last wait, or `patience` is over.
    pub async fn wait(&self, patience: Option<Duration>) {
        let has_rung = self.has_rung.lock().unwrap_or_else(PoisonError::into_inner);
        let woken = self.ringing.wait_timeout_while(has_rung, patience.unwrap_or(Duration::MAX), |has_rung| !*has_rung);
        *woken.unwrap_or_else(PoisonError::into_inner).0 = false;
    }
}

pub(crate) async fn open(path: &Path) -> io::Result<impl Read + use<>> {
    std::fs::File::open(path)
}

/// Asks for a file to open, or with a suggested name, for one to write. macOS needs this call on the main thread.
pub(crate) fn choose_file(name: Option<String>, endings: &[&str]) -> Pin<Box<dyn Future<Output = Choice> + Send>> {
    if cfg!(target_os = "linux") && std::env::var_os("DBUS_SESSION_BUS_ADDRESS").is_none() {
        return Box::pin(async { Choice::NoDialog });
    }
    let (began, dialog) = (Instant::now(), rfd::AsyncFileDialog::new().add_filter(endings.join(", "), endings));
    let chosen: Pin<Box<dyn Future<Output = _> + Send>> = match name {
        Some(name) => Box::pin(dialog.set_file_name(name).save_file()),
        None => Box::pin(dialog.add_filter("All files", &["*"]).pick_file()),
    };
    Box::pin(async move {
        match chosen.await {
            Some(file) => Choice::File(file.path().into()),
            None if began.elapsed() < QUICKEST_CANCEL => Choice::NoDialog,
            None => Choice::Cancelled,
        }
    })
}
