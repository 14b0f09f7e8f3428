//! What the window does to a simulation, apart from any window, thread or clock.

mod budget;
mod command;
mod design;
mod forecast;
mod history;
mod pace;
mod piece;
mod selection;
mod state;
mod status;
mod tasks;

use std::collections::VecDeque;
use std::ops::ControlFlow;

pub(crate) use budget::Budget;
pub(crate) use command::{Command, Part, PasteMode, Preview, Reply, Start, Task, Ticket, Travel};
pub(crate) use design::{Replay, Specimen};
pub(crate) use forecast::Forecast;
use history::{Cause, Checkpoint, History, Leg};
pub(crate) use history::{Moment, Revision, Setup};
pub(crate) use pace::Pace;
pub(crate) use piece::transformed_area;
pub(crate) use selection::one_step_on;
use state::{Journey, OnStop, State};
pub(crate) use status::{LeftBehind, Status};
pub(crate) use tasks::line;

use crate::engine::{EngineError, EngineKind, Options};
use crate::geometry::Rect;
use crate::gpu::{Frame, Gpu};
use crate::logged::Logged;
use crate::numbers::grouped;
use crate::pattern::{Extent, Population, Viewport, World};
use crate::simulation::{Scene, Simulation};

pub(crate) struct Editor {
    simulation: Simulation,
    options: Options,
    history: History,
    revision: Revision,
    saved: Option<Revision>,
    /// Whether undo already knows the moment before the action in hand.
    is_action_marked: bool,
    /// Where the user was before a move in time went back past their edits.
    left_behind: Option<Moment>,
    share: budget::Share,
    state: State,
    /// Commands that wait for a move in time to arrive.
    waiting: VecDeque<Command>,
    replies: Vec<Reply>,
    pace: Pace,
    viewport: Option<Viewport>,
    stroke: Option<tasks::Stroke>,
    hold: piece::Hold,
    selection: Option<Rect>,
    selection_count: Option<((Rect, Moment), u128)>,
    previews: bool,
    forecast: Forecast,
    forecast_from: Moment,
    stops_at_fate: bool,
    has_lost_a_gpu: bool,
    cell_updates: u128,
}

fn history_from(scene: &Scene, revision: Revision, cause: Cause, engine: EngineKind, budget: u64) -> History {
    let World { ref pattern, rule, topology, generation } = scene.document.world;
    let origin = Checkpoint { moment: Moment { revision, generation }, pattern: pattern.clone(), soup: scene.soup };
    History::new(origin, cause, Setup { rule, topology, engine }, budget)
}

fn watching(mut keep_going: impl FnMut() -> bool) -> impl FnMut(u64) -> ControlFlow<()> {
    move |_| if keep_going() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
}

impl Editor {
    pub async fn new(scene: &Scene, options: Options, budget: &Budget) -> Result<Self, EngineError> {
        let share = budget.share();
        // The history has its own checkpoints.
        let options = Options { skips_checkpoints: true, memory_held_elsewhere: share.held_elsewhere(), ..options };
        Ok(Self::of(scene.start_async(&options).await?, scene, options, share))
    }

    /// One with no cells, to [open](Task::Open) a scene in. It does not wait for a GPU, so a page can make one in place.
    pub fn empty(options: Options, budget: &Budget) -> Result<Self, EngineError> {
        let (scene, options) = (Scene::default(), Options { skips_checkpoints: true, ..options });
        Ok(Self::of(scene.start(&options.clone().engine(EngineKind::Cpu))?, &scene, options, budget.share()))
    }

    fn of(simulation: Simulation, scene: &Scene, options: Options, share: budget::Share) -> Self {
        let revision = Revision::default();
        let now = Moment { revision, generation: simulation.generation() };
        Self {
            simulation,
            history: history_from(scene, revision, Cause::Opening, options.engine, share.for_history()),
            share,
            options,
            revision,
            saved: Some(revision),
            is_action_marked: false,
            left_behind: None,
            state: State::Paused,
            waiting: VecDeque::new(),
            replies: Vec::new(),
            pace: Pace::default(),
            viewport: None,
            stroke: None,
            hold: piece::Hold::default(),
            selection: None,
            selection_count: None,
            previews: false,
            forecast: Forecast::Wanted,
            forecast_from: now,
            stops_at_fate: false,
            has_lost_a_gpu: false,
            cell_updates: 0,
        }
    }

    /// Tells the other editors what this one holds, and takes account of what they do.
    fn share_memory(&mut self) {
        self.share.hold(self.simulation.host_bytes());
        self.options.memory_held_elsewhere = self.share.held_elsewhere();
        self.simulation.set_memory_limit(self.options.memory_limit());
        self.history.set_budget(self.share.for_history());
    }

    /// A new engine has none of the old one's caches.
    async fn shed_caches(&mut self) -> Result<(), EngineError> {
        let world = self.simulation.world_async().await?;
        self.simulation = Simulation::new_async(&world, &self.options_for(self.setup())).await?;
        Ok(())
    }

    pub fn now(&self) -> Moment {
        Moment { revision: self.revision, generation: self.simulation.generation() }
    }

    fn setup(&self) -> Setup {
        self.history.setup(self.revision)
    }

    /// The pace, while running.
    pub fn running_at(&self) -> Option<Pace> {
        self.state.is_running().then_some(self.pace)
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    pub fn is_on_gpu(&self) -> bool {
        self.simulation.engine() == EngineKind::Gpu
    }

    pub fn draws_in_software(&self) -> bool {
        self.options.gpu.as_ref().is_some_and(Gpu::is_software)
    }

    pub fn has_work(&self) -> bool {
        match self.state {
            State::Travelling(_) | State::Running { step: Some(_) } => true,
            State::AwaitingGpu { .. } => false,
            _ => !self.waiting.is_empty(),
        }
    }

    /// Whether a step of a run is under way.
    pub fn is_within_step(&self) -> bool {
        matches!(self.state, State::Running { step: Some(_) })
    }

    /// Where the user takes the editor to be: at the end of any move in time.
    fn destination(&self) -> Moment {
        self.state.destination().unwrap_or(self.now())
    }

    pub fn take_replies(&mut self) -> Vec<Reply> {
        std::mem::take(&mut self.replies)
    }

    pub async fn obey(&mut self, command: Command) {
        let must_wait = match command {
            Command::Use(_) | Command::Run => self.state.destination().is_some() || !self.waiting.is_empty(),
            Command::Travel(_) => !self.waiting.is_empty(),
            _ => false,
        };
        if must_wait { self.waiting.push_back(command) } else { self.carry_out(command).await }
    }

    async fn carry_out(&mut self, command: Command) {
        self.share_memory();
        match command {
            Command::Run => match self.state {
                State::Running { .. } => {}
                State::Adrift => {
                    self.restore(self.now());
                    self.waiting.push_front(Command::Run);
                }
                _ => {
                    self.history.mark(self.now());
                    self.state = State::Running { step: None };
                }
            },
            Command::Stop => self.stop(),
            Command::SetPace(pace) => {
                self.pace = pace;
                if let State::Running { step } = &mut self.state {
                    *step = None;
                }
            }
            Command::Look(viewport) => self.viewport = Some(viewport),
            Command::Foresee(forecast) if self.forecast == Forecast::Pending => self.forecast = forecast,
            Command::Foresee(_) => {}
            Command::StopAtFate(stops) => self.stops_at_fate = stops,
            Command::Saved(revision) => self.saved = revision,
            Command::Recall { moment, most_bytes, ticket } => {
                let reply = match self.replay(moment, most_bytes).await {
                    Ok(replay) => Reply::Recalled(ticket, replay.map(Box::new)),
                    Err(error) => Reply::Failed(Some(ticket), error.to_string()),
                };
                self.replies.push(reply);
            }
            Command::ForgetLeftBehind => self.left_behind = None,
            Command::CheckView => {
                if self.is_mostly_out_of_view().await.or_log("count the cells in view") == Some(true) {
                    self.replies.push(Reply::MostlyOutOfView);
                }
            }
            Command::Select(area) => self.selection = area,
            Command::Preview(previews) => self.previews = previews,
            Command::StandBy => {
                self.waiting.retain(|command| !matches!(command, Command::Run));
                if self.state.is_running() {
                    self.state = State::Paused;
                }
                let has_caches = self.simulation.engine() == EngineKind::HashLife;
                if has_caches && self.share.is_greedy() && matches!(self.state, State::Paused) {
                    self.shed_caches().await.or_log("give back a cache");
                }
            }
            Command::UseGpu(gpu) => self.replace_gpu(gpu),
            Command::WindDown => self.wind_down(),
            Command::Travel(travel) => self.travel(travel),
            Command::Use(task) => {
                let (before, ticket) = (self.now(), task.ticket());
                if let Err(error) = self.perform(task).await {
                    self.replies.push(Reply::Failed(ticket, error.to_string()));
                }
                if let State::Adrift = self.state {
                    self.restore(before);
                }
            }
        }
    }

    fn stop(&mut self) {
        self.waiting.retain(|command| matches!(command, Command::Use(_)));
        match self.state {
            State::Travelling(Journey { on_stop: OnStop::ReturnTo(origin), target, .. })
                if self.history.has_checkpoint(origin) =>
            {
                self.history.call_off(origin, target);
                self.set_out_for(origin);
            }
            _ if self.state.has_cells() => self.pause(),
            _ => {}
        }
    }

    /// Stays at the present moment, which may be short of edits that a journey was on its way to.
    fn pause(&mut self) {
        self.leave_behind(self.destination(), self.now());
        self.state = State::Paused;
    }

    fn wind_down(&mut self) {
        // No other device is coming. One that is already lost stands in for it, which sends the cells to the CPU, and
        // from here on a loss is an ordinary failure that nothing waits for.
        if let (State::AwaitingGpu { .. }, Some(lost)) = (&self.state, self.options.gpu.clone()) {
            self.replace_gpu(lost);
        }
        self.options.gpu = None;
        let Moment { revision, generation } = self.destination();
        let reached = self.simulation.generation().max(self.history.generation_of(revision));
        self.waiting.retain(|command| matches!(command, Command::Use(_)));
        self.set_out_for(Moment { revision, generation: generation.min(reached) });
    }

    fn set_out_for(&mut self, target: Moment) {
        let from = self.state.has_cells().then(|| self.now());
        let (route, on_stop) = (self.history.route(from, target), from.map_or(OnStop::GoOn, |_| OnStop::Stay));
        self.state = State::Travelling(Journey { target, route, departure: self.simulation.generation(), on_stop });
    }

    /// Goes to `target` from a checkpoint, whatever the engine holds.
    fn restore(&mut self, target: Moment) {
        self.state = State::Adrift;
        self.set_out_for(target);
    }

    fn travel(&mut self, travel: Travel) {
        let (from, now) = (self.destination(), self.now());
        let mut go_to = |generation| {
            let target = self.history.at_generation(from, generation);
            (target != from).then(|| self.history.mark(from)).map(|()| target)
        };
        let target = match travel {
            Travel::Forward(generations) => go_to(from.generation.saturating_add(generations)),
            Travel::Back(generations) => go_to(from.generation.saturating_sub(generations)),
            Travel::To(generation) => go_to(generation),
            Travel::Undo => self.history.undo(from),
            Travel::Redo => self.history.redo(from),
            Travel::Return => self.left_behind.take().inspect(|_| self.history.mark(from)),
        };
        self.is_action_marked = false;
        // What an undo takes back is what the user has asked to be rid of.
        if let Some(target) = target.filter(|_| travel != Travel::Undo) {
            self.leave_behind(from, target);
        }
        let earlier = self.state.journey().map(|journey| journey.on_stop);
        self.set_out_for(target.unwrap_or(from));
        let Some(journey) = self.state.journey_mut().filter(|journey| journey.on_stop == OnStop::Stay) else { return };
        if let Some(on_stop @ OnStop::ReturnTo(_)) = earlier {
            journey.on_stop = on_stop;
        } else if journey.route.iter().any(|leg| matches!(leg, Leg::LeaveCheckpoint)) {
            journey.on_stop = OnStop::ReturnTo(now);
            journey.route.push_front(Leg::LeaveCheckpoint);
        }
    }

    /// Goes back to the last checkpoint, and replays from there. A GPU that is lost twice is given up.
    fn replace_gpu(&mut self, gpu: Gpu) {
        let gives_up = std::mem::replace(&mut self.has_lost_a_gpu, true) || gpu.is_lost();
        let is_on_gpu = self.is_on_gpu() || matches!(self.state, State::AwaitingGpu { .. });
        self.options.gpu = Some(gpu);
        for setup in self.history.setups_mut().filter(|_| gives_up && is_on_gpu) {
            setup.engine = EngineKind::Cpu;
        }
        if !is_on_gpu {
            return self.replies.push(Reply::Notice("The GPU was lost, and is back. The cells were not on it.".into()));
        }
        self.waiting.extend(self.state.is_running().then_some(Command::Run));
        self.restore(self.destination());
        if let Some(Leg::Restart(Checkpoint { moment, .. })) = self.state.journey().and_then(|it| it.route.front()) {
            let (generation, engine) = (grouped(moment.generation), if gives_up { ", on the CPU" } else { "" });
            let notice =
                format!("The GPU was lost. Carrying on from the checkpoint at generation {generation}{engine}.");
            self.replies.push(Reply::Notice(notice));
        }
    }

    /// Begins the next step of a run. One that is to stop at its fate waits to be told when that is.
    pub fn begin_step(&mut self) {
        let (Some(pace), now) = (self.running_at(), self.now()) else { return };
        let next = pace.next_after(now.generation);
        let last = match self.forecast() {
            Forecast::Wanted | Forecast::Pending if self.stops_at_fate => return,
            &Forecast::Known { generation, is_end: true, .. } if self.stops_at_fate && generation > now.generation => {
                generation
            }
            _ => u64::MAX,
        };
        match next < last {
            true => self.state = State::Running { step: Some(next) },
            // A run's last step is a journey, which ends in a pause.
            false => {
                let (target, route) = (Moment { generation: last, ..now }, [Leg::RunTo(last)].into());
                self.state =
                    State::Travelling(Journey { target, route, departure: now.generation, on_stop: OnStop::Stay });
            }
        }
    }

    /// Works on the present step or journey, and on what waits for it, while `keep_going`.
    pub async fn work(&mut self, mut keep_going: impl FnMut() -> bool) {
        while self.has_work() {
            self.share_memory();
            let outcome = match self.state {
                State::Running { step: Some(end) } => self.step_towards(end, &mut keep_going).await,
                State::Travelling(_) => self.follow_a_leg(&mut keep_going).await,
                _ => {
                    if let Some(command) = self.waiting.pop_front() {
                        self.carry_out(command).await;
                    }
                    Ok(())
                }
            };
            if let Err(error) = outcome {
                return self.fail(&error);
            } else if !self.has_work() || !keep_going() {
                return;
            }
        }
    }

    /// A lost device is not reported here: whoever supplied it brings another, and the run or the journey goes on.
    fn fail(&mut self, error: &EngineError) {
        if self.options.gpu.as_ref().is_some_and(Gpu::is_lost) && matches!(error, EngineError::Gpu(_)) {
            log::debug!("waiting for another device: {error}");
            let held_up = self.state.destination().map(|destination| State::AwaitingGpu { destination });
            self.state = held_up.unwrap_or(State::Running { step: None });
        } else {
            let has_cells = self.state.has_cells();
            self.pause();
            if !has_cells {
                self.state = State::Adrift;
            }
            self.waiting.retain(|command| !matches!(command, Command::Run));
            self.replies.push(Reply::Failed(None, format!("Stopped: {error}")));
        }
    }

    /// A run does not wait for the GPU, so that the picture is made in the same submission.
    async fn step_towards(&mut self, end: u64, keep_going: &mut impl FnMut() -> bool) -> Result<(), EngineError> {
        self.simulation.queue(end.saturating_sub(self.simulation.generation()), &mut watching(keep_going)).await?;
        self.cell_updates += self.simulation.take_cell_updates();
        self.state = State::Running { step: (self.simulation.generation() < end).then_some(end) };
        Ok(())
    }

    async fn follow_a_leg(&mut self, keep_going: &mut impl FnMut() -> bool) -> Result<(), EngineError> {
        let mut unfinished = None;
        match self.state.journey_mut().and_then(|journey| journey.route.pop_front()) {
            Some(Leg::Restart(checkpoint)) => self.restart(checkpoint).await?,
            Some(Leg::Change(revision, edits)) => {
                let setup = self.history.setup(revision);
                if setup != self.setup() {
                    let world = setup.convert(&self.simulation.world_async().await?);
                    self.simulation = Simulation::new_async(&world, &self.options_for(setup)).await?;
                }
                self.apply(&edits).await?;
                self.revision = revision;
            }
            Some(leg @ Leg::RunTo(end)) => {
                let generations = end.saturating_sub(self.simulation.generation());
                self.simulation.advance_async(generations, &mut watching(keep_going)).await?;
                self.cell_updates += self.simulation.take_cell_updates();
                unfinished = (self.simulation.generation() < end).then_some(leg);
            }
            Some(Leg::LeaveCheckpoint) => self.checkpoint().await,
            None => {}
        }
        match (self.state.journey_mut(), unfinished) {
            (Some(journey), Some(leg)) => journey.route.push_front(leg),
            (Some(journey), None) if journey.route.is_empty() => self.state = State::Paused,
            _ => {}
        }
        Ok(())
    }

    /// A change has failed part of the way. A journey keeps its target, in case a lost GPU was the cause.
    fn lose_cells(&mut self) {
        match self.state.journey_mut() {
            Some(journey) => journey.on_stop = OnStop::GoOn,
            None => self.state = State::Adrift,
        }
    }

    fn options_for(&self, setup: Setup) -> Options {
        self.options.clone().engine(setup.engine)
    }

    async fn restart(&mut self, checkpoint: Checkpoint) -> Result<(), EngineError> {
        let (moment, setup) = (checkpoint.moment, self.history.setup(checkpoint.moment.revision));
        let scene = checkpoint.into_scene(setup);
        // An engine that has failed is not used again.
        if setup == self.setup() && self.state.has_cells() {
            scene.restart(&mut self.simulation).await.inspect_err(|_| self.lose_cells())?;
        } else {
            self.simulation = scene.start_async(&self.options_for(setup)).await?;
        }
        self.revision = moment.revision;
        if let Some(journey) = self.state.journey_mut() {
            journey.departure = moment.generation;
            journey.on_stop = if journey.on_stop == OnStop::GoOn { OnStop::Stay } else { journey.on_stop };
        }
        Ok(())
    }

    /// Whether a copy of the cells in `area` would leave room in the history.
    async fn can_keep(&mut self, area: Rect) -> Result<bool, EngineError> {
        let (room, planes) = (u128::from(self.history.budget() / 2), self.simulation.rule().planes());
        let fits = |population, bounds| Extent { population, bounds }.most_bytes(planes) <= room;
        let any_population = Population { total: u128::MAX, ..Population::default() };
        if fits(any_population, Some(area)) || self.simulation.engine() == EngineKind::HashLife {
            return Ok(true);
        }
        let Extent { population, bounds } = self.simulation.extent().await?;
        Ok(fits(population, bounds.and_then(|bounds| bounds.intersection(area))))
    }

    /// Keeps a copy of the cells, if there is room, so that going back need not replay the whole run.
    pub async fn checkpoint(&mut self) {
        if self.state.has_cells()
            && self.can_keep(Rect::EVERYTHING).await.or_log("size up a checkpoint") == Some(true)
            && let Some(pattern) = self.simulation.snapshot(Rect::EVERYTHING).await.or_log("take a checkpoint")
        {
            self.history.add_checkpoint(self.now(), pattern);
        }
    }

    pub async fn frame(&mut self) -> Option<Frame> {
        self.simulation.sample(self.viewport?).await.or_log("sample the cells")
    }
}

#[cfg(test)]
mod tests;
