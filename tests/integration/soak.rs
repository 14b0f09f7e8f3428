//! Random rules, grids, edits and hand-overs, on every engine and every adapter that `WGPU_BACKEND` allows.
//! It is too slow for every run: `SEEDS=0..200 cargo test --release --test integration soak -- --ignored`.

use gpulife::{Density, EngineKind, Options, Rect, Rule, Simulation, Soup, World};

fn random_rule(random: &mut fastrand::Rng) -> Rule {
    let family = random.u8(..8);
    let mut some = |items: &str| items.split(' ').filter(|_| random.u8(..5) < 2).collect::<String>();
    let (counts, letters) = ("1 2 3 4 5 6 7 8", "2a 2k 2in 3-j 4cz 4w 5-ay 6e 7c 8");
    let text = match family {
        0 => format!("B{}/S{}", some(counts), some(counts)),
        1 => format!("B0{}/S{}", some(counts), some(counts)),
        2 => format!("B{}/S{}", some(letters), some(letters)),
        3 => format!("B{}/S{}H", some("2 3 4 5 6"), some("0 1 2 3 4")),
        4 => format!("{}/{}/{}", some(counts), some(counts), random.u8(3..20)),
        5 => "Immigration".into(),
        _ => "Life".into(),
    };
    text.parse().unwrap()
}

#[test]
#[ignore = "it compiles new shaders for every seed"]
fn every_engine_agrees() {
    let seeds = std::env::var("SEEDS").unwrap_or("0..20".into());
    let (first, end) = seeds.split_once("..").unwrap();
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        let mut random = fastrand::Rng::with_seed(seed);
        // Large fields and long steps are what brings in the deep kernels, and sleep.
        let (longest_side, longest_step) = if seed % 4 == 0 { (3000, 3000) } else { (130, 70) };
        let (w, h) = (random.u32(1..longest_side), random.u32(1..longest_side));
        let grids = [format!("T{w},{h}"), format!("P{w},{h}"), format!("K{w}*,{h}"), format!("T0,{h}"), "P0,0".into()];
        let grid = &grids[random.usize(..if seed % 4 == 0 { 2 } else { 5 })];
        let start = World::default().with_rule(random_rule(&mut random)).with_topology(grid.parse().unwrap());
        let arena = Rect::centred(gpulife::Size::new(w, h));

        let engines = [EngineKind::Cpu, EngineKind::Gpu, EngineKind::HashLife, EngineKind::Auto, EngineKind::Reference];
        let can_run = |engine: &EngineKind| {
            engine.supports(start.rule, start.topology).is_ok() && (*engine != EngineKind::Reference || seed % 4 != 0)
        };
        let begin = |world: &World, engine| Simulation::new(world, &Options::default().engine(engine)).unwrap();
        let engines: Vec<_> = engines.into_iter().filter(can_run).collect();
        let mut simulations: Vec<_> = engines.iter().map(|&engine| begin(&start, engine)).collect();
        for round in 0..4 {
            let (x, y) = (random.i64(arena.x..arena.right()), random.i64(arena.y..arena.bottom()));
            let area = Rect::new(x, y, random.u64(1..400), random.u64(1..400)).intersection(arena).unwrap();
            let soup = Soup::new(area, Density::new(random.f64()).unwrap(), seed);
            let step = random.u64(1..longest_step);
            let mut worlds = simulations.iter_mut().map(|simulation| {
                if round == 2 { simulation.clear(area) } else { simulation.fill(soup) }.unwrap();
                simulation.advance(step).unwrap();
                simulation.world().unwrap()
            });
            let expected = worlds.next().unwrap();
            for (world, engine) in worlds.zip(&engines[1..]) {
                assert_eq!(world, expected, "seed {seed}, round {round}, {engine}, {}", start.rule_with_grid());
            }
            let taking_over = random.usize(..engines.len());
            simulations[taking_over] = begin(&expected, engines[taking_over]);
        }
    }
}
