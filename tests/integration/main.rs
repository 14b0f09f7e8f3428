//! The tests from outside the crate. They are one program, because each would take seconds to link.

#[cfg(target_os = "linux")]
mod card;
mod cli;
mod common;
mod files;
mod golly;
mod library;
mod loom;
mod media;
mod released;
mod search;
mod series;
#[cfg(target_os = "linux")]
mod signals;
mod soak;
#[cfg(all(feature = "gui", target_os = "linux"))]
mod window;
#[cfg(windows)]
mod windows;
