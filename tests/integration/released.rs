//! What users stored with a release opens, whole, in every later one.
//!
//! Each folder in `released/` is named after a released commit. It has files that the release wrote, and what some
//! commands printed for them. `Cargo.toml` builds and runs a program against 3a28971's API as a test of its own.

use std::fs;
use std::path::Path;

use crate::common::Folder;
use serde_json::{Map, Value};

#[derive(serde::Deserialize)]
struct Case {
    arguments: Vec<String>,
    /// A later release may add keys.
    prints: Map<String, Value>,
}

#[test]
fn the_files_of_each_release_give_the_results_that_it_gave() {
    ["3a28971", "381d951"].into_iter().for_each(assert_same_results);
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() { copy_folder(&from, &to) } else { _ = fs::copy(from, to).unwrap() }
    }
}

fn assert_same_results(release: &str) {
    let folder = Folder::new();
    copy_folder(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released").join(release), folder.path());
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
