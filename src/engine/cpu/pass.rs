//! One block's share of a pass: gather its surroundings, step them, and store what changed.

use std::cell::RefCell;
use std::ops::Range;

use super::Cpu;
use super::block::{BAND_ROWS, Bands, PLANE_WORDS, ROW_WORDS, ROWS, columns_of};
use super::window::{MAX_DEPTH, Steps, WIDTH, Window, row_mask};
use crate::engine::simd::{Lanes, SimdJob};
use crate::geometry::{Edges, Image, Point, Rect};

static EMPTY_PLANE: [u32; PLANE_WORDS] = [0; PLANE_WORDS];

thread_local!(static WINDOW: RefCell<Window> = RefCell::default());

pub(super) struct Job {
    pub place: Point,
    /// The rows that may change.
    pub due: Bands,
    /// The block's next cells. They stay empty if it had none and gets none.
    pub cells: Vec<u32>,
    pub occupied: Bands,
    pub changes: Vec<Rect>,
}

impl Job {
    pub fn run(&mut self, cpu: &Cpu, depth: usize) {
        let own = cpu.area_of(self.place);
        let grid = cpu.setting.topology.area();
        let Some(inside) = own.intersection(grid).map(|inside| inside.translated(-own.x, -own.y)) else { return };
        let around = [-1, 0, 1].map(|dy| [-1, 0, 1].map(|dx| cpu.cells_at(self.place.offset(dx, dy))));
        WINDOW.with_borrow_mut(|window| {
            window.reserve(cpu.logic.planes);
            for rows in self.due.spans(depth) {
                let rows = rows.start..rows.end.min(inside.height as usize);
                let height = rows.len() + 2 * depth;
                let corner = own.corner().offset(-(MAX_DEPTH as i64), rows.start as i64 - depth as i64);
                gather(window, &around, cpu.logic.planes, rows.start as isize - depth as isize, height);

                let needed =
                    Rect::new(own.x, own.y + rows.start as i64, inside.width, rows.len() as u64).grown(depth as u32);
                let mut walls = None;
                match cpu.setting.topology.edges() {
                    _ if grid.encloses(needed) => {}
                    Edges::Dead => walls = needed.intersection(grid).map(|part| part.translated(-corner.x, -corner.y)),
                    _ => cpu.setting.topology.for_each_image(needed, |image| copy_image(window, corner, cpu, image)),
                }
                let generations = cpu.generation..cpu.generation + depth as u64;
                cpu.simd.run(Steps { window, logic: &cpu.logic, generations, height, walls });
                let (old, planes, width) = (around[1][1], cpu.logic.planes, inside.width as i64);
                cpu.simd.run(Scatter { job: self, window, old, planes, rows, width, depth, corner: own.corner() });
            }
        });
    }
}

fn plane_of(cells: &[u32], plane: usize) -> &[u32] {
    cells.get(plane * PLANE_WORDS..(plane + 1) * PLANE_WORDS).unwrap_or(&EMPTY_PLANE)
}

/// Fills the window with `height` rows from `top`, which counts from the top of the middle block.
fn gather(window: &mut Window, around: &[[&[u32]; 3]; 3], planes: usize, top: isize, height: usize) {
    for plane in 0..planes {
        let mut targets = window.plane(plane).as_chunks_mut::<WIDTH>().0.iter_mut();
        for (blocks, start) in around.iter().zip([-(ROWS as isize), 0, ROWS as isize]) {
            let within = |y: isize| (y - start).clamp(0, ROWS as isize) as usize;
            let rows = within(top)..within(top + height as isize);
            let [west, middle, east] =
                blocks.map(|cells| &plane_of(cells, plane).as_chunks::<ROW_WORDS>().0[rows.clone()]);
            for (((west, middle), east), target) in west.iter().zip(middle).zip(east).zip(&mut targets) {
                target[0] = west[ROW_WORDS - 1];
                target[1..=ROW_WORDS].copy_from_slice(middle);
                target[WIDTH - 1] = east[0];
            }
        }
    }
}

/// Adds cells that show from across an edge of the grid to the window whose first cell is `corner`.
fn copy_image(window: &mut Window, corner: Point, cpu: &Cpu, Image { source, at }: Image) {
    if source.corner() == at {
        return;
    }
    for (place, part) in cpu.parts_of(source) {
        let cells = cpu.cells_at(place);
        let own = cpu.area_of(place);
        let to = at.offset(own.x + part.x - source.x - corner.x, own.y + part.y - source.y - corner.y);
        for plane in 0..cells.len() / PLANE_WORDS {
            let (from, target) = (plane_of(cells, plane), window.plane(plane));
            for done in (0..part.width as usize).step_by(32) {
                let (from_x, to_x) = (part.x as usize + done, to.x as usize + done);
                let mask = u64::MAX >> (64 - (part.width as usize - done).min(32));
                for row in 0..part.height as usize {
                    let from = &from[(part.y as usize + row) * ROW_WORDS + from_x / 32..][..2];
                    let bits = ((u64::from(from[0]) | u64::from(from[1]) << 32) >> (from_x % 32) & mask) << (to_x % 32);
                    let target = &mut target[(to.y as usize + row) * WIDTH + to_x / 32..][..2];
                    target[0] |= bits as u32;
                    target[1] |= (bits >> 32) as u32;
                }
            }
        }
    }
}

/// Moves stepped rows from the window to the job, and notes where they differ from the old ones.
struct Scatter<'a> {
    job: &'a mut Job,
    window: &'a mut Window,
    old: &'a [u32],
    planes: usize,
    rows: Range<usize>,
    width: i64,
    depth: usize,
    corner: Point,
}

impl SimdJob for Scatter<'_> {
    type Output = ();

    #[inline(always)]
    fn run<Native: Lanes, Sixteen: Lanes>(self, _: Native, sixteen: Sixteen) {
        let Self { job, window, old, planes, rows, width, depth, corner } = self;
        let (zero, mask) = (sixteen.filled(false), sixteen.load(&row_mask(0, width)));
        let shift = (MAX_DEPTH - depth) as u32;
        let mut change = Change { columns: zero, rows: 0..0 };
        for top in rows.clone().step_by(BAND_ROWS) {
            let height = BAND_ROWS.min(rows.end - top);
            let (mut any, mut difference) = (zero, zero);
            for plane in 0..planes {
                let stepped = &window.plane(plane)[(top - rows.start) * WIDTH..][..BAND_ROWS * WIDTH + 1];
                let before = &plane_of(old, plane)[top * ROW_WORDS..][..BAND_ROWS * ROW_WORDS + 2];
                let mut band = [zero; BAND_ROWS];
                for (y, row) in band.iter_mut().enumerate() {
                    let (low, high) = (sixteen.load(&stepped[y * WIDTH..]), sixteen.load(&stepped[y * WIDTH + 1..]));
                    *row = low.funnel(high, shift).and(if y < height { mask } else { zero });
                    any = any.or(*row);
                    difference = difference.or(row.xor(sixteen.load(&before[y * ROW_WORDS..])));
                }
                if job.cells.is_empty() {
                    if difference.and(mask).is_zero() {
                        continue;
                    }
                    job.cells.extend_from_slice(old);
                    job.cells.resize(planes * PLANE_WORDS, 0);
                }
                // Each store spills two words into the next row, so those after the band are put back.
                let target = &mut job.cells[plane * PLANE_WORDS + top * ROW_WORDS..][..BAND_ROWS * ROW_WORDS + 2];
                let after = [target[BAND_ROWS * ROW_WORDS], target[BAND_ROWS * ROW_WORDS + 1]];
                for (y, row) in band.iter().enumerate() {
                    row.store(&mut target[y * ROW_WORDS..]);
                }
                target[BAND_ROWS * ROW_WORDS..].copy_from_slice(&after);
            }
            let band = 1 << (top / BAND_ROWS);
            job.occupied.0 = if any.is_zero() { job.occupied.0 & !band } else { job.occupied.0 | band };
            if !difference.and(mask).is_zero() {
                if change.rows.is_empty() || top > change.rows.end + depth {
                    job.changes.extend(change.area(corner));
                    change = Change { columns: zero, rows: top..top };
                }
                change =
                    Change { columns: change.columns.or(difference.and(mask)), rows: change.rows.start..top + height };
            }
        }
        job.changes.extend(change.area(corner));
    }
}

/// Nearby bands that have changed.
struct Change<L> {
    columns: L,
    rows: Range<usize>,
}

impl<L: Lanes> Change<L> {
    #[inline(always)]
    fn area(&self, corner: Point) -> Option<Rect> {
        let mut words = [0; WIDTH];
        self.columns.store(&mut words);
        let Range { start, end } = columns_of(&words)?;
        Some(Rect::new(
            corner.x + start,
            corner.y + self.rows.start as i64,
            (end - start) as u64,
            self.rows.len() as u64,
        ))
    }
}
