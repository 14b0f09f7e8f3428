//! Work that is stopped from outside, or cannot be saved where it should be, is not lost.

use std::fs;
use std::process::{Child, Command, Output, Stdio};

use crate::common::{Folder, GPULIFE};
use serde_json::Value;

const HANG_UP: i32 = 1;
const CTRL_C: i32 = 2;
const USER_1: i32 = 10;
const TERMINATE: i32 = 15;

const ENDLESS_RUN: &str = "run gosper-gun -g 2^50 --engine cpu -o last.rle";

/// Starts the program, and waits until it catches signals.
fn start(mut command: Command) -> Child {
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let catches_all = || {
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        let mask = |key| {
            let digits = status.lines().find_map(|line| line.strip_prefix(key)).unwrap();
            u64::from_str_radix(digits.trim(), 16).unwrap()
        };
        assert!(!status.contains("zombie"), "it ended by itself");
        [HANG_UP, CTRL_C, USER_1, TERMINATE]
            .iter()
            .all(|signal| (mask("SigCgt:") | mask("SigIgn:")) >> (signal - 1) & 1 == 1)
    };
    while !catches_all() {
        std::thread::yield_now();
    }
    child
}

/// Sends the signals, and waits for the program to end.
fn stop(child: Child, signals: &[i32]) -> Output {
    let script: String = signals.iter().map(|signal| format!("kill -{signal} {};", child.id())).collect();
    assert!(Command::new("sh").args(["-c", &script]).status().unwrap().success());
    child.wait_with_output().unwrap()
}

#[test]
fn a_run_saves_its_last_whole_generation_on_any_signal() {
    for signals in [&[CTRL_C][..], &[TERMINATE], &[HANG_UP], &[USER_1], &[TERMINATE, TERMINATE], &[CTRL_C, CTRL_C]] {
        // The tests themselves may be running under `nohup`, which the program would inherit.
        let (folder, mut command) = (Folder::new(), Command::new("env"));
        command.args(["--default-signal=HUP", GPULIFE]).args(ENDLESS_RUN.split(' ')).current_dir(folder.path());
        let child = start(command);
        assert_eq!(stop(child, signals).status.code(), Some(128 + signals[0]));
        folder.assert_saved_correctly("last.rle", "gosper-gun");
    }
}

#[test]
fn under_nohup_a_closed_terminal_stops_nothing() {
    let folder = Folder::new();
    let mut command = Command::new("nohup");
    command.arg(GPULIFE).args(ENDLESS_RUN.split(' ')).current_dir(folder.path());
    let child = start(command);
    assert_eq!(stop(child, &[HANG_UP, TERMINATE]).status.code(), Some(128 + TERMINATE));
}

#[test]
fn a_killed_search_leaves_a_checkpoint_that_is_true() {
    let folder = Folder::new();
    let mut child = start(folder.command("search --soups 1e9 --checkpoint kept.json --checkpoint-every 50ms"));
    while folder.run("merge kept.json --json").stdout.parse::<Value>().map_or(true, |kept| kept["soups"] == 0) {
        assert!(child.try_wait().unwrap().is_none());
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    let mut kept = folder.json("merge kept.json");
    let end = kept["done"].as_array().unwrap().last().unwrap()["end"].clone();
    kept["planned"] = end.clone();
    folder.write("kept.json", &kept.to_string());
    assert_eq!(
        folder.json(&format!("search --soups {end} --checkpoint kept.json")),
        folder.json(&format!("search --soups {end}"))
    );
}

#[test]
fn a_stopped_search_saves_a_result_that_merges() {
    let folder = Folder::new();
    let child = start(folder.command("search --soups 1e9 -o part.json"));
    assert_eq!(stop(child, &[TERMINATE]).status.code(), Some(128 + TERMINATE));
    assert_eq!(folder.json("merge part.json")["planned"], 1_000_000_000);
}

#[test]
fn a_result_whose_folder_has_gone_is_kept_elsewhere() {
    for (arguments, reopen) in [
        ("search --soups 1e9 -o gone/a.json", "merge"),
        ("run gosper-gun -g 2^50 --engine cpu -o gone/a.rle", "run -g 0"),
    ] {
        let folder = Folder::new();
        fs::create_dir(folder.path().join("gone")).unwrap();
        let mut command = folder.command(arguments);
        command.env("TMPDIR", folder.path());
        let child = start(command);
        fs::remove_dir_all(folder.path().join("gone")).unwrap();
        let output = stop(child, &[CTRL_C]);
        let messages = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(1), "{messages}");
        let spare = messages.split_whitespace().find(|word| word.contains("/gpulife-")).expect(&messages);
        let kept = folder.json(&format!("{reopen} {spare}"));
        if reopen == "merge" {
            assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap(), kept);
        }
    }
}

#[test]
fn a_file_that_another_process_is_writing_is_refused_with_its_number() {
    let run = "run gosper-gun -g 2^50 --engine cpu";
    for (first, second) in [
        (format!("{run} --checkpoint job"), format!("{run} --checkpoint ./job")),
        (format!("{run} --csv job"), format!("{run} --checkpoint other --csv job")),
        ("search --soups 1e9 --checkpoint job".into(), "search --soups 1e9 --checkpoint job".into()),
        (format!("{run} --csv job"), "convert glider job".into()),
        ("search --soups 1e9 -o job".into(), "search --soups 9 --seed 2 -o job".into()),
    ] {
        let folder = Folder::new();
        let child = start(folder.command(&first));
        let (refusal, holder) = (folder.run(&second), format!("process {} on ", child.id()));
        assert_eq!(stop(child, &[TERMINATE]).status.code(), Some(128 + TERMINATE));
        refusal.assert_failed(1, &holder);
        assert!(!folder.path().join(".job.lock").exists());
    }
}

#[test]
fn a_file_that_cannot_grow_is_an_error_with_its_name() {
    for arguments in [
        "search --soups 500 --checkpoint kept",
        "search --soups 500 -o kept",
        "run --soup --size 500 -g 1 --checkpoint kept",
        "run acorn -g 2000 --csv kept",
        "convert gosper-gun kept --to npy",
    ] {
        let (folder, mut command) = (Folder::new(), Command::new("prlimit"));
        command.args(["--fsize=300", GPULIFE]).args(arguments.split(' ')).current_dir(folder.path());
        Folder::outcome(command, "").assert_failed(1, "cannot write kept");
    }
}

/// Each of these generations takes far longer than the wait for it to begin.
#[test]
fn a_signal_stops_a_run_within_a_generation() {
    for world in ["--size 16384 --engine cpu --threads 1", "--size 300 --engine reference"] {
        let folder = Folder::new();
        let job = format!("run --soup {world} --rule R500,C0,S1-400000,B300000-400000,NC -g 9 --csv rows.csv");
        let child = start(folder.command(&job));
        std::thread::sleep(std::time::Duration::from_secs(1));
        let output = stop(child, &[TERMINATE]);
        assert!(String::from_utf8(output.stderr).unwrap().contains("interrupted at generation 0"), "{world}");
    }
}
