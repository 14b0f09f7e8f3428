//! The progress bar, and Ctrl-C.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Short work shows no bar.
const QUIET_START: Duration = Duration::from_millis(400);

#[derive(Debug, thiserror::Error)]
#[error("interrupted {0}")]
pub(super) struct Interrupted(pub String);

pub(super) struct Progress {
    began: Instant,
    total: u64,
    unit: &'static str,
    bar: Option<ProgressBar>,
}

impl Progress {
    pub fn new(total: u64, unit: &'static str) -> Self {
        catch_ctrl_c();
        Self { began: Instant::now(), total, unit, bar: None }
    }

    /// Returns whether to go on. The bar shows only on a terminal.
    pub fn update(&mut self, done: u64) -> bool {
        if self.bar.is_some() || self.began.elapsed() > QUIET_START {
            let bar = self.bar.get_or_insert_with(|| {
                let style = ProgressStyle::with_template("{bar:30} {human_pos} of {human_len} {prefix}, {elapsed}");
                let bar =
                    ProgressBar::new(self.total).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
                bar.with_prefix(self.unit).with_finish(ProgressFinish::AndClear)
            });
            bar.set_position(done);
        }
        !is_interrupted()
    }
}

/// From now on, the first Ctrl-C asks the work to stop, and a second ends the process.
pub(super) fn catch_ctrl_c() {
    _ = ctrlc::set_handler(|| {
        crate::platform::hurry();
        if IS_INTERRUPTED.swap(true, Ordering::Relaxed) {
            crate::platform::exit_past_background_work(130);
            std::process::exit(130);
        }
    });
}

/// Whether there has been a Ctrl-C since [`catch_ctrl_c`].
pub(super) fn is_interrupted() -> bool {
    IS_INTERRUPTED.load(Ordering::Relaxed)
}
