//! What the window does to a simulation, apart from any window, thread or clock.

mod command;
mod history;
mod pace;
mod tasks;

use std::collections::VecDeque;
use std::ops::ControlFlow;

pub(crate) use command::{Command, Forecast, PasteMode, Reply, Setup, Status, Task, Ticket, Travel};
use history::{Checkpoint, History, Leg};
pub(crate) use history::{Moment, Revision};
pub(crate) use pace::Pace;
pub(crate) use tasks::transformed_area;

use crate::engine::{EngineError, EngineKind, Options, Runner};
use crate::format::Document;
use crate::geometry::Rect;
use crate::gpu::{Frame, Gpu};
use crate::numbers::grouped;
use crate::pattern::{Extent, Population, Viewport, World};
use crate::scene::Scene;

/// The fate of a larger population is not looked for.
const LARGEST_FORECAST: u128 = 1 << 16;

/// History may take a quarter as much memory as the cells, up to this.
const LARGEST_HISTORY: u64 = 2 << 30;

pub(crate) struct Editor {
    runner: Runner,
    options: Options,
    history: History,
    revision: Revision,
    saved: Revision,
    /// The engine's cells are no moment of the history, after a failure part of the way through a change.
    is_adrift: bool,
    /// Where the present step or move in time ends, the way there, and the generation that it set out from.
    target: Moment,
    route: VecDeque<Leg>,
    departure: u64,
    /// Where a replay began, and returns to if it is stopped.
    retreat: Option<Moment>,
    /// Commands that wait for a move in time to arrive.
    waiting: VecDeque<Command>,
    replies: Vec<Reply>,
    is_running: bool,
    pace: Pace,
    viewport: Option<Viewport>,
    stroke: Option<tasks::Stroke>,
    forecast: Forecast,
    forecast_from: Moment,
    stops_at_fate: bool,
    has_lost_a_gpu: bool,
    /// Where a move in time was going when its GPU was lost.
    cut_short: Option<Moment>,
}

fn history_from(scene: &Scene, revision: Revision, options: &Options) -> History {
    let World { ref pattern, rule, topology, generation } = scene.document.world;
    let origin = Checkpoint { moment: Moment { revision, generation }, pattern: pattern.clone(), soup: scene.soup };
    let budget = LARGEST_HISTORY.min(options.memory_limit() / 4);
    History::new(origin, Setup { rule, topology, engine: options.engine }, budget)
}

impl Editor {
    pub async fn new(scene: &Scene, options: Options) -> Result<Self, EngineError> {
        // The history has its own.
        let options = Options { skips_checkpoints: true, ..options };
        let (runner, revision) = (scene.start(&options).await?, Revision::default());
        let now = Moment { revision, generation: runner.generation() };
        Ok(Self {
            runner,
            history: history_from(scene, revision, &options),
            options,
            revision,
            saved: revision,
            is_adrift: false,
            target: now,
            route: VecDeque::new(),
            departure: now.generation,
            retreat: None,
            waiting: VecDeque::new(),
            replies: Vec::new(),
            is_running: false,
            pace: Pace::default(),
            viewport: None,
            stroke: None,
            forecast: Forecast::Wanted,
            forecast_from: now,
            stops_at_fate: false,
            has_lost_a_gpu: false,
            cut_short: None,
        })
    }

    pub fn now(&self) -> Moment {
        Moment { revision: self.revision, generation: self.runner.generation() }
    }

    fn setup(&self) -> Setup {
        self.history.setup(self.revision)
    }

    /// The pace, while running.
    pub fn running_at(&self) -> Option<Pace> {
        self.is_running.then_some(self.pace)
    }

    pub fn is_on_gpu(&self) -> bool {
        self.runner.kind() == EngineKind::Gpu
    }

    pub fn draws_in_software(&self) -> bool {
        self.options.gpu.as_ref().is_some_and(Gpu::is_software)
    }

    pub fn has_work(&self) -> bool {
        !self.route.is_empty() || !self.waiting.is_empty()
    }

    /// Whether the work in hand is a move in time, and not a step of a run.
    fn is_travelling(&self) -> bool {
        !self.route.is_empty() && !self.is_running
    }

    /// Whether a step of a run is under way.
    pub fn is_within_step(&self) -> bool {
        self.is_running && !self.route.is_empty()
    }

    /// Where the user takes the editor to be: at the end of any move in time.
    fn destination(&self) -> Moment {
        if self.is_travelling() { self.target } else { self.cut_short.unwrap_or(self.now()) }
    }

    pub fn take_replies(&mut self) -> Vec<Reply> {
        std::mem::take(&mut self.replies)
    }

    pub async fn obey(&mut self, command: Command) {
        let must_wait = match command {
            Command::Use(_) | Command::Run => self.is_travelling() || !self.waiting.is_empty(),
            Command::Travel(_) => !self.waiting.is_empty(),
            _ => false,
        };
        if must_wait { self.waiting.push_back(command) } else { self.carry_out(command).await }
    }

    async fn carry_out(&mut self, command: Command) {
        match command {
            Command::Run if self.is_running => {}
            Command::Run => {
                self.history.mark(self.now());
                self.is_running = true;
            }
            Command::Stop => {
                match self.retreat.take().filter(|&origin| self.is_travelling() && self.history.has_checkpoint(origin))
                {
                    Some(origin) => {
                        self.history.call_off(origin, self.target);
                        self.set_out_for(origin);
                    }
                    None => self.halt(),
                }
                self.waiting.retain(|command| matches!(command, Command::Use(_)));
            }
            Command::SetPace(pace) => {
                self.pace = pace;
                self.route.retain(|_| !self.is_running);
            }
            Command::Look(viewport) => self.viewport = Some(viewport),
            Command::Foresee(forecast) if self.forecast == Forecast::Pending => self.forecast = forecast,
            Command::Foresee(_) => {}
            Command::StopAtFate(stops) => self.stops_at_fate = stops,
            Command::Saved(revision) => self.saved = revision,
            Command::UseGpu(gpu) => self.replace_gpu(gpu),
            Command::WindDown => {
                let Moment { revision, generation } = self.destination();
                let reached = self.runner.generation().max(self.history.generation_of(revision));
                self.waiting.retain(|command| matches!(command, Command::Use(_)));
                self.set_out_for(Moment { revision, generation: generation.min(reached) });
            }
            Command::Travel(travel) => self.travel(travel),
            Command::Use(task) => {
                let target = self.now();
                if let Err(error) = self.perform(task).await {
                    self.replies.push(Reply::Failed(error.to_string()));
                }
                if self.is_adrift {
                    self.set_out_for(target);
                }
            }
        }
    }

    /// Stays where the engine is, if that is anywhere.
    fn halt(&mut self) {
        self.is_running = false;
        self.route.retain(|_| self.is_adrift);
    }

    fn set_out_for(&mut self, target: Moment) {
        self.cut_short = None;
        self.route = self.history.route((!self.is_adrift).then(|| self.now()), target);
        (self.target, self.departure, self.is_running) = (target, self.runner.generation(), false);
    }

    fn travel(&mut self, travel: Travel) {
        let from = self.destination();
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
        };
        self.retreat.take_if(|_| self.route.is_empty() || self.is_running);
        self.set_out_for(target.unwrap_or(from));
        if self.retreat.is_none() && self.route.iter().any(|leg| matches!(leg, Leg::LeaveCheckpoint)) {
            self.retreat = Some(self.now());
            self.route.push_front(Leg::LeaveCheckpoint);
        }
    }

    /// Goes back to the last checkpoint, and replays from there. A GPU that is lost twice is given up.
    fn replace_gpu(&mut self, gpu: Gpu) {
        let gives_up = std::mem::replace(&mut self.has_lost_a_gpu, true) || gpu.check().is_err();
        let is_on_gpu = self.is_on_gpu() || self.cut_short.is_some();
        self.options.gpu = Some(gpu);
        for setup in self.history.setups_mut().filter(|_| gives_up && is_on_gpu) {
            setup.engine = EngineKind::Cpu;
        }
        if !is_on_gpu {
            return self.replies.push(Reply::Notice("The GPU was lost, and is back. The cells were not on it.".into()));
        }
        let was_running = self.is_running;
        self.is_adrift = true;
        self.set_out_for(self.destination());
        self.waiting.extend(was_running.then_some(Command::Run));
        if let Some(Leg::Restart(Checkpoint { moment, .. })) = self.route.front() {
            let (generation, engine) = (grouped(moment.generation), if gives_up { ", on the CPU" } else { "" });
            let notice =
                format!("The GPU was lost. Carrying on from the checkpoint at generation {generation}{engine}.");
            self.replies.push(Reply::Notice(notice));
        }
    }

    /// The forecast, unless it is for other cells than the present ones.
    fn forecast(&self) -> &Forecast {
        let applies = self.forecast_from.revision == self.revision && self.forecast_from <= self.now();
        if applies { &self.forecast } else { &Forecast::Wanted }
    }

    /// The world to make a forecast from, if one is due and the field is small enough to run twice.
    pub async fn take_forecast_request(&mut self) -> Option<World> {
        match *self.forecast() {
            _ if self.is_travelling() => return None,
            Forecast::Wanted => {}
            Forecast::Unknown(until) if until <= self.runner.generation() => {}
            _ => return None,
        }
        (self.forecast, self.forecast_from) = (Forecast::Unknown(self.now().generation.saturating_add(1)), self.now());
        self.counted_extent().await.ok().filter(|(_, extent)| extent.population.total <= LARGEST_FORECAST)?;
        self.runner.world().await.ok().inspect(|_| self.forecast = Forecast::Pending)
    }

    /// Begins the next step of a run. One that is to stop at its fate waits to be told when that is.
    pub fn begin_step(&mut self) {
        let (Some(pace), now) = (self.running_at(), self.now()) else { return };
        let mut generation = pace.next_after(now.generation);
        match self.forecast() {
            Forecast::Wanted | Forecast::Pending if self.stops_at_fate => return,
            &Forecast::Known { generation: end, is_end: true, .. } if self.stops_at_fate && end > now.generation => {
                (generation, self.is_running) = (generation.min(end), end > generation);
            }
            _ => self.is_running = generation < u64::MAX,
        }
        (self.target, self.departure) = (Moment { generation, ..now }, now.generation);
        self.route = [Leg::RunTo(generation)].into();
    }

    /// Works on the present step or move, and on what waits for it, while `keep_going`.
    pub async fn work(&mut self, mut keep_going: impl FnMut() -> bool) {
        loop {
            if let Some(leg) = self.route.pop_front() {
                if let Err(error) = self.follow(leg, &mut keep_going).await {
                    return self.fail(&error);
                }
            } else if let Some(command) = self.waiting.pop_front() {
                self.carry_out(command).await;
            }
            if !self.has_work() || !keep_going() {
                return;
            }
        }
    }

    /// A lost device is not reported here: whoever supplied it brings another, and the run goes on.
    fn fail(&mut self, error: &EngineError) {
        let has_lost_gpu = self.options.gpu.as_ref().is_some_and(|gpu| gpu.check().is_err());
        self.route.clear();
        if has_lost_gpu && matches!(error, EngineError::Gpu(_)) {
            self.cut_short = (!self.is_running).then_some(self.target);
        } else {
            self.is_running = false;
            self.replies.push(Reply::Failed(format!("Stopped: {error}")));
        }
    }

    async fn follow(&mut self, leg: Leg, keep_going: &mut impl FnMut() -> bool) -> Result<(), EngineError> {
        match leg {
            Leg::Restart(checkpoint) => self.restart(checkpoint).await?,
            Leg::Change(revision, edits) => {
                let setup = self.history.setup(revision);
                if setup != self.setup() {
                    let world = tasks::converted(&self.runner.world().await?, setup);
                    self.runner = Runner::new(&world, &self.options_for(setup)).await?;
                }
                self.apply(&edits).await?;
                self.revision = revision;
            }
            Leg::RunTo(generation) => {
                let mut watch = |_| if keep_going() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
                let generations = generation.saturating_sub(self.runner.generation());
                match self.is_running {
                    true => self.runner.queue(generations, &mut watch).await?,
                    false => self.runner.advance(generations, &mut watch).await?,
                }
                if self.runner.generation() < generation {
                    self.route.push_front(leg);
                }
            }
            Leg::LeaveCheckpoint => self.checkpoint().await,
        }
        Ok(())
    }

    fn options_for(&self, setup: Setup) -> Options {
        self.options.clone().engine(setup.engine)
    }

    async fn restart(&mut self, Checkpoint { moment, pattern, soup }: Checkpoint) -> Result<(), EngineError> {
        let setup @ Setup { rule, topology, .. } = self.history.setup(moment.revision);
        let world = World { pattern, rule, topology, generation: moment.generation };
        let scene = Scene { document: Document::new(world), soup };
        if setup == self.setup() && !std::mem::replace(&mut self.is_adrift, true) {
            scene.restart(&mut self.runner).await?;
        } else {
            self.runner = scene.start(&self.options_for(setup)).await?;
        }
        (self.revision, self.departure, self.is_adrift) = (moment.revision, moment.generation, false);
        Ok(())
    }

    /// Whether a copy of the cells in `area` would leave room in the history.
    async fn can_keep(&mut self, area: Rect) -> Result<bool, EngineError> {
        let (room, planes) = (u128::from(self.history.budget / 2), self.runner.rule().planes());
        let fits = |population, bounds| Extent { population, bounds }.most_bytes(planes) <= room;
        let any_population = Population { total: u128::MAX, in_state_one: 0 };
        if fits(any_population, Some(area)) || self.runner.kind() == EngineKind::HashLife {
            return Ok(true);
        }
        let Extent { population, bounds } = self.runner.extent().await?;
        Ok(fits(population, bounds.and_then(|bounds| bounds.intersection(area))))
    }

    /// Keeps a copy of the cells, if there is room, so that going back need not replay the whole run.
    pub async fn checkpoint(&mut self) {
        if !self.is_adrift
            && self.can_keep(Rect::EVERYTHING).await == Ok(true)
            && let Ok(pattern) = self.runner.snapshot(Rect::EVERYTHING).await
        {
            self.history.add_checkpoint(self.now(), pattern);
        }
    }

    /// The extent, and its generation. A run does not wait for the GPU to count.
    async fn counted_extent(&mut self) -> Result<(u64, Extent), EngineError> {
        match self.is_running {
            true => self.runner.recent_extent().await,
            false => Ok((self.runner.generation(), self.runner.extent().await?)),
        }
    }

    pub async fn status(&mut self) -> Result<Status, EngineError> {
        let (now, (counted_at, extent)) = (self.now(), self.counted_extent().await?);
        let verdict = match self.forecast() {
            Forecast::Known { generation, sentence, .. } if *generation <= now.generation => Some(sentence.clone()),
            _ => None,
        };
        let will_edit = self.waiting.iter().any(|command| matches!(command, Command::Use(_)));
        Ok(Status {
            now,
            extent,
            counted_at,
            setup: self.setup(),
            engine: self.runner.kind(),
            kernel: self.runner.kernel(),
            is_running: self.is_running || self.waiting.iter().any(|command| matches!(command, Command::Run)),
            journey: (!self.is_running && self.has_work()).then_some(self.departure..self.target.generation),
            first_generation: self.history.first_generation(),
            can_undo: self.history.can_undo(self.destination()),
            can_redo: self.history.can_redo(),
            has_unsaved_edits: will_edit || self.destination().revision != self.saved,
            verdict,
        })
    }

    pub async fn frame(&mut self) -> Option<Frame> {
        self.runner.sample(self.viewport?).await.ok()
    }
}

#[cfg(test)]
mod tests;
