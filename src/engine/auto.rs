//! Picks the engine by racing them. The leader does most of the work; now and then a rival takes over
//! for a trial, and keeps the lead if it was faster. No generation is computed twice.

use std::ops::ControlFlow;

use async_trait::async_trait;
use web_time::Instant;

use super::cpu::Cpu;
use super::laps::{self, Laps};
use super::{Digest, Edit, Engine, EngineError, EngineKind, Options, Setting, Watch};
use crate::geometry::Rect;
use crate::gpu::Frame;
use crate::pattern::{Extent, Pattern, Viewport};

type Seconds = f64;

/// No turn is shorter than this.
const SHORTEST_TURN: Seconds = 0.002;

/// Trials of a rival take at most this share of the whole run, as far as its length can be foreseen.
const TRIAL_SHARE: f64 = 0.08;

/// What a hand-over costs for each cell of the population, until one has been timed.
const HAND_OVER_PER_CELL: Seconds = 4e-9;

/// Opening a GPU and compiling its kernels.
const GPU_START: Seconds = 0.4;

/// A soup of this many cells is made on the GPU, if there is one.
const GPU_SIZED: u128 = 1 << 26;

/// Hopeful figures, to skip trials that cannot be won: a block's generation, and a GPU's cell update.
const CPU_BLOCK_TIME: Seconds = 5e-8;
const GPU_CELL_TIME: Seconds = 2e-14;

/// The trial that it takes to repay unpacking a tree into one block, and the memory that this costs.
const TRIAL_PER_BLOCK: Seconds = 2e-4;

/// On a long way, HashLife keeps the lead at this share of its rival's rate, because it is still speeding up.
const PROMISING: f64 = 0.2;

/// A pattern that spreads over more blocks than this starts on HashLife, unless it is dense.
const MANY_BLOCKS: u128 = 1024;

struct Contender {
    kind: EngineKind,
    /// The time that its lost trials have taken.
    wasted: Seconds,
    /// Its speed in its last trial, as a share of the leader's.
    last_showing: f64,
    /// It cannot hold the present cells.
    is_out: bool,
}

/// Work that the running engine has done since it was last judged.
#[derive(Clone, Copy, Default)]
struct Turn {
    generations: u64,
    time: Seconds,
}

impl Turn {
    fn rate(self) -> f64 {
        self.generations as f64 / self.time.max(1e-9)
    }
}

/// How large the pattern was when last seen.
#[derive(Default)]
struct Spread {
    /// In the field that a GPU would need.
    cells: u128,
    blocks: u128,
}

impl Spread {
    fn gives_a_chance(&self, rival: EngineKind, leader_rate: f64, trial: Seconds) -> bool {
        let blocks = self.blocks as f64;
        match rival {
            EngineKind::Gpu => self.cells as f64 * GPU_CELL_TIME * leader_rate < 1.0,
            EngineKind::Cpu => blocks * CPU_BLOCK_TIME * leader_rate < 1.0 && blocks * TRIAL_PER_BLOCK < trial,
            _ => true,
        }
    }
}

/// A rival is running.
struct Trial {
    leader: EngineKind,
    leader_rate: f64,
}

pub(super) struct Auto {
    setting: Setting,
    options: Options,
    engine: Box<dyn Engine>,
    /// HashLife keeps what it has learned between its turns.
    resting_hashlife: Option<Box<dyn Engine>>,
    contenders: Vec<Contender>,
    trial: Option<Trial>,
    turn: Turn,
    turn_length: Seconds,
    elapsed: Seconds,
    hand_over_time: Option<Seconds>,
    spread: Spread,
}

impl Auto {
    pub fn new(setting: Setting, options: Options) -> Self {
        let kinds = [EngineKind::Gpu, EngineKind::Cpu, EngineKind::HashLife];
        let able = kinds.into_iter().filter(|kind| kind.supports(setting.rule, setting.topology).is_ok());
        Self {
            setting,
            engine: Box::new(Cpu::new(setting, options.simd)),
            options,
            resting_hashlife: None,
            contenders: able.map(|kind| Contender { kind, wasted: 0.0, last_showing: 1.0, is_out: false }).collect(),
            trial: None,
            turn: Turn::default(),
            turn_length: SHORTEST_TURN,
            elapsed: 0.0,
            hand_over_time: None,
            spread: Spread::default(),
        }
    }

    fn contender(&mut self, kind: EngineKind) -> Option<&mut Contender> {
        self.contenders.iter_mut().find(|contender| contender.kind == kind)
    }

    /// A software adapter is slower than the `cpu` engine, so it is left out for good.
    async fn can_start(&mut self, kind: EngineKind) -> bool {
        if kind == EngineKind::Gpu && self.contender(kind).is_some() {
            self.options.gpu = self.options.open_gpu().await.ok().filter(|gpu| gpu.is_worth_using());
            self.contenders.retain(|contender| contender.kind != kind || self.options.gpu.is_some());
        }
        self.contender(kind).is_some()
    }

    /// An engine with no cells.
    async fn start(&mut self, kind: EngineKind) -> Option<Box<dyn Engine>> {
        match self.resting_hashlife.take_if(|_| kind == EngineKind::HashLife) {
            Some(hashlife) => Some(hashlife),
            None => super::start(kind, self.setting, &self.options).await.ok(),
        }
    }

    /// Moves `cells` to another engine. If it cannot take them, nothing changes.
    async fn hand_over(&mut self, kind: EngineKind, cells: &Pattern) -> bool {
        let mut next = self.start(kind).await;
        if let Some(engine) = &mut next
            && engine.load(cells, self.engine.generation()).await.is_ok()
        {
            log::debug!("generation {}: {} hands over to {kind}", engine.generation(), self.engine.kind());
            std::mem::swap(&mut self.engine, engine);
            engine.reset(0);
            self.resting_hashlife =
                next.filter(|old| old.kind() == EngineKind::HashLife).or(self.resting_hashlife.take());
            self.turn = Turn::default();
            return true;
        }
        self.contender(kind).into_iter().for_each(|contender| contender.is_out = true);
        false
    }

    /// Finds another engine after `error`, or returns it.
    async fn recover(&mut self, error: EngineError) -> Result<(), EngineError> {
        if !matches!(error, EngineError::OutOfMemory { .. } | EngineError::EdgeOfPlane | EngineError::Gpu(_)) {
            return Err(error);
        }
        self.trial = None;
        self.contender(self.engine.kind()).into_iter().for_each(|contender| contender.is_out = true);
        let Ok(cells) = self.engine.snapshot(Rect::EVERYTHING).await else { return Err(error) };
        for kind in [EngineKind::Cpu, EngineKind::HashLife] {
            if self.contender(kind).is_some_and(|contender| !contender.is_out) && self.hand_over(kind, &cells).await {
                self.resting_hashlife = None;
                return Ok(());
            }
        }
        Err(error)
    }

    /// Steps as far as `stop`, on the way to `target`.
    async fn race(&mut self, stop: u64, target: u64, watch: &mut Watch<'_>) -> Result<(), EngineError> {
        while self.generation() < stop {
            if self.turn.time >= self.turn_length {
                self.judge(target - self.generation()).await?;
            }
            let (began, first, mut was_stopped) = (Instant::now(), self.generation(), false);
            let time_left = self.turn_length - self.turn.time;
            // The leader ends its turn only when it has progress to show.
            let may_stop_idle = self.trial.is_some() || self.turn.generations > 0;
            let mut timed_watch = |generation: u64| {
                was_stopped = watch(generation).is_break();
                let overrun = began.elapsed().as_secs_f64() - time_left;
                let is_over = overrun >= 0.0 && (may_stop_idle || generation > first || overrun > 4.0 * time_left);
                if was_stopped || is_over { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            };
            let outcome = self.engine.advance_to(stop, &mut timed_watch).await;
            let time = began.elapsed().as_secs_f64();
            self.turn =
                Turn { generations: self.turn.generations + (self.generation() - first), time: self.turn.time + time };
            self.elapsed += time;
            match outcome {
                Err(error) => self.recover(error).await?,
                Ok(()) if was_stopped => break,
                Ok(()) => {}
            }
        }
        Ok(())
    }

    /// Ends a turn, and decides who has the next.
    async fn judge(&mut self, remaining: u64) -> Result<(), EngineError> {
        let turn = std::mem::take(&mut self.turn);
        match self.trial.take() {
            Some(Trial { leader, leader_rate }) => {
                let showing = turn.rate() / leader_rate;
                let hand_overs = 2.0 * self.hand_over_time.unwrap_or(0.0);
                log::debug!("{} ran at {showing:.3} times the rate of {leader}", self.engine.kind());
                let is_far = remaining as f64 / leader_rate > 20.0 * self.elapsed;
                let needed = if self.kind() == EngineKind::HashLife && is_far { PROMISING } else { 1.0 };
                if let Some(rival) = self.contender(self.engine.kind()).filter(|_| showing < needed) {
                    rival.wasted += turn.time * (1.0 - showing) + hand_overs;
                    rival.last_showing = showing;
                    let cells = self.engine.snapshot(Rect::EVERYTHING).await?;
                    self.hand_over(leader, &cells).await;
                }
            }
            None => self.consider_rivals(turn.rate(), remaining as f64 / turn.rate().max(1e-3)).await?,
        }
        if self.trial.is_none() {
            self.turn_length = (self.elapsed / 4.0).clamp(SHORTEST_TURN, 10.0);
        }
        Ok(())
    }

    async fn consider_rivals(&mut self, leader_rate: f64, time_left: Seconds) -> Result<(), EngineError> {
        let leader = self.engine.kind();
        for kind in [EngineKind::Gpu, EngineKind::Cpu, EngineKind::HashLife].into_iter().filter(|&kind| kind != leader)
        {
            let elapsed = self.elapsed;
            let Some(rival) = self.contender(kind).filter(|rival| !rival.is_out) else { continue };
            // HashLife starts slowly and may then leap, so it can have its share early, unless it was hopeless.
            let (share, advance) = match kind {
                _ if rival.last_showing < 0.02 => (TRIAL_SHARE / 4.0, 0.25),
                EngineKind::HashLife => (TRIAL_SHARE, 0.8),
                EngineKind::Gpu => (2.0 * TRIAL_SHARE, 4.0),
                _ => (TRIAL_SHARE, TRIAL_SHARE),
            };
            let length = (share * (elapsed + time_left)).min(advance * elapsed + SHORTEST_TURN) - rival.wasted;
            // A tree that is being learned is left in peace until the run has taken a while.
            let is_early = leader == EngineKind::HashLife && kind == EngineKind::Gpu && elapsed < 5.0 * GPU_START;
            let start_up = if kind == EngineKind::Gpu { GPU_START } else { 0.0 };
            if is_early
                || length
                    < SHORTEST_TURN.max(start_up).max(rival.wasted / 2.0).max(4.0 * self.hand_over_time.unwrap_or(0.0))
            {
                continue;
            }
            // Looking into HashLife's tree is dear, and a pattern that was too large seldom shrinks.
            if leader == EngineKind::HashLife && !self.spread.gives_a_chance(kind, leader_rate, length) {
                continue;
            }
            let began = Instant::now();
            let Extent { population, bounds: Some(bounds) } = self.engine.extent().await? else { break };
            if leader != EngineKind::HashLife && length < 4.0 * population.total as f64 * HAND_OVER_PER_CELL {
                continue;
            }
            let field = if self.setting.topology.is_plane() { bounds } else { self.setting.topology.area() };
            self.spread = Spread { cells: field.area(), blocks: 0 };
            if self.spread.gives_a_chance(kind, leader_rate, length) && self.can_start(kind).await {
                let cells = self.engine.snapshot(Rect::EVERYTHING).await?;
                self.spread.blocks = Cpu::blocks_for(&cells);
                if self.spread.gives_a_chance(kind, leader_rate, length) && self.hand_over(kind, &cells).await {
                    self.hand_over_time = Some((began.elapsed().as_secs_f64() - start_up).max(0.0));
                    (self.trial, self.turn_length) = (Some(Trial { leader, leader_rate }), length);
                    break;
                }
            }
            // Charging for the look keeps the next one from coming soon.
            self.contender(kind).into_iter().for_each(|rival| rival.wasted += length);
        }
        Ok(())
    }

    /// The engine that a large edit calls for at once.
    fn suited_to(&mut self, edit: &Edit) -> Option<EngineKind> {
        let (cells, blocks) = match edit {
            Edit::Clear(_) => return None,
            Edit::Soup(soup) => return (soup.area().area() >= self.gpu_sized()).then_some(EngineKind::Gpu),
            Edit::Blend(pattern, _) => (pattern.population(), Cpu::blocks_for(pattern)),
        };
        self.spread = Spread { cells: edit.area()?.area(), blocks };
        let is_dense = cells / blocks.max(1) > 1 << 13 && blocks < 1 << 16;
        (blocks > MANY_BLOCKS && !is_dense).then_some(EngineKind::HashLife)
    }

    /// With a GPU already open, there is no start-up to earn back.
    fn gpu_sized(&self) -> u128 {
        if self.options.gpu.is_some() { GPU_SIZED / 64 } else { GPU_SIZED }
    }
}

#[async_trait(?Send)]
impl Engine for Auto {
    fn kind(&self) -> EngineKind {
        self.engine.kind()
    }

    fn kernel(&self) -> String {
        self.engine.kernel()
    }

    fn generation(&self) -> u64 {
        self.engine.generation()
    }

    fn set_generation(&mut self, generation: u64) {
        self.engine.set_generation(generation);
    }

    fn reset(&mut self, generation: u64) {
        self.engine.reset(generation);
    }

    async fn advance_to(&mut self, target: u64, watch: &mut Watch<'_>) -> Result<(), EngineError> {
        let mut laps = Laps::default();
        while self.setting.topology.size().is_some() && target.saturating_sub(self.generation()) >= laps::FAR {
            let stop = self.generation() + laps::BETWEEN_LOOKS;
            self.race(stop, target, watch).await?;
            if self.generation() < stop {
                return Ok(());
            }
            if laps.look(&mut *self.engine, target).await? {
                break;
            }
        }
        self.race(target, target, watch).await
    }

    async fn apply(&mut self, edit: &Edit) -> Result<(), EngineError> {
        self.contenders.iter_mut().for_each(|contender| contender.is_out = false);
        if let Some(kind) = self.suited_to(edit).filter(|&kind| kind != self.kind())
            && self.can_start(kind).await
        {
            let cells = self.engine.snapshot(Rect::EVERYTHING).await?;
            self.trial = None;
            self.hand_over(kind, &cells).await;
        }
        let mut first_error = None;
        while let Err(error) = self.engine.apply(edit).await {
            let first = first_error.get_or_insert(error.clone()).clone();
            self.recover(error).await.map_err(|_| first)?;
        }
        Ok(())
    }

    async fn snapshot(&mut self, area: Rect) -> Result<Pattern, EngineError> {
        self.engine.snapshot(area).await
    }

    async fn extent(&mut self) -> Result<Extent, EngineError> {
        self.engine.extent().await
    }

    async fn digest(&mut self) -> Result<Option<Digest>, EngineError> {
        self.engine.digest().await
    }

    async fn sample(&mut self, viewport: Viewport) -> Result<Frame, EngineError> {
        self.engine.sample(viewport).await
    }
}
