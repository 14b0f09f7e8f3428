//! The crate, as a program that depends on it meets it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::common::{Tool, after_on, has};
use gpulife::*;

fn library(name: &str) -> World {
    LibraryPattern::find(name).unwrap().document().world
}

fn cells(rle: &str) -> Pattern {
    rle.parse::<Document>().unwrap().world.pattern
}

fn engines() -> Vec<Options> {
    let kinds = EngineKind::ALL.iter().filter(|&&kind| kind != EngineKind::Gpu || has(Tool::Adapter));
    kinds.map(|&kind| Options::default().engine(kind)).collect()
}

fn by_reference(world: &World, generations: u64) -> World {
    after_on(EngineKind::Reference, world, generations)
}

#[test]
fn an_array_replaces_its_area_and_any_area_reads_back_cell_for_cell() {
    let mut random = fastrand::Rng::with_seed(15);
    let start = library("gosper-gun").with_rule("/2/7".parse().unwrap());
    for options in engines() {
        let area = Rect::new(random.i64(-70..9), random.i64(-70..5), random.u64(71..140), random.u64(71..140));
        let states: Vec<State> = (0..area.area()).map(|_| random.u8(..7)).collect();
        let expected = |at: Point| match area.contains(at) {
            true => states[((at.y - area.y) * area.width as i64 + at.x - area.x) as usize],
            false => start.pattern.get(at),
        };
        let mut simulation = Simulation::new(&start, &options).unwrap();
        simulation.write_array(area, &states).unwrap();
        for Rect { x, y, width, height } in [area, Rect::new(-75, -3, 230, 9), Rect::new(3, 3, 0, 5)] {
            let points = || (y..y + height as i64).flat_map(|y| (x..x + width as i64).map(move |x| Point::new(x, y)));
            let read = Rect::new(x, y, width, height);
            assert_eq!(simulation.read_array(read), Ok(points().map(expected).collect()));
            assert_eq!(simulation.region(read), Ok(points().map(|at| Cell { at, state: expected(at) }).collect()));
        }
    }
}

#[test]
fn an_array_that_does_not_suit_the_world_is_refused_and_changes_nothing() {
    let block = library("block").with_topology(Topology::torus(Size::square(8)).unwrap());
    let mut simulation = Simulation::new(&block, &Options::default().memory(1 << 20)).unwrap();
    let mut refusal = |area, states: &[State]| match simulation.write_array(area, states) {
        Err(EngineError::World(error)) => error,
        outcome => panic!("{outcome:?}"),
    };
    assert!(matches!(refusal(Rect::new(0, 0, 2, 2), &[0; 3]), WorldError::WrongArrayLength { length: 3, .. }));
    assert!(matches!(refusal(Rect::new(0, 0, 2, 1), &[0, 2]), WorldError::NoSuchState { state: 2, .. }));
    assert!(matches!(refusal(Rect::new(0, 0, 5, 1), &[0; 5]), WorldError::DoesNotFit { .. }));
    assert!(matches!(simulation.restart(&cells("9o!"), 0), Err(EngineError::World(_))));
    for area in [Rect::new(0, 0, 1025, 1024), Rect::EVERYTHING] {
        assert!(matches!(simulation.read_array(area), Err(EngineError::OutOfMemory { .. })));
    }
    assert_eq!(simulation.world(), Ok(block));
}

#[test]
fn erasing_kills_and_toggling_flips_the_cells_under_a_pattern() {
    for options in engines() {
        let mut simulation = Simulation::new(&World::new(cells("4o!")), &options).unwrap();
        simulation.toggle(&cells("obo$o!")).unwrap();
        assert_eq!(simulation.region(Rect::EVERYTHING), Ok(cells("bobo$o!")));
        simulation.erase(&cells("2o$2o!")).unwrap();
        assert_eq!(simulation.region(Rect::EVERYTHING), Ok(cells("3bo!")));
    }
}

/// Options that cancel the work the `nth` time that it reports, and a count of the reports.
fn cancelled_at(nth: u64) -> (Options, Arc<AtomicU64>) {
    let (token, reports) = (CancelToken::default(), Arc::new(AtomicU64::new(0)));
    let (options, count) = (Options::default().engine(EngineKind::Cpu).cancel_token(token.clone()), reports.clone());
    let options = options.on_progress(move |_| {
        if count.fetch_add(1, Ordering::Relaxed) == nth {
            token.cancel();
        }
    });
    (options, reports)
}

#[test]
fn an_analysis_that_is_cancelled_anywhere_leaves_a_true_generation() {
    type Analysis = fn(&mut Simulation) -> Result<(), EngineError>;
    // It settles between two scheduled looks, and its population has no period of a stride, so all stages take part.
    let beside = library("galaxy").pattern.translated(0, 200).with(&library("glider").pattern.translated(300, 0));
    let start = World::new(library("thunderbird").pattern.with(&beside));
    let analyses: [Analysis; 2] = [|it| it.identify(5000).map(drop), |it| it.census(5000).map(drop)];
    for analyse in analyses {
        let (never, reports) = cancelled_at(u64::MAX);
        let mut simulation = Simulation::new(&start, &never).unwrap();
        analyse(&mut simulation).unwrap();
        assert_eq!(simulation.world(), Ok(by_reference(&start, simulation.generation())));
        for tenths in 0..10 {
            let (options, _) = cancelled_at(reports.load(Ordering::Relaxed) * tenths / 10);
            let mut simulation = Simulation::new(&start, &options).unwrap();
            assert_eq!(analyse(&mut simulation), Err(EngineError::Cancelled));
            assert_eq!(simulation.world(), Ok(by_reference(&start, simulation.generation())), "{tenths}");
        }
    }
}

#[test]
fn a_soup_that_was_stepped_or_edited_is_judged_as_it_is_now() {
    let soup = Soup::new(Rect::new(0, 0, 8, 8), Density::HALF, 3);
    let changes: [fn(&mut Simulation) -> _; 4] =
        [|_| Ok(()), |it| it.advance(3000), |it| it.clear(Rect::new(0, 0, 8, 4)), |it| it.restart(&cells("3o!"), 5)];
    for change in changes {
        let mut simulation = Scene::new(Document::default(), Some(soup)).start(&Options::default()).unwrap();
        change(&mut simulation).unwrap();
        let expected = identify(&simulation.world().unwrap(), &Options::default(), 9000);
        assert_eq!(simulation.identify(9000), expected);
    }
}

#[test]
fn an_export_with_impossible_settings_writes_nothing() {
    let spoilers: [fn(&mut Export); 4] = [
        |export| export.frames_per_second = 0,
        |export| export.generations_per_frame = 0,
        |export| export.region = Some(Rect::new(0, 0, 0, 4)),
        |export| export.region = Some(Rect::new(i64::MAX, 0, 4, 4)),
    ];
    for spoil in spoilers {
        let (mut export, mut file) = (Export::default(), Vec::new());
        export.medium = Medium::Gif;
        spoil(&mut export);
        let outcome = export.write(&mut Simulation::new(&library("glider"), &Options::default()).unwrap(), &mut file);
        assert!(matches!(outcome, Err(ExportError::Invalid(_))) && file.is_empty(), "{export:?}");
    }
}

#[test]
fn a_simulation_runs_on_the_callers_device_and_fails_with_it() {
    if !has(Tool::Adapter) {
        return;
    }
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
    let (start, options) =
        (library("acorn"), Options::default().engine(EngineKind::Gpu).device(&adapter, &device, &queue));
    let mut simulation = Simulation::new(&start, &options).unwrap();
    simulation.advance(100).unwrap();
    assert_eq!(simulation.world(), Ok(by_reference(&start, 100)));
    device.destroy();
    assert!(matches!(simulation.advance(100), Err(EngineError::Gpu(_))));
    assert_eq!(simulation.world(), Ok(by_reference(&start, 100)));
}

#[test]
fn simulations_on_many_threads_share_a_gpu_and_keep_their_own_cells() {
    if !has(Tool::Adapter) {
        return;
    }
    std::thread::scope(|scope| {
        for name in ["acorn", "r-pentomino", "gosper-gun", "diehard", "lwss", "rabbits"] {
            scope.spawn(move || {
                // Some start and end while others are stepping.
                for generations in [3, 70] {
                    let on_gpu = after_on(EngineKind::Gpu, &library(name), generations);
                    assert_eq!(on_gpu, by_reference(&library(name), generations), "{name}");
                }
            });
        }
    });
}
