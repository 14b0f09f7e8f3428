//! One generation of a rectangle of tiles, by the running sums that [`Sums`] describes.
//!
//! The rows go by once. Each is summed and kept in a ring, which holds just enough of them for one row of totals.

use std::ops::{Add, AddAssign, Mul, Sub};
use std::sync::PoisonError;

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{SimdIntElement, u16x8, u16x32, u32x8, u32x16};

use super::LargerCpu;
use crate::base::{CancelToken, Cancelled};
use crate::cells::pattern::tile::{BitPlane, Tile, column_mask};
use crate::cells::rule::larger::{Counts, Sums, Tap};
use crate::cells::rule::logic::StateMachine;
use crate::cells::{Image, Point, Rect};
use crate::engines::simd::{CacheLine, dispatch};

/// A number that holds any total. It wraps round.
trait Total: Pod {
    fn of(number: i64) -> Self;
    fn plus(self, other: Self) -> Self;
}

impl Total for u16 {
    #[inline(always)]
    fn of(number: i64) -> Self {
        number as Self
    }
    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        self.wrapping_add(other)
    }
}

impl Total for u32 {
    #[inline(always)]
    fn of(number: i64) -> Self {
        number as Self
    }
    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        self.wrapping_add(other)
    }
}

/// The tiles that change, by their corners.
type Changed = Vec<(Point, Option<Tile>)>;

/// `area` with its margin, in whole words.
fn window_for(sums: &Sums, area: Rect) -> Rect {
    let wide = area.grown(sums.margin.next_multiple_of(64));
    Rect { x: wide.x, width: wide.width, ..area.grown(sums.margin) }
}

/// The memory that [`step`] works in: the window's cells, and the ring of sums.
pub(super) fn bytes_to_step(sums: &Sums, area: Rect) -> u128 {
    let (window, bytes_a_total) = (window_for(sums, area), if sums.bits <= 16 { 2 } else { 4 });
    let ring = u128::from(2 * sums.margin + 1) * u128::from(window.width) * bytes_a_total;
    window.area() / 8 * sums.values.len() as u128 + ring
}

pub(super) fn step(engine: &LargerCpu, area: Rect, token: &CancelToken) -> Result<Changed, Cancelled> {
    #[inline(always)]
    fn with<S: Simd>(simd: S, region: &Region, ring: &mut Vec<CacheLine>) -> Result<Changed, Cancelled> {
        match region.sums.bits {
            ..=16 => region.step::<S, u16x32<S>, u16x8<S>, 2>(simd, ring),
            _ => region.step::<S, u32x16<S>, u32x8<S>, 4>(simd, ring),
        }
    }
    let region = &Region::gather(engine, area, token);
    let rings = || engine.rings.lock().unwrap_or_else(PoisonError::into_inner);
    let mut ring = rings().pop().unwrap_or_default();
    let changed = dispatch!(engine.simd.level(), [as_avx512, as_avx2], simd => with(simd, region, &mut ring));
    rings().push(ring);
    changed
}

struct Region<'a> {
    engine: &'a LargerCpu,
    token: &'a CancelToken,
    sums: &'static Sums,
    area: Rect,
    /// The area with its margin, in whole words.
    window: Rect,
    /// For each of the values that cells bring to the sums, which cells of the window have it, row by row.
    cells: Vec<Vec<u64>>,
}

impl<'a> Region<'a> {
    fn gather(engine: &'a LargerCpu, area: Rect, token: &'a CancelToken) -> Self {
        let sums = engine.rule.sums();
        let (window, needed) = (window_for(sums, area), area.grown(sums.margin));
        // A row has a spare word at each end, for the part of a tile that hangs over.
        let stride = window.width as usize / 64 + 2;
        let mut cells = vec![vec![0; stride * window.height as usize]; sums.values.len()];
        engine.setting.topology.for_each_image(engine.in_the_world(needed), |Image { source, at }| {
            let (from, to) = (engine.local(source), engine.local(at.into()).corner());
            for corner in engine.corners_in(from) {
                let (tile, mask) = (&engine.tiles[&corner], column_mask(from.x - corner.x, from.right() - corner.x));
                let x = (corner.x - from.x + to.x - window.x + 64) as usize;
                let rows = corner.y.max(from.y)..(corner.y + 64).min(from.bottom());
                let first = (rows.start - from.y + to.y - window.y) as usize * stride + x / 64;
                let rows = (rows.start - corner.y) as usize..(rows.end - corner.y) as usize;
                for (words, (_, states)) in cells.iter_mut().zip(&sums.values) {
                    let mut worked_out = None;
                    let plane: &BitPlane = match tile.bit_planes() {
                        [only] if states[0] == 1 => only,
                        _ => worked_out.insert(std::array::from_fn(|y| {
                            states.iter().fold(0, |row, &state| row | tile.in_state(y, state))
                        })),
                    };
                    for (nth, row) in plane[rows.clone()].iter().enumerate() {
                        words[first + nth * stride] |= (row & mask) << (x % 64);
                        if !x.is_multiple_of(64) {
                            words[first + nth * stride + 1] |= (row & mask) >> (64 - x % 64);
                        }
                    }
                }
            }
        });
        Self { engine, token, sums, area, window, cells }
    }

    /// `N` vectors `V` hold 64 totals, and an `Eight` those of a byte of cells.
    #[inline(always)]
    fn step<S: Simd, V, Eight, const N: usize>(&self, simd: S, ring: &mut Vec<CacheLine>) -> Result<Changed, Cancelled>
    where
        V: SimdInt<S, Element: Total> + AddAssign + Sub<Output = V> + Mul<Output = V>,
        Eight: SimdInt<S, Element = V::Element> + Add<Output = Eight> + AddAssign,
    {
        let (&Self { sums, area, window, .. }, margin) = (self, self.sums.margin as usize);
        let (width, height, left) = (window.width as usize, window.height as usize, (area.x - window.x) as usize);
        let (ring_rows, words) = (2 * margin + 1, area.width as usize / 64);
        let lines_for = |totals: usize| vec![CacheLine::zeroed(); N * totals.div_ceil(64)];
        if ring.len() < N * (ring_rows * width).div_ceil(64) {
            *ring = Vec::new();
            *ring = lines_for(ring_rows * width);
        }
        // Each row is written before it is read, unless no state counts, and then all stay 0.
        let ring: &mut [V::Element] = bytemuck::cast_slice_mut(ring);
        // A slanting sum moves along its buffer instead of moving its numbers.
        let mut running = vec![lines_for(width + height); sums.slopes.len()];
        let (bytes, parity) = (self.byte_table::<V::Element>(), (self.engine.generation % 2) as usize);
        let (mut places, mut band, mut changed) = (vec![Vec::new(); 2], vec![[[0; 64]; 2]; words], Vec::new());
        for y in 0..height {
            self.token.check()?;
            let row = &mut ring[y % ring_rows * width..][..width];
            self.spread::<S, Eight, _>(simd, y, &bytes, row);
            for (&slope, sum) in sums.slopes.iter().zip(&mut running) {
                let start = if slope == 1 { height - y } else { y * usize::from(slope < 0) };
                for (own, sum) in
                    row.iter_mut().zip(&mut bytemuck::cast_slice_mut::<_, V::Element>(sum)[start..][..width])
                {
                    *sum = sum.plus(*own);
                    *own = *sum;
                }
            }
            let Some(done) = y.checked_sub(2 * margin) else { continue };
            let oldest = done % ring_rows;
            for (places, taps) in places.iter_mut().zip(&sums.taps) {
                let place = |&Tap { offset, weight }: &Tap| {
                    let row = oldest + (margin as i64 + offset.y) as usize;
                    let row = if row < ring_rows { row } else { row - ring_rows };
                    (row * width + (left as i64 + offset.x) as usize, V::Element::of(weight))
                };
                places.clear();
                places.extend(taps.iter().map(place));
            }
            // The cells of a triangular lattice that see their neighbours upside down.
            let flipped = 0xaaaa_aaaa_aaaa_aaaa_u64.rotate_left(self.engine.setting.triangle_parity(done as i64));
            for (word, lives) in band.iter_mut().enumerate() {
                let sums_from = &ring[64 * word..];
                let [mut born, mut kept] =
                    decide::<S, V, N>(simd, sums_from, &places[0], sums.start, &sums.lives_with[parity]);
                if sums.taps.len() == 2 {
                    let other = decide::<S, V, N>(simd, sums_from, &places[1], sums.start, &sums.lives_with[parity]);
                    (born, kept) = (born & !flipped | other[0] & flipped, kept & !flipped | other[1] & flipped);
                }
                (lives[0][done % 64], lives[1][done % 64]) = (born, kept);
            }
            if done % 64 == 63 {
                let corners = (0..).map(|word| area.corner().offset(64 * word, done as i64 - 63));
                changed.extend(
                    corners.zip(&band).filter_map(|(corner, lives)| Some((corner, self.next_tile(corner, lives)?))),
                );
            }
        }
        Ok(changed)
    }

    /// For each value and each byte of cells, what they bring to the sums.
    fn byte_table<T: Total>(&self) -> Vec<[T; 8]> {
        let counted = |bit: usize| if self.sums.is_summed_across { (2 << bit) - 1 } else { 1 << bit };
        let of_byte = |value: i64, byte: u32| {
            std::array::from_fn(|bit| T::of(value * i64::from((byte & counted(bit)).count_ones())))
        };
        self.sums.values.iter().flat_map(|&(value, _)| (0..256).map(move |byte| of_byte(value, byte))).collect()
    }

    /// Turns row `y` of the window into numbers, summed across if the rule asks for that.
    #[inline(always)]
    fn spread<S: Simd, Eight, T: Total + SimdIntElement>(&self, simd: S, y: usize, table: &[[T; 8]], row: &mut [T])
    where
        Eight: SimdInt<S, Element = T> + Add<Output = Eight> + AddAssign,
    {
        let (words, eights) = (row.len() / 64, row.as_chunks_mut::<8>().0);
        for (nth, (cells, table)) in self.cells.iter().zip(table.as_chunks::<256>().0).enumerate() {
            let cells: &[u8] = bytemuck::cast_slice(&cells[y * (words + 2) + 1..][..words]);
            let pairs = cells.iter().map(|&byte| &table[usize::from(byte)]).zip(&mut *eights);
            if self.sums.is_summed_across {
                let mut before = Eight::splat(simd, T::of(0));
                for (own, eight) in pairs {
                    (before + Eight::from_slice(simd, own)).store_slice(eight);
                    before += Eight::splat(simd, own[7]);
                }
            } else if nth == 0 {
                pairs.for_each(|(own, eight)| *eight = *own);
            } else {
                for (own, eight) in pairs {
                    (Eight::from_slice(simd, eight) + Eight::from_slice(simd, own)).store_slice(eight);
                }
            }
        }
    }

    /// `None` if it stays as it is. `born` and `kept` are what becomes of each cell if it is dead, and if it is alive.
    #[inline(always)]
    fn next_tile(&self, corner: Point, [born, kept]: &[BitPlane; 2]) -> Option<Option<Tile>> {
        let LargerCpu { tiles, setting, rule, .. } = self.engine;
        let (old, mut planes) = (tiles.get(&corner), vec![[0; 64]; setting.rule.bit_planes()]);
        planes.iter_mut().zip(old.map_or(&[][..], Tile::bit_planes)).for_each(|(new, old)| *new = *old);
        if let [plane] = &mut planes[..] {
            (0..64).for_each(|y| plane[y] = plane[y] & kept[y] | !plane[y] & born[y]);
        } else {
            let (machine, digits) = (StateMachine::Generations { last: rule.last_state }, &mut [0; 8][..planes.len()]);
            for y in 0..64 {
                digits.iter_mut().zip(&planes).for_each(|(digit, plane)| *digit = plane[y]);
                let alive = machine.alive(digits);
                machine.advance(digits, alive & kept[y] | !alive & born[y]);
                digits.iter().zip(&mut planes).for_each(|(digit, plane)| plane[y] = *digit);
            }
        }
        let (mut new, own) = (Tile::from_bit_planes(planes), self.engine.in_the_world(Rect::square(corner, 64)));
        if let Some(inside) = own.intersection(setting.topology.area()).filter(|&inside| inside != own) {
            new = new.and_then(|tile| tile.masked(inside.translated(-own.x, -own.y), true));
        }
        (new.as_ref() != old).then_some(new)
    }
}

/// For 64 cells, whether each would be alive next if it were dead, and if it were alive.
#[inline(always)]
fn decide<S: Simd, V, const N: usize>(
    simd: S,
    sums: &[V::Element],
    taps: &[(usize, V::Element)],
    start: i64,
    lives_with: &[Counts; 2],
) -> [u64; 2]
where
    V: SimdInt<S, Element: Total> + AddAssign + Sub<Output = V> + Mul<Output = V>,
{
    let mut totals = [V::splat(simd, Total::of(start)); N];
    for &(place, weight) in taps {
        let tapped = &sums[place..][..64];
        for (nth, total) in totals.iter_mut().enumerate() {
            let sums = V::from_slice(simd, &tapped[nth * V::LEN..][..V::LEN]);
            *total += sums * V::splat(simd, weight);
        }
    }
    let mut lives = [0; 2];
    for (lives, counts) in lives.iter_mut().zip(lives_with) {
        for (first, last) in counts.runs() {
            let (first, span) = (V::splat(simd, Total::of(first)), V::splat(simd, Total::of(last - first)));
            for (nth, &total) in totals.iter().enumerate() {
                *lives |= (total - first).simd_le(span).to_bitmask() << (nth * V::LEN);
            }
        }
    }
    lives
}
