//! Sets of neighbour counts.

use std::fmt;
use std::ops::RangeInclusive;

use rangemap::RangeInclusiveSet;

/// Beyond any count, and small enough to add to.
const ENDLESS: i64 = 1 << 60;

/// Runs of counts, in order, with gaps between them. They are a plain list because the inner loop goes through them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Counts(Vec<RangeInclusive<i64>>);

impl FromIterator<RangeInclusive<i64>> for Counts {
    fn from_iter<I: IntoIterator<Item = RangeInclusive<i64>>>(runs: I) -> Self {
        Self(runs.into_iter().filter(|run| !run.is_empty()).collect::<RangeInclusiveSet<_>>().into_iter().collect())
    }
}

impl Counts {
    pub fn contains(&self, count: i64) -> bool {
        self.0.iter().any(|run| run.contains(&count))
    }

    /// The first and last count of each run.
    pub fn runs(&self) -> impl Iterator<Item = (i64, i64)> {
        self.0.iter().map(|run| (*run.start(), *run.end()))
    }

    pub(super) fn complement(&self) -> Self {
        self.0.iter().cloned().collect::<RangeInclusiveSet<_>>().gaps(&(-ENDLESS..=ENDLESS)).collect()
    }

    pub(super) fn subtracted_from(&self, total: i64) -> Self {
        self.runs().map(|(first, last)| total - last..=total - first).collect()
    }

    /// Each count less `least`, if that leaves it from 0 to `most`.
    pub(super) fn counted_from(&self, least: i64, most: i64) -> Self {
        self.runs().map(|(first, last)| (first - least).max(0)..=(last - least).min(most)).collect()
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let run = |(first, last)| if first == last { format!("{first}") } else { format!("{first}-{last}") };
        f.write_str(&self.runs().map(run).collect::<Vec<_>>().join(","))
    }
}
