//! Speeds that change by themselves. There is no clock here: the time that each frame took goes in.

use super::Pace;

/// Golly's hyperspeed takes a step eight times as long after every 64. This gets there by doubling.
const FRAMES_TO_DOUBLE: usize = 21;

/// Smoothness is judged on this many frames, by the second slowest, so that one hiccup does not count.
const FRAMES_JUDGED: usize = 5;

/// A frame is smooth if it takes no more than these seconds, or than this many times as long as it does with little
/// stepping in it. The second is for a machine that is slow just to draw.
const SMOOTH_SECONDS: f64 = 1.0 / 40.0;
const SLOWDOWN_ALLOWED: f64 = 1.5;

/// After a pace has proved too fast, this many judgements pass before it is tried again.
const PATIENCE: u32 = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Throttle {
    /// Faster and faster.
    Hyperspeed,
    /// As fast as keeps the frames coming.
    Smooth,
}

pub(crate) struct Governor {
    pub throttle: Throttle,
    /// Of the frames since the last judgement.
    seconds: Vec<f64>,
    /// What a frame takes apart from its steps, as far as is known.
    least: f64,
    /// What a frame took, if that has just made the pace slower.
    before_halving: Option<f64>,
    waits: u32,
}

impl Governor {
    /// With the pace to begin at. A smooth run starts slowly, to see how long a frame takes at best.
    pub fn start(throttle: Throttle, pace: Pace) -> (Self, Pace) {
        let power = if throttle == Throttle::Smooth { 0 } else { pace.power().max(0) };
        let governor = Self { throttle, seconds: Vec::new(), least: f64::INFINITY, before_halving: None, waits: 0 };
        (governor, Pace::from_power(power))
    }

    /// The pace to go on at, after a frame at `pace` that took so many `seconds`.
    pub fn after_frame(&mut self, pace: Pace, seconds: f64) -> Pace {
        self.seconds.push(seconds);
        if self.seconds.len() < if self.throttle == Throttle::Smooth { FRAMES_JUDGED } else { FRAMES_TO_DOUBLE } {
            return pace;
        }
        let mut times = std::mem::take(&mut self.seconds);
        times.sort_by(f64::total_cmp);
        let time = times[times.len() - 2];
        // If halving the steps has hardly helped, the time goes on something else, such as a larger window.
        let is_floor = pace.generations() == 1 || self.before_halving.take().is_some_and(|before| time > 0.9 * before);
        self.least = if is_floor { time } else { self.least.min(time) };
        self.waits = self.waits.saturating_sub(1);
        match self.throttle {
            Throttle::Smooth if time > SMOOTH_SECONDS.max(SLOWDOWN_ALLOWED * self.least) => {
                (self.before_halving, self.waits) = (Some(time), PATIENCE);
                pace.halved()
            }
            _ if self.waits > 0 => pace,
            _ => pace.doubled(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The steps of each frame, on a machine whose frames take what `seconds` says for their number and their steps.
    fn run(throttle: Throttle, frames: usize, seconds: impl Fn(usize, f64) -> f64) -> Vec<u64> {
        let (mut governor, mut pace) = Governor::start(throttle, Pace::from_power(-2));
        let frame = |nth| {
            let steps = pace.generations();
            pace = governor.after_frame(pace, seconds(nth, steps as f64).max(1.0 / 60.0));
            steps
        };
        (0..frames).map(frame).collect()
    }

    fn share_at(steps: &[u64], wanted: u64) -> f64 {
        steps.iter().filter(|&&it| it == wanted).count() as f64 / steps.len() as f64
    }

    #[test]
    fn hyperspeed_is_eight_times_as_fast_after_64_frames_however_slow_they_are() {
        let steps = run(Throttle::Hyperspeed, 129, |_, steps| steps);
        assert_eq!([steps[0], steps[64], steps[128]], [1, 8, 64]);
    }

    #[test]
    fn a_smooth_run_keeps_to_the_most_steps_that_fit_in_a_frame_as_their_cost_changes() {
        // At first 1,024 steps take 20 ms, and later 16,384 do. Every fiftieth frame has a hiccup.
        let cost = |nth| if nth < 1000 { 20e-3 / 1024.0 } else { 20e-3 / 16384.0 };
        let steps = run(Throttle::Smooth, 2400, |nth, steps| steps * cost(nth) + if nth % 50 == 0 { 0.3 } else { 0.0 });
        assert!(share_at(&steps[100..1000], 1024) > 0.9 && share_at(&steps[1300..], 16384) > 0.9);
    }

    #[test]
    fn a_machine_that_is_slow_to_draw_still_gets_more_than_one_step_a_frame() {
        let drawing = |nth| if nth < 500 { 0.04 } else { 0.16 };
        let steps = run(Throttle::Smooth, 2000, |nth, steps| drawing(nth) + steps * 1e-3);
        assert!(share_at(&steps[100..500], 16) > 0.9 && share_at(&steps[1200..], 64) > 0.9);
    }
}
