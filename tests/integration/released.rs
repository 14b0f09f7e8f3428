//! What users stored with a release opens, whole, in every later one.
//!
//! Each folder in `released/` is named after a released commit. It has files that the release wrote, what some commands
//! printed for them, and a program against its API, which `Cargo.toml` builds and runs as a test of its own.

use std::fs;

use crate::common::Folder;
use serde_json::{Map, Value};

#[derive(serde::Deserialize)]
struct Case {
    arguments: Vec<String>,
    /// A later release may add keys.
    prints: Map<String, Value>,
}

#[test]
fn the_files_of_3a28971_give_the_results_that_it_gave() {
    let folder = Folder::new();
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/released/3a28971")).unwrap() {
        let file = file.unwrap();
        fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
    }
    let cases: Vec<Case> = serde_json::from_str(&folder.read("expected.json")).unwrap();
    assert!(!cases.is_empty());
    for Case { arguments, prints } in cases {
        let mut command = folder.command("");
        command.args(&arguments);
        let outcome = Folder::outcome(command, "");
        assert_eq!(outcome.code, Some(0), "{arguments:?}: {}", outcome.stderr);
        let printed: Value = serde_json::from_str(&outcome.stdout).unwrap();
        for (key, expected) in prints {
            assert_eq!(printed[&key], expected, "{key} of {arguments:?}");
        }
    }
}
