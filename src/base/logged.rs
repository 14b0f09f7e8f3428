//! Errors that the work can go on without.

pub(crate) trait Logged<T> {
    /// The value, or else `None` and a line in the debug log. `attempt` is what failed, in words that follow "cannot".
    fn or_log(self, attempt: &str) -> Option<T>;
}

impl<T, E: std::fmt::Display> Logged<T> for Result<T, E> {
    fn or_log(self, attempt: &str) -> Option<T> {
        self.inspect_err(|error| log::debug!("cannot {attempt}: {error:#}")).ok()
    }
}
