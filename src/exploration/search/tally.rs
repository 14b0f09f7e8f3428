//! What one thread has counted since it last added to a search's findings.

use std::ops::Range;

use super::findings::{Findings, GROWS, Lifespan, UNDECIDED};
use super::shapes::Object;
use crate::exploration::analysis::soups::Outcome;

#[derive(Default)]
pub(super) struct Tally {
    /// For each object, how many there were, and the first soup with one.
    counts: Vec<(u64, u64)>,
    unfinished: Vec<(&'static str, u64)>,
    lifespans: Vec<Lifespan>,
    bounds: Vec<Lifespan>,
    done: Vec<Range<u64>>,
}

impl Tally {
    #[inline]
    pub fn add(&mut self, object: Object, count: u64, soup: u64) {
        if self.counts.len() <= object as usize {
            self.counts.resize(object as usize + 1, (0, u64::MAX));
        }
        let (sum, first) = &mut self.counts[object as usize];
        (*sum, *first) = (*sum + count, soup.min(*first));
    }

    /// Notes the most that a soup can have lived, unless that is too little to matter.
    pub fn add_bound(&mut self, bound: Lifespan, min_lifespan: u64) {
        self.bounds.extend((bound.generations >= min_lifespan).then_some(bound));
    }

    /// Everything but its objects.
    pub fn add_outcome(&mut self, soup: u64, outcome: &Outcome) {
        match *outcome {
            Outcome::Settled { lifespan, .. } => {
                self.lifespans.extend(lifespan.map(|generations| Lifespan { generations, soup }))
            }
            Outcome::Grows { .. } => self.unfinished.push((GROWS, soup)),
            Outcome::Undecided => self.unfinished.push((UNDECIDED, soup)),
        }
    }

    pub fn add_done(&mut self, soup: u64) {
        match self.done.last_mut() {
            Some(range) if range.end == soup => range.end += 1,
            _ => self.done.push(soup..soup + 1),
        }
    }

    /// `codes` are those of the objects. The bounds go to `bounds`, until their soups' lifespans have been found.
    pub fn empty_into(&mut self, codes: &[impl AsRef<str>], findings: &mut Findings, bounds: &mut Vec<Lifespan>) {
        for (code, counted) in codes.iter().zip(&mut self.counts).filter(|(_, (count, _))| *count > 0) {
            let (count, first) = std::mem::replace(counted, (0, u64::MAX));
            findings.add_objects(code.as_ref(), count, first);
        }
        self.unfinished.drain(..).for_each(|(kind, soup)| findings.add_unfinished(kind, soup));
        self.lifespans.drain(..).for_each(|lifespan| findings.add_lifespan(lifespan));
        findings.add_done(self.done.drain(..));
        bounds.append(&mut self.bounds);
    }
}
