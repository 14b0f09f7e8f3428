//! An apgcode is the one that Catagolue has, and reads back as its object.

use std::collections::BTreeSet;

use crate::cells::rule::{FAMILIES, Rule};
use crate::cells::{Density, Rect, Soup, Topology, World};
use crate::documents::format::{Document, ReadOptions};
use crate::engines::{EngineKind, Options};
use crate::evolution::simulation::Simulation;
use crate::exploration::analysis::{Verdict, identify};

fn on_cpu() -> Options {
    Options::default().engine(EngineKind::Cpu)
}

fn read(code: &str, rule: Rule, grid: Topology) -> Document {
    Document::read_with(code.as_bytes(), &ReadOptions::default().rule(rule).topology(grid)).unwrap()
}

fn verdict_on(world: &World) -> Verdict {
    identify(world, &on_cpu(), 300).unwrap()
}

/// The codes are lifelib's.
#[test]
fn dying_states_are_numbered_as_in_catagolue() {
    for (cells, code) in [
        ("x = 2, y = 2, rule = /2/3\n2B$2A!", "xq1_03_3"),
        ("x = 2, y = 3, rule = 345/2/4\n2C$2B$2A!", "xq1_11_66_22"),
        ("x = 5, y = 2, rule = 345/2/6\nEDCBA$EDCBA!", "xq1_11_uu_aa_66"),
    ] {
        let world = super::world(cells);
        assert_eq!(verdict_on(&world).apgcode.unwrap(), code);
        let Document { world: back, notices, .. } = read(code, world.rule, Topology::PLANE);
        assert_eq!((verdict_on(&back).generation, notices), (0, vec![]));
    }
    let last_state = read("xs1_0_1_1_0_1_1_1_1_1_1", "/2/256".parse().unwrap(), Topology::PLANE);
    assert_eq!(last_state.world.pattern.highest_state(), 2);
}

#[test]
fn a_code_with_states_for_numbers_still_opens() {
    let Document { world, notices, .. } = read("xq1_55_33", "345/2/4".parse().unwrap(), Topology::PLANE);
    assert_eq!((verdict_on(&world).apgcode.unwrap(), notices.len()), ("xq1_11_66_22".into(), 1));
}

#[test]
fn in_every_family_a_code_reads_back_as_the_same_object() {
    let others =
        ["R1,C0,S3-5,B4,NL", "R1,C4,S3-5,B4,NL", "R2,C5,S6-9,B7-8", "23/3/7", "B2o/S2m34H", "B0123478/S01234678"];
    let plain = FAMILIES.iter().map(|family| family.example.parse::<Rule>().unwrap().plain());
    // The corner of the second is an odd number of cells from the origin.
    let grids = [Topology::PLANE, "T102,100".parse().unwrap()];
    let mut rules_with_codes = BTreeSet::new();
    for (rule, grid) in plain.chain(others.map(|it| it.parse().unwrap())).flat_map(|rule| grids.map(|it| (rule, it))) {
        let (side, mut codes) = (2 + 2 * u64::from(rule.range()), BTreeSet::new());
        for seed in 0..60 {
            let cells = Soup::new(Rect::new(seed % 2, 0, side, side), Density::HALF, seed as u64).to_pattern(rule);
            let mut simulation =
                Simulation::new(&World::new(cells).with_rule(rule).with_topology(grid), &on_cpu()).unwrap();
            simulation.advance(30).unwrap();
            if simulation.population().unwrap() > u128::from(side * side) * 2 {
                continue;
            }
            let found = simulation.identify(60).unwrap();
            let Some(code) = found.apgcode.clone().filter(|code| codes.len() < 6 && codes.insert(code.clone())) else {
                continue;
            };
            for grid in grids.iter().filter(|grid| grid.is_plane() || found.speed.is_none()) {
                let back = verdict_on(&read(&code, rule, *grid).world);
                let figures = |it: &Verdict| (it.apgcode.clone(), it.period, it.population_range);
                assert_eq!((back.generation, figures(&back)), (0, figures(&found)), "{rule} on {grid}");
            }
            rules_with_codes.insert(rule.to_string());
        }
    }
    assert!(others.iter().all(|rule| rules_with_codes.contains(&rule.parse::<Rule>().unwrap().to_string())));
    assert!(rules_with_codes.len() >= 15, "{rules_with_codes:?}");
}
