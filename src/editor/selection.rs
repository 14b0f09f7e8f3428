//! Work on a rectangle of cells apart from the rest: stepping it, moving it, counting it and previewing it.

use super::{Editor, Moment, Part, Preview, Reply};
use crate::engine::{Edit, EngineError, EngineKind, Options};
use crate::geometry::{Point, Rect};
use crate::numbers::counted;
use crate::pattern::{Blend, Pattern, Viewport, World, WorldError};
use crate::simulation::Simulation;

/// A wider view has cells too small to show their next states in.
const MOST_PREVIEWED: u128 = 1 << 18;

/// Cells that have been moved. While they go on being moved, what they pass over is neither picked up nor lost.
pub(super) struct Carried {
    cells: Pattern,
    covered: Pattern,
    area: Rect,
    since: Moment,
}

/// The cells one step on, to be put back into the generation that they came from. Under a rule with B0 that is two
/// generations, since what a stored cell means depends on whether the generation is odd.
pub(crate) async fn one_step_on(world: &World, options: &Options) -> Result<Pattern, EngineError> {
    after(world, 1 + u64::from(world.rule.alternates()), options).await
}

async fn after(world: &World, generations: u64, options: &Options) -> Result<Pattern, EngineError> {
    let mut simulation = Simulation::new_async(world, options).await?;
    simulation.advance_async(generations, &mut super::watching(|| true)).await?;
    simulation.snapshot(Rect::EVERYTHING).await
}

impl Editor {
    /// For a few steps of a part of the field. Only HashLife may be able to hold what HashLife holds.
    fn options_aside(&self) -> Options {
        let is_hashed = self.simulation.engine() == EngineKind::HashLife;
        self.options.clone().engine(if is_hashed { EngineKind::HashLife } else { EngineKind::Cpu })
    }

    /// As in Golly, the part is stepped as if it were alone, and nothing is born across its border.
    pub(super) async fn advance_part(&mut self, area: Rect, part: Part) -> Result<Vec<Edit>, EngineError> {
        let (cells, cleared) = match part {
            Part::Inside => (self.simulation.snapshot(area).await?, vec![area]),
            Part::Outside => (
                self.simulation.snapshot(Rect::EVERYTHING).await?.outside(area),
                Rect::EVERYTHING.without(area).collect(),
            ),
        };
        let next = one_step_on(&self.simulation.world_of(cells), &self.options_aside()).await?;
        let kept = if part == Part::Inside { next.within(area) } else { next.outside(area) };
        if let lost @ 1.. = next.population() - kept.population() {
            let text =
                format!("The selection's border cut off {}. Undo brings the pattern back.", counted(lost, "new cell"));
            self.replies.push(Reply::News(text));
        }
        Ok(cleared.into_iter().map(Edit::Clear).chain([Edit::Blend(kept, Blend::Draw)]).collect())
    }

    pub(super) async fn carry(&mut self, area: Rect, by: Point) -> Result<(), EngineError> {
        let (to, topology, now) = (area.translated(by.x, by.y), self.simulation.topology(), self.now());
        if !topology.area().encloses(to) {
            return Err(WorldError::DoesNotFit { bounds: to, topology }.into());
        }
        let (cells, uncovered) = match self.carried.take().filter(|it| (it.area, it.since) == (area, now)) {
            Some(Carried { cells, covered, .. }) => (cells, covered),
            None => (self.simulation.snapshot(area).await?, Pattern::default()),
        };
        let covered = self.simulation.snapshot(to).await?.outside(area).with(&uncovered.within(to));
        let cells = cells.translated(by.x, by.y);
        let drawn = [uncovered, cells.clone()].map(|cells| Edit::Blend(cells, Blend::Draw));
        self.edit_selection(area, to, [Edit::Clear(area)].into_iter().chain(drawn).collect()).await?;
        self.carried = Some(Carried { cells, covered, area: to, since: self.now() });
        Ok(())
    }

    /// Makes edits that take the selection from one place to another, so that undoing them can take it back.
    pub(super) async fn edit_selection(&mut self, from: Rect, to: Rect, edits: Vec<Edit>) -> Result<(), EngineError> {
        self.selections.insert(self.revision, from);
        self.edit(edits).await?;
        self.selections.insert(self.revision, to);
        Ok(())
    }

    /// The selection and its live cells. They are not counted during a run, which that would hold up.
    pub(super) async fn count_selection(&mut self) -> Result<Option<(Rect, u128)>, EngineError> {
        let Some(area) = self.selection.filter(|_| matches!(self.state, super::State::Paused)) else { return Ok(None) };
        let key = (area, self.now());
        if self.selection_count.is_none_or(|(known, _)| known != key) {
            let whole = self.simulation.extent().await?;
            let part = match whole.bounds {
                Some(bounds) if !area.encloses(bounds) && !self.can_keep(area).await? => return Ok(None),
                Some(bounds) if !area.encloses(bounds) => self.simulation.snapshot(area).await?.extent(),
                _ => whole,
            };
            self.selection_count = Some((key, part.population.living(self.simulation.rule())));
        }
        Ok(self.selection_count.map(|(_, population)| (area, population)))
    }

    /// Steps a copy of only those cells that the view can feel, across the edges of a grid too.
    pub(super) async fn preview(&mut self) -> Result<Option<Preview>, EngineError> {
        let is_near = |view: &Viewport| view.level == 0 && view.area.area() <= MOST_PREVIEWED;
        let Some(Viewport { area, .. }) = self.viewport.filter(|view| self.previews && is_near(view)) else {
            return Ok(None);
        };
        let (topology, mut sources) = (self.simulation.topology(), hashbrown::HashSet::new());
        let Some(area) = area.intersection(topology.area()) else { return Ok(None) };
        // Triangles feel twice their range along a row.
        topology
            .for_each_image(area.grown(2 * self.simulation.rule().range()), |image| _ = sources.insert(image.source));
        let mut cells = Pattern::default();
        for source in sources {
            cells = cells.with(&self.simulation.snapshot(source).await?);
        }
        let options = self.options.clone().engine(EngineKind::Cpu);
        let next = after(&self.simulation.world_of(cells.clone()), 1, &options).await?;
        Ok(Some(Preview { now: cells.within(area), next: next.within(area) }))
    }
}
