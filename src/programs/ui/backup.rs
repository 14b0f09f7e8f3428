//! A copy of a tab's unsaved designs, which outlives a crash or a kill.
//!
//! A backup is several entries of the store. `NAME.mc` has the first design, and `NAME.1.later`, `NAME.2.later` and so
//! on have any that were made from it at later generations, as macrocell files too. A run replaces none of them.
//! `NAME.json` has the generation that the last had been run to, and the tab's file.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use web_time::Instant;

use super::contents::{Contents, File};
use super::host::{self, Store};
use super::jobs::replayed;
use super::settings::storable_path;
use super::slot::Slot;
use crate::base::{IS_WEB, Job, Logged, Wake};
use crate::documents::format::{Document, Format, ReadOptions};
use crate::interaction::editor::{Moment, Notes, Replay};

/// Version 1 had no later designs, and no generation for the file.
const VERSION: u32 = 2;
pub(super) const ENDING: &str = "mc";

/// More cells than fit in this many bytes take too long to copy after each edit.
pub(super) const LARGEST: u128 = if IS_WEB { 1 << 20 } else { 16 << 20 };

/// The pause between two writes is this many times as long as the first took, within these bounds.
const PAUSE_RATIO: u32 = 10;
const MIN_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(3);

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Note {
    version: u32,
    generation: u64,
    file: Option<PathBuf>,
    saves_in_place: bool,
    #[serde(default)]
    generation_in_file: u64,
}

impl Note {
    pub fn new(file: Option<&File>, generation: u64) -> Self {
        let mut note = Self { version: VERSION, generation, ..Self::default() };
        if let Some(File { path, saves_in_place, generation }) = file {
            // A file that could not be found again still gives the tab its name.
            let whole = storable_path(path);
            (note.saves_in_place, note.generation_in_file) = (*saves_in_place && whole.is_some(), *generation);
            note.file = whole.or_else(|| Some(path.file_name()?.to_string_lossy().into_owned().into()));
        }
        note
    }
}

fn entry_of(name: &str, nth: usize) -> String {
    if nth == 0 { format!("{name}.{ENDING}") } else { format!("{name}.{nth}.later") }
}

/// The numbers of a backup's later designs, in order.
fn later_entries(store: &Store, name: &str) -> Vec<usize> {
    let number = |entry: &String| entry.strip_prefix(name)?.strip_prefix('.')?.strip_suffix(".later")?.parse().ok();
    let mut numbers: Vec<usize> = store.names().iter().filter_map(number).collect();
    numbers.sort_unstable();
    numbers
}

/// Parses an entry that holds `what`. One that cannot be read is set aside, so that it is neither lost nor complained
/// of at every start.
pub(super) fn read_or_set_aside<T>(
    store: &Store,
    entry: &str,
    what: &str,
    parse: impl Fn(&[u8]) -> Result<T>,
) -> Result<T> {
    let read = || parse(&store.read(entry)?.context("it has gone")?);
    read().with_context(|| {
        let aside = format!("{}.damaged", entry.rsplit_once('.').map_or(entry, |(stem, _)| stem));
        let place = if store.rename(entry, &aside).is_ok() { &aside } else { entry };
        format!("cannot bring back {what} in {}", store.describe(place))
    })
}

/// The tab whose backup was left behind in `slot`.
pub(super) fn read(slot: Slot, store: &Store, options: &ReadOptions) -> Result<Contents> {
    // The cells are worth having without the note.
    let note = store.read(&slot.entry("json")).ok().flatten();
    let note: Note = note.and_then(|bytes| serde_json::from_slice(&bytes).or_log("read a note")).unwrap_or_default();
    let place = store.describe(&slot.entry(ENDING));
    ensure!(note.version <= VERSION, "{place} is an unsaved tab from a later version of gpulife");

    let parse = |bytes: &[u8]| Ok(Document::read_with(bytes, options)?);
    let read_design = |nth| read_or_set_aside(store, &entry_of(slot.name(), nth), "the unsaved cells", parse);
    let mut contents = *Contents::of_document(read_design(0)?);
    let (first, later) = (&mut contents.start.scene.document, &mut contents.start.later);
    for nth in later_entries(store, slot.name()) {
        let reached = later.last().unwrap_or(first).world.generation;
        match read_design(nth) {
            // One that is out of order was about to be removed.
            Ok(design) => later.extend((design.world.generation > reached).then_some(design)),
            Err(error) => first.notices.push(format!("{error:#}.")),
        }
    }
    let Note { generation, file, saves_in_place, generation_in_file, .. } = note;
    contents.file = file.map(|path| File { path, saves_in_place, generation: generation_in_file });
    (contents.backup, contents.start.is_unsaved) = (Some((slot, generation)), true);
    Ok(contents)
}

struct Writing {
    began: Instant,
    design: Option<Moment>,
    job: Job<()>,
}

pub(super) struct Backup {
    store: Store,
    wake: Wake,
    slot: Option<Slot>,
    /// The tab's unsaved designs that it has been given so far, in order. Each has an entry, unless it was too large.
    designs: Vec<(Moment, bool)>,
    /// The note in the store, and the number of designs that were then left there.
    written: Option<(Note, usize)>,
    writing: Option<Writing>,
    not_before: Instant,
    /// Why the store does not have what it should. It is tried again and again.
    pub failure: Option<String>,
}

impl Backup {
    pub fn new(store: Store, wake: Wake) -> Self {
        let (slot, designs, written, writing, failure) = Default::default();
        Self { store, wake, slot, designs, written, writing, not_before: Instant::now(), failure }
    }

    /// Goes on with a backup that was left behind.
    pub fn adopt(&mut self, slot: Slot) {
        self.slot = Some(slot);
    }

    pub fn is_writing(&self) -> bool {
        self.writing.is_some()
    }

    /// The end of the pause after the last write, if that is still to come. A page that is going has no time to pause.
    pub fn resting_until(&self) -> Option<Instant> {
        Some(self.not_before).filter(|&end| end > Instant::now() && !(host::may_be_going() && self.failure.is_none()))
    }

    /// Hears of the end of a write, or calls off one for a design that is no longer `unsaved`.
    pub fn catch_up(&mut self, unsaved: &[Moment]) {
        let Some(Writing { began, design, job }) = &mut self.writing else { return };
        let is_unwanted = design.is_some_and(|design| !unsaved.contains(&design));
        if is_unwanted {
            job.cancel();
        }
        let Some(outcome) = job.take_outcome() else { return };
        let mut pause = (PAUSE_RATIO * began.elapsed()).clamp(MIN_PAUSE, LONGEST_PAUSE);
        self.designs.extend(design.filter(|_| outcome.is_ok()).map(|design| (design, true)));
        match outcome {
            Ok(()) => self.failure = None,
            Err(_) if is_unwanted => (self.written, pause) = (None, MIN_PAUSE),
            Err(error) => (self.written, self.failure, pause) = (None, Some(format!("{error:#}")), PAUSE_AFTER_FAILURE),
        }
        (self.not_before, self.writing) = (Instant::now() + pause, None);
    }

    /// Whether the store has these designs and no others, with this note.
    pub fn has(&self, unsaved: &[Moment], note: &Note) -> bool {
        let has_designs = self.designs.iter().map(|(design, _)| design).eq(unsaved);
        has_designs && !self.is_writing() && (self.slot.is_none() || !unsaved.is_empty() && self.has_note(note))
    }

    /// The note is written last, after the entries of any designs that have been given up are removed.
    fn has_note(&self, note: &Note) -> bool {
        self.written.as_ref().is_some_and(|(written, kept)| (written, *kept) == (note, self.entries().max(1)))
    }

    /// The first of the `unsaved` designs that it lacks. It forgets those that are no longer among them.
    pub fn lacking(&mut self, unsaved: &[Moment]) -> Option<Moment> {
        self.designs.truncate(self.designs.iter().zip(unsaved).take_while(|((own, _), it)| own == *it).count());
        unsaved.get(self.designs.len()).copied()
    }

    /// Passes over the design that [`Backup::lacking`] gave, which is too large to keep.
    pub fn skip(&mut self, design: Moment) {
        self.designs.push((design, false));
        self.not_before = Instant::now() + MIN_PAUSE;
    }

    fn entries(&self) -> usize {
        self.designs.iter().filter(|(_, has_entry)| *has_entry).count()
    }

    /// Starts to write the design that [`Backup::lacking`] gave.
    pub fn write_design(&mut self, design: Moment, cells: Replay, notes: Notes, note: Note, is_last: bool) {
        self.write(Some((design, cells, notes)), note, is_last.then(|| self.entries() + 1));
    }

    /// Starts to write the note, and to remove the designs that have been given up, if either is due.
    pub fn write_note(&mut self, note: Note) {
        if self.slot.is_some() && !self.has_note(&note) {
            // An older design is better than none, if the present one is too large.
            self.write(None, note, Some(self.entries().max(1)));
        }
    }

    fn write(&mut self, cells: Option<(Moment, Replay, Notes)>, note: Note, kept: Option<usize>) {
        let claimed = self.slot.take().map_or_else(|| Slot::new(&self.store), Ok);
        let name = claimed.map(|slot| self.slot.insert(slot).name().to_owned());
        let (store, nth, design) = (self.store.clone(), self.entries(), cells.as_ref().map(|(design, ..)| *design));
        self.written = kept.map(|kept| (note.clone(), kept));
        let write = async move |mut watch| {
            let name = name.with_context(|| format!("cannot write in {}", store.describe("")))?;
            if let Some((_, replay, notes)) = cells {
                let mut text = Vec::new();
                notes.on(replayed(replay, &mut watch).await?).write(Format::Macrocell, &mut text)?;
                store.write(&entry_of(&name, nth), &text)?;
            }
            let surplus = later_entries(&store, &name).into_iter().filter(|&nth| kept.is_some_and(|kept| nth >= kept));
            surplus.for_each(|nth| store.remove(&entry_of(&name, nth)));
            Ok(store.write(&format!("{name}.json"), &serde_json::to_vec(&note)?)?)
        };
        self.writing = Some(Writing { began: Instant::now(), design, job: Job::start(self.wake.clone(), write) });
    }

    /// The edits have been saved or given up. No write may be under way.
    pub fn discard(&mut self) {
        (self.designs, self.written, self.failure) = Default::default();
        if let Some(slot) = self.slot.take() {
            let later = later_entries(&self.store, slot.name()).into_iter().map(|nth| entry_of(slot.name(), nth));
            later.chain([slot.entry(ENDING), slot.entry("json")]).for_each(|entry| self.store.remove(&entry));
            slot.give_up(&self.store);
        }
    }
}
