//! Steps part of a block, with a margin of its neighbours, many generations without leaving the cache.
//!
//! The work is in place. A cell's next state is written one row up and one column left, over a
//! cell that is no longer needed, so the field drifts, and the margin is used up from the far sides.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::block::ROWS;
use crate::engine::simd::{Lanes, SimdJob};
use crate::geometry::Rect;
use crate::pattern::tile::column_mask;
use crate::rule::State;
use crate::rule::logic::{Circuit, CircuitUser, Logic, Triple, generations};

/// The most generations in a pass, and the width of the margin.
pub(super) const MAX_DEPTH: usize = 32;
pub(super) const WIDTH: usize = 16;

/// The last pair of rows reads a little past the end.
const PLANE_ROWS: usize = ROWS + 2 * MAX_DEPTH + 5;
const PLANE_WORDS: usize = PLANE_ROWS * WIDTH;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Row([u32; WIDTH]);

#[derive(Default)]
pub(super) struct Window {
    rows: Vec<Row>,
}

impl Window {
    /// Makes room for `planes`, and for the live cells of a Generations rule after them.
    pub fn reserve(&mut self, planes: usize) {
        self.rows.resize(self.rows.len().max((planes + 1) * PLANE_ROWS), Row::zeroed());
    }

    #[inline(always)]
    pub fn plane(&mut self, plane: usize) -> &mut [u32] {
        bytemuck::cast_slice_mut(&mut self.rows[plane * PLANE_ROWS..][..PLANE_ROWS])
    }
}

/// The words of a row that has ones in the columns `from..to`.
#[inline(always)]
pub(super) fn row_mask(from: i64, to: i64) -> [u32; WIDTH] {
    let (from, to) = (from.clamp(0, 512), to.clamp(0, 512));
    std::array::from_fn(|word| column_mask(from - 32 * word as i64, to - 32 * word as i64) as u32)
}

pub(super) struct Steps<'a> {
    pub window: &'a mut Window,
    pub logic: &'a Logic,
    pub generations: Range<u64>,
    pub height: usize,
    /// The part of the window inside a dead border, if it shows one.
    pub walls: Option<Rect>,
}

impl SimdJob for Steps<'_> {
    type Output = ();

    #[inline(always)]
    fn run<Native: Lanes, Sixteen: Lanes>(self, native: Native, sixteen: Sixteen) {
        let Self { window, logic, generations, height, walls } = self;
        let words: &mut [u32] = bytemuck::cast_slice_mut(&mut window.rows);
        let (states, rest) = words.split_at_mut(logic.planes * PLANE_WORDS);
        let alive = &mut rest[..PLANE_WORDS];
        // Rows outside this range are empty.
        let mut rows = trimmed(sixteen, states, 0..height);
        for (done, generation) in (1..).zip(generations) {
            if rows.is_empty() {
                return;
            }
            rows = rows.start.saturating_sub(2)..rows.end.min(height - 2 * done);
            if logic.last_dying_state.is_some() {
                find_alive(native, states, alive, rows.start..rows.end + 3);
            }
            let stepped = if logic.last_dying_state.is_some() { &mut *alive } else { &mut *states };
            logic.phase(generation).hand_to(Generation { lanes: native, planes: stepped, rows: rows.clone() });
            if let Some(last) = logic.last_dying_state {
                age(native, states, alive, rows.clone(), last);
            }
            if let Some(walls) = walls {
                clear_outside(sixteen, states, rows.clone(), walls.translated(-(done as i64), -(done as i64)));
            }
            if done % 4 == 0 {
                rows = trimmed(sixteen, states, rows);
            }
        }
    }
}

#[inline(always)]
fn trimmed<L: Lanes>(sixteen: L, planes: &[u32], mut rows: Range<usize>) -> Range<usize> {
    #[inline(always)]
    fn is_empty<L: Lanes>(sixteen: L, planes: &[u32], y: usize) -> bool {
        let mut cells = sixteen.filled(false);
        for plane in planes.chunks_exact(PLANE_WORDS) {
            cells = cells.or(sixteen.load(&plane[y * WIDTH..]));
        }
        cells.is_zero()
    }
    while !rows.is_empty() && is_empty(sixteen, planes, rows.start) {
        rows.start += 1;
    }
    while !rows.is_empty() && is_empty(sixteen, planes, rows.end - 1) {
        rows.end -= 1;
    }
    rows
}

#[inline(always)]
fn clear_outside<L: Lanes>(sixteen: L, planes: &mut [u32], rows: Range<usize>, inside: Rect) {
    let columns = sixteen.load(&row_mask(inside.x, inside.right()));
    for plane in planes.chunks_exact_mut(PLANE_WORDS) {
        for y in rows.clone() {
            let mask = if (inside.y..inside.bottom()).contains(&(y as i64)) { columns } else { sixteen.filled(false) };
            sixteen.load(&plane[y * WIDTH..]).and(mask).store(&mut plane[y * WIDTH..]);
        }
    }
}

struct Generation<'a, L> {
    lanes: L,
    planes: &'a mut [u32],
    rows: Range<usize>,
}

impl<L: Lanes> CircuitUser<L> for Generation<'_, L> {
    type Output = ();

    #[inline(always)]
    fn run<const N: usize>(self, mut circuit: impl Circuit<L, N>) {
        let Self { lanes, planes, rows } = self;
        for column in (0..WIDTH).step_by(L::COUNT) {
            let first = rows.start * WIDTH + column;
            let mut above = circuit.summarise(neighbours(lanes, &planes[first..], 0));
            let mut upper = circuit.summarise(neighbours(lanes, &planes[first..], 1));
            for pair in 0..rows.len().div_ceil(2) {
                // One bounds check covers the whole turn.
                let near = &mut planes[first + 2 * WIDTH * pair..][..(N - 1) * PLANE_WORDS + 4 * WIDTH + 1];
                let lower = circuit.summarise(neighbours(lanes, near, 2));
                let below = circuit.summarise(neighbours(lanes, near, 3));
                let [top, bottom] = circuit.next([above, upper, lower, below]);
                for plane in 0..N {
                    top[plane].store(&mut near[plane * PLANE_WORDS..]);
                    bottom[plane].store(&mut near[plane * PLANE_WORDS + WIDTH..]);
                }
                (above, upper) = (lower, below);
            }
        }
    }
}

/// Row `y` as the west neighbours, the cells and the east neighbours of its drifted successor.
#[inline(always)]
fn neighbours<L: Lanes, const N: usize>(lanes: L, planes: &[u32], y: usize) -> [Triple<L>; N] {
    let mut row = [[lanes; 3]; N];
    for (plane, triple) in row.iter_mut().enumerate() {
        let words = &planes[plane * PLANE_WORDS + y * WIDTH..];
        let (west, next) = (lanes.load(words), lanes.load(&words[1..]));
        *triple = [west, west.funnel(next, 1), west.funnel(next, 2)];
    }
    row
}

/// Calls a function with the number of planes as a constant, so that they stay in registers.
macro_rules! with_planes {
    ($states:ident, $function:ident $arguments:tt) => {
        seq_macro::seq!(N in 2..=8 {
            match $states.len() / PLANE_WORDS {
                #(N => $function::<L, N> $arguments,)*
                _ => unreachable!("a Generations rule has 2 to 8 planes"),
            }
        })
    };
}

#[inline(always)]
fn find_alive<L: Lanes>(lanes: L, states: &[u32], alive: &mut [u32], rows: Range<usize>) {
    #[inline(always)]
    fn of<L: Lanes, const N: usize>(lanes: L, states: &[u32], alive: &mut [u32], rows: Range<usize>) {
        for at in (rows.start * WIDTH..rows.end * WIDTH).step_by(L::COUNT) {
            let mut digits = [lanes; N];
            for (plane, digit) in digits.iter_mut().enumerate() {
                *digit = lanes.load(&states[plane * PLANE_WORDS + at..]);
            }
            generations::alive(&digits).store(&mut alive[at..]);
        }
    }
    with_planes!(states, of(lanes, states, alive, rows));
}

/// Drifts the states along with `lives`, which the circuit has stepped, and ages them.
#[inline(always)]
fn age<L: Lanes>(lanes: L, states: &mut [u32], lives: &[u32], rows: Range<usize>, last: State) {
    #[inline(always)]
    fn of<L: Lanes, const N: usize>(lanes: L, states: &mut [u32], lives: &[u32], rows: Range<usize>, last: State) {
        for at in (rows.start * WIDTH..rows.end * WIDTH).step_by(L::COUNT) {
            let mut digits = [lanes; N];
            for (digit, [_, middle, _]) in digits.iter_mut().zip(neighbours::<L, N>(lanes, &states[at..], 1)) {
                *digit = middle;
            }
            generations::age(&mut digits, lanes.load(&lives[at..]), last);
            for (plane, digit) in digits.iter().enumerate() {
                digit.store(&mut states[plane * PLANE_WORDS + at..]);
            }
        }
    }
    with_planes!(states, of(lanes, states, lives, rows, last));
}
