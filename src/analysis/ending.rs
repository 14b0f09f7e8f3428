//! Runs a world until its whole future is known.
//!
//! Populations and digests only say when to look. Every ending but growth is then confirmed on the
//! cells, and only a few earlier generations are kept.

use super::cycle::{Cycle, Outline, STRIDE};
use super::fate::Limits;
use super::growth::Growth;
use super::lab::{Halt, Lab};
use super::ships::{self, Course, REACH, Ship, Shipyard};
use crate::engine::Digest;
use crate::geometry::Point;
use crate::pattern::{Pattern, World};
use crate::platform::block_on;

/// Above this population, the cells are fetched only when there is reason to.
const LARGE: u128 = 1 << 17;

/// A large field is looked at seldom, to leave its speed alone. This is a multiple of every kernel's depth.
const LARGE_STRIDE: u64 = 16 * STRIDE;

const SHORTEST_WATCH: u64 = 32 * STRIDE;

const CHECKPOINTS: usize = 3;
const FIRST_CHECKPOINT: u64 = 2000;

/// Some ships have parts this far apart.
const LOOSE_REACH: u32 = 5;

pub(super) enum Ending {
    /// `core` repeats, and the ships, if any, leave it and each other alone for ever.
    Periodic {
        core: Cycle,
        ships: Vec<Ship>,
    },
    Growing {
        world: World,
        growth: Growth,
    },
    Unknown,
}

/// Finds endings, and remembers the shapes that it has met.
#[derive(Default)]
pub(super) struct Finder {
    shipyard: Shipyard,
    /// The last few marked generations of the latest run, to trace its ending back from.
    checkpoints: Vec<World>,
}

/// A generation to compare later ones with (Brent, 1980).
struct Mark {
    generation: u64,
    outline: Outline,
    digest: Option<Digest>,
}

impl Finder {
    /// Runs on from the cells in `lab`. With [`Ending::Unknown`], the lab is left at the last generation reached.
    pub fn run(&mut self, lab: &mut Lab, limits: Limits) -> Result<Ending, Halt> {
        let (topology, first, start) = (lab.runner.topology(), lab.runner.generation(), lab.extent()?);
        // What a gun shoots at may be anywhere in the pattern.
        let growth_from = start.bounds.map_or(0, |bounds| bounds.width.max(bounds.height).saturating_mul(8)).max(960);
        let (mut mark, mut next_mark, mut next_look) = (None::<Mark>, 0, limits.first_look);
        let (mut populations, mut population_at_look, mut next_hunch) = ([0; 2], start.population.total, 0);
        self.checkpoints.clear();
        loop {
            let (generation, extent) = (lab.runner.generation(), lab.extent()?);
            let (elapsed, population) = (generation - first, extent.population.total);
            let is_last = elapsed == limits.generations || topology.size().is_none() && population > limits.population;
            let here =
                Mark { generation, outline: Outline::of(extent, topology), digest: block_on(lab.runner.digest())? };

            let repeat = mark
                .as_ref()
                .filter(|mark| mark.outline == here.outline && Digest::may_match(mark.digest, here.digest));
            let repeat = repeat.map(|mark| generation - mark.generation).or((population == 0).then_some(1));
            let is_scheduled = (elapsed >= next_look || is_last) && (population <= LARGE || elapsed == 0 && is_last);
            let is_hunch = topology.is_plane() && populations == [population; 2] && elapsed >= next_hunch;
            if repeat.is_some() || is_scheduled || is_hunch {
                let world = lab.world()?;
                if let Some(core) = repeat.map(|span| Cycle::dividing(lab, &world, span)).transpose()?.flatten() {
                    return Ok(Ending::Periodic { core, ships: Vec::new() });
                }
                let longest = (if is_last { elapsed } else { u64::from(is_scheduled) * elapsed / 8 }).max(2 * STRIDE);
                if let Some(ending) = self.look(lab, &world, longest, is_scheduled)? {
                    return Ok(ending);
                }
                let has_grown = topology.size().is_none() && population > population_at_look + population_at_look / 4;
                // Watching each generation is slow, so only the last look may take as long as the run.
                let watched = if is_last { elapsed } else { (elapsed / 8).max(elapsed.min(SHORTEST_WATCH)) };
                if is_scheduled
                    && has_grown
                    && elapsed >= growth_from
                    && let Some(growth) = Growth::observe(lab, &mut self.shipyard, &world, watched)?
                {
                    return Ok(Ending::Growing { world, growth });
                }
                lab.load(&world)?;
                next_hunch = elapsed + elapsed / 8;
                mark = mark.filter(|_| repeat.is_none());
            }
            if is_last {
                return Ok(Ending::Unknown);
            }
            if is_scheduled {
                (next_look, population_at_look) = (elapsed.saturating_mul(8).max(4 * STRIDE), population);
            }
            if elapsed >= next_mark {
                if elapsed >= FIRST_CHECKPOINT && population <= LARGE {
                    self.checkpoints.insert(0, lab.world()?);
                    self.checkpoints.truncate(CHECKPOINTS);
                }
                (mark, next_mark) = (Some(here), elapsed.saturating_add(elapsed / 2));
            }
            populations = [populations[1], population];
            lab.run((limits.generations - elapsed).min(if population > LARGE { LARGE_STRIDE } else { STRIDE }))?;
        }
    }

    /// The ending that `world` has already reached, if its periods are at most about `longest`.
    fn look(&mut self, lab: &mut Lab, world: &World, longest: u64, is_thorough: bool) -> Result<Option<Ending>, Halt> {
        let mut tried = None::<Pattern>;
        for reach in [REACH, LOOSE_REACH].into_iter().take(1 + usize::from(is_thorough)) {
            let (ships, rest) = self.shipyard.sort(lab, world, reach)?;
            if tried.replace(rest.clone()).is_some_and(|tried| tried == rest) || !ships::keep_apart(lab, &ships, world)?
            {
                continue;
            }
            let Some(core) = Cycle::find(lab, &world.with_pattern(rest), longest)? else { continue };
            let is_one_ship = core.shift != Point::ORIGIN || core.world.pattern.is_empty();
            if is_one_ship
                && !ships.is_empty()
                && let Some(core) = Cycle::find(lab, world, longest)?
            {
                return Ok(Some(Ending::Periodic { core, ships: Vec::new() }));
            }
            let debris = if ships.is_empty() { None } else { Course::of(lab, &core)? };
            if debris.is_none_or(|debris| ships.iter().all(|ship| !ship.course.meets(debris))) {
                return Ok(Some(Ending::Periodic { core, ships }));
            }
        }
        Ok(None)
    }

    /// The first generation after `start` at which the ending holds.
    pub fn beginning(&self, lab: &mut Lab, ending: &Ending, start: &World) -> Result<World, Halt> {
        let earlier: Vec<&World> = self.checkpoints.iter().chain([start]).collect();
        match ending {
            Ending::Unknown => lab.world(),
            Ending::Growing { world, growth } => {
                lab.first_where(&earlier, world.generation, |lab, world| growth.holds_from(lab, world))
            }
            Ending::Periodic { core, ships } => {
                let cycles: Vec<Cycle> = ships.iter().map(|ship| ship.cycle(&core.world)).collect();
                lab.first_where(&earlier, core.world.generation, |lab, world| {
                    let mut expected = core.at(lab, world.generation)?;
                    if expected.population() > world.pattern.population() {
                        return Ok(false);
                    }
                    for ship in &cycles {
                        expected = expected.with(&ship.at(lab, world.generation)?);
                    }
                    Ok(expected == world.pattern)
                })
            }
        }
    }
}
