//! What the window has seen of the run: its speed, and its population over time.

use std::collections::VecDeque;
use std::time::Duration;

use web_time::Instant;

/// Rates are averaged over this long.
const SPAN: Duration = Duration::from_millis(1500);
const MOST_POINTS: usize = 2000;

/// Recent redraws: when each was, the generation that had been reached, and whether it had a new picture.
#[derive(Default)]
pub(super) struct Meter(VecDeque<(Instant, u64, bool)>);

impl Meter {
    pub fn record(&mut self, generation: u64, is_new_picture: bool) {
        self.0.push_back((Instant::now(), generation, is_new_picture));
        while self.0.len() > 2 && self.0[0].0.elapsed() > SPAN {
            self.0.pop_front();
        }
    }

    fn per_second(&self, amount: impl Fn(u64) -> f64) -> f64 {
        match (self.0.front(), self.0.back()) {
            (Some(&(start, first, _)), Some(&(end, last, _))) if end > start => {
                amount(last.saturating_sub(first)) / (end - start).as_secs_f64()
            }
            _ => 0.0,
        }
    }

    pub fn frames(&self) -> f64 {
        self.per_second(|_| self.0.iter().skip(1).filter(|&&(.., is_new_picture)| is_new_picture).count() as f64)
    }

    pub fn generations(&self) -> f64 {
        self.per_second(|generations| generations as f64)
    }
}

/// The generations that have been shown, up to the present one, each with its population.
#[derive(Default)]
pub(super) struct Populations(pub Vec<[f64; 2]>);

impl Populations {
    pub fn record(&mut self, generation: u64, population: u128) {
        let (points, generation) = (&mut self.0, generation as f64);
        points.truncate(points.partition_point(|&[earlier, _]| earlier < generation));
        points.push([generation, population as f64]);
        if points.len() > MOST_POINTS {
            let least_gap = (generation - points[0][0]) / (MOST_POINTS / 2) as f64;
            points.dedup_by(|later, kept| later[0] - kept[0] < least_gap && later[0] < generation);
        }
    }
}
