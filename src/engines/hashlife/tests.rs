use super::*;
use crate::base::{Watch, block_on};
use crate::cells::{Blend, Density, Point, Rule, Size, Soup, Topology, World};
use crate::engines::Options;
use crate::engines::tests::after;

impl HashLife {
    pub(super) fn on(world: &World, memory: u64) -> Self {
        let mut engine = Self::new(Setting { rule: world.rule, topology: Topology::PLANE, memory }, <_>::default());
        block_on(<dyn Engine>::load(&mut engine, &world.pattern, world.generation)).unwrap();
        engine
    }

    pub(super) fn pattern(&mut self) -> Pattern {
        block_on(self.snapshot(Rect::EVERYTHING)).unwrap()
    }
}

pub(super) fn on_the_cpu(world: &World, generations: u64) -> Pattern {
    after(world, &Options::default().engine(EngineKind::Cpu), generations).pattern
}

fn soup(rule: &str, side: u32) -> World {
    let rule: Rule = rule.parse().unwrap();
    World::new(Soup::new(Rect::centred(Size::square(side)), Density::HALF, 8).to_pattern(rule)).with_rule(rule)
}

fn with_threads(threads: usize, work: impl FnOnce() + Send) {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work);
}

#[test]
fn the_cells_do_not_depend_on_the_threads_or_on_the_budget() {
    for (rule, generations) in [("Life", 700), ("345/2/4", 150), ("Immigration", 333)] {
        let world = soup(rule, 300);
        let expected = on_the_cpu(&world, generations);
        for (threads, memory) in [(1, 1 << 30), (3, 1 << 20), (32, 1 << 30), (32, 1 << 20)] {
            with_threads(threads, || {
                let mut engine = HashLife::on(&world, memory);
                block_on(engine.advance_to(generations, &mut Watch::default())).unwrap();
                assert!(engine.pattern() == expected, "{rule}, {threads} threads, {memory} bytes");
                assert!(engine.host_bytes() <= memory);
                // A collection of garbage takes the helpers' scratches with it.
                if memory == 1 << 30 {
                    assert_eq!(engine.universe.helper_scratches.is_empty(), threads == 1);
                }
            });
        }
    }
}

#[test]
fn a_large_table_stays_right_while_its_caches_overflow_and_garbage_is_collected() {
    let world = soup("JvN29", 400);
    let mut engine = HashLife::on(&world, 1 << 30);
    for generation in [3, 19, 40] {
        block_on(engine.advance_to(generation, &mut Watch::default())).unwrap();
        assert!(engine.pattern() == on_the_cpu(&world, generation), "{generation}");
        engine.universe.collect_garbage(false);
    }
}

#[test]
fn a_step_that_is_stopped_again_and_again_keeps_what_it_has_found() {
    let world = soup("Life", 300);
    with_threads(8, || {
        let (mut engine, mut stops) = (HashLife::on(&world, 1 << 30), 0);
        while engine.generation() < 1000 {
            let mut reports = 0..4;
            block_on(engine.advance_to(1000, &mut Watch::default().until(|_| reports.next().is_none()))).unwrap();
            stops += 1;
        }
        assert!(stops > 2 && engine.pattern() == on_the_cpu(&world, 1000), "{stops}");
    });
}

#[test]
fn a_step_of_any_length_takes_a_glider_a_quarter_as_far() {
    let (glider, mut random) = (crate::engines::tests::world("bo$2bo$3o!"), fastrand::Rng::with_seed(2));
    for _ in 0..50 {
        let (start, cells) = (random.u64(..1 << 62) >> random.u32(..62), random.i64(1..1 << 60) >> random.u32(..60));
        let mut engine = HashLife::on(&World { generation: start, ..glider.clone() }, 1 << 30);
        block_on(engine.advance_to(start + 4 * cells as u64, &mut Watch::default())).unwrap();
        assert_eq!(engine.pattern(), glider.pattern.translated(cells, cells), "from {start}");
    }
}

#[test]
fn edits_counts_and_copies_are_right_however_far_apart_the_cells_are() {
    let (mut random, blob) = (fastrand::Rng::with_seed(4), soup("Life", 90).pattern);
    let (mut engine, mut expected) = (HashLife::on(&World::default(), 1 << 30), Pattern::default());
    for _ in 0..60 {
        let mut point = || Point::new(random.i64(..) >> random.u32(3..64), random.i64(..) >> random.u32(3..64));
        let (at, area) = (point(), Rect::spanning(point(), point()));
        let edit = if random.u8(..4) == 0 { Edit::Clear(area) } else { Edit::Blend(blob.placed_at(at), Blend::Toggle) };
        block_on(engine.apply(&edit)).unwrap();
        expected = edit.applied_to(&expected, Rule::LIFE);
        assert_eq!(block_on(engine.extent()), Ok(expected.extent()));
        assert!(block_on(engine.snapshot(area)) == Ok(expected.within(area)) && engine.pattern() == expected);
    }
}
