//! What a run or a window starts from.

use crate::engine::{Edit, EngineError, Options, Runner};
use crate::format::Document;
use crate::geometry::Rect;
use crate::pattern::tile::Tile;
use crate::pattern::{Blend, Pattern, Soup, World};

/// A document, perhaps over a soup. The soup is made by the engine, so a huge one never passes through the host.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scene {
    pub document: Document,
    pub soup: Option<Soup>,
}

impl Scene {
    pub async fn start(&self, options: &Options) -> Result<Runner, EngineError> {
        self.start_reserving(options, 0).await
    }

    /// Starts an engine that leaves enough of a given memory limit for the copy of its cells that a save takes.
    pub async fn start_with_room_to_save(&self, options: &Options) -> Result<Runner, EngineError> {
        let World { pattern, rule, topology, .. } = &self.document.world;
        let filled =
            |area: Rect| area.in_blocks_of(Tile::SIZE).area().saturating_mul(Tile::bytes(rule.planes() as u64).into());
        let now = self.soup.map_or(0, |soup| filled(soup.area())).max(pattern.bytes().into());
        // A copy takes at most three fifths of what the `cpu` engine does, however the pattern grows.
        let later = |limit: u64| (u128::from(limit) * 3 / 8).min(filled(topology.area()));
        self.start_reserving(options, options.memory.map_or(0, |limit| now.max(later(limit)))).await
    }

    async fn start_reserving(&self, options: &Options, bytes: u128) -> Result<Runner, EngineError> {
        let world = &self.document.world;
        world.validate()?;
        let mut runner = Runner::new(&world.with_pattern(Pattern::default()), options).await?;
        // While they are loaded, the cells are also in the document, and in a copy that is cut to the engine's blocks.
        runner.reserve(bytes.max(2 * u128::from(world.pattern.bytes())))?;
        self.restart(&mut runner).await?;
        runner.reserve(bytes)?;
        Ok(runner)
    }

    /// The cells that it starts with, made on the host.
    pub fn world(&self) -> World {
        let world = &self.document.world;
        world.with_pattern(self.soup.map(|soup| soup.to_pattern(world.rule)).unwrap_or_default().with(&world.pattern))
    }

    /// Replaces the cells of an engine that has the scene's rule and grid.
    pub async fn restart(&self, runner: &mut Runner) -> Result<(), EngineError> {
        let world = &self.document.world;
        let Some(soup) = self.soup else { return runner.load(&world.pattern, world.generation).await };
        runner.load(&Pattern::default(), world.generation).await?;
        runner.apply(&Edit::Soup(soup)).await?;
        runner.apply(&Edit::Blend(world.pattern.clone(), Blend::Draw)).await
    }
}
