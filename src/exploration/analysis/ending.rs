//! Runs a world until its whole future is known.
//!
//! The run goes in strides of 60 generations, or 960 for a large field. After each, only the population, the bounds
//! and, on a bounded grid, a digest are read, which is cheap and leaves the cells on a GPU. Those figures say when it
//! is worth fetching the cells, for one of four reasons:
//!
//! | Reason | What suggests it | What is then tried |
//! |---|---|---|
//! | A repeat | The figures equal those at the mark of Brent's method | Whether the cells as a whole repeat |
//! | A hunch | The population was the same after three strides running | A quick look |
//! | The schedule | The run is eight times as long as at the last time, or is over | A thorough look |
//! | A window | The run has doubled, and is not growing faster than linearly | Whether the population follows a [`Trend`] |
//!
//! A *look* sets the ships aside, tries whether the rest repeats, and then whether any of them will ever meet. So every
//! ending but growth is confirmed on the cells. It is usually noticed well after it began, and [`Finder::beginning`]
//! then finds its first generation by bisection, from the few earlier generations that are kept.

use std::cmp::Ordering;

use super::analyser::Analyser;
use super::clusters::reach;
use super::cycle::{Cycle, Outline, STRIDE};
use super::growth::Growth;
use super::limits::{Allowance, Limits};
use super::ships::{self, Ship, ShipFinder, Sorted};
use super::trend::{History, Trend};
use crate::base::Brent;
use crate::cells::{Pattern, Point, World};
use crate::engines::{Digest, EngineError};

/// Above this population, the cells are fetched only when there is reason to.
const LARGE: u128 = 1 << 17;

/// A large field is looked at seldom, to leave its speed alone. This is a multiple of every kernel's depth.
const LARGE_STRIDE: u64 = 16 * STRIDE;

/// How many generations are counted one by one, in search of a [`Trend`].
const SHORTEST_WINDOW: u64 = 16 * STRIDE;
const LONGEST_WINDOW: u64 = 64 * STRIDE;

/// Counting a window's generations one by one takes several times as long as stepping over them. So in a run that is
/// shorter than this, a window is skipped unless the counts so far show a trend. The first and the last never are.
const WINDOWS_ARE_CHEAP: u64 = 8 * LONGEST_WINDOW;

/// How many earlier generations are kept to bisect from, and after how many generations that starts to be worth a copy.
const CHECKPOINTS: usize = 3;
const FIRST_CHECKPOINT: u64 = 2000;

/// Some ships have parts that are this much further apart than cells can reach.
const SLACK: u32 = 3;

/// With no sign that a pattern has settled, this many active clusters are taken to show that it has not.
const MAX_ACTIVE: usize = 32;

pub(super) enum Ending {
    /// `core` repeats, and the fleets of ships, if any, leave it and each other alone for ever.
    Periodic {
        core: Cycle,
        fleets: Vec<Cycle>,
    },
    Growing(Growth),
    Unknown,
}

/// Finds endings, and remembers the shapes that it has met.
#[derive(Default)]
pub(super) struct Finder {
    ships: ShipFinder,
    /// The last few marked generations of the latest run, to trace its ending back from.
    checkpoints: Vec<World>,
}

/// What is compared of two generations before their cells are.
struct Figures {
    outline: Outline,
    digest: Option<Digest>,
}

/// How hard to look for an ending.
#[derive(Clone, Copy)]
struct Look {
    longest_period: u64,
    /// Whether to try more than the likeliest way of telling the ships from the rest.
    is_thorough: bool,
    /// The look is given up if more clusters than this do not repeat when alone.
    max_active: usize,
}

impl Look {
    const QUICK: Self = Self { longest_period: 2 * STRIDE, is_thorough: false, max_active: usize::MAX };

    fn thorough(longest_period: u64, is_likely: bool) -> Self {
        let max_active = if is_likely { usize::MAX } else { MAX_ACTIVE };
        Self { longest_period: longest_period.max(2 * STRIDE), is_thorough: true, max_active }
    }
}

/// The elapsed generations at which each thing is next due. The gaps widen, so that none outweighs the run itself.
struct Schedule {
    look: u64,
    hunch: u64,
    window: u64,
}

impl Finder {
    /// Runs on from the cells in `analyser`. Unless the ending is periodic, the engine is left at the last generation
    /// reached.
    pub fn run(&mut self, analyser: &mut Analyser, limits: Limits) -> Result<Ending, EngineError> {
        self.run_unless(analyser, limits, &mut |_, _| Ok(false))
    }

    /// The same, but `is_hopeless` is shown the cells at the first look, and at the later times that they are fetched
    /// anyway. It can end the run as unknown.
    pub fn run_unless(
        &mut self,
        analyser: &mut Analyser,
        limits: Limits,
        is_hopeless: &mut dyn FnMut(&mut Analyser, &World) -> Result<bool, EngineError>,
    ) -> Result<Ending, EngineError> {
        let (topology, first) = (analyser.simulation.topology(), analyser.simulation.generation());
        let mut allowance = Allowance::new(limits, first);
        let window = limits.first_look.max(SHORTEST_WINDOW);
        // Growth must be seen to last for the second half of the run, or a sawtooth's last tooth would pass for it.
        let last_window = (limits.generations / 2).max(SHORTEST_WINDOW);
        let mut due = Schedule { look: limits.first_look, hunch: 0, window };
        let (mut brent, mut history) = (Brent::<Figures>::new(first, 2), History::default());
        // The populations after the last two strides, and whether the pattern was ever small enough to be a gun.
        let (mut populations, mut may_grow) = ([0; 2], false);
        self.checkpoints.clear();
        analyser.reserve_for_analysis()?;
        loop {
            let (generation, extent) = (analyser.simulation.generation(), analyser.extent()?);
            let (elapsed, population, is_endless) =
                (generation - first, extent.population.total, topology.size().is_none());
            let is_last = allowance.is_spent_at(generation) || is_endless && population > limits.population;
            may_grow |= is_endless && population <= LARGE;
            if !is_last {
                history.record(generation, population);
            }
            let here = Figures { outline: Outline::of(extent, topology), digest: analyser.digest()? };

            let matches = |mark: &Figures| mark.outline == here.outline && Digest::may_match(mark.digest, here.digest);
            let repeat =
                brent.take_repeat(generation, matches).map(|(span, _)| span).or((population == 0).then_some(1));
            let is_scheduled = (elapsed >= due.look || is_last) && (population <= LARGE || elapsed == 0 && is_last);
            let is_hunch = topology.is_plane() && populations == [population; 2] && elapsed >= due.hunch;
            let is_window = may_grow && elapsed >= due.window && !history.is_faster_than_linear();
            let mut is_window = is_window && elapsed < last_window + STRIDE;
            if is_window && due.window != window && elapsed < last_window.min(WINDOWS_ARE_CHEAP) && !history.has_trend()
            {
                (is_window, due.window) = (false, (elapsed + elapsed / 4).min(last_window));
            }
            if repeat.is_some() || is_scheduled || is_hunch || is_window {
                let world = analyser.world()?;
                if let Some(core) = repeat.map(|span| Cycle::dividing(analyser, &world, span)).transpose()?.flatten() {
                    return Ok(Ending::Periodic { core, fleets: Vec::new() });
                }
                // Trying a period costs as many generations. The last look may try one as long as the run, unless the
                // population is still rising; earlier ones are kept to an eighth, so that the run stays the main cost.
                let is_last_chance = is_last && !history.is_rising();
                let longest = if is_last_chance { elapsed } else { elapsed / 8 };
                let is_likely = is_hunch || is_last_chance || elapsed == 0 || is_last && elapsed < SHORTEST_WINDOW;
                let look = is_scheduled.then(|| Look::thorough(longest, is_likely)).or(is_hunch.then_some(Look::QUICK));
                if let Some(ending) = look.map(|look| self.look(analyser, &world, look)).transpose()?.flatten() {
                    return Ok(ending);
                }
                if elapsed >= limits.first_look && is_hopeless(analyser, &world)? {
                    return analyser.resume(&world).map(|()| Ending::Unknown);
                }
                due.hunch = elapsed + elapsed / 8;
                if is_window {
                    let length = (elapsed / 4).clamp(SHORTEST_WINDOW, LONGEST_WINDOW);
                    let trend = Trend::observe(analyser, &world, &history, length)?;
                    if let Some(ending) = self.follow(analyser, &world, trend, &mut allowance)? {
                        return Ok(ending);
                    }
                    // Following a trend that broke may have taken the run on. One window always falls at `last_window`.
                    let later = (analyser.simulation.generation() - first).saturating_mul(2);
                    due.window = if elapsed < last_window && later > last_window / 3 * 2 { last_window } else { later };
                    if analyser.simulation.generation() != generation {
                        continue;
                    }
                } else {
                    analyser.resume(&world)?;
                }
            }
            if is_last {
                return Ok(Ending::Unknown);
            }
            if is_scheduled {
                due.look = elapsed.saturating_mul(8).max(4 * STRIDE);
            }
            if brent.is_due(generation) {
                if elapsed >= FIRST_CHECKPOINT && population <= LARGE {
                    self.checkpoints.insert(0, analyser.world()?);
                    self.checkpoints.truncate(CHECKPOINTS);
                }
                brent.mark(generation, here);
            }
            populations = [populations[1], population];
            let stride = if population > LARGE && !(may_grow && elapsed < last_window) { LARGE_STRIDE } else { STRIDE };
            analyser.run(allowance.generations_after(generation).min(stride))?;
            allowance.spend(population, stride);
        }
    }

    /// The ending that the trend of `world` points to, if it is borne out. Otherwise the main run is back in
    /// `analyser`: at `world`, or where its growth was found to have stopped.
    fn follow(
        &mut self,
        analyser: &mut Analyser,
        world: &World,
        trend: Option<Trend>,
        allowance: &mut Allowance,
    ) -> Result<Option<Ending>, EngineError> {
        let ending = match trend.map(|trend| (trend.direction(), trend)) {
            Some((Ordering::Greater, trend)) => {
                let growth = Growth { seen: world.clone(), trend };
                return Ok(growth.holds_to_the_end(analyser, allowance)?.then_some(Ending::Growing(growth)));
            }
            Some((Ordering::Equal, trend)) => {
                let longest = (4 * trend.span()).min(analyser.progress);
                self.look(analyser, world, Look::thorough(longest, true))?
            }
            _ => None,
        };
        analyser.resume(world)?;
        Ok(ending)
    }

    /// The periodic ending that `world` has already reached.
    ///
    /// A thorough look tells the ships from the rest in three ways: by ordinary clusters; the same, but with ships
    /// inside the debris counted as part of it, as in a loop of reflectors; and by looser clusters, for ships in
    /// several pieces.
    fn look(&mut self, analyser: &mut Analyser, world: &World, look: Look) -> Result<Option<Ending>, EngineError> {
        let mut tried = Vec::<Pattern>::new();
        for slack in [0, SLACK].into_iter().take(1 + usize::from(look.is_thorough)) {
            let reach = reach(world.rule) + slack;
            let attempt = world.topology.is_plane().then(|| self.ships.sort(analyser, world, reach, look.max_active));
            let sorted = attempt.transpose()?.flatten().unwrap_or_else(|| Sorted::without_ships(&world.pattern));
            let with_loops = (look.is_thorough && slack == 0).then(|| sorted.clone().with_inner_ships_kept());
            for Sorted { ships, rest } in [sorted].into_iter().chain(with_loops) {
                if tried.contains(&rest) {
                    continue;
                }
                tried.push(rest.clone());
                let Some(core) = Cycle::find(analyser, &world.with_pattern(rest), look.longest_period)? else {
                    continue;
                };
                if let Some(ending) = Ending::of(analyser, core, ships)? {
                    return Ok(Some(ending));
                }
            }
        }
        Ok(None)
    }

    /// The first generation after `start` at which the ending holds.
    pub fn beginning(&self, analyser: &mut Analyser, ending: &Ending, start: &World) -> Result<World, EngineError> {
        let earlier: Vec<&World> = self.checkpoints.iter().chain([start]).collect();
        match ending {
            Ending::Unknown => analyser.world(),
            Ending::Growing(growth) => analyser
                .first_where(&earlier, growth.seen.generation, |analyser, world| growth.holds_from(analyser, world)),
            Ending::Periodic { core, fleets } => {
                analyser.first_where(&earlier, core.world.generation, |analyser, world| {
                    let mut expected = core.at(analyser, world.generation)?;
                    if expected.population() > world.pattern.population() {
                        return Ok(false);
                    }
                    for fleet in fleets {
                        expected = expected.with(&fleet.at(analyser, world.generation)?);
                    }
                    Ok(expected == world.pattern)
                })
            }
        }
    }
}

impl Ending {
    /// The ending of a cycle with ships beside it, if none of them will ever disturb another.
    fn of(analyser: &mut Analyser, mut core: Cycle, mut ships: Vec<Ship>) -> Result<Option<Self>, EngineError> {
        if ships.is_empty() {
            return Ok(Some(Self::Periodic { core, fleets: Vec::new() }));
        }
        if core.motion.shift != Point::ORIGIN {
            ships.push(Ship { cells: core.world.pattern.cells().collect(), motion: core.motion });
            core = Cycle::empty(&core.world);
        }
        let Some(mut fleets) = ships::fleets(analyser, ships, &core.world)? else { return Ok(None) };
        if core.world.pattern.is_empty() && fleets.len() == 1 {
            return Ok(Some(Self::Periodic { core: fleets.remove(0), fleets }));
        }
        let cycles: Vec<&Cycle> = [&core].into_iter().chain(&fleets).collect();
        Ok(ships::keep_apart(analyser, &cycles)?.then_some(Self::Periodic { core, fleets }))
    }
}
