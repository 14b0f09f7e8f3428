//! `gpulife bench`

use std::time::Instant;

use anyhow::{Result, ensure};

use super::output::{self, Style, notice, say};
use super::world::WorldArgs;
use crate::engine::gpu::{Kernel, KernelChoice};
use crate::engine::simd::SimdLevel;
use crate::engine::{Check, Edit, EngineKind, Options, Simulation};
use crate::geometry::{Rect, Size};
use crate::gpu::{self, Gpu};
use crate::numbers::{counted, grouped, parse_count, rounded};
use crate::platform::block_on;
use crate::scene::Scene;

const DEFAULT_SIZE: Size = Size::square(16384);
const SLOW_ENGINE_SIZE: Size = Size::square(256);
const REPEATS: usize = 5;

/// Without `-g`, a repeat takes about this many seconds.
const REPEAT_SECONDS: f64 = 0.5;

/// After this many generations a soup begins to settle, and an engine that skips settled cells would be flattered.
const DENSE_GENERATIONS: u64 = 2048;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Generations in each timed repeat [default: about half a second's worth]
    #[arg(short, long, value_name = "N", value_parser = parse_count)]
    generations: Option<u64>,
    /// Time every GPU kernel, and the CPU at every SIMD level
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    style: Style,
    #[command(flatten)]
    world: WorldArgs,
}

#[derive(serde::Serialize)]
struct Measurement {
    engine: EngineKind,
    adapter: Option<String>,
    software: bool,
    kernel: String,
    rule: String,
    width: u64,
    height: u64,
    generations: u64,
    seconds: f64,
    cell_updates_per_second: f64,
    verified: bool,
}

pub(super) fn execute(arguments: &Arguments) -> Result<()> {
    ensure!(arguments.generations != Some(0), super::UsageError("a benchmark needs at least one generation".into()));
    let is_slow = matches!(arguments.world.engine, EngineKind::Reference | EngineKind::HashLife);
    let mut world = arguments.world.clone();
    if world.engine == EngineKind::HashLife && world.size.is_none() {
        world.edges.get_or_insert(super::world::Edges::None);
    }
    let scene = world.soup_scene(Some(if is_slow { SLOW_ENGINE_SIZE } else { DEFAULT_SIZE }))?;
    let contestants = contestants(&scene, world.options()?, arguments.all)?;

    let (mut results, mut check) = (Vec::<Measurement>::new(), None);
    for options in contestants {
        let mut result = measure(&scene, &options, arguments.generations)?;
        let (rule, topology) = (scene.document.world.rule, scene.document.world.topology);
        let check = match &check {
            Some(check) => check,
            None => check.insert(block_on(Check::new(rule, topology))?),
        };
        result.verified = block_on(check.passes(&as_timed(options, &result, rule)))?;
        if !arguments.style.json {
            print(&result, results.last())?;
        }
        results.push(result);
    }
    if arguments.style.json {
        output::json(&serde_json::json!({ "results": results }))?;
    }
    ensure!(results.iter().all(|result| result.verified), "a kernel gave wrong cells; please report the output above");
    Ok(())
}

/// With no engine named, the GPU is timed if there is one, and the CPU too unless that GPU is a real one.
fn contestants(scene: &Scene, options: Options, all: bool) -> Result<Vec<Options>> {
    let world = &scene.document.world;
    options.engine.supports(world.rule, world.topology)?;
    let gpu: Option<Gpu> = match options.engine {
        EngineKind::Gpu => Some(block_on(options.open_gpu())?),
        EngineKind::Auto if EngineKind::Gpu.supports(world.rule, world.topology).is_ok() => {
            let gpu = block_on(options.open_gpu()).ok().filter(|gpu| gpu.can_compute);
            gpu.or_else(|| {
                notice("there is no usable GPU adapter, so only the CPU is timed");
                None
            })
        }
        _ => None,
    };
    let mut contestants = Vec::new();
    if let Some(gpu) = &gpu {
        let kernels = std::iter::once(Kernel::SINGLE).chain(Kernel::candidates(gpu, world.rule));
        contestants.extend(kernels.map(|kernel| options.clone().on_kernel(gpu, kernel)).take(if all {
            usize::MAX
        } else {
            1
        }));
        if !all {
            contestants[0].gpu_plan.kernel = KernelChoice::Fastest;
        }
    }
    let engine = match options.engine {
        EngineKind::Auto if all || gpu.is_none_or(|gpu| gpu.is_software()) => EngineKind::Cpu,
        EngineKind::Auto | EngineKind::Gpu => return Ok(contestants),
        named => named,
    };
    let levels =
        SimdLevel::available().into_iter().take(if all && engine != EngineKind::Reference { usize::MAX } else { 1 });
    contestants.extend(levels.map(|simd| Options { simd, ..options.clone().engine(engine) }));
    Ok(contestants)
}

/// The options that select the very kernel that was timed.
fn as_timed(options: Options, result: &Measurement, rule: crate::Rule) -> Options {
    let Some(gpu) = options.gpu.clone() else { return options };
    match Kernel::candidates(&gpu, rule).into_iter().find(|kernel| kernel.to_string() == result.kernel) {
        Some(kernel) => options.on_kernel(&gpu, kernel),
        None => options,
    }
}

/// Each repeat starts from a fresh soup, and ends when the work is finished, not when it is submitted.
fn measure(scene: &Scene, options: &Options, generations: Option<u64>) -> Result<Measurement> {
    let mut simulation = Simulation(block_on(scene.start(options))?);
    let area = scene.soup.map_or(Rect::EVERYTHING, |soup| soup.area());
    let mut time = |generations: u64| -> Result<f64> {
        if options.engine == EngineKind::HashLife {
            // It would remember the last repeat.
            simulation = Simulation(block_on(scene.start(options))?);
        }
        if let Some(soup) = scene.soup.filter(|_| simulation.generation() > 0) {
            if scene.document.world.topology.size().is_none() {
                simulation.clear(Rect::EVERYTHING)?;
            }
            block_on(simulation.0.apply(&Edit::Soup(soup)))?;
        }
        let began = Instant::now();
        simulation.advance(generations)?;
        Ok(began.elapsed().as_secs_f64())
    };
    // The warm-up compiles and tunes.
    let mut trial = generations.map_or(32, |generations| generations.min(64));
    time(trial)?;
    let most = if options.engine == EngineKind::Gpu { 1 << 20 } else { DENSE_GENERATIONS };
    while generations.is_none() && trial < most {
        match time(trial)? {
            seconds if seconds < REPEAT_SECONDS / 8.0 => trial = (trial * 4).min(most),
            seconds if seconds < REPEAT_SECONDS / 1.5 => trial *= 2,
            _ => break,
        }
    }
    let generations = generations.unwrap_or(trial);
    let mut timings = (0..REPEATS).map(|_| time(generations)).collect::<Result<Vec<_>>>()?;
    timings.sort_by(f64::total_cmp);
    let seconds = timings[REPEATS / 2];
    Ok(Measurement {
        engine: simulation.engine(),
        adapter: options.gpu.as_ref().map(|gpu| gpu::describe(&gpu.info)),
        software: options.gpu.as_ref().is_some_and(Gpu::is_software),
        kernel: simulation.0.kernel(),
        rule: scene.document.world.rule_with_grid(),
        width: area.width,
        height: area.height,
        generations,
        seconds,
        cell_updates_per_second: area.area() as f64 * generations as f64 / seconds,
        verified: false,
    })
}

fn print(result: &Measurement, before: Option<&Measurement>) -> std::io::Result<()> {
    if before.is_none() {
        say!("{}x{} soup under {}; the median of {REPEATS} runs", result.width, result.height, result.rule)?;
    }
    if before.is_none_or(|before| before.engine != result.engine) {
        let threads = if result.engine == EngineKind::Cpu { rayon::current_num_threads() } else { 1 };
        let threads = counted(threads as u128, "thread");
        say!("\n{} engine on {}", result.engine, result.adapter.as_ref().unwrap_or(&threads))?;
        if result.software {
            say!("(a software adapter runs the shaders on the CPU: this is not the speed of a GPU)")?;
        }
    }
    say!(
        "  {:>14} cell updates a second  {}, {} generations in {:.3} s, {}",
        rounded(result.cell_updates_per_second),
        result.kernel,
        grouped(result.generations),
        result.seconds,
        if result.verified { "verified" } else { "WRONG" }
    )
}
