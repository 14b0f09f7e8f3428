//! What the window needs from a desktop, or from a web page. Each side has the same names.

#[cfg(not(target_arch = "wasm32"))]
mod desktop;
#[cfg(not(target_arch = "wasm32"))]
mod desktop_store;
#[cfg(target_os = "macos")]
mod finder;
#[cfg(any(test, target_arch = "wasm32"))]
pub(super) mod text_box;
#[cfg(target_arch = "wasm32")]
mod web;
#[cfg(target_arch = "wasm32")]
mod web_store;

use std::path::PathBuf;

#[cfg(not(target_arch = "wasm32"))]
pub(super) use desktop::*;
#[cfg(not(target_arch = "wasm32"))]
pub(super) use desktop_store::{Claim, Store};
use serde::Serialize;
use serde::de::DeserializeOwned;
#[cfg(target_arch = "wasm32")]
pub(super) use web::*;
#[cfg(target_arch = "wasm32")]
pub(super) use web_store::{Claim, Store};

/// What the user is asked for.
pub(crate) enum Wanted {
    File,
    /// With the name to offer.
    NewFile(#[cfg_attr(target_arch = "wasm32", expect(dead_code, reason = "a download has no dialog"))] String),
    Folder,
}

/// What came of asking the user for a file.
pub(crate) enum Choice {
    File(PathBuf),
    /// The user has cancelled, or the dialog never appeared. The system does not say which.
    Nothing,
    /// The system has no file dialog.
    NoDialog,
}

/// Input that comes from the browser or the Finder, and not through winit.
#[derive(serde::Deserialize)]
pub(crate) enum Arrival {
    /// Files that were dropped or pasted, or that the Finder opens.
    Dropped(Vec<PathBuf>),
    /// Into a text box.
    Pasted(String),
    /// The whole new text of a text box, from a keyboard on the screen, which reports no keys.
    Typed(String),
    /// Enter or Escape, in that keyboard's text box.
    Pressed(String),
    Link(String),
    /// The browser's Back, while there was something for it to close.
    Back,
}

/// Work that does not pause. A page sends it to a worker, as JSON.
pub(crate) trait Offloaded: Serialize + DeserializeOwned {
    type Output: Serialize + DeserializeOwned;

    fn run(self, token: crate::CancelToken) -> anyhow::Result<Self::Output>;
}
