//! Saving. Save keeps the design, and the present generation has a command of its own, so that no run replaces a file
//! unless the user has chosen that in words.

use std::path::{Path, PathBuf};

use super::App;
use crate::interaction::editor::{Command, Moment};
use crate::programs::ui::dialog::{Dialog, OtherGeneration};
use crate::programs::ui::files::{FileUse, Saving, stem_of};
use crate::programs::ui::intent::Intent;
use crate::programs::ui::keys::Action;

impl App {
    /// Saves the front tab's design: in its own file if it `may_replace` that, and otherwise under a name to be chosen.
    pub(super) fn save(&mut self, may_replace: bool) {
        let (status, file) = (&self.tab().playback.status, self.tab().file.as_ref());
        let (design, first_unsaved) = (status.design, status.unsaved.first().map(|design| design.generation));
        let in_place = file.filter(|file| may_replace && file.saves_in_place).map(|file| file.path.clone());
        let unsaved = first_unsaved.filter(|&generation| generation < design.generation);
        // An earlier design needs no question under a new name, but in place it would drop the file's later edits.
        let is_in_the_way = |it: &u64| *it < design.generation || *it > design.generation && in_place.is_some();
        let in_file = file.map(|file| file.generation).filter(is_in_the_way);
        match in_file.or(unsaved) {
            Some(_) => {
                self.dialog = Some(Dialog::OtherGeneration(OtherGeneration { design, in_file, unsaved, in_place }))
            }
            None => self.save_design(design, in_place),
        }
    }

    pub(super) fn save_design(&mut self, design: Moment, path: Option<PathBuf>) {
        match path {
            Some(path) => self.tab_mut().save(Saving::Design(design), path),
            None => self.choose_file(FileUse::Save(Saving::Design(design))),
        }
    }

    /// A run stops first, so that the generation in the file is the one on the screen.
    pub(super) fn save_generation(&mut self) {
        if self.tab().playback.is_running {
            self.tab_mut().send(Command::Stop);
            return self.queue.do_next(Intent::Perform(Action::SaveGeneration));
        }
        self.choose_file(FileUse::Save(Saving::Generation(self.tab().playback.status.now)));
    }

    /// What the front tab's cells are called in a file dialog. Another generation than its file's gets another name, so
    /// that accepting the offer does not replace that file.
    pub(super) fn name_for(&self, file_use: FileUse) -> String {
        let (name, in_file) = (self.tab().name(), self.tab().file.as_ref().map(|file| file.generation));
        match file_use {
            FileUse::Save(Saving::Design(design)) if in_file.is_none_or(|it| it == design.generation) => name,
            FileUse::Save(saving) => format!("{}-{}", stem_of(&name), saving.moment().generation),
            _ => name,
        }
    }

    /// A file has been written. Every tab that had its design in that file gets a star, except the `owner` of the design
    /// that is there now.
    pub(super) fn note_replaced(&mut self, path: &Path, owner: Option<usize>) {
        let Ok(path) = path.canonicalize() else { return };
        for (_, tab) in self.tabs.all_mut().iter_mut().enumerate().filter(|&(index, _)| Some(index) != owner) {
            if let Some(file) = tab.file.as_mut().filter(|file| file.path.canonicalize().is_ok_and(|own| own == path)) {
                file.saves_in_place = false;
                tab.send(Command::Saved(None));
            }
        }
    }
}
