//! Runs many small soups to their ends, and adds up what they leave.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use web_time::Instant;

use super::census::{Census, Namer};
use super::ending::{Ending, Finder};
use super::lab::{Halt, Lab};
use super::limits::Limits;
use crate::engine::EngineError;
use crate::geometry::Rect;
use crate::pattern::{Density, Soup, World};
use crate::rule::Rule;

pub(crate) const FORMAT_VERSION: u32 = 1;
pub(crate) const SOUP_SIDE: u32 = 16;

/// In the middle of one of the CPU engine's blocks, rather than across four.
const SOUP_AREA: Rect = Rect::new(216, 120, SOUP_SIDE as u64, SOUP_SIDE as u64);

const LONGEST_KEPT: usize = 10;

/// What a soup counts as when it leaves no census.
const GROWS: &str = "grows";
const UNDECIDED: &str = "undecided";

/// What one soup may take. One that lasts 50,000 generations with 4,000 cells, like Life's longest, is within this work.
const LIMITS: Limits =
    Limits { generations: Limits::USUAL_GENERATIONS, population: 50_000, work: 200_000_000, first_look: 7680 };

/// How often a soup that takes long asks whether to go on.
const ASKING_INTERVAL: Duration = Duration::from_millis(20);

/// What a search has found. It is also the result file, as JSON.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Findings {
    pub version: u32,
    pub rule: String,
    pub seed: u64,
    /// The size of the whole search, of which this may be a part.
    pub planned: u64,
    /// The numbers of the soups that are counted here.
    pub done: Vec<Range<u64>>,
    pub soups: u64,
    pub objects: Census,
    /// Soups that grew, or were undecided at the limit.
    pub unfinished: Census,
    /// For each object and each kind of unfinished soup, the number of the first soup with it.
    pub first_seen: BTreeMap<String, u64>,
    pub longest_lived: Vec<Lifespan>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Lifespan {
    pub generations: u64,
    pub soup: u64,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum MergeError {
    #[error("it is from a different search: its {what} is {theirs}, not {ours}")]
    Mismatch { what: &'static str, ours: String, theirs: String },
    #[error("it overlaps another file: soup {0} would count twice")]
    Overlap(u64),
    #[error("its counts do not add up, so it is damaged; run that shard again")]
    Damaged,
}

impl Findings {
    pub fn new(rule: Rule, seed: u64, planned: u64) -> Self {
        let (objects, unfinished, first_seen) = Default::default();
        let (rule, done, longest_lived) = (rule.to_string(), Vec::new(), Vec::new());
        Self {
            version: FORMAT_VERSION,
            rule,
            seed,
            planned,
            done,
            soups: 0,
            objects,
            unfinished,
            first_seen,
            longest_lived,
        }
    }

    /// The `--seed` that makes soup `number` alone.
    pub fn seed_of(&self, number: u64) -> u64 {
        self.seed.wrapping_mul(1_000_000_000_000).wrapping_add(number)
    }

    pub fn merge(&mut self, other: Self) -> Result<(), MergeError> {
        let settings = |it: &Self| {
            [("rule", it.rule.clone()), ("seed", it.seed.to_string()), ("number of soups", it.planned.to_string())]
        };
        if let Some(((what, ours), (_, theirs))) =
            settings(self).into_iter().zip(settings(&other)).find(|(a, b)| a != b)
        {
            return Err(MergeError::Mismatch { what, ours, theirs });
        }
        let length = |range: &Range<u64>| range.end.checked_sub(range.start).filter(|_| range.end <= other.planned);
        if other.done.iter().try_fold(0u64, |sum, range| sum.checked_add(length(range)?)) != Some(other.soups) {
            return Err(MergeError::Damaged);
        }
        let mut done: Vec<_> = self.done.iter().chain(&other.done).filter(|range| !range.is_empty()).cloned().collect();
        done.sort_by_key(|range| range.start);
        if let Some(pair) = done.windows(2).find(|pair| pair[1].start < pair[0].end) {
            return Err(MergeError::Overlap(pair[1].start));
        }
        done.dedup_by(|next, kept| (kept.end == next.start).then(|| kept.end = next.end).is_some());
        (self.done, self.soups) = (done, self.soups + other.soups);
        self.add_counts(other);
        Ok(())
    }

    fn add_counts(&mut self, other: Self) {
        for (ours, theirs) in [(&mut self.objects, other.objects), (&mut self.unfinished, other.unfinished)] {
            for (code, count) in theirs {
                ours.entry(code).and_modify(|sum| *sum = sum.saturating_add(count)).or_insert(count);
            }
        }
        for (code, soup) in other.first_seen {
            self.first_seen.entry(code).and_modify(|first| *first = soup.min(*first)).or_insert(soup);
        }
        other.longest_lived.into_iter().for_each(|lifespan| self.add_lifespan(lifespan));
    }

    fn add_lifespan(&mut self, lifespan: Lifespan) {
        self.longest_lived.push(lifespan);
        self.longest_lived.sort_by_key(|it| (std::cmp::Reverse(it.generations), it.soup));
        self.longest_lived.truncate(LONGEST_KEPT);
    }

    /// Searches `soups` on all threads while `keep_going`, which is told how many are begun. After a stop, all that
    /// were finished are counted, and nothing of the others.
    pub fn search(
        mut self,
        rule: Rule,
        soups: Range<u64>,
        keep_going: impl Fn(u64) -> bool + Sync,
    ) -> Result<Self, EngineError> {
        let next = AtomicU64::new(soups.start);
        let goes_on = || keep_going(next.load(Ordering::Relaxed) - soups.start);
        let take = || {
            let following = |number: u64| (number < soups.end && goes_on()).then(|| number + 1);
            next.try_update(Ordering::Relaxed, Ordering::Relaxed, following).ok()
        };
        // One plain thread each, since a waiting rayon thread would pick up another's whole loop.
        let shares: Vec<_> = std::thread::scope(|scope| {
            let spawn = |_| scope.spawn(|| self.clone().search_alone(rule, &take, &goes_on));
            let threads: Vec<_> = (0..rayon::current_num_threads()).map(spawn).collect();
            threads
                .into_iter()
                .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect()
        });
        let mut ends = vec![next.into_inner()];
        for share in shares {
            let (counts, abandoned) = share?;
            self.add_counts(counts);
            ends.extend(abandoned);
        }
        ends.sort_unstable();
        let starts = [soups.start].into_iter().chain(ends.iter().map(|end| end.saturating_add(1)));
        self.done = starts.zip(&ends).map(|(start, &end)| start..end).filter(|range| !range.is_empty()).collect();
        self.soups = self.done.iter().map(|range| range.end - range.start).sum();
        Ok(self)
    }

    /// Also returns the number of the soup that was under way, if it was stopped in one.
    fn search_alone(
        mut self,
        rule: Rule,
        take: &dyn Fn() -> Option<u64>,
        goes_on: &dyn Fn() -> bool,
    ) -> Result<(Self, Option<u64>), EngineError> {
        let (empty, mut asked) = (World::default().with_rule(rule), Instant::now());
        let mut lab = Lab::on_cpu(&empty, |_| {
            asked.elapsed() < ASKING_INTERVAL || {
                asked = Instant::now();
                goes_on()
            }
        })?;
        let (mut finder, mut namer) = (Finder::default(), Namer::default());
        while let Some(number) = take() {
            let soup = Soup::new(SOUP_AREA, Density::HALF, self.seed_of(number));
            let start = empty.with_pattern(soup.to_pattern(rule));
            match self.add_soup(&mut lab, &mut finder, &mut namer, &start, number) {
                Ok(()) => {}
                Err(Halt::Asked) => return Ok((self, Some(number))),
                Err(Halt::Failed(error)) => return Err(error),
            }
        }
        Ok((self, None))
    }

    /// Adds all of a soup's results, or none.
    fn add_soup(
        &mut self,
        lab: &mut Lab,
        finder: &mut Finder,
        namer: &mut Namer,
        start: &World,
        soup: u64,
    ) -> Result<(), Halt> {
        lab.load(start)?;
        let ending = finder.run(lab, LIMITS)?;
        let (tally, codes) = match &ending {
            Ending::Unknown => (&mut self.unfinished, vec![UNDECIDED.into()]),
            Ending::Growing(_) => (&mut self.unfinished, vec![GROWS.into()]),
            Ending::Periodic { core, fleets } => {
                let mut codes = Vec::<String>::new();
                for cycle in [core].into_iter().chain(fleets) {
                    namer.each_object(lab, cycle, &mut |code| codes.push(code.into()))?;
                }
                // Tracing a soup back costs as much again, so it is done only for one that might make the list.
                if self.longest_lived.get(LONGEST_KEPT - 1).is_none_or(|last| core.world.generation >= last.generations)
                {
                    let generations = finder.beginning(lab, &ending, start)?.generation;
                    self.add_lifespan(Lifespan { generations, soup });
                }
                (&mut self.objects, codes)
            }
        };
        for code in codes {
            *tally.entry(code).or_insert_with_key(|code| {
                self.first_seen.insert(code.clone(), soup);
                0
            }) += 1;
        }
        Ok(())
    }
}
