//! Telling the ships in a pattern from the rest, and whether they will ever meet anything.

use hashbrown::HashMap;

use super::cycle::{Cycle, STRIDE};
use super::lab::{Halt, Lab};
use crate::geometry::{Point, Rect};
use crate::pattern::{Cell, Pattern, World};

/// Cells further apart than this have no neighbour in common.
pub(super) const REACH: u32 = 2;

/// A larger cluster is not tried as a ship, so a pattern that sends one off stays undecided.
const LARGEST_SHIP: usize = 400;

/// The memory of shapes is emptied at this size.
pub(super) const MOST_SHAPES: usize = 20_000;

/// Groups the cells that are linked by gaps of at most `reach`. Cells come in reading order, and stay in it.
pub(super) fn clusters(cells: &[Cell], reach: u32) -> Vec<Vec<Cell>> {
    fn root(parents: &mut [usize], mut index: usize) -> usize {
        while parents[index] != index {
            parents[index] = parents[parents[index]];
            index = parents[index];
        }
        index
    }
    let mut parents: Vec<usize> = (0..cells.len()).collect();
    // For each row above, the first cell that is not too far left. It only moves on.
    let mut cursors = vec![0; reach as usize + 1];
    for (index, cell) in cells.iter().enumerate() {
        for (up, cursor) in (0..).zip(&mut cursors) {
            let (first, last) = (cell.at.offset(-i64::from(reach), -up), cell.at.offset(reach.into(), -up));
            while cells[*cursor].at < first {
                *cursor += 1;
            }
            for other in (*cursor..index).take_while(|&other| cells[other].at <= last) {
                let (own, theirs) = (root(&mut parents, index), root(&mut parents, other));
                parents[own.max(theirs)] = own.min(theirs);
            }
        }
    }
    let mut groups = vec![Vec::new(); cells.len()];
    cells.iter().enumerate().for_each(|(index, &cell)| groups[root(&mut parents, index)].push(cell));
    groups.retain(|group| !group.is_empty());
    groups
}

/// Cells apart from their place, with all else that decides their future.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Shape {
    cells: Vec<Cell>,
    is_at_odd_generation: bool,
}

impl Shape {
    pub fn of(cells: &[Cell], world: &World) -> Self {
        let first = cells.first().map_or(Point::ORIGIN, |cell| cell.at);
        let cells = cells.iter().map(|&cell| Cell { at: cell.at.offset(-first.x, -first.y), ..cell }).collect();
        Self { cells, is_at_odd_generation: world.rule.alternates() && world.generation % 2 == 1 }
    }
}

/// A box that moves steadily, and always holds the cells of a cycle.
#[derive(Clone, Copy)]
pub(super) struct Course {
    area: Rect,
    period: u64,
    shift: Point,
}

impl Course {
    pub fn of(lab: &mut Lab, cycle: &Cycle) -> Result<Option<Self>, Halt> {
        let Cycle { period, shift, .. } = *cycle;
        let (mut area, mut phase) = (None::<Rect>, 0);
        lab.each_phase(&cycle.world, period, |pattern| {
            let back = |shift: i64| -(phase * shift).div_euclid(period as i64);
            area = area
                .into_iter()
                .chain(pattern.bounds().map(|it| it.translated(back(shift.x), back(shift.y))))
                .reduce(Rect::union);
            phase += 1;
        })?;
        Ok(area.map(|area| Self { area, period, shift }))
    }

    /// The speed of `self` as seen from `other`, in cells for the product of their periods.
    fn closing(self, other: Self) -> Point {
        let (own, theirs) = (self.period as i64, other.period as i64);
        Point::new(self.shift.x * theirs - other.shift.x * own, self.shift.y * theirs - other.shift.y * own)
    }

    /// Whether the boxes ever come within reach, from now on.
    pub fn meets(self, other: Self) -> bool {
        // One more cell covers the rounding of both positions.
        let (own, theirs, speed) = (self.area.grown(REACH + 1), other.area, self.closing(other));
        let axes = [
            (theirs.x - own.right(), theirs.right() - own.x, speed.x),
            (theirs.y - own.bottom(), theirs.bottom() - own.y, speed.y),
        ];
        let (mut from, mut until) = (0.0, f64::INFINITY);
        for (near, far, speed) in axes {
            if speed == 0 && (near > 0 || far < 0) {
                return false;
            } else if speed != 0 {
                let (a, b) = (near as f64 / speed as f64, far as f64 / speed as f64);
                (from, until) = (a.min(b).max(from), a.max(b).min(until));
            }
        }
        from <= until
    }
}

pub(super) struct Ship {
    pub cells: Vec<Cell>,
    pub course: Course,
}

impl Ship {
    pub fn cycle(&self, world: &World) -> Cycle {
        Cycle {
            world: world.with_pattern(self.cells.iter().copied().collect()),
            period: self.course.period,
            shift: self.course.shift,
        }
    }
}

/// Remembers which shapes fly.
#[derive(Default)]
pub(super) struct Shipyard(HashMap<Shape, Option<Course>>);

impl Shipyard {
    /// The clusters that are ships when left alone, and the other cells.
    pub fn sort(&mut self, lab: &mut Lab, world: &World, reach: u32) -> Result<(Vec<Ship>, Pattern), Halt> {
        if !world.topology.is_plane() {
            return Ok((Vec::new(), world.pattern.clone()));
        }
        let (mut ships, mut rest) = (Vec::new(), Vec::new());
        if self.0.len() > MOST_SHAPES {
            self.0.clear();
        }
        for cells in clusters(&world.pattern.cells().collect::<Vec<_>>(), reach) {
            match self.course_of(lab, &cells, world)? {
                Some(course) => ships.push(Ship {
                    course: Course { area: course.area.translated(cells[0].at.x, cells[0].at.y), ..course },
                    cells,
                }),
                None => rest.extend(cells),
            }
        }
        Ok((ships, rest.into_iter().collect()))
    }

    /// Counted from the first cell.
    fn course_of(&mut self, lab: &mut Lab, cells: &[Cell], world: &World) -> Result<Option<Course>, Halt> {
        if cells.len() > LARGEST_SHIP {
            return Ok(None);
        }
        let shape = Shape::of(cells, world);
        if let Some(&known) = self.0.get(&shape) {
            return Ok(known);
        }
        let course = match Cycle::find(lab, &world.with_pattern(shape.cells.iter().copied().collect()), 2 * STRIDE)? {
            Some(cycle) if cycle.shift != Point::ORIGIN => Course::of(lab, &cycle)?,
            _ => None,
        };
        self.0.insert(shape, course);
        Ok(course)
    }
}

/// Whether no ship will ever disturb another.
pub(super) fn keep_apart(lab: &mut Lab, ships: &[Ship], world: &World) -> Result<bool, Halt> {
    for ship in ships {
        let close: Vec<&Ship> = ships.iter().filter(|other| ship.course.meets(other.course)).collect();
        if close.iter().any(|other| ship.course.closing(other.course) != Point::ORIGIN) {
            return Ok(false);
        }
        // A ship always meets itself.
        if close.len() == 1 {
            continue;
        }
        // Ships in formation are safe if they come through one period of them all.
        let span = close.iter().fold(1, |span, ship| least_common_multiple(span, ship.course.period));
        let formation = world.with_pattern(close.iter().flat_map(|ship| &ship.cells).copied().collect());
        let (laps, shift) = ((span / ship.course.period) as i64, ship.course.shift);
        if lab.after(&formation, span)?.pattern != formation.pattern.translated(laps * shift.x, laps * shift.y) {
            return Ok(false);
        }
    }
    Ok(true)
}

pub(super) fn greatest_common_divisor(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}

pub(super) fn least_common_multiple(a: u64, b: u64) -> u64 {
    (a / greatest_common_divisor(a, b)).saturating_mul(b)
}
