//! `gpulife convert`

use std::path::PathBuf;

use anyhow::Result;

use super::output::Destination;
use super::world;
use crate::format::{Format, Overrides};
use crate::rule::WrittenRule;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A pattern file, - for standard input, a name from `gpulife patterns`, or an apgcode
    input: PathBuf,
    /// The file to write, or - for standard output
    output: PathBuf,
    /// The format [default: by the file's ending, or RLE]
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    to: Option<Target>,
    /// The rule, instead of the pattern's
    #[arg(long)]
    rule: Option<WrittenRule>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Target {
    Rle,
    #[value(alias = "mc")]
    Macrocell,
    #[value(alias = "cells")]
    Plaintext,
    #[value(alias = "life-1.05")]
    Life105,
    #[value(alias = "life-1.06")]
    Life106,
}

pub(super) fn execute(arguments: &Arguments) -> Result<()> {
    let format = arguments.to.map(|target| match target {
        Target::Rle => Format::Rle,
        Target::Macrocell => Format::Macrocell,
        Target::Plaintext => Format::Plaintext,
        Target::Life105 => Format::Life105,
        Target::Life106 => Format::Life106,
    });
    let destination = Destination::new(&arguments.output, format)?;
    let overrides =
        Overrides { rule: arguments.rule.map(|it| it.rule), topology: arguments.rule.and_then(|it| it.topology) };
    destination.write(&world::read(&arguments.input, overrides)?)
}
