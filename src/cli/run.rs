//! `gpulife run`

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::identify::{judge, lab_for};
use super::output::{self, Destination, Style, say};
use super::signals::{self, Interrupted};
use super::world::{PatternArgs, UsageError};
use crate::analysis::{Halt, Limits, Verdict};
use crate::engine::{EngineError, EngineKind, Simulation};
use crate::format::Document;
use crate::geometry::Rect;
use crate::numbers::{grouped, parse_count};
use crate::pattern::{Extent, Population};
use crate::platform::block_on;
use crate::rule::Rule;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// How many generations to step: 1000, 1e6, 2^20
    #[arg(short, long, value_name = "N", value_parser = parse_count, allow_negative_numbers = true, required_unless_present = "until_settled")]
    generations: Option<u64>,
    /// Stop where the pattern dies, repeats or settles; -g is then the limit, which one that grows runs to [default: 100,000]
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
    generation: u64,
    population: u128,
    #[serde(skip_serializing_if = "Option::is_none")]
    colours: Option<[u128; 2]>,
    bounds: Option<Rect>,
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
    let runner = match destination {
        Some(_) => block_on(scene.start_with_room_to_save(&options))?,
        None => block_on(scene.start(&options))?,
    };
    let (name, author, comments) =
        (scene.document.name.clone(), scene.document.author.clone(), scene.document.comments.clone());
    let (rule, rule_with_grid) = (runner.rule(), scene.document.world.rule_with_grid());

    let generations = arguments.generations.unwrap_or(Limits::USUAL_GENERATIONS);
    let mut lab = lab_for(runner, generations);
    let outcome = if arguments.until_settled {
        judge(&mut lab, &scene, Limits::generations(generations)).map(Some)
    } else {
        drop(scene);
        lab.run(generations).map(|()| None)
    };
    signals::begin_saving();
    let set_aside = lab.main_run_set_aside().filter(|_| outcome.is_err());
    let mut simulation = Simulation(lab.runner);
    let mut read = || match set_aside.clone() {
        Some(world) => Ok((world.generation, world.pattern.extent(), Some(world))),
        None => {
            let extent = block_on(simulation.0.extent())?;
            Ok((simulation.generation(), extent, destination.as_ref().map(|_| simulation.world()).transpose()?))
        }
    };
    let ((generation, extent, world), outcome) = match read() {
        // A GPU that is lost now goes back to its last checkpoint, like one that is lost during the run.
        Err(error @ EngineError::Gpu(_)) => (read()?, Err(Halt::Failed(error))),
        state => (state?, outcome),
    };
    let stopped_at = || format!("at generation {}", grouped(generation));

    let Extent { population: Population { total, in_state_one }, bounds } = extent;
    let engine = simulation.engine();
    // Saving needs memory of its own.
    drop(simulation);
    let saved = destination.zip(world).map_or(Ok(()), |(destination, world)| {
        destination.write_or_rescue(&Document { name, author, comments, ..Document::new(world) })
    });
    let colours = (rule == Rule::IMMIGRATION).then_some([in_state_one, total - in_state_one]);
    let report = Report {
        generation,
        population: total,
        colours,
        bounds,
        rule: rule_with_grid,
        engine,
        verdict: outcome.as_ref().ok().cloned().flatten(),
    };
    let printed = match arguments.style.json {
        true => output::json(&report),
        false if prints_pattern => Ok(()),
        false => report.print().map_err(Into::into),
    };
    saved.and(signals::unless_interrupted(printed))?;
    match outcome {
        Ok(_) => Ok(()),
        Err(Halt::Asked) => Err(Interrupted(stopped_at()).into()),
        Err(Halt::Failed(error)) => Err(error).with_context(|| format!("stopped {}", stopped_at())),
    }
}

impl Report {
    fn print(&self) -> std::io::Result<()> {
        self.verdict.iter().try_for_each(|verdict| say!("{verdict}"))?;
        say!("generation  {}\npopulation  {}", grouped(self.generation), grouped(self.population))?;
        if let Some([first, second]) = self.colours {
            say!("colours     {} and {}", grouped(first), grouped(second))?;
        }
        let bounds = self.bounds.map_or("none".into(), |bounds| bounds.to_string());
        say!("bounds      {bounds}\nrule        {}\nengine      {}", self.rule, self.engine)
    }
}
