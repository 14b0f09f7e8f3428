use super::search::{Findings, MergeError};
use super::*;
use crate::engine::{EngineKind, Options, Simulation};
use crate::format::Document;
use crate::geometry::{Point, Rect};
use crate::library::LibraryPattern;
use crate::pattern::{Density, Soup, World};
use crate::rule::Rule;
use crate::testing;

fn world(name_or_rle: &str) -> World {
    LibraryPattern::find(name_or_rle)
        .map_or_else(|| name_or_rle.parse::<Document>().unwrap(), LibraryPattern::document)
        .world
}

fn verdict(name_or_rle: &str) -> Verdict {
    identify(&world(name_or_rle), &Options::default(), 100_000).unwrap()
}

fn objects(name_or_rle: &str) -> Vec<(String, u64)> {
    census(&world(name_or_rle), &Options::default(), 100_000).unwrap().unwrap().into_iter().collect()
}

#[test]
fn famous_patterns_meet_their_published_fates() {
    for (name, fate, generation, population, period, ships) in [
        ("diehard", Fate::Dies, 130, 0, None, None),
        ("t-tetromino", Fate::Oscillator, 9, 12, Some(2), None),
        ("pi-heptomino", Fate::Oscillator, 173, 55, Some(2), None),
        ("thunderbird", Fate::Oscillator, 243, 46, Some(2), None),
        ("pulsar", Fate::Oscillator, 0, 48, Some(3), None),
        ("pentadecathlon", Fate::Oscillator, 0, 12, Some(15), None),
        ("gosper-gun", Fate::Grows, 0, 36, Some(30), None),
        ("b-heptomino", Fate::Settles, 148, 28, Some(4), Some(2)),
        ("r-pentomino", Fate::Settles, 1103, 116, Some(4), Some(6)),
        ("acorn", Fate::Settles, 5206, 633, Some(4), Some(13)),
        ("rabbits", Fate::Settles, 17331, 1744, Some(4), Some(40)),
        ("x = 3, y = 3, rule = B3/S23:T33,7\nbo$2bo$3o!", Fate::Oscillator, 0, 5, Some(924), None),
        ("x = 3, y = 3, rule = B12345678/S012345678:T9,9\no!", Fate::Still, 4, 81, Some(1), None),
    ] {
        let found = verdict(name);
        assert_eq!(
            (found.fate, found.generation, found.population, found.period, found.ships),
            (fate, generation, population, period, ships),
            "{name}"
        );
    }
    assert_eq!(verdict("ten-cell-growth").period, Some(288));
    assert_eq!(verdict("pulsar").population_range, Some([48, 72]));
    assert_eq!(
        ["block", "loaf", "snake", "galaxy", "beehive", "glider"].map(|name| verdict(name).symmetry.unwrap()),
        ["D8", "D2", "C2", "C4", "D4", "C1"]
    );
}

#[test]
fn ships_have_their_published_speeds_and_codes() {
    for (name, speed, period, apgcode) in [
        ("glider", "c/4", 4, "xq4_153"),
        ("lwss", "c/2", 4, "xq4_6frc"),
        ("mwss", "c/2", 4, "xq4_27dee6"),
        ("hwss", "c/2", 4, "xq4_27deee6"),
        ("loafer", "c/7", 7, "xq7_3nw17862z6952"),
    ] {
        let found = verdict(name);
        assert_eq!(
            (found.speed.as_deref(), found.period, found.apgcode.as_deref()),
            (Some(speed), Some(period), Some(apgcode))
        );
    }
    assert_eq!(
        ["weekender", "copperhead", "brain-ship"].map(|name| verdict(name).speed.unwrap()),
        ["2c/7", "c/10", "c"]
    );
    assert_eq!(fate::speed(cycle::Motion { period: 6, shift: Point::new(-1, 2) }), "(2,1)c/6");
}

#[test]
fn every_library_pattern_is_the_kind_that_it_claims() {
    for pattern in LibraryPattern::all() {
        let limit = if ["seed", "replicator"].contains(&pattern.kind) { 300 } else { 100_000 };
        let found = identify(&pattern.document().world, &Options::default(), limit).unwrap();
        let is_right = match pattern.kind {
            "still life" => (found.fate, found.generation) == (Fate::Still, 0),
            "oscillator" => (found.fate, found.generation) == (Fate::Oscillator, 0),
            "spaceship" => (found.fate, found.generation) == (Fate::Spaceship, 0),
            "gun" | "puffer" => found.fate == Fate::Grows,
            "methuselah" => found.generation >= 100 && !matches!(found.fate, Fate::Grows | Fate::Undecided),
            "replicator" => {
                let start = pattern.document().world;
                let mut simulation = Simulation::new(&start, &Options::default()).unwrap();
                let is_copies = |_| {
                    simulation.advance(1).unwrap();
                    let cells = simulation.world().unwrap().pattern;
                    let copies = clusters::clusters(&cells.cells().collect::<Vec<_>>(), 1).len();
                    copies > 1
                        && cells.population() > start.pattern.population()
                        && cells.population().is_multiple_of(start.pattern.population())
                };
                found.fate == Fate::Undecided && (0..12).any(is_copies)
            }
            _ => found.generation > 0,
        };
        assert!(is_right, "{} is no {}: {found}", pattern.name, pattern.kind);
    }
}

#[test]
fn ships_that_will_meet_have_not_settled() {
    let (glider, block) = (world("glider"), world("block").pattern);
    let late_crash = glider.with_pattern(glider.pattern.with(&block.translated(3000, 3001)));
    let mut simulation = Simulation::new(&late_crash, &Options::default()).unwrap();
    simulation.advance(12_100).unwrap();
    assert_ne!(simulation.population().unwrap(), 9);
    assert_eq!(identify(&late_crash, &Options::default(), 5000).unwrap().fate, Fate::Undecided);
    assert!(identify(&late_crash, &Options::default(), 100_000).unwrap().generation > 11_900);

    let behind = glider.with_pattern(glider.pattern.with(&block.translated(-3000, -3001)));
    assert_eq!(
        identify(&behind, &Options::default(), 5000).unwrap().to_string(),
        "Settles at generation 0, with 9 cells, counting 1 ship that will never meet anything."
    );
}

#[test]
fn on_small_grids_the_verdict_matches_a_full_history_under_every_family() {
    let on_gpu = testing::gpus()
        .into_iter()
        .next()
        .map(|gpu| Options { gpu: Some(gpu), ..Options::default().engine(EngineKind::Gpu) });
    for (seed, rule) in (0..).zip(testing::rules(8, 30)) {
        let topology = ["T4,3", "P5,3", "K4*,3"][seed as usize % 3].parse::<crate::Topology>().unwrap();
        let start = World::new(Soup::new(topology.area(), Density::HALF, seed).to_pattern(rule))
            .with_rule(rule)
            .with_topology(topology);
        let mut simulation = Simulation::new(&start, &Options::default().engine(EngineKind::Reference)).unwrap();
        let mut seen = std::collections::HashMap::new();
        let (first, now) = loop {
            let World { pattern, generation, .. } = simulation.world().unwrap();
            let parity = if rule.alternates() && !pattern.is_empty() { generation % 2 } else { 0 };
            if let Some(first) = seen.insert((pattern.cells().collect::<Vec<_>>(), parity), generation) {
                break (first, generation);
            }
            simulation.advance(1).unwrap();
        };
        let options = on_gpu.clone().filter(|_| seed == 0).unwrap_or_default();
        let found = identify(&start, &options, 100_000).unwrap();
        assert_eq!((found.generation, found.period.unwrap_or(1)), (first, now - first), "{}", start.rule_with_grid());
    }
}

#[test]
fn a_census_splits_only_what_lives_apart() {
    let list = |items: &[(&str, u64)]| items.iter().map(|&(code, count)| (code.to_owned(), count)).collect::<Vec<_>>();
    assert_eq!(objects("t-tetromino"), list(&[("xp2_7", 4)]));
    assert_eq!(objects("2ob2o$2ob2o!"), list(&[("xs4_33", 2)]));
    assert_eq!(objects("beacon"), list(&[("xp2_318c", 1)]));
    assert_eq!(objects("aircraft-carrier"), list(&[("xs6_39c", 1)]));
    assert_eq!(objects("pulsar"), list(&[("xp3_co9nas0san9oczgoldlo0oldlogz1047210127401", 1)]));
    let r_pentomino =
        [("xp2_7", 4), ("xq4_153", 6), ("xs4_33", 8), ("xs5_253", 1), ("xs6_356", 1), ("xs6_696", 4), ("xs7_2596", 1)];
    assert_eq!(objects("r-pentomino"), list(&r_pentomino));
    assert_eq!(objects("#CXRLE Pos=-10,0\nx = 20, y = 2, rule = B3/S23:T20,20\no18bo$o18bo!"), list(&[("xs4_33", 1)]));
    assert_eq!(objects("x = 3, y = 3, rule = B3/S23:T20,20\nbo$2bo$3o!"), list(&[("xq4_153", 1)]));
    assert_eq!(census(&world("gosper-gun"), &Options::default(), 5000), Ok(None));
    assert_eq!(["xs6_696", "xs8_69ic"].map(|code| common_name(code, Rule::LIFE)), [Some("beehive"), Some("mango")]);
}

#[test]
fn a_winner_is_named_when_one_colour_is_left() {
    assert_eq!(verdict("x = 3, y = 1, rule = Immigration\nABA!").winner, None);
    assert_eq!(verdict("x = 3, y = 1, rule = Immigration\nABB!").winner, Some(2));
    assert_eq!(verdict("x = 9, y = 2, rule = Immigration\n2A5.B$2A!").winner, Some(1));
}

fn searched(soups: std::ops::Range<u64>, planned: u64) -> Findings {
    Findings::new(Rule::LIFE, 1, planned).search(Rule::LIFE, soups, |_| true).unwrap()
}

#[test]
fn soups_leave_what_catagolues_do() {
    let findings = searched(0..1500, 1500);
    let total = findings.objects.values().sum::<u64>() as f64;
    assert!((total / 1500.0 - 21.85).abs() < 2.0, "{total}");
    for (code, percent) in
        [("xs4_33", 30.9), ("xp2_7", 28.7), ("xs6_696", 16.4), ("xq4_153", 8.8), ("xs7_2596", 4.8), ("xs5_253", 4.5)]
    {
        let found = 100.0 * findings.objects[code] as f64 / total;
        assert!((found - percent).abs() < 1.2, "{code}: {found}");
    }
    let longest = findings.longest_lived[0];
    let soup = Soup::new(Rect::new(0, 0, 16, 16), Density::HALF, findings.seed_of(longest.soup));
    let again = identify(&World::new(soup.to_pattern(Rule::LIFE)), &Options::default(), 100_000).unwrap();
    assert_eq!(again.generation, longest.generations);
}

#[test]
fn shards_add_up_to_the_whole_and_never_count_twice() {
    let mut merged = searched(25..40, 40);
    merged.merge(searched(0..25, 40)).unwrap();
    assert_eq!(merged, searched(0..40, 40));
    assert_eq!(merged.merge(searched(7..8, 40)), Err(MergeError::Overlap(7)));
    assert!(matches!(merged.merge(searched(40..41, 41)), Err(MergeError::Mismatch { .. })));
    assert_eq!(merged.merge(Findings { soups: 3, ..searched(0..0, 40) }), Err(MergeError::Damaged));
}

#[test]
fn a_census_of_more_cells_than_memory_holds_is_refused() {
    let levels: String = (1..50).map(|node| format!("{} {node} {node} {node} {node}\n", node + 3)).collect();
    let blocks: crate::Document = format!("[M2]\n**$**$\n{levels}").parse().unwrap();
    let refusal = census(&blocks.world, &crate::Options::default(), 100);
    assert!(matches!(refusal, Err(crate::EngineError::OutOfMemory { .. })));
}
