//! Saving that never leaves a file half written.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

/// Links can form a loop.
const MOST_LINKS: usize = 40;

/// The file that a path names, through any links, even if it does not exist yet.
fn resolved(path: &Path) -> PathBuf {
    let linked = |link: &PathBuf| Some(folder_of(link).join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.into()), linked).take(MOST_LINKS).last().unwrap_or_default()
}

/// Devices, pipes and open descriptors cannot be replaced, only written to.
fn is_stream(path: &Path) -> bool {
    let is_descriptor = ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|known| path.starts_with(known));
    is_descriptor || fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

fn folder_of(target: &Path) -> &Path {
    target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn with_unused_name<T>(folder: &Path, make: impl FnMut(&Path) -> io::Result<T>) -> io::Result<NamedTempFile<T>> {
    tempfile::Builder::new().prefix(".gpulife-").make_in(folder, make)
}

/// A new file that is to replace another. On Linux it has no name until it is whole, so a kill leaves nothing behind.
struct StandIn {
    file: File,
    name: Option<TempPath>,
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
        let stand_in = match unnamed::create(folder_of(target)) {
            Some(file) => Self { file, name: None },
            None => {
                // `File::create_new` gives the permissions of any new file, where a temporary one would be private.
                let (file, name) = with_unused_name(folder_of(target), |path| File::create_new(path))?.into_parts();
                Self { file, name: Some(name) }
            }
        };
        if let Some(found) = existing {
            // Only the superuser may give a file away, so a refusal is no reason to stop.
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                _ = fchown(&stand_in.file, Some(found.uid()), Some(found.gid()));
            }
            stand_in.file.set_permissions(found.permissions())?;
        }
        Ok(stand_in)
    }

    fn replace(self, target: &Path) -> io::Result<()> {
        self.file.sync_all()?;
        let name = match self.name {
            Some(name) => name,
            None => with_unused_name(folder_of(target), |path| unnamed::name(&self.file, path))?.into_temp_path(),
        };
        name.persist(target).map_err(|failure| failure.error)
    }
}

#[cfg(target_os = "linux")]
mod unnamed {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    use super::*;

    /// `None` unless the folder can make such a file, and name it afterwards.
    pub fn create(folder: &Path) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let open = || rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666)).ok().map(File::from);
        let trial = open()?;
        with_unused_name(folder, |path| name(&trial, path)).ok().and_then(|_| open())
    }

    pub fn name(file: &File, path: &Path) -> io::Result<()> {
        let source = format!("/proc/self/fd/{}", file.as_raw_fd());
        Ok(rustix::fs::linkat(CWD, source, CWD, path, AtFlags::SYMLINK_FOLLOW)?)
    }
}

#[cfg(not(target_os = "linux"))]
mod unnamed {
    use super::*;

    pub fn create(_: &Path) -> Option<File> {
        None
    }

    pub fn name(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

/// Finds out, before any long work, whether its result could be saved.
pub(crate) fn check_writable(path: &Path) -> io::Result<()> {
    if is_stream(path) { Ok(()) } else { StandIn::new(&resolved(path)).map(drop) }
}

pub(crate) fn write_atomically<T, E: From<io::Error>>(
    path: &Path,
    write: impl FnOnce(&mut File) -> Result<T, E>,
) -> Result<T, E> {
    if is_stream(path) {
        return write(&mut File::options().append(true).open(path)?);
    }
    let target = resolved(path);
    let mut stand_in = StandIn::new(&target)?;
    let written = write(&mut stand_in.file)?;
    stand_in.replace(&target)?;
    Ok(written)
}
