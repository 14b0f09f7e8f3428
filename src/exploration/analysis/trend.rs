//! Finds the law that a population follows, from the counts alone.
//!
//! A gun of period 165 has one more ship every 165 generations, but a ship's population depends on its phase. So the
//! gain over one period is not constant: it repeats, with the period of the ships. That is the law looked for here.
//!
//! Counting at every generation is slow, so it is done only for a short window. A short period shows within that.
//! A long one is found by laying the window beside the counts that the main run has taken once a stride: whatever the
//! period, some of the window's generations lie exactly that far after some of those.

use std::collections::VecDeque;

use super::analyser::Analyser;
use super::cycle::STRIDE;
use super::cycle::common_period;
use crate::cells::World;
use crate::engines::EngineError;

/// A period that is found within a window must fit into it this many times.
const REPEATS: usize = 3;

/// A long period is worth trying if this many of its gains equal earlier ones.
const MIN_MATCHES: usize = 6;

/// Each long period that is tried costs another window.
const MAX_TRIES: usize = 2;

/// The history has this many counts at most, which limits the periods found to about four million.
const LONGEST_HISTORY: usize = 1 << 16;

/// The population at the latest strides of a run.
#[derive(Default)]
pub(super) struct History {
    /// The newest first.
    counts: VecDeque<i64>,
    generation: u64,
}

impl History {
    /// After a step of any other length than a stride, it starts afresh.
    pub fn record(&mut self, generation: u64, population: u128) {
        self.counts.truncate(if generation == self.generation.wrapping_add(STRIDE) { LONGEST_HISTORY } else { 0 });
        self.counts.push_front(signed(population));
        self.generation = generation;
    }

    fn at(&self, generation: u64) -> Option<i64> {
        let age = self.generation.checked_sub(generation).filter(|age| age % STRIDE == 0)?;
        self.counts.get(usize::try_from(age / STRIDE).ok()?).copied()
    }

    /// Whether the last quarter of the counts has the highest of all, which a cycle from before then could not.
    pub fn is_rising(&self) -> bool {
        let split = self.counts.len() / 4;
        self.counts.range(..split).max() > self.counts.range(split..).max()
    }

    /// Whether the gains of the latest third of the counts repeat, as they come to do under any trend.
    pub fn has_trend(&self) -> bool {
        let latest = Vec::from_iter(self.counts.iter().take(self.counts.len() / 3).copied());
        short_periods(&latest).is_some()
    }

    /// Whether the population has more than doubled in the second half, as linear growth from the start cannot.
    pub fn is_faster_than_linear(&self) -> bool {
        let highest_before = self.counts.range(self.counts.len() / 2..).max();
        self.counts.front().zip(highest_before).is_some_and(|(now, before)| now / 5 > before / 2)
    }
}

/// A population too large for this is never watched.
pub(super) fn signed(population: u128) -> i64 {
    population.try_into().unwrap_or(i64::MAX)
}

/// The populations of `world` and the generations after it, `count` in all.
pub(super) fn populations(analyser: &mut Analyser, world: &World, count: u64) -> Result<Vec<i64>, EngineError> {
    analyser.load(world)?;
    (0..count)
        .map(|nth| analyser.advance(nth.min(1)).and_then(|()| Ok(signed(analyser.extent()?.population.total))))
        .collect()
}

/// The least shift that leaves `values` the same where they overlap (Knuth, Morris and Pratt, 1977).
pub(super) fn min_period(values: &[i64]) -> usize {
    // For each length, that of the longest start of the values that also ends there.
    let mut borders = vec![0; values.len() + 1];
    for (index, value) in values.iter().enumerate().skip(1) {
        let mut border = borders[index];
        while border > 0 && *value != values[border] {
            border = borders[border];
        }
        borders[index + 1] = border + usize::from(*value == values[border]);
    }
    values.len() - borders[values.len()]
}

pub(super) fn differences(earlier: &[i64], later: &[i64]) -> Vec<i64> {
    earlier.iter().zip(later).map(|(earlier, later)| later - earlier).collect()
}

/// A population whose gains over a `period` repeat.
pub(super) struct Trend {
    pub period: u64,
    /// The gain over the period that starts at `generation`, and at each after it until they repeat.
    gains: Vec<i64>,
    generation: u64,
    /// The populations from `generation` on.
    pub window: Vec<i64>,
}

impl Trend {
    /// Watches `world` for a window of `length` generations. `history` leads up to it.
    pub fn observe(
        analyser: &mut Analyser,
        world: &World,
        history: &History,
        length: u64,
    ) -> Result<Option<Self>, EngineError> {
        let (generation, window) = (world.generation, populations(analyser, world, length)?);
        if let Some((period, phases)) = short_periods(&window) {
            let gains = differences(&window[..phases], &window[period..]);
            return Ok(Some(Self { period: period as u64, gains, generation, window }));
        }
        for (period, strides) in long_periods(&window, generation, history).take(MAX_TRIES).collect::<Vec<_>>() {
            let later = analyser.after(world, period)?;
            let compared = &window[..window.len().min((2 * strides * STRIDE) as usize)];
            if let Some(trend) = Self::between(analyser, compared, generation, &later)? {
                return Ok(Some(Self { window, ..trend }));
            }
        }
        Ok(None)
    }

    /// The trend whose period leads from a `window`, which starts at `generation`, to `later`, if there is one.
    pub fn between(
        analyser: &mut Analyser,
        window: &[i64],
        generation: u64,
        later: &World,
    ) -> Result<Option<Self>, EngineError> {
        let mut gains = differences(window, &populations(analyser, later, window.len() as u64)?);
        gains.truncate(min_period(&gains));
        let (period, window) = (later.generation - generation, window.to_vec());
        Ok((2 * gains.len() <= window.len()).then_some(Self { period, gains, generation, window }))
    }

    /// The same trend, with a period so many times as long.
    pub fn times(&self, times: u64) -> Self {
        let mut gains: Vec<i64> =
            (self.generation..).take(2 * self.gains.len()).map(|from| self.gain(from, times) as i64).collect();
        gains.truncate(min_period(&gains));
        Self { period: self.period * times, gains, generation: self.generation, window: self.window.clone() }
    }

    /// After how many generations the gains repeat.
    pub fn phases(&self) -> u64 {
        self.gains.len() as u64
    }

    /// A multiple of every period that the population shows.
    pub fn span(&self) -> u64 {
        common_period(self.period, self.phases())
    }

    /// Whether the population rises, falls or stays level in the long run.
    pub fn direction(&self) -> std::cmp::Ordering {
        self.gains.iter().sum::<i64>().cmp(&0)
    }

    pub fn always_gains(&self) -> bool {
        self.gains.iter().all(|&gain| gain > 0)
    }

    /// The gain over `periods` from the generation `from`, as if the trend had always held.
    pub fn gain(&self, from: u64, periods: u64) -> i128 {
        let phases = self.phases();
        let first = from % phases + phases - self.generation % phases;
        let nth = |nth: u64| i128::from(self.gains[((first + nth * (self.period % phases)) % phases) as usize]);
        i128::from(periods / phases) * (0..phases).map(nth).sum::<i128>() + (0..periods % phases).map(nth).sum::<i128>()
    }
}

/// The least period whose gains repeat no more slowly than it does, and how often they repeat.
///
/// The two can change places: if the gains over `a` generations repeat every `b`, then those over `b` repeat every `a`.
fn short_periods(window: &[i64]) -> Option<(usize, usize)> {
    let (mut best, mut longest) = (None, window.len() / (REPEATS + 1));
    let mut phases = 1;
    while phases <= longest {
        let period = min_period(&differences(window, &window[phases..]));
        if period <= longest {
            (best, longest) = (Some((period.max(phases), period.min(phases))), period.max(phases) - 1);
        }
        phases += 1;
    }
    best
}

/// The periods, too long for the window alone, whose gains since the history repeat, with how many strides that takes.
fn long_periods(window: &[i64], first: u64, history: &History) -> impl Iterator<Item = (u64, u64)> {
    let periods = (window.len() / (REPEATS + 1)) as u64 + 1..history.counts.len() as u64 * STRIDE;
    periods.filter_map(move |period| {
        // The first generation of the window that is a period after one of the history's.
        let skipped = (history.generation % STRIDE + period % STRIDE + STRIDE - first % STRIDE) % STRIDE;
        let counts = (first..).zip(window).skip(skipped as usize).step_by(STRIDE as usize);
        let gain = |(generation, count): (u64, &i64)| Some(count - history.at(generation.checked_sub(period)?)?);
        let gains: Vec<i64> = counts.filter_map(gain).collect();
        let strides = min_period(&gains);
        (gains.len() >= strides + MIN_MATCHES).then_some((period, strides as u64))
    })
}
