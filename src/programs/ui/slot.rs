//! A name in the store that belongs to one window, for the backup of a tab or of a game.
//!
//! `NAME.lock` is locked for as long as a window uses the name, so a backup whose lock is free has been left behind.

use std::io;
use std::sync::atomic::{AtomicU32, Ordering};

use web_time::SystemTime;

use super::host::{Claim, Store};
use crate::base::{Logged, sort_by_key};

pub(super) struct Slot {
    name: String,
    _claim: Claim,
}

impl Slot {
    fn claim(store: &Store, name: String) -> io::Result<Self> {
        Ok(Self { _claim: store.claim(&format!("{name}.lock"))?, name })
    }

    pub fn new(store: &Store) -> io::Result<Self> {
        static MADE: AtomicU32 = AtomicU32::new(0);
        let now = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        Self::claim(store, format!("{}-{:04}", now.as_micros(), MADE.fetch_add(1, Ordering::Relaxed)))
    }

    /// Those that no window uses and that have an entry with this ending, the oldest first.
    pub fn left_behind(store: &Store, ending: &str) -> Vec<Self> {
        let name_in = |entry: &String| Some(entry.strip_suffix(ending)?.strip_suffix('.')?.to_owned());
        let mut names: Vec<_> = store.names().iter().filter_map(name_in).collect();
        sort_by_key(&mut names, String::clone);
        names.into_iter().filter_map(|name| Self::claim(store, name).or_log("claim a backup")).collect()
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn entry(&self, ending: &str) -> String {
        format!("{}.{ending}", self.name)
    }

    /// Its other entries should have been removed.
    pub fn give_up(self, store: &Store) {
        store.remove(&self.entry("lock"));
    }
}
