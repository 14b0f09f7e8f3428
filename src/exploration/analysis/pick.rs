//! Finds the spaceship that a user has pointed at, among other cells.

use super::clusters::{clusters, reach};
use super::cycle::Motion;
use super::{Fate, Limits, Place, common_name};
use crate::base::sort_by_key;
use crate::cells::{Pattern, Point, Rect, World};
use crate::engines::{EngineError, Options};
use crate::evolution::simulation::Simulation;

/// A ship's parts can be far apart, so its cells are grouped with wider and wider gaps, in multiples of a rule's reach.
const GAPS: [u32; 4] = [1, 2, 4, 8];

/// This many of the nearest groups are tried for each gap, each for up to this many generations.
const GROUPS_TRIED: usize = 6;
const LONGEST_PERIOD: u64 = 1000;

/// More cells than this are not grouped, and are only tried all together.
const MOST_GROUPED: u128 = 100_000;

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Ship {
    /// Such as "glider" or "2c/5 spaceship".
    pub name: String,
    pub place: Place,
}

/// On the plane, the spaceship that touches `area` and is nearest to its middle. If `tries_all`, that may be all the
/// cells together.
pub(crate) fn ship_in(
    world: &World,
    area: Rect,
    tries_all: bool,
    options: &Options,
) -> Result<Option<Ship>, EngineError> {
    let (world, middle) = (world.plain(), area.centre());
    let mut candidates = Vec::from_iter(tries_all.then(|| world.pattern.clone()));
    for gap in GAPS.into_iter().filter(|_| world.pattern.population() <= MOST_GROUPED) {
        let mut groups = clusters(&world.pattern, gap * reach(world.rule), &options.token)?;
        groups.retain(|group| group.iter().any(|cell| area.contains(cell.at)));
        let distance = |at: Point| at.x.abs_diff(middle.x).max(at.y.abs_diff(middle.y));
        sort_by_key(&mut groups, |group| group.iter().map(|cell| distance(cell.at)).min());
        for cells in groups.into_iter().take(GROUPS_TRIED).map(Pattern::from_iter) {
            candidates.extend((!candidates.contains(&cells)).then_some(cells));
        }
    }
    for cells in candidates {
        let Some(bounds) = cells.bounds() else { continue };
        let limits = Limits { population: 4 * cells.population() + 100, ..Limits::generations(LONGEST_PERIOD) };
        let verdict = Simulation::new(&world.with_pattern(cells), options)?.identify_within(limits)?;
        // Without its sparks, a ship takes a generation or two to be itself again.
        let is_ship = verdict.fate == Fate::Spaceship && verdict.generation - world.generation <= 2;
        if let (true, Some(period), Some(dx), Some(dy)) = (is_ship, verdict.period, verdict.dx, verdict.dy) {
            let name = verdict.apgcode.and_then(|code| common_name(&code, world.rule)).map(String::from);
            let name = name.unwrap_or(format!("{} spaceship", verdict.speed.unwrap_or_default()));
            let place = Place::new(bounds, world.generation, Motion { period, shift: Point::new(dx, dy) });
            return Ok(Some(Ship { name, place }));
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{LibraryPattern, Topology};

    #[test]
    fn the_nearest_ship_is_found_in_any_phase_and_is_where_its_place_says_long_after() {
        let placed =
            |name, x, y| LibraryPattern::find(name).unwrap().document().world.pattern.placed_at(Point::new(x, y));
        for name in ["glider", "lwss", "hwss", "copperhead", "loafer"] {
            let mut simulation = Simulation::new(&World::new(placed(name, 0, 0)), &Options::default()).unwrap();
            for _ in 0..5 {
                let world = simulation.world().unwrap();
                let around = world.pattern.bounds().unwrap().grown(8);
                let among_ash = world.with_pattern(world.pattern.with(&placed("blinker", around.x, around.y)));
                let ship = ship_in(&among_ash, around, false, &Options::default()).unwrap().unwrap();
                simulation.advance(1401).unwrap();
                let expected = ship.place.grown(4).at(simulation.generation(), Topology::PLANE);
                assert!(expected.encloses(simulation.bounds().unwrap().unwrap()), "{name}: {ship:?}");
            }
        }
        for name in ["block", "pulsar", "r-pentomino"] {
            let world = World::new(placed(name, 0, 0));
            assert!(ship_in(&world, Rect::new(-9, -9, 30, 30), true, &Options::default()).unwrap().is_none(), "{name}");
        }
    }
}
