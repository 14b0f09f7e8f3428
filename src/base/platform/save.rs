//! Saving that never leaves a file half written.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

/// Links can form a loop.
const MAX_LINKS: usize = 40;

/// File systems allow 255 bytes, and the name of a file that is being replaced gains eight for a moment.
const LONGEST_NAME: usize = 247;

/// The file that a path names, through any links, even if it does not exist yet.
pub(crate) fn resolved(path: &Path) -> PathBuf {
    let linked = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.into()), linked).take(MAX_LINKS).last().unwrap_or_default()
}

/// Devices, pipes and open descriptors cannot be replaced, only written to.
pub(crate) fn is_stream(path: &Path) -> bool {
    let is_descriptor = ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|known| path.starts_with(known));
    is_descriptor || fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// A new file that is to replace `target`. On Linux it has no name until it is whole, so a kill leaves no part of one.
fn stand_in_for(target: &Path) -> io::Result<AtomicWriteFile> {
    if target.is_dir() || target.to_string_lossy().ends_with('/') {
        Err(io::Error::new(io::ErrorKind::IsADirectory, "it is a folder; name a file in it"))
    } else if fs::metadata(target).is_ok_and(|found| found.permissions().readonly()) {
        Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"))
    } else if target.file_name().is_some_and(|name| name.len() > LONGEST_NAME) {
        Err(io::Error::new(io::ErrorKind::InvalidFilename, format!("shorten its name to {LONGEST_NAME} bytes")))
    } else if cfg!(target_os = "linux") && !Path::new("/proc/self/fd").exists() {
        // Otherwise this would show only at the end of the save, when the file is given its name.
        Err(io::Error::new(io::ErrorKind::Unsupported, "saving needs /proc; mount it, or print the result instead"))
    } else {
        let options = &mut AtomicWriteFile::options();
        #[cfg(unix)]
        atomic_write_file::unix::OpenOptionsExt::preserve_owner(options, false);
        options.open(target).inspect(|stand_in| keep_owner(target, stand_in.as_file()))
    }
}

/// Only the superuser may give a file away, and not on every file system, so a refusal is no reason to stop.
fn keep_owner(_old: &Path, _new: &File) {
    #[cfg(unix)]
    if let Ok(old) = fs::metadata(_old) {
        use std::os::unix::fs::{MetadataExt, fchown};
        crate::base::logged::Logged::or_log(fchown(_new, Some(old.uid()), Some(old.gid())), "keep a file's owner");
    }
}

/// Finds out, before any long work, whether its result could be saved.
pub(crate) fn check_writable(path: &Path) -> io::Result<()> {
    if is_stream(path) { Ok(()) } else { stand_in_for(&resolved(path)).map(drop) }
}

/// Replaces the file at `path` with what `write` writes, or leaves it as it was.
pub(crate) fn write_atomically<T, E: From<io::Error>>(
    path: &Path,
    write: impl FnOnce(&mut File) -> Result<T, E>,
) -> Result<T, E> {
    if is_stream(path) {
        return write(&mut File::options().append(true).open(path)?);
    }
    let mut stand_in = stand_in_for(&resolved(path))?;
    let written = write(stand_in.as_file_mut())?;
    stand_in.commit()?;
    Ok(written)
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_long_name_is_saved_or_refused_beforehand_and_nothing_else_is_left() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a".repeat(LONGEST_NAME));
        for text in ["old", "new"] {
            check_writable(&path).and_then(|()| write_atomically(&path, |file| write!(file, "{text}"))).unwrap();
            assert_eq!(fs::read_to_string(&path).unwrap(), text);
        }
        let refusal = check_writable(&folder.path().join("a".repeat(LONGEST_NAME + 1))).unwrap_err();
        assert!(refusal.to_string().contains("247 bytes"));
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
