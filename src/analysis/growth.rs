//! Guns and puffers: a population that gains the same amount in every period. This is observed, not proved.

use super::lab::{Halt, Lab};
use crate::pattern::World;

/// The most generations that are watched one by one.
const LONGEST_WATCH: u64 = 8192;

/// A period must be seen this many times over.
const REPEATS: usize = 4;

#[derive(Clone, Copy, Debug)]
pub(super) struct Growth {
    pub period: u64,
    pub gain: u128,
}

fn populations(lab: &mut Lab, world: &World, count: u64) -> Result<Vec<u128>, Halt> {
    lab.load(world)?;
    (0..count).map(|nth| lab.advance(nth.min(1)).and_then(|()| Ok(lab.extent()?.population.total))).collect()
}

impl Growth {
    /// The shortest steady growth in the next `generations`.
    pub fn observe(lab: &mut Lab, world: &World, generations: u64) -> Result<Option<Self>, Halt> {
        let seen = populations(lab, world, generations.min(LONGEST_WATCH))?;
        let candidate = |period: usize| Some(Self { period: period as u64, gain: seen[period].checked_sub(seen[0])? });
        Ok((1..seen.len() / REPEATS).filter_map(candidate).find(|growth| growth.gain > 0 && growth.explains(&seen)))
    }

    fn explains(self, populations: &[u128]) -> bool {
        populations.iter().zip(&populations[self.period as usize..]).all(|(before, after)| before + self.gain == *after)
    }

    pub fn holds_from(self, lab: &mut Lab, world: &World) -> Result<bool, Halt> {
        Ok(self.explains(&populations(lab, world, 2 * self.period + 64)?))
    }
}
