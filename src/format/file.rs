//! Saving that never leaves a file half written.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// The file that a path names, through any links.
fn resolved(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.into())
}

/// Devices and pipes cannot be replaced, only written to.
fn is_stream(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// A new file beside `target`, with its permissions.
fn stand_in(target: &Path) -> io::Result<NamedTempFile> {
    let existing = fs::metadata(target).ok();
    if existing.as_ref().is_some_and(fs::Metadata::is_dir) || target.to_string_lossy().ends_with('/') {
        return Err(io::Error::new(io::ErrorKind::IsADirectory, "it is a folder; name a file in it"));
    }
    if existing.as_ref().is_some_and(|found| found.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
    }
    let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // `File::create_new` gives the permissions of any new file, where a temporary one would be private.
    let file = tempfile::Builder::new().prefix(".gpulife-").make_in(folder, |path| File::create_new(path))?;
    if let Some(found) = existing {
        file.as_file().set_permissions(found.permissions())?;
    }
    Ok(file)
}

/// Finds out, before any long work, whether its result could be saved.
pub(crate) fn check_writable(path: &Path) -> io::Result<()> {
    if is_stream(path) { Ok(()) } else { stand_in(&resolved(path)).map(drop) }
}

pub(crate) fn write_atomically<T, E: From<io::Error>>(
    path: &Path,
    write: impl FnOnce(&mut File) -> Result<T, E>,
) -> Result<T, E> {
    if is_stream(path) {
        return write(&mut File::options().write(true).open(path)?);
    }
    let target = resolved(path);
    let mut file = stand_in(&target)?;
    let written = write(file.as_file_mut())?;
    file.as_file().sync_all()?;
    file.persist(target).map_err(|failure| failure.error)?;
    Ok(written)
}
