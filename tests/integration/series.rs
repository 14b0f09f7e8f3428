//! Time series and checkpoints, through the program.

use std::fs;

use crate::common::{Folder, Tool, has};

/// The row that a run to exactly this generation reports.
fn row_from_a_run(folder: &Folder, world: &str, generation: u64) -> String {
    let report = folder.json(&format!("run {world} --to {generation} --engine reference"));
    let [x, y, width, height] = ["x", "y", "width", "height"].map(|key| &report["bounds"][key]);
    let colours = report["colours"].as_array().map(|both| format!(",{},{}", both[0], both[1])).unwrap_or_default();
    format!("{generation},{},{x},{y},{width},{height}{colours}", report["population"])
}

#[test]
fn every_engine_gives_a_row_at_the_start_at_each_step_and_at_the_end() {
    let folder = Folder::new();
    let gpu = has(Tool::Adapter).then_some("gpu");
    for world in ["r-pentomino", "--soup --size 70x33 --rule Immigration", "lwss --rule LifeHistory"] {
        let expected = [0, 7, 14, 21, 23].map(|generation| row_from_a_run(&folder, world, generation));
        let hashlife = (!world.contains("--size")).then_some("hashlife");
        for engine in ["auto", "cpu"].into_iter().chain(gpu).chain(hashlife) {
            let printed = folder.run(&format!("run {world} -g 23 --every 7 --csv - --engine {engine}")).stdout;
            assert!(printed.starts_with("generation,population,x,y,width,height"), "{printed}");
            assert_eq!(Vec::from_iter(printed.lines().skip(1)), expected, "{world} on {engine}");
        }
    }
}

#[test]
fn a_gpu_sends_back_more_rows_than_one_receipt_holds_while_its_plane_grows() {
    if !has(Tool::Adapter) {
        return;
    }
    let folder = Folder::new();
    let rows_on = |engine| folder.run(&format!("run r-pentomino -g 1103 --csv - --engine {engine}")).stdout;
    let rows = rows_on("gpu");
    assert!(rows.ends_with("\n1103,116,-240,-258,501,525\n") && rows.lines().count() == 1105);
    assert_eq!(rows, rows_on("cpu"));
}

#[test]
fn a_series_can_end_where_the_pattern_does() {
    let folder = Folder::new();
    assert_eq!(folder.json("run diehard --until-settled --every 100 --csv rows.csv")["verdict"]["fate"], "dies");
    let generations =
        |text: String| Vec::from_iter(text.lines().skip(1).map(|row| row.split(',').next().unwrap().to_owned()));
    assert_eq!(generations(folder.read("rows.csv")), ["0", "100", "130"]);
    assert!(folder.read("rows.csv").ends_with("\n130,0,,,0,0\n"));
    assert_eq!(generations(folder.run("run glider -g 0 --csv -").stdout), ["0"]);
}

#[test]
fn to_counts_from_zero_and_rows_from_where_the_pattern_starts() {
    let folder = Folder::new();
    folder.json("run glider -g 10 -o later.rle");
    assert_eq!(folder.json("run later.rle --to 18 --every 4 --csv rows.csv")["generation"], 18);
    assert!(folder.read("rows.csv").lines().skip(1).map(|row| &row[..2]).eq(["10", "14", "18"]));
    for (arguments, advice) in [
        ("--to 9", "in the past"),
        ("--to 20 -g 3", "cannot be used with"),
        ("-g 3 --every 2", "--csv"),
        ("-g 3 --every 0 --csv -", "the least is 1"),
        ("-g 3 --csv - --json", "both need standard output"),
        ("-g 3 --csv rows.csv.gz", "plain text"),
        ("-g 3 --csv - --checkpoint job", "cannot be taken back"),
        ("-g 3 --csv ./later.rle", "a file of its own"),
        ("-g 3 --checkpoint same.mc -o same.mc", "a file of its own"),
    ] {
        folder.run(&format!("run later.rle {arguments}")).assert_failed(2, advice);
    }
}

const JOB: &str = "run --soup --size 300x201 --rule B013/S23 --engine cpu --every 7";

#[test]
fn a_run_that_is_killed_again_and_again_ends_with_the_same_cells_and_rows() {
    let folder = Folder::new();
    let command = format!("{JOB} --to 2^60 --csv rows.csv --checkpoint job --checkpoint-every 5ms");
    let saved = || {
        let bytes = fs::read(folder.path().join("job")).unwrap_or_default();
        let header = serde_json::from_slice::<serde_json::Value>(bytes.split(|&byte| byte == b'\n').next().unwrap());
        header.map_or(0, |header| header["generation"].as_u64().unwrap())
    };
    for _ in 0..4 {
        let (before, mut child) =
            (saved(), folder.command(&command).stderr(std::process::Stdio::null()).spawn().unwrap());
        while saved() <= before {
            assert!(child.try_wait().unwrap().is_none());
        }
        child.kill().and_then(|()| child.wait()).unwrap();
        // As if rows had been written after the checkpoint, and the last one only in part.
        folder.write("rows.csv", &(folder.read("rows.csv") + "999,1,2,3,4,5\n100"));
    }
    let end = saved() + 100;
    let resumed = folder.json(&format!("{JOB} --to {end} --csv rows.csv --checkpoint job -o resumed.rle"));
    assert_eq!(resumed, folder.json(&format!("{JOB} --to {end} --csv straight.csv -o straight.rle")));
    assert!(
        folder.read("rows.csv") == folder.read("straight.csv")
            && folder.read("resumed.rle") == folder.read("straight.rle")
    );
}

#[test]
fn a_finished_run_can_be_repeated_or_taken_further() {
    let folder = Folder::new();
    for end in [30, 30, 45] {
        let resumed = folder.json(&format!("{JOB} -g {end} --csv rows.csv --checkpoint job"));
        assert_eq!(resumed, folder.json(&format!("{JOB} -g {end} --csv straight.csv")));
        assert_eq!(folder.read("rows.csv"), folder.read("straight.csv"));
    }
}

#[test]
fn the_checkpoint_of_another_job_is_refused_and_no_file_is_touched() {
    let folder = Folder::new();
    folder.json(&format!("{JOB} -g 30 --csv rows.csv --checkpoint job"));
    folder.write("other.csv", &"precious\n".repeat(99));
    let files = || ["job", "rows.csv", "other.csv"].map(|name| fs::read(folder.path().join(name)).unwrap());
    let before = files();
    for (arguments, advice) in [
        (format!("{JOB} -g 60 --seed 2 --csv rows.csv --checkpoint job"), "another job"),
        (format!("{JOB}0 -g 60 --csv rows.csv --checkpoint job"), "--every 7"),
        (format!("{JOB} -g 20 --csv rows.csv --checkpoint job"), "beyond the end"),
        (format!("{JOB} -g 60 --csv other.csv --checkpoint job"), "does not have the rows"),
        ("run glider -g 60 --checkpoint job".into(), "under B013/S23:T300,201"),
        ("run glider -g 60 --checkpoint other.csv".into(), "not the checkpoint"),
    ] {
        folder.run(&arguments).assert_failed(1, advice);
        assert!(files() == before, "{arguments}");
    }
}
