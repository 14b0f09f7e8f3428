//! Compares cells with Golly's `bgolly`.

mod common;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use common::{Tool, has};
use gpulife::{
    Density, Document, Fate, Format, LibraryPattern, Options, Point, ReadError, Rect, Simulation, Size, Soup, World,
};

const GOLLY: &str = "/usr/share/golly";

fn after(world: &World, generations: u64) -> World {
    let mut simulation = Simulation::new(world, &Options::default()).unwrap();
    simulation.advance(generations).unwrap();
    simulation.world().unwrap()
}

/// Has Golly run `file` to the generation of `ours`, and compares the cells.
fn assert_golly_agrees(file: &Path, ours: &World) {
    let folder = tempfile::tempdir().unwrap();
    // Only its macrocell files keep their position, and only QuickLife, which writes none, runs every B0 rule.
    for (algorithm, name) in
        [("HashLife", "a.mc"), ("Generations", "b.mc"), ("QuickLife", "c.rle"), ("RuleLoader", "d.mc")]
    {
        let output = folder.path().join(name);
        let mut golly = Command::new("bgolly");
        golly.args(["-q", "-q", "-s", &format!("{GOLLY}/Rules/"), "-a", algorithm, "-m", &ours.generation.to_string()]);
        golly.arg("-o").arg(&output).arg(file).output().unwrap();
        let Ok(written) = fs::read_to_string(&output) else { continue };
        let case = format!("{} under {} in {algorithm}", file.display(), ours.rule_with_grid());
        if name.ends_with("rle") {
            // Without a position, the cells may not fit the grid where a reader would put them.
            let theirs: Document = written.replacen(&format!(":{}", ours.topology), "", 1).parse().expect(&case);
            assert_eq!(theirs.world.pattern.placed_at(Point::ORIGIN), ours.pattern.placed_at(Point::ORIGIN), "{case}");
        } else {
            assert_eq!(&written.parse::<Document>().expect(&case).world, ours, "{case}");
        }
        return;
    }
    panic!("Golly cannot run {} under {}", file.display(), ours.rule_with_grid());
}

fn assert_golly_agrees_after(document: &Document, format: Format, generations: u64) {
    let file = tempfile::NamedTempFile::new().unwrap();
    document.write(format, file.as_file()).unwrap();
    assert_golly_agrees(file.path(), &after(&document.world, generations));
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

#[test]
fn every_file_in_gollys_collection_gives_its_cells_or_is_refused_by_its_rule() {
    if !has(Tool::Program("bgolly")) {
        return;
    }
    let is_pattern = |path: &PathBuf| {
        ["rle", "mc", "gz", "mcl", "lif"].iter().any(|&known| path.extension() == Some(known.as_ref()))
    };
    let (mut agreed, mut refused) = (0, 0);
    for path in files_in(&Path::new(GOLLY).join("Patterns")).into_iter().filter(is_pattern) {
        match Document::read(File::open(&path).unwrap()) {
            Ok(document) => {
                assert_golly_agrees(&path, &after(&document.world, 13));
                agreed += 1;
            }
            Err(ReadError::Rule { problem, .. }) => {
                let golly =
                    |algorithm| Command::new("bgolly").args(["-m", "0", "-a", algorithm]).arg(&path).output().unwrap();
                let runs = |algorithm| String::from_utf8_lossy(&golly(algorithm).stdout).contains("\n0: ");
                assert!(!runs("QuickLife") && !runs("Generations"), "{}: {problem}", path.display());
                refused += 1;
            }
            Err(error) => panic!("{}: {error}", path.display()),
        }
    }
    assert!(agreed > 150 && refused > 100, "{agreed} agreed and {refused} were refused");
}

#[test]
fn random_rules_of_each_family_agree_on_each_kind_of_edge() {
    if !has(Tool::Program("bgolly")) {
        return;
    }
    let mut random = fastrand::Rng::with_seed(4);
    let grids = "T21,16 P21,16 T0,16 T21,0 P0,16 P21,0 T21+4,16 T21,16-3 \
                 K20*,17 K20*+1,17 K21*+1,16 K21,16* K21,16*+1 C21,16 S17";
    for grid in grids.split_whitespace().chain([""]) {
        let mut some = |items: &str| items.split(' ').filter(|_| random.u8(..5) < 2).collect::<String>();
        let (counts, letters) = ("1 2 3 4 5 6 7", "1c 2ek 3-jq 4aitw 5ny 6-c 7e 8");
        let rules = [
            format!("B3{}/S{}", some("5 6 7 8"), some(counts)),
            format!("B0{}/S{}", some(counts), some(counts)),
            format!("B0{}/S{}8", some(counts), some(counts)),
            format!("B{}/S{}", some(letters), some(letters)),
            format!("B2{}/S{}H", some("3 4 5 6"), some("0 1 2 3 4 5 6")),
            format!("B0{}/S{}H", some("1 2 3 4 5 6"), some("0 1 2 3 4 5 6")),
            format!("B1{}/S{}V", some("2 3 4"), some("0 1 2 3 4")),
            format!("{}/2{}/5", some(counts), some("3 4 5")),
            format!("{}/{}/40", some(letters), some(letters)),
            format!("MAP{}A", (0..85).map(|_| random.alphanumeric()).collect::<String>()),
        ];
        for rule in rules {
            let (rule, topology) = (rule.parse().unwrap(), grid.parse::<gpulife::Topology>().unwrap());
            let area = Rect::centred(Size::square(24)).intersection(topology.area()).unwrap();
            let pattern = Soup::new(area, Density::HALF, random.u64(..)).to_pattern(rule);
            let world = World::new(pattern).with_rule(rule).with_topology(topology);
            assert_golly_agrees_after(&Document::new(world), Format::Rle, random.u64(9..13));
        }
    }
}

#[test]
fn golly_opens_what_we_write() {
    if !has(Tool::Program("bgolly")) {
        return;
    }
    let named = |name| LibraryPattern::find(name).unwrap().document();
    let mut gun = named("gosper-gun");
    for format in [Format::Plaintext, Format::Life105, Format::Life106, Format::Rle, Format::Macrocell] {
        assert_golly_agrees_after(&gun, format, 50);
        gun.world.pattern = gun.world.pattern.translated(-70, 33);
    }
    assert_golly_agrees_after(&named("replicator"), Format::Life105, 50);
    assert_golly_agrees_after(&named("star-wars"), Format::Macrocell, 50);
    for pattern in LibraryPattern::all().iter().filter(|pattern| pattern.name != "rivals") {
        assert_golly_agrees_after(&pattern.document(), Format::Rle, 100);
    }
}

#[test]
fn a_header_of_the_wrong_size_places_cells_on_a_grid_as_golly_does() {
    if !has(Tool::Program("bgolly")) {
        return;
    }
    for grid in ["P12,12", "T13,11", "T0,9", "K12*,10"] {
        for (width, height) in [(0, 0), (1, 1), (9, 1), (2, 7), (3, 3), (0, 4), (40, 3), (3, 40)] {
            let file = tempfile::NamedTempFile::new().unwrap();
            let text = format!("x = {width}, y = {height}, rule = B3/S23:{grid}\nbo$2bo$3o!\n");
            fs::write(&file, &text).unwrap();
            assert_golly_agrees(file.path(), &after(&text.parse::<Document>().unwrap().world, 4));
        }
    }
}

#[test]
fn guns_rakes_and_puffers_grow_with_their_published_periods() {
    if !has(Tool::Program("bgolly")) {
        return;
    }
    for (name, period) in [
        ("Guns/2c5-spaceship-gun-p416", 416),
        ("Guns/gun-p165mwss", 165),
        ("Guns/p59-gun-with-Snark-reflectors", 59),
        ("Guns/period-52-glider-gun", 52),
        ("Puffers/p100-H-track-puffer", 100),
        ("Puffers/puffer-train", 140),
        ("Rakes/2c5-engineless-rake-p185", 185),
        ("Rakes/c3-forward-rake-p159", 159),
        ("Rakes/forward-LWSS-rake-p90", 90),
    ] {
        let document = Document::read(File::open(format!("{GOLLY}/Patterns/Life/{name}.rle")).unwrap()).unwrap();
        let verdict = gpulife::identify(&document.world, &Options::default(), 30_000).unwrap();
        assert_eq!((verdict.fate, verdict.period), (Fate::Grows, Some(period)), "{name}");
    }
}
