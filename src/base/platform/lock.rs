//! Keeps two programs from writing one file.
//!
//! A save replaces its file with another, so the lock is on a hidden file beside it, which also says who has it. The
//! system lets go of a lock however a program ends, so one that a kill leaves behind stops nobody.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use same_file::Handle;

use super::save::{is_stream, resolved};
use crate::base::logged::Logged;
use crate::base::words::printable;

/// The sole right to write a file, until this is dropped.
#[derive(Debug)]
pub(crate) struct Lock {
    path: PathBuf,
    _file: Handle,
}

fn path_of_lock(target: &Path) -> PathBuf {
    let target = resolved(target);
    let name = target.file_name().unwrap_or_default().to_string_lossy();
    // A name can have 255 bytes, and those of one series differ at the end.
    target.with_file_name(format!(".{}.lock", &name[name.ceil_char_boundary(name.len().saturating_sub(240))..]))
}

impl Lock {
    /// If another program has it, the error is of the kind [`io::ErrorKind::WouldBlock`], and names that.
    fn take(target: &Path) -> io::Result<Self> {
        let path = path_of_lock(target);
        loop {
            let file = File::options().create(true).write(true).truncate(false).open(&path)?;
            match file.try_lock() {
                Ok(()) => {}
                Err(TryLockError::WouldBlock) => {
                    let holder = Self::holder(target).unwrap_or("another process".into());
                    let problem = format!("{holder} is using it; stop that, or name another file");
                    return Err(io::Error::new(io::ErrorKind::WouldBlock, problem));
                }
                // Some file systems of clusters have no locks.
                Err(error) => log::warn!("cannot lock {} ({error}), so start only one job on it", target.display()),
            }
            // The last holder removes the file, and may have done so since it was opened here.
            let mut file = Handle::from_file(file)?;
            if Handle::from_path(&path).is_ok_and(|present| present == file) {
                let (process, machine) = (std::process::id(), sysinfo::System::host_name().unwrap_or_default());
                let now = humantime::format_rfc3339_seconds(SystemTime::now());
                let holder = format!("process {process} on {machine}, started at {now},");
                let out = file.as_file_mut();
                // A full disk is for the save to report.
                let written = out.set_len(0).and_then(|()| out.write_all(holder.as_bytes()));
                written.and_then(|()| out.sync_data()).or_log("sign a lock");
                return Ok(Self { path, _file: file });
            }
        }
    }

    /// The same, but only another program's lock is an error. The work is worth more than the guard, so it goes on
    /// without one if, for example, the lock's file belongs to another user. A pipe or a device has no lock.
    pub fn take_if_possible(target: &Path) -> io::Result<Option<Self>> {
        match (!is_stream(target)).then(|| Self::take(target)).transpose() {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => Err(error),
            other => Ok(other.or_log("take a lock").flatten()),
        }
    }

    /// Fails if another program has the lock, and makes no file if none has.
    pub fn check_free(target: &Path) -> io::Result<()> {
        if path_of_lock(target).exists() { Self::take_if_possible(target).map(drop) } else { Ok(()) }
    }

    /// Who has the lock on `target`, or last had it, as seen from this machine.
    pub fn holder(target: &Path) -> Option<String> {
        Some(printable(&fs::read_to_string(path_of_lock(target)).ok()?)).filter(|holder| !holder.is_empty())
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        fs::remove_file(&self.path).or_log("remove a lock");
    }
}
