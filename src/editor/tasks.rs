//! Edits, and other work on the cells of the present generation.

use super::{Editor, PasteMode, Reply, Setup, Task, history_from};
use crate::engine::{Edit, EngineError, EngineKind};
use crate::format::Document;
use crate::geometry::{Point, Rect, Symmetry};
use crate::pattern::{Blend, Pattern, World};
use crate::rule::State;
use crate::simulation::{Scene, Simulation};

/// A stroke this many cells long could only be a slip, made from too far away to see a cell.
const LONGEST_STROKE: u64 = 1 << 20;

/// More cells than this make text that no other program would take.
const LARGEST_COPY: u128 = 1 << 26;

#[derive(Clone, Copy)]
pub(super) struct Stroke {
    last: Point,
    state: State,
}

/// Where `area` lies once it has been turned about its middle.
pub(crate) fn transformed_area(area: Rect, symmetry: Symmetry) -> Rect {
    if symmetry.apply(Point::new(1, 0)).y == 0 {
        return area;
    }
    let shift = ((i128::from(area.width) - i128::from(area.height)) / 2) as i64;
    Rect { width: area.height, height: area.width, ..area.translated(shift, -shift) }
}

/// What is left of `world` under another setup.
pub(super) fn converted(world: &World, Setup { rule, topology, .. }: Setup) -> World {
    world.with_pattern(world.pattern.within(topology.area())).with_topology(topology).changed_to(rule)
}

impl Editor {
    pub(super) async fn perform(&mut self, task: Task) -> Result<(), EngineError> {
        let edits = match task {
            Task::Press(cell, state) => {
                let is_there = self.simulation.snapshot(cell.into()).await?.get(cell) == state;
                self.stroke = Some(Stroke { last: cell, state: if is_there { 0 } else { state } });
                self.history.mark(self.now());
                return self.paint(cell).await;
            }
            Task::DragTo(cell) => return self.paint(cell).await,
            Task::Rebuild { setup, may_cut } => return self.rebuild(setup, may_cut).await,
            Task::Advance(area, part) => self.advance_part(area, part).await?,
            Task::Carry { area, by, begins } => {
                if begins {
                    self.history.mark(self.now());
                }
                return self.carry(area, by).await;
            }
            Task::Bound(area, ticket) => {
                let bounds = match self.simulation.extent().await?.bounds {
                    Some(whole) if !area.encloses(whole) => self.simulation.snapshot(area).await?.bounds(),
                    whole => whole,
                };
                self.replies.push(Reply::Bounds(ticket, bounds));
                return Ok(());
            }
            Task::Open(scene) => return self.open(scene).await,
            Task::Fetch(area, ticket) => {
                let cells = self.simulation.snapshot(area).await?;
                self.replies.push(Reply::Cells(ticket, self.simulation.world_of(cells), self.revision));
                return Ok(());
            }
            Task::Copy { area, ticket, cuts } => {
                let cells = self.simulation.snapshot(area).await?;
                let fits = cells.population() <= LARGEST_COPY;
                self.replies.push(match fits {
                    true => Reply::Cells(ticket, self.simulation.world_of(cells), self.revision),
                    false => Reply::Failed(Some(ticket), "That is too much for the clipboard. Save it instead.".into()),
                });
                if !(fits && cuts) {
                    return Ok(());
                }
                vec![Edit::Clear(area)]
            }
            Task::Clear(area) => vec![Edit::Clear(area)],
            Task::ClearOutside(area) => Rect::EVERYTHING.without(area).map(Edit::Clear).collect(),
            Task::Fill(soup) => vec![Edit::Soup(soup)],
            Task::Paste(cells, area, mode) => {
                self.simulation.world_of(cells.clone()).validate()?;
                let cleared = (mode == PasteMode::Copy).then_some(Edit::Clear(area));
                let blend = if mode == PasteMode::Xor { Blend::Toggle } else { Blend::Draw };
                cleared.into_iter().chain([Edit::Blend(cells, blend)]).collect()
            }
            Task::Transform(area, symmetry) => {
                let from = area.transformed(symmetry);
                let to = transformed_area(area, symmetry);
                let cells = self.simulation.snapshot(area).await?.transformed(symmetry);
                let cells = cells.translated(-from.x, -from.y).translated(to.x, to.y);
                self.simulation.world_of(cells.clone()).validate()?;
                self.history.mark(self.now());
                return self.edit_selection(area, to, vec![Edit::Clear(area), Edit::Blend(cells, Blend::Draw)]).await;
            }
        };
        self.history.mark(self.now());
        self.edit(edits).await
    }

    async fn paint(&mut self, to: Point) -> Result<(), EngineError> {
        let Some(Stroke { last, state }) = self.stroke else { return Ok(()) };
        self.stroke = Some(Stroke { last: to, state });
        let cells = line(last, to).within(self.simulation.topology().area());
        let blend = if state == 0 { Blend::Erase } else { Blend::Draw };
        let cells = if state > 1 { cells.with_states(|_| state) } else { cells };
        self.edit(vec![Edit::Blend(cells, blend)]).await
    }

    pub(super) async fn apply(&mut self, edits: &[Edit]) -> Result<(), EngineError> {
        for edit in edits {
            self.simulation.apply(edit).await.inspect_err(|_| self.lose_cells())?;
        }
        Ok(())
    }

    pub(super) async fn edit(&mut self, edits: Vec<Edit>) -> Result<(), EngineError> {
        let Some(area) = edits.iter().filter_map(Edit::area).reduce(Rect::union) else { return Ok(()) };
        if self.history.is_overfull() {
            self.forget_history().await?;
        }
        let inverse = match self.can_keep(area).await? {
            true => Some(vec![Edit::Clear(area), Edit::Blend(self.simulation.snapshot(area).await?, Blend::Draw)]),
            false => None,
        };
        self.apply(&edits).await?;
        self.revision = self.history.record(self.now(), self.setup(), edits, inverse);
        Ok(())
    }

    async fn forget_history(&mut self) -> Result<(), EngineError> {
        let scene = Scene { document: Document::new(self.simulation.world_async().await?), soup: None };
        self.history = history_from(&scene, self.revision, self.setup().engine, self.history.budget());
        self.history.mark(self.now());
        self.replies.push(Reply::Notice("The history was full, so undo now goes back only to this edit.".into()));
        Ok(())
    }

    async fn rebuild(&mut self, setup: Setup, may_cut: bool) -> Result<(), EngineError> {
        if setup == self.setup() {
            return Ok(());
        }
        setup.engine.supports(setup.rule, setup.topology)?;
        let old = self.simulation.world_async().await?;
        let new = converted(&old, setup);
        let cut = old.pattern.population() - new.pattern.population();
        if cut > 0 && !may_cut {
            self.replies.push(Reply::WouldCut(setup, cut));
            return Ok(());
        }
        self.simulation = Simulation::new_async(&new, &self.options_for(setup)).await?;
        let is_only_the_engine = Setup { engine: setup.engine, ..self.setup() } == setup;
        let was_saved = self.saved == Some(self.revision);
        self.history.mark(self.now());
        self.history.add_checkpoint(self.now(), old.pattern);
        self.revision = self.history.record(self.now(), setup, Vec::new(), None);
        if was_saved && is_only_the_engine {
            self.saved = Some(self.revision);
        }
        Ok(())
    }

    /// A scene that the chosen engine cannot run goes to `auto`, which the user is told.
    async fn open(&mut self, mut scene: Box<Scene>) -> Result<(), EngineError> {
        let (mut options, world) = (self.options_for(self.setup()), &scene.document.world);
        if let Err(EngineError::Unsupported { engine, reason }) = options.engine.supports(world.rule, world.topology) {
            scene.document.notices.push(format!("The engine is now auto: {engine} cannot run this, as {reason}."));
            options.engine = EngineKind::Auto;
        }
        let mut simulation = scene.start_async(&options).await?;
        let extent = simulation.extent().await?;
        (self.simulation, self.revision) = (simulation, self.history.next_revision());
        self.history = history_from(&scene, self.revision, options.engine, self.history.budget());
        self.selections.clear();
        (self.saved, self.state, self.stroke) = (Some(self.revision), super::State::Paused, None);
        self.replies.push(Reply::Opened(scene, extent));
        Ok(())
    }
}

/// The cells from one to another, each touching the next.
pub(super) fn line(from: Point, to: Point) -> Pattern {
    let Rect { width, height, .. } = Rect::spanning(from, to);
    let steps = i128::from(width.max(height) - 1);
    if steps == 0 || steps > LONGEST_STROKE.into() {
        return [to].into_iter().collect();
    }
    let along =
        |from: i64, to: i64, step: i128| from + (2 * i128::from(to - from) * step + steps).div_euclid(2 * steps) as i64;
    (0..=steps).map(|step| Point::new(along(from.x, to.x, step), along(from.y, to.y, step))).collect()
}
