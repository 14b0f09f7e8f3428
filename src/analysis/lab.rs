//! An engine to try things on.

use std::ops::ControlFlow;

use crate::engine::{EngineError, EngineKind, Options, Runner};
use crate::geometry::Topology;
use crate::pattern::{Extent, Pattern, World};
use crate::platform::block_on;

/// The most copies of the cells that an analysis holds at once: the start, checkpoints, and what is being compared.
const COPIES: u128 = 8;

/// Why an analysis ended without an answer.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Halt {
    #[error("stopped")]
    Asked,
    #[error(transparent)]
    Failed(#[from] EngineError),
}

pub(crate) struct Lab<'a> {
    pub runner: Runner,
    /// The furthest generation that the main run has reached.
    pub progress: u64,
    /// The main run's cells as last read, which are all that there is of it while the engine has an experiment.
    main_world: Option<World>,
    has_experiment: bool,
    /// How many copies of the main run's cells may be held at once.
    copies: u128,
    /// The bytes that are kept from the engine for copies of the cells, and for lists of them.
    for_copies: u128,
    for_lists: u128,
    keep_going: Box<dyn FnMut(u64) -> bool + 'a>,
}

impl<'a> Lab<'a> {
    /// `keep_going` is told the progress every few milliseconds.
    pub fn new(runner: Runner, keep_going: impl FnMut(u64) -> bool + 'a) -> Self {
        Self {
            progress: runner.generation(),
            runner,
            main_world: None,
            has_experiment: false,
            copies: 1,
            for_copies: 0,
            for_lists: 0,
            keep_going: Box::new(keep_going),
        }
    }

    pub fn on_cpu(world: &World, keep_going: impl FnMut(u64) -> bool + 'a) -> Result<Self, EngineError> {
        Ok(Self::new(block_on(Runner::new(world, &Options::default().engine(EngineKind::Cpu)))?, keep_going))
    }

    /// Runs `analyse` on `world`, with no way to stop it.
    pub(super) fn with<T>(
        world: &World,
        options: &Options,
        analyse: impl FnOnce(&mut Lab) -> Result<T, Halt>,
    ) -> Result<T, EngineError> {
        analyse(&mut Lab::new(block_on(Runner::new(world, options))?, |_| true)).map_err(|halt| match halt {
            Halt::Failed(error) => error,
            Halt::Asked => unreachable!("nothing asks this lab to stop"),
        })
    }

    /// Where the main run had got to, if the engine holds something else.
    pub fn main_run_set_aside(&mut self) -> Option<World> {
        self.main_world.take_if(|_| self.has_experiment)
    }

    pub fn load(&mut self, world: &World) -> Result<(), Halt> {
        self.has_experiment = true;
        Ok(block_on(self.runner.load(&world.pattern, world.generation))?)
    }

    /// Puts the main run back in the engine after experiments.
    pub(super) fn resume(&mut self, world: &World) -> Result<(), Halt> {
        self.load(world)?;
        (self.has_experiment, self.main_world) = (false, None);
        Ok(())
    }

    /// Does small experiments on `topology` with the `cpu` engine, which loads and reads a few cells fastest.
    pub(super) fn aside<T>(
        &mut self,
        topology: Topology,
        work: impl FnOnce(&mut Lab) -> Result<T, Halt>,
    ) -> Result<T, Halt> {
        if self.runner.kind() == EngineKind::Cpu && self.runner.topology() == topology {
            return work(self);
        }
        let empty = World::default().with_rule(self.runner.rule()).with_topology(topology);
        let options = Options::default().engine(EngineKind::Cpu).memory(self.runner.memory());
        work(&mut Lab::new(block_on(Runner::new(&empty, &options))?, |_| (self.keep_going)(self.progress)))
    }

    /// Fails now if the copies of the engine's cells will not fit. HashLife's may share so much that only a copy tells.
    pub(super) fn reserve_for_analysis(&mut self) -> Result<(), Halt> {
        (self.copies, self.for_lists) = (COPIES, 0);
        let bytes = self.extent()?.most_bytes(self.runner.rule().planes());
        self.reserve_for_copies(if self.runner.kind() == EngineKind::HashLife { 0 } else { bytes })
    }

    fn reserve_for_copies(&mut self, bytes_each: u128) -> Result<(), Halt> {
        self.for_copies = bytes_each.saturating_mul(self.copies);
        self.reserve_for_lists(0)
    }

    /// Makes room for work that takes the cells one by one.
    pub(super) fn reserve_for_lists(&mut self, bytes: u128) -> Result<(), Halt> {
        self.for_lists = self.for_lists.max(bytes);
        Ok(self.runner.reserve(self.for_copies.saturating_add(self.for_lists))?)
    }

    /// Steps the main run, which is what progress is measured by.
    pub fn run(&mut self, generations: u64) -> Result<(), Halt> {
        self.step(generations, true)
    }

    /// Steps an experiment.
    pub fn advance(&mut self, generations: u64) -> Result<(), Halt> {
        self.step(generations, false)
    }

    fn step(&mut self, generations: u64, is_progress: bool) -> Result<(), Halt> {
        self.has_experiment = !is_progress;
        self.main_world.take_if(|_| is_progress);
        let before = self.runner.generation();
        let mut watch = |generation| {
            self.progress = if is_progress { generation } else { self.progress };
            if (self.keep_going)(self.progress) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        block_on(self.runner.advance(generations, &mut watch))?;
        if self.runner.generation().checked_sub(before) == Some(generations) { Ok(()) } else { Err(Halt::Asked) }
    }

    pub fn extent(&mut self) -> Result<Extent, Halt> {
        Ok(block_on(self.runner.extent())?)
    }

    pub fn world(&mut self) -> Result<World, Halt> {
        let world = block_on(self.runner.world())?;
        if !self.has_experiment {
            self.main_world = Some(world.clone());
            self.reserve_for_copies(world.pattern.bytes().into())?;
        }
        Ok(world)
    }

    pub fn after(&mut self, world: &World, generations: u64) -> Result<World, Halt> {
        if generations == 0 || world.pattern.is_empty() {
            return Ok(World { generation: world.generation.saturating_add(generations), ..world.clone() });
        }
        self.load(world)?;
        self.advance(generations)?;
        self.world()
    }

    /// Shows `visit` each of the next `count` generations, starting with `world` itself.
    pub(super) fn each_phase(
        &mut self,
        world: &World,
        count: u64,
        mut visit: impl FnMut(&Pattern),
    ) -> Result<(), Halt> {
        visit(&world.pattern);
        if count > 1 {
            self.load(world)?;
        }
        for _ in 1..count {
            self.advance(1)?;
            visit(&self.world()?.pattern);
        }
        Ok(())
    }

    /// The first generation at which `holds`, which stays true once it is, and is at `known`.
    /// `earlier` goes back in time, and ends with the start.
    pub(super) fn first_where(
        &mut self,
        earlier: &[&World],
        mut known: u64,
        mut holds: impl FnMut(&mut Self, &World) -> Result<bool, Halt>,
    ) -> Result<World, Halt> {
        let mut before = World::default();
        for (&world, left) in earlier.iter().zip((0..earlier.len()).rev()) {
            before = world.clone();
            match holds(self, world)? {
                true if left == 0 => return Ok(before),
                true => known = world.generation,
                false => break,
            }
        }
        while known - before.generation > 1 {
            let middle = self.after(&before, (known - before.generation) / 2)?;
            if holds(self, &middle)? { known = middle.generation } else { before = middle }
        }
        self.after(&before, 1)
    }
}
