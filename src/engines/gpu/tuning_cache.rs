//! Keeps a tournament's standings between runs, in a small JSON file for each adapter, rule, border and size.
//!
//! A file only says what to try first. A kernel that it names is checked like any other.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::tournament::Standings;
use crate::base::platform::write_atomically;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Contents {
    version: u32,
    fingerprint: String,
    standings: Standings,
}

#[derive(Clone)]
pub(super) struct TuningCache {
    folder: PathBuf,
    subject: String,
    fingerprint: String,
}

/// It may differ from one build of the program to another, which only makes an entry stale.
fn hash(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

impl TuningCache {
    /// The entries for `subject`, which are stale, and will be replaced, once `conditions` have changed.
    pub fn new(folder: PathBuf, subject: impl Hash, conditions: impl Hash) -> Self {
        Self { folder, subject: hash(subject), fingerprint: hash(conditions) }
    }

    fn path(&self, size_class: u32) -> PathBuf {
        self.folder.join(format!("tuning-{}-{size_class}.json", self.subject))
    }

    pub fn read(&self, size_class: u32) -> Option<Standings> {
        let path = self.path(size_class);
        let read = || io::Result::Ok(serde_json::from_slice::<Contents>(&std::fs::read(&path)?)?);
        let contents = read().inspect_err(|error| log::debug!("not using {}: {error}", path.display())).ok()?;
        (contents.version == VERSION && contents.fingerprint == self.fingerprint).then_some(contents.standings)
    }

    /// A failure costs a later run some tuning, and is not worth the user's attention.
    pub fn write(&self, size_class: u32, standings: &Standings) {
        let path = self.path(size_class);
        let contents =
            Contents { version: VERSION, fingerprint: self.fingerprint.clone(), standings: standings.clone() };
        let write = || {
            std::fs::create_dir_all(&self.folder)?;
            write_atomically(&path, |file| io::Write::write_all(file, &serde_json::to_vec(&contents)?))
        };
        write().unwrap_or_else(|error| log::debug!("cannot write {}: {error}", path.display()));
    }
}

#[cfg(test)]
mod tests {
    use super::super::tournament::{Entrant, Tournament};
    use super::*;

    #[test]
    fn standings_come_back_unless_they_are_stale_damaged_or_from_a_later_version() {
        let folder = tempfile::tempdir().unwrap();
        let cache = |card: &str, driver: &str| TuningCache::new(folder.path().join("new"), card, driver);
        let standings = Tournament::new(4, vec![4096], Entrant { kernel: 3, lanes: 4096 }).standings().clone();
        let own = cache("card", "driver 1");
        assert_eq!(own.read(8), None);
        own.write(8, &standings);
        assert_eq!(cache("card", "driver 1").read(8), Some(standings.clone()));
        assert_eq!([cache("card", "driver 2").read(8), cache("other card", "driver 1").read(8)], [None, None]);

        let text = std::fs::read_to_string(own.path(8)).unwrap();
        for damaged in ["", "\0\u{fffd}", &text[..text.len() / 2], &text.replace("\"version\":1", "\"version\":2")] {
            std::fs::write(own.path(8), damaged).unwrap();
            assert_eq!(own.read(8), None, "{damaged}");
        }
        for foreign in [Entrant { kernel: 9, lanes: 4096 }, Entrant { kernel: 0, lanes: 0 }] {
            let mut tournament = Tournament::new(4, vec![4096], standings.champion);
            tournament.resume(Tournament::new(10, vec![0], foreign).standings().clone());
            assert_eq!(tournament.standings(), &standings);
        }
    }
}
