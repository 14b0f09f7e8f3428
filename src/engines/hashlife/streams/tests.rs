use super::*;
use crate::base::{Watch, block_on};
use crate::cells::{Pattern, Rect, Symmetry, World};
use crate::engines::hashlife::HashLife;
use crate::engines::hashlife::tests::on_the_cpu;
use crate::engines::hashlife::universe::Root;
use crate::engines::tests::world;
use crate::engines::{Engine, LATTICE_ORIGIN};

/// Each with its direction, and a direction across that.
const GLIDER: (&str, [i64; 2], [i64; 2]) = ("bo$2bo$3o!", [1, 1], [1, 0]);
const LIGHT_SHIP: (&str, [i64; 2], [i64; 2]) = ("bo2bo$o$o3bo$4o!", [1, 0], [0, 1]);

/// Two streams of irregular spacing and phase, which go opposite ways from -`length` to `length`, `gap` lanes apart.
fn opposed((ship, along, across): (&str, [i64; 2], [i64; 2]), length: i64, gap: i64, seed: u64) -> Pattern {
    let (mut random, phases) = (fastrand::Rng::with_seed(seed), [0, 1, 2, 3].map(|t| on_the_cpu(&world(ship), t)));
    let mut stream = || {
        let (mut cells, mut at) = (Pattern::default(), -length);
        while at < length {
            cells = cells.with(&phases[random.usize(..4)].translated(at * along[0], at * along[1]));
            at += random.i64(12..40);
        }
        cells
    };
    stream().with(&stream().transformed(Symmetry::HalfTurn).translated(gap * across[0], gap * across[1]))
}

#[test]
fn streams_are_stepped_apart_on_every_axis_but_never_where_they_would_meet() {
    let (mut parted, mut refused) = (0, 0);
    for (seed, gap) in (0..).zip(-16..=20) {
        for (ship, symmetry) in
            [GLIDER, LIGHT_SHIP].map(|ship| [Symmetry::Identity, Symmetry::Clockwise].map(|it| (ship, it))).concat()
        {
            // The square's edge cuts through some of the ships.
            let square = |side: u64| {
                Rect::new(LATTICE_ORIGIN.x - side as i64 / 2, LATTICE_ORIGIN.y - side as i64 / 2, side, side)
            };
            let start = World::new(opposed(ship, 300, gap, seed).transformed(symmetry).within(square(512)));
            let mut engine = HashLife::on(&start, 1 << 30);
            (0..AXES.len()).for_each(|axis| engine.credits.adjust(axis, MAX_CREDIT));
            let universe = &mut engine.universe;
            assert_eq!(universe.root.level, 9);
            let future = loop {
                let (store, cursors) = (&universe.store, &mut universe.scratch.lookups.cursors);
                let (logic, credits, check_cancelled) = (&engine.logic, &engine.credits, &mut || Ok(()));
                let mut context = Context { store, logic, credits, cursors, max_bytes: 1 << 30, check_cancelled };
                match universe.scratch.streams.future(universe.root.id, 9, &mut context) {
                    Ok(future) => break future,
                    Err(Abandoned) => universe.make_room().unwrap(),
                }
            };
            let Some(id) = future else {
                assert!((-16..16).contains(&gap), "{ship:?}, {gap} lanes apart");
                refused += 1;
                continue;
            };
            (universe.root, parted) = (Root { id, level: 8 }, parted + 1);
            assert!(engine.pattern() == on_the_cpu(&start, 128).within(square(256)), "{ship:?}, {gap} lanes apart");
        }
    }
    assert!(parted > 40 && refused > 20, "{parted}, {refused}");
}

#[test]
fn a_long_run_finds_its_streams_and_keeps_to_its_budget() {
    let start = World::new(opposed(GLIDER, 9000, 40, 1));
    let expected = on_the_cpu(&start, 10_000);
    for memory in [1 << 30, 4 << 20] {
        let mut engine = HashLife::on(&start, memory);
        block_on(engine.advance_to(10_000, &mut Watch::default())).unwrap();
        assert!(engine.pattern() == expected && engine.host_bytes() <= memory);
        assert!(memory < 1 << 30 || engine.credits.has_paid_off(0), "no stream has saved any work");
    }
}
