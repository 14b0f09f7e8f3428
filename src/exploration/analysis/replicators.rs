//! Finds a replicator in a soup, so that the soup need not be run to its limits.
//!
//! A *replicator* is a cluster that, alone, turns into separate copies of itself in a time that is called a *doubling*.
//! Where two copies would be born in one place they cancel, so there are as many after four doublings as after one. That
//! tells it from a puffer or a gun. There are more after seven than after three, which tells it from a pair that merely
//! flies apart. One that has got far from its soup is taken to go on for ever. This is observed, not proved.

use hashbrown::HashSet;

use super::analyser::Analyser;
use super::clusters::{Shape, ShapeCache, clusters, reach};
use super::trend::populations;
use crate::cells::{Cell, Pattern, Point, Rect, Topology, World};
use crate::engines::EngineError;

/// Nearer to its soup than this, a replicator may still be destroyed by the debris.
const MIN_DISTANCE: u32 = 256;

/// In some phases a replicator is in several pieces. Cells this much further apart than usual count as one cluster.
const SLACK: u32 = 3;

/// A larger cluster is not tried, and no more than so many different ones are.
const LARGEST: usize = 200;
const MAX_TRIED: usize = 64;

/// The most generations for a doubling. A row of copies takes longer the longer it is.
const LONGEST_DOUBLING: u64 = 200;

/// It remembers the shapes that it has tried.
#[derive(Default)]
pub(super) struct ReplicatorFinder(ShapeCache<Option<&'static str>>);

impl ReplicatorFinder {
    /// The code of a replicator in `world`, which has grown from a soup that lay in `soup`.
    pub fn find(
        &mut self,
        analyser: &mut Analyser,
        world: &World,
        soup: Rect,
    ) -> Result<Option<&'static str>, EngineError> {
        let mut all = clusters(&world.pattern, reach(world.rule) + SLACK, &analyser.simulation.token())?;
        all.retain(|cells| cells.len() <= LARGEST && !soup.grown(MIN_DISTANCE).contains(cells[0].at));
        analyser.aside(Topology::PLANE, |analyser| {
            let mut tried = HashSet::new();
            for cells in all {
                if tried.len() == MAX_TRIED || !tried.insert(Shape::of(&cells, world)) {
                    continue;
                }
                let shape = Shape::of(&cells, world);
                let code = match self.0.get(&shape) {
                    Some(&known) => known,
                    None => code_of(analyser, &shape.alone_in(world))?,
                };
                self.0.insert(shape, code);
                if code.is_some() {
                    return Ok(code);
                }
            }
            Ok(None)
        })
    }
}

/// Catagolue's name for `cluster`, if it is a replicator.
pub(super) fn code_of(analyser: &mut Analyser, cluster: &World) -> Result<Option<&'static str>, EngineError> {
    let counts = populations(analyser, cluster, 2 * LONGEST_DOUBLING + 1)?;
    let may_double = |&time: &u64| {
        let (first, once, twice) = (counts[0], counts[time as usize], counts[2 * time as usize]);
        once > first && once % first == 0 && twice == once && !cluster.rule.is_odd_phase(time)
    };
    for doubling in (1..=LONGEST_DOUBLING).filter(may_double) {
        let (mut later, mut copies) = (cluster.clone(), vec![1]);
        while copies.len() < 8 {
            later = analyser.after(&later, doubling)?;
            let Some(count) = count_copies(&cluster.pattern, later.pattern.clone()) else { break };
            copies.push(count);
        }
        if copies.len() == 8 && copies[4] == copies[1] && copies[7] > copies[3] {
            let (half, whole) = (copies[..4].iter().sum::<u32>(), copies.iter().sum::<u32>());
            return Ok(Some(name_of_growth((f64::from(whole) / f64::from(half)).log2())));
        }
    }
    Ok(None)
}

/// How many copies of `one` make up `all`, if it is nothing else.
fn count_copies(one: &Pattern, mut all: Pattern) -> Option<u32> {
    let (first, mut count) = (one.cells().next()?.at, 0);
    loop {
        let Some(Cell { at: Point { x, y }, .. }) = all.cells().next() else { return Some(count) };
        let copy = one.translated(x - first.x, y - first.y);
        (all.with(&copy) == all).then_some(())?;
        (all, count) = (all.without(&copy), count + 1);
    }
}

/// Catagolue's classes go by the `power` of the time that the sum of the populations so far grows as.
fn name_of_growth(power: f64) -> &'static str {
    match power {
        ..1.65 => "zz_REPLICATOR",
        ..2.1 => "zz_LINEAR",
        ..2.9 => "zz_EXPLOSIVE",
        _ => "zz_QUADRATIC",
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::documents::library::LibraryPattern;
    use crate::engines::Options;
    use crate::evolution::simulation::Simulation;

    #[test]
    fn only_what_copies_itself_is_a_replicator() {
        for (name, code) in
            [("replicator", Some("zz_REPLICATOR")), ("gosper-gun", None), ("glider", None), ("r-pentomino", None)]
        {
            let world = LibraryPattern::find(name).unwrap().document().world;
            let mut simulation = Simulation::new(&world, &Options::default()).unwrap();
            assert_eq!(code_of(&mut Analyser::new(&mut simulation), &world), Ok(code), "{name}");
        }
    }
}
