//! Runs one small pattern after another to its end, on one engine, and names what each leaves.

use super::analyser::Analyser;
use super::census::Namer;
use super::ending::{Ending, Finder};
use super::limits::Limits;
use crate::engine::EngineError;
use crate::pattern::World;
use crate::simulation::Simulation;

/// How a soup ended.
pub(crate) enum Outcome {
    Settled {
        /// The apgcode of each object.
        objects: Vec<String>,
        /// The first generation of its end, if that was worth finding.
        lifespan: Option<u64>,
    },
    Grows,
    Undecided,
}

/// It remembers the shapes that it has met, so later soups are counted faster.
pub(crate) struct SoupRunner<'a> {
    analyser: Analyser<'a>,
    finder: Finder,
    namer: Namer,
}

impl<'a> SoupRunner<'a> {
    pub fn new(simulation: &'a mut Simulation) -> Self {
        Self { analyser: Analyser::new(simulation), finder: Finder::default(), namer: Namer::default() }
    }

    /// Finding a lifespan costs as much as the run again, so it is left out where it is surely below `least_lifespan`.
    pub fn run(&mut self, soup: &World, limits: Limits, least_lifespan: u64) -> Result<Outcome, EngineError> {
        let Self { analyser, finder, namer } = self;
        analyser.load(soup)?;
        let ending = finder.run(analyser, limits)?;
        let (core, fleets) = match &ending {
            Ending::Unknown => return Ok(Outcome::Undecided),
            Ending::Growing(_) => return Ok(Outcome::Grows),
            Ending::Periodic { core, fleets } => (core, fleets),
        };
        let mut objects = Vec::new();
        for cycle in [core].into_iter().chain(fleets) {
            namer.each_object(analyser, cycle, &mut |code, _| objects.push(code.into()))?;
        }
        let beginning = (core.world.generation >= least_lifespan).then(|| finder.beginning(analyser, &ending, soup));
        Ok(Outcome::Settled { objects, lifespan: beginning.transpose()?.map(|world| world.generation) })
    }
}
