//! The GPU engine: compute shaders step bit-packed textures, and the cells stay on the card.

mod circuit;
mod edit;
mod field;
mod inspect;
mod kernel;
mod pipelines;
mod sleep;
mod source;
mod tuner;

use std::time::Duration;

use async_trait::async_trait;
use web_time::Instant;

pub(crate) use field::{Border, SheetLimits};
pub(crate) use kernel::Kernel;

use super::{Digest, Edit, Engine, EngineError, EngineKind, Setting, Watch};
use crate::geometry::Rect;
use crate::gpu::{Frame, Gpu, GpuError, Submission};
use crate::pattern::tile::Tile;
use crate::pattern::{Blend, Extent, Pattern, Tally, Viewport};
use field::Field;
use inspect::{HIGHEST_SAMPLE_LEVEL, Survey};
use pipelines::Pipelines;
use tuner::Tuner;

/// A submission takes about this long, so that a window on the same GPU gets its frames in between.
const SUBMISSION_TIME: Duration = Duration::from_millis(6);
const MOST_DISPATCHES: u64 = 512;

/// On the plane, the field keeps at least this much room around the cells.
const LEAST_ROOM: u32 = 64;

/// The shaders count cells in signed 32-bit numbers.
const LONGEST_SIDE: u64 = 2_100_000_000;

/// Settings for benchmarks and tests.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Plan {
    pub kernel: KernelChoice,
    /// Lower than the adapter's own.
    pub limits: Option<SheetLimits>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum KernelChoice {
    /// Time other kernels as a long run goes on.
    #[default]
    AsWorkRepays,
    /// Time them all before the first step.
    Fastest,
    Fixed(Kernel),
}

pub(super) struct GpuEngine {
    setting: Setting,
    pipelines: Pipelines,
    tuner: Tuner,
    limits: SheetLimits,
    /// `None` while there are no cells.
    field: Option<Field>,
    generation: u64,
    /// The field's totals, if it has not changed since they were taken.
    survey: Option<Survey>,
    /// Until this generation, no cell can leave the field.
    safe_until: u64,
    generations_per_submission: u64,
}

impl GpuEngine {
    pub async fn new(gpu: Gpu, setting: Setting, plan: Plan) -> Result<Self, EngineError> {
        if !gpu.can_compute {
            return Err(GpuError::NoAdapter.into());
        }
        let limits = plan.limits.unwrap_or_else(|| SheetLimits::of(&gpu));
        if !setting.topology.is_plane() {
            setting.check_memory(EngineKind::Gpu, limits.bytes_for(setting.topology.area(), setting.rule.planes()))?;
        }
        let pipelines = Pipelines::new(gpu, setting.rule, Border::of(setting.topology));
        let tuner = Tuner::new(&pipelines, plan);
        Ok(Self {
            setting,
            pipelines,
            tuner,
            limits,
            field: None,
            generation: 0,
            survey: None,
            safe_until: 0,
            generations_per_submission: 1,
        })
    }

    async fn survey(&mut self) -> Result<Survey, GpuError> {
        if let (None, Some(field)) = (self.survey, &self.field) {
            self.survey = Some(field.survey(&self.pipelines).await?);
        }
        Ok(self.survey.unwrap_or_default())
    }

    /// Moves the cells to a field that covers `cells` with room to spare, or with little if memory is short.
    async fn regrow(&mut self, cells: Rect) -> Result<(), EngineError> {
        let origin = self.setting.origin();
        let bytes_for = |area| self.limits.bytes_for(area, self.setting.rule.planes());
        let around = |room: u32| {
            let tiles = cells.grown(room).translated(-origin.x, -origin.y).in_blocks_of(Tile::SIZE);
            let area = Rect::new(tiles.x * 64, tiles.y * 64, tiles.width * 64, tiles.height * 64)
                .translated(origin.x, origin.y);
            let is_too_long = area.width.max(area.height) > LONGEST_SIDE;
            let both = bytes_for(area).saturating_add(self.field.as_ref().map_or(0, |old| bytes_for(old.area)));
            self.setting.check_memory(EngineKind::Gpu, if is_too_long { both.max(1 << 64) } else { both })?;
            if Rect::EVERYTHING.encloses(area) { Ok(area) } else { Err(EngineError::EdgeOfPlane) }
        };
        let ample = (cells.width.min(cells.height) / 16).clamp(256, 4096) as u32;
        let mut field =
            Field::new(&self.pipelines, around(ample).or_else(|_| around(LEAST_ROOM))?, self.limits).await?;
        if let Some(old) = &self.field {
            self.pipelines.gpu.run(field.copy_from(&self.pipelines, old)).await?;
        }
        (self.field, self.generations_per_submission) = (Some(field), 1);
        Ok(())
    }

    /// Finds how long the cells are safe on the plane, growing the field if that is not long.
    async fn make_room(&mut self) -> Result<(), EngineError> {
        let Some(cells) = self.survey().await?.extent.bounds else {
            self.field = None;
            return Ok(());
        };
        let room = |field: &Option<Field>| {
            let area = field.as_ref().map_or(cells, |field| field.area);
            (cells.x - area.x)
                .min(cells.y - area.y)
                .min(area.right() - cells.right())
                .min(area.bottom() - cells.bottom()) as u64
        };
        if room(&self.field) < LEAST_ROOM.into() {
            self.regrow(cells).await?;
        }
        self.safe_until = self.generation.saturating_add(room(&self.field));
        Ok(())
    }

    /// Submits some of the way to `target`.
    async fn submit_steps(&mut self, target: u64) -> Result<Option<Submission>, EngineError> {
        let is_open = self.pipelines.border == Border::Open;
        let depth = u64::from(self.tuner.best().depth);
        if is_open && self.safe_until < target.min(self.generation.saturating_add(depth)) {
            self.make_room().await?;
        }
        let Some(field) = &mut self.field else {
            self.generation = target;
            return Ok(None);
        };
        // Strip kernels start from an even generation of an alternating rule.
        let wanted =
            if self.setting.rule.alternates() && self.generation % 2 == 1 { 1 } else { target - self.generation };
        let stepper = self.tuner.stepper(&self.pipelines, wanted, field.area.area()).await?;
        let depth = u64::from(stepper.kernel.depth);
        let allowed = wanted.min(if is_open { self.safe_until - self.generation } else { u64::MAX });
        let dispatches = (self.generations_per_submission.min(allowed) / depth).clamp(1, MOST_DISPATCHES);
        let commands = field.step(&self.pipelines, &stepper, self.tuner.lanes, self.generation, dispatches);
        (self.generation, self.survey) = (self.generation + dispatches * depth, None);
        Ok(Some(self.pipelines.gpu.submit(commands)))
    }
}

#[async_trait(?Send)]
impl Engine for GpuEngine {
    fn kind(&self) -> EngineKind {
        EngineKind::Gpu
    }

    fn kernel(&self) -> String {
        self.tuner.best().to_string()
    }

    fn generation(&self) -> u64 {
        self.generation
    }

    fn set_generation(&mut self, generation: u64) {
        (self.generation, self.safe_until) = (generation, 0);
    }

    fn reset(&mut self, generation: u64) {
        (self.field, self.generation, self.survey, self.safe_until) = (None, generation, None, 0);
    }

    /// Keeps one submission queued behind the one that is running, so that the GPU never waits for the host.
    async fn advance_to(&mut self, target: u64, watch: &mut Watch<'_>) -> Result<(), EngineError> {
        let gpu = self.pipelines.gpu.clone();
        let mut running = None;
        while self.generation < target && watch(self.generation).is_continue() {
            if let Some(field) = self.field.as_mut().filter(|_| self.tuner.is_due()) {
                self.tuner.time_next(&self.pipelines, field).await?;
                continue;
            }
            let (began, first) = (Instant::now(), self.generation);
            let queued = self.submit_steps(target).await?;
            if let Some(earlier) = std::mem::replace(&mut running, queued) {
                gpu.wait(earlier).await?;
                let (time, done) = (began.elapsed(), self.generation - first);
                self.tuner.add_stepping_time(time.min(Duration::from_millis(200)));
                let fitting = done as f64 * SUBMISSION_TIME.div_duration_f64(time).min(1.5);
                self.generations_per_submission = fitting.ceil() as u64;
            }
        }
        if let Some(last) = running {
            let began = Instant::now();
            gpu.wait(last).await?;
            self.tuner.add_stepping_time(began.elapsed());
        }
        Ok(())
    }

    async fn apply(&mut self, edit: &Edit) -> Result<(), EngineError> {
        let Some(area) = edit.area() else { return Ok(()) };
        let adds_cells = !matches!(edit, Edit::Clear(_) | Edit::Blend(_, Blend::Erase));
        if adds_cells && !self.field.as_ref().is_some_and(|field| field.area.encloses(area)) {
            if self.setting.topology.is_plane() {
                let cells = self.survey().await?.extent.bounds;
                self.regrow(cells.map_or(area, |cells| cells.union(area))).await?;
            } else {
                self.field = Some(Field::new(&self.pipelines, self.setting.topology.area(), self.limits).await?);
            }
        }
        (self.survey, self.safe_until) = (None, 0);
        // All that slept now wakes, so submissions that were quick may not be.
        self.generations_per_submission = self.generations_per_submission.min(field::MARGIN.into());
        match (&mut self.field, edit) {
            (None, _) => {}
            (Some(field), Edit::Blend(pattern, blend)) => {
                field.apply(&self.pipelines, &Edit::Blend(pattern.within(field.area), *blend)).await?
            }
            (Some(field), _) => field.apply(&self.pipelines, edit).await?,
        }
        Ok(())
    }

    async fn snapshot(&mut self, area: Rect) -> Result<Pattern, EngineError> {
        match &self.field {
            Some(field) => Ok(field.snapshot(&self.pipelines, area).await?),
            None => Ok(Pattern::default()),
        }
    }

    async fn extent(&mut self) -> Result<Extent, EngineError> {
        Ok(self.survey().await?.extent)
    }

    async fn digest(&mut self) -> Result<Option<Digest>, EngineError> {
        Ok(Some(Digest { engine: self.kind(), hash: self.survey().await?.digest }))
    }

    async fn sample(&mut self, viewport: Viewport) -> Result<Frame, EngineError> {
        if let Some(field) = self.field.as_ref().filter(|_| viewport.level <= HIGHEST_SAMPLE_LEVEL)
            && let Some(frame) = field.sample(&self.pipelines, viewport).await?
        {
            return Ok(frame);
        }
        // From so far away, the whole field is a dot.
        let mut tally = Tally::new(viewport.raster(self.setting.origin().into()));
        if let Extent { population, bounds: Some(bounds) } = self.extent().await?
            && viewport.level > HIGHEST_SAMPLE_LEVEL
        {
            tally.add_square(bounds.centre().into(), population);
        }
        Ok(Frame::Host(tally.finish()))
    }
}

#[cfg(test)]
mod tests;
