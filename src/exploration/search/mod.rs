//! Runs many small soups to their ends, and adds up what they leave.

mod arena;
mod board;
mod catalogue;
mod file;
mod findings;
pub(crate) mod gpu;
mod kind;
mod old_codes;
mod runner;
mod settler;
mod shapes;
mod ships;
mod soup;
mod tally;
mod team;

use std::ops::{Bound, Range, RangeBounds};
use std::time::Duration;

pub(crate) use board::Effort;
pub use catalogue::Find;
pub use file::FindingsFile;
pub use findings::{Findings, FindingsError, Lifespan};
pub use kind::ObjectKind;
use soup::Series;
pub use soup::{SoupSymmetry, SymmetryError};
use team::{Interim, Team};

use crate::cells::Rule;
use crate::engines::{EngineError, Options};

/// Numbered soups on the plane. What they leave depends on nothing else, so parts of a search can be run anywhere.
///
/// ```
/// use gpulife::{Options, Rule, Search};
///
/// let (search, options) = (Search::new(Rule::LIFE, 7, 20), Options::default());
/// let mut findings = search.run(..5, &options)?;
/// findings.merge(search.run(5.., &options)?)?;
/// assert_eq!(findings, search.run(.., &options)?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Search {
    rule: Rule,
    series: Series,
    soups: u64,
}

impl Search {
    /// A soup is a square with this side, half alive, or is made of copies of one.
    pub const SOUP_SIDE: u32 = soup::SIDE;

    /// So many `soups`, numbered from 0. Marks make no difference to what they leave, so the [plain](Rule::plain) rule
    /// is used.
    pub fn new(rule: Rule, seed: u64, soups: u64) -> Self {
        Self { rule: rule.plain(), series: Series { seed, root: None, symmetry: SoupSymmetry::default() }, soups }
    }

    /// The soups that apgsearch makes: each has the id `root` followed by its number.
    pub fn with_root(rule: Rule, root: &str, soups: u64) -> Self {
        let search = Self::new(rule, 0, soups);
        Self { series: Series { root: Some(root.into()), ..search.series }, ..search }
    }

    /// Makes the soups symmetric.
    #[must_use]
    pub fn symmetry(self, symmetry: SoupSymmetry) -> Self {
        Self { series: Series { symmetry, ..self.series }, ..self }
    }

    /// Runs the search's soups whose numbers are in `part`, on as many threads as the current rayon pool has. Each
    /// thread has an equal share of any [limit on memory](Options::memory). Under a rule of two states,
    /// [`EngineKind::Gpu`](crate::EngineKind::Gpu) adds a GPU to them, and so does the default engine if there is a real one and
    /// the search is long. The findings are the same on every engine.
    ///
    /// To keep the soups that were finished before an error or a cancel, use [`Findings::complete`].
    pub fn run(&self, part: impl RangeBounds<u64>, options: &Options) -> Result<Findings, EngineError> {
        let mut findings = self.no_findings();
        findings.complete(part, options, Duration::MAX, |_| ())?;
        Ok(findings)
    }

    /// The findings before any soup has been run.
    pub fn no_findings(&self) -> Findings {
        Findings::new(self.rule, self.series.clone(), self.soups)
    }

    /// Runs the soups of `part` on one engine. With a GPU, the cores do only what it leaves over.
    pub(crate) fn run_alone(
        &self,
        part: impl RangeBounds<u64>,
        options: &Options,
    ) -> Result<(Findings, Effort), EngineError> {
        let mut findings = self.no_findings();
        let mut team = Team::new(&findings, options);
        team.only_helps = options.engine == crate::EngineKind::Gpu;
        let effort = team.complete(
            &mut findings,
            within(part, self.soups),
            options,
            &mut Interim { every: Duration::MAX, show: &mut |_| () },
        )?;
        Ok((findings, effort))
    }
}

impl Findings {
    /// Runs the soups of `part` that these findings lack, as [`Search::run`] does, and adds them. Meanwhile, `show` is given the
    /// findings so far at intervals of `every`, on the calling thread. After an error or a cancel, they have all the soups
    /// that were finished, and nothing of the others.
    ///
    /// ```
    /// use std::time::Duration;
    /// use gpulife::{Options, Rule, Search};
    ///
    /// let (search, options) = (Search::with_root(Rule::LIFE, "k_example", 20), Options::default());
    /// let mut findings = search.run(5..10, &options)?;
    /// findings.complete(.., &options, Duration::from_secs(60), |so_far| println!("{} soups", so_far.soups))?;
    /// assert_eq!(findings, search.run(.., &options)?);
    /// # Ok::<(), gpulife::EngineError>(())
    /// ```
    pub fn complete(
        &mut self,
        part: impl RangeBounds<u64>,
        options: &Options,
        every: Duration,
        mut show: impl FnMut(&Self),
    ) -> Result<(), EngineError> {
        let part = within(part, self.planned);
        Team::new(self, options).complete(self, part, options, &mut Interim { every, show: &mut show }).map(drop)
    }
}

fn within(part: impl RangeBounds<u64>, soups: u64) -> Range<u64> {
    let first = match part.start_bound() {
        Bound::Included(&first) => first,
        Bound::Excluded(before) => before.saturating_add(1),
        Bound::Unbounded => 0,
    };
    first..match part.end_bound() {
        Bound::Included(last) => last.saturating_add(1).min(soups),
        Bound::Excluded(&end) => end.min(soups),
        Bound::Unbounded => soups,
    }
}

#[cfg(test)]
mod tests;
