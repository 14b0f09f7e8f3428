//! The design, as opposed to the present generation.
//!
//! A *design* is the cells as they were when an edit had just been made. Running them changes the present generation
//! and leaves the design as it is. Saving, the backup and the fate all start from the design, which the engine may no
//! longer hold, so the editor hands out a [`Replay`] that makes it again without disturbing a run.

use std::collections::VecDeque;

use super::history::Leg;
use super::{Editor, Moment, Setup, watching};
use crate::engine::{Edit, EngineError, EngineKind, Options};
use crate::geometry::Rect;
use crate::pattern::World;
use crate::simulation::{Scene, Simulation};

/// To date a fate that has already come, a design that takes more bytes than this is not run again.
const LARGEST_RERUN: u128 = 4 << 20;

#[derive(Debug)]
enum Step {
    Change(Setup, Vec<Edit>),
    RunTo(u64),
}

/// The way to the cells of some moment. It needs nothing more of the editor, so another thread can follow it.
#[derive(Debug)]
pub(crate) struct Replay {
    start: Scene,
    steps: VecDeque<Step>,
    options: Options,
    simulation: Option<Simulation>,
}

impl Replay {
    /// Returns the cells, or nothing if `keep_going` has ended this call before they were reached.
    pub async fn work(&mut self, mut keep_going: impl FnMut() -> bool) -> Result<Option<World>, EngineError> {
        let simulation = match &mut self.simulation {
            Some(simulation) => simulation,
            None if self.steps.is_empty() && self.start.soup.is_none() => {
                return Ok(Some(self.start.document.world.clone()));
            }
            none => none.insert(self.start.start_async(&self.options).await?),
        };
        while let Some(step) = self.steps.front() {
            match *step {
                Step::Change(setup, ref edits) => {
                    if (setup.rule, setup.topology) != (simulation.rule(), simulation.topology()) {
                        let world = setup.convert(&simulation.world_async().await?);
                        *simulation = Simulation::new_async(&world, &options_for(&self.options, setup)).await?;
                    }
                    for edit in edits {
                        simulation.apply(edit).await?;
                    }
                }
                Step::RunTo(end) => {
                    let generations = end.saturating_sub(simulation.generation());
                    simulation.advance_async(generations, &mut watching(&mut keep_going)).await?;
                    if simulation.generation() < end {
                        return Ok(None);
                    }
                }
            }
            self.steps.pop_front();
        }
        simulation.world_async().await.map(Some)
    }

    /// About how much memory the cells that it starts from take, with those that it adds.
    fn bytes(&self) -> u128 {
        let of_edit = |edit: &Edit| match edit {
            Edit::Clear(_) => 0,
            Edit::Blend(cells, _) => cells.bytes().into(),
            Edit::Soup(soup) => soup.area().area() / 8,
        };
        let of_step = |step: &Step| if let Step::Change(_, edits) = step { edits.iter().map(of_edit).sum() } else { 0 };
        let of_soup = self.start.soup.map_or(0, |soup| of_edit(&Edit::Soup(soup)));
        u128::from(self.start.document.world.pattern.bytes()) + of_soup + self.steps.iter().map(of_step).sum::<u128>()
    }
}

/// The same options, on `auto` if their engine cannot run `setup`.
fn options_for(options: &Options, Setup { rule, topology, .. }: Setup) -> Options {
    let can_run = options.engine.supports(rule, topology).is_ok();
    options.clone().engine(if can_run { options.engine } else { EngineKind::Auto })
}

/// Cells whose fate is wanted.
#[derive(Debug)]
pub(crate) struct Specimen<Cells = World> {
    pub cells: Cells,
    /// Whether they are at generation 0, or have just been edited. Any others have a past, in which their end may
    /// have come.
    pub is_new: bool,
    /// The design that they have run from. A selection has none, and neither has a design that is too large to run again.
    pub design: Option<Box<Specimen<Replay>>>,
}

impl Editor {
    /// `None` if the history no longer has `moment`, or its cells take more than about `most_bytes`.
    pub(super) async fn replay(&mut self, moment: Moment, most_bytes: u128) -> Result<Option<Replay>, EngineError> {
        // Only HashLife may be able to hold what HashLife holds. It is as small in a file as it is in memory.
        let is_hashed = self.simulation.engine() == EngineKind::HashLife;
        let engine = if is_hashed { EngineKind::HashLife } else { EngineKind::Auto };
        let options = Options { skips_checkpoints: false, ..self.options.clone().engine(engine) };
        let mut replay = Replay { start: Scene::default(), steps: VecDeque::new(), options, simulation: None };
        if !self.history.has(moment.revision) {
            return Ok(None);
        }
        // An engine that cannot count has lost its GPU, and the history still leads to the cells.
        if moment == self.now()
            && self.state.has_cells()
            && let Ok(extent) = self.simulation.extent().await
        {
            if !is_hashed && extent.most_bytes(self.simulation.rule().planes()) > most_bytes {
                return Ok(None);
            }
            replay.start.document.world = self.simulation.world_async().await?;
            return Ok(Some(replay));
        }
        let mut generation = 0;
        for leg in self.history.route(None, moment) {
            match leg {
                Leg::Restart(checkpoint) => {
                    let setup = self.history.setup(checkpoint.moment.revision);
                    (generation, replay.options) = (checkpoint.moment.generation, options_for(&replay.options, setup));
                    replay.start = checkpoint.into_scene(setup);
                }
                Leg::Change(revision, edits) => {
                    replay.steps.push_back(Step::Change(self.history.setup(revision), edits));
                }
                Leg::RunTo(end) if std::mem::replace(&mut generation, end) < end => {
                    replay.steps.push_back(Step::RunTo(end));
                }
                Leg::RunTo(_) | Leg::LeaveCheckpoint => {}
            }
        }
        Ok(Some(replay).filter(|replay| is_hashed || replay.bytes() <= most_bytes))
    }

    /// The present cells of `area`, or of the whole field.
    pub(super) async fn specimen(&mut self, area: Option<Rect>) -> Result<Specimen, EngineError> {
        let (design, now) = (self.history.design(self.revision), self.now());
        let cells = match area {
            Some(area) => self.piece(area).await?.cells,
            None => self.simulation.snapshot(Rect::EVERYTHING).await?,
        };
        let cells = self.simulation.world_of(cells);
        let is_new = design.generation == 0 || self.history.has_changed_cells(design.revision);
        if design.generation == now.generation {
            return Ok(Specimen { cells, is_new, design: None });
        }
        let replay = if area.is_none() { self.replay(design, LARGEST_RERUN).await? } else { None };
        let design = replay.map(|cells| Specimen { cells, is_new, design: None }.into());
        Ok(Specimen { cells, is_new: false, design })
    }

    /// The user had `moment`, or was on the way to it, and now gets `instead`. If that lacks some of its edits, they
    /// are offered the way back.
    pub(super) fn leave_behind(&mut self, moment: Moment, instead: Moment) {
        // One step back after another may pass several edits, and the way back is to all of them.
        let is_covered = self.left_behind.is_some_and(|later| self.history.has_edits_of(later, moment));
        if !is_covered && !self.history.has_edits_of(instead, moment) {
            self.left_behind = Some(moment);
        }
    }
}
