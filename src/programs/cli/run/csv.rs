//! A run's time series, as CSV that is written while it runs.
//!
//! A checkpoint notes how many rows there are, and the length and CRC of their text. A run that goes on from it cuts
//! the file back to that, so no row is lost or doubled, wherever the last run was killed.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::programs::cli::failure::cannot_write;
use crate::{Rule, Statistics, World};

/// A row is in the file no later than this, for whoever is watching it.
const LONGEST_DELAY: Duration = Duration::from_millis(100);

/// The names of the notes in a checkpoint.
pub(super) const EVERY: &str = "csv_every";
const ROWS: &str = "csv_rows";
const BYTES: &str = "csv_bytes";
const CRC: &str = "csv_crc32";

type Crc = flate2::CrcWriter<io::Sink>;
pub(super) type Notes = BTreeMap<String, u64>;

pub(super) struct Csv {
    first_generation: u64,
    every: NonZeroU64,
    rows: u64,
    /// Only rank 0 has one. The others keep count, to know which generations get a row.
    out: Option<Out>,
}

struct Out {
    path: PathBuf,
    /// `None` is standard output.
    file: Option<File>,
    /// Whole rows, so that a kill is unlikely to leave part of one.
    unwritten: Vec<u8>,
    written_at: Instant,
    bytes: u64,
    crc: Crc,
    failure: Option<io::Error>,
}

impl Out {
    fn write(&mut self) {
        let outcome = match &mut self.file {
            _ if self.failure.is_some() => Ok(()),
            Some(file) => file.write_all(&self.unwritten),
            None => io::stdout().write_all(&self.unwritten),
        };
        self.failure = self.failure.take().or(outcome.and(self.crc.write_all(&self.unwritten)).err());
        (self.bytes, self.written_at) = (self.bytes + self.unwritten.len() as u64, Instant::now());
        self.unwritten.clear();
    }
}

/// Opens the file that a checkpoint has `notes` of, and cuts off the rows that came later.
fn reopen(path: &Path, notes: &Notes) -> Result<(File, Crc)> {
    let gone =
        "it does not have the rows that the checkpoint does; put it back, or remove the checkpoint to start again";
    // Windows refuses to cut a file that is open for appending. Reading the kept rows leaves the position at their end.
    let (file, bytes) = (File::options().read(true).write(true).open(path).context(gone)?, notes[BYTES]);
    let mut kept = Crc::new(io::sink());
    let length = io::copy(&mut io::Read::take(&file, bytes), &mut kept)?;
    ensure!(length == bytes && notes[CRC] == u64::from(kept.crc().sum()), gone);
    file.set_len(bytes)?;
    Ok((file, kept))
}

impl Csv {
    /// For a run from `start`. With the `notes` of a checkpoint, it goes on from those.
    pub fn open(path: Option<&Path>, every: NonZeroU64, start: &World, notes: &Notes) -> Result<Self> {
        let is_resumed = [ROWS, BYTES, CRC].iter().all(|&name| notes.contains_key(name));
        let open = |path: &Path| {
            let (file, crc, bytes) = match () {
                _ if path == "-" => (None, Crc::new(io::sink()), 0),
                _ if is_resumed => reopen(path, notes).map(|(file, crc)| (Some(file), crc, notes[BYTES]))?,
                _ => (Some(File::create(path)?), Crc::new(io::sink()), 0),
            };
            let colours = if start.rule == Rule::IMMIGRATION { ",first_colour,second_colour" } else { "" };
            let header =
                if is_resumed { String::new() } else { format!("generation,population,x,y,width,height{colours}\n") };
            let (path, unwritten, written_at) = (path.into(), header.into(), Instant::now());
            anyhow::Ok(Out { path, file, unwritten, written_at, bytes, crc, failure: None })
        };
        let out = path.map(|path| open(path).with_context(|| cannot_write(path))).transpose()?;
        Ok(Self { first_generation: start.generation, every, rows: if is_resumed { notes[ROWS] } else { 0 }, out })
    }

    fn generation_of(&self) -> impl Fn(u64) -> Option<u64> + use<> {
        let (first, every) = (self.first_generation, self.every.get());
        move |row| row.checked_mul(every)?.checked_add(first)
    }

    /// The generations of the rows to come.
    pub fn due(&self) -> impl Iterator<Item = u64> + use<> {
        (self.rows..).map_while(self.generation_of())
    }

    pub fn add(&mut self, Statistics { generation, population, colours, bounds, .. }: Statistics) {
        self.rows += 1;
        let Some(out) = &mut self.out else { return };
        let bounds = bounds.map_or(",,0,0".into(), |it| format!("{},{},{},{}", it.x, it.y, it.width, it.height));
        let colours = colours.map(|[first, second]| format!(",{first},{second}")).unwrap_or_default();
        out.unwritten.extend(format!("{generation},{population},{bounds}{colours}\n").bytes());
    }

    /// Writes the rows that have waited long enough. Returns false once writing has failed.
    pub fn keep_up(&mut self) -> bool {
        let Some(out) = &mut self.out else { return true };
        if !out.unwritten.is_empty() && (out.unwritten.len() > 1 << 16 || out.written_at.elapsed() > LONGEST_DELAY) {
            out.write();
        }
        out.failure.is_none()
    }

    /// Writes all rows so far. With `notes` for a checkpoint, it also waits until they are safe on the disk.
    pub fn flush(&mut self, notes: Option<&mut Notes>) -> Result<()> {
        let Some(out) = &mut self.out else { return Ok(()) };
        out.write();
        if let (Some(file), Some(notes), None) = (&out.file, notes, &out.failure) {
            out.failure = file.sync_data().err();
            let values =
                [(EVERY, self.every.get()), (ROWS, self.rows), (BYTES, out.bytes), (CRC, out.crc.crc().sum().into())];
            notes.extend(values.map(|(name, value)| (name.into(), value)));
        }
        let failure = out.failure.as_ref().map(|error| io::Error::new(error.kind(), error.to_string()));
        failure.map_or(Ok(()), Err).with_context(|| cannot_write(&out.path))
    }

    /// Ends with a row for the `last` generation, unless that has one. It is no part of a checkpoint, so a longer run
    /// that goes on from there has the same rows as if it had never stopped.
    pub fn finish(mut self, last: Statistics) -> Result<()> {
        if self.rows.checked_sub(1).and_then(self.generation_of()).is_none_or(|latest| latest < last.generation) {
            self.add(last);
        }
        self.flush(None)
    }
}
