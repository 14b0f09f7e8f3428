//! Runs the editor beside the window, so that no amount of stepping holds the window up.
//!
//! A run is paced by the window's redraws: a step begins only when the picture of the last has been taken.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use web_time::Instant;

use super::host::{self, Notify, SLICE, Wake};
use super::jobs::{AtEnd, Job};
use super::study;
use crate::editor::{Command, Editor, Forecast, Reply, Status};
use crate::gpu::Frame;
use crate::logged::Logged;

/// A software adapter draws on the cores that step, so a long step that nobody touches shows fewer pictures.
const SOFTWARE_SLICE: Duration = Duration::from_millis(400);

/// Between checkpoints there is at least this much stepping, and this many times the cost of the last one.
const LEAST_BETWEEN_CHECKPOINTS: Duration = Duration::from_millis(500);
const CHECKPOINT_RATIO: u32 = 40;

/// A GPU's steps are queued and not waited for, so each counts towards a checkpoint as at least this long.
const LEAST_GPU_STEP: Duration = Duration::from_millis(2);

/// A step that has taken this long shows its progress, and answers the user with a picture from part of the way.
const LONG_STEP: Duration = Duration::from_millis(400);

/// What has happened since the window last looked.
#[derive(Default)]
pub(super) struct News {
    pub status: Option<Status>,
    pub frame: Option<Frame>,
    pub replies: Vec<Reply>,
    /// How many commands the status takes account of.
    pub commands_done: u64,
    /// The generation that a long step has got to, ahead of the picture.
    pub within_step: Option<u64>,
    /// The editor has panicked, and no more news will come.
    pub has_failed: bool,
    /// A run waits for the window to take this news.
    holds_up_the_run: bool,
}

#[derive(Default)]
struct Shared {
    inbox: Mutex<VecDeque<Command>>,
    news: Mutex<News>,
    notify: Notify,
    /// A command is waiting that should cut a slice short.
    is_wanted: AtomicBool,
    has_quit: AtomicBool,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) struct Worker {
    pub commands_sent: u64,
    shared: Arc<Shared>,
    task: Option<host::Task>,
}

impl Worker {
    /// `wake` is called when there is news.
    pub fn spawn(editor: Editor, frame_time: Duration, wake: Wake) -> Self {
        let shared = Arc::<Shared>::default();
        let work = Work {
            editor,
            shared: Arc::clone(&shared),
            wake,
            frame_time,
            forecast: None,
            commands_done: 0,
            next_frame: Instant::now(),
            frames_to_wait: 0,
            step_began: Instant::now(),
            owes_news: false,
            picture_time: Duration::ZERO,
            until_checkpoint: 2 * LEAST_BETWEEN_CHECKPOINTS,
        };
        Self { commands_sent: 0, shared, task: Some(host::spawn(|| work.run())) }
    }

    pub fn send(&mut self, command: Command) {
        let is_urgent = !matches!(command, Command::Look(_) | Command::Select(_) | Command::Preview(_));
        self.commands_sent += 1;
        lock(&self.shared.inbox).push_back(command);
        self.shared.is_wanted.fetch_or(is_urgent, Ordering::SeqCst);
        self.shared.notify.send();
    }

    /// To be called once for each redraw.
    pub fn take_news(&self) -> News {
        let news = std::mem::take(&mut *lock(&self.shared.news));
        if news.holds_up_the_run {
            self.shared.notify.send();
        }
        news
    }
}

impl Drop for Worker {
    /// A driver can crash if the process ends while another thread is inside it.
    fn drop(&mut self) {
        self.shared.has_quit.store(true, Ordering::SeqCst);
        self.send(Command::Stop);
        self.task.take().into_iter().for_each(host::Task::join);
    }
}

struct Work {
    editor: Editor,
    shared: Arc<Shared>,
    wake: Wake,
    frame_time: Duration,
    forecast: Option<Job<Forecast>>,
    commands_done: u64,
    /// Some displays never make a redraw wait, so a run does not count frames faster than the monitor shows them.
    next_frame: Instant,
    /// In slow motion, the frames until the next step.
    frames_to_wait: u32,
    step_began: Instant,
    /// Something has changed that the window has not been told of.
    owes_news: bool,
    picture_time: Duration,
    until_checkpoint: Duration,
}

impl Work {
    async fn run(mut self) {
        let (shared, wake) = (Arc::clone(&self.shared), self.wake.clone());
        let _on_panic = AtEnd(move || {
            if std::thread::panicking() {
                lock(&shared.news).has_failed = true;
                wake();
            }
        });
        while !self.shared.has_quit.load(Ordering::SeqCst) {
            let patience = match self.is_ready_for_a_frame() {
                _ if self.editor.has_work() => Some(Duration::ZERO),
                true => Some(self.next_frame.saturating_duration_since(Instant::now())),
                false => None,
            };
            self.shared.notify.wait(patience).await;
            self.owes_news |= self.obey_commands().await;
            self.count_frame();
            let has_worked = self.work().await;
            if !self.editor.is_within_step() {
                if has_worked || self.owes_news {
                    self.publish(has_worked).await;
                }
            } else if self.step_began.elapsed() > LONG_STEP {
                if self.owes_news {
                    self.publish(false).await;
                }
                self.tell(|news| news.within_step = Some(self.editor.now().generation));
            }
            if let Some(specimen) = self.editor.take_forecast_request().await {
                let shared = Arc::clone(&self.shared);
                #[cfg_attr(
                    target_arch = "wasm32",
                    expect(clippy::arc_with_non_send_sync, reason = "a page has one thread")
                )]
                let wake = Arc::new(move || shared.notify.send());
                let resources = study::Resources::of(self.editor.options());
                let forecast = async |token| Ok(study::forecast(specimen, resources, token).await);
                self.forecast = Some(Job::start(wake, forecast));
            }
        }
    }

    /// Returns whether there were any.
    async fn obey_commands(&mut self) -> bool {
        self.shared.is_wanted.store(false, Ordering::SeqCst);
        let commands = std::mem::take(&mut *lock(&self.shared.inbox));
        self.commands_done += commands.len() as u64;
        let forecast = self.forecast.as_mut().and_then(Job::take_outcome);
        let forecast = forecast.map(|outcome| Command::Foresee(outcome.unwrap_or(Forecast::Unknown(u64::MAX))));
        self.forecast.take_if(|_| forecast.is_some());
        let has_any = forecast.is_some() || !commands.is_empty();
        for command in forecast.into_iter().chain(commands) {
            if matches!(command, Command::Run | Command::SetPace(_)) {
                self.frames_to_wait = 0;
            }
            self.editor.obey(command).await;
        }
        has_any
    }

    fn is_ready_for_a_frame(&self) -> bool {
        self.editor.running_at().is_some() && !self.editor.has_work() && !lock(&self.shared.news).holds_up_the_run
    }

    /// If the window has drawn a frame since the last call, begins the run's next step, or asks for another frame.
    fn count_frame(&mut self) {
        let now = Instant::now();
        let is_due = now >= self.next_frame && self.is_ready_for_a_frame();
        let Some(pace) = self.editor.running_at().filter(|_| is_due) else { return };
        self.next_frame = (self.next_frame + self.frame_time).max(now);
        self.frames_to_wait = self.frames_to_wait.saturating_sub(1);
        if self.frames_to_wait == 0 {
            self.editor.begin_step();
            (self.frames_to_wait, self.step_began) = (pace.frames(), now);
        }
        if !self.editor.has_work() {
            self.tell(|news| news.holds_up_the_run = true);
        }
    }

    /// Does one slice of work, if there is any.
    async fn work(&mut self) -> bool {
        let began = Instant::now();
        if !self.editor.has_work() {
            return false;
        }
        let (slice, Shared { is_wanted, inbox, .. }) = (SLICE.max(4 * self.picture_time), &*self.shared);
        let is_unhurried = self.editor.draws_in_software() && (!crate::platform::IS_WEB || self.editor.is_on_gpu());
        // A stream of commands, as from a drag, must not keep the engine from ever starting.
        let time_allowed = || match is_wanted.load(Ordering::SeqCst) {
            true => SLICE / 8,
            false if is_unhurried && lock(inbox).is_empty() => slice.max(SOFTWARE_SLICE),
            false => slice,
        };
        self.editor.work(|| began.elapsed() < time_allowed()).await;
        let least = if self.editor.is_on_gpu() { LEAST_GPU_STEP } else { Duration::ZERO };
        self.until_checkpoint = self.until_checkpoint.saturating_sub(began.elapsed().max(least));
        if self.until_checkpoint.is_zero() && !is_wanted.load(Ordering::SeqCst) {
            let began = Instant::now();
            self.editor.checkpoint().await;
            self.until_checkpoint = LEAST_BETWEEN_CHECKPOINTS.max(CHECKPOINT_RATIO * began.elapsed());
        }
        true
    }

    /// A picture that `has_moved_on` is never replaced by a later step's before the window has taken it.
    async fn publish(&mut self, has_moved_on: bool) {
        let began = Instant::now();
        let (status, frame) = (self.editor.status().await.or_log("count the cells"), self.editor.frame().await);
        (self.picture_time, self.owes_news) = (began.elapsed(), false);
        let replies = self.editor.take_replies();
        self.tell(|news| {
            (news.status, news.frame, news.commands_done) = (status, frame, self.commands_done);
            (news.within_step, news.holds_up_the_run) = (None, news.holds_up_the_run || has_moved_on);
            news.replies.extend(replies);
        });
    }

    fn tell(&self, add: impl FnOnce(&mut News)) {
        add(&mut lock(&self.shared.news));
        (self.wake)();
    }
}
