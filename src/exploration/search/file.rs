//! A search's result file on disk, which is also its checkpoint.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::{Findings, FindingsError};
use crate::base::platform::{Lock, write_atomically};

/// The file in which a search is kept. While this exists, no other gpulife can write that file.
///
/// ```
/// use std::time::Duration;
/// use gpulife::{FindingsFile, Options, Rule, Search};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("search.json");
/// let (mut file, minute) = (FindingsFile::lock(&path)?, Duration::from_secs(60));
/// let mut findings = Search::new(Rule::LIFE, 7, 20).no_findings();
/// file.restore(&mut findings)?;
/// let outcome = findings.complete(.., &Options::default(), minute, |so_far| file.save_if_due(so_far, minute));
/// file.save(&findings)?;
/// outcome?;
/// assert_eq!(file.read()?, Some(findings));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct FindingsFile {
    path: PathBuf,
    last_saved: Instant,
    _lock: Option<Lock>,
}

impl FindingsFile {
    /// The file need not exist yet. If another process has it, the error is of the kind [`io::ErrorKind::WouldBlock`].
    pub fn lock(path: &Path) -> io::Result<Self> {
        Ok(Self { _lock: Lock::take_if_possible(path)?, path: path.into(), last_saved: Instant::now() })
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What it holds, or `None` if there is no such file yet.
    pub fn read(&self) -> Result<Option<Findings>, FindingsError> {
        read_if_present(&self.path)
    }

    /// Replaces `findings` with the file's, if those have more soups or `findings` have none, and returns whether it
    /// has. It is an error if the file is of another search.
    pub fn restore(&self, findings: &mut Findings) -> Result<bool, FindingsError> {
        findings.restore_from(&self.path)
    }

    /// Replaces the file in one step.
    pub fn save(&mut self, findings: &Findings) -> io::Result<()> {
        let outcome = write_atomically(&self.path, |file| findings.write(file));
        self.last_saved = Instant::now();
        outcome
    }

    /// Saves, unless it has done so within `interval`. A search is worth more than its checkpoint, so a failure is only
    /// logged as a warning.
    pub fn save_if_due(&mut self, findings: &Findings, interval: Duration) {
        if self.last_saved.elapsed() >= interval
            && let Err(error) = self.save(findings)
        {
            log::warn!("cannot write {}: {error}", self.path.display());
        }
    }
}

fn read_if_present(path: &Path) -> Result<Option<Findings>, FindingsError> {
    path.is_file().then(|| Findings::open(path)).transpose()
}

impl Findings {
    /// Reads the result file at `path`, which a search may still be writing.
    pub fn open(path: &Path) -> Result<Self, FindingsError> {
        Self::read(File::open(path).map_err(FindingsError::Io)?)
    }

    /// [`FindingsFile::restore`], without the lock.
    pub(crate) fn restore_from(&mut self, path: &Path) -> Result<bool, FindingsError> {
        let Some(stored) = read_if_present(path)? else { return Ok(false) };
        self.check_same_search(&stored)?;
        Ok((stored.soups > self.soups || self.soups == 0).then(|| *self = stored).is_some())
    }
}
