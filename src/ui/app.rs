//! The state of the window, and how news changes it.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Duration;

use web_time::Instant;

use super::Wake;
use super::field::{Clip, FieldView};
use super::files::{Errand, Leaving, Purpose};
use super::jobs::Jobs;
use super::keys::{Action, Side};
use super::meter::{Meter, Populations};
use super::panels::{DuelView, WorldForm};
use super::study::Inspection;
use super::worker::Worker;
use crate::editor::{Command, Editor, Pace, Reply, Setup, Status, Task, Ticket};
use crate::film::Film;
use crate::format::{Document, printable};
use crate::gpu::Frame;
use crate::pattern::{Extent, World};
use crate::render::{Look, Theme};
use crate::scene::Scene;

const NEWS_TIME: Duration = Duration::from_secs(4);

/// A question that has the window to itself.
pub(super) enum Dialog {
    Unsaved(Leaving),
    WouldCut(Setup, u128),
    GoTo(String),
    Pace(String),
    /// Stands in for the system's file dialog.
    Path(Errand, String),
    Export(Film),
    Duel(crate::duel::Settings),
    Help,
}

impl Dialog {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Unsaved(_) => "Save your edits?",
            Self::WouldCut(..) => "Cut cells off?",
            Self::GoTo(_) => "Go to generation",
            Self::Pace(_) => "Steps a frame",
            Self::Path(Errand::Open, _) => "Open a file",
            Self::Path(..) => "Save as",
            Self::Export(_) => "Export a picture",
            Self::Duel(_) => "Two-player game",
            Self::Help => "Keys and mouse",
        }
    }
}

pub(super) struct Message {
    pub text: String,
    /// What the user must not miss stays until it is dismissed.
    pub until: Option<Instant>,
}

/// What only the event loop can do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Request {
    SetClipboard(String),
    Paste,
    OpenClipboard,
    ToggleFullScreen,
    Quit,
}

pub(super) struct App {
    pub worker: Worker,
    pub jobs: Jobs,
    pub requests: Vec<Request>,
    pub status: Status,
    /// Whether the status takes account of every command sent.
    pub is_caught_up: bool,
    /// As the user last asked, which the worker may not have heard yet.
    pub is_running: bool,
    pub pace: Pace,
    /// The generation that a long step has got to, ahead of the picture.
    pub within_step: Option<u64>,
    pub stops_at_fate: bool,
    pub adapter: String,
    pub meter: Meter,
    pub populations: Populations,

    /// The name, author and comments. The cells are the editor's.
    pub notes: Document,
    pub saved_as: Option<PathBuf>,
    /// What was last copied, whose empty margin the clipboard does not keep.
    pub copied: Option<Clip>,
    pub fetches: HashMap<Ticket, Purpose>,
    /// It waits for the editor to catch up, or for a save.
    pub leaving: Option<Leaving>,

    pub field: FieldView,
    pub theme: Theme,
    pub shows_activity: bool,
    pub side: Option<Side>,
    pub search: String,
    pub wants_search_focus: bool,
    pub form: WorldForm,
    pub inspection: Option<Inspection>,
    pub film: Film,
    pub duel: Option<DuelView>,
    pub dialog: Option<Dialog>,
    pub message: Option<Message>,
    held_key: Option<egui::Key>,
}

impl App {
    pub fn new(scene: &Scene, editor: Editor, status: Status, frame_time: Duration, wake: Wake) -> Self {
        let mut app = Self {
            worker: Worker::spawn(editor, frame_time, wake.clone()),
            jobs: Jobs::new(wake),
            requests: Vec::new(),
            is_caught_up: true,
            is_running: false,
            pace: Pace::default(),
            within_step: None,
            stops_at_fate: false,
            adapter: String::new(),
            meter: Meter::default(),
            populations: Populations::default(),
            notes: Document::default(),
            saved_as: None,
            copied: None,
            fetches: HashMap::new(),
            leaving: None,
            field: FieldView::default(),
            theme: Theme::default(),
            shows_activity: false,
            side: None,
            search: String::new(),
            wants_search_focus: false,
            form: WorldForm::new(status.setup),
            inspection: None,
            film: Film::default(),
            duel: None,
            dialog: None,
            message: None,
            held_key: None,
            status,
        };
        app.begin(scene, app.status.extent);
        app
    }

    /// A pattern opens paused and fitted, and a soup running.
    fn begin(&mut self, Scene { document, soup }: &Scene, extent: Extent) {
        let is_soup = soup.is_some() && document.world.pattern.is_empty();
        let name = document.name.clone().or(is_soup.then(|| "soup".into()));
        self.notes = Document { name, world: World::default(), ..document.clone() };
        (self.saved_as, self.inspection, self.populations) = (None, None, Populations::default());
        (self.status.extent, self.is_running, self.message) = (extent, false, None);
        self.field.begin(is_soup && extent.bounds.is_some_and(|bounds| bounds.width.max(bounds.height) > 512));
        if !document.notices.is_empty() {
            self.warn(&document.notices.join(" "));
        }
        if is_soup {
            self.send(Command::Run);
        }
    }

    pub fn name(&self) -> String {
        printable(self.notes.name.as_deref().unwrap_or("untitled"))
    }

    pub fn title(&self) -> String {
        let Self { status, pace, .. } = self;
        let name = self.name() + if status.has_unsaved_edits { "*" } else { "" };
        let (generation, population) = (status.now.generation, status.extent.population.total);
        let doing = match (&self.dialog, &self.duel) {
            (Some(dialog), _) => dialog.name().into(),
            (_, Some(duel)) => return format!("{} - gpulife", duel.title()),
            _ if self.field.floating.is_some() => "pasting".into(),
            _ if self.is_busy() => format!("running, {pace}"),
            _ => format!("generation {generation}, population {population}"),
        };
        format!("{name} - {doing} - gpulife")
    }

    pub fn is_busy(&self) -> bool {
        self.is_running || self.status.is_busy()
    }

    pub fn look(&self) -> Look {
        let Setup { rule, topology, .. } = self.status.setup;
        Look { camera: self.field.camera, rule, topology, palette: self.theme.palette() }
    }

    pub fn tell(&mut self, text: &str) {
        self.message = Some(Message { text: printable(text), until: Some(Instant::now() + NEWS_TIME) });
    }

    pub fn warn(&mut self, text: &str) {
        let mut letters = printable(text).chars().collect::<Vec<_>>();
        letters.first_mut().into_iter().for_each(char::make_ascii_uppercase);
        self.message = Some(Message { text: letters.into_iter().collect(), until: None });
    }

    pub fn send(&mut self, command: Command) {
        match command {
            Command::Run => self.is_running = true,
            Command::Stop | Command::Travel(_) => self.is_running = false,
            _ => {}
        }
        // A complaint is out of date once the user has gone on to something else.
        self.message.take_if(|it| it.until.is_none() && matches!(command, Command::Use(_) | Command::Travel(_)));
        self.is_caught_up = false;
        self.worker.send(command);
    }

    pub fn order(&mut self, task: Task) {
        self.send(Command::Use(task));
    }

    /// Takes in the news from the worker and the jobs, and returns the latest picture.
    pub fn catch_up(&mut self) -> Option<Frame> {
        let news = self.worker.take_news();
        self.within_step = news.within_step.or(self.within_step.filter(|_| news.status.is_none()));
        if let Some(status) = news.status {
            self.is_caught_up = news.commands_done == self.worker.commands_sent;
            self.is_running &= status.is_running || !self.is_caught_up;
            if status.setup != self.status.setup {
                self.form.show(status.setup);
                let has_opened = news.replies.iter().any(|reply| matches!(reply, Reply::Opened(..)));
                self.field.wants_fit |= status.setup.topology != self.status.setup.topology && !has_opened;
            }
            self.status = status;
        }
        for reply in news.replies {
            match reply {
                Reply::Opened(scene, extent) => self.begin(&scene, extent),
                Reply::Cells(ticket, world, revision) => self.receive(ticket, world, revision),
                Reply::WouldCut(setup, cells) => self.dialog = Some(Dialog::WouldCut(setup, cells)),
                Reply::Notice(text) => self.warn(&text),
                Reply::Failed(text) => self.fail(&text),
            }
        }
        for outcome in self.jobs.take_outcomes() {
            match outcome {
                Ok(outcome) => self.conclude(outcome),
                Err(error) => self.fail(&format!("{error:#}")),
            }
        }
        self.leave_if_ready();
        self.populations.record(self.status.counted_at, self.status.extent.population.total);
        if self.status.is_busy() {
            self.meter.record(self.within_step.unwrap_or(self.status.now.generation), news.frame.is_some())
        } else {
            self.meter = Meter::default()
        }
        news.frame
    }

    /// Whatever was to follow a save or a fetch is called off.
    fn fail(&mut self, text: &str) {
        self.leaving = None;
        self.fetches.clear();
        self.warn(text);
    }

    /// Takes the shortcuts out of the input, before egui can use Tab, Space and Enter to work its buttons.
    pub fn take_shortcuts(&mut self, context: &egui::Context, input: &mut egui::RawInput) {
        use egui::Event;
        let is_typing = context.text_edit_focused();
        let is_asking = self.dialog.as_ref().is_some_and(|dialog| !matches!(dialog, Dialog::Help));
        let mut is_shortcut_text = false;
        input.events.retain(|event| {
            let (action, is_new) = match *event {
                Event::Key { pressed: false, .. } | Event::WindowFocused(_) => {
                    self.held_key = None;
                    return true;
                }
                Event::Key { key, modifiers, .. } => {
                    (Action::for_key(key, modifiers), self.held_key.replace(key) != Some(key))
                }
                // The key that opens a text box is not typed into it.
                Event::Text(_) => return !std::mem::take(&mut is_shortcut_text),
                _ if is_typing || is_asking || self.duel.is_some() => return true,
                Event::Copy => (Some(Action::Copy), true),
                Event::Cut => (Some(Action::Cut), true),
                Event::Paste(ref text) => {
                    self.read_text(std::future::ready(Some(text.clone())), Request::Paste);
                    return false;
                }
                _ => return true,
            };
            let Some(action) = action else { return true };
            if action == Action::Stop {
                self.perform(action);
                return true;
            }
            let is_f1 = matches!(event, Event::Key { key: egui::Key::F1, .. });
            if is_asking || is_typing && !is_f1 && !matches!(action, Action::Save | Action::Quit | Action::Use(_)) {
                return true;
            }
            is_shortcut_text = true;
            if is_new || action.repeats() {
                self.perform(action);
            }
            false
        });
        if let Some(file) = input.dropped_files.drain(..).next() {
            self.open_file(file.path().into());
        }
    }
}
