//! The signals of a program on Unix.

use std::sync::atomic::AtomicBool;

/// From now on, the signals that ask a program to stop go to `handle`, on a thread of its own.
pub(crate) fn on_stop_signals(handle: fn(u8)) {
    #[expect(unsafe_code, reason = "no crate tells whether a signal is being ignored")]
    // SAFETY: with no new action, the call only fills in `old`, for which all zeros are a valid value.
    let is_under_nohup = unsafe {
        let mut old: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut old) == 0 && old.sa_sigaction == libc::SIG_IGN
    };
    let wanted = [libc::SIGINT, libc::SIGTERM, libc::SIGUSR1, libc::SIGXCPU]
        .into_iter()
        .chain((!is_under_nohup).then_some(libc::SIGHUP));
    match signal_hook::iterator::Signals::new(wanted) {
        Ok(mut signals) => _ = std::thread::spawn(move || signals.forever().for_each(|signal| handle(signal as u8))),
        Err(error) => log::warn!("a signal will end the program without saving: {error}"),
    }
}

/// From now on, a write past the limit of `ulimit -f` is an error, as on a full disk, and does not end the process.
pub(crate) fn survive_file_size_limit() {
    // Unlike ignoring the signal, a handler is not passed on to `ffmpeg`.
    if let Err(error) = signal_hook::flag::register(libc::SIGXFSZ, std::sync::Arc::<AtomicBool>::default()) {
        log::debug!("cannot catch SIGXFSZ: {error}");
    }
}

/// Only Windows gives a program a console of its own.
pub(crate) fn leave_own_console() -> bool {
    false
}
