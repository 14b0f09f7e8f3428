//! What the window has seen of the run: its speed, and its population over time.

use std::collections::VecDeque;
use std::time::Duration;

use web_time::Instant;

/// Rates are averaged over this long.
const SPAN: Duration = Duration::from_millis(1500);
const MAX_POINTS: usize = 2000;

struct Redraw {
    time: Instant,
    generation: u64,
    cell_updates: u128,
    has_new_picture: bool,
}

/// Recent redraws, and how far the run had got at each.
#[derive(Default)]
pub(super) struct Meter(VecDeque<Redraw>);

impl Meter {
    pub fn record(&mut self, generation: u64, cell_updates: u128, has_new_picture: bool) {
        self.0.push_back(Redraw { time: Instant::now(), generation, cell_updates, has_new_picture });
        while self.0.len() > 2 && self.0[0].time.elapsed() > SPAN {
            self.0.pop_front();
        }
    }

    fn per_second(&self, amount: impl Fn(&Redraw, &Redraw) -> f64) -> f64 {
        match (self.0.front(), self.0.back()) {
            (Some(first), Some(last)) if last.time > first.time => {
                amount(first, last) / (last.time - first.time).as_secs_f64()
            }
            _ => 0.0,
        }
    }

    pub fn frames(&self) -> f64 {
        self.per_second(|_, _| self.0.iter().skip(1).filter(|redraw| redraw.has_new_picture).count() as f64)
    }

    pub fn generations(&self) -> f64 {
        self.per_second(|first, last| last.generation.saturating_sub(first.generation) as f64)
    }

    pub fn cell_updates(&self) -> f64 {
        self.per_second(|first, last| (last.cell_updates - first.cell_updates) as f64)
    }
}

struct Count {
    generation: u64,
    population: u128,
    /// A jump led to it, so nothing is known of the generations since the last count.
    is_after_gap: bool,
}

/// The generations that have been shown, up to the present one, each with its population.
#[derive(Default)]
pub(super) struct Populations(Vec<Count>);

impl Populations {
    /// It carries on the line of the last count if that is at most `longest_step` before.
    pub fn record(&mut self, generation: u64, population: u128, longest_step: u64) {
        let counts = &mut self.0;
        let earlier = counts.partition_point(|count| count.generation < generation);
        // A step back into a stretch that has been drawn stays on its line.
        let is_on_line = counts.get(earlier).is_some_and(|next| !next.is_after_gap);
        counts.truncate(earlier);
        let is_after_gap = !is_on_line && counts.last().is_none_or(|last| generation - last.generation > longest_step);
        counts.push(Count { generation, population, is_after_gap });
        if counts.len() > MAX_POINTS {
            let min_gap = (generation - counts[0].generation).div_ceil(MAX_POINTS as u64 / 2);
            let mut has_dropped_a_gap = false;
            counts.dedup_by(|later, kept| {
                let is_dropped = later.generation - kept.generation < min_gap && later.generation < generation;
                later.is_after_gap |= has_dropped_a_gap;
                has_dropped_a_gap = is_dropped && later.is_after_gap;
                is_dropped
            });
        }
    }

    /// The stretches between the jumps, as points of generation and population.
    pub fn lines(&self) -> impl Iterator<Item = Vec<[f64; 2]>> {
        let point = |count: &Count| [count.generation as f64, count.population as f64];
        self.0.chunk_by(|_, next| !next.is_after_gap).map(move |line| line.iter().map(point).collect())
    }
}
