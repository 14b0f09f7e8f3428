//! The `auto` engine, which finds the fastest of the others by timing them on the run itself.
//!
//! One engine holds the cells at a time. The *leader* is the one that has been fastest so far, and does most of the
//! work, in time slices. Between two slices, another engine, a *rival*, may get a *trial*: the cells are handed over to
//! it, and it steps them for a slice of its own. If it did more generations a second, it is the new leader. If not, it
//! hands them back. Either way its generations count, so nothing is computed twice.
//!
//! ```text
//! time →   │ cpu │ cpu │ hashlife │   cpu   │ hashlife │   hashlife   │    hashlife    │
//!                        a trial,             a trial,
//!                        lost                 won
//! ```
//!
//! [`race`] makes the decisions. This file carries them out, shares the host's memory among the engines, and finds
//! another engine when one fails.

mod race;

use std::ops::ControlFlow;

use async_trait::async_trait;
use web_time::Instant;

use super::cpu::Cpu;
use super::laps::{Laps, Stretch};
use super::{Digest, Edit, Engine, EngineError, EngineKind, KernelId, LaterExtent, Options, Setting, Watch};
use crate::geometry::Rect;
use crate::gpu::{Class, Frame, Gpu, GpuError};
use crate::logged::Logged;
use crate::numbers::grouped;
use crate::pattern::{Extent, Pattern, Viewport};
use race::{Decision, Offer, Race, Spread};

/// A soup of this many cells is made on the GPU, if there is one. With one already open, there is no start-up to earn
/// back.
const GPU_SIZED: u128 = 1 << 26;
const OPEN_GPU_SIZED: u128 = 1 << 20;

/// A pattern that spreads over more blocks than this starts on HashLife, unless it is dense.
const MANY_BLOCKS: u128 = 64;

/// A block of ash has about 3,000 cells, and a block of circuitry or of gliders far fewer.
const DENSE_BLOCK: u128 = 2048;

pub(super) struct Auto {
    setting: Setting,
    options: Options,
    engine: Box<dyn Engine>,
    /// Engines that are not running and have no cells, but are worth keeping:
    /// HashLife for its cache, and the GPU for its kernels and tuning.
    resting: Vec<Box<dyn Engine>>,
    race: Race,
    stretch: Stretch,
    has_lost_a_gpu: bool,
    /// Where the run ends, if that is beyond the present step.
    end_of_run: u64,
    cell_updates: u128,
}

impl Auto {
    pub async fn new(setting: Setting, options: Options) -> Result<Self, EngineError> {
        if options.adapter.is_some() && !options.has_device() {
            // A name that matches nothing is a mistake, even if no GPU would ever have been tried.
            crate::gpu::registry::find(options.adapter.as_deref())?;
        }
        let kinds = [EngineKind::Gpu, EngineKind::Cpu, EngineKind::HashLife];
        let race = Race::new(kinds.into_iter().filter(|kind| kind.supports(setting.rule, setting.topology).is_ok()));
        let engine = super::on_the_cpu(setting, &options);
        Ok(Self {
            setting,
            options,
            engine,
            resting: Vec::new(),
            race,
            stretch: Stretch::default(),
            has_lost_a_gpu: false,
            end_of_run: 0,
            cell_updates: 0,
        })
    }

    /// Whether `kind` is still in the race. For the GPU, this opens the device, and leaves the engine out for good if
    /// there is none or it is a software adapter, which is slower than the `cpu` engine.
    async fn can_start(&mut self, kind: EngineKind) -> bool {
        if kind == EngineKind::Gpu && self.race.is_in(kind) {
            let opened = self.options.open_gpu().await;
            match (&opened, &self.options.adapter) {
                (Err(GpuError::NoAdapter), _) => log::debug!("there is no GPU adapter"),
                (Err(error), _) => log::warn!("not using the GPU: {error}"),
                (Ok(gpu), Some(_)) if gpu.is_software() && !gpu.has_window => {
                    log::warn!("{} is a software adapter, which only the gpu engine uses", gpu.info.name);
                }
                _ => {}
            }
            self.options.gpu = opened.ok().filter(Gpu::is_worth_using);
            if self.options.gpu.is_none() {
                self.race.withdraw(kind);
            }
        }
        self.race.is_in(kind)
    }

    /// The host's memory that the resting engines leave.
    fn free_memory(&self) -> u64 {
        self.setting.memory.saturating_sub(self.resting.iter().map(|engine| engine.host_bytes()).sum())
    }

    /// An engine with no cells.
    async fn start(&mut self, kind: EngineKind) -> Result<Box<dyn Engine>, EngineError> {
        match self.resting.iter().position(|engine| engine.kind() == kind) {
            Some(index) => Ok(self.resting.remove(index)),
            None => super::start(kind, self.setting, &self.options).await,
        }
    }

    /// Empties an engine, and keeps it if it holds something that would be slow to make again: a cache, or kernels.
    fn rest(&mut self, mut engine: Box<dyn Engine>) {
        engine.reset(0);
        match engine.kind() {
            EngineKind::HashLife => self.resting.push(engine),
            EngineKind::Gpu if self.options.gpu.as_ref().is_some_and(Gpu::is_worth_using) => self.resting.push(engine),
            _ => {}
        }
        self.engine.set_memory(self.free_memory());
    }

    /// Frees the resting engines' memory, and returns whether they had any.
    fn drop_caches(&mut self) -> bool {
        let had_any = self.free_memory() < self.setting.memory;
        self.resting.retain(|engine| engine.host_bytes() == 0);
        self.engine.set_memory(self.setting.memory);
        had_any
    }

    /// Moves the running engine's `cells` to another. If that cannot take them, they stay where they are.
    async fn hand_over(&mut self, kind: EngineKind, cells: &Pattern) -> bool {
        loop {
            let Err(error) = self.try_hand_over(kind, cells).await else { return true };
            log::debug!("{kind} cannot take the cells: {error}");
            match error {
                EngineError::OutOfMemory { .. } if self.drop_caches() => continue,
                // It stays in the race: it might hold them if the running engine did not take part of the budget.
                EngineError::OutOfMemory { .. } if self.engine.host_bytes() > 0 => return false,
                EngineError::Gpu(GpuError::Failed(_)) => log::warn!("not using the GPU: {error}"),
                _ => {}
            }
            self.race.set_aside(kind);
            return false;
        }
    }

    async fn try_hand_over(&mut self, kind: EngineKind, cells: &Pattern) -> Result<(), EngineError> {
        let mut next = self.start(kind).await?;
        next.set_memory(self.free_memory().saturating_sub(self.engine.host_bytes()));
        if let Err(error) = next.load(cells, self.engine.generation()).await {
            // The GPU's kernels are worth keeping. The part of a tree that HashLife built is not.
            if kind == EngineKind::Gpu {
                self.rest(next);
            }
            return Err(error);
        }
        log::debug!("generation {}: {} hands over to {kind}", next.generation(), self.engine.kind());
        let old = std::mem::replace(&mut self.engine, next);
        self.rest(old);
        self.race.restart_slice();
        Ok(())
    }

    /// All the cells. Those on a card may be too many for the host.
    async fn cells(&mut self) -> Result<Pattern, EngineError> {
        if self.kind() == EngineKind::Gpu {
            let bytes = self.engine.extent().await?.most_bytes(self.setting.rule.planes());
            self.setting.check_memory(EngineKind::Cpu, bytes)?;
        }
        self.engine.snapshot(Rect::EVERYTHING).await
    }

    /// Finds a way to go on after `error`, or returns it. After the loss of a GPU, that is from an earlier generation.
    async fn recover(&mut self, error: EngineError) -> Result<(), EngineError> {
        let (failed, is_full) = (self.kind(), matches!(error, EngineError::OutOfMemory { .. }));
        if !is_full && !matches!(error, EngineError::EdgeOfPlane | EngineError::Gpu(_)) {
            return Err(error);
        }
        if is_full && self.drop_caches() {
            return Ok(());
        }
        let Some(cells) = self.cells().await.or_log("fetch the cells from the engine that failed") else {
            return Err(error);
        };
        let is_lost = failed == EngineKind::Gpu && self.options.gpu.take_if(|gpu| gpu.is_lost()).is_some();
        match is_lost {
            // It is opened again, once.
            true if std::mem::replace(&mut self.has_lost_a_gpu, true) => self.race.withdraw(failed),
            true => self.race.is_gpu_warm = false,
            false => self.race.set_aside(failed),
        }
        let mut successors = vec![EngineKind::Gpu, EngineKind::Cpu, EngineKind::HashLife];
        successors.retain(|&kind| self.race.is_in(kind) && (kind != EngineKind::Gpu || is_lost));
        if successors.is_empty() || !self.move_on(&successors, &cells).await? {
            return Err(error);
        }
        if is_lost {
            let (generation, engine) = (grouped(self.generation()), self.kind());
            log::warn!(
                "the GPU was lost; going on from the checkpoint at generation {generation}, on the {engine} engine"
            );
        }
        Ok(())
    }

    /// Hands `cells` to the first of `successors` that can take them, and returns whether any could.
    async fn move_on(&mut self, successors: &[EngineKind], cells: &Pattern) -> Result<bool, EngineError> {
        // The running engine may have filled the budget, so it is dropped before its successor is loaded. One on a
        // discrete card holds none of the host's memory, and can stay.
        let (failed, generation) = (self.kind(), self.generation());
        let is_card = |gpu: &Gpu| failed == EngineKind::Gpu && gpu.class == Class::Discrete;
        let makes_way = !self.options.gpu.as_ref().is_some_and(is_card);
        if makes_way {
            self.engine = super::on_the_cpu(self.setting, &self.options);
            self.engine.reset(generation);
        }
        for &kind in successors {
            if self.can_start(kind).await && self.hand_over(kind, cells).await {
                return Ok(true);
            }
        }
        if makes_way {
            // The cells must stay readable, even if that takes a little more than the budget.
            self.engine = self.start(if failed == EngineKind::HashLife { failed } else { EngineKind::Cpu }).await?;
            self.engine.set_memory(u64::MAX);
            self.engine.load(cells, generation).await?;
            self.engine.set_memory(self.free_memory());
        }
        Ok(false)
    }

    /// Steps as far as `stop`, on the way to `target`. With `must_finish`, no work is left queued on a GPU.
    async fn run(
        &mut self,
        stop: u64,
        target: u64,
        must_finish: bool,
        watch: &mut Watch<'_>,
    ) -> Result<(), EngineError> {
        loop {
            let outcome = async {
                let mut goes_on = true;
                while goes_on && self.generation() < stop {
                    if self.race.time_left_in_slice(self.kind()) <= 0.0 {
                        self.judge(target.max(self.end_of_run) - self.generation()).await?;
                    }
                    goes_on = self.take_slice(stop, watch).await?;
                }
                if must_finish { self.finish().await } else { Ok(()) }
            };
            match outcome.await {
                Ok(()) => return Ok(()),
                Err(error) => self.recover(error).await?,
            }
        }
    }

    /// Waits for the work that is queued, which belongs to the present slice.
    async fn finish(&mut self) -> Result<(), EngineError> {
        let began = Instant::now();
        self.engine.advance_to(self.engine.generation(), &mut |_| ControlFlow::Continue(())).await?;
        self.race.record(0, began.elapsed().as_secs_f64());
        Ok(())
    }

    /// Steps until the slice ends, or `stop`. Returns false if `watch` has stopped the run.
    async fn take_slice(&mut self, stop: u64, watch: &mut Watch<'_>) -> Result<bool, EngineError> {
        let (began, first, setup_before, mut goes_on) =
            (Instant::now(), self.generation(), self.engine.setup_time(), true);
        let (time_left, grace) = (self.race.time_left_in_slice(self.kind()), self.race.grace(self.kind()));
        let (mut last_seen, mut is_over) = (first, false);
        let mut timed_watch = |generation: u64| {
            goes_on &= watch(generation).is_continue();
            let overrun = began.elapsed().as_secs_f64() - time_left;
            is_over |= overrun >= if std::mem::replace(&mut last_seen, generation) < generation { 0.0 } else { grace };
            if is_over || !goes_on { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        self.engine.queue_to(stop, &mut timed_watch).await?;
        self.cell_updates += self.engine.take_cell_updates();
        let time = began.elapsed().saturating_sub(self.engine.setup_time() - setup_before);
        self.race.record(self.generation() - first, time.as_secs_f64());
        self.race.is_gpu_warm |= self.kind() == EngineKind::Gpu;
        Ok(goes_on)
    }

    /// Ends a slice, and gives the cells to whoever has the next.
    async fn judge(&mut self, remaining: u64) -> Result<(), EngineError> {
        // A rival on a GPU is judged on the work that it has finished, not on what it has queued.
        if self.race.is_on_trial() {
            self.finish().await?;
        }
        match self.race.end_slice(self.kind(), remaining) {
            Decision::HandBack(leader) => {
                let cells = self.engine.snapshot(Rect::EVERYTHING).await?;
                if !self.hand_over(leader, &cells).await && self.race.is_in(leader) {
                    self.move_on(&[leader], &cells).await?;
                }
            }
            Decision::Offer(offers) => {
                for offer in offers {
                    if self.take_up(offer).await? {
                        break;
                    }
                }
            }
        }
        Ok(())
    }

    /// Starts the trial that is on offer, if the rival has a chance, and returns whether it has. The chance is judged
    /// twice: on the population and bounds, which are cheap, and then on a copy of the cells.
    async fn take_up(&mut self, offer: Offer) -> Result<bool, EngineError> {
        let mut began = Instant::now();
        let (_, extent @ Extent { population, bounds }) = self.engine.recent_extent().await?;
        let Some(bounds) = bounds.filter(|_| self.race.repays_moving(offer, population.total)) else {
            return Ok(false);
        };
        let field = if self.setting.topology.is_plane() { bounds } else { self.setting.topology.area() };
        self.race.spread = Spread { cells: field.area(), blocks: 0 };
        let free = self.free_memory().saturating_sub(self.engine.host_bytes());
        let can_copy = self.kind() != EngineKind::Gpu || extent.most_bytes(self.setting.rule.planes()) <= free.into();
        let opening = Instant::now();
        if can_copy && self.race.has_a_chance(offer) && self.can_start(offer.rival).await {
            began += opening.elapsed();
            let cells = self.engine.snapshot(Rect::EVERYTHING).await?;
            self.race.spread.blocks = Cpu::blocks_for(&cells);
            let (looking, is_cold) = (began.elapsed(), offer.rival == EngineKind::Gpu && !self.race.is_gpu_warm);
            if self.race.has_a_chance(offer) && self.hand_over(offer.rival, &cells).await {
                // A GPU's first upload waits for shaders to be compiled. It is otherwise about as long as the download.
                self.race.begin_trial(offer, if is_cold { 2 * looking } else { began.elapsed() }.as_secs_f64());
                return Ok(true);
            }
        }
        self.race.decline(offer);
        Ok(false)
    }

    /// The engine that a large edit calls for at once.
    fn suited_to(&mut self, edit: &Edit) -> Option<EngineKind> {
        let gpu_sized = if self.options.has_device() { OPEN_GPU_SIZED } else { GPU_SIZED };
        let (cells, blocks) = match edit {
            Edit::Clear(_) => return None,
            Edit::Soup(soup) => return (soup.area().area() >= gpu_sized).then_some(EngineKind::Gpu),
            Edit::Blend(pattern, _) => (pattern.population(), Cpu::blocks_for(pattern)),
        };
        self.race.spread = Spread { cells: edit.area()?.area(), blocks };
        let is_dense = cells / blocks.max(1) > DENSE_BLOCK && blocks < 1 << 16;
        (blocks > MANY_BLOCKS && !is_dense).then_some(EngineKind::HashLife)
    }

    /// Does something at the present generation, on another engine if this one fails. If all do, the first error is
    /// returned.
    async fn attempt<T>(
        &mut self,
        action: impl AsyncFn(&mut dyn Engine) -> Result<T, EngineError>,
    ) -> Result<T, EngineError> {
        let (generation, mut first_error) = (self.generation(), None);
        loop {
            let error = match action(&mut *self.engine).await {
                Ok(outcome) => return Ok(outcome),
                Err(error) => error,
            };
            let first = first_error.get_or_insert(error.clone()).clone();
            self.recover(error).await.or_log("go on with another engine").ok_or(first)?;
            self.run(generation, generation, true, &mut |_| ControlFlow::Continue(())).await?;
        }
    }

    /// On a finite grid, a long way is stepped in stretches, with a look for a lap after each.
    async fn go(&mut self, target: u64, must_finish: bool, watch: &mut Watch<'_>) -> Result<(), EngineError> {
        let mut laps = Laps::starting_at(self.generation());
        let is_finite = self.setting.topology.size().is_some();
        while is_finite && self.stretch.is_far(self.kind(), target.saturating_sub(self.generation())) {
            let (began, stop) = (Instant::now(), self.generation() + self.stretch.on(self.kind()));
            self.run(stop, target, true, watch).await?;
            if self.generation() < stop {
                return Ok(());
            }
            self.stretch.fit(self.kind(), began.elapsed().as_secs_f64());
            match laps.look(&mut *self.engine, target, self.setting).await {
                Ok(true) => break,
                Ok(false) => {}
                Err(error) => {
                    self.recover(error).await?;
                    // The run may have gone back to before the mark.
                    laps = Laps::starting_at(self.generation());
                }
            }
        }
        self.run(target, target, must_finish, watch).await
    }
}

#[async_trait(?Send)]
impl Engine for Auto {
    fn kind(&self) -> EngineKind {
        self.engine.kind()
    }

    fn kernel(&self) -> KernelId {
        self.engine.kernel()
    }

    fn generation(&self) -> u64 {
        self.engine.generation()
    }

    fn set_generation(&mut self, generation: u64) {
        self.engine.set_generation(generation);
    }

    fn reset(&mut self, generation: u64) {
        self.engine.reset(generation);
    }

    fn host_bytes(&self) -> u64 {
        self.resting.iter().chain([&self.engine]).map(|engine| engine.host_bytes()).sum()
    }

    fn take_cell_updates(&mut self) -> u128 {
        std::mem::take(&mut self.cell_updates)
    }

    fn set_memory(&mut self, bytes: u64) {
        self.setting.memory = bytes;
        self.engine.set_memory(self.free_memory());
    }

    fn expect_run_to(&mut self, generation: u64) {
        self.end_of_run = generation;
    }

    async fn advance_to(&mut self, target: u64, watch: &mut Watch<'_>) -> Result<(), EngineError> {
        self.go(target, true, watch).await
    }

    async fn queue_to(&mut self, target: u64, watch: &mut Watch<'_>) -> Result<(), EngineError> {
        self.go(target, false, watch).await
    }

    async fn apply(&mut self, edit: &Edit) -> Result<(), EngineError> {
        self.race.readmit_all();
        if let Some(kind) = self.suited_to(edit).filter(|&kind| kind != self.kind())
            && self.can_start(kind).await
        {
            let cells = self.snapshot(Rect::EVERYTHING).await?;
            self.hand_over(kind, &cells).await;
        }
        self.attempt(async |engine| engine.apply(edit).await).await
    }

    async fn snapshot(&mut self, area: Rect) -> Result<Pattern, EngineError> {
        self.attempt(async |engine| engine.snapshot(area).await).await
    }

    async fn extent(&mut self) -> Result<Extent, EngineError> {
        self.attempt(async |engine| engine.extent().await).await
    }

    /// After a failure it stays at the generation that it went back to, since earlier counts may be lost as well.
    async fn extent_later(&mut self) -> Result<LaterExtent, EngineError> {
        match self.engine.extent_later().await {
            Err(error) => self.recover(error).await.map(|()| LaterExtent::default()),
            counted => counted,
        }
    }

    async fn recent_extent(&mut self) -> Result<(u64, Extent), EngineError> {
        self.attempt(async |engine| engine.recent_extent().await).await
    }

    async fn digest(&mut self) -> Result<Option<Digest>, EngineError> {
        self.attempt(async |engine| engine.digest().await).await
    }

    async fn sample(&mut self, viewport: Viewport) -> Result<Frame, EngineError> {
        self.attempt(async |engine| engine.sample(viewport).await).await
    }
}

#[cfg(test)]
mod tests;
