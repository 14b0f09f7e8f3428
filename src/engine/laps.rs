//! Notices when a finite grid has come back to cells that it had before, so that a far run can skip whole laps.

use super::{Digest, Engine, EngineError, EngineKind, Seconds, Setting};
use crate::geometry::Rect;
use crate::pattern::Pattern;

/// The least generations between looks: a multiple of every engine's usual depth, and even, as alternating rules need.
const SHORTEST_STRETCH: u64 = 1920;

/// A look leaves a GPU idle for a round trip or two, so it steps for about this long between them.
const GPU_STRETCH_TIME: Seconds = 0.2;
const MOST_DOUBLINGS: u32 = 12;

/// The generations from one look to the next.
#[derive(Default)]
pub(super) struct Stretch {
    doublings_on_gpu: u32,
}

impl Stretch {
    pub fn on(&self, engine: EngineKind) -> u64 {
        SHORTEST_STRETCH << if engine == EngineKind::Gpu { self.doublings_on_gpu } else { 0 }
    }

    /// Whether a lap could be found, proved and skipped within so many generations.
    pub fn is_far(&self, engine: EngineKind, generations: u64) -> bool {
        generations >= 4 * self.on(engine)
    }

    /// Takes the time that the last stretch took.
    pub fn fit(&mut self, engine: EngineKind, time: Seconds) {
        if engine == EngineKind::Gpu {
            let doublings = f64::from(self.doublings_on_gpu) + (GPU_STRETCH_TIME / time).log2().trunc();
            self.doublings_on_gpu = (doublings as u32).min(MOST_DOUBLINGS);
        }
    }
}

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
    pub async fn look(&mut self, engine: &mut dyn Engine, target: u64, setting: Setting) -> Result<bool, EngineError> {
        let (generation, Some(digest)) = (engine.generation(), engine.digest().await?) else { return Ok(false) };
        match &self.mark {
            Some(mark) if mark.digest == digest => {
                // The proof takes two copies of the cells, and a card may hold more than the host can.
                if engine.kind() == EngineKind::Gpu
                    && 2 * engine.extent().await?.most_bytes(setting.rule.planes()) > setting.memory.into()
                {
                    return Ok(false);
                }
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
                self.patience = self.patience.saturating_mul(2).max(SHORTEST_STRETCH);
            }
        }
        Ok(false)
    }
}
