//! How a tab's unsaved edits outlast a crash, a kill, or the loss of every device.

use std::path::PathBuf;
use std::time::Duration;

use web_time::{Instant, SystemTime};

use super::Tab;
use crate::base::IS_WEB;
use crate::interaction::editor::{Command, Moment, Notes, Replay};
use crate::programs::ui::backup::{self, Note};
use crate::programs::ui::files::Saving;
use crate::programs::ui::host::SLICE;
use crate::programs::ui::transfers::Purpose;

const LONGEST_WIND_DOWN: Duration = Duration::from_secs(20);

impl Tab {
    /// Does whatever the backup is due for.
    pub(super) fn keep_backup(&mut self) {
        let status = &self.playback.status;
        self.backup.catch_up(&status.to_back_up);
        let is_busy = self.backup.is_writing() || self.transfers.awaits(|it| matches!(it, Purpose::Backup(_)));
        if is_busy || !self.playback.is_caught_up || self.playback.has_failed {
            return;
        } else if !self.has_work_to_lose() {
            return self.backup.discard();
        } else if self.backup.resting_until().is_some() {
            return;
        }
        match self.backup.lacking(&status.to_back_up) {
            Some(design) => self.recall(design, backup::LARGEST, Purpose::Backup(design)),
            None => self.backup.write_note(self.note()),
        }
    }

    pub fn is_backed_up(&self) -> bool {
        self.playback.is_caught_up && self.backup.has(&self.playback.status.to_back_up, &self.note())
    }

    fn note(&self) -> Note {
        // A run's generation is noted when it stops, so that running writes nothing.
        let status = &self.playback.status;
        Note::new(self.file.as_ref(), if self.playback.is_busy() { status.design } else { status.now }.generation)
    }

    /// The editor has sent a design that the backup lacked, or else the reason why not.
    pub(super) fn back_up(&mut self, design: Moment, cells: Result<(Replay, Notes), &str>) {
        let is_last = self.playback.status.to_back_up.last() == Some(&design);
        match cells {
            Ok((cells, notes)) => self.backup.write_design(design, cells, notes, self.note(), is_last),
            Err(reason) => {
                self.backup.skip(design);
                // Each click on a huge field would say it again.
                if !std::mem::replace(&mut self.has_missed_a_backup, true) {
                    self.warn(&no_backup(reason));
                }
            }
        }
    }

    async fn catch_up_until(&mut self, holds: impl Fn(&Self) -> bool) {
        while !holds(self) {
            crate::base::platform::sleep(SLICE).await;
            self.catch_up();
        }
    }

    /// Saves an unsaved design to a new file, when there is no window to ask in, and says how that went.
    pub async fn rescue(&mut self) -> Option<String> {
        self.send(Command::WindDown);
        // An editor whose cells are lost for good sends no status, but its history still has the last known design.
        let began = Instant::now();
        self.catch_up_until(|tab| tab.playback.knows_its_design() || began.elapsed() > LONGEST_WIND_DOWN).await;
        let design = *self.playback.status.unsaved.last()?;
        let now = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        let spare_folder = (!IS_WEB).then(std::env::temp_dir);
        for folder in [PathBuf::new()].into_iter().chain(spare_folder) {
            // Macrocell holds a pattern of any size.
            let path = folder.join(format!("rescued-{}.mc", now.as_millis()));
            self.save(Saving::Design(design), path.clone());
            self.catch_up_until(|tab| !tab.transfers.is_writing()).await;
            if self.file.as_ref().is_some_and(|file| file.path == path) {
                break;
            }
        }
        self.message.take().map(|message| message.text)
    }
}

pub(super) fn no_backup(reason: &str) -> String {
    format!("These edits have no backup, so save them: {reason}.")
}
