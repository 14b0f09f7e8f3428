//! Holds the bouts of a [`Tournament`] on the user's own field, one at a time, between submissions of real steps.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use web_time::Instant;

use super::field::Field;
use super::kernel::{Kernel, LANE_SWEEP, Tuning, likely_lanes};
use super::pipelines::{Pipelines, Stepper};
use super::sheet::Sheet;
use super::steppers::{Answer, Steppers};
use super::stream::Stream;
use super::tournament::{self, Entrant, Stopwatch, Tournament};
use super::tuning_cache::TuningCache;
use crate::base::Watch;
use crate::cells::Size;
use crate::device::{Gpu, GpuError};
use crate::engines::{EngineError, Seconds};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum KernelChoice {
    /// Time other kernels as a long run goes on.
    #[default]
    AsWorkRepays,
    /// Time as many as there is this much time for, before the first step, and no more afterwards.
    Fastest(Duration),
    Fixed(Kernel),
}

pub(super) struct Tuner {
    pipelines: Arc<Pipelines>,
    pub choice: KernelChoice,
    cache: Option<TuningCache>,
    candidates: Vec<Kernel>,
    /// The candidate that steps. It follows the champion, once that has been compiled.
    running: usize,
    /// One for each size of sheet that there has been. The last is for the present size.
    divisions: Vec<Division>,
    pub stepping_time: Duration,
    timing_time: Duration,
}

/// The tournament for sheets of about one size.
struct Division {
    size_class: u32,
    tournament: Tournament,
    cache: Option<TuningCache>,
    is_saved: bool,
}

impl Division {
    fn save(&mut self) {
        if let Some(cache) = self.cache.as_ref().filter(|_| !std::mem::replace(&mut self.is_saved, true)) {
            cache.write(self.size_class, self.tournament.standings());
        }
    }
}

impl Drop for Division {
    fn drop(&mut self) {
        self.save();
    }
}

/// Each class has four times the texels of the one before, from a field of 1024² up.
fn size_class(texels: Size) -> u32 {
    (texels.area().ilog2() / 2).max(6)
}

impl Tuner {
    pub fn new(pipelines: &Arc<Pipelines>, choice: KernelChoice, cache_folder: Option<PathBuf>) -> Self {
        let is_forced = Kernel::has_only_single(pipelines.rule);
        let choice = if is_forced { KernelChoice::Fixed(Kernel::SINGLE) } else { choice };
        let (candidates, cache_folder) = match choice {
            KernelChoice::Fixed(kernel) => (vec![kernel], None),
            _ => (Kernel::candidates(&pipelines.gpu, pipelines.rule), cache_folder),
        };
        let Pipelines { gpu, rule, border, .. } = &**pipelines;
        let cache = cache_folder.map(|folder| {
            let info = &gpu.info;
            let subject = (&info.name, info.vendor, info.device, info.backend, rule.to_string(), border);
            let program = (env!("CARGO_PKG_VERSION"), &candidates, candidates[0].wgsl(*rule, *border, false));
            TuningCache::new(folder, subject, (&info.driver, &info.driver_info, program))
        });
        Self {
            pipelines: Arc::clone(pipelines),
            choice,
            cache,
            candidates,
            running: 0,
            divisions: Vec::new(),
            stepping_time: Duration::ZERO,
            timing_time: Duration::ZERO,
        }
    }

    /// The kernel to step with, and its cut.
    pub fn tuning(&self) -> Tuning {
        match self.divisions.last().map(|division| division.tournament.champion()) {
            Some(Some(champion)) => Tuning { kernel: self.candidates[self.running], lanes: champion.lanes },
            Some(None) => Tuning { kernel: Kernel::SINGLE, lanes: 1 },
            None => Tuning { kernel: self.candidates[self.running], lanes: 1 },
        }
    }

    /// Turns to the tournament for a new field, whose first sheet has these texels.
    pub fn enter(&mut self, texels: Size) {
        let size_class = size_class(texels);
        let division = match self.divisions.iter().position(|division| division.size_class == size_class) {
            Some(known) => self.divisions.remove(known),
            None => self.new_division(texels),
        };
        if self.divisions.is_empty() {
            self.running = division.tournament.champion().map_or(0, |champion| champion.kernel);
        }
        self.divisions.push(division);
    }

    fn new_division(&self, texels: Size) -> Division {
        let is_software = self.pipelines.gpu.is_software();
        let cores = || std::thread::available_parallelism().map_or(1, usize::from) as u32;
        let lanes = if is_software { cores() * self.candidates[0].workgroup } else { likely_lanes(texels) };
        let is_swept = !is_software && !matches!(self.choice, KernelChoice::Fixed(_));
        let sweep = if is_swept { LANE_SWEEP.into() } else { vec![lanes] };
        let mut tournament = Tournament::new(self.candidates.len(), sweep, Entrant { kernel: self.running, lanes });
        let size_class = size_class(texels);
        if let Some(standings) = self.cache.as_ref().and_then(|cache| cache.read(size_class)) {
            tournament.resume(standings);
        }
        Division { size_class, tournament, cache: self.cache.clone(), is_saved: true }
    }

    /// Takes the kernels that have been refused out of the running.
    pub fn drop_refused(&mut self, steppers: &Steppers) {
        let Some(Division { tournament, .. }) = self.divisions.last_mut() else { return };
        for refused in (0..self.candidates.len()).filter(|&index| steppers.is_refused(self.candidates[index])) {
            tournament.refuse(refused);
        }
        if steppers.is_refused(self.candidates[self.running]) {
            self.running = tournament.champion().map_or(0, |champion| champion.kernel);
        }
    }

    /// Holds a bout if the run can afford one, or all of them if the fastest kernel is wanted. The cells stay as they
    /// are.
    pub async fn tune(
        &mut self,
        steppers: &mut Steppers,
        stream: &mut Stream,
        field: &mut Field,
        generation: u64,
        watch: &mut Watch<'_>,
    ) -> Result<(), EngineError> {
        if let KernelChoice::Fastest(allowed) = self.choice {
            let began = Instant::now();
            while began.elapsed() < allowed
                && watch.report(generation)
                && self.bout(steppers, stream, &mut field.sheets[0], generation, watch).await?
            {}
            self.choice = KernelChoice::Fastest(Duration::ZERO);
            return Ok(());
        }
        let [stepping, timing, compiling] =
            [self.stepping_time, self.timing_time + steppers.checking_time, steppers.compiling_time];
        if tournament::is_repaid(stepping.as_secs_f64(), timing.as_secs_f64(), compiling.as_secs_f64()) {
            self.bout(steppers, stream, &mut field.sheets[0], generation, watch).await?;
        }
        Ok(())
    }

    /// Returns whether there is more to do. While a kernel is being compiled, it does nothing.
    async fn bout(
        &mut self,
        steppers: &mut Steppers,
        stream: &mut Stream,
        sheet: &mut Sheet,
        generation: u64,
        watch: &mut Watch<'_>,
    ) -> Result<bool, EngineError> {
        self.drop_refused(steppers);
        let Some(division) = self.divisions.last_mut() else { return Ok(false) };
        let Some(champion) = division.tournament.champion() else { return Ok(false) };
        let stopwatch = Stopwatch::new(self.pipelines.gpu.round_trip.as_secs_f64());
        let contest = division.tournament.challenger().zip(stopwatch);
        if contest.is_none() && self.running == champion.kernel {
            division.save();
            return Ok(false);
        }
        let must_wait = matches!(self.choice, KernelChoice::Fastest(_));
        let mut ready = async |Entrant { kernel, .. }| {
            let kernel = self.candidates[kernel];
            let answer = match must_wait {
                true => steppers.wait_for(kernel, generation, watch).await?,
                false => steppers.ask_for(kernel, Duration::ZERO).await?,
            };
            Ok::<_, EngineError>(if let Answer::Ready(stepper) = answer { Some(stepper) } else { None })
        };
        let Some(defender) = ready(champion).await? else { return Ok(true) };
        self.running = champion.kernel;
        let Some((challenger, stopwatch)) = contest else { return Ok(false) };
        let Some(attacker) = ready(challenger).await? else { return Ok(true) };

        sheet.sleep.wake(stream);
        stream.finish().await?;
        let (began, mut times) = (Instant::now(), Vec::new());
        for (stepper, Entrant { lanes, .. }) in [(&defender, champion), (&attacker, challenger)] {
            if watch.report(generation) {
                sheet.cut_for(&self.pipelines.gpu, stream, Tuning { kernel: stepper.kernel, lanes });
                times.push(time(&self.pipelines.gpu, stream, sheet, stepper, stopwatch).await?);
            }
        }
        self.timing_time += began.elapsed();
        if let [champion_time, challenger_time] = times[..] {
            let (share, lanes) = (challenger_time / champion_time, challenger.lanes);
            log::debug!(
                "\"{}\" on {lanes} lanes takes {share:.2} of the time of \"{}\"",
                attacker.kernel,
                defender.kernel
            );
            division.tournament.record(challenger, champion_time, challenger_time);
            division.is_saved = false;
            self.running = division.tournament.standings().champion.kernel;
        }
        Ok(true)
    }
}

/// The time for a generation. Every dispatch reads the same texture, so the cells do not move on.
async fn time(
    gpu: &Gpu,
    stream: &mut Stream,
    sheet: &Sheet,
    stepper: &Stepper,
    mut stopwatch: Stopwatch,
) -> Result<Seconds, GpuError> {
    loop {
        let pass = stream.pass();
        pass.set_pipeline(&stepper.pipelines[0]);
        (0..stopwatch.dispatches).for_each(|_| sheet.step(gpu, pass, stepper.kernel));
        let submitted = stream.flush().map_or_else(Instant::now, |submission| submission.at);
        stream.finish().await?;
        if let Some(time) = stopwatch.read(submitted.elapsed().as_secs_f64()) {
            return Ok(time / f64::from(stepper.kernel.depth));
        }
    }
}
