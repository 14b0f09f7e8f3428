//! Saving that never leaves a file half written.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

/// Links can form a loop.
const MOST_LINKS: usize = 40;

/// File systems allow 255 bytes, and the name of a file that is being replaced gains eight for a moment.
const LONGEST_NAME: usize = 247;

/// The file that a path names, through any links, even if it does not exist yet.
fn resolved(path: &Path) -> PathBuf {
    let linked = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.into()), linked).take(MOST_LINKS).last().unwrap_or_default()
}

/// Devices, pipes and open descriptors cannot be replaced, only written to.
fn is_stream(path: &Path) -> bool {
    let is_descriptor = ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|known| path.starts_with(known));
    is_descriptor || fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// Starts a file that will replace `target` when it is committed. On Linux it has no name until then, so a kill leaves
/// nothing behind. Also returns where it will be committed.
fn begin(target: &Path) -> io::Result<(AtomicWriteFile, PathBuf)> {
    let existing = fs::metadata(target).ok();
    if existing.as_ref().is_some_and(fs::Metadata::is_dir) || target.to_string_lossy().ends_with('/') {
        return Err(io::Error::new(io::ErrorKind::IsADirectory, "it is a folder; name a file in it"));
    }
    if existing.as_ref().is_some_and(|found| found.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
    }
    let place = short_form(target);
    let file = AtomicWriteFile::open(&place)?;
    existing.map_or(Ok(()), |found| file.set_permissions(found.permissions()))?;
    Ok((file, place))
}

/// Where a file is committed: at `target`, unless its name leaves no room for that.
fn short_form(target: &Path) -> PathBuf {
    let Some(name) = target.file_name().filter(|name| name.len() > LONGEST_NAME) else { return target.into() };
    target.with_file_name(format!(".gpulife-{:x}", RandomState::new().hash_one(name)))
}

/// Finds out, before any long work, whether its result could be saved.
pub(crate) fn check_writable(path: &Path) -> io::Result<()> {
    if is_stream(path) { Ok(()) } else { begin(&resolved(path))?.0.discard() }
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
    let (mut file, committed) = begin(&target)?;
    let written = write(file.as_file_mut())?;
    file.commit()?;
    if committed != target {
        fs::rename(committed, target)?;
    }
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
