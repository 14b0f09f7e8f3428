//! The progress bar.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::signals;
use crate::{EngineError, Options, Scene, Simulation};

/// Short work shows no bar.
const QUIET_START: Duration = Duration::from_millis(400);

/// A bar that shows only on a terminal, and goes when this is dropped.
#[derive(Default)]
pub(super) struct Progress(Arc<OnceLock<ProgressBar>>);

impl Progress {
    /// `options` for work that moves the bar from `first` to `total` more, and that a signal can stop.
    pub fn follow(&self, options: Options, first: u64, total: u64, unit: &'static str) -> Options {
        let (bar, began) = (Arc::clone(&self.0), Instant::now());
        let new_bar = move || {
            let style = ProgressStyle::with_template("{bar:30} {human_pos} of {human_len} {prefix}, {elapsed}");
            ProgressBar::new(total).with_style(style.expect("the template is valid")).with_prefix(unit)
        };
        options.cancel_token(signals::token()).on_progress(move |reached| {
            if bar.get().is_some() || began.elapsed() > QUIET_START {
                bar.get_or_init(new_bar).set_position(reached.saturating_sub(first));
            }
        })
    }

    /// Starts a simulation that is to step so many `generations`. Until it has started there is nothing to save, so a
    /// signal just ends the program.
    pub fn start(
        scene: Scene,
        options: Options,
        generations: u64,
        start: fn(&Scene, &Options) -> Result<Simulation, EngineError>,
    ) -> Result<(Simulation, Self), EngineError> {
        let (progress, first) = (Self::default(), scene.document.world.generation);
        let simulation = start(&scene, &progress.follow(options, first, generations, "generations"))?;
        signals::catch();
        Ok((simulation, progress))
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.get().into_iter().for_each(ProgressBar::finish_and_clear);
    }
}
