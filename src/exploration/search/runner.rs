//! One thread's part of a search: it takes soups to their ends, and adds up what they leave.
//!
//! A soup is tried in an arena first. The general analysis has the few that outgrow it or never settle in it, and all
//! soups of a rule that an arena cannot step.

use super::arena::{Arena, CHUNK, HALO, Outgrown, Patch};
use super::findings::{Findings, Lifespan};
use super::settler::{Settled, Settler};
use super::shapes::{Object, Shapes};
use super::ships::{LONGEST_LAP, Ship};
use super::soup::{Run, Series};
use super::tally::Tally;
use crate::base::{CancelToken, Logged};
use crate::cells::{Point, Rect, Rule, World};
use crate::engines::{EngineError, EngineKind, Options};
use crate::evolution::simulation::Simulation;
use crate::exploration::analysis::soups::{Outcome, SoupRunner};
use crate::exploration::analysis::{Limits, USUAL_GENERATIONS};

/// In the middle of one of the CPU engine's blocks, rather than across four.
const SOUP_CORNER: Point = Point::new(216, 120);

/// What one soup may take. One that lasts 50,000 generations with 4,000 cells, like Life's longest, is within this
/// work.
const LIMITS: Limits =
    Limits { generations: USUAL_GENERATIONS, population: 50_000, work: 200_000_000, first_look: 7680 };

/// How many generations before its bound the search for a soup's lifespan begins.
const FIRST_LEAD: u64 = 480;

/// For each thread.
const HASHLIFE_MEMORY: u64 = 64 << 20;

/// What is left to do of a soup that a GPU has begun.
pub(super) struct Leftovers {
    pub soup: u64,
    pub step: u64,
    /// The objects that have been counted and taken away, by their codes.
    pub counted: Vec<(std::sync::Arc<str>, u64)>,
    /// Around [`Arena::CENTRE`].
    pub cells: Vec<Patch>,
    /// They will never meet each other.
    pub ships: Vec<Patch>,
}

enum Failure {
    Outgrown,
    Engine(EngineError),
}

impl From<Outgrown> for Failure {
    fn from(_: Outgrown) -> Self {
        Self::Outgrown
    }
}

/// What a [`Runner`] borrows for the general analysis.
pub(super) struct Engines {
    named: Simulation,
    /// What outgrows an arena is nearly always a puffer or a replicator, which HashLife runs several times as fast.
    hashlife: Option<Simulation>,
}

impl Engines {
    pub fn new(rule: Rule, options: &Options) -> Result<Self, EngineError> {
        let empty = World::default().with_rule(rule);
        let small = options.clone().engine(EngineKind::HashLife).memory(options.memory_limit().min(HASHLIFE_MEMORY));
        let hashlife =
            has_arena(rule, options).then(|| Simulation::new(&empty, &small).or_log("start HashLife")).flatten();
        Ok(Self { named: Simulation::new(&empty, options)?, hashlife })
    }
}

/// Only the `cpu` engine has an arena beside it.
fn has_arena(rule: Rule, options: &Options) -> bool {
    options.engine == EngineKind::Cpu && Arena::suits(rule)
}

pub(super) struct Runner<'a> {
    rule: Rule,
    series: Series,
    /// The runs that lay a soup out in the arena, and the box around them.
    runs: Vec<Run>,
    area: Rect,
    settler: Option<Settler>,
    general: SoupRunner<'a>,
    on_hashlife: Option<SoupRunner<'a>>,
    token: CancelToken,
    pub shapes: Shapes,
    /// The objects of the latest soup.
    pub found: Vec<Object>,
    pub tally: Tally,
}

impl<'a> Runner<'a> {
    pub fn new(search: &Findings, options: &Options, engines: &'a mut Engines) -> Self {
        let (rule, series) = (search.rule, search.series());
        let runs = series.runs(Arena::CENTRE, CHUNK as i64);
        let area = Run::area(&runs);
        let has_arena = has_arena(rule, options) && Arena::AREA.encloses(area);
        Self {
            rule,
            series,
            runs,
            area,
            settler: has_arena.then(|| Settler::new(Arena::new(rule, options.simd))),
            general: SoupRunner::new(&mut engines.named),
            on_hashlife: engines.hashlife.as_mut().map(SoupRunner::new),
            token: options.token.clone(),
            shapes: Shapes::new(rule),
            found: Vec::new(),
            tally: Tally::default(),
        }
    }

    /// Counts a soup. Its lifespan may be left out if it is below `min_lifespan`. After an error, nothing of it is counted.
    pub fn run(&mut self, soup: u64, min_lifespan: u64) -> Result<(), EngineError> {
        let by = self.run_in_the_arena(soup)?;
        self.count(soup, by, min_lifespan)
    }

    /// The same, for a soup that has been begun.
    pub fn finish(&mut self, leftovers: &Leftovers, min_lifespan: u64) -> Result<(), EngineError> {
        let by = self.finish_in_the_arena(leftovers)?;
        self.count(leftovers.soup, by, min_lifespan)
    }

    /// Puts a soup's objects in [`Runner::found`], and returns a generation by which it had settled, if the arena can tell.
    pub fn run_in_the_arena(&mut self, soup: u64) -> Result<Option<u64>, EngineError> {
        let Some(settler) = &mut self.settler else { return Ok(None) };
        settler.restart(0);
        settler.arena.draw_soup(&self.series.base(soup), &self.runs, self.area);
        self.found.clear();
        self.settle()
    }

    /// The same, for a soup that has been begun.
    pub fn finish_in_the_arena(&mut self, leftovers: &Leftovers) -> Result<Option<u64>, EngineError> {
        let Some(settler) = &mut self.settler else { return Ok(None) };
        settler.restart(leftovers.step);
        let ships = leftovers.ships.iter().map(|cells| Ship::of(cells.clone(), LONGEST_LAP, &mut settler.arena));
        let Some(ships) = ships.collect() else { return Ok(None) };
        settler.fleet.0 = ships;
        if leftovers.cells.iter().any(|cells| settler.arena.flip(cells).is_err()) {
            return Ok(None);
        }
        self.found.clear();
        for (code, count) in &leftovers.counted {
            self.found.extend(std::iter::repeat_n(self.shapes.object(code), *count as usize));
        }
        self.settle()
    }

    fn settle(&mut self) -> Result<Option<u64>, EngineError> {
        let Self { settler: Some(settler), general, shapes, found, token, .. } = self else { return Ok(None) };
        let mut name = |envelope: &Patch, cells: &[u64], lap| {
            shapes.name(envelope, cells, lap, general, found).map_err(Failure::Engine)
        };
        let outcome = settler.settle(token).map_err(Failure::from).and_then(|Settled { lap, by }| {
            settler.arena.take_pieces(|envelope, cells| name(envelope, cells, lap))?;
            settler.fleet.0.iter().try_for_each(|ship| name(&ship.cells, &ship.cells.rows, ship.lap))?;
            Ok(by * HALO as u64)
        });
        match outcome {
            Ok(by) => Ok(Some(by)),
            Err(Failure::Outgrown) if token.is_cancelled() => Err(EngineError::Cancelled),
            Err(Failure::Outgrown) => Ok(None),
            Err(Failure::Engine(error)) => Err(error),
        }
    }

    fn count(&mut self, soup: u64, settled_by: Option<u64>, min_lifespan: u64) -> Result<(), EngineError> {
        if let Some(generations) = settled_by {
            self.found.iter().for_each(|&object| self.tally.add(object, 1, soup));
            self.tally.add_bound(Lifespan { generations, soup }, min_lifespan);
        } else {
            let outcome = self.analyse(soup, min_lifespan)?;
            for code in outcome.objects() {
                self.tally.add(self.shapes.object(code), 1, soup);
            }
            self.tally.add_outcome(soup, &outcome);
        }
        self.tally.add_done(soup);
        Ok(())
    }

    /// The lifespan of a soup that is known to have settled within `bound`.
    ///
    /// The arena is much faster than the general analysis, and the bound is nearly always close. So the arena takes the soup
    /// to shortly before its bound, and the analysis begins there. If the soup has ended by then, it begins further back.
    pub fn lifespan(
        &mut self,
        Lifespan { generations: bound, soup }: Lifespan,
    ) -> Result<Option<Lifespan>, EngineError> {
        let mut lead = FIRST_LEAD;
        loop {
            let start = self.world_from(soup, bound.saturating_sub(lead));
            let first_look = bound.saturating_sub(start.generation);
            let lifespan =
                self.general.lifespan(&start, Limits { first_look, ..Limits::generations(USUAL_GENERATIONS) })?;
            if start.generation == 0 || lifespan != Some(start.generation) {
                return Ok(lifespan.map(|generations| Lifespan { generations, soup }));
            }
            lead = lead.saturating_mul(8);
        }
    }

    /// A soup at about `generation` if the arena can take it there, and otherwise at its start.
    fn world_from(&mut self, soup: u64, generation: u64) -> World {
        if let Some(settler) = self.settler.as_mut().filter(|_| generation > 0) {
            settler.restart(0);
            settler.arena.draw_soup(&self.series.base(soup), &self.runs, self.area);
            if let Some(cells) = settler.cells_from(generation / HALO as u64, &self.token) {
                return World {
                    generation: settler.arena.step * HALO as u64,
                    ..World::new(cells).with_rule(self.rule)
                };
            }
        }
        world_of(&self.series, self.rule, soup)
    }

    fn analyse(&mut self, soup: u64, min_lifespan: u64) -> Result<Outcome, EngineError> {
        let world = world_of(&self.series, self.rule, soup);
        match self.on_hashlife.as_mut().map(|hashlife| hashlife.run(&world, LIMITS, min_lifespan)) {
            None | Some(Err(EngineError::OutOfMemory { .. })) => self.general.run(&world, LIMITS, min_lifespan),
            Some(outcome) => outcome,
        }
    }
}

fn world_of(series: &Series, rule: Rule, soup: u64) -> World {
    World::new(series.soup(soup, rule).translated(SOUP_CORNER.x, SOUP_CORNER.y)).with_rule(rule)
}
