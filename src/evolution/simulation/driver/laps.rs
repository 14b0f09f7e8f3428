//! Notices when a finite grid has come back to cells that it had before, so that a long run can skip whole laps.
//!
//! A *lap* is the generations from some cells to the same cells again, which is any multiple of the grid's period. The
//! run pauses at intervals to look at a digest of the cells, and Brent's algorithm picks the earlier digest to compare
//! it with. Equal digests only suggest a lap. The cells are then copied, and compared after one more lap, to prove it.

use web_time::Instant;

use super::{Driver, Wait};
use crate::base::{Brent, Watch};
use crate::cells::{Pattern, Rect};
use crate::engines::{Digest, EngineError, EngineKind, Seconds};

/// The fewest generations between looks. It is a multiple of every engine's usual depth, and it is even, as a rule that
/// alternates needs.
const MIN_INTERVAL: u64 = 1920;

/// A look leaves a GPU idle for a round trip or two, so its interval is doubled until it takes about this long.
const GPU_INTERVAL_TIME: Seconds = 0.2;
const MAX_DOUBLINGS: u32 = 12;

/// The generations from one look to the next.
#[derive(Default)]
pub(super) struct LookInterval {
    doublings_on_gpu: u32,
}

impl LookInterval {
    fn on(&self, engine: EngineKind) -> u64 {
        MIN_INTERVAL << if engine == EngineKind::Gpu { self.doublings_on_gpu } else { 0 }
    }

    /// Takes the time that the last interval took.
    fn adjust(&mut self, engine: EngineKind, time: Seconds) {
        if engine == EngineKind::Gpu {
            let doublings = f64::from(self.doublings_on_gpu) + (GPU_INTERVAL_TIME / time).log2().trunc();
            self.doublings_on_gpu = (doublings as u32).min(MAX_DOUBLINGS);
        }
    }
}

/// An earlier generation, to compare later ones with.
struct Mark {
    digest: Digest,
    /// They are copied only once a digest has repeated, because the grid may be huge.
    cells: Option<Pattern>,
}

impl Driver {
    /// Steps towards `target` until it has skipped all the whole laps before that, or too little is left to find one.
    pub(super) async fn skip_laps(&mut self, target: u64, watch: &mut Watch<'_>) -> Result<(), EngineError> {
        let mut marks = Brent::new(self.generation(), 1);
        // It takes at least four looks to find a lap, to prove it and to skip it.
        while target.saturating_sub(self.generation()) >= 4 * self.look_interval.on(self.kind()) {
            let (began, stop) = (Instant::now(), self.generation() + self.look_interval.on(self.kind()));
            self.run(stop, target, Wait::UntilDone, watch).await?;
            if self.generation() < stop {
                break;
            }
            self.look_interval.adjust(self.kind(), began.elapsed().as_secs_f64());
            match self.look(&mut marks, target).await {
                Ok(true) => break,
                Ok(false) => {}
                Err(error) => {
                    self.recover(error).await?;
                    // The run may have gone back to before the mark.
                    marks = Brent::new(self.generation(), 1);
                }
            }
        }
        Ok(())
    }

    /// If the cells are exactly those at the mark, skips all the whole laps before `target`, and returns true.
    async fn look(&mut self, marks: &mut Brent<Mark>, target: u64) -> Result<bool, EngineError> {
        let (generation, digest) = (self.generation(), self.engine.digest().await?);
        let Some((lap, mark)) = marks.take_repeat(generation, |mark| mark.digest == digest) else {
            if marks.is_due(generation) {
                marks.mark(generation, Mark { digest, cells: None });
            }
            return Ok(false);
        };
        // The proof takes two copies of the cells, and a GPU may hold more than the host can.
        if self.kind() == EngineKind::Gpu
            && 2 * self.engine.extent().await?.max_bytes(self.setting.rule.bit_planes()) > self.setting.memory.into()
        {
            return Ok(false);
        }
        let cells = self.copy(Rect::EVERYTHING).await?;
        if mark.cells.as_ref() != Some(&cells) {
            marks.mark(generation, Mark { digest, cells: Some(cells) });
            return Ok(false);
        }
        self.engine.set_generation(target - (target - generation) % lap);
        // Replaying the old log would step through all that has been skipped.
        self.log = None;
        self.restart_log(&cells);
        Ok(true)
    }
}
