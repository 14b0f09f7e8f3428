//! Going on after an engine has failed.
//!
//! A GPU can be lost with all its cells, so while they are on one, the host keeps a replay log: a copy from time to
//! time, and the edits since. After a loss, the log is replayed on the CPU. Under `auto` the run then goes on from
//! there. If the user has named the `gpu` engine, the call fails, and those cells can still be read.

use std::pin::Pin;
use std::time::Duration;

use web_time::Instant;

use super::{CANDIDATES, Driver};
use crate::base::{Logged, Watch, grouped};
use crate::cells::{Pattern, Rect};
use crate::engines::{Edit, EngineError, EngineKind, Options};
use crate::evolution::simulation::replay::{Checkpoint, Log, Moment, Replay, Setup};

impl Driver {
    fn keeps_a_log(&self) -> bool {
        self.engine.kind() == EngineKind::Gpu && !self.options.skips_checkpoints
    }

    fn setup(&self) -> Setup {
        Setup { rule: self.setting.rule, topology: self.setting.topology, engine: EngineKind::Gpu }
    }

    /// The bytes that a log may take. An old one is kept until the next is whole, so there is room for two.
    fn room_for_log(&self) -> u64 {
        self.available_memory().saturating_sub(self.engine.host_bytes()) / 2
    }

    /// Starts a new log from the present `cells`. If they are too many for that, the old log stays.
    pub(super) fn restart_log(&mut self, cells: &Pattern) {
        if !self.keeps_a_log() {
            return;
        }
        let moment = Moment { generation: self.generation(), ..Moment::default() };
        let log = Log::new(Checkpoint { moment, pattern: cells.clone(), soup: None }, self.setup(), u64::MAX);
        if log.bytes() <= self.room_for_log() {
            self.log = Some(log);
            self.cadence.restart(None);
        }
    }

    /// Logs an edit that has just been made.
    pub(super) fn log_edit(&mut self, edit: &Edit) {
        let (generation, setup) = (self.generation(), self.setup());
        let Some(mut log) = self.log.take() else { return };
        log.record(Moment { revision: log.last_revision(), generation }, setup, vec![edit.clone()], None);
        self.log = Some(log).filter(|log| log.bytes() <= self.room_for_log());
    }

    /// A copy of the cells in `area`. A copy of them all also serves as a checkpoint, whoever has asked for it.
    pub(super) async fn copy(&mut self, area: Rect) -> Result<Pattern, EngineError> {
        let cells = self.engine.snapshot(area).await?;
        if area == Rect::EVERYTHING {
            self.restart_log(&cells);
        }
        Ok(cells)
    }

    /// The stepping that is left before the next checkpoint is due.
    pub(super) fn time_to_checkpoint(&mut self) -> Duration {
        let gpu_bytes = self.gpu().map(|gpu| gpu.field_bytes()).filter(|_| self.keeps_a_log());
        gpu_bytes.map_or(Duration::MAX, |bytes| self.cadence.time_left(bytes))
    }

    /// Takes a checkpoint, if the host has room for one.
    pub(super) async fn take_checkpoint(&mut self) -> Result<(), EngineError> {
        let (extent, began, mut cost) = (self.engine.extent().await?, Instant::now(), None);
        if extent.max_bytes(self.setting.rule.bit_planes()) <= self.room_for_log().into() {
            self.copy(Rect::EVERYTHING).await?;
            log::debug!("a checkpoint at generation {} took {:?}", self.generation(), began.elapsed());
            cost = Some(began.elapsed());
        }
        self.cadence.restart(cost);
        Ok(())
    }

    pub(super) fn check_not_lost(&self) -> Result<(), EngineError> {
        self.lost.clone().map_or(Ok(()), |error| Err(error.into()))
    }

    /// If the GPU has been lost, replays the log on the CPU, up to its last edit.
    async fn go_back_if_lost(&mut self) {
        let Some(loss) = self.gpu().and_then(|engine| engine.gpu().check().err()) else { return };
        let Some(log) = self.log.take() else { return };
        // A simulation that starts from a checkpoint keeps room for two copies of it. Those are the log's own room.
        let memory = self.available_memory().saturating_add(2 * log.bytes());
        let options = Options::default().engine(EngineKind::Cpu).memory(memory);
        match Replay::new(&log, log.start_of(log.last_revision()), options).run(&mut Watch::default()).await {
            Ok(Some(replayed)) => {
                self.replace_engine(replayed.driver.engine);
                self.engine.set_memory(self.available_memory());
                self.lost = Some(loss);
            }
            Ok(None) => unreachable!("a default watch lets the work run to its end"),
            Err(error) => log::warn!("the GPU's last checkpoint cannot be restored: {error}"),
        }
    }

    /// Finds a way to go on after `error`, or returns it. After the loss of a GPU, that is from an earlier generation.
    ///
    /// The future is boxed because a replay has a driver of its own, which makes this recursive.
    pub(super) fn recover(
        &mut self,
        error: EngineError,
    ) -> Pin<Box<dyn Future<Output = Result<(), EngineError>> + '_>> {
        Box::pin(async move {
            self.go_back_if_lost().await;
            let goes_on = match error {
                _ if !self.is_auto() => false,
                EngineError::OutOfMemory { .. } if self.drop_caches() => true,
                EngineError::OutOfMemory { .. } | EngineError::EdgeOfPlane | EngineError::Gpu(_) => {
                    self.replace_failed_engine().await?
                }
                _ => false,
            };
            if goes_on { Ok(()) } else { Err(error) }
        })
    }

    /// Returns whether another engine has taken the cells.
    async fn replace_failed_engine(&mut self) -> Result<bool, EngineError> {
        let Some(cells) = self.all_cells().await.or_log("fetch the cells from the engine that failed") else {
            return Ok(false);
        };
        let failed = self.kind();
        let is_lost = failed == EngineKind::Gpu && self.options.gpu.take_if(|gpu| gpu.is_lost()).is_some();
        match is_lost {
            true if self.gpu_losses.add() => self.race.note_lost_gpu(),
            true => self.race.withdraw(failed),
            false => self.race.suspend(failed),
        }
        // The GPU is a successor only to itself, on a device that is opened again.
        let is_successor = |&kind: &EngineKind| self.race.is_eligible(kind) && (kind != EngineKind::Gpu || is_lost);
        let successors = Vec::from_iter(CANDIDATES.into_iter().filter(is_successor));
        let has_moved = !successors.is_empty() && self.drop_engine_and_hand_over(&successors, &cells).await?;
        if has_moved && is_lost {
            let (generation, engine) = (grouped(self.generation()), self.kind());
            log::warn!(
                "the GPU was lost; going on from the checkpoint at generation {generation}, on the {engine} engine"
            );
        }
        Ok(has_moved)
    }

    /// A copy of all the cells, unless they are on a GPU and too many for the host.
    async fn all_cells(&mut self) -> Result<Pattern, EngineError> {
        if self.kind() == EngineKind::Gpu {
            let bytes = self.engine.extent().await?.max_bytes(self.setting.rule.bit_planes());
            self.setting.check_memory(EngineKind::Cpu, bytes)?;
        }
        self.copy(Rect::EVERYTHING).await
    }
}
