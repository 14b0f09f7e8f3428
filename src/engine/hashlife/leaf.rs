//! The bottom of the tree. A leaf is 32 by 32 cells, and four are stepped together in registers,
//! which costs about as much as one cache miss.

use crate::engine::simd::{Lanes, SimdJob};
use crate::pattern::tile::Tile;
use crate::pattern::tree::Quadrants;
use crate::rule::logic::{Circuit, CircuitUser, Logic, Triple};

pub(super) const LEVEL: u32 = 5;
pub(super) const LEAF_WORDS: usize = 32;
const MOST_PLANES: usize = 8;

/// Room for a leaf under any rule.
pub(super) type LeafBuffer = [u32; MOST_PLANES * LEAF_WORDS];

/// Every fourth row is stored together, so that a row and its neighbours have the same lane in different registers.
fn slot(row: usize) -> usize {
    row % 4 * 8 + row / 4
}

pub(super) fn from_tile(tile: &Tile, quadrant: usize, leaf: &mut [u32]) {
    for (plane, words) in leaf.chunks_exact_mut(LEAF_WORDS).enumerate() {
        (0..32).for_each(|y| words[slot(y)] = (tile.row(plane, quadrant / 2 * 32 + y) >> (quadrant % 2 * 32)) as u32);
    }
}

pub(super) fn to_tile(leaves: Quadrants<&[u32]>) -> Option<Tile> {
    Tile::from_fn(leaves[0].len() / LEAF_WORDS, |plane, y| {
        let half = |side: usize| u64::from(leaves[y / 32 * 2 + side][plane * LEAF_WORDS + slot(y % 32)]);
        half(0) | half(1) << 32
    })
}

/// The leaf in the middle of four.
pub(super) fn middle([nw, ne, sw, se]: Quadrants<&[u32]>, leaf: &mut [u32]) {
    for (start, words) in (0..).step_by(8).zip(leaf.as_chunks_mut::<8>().0) {
        let [nw, ne, sw, se] = [nw, ne, sw, se].map(|leaf| &leaf[start..][..8]);
        for lane in 0..4 {
            words[lane] = nw[lane + 4] >> 16 | ne[lane + 4] << 16;
            words[lane + 4] = sw[lane] >> 16 | se[lane] << 16;
        }
    }
}

/// One plane of 64 by 64 cells: lane `i` of `[side][phase]` is the west or east half of row `4i + phase`.
type Square<L> = [[L; 4]; 2];

/// Finds the leaf in the middle of four, up to 16 generations on.
pub(super) struct LeafStep<'a> {
    pub logic: &'a Logic,
    pub leaves: Quadrants<&'a [u32]>,
    pub generations: usize,
    pub result: &'a mut [u32],
}

impl SimdJob for LeafStep<'_> {
    type Output = ();

    #[inline(always)]
    fn run<Native: Lanes, Sixteen: Lanes>(self, _: Native, sixteen: Sixteen) {
        self.logic.phase(0).hand_to(Stepper { job: self, lanes: sixteen });
    }
}

struct Stepper<'a, L> {
    job: LeafStep<'a>,
    lanes: L,
}

impl<L: Lanes> CircuitUser<L> for Stepper<'_, L> {
    type Output = ();

    #[inline(always)]
    fn run<const N: usize>(mut self, mut circuit: impl Circuit<L, N>) {
        let Some(machine) = self.job.logic.state_machine else {
            let mut planes = [[[self.lanes; 4]; 2]; N];
            self.load(&mut planes);
            for _ in 0..self.job.generations {
                planes = generation(&mut circuit, planes);
            }
            return self.store(&planes);
        };
        let count = self.job.logic.planes;
        let planes = &mut [[[self.lanes; 4]; 2]; MOST_PLANES][..count];
        let digits = &mut [self.lanes; MOST_PLANES][..count];
        self.load(planes);
        for _ in 0..self.job.generations {
            let mut alive = planes[0];
            for word in 0..8 {
                digits.iter_mut().zip(&*planes).for_each(|(digit, plane)| *digit = plane[word / 4][word % 4]);
                alive[word / 4][word % 4] = machine.alive(digits);
            }
            let lives = generation(&mut circuit, [alive; N])[0];
            for plane in &mut *planes {
                *plane = drifted(*plane);
            }
            for word in 0..8 {
                digits.iter_mut().zip(&*planes).for_each(|(digit, plane)| *digit = plane[word / 4][word % 4]);
                machine.advance(digits, lives[word / 4][word % 4]);
                digits.iter().zip(&mut *planes).for_each(|(digit, plane)| plane[word / 4][word % 4] = *digit);
            }
        }
        self.store(planes);
    }
}

impl<L: Lanes> Stepper<'_, L> {
    #[inline(always)]
    fn load(&self, planes: &mut [Square<L>]) {
        for (plane, square) in planes.iter_mut().enumerate() {
            for word in 0..8 {
                let (side, start) = (word / 4, plane * LEAF_WORDS + word % 4 * 8);
                let mut rows = [0; 16];
                rows[..8].copy_from_slice(&self.job.leaves[side][start..][..8]);
                rows[8..].copy_from_slice(&self.job.leaves[side + 2][start..][..8]);
                square[side][word % 4] = self.lanes.load(&rows);
            }
        }
    }

    /// The middle started 16 cells from the corner, and has drifted one cell closer each generation.
    #[inline(always)]
    fn store(&mut self, planes: &[Square<L>]) {
        let offset = 16 - self.job.generations;
        for ([west, east], words) in planes.iter().zip(self.job.result.chunks_exact_mut(LEAF_WORDS)) {
            let mut rows = [[0; 16]; 4];
            for phase in 0..4 {
                west[phase].funnel(east[phase], offset as u32).store(&mut rows[phase]);
            }
            for (y, words) in (offset..).zip(words.chunks_exact_mut(8)) {
                words.copy_from_slice(&rows[y % 4][y / 4..][..8]);
            }
        }
    }
}

/// The square moved one cell up and one left, as a generation moves it.
#[inline(always)]
fn drifted<L: Lanes>([west, east]: Square<L>) -> Square<L> {
    #[inline(always)]
    fn half<L: Lanes>(own: [L; 4], east: [L; 4]) -> [L; 4] {
        let wrapped = own[0].funnel(east[0], 1).next_lanes();
        [own[1].funnel(east[1], 1), own[2].funnel(east[2], 1), own[3].funnel(east[3], 1), wrapped]
    }
    [half(west, east), half(east, east)]
}

/// Steps once. The last two rows and columns become meaningless.
#[inline(always)]
fn generation<L: Lanes, const N: usize>(circuit: &mut impl Circuit<L, N>, planes: [Square<L>; N]) -> [Square<L>; N] {
    let mut next = planes;
    for side in 0..2 {
        let mut rows: [[Triple<L>; N]; 6] = [[[planes[0][0][0]; 3]; N]; 6];
        for phase in 0..4 {
            for plane in 0..N {
                let (own, east) = (planes[plane][side][phase], planes[plane][1][phase]);
                rows[phase][plane] = [own, own.funnel(east, 1), own.funnel(east, 2)];
            }
            rows[phase] = circuit.summarise(rows[phase]);
        }
        for phase in 0..2 {
            rows[phase + 4] = rows[phase];
            for word in rows[phase + 4].as_flattened_mut() {
                *word = word.next_lanes();
            }
        }
        for phase in [0, 2] {
            let pair = circuit.next([rows[phase], rows[phase + 1], rows[phase + 2], rows[phase + 3]]);
            for plane in 0..N {
                [next[plane][side][phase], next[plane][side][phase + 1]] = [pair[0][plane], pair[1][plane]];
            }
        }
    }
    next
}
