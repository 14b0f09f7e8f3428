//! Guns and puffers: a population that gains the same amount in every period. This is observed, not proved.

use super::lab::{Halt, Lab};
use super::ships::{REACH, Shipyard};
use crate::geometry::{Rect, Symmetry};
use crate::pattern::{Pattern, World};

/// The most generations that are watched one by one.
const LONGEST_WATCH: u64 = 8192;

/// A period must be seen this many times over.
const REPEATS: usize = 4;

/// The period of the cells is looked for up to this multiple of that of the population.
const MOST_MULTIPLE: u64 = 12;
const TIP_REACH: u32 = 32;

#[derive(Clone, Copy, Debug)]
pub(super) struct Growth {
    pub period: u64,
    pub gain: u128,
}

fn populations(lab: &mut Lab, world: &World, count: u64) -> Result<Vec<u128>, Halt> {
    lab.load(world)?;
    (0..count).map(|nth| lab.advance(nth.min(1)).and_then(|()| Ok(lab.extent()?.population.total))).collect()
}

/// The cells around the outermost cell in each direction, wherever those are.
fn tips_of(pattern: &Pattern) -> [Option<Pattern>; 8] {
    Symmetry::ALL.map(|symmetry| {
        let turned = pattern.transformed(symmetry);
        let tip = turned.cells().next()?.at;
        Some(turned.within(Rect::from(tip).grown(TIP_REACH)).translated(-tip.x, -tip.y))
    })
}

impl Growth {
    /// The shortest steady growth in the next `generations`.
    pub fn observe(
        lab: &mut Lab,
        shipyard: &mut Shipyard,
        world: &World,
        generations: u64,
    ) -> Result<Option<Self>, Halt> {
        let seen = populations(lab, world, generations.min(LONGEST_WATCH))?;
        let candidate = |period: usize| Some(Self { period: period as u64, gain: seen[period].checked_sub(seen[0])? });
        let mut candidates = (1..seen.len() / REPEATS).filter_map(candidate);
        let Some(counted) = candidates.find(|growth| growth.gain > 0 && growth.explains(&seen)) else {
            return Ok(None);
        };
        // Populations repeat sooner than cells do when an engine mirrors itself halfway.
        let mut tips_without_ships =
            |lab: &mut Lab, world: &World| Ok::<_, Halt>(tips_of(&shipyard.sort(lab, world, REACH)?.1));
        let (mut later, tips) = (world.clone(), tips_without_ships(lab, world)?);
        for times in 1..=MOST_MULTIPLE {
            later = lab.after(&later, counted.period)?;
            if tips_without_ships(lab, &later)? == tips {
                return Ok(Some(Self { period: counted.period * times, gain: counted.gain * u128::from(times) }));
            }
        }
        Ok(Some(counted))
    }

    fn explains(self, populations: &[u128]) -> bool {
        populations.iter().zip(&populations[self.period as usize..]).all(|(before, after)| before + self.gain == *after)
    }

    pub fn holds_from(self, lab: &mut Lab, world: &World) -> Result<bool, Halt> {
        Ok(self.explains(&populations(lab, world, 2 * self.period + 64)?))
    }
}
