//! Reading the cells for the screen: the picture, the minimap, the cell under the pointer, and what is about to change.

use super::Editor;
use crate::base::{Logged, Watch};
use crate::cells::{Point, State, Viewport};
use crate::device::Frame;
use crate::engines::EngineError;
use crate::evolution::simulation::LookAhead;

impl Editor {
    /// What is in view at the present generation.
    pub fn viewport(&self) -> Option<Viewport> {
        let (viewport, now) = (self.viewport?, self.simulation.generation());
        let Some((ship, then)) = self.followed else { return Some(viewport) };
        Some(Viewport { area: ship.carry(viewport.area, then, now, self.simulation.topology()), ..viewport })
    }

    /// Whether the engine's cells are those of [`Editor::now`].
    pub fn has_cells(&self) -> bool {
        self.state.has_cells()
    }

    pub async fn frame(&mut self) -> Option<Frame> {
        self.frame_of(self.viewport()?).await
    }

    pub async fn frame_of(&mut self, viewport: Viewport) -> Option<Frame> {
        self.simulation.sample(viewport).await.or_log("sample the cells")
    }

    pub async fn state_at(&mut self, cell: Point) -> Option<State> {
        Some(self.simulation.snapshot(cell.into()).await.or_log("read a cell")?.get(cell))
    }

    pub async fn begin_look_ahead(&mut self, viewport: Viewport) -> Result<LookAhead, EngineError> {
        let (_, extent) = self.counted_extent().await?;
        Ok(LookAhead::new(&self.simulation, extent, viewport))
    }

    /// Returns whether it got to the end before `watch` was over.
    pub async fn look_ahead(&mut self, work: &mut LookAhead, watch: &mut Watch<'_>) -> Result<bool, EngineError> {
        Box::pin(work.work(&mut self.simulation, watch)).await
    }
}
