//! Making cells: strokes, lines, flood fills, tilings and inverses.

use hashbrown::HashSet;

use super::Editor;
use super::clip::{Clip, living};
use crate::cells::{Blend, Pattern, Point, Rect, State};
use crate::engines::{Edit, EngineError};
use crate::graphics::render::Tiling;

/// A stroke this many cells long could only be a slip, made from too far away to see a cell.
const LONGEST_STROKE: u64 = 1 << 20;

/// A flood goes cell by cell, and an inverse or a tiling makes all of its area at once.
const LARGEST_FLOOD: usize = 1 << 20;
const LARGEST_AREA_MADE: u128 = 1 << 28;
const TOO_LARGE_TO_MAKE: &str = "That selection is too large. It can have as many cells as 16,384 x 16,384.";

#[derive(Clone, Copy)]
pub(super) struct Stroke {
    last: Point,
    state: State,
}

/// Cells are stored in squares of 64, so a thinner area takes as much room as one of that width.
fn is_too_large_to_make(area: Rect) -> bool {
    u128::from(area.width.max(64)) * u128::from(area.height.max(64)) > LARGEST_AREA_MADE
}

/// The cells from one to another, each touching the next.
pub(crate) fn line(from: Point, to: Point) -> Pattern {
    let Rect { width, height, .. } = Rect::spanning(from, to);
    let steps = i128::from(width.max(height) - 1);
    if steps == 0 || steps > LONGEST_STROKE.into() {
        return [to].into_iter().collect();
    }
    let along =
        |from: i64, to: i64, step: i128| from + (2 * i128::from(to - from) * step + steps).div_euclid(2 * steps) as i64;
    (0..=steps).map(|step| Point::new(along(from.x, to.x, step), along(from.y, to.y, step))).collect()
}

/// Copies of `tile` edge to edge, one of them where it is, cut to `area`.
fn tiled(Clip { cells, area: tile, .. }: &Clip, area: Rect) -> Pattern {
    let start = |own: i64, side: u64, wanted: i64| wanted - (wanted - own).rem_euclid(side as i64);
    let first = Point::new(start(tile.x, tile.width, area.x), start(tile.y, tile.height, area.y));
    let (mut cells, mut done) =
        (cells.translated(first.x - tile.x, first.y - tile.y), Rect { x: first.x, y: first.y, ..*tile });
    // Each round doubles what there is.
    while done.right() < area.right() {
        (cells, done.width) = (cells.with(&cells.translated(done.width as i64, 0)), 2 * done.width);
    }
    cells = cells.within(Rect { x: area.x, width: area.width, ..done });
    while done.bottom() < area.bottom() {
        (cells, done.height) = (cells.with(&cells.translated(0, done.height as i64)), 2 * done.height);
    }
    cells.within(area)
}

/// The steps that a flood takes from a cell. Among dead cells it crosses only sides, so that a diagonal line holds it
/// back. Among others it crosses corners too, so that it takes the whole of such a line.
fn ways_from(cell: Point, is_dead: bool, tiling: Tiling) -> impl Iterator<Item = Point> {
    let is_way = move |&Point { x, y }: &Point| match tiling.points_down(cell) {
        _ if tiling == Tiling::Hexagons => x != -y,
        _ if !is_dead => true,
        Some(points_down) => y == 0 || x == 0 && (y < 0) == points_down,
        None => x == 0 || y == 0,
    };
    Rect::from(Point::ORIGIN).grown(1).points().filter(is_way)
}

impl Editor {
    /// Starts a stroke in `state`, or one that erases if the cell already has that.
    pub(super) async fn press(&mut self, cell: Point, state: State) -> Result<(), EngineError> {
        let is_there = self.simulation.snapshot(cell.into()).await?.get(cell) == state;
        self.stroke = Some(Stroke { last: cell, state: if is_there { 0 } else { state } });
        self.drag_to(cell).await
    }

    pub(super) async fn drag_to(&mut self, to: Point) -> Result<(), EngineError> {
        let Some(Stroke { last, state }) = self.stroke else { return Ok(()) };
        self.stroke = Some(Stroke { last: to, state });
        self.paint(line(last, to), state).await
    }

    pub(super) async fn paint(&mut self, cells: Pattern, state: State) -> Result<(), EngineError> {
        let cells = cells.within(self.simulation.topology().area());
        let blend = if state == 0 { Blend::Erase } else { Blend::Draw };
        let cells = if state > 1 { cells.with_states(|_| state) } else { cells };
        self.edit(vec![Edit::Blend(cells, blend)]).await
    }

    /// Paints the cells that are joined to `from` and have its state. As a stroke does, it erases them if that is `state`.
    pub(super) async fn flood(&mut self, from: Point, state: State, wall: Option<Rect>) -> Result<(), EngineError> {
        let (rule, topology) = (self.simulation.rule(), self.simulation.topology());
        let room = wall.filter(|wall| wall.contains(from)).unwrap_or(topology.area());
        let reachable = Rect::from(from).grown(LARGEST_FLOOD as u32).intersection(room).filter(|it| it.contains(from));
        let Some(reachable) = reachable else { return Ok(()) };
        let cells = self.simulation.snapshot(reachable).await?;
        let (old, tiling) = (cells.get(from), Tiling::of(rule, topology));
        // A flood that gets past all the cells, with no wall anywhere near, would never end.
        let enclosure = cells.bounds().map(|bounds| bounds.grown(1));
        let is_loose =
            |cell: Point| room.area() > LARGEST_FLOOD as u128 && enclosure.is_none_or(|it| !it.contains(cell));
        let (mut flooded, mut front) = (HashSet::<Point>::from_iter([from]), vec![from]);
        while let Some(cell) = front.pop() {
            if is_loose(cell) || flooded.len() > LARGEST_FLOOD {
                return self.refuse("That place is open, or has over a million cells. Select the part of it to fill.");
            }
            let next = ways_from(cell, old == 0, tiling).map(|way| cell.offset(way.x, way.y));
            front.extend(next.filter(|&at| reachable.contains(at) && cells.get(at) == old && flooded.insert(at)));
        }
        self.paint(flooded.into_iter().collect(), if old == state { 0 } else { state }).await
    }

    /// Fills `area` with copies of `clip` from its top left corner, or else with copies of its own cells.
    pub(super) async fn tile(&mut self, area: Rect, clip: Option<Clip>) -> Result<(), EngineError> {
        if is_too_large_to_make(area) {
            return self.refuse(TOO_LARGE_TO_MAKE);
        }
        let piece = self.piece(area).await?;
        let clip = clip.map(|clip| clip.translated(-clip.area.x, -clip.area.y).translated(area.x, area.y));
        let Some(tile) = clip.or_else(|| Clip::of(piece.cells.clone())) else {
            return self.refuse("There are no cells there. Select some, with room around them for the copies.");
        };
        let cells = tiled(&tile, area);
        self.simulation.world_of(cells.clone()).validate()?;
        self.refill(area, piece, cells).await
    }

    /// Live cells die, and all others are born.
    pub(super) async fn invert(&mut self, area: Rect) -> Result<(), EngineError> {
        if is_too_large_to_make(area) {
            return self.refuse(TOO_LARGE_TO_MAKE);
        }
        let piece = self.piece(area).await?;
        let cells = living(&piece.cells, self.simulation.rule()).inverted_in(area);
        self.refill(area, piece, cells).await
    }
}
