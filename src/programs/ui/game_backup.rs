//! A copy of the two-player game in progress, which outlives a crash, a kill or the reload of a page.

use anyhow::{Context, Result};

use super::backup::read_or_set_aside;
use super::host::Store;
use super::slot::Slot;
use crate::base::Logged;
use crate::interaction::duel::{Game, Record};

const ENDING: &str = "game";

pub(super) struct GameBackup {
    store: Store,
    slot: Option<Slot>,
    written: Option<Record>,
}

impl GameBackup {
    pub fn new(store: Store) -> Self {
        Self { store, slot: None, written: None }
    }

    /// The latest game that a window has left behind. One that cannot be read is set aside.
    pub fn restore(&mut self) -> Result<Option<Game>> {
        let Some(slot) = Slot::left_behind(&self.store, ENDING).pop() else { return Ok(None) };
        let game = read_or_set_aside(&self.store, &slot.entry(ENDING), "the game", |bytes| {
            Game::replay(&serde_json::from_slice(bytes)?).context("its version or its moves are not known")
        })?;
        (self.slot, self.written) = (Some(slot), Some(game.record()));
        Ok(Some(game))
    }

    /// Stores the game if it has changed, or removes the last if there is none.
    pub fn keep(&mut self, game: Option<&Game>) {
        let record = game.filter(|game| game.is_in_progress()).map(Game::record);
        if record == self.written {
            return;
        }
        if let Some(record) = &record {
            self.write(record).or_log("store the game");
        } else if let Some(slot) = self.slot.take() {
            self.store.remove(&slot.entry(ENDING));
            slot.give_up(&self.store);
        }
        self.written = record;
    }

    fn write(&mut self, record: &Record) -> Result<()> {
        let slot = self.slot.take().map_or_else(|| Slot::new(&self.store), Ok)?;
        Ok(self.store.write(&self.slot.insert(slot).entry(ENDING), &serde_json::to_vec(record)?)?)
    }
}
