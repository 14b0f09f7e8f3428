//! `gpulife adapters`

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::output::{self, Style, say};
use crate::engine::gpu::{Border, Kernel, SheetLimits};
use crate::engine::{Check, Options};
use crate::format::write_atomically;
use crate::geometry::{Size, Topology};
use crate::gpu::{self, Gpu, GpuError};
use crate::platform::block_on;
use crate::rule::Rule;
use crate::rule::logic::Gates;

/// One from each family that has its own circuit.
const OTHER_RULES: [&str; 5] = ["Day & Night", "B03/S23", "Just Friends", "Star Wars", "Immigration"];

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Run every kernel on each adapter, and compare its cells with the reference engine's
    #[arg(long)]
    check: bool,
    /// Only the adapter whose name has this in it
    #[arg(long, value_name = "NAME")]
    adapter: Option<String>,
    /// Write the WGSL of the Life kernels that real cards try into this folder, for a shader profiler
    #[arg(long, value_name = "FOLDER", conflicts_with = "check")]
    export_kernels: Option<PathBuf>,
    #[command(flatten)]
    style: Style,
}

#[derive(serde::Serialize)]
struct Listing {
    name: String,
    backend: String,
    driver: String,
    software: bool,
    subgroups: bool,
    /// What to do about a lack of subgroups.
    #[serde(skip_serializing_if = "Option::is_none")]
    advice: Option<&'static str>,
    largest_texture: u32,
    checks: Vec<Verdict>,
}

#[derive(serde::Serialize)]
struct Verdict {
    kernel: String,
    rule: String,
    edges: &'static str,
    verified: bool,
    error: Option<String>,
}

struct Case {
    rule: Rule,
    topology: Topology,
    check: Check,
}

pub(super) fn execute(arguments: &Arguments) -> Result<()> {
    if let Some(folder) = &arguments.export_kernels {
        return export_kernels(folder).with_context(|| format!("cannot write in {}", folder.display()));
    }
    let mut adapters = block_on(gpu::adapters(&gpu::instance()));
    if arguments.adapter.is_some() || adapters.is_empty() {
        adapters = vec![gpu::choose(adapters, arguments.adapter.as_deref())?];
    }
    let cases = if arguments.check { cases()? } else { Vec::new() };
    let mut listings = Vec::new();
    for adapter in &adapters {
        let info = adapter.get_info();
        let subgroups = adapter.features().contains(wgpu::Features::SUBGROUP);
        let mut listing = Listing {
            name: info.name.clone(),
            backend: info.backend.to_string(),
            driver: gpu::driver(&info),
            software: gpu::is_software(&info),
            subgroups,
            advice: gpu::why_no_subgroups(info.backend).filter(|_| !subgroups),
            largest_texture: adapter.limits().max_texture_dimension_2d,
            checks: Vec::new(),
        };
        if !arguments.style.json {
            let subgroups = if subgroups { "subgroups" } else { "no subgroups" };
            say!(
                "{}\n  {}; {subgroups}; textures to {}",
                gpu::describe(&info),
                listing.driver,
                listing.largest_texture
            )?;
            listing.advice.map_or(Ok(()), |advice| say!("  {advice}"))?;
        }
        if arguments.check {
            listing.checks = check(&block_on(Gpu::on(adapter))?, &cases, arguments.style)?;
        }
        listings.push(listing);
    }
    if arguments.style.json {
        output::json(&serde_json::json!({ "adapters": listings }))?;
    }
    let verdicts = || listings.iter().flat_map(|listing| &listing.checks);
    let failures = verdicts().filter(|verdict| !verdict.verified).count();
    ensure!(failures == 0, "{failures} checks failed; such kernels are never used, but please report the output above");
    ensure!(!arguments.check || verdicts().count() > 0, GpuError::NoAdapter);
    Ok(())
}

fn cases() -> Result<Vec<Case>> {
    let (torus, walled) = (Topology::torus(Size::square(1))?, Topology::dead_border(Size::square(1))?);
    let life = [torus, walled, Topology::PLANE].map(|topology| ("Life", topology));
    let case = |(rule, topology): (&str, Topology)| {
        let rule = rule.parse()?;
        Ok(Case { rule, topology, check: block_on(Check::new(rule, topology))? })
    };
    life.into_iter().chain(OTHER_RULES.map(|rule| (rule, torus))).map(case).collect()
}

/// Life is checked on every kernel, and the other rules and the plane on the likeliest.
fn check(gpu: &Gpu, cases: &[Case], style: Style) -> Result<Vec<Verdict>> {
    let mut verdicts = Vec::new();
    for Case { rule, topology, check } in cases.iter().filter(|_| gpu.can_compute) {
        let strips = Kernel::candidates(gpu, *rule).into_iter();
        let count = if *rule == Rule::LIFE && !topology.is_plane() { usize::MAX } else { 1 };
        for kernel in std::iter::once(Kernel::SINGLE).chain(strips.take(count)) {
            // With this, a small field has its kernel checked for the skipping of sleeping tiles, as a large one does.
            let mut options = Options::default().on_kernel(gpu, kernel);
            options.gpu_plan.limits = Some(SheetLimits { least_to_sleep: 0, ..SheetLimits::of(gpu) });
            let outcome = block_on(check.passes(&options));
            let (verified, error) = (outcome == Ok(true), outcome.err().map(|error| error.to_string()));
            if !style.json {
                let word = if verified { "ok" } else { "WRONG" };
                let line = format!(
                    "  {word:<6}{kernel:<34}{} on a {} {}",
                    rule,
                    topology.name(),
                    error.as_deref().unwrap_or("")
                );
                say!("{}", line.trim_end().replace("a unbounded", "the unbounded"))?;
            }
            verdicts.push(Verdict {
                kernel: kernel.to_string(),
                rule: rule.to_string(),
                edges: topology.name(),
                verified,
                error,
            });
        }
    }
    Ok(verdicts)
}

fn export_kernels(folder: &std::path::Path) -> Result<()> {
    std::fs::create_dir_all(folder)?;
    for kernel in Gates::ALL.into_iter().flat_map(Kernel::for_hardware).chain([Kernel::SINGLE]) {
        let path = folder.join(format!("{kernel}.wgsl").replace(' ', "-").replace('=', ""));
        let source = kernel.wgsl(Rule::LIFE, Border::Wraps, false);
        write_atomically(&path, |file| std::io::Write::write_all(file, source.as_bytes()))?;
    }
    Ok(())
}
