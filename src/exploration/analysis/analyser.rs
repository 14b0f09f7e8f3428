//! Lends a simulation's engine to an analysis.
//!
//! An analysis steps the cells that it was given, which is the *main run*. In between it loads other cells into the
//! same engine, such as one cluster alone or an earlier generation, which are *experiments*.

use crate::base::{Logged, Watch, block_on};
use crate::cells::{Extent, Pattern, Topology, World};
use crate::engines::{Digest, EngineError, EngineKind};
use crate::evolution::simulation::Simulation;

/// The most copies of the cells that an analysis holds at once: the start, checkpoints, and what is being compared.
const COPIES: u128 = 8;

pub(super) struct Analyser<'a> {
    pub simulation: &'a mut Simulation,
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
}

impl<'a> Analyser<'a> {
    pub fn new(simulation: &'a mut Simulation) -> Self {
        let progress = simulation.generation();
        Self { simulation, progress, main_world: None, has_experiment: false, copies: 1, for_copies: 0, for_lists: 0 }
    }

    /// Runs `analyse`. However that ends, the simulation then has the main run, and all the memory that it had before.
    pub fn borrow<T>(
        simulation: &mut Simulation,
        analyse: impl FnOnce(&mut Analyser) -> Result<T, EngineError>,
    ) -> Result<T, EngineError> {
        let (outcome, set_aside) = simulation.with_temporary_reserve(|simulation| {
            let mut analyser = Analyser::new(simulation);
            (analyse(&mut analyser), analyser.main_world.filter(|_| analyser.has_experiment))
        });
        let restored = set_aside.map_or(Ok(()), |world| simulation.put_back(&world));
        match outcome {
            Ok(answer) => restored.map(|()| answer),
            Err(error) => {
                restored.or_log("put the cells back after a failed analysis");
                Err(error)
            }
        }
    }

    pub fn load(&mut self, world: &World) -> Result<(), EngineError> {
        self.has_experiment = true;
        block_on(self.simulation.load(&world.pattern, world.generation))
    }

    /// Makes `world` the main run, after experiments.
    pub fn resume(&mut self, world: &World) -> Result<(), EngineError> {
        self.load(world)?;
        (self.has_experiment, self.main_world) = (false, Some(world.clone()));
        Ok(())
    }

    /// Does small experiments on `topology` with the `cpu` engine, which loads and reads a few cells fastest.
    pub fn aside<T>(
        &mut self,
        topology: Topology,
        work: impl FnOnce(&mut Analyser) -> Result<T, EngineError>,
    ) -> Result<T, EngineError> {
        if self.simulation.engine() == EngineKind::Cpu && self.simulation.topology() == topology {
            return work(self);
        }
        let empty = World::default().with_rule(self.simulation.rule()).with_topology(topology);
        let options = self.simulation.shared_options().engine(EngineKind::Cpu);
        work(&mut Analyser { progress: self.progress, ..Analyser::new(&mut Simulation::new(&empty, &options)?) })
    }

    /// Fails now if the copies of the engine's cells will not fit. HashLife's may share so much that only a copy tells.
    pub fn reserve_for_analysis(&mut self) -> Result<(), EngineError> {
        (self.copies, self.for_lists) = (COPIES, 0);
        let bytes = self.extent()?.max_bytes(self.simulation.rule().bit_planes());
        self.reserve_for_copies(if self.simulation.engine() == EngineKind::HashLife { 0 } else { bytes })
    }

    fn reserve_for_copies(&mut self, bytes_each: u128) -> Result<(), EngineError> {
        self.for_copies = bytes_each.saturating_mul(self.copies);
        self.reserve_for_lists(0)
    }

    /// Makes room for work that takes the cells one by one.
    pub fn reserve_for_lists(&mut self, bytes: u128) -> Result<(), EngineError> {
        self.for_lists = self.for_lists.max(bytes);
        self.simulation.reserve(self.for_copies.saturating_add(self.for_lists))
    }

    /// Steps the main run, which is what progress is measured by.
    pub fn run(&mut self, generations: u64) -> Result<(), EngineError> {
        self.step(generations, true)
    }

    /// Steps an experiment.
    pub fn advance(&mut self, generations: u64) -> Result<(), EngineError> {
        self.step(generations, false)
    }

    fn step(&mut self, generations: u64, is_progress: bool) -> Result<(), EngineError> {
        self.has_experiment = !is_progress;
        self.main_world.take_if(|_| is_progress);
        let mut outer = self.simulation.options().watch();
        let mut watch = Watch::new(self.simulation.token(), |generation| {
            self.progress = if is_progress { generation } else { self.progress };
            outer.report(self.progress);
        });
        block_on(self.simulation.advance_async(generations, &mut watch))
    }

    pub fn digest(&mut self) -> Result<Option<Digest>, EngineError> {
        block_on(self.simulation.digest())
    }

    pub fn extent(&mut self) -> Result<Extent, EngineError> {
        block_on(self.simulation.extent())
    }

    pub fn world(&mut self) -> Result<World, EngineError> {
        let world = self.simulation.world()?;
        if !self.has_experiment {
            self.main_world = Some(world.clone());
            self.reserve_for_copies(world.pattern.bytes().into())?;
        }
        Ok(world)
    }

    pub fn after(&mut self, world: &World, generations: u64) -> Result<World, EngineError> {
        if generations == 0 || world.pattern.is_empty() {
            return Ok(World { generation: world.generation.saturating_add(generations), ..world.clone() });
        }
        self.load(world)?;
        self.advance(generations)?;
        self.world()
    }

    /// Shows `visit` each of the next `count` generations, starting with `world` itself.
    pub fn each_phase(
        &mut self,
        world: &World,
        count: u64,
        mut visit: impl FnMut(&Pattern),
    ) -> Result<(), EngineError> {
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
    pub fn first_where(
        &mut self,
        earlier: &[&World],
        mut known: u64,
        mut holds: impl FnMut(&mut Self, &World) -> Result<bool, EngineError>,
    ) -> Result<World, EngineError> {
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
