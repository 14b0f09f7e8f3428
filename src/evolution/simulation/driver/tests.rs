//! `auto` with the GPU engine, on a software adapter that poses as a discrete GPU.

use std::sync::atomic::Ordering::Relaxed;

use EngineKind::{Cpu, Gpu, HashLife};

use super::*;
use crate::base::block_on;
use crate::cells::{Blend, Density, Size, Soup, Topology, World};
use crate::device::TestCard;
use crate::engines::auto::Decision;
use crate::engines::tests::{after, world};
use crate::testing;

impl Driver {
    fn on(world: &World, gpu: Option<&crate::device::Gpu>, memory: u64) -> Self {
        let setting = Setting { rule: world.rule, topology: world.topology, memory };
        let mut auto = block_on(Self::new(setting, Options { gpu: gpu.cloned(), ..Options::default() })).unwrap();
        block_on(auto.load(&world.pattern, world.generation)).unwrap();
        auto
    }

    fn move_to(&mut self, kind: EngineKind) {
        let cells = self.pattern();
        assert!(block_on(self.hand_over(kind, &cells)));
    }

    /// Keeps the cells where they are until that engine fails.
    fn without_trials(mut self) -> Self {
        self.race.hold_slice();
        self
    }

    fn advance(&mut self, generations: u64) {
        block_on(self.advance_to(self.generation() + generations, Wait::UntilDone, &mut Watch::default())).unwrap();
    }

    fn pattern(&mut self) -> Pattern {
        block_on(self.snapshot(Rect::EVERYTHING)).unwrap()
    }
}

fn soup_on_a_torus(side: u32, rule: &str) -> (World, Soup) {
    let topology = Topology::torus(Size::square(side)).unwrap();
    (
        World::default().with_rule(rule.parse().unwrap()).with_topology(topology),
        Soup::new(topology.area(), Density::HALF, 4),
    )
}

fn on_the_cpu(world: &World, generations: u64) -> Pattern {
    after(world, &Options::default().engine(Cpu), generations).pattern
}

#[test]
fn trials_move_the_cells_both_ways_and_the_gpu_keeps_its_kernels() {
    let Some(gpu) = testing::card(TestCard::default()) else { return };
    // Under this rule a soup never settles, so that each engine keeps its speed.
    let (empty, soup) = soup_on_a_torus(1024, "Seeds");
    let mut auto = Driver::on(&empty, Some(&gpu), 1 << 30);
    block_on(auto.apply(&Edit::Soup(soup))).unwrap();
    let mut engines = vec![auto.kind()];
    while engines.len() < 3 {
        auto.advance(32);
        engines.push(auto.kind());
        engines.dedup();
    }
    assert_eq!(engines, [Gpu, Cpu, Gpu]);
    assert!(auto.pattern() == on_the_cpu(&empty.with_pattern(soup.to_pattern(empty.rule)), auto.generation()));

    auto.move_to(Cpu);
    let compiled = gpu.counts.pipelines.load(Relaxed);
    auto.move_to(Gpu);
    block_on(auto.engine.advance_to(auto.generation() + 1, &mut Watch::default())).unwrap();
    assert_eq!(gpu.counts.pipelines.load(Relaxed), compiled);
    testing::assert_no_gpu_complaints();
}

#[test]
fn a_far_run_on_the_gpu_skips_whole_laps() {
    let Some(gpu) = testing::card(TestCard::default()) else { return };
    // A glider crosses a cell diagonally in four generations, so it laps this torus in 4 x 24 x 20 / 4.
    let glider = world("bo$2bo$3o!").with_topology("T24,20".parse().unwrap());
    let mut auto = Driver::on(&glider, Some(&gpu), 1 << 30).without_trials();
    auto.move_to(Gpu);
    auto.advance(1 << 60);
    assert_eq!((auto.kind(), auto.generation()), (Gpu, 1 << 60));
    assert_eq!(
        auto.pattern(),
        after(&glider, &Options::default().engine(EngineKind::Reference), (1 << 60) % 480).pattern
    );
}

#[test]
fn a_pattern_that_outgrows_the_card_goes_on_in_the_host() {
    let Some(gpu) = testing::card(TestCard { memory: Some(600_000), ..TestCard::default() }) else { return };
    let growing = world("x = 2, y = 2, rule = B1/S012345678\no!");
    let mut auto = Driver::on(&growing, Some(&gpu), 1 << 30).without_trials();
    auto.move_to(Gpu);
    auto.advance(100);
    assert_eq!(auto.kind(), Gpu);
    auto.advance(600);
    assert_eq!((auto.kind(), auto.pattern()), (Cpu, on_the_cpu(&growing, 700)));
}

#[test]
fn a_card_holds_a_field_that_the_host_has_no_budget_for() {
    let Some(gpu) = testing::card(TestCard::default()) else { return };
    let (empty, soup) = soup_on_a_torus(2048, "Life");
    let mut auto = Driver::on(&empty, Some(&gpu), 100_000);
    block_on(auto.apply(&Edit::Soup(soup))).unwrap();
    auto.advance(20);
    let expected = on_the_cpu(&empty.with_pattern(soup.to_pattern(empty.rule)), 20);
    assert_eq!((auto.kind(), block_on(auto.extent())), (Gpu, Ok(expected.extent())));
}

#[test]
fn the_engines_share_one_budget_and_a_resting_cache_gives_way() {
    const BUDGET: u64 = 3 << 20;
    let acorn = world("bo$3bo$2o2b3o!");
    let mut auto = Driver::on(&acorn, None, BUDGET).without_trials();
    auto.move_to(HashLife);
    auto.advance(5206);
    auto.move_to(Cpu);
    let cache = auto.idle[0].host_bytes();
    assert!(cache > BUDGET / 16, "{cache}");
    for side in (256..3000).step_by(128) {
        let soup = Soup::new(Rect::centred(Size::square(side)), Density::HALF, 1);
        block_on(auto.apply(&Edit::Soup(soup))).unwrap();
        assert!(auto.kind() == Cpu && auto.host_bytes() <= BUDGET, "{side}");
        if auto.engine.host_bytes() > BUDGET - cache {
            return assert!(auto.idle.is_empty());
        }
    }
    panic!("the cpu engine never needed the cache's memory");
}

#[test]
fn a_loser_that_has_filled_the_budget_makes_way_for_the_leader() {
    let soup = World::new(Soup::new(Rect::centred(Size::square(1500)), Density::HALF, 1).to_pattern(crate::Rule::LIFE));
    let mut auto = Driver::on(&soup, None, 1 << 30);
    let on_cpu = auto.host_bytes();
    auto.race.record(Cpu, 1_000_000, 100.0);
    let Decision::Offers(offers) = auto.race.end_slice(Cpu, 1) else { panic!("the leader is not on trial") };
    assert!(block_on(auto.try_trial(*offers.last().unwrap())).unwrap() && auto.kind() == HashLife);
    auto.set_memory(auto.host_bytes().max(on_cpu) + on_cpu / 2);
    auto.race.record(HashLife, 1, 100.0);
    block_on(auto.end_slice(1)).unwrap();
    assert_eq!((auto.kind(), auto.pattern()), (Cpu, soup.pattern));
}

#[test]
fn whenever_the_device_is_lost_or_skips_its_work_no_step_or_edit_is() {
    let (empty, soup) = soup_on_a_torus(1024, "Life");
    let glider = Edit::Blend(world("bo$2bo$3o!").pattern, Blend::Toggle);
    let script = |auto: &mut Driver| {
        block_on(auto.apply(&Edit::Soup(soup))).unwrap();
        auto.advance(3);
        block_on(auto.apply(&glider)).unwrap();
        auto.advance(2);
        (block_on(auto.extent()).unwrap(), auto.pattern())
    };
    let expected = script(&mut Driver::on(&empty, None, 1 << 30));
    // Each submission fails in turn, until there is none with that number.
    for nth in 1.. {
        for is_skipped in [false, true] {
            let Some(gpu) = testing::card(TestCard::default()) else { return };
            let number = Some(gpu.counts.submissions.load(Relaxed) + nth);
            let card = TestCard {
                lost_at: number.filter(|_| !is_skipped),
                skipped_at: number.filter(|_| is_skipped),
                memory: None,
            };
            let gpu = gpu.posing_as(card);
            let mut auto = Driver::on(&empty, Some(&gpu), 1 << 30).without_trials();
            // Opening another would share an OpenGL context with the other tests. `tests/integration/card.rs` does that.
            auto.gpu_losses.add();
            assert!(script(&mut auto) == expected, "{card:?}");
            if Some(gpu.counts.submissions.load(Relaxed)) < number {
                return assert!(nth > 6 && auto.kind() == Gpu);
            }
            assert!(gpu.is_lost() && auto.kind() == Cpu, "{card:?}");
            assert!(testing::take_complaints().iter().any(|notice| notice.contains("the GPU was lost")), "{card:?}");
        }
    }
}
