//! What a run or a window starts from.

use crate::engine::{Edit, EngineError, Options, Runner};
use crate::format::Document;
use crate::pattern::{Blend, Pattern, Soup};

/// A document, perhaps over a soup. The soup is made by the engine, so a huge one never passes through the host.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scene {
    pub document: Document,
    pub soup: Option<Soup>,
}

impl Scene {
    pub async fn start(&self, options: &Options) -> Result<Runner, EngineError> {
        let world = &self.document.world;
        if self.soup.is_none() {
            return Runner::new(world, options).await;
        }
        let mut runner = Runner::new(&world.with_pattern(Pattern::default()), options).await?;
        self.restart(&mut runner).await?;
        Ok(runner)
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
