//! Stopping work from outside it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Asks work to stop, from any thread. Its clones are the same token.
///
/// Work that was given it through [`Options::cancel_token`](crate::Options::cancel_token) stops within some
/// milliseconds, at a whole generation.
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
