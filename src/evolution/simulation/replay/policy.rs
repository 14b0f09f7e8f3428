//! When to take a checkpoint, and when to give up on a GPU. Neither has a clock: timings go in.

use std::time::Duration;

/// Between checkpoints there is at least this much stepping, and this many times as much as the last one cost.
const MIN_INTERVAL: Duration = Duration::from_millis(250);
const INTERVAL_PER_COST: u32 = 50;

/// What a checkpoint is taken to cost for each byte on the GPU, until one has been timed.
const SECONDS_PER_BYTE: f64 = 1e-9;

/// Spaces checkpoints so that they take about 2% of a run's time.
#[derive(Default)]
pub(crate) struct Cadence {
    stepping_time: Duration,
    last_cost: Option<Duration>,
}

impl Cadence {
    pub fn add_stepping(&mut self, time: Duration) {
        self.stepping_time += time;
    }

    /// The stepping that is left before the next checkpoint, for cells that take `gpu_bytes` on a GPU.
    pub fn time_left(&self, gpu_bytes: u128) -> Duration {
        let cost = self.last_cost.unwrap_or_else(|| Duration::from_secs_f64(gpu_bytes as f64 * SECONDS_PER_BYTE));
        MIN_INTERVAL.max(INTERVAL_PER_COST * cost).saturating_sub(self.stepping_time)
    }

    /// Begins the next interval. `cost` is the time that a checkpoint has just taken, if one was timed.
    pub fn restart(&mut self, cost: Option<Duration>) {
        *self = Self { stepping_time: Duration::ZERO, last_cost: cost.or(self.last_cost) };
    }
}

/// A GPU that is lost gets one more try, because a driver's reset is often a one-off. After a second loss, the CPU
/// takes over.
#[derive(Default)]
pub(crate) struct GpuLosses(u32);

impl GpuLosses {
    /// Counts a loss, and returns whether to try the GPU again.
    pub fn add(&mut self) -> bool {
        self.0 += 1;
        self.0 == 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn checkpoints_take_a_fiftieth_of_the_time_and_are_never_close_together() {
        let (mut cadence, milliseconds) = (Cadence::default(), Duration::from_millis);
        assert_eq!([0, 1_000_000_000].map(|bytes| cadence.time_left(bytes)), [250, 50_000].map(milliseconds));
        cadence.restart(Some(milliseconds(20)));
        cadence.add_stepping(milliseconds(400));
        assert_eq!(cadence.time_left(1_000_000_000), milliseconds(600));
        cadence.restart(None);
        assert_eq!(cadence.time_left(0), milliseconds(1000));
    }
}
