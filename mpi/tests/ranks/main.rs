//! Real ranks on this machine, against one process of the library.

mod launch;

use gpulife::{
    Density, Document, EngineKind, Export, LibraryPattern, Options, ReadOptions, Rect, Scale, Scene, Simulation, Soup,
    Statistics, World, WrittenRule,
};
use launch::{Folder, eventually, signal};
use serde_json::json;

/// What `--soup --rule` starts from, where the rule has a grid.
fn soup(rule_and_grid: &str, engine: EngineKind) -> Simulation {
    let WrittenRule { rule, topology } = rule_and_grid.parse().unwrap();
    let world = World::default().with_rule(rule).with_topology(topology.unwrap());
    let soup = Soup::new(world.topology.area(), Density::HALF, 1);
    Scene::new(Document::new(world), Some(soup)).start(&Options::default().engine(engine)).unwrap()
}

/// The CSV of a run of `simulation`.
fn time_series(simulation: &mut Simulation, generations: u64, every: u64) -> String {
    let row = |Statistics { generation, population, bounds, .. }| {
        let Rect { x, y, width, height } = bounds.unwrap();
        format!("{generation},{population},{x},{y},{width},{height}\n")
    };
    let rows = simulation.time_series(generations, every.try_into().unwrap()).unwrap();
    std::iter::once("generation,population,x,y,width,height\n".into()).chain(rows.into_iter().map(row)).collect()
}

/// Each count of ranks meets both edges, and each family of rule meets two counts.
fn ranks_equal_one_process(engine: &str) {
    let (folder, mut cases) = (Folder::new(), [1, 2, 3, 5].into_iter().flat_map(|ranks| [(ranks, 'T'), (ranks, 'P')]));
    let rules = ["B3/S23", "B2n3/S23-q", "345/2/4", "R3,C0,S14-24,B14-19", "B013/S23", "WireWorld"];
    for rule in rules.iter().chain(&rules[..4]) {
        let (ranks, edges) = cases.next_back().unwrap_or((3, if rule.contains('R') { 'T' } else { 'P' }));
        let rule = format!("{rule}:{edges}131,203");
        let mut report = folder.json(
            ranks,
            &format!("run --soup --rule {rule} -g 45 --engine {engine} --every 40 --csv rows.csv -o cells.rle"),
        );
        let mut alone = soup(&rule, EngineKind::Reference);
        assert_eq!(folder.read("rows.csv"), time_series(&mut alone, 45, 40), "{rule} on {ranks} ranks");
        assert_eq!(folder.world("cells.rle"), alone.world().unwrap(), "{rule} on {ranks} ranks");
        let named = ["engine", "rule"].map(|key| report.as_object_mut().unwrap().remove(key).unwrap());
        assert_eq!(named, [engine, &alone.world().unwrap().rule_with_grid()]);
        assert_eq!(report, json!(alone.statistics().unwrap()));
    }
}

#[test]
fn ranks_on_the_cpu_equal_one_process() {
    ranks_equal_one_process("cpu");
}

#[test]
fn ranks_on_the_gpu_equal_one_process() {
    ranks_equal_one_process("gpu");
}

#[test]
fn a_pattern_is_placed_as_usual_and_crosses_every_band() {
    let folder = Folder::new();
    // A glider goes round a torus in four generations a cell.
    folder.json(5, "run glider --size 51 -g 204 -o glider.rle");
    let options = ReadOptions::default().topology("T51,51".parse::<gpulife::Topology>().unwrap());
    let start = LibraryPattern::find("glider").unwrap().document_with(&options).unwrap();
    assert_eq!(folder.world("glider.rle").pattern, start.world.pattern);
}

#[test]
fn a_region_and_a_shrunken_picture_are_gathered() {
    let (folder, job) = (Folder::new(), "run --soup --size 301x203 -g 9");
    let mut alone = soup("B3/S23:T301,203", EngineKind::Cpu);
    alone.advance(9).unwrap();
    folder.json(3, &format!("{job} --region -9,-60,70x120 -o part.rle"));
    assert_eq!(folder.world("part.rle").pattern, alone.region(Rect::new(-9, -60, 70, 120)).unwrap());

    folder.json(3, &format!("{job} --scale 1/4 -o small.png"));
    let (mut export, mut png) = (Export::default(), Vec::new());
    (export.scale, export.colouring) = (Some(Scale::at_most(0.25)), Some(gpulife::Colouring::Plain));
    export.write(&mut alone, &mut png).unwrap();
    assert!(std::fs::read(folder.path("small.png")).unwrap() == png);
}

const RESTLESS: &str = "B34/S34:T131,203";

fn long_job(end: u64) -> String {
    format!("run --soup --rule {RESTLESS} --engine cpu --to {end} --every 50 --csv rows.csv --checkpoint job")
}

fn finish_on(ranks: usize, folder: &Folder) {
    let end = folder.saved_generation().unwrap() + 75;
    let outcome = folder.run(ranks, &format!("{} -o cells.rle", long_job(end)));
    assert!(outcome.code == Some(0) && outcome.stderr.matches("going on from job").count() == 1, "{}", outcome.stderr);
    let mut alone = soup(RESTLESS, EngineKind::Cpu);
    assert!(folder.read("rows.csv") == time_series(&mut alone, end, 50));
    assert_eq!(folder.world("cells.rle"), alone.world().unwrap());
    assert_eq!(std::fs::read_dir(folder.path("job.parts")).unwrap().count(), ranks);
}

#[test]
fn after_a_rank_is_killed_the_job_goes_on_with_another_count() {
    let folder = Folder::new();
    for ranks in [3, 5] {
        let before = folder.saved_generation();
        let job = folder.start(&[(ranks, &format!("{} --checkpoint-every 10ms", long_job(1 << 60)))]);
        eventually(|| folder.saved_generation().filter(|&saved| Some(saved) > before));
        signal("KILL", job.ranks()[1]);
        assert_ne!(job.finish().code, Some(0));
    }
    finish_on(2, &folder);
}

#[test]
fn sigterm_on_one_rank_checkpoints_and_stops_them_all() {
    let folder = Folder::new();
    let job = folder.start(&[(3, &format!("{} --json", long_job(1 << 60)))]);
    eventually(|| std::fs::read_to_string(folder.path("rows.csv")).ok().filter(|rows| rows.lines().count() > 2));
    assert_eq!(folder.saved_generation(), None);
    let second = folder.run(2, &long_job(99));
    assert!(matches!(second.errors()[..], [only] if only.contains("is using it")), "{}", second.stderr);
    signal("TERM", job.ranks()[2]);
    let outcome = job.finish();
    assert_eq!(outcome.code, Some(143), "{}", outcome.stderr);
    let report: serde_json::Value = serde_json::from_str(&outcome.stdout).unwrap();
    assert_eq!(report["generation"], folder.saved_generation().unwrap());
    finish_on(2, &folder);
}

#[test]
fn a_failure_on_one_rank_ends_the_job_with_one_message() {
    let (folder, job) = (Folder::new(), "run glider --size 64x600 -g 5000 --engine cpu");
    for (mishap, message) in [("--memory 1B", "memory"), ("--adapter no-such-card", "no-such-card")] {
        let outcome = folder.start(&[(2, job), (1, &format!("{job} {mishap}"))]).finish();
        let is_clear = matches!(outcome.errors()[..], [only] if only.contains("rank 2") && only.contains(message));
        assert!(outcome.code == Some(1) && is_clear, "{}", outcome.stderr);
    }
}

#[test]
fn what_ranks_cannot_do_is_refused_once() {
    let folder = Folder::new();
    folder.json(2, "run --soup --size 64 -g 1 --checkpoint job");
    for (arguments, advice) in [
        ("run --soup --size 64x13 -g 1", "use at most 3 ranks"),
        ("run glider -g 1", "give a size"),
        ("run --soup --size 64 -g 2 --seed 2 --checkpoint job", "another job"),
        ("run --soup --size 64 -g 1 -o nowhere/cells.rle", "cannot write"),
        ("run --soup --size 64", "required"),
    ] {
        let outcome = folder.run(5, arguments);
        let is_clear = matches!(outcome.errors()[..], [only] if only.contains(advice));
        assert!(matches!(outcome.code, Some(1 | 2)) && is_clear, "{arguments}: {}", outcome.stderr);
    }
    assert_eq!(folder.saved_generation(), Some(1));
}

#[test]
fn a_benchmark_is_verified_and_counts_its_halos() {
    let result = &Folder::new().json(2, "bench --size 1024 -g 64 --engine cpu")["results"][0];
    assert_eq!([&result["verified"], &result["ranks"], &result["trade_every"]], [&json!(true), &json!(2), &json!(64)]);
    // Two halos of 64 rows. Each crosses three blocks, and has their places and their rows of 64 bytes.
    assert_eq!(result["each_trade"]["halo_bytes"], 2 * 3 * (8 + 64 * 64), "{result}");
}

#[test]
fn processes_that_mpi_has_not_joined_refuse_to_run_alone() {
    let folder = Folder::new();
    let alone = |variables: &[(&str, &str)]| {
        let mut program = std::process::Command::new(env!("CARGO_BIN_EXE_gpulife-mpi"));
        program.args("run glider --size 64 -g 4 --engine cpu -o".split(' ')).arg(folder.path("cells.rle"));
        program.envs(variables.iter().copied()).output().unwrap()
    };
    for (variable, fix) in [("SLURM_STEP_NUM_TASKS", "srun --mpi=pmix"), ("PMI_SIZE", "the mpirun of the MPI")] {
        let refusal = alone(&[(variable, "8")]);
        let message = String::from_utf8(refusal.stderr).unwrap();
        assert!(message.contains("8 processes were started") && message.contains(fix), "{message}");
        assert!(refusal.status.code() == Some(1) && !folder.path("cells.rle").exists());
    }
    // A batch script may run one process by itself, however many tasks its job has.
    assert!(alone(&[("SLURM_NTASKS", "8")]).status.success() && folder.path("cells.rle").exists());
}

#[test]
fn ranks_that_are_given_different_things_refuse_to_start() {
    let folder = Folder::new();
    ["first", "second"].iter().for_each(|name| std::fs::create_dir(folder.path(name)).unwrap());
    std::fs::write(folder.path("job.parts"), "mine").unwrap();
    for ([first, second], advice) in [
        (["glider", "acorn"], "rank 1 has another pattern"),
        (["glider --checkpoint first/job", "glider --checkpoint second/job"], "one that all ranks share"),
        (["glider --checkpoint job"; 2], "job.parts is there already"),
    ] {
        let [first, second] = [first, second].map(|own| format!("run {own} --size 64 -g 5 --engine cpu"));
        let outcome = folder.start(&[(1, &first), (1, &second)]).finish();
        let is_clear = matches!(outcome.errors()[..], [only] if only.contains(advice));
        assert!(outcome.code == Some(1) && is_clear, "{first}: {}", outcome.stderr);
    }
    assert_eq!(std::fs::read_dir(folder.path("first")).unwrap().count(), 0);
}
