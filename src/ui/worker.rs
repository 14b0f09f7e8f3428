//! Runs the editor on its own thread, so that no amount of stepping holds up the window.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::forecaster::Forecaster;
use crate::editor::{Command, Editor, Forecast, Status};
use crate::engine::EngineError;
use crate::gpu::Frame;
use crate::platform::block_on;

/// A long step shows its progress at least this often, unless pictures are slow to make.
const SLICE: Duration = Duration::from_millis(30);

/// What has happened since the window last looked.
#[derive(Default)]
pub(super) struct News {
    pub status: Option<Status>,
    pub frame: Option<Frame>,
    pub error: Option<EngineError>,
    /// How many commands the status takes account of.
    pub commands_done: u64,
}

pub(super) enum Message {
    Command(Command),
    Forecast { request: u64, forecast: Forecast },
    Quit,
}

#[derive(Default)]
struct Shared {
    news: Mutex<News>,
    /// A command is waiting that should cut a slice short.
    is_wanted: AtomicBool,
}

pub(super) struct Worker {
    commands: Sender<Message>,
    pub commands_sent: u64,
    shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
}

impl Worker {
    /// `wake` is called when there is news.
    pub fn spawn(editor: Editor, frame_time: Duration, wake: impl Fn() + Send + 'static) -> Self {
        let (commands, inbox) = mpsc::channel();
        let shared = Arc::<Shared>::default();
        let work = Work {
            forecaster: Forecaster::new(commands.clone()),
            editor,
            inbox,
            shared: Arc::clone(&shared),
            frame_time,
            commands_done: 0,
            has_news: false,
        };
        Self { commands, commands_sent: 0, shared, thread: Some(std::thread::spawn(move || work.run(&wake))) }
    }

    pub fn send(&mut self, command: Command) {
        let is_urgent = !matches!(command, Command::Look(_));
        self.commands_sent += 1;
        _ = self.commands.send(Message::Command(command));
        self.shared.is_wanted.fetch_or(is_urgent, Ordering::SeqCst);
    }

    pub fn take_news(&self) -> News {
        std::mem::take(&mut self.shared.news.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Drop for Worker {
    /// A driver can crash if the process ends while another thread is inside it.
    fn drop(&mut self) {
        _ = self.commands.send(Message::Quit);
        self.shared.is_wanted.store(true, Ordering::SeqCst);
        _ = self.thread.take().map(JoinHandle::join);
    }
}

struct Work {
    editor: Editor,
    forecaster: Forecaster,
    inbox: Receiver<Message>,
    shared: Arc<Shared>,
    frame_time: Duration,
    commands_done: u64,
    has_news: bool,
}

impl Work {
    fn run(mut self, wake: &dyn Fn()) {
        let (mut next_step, mut picture_time) = (Instant::now(), Duration::ZERO);
        loop {
            let patience = match self.editor.running_at() {
                _ if self.editor.is_mid_step() => Duration::ZERO,
                Some(_) => next_step.saturating_duration_since(Instant::now()),
                None => Duration::MAX,
            };
            let generation_before = self.editor.generation();
            let Some(mut outcome) = self.obey_commands(patience, &mut next_step) else { return };
            if let Ok(Some(world)) = block_on(self.editor.take_forecast_request()) {
                self.forecaster.ask(world);
            }

            let began = Instant::now();
            if let Some(pace) = self.editor.running_at().filter(|_| !self.editor.is_mid_step() && began >= next_step) {
                self.editor.begin_step();
                next_step =
                    (next_step + self.frame_time * pace.frames()).max(began + self.frame_time * (pace.frames() - 1));
            }
            if self.editor.is_mid_step() {
                let (slice, is_wanted) = (SLICE.max(4 * picture_time), &self.shared.is_wanted);
                // A stream of commands, as from a drag, must not keep the engine from ever starting.
                let is_over = || began.elapsed() > if is_wanted.load(Ordering::SeqCst) { SLICE / 8 } else { slice };
                outcome = outcome.and(block_on(self.editor.work(|_| !is_over())));
            }
            if std::mem::take(&mut self.has_news) || self.editor.generation() > generation_before || outcome.is_err() {
                let began = Instant::now();
                self.publish(outcome.err());
                picture_time = began.elapsed();
                wake();
            }
        }
    }

    /// Waits up to `patience` for a command, and then takes all that there are. `None` when the window has gone.
    fn obey_commands(&mut self, mut patience: Duration, next_step: &mut Instant) -> Option<Result<(), EngineError>> {
        let mut outcome = Ok(());
        loop {
            match self.inbox.recv_timeout(std::mem::take(&mut patience)) {
                Ok(Message::Forecast { request, forecast }) if self.forecaster.is_latest(request) => {
                    outcome = outcome.and(block_on(self.editor.obey(Command::Foresee(forecast))));
                    self.has_news = true;
                }
                Ok(Message::Forecast { .. }) => {}
                Ok(Message::Command(command)) => {
                    if matches!(command, Command::Run | Command::SetPace(_)) {
                        *next_step = Instant::now();
                    }
                    // Keys count in the order that they came: a step is taken before a later click edits the cells.
                    if matches!(command, Command::Press(_)) && self.editor.running_at().is_none() {
                        let began = Instant::now();
                        outcome = outcome.and(block_on(self.editor.work(|_| began.elapsed() < SLICE)));
                    }
                    outcome = outcome.and(block_on(self.editor.obey(command)));
                    (self.commands_done, self.has_news) = (self.commands_done + 1, true);
                }
                Err(RecvTimeoutError::Timeout) if self.shared.is_wanted.swap(false, Ordering::SeqCst) => {}
                Err(RecvTimeoutError::Timeout) => return Some(outcome),
                Ok(Message::Quit) | Err(RecvTimeoutError::Disconnected) => return None,
            }
        }
    }

    fn publish(&mut self, error: Option<EngineError>) {
        let (status, frame) = (block_on(self.editor.status()), block_on(self.editor.frame()));
        let mut news = self.shared.news.lock().unwrap_or_else(PoisonError::into_inner);
        let error = error.or(status.as_ref().err().or(frame.as_ref().err()).cloned()).or(news.error.take());
        *news = News { status: status.ok(), frame: frame.ok().flatten(), error, commands_done: self.commands_done };
    }
}
