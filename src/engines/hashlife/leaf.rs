//! The bottom of the tree. A leaf is 16 by 16 cells, and four are stepped together in registers.
//!
//! Smaller leaves would cost a look-up for less work than a cache miss. Larger ones are seldom met twice, on the
//! sparse streams of gliders that large constructions are made of.

use crate::cells::Population;
use crate::cells::pattern::tile::{BitPlane, Tile};
use crate::cells::pattern::tree::Quadrants;
use crate::cells::rule::logic::{Circuit, CircuitUser, Logic, Program, Triple};
use crate::engines::interpreter::Interpreter;
use crate::engines::simd::{Lanes, SimdFn, SimdLevel};

pub(super) const LEVEL: u32 = 4;
const MAX_PLANES: usize = 8;

/// One plane of a leaf. Row `4i + k` is the 16 bits from `16i` of word `k`, with its leftmost cell lowest.
pub(super) type LeafPlane = [u64; 4];

/// The top-left cell of one of a tile's sixteen leaves, which are counted quadrant by quadrant.
fn place_in_tile(nth: usize) -> (usize, usize) {
    (32 * (nth / 4 % 2) + 16 * (nth % 2), 32 * (nth / 8) + 16 * (nth / 2 % 2))
}

pub(super) fn from_tile(tile: &Tile, nth: usize, plane: usize) -> LeafPlane {
    let (Some(rows), (x, y)) = (tile.bit_planes().get(plane), place_in_tile(nth)) else { return [0; 4] };
    from_rows(|dy| (rows[y + dy] >> x) as u16)
}

#[inline(always)]
pub(super) fn from_rows(row: impl Fn(usize) -> u16) -> LeafPlane {
    std::array::from_fn(|k| (0..4).fold(0, |word, i| word | u64::from(row(4 * i + k)) << (16 * i)))
}

pub(super) fn to_tile_plane(leaves: [LeafPlane; 16]) -> BitPlane {
    let mut rows = [0; 64];
    for (nth, leaf) in leaves.into_iter().enumerate().filter(|(_, leaf)| *leaf != [0; 4]) {
        let (x, y) = place_in_tile(nth);
        (0..16).for_each(|dy| rows[y + dy] |= u64::from(row(leaf, dy)) << x);
    }
    rows
}

#[inline(always)]
pub(super) fn row(plane: LeafPlane, y: usize) -> u16 {
    (plane[y % 4] >> (y / 4 * 16)) as u16
}

/// The rows, or the columns, in which any of the planes has a cell, a bit to each.
pub(super) fn occupied_lines(planes: impl Iterator<Item = LeafPlane>, are_rows: bool) -> u16 {
    let any = planes.fold([0; 4], union);
    (0..16).fold(0, |lines, y| lines | if are_rows { u16::from(row(any, y) != 0) << y } else { row(any, y) })
}

#[inline(always)]
pub(super) fn union(a: LeafPlane, b: LeafPlane) -> LeafPlane {
    std::array::from_fn(|k| a[k] | b[k])
}

#[inline(always)]
pub(super) fn population(mut planes: impl Iterator<Item = LeafPlane>) -> Population {
    let count = |words: LeafPlane| words.iter().map(|word| word.count_ones()).sum::<u32>().into();
    let first = planes.next().unwrap_or_default();
    let Some(higher) = planes.reduce(union) else {
        return Population { total: count(first), in_state_one: count(first), in_odd_states: count(first) };
    };
    let in_state_one = count(std::array::from_fn(|k| first[k] & !higher[k]));
    Population { total: in_state_one + count(higher), in_state_one, in_odd_states: count(first) }
}

/// The leaf in the middle of four.
#[inline(always)]
pub(super) fn middle([nw, ne, sw, se]: Quadrants<LeafPlane>) -> LeafPlane {
    const LEFT: u64 = 0x00ff_00ff_00ff_00ff;
    std::array::from_fn(|k| (nw[k] >> 32 | sw[k] << 32) >> 8 & LEFT | ((ne[k] >> 32 | se[k] << 32) & LEFT) << 8)
}

/// Squares of four leaves, laid out for vector loads. A square takes four lanes, so the widest register holds four.
#[derive(Default)]
pub(super) struct Squares {
    /// For each group of four squares and each plane, word `k` of the western leaves is in row `k`, and that of the
    /// eastern ones in row `4 + k`. A square has the northern word in two lanes, and then the southern.
    groups: Vec<[[u32; 16]; 8]>,
}

impl Squares {
    #[inline(always)]
    pub fn make_room(&mut self, squares: usize, planes: usize) {
        self.groups.resize(self.groups.len().max(squares.div_ceil(4) * planes), [[0; 16]; 8]);
    }

    #[inline(always)]
    pub fn put(&mut self, square: usize, plane: usize, planes: usize, leaves: Quadrants<LeafPlane>) {
        let group = &mut self.groups[square / 4 * planes + plane];
        for (quadrant, words) in leaves.iter().enumerate() {
            for (k, &word) in words.iter().enumerate() {
                let lanes = &mut group[quadrant % 2 * 4 + k][square % 4 * 4 + quadrant / 2 * 2..][..2];
                lanes.copy_from_slice(&[word as u32, (word >> 32) as u32]);
            }
        }
    }
}

/// One plane of a few squares of 32 by 32 cells: lane `4s + i` of word `phase` is row `8i + phase` of square `s`. So a
/// row and its neighbours nearly always have the same lane in different registers.
type Rows<L> = [L; 8];

/// Finds the leaf in the middle of each square, up to 8 generations on.
pub(super) struct LeafStep<'a> {
    pub logic: &'a Logic,
    pub simd: SimdLevel,
    pub squares: &'a Squares,
    pub generations: usize,
    /// The planes of one leaf after another. Its length tells how many squares there are.
    pub results: &'a mut [LeafPlane],
}

impl SimdFn for LeafStep<'_> {
    type Output = ();

    #[inline(always)]
    fn run<Native: Lanes, Sixteen: Lanes>(self, native: Native, _: Sixteen) {
        self.logic.phase(0).hand_to(Stepper { step: self, lanes: native });
    }
}

struct Stepper<'a, L> {
    step: LeafStep<'a>,
    lanes: L,
}

impl<L: Lanes> CircuitUser<L> for Stepper<'_, L> {
    type Output = ();

    #[inline(always)]
    fn run<const N: usize>(mut self, mut circuit: impl Circuit<L, N>) {
        let count = self.step.logic.planes;
        let firsts = (0..self.step.results.len() / count).step_by(L::COUNT / 4);
        let Some(machine) = self.step.logic.state_machine else {
            for first in firsts {
                let mut planes = [[self.lanes; 8]; N];
                self.load(first, &mut planes);
                for _ in 0..self.step.generations {
                    planes = generation(&mut circuit, planes);
                }
                self.store(first, &planes);
            }
            return;
        };
        let planes = &mut [[self.lanes; 8]; MAX_PLANES][..count];
        let digits = &mut [self.lanes; MAX_PLANES][..count];
        for first in firsts {
            self.load(first, planes);
            for _ in 0..self.step.generations {
                let mut alive = planes[0];
                for phase in 0..8 {
                    digits.iter_mut().zip(&*planes).for_each(|(digit, plane)| *digit = plane[phase]);
                    alive[phase] = machine.alive(digits);
                }
                let lives = generation(&mut circuit, [alive; N])[0];
                for plane in &mut *planes {
                    *plane = drifted(*plane);
                }
                for phase in 0..8 {
                    digits.iter_mut().zip(&*planes).for_each(|(digit, plane)| *digit = plane[phase]);
                    machine.advance(digits, lives[phase]);
                    digits.iter().zip(&mut *planes).for_each(|(digit, plane)| plane[phase] = *digit);
                }
            }
            self.store(first, planes);
        }
    }

    #[inline(always)]
    fn interpret(mut self, program: &Program) {
        let (count, zero) = (self.step.logic.planes, self.lanes.filled(false));
        let mut interpreter = Interpreter::<L>::new(program, count, self.step.simd);
        let mut planes = [[zero; 8]; MAX_PLANES];
        for first in (0..self.step.results.len() / count).step_by(L::COUNT / 4) {
            self.load(first, &mut planes[..count]);
            for _ in 0..self.step.generations {
                for (plane, rows) in planes[..count].iter().enumerate() {
                    interpreter.put(
                        plane,
                        #[inline(always)]
                        |row| {
                            let own = if row < 8 { rows[row] } else { rows[row - 8].next_lanes() };
                            [own, own.shifted_down(1), own.shifted_down(2)]
                        },
                    );
                }
                interpreter.step();
                for (plane, rows) in planes[..count].iter_mut().enumerate() {
                    for (row, words) in rows.iter_mut().zip(interpreter.get(plane)) {
                        *row = row.load(words);
                    }
                }
            }
            self.store(first, &planes[..count]);
        }
    }
}

impl<L: Lanes> Stepper<'_, L> {
    /// Loads as many squares as fit, from number `first`.
    #[inline(always)]
    fn load(&self, first: usize, planes: &mut [Rows<L>]) {
        let (groups, low) = (&self.step.squares.groups[first / 4 * planes.len()..], self.lanes.splat(0xffff));
        for (rows, group) in planes.iter_mut().zip(groups) {
            for k in 0..4 {
                let west = self.lanes.load(&group[k][first % 4 * 4..]);
                let east = self.lanes.load(&group[k + 4][first % 4 * 4..]);
                rows[k] = west.and(low).or(east.shifted_up(16));
                rows[k + 4] = west.shifted_down(16).or(east.and_not(low));
            }
        }
    }

    /// The middle started 8 cells from the corner, and has drifted one cell closer each generation.
    #[inline(always)]
    fn store(&mut self, first: usize, planes: &[Rows<L>]) {
        let (count, low) = (planes.len(), self.lanes.splat(0xffff));
        for (plane, mut rows) in planes.iter().copied().enumerate() {
            for _ in self.step.generations..8 {
                rows = drifted(rows);
            }
            let mut words = [[0; 16]; 4];
            for k in 0..4 {
                rows[k].and(low).or(rows[k + 4].shifted_up(16)).store(&mut words[k]);
            }
            for square in 0..L::COUNT / 4 {
                if let Some(result) = self.step.results.get_mut((first + square) * count + plane) {
                    for k in 0..4 {
                        result[k] = u64::from(words[k][4 * square]) | u64::from(words[k][4 * square + 1]) << 32;
                    }
                }
            }
        }
    }
}

/// The squares moved one cell up and one left, as a generation moves them.
#[inline(always)]
fn drifted<L: Lanes>(rows: Rows<L>) -> Rows<L> {
    let mut moved = [rows[0].next_lanes().shifted_down(1); 8];
    for phase in 0..7 {
        moved[phase] = rows[phase + 1].shifted_down(1);
    }
    moved
}

/// Steps once. The last two rows and columns of each square become meaningless.
#[inline(always)]
fn generation<L: Lanes, const N: usize>(circuit: &mut impl Circuit<L, N>, planes: [Rows<L>; N]) -> [Rows<L>; N] {
    #[inline(always)]
    fn summary<L: Lanes, const N: usize>(
        circuit: &impl Circuit<L, N>,
        planes: &[Rows<L>; N],
        phase: usize,
    ) -> [Triple<L>; N] {
        let mut row = [[planes[0][0]; 3]; N];
        for plane in 0..N {
            let own = planes[plane][phase];
            row[plane] = [own, own.shifted_down(1), own.shifted_down(2)];
        }
        circuit.summarise(row)
    }
    let mut next = planes;
    let mut upper = [summary(circuit, &planes, 0), summary(circuit, &planes, 1)];
    let mut wrapped = upper;
    for word in wrapped.as_flattened_mut().as_flattened_mut() {
        *word = word.next_lanes();
    }
    for phase in [0, 2, 4, 6] {
        let lower = match phase {
            6 => wrapped,
            _ => [summary(circuit, &planes, phase + 2), summary(circuit, &planes, phase + 3)],
        };
        let pair = circuit.next([upper[0], upper[1], lower[0], lower[1]]);
        for plane in 0..N {
            [next[plane][phase], next[plane][phase + 1]] = [pair[0][plane], pair[1][plane]];
        }
        upper = lower;
    }
    next
}
