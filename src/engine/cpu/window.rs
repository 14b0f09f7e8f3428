//! Steps part of a block, with a margin of its neighbours, many generations without leaving the cache.
//!
//! The work is in place. A cell's next state is written one row up and one column left, over a
//! cell that is no longer needed, so the field drifts, and the margin is used up from the far sides.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::block::ROWS;
use super::row::{self, Row, Turn, WORDS};
use crate::engine::simd::{Lanes, SimdJob};
use crate::geometry::Rect;
use crate::rule::State;
use crate::rule::logic::{Circuit, CircuitUser, Logic, Triple, generations};

/// The most generations in a pass, and the width of the margin.
pub(super) const MAX_DEPTH: usize = 32;

/// A row is followed by the two words that come next in its order of cells, and two of padding.
const LONG_STRIDE: usize = WORDS + 4;

/// A register that holds a whole row makes those two words itself, and gains from rows that are aligned.
#[inline(always)]
const fn stride<Native: Lanes>() -> usize {
    if Native::COUNT == WORDS { WORDS } else { LONG_STRIDE }
}

/// The last pair of rows reads a little past the end.
const PLANE_ROWS: usize = ROWS + 2 * MAX_DEPTH + 8;
const PLANE_WORDS: usize = PLANE_ROWS * LONG_STRIDE;

/// Each generation asks for this many, so that a deep pass covers a block.
const PREFETCHED_ROWS: usize = 10;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine(Row);

#[derive(Default)]
pub(super) struct Window {
    /// The first is padding, for a [`Turn`] to look back into.
    lines: Vec<CacheLine>,
    stride: usize,
}

impl Window {
    /// Makes room for `planes`, and for a spare one after them.
    #[inline(always)]
    pub fn prepare<Native: Lanes>(&mut self, planes: usize) {
        self.stride = stride::<Native>();
        self.lines.resize(self.lines.len().max(1 + (planes + 1) * PLANE_WORDS / WORDS), CacheLine::zeroed());
    }

    #[inline(always)]
    fn words(&mut self) -> &mut [u32] {
        bytemuck::cast_slice_mut(&mut self.lines[1..])
    }

    #[inline(always)]
    pub fn rows(&mut self, plane: usize) -> impl Iterator<Item = &mut [u32]> {
        let stride = self.stride;
        self.words()[plane * PLANE_WORDS..][..PLANE_WORDS].chunks_exact_mut(stride)
    }

    #[inline(always)]
    pub fn turned_row<L: Lanes>(&self, turn: &Turn<L>, plane: usize, y: usize) -> L {
        turn.apply(&bytemuck::cast_slice(&self.lines)[plane * PLANE_WORDS + y * self.stride..])
    }

    #[inline(always)]
    pub fn row(&mut self, plane: usize, y: usize) -> &mut [u32] {
        let start = plane * PLANE_WORDS + y * self.stride;
        &mut self.words()[start..][..WORDS]
    }
}

pub(super) struct Steps<'a> {
    pub window: &'a mut Window,
    pub logic: &'a Logic,
    pub generations: Range<u64>,
    pub height: usize,
    /// The part of the window inside a dead border, if it shows one.
    pub walls: Option<Rect>,
    /// Rows to fetch into the cache meanwhile.
    pub upcoming: [&'a [Row]; 2],
}

impl SimdJob for Steps<'_> {
    type Output = ();

    #[inline(always)]
    fn run<Native: Lanes, Sixteen: Lanes>(self, native: Native, sixteen: Sixteen) {
        let Self { window, logic, generations, height, walls, upcoming } = self;
        let (stride, mut upcoming) = (stride::<Native>(), upcoming.map(<[Row]>::iter));
        let (states, rest) = window.words().split_at_mut(logic.planes * PLANE_WORDS);
        let alive = &mut rest[..PLANE_WORDS];
        // Rows outside this range are empty.
        let mut rows = trimmed(sixteen, states, stride, 0..height);
        for (done, generation) in (1..).zip(generations) {
            if rows.is_empty() {
                return;
            }
            rows = rows.start.saturating_sub(2)..rows.end.min(height - 2 * done);
            for upcoming in &mut upcoming {
                upcoming.by_ref().take(PREFETCHED_ROWS).for_each(crate::platform::prefetch);
            }
            if logic.last_dying_state.is_some() {
                find_alive(native, states, alive, rows.start..rows.end + 3);
            }
            let stepped = if logic.last_dying_state.is_some() { &mut *alive } else { &mut *states };
            logic.phase(generation).hand_to(Generation { lanes: native, planes: stepped, rows: rows.clone() });
            if let Some(last) = logic.last_dying_state {
                age(native, states, alive, rows.clone(), last);
            }
            if let Some(walls) = walls {
                clear_outside(sixteen, states, stride, rows.clone(), walls.translated(-(done as i64), -(done as i64)));
            }
            if done % 4 == 0 {
                rows = trimmed(sixteen, states, stride, rows);
            }
        }
    }
}

#[inline(always)]
fn trimmed<L: Lanes>(sixteen: L, planes: &[u32], stride: usize, mut rows: Range<usize>) -> Range<usize> {
    #[inline(always)]
    fn is_empty<L: Lanes>(sixteen: L, planes: &[u32], start: usize) -> bool {
        let mut cells = sixteen.filled(false);
        for plane in planes.chunks_exact(PLANE_WORDS) {
            cells = cells.or(sixteen.load(&plane[start..]));
        }
        cells.is_zero()
    }
    while !rows.is_empty() && is_empty(sixteen, planes, rows.start * stride) {
        rows.start += 1;
    }
    while !rows.is_empty() && is_empty(sixteen, planes, (rows.end - 1) * stride) {
        rows.end -= 1;
    }
    rows
}

#[inline(always)]
fn clear_outside<L: Lanes>(sixteen: L, planes: &mut [u32], stride: usize, rows: Range<usize>, inside: Rect) {
    let columns = sixteen.load(&row::mask(inside.x..inside.right()));
    for plane in planes.chunks_exact_mut(PLANE_WORDS) {
        for y in rows.clone() {
            let mask = if (inside.y..inside.bottom()).contains(&(y as i64)) { columns } else { sixteen.filled(false) };
            sixteen.load(&plane[y * stride..]).and(mask).store(&mut plane[y * stride..]);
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
        let (Self { lanes, planes, rows }, stride) = (self, stride::<L>());
        for column in (0..WORDS).step_by(L::COUNT) {
            // A loop that tests the length of what is left needs no other bounds check.
            let reach = (N - 1) * PLANE_WORDS + 4 * stride;
            let mut near = &mut planes[rows.start * stride + column..][..reach + rows.len().saturating_sub(1) * stride];
            let mut above = circuit.summarise(neighbours(lanes, near, 0, column));
            let mut upper = circuit.summarise(neighbours(lanes, near, 1, column));
            while near.len() >= reach {
                let lower = circuit.summarise(neighbours(lanes, near, 2, column));
                let below = circuit.summarise(neighbours(lanes, near, 3, column));
                let [top, bottom] = circuit.next([above, upper, lower, below]);
                for plane in 0..N {
                    top[plane].store(&mut near[plane * PLANE_WORDS..]);
                    bottom[plane].store(&mut near[plane * PLANE_WORDS + stride..]);
                }
                (above, upper, near) = (lower, below, &mut near[2 * stride..]);
            }
        }
    }
}

/// Row `y` as the west neighbours, the cells and the east neighbours of its drifted successor.
///
/// `planes` starts at the word `column` of a row. The first column, which must go first, writes what follows the last.
#[inline(always)]
fn neighbours<L: Lanes, const N: usize>(lanes: L, planes: &mut [u32], y: usize, column: usize) -> [Triple<L>; N] {
    let mut row = [[lanes; 3]; N];
    for (plane, triple) in row.iter_mut().enumerate() {
        let words = &mut planes[plane * PLANE_WORDS + y * stride::<L>()..][..stride::<L>()];
        let west = lanes.load(words);
        *triple = if L::COUNT == WORDS {
            [west, west.slide::<1>(west.shifted_down(1)), west.slide::<2>(west.shifted_down(1))]
        } else {
            [west, lanes.load(&words[1..]), lanes.load(&words[2..])]
        };
        if L::COUNT < WORDS && column == 0 {
            // As one number, which leaves the vector units alone.
            let both: u64 = bytemuck::cast([words[0], words[1]]);
            words[WORDS..][..2].copy_from_slice(&bytemuck::cast::<_, [u32; 2]>(both >> 1 & !(1 << 31)));
        }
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
        let stride = stride::<L>();
        let reach = (N - 1) * PLANE_WORDS + stride;
        let mut near = &states[rows.start * stride..];
        for target in alive[rows.start * stride..rows.end * stride].chunks_exact_mut(stride) {
            let row = &near[..reach];
            for column in (0..WORDS).step_by(L::COUNT) {
                let mut digits = [lanes; N];
                for (plane, digit) in digits.iter_mut().enumerate() {
                    *digit = lanes.load(&row[plane * PLANE_WORDS + column..]);
                }
                generations::alive(&digits).store(&mut target[column..]);
            }
            near = &near[stride..];
        }
    }
    with_planes!(states, of(lanes, states, alive, rows));
}

/// Drifts the states along with `lives`, which the circuit has stepped, and ages them.
#[inline(always)]
fn age<L: Lanes>(lanes: L, states: &mut [u32], lives: &[u32], rows: Range<usize>, last: State) {
    #[inline(always)]
    fn of<L: Lanes, const N: usize>(lanes: L, states: &mut [u32], lives: &[u32], rows: Range<usize>, last: State) {
        let stride = stride::<L>();
        for column in (0..WORDS).step_by(L::COUNT) {
            let reach = (N - 1) * PLANE_WORDS + 2 * stride;
            let mut near = &mut states[rows.start * stride + column..];
            for lives in lives[column..][rows.start * stride..rows.end * stride].chunks_exact(stride) {
                assert!(near.len() >= reach);
                let mut digits = [lanes; N];
                for (digit, [_, middle, _]) in digits.iter_mut().zip(neighbours::<L, N>(lanes, near, 1, column)) {
                    *digit = middle;
                }
                generations::age(&mut digits, lanes.load(lives), last);
                for (plane, digit) in digits.iter().enumerate() {
                    digit.store(&mut near[plane * PLANE_WORDS..]);
                }
                near = &mut near[stride..];
            }
        }
    }
    with_planes!(states, of(lanes, states, lives, rows, last));
}
