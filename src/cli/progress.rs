//! The progress bar.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::signals;

/// Short work shows no bar.
const QUIET_START: Duration = Duration::from_millis(400);

pub(super) struct Progress {
    began: Instant,
    total: u64,
    unit: &'static str,
    bar: Option<ProgressBar>,
}

impl Progress {
    pub fn new(total: u64, unit: &'static str) -> Self {
        signals::catch();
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
        !signals::is_interrupted()
    }
}
