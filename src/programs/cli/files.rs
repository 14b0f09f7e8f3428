//! The one check, before any work, that a command's outputs can be written and will destroy nothing that is needed.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::failure::{UsageError, cannot_write};
use crate::base::platform::{Lock, check_writable, folder_of, is_stream, resolved};
use crate::{CheckpointError, CheckpointFile, Findings, FindingsError, Scene};

/// No command writes these kinds, so one that is there is somebody's input. A pattern finds its rule by a name in it.
const ENDINGS_ONLY_READ: [&str; 2] = ["rule", "zip"];

/// What a command writes in a file. Rows and checkpoints are written throughout a run, so they are locked here.
/// A [`FindingsFile`](crate::FindingsFile) takes its own lock.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Use {
    /// Cells or a picture.
    Result,
    /// Cells with all that an input had, which may therefore replace it.
    Successor,
    Rows,
    Checkpoint,
    Findings,
}

/// An option, the file that it names if it was given, and what for.
pub(super) type Output<'a> = (&'static str, Option<&'a Path>, Use);

/// Where a file is, or would be.
fn place_of(path: &Path) -> Option<PathBuf> {
    let path = resolved(path);
    Some(folder_of(&path).canonicalize().ok()?.join(path.file_name()?))
}

pub(super) fn is_same_file(a: &Path, b: &Path) -> bool {
    match a.is_file() && b.is_file() {
        true => same_file::is_same_file(a, b).unwrap_or(false),
        false => place_of(a).is_some_and(|place| Some(place) == place_of(b)),
    }
}

/// Whether a path is `-`, a pipe or a device.
pub(super) fn is_printed(path: &Path) -> bool {
    path == "-" || is_stream(path)
}

fn is_only_read(path: &Path) -> bool {
    let has_ending = |own: &str| resolved(path).extension().is_some_and(|ending| ending.eq_ignore_ascii_case(own));
    path.is_file() && ENDINGS_ONLY_READ.into_iter().any(has_ending)
}

/// An input may be `-`, or lead into an archive. The locks are to be kept until all has been written.
pub(super) fn check(inputs: &[&Path], outputs: &[Output]) -> Result<Vec<Lock>> {
    let stored = |&input: &&Path| match input.ancestors().find(|outer| outer.is_file()) {
        _ if input == "-" => PathBuf::from("/dev/stdin"),
        file => file.unwrap_or(input).into(),
    };
    let (inputs, mut earlier, mut locks) = (Vec::from_iter(inputs.iter().map(stored)), Vec::new(), Vec::new());
    for &(option, path, purpose) in outputs {
        let Some(path) = path.filter(|path| !is_printed(path)) else { continue };
        let taken = |why: &str| UsageError(format!("{option} needs a file of its own, and {} {why}", path.display()));
        let is_input = purpose != Use::Successor && inputs.iter().any(|input| is_same_file(input, path));
        ensure!(!is_input && !is_only_read(path), taken("is an input; name another"));
        ensure!(!earlier.iter().any(|&other| is_same_file(other, path)), taken("has another use"));
        earlier.push(path);
        let claim = || {
            check_writable(path)?;
            let lock = match purpose {
                Use::Rows | Use::Checkpoint => Lock::take_if_possible(path)?,
                Use::Result | Use::Successor | Use::Findings => Lock::check_free(path).map(|()| None)?,
            };
            check_holds_no_long_work(path, purpose).map(|()| lock)
        };
        locks.extend(claim().with_context(|| cannot_write(path))?);
    }
    Ok(locks)
}

/// A checkpoint or the result of a search is replaced only by another, and that has checks of its own.
fn check_holds_no_long_work(path: &Path, purpose: Use) -> Result<()> {
    let Some(file) = File::open(path).ok().filter(|file| file.metadata().is_ok_and(|found| found.len() > 0)) else {
        return Ok(());
    };
    let is_checkpoint =
        || !matches!(CheckpointFile::open(path, &Scene::default()), Err(CheckpointError::NotACheckpoint));
    let is_search = || !matches!(Findings::read(file), Err(FindingsError::Syntax(_) | FindingsError::Io(_)));
    ensure!(
        purpose == Use::Checkpoint || !is_checkpoint(),
        "it is the checkpoint of a run; name another file, or remove it"
    );
    ensure!(purpose == Use::Findings || !is_search(), "it is the result of a search; name another file, or remove it");
    Ok(())
}
