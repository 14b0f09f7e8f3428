//! Cells reduced to about one value for each pixel, which is all that drawing needs.

use super::tile::{Tile, ones};
use super::tree::{self, Corner};
use super::{Pattern, Population, sample};
use crate::base::{CancelToken, Cancelled};
use crate::cells::geometry::{Point, Rect, Size};

/// What a viewer wants to see.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Viewport {
    pub area: Rect,
    /// A sample is 2^level cells across.
    pub level: u32,
}

/// A lattice of samples. Each source lays it on its own blocks, so it may start before the viewport.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Raster {
    pub corner: Point,
    pub level: u32,
    pub size: Size,
}

/// [Samples](sample), row by row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Picture {
    pub raster: Raster,
    pub samples: Vec<u32>,
}

impl Picture {
    /// Adds the samples of other cells, which lie on the same lattice.
    pub fn add(&mut self, other: &Self) {
        for (corner, &added) in other.raster.corners().zip(&other.samples) {
            if let Some(own) = self.raster.index(corner.into()).map(|index| &mut self.samples[index]) {
                let ([a, b], [c, d]) = (sample::counts(*own), sample::counts(added));
                *own = if self.raster.level == 0 { *own | added } else { sample::of_counts([a + c, b + d]) };
            }
        }
    }
}

impl Viewport {
    /// The samples that cover the viewport, on a lattice with a corner at `origin`.
    pub fn raster(self, origin: Corner) -> Raster {
        let step = 1i128 << self.level;
        let excess = |start: i64, origin: i128| (i128::from(start) - origin).rem_euclid(step) as i64;
        let (dx, dy) = (excess(self.area.x, origin.x), excess(self.area.y, origin.y));
        let samples = |cells: u64, excess: i64| (cells + excess as u64).div_ceil(1 << self.level) as u32;
        let size = Size::new(samples(self.area.width, dx), samples(self.area.height, dy));
        Raster { corner: self.area.corner().offset(-dx, -dy), level: self.level, size }
    }
}

impl Raster {
    /// The cells under the samples.
    pub fn area(self) -> Rect {
        let cells = |samples: u32| u64::from(samples) << self.level;
        Rect::new(self.corner.x, self.corner.y, cells(self.size.width), cells(self.size.height))
    }

    /// The top-left cell of each sample, row by row.
    pub fn corners(self) -> impl Iterator<Item = Point> {
        let places = Rect::new(0, 0, self.size.width.into(), self.size.height.into()).points();
        // A raster of the whole plane is wider than an `i64` is large, though each of its cells fits in one.
        let at = move |start: i64, nth: i64| start.wrapping_add(nth << self.level);
        places.map(move |place| Point::new(at(self.corner.x, place.x), at(self.corner.y, place.y)))
    }

    pub fn index(self, cell: Corner) -> Option<usize> {
        let (x, y) =
            ((cell.x - i128::from(self.corner.x)) >> self.level, (cell.y - i128::from(self.corner.y)) >> self.level);
        let (width, height) = (i128::from(self.size.width), i128::from(self.size.height));
        ((0..width).contains(&x) && (0..height).contains(&y)).then(|| (y * width + x) as usize)
    }
}

/// Adds cells up into a picture.
pub(crate) struct Tally {
    pub raster: Raster,
    /// Cells in state 1 and in other states. At level 0, the first is the state itself.
    counts: Vec<[f32; 2]>,
}

impl Tally {
    pub fn new(raster: Raster) -> Self {
        Self { raster, counts: vec![[0.0; 2]; raster.size.area() as usize] }
    }

    /// Adds a square that lies within one sample, above level 0.
    pub fn add_square(&mut self, corner: Corner, Population { total, in_state_one, .. }: Population) {
        if let Some(index) = self.raster.index(corner) {
            self.counts[index][0] += in_state_one as f32;
            self.counts[index][1] += (total - in_state_one) as f32;
        }
    }

    /// Adds a tile that lies on the raster's lattice.
    pub fn add_tile(&mut self, corner: Point, tile: &Tile) {
        let level = self.raster.level.min(Tile::LEVEL);
        let side = 1 << level;
        let Size { width, height } = self.raster.size;
        let first = |cell: i64, start: i64| ((i128::from(cell) - i128::from(start)) >> self.raster.level) as i64;
        let (left, top) = (first(corner.x, self.raster.corner.x), first(corner.y, self.raster.corner.y));
        let visible = super::tile::column_mask(-left, i64::from(width) - left);
        for (y, from) in (top..).zip((0..64).step_by(side)).filter(|&(y, _)| (0..height.into()).contains(&y)) {
            let index = |x: u32| (y * i64::from(width) + left + i64::from(x)) as usize;
            if level == 0 {
                ones(tile.occupied(from) & visible).for_each(|x| self.counts[index(x)][0] = tile.get(x, from).into());
                continue;
            }
            for kind in 0..tile.bit_planes().len().min(2) {
                let cells = |y: usize| match (kind, tile.bit_planes()) {
                    (_, [only]) => only[y],
                    (0, _) => tile.in_state(y, 1),
                    _ => tile.occupied(y) & !tile.in_state(y, 1),
                };
                // A field of `side` bits is too narrow for its square's count only at levels 1 and 2.
                let halves = u64::MAX.unbounded_shr(64 - side as u32);
                let stride = if level > 2 { side } else { side / 2 };
                for part in (from..from + side).step_by(stride) {
                    let sums: u64 = (part..part + stride).map(|y| count_in_fields(cells(y), level)).sum();
                    for x in ones(visible & u64::MAX >> (64 - (64 >> level))).take_while(|_| sums != 0) {
                        self.counts[index(x)][kind] += (sums >> (x << level) & halves) as f32;
                    }
                }
            }
        }
    }

    pub fn finish(self) -> Picture {
        let sample =
            |counts: [f32; 2]| if self.raster.level == 0 { counts[0] as u32 } else { sample::of_counts(counts) };
        Picture { raster: self.raster, samples: self.counts.into_iter().map(sample).collect() }
    }
}

/// Replaces each field of 2^level bits by the number of its ones.
fn count_in_fields(word: u64, level: u32) -> u64 {
    const LOW_HALVES: [u64; 6] = [
        0x5555_5555_5555_5555,
        0x3333_3333_3333_3333,
        0x0f0f_0f0f_0f0f_0f0f,
        0x00ff_00ff_00ff_00ff,
        0x0000_ffff_0000_ffff,
        0x0000_0000_ffff_ffff,
    ];
    (0..level).zip(LOW_HALVES).fold(word, |sums, (step, low)| (sums & low) + (sums >> (1 << step) & low))
}

impl Pattern {
    pub(crate) fn picture(&self, viewport: Viewport) -> Picture {
        self.tally(viewport, || true).finish()
    }

    /// The same, for one that is large enough to take seconds.
    pub(crate) fn picture_unless(&self, viewport: Viewport, token: &CancelToken) -> Result<Picture, Cancelled> {
        let tally = self.tally(viewport, || !token.is_cancelled());
        token.check().map(|()| tally.finish())
    }

    fn tally(&self, viewport: Viewport, goes_on: impl Fn() -> bool) -> Tally {
        let mut tally = Tally::new(viewport.raster(self.corner));
        self.for_each_square(tally.raster.area(), viewport.level.max(Tile::LEVEL), |corner, square, level| {
            match (tree::tile(square), square) {
                _ if !goes_on() => {}
                (Some(tile), _) if viewport.level < Tile::LEVEL => tally.add_tile(corner.point(), tile),
                (_, Some(node)) => tally.add_square(corner, node.summary(level).population),
                _ => {}
            }
        });
        tally
    }
}
