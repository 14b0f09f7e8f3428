//! `gpulife run`

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::output::{self, Destination, Style, say};
use super::progress::{Interrupted, Progress};
use super::world::{PatternArgs, UsageError};
use crate::engine::{EngineKind, Simulation};
use crate::format::Document;
use crate::geometry::Rect;
use crate::numbers::{grouped, parse_count};
use crate::pattern::{Extent, Population};
use crate::platform::block_on;
use crate::rule::Rule;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// How many generations to step: 1000, 1e6, 2^20
    #[arg(short, long, value_name = "N", value_parser = parse_count, allow_negative_numbers = true)]
    generations: u64,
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
}

pub(super) fn execute(arguments: &Arguments) -> Result<()> {
    let destination = arguments.output.as_deref().map(|path| Destination::new(path, None)).transpose()?;
    let prints_pattern = destination.as_ref().is_some_and(|destination| destination.path.is_none());
    if prints_pattern && arguments.style.json {
        return Err(UsageError("-o - and --json both need standard output; save to a file instead".into()).into());
    }
    let options = arguments.source.world.options()?;
    let scene = arguments.source.scene(None)?;
    let mut simulation = Simulation(block_on(scene.start(&options))?);
    let Document { world, name, author, comments, .. } = scene.document;
    let (first, rule, rule_with_grid) = (world.generation, world.rule, world.rule_with_grid());
    drop(world);

    let mut progress = Progress::new(arguments.generations, "generations");
    let outcome =
        simulation.advance_while(arguments.generations, move |generation| progress.update(generation - first));
    let generation = simulation.generation();
    let stopped_at = || format!("at generation {}", grouped(generation));

    let Extent { population: Population { total, in_state_one }, bounds } = block_on(simulation.0.extent())?;
    if let Some(destination) = &destination {
        destination.write_or_rescue(&Document { name, author, comments, ..Document::new(simulation.world()?) })?;
    }
    let colours = (rule == Rule::IMMIGRATION).then_some([in_state_one, total - in_state_one]);
    let report =
        Report { generation, population: total, colours, bounds, rule: rule_with_grid, engine: simulation.engine() };
    match arguments.style.json {
        true => output::json(&report)?,
        false if prints_pattern => {}
        false => report.print()?,
    }
    outcome.with_context(|| format!("stopped {}", stopped_at()))?;
    if generation - first < arguments.generations { Err(Interrupted(stopped_at()).into()) } else { Ok(()) }
}

impl Report {
    fn print(&self) -> std::io::Result<()> {
        say!("generation  {}\npopulation  {}", grouped(self.generation), grouped(self.population))?;
        if let Some([first, second]) = self.colours {
            say!("colours     {} and {}", grouped(first), grouped(second))?;
        }
        let bounds = self.bounds.map_or("none".into(), |bounds| bounds.to_string());
        say!("bounds      {bounds}\nrule        {}\nengine      {}", self.rule, self.engine)
    }
}
