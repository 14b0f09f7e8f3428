//! Following long work, and stopping it.
//!
//! Long work takes a [`Watch`], and reports to it every few milliseconds. Work that is cancelled always ends in the
//! error [`Cancelled`], whether it is a simulation, an analysis, an export, a search or a grid on many ranks.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Asks work to stop, from any thread. Its clones are the same token.
///
/// Work that was given it through [`Options::cancel_token`](crate::Options::cancel_token) stops within some
/// milliseconds, at a whole generation, and returns [`EngineError::Cancelled`](crate::EngineError::Cancelled).
///
/// ```
/// use gpulife::{CancelToken, EngineError, LibraryPattern, Options, Simulation};
///
/// let token = CancelToken::default();
/// let acorn = LibraryPattern::find("acorn").unwrap().document().world;
/// let mut simulation = Simulation::new(&acorn, &Options::default().cancel_token(token.clone()))?;
/// token.cancel();
/// assert_eq!(simulation.advance(5206), Err(EngineError::Cancelled));
/// token.reset();
/// simulation.advance(5206 - simulation.generation())?;
/// assert_eq!(simulation.population()?, 633);
/// # Ok::<(), EngineError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct CancelToken(Arc<AtomicBool>);

impl CancelToken {
    /// Stops the work that is under way, and any that starts before [`CancelToken::reset`].
    pub fn cancel(&self) {
        self.0.store(true, Ordering::SeqCst);
    }

    /// Lets work go on again.
    pub fn reset(&self) {
        self.0.store(false, Ordering::SeqCst);
    }

    /// Whether work has been asked to stop.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::SeqCst)
    }

    pub(crate) fn check(&self) -> Result<(), Cancelled> {
        if self.is_cancelled() { Err(Cancelled) } else { Ok(()) }
    }

    /// Collects what may be millions of `items`, unless it is cancelled meanwhile.
    pub(crate) fn collect<T, All: FromIterator<T>>(&self, items: impl Iterator<Item = T>) -> Result<All, Cancelled> {
        items.map(|item| self.check().map(|()| item)).collect()
    }
}

/// Work was dropped part of the way, because it had been asked to stop.
#[derive(Debug)]
pub(crate) struct Cancelled;

/// Hears how far some work has got, and tells it whether to go on.
///
/// There are two reasons not to. The work may have been *cancelled* through the token, which is an error. Or the caller
/// may have asked only for a time slice, with [`Watch::until`]. Then the work returns early without an error, and the
/// caller can ask for the rest later.
pub(crate) struct Watch<'a> {
    token: CancelToken,
    /// Takes the progress, and returns whether the work may go on.
    listener: Box<dyn FnMut(u64) -> bool + 'a>,
    // Once work has been told to end, it is not told otherwise, even if the token is reset meanwhile.
    is_over: bool,
    is_cancelled: bool,
}

impl Default for Watch<'_> {
    /// A watch that lets the work run to its end.
    fn default() -> Self {
        Self::new(CancelToken::default(), |_| {})
    }
}

impl<'a> Watch<'a> {
    /// `on_progress` is given each report: a generation, or a count of soups or frames.
    pub fn new(token: CancelToken, mut on_progress: impl FnMut(u64) + 'a) -> Self {
        let listener = Box::new(move |progress| {
            on_progress(progress);
            true
        });
        Self { token, listener, is_over: false, is_cancelled: false }
    }

    /// A watch for one slice of the same work. It passes each report on, and also ends when `is_due` returns true.
    pub fn until<'b>(&'b mut self, mut is_due: impl FnMut(u64) -> bool + 'b) -> Watch<'b> {
        let token = self.token.clone();
        let listener = Box::new(move |progress| self.report(progress) && !is_due(progress));
        Watch { token, listener, is_over: false, is_cancelled: false }
    }

    /// Reports the progress, and returns whether the work is to go on.
    pub fn report(&mut self, progress: u64) -> bool {
        self.is_over |= !(self.listener)(progress);
        self.is_cancelled |= self.token.is_cancelled();
        !self.is_over()
    }

    /// Whether a report has been answered with "do not go on".
    pub fn is_over(&self) -> bool {
        self.is_over || self.is_cancelled
    }

    /// The outcome for work that has ended short of its goal.
    pub fn check(&self) -> Result<(), Cancelled> {
        if self.is_cancelled { Err(Cancelled) } else { Ok(()) }
    }

    /// For the parts of the work that run on other threads, or that have no progress to report.
    pub fn token(&self) -> &CancelToken {
        &self.token
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_end_of_a_slice_is_no_error_and_a_cancel_is_one_even_after_a_reset() {
        let (token, mut heard) = (CancelToken::default(), Vec::new());
        let mut watch = Watch::new(token.clone(), |progress| heard.push(progress));
        let mut slice = watch.until(|progress| progress == 2);
        assert_eq!([1, 2, 3].map(|progress| slice.report(progress)), [true, false, false]);
        assert!(slice.check().is_ok());
        drop(slice);
        assert!(watch.report(4));
        token.cancel();
        assert!(!watch.until(|_| false).report(5));
        token.reset();
        assert!(!watch.report(6) && watch.check().is_err());
        drop(watch);
        assert_eq!(heard, [1, 2, 3, 4, 5, 6]);
    }
}
