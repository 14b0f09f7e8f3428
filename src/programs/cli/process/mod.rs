//! What the program sets up for its whole process. Each system has the same names.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::path::Path;

#[cfg(unix)]
pub(super) use unix::*;
#[cfg(windows)]
pub(super) use windows::*;

/// The number of the signal that Ctrl-C sends.
pub(super) const CTRL_C: u8 = 2;

/// Keeps Mesa from printing an error in a program that opens no window.
///
/// Mesa looks for a Wayland display all the same, and complains if there is no `XDG_RUNTIME_DIR`. It does not look in
/// that folder for a display with a whole path, so this asks `set_variable` to name one. Changing the environment is
/// sound only while a process has one thread, which only its `main` can know.
pub fn quieten_wayland(set_variable: impl FnOnce(&str, &str)) {
    let is_whole_path = |name| std::env::var_os(name).is_some_and(|path| Path::new(&path).is_absolute());
    if cfg!(target_os = "linux") && !is_whole_path("XDG_RUNTIME_DIR") && !is_whole_path("WAYLAND_DISPLAY") {
        set_variable("WAYLAND_DISPLAY", "/dev/null");
    }
}
