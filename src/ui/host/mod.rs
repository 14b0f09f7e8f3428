//! What the window needs from a desktop, or from a web page. Each side has the same names.

#[cfg(not(target_arch = "wasm32"))]
mod desktop;
#[cfg(target_arch = "wasm32")]
mod web;

use std::path::PathBuf;

#[cfg(not(target_arch = "wasm32"))]
pub(super) use desktop::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
#[cfg(target_arch = "wasm32")]
pub(super) use web::*;

/// What came of asking the user for a file.
pub(crate) enum Choice {
    File(PathBuf),
    Cancelled,
    /// The system has no file dialog.
    NoDialog,
}

/// Input that a page gets from the browser, and not through winit.
#[derive(serde::Deserialize)]
pub(crate) enum Arrival {
    Dropped(PathBuf),
    Pasted(String),
    Link(String),
}

/// Work that does not pause. A page sends it to a worker, as JSON.
pub(crate) trait Offloaded: Serialize + DeserializeOwned {
    type Output: Serialize + DeserializeOwned;

    fn run(self, token: crate::CancelToken) -> anyhow::Result<Self::Output>;
}
