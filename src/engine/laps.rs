//! Notices when a finite grid has come back to cells that it had before, so that a far run can skip whole laps.

use super::{Digest, Engine, EngineError};
use crate::geometry::Rect;
use crate::pattern::Pattern;

/// Generations between looks: a multiple of every engine's usual depth, and even, as alternating rules need.
pub(super) const BETWEEN_LOOKS: u64 = 1920;

/// With less than this to go, a lap could not be found, proved and skipped.
pub(super) const FAR: u64 = 4 * BETWEEN_LOOKS;

struct Mark {
    generation: u64,
    digest: Digest,
    /// Taken only once a digest has come back, because the grid may be huge.
    cells: Option<Pattern>,
}

/// Brent's method: each look is compared with a mark, which moves on at ever longer intervals.
#[derive(Default)]
pub(super) struct Laps {
    mark: Option<Mark>,
    patience: u64,
}

impl Laps {
    /// If the cells are exactly those at the mark, moves `engine` on by all the whole laps before `target`, and says so.
    pub async fn look(&mut self, engine: &mut dyn Engine, target: u64) -> Result<bool, EngineError> {
        let (generation, Some(digest)) = (engine.generation(), engine.digest().await?) else { return Ok(false) };
        match &self.mark {
            Some(mark) if mark.digest == digest => {
                let (cells, lap) = (engine.snapshot(Rect::EVERYTHING).await?, generation - mark.generation);
                if mark.cells.as_ref() == Some(&cells) {
                    engine.set_generation(target - (target - generation) % lap);
                    return Ok(true);
                }
                self.mark = Some(Mark { generation, digest, cells: Some(cells) });
            }
            Some(mark) if generation - mark.generation < self.patience => {}
            _ => {
                self.mark = Some(Mark { generation, digest, cells: None });
                self.patience = self.patience.saturating_mul(2).max(BETWEEN_LOOKS);
            }
        }
        Ok(false)
    }
}
