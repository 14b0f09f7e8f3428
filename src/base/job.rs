//! Work that runs beside its caller: on a thread of its own, or in a web page, between the browser's turns.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use anyhow::{Result, anyhow};
use flume::RecvTimeoutError;

use crate::base::platform::{self, Portable, Thread, Wake};
use crate::base::watch::{CancelToken, Watch};

/// The caller's end of some work. Dropping it cancels the work, and a panic in the work becomes an error.
///
/// A driver can crash if the process ends while a thread is inside it. So the program waits for any jobs that are left
/// before it exits, and the library, which has no say in that, uses [`Job::joined_on_drop`].
pub(crate) struct Job<T> {
    token: CancelToken,
    progress: Arc<AtomicU64>,
    outcome: flume::Receiver<Result<T>>,
    thread: Thread,
}

/// Calls its function when it is dropped, which also happens in a panic.
struct WakeOnDrop(Wake);

impl Drop for WakeOnDrop {
    fn drop(&mut self) {
        (self.0)();
    }
}

impl<T: Portable + 'static> Job<T> {
    /// `wake` is called when the work has ended, however it ends.
    pub fn start<F: Future<Output = Result<T>> + 'static>(
        wake: Wake,
        work: impl FnOnce(Watch<'static>) -> F + Portable + 'static,
    ) -> Self {
        let (token, progress) = (CancelToken::default(), Arc::<AtomicU64>::default());
        let (own_token, own_progress, (sender, outcome)) = (token.clone(), Arc::clone(&progress), flume::bounded(1));
        let thread = platform::spawn(async move || {
            // Locals are dropped last first, so whoever is woken finds the outcome, or finds that none will come.
            let _wake = WakeOnDrop(wake);
            let sender = sender;
            let watch = Watch::new(own_token, move |done| own_progress.store(done, Ordering::Relaxed));
            // Nobody is listening if the job has been dropped.
            _ = sender.send(work(watch).await);
        });
        Self { token, progress, outcome, thread }
    }

    /// Makes dropping the job wait until the work has ended.
    pub fn joined_on_drop(mut self) -> Self {
        self.thread.join_on_drop();
        self
    }

    /// Asks the work to stop. Its outcome still comes.
    pub fn cancel(&self) {
        self.token.cancel();
    }

    /// What the work last reported to its watch.
    pub fn progress(&self) -> u64 {
        self.progress.load(Ordering::Relaxed)
    }

    /// The outcome, if the work has ended. The job is of no use once it has given that.
    pub fn take_outcome(&mut self) -> Option<Result<T>> {
        match self.outcome.try_recv() {
            Err(flume::TryRecvError::Empty) => None,
            received => Some(received.unwrap_or_else(|_| Err(panicked()))),
        }
    }

    /// The same, but it waits for up to `timeout`.
    pub async fn wait(&mut self, timeout: Option<Duration>) -> Option<Result<T>> {
        match platform::receive(&self.outcome, timeout).await {
            Err(RecvTimeoutError::Timeout) => None,
            received => Some(received.unwrap_or_else(|_| Err(panicked()))),
        }
    }
}

fn panicked() -> anyhow::Error {
    anyhow!("a fault in gpulife has ended this work; please report it")
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.token.cancel();
    }
}

/// For a job whose end nobody needs to hear of.
pub(crate) fn wake_nobody() -> Wake {
    Arc::new(|| {})
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::platform::block_on;

    #[test]
    fn a_panic_is_an_error_and_still_wakes_the_caller() {
        let (sender, woken) = flume::unbounded();
        let mut job = Job::<()>::start(Arc::new(move || sender.send(()).unwrap()), async |_| panic!("on purpose"));
        woken.recv().unwrap();
        assert!(block_on(job.wait(Some(Duration::ZERO))).unwrap().unwrap_err().to_string().contains("a fault"));
    }

    #[test]
    fn a_job_reports_its_progress_and_ends_when_it_is_cancelled_or_dropped() {
        let start = |held: Arc<()>| {
            Job::start(wake_nobody(), async move |mut watch| {
                while watch.report(7) {
                    std::thread::yield_now();
                }
                Ok(held)
            })
        };
        let mut job = start(Arc::default());
        assert!(block_on(job.wait(Some(Duration::ZERO))).is_none());
        job.cancel();
        assert!(block_on(job.wait(None)).unwrap().is_ok() && job.progress() == 7);

        let held = Arc::new(());
        drop(start(Arc::clone(&held)).joined_on_drop());
        assert_eq!(Arc::strong_count(&held), 1);
    }
}
