//! One open pattern: its editor, its view, its file, and the work under way for it. It knows nothing of the window.

mod actions;
mod safety;

use super::backup::Backup;
use super::contents::{Contents, File};
use super::field::{Clip, FieldView};
use super::host::Wake;
use super::message::Message;
use super::panels::WorldForm;
use super::playback::Playback;
use super::study::Inspection;
use super::transfers::{Outcome, Purpose, Transfers};
use crate::editor::{Command, Reply, Revision, Setup, Task, Ticket, Travel};
use crate::format::Document;
use crate::geometry::{Point, Rect};
use crate::gpu::Frame;
use crate::pattern::{Extent, Pattern, Viewport, World};
use crate::simulation::Scene;
use crate::words::printable;

/// What a tab needs the window for.
pub(super) enum Report {
    WouldCut(Setup, u128),
    Copied(String, Option<Clip>),
    Duplicated(Box<Contents>),
    /// It has opened or saved this file.
    Used(std::path::PathBuf),
    /// Whatever was to follow a save should be called off.
    TransferFailed,
}

pub(super) struct Tab {
    pub playback: Playback,
    pub field: FieldView,
    /// The name, author and comments. The cells are the editor's.
    pub notes: Document,
    pub file: Option<File>,
    pub is_soup: bool,
    /// The latest, which is kept so that the tab has one as soon as it comes to the front.
    pub picture: Frame,
    pub has_new_picture: bool,
    pub transfers: Transfers,
    pub backup: Backup,
    pub form: WorldForm,
    pub inspection: Option<Inspection>,
    pub message: Option<Message>,
    /// What the editor is opening, without its scene.
    opening: Option<Box<Contents>>,
    /// The kind of object that was last found on the field, and which one of them it was.
    last_found: Option<(usize, usize)>,
    /// After an undo or a redo, the selection is to go where its cells do.
    pub awaits_selection: bool,
    has_edit_to_back_up: bool,
    reports: Vec<Report>,
}

impl Tab {
    pub fn new(playback: Playback, backup: Backup, wake: Wake) -> Self {
        let nothing = Pattern::default().picture(Viewport { area: Point::ORIGIN.into(), level: 0 });
        Self {
            form: WorldForm::new(playback.status.setup),
            playback,
            field: FieldView::default(),
            notes: Document::default(),
            file: None,
            is_soup: false,
            picture: Frame::Host(nothing),
            has_new_picture: true,
            transfers: Transfers::new(wake),
            backup,
            inspection: None,
            message: None,
            opening: None,
            last_found: None,
            awaits_selection: false,
            has_edit_to_back_up: false,
            reports: Vec::new(),
        }
    }

    /// Replaces the pattern, unless the new one fails to start.
    pub fn open(&mut self, mut contents: Box<Contents>) {
        self.order(Task::Open(std::mem::take(&mut contents.scene).into()));
        self.opening = Some(contents);
    }

    /// The editor has started on `contents`. A pattern opens paused and fitted, and a soup running.
    pub fn begin(&mut self, contents: Contents, extent: Extent) {
        let Contents { scene: Scene { document, soup }, file, is_unsaved, view, backup } = contents;
        self.is_soup = soup.is_some() && document.world.pattern.is_empty();
        self.reports.extend(file.as_ref().map(|file| Report::Used(file.path.clone())));
        (self.file, self.inspection, self.message, self.playback.status.extent) = (file, None, None, extent);
        self.field.begin(self.is_soup && extent.bounds.is_some_and(|bounds| bounds.width.max(bounds.height) > 512));
        if let Some((camera, selection)) = view {
            (*self.field.steer(), self.field.selection) = (camera, selection);
        }
        if is_unsaved {
            self.send(Command::Saved(None));
        }
        if let Some((slot, generation)) = backup {
            self.backup.adopt(slot, self.playback.status.now);
            self.send(Command::Travel(Travel::To(generation)));
            self.tell("This tab was not saved when gpulife last ended, and has been brought back.");
        }
        if !document.notices.is_empty() {
            self.warn(&document.notices.join(" "));
        }
        if self.is_soup {
            self.send(Command::Run);
        }
        let name = document.name.clone().or(self.is_soup.then(|| "soup".into()));
        self.notes = Document { name, world: World::default(), notices: Vec::new(), ..document };
    }

    /// Its file's, or else the pattern's own.
    pub fn name(&self) -> String {
        let of_file = self.file.as_ref().and_then(|file| file.path.file_name()).map(|name| name.to_string_lossy());
        printable(of_file.as_deref().or(self.notes.name.as_deref()).unwrap_or("untitled"))
    }

    /// The name, with a star if there are unsaved edits.
    pub fn label(&self) -> String {
        self.name() + if self.playback.status.has_unsaved_edits { "*" } else { "" }
    }

    pub fn tell(&mut self, text: &str) {
        self.message = Some(Message::news(text));
    }

    pub fn warn(&mut self, text: &str) {
        self.message = Some(Message::warning(text));
    }

    pub fn send(&mut self, command: Command) {
        // A complaint is out of date once the user has gone on to something else.
        self.message.take_if(|it| it.is_warning() && matches!(command, Command::Use(_) | Command::Travel(_)));
        match &command {
            Command::Use(task) => self.has_edit_to_back_up |= task.is_edit(),
            Command::Run | Command::Travel(Travel::Forward(_) | Travel::To(_)) if self.has_edit_to_back_up => {
                self.fetch_for_backup();
            }
            _ => {}
        }
        self.playback.send(command);
    }

    pub fn order(&mut self, task: Task) {
        self.send(Command::Use(task));
    }

    fn ticket_for(&mut self, purpose: Purpose) -> Ticket {
        let ticket = Ticket(self.playback.commands_sent());
        self.transfers.expect(ticket, purpose);
        ticket
    }

    pub fn fetch(&mut self, area: Rect, purpose: Purpose) {
        let ticket = self.ticket_for(purpose);
        self.order(Task::Fetch(area, ticket));
    }

    /// Whether the editor has yet to answer something that the user's next action may build on.
    pub fn is_settling(&self) -> bool {
        self.opening.is_some() || self.transfers.awaits(|it| matches!(it, Purpose::Selection | Purpose::Duplicate))
    }

    /// Whether a file may be lost, or left behind, if the tab is closed now.
    pub fn is_writing(&self) -> bool {
        self.transfers.is_writing() || self.backup.is_writing()
    }

    /// Takes in the news from the editor and the jobs.
    pub fn catch_up(&mut self) -> Vec<Report> {
        let before = self.playback.status.setup;
        let (replies, frame) = self.playback.catch_up();
        let (setup, has_arrived) = (self.playback.status.setup, self.playback.has_arrived());
        if let Some(frame) = frame {
            (self.picture, self.has_new_picture) = (frame, true);
        }
        if setup != before {
            self.form.show(setup);
            self.field.wants_fit |= setup.topology != before.topology;
        }
        replies.into_iter().for_each(|reply| self.hear(reply));
        if has_arrived {
            // If it is still there, it has failed.
            self.opening = None;
            if std::mem::take(&mut self.awaits_selection) {
                self.field.selection = self.playback.status.selection_then.or(self.field.selection);
            }
            self.field.carry_on(setup.topology).into_iter().for_each(|task| self.order(task));
        }
        self.transfers.jobs.take_outcomes().into_iter().for_each(|outcome| self.conclude(outcome));
        self.keep_backup();
        std::mem::take(&mut self.reports)
    }

    fn hear(&mut self, reply: Reply) {
        match reply {
            Reply::Opened(scene, extent) => {
                let contents = self.opening.take().unwrap_or_default();
                self.begin(Contents { scene: *scene, ..*contents }, extent);
            }
            Reply::Cells(ticket, world, revision) => self.use_cells(ticket, world, revision),
            Reply::Bounds(ticket, bounds) => {
                self.transfers.redeem(ticket);
                match bounds {
                    Some(_) => self.field.selection = bounds,
                    None => self.tell("There are no cells there."),
                }
            }
            Reply::WouldCut(setup, cells) => self.reports.push(Report::WouldCut(setup, cells)),
            Reply::News(text) => self.tell(&text),
            Reply::Notice(text) | Reply::Failed(None, text) => self.warn(&text),
            Reply::Failed(Some(ticket), text) => match self.transfers.redeem(ticket) {
                Some(Purpose::Backup) => self.give_up_backup(&text),
                _ => {
                    self.warn(&text);
                    self.reports.push(Report::TransferFailed);
                }
            },
        }
    }

    fn use_cells(&mut self, ticket: Ticket, world: World, revision: Revision) {
        let moment = crate::editor::Moment { revision, generation: world.generation };
        match self.transfers.redeem(ticket) {
            Some(Purpose::Backup) => self.backup.take_cells(Document { world, ..self.notes.clone() }, moment),
            Some(Purpose::Duplicate) => {
                let stem = self.name().split('.').next().unwrap_or_default().to_owned();
                let document = Document { world, name: Some(format!("{stem} copy")), ..self.notes.clone() };
                let view = Some((self.field.camera, self.field.selection));
                let is_unsaved = self.playback.status.has_unsaved_edits;
                let contents = Contents { view, is_unsaved, ..*Contents::of_document(document) };
                self.reports.push(Report::Duplicated(contents.into()));
            }
            Some(purpose) => self.transfers.start(purpose, world, revision, &self.notes),
            None => {}
        }
    }

    fn conclude(&mut self, outcome: anyhow::Result<Outcome>) {
        let (message, report) = match outcome {
            Ok(Outcome::Inspected(inspection)) => return (self.inspection, self.last_found) = (Some(inspection), None),
            Ok(Outcome::Copied(text, clip)) => (Message::news("Copied."), Some(Report::Copied(text, clip))),
            Ok(Outcome::Saved { path, revision, lost }) => {
                self.send(Command::Saved(Some(revision)));
                self.file = Some(File { path: path.clone(), saves_in_place: true });
                let name = path.display();
                let partly = |lost| Message::warning(&format!("Saved {name}, but {lost}."));
                (lost.map_or_else(|| Message::news(&format!("Saved {name}.")), partly), Some(Report::Used(path)))
            }
            Ok(Outcome::Exported(path, size)) => {
                (Message::news(&format!("Exported {}: {size}.", path.display())), None)
            }
            Err(error) => (Message::warning(&format!("{error:#}")), Some(Report::TransferFailed)),
        };
        self.message = Some(message.after(self.message.take()));
        self.reports.extend(report);
    }
}
