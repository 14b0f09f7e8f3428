//! Guns, rakes and puffers: a population that follows a rising [`Trend`]. This is observed, not proved.

use super::analyser::Analyser;
use super::limits::Allowance;
use super::trend::{Trend, populations, signed};
use crate::cells::World;
use crate::engines::EngineError;

/// Growth holds at a generation if it explains the populations of this many from there.
const GENERATIONS_COMPARED: u64 = 16;

/// An engine that turns by a quarter shows the same populations this many times in each of its periods.
const MAX_TURNS: u64 = 4;

/// What an engine left when it started can be in another phase a period later. That is at most this small a part of
/// all that changes: one in so many.
const OUT_OF_PHASE_SHARE: usize = 16;

pub(super) struct Growth {
    /// Where the trend was observed.
    pub seen: World,
    pub trend: Trend,
}

impl Growth {
    /// Takes the main run on from `seen`, in ever longer jumps, until the allowance is spent or the trend is broken.
    pub fn holds_to_the_end(&self, analyser: &mut Analyser, allowance: &mut Allowance) -> Result<bool, EngineError> {
        let period = self.trend.period;
        analyser.load(&self.seen)?;
        // From here, whole periods lead to the very last generation.
        analyser.run(allowance.generations_after(self.seen.generation) % period)?;
        let (first, population) = (analyser.simulation.generation(), analyser.extent()?.population.total);
        let mut periods = 0;
        while !allowance.is_spent_at(analyser.simulation.generation()) {
            let jump = (1 + periods / 2).min(allowance.generations_after(analyser.simulation.generation()) / period);
            analyser.run(jump * period)?;
            periods += jump;
            let found = analyser.extent()?.population.total;
            if population.checked_add_signed(self.trend.gain(first, periods)) != Some(found) {
                return Ok(false);
            }
            allowance.spend(found, jump * period);
        }
        Ok(true)
    }

    /// Whether `world`, from before `seen`, already has the populations that the trend gives it when run backwards.
    pub fn holds_from(&self, analyser: &mut Analyser, world: &World) -> Result<bool, EngineError> {
        let periods = (self.seen.generation - world.generation).div_ceil(self.trend.period);
        let offset = world.generation + periods * self.trend.period - self.seen.generation;
        let later = match self.trend.window.get(offset as usize..(offset + GENERATIONS_COMPARED) as usize) {
            Some(known) => known.to_vec(),
            None => analyser
                .after(&self.seen, offset)
                .and_then(|later| populations(analyser, &later, GENERATIONS_COMPARED))?,
        };
        let explains = |generation: u64, count: i64| {
            i128::from(later[(generation - world.generation) as usize] - count) == self.trend.gain(generation, periods)
        };
        Ok(explains(world.generation, signed(world.pattern.population()))
            && (world.generation..)
                .zip(populations(analyser, world, GENERATIONS_COMPARED)?)
                .all(|(generation, count)| explains(generation, count)))
    }

    /// The same growth, counted in periods of its engines.
    ///
    /// The population can repeat sooner than the cells, if an engine mirrors itself halfway, or later, with the phases
    /// of the output. After a period of the engines, nearly all that was there is there again, somewhere.
    pub fn in_periods_of_its_engines(self, analyser: &mut Analyser) -> Result<Self, EngineError> {
        let (Self { seen, trend }, span) = (&self, MAX_TURNS * self.trend.span());
        let (surroundings, mut later, mut max_missing) = (seen.pattern.surroundings(), seen.clone(), 0);
        for period in (1..=span).filter(|&period| span.is_multiple_of(period)) {
            later = analyser.after(&later, seen.generation + period - later.generation)?;
            let missing = surroundings.difference(&later.pattern.surroundings()).count();
            max_missing = max_missing.max(missing);
            if missing > max_missing / OUT_OF_PHASE_SHARE {
                continue;
            }
            let counted = match period.is_multiple_of(trend.period) {
                true => Some(trend.times(period / trend.period)),
                false => Trend::between(analyser, &trend.window, seen.generation, &later)?,
            };
            // If only every other period gains, as behind a filter, the little that is missing is part of an engine.
            if let Some(trend) = counted.filter(|it| it.always_gains() && (missing == 0 || it.phases() <= period)) {
                return Ok(Self { trend, ..self });
            }
        }
        Ok(Self { trend: trend.times(if trend.always_gains() { 1 } else { trend.span() / trend.period }), ..self })
    }
}
