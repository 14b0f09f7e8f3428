//! What the page keeps from one visit to the next, in the browser's local storage.

use std::io;

use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_namespace = ["host", "store"])]
extern "C" {
    fn names() -> Vec<String>;
    fn get(name: &str) -> Option<String>;
    #[wasm_bindgen(catch)]
    fn set(name: &str, text: &str) -> Result<(), JsValue>;
    fn remove(name: &str);
    fn claim(name: &str) -> bool;
}

#[derive(Clone, Default)]
pub(crate) struct Store;

/// A lock, which the browser holds until the page goes.
pub(crate) struct Claim;

impl Store {
    pub fn for_settings() -> Self {
        Self
    }

    pub fn for_backups() -> Self {
        Self
    }

    pub fn describe(&self, name: &str) -> String {
        format!("gpulife/{name} in the browser's storage")
    }

    pub fn names(&self) -> Vec<String> {
        names()
    }

    pub fn read(&self, name: &str) -> io::Result<Option<Vec<u8>>> {
        Ok(get(name).map(String::into_bytes))
    }

    pub fn write(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        set(name, &String::from_utf8_lossy(bytes)).map_err(|_| io::Error::other("the browser's storage is full or off"))
    }

    pub fn rename(&self, name: &str, new_name: &str) -> io::Result<()> {
        self.write(new_name, &self.read(name)?.unwrap_or_default()).map(|()| remove(name))
    }

    pub fn remove(&self, name: &str) {
        remove(name);
    }

    /// Fails if another of the browser's tabs has claimed the name.
    pub fn claim(&self, name: &str) -> io::Result<Claim> {
        if claim(name) { Ok(Claim) } else { Err(io::ErrorKind::WouldBlock.into()) }
    }
}
