//! `gpulife render`

use std::io::BufWriter;
use std::num::NonZeroU32;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::failure::UsageError;
use super::output::say;
use super::progress::Progress;
use super::signals::Interrupted;
use super::world::{PatternArgs, parse_size};
use crate::numbers::parse_count;
use crate::platform::{check_writable, write_atomically};
use crate::{EngineError, Export, ExportError, Medium, Rect, Scale, Scene};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Theme {
    /// Green on black
    Dark,
    /// Ink on white
    Light,
    /// Blue and orange, safe for every kind of colour blindness
    #[value(alias = "color-blind")]
    ColourBlind,
}

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The picture to write: FILE.png or FILE.gif
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Step this many generations first
    #[arg(short, long, value_name = "N", value_parser = parse_count, default_value = "0")]
    generations: u64,
    /// The cells to show, such as -20,-10,80x40 [default: all, in every frame]
    #[arg(long, value_name = "X,Y,WxH", value_parser = parse_region, allow_hyphen_values = true)]
    region: Option<Rect>,
    /// Pixels a cell, such as 8, or 1/4 for four cells a pixel [default: up to 16, to fit 1024 pixels]
    #[arg(long)]
    scale: Option<Scale>,
    /// The colours
    #[arg(long, default_value = "dark")]
    theme: Theme,
    /// Leave out the grid lines
    #[arg(long)]
    no_grid: bool,
    /// How many frames [default: one period of what repeats, or 100]
    #[arg(long, value_name = "N", value_parser = parse_frames, help_heading = "GIF")]
    frames: Option<NonZeroU32>,
    /// Generations a frame
    #[arg(long, value_name = "N", value_parser = parse_step, default_value = "1", help_heading = "GIF")]
    step: u64,
    /// Frames a second
    #[arg(long, value_name = "N", default_value = "10", value_parser = clap::value_parser!(u8).range(1..=50), help_heading = "GIF")]
    fps: u8,
    /// Move the camera with a spaceship
    #[arg(long, help_heading = "GIF")]
    follow: bool,
    #[command(flatten)]
    source: PatternArgs,
}

fn parse_step(text: &str) -> Result<u64, &'static str> {
    Some(parse_count(text)?).filter(|&step| step > 0).ok_or("the least is 1")
}

fn parse_frames(text: &str) -> Result<NonZeroU32, &'static str> {
    parse_step(text)?.try_into().ok().and_then(NonZeroU32::new).ok_or("the most is 2^32 - 1")
}

fn parse_region(text: &str) -> Result<Rect, &'static str> {
    let region = || {
        let [x, y, size] = text.splitn(3, ',').map(str::trim).collect::<Vec<_>>().try_into().ok()?;
        let size = parse_size(&size.replace(',', "x")).ok()?;
        Some(Rect::new(x.parse().ok()?, y.parse().ok()?, size.width.into(), size.height.into()))
    };
    let region = region().filter(|&region| Rect::EVERYTHING.encloses(region));
    region.ok_or("write the top-left cell and the size, such as -20,-10,80x40")
}

pub(super) fn execute(arguments: &Arguments) -> Result<()> {
    let Arguments { output, generations, region, scale, theme, no_grid, frames, step, fps, follow, source } = arguments;
    let name = output.display();
    let medium = Medium::for_path(output).ok_or_else(|| UsageError(format!("end {name} in .png or .gif")))?;
    if medium == Medium::Png && (frames.is_some() || *follow || *step != 1) {
        return Err(UsageError(format!("--frames, --step and --follow make an animation; end {name} in .gif")).into());
    }
    check_writable(output).with_context(|| format!("cannot write {name}"))?;
    let export = Export {
        medium,
        region: *region,
        scale: *scale,
        theme: match theme {
            Theme::Dark => crate::Theme::Dark,
            Theme::Light => crate::Theme::Light,
            Theme::ColourBlind => crate::Theme::ColourBlind,
        },
        has_lines: !no_grid,
        frames: *frames,
        generations_per_frame: *step,
        frames_per_second: *fps,
        follows: *follow,
    };
    let options = source.world.options()?;
    let in_frames = step.saturating_mul(frames.map_or(0, |frames| u64::from(frames.get()) - 1));
    let all_generations = generations.saturating_add(in_frames);
    let (mut simulation, progress) = Progress::start(source.scene(None)?, options, all_generations, Scene::start)?;
    let outcome = write_atomically(output, |file| {
        simulation.advance(*generations)?;
        export.write(&mut simulation, BufWriter::new(file))
    });
    drop(progress);
    match outcome {
        Err(ExportError::Engine(EngineError::Cancelled)) => {
            Err(Interrupted(format!("before {name} was written")).into())
        }
        outcome => Ok(say!("{}", outcome.with_context(|| format!("cannot write {name}"))?)?),
    }
}
