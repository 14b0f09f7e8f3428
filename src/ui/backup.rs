//! A copy of a tab's unsaved edits, which outlives a crash or a kill.
//!
//! A backup is three entries of the store. `NAME.mc` has the cells as they were last edited, so that a run which wrecks
//! a design does not replace it. `NAME.json` has the generation that they had been run to, and the tab's file.
//! `NAME.lock` is locked for as long as a window has the tab open, so one that can be locked has been left behind.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use web_time::{Instant, SystemTime};

use super::host::{Claim, Store, Wake};
use super::jobs::Job;
use crate::editor::{Moment, Status};
use crate::engine::EngineKind;
use crate::format::{Document, Format, ReadOptions};
use crate::logged::Logged;
use crate::platform::IS_WEB;

const VERSION: u32 = 1;

/// More cells than fit in this many bytes take too long to copy after each edit.
const LARGEST: u128 = if IS_WEB { 1 << 20 } else { 16 << 20 };

/// Between two writes there is at least this long, and this many times as long as the first took.
const LEAST_PAUSE: Duration = Duration::from_millis(250);
const PAUSE_RATIO: u32 = 10;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Note {
    version: u32,
    pub generation: u64,
    pub file: Option<PathBuf>,
    pub saves_in_place: bool,
}

impl Note {
    pub fn new(file: Option<PathBuf>, saves_in_place: bool) -> Self {
        Self { version: VERSION, generation: 0, file, saves_in_place }
    }
}

/// The name of a backup, which no other window can use while this lasts.
pub(super) struct Slot {
    name: String,
    claim: Claim,
}

impl Slot {
    fn claim(store: &Store, name: String) -> std::io::Result<Self> {
        Ok(Self { claim: store.claim(&format!("{name}.lock"))?, name })
    }

    fn new(store: &Store) -> std::io::Result<Self> {
        static MADE: AtomicU32 = AtomicU32::new(0);
        let now = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        Self::claim(store, format!("{}-{:04}", now.as_micros(), MADE.fetch_add(1, Ordering::Relaxed)))
    }

    /// The backups that no window has open, the oldest first.
    pub fn left_behind(store: &Store) -> Vec<Self> {
        let mut names: Vec<_> =
            store.names().iter().filter_map(|it| Some(it.strip_suffix(".mc")?.to_owned())).collect();
        names.sort();
        names.into_iter().filter_map(|name| Self::claim(store, name).or_log("claim a backup")).collect()
    }

    /// One that cannot be read is set aside, so that it is neither lost nor complained of at every start.
    pub fn read(&self, store: &Store, options: &ReadOptions) -> Result<(Document, Note)> {
        let [cells, note, aside] = ["mc", "json", "damaged"].map(|ending| format!("{}.{ending}", self.name));
        // The cells are worth having without the note.
        let note =
            store.read(&note).ok().flatten().and_then(|bytes| serde_json::from_slice(&bytes).or_log("read a note"));
        let note: Note = note.unwrap_or_default();
        ensure!(
            note.version <= VERSION,
            "{} is an unsaved tab from a later version of gpulife",
            store.describe(&cells)
        );
        let read = || anyhow::Ok(Document::read_with(&store.read(&cells)?.context("it has gone")?[..], options)?);
        let document = read().with_context(|| {
            let place = if store.rename(&cells, &aside).is_ok() { &aside } else { &cells };
            format!("cannot bring back the unsaved tab in {}", store.describe(place))
        })?;
        Ok((document, note))
    }
}

pub(super) struct Backup {
    store: Store,
    wake: Wake,
    slot: Option<Slot>,
    /// The moment of the latest cells that it was given, and those cells until they are being written.
    cells_at: Option<Moment>,
    unwritten: Option<Document>,
    written_note: Option<Note>,
    job: Option<(Instant, Job<Result<()>>)>,
    not_before: Instant,
    has_complained: bool,
}

impl Backup {
    pub fn new(store: Store, wake: Wake) -> Self {
        let (not_before, has_complained) = (Instant::now(), false);
        Self {
            store,
            wake,
            slot: None,
            cells_at: None,
            unwritten: None,
            written_note: None,
            job: None,
            not_before,
            has_complained,
        }
    }

    /// Goes on with a backup that was left behind, whose cells are those of `moment`.
    pub fn adopt(&mut self, slot: Slot, moment: Moment) {
        (self.slot, self.cells_at) = (Some(slot), Some(moment));
    }

    pub fn can_hold(status: &Status) -> bool {
        // What HashLife holds is as small in a file as it is in memory.
        status.engine == EngineKind::HashLife || status.extent.most_bytes(status.setup.rule.planes()) <= LARGEST
    }

    /// Whether running its cells on would not lead to those of `now`.
    pub fn lacks(&self, now: Moment) -> bool {
        self.cells_at.is_none_or(|then| then.revision != now.revision || then.generation > now.generation)
    }

    pub fn take_cells(&mut self, document: Document, moment: Moment) {
        (self.unwritten, self.cells_at) = (Some(document), Some(moment));
    }

    pub fn is_writing(&self) -> bool {
        self.job.is_some()
    }

    /// The end of the pause after the last write, if that is still to come.
    pub fn resting_until(&self) -> Option<Instant> {
        Some(self.not_before).filter(|&end| end > Instant::now())
    }

    /// The user is told once for each tab.
    fn complaint(&mut self, reason: &str) -> Option<String> {
        let is_first = !std::mem::replace(&mut self.has_complained, true);
        is_first.then(|| format!("These edits would not come back after a crash, so save them: {reason}."))
    }

    /// The cells of `moment` cannot be had. Returns any complaint.
    pub fn skip(&mut self, moment: Moment, reason: &str) -> Option<String> {
        self.cells_at = Some(moment);
        self.complaint(reason)
    }

    /// Hears of the end of a write, and returns any complaint.
    pub fn catch_up(&mut self) -> Option<String> {
        let (began, job) = self.job.as_mut()?;
        let outcome = job.take_outcome()?;
        (self.not_before, self.job) = (Instant::now() + LEAST_PAUSE.max(PAUSE_RATIO * began.elapsed()), None);
        self.complaint(&format!("{:#}", outcome.err()?))
    }

    /// Starts to write whatever is new, and returns any complaint. With no `generation`, it is that of the cells.
    pub fn write(&mut self, note: Note, generation: Option<u64>) -> Option<String> {
        let note = Note { generation: generation.or(self.cells_at.map(|moment| moment.generation))?, ..note };
        if self.unwritten.is_none() && (self.slot.is_none() || self.written_note.as_ref() == Some(&note)) {
            return None;
        }
        let document = self.unwritten.take();
        let name = match self.slot.take().map_or_else(|| Slot::new(&self.store), Ok) {
            Ok(slot) => self.slot.insert(slot).name.clone(),
            Err(error) => return self.complaint(&format!("cannot write in {}: {error}", self.store.describe(""))),
        };
        let (store, note) = (self.store.clone(), self.written_note.insert(note).clone());
        let write = async move |_| {
            if let Some(document) = document {
                let mut text = Vec::new();
                document.write(Format::Macrocell, &mut text)?;
                store.write(&format!("{name}.mc"), &text)?;
            }
            Ok(store.write(&format!("{name}.json"), &serde_json::to_vec(&note)?)?)
        };
        self.job = Some((Instant::now(), Job::start(self.wake.clone(), write)));
        None
    }

    /// The edits have been saved or given up. No write may be under way.
    pub fn discard(&mut self) {
        (self.cells_at, self.unwritten, self.written_note) = (None, None, None);
        if let Some(Slot { name, claim: _held }) = self.slot.take() {
            ["mc", "json", "lock"].iter().for_each(|ending| self.store.remove(&format!("{name}.{ending}")));
        }
    }
}
