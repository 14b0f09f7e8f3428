//! Runs a soup in an arena until its whole future is known.
//!
//! Every 60 generations there is a *look*, at which ships are lifted out. A soup seems to have settled when all its chunks
//! are asleep, or when a hash of its cells repeats. It is then run for that many steps more, and has settled
//! only if every cell comes back and every ship has left.

use hashbrown::HashMap;

use super::arena::{Arena, Outgrown, Patch};
use super::ships::{Fleet, Spotter};
use crate::base::CancelToken;
use crate::cells::{Pattern, Point};

/// In steps.
const BETWEEN_LOOKS: u64 = 15;

/// A soup that takes longer is left to the general analysis.
const LAST_STEP: u64 = 10_000;

/// Once in so many looks, small clusters are run alone, to find new kinds of ship.
const LOOKS_PER_THOROUGH_ONE: u64 = 8;

/// How a soup has settled. The arena has its envelope, and the fleet its ships.
pub(super) struct Settled {
    /// The steps after which the arena's cells repeat.
    pub lap: u64,
    /// A step by which it had settled.
    pub by: u64,
}

pub(super) struct Settler {
    pub arena: Arena,
    pub fleet: Fleet,
    spotter: Spotter,
    seeds: Vec<Point>,
    /// The last step at which each hash was seen.
    seen: HashMap<u64, u64>,
}

impl Settler {
    pub fn new(arena: Arena) -> Self {
        Self { arena, fleet: Fleet::default(), spotter: Spotter::default(), seeds: Vec::new(), seen: HashMap::new() }
    }

    pub fn restart(&mut self, step: u64) {
        self.arena.restart(step);
        self.fleet.0.clear();
    }

    /// Runs on from the arena's cells and the fleet. It also gives up when `token` is cancelled.
    pub fn settle(&mut self, token: &CancelToken) -> Result<Settled, Outgrown> {
        self.run_to(LAST_STEP, token)?.ok_or(Outgrown)
    }

    /// Runs on to the first look from `step` on, and returns all the cells there. `None` if the soup settles or outgrows the
    /// arena before that.
    pub fn cells_from(&mut self, step: u64, token: &CancelToken) -> Option<Pattern> {
        self.run_to(step, token).ok()?.is_none().then_some(())?;
        let mut patches = Vec::from_iter(self.arena.patches());
        for ship in self.fleet.0.drain(..) {
            patches.push(ship.present_cells(&mut self.arena).ok()?);
        }
        Some(patches.iter().flat_map(Patch::cells).collect())
    }

    /// `None` if it has not settled by the first look from `last_step` on.
    fn run_to(&mut self, last_step: u64, token: &CancelToken) -> Result<Option<Settled>, Outgrown> {
        // A soup that a GPU has begun may well have a ship that it did not know.
        let mut looks = if self.arena.step == 0 { 0 } else { LOOKS_PER_THOROUGH_ONE - 1 };
        self.seen.clear();
        while self.arena.step < last_step && !token.is_cancelled() {
            let next_look = self.arena.step + BETWEEN_LOOKS;
            while self.arena.step < next_look {
                self.fleet.clear_paths(&mut self.arena, next_look)?;
                self.arena.advance_to(next_look)?;
                if self.arena.is_asleep()
                    && let Some(settled) = self.confirm(1, self.arena.slept_at)?
                {
                    return Ok(Some(settled));
                }
            }
            looks += 1;
            let (step, is_thorough) = (self.arena.step, looks % LOOKS_PER_THOROUGH_ONE == 0);
            let hash = self.arena.hash_and_seed(is_thorough || self.spotter.knows_slow_ships, &mut self.seeds);
            for seed in self.seeds.drain(..) {
                if let Some(ship) = self.spotter.ship_at(&mut self.arena, seed, is_thorough) {
                    self.fleet.try_lifting(&mut self.arena, ship)?;
                }
            }
            let Some(earlier) = self.seen.insert(hash, step).filter(|_| !self.arena.is_asleep()) else { continue };
            let by = if self.arena.edited_at < earlier { earlier } else { step };
            if let Some(settled) = self.confirm(step - earlier, by)? {
                return Ok(Some(settled));
            }
        }
        Ok(None)
    }

    fn confirm(&mut self, lap: u64, by: u64) -> Result<Option<Settled>, Outgrown> {
        let Self { arena, fleet, .. } = self;
        if !fleet.has_left(arena.bounds(), arena.step) {
            return Ok(None);
        }
        let last = arena.step + lap;
        fleet.clear_paths(arena, last)?;
        let (before, ships) = (arena.snapshot(), fleet.0.len());
        arena.begin_recording();
        while arena.step < last {
            fleet.clear_paths(arena, last)?;
            arena.record_to(last)?;
        }
        let has_settled =
            fleet.0.len() == ships && arena.snapshot() == before && fleet.has_left(arena.envelope_bounds(), last);
        Ok(has_settled.then_some(Settled { lap, by }))
    }
}
