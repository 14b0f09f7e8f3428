//! Pictures of a world: one generation as a PNG, or several as a looping GIF.

use std::io::{self, Write};
use std::num::NonZeroU32;
use std::path::Path;
use std::str::FromStr;
use std::time::Duration;

use crate::analysis::{Fate, Halt, Lab, Limits, Verdict, identify_within};
use crate::geometry::{Point, Rect, Size};
use crate::pattern::World;
use crate::render::{Animation, Camera, Canvas, Theme, Vector};

/// Without a scale, a picture fits in a square of this many pixels, and a cell in one of `USUAL_CELL`.
const USUAL_SIDE: f64 = 1024.0;
const USUAL_CELL: f64 = 16.0;
const LONGEST_SIDE: f64 = 16384.0;

/// A GIF shows one period, if one is found within this many generations, and otherwise `USUAL_FRAMES`.
const LONGEST_PERIOD: u64 = 1000;
const USUAL_FRAMES: u64 = 100;
const LARGEST_IDENTIFIED: u128 = 1 << 17;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) enum Medium {
    #[default]
    Png,
    Gif,
}

impl Medium {
    pub fn for_path(path: &Path) -> Option<Self> {
        [Self::Png, Self::Gif]
            .into_iter()
            .find(|it| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(it.ending())))
    }

    pub fn ending(self) -> &'static str {
        if self == Self::Png { "png" } else { "gif" }
    }
}

/// Pixels a cell: a whole number, or one over a power of two.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Scale(f64);

impl Scale {
    pub fn at_most(pixels: f64) -> Self {
        Self(if pixels >= 1.0 { pixels.floor() } else { pixels.log2().floor().exp2() })
    }
}

impl FromStr for Scale {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let pixels = match text.trim().strip_prefix("1/") {
            Some(cells) => crate::numbers::parse_count(cells).ok().map(|cells| 1.0 / cells as f64),
            None => text.trim().parse().ok(),
        };
        let scale = pixels.filter(|&pixels| (1e-17..=1024.0).contains(&pixels) && Self::at_most(pixels).0 == pixels);
        scale.map(Self).ok_or("write the pixels a cell, from 1 to 1024, or a fraction: 1/2, 1/4, 1/8 and so on")
    }
}

/// What is `None` is chosen to suit the pattern.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Film {
    pub medium: Medium,
    pub region: Option<Rect>,
    pub scale: Option<Scale>,
    pub theme: Theme,
    pub has_lines: bool,
    pub frames: Option<NonZeroU32>,
    pub generations_per_frame: u64,
    pub frames_per_second: u8,
    pub follows: bool,
}

impl Default for Film {
    fn default() -> Self {
        Self {
            medium: Medium::Png,
            region: None,
            scale: None,
            theme: Theme::Dark,
            has_lines: true,
            frames: None,
            generations_per_frame: 1,
            frames_per_second: 10,
            follows: false,
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum FilmError {
    #[error(
        "the picture would be {0:.0}x{1:.0} pixels, and a side can be {LONGEST_SIDE}; use a smaller scale or region"
    )]
    TooLarge(f64, f64),
    #[error("the camera can follow only a spaceship with a period of up to {LONGEST_PERIOD}, and this is not one")]
    NothingToFollow,
    #[error(transparent)]
    Halt(#[from] Halt),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// What was written.
pub(crate) struct Take {
    size: Size,
    frames: u64,
}

impl std::fmt::Display for Take {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} pixels, {}", self.size, crate::numbers::counted(self.frames.into(), "frame"))
    }
}

impl Film {
    /// Films `world`, using `lab` to step it.
    pub fn shoot(&self, lab: &mut Lab, world: &World, out: impl Write) -> Result<Take, FilmError> {
        let cycle = self.cycle(lab, world)?;
        let period = cycle.as_ref().and_then(|cycle| cycle.period);
        let velocity = match cycle {
            _ if !self.follows => Vector::default(),
            Some(Verdict { dx: Some(dx), dy: Some(dy), period: Some(period), .. }) => {
                Vector::new(dx as f64, dy as f64) * (period as f64).recip()
            }
            _ => return Err(FilmError::NothingToFollow),
        };
        let loops_after =
            |period: u64| (1..=period).find(|&n| n.saturating_mul(self.generations_per_frame) % period == 0);
        let frames = match (self.medium, self.frames) {
            (Medium::Png, _) => 1,
            (_, Some(frames)) => frames.get().into(),
            _ => period.and_then(loops_after).unwrap_or(USUAL_FRAMES),
        };
        let region = match self.region {
            Some(region) => region,
            None => self.region_swept(lab, world, frames, velocity)?,
        };

        let extent = Camera::new(world.rule, 1.0).extent_of(region);
        let Scale(scale) = self.scale.unwrap_or(Scale::at_most(USUAL_CELL.min(USUAL_SIDE / extent.x.max(extent.y))));
        let Vector { x: width, y: height } = extent * scale;
        if width.max(height) > LONGEST_SIDE {
            return Err(FilmError::TooLarge(width, height));
        }
        let size = Size::new(width.ceil() as u32, height.ceil() as u32);
        let mut camera = Camera::new(world.rule, scale);
        camera.frame(Vector::default(), Vector::new(size.width.into(), size.height.into()));
        camera.centre_on(region);
        if !camera.is_hexagonal {
            camera.pan(camera.pixel_at(region.corner()));
        }
        let canvas = |now: &World| {
            let (mut camera, elapsed) = (camera, (now.generation - world.generation) as f64);
            camera.pan(camera.in_pixels(velocity * elapsed));
            Canvas::of(now, &camera, &self.theme.palette(), self.has_lines)
        };

        if self.medium == Medium::Png {
            canvas(world).write_png(out)?;
        } else {
            let (mut animation, time) =
                (Animation::new(out, size)?, Duration::from_secs(1) / self.frames_per_second.into());
            self.each_frame(lab, world, frames, |lab| Ok(animation.add(canvas(&lab.world()?), time)?))?;
            animation.finish()?;
        }
        Ok(Take { size, frames })
    }

    /// The verdict on a world that already repeats, where that matters. A gun repeats wherever it is looked at.
    fn cycle(&self, lab: &mut Lab, world: &World) -> Result<Option<Verdict>, Halt> {
        let matters = self.follows || self.medium == Medium::Gif && self.frames.is_none();
        if !matters || world.pattern.population() > LARGEST_IDENTIFIED {
            return Ok(None);
        }
        lab.load(world)?;
        let limits = Limits { population: LARGEST_IDENTIFIED, ..Limits::generations(LONGEST_PERIOD) };
        let verdict = identify_within(lab, limits, || world.clone())?;
        let moves_out_of_view =
            verdict.fate == Fate::Spaceship && !self.follows || verdict.fate == Fate::Grows && self.region.is_none();
        Ok(Some(verdict).filter(|verdict| verdict.generation == world.generation && !moves_out_of_view))
    }

    fn each_frame(
        &self,
        lab: &mut Lab,
        world: &World,
        frames: u64,
        mut visit: impl FnMut(&mut Lab) -> Result<(), FilmError>,
    ) -> Result<(), FilmError> {
        lab.load(world)?;
        (0..frames).try_for_each(|frame| {
            lab.run(if frame == 0 { 0 } else { self.generations_per_frame })?;
            visit(lab)
        })
    }

    /// The whole of a bounded grid, or a margin around all that a camera moving at `velocity` has to see.
    fn region_swept(&self, lab: &mut Lab, world: &World, frames: u64, velocity: Vector) -> Result<Rect, FilmError> {
        if let Some(size) = world.topology.size() {
            return Ok(Rect::centred(size));
        }
        let mut swept = None;
        self.each_frame(lab, world, frames, |lab| {
            let Vector { x, y } = velocity * (lab.runner.generation() - world.generation) as f64;
            let bounds = lab.extent()?.bounds.map(|bounds| bounds.translated(-x.round() as i64, -y.round() as i64));
            swept = swept.into_iter().chain(bounds).reduce(Rect::union);
            Ok(())
        })?;
        let swept = swept.unwrap_or(Point::ORIGIN.into());
        let margin = (swept.width.max(swept.height) / 32).clamp(2, u32::MAX.into()) as u32;
        Ok(swept.grown(margin).intersection(Rect::EVERYTHING).unwrap_or(swept))
    }
}
