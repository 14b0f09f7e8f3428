//! What a run or a window starts from.

use super::Simulation;
use crate::base::block_on;
use crate::cells::pattern::tile::Tile;
use crate::cells::{Blend, Pattern, Rect, Soup, World};
use crate::documents::format::Document;
use crate::engines::{Edit, EngineError, Options};

/// A document, perhaps over a soup. The soup is made by the engine, so a huge one never passes through the host.
///
/// Unlike [`Simulation::new`], starting from a scene counts the document's own cells against the limit on memory.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Scene {
    /// The rule, the grid and any cells.
    pub document: Document,
    /// What lies under those cells.
    pub soup: Option<Soup>,
}

impl Scene {
    /// `document` over `soup`.
    pub fn new(document: Document, soup: Option<Soup>) -> Self {
        Self { document, soup }
    }

    /// Loads the scene into an engine.
    pub fn start(&self, options: &Options) -> Result<Simulation, EngineError> {
        block_on(self.start_async(options))
    }

    /// The same, but the engine leaves enough of a [limit on memory](Options::memory) for [`Simulation::world`], so
    /// that a run which fills the rest can still be saved.
    pub fn start_with_room_to_save(&self, options: &Options) -> Result<Simulation, EngineError> {
        let World { pattern, rule, topology, .. } = &self.document.world;
        let filled = |area: Rect| {
            area.in_blocks_of(Tile::SIZE).area().saturating_mul(Tile::bytes(rule.bit_planes() as u64).into())
        };
        let now = self.soup.map_or(0, |soup| filled(soup.area())).max(pattern.bytes().into());
        // A copy takes at most three fifths of what the `cpu` engine does, however the pattern grows.
        let later = |limit: u64| (u128::from(limit) * 3 / 8).min(filled(topology.area()));
        block_on(self.start_reserving(options, options.memory.map_or(0, |limit| now.max(later(limit)))))
    }

    pub(crate) async fn start_async(&self, options: &Options) -> Result<Simulation, EngineError> {
        self.start_reserving(options, 0).await
    }

    async fn start_reserving(&self, options: &Options, bytes: u128) -> Result<Simulation, EngineError> {
        let world = &self.document.world;
        world.validate()?;
        let mut simulation = Simulation::new_async(&world.with_pattern(Pattern::default()), options).await?;
        // While they are loaded, the cells are also in the document, and in a copy that is cut to the engine's blocks.
        simulation.reserve(bytes.max(2 * u128::from(world.pattern.bytes())))?;
        self.restart(&mut simulation).await?;
        simulation.reserve(bytes)?;
        simulation.soup_scene = self.soup.map(|_| self.clone());
        Ok(simulation)
    }

    /// The cells that it starts with, made on the host.
    pub(crate) fn world(&self) -> World {
        let world = &self.document.world;
        world.with_pattern(self.soup.map(|soup| soup.to_pattern(world.rule)).unwrap_or_default().with(&world.pattern))
    }

    /// Replaces the cells of an engine that has the scene's rule and grid.
    pub(crate) async fn restart(&self, simulation: &mut Simulation) -> Result<(), EngineError> {
        let world = &self.document.world;
        let Some(soup) = self.soup else { return simulation.load(&world.pattern, world.generation).await };
        simulation.load(&Pattern::default(), world.generation).await?;
        simulation.apply(&Edit::Soup(soup)).await?;
        simulation.apply(&Edit::Blend(world.pattern.clone(), Blend::Draw)).await
    }
}
