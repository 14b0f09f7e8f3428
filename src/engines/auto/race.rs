//! Which engine gets the next time slice, and how long that is.
//!
//! The caller steps the running engine, and gives each timing to [`Race::record`]. When the slice has no time left,
//! [`Race::end_slice`] says what is to follow. If that is an offer, the caller answers it with [`Race::begin_trial`] or
//! [`Race::decline`].

use super::Footprint;
use crate::engines::{EngineKind, Seconds};

/// No slice is shorter than this. A GPU's is longer, because its queue takes some milliseconds to fill and to drain.
const MIN_SLICE: Seconds = 0.0004;
const MIN_GPU_SLICE: Seconds = 0.1;

/// The leader's slice is this share of the run so far, up to the maximum.
const SLICE_SHARE: f64 = 0.25;
const MAX_SLICE: Seconds = 10.0;

/// A rival's budget for trials is this share of the whole run, as estimated from the leader's rate. A GPU gets twice that.
pub(super) const TRIAL_SHARE: f64 = 0.08;

/// A rival whose rate was less than this share of the leader's gets a smaller budget.
const FAR_BEHIND: f64 = 0.02;

/// A trial is at least this many times as long as handing the cells over.
const MIN_TRIAL_PER_HAND_OVER: f64 = 4.0;

/// What a hand-over is taken to cost for each live cell or, if that comes to less, for each cell of the field.
const HAND_OVER_PER_LIVE_CELL: Seconds = 4e-9;
const HAND_OVER_PER_CELL: Seconds = 2e-10;

/// About how long it takes to open a GPU and to compile its kernels.
const GPU_START_UP: Seconds = 0.4;

/// HashLife is slow until its cache has filled, so while it leads, no GPU trial starts this early in a run.
const HASHLIFE_WARM_UP: Seconds = 2.0;

/// Where either engine is the GPU, a rival has to be this much faster to take the lead. Two engines of about the same
/// speed then do not keep swapping.
const GPU_MARGIN: f64 = 1.1;

/// A trial that misses that margin may have wasted no time at all. It is charged at least this share of its length, so
/// that such trials also become rare.
const MIN_GPU_TRIAL_CHARGE: f64 = 0.5;

/// Lower bounds, to rule out trials that cannot be won: one generation of a sparse block on one core, and one cell
/// update on a GPU.
const MIN_CPU_BLOCK_TIME: Seconds = 4e-7;
const MIN_GPU_CELL_TIME: Seconds = 2e-14;

/// The `cpu` engine's trial must last this long for each block, to be worth the time and memory of filling the blocks.
const MIN_TRIAL_PER_BLOCK: Seconds = 5e-5;

/// HashLife speeds up as its cache fills, so its measured rate understates it while it has far to go. That rate is
/// therefore multiplied by an expected speed-up, ∛((done + remaining) / done) in generations, but at most this. On a
/// pattern where it never speeds up, that makes the run at most 15% longer.
const MAX_EXPECTED_SPEED_UP: f64 = 16.0;

/// HashLife takes ever longer steps, and a step that is cut short has no generations to show. So its slice may overrun
/// to finish a step, by this multiple of the trial's length or, while it leads, of the whole run so far.
const HASHLIFE_OVERRUN: f64 = 3.0;

/// For that purpose the run so far counts as at least this long, because the first step of a huge pattern is slow.
const FIRST_HASHLIFE_STEP: Seconds = 0.5;

struct Contender {
    kind: EngineKind,
    /// What has been charged to its budget for trials.
    wasted: Seconds,
    /// Its rate in the last trial that it lost, over the leader's.
    relative_rate: f64,
    /// It cannot hold the present cells, and gets no trial until they are edited.
    is_suspended: bool,
}

/// What the running engine has done in the present slice.
#[derive(Clone, Copy, Default)]
struct TimeSlice {
    generations: u64,
    time: Seconds,
}

impl TimeSlice {
    /// In generations a second.
    fn rate(self) -> f64 {
        self.generations as f64 / self.time.max(1e-9)
    }
}

/// A trial that a rival could have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Offer {
    pub rival: EngineKind,
    length: Seconds,
    leader: EngineKind,
    /// The rate to beat. HashLife's includes its expected speed-up.
    leader_rate: f64,
}

/// What follows a slice.
#[derive(Debug, PartialEq)]
pub(crate) enum Decision {
    /// The rival has lost its trial, and the cells go back to this engine.
    HandBack(EngineKind),
    /// The running engine leads. It goes on, unless the caller begins one of these trials.
    Offers(Vec<Offer>),
}

pub(crate) struct Race {
    contenders: Vec<Contender>,
    /// The trial that is under way.
    trial: Option<Offer>,
    slice: TimeSlice,
    slice_length: Seconds,
    /// All the time spent stepping, without the time spent compiling.
    elapsed: Seconds,
    /// The generations that HashLife has stepped since the last edit.
    hashlife_generations: u64,
    /// How long HashLife has run since it last lost a trial or the lead.
    hashlife_time: Seconds,
    /// The `cpu` engine's rate in its last slice. It changes slowly, so it tells whether another trial could be won.
    cpu_rate: Option<f64>,
    /// How long the last hand-over for a trial took.
    hand_over_time: Seconds,
    is_gpu_warm: bool,
    footprint: Footprint,
}

fn min_slice(kind: EngineKind) -> Seconds {
    if kind == EngineKind::Gpu { MIN_GPU_SLICE } else { MIN_SLICE }
}

impl Race {
    /// Trials are offered in the order of `kinds`.
    pub fn new(kinds: impl Iterator<Item = EngineKind>) -> Self {
        let contender = |kind| Contender { kind, wasted: 0.0, relative_rate: 1.0, is_suspended: false };
        Self {
            contenders: kinds.map(contender).collect(),
            trial: None,
            slice: TimeSlice::default(),
            slice_length: MIN_SLICE,
            elapsed: 0.0,
            hashlife_generations: 0,
            hashlife_time: 0.0,
            cpu_rate: None,
            hand_over_time: 0.0,
            is_gpu_warm: false,
            footprint: Footprint::default(),
        }
    }

    fn update_contender(&mut self, kind: EngineKind, change: impl FnOnce(&mut Contender)) {
        if let Some(contender) = self.contenders.iter_mut().find(|contender| contender.kind == kind) {
            change(contender);
        }
    }

    /// Whether an engine may be given the cells.
    pub fn is_eligible(&self, kind: EngineKind) -> bool {
        self.contenders.iter().any(|contender| contender.kind == kind && !contender.is_suspended)
    }

    /// Leaves an engine out until the cells are edited.
    pub fn suspend(&mut self, kind: EngineKind) {
        self.update_contender(kind, |contender| contender.is_suspended = true);
    }

    /// Leaves an engine out for good.
    pub fn withdraw(&mut self, kind: EngineKind) {
        self.contenders.retain(|contender| contender.kind != kind);
    }

    /// The cells have been edited, so what was learnt of them no longer holds.
    pub fn note_edit(&mut self) {
        (self.hashlife_generations, self.cpu_rate) = (0, None);
        self.contenders.iter_mut().for_each(|contender| contender.is_suspended = false);
    }

    /// The cells have moved to another engine, which begins a slice of its own.
    pub fn note_hand_over(&mut self) {
        (self.trial, self.slice) = (None, TimeSlice::default());
    }

    /// The GPU is to be opened again, and will have to compile its kernels again.
    pub fn note_lost_gpu(&mut self) {
        self.is_gpu_warm = false;
    }

    /// Takes the pattern's latest size.
    pub fn set_footprint(&mut self, footprint: Footprint) {
        self.footprint = footprint;
    }

    /// Whether the GPU has stepped, so that its kernels are compiled and a trial has no start-up time to earn back.
    pub fn is_gpu_warm(&self) -> bool {
        self.is_gpu_warm
    }

    /// No slice will end.
    #[cfg(test)]
    pub fn hold_slice(&mut self) {
        self.slice_length = Seconds::INFINITY;
    }

    pub fn is_on_trial(&self) -> bool {
        self.trial.is_some()
    }

    pub fn time_left_in_slice(&self, running: EngineKind) -> Seconds {
        self.slice_length.max(min_slice(running)) - self.slice.time
    }

    /// How much longer than that the engine may take, while it is in the middle of a step.
    pub fn allowed_overrun(&self, running: EngineKind) -> Seconds {
        match running {
            EngineKind::HashLife if self.is_on_trial() => HASHLIFE_OVERRUN * self.slice_length,
            EngineKind::HashLife => HASHLIFE_OVERRUN * self.elapsed.max(FIRST_HASHLIFE_STEP),
            // A slice that has not finished one generation measures nothing.
            _ if !self.is_on_trial() && self.slice.generations == 0 => 4.0 * self.time_left_in_slice(running),
            _ => 0.0,
        }
    }

    /// Adds a timing to the present slice.
    pub fn record(&mut self, running: EngineKind, generations: u64, time: Seconds) {
        self.slice = TimeSlice { generations: self.slice.generations + generations, time: self.slice.time + time };
        self.elapsed += time;
        self.is_gpu_warm |= running == EngineKind::Gpu && generations > 0;
    }

    /// Ends the slice of `running`, with `remaining` generations still to go.
    pub fn end_slice(&mut self, running: EngineKind, remaining: u64) -> Decision {
        let slice = std::mem::take(&mut self.slice);
        self.slice_length = (SLICE_SHARE * self.elapsed).min(MAX_SLICE);
        let mut rate = slice.rate();
        if running == EngineKind::HashLife {
            self.hashlife_generations = self.hashlife_generations.saturating_add(slice.generations);
            self.hashlife_time += slice.time;
            let whole_over_done = 1.0 + remaining as f64 / self.hashlife_generations.max(1) as f64;
            rate *= whole_over_done.cbrt().min(MAX_EXPECTED_SPEED_UP);
        } else if running == EngineKind::Cpu && slice.time < self.elapsed {
            // The first slice of a run is left out, because starting up makes it slow.
            self.cpu_rate = Some(rate);
        }
        if let Some(trial) = self.trial.take() {
            return self.judge(trial, slice, rate);
        }
        let time_left = remaining as f64 / rate.max(1e-3);
        let rivals = self.contenders.iter().filter(|rival| rival.kind != running && !rival.is_suspended);
        Decision::Offers(rivals.filter_map(|rival| self.offer(rival, running, rate, time_left)).collect())
    }

    /// Decides a trial, and charges the loser. `rate` includes any expected speed-up, and `slice` does not.
    fn judge(&mut self, Offer { rival, leader, leader_rate, .. }: Offer, slice: TimeSlice, rate: f64) -> Decision {
        let relative_rate = rate / leader_rate;
        log::debug!("{rival} showed {relative_rate:.3} times the rate of {leader}");
        let involves_gpu = [rival, leader].contains(&EngineKind::Gpu);
        let (margin, min_charge) = if involves_gpu { (GPU_MARGIN, MIN_GPU_TRIAL_CHARGE) } else { (1.0, 0.0) };
        if relative_rate < margin {
            // What the leader would have saved, had it done those generations itself.
            let wasted = slice.time * (1.0 - slice.rate() / leader_rate).max(min_charge) + 2.0 * self.hand_over_time;
            self.update_contender(rival, |loser| {
                (loser.wasted, loser.relative_rate) = (loser.wasted + wasted, relative_rate)
            });
            if rival == EngineKind::HashLife {
                self.hashlife_time = 0.0;
            }
            return Decision::HandBack(leader);
        }
        if leader == EngineKind::HashLife {
            // It led on a speed-up that did not come, so all its time counts as a lost trial.
            let wasted = std::mem::take(&mut self.hashlife_time);
            self.update_contender(leader, |hashlife| hashlife.wasted += wasted);
        }
        Decision::Offers(Vec::new())
    }

    /// The trial that `rival` can afford, if that is long enough to tell anything.
    fn offer(&self, rival: &Contender, leader: EngineKind, leader_rate: f64, time_left: Seconds) -> Option<Offer> {
        // The budget has two limits: a share of the whole run, and a multiple of the run so far. The second keeps a bad
        // estimate of the whole from costing much. It is loose for HashLife, which starts slowly and may then leap
        // ahead, and for a GPU, which has its start-up to cover.
        let (of_whole, of_elapsed) = match rival.kind {
            _ if rival.relative_rate < FAR_BEHIND => (TRIAL_SHARE / 4.0, 0.25),
            EngineKind::HashLife => (TRIAL_SHARE, 0.8),
            EngineKind::Gpu => (2.0 * TRIAL_SHARE, 4.0),
            _ if leader == EngineKind::HashLife => (TRIAL_SHARE, 0.25),
            _ => (TRIAL_SHARE, TRIAL_SHARE),
        };
        let budget = (of_whole * (self.elapsed + time_left)).min(of_elapsed * self.elapsed + MIN_SLICE);
        let offer = Offer { rival: rival.kind, length: budget - rival.wasted, leader, leader_rate };
        // A trial lasts at least half the time that the rival has been charged, so trials grow longer and rarer.
        let is_gpu = rival.kind == EngineKind::Gpu;
        let min_length = if is_gpu && !self.is_gpu_warm { GPU_START_UP } else { min_slice(rival.kind) }
            .max(rival.wasted / 2.0)
            .max(MIN_TRIAL_PER_HAND_OVER * self.hand_over_time);
        // Every offer makes the caller measure the pattern, which is slow while HashLife has it. So an offer is then
        // dropped if the last footprint rules it out, and a GPU's is also dropped while HashLife is warming up.
        let is_barred =
            leader == EngineKind::HashLife && (is_gpu && self.elapsed < HASHLIFE_WARM_UP || !self.could_win(offer));
        (offer.length >= min_length && !is_barred).then_some(offer)
    }

    /// Whether the trial is long enough to be worth moving so many live cells for, with the latest footprint. Those say
    /// nothing of the cost when HashLife leads, since its copy shares the tiles that repeat.
    pub fn repays_moving(&self, offer: Offer, population: u128) -> bool {
        let cost = (population as f64 * HAND_OVER_PER_LIVE_CELL).min(self.footprint.cells as f64 * HAND_OVER_PER_CELL);
        offer.leader == EngineKind::HashLife || offer.length >= MIN_TRIAL_PER_HAND_OVER * cost
    }

    /// Whether the rival, at its very best, could beat the leader on a pattern with the latest footprint.
    pub fn could_win(&self, Offer { rival, length, leader, leader_rate }: Offer) -> bool {
        let (blocks, threads) = (self.footprint.blocks as f64, self.footprint.threads as f64);
        let beats_leader = |generation_time: Seconds| generation_time * leader_rate < 1.0;
        let was_slower = leader == EngineKind::HashLife && self.cpu_rate.is_some_and(|rate| rate < leader_rate);
        match rival {
            EngineKind::Gpu => beats_leader(self.footprint.cells as f64 * MIN_GPU_CELL_TIME),
            EngineKind::Cpu if was_slower => false,
            EngineKind::Cpu if blocks > 0.0 => {
                beats_leader(blocks / threads.min(blocks) * MIN_CPU_BLOCK_TIME) && blocks * MIN_TRIAL_PER_BLOCK < length
            }
            _ => true,
        }
    }

    /// The caller has measured the pattern, and does not hold the trial. The rival is charged for the whole of it, so
    /// that the pattern is not soon measured again.
    pub fn decline(&mut self, offer: Offer) {
        self.update_contender(offer.rival, |rival| rival.wasted += offer.length);
    }

    /// The rival now has the cells. `hand_over_time` leaves out opening a GPU and compiling for it, which happen once.
    pub fn begin_trial(&mut self, offer: Offer, hand_over_time: Seconds) {
        (self.trial, self.slice_length, self.hand_over_time) = (Some(offer), offer.length, hand_over_time);
    }
}
