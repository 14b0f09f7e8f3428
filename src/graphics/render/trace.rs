//! What each sample remembers of the frames before, from which it gets its [shade](super::shades).
//!
//! A *trace* has one mark for each sample, so its size follows the screen, whatever the grid or the engine. A frame
//! changes it in up to two passes. If the view has moved, or the frame does not follow the last, the marks are first
//! *carried* onto the new samples. Then each is *updated* from its sample.
//!
//! This file plans the passes, and runs them on the CPU for image files. `shaders/trace.wgsl` runs them for the window.

use rayon::prelude::*;

use super::Colouring;
use super::shades::{self, GLOWS};
use crate::cells::pattern::sample;
use crate::cells::{Picture, Raster, Size};
use crate::evolution::simulation::Outlook;

/// In place of a key, if the sample was not in that frame.
const UNKNOWN: u16 = 0xffff;

/// In place of a shade between the two passes, if the mark's key is already this frame's.
const FRESH: u16 = 0xffff;

/// The warmth that gives the highest glow.
const FULL_WARMTH: f32 = 32768.0;

/// Activity goes this share of the way to a higher change in each frame, and to a lower one. Both are slow enough that
/// a fire does not twinkle.
const RATES: [f32; 2] = [0.25, 0.05];
const RATES_WITH_FEW_FRAMES: [f32; 2] = [0.5, 0.35];

/// Warming is quicker than cooling, so the warmth of a fire is above its mean change by about this much.
const WARMTH_PER_CHANGE: f32 = 1.4;

/// Age and trails lose this much in each frame.
const FADING: f32 = 1.0 / 255.0;

/// A sample's neighbours are a knight's move away, so that those of a straight or diagonal line of gliders are empty.
const NEIGHBOURS: [[i32; 2]; 4] = [[2, 1], [-1, 2], [-2, -1], [1, -2]];

/// How a frame is related to the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Succession {
    /// It is of another pattern.
    First,
    /// It is of another part of the run.
    Jump,
    /// It is the run's next frame, or the same generation again.
    Next,
}

/// What has to be known of a frame, beside its samples.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sighting {
    pub generation: u64,
    pub succession: Succession,
    pub colouring: Colouring,
    /// Whether the states above 1 are the marks of a History rule or its like.
    pub others_are_marks: bool,
    /// Frames come only a few times a second, so each has to count for more.
    pub has_few_frames: bool,
}

/// One texel of the trace.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Mark {
    /// The sample's key in the last frame and in the one before: its state, or the code of its weight.
    now: u16,
    before: u16,
    warmth: u16,
    pub shade: u16,
}

/// As `trace.wgsl` declares it. Each `u32` with the name of a statement is 0 or 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Passes {
    /// Where the corner of the samples is in the old trace, and the side of a sample there.
    offset: [f32; 2],
    ratio: f32,
    /// One over the cells in a sample.
    share_per_cell: f32,
    old_size: [u32; 2],
    size: [u32; 2],
    colouring: u32,
    /// To measure change, a key is compared with the one from this many frames back, if any.
    frames_back: u32,
    is_near: u32,
    is_later: u32,
    keeps_keys: u32,
    keeps_empty_warm: u32,
    others_are_marks: u32,
    pub carries: u32,
    rates: [f32; 2],
    padding: [u32; 2],
}

/// What a trace is of.
#[derive(Clone, Copy)]
pub(super) struct Subject {
    raster: Raster,
    colouring: Colouring,
    /// Those of the last two frames, the latest first. An outlook has none.
    generations: [Option<u64>; 2],
}

impl Subject {
    /// Marks that are as warm as if the frames of `outlook` had just been shown.
    pub fn of_outlook(Outlook { raster, changes, .. }: &Outlook) -> (Self, Vec<Mark>) {
        let warmth = |change: f32| ((WARMTH_PER_CHANGE * change).min(sample::MOST_CHANGE) * FULL_WARMTH) as u16;
        let marks = changes.iter().map(|&change| Mark { warmth: warmth(change), ..Mark::default() }).collect();
        (Self { raster: *raster, colouring: Colouring::Activity, generations: [None; 2] }, marks)
    }

    /// Plans the passes that take a trace of `subject` on to a new frame, and notes that frame in it.
    pub fn plan(subject: &mut Option<Self>, raster: Raster, frame: Sighting) -> Passes {
        let Sighting { generation, succession, colouring, others_are_marks, has_few_frames } = frame;
        // Old embers are better than none until an outlook comes, or a scrub would flash. Nothing else outlasts a jump.
        let outlasts_a_jump = colouring == Colouring::Activity && raster.level > 0;
        let old = subject.filter(|old| {
            old.colouring == colouring
                && (succession == Succession::Next || succession == Succession::Jump && outlasts_a_jump)
        });
        let [last, earlier] = old.filter(|_| succession == Succession::Next).map_or([None; 2], |old| old.generations);
        let (is_later, is_same) = (last.is_some_and(|last| last < generation), last == Some(generation));
        let generations = [Some(generation), if is_same { earlier } else { last.filter(|_| is_later) }];
        *subject = Some(Self { raster, colouring, generations });

        let old_raster = old.map_or(Raster { size: Size::square(0), ..raster }, |old| old.raster);
        let [dx, dy] = [(raster.corner.x, old_raster.corner.x), (raster.corner.y, old_raster.corner.y)]
            .map(|(new, old)| i128::from(new) - i128::from(old));
        let is_on_lattice = old_raster.level == raster.level && (dx | dy).trailing_zeros() >= raster.level;
        let old_side = f64::from(old_raster.level).exp2();
        // After an even number of generations, what has settled is the same again, blinkers and all.
        let is_in_step = |then: Option<u64>| then.is_some_and(|then| (then ^ generation) & 1 == 0);
        Passes {
            offset: [dx, dy].map(|cells| (cells as f64 / old_side) as f32),
            ratio: (f64::from(raster.level).exp2() / old_side) as f32,
            share_per_cell: 0.25f32.powi(raster.level as i32),
            old_size: [old_raster.size.width, old_raster.size.height],
            size: [raster.size.width, raster.size.height],
            colouring: colouring as u32,
            frames_back: if is_in_step(last) { 1 } else { 2 * u32::from(is_in_step(earlier)) },
            is_near: (raster.level == 0).into(),
            is_later: is_later.into(),
            keeps_keys: (is_on_lattice && (is_later || is_same)).into(),
            keeps_empty_warm: (colouring == Colouring::Trails).into(),
            others_are_marks: others_are_marks.into(),
            carries: (!is_later || old_raster != raster).into(),
            rates: if has_few_frames { RATES_WITH_FEW_FRAMES } else { RATES },
            padding: [0; 2],
        }
    }
}

fn mark_at(marks: &[Mark], [width, height]: [u32; 2], [x, y]: [i32; 2]) -> Option<Mark> {
    ((x as u32) < width && (y as u32) < height).then(|| marks[y as usize * width as usize + x as usize])
}

/// The glow of activity from afar, in a sample whose neighbours have a mean warmth of `nearby`.
///
/// A spark is dimmer than a fire, and a fire lights up the ash around it. Where everything burns, it is turned down
/// again, or a fresh soup would be a sheet of white.
fn glow_of_fire(warmth: f32, nearby: f32, has_cells: bool) -> f32 {
    let own = warmth * (0.42 + 2.7 * nearby * (1.0 - 1.1 * nearby).max(0.0));
    (own + if has_cells { 0.22 * nearby * (1.0 - warmth).max(0.0) } else { 0.0 }).min(1.0)
}

impl Mark {
    /// The larger of its two keys, which is the same in both phases of a blinker.
    fn steady_key(self) -> u16 {
        if self.before == UNKNOWN { self.now } else { self.now.max(self.before) }
    }
}

impl Passes {
    fn key_of(&self, sample: u32) -> u16 {
        (if self.is_near == 1 || sample == 0 { sample } else { sample::encode(sample::weight(sample)) }) as u16
    }

    fn carry(&self, marks: &[Mark], place: [i32; 2], sample: u32) -> Mark {
        let from = [0, 1].map(|axis| ((place[axis] as f32 + 0.5) * self.ratio + self.offset[axis]).floor() as i32);
        let now = self.key_of(sample);
        let warmth = match mark_at(marks, self.old_size, from) {
            Some(old) if self.keeps_keys == 1 && (self.is_later == 1 || old.now == now) => return old,
            // A cell that has just been edited starts cold.
            Some(old) if self.keeps_keys == 0 && (now != 0 || self.keeps_empty_warm == 1) => old.warmth,
            _ => 0,
        };
        Mark { now, before: UNKNOWN, warmth, shade: FRESH }
    }

    /// The warmth of a mark whose sample has `key` in the next frame.
    fn warmth_after(&self, old: Mark, key: u16) -> f32 {
        let (warmth, is_near) = (f32::from(old.warmth) / FULL_WARMTH, self.is_near == 1);
        let change = match [UNKNOWN, old.now, old.before][self.frames_back as usize] {
            UNKNOWN => None,
            then if then == key => Some(0.0),
            _ if is_near => Some(sample::MOST_CHANGE),
            then => Some(sample::change(sample::decode(then.into()), sample::decode(key.into()))),
        };
        let is_renewed = match Colouring::ALL[self.colouring as usize] {
            Colouring::Plain => return 0.0,
            Colouring::Activity => {
                let change = change.unwrap_or(warmth);
                return warmth + (change - warmth) * self.rates[usize::from(change <= warmth)];
            }
            Colouring::Age if is_near => key != old.now,
            Colouring::Trails if is_near => old.now != 0,
            _ => change > Some(0.0),
        };
        if is_renewed { 1.0 } else { (warmth - FADING).max(0.0) }
    }

    fn update(&self, marks: &[Mark], [x, y]: [i32; 2], sample: u32, level: u32) -> Mark {
        let (mut mark, colouring) =
            (mark_at(marks, self.size, [x, y]).unwrap_or_default(), Colouring::ALL[self.colouring as usize]);
        if self.is_later == 1 && mark.shade != FRESH {
            let now = self.key_of(sample);
            mark =
                Mark { now, before: mark.now, warmth: (self.warmth_after(mark, now) * FULL_WARMTH) as u16, shade: 0 };
        }
        if mark.steady_key() == 0 && mark.warmth == 0 {
            return Mark { shade: 0, ..mark };
        }
        let (warmth, has_marks) = (f32::from(mark.warmth) / FULL_WARMTH, self.others_are_marks == 1);
        let mut glow = warmth.min(1.0);
        if colouring == Colouring::Age {
            glow = 1.0 - (256.0 - 255.0 * glow).log2() / 8.0;
        }
        let base = match colouring {
            _ if self.is_near == 1 => sample,
            Colouring::Plain if sample == 0 => 0,
            Colouring::Plain => {
                shades::far_base(sample, shades::tone(shades::share(sample, level, has_marks), 1.0), has_marks)
            }
            _ => {
                let around = NEIGHBOURS.map(|[dx, dy]| mark_at(marks, self.size, [x + dx, y + dy]).unwrap_or_default());
                let mean = |of: fn(Mark) -> f32| around.map(of).iter().sum::<f32>() / 4.0;
                if colouring == Colouring::Activity {
                    glow = glow_of_fire(warmth, mean(|it| f32::from(it.warmth) / FULL_WARMTH), mark.steady_key() != 0);
                }
                let is_cold = warmth < 0.02;
                let weight = sample::decode(if is_cold { mark.steady_key() } else { mark.now }.into());
                let loneliness = (1.0 - mean(|it| sample::decode(it.steady_key().into())) / weight.max(1.0)).max(0.0);
                let tone = shades::tone((weight / 2.0 * self.share_per_cell).min(1.0), loneliness.powi(4));
                if weight == 0.0 { 0 } else { shades::far_base(sample, tone, has_marks) }
            }
        };
        Mark { shade: (base * GLOWS + (glow * (GLOWS - 1) as f32 + 0.5) as u32) as u16, ..mark }
    }
}

/// A trace in the host's memory.
#[derive(Default)]
pub(crate) struct Trace {
    subject: Option<Subject>,
    pub(super) marks: Vec<Mark>,
}

impl Trace {
    /// What it takes for each sample, while a pass makes a second copy.
    pub(super) const BYTES_PER_SAMPLE: usize = 2 * size_of::<Mark>();

    pub fn of_outlook(outlook: &Outlook) -> Self {
        let (subject, marks) = Subject::of_outlook(outlook);
        Self { subject: Some(subject), marks }
    }

    /// That of the last frame.
    pub(super) fn raster(&self) -> Option<Raster> {
        self.subject.map(|subject| subject.raster)
    }

    pub fn add(&mut self, picture: &Picture, frame: Sighting) {
        let (passes, level) = (Subject::plan(&mut self.subject, picture.raster, frame), picture.raster.level);
        if passes.carries == 1 {
            self.marks = each_mark(picture, &|place, sample| passes.carry(&self.marks, place, sample));
        }
        self.marks = each_mark(picture, &|place, sample| passes.update(&self.marks, place, sample, level));
    }
}

fn each_mark(picture: &Picture, mark_of: &(dyn Fn([i32; 2], u32) -> Mark + Sync)) -> Vec<Mark> {
    let (mut marks, width) = (vec![Mark::default(); picture.samples.len()], picture.raster.size.width.max(1) as usize);
    marks.par_chunks_mut(width).enumerate().with_min_len(64).for_each(|(y, row)| {
        for ((x, mark), &sample) in (0..).zip(row).zip(&picture.samples[y * width..]) {
            *mark = mark_of([x, y as i32], sample);
        }
    });
    marks
}
