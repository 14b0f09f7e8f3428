//! Ctrl-C, `kill` and a closed terminal. Each asks the work to stop, so that what is done can be saved.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, Once, OnceLock};
use std::time::{Duration, Instant};

use super::process::{self, CTRL_C};
use crate::CancelToken;
use crate::base::Logged;
use crate::base::platform;

/// Signals this close together are one request: `timeout` sends one to the process, and another to its group.
const ONE_REQUEST: Duration = Duration::from_secs(1);

/// The number of the first signal, and when it came.
static FIRST: OnceLock<(u8, Instant)> = OnceLock::new();
static TOKEN: LazyLock<CancelToken> = LazyLock::new(CancelToken::default);
static IS_SAVING: AtomicBool = AtomicBool::new(false);

/// Work that was stopped by a signal, and how far it had got.
#[derive(Debug, thiserror::Error)]
#[error("interrupted {0}")]
pub(super) struct Interrupted(pub String);

/// From now on, a signal asks the work to stop. If it does not, a later Ctrl-C ends the process, except during a save.
pub(super) fn catch() {
    static CATCH: Once = Once::new();
    CATCH.call_once(|| {
        process::on_stop_signals(|signal| {
            platform::skip_joins();
            let (_, first) = FIRST.get_or_init(|| (signal, Instant::now()));
            TOKEN.cancel();
            if signal != CTRL_C || first.elapsed() < ONE_REQUEST {
                return;
            }
            if IS_SAVING.load(Ordering::Relaxed) {
                log::warn!("still saving; `kill -9` would stop that, and lose the result");
            } else {
                platform::join_or_exit(128 + signal);
                std::process::exit((128 + signal).into());
            }
        });
    });
}

/// What a signal cancels, once they are caught.
pub(super) fn token() -> CancelToken {
    TOKEN.clone()
}

/// Fails if a signal has asked the work to stop. `how_far` says how far it has got.
pub(super) fn check(how_far: impl FnOnce() -> String) -> anyhow::Result<()> {
    if TOKEN.is_cancelled() { Err(Interrupted(how_far()).into()) } else { Ok(()) }
}

/// The work is over, and no signal is to keep its result from being saved.
pub(super) fn begin_saving() {
    catch();
    IS_SAVING.store(true, Ordering::Relaxed);
}

/// Drops a failure to print after a signal. A closed terminal takes no more text, and the signal is what to report.
pub(super) fn unless_interrupted(printed: anyhow::Result<()>) -> anyhow::Result<()> {
    if !TOKEN.is_cancelled() {
        return printed;
    }
    printed.or_log("print the result");
    Ok(())
}

/// The exit status that a shell would report for the first signal.
pub(super) fn exit_status() -> u8 {
    128 + FIRST.get().map_or(CTRL_C, |&(signal, _)| signal)
}
