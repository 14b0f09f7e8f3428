//! Patterns that come back to themselves.

use super::lab::{Halt, Lab};
use crate::format::apgcode;
use crate::geometry::{Point, Rect, Symmetry, Topology};
use crate::pattern::{Extent, Pattern, Population, World};

/// A multiple of the common periods, and of the depth at which the CPU engine lets them sleep.
pub(super) const STRIDE: u64 = 60;

/// An object with more cells than this in all the boxes of its phases gets no apgcode.
const LARGEST_CODED: u128 = 1 << 22;

/// A world that is the same, moved by `shift`, every `period` generations and no sooner.
#[derive(Clone, Debug)]
pub(super) struct Cycle {
    pub world: World,
    pub period: u64,
    pub shift: Point,
}

/// What two generations must share to be the same cells, perhaps moved.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Outline {
    population: Population,
    bounds: Option<Rect>,
}

impl Outline {
    /// Only along an endless side can cells move and still have the same future.
    pub fn of(Extent { population, bounds }: Extent, topology: Topology) -> Self {
        let grid = topology.area();
        let fixed = |start: i64, side: u64| if side == Rect::EVERYTHING.width { 0 } else { start };
        Self {
            population,
            bounds: bounds.map(|at| Rect { x: fixed(at.x, grid.width), y: fixed(at.y, grid.height), ..at }),
        }
    }
}

/// How far `earlier` must move to be `later`, cell for cell.
fn shift_between(earlier: &World, later: &World) -> Option<Point> {
    let Some((from, to)) = earlier.pattern.bounds().zip(later.pattern.bounds()) else {
        return (earlier.pattern.is_empty() && later.pattern.is_empty()).then_some(Point::ORIGIN);
    };
    let is_in_step = !earlier.rule.alternates() || (later.generation - earlier.generation).is_multiple_of(2);
    let outline = |world: &World| Outline::of(world.pattern.extent(), world.topology);
    let is_same =
        is_in_step && outline(earlier) == outline(later) && earlier.pattern.placed_at(to.corner()) == later.pattern;
    is_same.then(|| Point::new(to.x - from.x, to.y - from.y))
}

impl Cycle {
    /// The cycle that `world` is on, if `span` generations bring it back.
    pub fn dividing(lab: &mut Lab, world: &World, span: u64) -> Result<Option<Self>, Halt> {
        let mut shift_after = |span: u64| Ok::<_, Halt>(shift_between(world, &lab.after(world, span)?));
        let Some(mut shift) = shift_after(span)? else { return Ok(None) };
        let (mut period, mut rest, mut prime) = (span, span, 2);
        while rest > 1 {
            prime = if prime * prime > rest { rest } else { prime };
            if !rest.is_multiple_of(prime) {
                prime += 1;
                continue;
            }
            rest /= prime;
            if let Some(shorter) = shift_after(period / prime)? {
                (period, shift) = (period / prime, shorter);
            }
        }
        Ok(Some(Self { world: world.clone(), period, shift }))
    }

    /// The cycle that `world` is already on, if its period is at most about `longest`.
    ///
    /// It notes the first [`STRIDE`] generations, and then goes on in strides: one must land on a noted phase.
    pub fn find(lab: &mut Lab, world: &World, longest: u64) -> Result<Option<Self>, Halt> {
        if world.pattern.is_empty() {
            return Self::dividing(lab, world, 1);
        }
        lab.load(world)?;
        let mut noted = vec![(Outline::of(world.pattern.extent(), world.topology), world.clone())];
        let mut elapsed = 0;
        while elapsed < longest {
            let step = if elapsed < STRIDE { 1 } else { STRIDE };
            lab.advance(step)?;
            elapsed += step;
            let outline = Outline::of(lab.extent()?, world.topology);
            if outline.bounds.is_none() {
                break;
            }
            if step > 1 && noted.iter().all(|(known, _)| *known != outline) {
                continue;
            }
            let now = lab.world()?;
            let mut alike = noted.iter().filter(|(known, _)| *known == outline);
            match alike.find_map(|(_, earlier)| Some((earlier.generation, shift_between(earlier, &now)?))) {
                Some((then, shift)) if step == 1 && then == world.generation => {
                    return Ok(Some(Self { world: world.clone(), period: elapsed, shift }));
                }
                // The repeat may have begun only after `world`.
                Some((then, _)) => return Self::dividing(lab, world, now.generation - then),
                None if step == 1 => noted.push((outline, now)),
                None => {}
            }
        }
        Ok(None)
    }

    /// The cells at any generation, as if the cycle had always been going.
    pub fn at(&self, lab: &mut Lab, generation: u64) -> Result<Pattern, Halt> {
        let elapsed = i128::from(generation) - i128::from(self.world.generation);
        let (laps, phase) =
            (elapsed.div_euclid(self.period.into()) as i64, elapsed.rem_euclid(self.period.into()) as u64);
        Ok(lab.after(&self.world, phase)?.pattern.translated(laps * self.shift.x, laps * self.shift.y))
    }

    /// Catagolue's name: the shortest, and then the first, spelling of any phase in any orientation that the rule allows.
    pub fn apgcode(&self, lab: &mut Lab) -> Result<Option<String>, Halt> {
        let World { pattern, rule, topology, .. } = &self.world;
        let is_small = |bounds: &Rect| bounds.area().saturating_mul(self.period.into()) <= LARGEST_CODED;
        if pattern.bounds().filter(is_small).is_none() {
            return Ok(None);
        }
        let symmetries: Vec<_> =
            Symmetry::ALL.into_iter().filter(|&symmetry| rule.table_at(0).respects(symmetry)).collect();
        let (mut best, mut touches_an_edge, mut generation) = (None::<String>, false, self.world.generation);
        lab.each_phase(&self.world, self.period, |phase| {
            touches_an_edge |= phase.bounds().is_some_and(|bounds| !topology.area().encloses(bounds.grown(1)));
            // A code is read at generation 0, so an alternating rule's odd phases cannot be one.
            if !rule.alternates() || generation.is_multiple_of(2) {
                let spellings = symmetries.iter().map(|&symmetry| apgcode::wechsler(&phase.transformed(symmetry)));
                best = spellings.chain(best.take()).min_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
            }
            generation += 1;
        })?;
        let kind = match self.period {
            period if self.shift != Point::ORIGIN => format!("xq{period}"),
            1 => format!("xs{}", pattern.population()),
            period => format!("xp{period}"),
        };
        Ok(best.filter(|_| !touches_an_edge).map(|cells| format!("{kind}_{cells}")))
    }
}
