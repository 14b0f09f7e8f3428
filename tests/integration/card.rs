//! The command line on a software adapter that a switch makes it take for a discrete card.

use std::fs;

use crate::common::{Folder, Outcome, Tool, has};
use serde_json::Value;

/// A soup that `auto` gives to a card at once.
const LARGE_SOUP: &str = "run --soup --size 8192";

fn on_card(folder: &Folder, card: &str, arguments: &str) -> Outcome {
    let mut command = folder.command(arguments);
    command.env("GPULIFE_TEST_CARD", card).env("RUST_LOG", "gpulife=debug");
    Folder::outcome(command, "")
}

fn notices(outcome: &Outcome) -> Vec<&str> {
    outcome.stderr.lines().filter(|line| !line.starts_with("[DEBUG")).collect()
}

#[test]
fn every_card_kernel_is_tuned_at_every_lane_count_once_and_a_damaged_memory_of_it_is_ignored() {
    if !has(Tool::Adapter) {
        return;
    }
    let folder = Folder::new();
    let bouts = || {
        let outcome = on_card(&folder, "{}", "bench --size 512 -g 64 --json");
        assert_eq!((outcome.code, notices(&outcome)), (Some(0), vec![]));
        assert_eq!(serde_json::from_str::<Value>(&outcome.stdout).unwrap()["results"][0]["verified"], true);
        outcome.stderr.lines().filter(|line| line.contains(" lanes takes ")).collect::<Vec<_>>().join("\n")
    };
    let first = bouts();
    let tried =
        ["W=2 K=16", "W=4 K=4", "packed", "portable W=6", "fused", "ternary", "on 2048 lanes", "on 262144 lanes"];
    assert_eq!(tried.iter().find(|&part| !first.contains(part)), None, "{first}");
    assert_eq!(bouts(), "");

    let entries: Vec<_> =
        fs::read_dir(folder.path().join("gpulife")).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert_eq!(entries.len(), 1);
    fs::write(&entries[0], "{\"version\":1,\"fingerpr").unwrap();
    let damaged = on_card(&folder, "{}", "run --soup --size 512 -g 64 --engine gpu");
    assert_eq!((damaged.code, notices(&damaged)), (Some(0), vec![]));
}

#[test]
fn auto_opens_a_lost_card_again_and_then_goes_on_without_it() {
    if !has(Tool::Adapter) {
        return;
    }
    let folder = Folder::new();
    let outcome = on_card(&folder, r#"{"lost_at": 12}"#, &format!("{LARGE_SOUP} -g 600 --json"));
    let [first, second] = notices(&outcome)[..] else { panic!("{}", outcome.stderr) };
    assert!(first.starts_with("note: the GPU was lost") && first.ends_with("on the gpu engine"), "{first}");
    assert!(second.starts_with("note: the GPU was lost") && second.ends_with("on the cpu engine"), "{second}");
    let expected = folder.json(&format!("{LARGE_SOUP} -g 600 --engine cpu"));
    assert_eq!((outcome.code, serde_json::from_str::<Value>(&outcome.stdout).unwrap()), (Some(0), expected));
}

#[test]
fn a_time_series_has_every_row_once_wherever_the_card_is_lost() {
    if !has(Tool::Adapter) {
        return;
    }
    let (folder, run) = (Folder::new(), format!("{LARGE_SOUP} -g 200 --every 9 --csv -"));
    let expected = folder.run(&format!("{run} --engine cpu")).stdout;
    assert_eq!(expected.lines().count(), 25);
    for submission in [12, 17] {
        let outcome = on_card(&folder, &format!(r#"{{"lost_at": {submission}}}"#), &run);
        assert!(outcome.stderr.contains("the GPU was lost"), "{}", outcome.stderr);
        assert_eq!((outcome.code, &outcome.stdout), (Some(0), &expected), "{submission}");
    }
}

#[test]
fn the_gpu_engine_saves_its_last_checkpoint_when_the_card_is_lost_or_skips_its_work() {
    if !has(Tool::Adapter) {
        return;
    }
    let folder = Folder::new();
    for (card, cause) in [(r#"{"lost_at": 200}"#, "device lost"), (r#"{"skipped_at": 200}"#, "had not run")] {
        let outcome = on_card(&folder, card, "run --soup --size 700 -g 1e6 --engine gpu -o last.rle");
        let [error] = notices(&outcome)[..] else { panic!("{}", outcome.stderr) };
        assert!(outcome.code == Some(1) && error.contains(cause), "{error}");
        assert!(folder.assert_saved_correctly("last.rle", "--soup --size 700 --engine cpu") > 0);
    }
}

#[test]
fn a_card_that_is_lost_in_the_middle_of_an_analysis_leaves_a_true_generation_and_no_experiment() {
    if !has(Tool::Adapter) {
        return;
    }
    let folder = Folder::new();
    for submission in 10..30 {
        let card = format!(r#"{{"lost_at": {submission}}}"#);
        let outcome = on_card(&folder, &card, "run r-pentomino --until-settled --engine gpu -o last.rle");
        assert_eq!(outcome.code, Some(1), "{}", outcome.stderr);
        folder.assert_saved_correctly("last.rle", "r-pentomino");
    }
}

#[test]
fn a_soup_too_large_for_the_card_runs_on_the_cpu_or_is_refused() {
    if has(Tool::Adapter) {
        let (folder, card) = (Folder::new(), r#"{"memory": 1000000}"#);
        assert!(on_card(&folder, "{}", &format!("{LARGE_SOUP} -g 1")).stdout.ends_with("engine      gpu\n"));
        assert!(on_card(&folder, card, &format!("{LARGE_SOUP} -g 1")).stdout.ends_with("engine      cpu\n"));
        assert!(on_card(&folder, card, &format!("{LARGE_SOUP} -g 1 --engine gpu")).stderr.contains("out of memory"));
    }
}

#[test]
fn a_mistyped_adapter_is_an_error_in_the_library_too() {
    if has(Tool::Adapter) {
        let started =
            gpulife::Simulation::new(&gpulife::World::default(), &gpulife::Options::default().adapter("abacus"));
        assert_eq!(started.err(), Some(gpulife::GpuError::NoSuchAdapter("abacus".into()).into()));
    }
}
