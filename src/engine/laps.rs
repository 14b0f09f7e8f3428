//! Notices when a finite grid has come back to cells that it had before, so that a far run can skip whole laps.
//!
//! A lap is the generations from some cells to the same cells again: any multiple of the grid's period.

use super::{Digest, Engine, EngineError, EngineKind, Seconds, Setting};
use crate::brent::Brent;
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
    digest: Digest,
    /// Taken only once a digest has come back, because the grid may be huge.
    cells: Option<Pattern>,
}

/// Looks for a lap. Equal digests only suggest one; the cells are then kept for another lap, to prove it.
pub(super) struct Laps(Brent<Mark>);

impl Laps {
    pub fn starting_at(generation: u64) -> Self {
        Self(Brent::new(generation, 1))
    }

    /// If the cells are exactly those at the mark, moves `engine` on by all the whole laps before `target`, and says
    /// so.
    pub async fn look(&mut self, engine: &mut dyn Engine, target: u64, setting: Setting) -> Result<bool, EngineError> {
        let (generation, Some(digest)) = (engine.generation(), engine.digest().await?) else { return Ok(false) };
        let Some((lap, mark)) = self.0.take_repeat(generation, |mark| mark.digest == digest) else {
            if self.0.is_due(generation) {
                self.0.mark(generation, Mark { digest, cells: None });
            }
            return Ok(false);
        };
        // The proof takes two copies of the cells, and a card may hold more than the host can.
        if engine.kind() == EngineKind::Gpu
            && 2 * engine.extent().await?.most_bytes(setting.rule.planes()) > setting.memory.into()
        {
            return Ok(false);
        }
        let cells = engine.snapshot(Rect::EVERYTHING).await?;
        if mark.cells.as_ref() == Some(&cells) {
            engine.set_generation(target - (target - generation) % lap);
            return Ok(true);
        }
        self.0.mark(generation, Mark { digest, cells: Some(cells) });
        Ok(false)
    }
}
