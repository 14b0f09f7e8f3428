//! Cells on their way in and out: files, the clipboard and pictures.

use std::path::PathBuf;

use anyhow::{Context, anyhow};
use web_time::SystemTime;

use super::app::{App, Dialog, Request};
use super::field::Clip;
use super::host::{self, Bell, Choice, Portable, SLICE};
use super::jobs::{Chore, Outcome};
use super::{link, study};
use crate::editor::{Command, Revision, Task, Ticket};
use crate::film::Film;
use crate::format::{Document, Format};
use crate::geometry::Rect;
use crate::pattern::{Soup, World};
use crate::platform::IS_WEB;
use crate::scene::Scene;

const PATTERN_ENDINGS: &[&str] = &["rle", "mc", "gz", "cells", "lif", "life", "mcl", "txt"];

/// What a file is being chosen for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Errand {
    Open,
    Save,
    Export,
}

/// What cells are being fetched for.
pub(super) enum Purpose {
    Copy(Rect),
    Link,
    Inspect,
    Save(PathBuf),
    Export(PathBuf, Film),
}

/// What would drop the present field.
#[derive(Clone)]
pub(super) enum Leaving {
    Quit,
    Open(Box<Scene>),
}

impl App {
    pub fn open(&mut self, document: Document, soup: Option<Soup>) {
        self.leave(Leaving::Open(Box::new(Scene { document, soup })));
    }

    pub fn leave(&mut self, leaving: Leaving) {
        self.send(Command::Stop);
        self.leaving = Some(leaving);
    }

    /// Goes ahead, or asks, once it is known whether there are unsaved edits.
    pub fn leave_if_ready(&mut self) {
        let is_saving =
            self.jobs.chores().any(|chore| matches!(chore, Chore::Saving | Chore::Exporting | Chore::Choosing));
        let is_naming = matches!(self.dialog, Some(Dialog::Path(Errand::Save, _)));
        match self.leaving.take_if(|_| self.is_caught_up && self.fetches.is_empty() && !is_saving && !is_naming) {
            Some(leaving) if self.status.has_unsaved_edits => self.dialog = Some(Dialog::Unsaved(leaving)),
            Some(leaving) => self.leave_now(leaving),
            None => {}
        }
    }

    pub fn leave_now(&mut self, leaving: Leaving) {
        match leaving {
            Leaving::Quit => self.requests.push(Request::Quit),
            Leaving::Open(scene) => {
                self.duel = None;
                self.order(Task::Open(scene));
            }
        }
    }

    pub fn open_file(&mut self, path: PathBuf) {
        self.jobs.start(Chore::Reading, async move |_| {
            let read = async { anyhow::Ok(Document::read(host::open(&path).await?)?) };
            let mut document = read.await.with_context(|| format!("cannot open {}", path.display()))?;
            document.name = document.name.or(path.file_name().map(|name| name.to_string_lossy().into()));
            Ok(Outcome::Open(document.into()))
        });
    }

    /// Reads the clipboard's text, for the request that fetched it.
    pub fn read_text(&mut self, text: impl Future<Output = Option<String>> + Portable + 'static, request: Request) {
        self.jobs.start(Chore::Reading, async move |_| {
            let text = text.await.context("the clipboard has no text that can be read; copy a pattern as RLE first")?;
            let document = Box::new(text.parse().context("the clipboard has no pattern")?);
            Ok(if request == Request::Paste { Outcome::Float(document) } else { Outcome::Open(document) })
        });
    }

    pub fn open_link(&mut self, fragment: &str) {
        match link::read(fragment) {
            Ok(scene) => scene.into_iter().for_each(|scene| self.open(scene.document, scene.soup)),
            Err(error) => self.warn(&format!("{error:#}")),
        }
    }

    pub fn save(&mut self) {
        match self.saved_as.clone() {
            Some(path) => self.use_file(Errand::Save, path),
            None => self.choose_file(Errand::Save),
        }
    }

    /// Saves any unsaved edits to a new file, when there is no window to ask in, and says how that went.
    pub async fn rescue(&mut self) -> Option<String> {
        self.catch_up();
        if !self.status.has_unsaved_edits {
            return None;
        }
        self.send(Command::WindDown);
        let now = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        let spare_folder = (!IS_WEB).then(std::env::temp_dir);
        for folder in [PathBuf::new()].into_iter().chain(spare_folder) {
            // Macrocell holds a pattern of any size.
            let path = folder.join(format!("rescued-{}.mc", now.as_millis()));
            self.use_file(Errand::Save, path.clone());
            while !self.fetches.is_empty() || self.jobs.chores().any(|chore| chore == Chore::Saving) {
                Bell::default().wait(Some(SLICE)).await;
                self.catch_up();
            }
            if self.saved_as == Some(path) {
                break;
            }
        }
        self.message.take().map(|message| message.text)
    }

    fn ending(&self, errand: Errand) -> &'static str {
        if errand == Errand::Export { self.film.medium.ending() } else { "rle" }
    }

    fn suggested_name(&self, errand: Errand) -> String {
        let name = self.name();
        let stem = name.split('.').next().unwrap_or_default();
        let stem: String = stem.chars().take(60).map(|it| if it.is_alphanumeric() { it } else { '-' }).collect();
        if errand == Errand::Open { String::new() } else { format!("{stem}.{}", self.ending(errand)) }
    }

    pub fn choose_file(&mut self, errand: Errand) {
        let choice = match errand {
            Errand::Open => host::choose_file(None, PATTERN_ENDINGS),
            Errand::Save => host::choose_file(Some(self.suggested_name(errand)), PATTERN_ENDINGS),
            Errand::Export => host::choose_file(Some(self.suggested_name(errand)), &[self.ending(errand)]),
        };
        self.jobs.start(Chore::Choosing, async move |_| {
            Ok(match choice.await {
                Choice::File(path) => Outcome::Chosen(errand, Some(path)),
                Choice::NoDialog => Outcome::Chosen(errand, None),
                Choice::Cancelled => Outcome::Cancelled,
            })
        });
    }

    /// The file that will be used for a name: one to be written gets an ending if it has none.
    pub fn completed(&self, errand: Errand, path: PathBuf) -> PathBuf {
        let in_home = path.strip_prefix("~").ok().zip(std::env::home_dir()).map(|(rest, home)| home.join(rest));
        let path = in_home.unwrap_or(path);
        if errand == Errand::Open || path.extension().is_some() {
            path
        } else {
            path.with_extension(self.ending(errand))
        }
    }

    pub fn use_file(&mut self, errand: Errand, path: PathBuf) {
        let path = self.completed(errand, path);
        match errand {
            Errand::Open => self.open_file(path),
            Errand::Save => self.fetch(Rect::EVERYTHING, Purpose::Save(path)),
            Errand::Export => self.fetch(Rect::EVERYTHING, Purpose::Export(path, self.film.clone())),
        }
    }

    fn ticket_for(&mut self, purpose: Purpose) -> Ticket {
        let ticket = Ticket(self.worker.commands_sent);
        self.fetches.insert(ticket, purpose);
        ticket
    }

    pub fn fetch(&mut self, area: Rect, purpose: Purpose) {
        let ticket = self.ticket_for(purpose);
        self.order(Task::Fetch(area, ticket));
    }

    pub fn copy(&mut self, area: Rect, cuts: bool) {
        let ticket = self.ticket_for(Purpose::Copy(area));
        self.order(Task::Copy { area, ticket, cuts });
    }

    pub fn receive(&mut self, ticket: Ticket, world: World, revision: Revision) {
        match self.fetches.remove(&ticket) {
            None => {}
            Some(Purpose::Copy(area)) => self.jobs.start(Chore::Copying, async move |_| {
                let mut text = Vec::new();
                Document::new(World::new(world.pattern.clone()).with_rule(world.rule)).write(Format::Rle, &mut text)?;
                Ok(Outcome::Copied(String::from_utf8(text)?, Some(Clip { cells: world.pattern, area })))
            }),
            Some(Purpose::Link) => {
                let document = Document { name: self.notes.name.clone(), ..Document::new(world) };
                let address = host::page_address().unwrap_or_default();
                self.jobs.start(Chore::Copying, async move |_| {
                    Ok(Outcome::Copied(address + "#" + &link::write(&document)?, None))
                });
            }
            Some(Purpose::Inspect) => {
                self.jobs.start(Chore::Inspecting, async |leash| {
                    Ok(Outcome::Inspected(study::inspect(world, leash).await?))
                });
            }
            Some(Purpose::Save(path)) => {
                let document = Document { world, ..self.notes.clone() };
                self.jobs.start(Chore::Saving, async move |_| {
                    let format =
                        Format::for_path(&path).ok_or_else(|| anyhow!("end its name in .rle, .mc, .cells or .lif"));
                    let save = |format| {
                        host::save(&path, |file| Ok(document.write_for(&path, format, file)?))?;
                        Ok(document.notice_of_loss(format))
                    };
                    let lost = format.and_then(save).with_context(|| format!("cannot save {}", path.display()))?;
                    Ok(Outcome::Saved { path, revision, lost })
                });
            }
            Some(Purpose::Export(path, film)) => self.jobs.start(Chore::Exporting, async move |leash| {
                let export = async {
                    let picture = study::shoot(world, film, leash).await?;
                    host::save(&path, |file| Ok(file.write_all(&picture.bytes)?)).map(|()| picture.description)
                };
                let description = export.await.with_context(|| format!("cannot export {}", path.display()))?;
                Ok(Outcome::Exported(format!("Exported {}: {description}.", path.display())))
            }),
        }
    }

    pub fn conclude(&mut self, outcome: Outcome) {
        match outcome {
            Outcome::Open(document) => self.open(*document, None),
            Outcome::Float(document) => self.float(document.world),
            Outcome::Copied(text, clip) => {
                self.copied = clip;
                self.requests.push(Request::SetClipboard(text));
                self.tell("Copied.");
            }
            Outcome::Saved { path, revision, lost } => {
                self.send(Command::Saved(revision));
                match lost {
                    None => self.tell(&format!("Saved {}.", path.display())),
                    Some(lost) => self.warn(&format!("Saved {}, but {lost}.", path.display())),
                }
                self.saved_as = Some(path);
            }
            Outcome::Exported(text) => self.tell(&text),
            Outcome::Inspected(inspection) => self.inspection = Some(inspection),
            Outcome::Chosen(errand, Some(path)) => self.use_file(errand, path),
            Outcome::Chosen(errand, None) => self.dialog = Some(Dialog::Path(errand, self.suggested_name(errand))),
            Outcome::Cancelled => self.leaving = None,
        }
    }
}
