//! Finding one's way about a large pattern, and about its run.

use super::*;
use crate::graphics::render::Colouring;
use crate::interaction::editor::{Pace, Throttle};
use crate::programs::ui::dialog::Answer;
use crate::programs::ui::files::FileUse;
use crate::programs::ui::prompt::cell_for;
use crate::{Document, Export, LibraryPattern, Medium, Pattern, Point, Simulation, World};

fn placed(name: &str, x: i64, y: i64) -> Pattern {
    LibraryPattern::find(name).unwrap().document().world.pattern.placed_at(Point::new(x, y))
}

fn bench_of(cells: Pattern) -> Bench {
    let mut bench = Bench::of(Document::new(World::new(cells)));
    bench.come_to_rest();
    bench
}

fn middle(app: &App) -> Point {
    let camera = app.tab().field.camera;
    camera.cell_at(camera.middle())
}

impl Bench {
    /// Waits for the editor and the camera to arrive.
    fn come_to_rest(&mut self) {
        self.0.run_steps(2);
        self.until(|app| {
            app.tab().playback.has_arrived() && app.tab().field.camera == app.tab().field.settled_camera()
        });
    }

    fn go_to_cell(&mut self, text: &str) {
        self.app().dialog = Some(Dialog::Prompt(prompt::Prompt::GoToCell, text.into()));
        self.app().answer(Answer::Yes);
        self.come_to_rest();
    }
}

#[test]
fn a_cell_can_be_written_as_people_write_it() {
    for text in ["1200, -45", "1200,-45", "(1200, -45)", " 1200 -45 ", "1,200, -45", "[+1.2e3; −45]"] {
        assert_eq!(cell_for(text), Ok(Point::new(1200, -45)), "{text}");
    }
    assert!(
        ["", "7", "1, 2, 3", "1,200,45", "x, y", "1.5, 2", "2^62, 0", "0, -1e19"]
            .iter()
            .all(|it| cell_for(it).is_err())
    );
}

#[test]
fn the_minimap_the_readout_and_the_busiest_place_lead_around_a_wide_pattern() {
    let fire = Point::new(70_000, -3000);
    let mut bench = bench_of(placed("block", 0, 0).with(&placed("glider", 9000, 50_000)).with(&placed(
        "r-pentomino",
        fire.x,
        fire.y,
    )));
    assert!(bench.app().tab().field.minimap.is_none());
    bench.go_to_cell("1, 1");
    for (x, readout) in [(1, "(1, 1) alive"), (2, "(2, 1) dead")] {
        let place = bench.place_of(x, 1);
        bench.0.hover_at(place);
        bench.until(|app| app.tab().playback.pointed.is_some_and(|(cell, _)| cell.x == x));
        bench.0.get_by_label_contains(readout);
    }

    let pixel = bench.app().tab().field.minimap.unwrap().pixel_at(Point::new(9000, 40_000));
    bench.click_field(pixel.x as f32, pixel.y as f32);
    bench.come_to_rest();
    assert!(Rect::from(Point::new(9000, 40_000)).grown(600).contains(middle(bench.app())));
    assert!(!bench.app().tab().playback.status.has_unsaved_edits());

    bench.travel(Travel::To(60));
    bench.come_to_rest();
    bench.app().press(Action::Busiest);
    bench.until(|app| !app.tab().playback.seeks_busiest);
    bench.come_to_rest();
    let camera = bench.app().tab().field.camera;
    assert!(camera.viewport().area.contains(fire) && camera.scale() >= 1.0, "{camera:?}");
}

#[test]
fn a_picked_ship_stays_in_place_at_any_pace_until_it_is_gone() {
    let mut bench = bench_of(placed("glider", 0, 0).with(&placed("lwss", 0, 30)).with(&placed("block", 3000, 3000)));
    bench.go_to_cell("0, 0");
    bench.app().press(Action::FollowShip);
    let place = bench.place_of(1, 1);
    bench.click_field(place.x, place.y);
    bench.until(|app| app.tab().followed_ship() == Some("glider"));
    bench.travel(Travel::To(10_001));
    bench.come_to_rest();
    assert!(Rect::new(2499, 2499, 5, 5).contains(middle(bench.app())), "{}", middle(bench.app()));
    assert!(!bench.app().tab().playback.status.has_unsaved_edits());

    bench.travel(Travel::To(20_000));
    bench.until(|app| app.message_text().contains("glider is gone"));
    assert_eq!(bench.app().tab().followed_ship(), None);
}

#[test]
fn a_ship_is_followed_across_the_edges_of_a_torus() {
    let mut bench = Bench::of("x = 3, y = 3, rule = B3/S23:T20,20\nbo$2bo$3o!".parse().unwrap());
    bench.app().press_all(&[Action::SelectAll, Action::FollowShip]);
    bench.until(|app| app.tab().followed_ship().is_some());
    for generation in 34..46 {
        bench.travel(Travel::To(generation));
        bench.come_to_rest();
        bench.until(|app| app.jobs().next().is_none() && !app.tab().transfers.is_writing());
        assert_eq!(bench.app().tab().followed_ship(), Some("glider"), "{generation}");
    }
}

#[test]
fn a_jump_in_the_middle_of_a_run_starts_the_colours_afresh() {
    let mut bench = Bench::on("acorn");
    bench.app().press(Action::RunOrStop);
    bench.until(|app| app.tab().playback.field.shown.len() > 3);
    bench.travel(Travel::Forward(300));
    bench.come_to_rest();
    assert!(bench.app().tab().playback.field.shown.is_empty());
}

#[test]
fn a_drag_along_the_timeline_goes_back_past_an_edit_and_forward_to_it_again_and_is_one_undo() {
    let mut bench = bench_of(placed("glider", 0, 0));
    bench.travel(Travel::To(500));
    bench
        .app()
        .tab_mut()
        .order(Task::Paste(crate::interaction::editor::Clip::of(placed("block", -9, 0)).unwrap(), Default::default()));
    bench.travel(Travel::To(1000));
    let end = bench.world();
    let track = bench.0.get_by_label("Timeline").rect();
    let at = |share: f32| track.left_center() + egui::vec2(6.0 + (track.width() - 90.0) * share, 0.0);

    bench.drag(at(0.9), at(0.25));
    let earlier = bench.world();
    assert_eq!((earlier.generation, earlier.pattern.population()), (250, 5));
    bench.drag(at(0.25), at(1.05));
    assert_eq!(bench.world(), end);
    assert_eq!(bench.app().tab().playback.status.left_behind, None);
    bench.app().press(Action::Undo);
    assert_eq!(bench.world(), earlier);
    // That has undone the drag, and not the edit.
    assert!(bench.app().tab().has_work_to_lose() && bench.app().tab().playback.status.last_generation == 1000);

    // A new edit begins another future.
    bench.toggle(-20, -20);
    bench.world();
    assert_eq!(bench.app().tab().playback.status.last_generation, 250);
}

#[test]
fn a_pattern_opens_at_a_pace_that_suits_it_and_hyperspeed_climbs_until_the_user_steps_in() {
    let pace_of = |cells| f64::from(bench_of(cells).app().tab().playback.pace);
    assert_eq!(pace_of(placed("glider", 0, 0)), 0.25);
    assert_eq!(pace_of(placed("glider", 0, 0).with(&placed("block", 4_000_000, 0))), 4096.0);

    let mut bench = Bench::on("gosper-gun");
    bench.app().press_all(&[Action::Throttle(Throttle::Hyperspeed), Action::RunOrStop]);
    bench.until(|app| app.tab().playback.pace.generations() >= 8);
    assert_eq!(bench.app().settings().steps_per_frame, Pace::default());
    bench.app().press(Action::Slower);
    assert!(!bench.app().is_on(Action::Throttle(Throttle::Hyperspeed)));
}

#[test]
fn with_reduced_motion_a_move_takes_one_frame() {
    for (reduces, has_arrived) in [(false, false), (true, true)] {
        let mut bench = bench_of(placed("glider", 0, 0));
        bench.app().system_reduces_motion = reduces;
        bench.app().press(Action::Scale(1));
        bench.0.step();
        assert_eq!(bench.app().tab().field.camera.scale() == 1.0, has_arrived);
    }
}

#[test]
fn bookmarks_and_picked_colours_are_there_at_the_next_start() {
    let home = tempfile::tempdir().unwrap();
    let path = home.path().join("row.rle");
    std::fs::write(&path, "3o!").unwrap();
    let start = || {
        let mut bench = Bench::with(Document::default(), [1280.0, 720.0], Some(home.path()));
        bench.app().ask(Intent::Read(path.clone(), Reading::Edit));
        bench.until_title("row.rle - ");
        bench
    };
    let mut bench = start();
    for place in ["5, 6", "-2^40, 7"] {
        bench.go_to_cell(place);
        bench.app().press(Action::AddBookmark);
    }
    bench.app().press(Action::Show(keys::Side::Colours));
    bench.come_to_rest();
    bench.click("alive");
    bench.type_text("090807");
    drop(bench);

    let mut bench = start();
    for expected in [(5, 6), (-1 << 40, 7), (5, 6)] {
        bench.app().press(Action::NextBookmark);
        bench.come_to_rest();
        assert_eq!(middle(bench.app()), Point::new(expected.0, expected.1));
    }
    let alive = |app: &App| app.look().palette.under(Rule::LIFE).alive.0;
    assert_eq!(alive(bench.app()), [9, 8, 7]);
    bench.app().press(Action::Theme(crate::Theme::Light));
    assert_ne!(alive(bench.app()), [9, 8, 7]);
}

#[test]
fn an_export_has_the_trails_of_the_frames_that_were_shown_and_no_others() {
    let (folder, mut bench) = (tempfile::tempdir().unwrap(), bench_of(placed("glider", 0, 0)));
    bench.app().press(Action::Colour(Colouring::Trails));
    for travel in [Travel::To(100)].into_iter().chain([Travel::Forward(1); 12]) {
        bench.travel(travel);
        bench.come_to_rest();
    }
    bench.app().press_all(&[Action::Faster; 9]);
    bench.come_to_rest();
    let (path, region) = (folder.path().join("shown.png"), Some(Rect::new(0, 0, 40, 40)));
    bench.app().press(Action::Export);
    let Some(Dialog::Export(export)) = bench.app().dialog.take() else { panic!("there is no dialog") };
    bench.app().export = Export { region, ..export };
    bench.type_path(FileUse::Export(Medium::Png), &path);
    bench.until(|app| app.message_text().starts_with("Exported"));

    let drawn_after = |lead_in: u64| {
        let (mut simulation, mut png) =
            (Simulation::new(&World::new(placed("glider", 0, 0)), &Options::default()).unwrap(), Vec::new());
        simulation.advance(112 - lead_in).unwrap();
        let export = Export { region, lead_in, colouring: Some(Colouring::Trails), ..Export::default() };
        export.write(&mut simulation, &mut png).unwrap();
        png == std::fs::read(&path).unwrap()
    };
    assert_eq!([0, 12, 112].map(drawn_after), [false, true, false]);
}
