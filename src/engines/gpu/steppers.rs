//! Compiles kernels when there is work to repay it, and lets none run before it has passed its checks.

use std::sync::Arc;
use std::time::Duration;

use hashbrown::HashMap;
use web_time::Instant;

use super::check;
use super::kernel::Kernel;
use super::pipelines::{Pipelines, Stepper};
use super::source::Utility;
use crate::base::job::{Job, wake_nobody};
use crate::base::{IS_WEB, Watch};
use crate::device::{Gpu, GpuError};
use crate::engines::EngineError;

/// The cell updates that repay compiling a kernel, for each generation of its depth.
const WORTH_COMPILING_ON_A_CARD: u128 = 2_000_000_000;
const WORTH_COMPILING_IN_SOFTWARE: u128 = 400_000_000;

/// While it waits for the compiler, the engine looks this often for a request to stop.
const BETWEEN_LOOKS: Duration = Duration::from_millis(10);

enum Build {
    Compiling(Job<(Result<Stepper, GpuError>, Duration)>),
    Checked { stepper: Stepper, with_sleep: bool },
    Refused,
}

/// What came of asking for a kernel.
pub(super) enum Answer {
    Ready(Stepper),
    NotYet,
    /// It does not compile, or it gives wrong cells.
    Refused,
}

pub(super) struct Steppers {
    pipelines: Arc<Pipelines>,
    builds: HashMap<Kernel, Build>,
    _utilities: Vec<Job<()>>,
    /// Whether the field skips sleeping tiles, so that kernels have to be checked for that too.
    pub will_sleep: bool,
    /// The cell updates done by a shallow kernel for want of a deeper one, since the last was compiled.
    shallow_updates: u128,
    /// Spent beside the stepping.
    pub compiling_time: Duration,
    /// Spent in its place: waiting for the compiler, and checking.
    pub waiting_time: Duration,
    pub checking_time: Duration,
}

/// An OpenGL context serves one thread at a time.
fn can_compile_aside(gpu: &Gpu) -> bool {
    !IS_WEB && gpu.info.backend != wgpu::Backend::Gl
}

/// A kernel, and then shallower ones of the same shape for the generations left over.
fn depths_of(kernel: Kernel) -> impl Iterator<Item = Kernel> {
    let shallower =
        |kernel: &Kernel| (kernel.depth > 2).then(|| Kernel { depth: (kernel.depth / 8 * 2).max(2), ..*kernel });
    std::iter::successors(Some(kernel).filter(|&kernel| kernel != Kernel::SINGLE), shallower)
}

impl Steppers {
    pub fn new(pipelines: &Arc<Pipelines>) -> Self {
        // A card's compiler is slow when its cache is cold. Started together, the other shaders take the time of one,
        // and none is left to hold up a stop.
        let (gpu, mut utilities) = (&pipelines.gpu, Vec::new());
        let is_likely = |utility: &Utility| gpu.has_window || !matches!(utility, Utility::Count | Utility::Finish);
        for utility in
            Utility::ALL.into_iter().filter(is_likely).filter(|_| can_compile_aside(gpu) && !gpu.is_software())
        {
            let pipelines = Arc::clone(pipelines);
            let compile = async move |_| {
                pipelines.utility(utility);
                Ok(())
            };
            utilities.push(Job::start(wake_nobody(), compile).joined_on_drop());
        }
        Self {
            pipelines: Arc::clone(pipelines),
            builds: HashMap::new(),
            _utilities: utilities,
            will_sleep: false,
            shallow_updates: 0,
            compiling_time: Duration::ZERO,
            waiting_time: Duration::ZERO,
            checking_time: Duration::ZERO,
        }
    }

    pub fn is_refused(&self, kernel: Kernel) -> bool {
        matches!(self.builds.get(&kernel), Some(Build::Refused))
    }

    fn is_checked(&self, kernel: Kernel) -> bool {
        matches!(self.builds.get(&kernel), Some(Build::Checked { .. }))
    }

    /// Starts compiling `kernel` if need be, and checks it if that ends within `timeout`.
    pub async fn ask_for(&mut self, kernel: Kernel, timeout: Duration) -> Result<Answer, EngineError> {
        let began = Instant::now();
        if !self.builds.contains_key(&kernel) {
            let pipelines = Arc::clone(&self.pipelines);
            let compile = async move |_| {
                let began = Instant::now();
                Ok((pipelines.compile(kernel).await, began.elapsed()))
            };
            self.builds.insert(kernel, Build::Compiling(Job::start(wake_nobody(), compile).joined_on_drop()));
            self.shallow_updates = 0;
        }
        let with_sleep = self.will_sleep && kernel != Kernel::SINGLE;
        let timeout = can_compile_aside(&self.pipelines.gpu).then_some(timeout);
        let compiled = match self.builds.get_mut(&kernel) {
            Some(Build::Compiling(compiling)) => {
                let outcome = compiling.wait(timeout).await;
                self.waiting_time += began.elapsed();
                let Some(outcome) = outcome else { return Ok(Answer::NotYet) };
                let (compiled, time) = outcome.unwrap_or_else(|panic| (Err(GpuError::failed(panic)), Duration::ZERO));
                self.compiling_time += time;
                compiled
            }
            Some(Build::Checked { stepper, with_sleep: false }) if with_sleep => Ok(stepper.clone()),
            Some(Build::Checked { stepper, .. }) => return Ok(Answer::Ready(stepper.clone())),
            _ => return Ok(Answer::Refused),
        };
        // If the check cannot be made, as for want of memory, the kernel is not to blame, and may be asked for again.
        self.builds.remove(&kernel);
        self.pipelines.gpu.check()?;
        let began = Instant::now();
        let checked = match compiled {
            Ok(stepper) if check::passes(&self.pipelines, &stepper, with_sleep).await? => Ok(stepper),
            Ok(_) => Err(GpuError::WrongResult(kernel.to_string())),
            Err(error) => Err(error),
        };
        self.checking_time += began.elapsed();
        log::debug!("checked \"{kernel}\" in {:?}", began.elapsed());
        let (build, answer) = match checked {
            Ok(stepper) => (Build::Checked { stepper: stepper.clone(), with_sleep }, Answer::Ready(stepper)),
            Err(error) => {
                log::warn!("not using the kernel \"{kernel}\": {error}");
                (Build::Refused, Answer::Refused)
            }
        };
        self.builds.insert(kernel, build);
        Ok(answer)
    }

    /// The answer is [`Answer::NotYet`] only if `watch` is over. It is told that the engine is still at `generation`.
    pub async fn wait_for(
        &mut self,
        kernel: Kernel,
        generation: u64,
        watch: &mut Watch<'_>,
    ) -> Result<Answer, EngineError> {
        loop {
            match self.ask_for(kernel, BETWEEN_LOOKS).await? {
                Answer::NotYet if watch.report(generation) => {}
                answer => return Ok(answer),
            }
        }
    }

    /// The deepest form of `best` for the next of `generations` on so many `cells`, or the one-generation kernel.
    /// It waits for the compiler only if there is nothing to step with meanwhile, or if the request `requires_best`.
    pub async fn choose(
        &mut self,
        KernelRequest { best, requires_best, generations, cells }: KernelRequest,
        generation: u64,
        watch: &mut Watch<'_>,
    ) -> Result<Answer, EngineError> {
        let worth =
            if self.pipelines.gpu.is_software() { WORTH_COMPILING_IN_SOFTWARE } else { WORTH_COMPILING_ON_A_CARD };
        let updates = cells.saturating_mul(generations.into()).saturating_add(self.shallow_updates);
        let mut has_asked = false;
        for kernel in depths_of(best).filter(|kernel| u64::from(kernel.depth) <= generations) {
            if self.is_refused(kernel) {
                continue;
            }
            let is_required = requires_best && kernel == best;
            let is_repaid = !has_asked && updates >= worth * u128::from(kernel.depth);
            if !(is_required || is_repaid || self.builds.contains_key(&kernel)) {
                continue;
            }
            let has_stand_in = depths_of(kernel).skip(1).chain([Kernel::SINGLE]).any(|other| self.is_checked(other));
            if is_required || !has_stand_in {
                return self.wait_for(kernel, generation, watch).await;
            }
            match self.ask_for(kernel, Duration::ZERO).await? {
                Answer::NotYet => has_asked = true,
                answer => return Ok(answer),
            }
        }
        self.wait_for(Kernel::SINGLE, generation, watch).await
    }

    /// Notes that `used` has stepped `generations` towards a request.
    pub fn count_steps(&mut self, request: KernelRequest, used: Kernel, generations: u64) {
        if depths_of(request.best)
            .any(|kernel| kernel.depth > used.depth && u64::from(kernel.depth) <= request.generations)
        {
            self.shallow_updates =
                self.shallow_updates.saturating_add(request.cells.saturating_mul(generations.into()));
        }
    }
}

/// Some stepping that a kernel is wanted for.
#[derive(Clone, Copy)]
pub(super) struct KernelRequest {
    /// The tuner's choice. A shallower form of it may stand in while it is being compiled.
    pub best: Kernel,
    /// No other kernel may stand in, as in a benchmark.
    pub requires_best: bool,
    pub generations: u64,
    pub cells: u128,
}
