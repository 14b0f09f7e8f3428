//! Times one engine on one soup, and checks its cells.

use std::time::Instant;

use anyhow::Result;

use crate::base::{block_on, counted};
use crate::cells::{Rect, World};
use crate::device;
use crate::engines::{EngineKind, KernelId, Options};
use crate::evolution::simulation::{Check, Scene, Simulation, bands_are_right};
use crate::programs::cli::failure::is_cancelled;
use crate::programs::cli::signals::{self, Interrupted};

/// On the plane a soup spreads, and its middle settles, so a repeat there is no longer than this.
const MAX_ON_THE_PLANE: u64 = 2048;
const MAX_ON_A_GRID: u64 = 1 << 20;

#[derive(serde::Serialize)]
pub(super) struct Measurement {
    pub engine: EngineKind,
    pub adapter: Option<String>,
    pub software: bool,
    pub kernel: String,
    pub rule: String,
    pub width: u64,
    pub height: u64,
    pub generations: u64,
    pub seconds: f64,
    pub cell_updates_per_second: f64,
    pub verified: bool,
}

impl Measurement {
    /// Of `simulation`, which has run `scene` with `options`.
    pub fn new(
        scene: &Scene,
        simulation: &Simulation,
        options: &Options,
        (generations, seconds): (u64, f64),
        verified: bool,
    ) -> Self {
        let (area, gpu) = (scene.soup.map_or(Rect::EVERYTHING, |soup| soup.area()), options.gpu.as_ref());
        Self {
            engine: simulation.engine(),
            adapter: gpu.map(|gpu| device::adapter::describe(&gpu.info)),
            software: gpu.is_some_and(|gpu| device::adapter::is_software(&gpu.info)),
            kernel: simulation.kernel().to_string(),
            rule: scene.document.world.rule_with_grid(),
            width: area.width,
            height: area.height,
            generations,
            seconds,
            cell_updates_per_second: area.area() as f64 * generations as f64 / seconds,
            verified,
        }
    }

    /// The adapter, or the number of threads.
    pub fn processor(&self) -> String {
        let threads = if self.engine == EngineKind::Reference { 1 } else { rayon::current_num_threads() };
        self.adapter.clone().unwrap_or_else(|| counted(threads as u128, "thread"))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Method {
    /// In each repeat. Without it, a repeat takes about `repeat_seconds`.
    pub generations: Option<u64>,
    pub repeats: usize,
    pub repeat_seconds: f64,
}

/// An engine that computes every cell that it is credited with, and spends no time on anything else.
pub(super) fn start(scene: &Scene, options: &Options) -> Result<Simulation> {
    Ok(scene.start(
        &Options { is_dense: true, skips_checkpoints: true, ..options.clone() }.cancel_token(signals::token()),
    )?)
}

/// Reports a benchmark that a signal has stopped as interrupted, and not as failed.
pub(super) fn as_interrupted(error: anyhow::Error) -> anyhow::Error {
    if is_cancelled(&error) { Interrupted("before the benchmark was finished".into()).into() } else { error }
}

impl Method {
    /// Each repeat starts from a fresh soup, and ends when the work is finished, not when it is submitted.
    pub fn measure(self, scene: &Scene, options: &Options) -> Result<Measurement> {
        let (world, mut simulation) = (&scene.document.world, start(scene, options)?);
        let refill = |simulation: &mut Simulation| -> Result<()> {
            match scene.soup.filter(|_| simulation.generation() > 0) {
                // It would remember the last repeat.
                Some(_) if options.engine == EngineKind::HashLife => *simulation = start(scene, options)?,
                Some(soup) if world.topology.size().is_some() => simulation.fill(soup)?,
                Some(_) => block_on(scene.restart(simulation))?,
                None => {}
            }
            Ok(())
        };
        let time = |generations: u64| -> Result<f64> {
            refill(&mut simulation)?;
            let began = Instant::now();
            simulation.advance(generations)?;
            Ok(began.elapsed().as_secs_f64())
        };
        let (timing, kernel) = (self.time(world, time)?, simulation.kernel());

        let as_timed = match (kernel, &options.gpu) {
            (KernelId::Shader(kernel), Some(gpu)) => options.clone().on_kernel(gpu, kernel),
            _ => options.clone(),
        };
        let mut verified = Check::new(world.rule, world.topology)?.passes(&as_timed)?;
        if simulation.engine() == EngineKind::Gpu {
            // What a kernel does on a small field proves little about its strips and sheets on this one.
            refill(&mut simulation)?;
            verified &= bands_are_right(&mut simulation)?;
        }
        Ok(Measurement::new(scene, &simulation, options, timing, verified))
    }

    /// The generations in a repeat, and the median of its seconds. `time` steps so many of a fresh soup.
    pub fn time(self, world: &World, mut time: impl FnMut(u64) -> Result<f64>) -> Result<(u64, f64)> {
        // The warm-up compiles and tunes.
        // A generation of a wide neighbourhood can take seconds.
        let mut trial =
            self.generations.map_or(if world.rule.range() > 1 { 2 } else { 32 }, |generations| generations.min(64));
        time(trial)?;
        let most = if world.topology.size().is_some() { MAX_ON_A_GRID } else { MAX_ON_THE_PLANE };
        while self.generations.is_none() && trial < most {
            match time(trial)? {
                seconds if seconds < self.repeat_seconds / 8.0 => trial = (trial * 4).min(most),
                seconds if seconds < self.repeat_seconds / 1.5 => trial *= 2,
                _ => break,
            }
        }
        let generations = self.generations.unwrap_or(trial);
        let mut timings = (0..self.repeats).map(|_| time(generations)).collect::<Result<Vec<_>>>()?;
        timings.sort_by(f64::total_cmp);
        Ok((generations, timings[self.repeats / 2]))
    }
}
