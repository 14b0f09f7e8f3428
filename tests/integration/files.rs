//! No command destroys a file that is needed, or hides that it could not write one.

use std::fs;

use crate::common::{Folder, Outcome};

const RULE: &str = "@RULE Drift\n@TABLE\nn_states:2\nneighborhood:oneDimensional\nsymmetries:none\n0101\n1000\n";

/// The name and the bytes of each file.
fn contents(folder: &Folder) -> Vec<(String, Vec<u8>)> {
    let paths = fs::read_dir(folder.path()).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file());
    let mut files = Vec::from_iter(paths.map(|path| (path.display().to_string(), fs::read(path).unwrap())));
    files.sort();
    files
}

fn assert_refused(folder: &Folder, arguments: &str, advice: &str) {
    let (before, Outcome { code, stderr, .. }) = (contents(folder), folder.run(arguments));
    assert!(matches!(code, Some(1 | 2)) && stderr.contains(advice), "{arguments}: {stderr}");
    assert!(contents(folder) == before, "{arguments}");
}

#[test]
fn no_output_replaces_an_input() {
    let folder = Folder::new();
    for name in ["a.rle", "a.png"] {
        folder.json(&format!("run glider -g 0 -o {name}"));
    }
    folder.write("Drift.rule", RULE);
    folder.write("drifting.rle", "x = 1, y = 1, rule = Drift\no!");
    folder.write("bundle.zip", "PK");
    fs::hard_link(folder.path().join("a.rle"), folder.path().join("link.csv")).unwrap();
    for arguments in [
        "render a.png -o ./a.png",
        "run drifting.rle -g 1 --csv Drift.rule",
        "run glider --rule Drift.rule -g 1 --checkpoint Drift.rule",
        "run bundle.zip/a.rle -g 1 --csv bundle.zip",
        "run a.rle -g 1 --csv link.csv",
        "run a.rle -g 1 --checkpoint job -o a.rle",
        "convert a.rle bundle.zip --to rle",
        "convert a.rle a.rle --to apgcode",
        "convert a.rle a.rle --to png",
        "search --soups 1 --rule Drift.rule -o Drift.rule",
    ] {
        assert_refused(&folder, arguments, "is an input");
    }
    folder.json("run a.rle -g 4 -o a.rle");
    assert_eq!(folder.json("run a.rle -g 4")["generation"], 8);
}

#[test]
fn a_result_is_replaced_only_by_one_with_all_its_soups() {
    let folder = Folder::new();
    folder.json("search --soups 20 --shard 1/2 -o first.json");
    folder.json("search --soups 20 --shard 2/2 -o second.json");
    for arguments in [
        "search --soups 20 --seed 2 -o first.json",
        "search --soups 20 --rule HighLife -o first.json",
        "search --soups 20 --shard 2/2 -o first.json",
        "search --soups 5 -o first.json",
        "merge second.json -o first.json",
    ] {
        assert_refused(&folder, arguments, "soups that this search lacks");
    }
    folder.json("merge first.json second.json -o first.json");
    folder.json("search --soups 30 -o first.json");
    folder.json("search --soups 30 -o first.json --checkpoint first.json");
    assert_eq!(folder.json("merge first.json")["soups"], 30);
}

#[test]
fn no_other_output_replaces_a_checkpoint_or_the_result_of_a_search() {
    let folder = Folder::new();
    folder.json("run glider -g 2 --checkpoint job");
    folder.json("search --soups 2 -o found");
    for command in ["run glider -g 2 --csv", "run glider -g 2 -o", "convert glider"] {
        assert_refused(&folder, &format!("{command} job"), "it is the checkpoint of a run");
        assert_refused(&folder, &format!("{command} found"), "it is the result of a search");
    }
    assert_refused(&folder, "search --soups 2 -o job", "it is the checkpoint of a run");
}

#[test]
fn a_checkpoint_that_is_cut_to_nothing_does_not_start_the_run_again() {
    let (folder, job) = (Folder::new(), "run glider -g 9 --csv rows.csv --checkpoint job");
    folder.json(job);
    folder.write("job", "");
    assert_refused(&folder, job, "cut short");
}

#[test]
fn an_argument_with_two_meanings_is_refused() {
    let folder = Folder::new();
    folder.write("night.pbm", "P1 3 3 111 101 111");
    assert_refused(&folder, "run glider -g 1000,1000", "commas go only between its thousands");
    assert_refused(&folder, "run glider -g 1 --size 640,480", "640x480");
    assert_refused(&folder, "convert night.pbm a.rle", "--alive white|black");
    assert_eq!(folder.json("run night.pbm -g 0 --alive white --size 4,096")["population"], 1);
    assert_eq!(folder.json(&format!("run xs400_33{} -g 1", "w33".repeat(99)))["population"], 400);
}

#[test]
fn what_would_pass_the_limit_on_memory_is_refused() {
    let folder = Folder::new();
    for (arguments, advice) in [
        ("render --soup --size 4096 --scale 2 -g 1e15 --rule B34/S34 -o a.png", "8192x8192 pixels needs"),
        ("render glider --scale 200 -o a.gif", "pixels needs"),
        ("run --soup --size 3000 --rule R500,C0,S1-400000,B300000-400000 -g 1 --engine cpu", "--memory"),
        ("run glider --rule R500,C0,S1,B1 -g 1 --engine reference", "--memory"),
    ] {
        assert_refused(&folder, &format!("{arguments} --memory 16M"), advice);
    }
}
