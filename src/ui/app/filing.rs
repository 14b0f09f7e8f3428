//! Patterns on their way in and out of the window: files, links, the clipboard and backups.

use std::path::PathBuf;

use super::{App, Request};
use crate::export::Export;
use crate::format::{Document, ReadOptions};
use crate::geometry::Rect;
use crate::pattern::World;
use crate::rule::Rule;
use crate::ui::backup::Slot;
use crate::ui::contents::{Contents, File};
use crate::ui::dialog::Dialog;
use crate::ui::files::{self, FileUse};
use crate::ui::host::{Choice, Portable};
use crate::ui::intent::{Intent, Reading};
use crate::ui::jobs::JobKind;
use crate::ui::link;
use crate::ui::settings::lasting;
use crate::ui::transfers::Purpose;

/// What one of the window's jobs has brought.
pub(super) enum Outcome {
    Open(Box<Contents>),
    Stamp(World),
    Apply(Rule),
    Chosen(FileUse, Choice),
    #[cfg(not(target_arch = "wasm32"))]
    Findings(Box<crate::Findings>),
    Restored(Vec<anyhow::Result<Contents>>),
}

impl Outcome {
    /// A rule file is applied to the cells that are there. For anything else, `use_pattern` decides.
    fn of(document: Document, use_pattern: impl FnOnce(Document) -> Self) -> Self {
        match &document.world {
            World { pattern, rule, .. } if pattern.is_empty() && rule.rule_file().is_some() => Self::Apply(*rule),
            _ => use_pattern(document),
        }
    }
}

impl App {
    pub(super) fn conclude(&mut self, outcome: anyhow::Result<Outcome>) {
        match outcome {
            Ok(Outcome::Open(contents)) => self.apply(Intent::Open(contents)),
            Ok(Outcome::Stamp(world)) => self.apply(Intent::Stamp(world)),
            Ok(Outcome::Apply(rule)) => self.tab_mut().change_rule(rule, false),
            #[cfg(not(target_arch = "wasm32"))]
            Ok(Outcome::Findings(findings)) => self.show_findings(*findings),
            Ok(Outcome::Chosen(file_use, Choice::File(path))) => self.use_file(file_use, path),
            Ok(Outcome::Chosen(file_use, Choice::NoDialog)) => {
                self.dialog = Some(Dialog::Path(file_use, file_use.suggested_name(&self.tab().name())));
            }
            Ok(Outcome::Chosen(_, Choice::Cancelled)) => self.leaving = None,
            Ok(Outcome::Restored(tabs)) => tabs.into_iter().for_each(|tab| match tab {
                // A pattern that was asked for by name stays in front.
                Ok(contents) => self.open_in_new_tab(contents.into(), self.tab().is_soup && self.dialog.is_none()),
                Err(error) => self.conclude(Err(error)),
            }),
            Err(error) => self.tab_mut().warn(&format!("{error:#}")),
        }
    }

    #[cfg(not(target_arch = "wasm32"))]
    pub fn show_findings(&mut self, findings: crate::Findings) {
        self.gallery.open(findings);
        self.stored.settings.panel = Some(crate::ui::keys::Side::Search);
    }

    pub fn read_options(&self) -> ReadOptions {
        let memory = self.tabs.shared.options.memory_limit();
        ReadOptions::default().rule_folders(self.tab().form.rule_folders.clone()).memory(memory)
    }

    /// Brings back the unsaved tabs of windows that have ended.
    pub fn restore_backups(&mut self) {
        let (store, options) = (self.tabs.shared.backups.clone(), self.read_options());
        let slots = Slot::left_behind(&store);
        let restore = move |slot: Slot| {
            let (document, note) = slot.read(&store, &options)?;
            let file = note.file.map(|path| File { path, saves_in_place: note.saves_in_place });
            let backup = Some((slot, note.generation));
            Ok(Contents { file, backup, is_unsaved: true, ..*Contents::of_document(document) })
        };
        self.jobs
            .start(JobKind::Restoring, async move |_| Ok(Outcome::Restored(slots.into_iter().map(restore).collect())));
    }

    pub(super) fn read_file(&mut self, path: PathBuf, reading: Reading) {
        let options = self.read_options();
        self.jobs.start(JobKind::Reading, async move |_| {
            #[cfg(not(target_arch = "wasm32"))]
            if crate::ui::gallery::is_result_file(&path) {
                return Ok(Outcome::Findings(crate::ui::gallery::read(&path)?.into()));
            }
            Ok(Outcome::of(files::read(&path, options).await?, |document| {
                let file = match reading {
                    Reading::Stamp => return Outcome::Stamp(document.world),
                    Reading::Browse => File { path, saves_in_place: false },
                    Reading::Edit => File::opened(path, &document),
                };
                Outcome::Open(Contents { file: Some(file), ..*Contents::of_document(document) }.into())
            }))
        });
    }

    /// Reads the clipboard's text, for the request that fetched it.
    pub fn read_text(&mut self, text: impl Future<Output = Option<String>> + Portable + 'static, request: Request) {
        let options = self.read_options();
        self.jobs.start(JobKind::Reading, async move |_| {
            Ok(Outcome::of(files::from_clipboard(text.await, &options)?, |document| match request {
                Request::Paste => Outcome::Stamp(document.world),
                _ => Outcome::Open(Contents::of_document(document)),
            }))
        });
    }

    pub fn open_link(&mut self, fragment: &str) {
        match link::read(fragment) {
            Ok(scene) => scene.into_iter().for_each(|scene| self.ask(Intent::Open(Contents::of(scene)))),
            Err(error) => self.tab_mut().warn(&format!("{error:#}")),
        }
    }

    pub(super) fn save(&mut self) {
        match self.tab().file.clone().filter(|file| file.saves_in_place) {
            Some(file) => self.use_file(FileUse::Save, file.path),
            None => self.choose_file(FileUse::Save),
        }
    }

    pub(super) fn choose_file(&mut self, file_use: FileUse) {
        let choice = file_use.choose(&self.tab().name());
        let kind = if file_use.writes() { JobKind::Naming } else { JobKind::Choosing };
        self.jobs.start(kind, async move |_| Ok(Outcome::Chosen(file_use, choice.await)));
    }

    pub(super) fn use_file(&mut self, file_use: FileUse, path: PathBuf) {
        let (path, tab) = (file_use.completed(path), self.tabs.front_mut());
        match file_use {
            FileUse::Open => self.read_file(path, Reading::Edit),
            FileUse::Browse => {
                let folders = &mut self.stored.settings.folders;
                folders.extend(lasting(&path).filter(|new| !folders.contains(new)));
                self.shelf.choose(lasting(&path).or(Some(path)));
            }
            FileUse::Save => tab.fetch(Rect::EVERYTHING, Purpose::Save(path)),
            #[cfg(not(target_arch = "wasm32"))]
            FileUse::SaveFindings => match self.gallery.save(&path) {
                Ok(()) => tab.tell(&format!("Saved {}.", path.display())),
                Err(error) => tab.warn(&format!("{error:#}")),
            },
            FileUse::Export(medium) => {
                tab.fetch(Rect::EVERYTHING, Purpose::Export(path, Export { medium, ..self.export.clone() }));
            }
        }
    }
}
