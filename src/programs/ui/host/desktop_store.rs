//! What the window keeps from one run to the next, as files in a folder.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use directories::ProjectDirs;

use crate::base::Logged;
use crate::base::platform::write_atomically;

/// With no folder, it keeps nothing.
#[derive(Clone, Default)]
pub(crate) struct Store(pub Option<PathBuf>);

/// A lock, which the system lets go of however the program ends.
pub(crate) struct Claim {
    _file: File,
}

impl Store {
    pub fn for_settings() -> Self {
        Self(ProjectDirs::from("", "", "gpulife").map(|own| own.config_dir().into()))
    }

    pub fn for_backups() -> Self {
        Self(ProjectDirs::from("", "", "gpulife").map(|own| own.data_local_dir().join("unsaved")))
    }

    pub fn path(&self, name: &str) -> io::Result<PathBuf> {
        Ok(self.0.as_ref().ok_or_else(|| io::Error::other("there is no home folder"))?.join(name))
    }

    pub fn path_to_write(&self, name: &str) -> io::Result<PathBuf> {
        self.0.iter().try_for_each(fs::create_dir_all)?;
        self.path(name)
    }

    /// Where an entry is, in words for the user.
    pub fn describe(&self, name: &str) -> String {
        self.path(name).unwrap_or_default().display().to_string()
    }

    pub fn names(&self) -> Vec<String> {
        let entries = self.0.iter().flat_map(fs::read_dir).flatten().flatten();
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }

    pub fn read(&self, name: &str) -> io::Result<Option<Vec<u8>>> {
        self.path(name).ok().filter(|path| path.is_file()).map(fs::read).transpose()
    }

    pub fn write(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        write_atomically(&self.path_to_write(name)?, |file| file.write_all(bytes))
    }

    pub fn rename(&self, name: &str, new_name: &str) -> io::Result<()> {
        fs::rename(self.path(name)?, self.path(new_name)?)
    }

    pub fn remove(&self, name: &str) {
        self.path(name).and_then(fs::remove_file).or_log("remove a stored file");
    }

    /// Fails if another window has claimed the name.
    pub fn claim(&self, name: &str) -> io::Result<Claim> {
        let file = File::options().create(true).write(true).truncate(false).open(self.path_to_write(name)?)?;
        file.try_lock()?;
        Ok(Claim { _file: file })
    }
}
