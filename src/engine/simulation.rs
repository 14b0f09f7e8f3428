//! A world in motion, on whichever engine.

use std::ops::ControlFlow;

use super::{Digest, Edit, Engine, EngineError, EngineKind, Options, Setting, Watch};
use crate::geometry::{Rect, Topology};
use crate::gpu::Frame;
use crate::pattern::{Blend, Extent, Pattern, Soup, Viewport, World, WorldError};
use crate::platform::block_on;
use crate::rule::Rule;

/// An engine behind checks on all that goes into it.
pub(crate) struct Runner {
    setting: Setting,
    engine: Box<dyn Engine>,
    /// The part of the memory that is not the engine's.
    reserved: u64,
}

impl Runner {
    pub async fn new(world: &World, options: &Options) -> Result<Self, EngineError> {
        world.validate()?;
        let setting = Setting { rule: world.rule, topology: world.topology, memory: options.memory_limit() };
        let mut engine = super::start(options.engine, setting, options).await?;
        engine.load(&world.pattern, world.generation).await?;
        Ok(Self { setting, engine, reserved: 0 })
    }

    pub fn rule(&self) -> Rule {
        self.setting.rule
    }

    pub fn topology(&self) -> Topology {
        self.setting.topology
    }

    pub fn kind(&self) -> EngineKind {
        self.engine.kind()
    }

    pub fn kernel(&self) -> String {
        self.engine.kernel()
    }

    pub fn generation(&self) -> u64 {
        self.engine.generation()
    }

    /// The limit for the engine and all that is reserved beside it, in bytes.
    pub fn memory(&self) -> u64 {
        self.setting.memory
    }

    /// Keeps `bytes` of the memory from the engine, for copies of its cells. This replaces what was reserved before.
    /// An engine that no longer fits says so at its next step.
    pub fn reserve(&mut self, bytes: u128) -> Result<(), EngineError> {
        self.setting.check_memory(self.kind(), bytes)?;
        self.reserved = bytes as u64;
        self.engine.set_memory(self.setting.memory - self.reserved);
        Ok(())
    }

    /// An engine knows only its own share of the memory, and the user only the whole.
    fn with_reserve(&self, error: EngineError) -> EngineError {
        match error {
            EngineError::OutOfMemory { engine, needed, limit } if limit <= (self.memory() - self.reserved).into() => {
                let reserved = u128::from(self.reserved);
                EngineError::OutOfMemory { engine, needed: needed.saturating_add(reserved), limit: limit + reserved }
            }
            other => other,
        }
    }

    pub async fn advance(&mut self, generations: u64, watch: &mut Watch<'_>) -> Result<(), EngineError> {
        let target = self.generation().checked_add(generations).ok_or(EngineError::EndOfTime)?;
        self.engine.advance_to(target, watch).await.map_err(|error| self.with_reserve(error))
    }

    /// The same, but it need not wait for a GPU to finish.
    pub async fn queue(&mut self, generations: u64, watch: &mut Watch<'_>) -> Result<(), EngineError> {
        let target = self.generation().checked_add(generations).ok_or(EngineError::EndOfTime)?;
        self.engine.queue_to(target, watch).await
    }

    pub async fn apply(&mut self, edit: &Edit) -> Result<(), EngineError> {
        let Setting { rule, topology, .. } = self.setting;
        let Some(area) = edit.area() else { return Ok(()) };
        match edit {
            Edit::Clear(_) => match area.intersection(topology.area()) {
                Some(inside) => self.engine.apply(&Edit::Clear(inside)).await,
                None => Ok(()),
            },
            _ if !topology.area().encloses(area) => Err(WorldError::DoesNotFit { bounds: area, topology }.into()),
            Edit::Blend(pattern, _) if pattern.highest_state() > rule.last_state() => {
                Err(WorldError::NoSuchState { state: pattern.highest_state(), rule }.into())
            }
            _ => self.engine.apply(edit).await.map_err(|error| self.with_reserve(error)),
        }
    }

    pub async fn extent(&mut self) -> Result<Extent, EngineError> {
        self.engine.extent().await
    }

    /// With its generation, which may be a little behind.
    pub async fn recent_extent(&mut self) -> Result<(u64, Extent), EngineError> {
        self.engine.recent_extent().await
    }

    /// Only on a bounded grid, where the same future needs the same cells in the same place.
    pub async fn digest(&mut self) -> Result<Option<Digest>, EngineError> {
        if self.topology().size().is_some() { self.engine.digest().await } else { Ok(None) }
    }

    /// Replaces all cells with ones that are known to suit the rule and the grid.
    pub async fn load(&mut self, pattern: &Pattern, generation: u64) -> Result<(), EngineError> {
        self.engine.load(pattern, generation).await.map_err(|error| self.with_reserve(error))
    }

    pub async fn snapshot(&mut self, area: Rect) -> Result<Pattern, EngineError> {
        self.engine.snapshot(area).await
    }

    pub async fn sample(&mut self, viewport: Viewport) -> Result<Frame, EngineError> {
        self.engine.sample(viewport).await
    }

    pub async fn world(&mut self) -> Result<World, EngineError> {
        let pattern = self.snapshot(Rect::EVERYTHING).await?;
        Ok(World { pattern, rule: self.rule(), topology: self.topology(), generation: self.generation() })
    }
}

/// A world in motion.
///
/// ```
/// use gpulife::{Document, Options, Simulation};
///
/// let r_pentomino: Document = "b2o$2o$bo!".parse()?;
/// let mut simulation = Simulation::new(&r_pentomino.world, &Options::default())?;
/// simulation.advance(1103)?;
/// assert_eq!(simulation.population()?, 116);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Simulation(pub(crate) Runner);

impl Simulation {
    /// Loads `world` into an engine.
    pub fn new(world: &World, options: &Options) -> Result<Self, EngineError> {
        block_on(Runner::new(world, options)).map(Self)
    }

    /// The engine that is running now, which is never [`EngineKind::Auto`].
    pub fn engine(&self) -> EngineKind {
        self.0.kind()
    }

    /// The current generation.
    pub fn generation(&self) -> u64 {
        self.0.generation()
    }

    /// Steps exactly this many generations.
    ///
    /// If the GPU is lost, [`EngineKind::Auto`] goes on from a checkpoint, and logs a warning. [`EngineKind::Gpu`]
    /// fails, and goes back to the checkpoint, whose cells can still be read.
    pub fn advance(&mut self, generations: u64) -> Result<(), EngineError> {
        self.advance_while(generations, |_| true)
    }

    /// Steps while `keep_going`, which is given the generation every few milliseconds, returns true.
    pub fn advance_while(
        &mut self,
        generations: u64,
        mut keep_going: impl FnMut(u64) -> bool,
    ) -> Result<(), EngineError> {
        let mut watch = |now| if keep_going(now) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
        block_on(self.0.advance(generations, &mut watch))
    }

    /// Draws the live cells of `pattern` over the field.
    pub fn draw(&mut self, pattern: &Pattern) -> Result<(), EngineError> {
        block_on(self.0.apply(&Edit::Blend(pattern.clone(), Blend::Draw)))
    }

    /// Kills the cells in `area`.
    pub fn clear(&mut self, area: Rect) -> Result<(), EngineError> {
        block_on(self.0.apply(&Edit::Clear(area)))
    }

    /// Replaces the cells in the soup's area.
    pub fn fill(&mut self, soup: Soup) -> Result<(), EngineError> {
        block_on(self.0.apply(&Edit::Soup(soup)))
    }

    /// The number of cells in any state but 0.
    pub fn population(&mut self) -> Result<u128, EngineError> {
        Ok(block_on(self.0.extent())?.population.total)
    }

    /// The smallest rectangle around the cells.
    pub fn bounds(&mut self) -> Result<Option<Rect>, EngineError> {
        Ok(block_on(self.0.extent())?.bounds)
    }

    /// A copy of the world as it is now.
    pub fn world(&mut self) -> Result<World, EngineError> {
        block_on(self.0.world())
    }
}
