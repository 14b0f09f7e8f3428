//! Chooses kernels by timing them, and lets none run before it has matched the reference engine.
//!
//! Compiling and timing cost far more than a short run, so each is put off until there is work to repay it.

use std::time::Duration;

use hashbrown::HashMap;
use web_time::Instant;

use super::field::{Border, Field, SheetLimits};
use super::kernel::{Kernel, LIKELY_LANES};
use super::pipelines::{Pipelines, Stepper};
use super::{KernelChoice, Plan};
use crate::engine::{Edit, reference};
use crate::geometry::{Rect, Size, Topology};
use crate::gpu::GpuError;
use crate::pattern::{Blend, Cell, Density, Soup, World};

/// Ragged, and with enough short strips to span several subgroups.
const TEST_SIZE: Size = Size::new(261, 21);

/// A timing is made from at least this much work.
const SHORTEST_TIMING: Duration = Duration::from_millis(8);

pub(super) struct Tuner {
    is_fixed: bool,
    best: Kernel,
    /// How many invocations the adapter seems to run at once.
    pub lanes: u32,
    /// Seconds a generation for the best kernel, and the sheet that it was timed on.
    best_timing: Option<(f64, Size)>,
    /// Popped from the end.
    untimed: Vec<Kernel>,
    /// `None` for a kernel that failed.
    trusted: HashMap<Kernel, Option<Stepper>>,
    /// The cell updates that each kernel not yet compiled could have done.
    missed_work: HashMap<Kernel, u128>,
    /// The test soup, generation by generation.
    expected: Vec<World>,
    stepping_time: Duration,
    tuning_time: Duration,
    is_eager: bool,
}

impl Tuner {
    pub fn new(pipelines: &Pipelines, plan: Plan) -> Self {
        let mut untimed = match plan.kernel {
            KernelChoice::Fixed(kernel) => vec![kernel],
            _ => Kernel::candidates(&pipelines.gpu, pipelines.rule),
        };
        let best = untimed[0];
        untimed.reverse();
        let cores = std::thread::available_parallelism().map_or(1, usize::from) as u32;
        Self {
            is_fixed: matches!(plan.kernel, KernelChoice::Fixed(_)),
            best,
            lanes: if pipelines.gpu.is_software() { cores * best.workgroup } else { LIKELY_LANES },
            best_timing: None,
            untimed,
            trusted: HashMap::new(),
            missed_work: HashMap::new(),
            expected: Vec::new(),
            stepping_time: Duration::ZERO,
            tuning_time: Duration::ZERO,
            is_eager: plan.kernel != KernelChoice::AsWorkRepays,
        }
    }

    pub fn best(&self) -> Kernel {
        self.best
    }

    pub fn add_stepping_time(&mut self, time: Duration) {
        self.stepping_time += time;
    }

    /// The deepest kernel that is worth using for the next of `generations`, on a field of `cells`.
    pub async fn stepper(&mut self, pipelines: &Pipelines, generations: u64, cells: u128) -> Result<Stepper, GpuError> {
        let mut depth = self.best.depth;
        while depth >= 2 {
            let kernel = Kernel { depth, ..self.best };
            depth = if depth == 4 { 2 } else { depth / 8 * 2 };
            if u64::from(kernel.depth) > generations {
                continue;
            }
            let missed = self.missed_work.entry(kernel).or_default();
            *missed = missed.saturating_add(cells.saturating_mul(generations.into()));
            let worth_compiling =
                if pipelines.gpu.is_software() { 400_000_000 } else { 10_000_000_000 } * u128::from(kernel.depth);
            if *missed < worth_compiling
                && !(self.is_eager && kernel == self.best)
                && !self.trusted.contains_key(&kernel)
            {
                continue;
            }
            match self.trust(pipelines, kernel).await? {
                Some(stepper) => return Ok(stepper),
                None if self.is_fixed => return Err(GpuError::WrongResult(kernel.to_string())),
                None => {}
            }
        }
        self.trust(pipelines, Kernel::SINGLE).await?.ok_or_else(|| GpuError::WrongResult(Kernel::SINGLE.to_string()))
    }

    async fn trust(&mut self, pipelines: &Pipelines, kernel: Kernel) -> Result<Option<Stepper>, GpuError> {
        if let Some(known) = self.trusted.get(&kernel) {
            return Ok(known.clone());
        }
        let began = Instant::now();
        let stepper = match pipelines.compile(kernel).await {
            Ok(stepper) if self.matches_reference(pipelines, &stepper).await? => Ok(stepper),
            Ok(_) => Err(GpuError::WrongResult(kernel.to_string())),
            Err(error) => Err(error),
        };
        log::debug!("compiled and checked \"{kernel}\" in {:?}", began.elapsed());
        self.tuning_time += began.elapsed();
        let stepper = stepper.inspect_err(|error| log::warn!("not using the kernel \"{kernel}\": {error}")).ok();
        self.trusted.insert(kernel, stepper.clone());
        Ok(stepper)
    }

    async fn matches_reference(&mut self, pipelines: &Pipelines, stepper: &Stepper) -> Result<bool, GpuError> {
        let generations = stepper.kernel.depth.max(2);
        if self.expected.is_empty() {
            self.expected.push(test_world(pipelines));
        }
        for known in self.expected.len()..=generations as usize {
            self.expected.push(reference::step(&self.expected[known - 1]));
        }
        let area = Rect::centred(TEST_SIZE);
        let area = if pipelines.border == Border::Open { area.grown(generations) } else { area };
        let mut field = Field::new(pipelines, area, SheetLimits::of(&pipelines.gpu)).await?;
        field.apply(pipelines, &Edit::Blend(self.expected[0].pattern.clone(), Blend::Draw)).await?;
        let dispatches = generations / stepper.kernel.depth;
        pipelines.gpu.run(field.step(pipelines, stepper, 256, 0, dispatches.into())).await?;
        Ok(field.snapshot(pipelines, area).await? == self.expected[generations as usize].pattern)
    }

    /// Whether [`Tuner::time_next`] should be called now.
    pub fn is_due(&self) -> bool {
        let has_failed = matches!(self.trusted.get(&self.best), Some(None));
        let is_repaid = self.stepping_time > 4 * self.tuning_time + Duration::from_millis(500);
        !self.untimed.is_empty() && self.best != Kernel::SINGLE && (self.is_eager || has_failed || is_repaid)
    }

    /// Times one more candidate on the field's first sheet, whose cells stay as they are.
    pub async fn time_next(&mut self, pipelines: &Pipelines, field: &mut Field) -> Result<(), GpuError> {
        let Some(kernel) = self.untimed.pop() else { return Ok(()) };
        let Some(stepper) = self.trust(pipelines, kernel).await? else { return Ok(()) };
        let began = Instant::now();
        let texels = field.sheets[0].texels;
        if self.best_timing.is_some_and(|(_, timed_on)| timed_on != texels)
            && let Some(best) = self.trust(pipelines, self.best).await?
        {
            self.best_timing = Some((time(pipelines, field, &best, self.lanes).await?, texels));
        }
        let lane_counts =
            if pipelines.gpu.is_software() { vec![self.lanes] } else { (12..=18).map(|power| 1 << power).collect() };
        for lanes in lane_counts {
            let seconds = time(pipelines, field, &stepper, lanes).await?;
            log::debug!(
                "\"{kernel}\" on {lanes} lanes: {:.3e} cell updates a second",
                field.sheets[0].area.area() as f64 / seconds
            );
            if self.best_timing.is_none_or(|(best, _)| seconds < best) {
                (self.best, self.lanes, self.best_timing) = (kernel, lanes, Some((seconds, texels)));
            }
        }
        self.tuning_time += began.elapsed();
        Ok(())
    }
}

/// Seconds a generation: the better of two runs that are long enough to trust.
async fn time(pipelines: &Pipelines, field: &mut Field, stepper: &Stepper, lanes: u32) -> Result<f64, GpuError> {
    let (gpu, sheet) = (&pipelines.gpu, &mut field.sheets[0]);
    sheet.sleep.wake(gpu);
    sheet.divide(gpu, stepper.kernel, lanes);
    let (mut dispatches, mut timings) = (1, Vec::new());
    while timings.len() < 2 {
        let began = Instant::now();
        let commands = pipelines.record(|pass| {
            pass.set_pipeline(&stepper.pipelines[0]);
            (0..dispatches).for_each(|_| sheet.step(gpu, pass, stepper.kernel));
        });
        gpu.run(commands).await?;
        if began.elapsed() < SHORTEST_TIMING && dispatches < 1024 {
            dispatches *= 4;
        } else {
            timings.push(began.elapsed().as_secs_f64() / f64::from(dispatches * stepper.kernel.depth));
        }
    }
    Ok(timings[0].min(timings[1]))
}

/// A soup that has cells in every state.
fn test_world(pipelines: &Pipelines) -> World {
    let topology = match pipelines.border {
        Border::Wraps => Topology::torus(TEST_SIZE),
        Border::Walls => Topology::dead_border(TEST_SIZE),
        Border::Open => Ok(Topology::PLANE),
    };
    let soup = Soup::new(Rect::centred(TEST_SIZE), Density::HALF, 1).to_pattern(pipelines.rule);
    let aged = |(cell, index): (Cell, u32)| match index % 4 {
        0 => Cell { state: (index / 4 % u32::from(pipelines.rule.last_state())) as u8 + 1, ..cell },
        _ => cell,
    };
    World::new(soup.cells().zip(0..).map(aged).collect())
        .with_rule(pipelines.rule)
        .with_topology(topology.unwrap_or_default())
}
