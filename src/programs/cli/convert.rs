//! `gpulife convert`

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::failure::cannot_write;
use super::files::{self, Use};
use super::output::{Destination, notice, say};
use super::rule::RuleArgs;
use super::world::{self, PictureArgs};
use crate::base::platform::write_atomically;
use crate::{Format, Options, World, identify};

/// How long to wait for an object to come round.
const LONGEST_PERIOD: u64 = 8000;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A pattern file, - for standard input, a name from `gpulife patterns`, or an apgcode
    input: PathBuf,
    /// The file to write, or - for standard output
    #[arg(required_unless_present = "named_output")]
    output: Option<PathBuf>,
    /// The same, as the other commands take it
    #[arg(short = 'o', long = "output", value_name = "FILE", conflicts_with = "output")]
    named_output: Option<PathBuf>,
    /// The format [default: by the file's ending, or RLE]
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    to: Option<Target>,
    #[command(flatten)]
    picture: PictureArgs,
    #[command(flatten)]
    rule: RuleArgs,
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
    /// A NumPy array
    Npy,
    Pbm,
    Png,
    /// Of a still life, an oscillator or a spaceship
    Apgcode,
}

pub(super) fn execute(arguments: &Arguments) -> Result<()> {
    let output = arguments.output.as_ref().or(arguments.named_output.as_ref()).context("name the file to write")?;
    let rule = arguments.rule.written(Some(&arguments.input))?;
    let options = arguments.rule.read_options(rule, &Options::default())?.alive(arguments.picture.alive);
    let document = world::read(&arguments.input, &options)?;
    let check = |purpose| files::check(&[&arguments.input], &[("the output", Some(output), purpose)]);
    let format = match arguments.to {
        None => None,
        Some(Target::Rle) => Some(Format::Rle),
        Some(Target::Macrocell) => Some(Format::Macrocell),
        Some(Target::Plaintext) => Some(Format::Plaintext),
        Some(Target::Life105) => Some(Format::Life105),
        Some(Target::Life106) => Some(Format::Life106),
        Some(Target::Npy) => Some(Format::Npy),
        Some(Target::Pbm) => Some(Format::Pbm),
        Some(Target::Png) => Some(Format::Png),
        Some(Target::Apgcode) => {
            return check(Use::Result).and_then(|_| write_apgcode(&document.world, output));
        }
    };
    let destination = Destination::new(output, format)?;
    check(if document.notice_of_loss(destination.format).is_none() { Use::Successor } else { Use::Result })?;
    destination.write(&document)
}

fn write_apgcode(world: &World, path: &Path) -> Result<()> {
    let verdict = identify(world, &Options::default(), LONGEST_PERIOD)?;
    let Some(code) = verdict.apgcode.as_ref().filter(|_| verdict.generation == world.generation) else {
        bail!(
            "only a still life, oscillator or spaceship has an apgcode, and this does not start as a small one: {verdict}"
        );
    };
    notice("an apgcode holds only the object: no name, comments, rule, position, orientation or generation");
    match path == "-" {
        true => Ok(say!("{code}")?),
        false => write_atomically(path, |file| writeln!(file, "{code}")).with_context(|| cannot_write(path)),
    }
}
