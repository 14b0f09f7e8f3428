//! `gpulife bench --suite`

use std::io::{self, Write};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::frames::{self, FrameRate, SCREEN};
use super::measure::{Measurement, Method, as_interrupted};
use super::soups::{self, SoupRates};
use super::{DEFAULT_SIZE, SOFTWARE_WARNING, WRONG_CELLS, on_fastest_kernel, verified_or_wrong};
use crate::base::block_on;
use crate::base::numbers::{grouped, rounded};
use crate::cells::Size;
use crate::cells::rule::{FAMILIES, Family};
use crate::device::{self, Gpu, GpuError};
use crate::engines::gpu::Kernel;
use crate::engines::{EngineError, EngineKind, Options};
use crate::programs::cli::output::{self, Style, say};
use crate::programs::cli::rule::RuleArgs;
use crate::programs::cli::signals;
use crate::programs::cli::world::{Edges, WorldArgs};

/// No measurement starts that is likely to end after this. It leaves a margin within five minutes.
const TIME_ALLOWED: Duration = Duration::from_secs(240);

/// The tuning for one measurement. A later run goes on from where it stopped.
const LONGEST_TUNING: Duration = Duration::from_secs(6);

const METHOD: Method = Method { generations: None, repeats: 3, repeat_seconds: 0.25 };

const USUAL_SIDES: [u32; 5] = [1024, 2048, 4096, 8192, 16384];
const LARGE_SIDES: [u32; 5] = [32768, 65536, 131_072, 262_144, 524_288];
const RULES_SIDE: u32 = 8192;
/// For the rules that would take a software adapter seconds a generation.
const SLOW_RULES_SIDE: u32 = 2048;
const STEPS_PER_FRAME: [u64; 2] = [1, 100];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
enum Group {
    Size,
    Edges,
    Rule,
    Cpu,
    Frames,
    Search,
}

struct Case {
    group: Group,
    name: String,
    rule: &'static str,
    side: u32,
    edges: Edges,
}

/// The largest fields come last, and have the time that is left.
fn cases(is_software: bool) -> Vec<Case> {
    let life = |group, name: &str, side| Case { group, name: name.into(), rule: "Life", side, edges: Edges::Wrap };
    let torus = |side| life(Group::Size, "Life on a torus", side);
    let family = |Family { name, example: rule }| {
        let is_slow = is_software && rule.parse().is_ok_and(Kernel::has_only_single);
        Case {
            rule,
            ..life(Group::Rule, &format!("{name}, `{rule}`"), if is_slow { SLOW_RULES_SIDE } else { RULES_SIDE })
        }
    };
    let others = [
        Case { edges: Edges::Dead, ..life(Group::Edges, "Life in a dead border", RULES_SIDE) },
        Case { edges: Edges::None, ..life(Group::Edges, "Life on the plane", RULES_SIDE) },
        life(Group::Frames, "Frames", DEFAULT_SIZE.width),
        life(Group::Search, "Soup search", crate::Search::SOUP_SIDE),
        life(Group::Cpu, "Life on the CPU", DEFAULT_SIZE.width),
    ];
    USUAL_SIDES.map(torus).into_iter().chain(others).chain(FAMILIES.map(family)).chain(LARGE_SIDES.map(torus)).collect()
}

#[derive(serde::Serialize)]
struct Row {
    group: Group,
    name: String,
    #[serde(flatten)]
    measurement: Measurement,
}

#[derive(serde::Serialize)]
struct Skipped {
    name: String,
    side: u32,
    reason: &'static str,
}

#[derive(Default, serde::Serialize)]
struct Report {
    version: u32,
    adapter: String,
    driver: String,
    software: bool,
    results: Vec<Row>,
    frames: Vec<FrameRate>,
    search: Option<SoupRates>,
    skipped: Vec<Skipped>,
    seconds: f64,
}

pub(super) fn execute(world: &WorldArgs, style: Style) -> Result<()> {
    let (began, options) = (Instant::now(), world.options()?);
    let gpu = block_on(options.open_gpu())?;
    let mut report = Report {
        version: 1,
        adapter: device::adapter::describe(&gpu.info),
        driver: device::adapter::driver(&gpu.info),
        software: device::adapter::is_software(&gpu.info),
        ..Report::default()
    };
    signals::catch();
    // What has been measured is worth printing, whatever ends the rest.
    let outcome = report.fill(world, &gpu, &options, began);
    report.results.sort_by_key(|row| row.group);
    report.seconds = began.elapsed().as_secs_f64();
    if style.json {
        output::json(&report)?
    } else {
        report.print()?
    }
    outcome.map_err(as_interrupted)?;
    let verdicts =
        report.results.iter().map(|row| row.measurement.verified).chain(report.search.as_ref().map(|it| it.verified));
    ensure!(verdicts.chain(report.frames.iter().map(|rate| rate.verified)).all(|verified| verified), WRONG_CELLS);
    Ok(())
}

fn is_out_of_memory(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(EngineError::OutOfMemory { .. } | EngineError::Gpu(GpuError::OutOfMemory)))
}

impl Report {
    fn fill(&mut self, world: &WorldArgs, gpu: &Gpu, options: &Options, began: Instant) -> Result<()> {
        let (cases, mut last_torus) = (cases(self.software), Duration::ZERO);
        for (nth, case) in (1..).zip(&cases) {
            let (Case { name, side, .. }, started) = (case, began.elapsed());
            // A torus with twice the side takes up to four times as long.
            let is_large = LARGE_SIDES.contains(side);
            let reason = if started + if is_large { 4 * last_torus } else { LONGEST_TUNING } > TIME_ALLOWED {
                Some("it would take too long")
            } else {
                _ = writeln!(io::stderr(), "[{nth}/{}] {}, {side}x{side}", cases.len(), name.replace('`', ""));
                match self.add(case, world, gpu, options) {
                    Err(error) if is_out_of_memory(&error) => Some("it does not fit in the memory"),
                    outcome => outcome.map(|()| None)?,
                }
            };
            self.skipped.extend(reason.map(|reason| Skipped { name: name.clone(), side: *side, reason }));
            if is_large && reason.is_some() {
                break;
            } else if case.group == Group::Size {
                last_torus = began.elapsed() - started;
            }
        }
        Ok(())
    }

    fn add(&mut self, case: &Case, world: &WorldArgs, gpu: &Gpu, options: &Options) -> Result<()> {
        let &Case { group, ref name, rule, side, edges } = case;
        let rule = RuleArgs { rule: Some(rule.into()), rules: Vec::new() };
        let (size, edges) = (Some(Size::square(side)), Some(edges));
        let scene = WorldArgs { rule, size, edges, ..world.clone() }.soup_scene(None)?;
        let on_gpu = on_fastest_kernel(options, gpu, LONGEST_TUNING);
        let measurement = match group {
            Group::Frames => return frames::measure(&scene, gpu, &on_gpu, &STEPS_PER_FRAME).map(|it| self.frames = it),
            Group::Search => return soups::measure(&on_gpu, None).map(|it| self.search = Some(it)),
            Group::Cpu => METHOD.measure(&scene, &options.clone().engine(EngineKind::Cpu))?,
            _ => METHOD.measure(&scene, &on_gpu)?,
        };
        self.results.push(Row { group, name: name.clone(), measurement });
        Ok(())
    }

    fn print(&self) -> io::Result<()> {
        say!("# {}\n\ngpulife {}; {}\n", self.adapter, env!("CARGO_PKG_VERSION"), self.driver)?;
        if self.software {
            say!("**Note: {SOFTWARE_WARNING}.**\n")?;
        }
        say!("| Soup | Size | Cell updates a second | Kernel | Cells |\n|---|---|---|---|---|")?;
        for Row { name, measurement, group } in &self.results {
            let Measurement { width, height, kernel, verified, .. } = measurement;
            let threads = if *group == Group::Cpu { format!(", {}", measurement.processor()) } else { String::new() };
            let rate = rounded(measurement.cell_updates_per_second);
            say!("| {name}{threads} | {width}x{height} | {rate} | {kernel} | {} |", verified_or_wrong(*verified))?;
        }
        if !self.frames.is_empty() {
            say!(
                "\n| Step, sample and draw at {SCREEN} | Size | Frames a second | Kernel | Pixels |\n|---|---|---|---|---|"
            )?;
        }
        for rate in &self.frames {
            let FrameRate { width, height, frames_per_second, kernel, .. } = rate;
            let pace = crate::base::numbers::counted(rate.steps_per_frame.into(), "step");
            let word = verified_or_wrong(rate.verified);
            say!("| {pace} a frame | {width}x{height} | {frames_per_second:.1} | {kernel} | {word} |")?;
        }
        self.search.iter().try_for_each(|rates| say!().and_then(|()| rates.print()))?;
        say!()?;
        for Skipped { name, side, reason } in &self.skipped {
            say!("Left out: {name} at {side}x{side}, because {reason}.\n")?;
        }
        say!(
            "Each rate of cell updates is the median of {} runs. The suite took {} seconds.",
            METHOD.repeats,
            grouped(self.seconds as u64)
        )
    }
}
