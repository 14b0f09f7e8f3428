//! How a tab's unsaved edits outlast a crash, a kill, or the loss of every device.

use std::path::PathBuf;

use web_time::SystemTime;

use super::Tab;
use crate::editor::{Command, Task};
use crate::geometry::Rect;
use crate::platform::IS_WEB;
use crate::ui::backup::{Backup, Note};
use crate::ui::host::{Notify, SLICE};
use crate::ui::settings::lasting;
use crate::ui::transfers::Purpose;

impl Tab {
    /// Does whatever the backup is due for.
    pub(super) fn keep_backup(&mut self) {
        let complaint = self.backup.catch_up();
        complaint.iter().for_each(|text| self.warn(text));
        let is_fetching = self.transfers.awaits(|it| matches!(it, Purpose::Backup));
        if !self.playback.is_caught_up || self.backup.is_writing() || is_fetching {
            return;
        }
        let status = &self.playback.status;
        if !status.has_unsaved_edits {
            self.has_edit_to_back_up = false;
            return self.backup.discard();
        } else if self.backup.resting_until().is_some() {
            return;
        }
        // A run's generation is noted when it stops, so that running writes nothing.
        let generation = (!self.playback.is_busy()).then_some(status.now.generation);
        let is_stale = status.journey.is_none() && self.backup.lacks(status.now);
        let file = self.file.as_ref();
        let note = Note::new(file.and_then(|it| lasting(&it.path)), file.is_some_and(|it| it.saves_in_place));
        self.backup.write(note, generation).iter().for_each(|text| self.warn(text));
        if is_stale && !self.backup.is_writing() {
            self.fetch_for_backup();
        }
    }

    pub(super) fn fetch_for_backup(&mut self) {
        self.has_edit_to_back_up = false;
        if !Backup::can_hold(&self.playback.status) {
            return self.give_up_backup("the pattern is too large to copy after each edit");
        }
        let ticket = self.ticket_for(Purpose::Backup);
        // The user has not asked for this, so it must not clear a warning.
        self.playback.send(Command::Use(Task::Fetch(Rect::EVERYTHING, ticket)));
    }

    pub(super) fn give_up_backup(&mut self, reason: &str) {
        self.backup.skip(self.playback.status.now, reason).iter().for_each(|text| self.warn(text));
    }

    /// Saves any unsaved edits to a new file, when there is no window to ask in, and says how that went.
    pub async fn rescue(&mut self) -> Option<String> {
        self.catch_up();
        if !self.playback.status.has_unsaved_edits {
            return None;
        }
        self.send(Command::WindDown);
        let now = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        let spare_folder = (!IS_WEB).then(std::env::temp_dir);
        for folder in [PathBuf::new()].into_iter().chain(spare_folder) {
            // Macrocell holds a pattern of any size.
            let path = folder.join(format!("rescued-{}.mc", now.as_millis()));
            self.fetch(Rect::EVERYTHING, Purpose::Save(path.clone()));
            while self.is_writing() {
                Notify::default().wait(Some(SLICE)).await;
                self.catch_up();
            }
            if self.file.as_ref().is_some_and(|file| file.path == path) {
                break;
            }
        }
        self.message.take().map(|message| message.text)
    }
}
