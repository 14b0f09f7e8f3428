//! Saving that never leaves a file half written.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use tempfile::NamedTempFile;

use crate::logged::Logged;

/// Links can form a loop.
const MOST_LINKS: usize = 40;

/// File systems allow 255 bytes, and the name of a file that is being replaced gains eight for a moment.
const LONGEST_NAME: usize = 247;

/// The file that a path names, through any links, even if it does not exist yet.
pub(crate) fn resolved(path: &Path) -> PathBuf {
    let linked = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.into()), linked).take(MOST_LINKS).last().unwrap_or_default()
}

/// Devices, pipes and open descriptors cannot be replaced, only written to.
pub(crate) fn is_stream(path: &Path) -> bool {
    let is_descriptor = ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|known| path.starts_with(known));
    is_descriptor || fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// A new file that is to replace another.
enum StandIn {
    /// On Linux it has no name until it is whole, so a kill leaves nothing behind.
    Usual(AtomicWriteFile),
    /// For what the usual kind cannot do: a very long name, a folder that cannot be listed, or Linux without `/proc`.
    Named(NamedTempFile),
}

impl StandIn {
    fn new(target: &Path) -> io::Result<Self> {
        let existing = fs::metadata(target).ok();
        if existing.as_ref().is_some_and(fs::Metadata::is_dir) || target.to_string_lossy().ends_with('/') {
            return Err(io::Error::new(io::ErrorKind::IsADirectory, "it is a folder; name a file in it"));
        }
        if existing.as_ref().is_some_and(|found| found.permissions().readonly()) {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
        }
        let mut stand_in = Self::usual(target).map_or_else(|| Self::named(target), Ok)?;
        if let Some(found) = existing {
            // Only the superuser may give a file away, and not on every file system, so a refusal is no reason to stop.
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                fchown(stand_in.file(), Some(found.uid()), Some(found.gid())).or_log("keep a file's owner");
            }
            stand_in.file().set_permissions(found.permissions())?;
        }
        Ok(stand_in)
    }

    fn usual(target: &Path) -> Option<Self> {
        if target.file_name()?.len() > LONGEST_NAME || cfg!(target_os = "linux") && !Path::new("/proc/self/fd").exists()
        {
            return None;
        }
        let options = &mut AtomicWriteFile::options();
        #[cfg(unix)]
        atomic_write_file::unix::OpenOptionsExt::preserve_owner(options, false);
        options.open(target).or_log("start an unnamed file").map(Self::Usual)
    }

    fn named(target: &Path) -> io::Result<Self> {
        let folder = super::folder_of(target);
        // `File::create_new` gives the permissions of any new file, where a temporary one would be private.
        tempfile::Builder::new().prefix(".gpulife-").make_in(folder, |path| File::create_new(path)).map(Self::Named)
    }

    fn file(&mut self) -> &mut File {
        match self {
            Self::Usual(file) => file.as_file_mut(),
            Self::Named(file) => file.as_file_mut(),
        }
    }

    fn replace(self, target: &Path) -> io::Result<()> {
        match self {
            Self::Usual(file) => file.commit(),
            Self::Named(file) => file.as_file().sync_all().and_then(|()| Ok(file.into_temp_path().persist(target)?)),
        }
    }
}

/// Finds out, before any long work, whether its result could be saved.
pub(crate) fn check_writable(path: &Path) -> io::Result<()> {
    if is_stream(path) { Ok(()) } else { StandIn::new(&resolved(path)).map(drop) }
}

/// Replaces the file at `path` with what `write` writes, or leaves it as it was.
pub(crate) fn write_atomically<T, E: From<io::Error>>(
    path: &Path,
    write: impl FnOnce(&mut File) -> Result<T, E>,
) -> Result<T, E> {
    if is_stream(path) {
        return write(&mut File::options().append(true).open(path)?);
    }
    let target = resolved(path);
    let mut stand_in = StandIn::new(&target)?;
    let written = write(stand_in.file())?;
    stand_in.replace(&target)?;
    Ok(written)
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_name_of_any_allowed_length_is_saved_and_nothing_else_is_left() {
        let folder = tempfile::tempdir().unwrap();
        for (count, length) in (1..).zip([LONGEST_NAME, LONGEST_NAME + 1, 255]) {
            let path = folder.path().join("a".repeat(length));
            for text in ["old", "new"] {
                check_writable(&path).and_then(|()| write_atomically(&path, |file| write!(file, "{text}"))).unwrap();
                assert_eq!(fs::read_to_string(&path).unwrap(), text);
            }
            assert_eq!(fs::read_dir(folder.path()).unwrap().count(), count);
        }
    }
}
