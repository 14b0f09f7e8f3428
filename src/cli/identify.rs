//! `gpulife identify` and `gpulife census`

use anyhow::{Result, anyhow};

use super::output::{self, Style, say};
use super::progress::Progress;
use super::signals::Interrupted;
use super::world::PatternArgs;
use crate::analysis::{self, Census, Halt, Lab, Limits, Verdict};
use crate::engine::Runner;
use crate::numbers::{grouped, parse_count};
use crate::platform::block_on;
use crate::rule::Rule;
use crate::scene::Scene;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Give up after this many generations
    #[arg(long, value_name = "N", value_parser = parse_count, default_value_t = Limits::USUAL_GENERATIONS)]
    max_generations: u64,
    #[command(flatten)]
    style: Style,
    #[command(flatten)]
    source: PatternArgs,
}

/// A lab with a progress bar.
pub(super) fn lab_for(runner: Runner, generations: u64) -> Lab<'static> {
    let (first, mut progress) = (runner.generation(), Progress::new(generations, "generations"));
    Lab::new(runner, move |generation| progress.update(generation.saturating_sub(first)))
}

pub(super) fn judge(lab: &mut Lab, scene: &Scene, limits: Limits) -> Result<Verdict, Halt> {
    analysis::identify_within(lab, limits, || scene.world())
}

impl Arguments {
    fn analyse<T>(&self, analyse: impl FnOnce(&mut Lab, &Scene, Limits) -> Result<T, Halt>) -> Result<T> {
        let (options, scene) = (self.source.world.options()?, self.source.scene(None)?);
        let mut lab = lab_for(block_on(scene.start(&options))?, self.max_generations);
        let limits = Limits::for_world(lab.extent()?.population.total, self.max_generations);
        analyse(&mut lab, &scene, limits).map_err(|halt| match halt {
            Halt::Asked => Interrupted(format!("at generation {}, with no verdict", grouped(lab.progress))).into(),
            Halt::Failed(error) => error.into(),
        })
    }
}

pub(super) fn identify(arguments: &Arguments) -> Result<()> {
    let verdict = arguments.analyse(judge)?;
    if arguments.style.json {
        return output::json(&verdict);
    }
    say!("{verdict}")?;
    let range = verdict.population_range.filter(|[lowest, highest]| lowest < highest);
    let range = range.map(|[lowest, highest]| format!("{} to {}", grouped(lowest), grouped(highest)));
    for (label, value) in
        [("population", range.as_deref()), ("symmetry", verdict.symmetry), ("apgcode", verdict.apgcode.as_deref())]
    {
        value.map_or(Ok(()), |value| say!("{label:<12}{value}"))?;
    }
    Ok(())
}

pub(super) fn census(arguments: &Arguments) -> Result<()> {
    let (objects, rule) =
        arguments.analyse(|lab, _, limits| Ok((analysis::census_within(lab, limits)?, lab.runner.rule())))?;
    let objects = objects.ok_or_else(|| {
        anyhow!("the pattern grows, or does not end within --max-generations; `gpulife identify` tells which")
    })?;
    match arguments.style.json {
        true => output::json(&serde_json::json!({ "objects": objects })),
        false if objects.is_empty() => Ok(say!("Nothing is left.")?),
        false => Ok(print_commonest(&objects, rule, usize::MAX)?),
    }
}

/// An object's code, and its common name if it has one.
pub(super) fn label(code: &str, rule: Rule) -> String {
    let code = crate::format::printable(code);
    analysis::common_name(&code, rule).map_or(code.clone(), |name| format!("{code} ({name})"))
}

pub(super) fn print_commonest(objects: &Census, rule: Rule, most: usize) -> std::io::Result<()> {
    let total: f64 = objects.values().map(|&count| count as f64).sum();
    let mut sorted: Vec<_> = objects.iter().collect();
    sorted.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let line = |(code, &count): (&String, &u64)| {
        say!("{:>12} {:>6.2}%  {}", grouped(count), 100.0 * count as f64 / total, label(code, rule))
    };
    sorted.into_iter().take(most).try_for_each(line)
}
