//! Separates what a pattern leaves into objects, as Catagolue does: parts that live the same alone count apart.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use hashbrown::HashMap;

use super::cycle::Cycle;
use super::ending::{Ending, Finder};
use super::fate::Limits;
use super::lab::{Halt, Lab};
use super::ships::{MOST_SHAPES, REACH, Shape, Ship, clusters};
use crate::engine::{EngineError, EngineKind, Options};
use crate::geometry::{Point, Topology};
use crate::library::LibraryPattern;
use crate::pattern::{Cell, Pattern, World};
use crate::rule::Rule;

/// An object of more islands than this is split only one island at a time.
const MOST_ISLANDS_TO_COMBINE: usize = 10;

/// Objects are separated cell by cell.
const BYTES_PER_CELL: u128 = 100;

/// How many there are of each object, by apgcode. One too large for a code counts under `ov_` and its kind.
pub type Census = BTreeMap<String, u64>;

/// Runs `world` for up to `generations`, and counts what it leaves. `None` if it does not end in that time.
pub fn census(world: &World, options: &Options, generations: u64) -> Result<Option<Census>, EngineError> {
    Lab::with(world, options, |lab| census_within(lab, Limits::for_world(world.pattern.population(), generations)))
}

/// Counts what the cells in `lab` leave.
pub(crate) fn census_within(lab: &mut Lab, limits: Limits) -> Result<Option<Census>, Halt> {
    let Ending::Periodic { core, ships } = Finder::default().run(lab, limits)? else { return Ok(None) };
    lab.runner.check_room_for(core.world.pattern.population().saturating_mul(BYTES_PER_CELL))?;
    let mut census = Census::new();
    Sorter::default().count(lab, &core, &ships, &mut |code| *census.entry(code.into()).or_default() += 1)?;
    Ok(Some(census))
}

/// The library's name for an object of Life.
pub(crate) fn common_name(apgcode: &str, rule: Rule) -> Option<&'static str> {
    static NAMES: LazyLock<HashMap<String, &str>> = LazyLock::new(|| {
        let named = |pattern: &LibraryPattern| {
            let world = Some(pattern.document().world).filter(|world| world.rule == Rule::LIFE)?;
            let code = |lab: &mut Lab| Cycle::find(lab, &world, 30)?.map_or(Ok(None), |cycle| cycle.apgcode(lab));
            Some((Lab::with(&world, &Options::default().engine(EngineKind::Cpu), code).ok()??, pattern.name))
        };
        let without_entries = [
            ("xs12_g8o653z11", "ship-tie"),
            ("xs14_g88m952z121", "half-bakery"),
            ("xs10_g8o652z01", "boat-tie"),
            ("xs8_69ic", "mango"),
            ("xs14_69bqic", "paperclip"),
        ];
        LibraryPattern::all()
            .iter()
            .filter_map(named)
            .chain(without_entries.map(|(code, name)| (code.into(), name)))
            .collect()
    });
    NAMES.get(apgcode).copied().filter(|_| rule == Rule::LIFE)
}

/// Remembers the objects in each cluster that it has met.
#[derive(Default)]
pub(super) struct Sorter(HashMap<Shape, Vec<String>>);

impl Sorter {
    pub fn count(
        &mut self,
        lab: &mut Lab,
        core: &Cycle,
        ships: &[Ship],
        found: &mut dyn FnMut(&str),
    ) -> Result<(), Halt> {
        if self.0.len() > MOST_SHAPES {
            self.0.clear();
        }
        let world = &core.world;
        if !world.topology.is_plane() {
            return self.count_on_grid(core, found);
        }
        let groups = match core.shift {
            Point::ORIGIN => parts(lab, core, REACH)?,
            _ => vec![world.pattern.cells().collect()],
        };
        for cells in groups.iter().chain(ships.iter().map(|ship| &ship.cells)).filter(|cells| !cells.is_empty()) {
            let shape = Shape::of(cells, world);
            if !self.0.contains_key(&shape) {
                let span =
                    ships.iter().find(|ship| ship.cells == *cells).map_or(core.period, |ship| ship.cycle(world).period);
                let codes = split(lab, &world.with_pattern(cells.iter().copied().collect()), span)?;
                self.0.insert(Shape::of(cells, world), codes);
            }
            self.0[&shape].iter().for_each(|code| found(code));
        }
        Ok(())
    }

    /// Each cluster is named by what it would be on the plane, which finds the gliders on a torus.
    /// One that needs its edges to live counts as `ov_edge`.
    fn count_on_grid(&mut self, core: &Cycle, found: &mut dyn FnMut(&str)) -> Result<(), Halt> {
        let on_plane = World { topology: Topology::PLANE, pattern: Pattern::default(), ..core.world.clone() };
        let mut plane = Lab::on_cpu(&on_plane, |_| true)?;
        for cells in across_edges(&core.world) {
            let world = on_plane.with_pattern(cells.into_iter().collect());
            match Cycle::find(&mut plane, &world, core.period.min(1024))? {
                Some(cycle) => self.count(&mut plane, &cycle, &[], found)?,
                None => found("ov_edge"),
            }
        }
        Ok(())
    }
}

/// The clusters of a bounded grid, with those that cross the edges of a torus put together again.
fn across_edges(world: &World) -> Vec<Vec<Cell>> {
    /// Wide enough to join the parts of any common object.
    const GAP: u32 = 4;
    const MARGIN: u32 = 64;
    let mut around = world.pattern.clone();
    if let Some(bounds) = world.pattern.bounds().filter(|_| !world.topology.is_twisted()) {
        world.topology.for_each_image(bounds.grown(MARGIN), |image| {
            around = around.with(
                &world
                    .pattern
                    .within(image.source)
                    .translated(image.at.x - image.source.x, image.at.y - image.source.y),
            );
        });
    }
    let mut all = clusters(&around.cells().collect::<Vec<_>>(), GAP);
    // Of the copies of a cluster, one has its first cell inside the grid. One that goes right round has none.
    let is_own = |cells: &Vec<Cell>| world.topology.area().contains(cells[0].at);
    let counted: usize = all.iter().filter(|cells| is_own(cells)).map(Vec::len).sum();
    if counted as u128 != world.pattern.population() {
        return clusters(&world.pattern.cells().collect::<Vec<_>>(), GAP);
    }
    all.retain(is_own);
    all
}

/// The present cells of each piece of a cycle, where pieces never come within `reach` of each other.
fn parts(lab: &mut Lab, cycle: &Cycle, reach: u32) -> Result<Vec<Vec<Cell>>, Halt> {
    let now: Vec<Cell> = cycle.world.pattern.cells().collect();
    if cycle.period == 1 || cycle.shift != Point::ORIGIN {
        return Ok(clusters(&now, reach));
    }
    let mut ever = Pattern::default();
    lab.each_phase(&cycle.world, cycle.period, |phase| ever = ever.with(phase))?;
    let present = |cell: Cell| Some(now[now.binary_search_by_key(&cell.at, |cell| cell.at).ok()?]);
    let pieces = clusters(&ever.cells().collect::<Vec<_>>(), reach).into_iter();
    Ok(pieces
        .map(|piece| piece.into_iter().filter_map(present).collect::<Vec<_>>())
        .filter(|piece| !piece.is_empty())
        .collect())
}

/// The codes of the smallest parts of `world`, which repeats in `span` generations, that each do so alone.
fn split(lab: &mut Lab, world: &World, span: u64) -> Result<Vec<String>, Halt> {
    let Some(whole) = Cycle::dividing(lab, world, span)? else { return Ok(vec!["ov_unknown".into()]) };
    let islands = parts(lab, &whole, 1)?;
    let mut choices: Vec<Vec<usize>> = match islands.len() {
        count @ ..=MOST_ISLANDS_TO_COMBINE => {
            (1..1usize << (count - 1)).map(|set| (0..count).filter(|island| set >> island & 1 == 1).collect()).collect()
        }
        count => (0..count).map(|island| vec![island]).collect(),
    };
    choices.sort_by_key(Vec::len);
    for chosen in choices {
        let halves = [true, false].map(|side| {
            let own = islands.iter().enumerate().filter(|(island, _)| chosen.contains(island) == side);
            world.with_pattern(own.flat_map(|(_, cells)| cells).copied().collect())
        });
        let mut lives_alone = |half: &World| {
            Ok::<_, Halt>(
                lab.after(half, whole.period)?.pattern == half.pattern.translated(whole.shift.x, whole.shift.y),
            )
        };
        if lives_alone(&halves[0])? && lives_alone(&halves[1])? {
            return Ok([split(lab, &halves[0], whole.period)?, split(lab, &halves[1], whole.period)?].concat());
        }
    }
    let kind = if whole.shift == Point::ORIGIN { 'p' } else { 'q' };
    Ok(vec![whole.apgcode(lab)?.unwrap_or_else(|| format!("ov_{kind}{}", whole.period))])
}
