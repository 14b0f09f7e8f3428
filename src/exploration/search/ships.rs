//! Ships that have been lifted out of an arena, so that their flight costs nothing.
//!
//! The pattern is then the arena's cells together with these ships, and stays exactly that as long as nothing touches. A
//! ship is lifted only if it will never meet another lifted one, and is put back before the arena's cells can reach it.

use hashbrown::HashMap;

use super::arena::{Arena, HALO, Outgrown, Patch};
use crate::cells::{Point, Rect};

/// Ships as close together as this are lifted as one, since their boxes might overlap.
const FORMATION_REACH: usize = 7;

/// Within a step, the arena's cells spread by up to three beyond their chunks, and they act on cells two further off.
const MARGIN: u32 = HALO as u32 + 1;

/// In steps.
pub(super) const LONGEST_LAP: u64 = 30;

/// The shapes of ships that are remembered.
const MAX_KNOWN: usize = 1 << 14;

#[derive(Clone)]
pub(super) struct Ship {
    /// At the step `since`.
    pub cells: Patch,
    since: u64,
    /// The steps after which it has the same shape again, moved by `shift`.
    pub lap: u64,
    pub shift: Point,
    /// A box around all the generations of its first lap.
    pub sweep: Rect,
}

impl Ship {
    /// `cells` from the arena's present step on, if alone they fly with a lap of at most `longest`.
    pub fn of(cells: Patch, longest: u64, arena: &mut Arena) -> Option<Self> {
        let (mut later, mut sweep) = arena.step_alone(&cells)?;
        for lap in 1..=longest {
            if later.rows == cells.rows {
                let shift = later.corner.offset(-cells.corner.x, -cells.corner.y);
                return (shift != Point::ORIGIN).then_some(Self { cells, since: arena.step, lap, shift, sweep });
            } else if lap < longest {
                let (next, area) = arena.step_alone(&later).filter(|(next, _)| *next != later)?;
                (later, sweep) = (next, sweep.union(area));
            }
        }
        None
    }

    /// Its cells at the arena's present step.
    pub fn present_cells(self, arena: &mut Arena) -> Result<Patch, Outgrown> {
        let (by, mut cells) = (self.moved_by(arena.step), self.cells);
        for _ in 0..(arena.step - self.since) % self.lap {
            cells = arena.step_alone(&cells).ok_or(Outgrown)?.0;
        }
        Ok(Patch { corner: cells.corner.offset(by.x, by.y), ..cells })
    }

    fn moved_by(&self, step: u64) -> Point {
        let laps = ((step - self.since) / self.lap) as i64;
        Point::new(laps * self.shift.x, laps * self.shift.y)
    }

    /// A box around all the generations of the lap that it is on at `step`.
    fn area_at(&self, step: u64) -> Rect {
        let by = self.moved_by(step);
        self.sweep.translated(by.x, by.y)
    }

    /// Where the arena must have no live cells at any step from `first` to `last`.
    fn path(&self, first: u64, last: u64) -> Rect {
        self.area_at(first).union(self.area_at(last)).grown(MARGIN)
    }

    /// Whether the two might come within reach of each other, at any time from `step` on.
    fn may_meet(&self, other: &Self, step: u64) -> bool {
        // Lengths are multiplied by both laps, so that a ship moves a whole number of them in a step.
        let scale = (self.lap * other.lap) as i64;
        // The first and last cells of a box that moves steadily and always holds the ship, and its speed, along each axis.
        let motion = |ship: &Self| {
            // If every step is a lap of both, their boxes move in the same jumps.
            let lag = if scale == 1 { Point::ORIGIN } else { ship.shift };
            let hull = ship.sweep.union(ship.sweep.translated(-lag.x, -lag.y));
            [(hull.x, hull.last().x, ship.shift.x), (hull.y, hull.last().y, ship.shift.y)].map(
                |(first, last, shift)| {
                    let speed = shift * scale / ship.lap as i64;
                    let flown = speed * (step - ship.since) as i64;
                    (first * scale + flown, last * scale + flown, speed)
                },
            )
        };
        let (mut from, mut to) = (0, i64::MAX);
        for ((first, last, speed), (other_first, other_last, other_speed)) in
            motion(self).into_iter().zip(motion(other))
        {
            let (least, most) = (other_first - last - 2 * scale, other_last - first + 2 * scale);
            match speed - other_speed {
                0 if (least..=most).contains(&0) => {}
                0 => return false,
                closing => {
                    // A step more on each side covers the rounding.
                    let (one, another) = (least / closing, most / closing);
                    (from, to) = (from.max(one.min(another) - 1), to.min(one.max(another) + 1));
                }
            }
        }
        from <= to
    }
}

/// Finds ships, and remembers their shapes.
#[derive(Default)]
pub(super) struct Spotter {
    known: HashMap<Vec<u64>, Ship>,
    /// Whether any of them takes more than a step for its lap.
    pub knows_slow_ships: bool,
    cluster: Patch,
}

impl Spotter {
    /// The cluster of `seed`, if it is a known ship. If the spotter `studies` it, a new kind is found too.
    pub fn ship_at(&mut self, arena: &mut Arena, seed: Point, studies: bool) -> Option<Ship> {
        arena.cluster::<FORMATION_REACH>(seed, &mut self.cluster).then_some(())?;
        if let Some(known) = self.known.get(&self.cluster.rows) {
            let (from, to) = (known.cells.corner, self.cluster.corner);
            let sweep = known.sweep.translated(to.x - from.x, to.y - from.y);
            return Some(Ship { cells: self.cluster.clone(), since: arena.step, sweep, ..*known });
        }
        let ship = Ship::of(studies.then(|| self.cluster.clone())?, LONGEST_LAP, arena)?;
        if self.known.len() < MAX_KNOWN {
            self.known.insert(ship.cells.rows.clone(), ship.clone());
        }
        self.knows_slow_ships |= ship.lap > 1;
        Some(ship)
    }
}

#[derive(Default)]
pub(super) struct Fleet(pub Vec<Ship>);

impl Fleet {
    /// Lifts a ship out of the arena, unless it might meet one of the others.
    pub fn try_lifting(&mut self, arena: &mut Arena, ship: Ship) -> Result<(), Outgrown> {
        if !self.0.iter().any(|other| ship.may_meet(other, arena.step)) {
            arena.flip(&ship.cells)?;
            self.0.push(ship);
        }
        Ok(())
    }

    /// Makes it safe to step as far as `last`: ships with live cells near their paths are put back, and the other paths are
    /// guarded.
    pub fn clear_paths(&mut self, arena: &mut Arena, last: u64) -> Result<(), Outgrown> {
        let step = arena.step;
        while let Some(nth) = self.0.iter().position(|ship| arena.is_occupied(ship.path(step, last))) {
            let cells = self.0.swap_remove(nth).present_cells(arena)?;
            arena.flip(&cells)?;
        }
        arena.guard(self.0.iter().map(|ship| ship.path(step, last)));
        Ok(())
    }

    /// Whether every ship is out of reach of `bounds` at `step`, on a side that it will not come back from.
    pub fn has_left(&self, bounds: Option<Rect>, step: u64) -> bool {
        let Some(bounds) = bounds.map(|bounds| bounds.grown(2)) else { return true };
        self.0.iter().all(|ship| {
            let (area, Point { x, y }) = (ship.area_at(step), ship.shift);
            x >= 0 && area.x >= bounds.right()
                || x <= 0 && area.right() <= bounds.x
                || y >= 0 && area.y >= bounds.bottom()
                || y <= 0 && area.bottom() <= bounds.y
        })
    }
}
