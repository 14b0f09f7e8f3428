//! Edits, and other work on the cells of the present generation.

use super::history::{Cause, History};
use super::piece::{Hold, addable, living};
use super::{Editor, Moment, PasteMode, Reply, Setup, Start, Task};
use crate::base::grouped;
use crate::cells::{Blend, Pattern, Point, Rect, Rule, State, World};
use crate::documents::format::Document;
use crate::engines::{Edit, EngineError, EngineKind};
use crate::evolution::simulation::{Scene, Simulation};

/// A stroke this many cells long could only be a slip, made from too far away to see a cell.
const LONGEST_STROKE: u64 = 1 << 20;

/// More cells than this make text that no other program would take.
const LARGEST_COPY: u128 = 1 << 26;

#[derive(Clone, Copy)]
pub(super) struct Stroke {
    last: Point,
    state: State,
}

/// Whether `edits` would change none of `cells`. A soup is assumed to change them, which saves generating it.
fn leaves_alone(edits: &[Edit], cells: &Pattern, rule: Rule) -> bool {
    !edits.iter().any(|edit| matches!(edit, Edit::Soup(_)))
        && edits.iter().fold(cells.clone(), |cells, edit| edit.applied_to(&cells, rule)) == *cells
}

impl Editor {
    pub(super) async fn perform(&mut self, task: Task) -> Result<(), EngineError> {
        // A drag is one action, which one undo takes back.
        self.is_action_marked &= !task.is_edit() || matches!(task, Task::DragTo(_) | Task::Carry { begins: false, .. });
        if task.is_edit() && self.history.log.is_overfull() && !self.still_holding(Self::forget_history).await? {
            self.replies.extend(task.ticket().map(|ticket| Reply::Failed(Some(ticket), "The history is full.".into())));
            return Ok(());
        }
        match task {
            Task::Press(cell, state) => {
                let is_there = self.simulation.snapshot(cell.into()).await?.get(cell) == state;
                self.stroke = Some(Stroke { last: cell, state: if is_there { 0 } else { state } });
                self.paint(cell).await?;
            }
            Task::DragTo(cell) => self.paint(cell).await?,
            Task::Clear(area) => self.edit(self.lifting(area)).await?,
            Task::ClearOutside(area) => {
                let edits = Rect::EVERYTHING.without(area).map(Edit::Clear).collect();
                self.still_holding(async |editor| editor.edit(edits).await).await?;
            }
            Task::Fill(soup) => self.edit(vec![Edit::Soup(soup)]).await?,
            Task::Paste(cells, area, mode) => self.paste(cells, area, mode).await?,
            Task::Transform(area, symmetry) => self.transform(area, symmetry).await?,
            Task::Advance(area, part) => self.advance_part(area, part).await?,
            Task::Carry { area, by, .. } => self.carry(area, by).await?,
            Task::LetGo => self.hold = Hold::default(),
            Task::Rebuild { setup, may_cut } => {
                self.still_holding(async |editor| editor.rebuild(setup, may_cut).await).await?
            }
            Task::Open(start) => self.open(*start).await?,
            Task::Bound(area, ticket) => {
                let bounds = match self.simulation.extent().await?.bounds {
                    _ if let Some(piece) = self.floating(area) => piece.cells.bounds(),
                    Some(whole) if !area.encloses(whole) => self.simulation.snapshot(area).await?.bounds(),
                    whole => whole,
                };
                self.replies.push(Reply::Bounds(ticket, bounds));
            }
            Task::Fetch(ticket) => {
                let world = self.simulation.world_async().await?;
                self.replies.push(Reply::Cells(ticket, world));
            }
            Task::FetchAt(place, ticket) => {
                let area = place.at(self.simulation.generation(), self.simulation.topology());
                let world = self.seen_in(area).await?;
                self.replies.push(Reply::Cells(ticket, world));
            }
            Task::Sample(area, ticket) => {
                let specimen = self.specimen(area).await?;
                self.replies.push(Reply::Specimen(ticket, specimen, self.history.log.start_of(self.revision)));
            }
            Task::Copy { area, ticket, cuts } => {
                let cells = self.piece(area).await?.cells;
                let fits = cells.population() <= LARGEST_COPY;
                self.replies.push(match fits {
                    true => Reply::Cells(ticket, self.simulation.world_of(cells)),
                    false => Reply::Failed(Some(ticket), "That is too much for the clipboard. Save it instead.".into()),
                });
                if fits && cuts {
                    self.edit(self.lifting(area)).await?;
                }
            }
        }
        Ok(())
    }

    async fn paste(&mut self, cells: Pattern, area: Rect, mode: PasteMode) -> Result<(), EngineError> {
        self.simulation.world_of(cells.clone()).validate()?;
        let rule = self.simulation.rule();
        let has_only_live_states = (1..=rule.last_state()).all(|state| rule.is_alive(state));
        let edits = match mode {
            PasteMode::Copy => vec![Edit::Clear(area), Edit::Blend(cells, Blend::Draw)],
            PasteMode::Or if has_only_live_states => vec![Edit::Blend(cells, Blend::Draw)],
            PasteMode::Xor if has_only_live_states => vec![Edit::Blend(cells, Blend::Toggle)],
            // A mark or a dying cell neither kills a live cell nor is taken for one.
            _ => {
                let below = self.simulation.snapshot(cells.bounds().unwrap_or(area)).await?;
                let alive = living(&cells, rule);
                let alive_in_both = alive.without(&alive.without(&living(&below, rule)));
                let erased = (mode == PasteMode::Xor).then_some(Edit::Blend(alive_in_both, Blend::Erase));
                [Edit::Blend(addable(&cells, &below, rule), Blend::Draw)].into_iter().chain(erased).collect()
            }
        };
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

    /// Edits that change no cell leave no trace: nothing to undo, and nothing to save.
    pub(super) async fn edit(&mut self, edits: Vec<Edit>) -> Result<(), EngineError> {
        let Some(area) = edits.iter().filter_map(Edit::area).reduce(Rect::union) else { return Ok(()) };
        let before = if self.can_keep(area).await? { Some(self.simulation.snapshot(area).await?) } else { None };
        if before.as_ref().is_some_and(|before| leaves_alone(&edits, before, self.simulation.rule())) {
            return Ok(());
        }
        for edit in &edits {
            self.simulation.apply(edit).await.inspect_err(|_| self.lose_cells())?;
        }
        let inverse = before.map(|before| vec![Edit::Clear(area), Edit::Blend(before, Blend::Draw)]);
        self.record(self.setup(), edits, inverse);
        Ok(())
    }

    /// Adds a change that has just been made to the history.
    fn record(&mut self, setup: Setup, edits: Vec<Edit>, inverse: Option<Vec<Edit>>) {
        if !std::mem::replace(&mut self.is_action_marked, true) {
            self.history.mark(self.now());
        }
        let cause = if self.state.is_running() { Cause::EditInRun } else { Cause::Edit };
        self.left_behind = None;
        self.revision = self.history.record(cause, self.now(), setup, edits, inverse);
    }

    /// Starts the history afresh from the present cells, unless that would lose a design. Returns whether it has.
    async fn forget_history(&mut self) -> Result<bool, EngineError> {
        let (unsaved, now) = (self.history.designs_since(self.saved, self.revision), self.now());
        if let Some(earlier) = unsaved.first().filter(|design| design.generation < now.generation) {
            let generation = grouped(earlier.generation);
            let text = format!(
                "The history is full, and your edits at generation {generation} are in no file. Save, and edit again."
            );
            self.replies.push(Reply::Notice(text));
            return Ok(false);
        }
        let scene = Scene::new(Document::new(self.simulation.world_async().await?), None);
        let Setup { engine, .. } = self.setup();
        self.begin_history(&scene, engine, !unsaved.is_empty());
        self.replies.push(Reply::Notice("The history was full, so undo now goes back only to this edit.".into()));
        Ok(true)
    }

    /// No revision's number is used twice, since a save or a backup that is under way may still name it.
    fn begin_history(&mut self, scene: &Scene, engine: EngineKind, is_unsaved: bool) {
        self.revision = self.history.log.next_revision();
        let cause = if is_unsaved { Cause::Edit } else { Cause::Opening };
        self.history = History::new(scene, self.revision, cause, engine, self.history.log.budget());
        (self.saved, self.left_behind) = (Some(self.revision).filter(|_| !is_unsaved), None);
        (self.hold, self.is_action_marked) = (Hold::default(), false);
        self.end_of_timeline = self.history.log.start_of(self.revision);
    }

    async fn rebuild(&mut self, setup: Setup, may_cut: bool) -> Result<(), EngineError> {
        if setup == self.setup() {
            return Ok(());
        }
        setup.engine.supports(setup.rule, setup.topology)?;
        let old = self.simulation.world_async().await?;
        let new = setup.convert(&old);
        let cut = old.pattern.population() - new.pattern.population();
        if cut > 0 && !may_cut {
            self.replies.push(Reply::WouldCut(setup, cut));
            return Ok(());
        }
        self.simulation = Simulation::new_async(&new, &self.options_for(setup)).await?;
        self.history.log.add_checkpoint(self.now(), old.pattern);
        if (setup.rule, setup.topology) != (old.rule, old.topology) {
            self.record(setup, Vec::new(), None);
            return Ok(());
        }
        // The engine is no part of a design, so going back in time does not change it.
        let can_change = |it: &&mut Setup| setup.engine.supports(it.rule, it.topology).is_ok();
        self.history.log.setups_mut().filter(can_change).for_each(|it| it.engine = setup.engine);
        Ok(())
    }

    /// A scene that the chosen engine cannot run goes to `auto`, which the user is told.
    async fn open(&mut self, Start { mut scene, later, engine, is_unsaved }: Start) -> Result<(), EngineError> {
        let mut engine = engine.unwrap_or(self.setup().engine);
        let supports = |world: &World| engine.supports(world.rule, world.topology);
        let support = supports(&scene.document.world).and(later.iter().try_for_each(supports));
        if let Err(EngineError::Unsupported { reason, .. }) = support {
            scene.document.notices.push(format!("The engine is now auto: {engine} cannot run this, as {reason}."));
            engine = EngineKind::Auto;
        }
        let last = later.last().map(|world| Scene::new(Document::new(world.clone()), None));
        let mut simulation = last.as_ref().unwrap_or(&scene).start_async(&self.options.clone().engine(engine)).await?;
        let extent = simulation.extent().await?;
        (self.simulation, self.state, self.stroke) = (simulation, super::State::Paused, None);
        self.begin_history(&scene, engine, is_unsaved);
        for World { pattern, rule, topology, generation } in later {
            let (made_to, setup) = (Moment { revision: self.revision, generation }, Setup { rule, topology, engine });
            let edits = vec![Edit::Clear(Rect::EVERYTHING), Edit::Blend(pattern.clone(), Blend::Draw)];
            self.revision = self.history.record(Cause::Edit, made_to, setup, edits, None);
            self.history.log.add_checkpoint(Moment { revision: self.revision, generation }, pattern);
        }
        self.replies.push(Reply::Opened(scene.into(), extent));
        Ok(())
    }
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
