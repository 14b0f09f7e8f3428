//! `gpulife run`

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::failure::UsageError;
use super::output::{self, Destination, Style, say};
use super::progress::Progress;
use super::signals::{self, Interrupted};
use super::world::PatternArgs;
use crate::numbers::{grouped, parse_count};
use crate::{Document, EngineError, EngineKind, Scene, Statistics, USUAL_GENERATIONS, Verdict, World};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// How many generations to step: 1000, 1e6, 2^20
    #[arg(short, long, value_name = "N", value_parser = parse_count, allow_negative_numbers = true, required_unless_present = "until_settled")]
    generations: Option<u64>,
    /// Stop where the pattern dies, repeats or settles; -g is then the limit, which one that grows runs to [default:
    /// 100,000]
    #[arg(long)]
    until_settled: bool,
    /// Save the result (.rle, .mc, .cells or .lif, and .gz to compress), or - to print it as RLE
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    style: Style,
    #[command(flatten)]
    source: PatternArgs,
}

#[derive(serde::Serialize)]
struct Report {
    #[serde(flatten)]
    statistics: Statistics,
    rule: String,
    engine: EngineKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    verdict: Option<Verdict>,
}

pub(super) fn execute(arguments: &Arguments) -> Result<()> {
    let destination = arguments.output.as_deref().map(|path| Destination::new(path, None)).transpose()?;
    let prints_pattern = destination.as_ref().is_some_and(|destination| destination.path.is_none());
    if prints_pattern && arguments.style.json {
        return Err(UsageError("-o - and --json both need standard output; save to a file instead".into()).into());
    }
    let options = arguments.source.world.options()?;
    let scene = arguments.source.scene(None)?;
    let notes = Document { world: World::default(), ..scene.document.clone() };
    let rule = scene.document.world.rule_with_grid();
    let generations = arguments.generations.unwrap_or(USUAL_GENERATIONS);
    let start = if destination.is_some() { Scene::start_with_room_to_save } else { Scene::start };
    let (mut simulation, progress) = Progress::start(scene, options, generations, start)?;
    let outcome = match arguments.until_settled {
        true => simulation.advance_until_settled(generations).map(Some),
        false => simulation.advance(generations).map(|()| None),
    };
    drop(progress);

    signals::begin_saving();
    let mut read = || Ok((simulation.statistics()?, destination.as_ref().map(|_| simulation.world()).transpose()?));
    let ((statistics, world), outcome) = match read() {
        // A GPU that is lost now goes back to its last checkpoint, like one that is lost during the run.
        Err(error @ EngineError::Gpu(_)) => (read()?, Err(error)),
        state => (state?, outcome),
    };
    let engine = simulation.engine();
    // Saving needs memory of its own.
    drop(simulation);
    let save = |(destination, world): (Destination, World)| destination.write_or_rescue(&Document { world, ..notes });
    let saved = destination.zip(world).map_or(Ok(()), save);
    let report = Report { statistics, rule, engine, verdict: outcome.clone().unwrap_or_default() };
    let printed = match arguments.style.json {
        true => output::json(&report),
        false if prints_pattern => Ok(()),
        false => report.print().map_err(Into::into),
    };
    saved.and(signals::unless_interrupted(printed))?;
    let stopped_at = format!("at generation {}", grouped(statistics.generation));
    match outcome {
        Ok(_) => Ok(()),
        Err(EngineError::Cancelled) => Err(Interrupted(stopped_at).into()),
        Err(error) => Err(error).context(format!("stopped {stopped_at}")),
    }
}

impl Report {
    fn print(&self) -> std::io::Result<()> {
        let Statistics { generation, population, colours, bounds, .. } = self.statistics;
        self.verdict.iter().try_for_each(|verdict| say!("{verdict}"))?;
        say!("generation  {}\npopulation  {}", grouped(generation), grouped(population))?;
        if let Some([first, second]) = colours {
            say!("colours     {} and {}", grouped(first), grouped(second))?;
        }
        let bounds = bounds.map_or("none".into(), |bounds| bounds.to_string());
        say!("bounds      {bounds}\nrule        {}\nengine      {}", self.rule, self.engine)
    }
}
