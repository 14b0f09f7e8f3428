//! Keeps enough on the host to get the cells back if the GPU is lost: a copy from time to time, and the edits since.

use std::ops::ControlFlow;
use std::time::Duration;

use async_trait::async_trait;
use web_time::Instant;

use super::gpu::GpuEngine;
use super::{Digest, Edit, Engine, EngineError, EngineKind, KernelId, LaterExtent, Setting, Watch};
use crate::geometry::Rect;
use crate::gpu::Frame;
use crate::pattern::{Blend, Extent, Pattern, Viewport};

/// Between checkpoints there is at least this much stepping, and this many times the cost of the last one.
const LEAST_BETWEEN_CHECKPOINTS: Duration = Duration::from_millis(250);
const CHECKPOINT_RATIO: u32 = 50;

/// What a checkpoint takes for each byte of the field, until one has been timed.
const SECONDS_A_BYTE: f64 = 1e-9;

enum Entry {
    Edit(Edit),
    RunTo(u64),
    SetGeneration(u64),
}

/// The way from no cells to the last ones that the host knows. A soup takes no space in it.
struct Journal {
    entries: Vec<Entry>,
    bytes: u64,
}

impl Journal {
    fn starting_at(generation: u64) -> Self {
        Self { entries: vec![Entry::SetGeneration(generation)], bytes: 0 }
    }

    fn add(&mut self, generation: u64, entry: Entry) {
        let cells = if let Entry::Edit(Edit::Blend(pattern, _)) = &entry { pattern.bytes() } else { 0 };
        self.bytes += cells + 2 * size_of::<Entry>() as u64;
        self.entries.extend([Entry::RunTo(generation), entry]);
    }

    async fn replay(&self, engine: &mut dyn Engine) -> Result<(), EngineError> {
        for entry in &self.entries {
            match *entry {
                Entry::Edit(ref edit) => engine.apply(edit).await?,
                Entry::RunTo(generation) => engine.advance_to(generation, &mut |_| ControlFlow::Continue(())).await?,
                Entry::SetGeneration(generation) => engine.set_generation(generation),
            }
        }
        Ok(())
    }
}

/// The GPU engine, with a way back. The call that finds the device lost fails, and takes the engine back to the last
/// generation that is known. Those cells can then be read, but not stepped or edited.
pub(super) struct Checkpointed {
    setting: Setting,
    engine: GpuEngine,
    /// `None` while the cells are too many for the host's memory.
    journal: Option<Journal>,
    rescued: Option<Box<dyn Engine>>,
    stepping_time: Duration,
    last_cost: Option<Duration>,
}

impl Checkpointed {
    pub fn new(engine: GpuEngine, setting: Setting) -> Self {
        let journal = Some(Journal::starting_at(0));
        Self { setting, engine, journal, rescued: None, stepping_time: Duration::ZERO, last_cost: None }
    }

    /// The engine that has the cells.
    fn holder(&mut self) -> &mut dyn Engine {
        match &mut self.rescued {
            Some(rescued) => rescued.as_mut(),
            None => &mut self.engine,
        }
    }

    /// The bytes that a journal may take. An old one is kept until the next is whole, so there is room for two.
    fn room(&self) -> u64 {
        self.setting.memory.saturating_sub(self.engine.host_bytes()) / 2
    }

    fn record(&mut self, generation: u64, entry: Entry) {
        let room = self.room();
        if let Some(journal) = &mut self.journal {
            journal.add(generation, entry);
        }
        self.journal.take_if(|journal| journal.bytes > room);
    }

    /// Passes `outcome` on, after going back to the last checkpoint if it is the loss of the device.
    async fn guard<T>(&mut self, outcome: Result<T, EngineError>) -> Result<T, EngineError> {
        if let Some(journal) = self.journal.take_if(|_| outcome.is_err() && self.engine.gpu().is_lost()) {
            let mut rescued = super::on_the_cpu(self.setting, &Default::default());
            match journal.replay(rescued.as_mut()).await {
                Ok(()) => {
                    self.engine.reset(0);
                    self.rescued = Some(rescued);
                }
                Err(error) => log::warn!("the GPU's last checkpoint cannot be restored: {error}"),
            }
        }
        outcome
    }

    /// Queues steps, and takes the checkpoints that fall due on the way.
    async fn step(&mut self, target: u64, watch: &mut Watch<'_>) -> Result<(), EngineError> {
        loop {
            let likely_cost = || Duration::from_secs_f64(self.engine.field_bytes() as f64 * SECONDS_A_BYTE);
            let between = LEAST_BETWEEN_CHECKPOINTS.max(CHECKPOINT_RATIO * self.last_cost.unwrap_or_else(likely_cost));
            let (began, time_left, mut is_due) = (Instant::now(), between.saturating_sub(self.stepping_time), false);
            let mut timed_watch = |generation| {
                watch(generation)?;
                is_due = began.elapsed() >= time_left;
                if is_due { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            };
            let setup_before = self.setup_time();
            self.engine.queue_to(target, &mut timed_watch).await?;
            self.stepping_time += began.elapsed().saturating_sub(self.setup_time() - setup_before);
            if !is_due {
                return Ok(());
            } else if self.stepping_time < between {
                continue;
            }
            let (extent, began) = (self.engine.extent().await?, Instant::now());
            if extent.most_bytes(self.setting.rule.planes()) <= self.room().into() {
                self.snapshot(Rect::EVERYTHING).await?;
                self.last_cost = Some(began.elapsed());
                log::debug!("a checkpoint at generation {} took {:?}", self.generation(), began.elapsed());
            }
            self.stepping_time = Duration::ZERO;
        }
    }
}

#[async_trait(?Send)]
impl Engine for Checkpointed {
    fn kind(&self) -> EngineKind {
        EngineKind::Gpu
    }

    fn kernel(&self) -> KernelId {
        self.engine.kernel()
    }

    fn generation(&self) -> u64 {
        self.rescued.as_ref().map_or(self.engine.generation(), |rescued| rescued.generation())
    }

    fn set_generation(&mut self, generation: u64) {
        self.record(self.generation(), Entry::SetGeneration(generation));
        self.holder().set_generation(generation);
    }

    fn reset(&mut self, generation: u64) {
        self.engine.reset(generation);
        (self.journal, self.rescued) = (Some(Journal::starting_at(generation)), None);
        self.stepping_time = Duration::ZERO;
    }

    fn host_bytes(&self) -> u64 {
        let journal = self.journal.as_ref().map_or(0, |journal| journal.bytes);
        self.engine.host_bytes() + journal + self.rescued.as_ref().map_or(0, |rescued| rescued.host_bytes())
    }

    fn set_memory(&mut self, bytes: u64) {
        self.setting.memory = bytes;
        self.engine.set_memory(bytes);
    }

    fn take_cell_updates(&mut self) -> u128 {
        self.engine.take_cell_updates()
    }

    fn setup_time(&self) -> Duration {
        self.engine.setup_time()
    }

    async fn queue_to(&mut self, target: u64, watch: &mut Watch<'_>) -> Result<(), EngineError> {
        let outcome = self.step(target, watch).await;
        self.guard(outcome).await
    }

    async fn advance_to(&mut self, target: u64, watch: &mut Watch<'_>) -> Result<(), EngineError> {
        let stepped = self.step(target, watch).await;
        let began = Instant::now();
        let finished = self.engine.finish().await;
        self.stepping_time += began.elapsed();
        self.guard(finished.and(stepped)).await
    }

    async fn apply(&mut self, edit: &Edit) -> Result<(), EngineError> {
        let outcome = self.engine.apply(edit).await;
        self.guard(outcome).await?;
        self.record(self.generation(), Entry::Edit(edit.clone()));
        Ok(())
    }

    /// The cells are noted first, so that they are the ones to come back if the device is lost on their way up.
    async fn load(&mut self, pattern: &Pattern, generation: u64) -> Result<(), EngineError> {
        self.reset(generation);
        self.record(generation, Entry::Edit(Edit::Blend(pattern.clone(), Blend::Draw)));
        let outcome = self.engine.load(pattern, generation).await;
        let outcome = self.guard(outcome).await;
        if outcome.is_err() && !self.engine.gpu().is_lost() {
            self.reset(generation);
        }
        outcome
    }

    /// All of the cells make a checkpoint, whoever asked for them.
    async fn snapshot(&mut self, area: Rect) -> Result<Pattern, EngineError> {
        let outcome = self.holder().snapshot(area).await;
        let cells = self.guard(outcome).await?;
        if area == Rect::EVERYTHING && self.rescued.is_none() {
            let mut journal = Journal::starting_at(self.generation());
            journal.add(self.generation(), Entry::Edit(Edit::Blend(cells.clone(), Blend::Draw)));
            if journal.bytes <= self.room() {
                (self.journal, self.stepping_time) = (Some(journal), Duration::ZERO);
            }
        }
        Ok(cells)
    }

    async fn extent(&mut self) -> Result<Extent, EngineError> {
        let outcome = self.holder().extent().await;
        self.guard(outcome).await
    }

    async fn extent_later(&mut self) -> Result<LaterExtent, EngineError> {
        let outcome = self.holder().extent_later().await;
        self.guard(outcome).await
    }

    async fn recent_extent(&mut self) -> Result<(u64, Extent), EngineError> {
        let outcome = self.holder().recent_extent().await;
        self.guard(outcome).await
    }

    async fn digest(&mut self) -> Result<Option<Digest>, EngineError> {
        let outcome = self.holder().digest().await;
        self.guard(outcome).await
    }

    async fn sample(&mut self, viewport: Viewport) -> Result<Frame, EngineError> {
        let outcome = self.holder().sample(viewport).await;
        self.guard(outcome).await
    }
}
