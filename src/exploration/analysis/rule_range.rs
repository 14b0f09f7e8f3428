//! The isotropic rules in which an object lives just as it does in its own.

use hashbrown::HashSet;

use super::analyser::Analyser;
use crate::cells::{Configuration, Isotropic, Point, Rect, Rule, World};
use crate::engines::EngineError;

/// The cells of all phases are gone through one by one, so there can be no more than this.
const MAX_CELLS: u128 = 1 << 17;

/// The least and the greatest of them, for a `world` that repeats in `period` generations with at most `population`
/// cells in each. Only a transition that some cell meets in that time can make a difference to it.
pub(super) fn rule_range(
    analyser: &mut Analyser,
    world: &World,
    period: u64,
    population: u128,
) -> Result<Option<[Rule; 2]>, EngineError> {
    // Under B0, the cells that are stored are not the ones that the transitions see. Fixtures override transitions.
    let is_plain = !world.rule.has_live_background(1) && world.rule.annotation().is_none();
    let is_small = population.saturating_mul(period.into()) <= MAX_CELLS;
    let Some(rule) = Isotropic::of(world.rule).filter(|_| is_plain && is_small) else { return Ok(None) };
    let (grid, mut met) = (world.topology, HashSet::<Configuration>::from_iter([Configuration::EMPTY]));
    analyser.each_phase(world, period, |phase| {
        let (alive, dying): (Vec<_>, Vec<_>) = phase.cells().partition(|cell| cell.state == 1);
        let [alive, dying] = [alive, dying].map(|cells| HashSet::<Point>::from_iter(cells.iter().map(|cell| cell.at)));
        let is_alive = |at: Point| grid.cell_seen_at(at).is_some_and(|cell| alive.contains(&cell));
        let near = alive.iter().flat_map(|&at| Rect::from(at).grown(1).points()).filter_map(|at| grid.cell_seen_at(at));
        // A dying cell ages whatever its neighbours are.
        for cell in HashSet::<Point>::from_iter(near).difference(&dying) {
            met.insert(Configuration::from_fn(|by| is_alive(cell.offset(by.x, by.y))));
        }
    })?;
    let [least, greatest] = rule.range(met).map(|rule| rule.rule().ok());
    Ok(least.zip(greatest).map(Into::into))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Document, EngineKind, LibraryPattern, Options, Simulation, identify};

    /// The figures are LifeWiki's.
    #[test]
    fn a_glider_has_its_published_range() {
        let verdict =
            identify(&LibraryPattern::find("glider").unwrap().document().world, &Options::default(), 99).unwrap();
        let range = [verdict.min_rule.unwrap(), verdict.max_rule.unwrap()];
        assert_eq!(range, ["B3aijn/S2ae3jnr", "B2ikn34-r5-n678/S0234-k5678"]);
    }

    #[test]
    fn an_object_lives_the_same_at_both_ends_of_its_range_and_not_one_transition_beyond() {
        let reference = Options::default().engine(EngineKind::Reference);
        for (rule, cells) in [("B3/S23", "3o"), ("B3/S23:T4,4", "3o"), ("/2/3", "2A$2B"), ("B2/S34H", "2o")] {
            let world = format!("x = 0, y = 0, rule = {rule}\n{cells}!").parse::<Document>().unwrap().world;
            let mut simulation = Simulation::new(&world, &reference).unwrap();
            let (verdict, world) = (simulation.identify(100).unwrap(), simulation.world().unwrap());
            let life_under = |rule: Rule| {
                let mut simulation = Simulation::new(&world.clone().with_rule(rule), &reference).unwrap();
                let next = |_| simulation.advance(1).and_then(|()| simulation.world()).unwrap().pattern;
                Vec::from_iter((0..verdict.period.unwrap()).map(next))
            };
            let ends =
                [&verdict.min_rule, &verdict.max_rule].map(|text| text.as_ref().unwrap().parse::<Rule>().unwrap());
            for (end, is_least) in ends.into_iter().zip([true, false]) {
                assert_eq!(life_under(end), life_under(world.rule), "{rule} and {end}");
                let end = Isotropic::of(end).unwrap();
                for transition in end.possible().filter(|&it| end.has(it) == is_least && it.to_string() != "B0") {
                    let mut beyond = end.clone();
                    beyond.toggle(&[transition]);
                    assert_ne!(life_under(beyond.rule().unwrap()), life_under(world.rule), "{rule}, {transition}");
                }
            }
        }
    }
}
