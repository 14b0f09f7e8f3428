//! Building a circuit: selections, pastes and tabs.

use egui::vec2;
use egui_kittest::kittest::Queryable;

use super::bench::Bench;
use crate::cells::{Point, Rect, Symmetry};
use crate::engines::reference;
use crate::interaction::editor::Part;
use crate::programs::ui::dialog::Dialog;
use crate::programs::ui::keys::{Direction, Side, Tool};
use crate::programs::ui::*;
use crate::{Document, LibraryPattern, Pattern, World};

fn cells(picture: &str) -> Pattern {
    picture.parse::<Document>().unwrap().world.pattern
}

#[test]
fn a_selection_is_resized_dragged_nudged_and_shrunk_and_follows_an_undo() {
    let mut bench = Bench::of("2o4bo$2o!".parse().unwrap());
    bench.app().press(Action::Use(Tool::Select));
    bench.0.run_steps(3);
    let (from, to) = (bench.place_of(-1, -1), bench.place_of(0, 2));
    bench.drag(from, to);
    bench.until(|app| app.tab().playback.status.selected == Some((Rect::new(-1, -1, 2, 4), 2)));
    assert!(bench.0.query_by_label("2 x 4, 2 cells").is_some());

    let (right_side, wider) = (bench.place_of(0, 1) + vec2(16.0, 0.0), bench.place_of(2, 5));
    bench.drag(right_side, wider);
    assert_eq!(bench.app().tab().field.selection(), Some(Rect::new(-1, -1, 4, 4)));

    // On its way, the block passes over the lone cell.
    let (inside, beyond) = (bench.place_of(0, 0), bench.place_of(10, 0));
    bench.drag(inside, beyond);
    assert_eq!(bench.world().pattern, cells("6bo3b2o$10b2o!"));
    bench.app().press_all(&[Action::Shrink, Action::Nudge(Direction::Down)]);
    assert_eq!(bench.world().pattern, cells("6bo$10b2o$10b2o!"));
    assert_eq!(bench.app().tab().field.selection(), Some(Rect::new(10, 1, 2, 2)));

    bench.app().press_all(&[Action::Undo; 2]);
    assert_eq!(bench.world().pattern, cells("2o4bo$2o!"));
    assert_eq!(bench.app().tab().field.selection(), Some(Rect::new(-1, -1, 4, 4)));
}

#[test]
fn commands_that_are_given_at_once_take_effect_in_their_order() {
    let (mut bench, mut clipboard) = (Bench::on("glider"), "10o!".to_owned());
    let glider = bench.world();
    let (step, flip) = (Action::NextGeneration, Action::Transform(Symmetry::FlipX));
    let actions =
        [step, Action::SelectAll, Action::Cut, Action::Paste, step, step, step, Action::StepBack, flip, Action::Place];
    bench.app().press_all(&actions);
    bench.until_with_clipboard(&mut clipboard, |app| app.title().contains("glider* - generation 1, population 5"));
    let expected = (0..3).fold(glider, |world, _| reference::step(&world)).pattern.transformed(Symmetry::FlipX);
    assert_eq!(bench.world().pattern.placed_at(Point::ORIGIN), expected.placed_at(Point::ORIGIN));
}

#[test]
fn an_empty_field_offers_the_rule_of_what_is_pasted() {
    for (answer, rule) in [("Use its rule", "B36/S23"), ("Keep the field's", "B3/S23")] {
        let mut bench = Bench::of("!".parse().unwrap());
        bench.app().press(Action::Paste);
        let mut clipboard = "x = 3, y = 1, rule = B36/S23\n3o!".to_owned();
        bench.until_with_clipboard(&mut clipboard, |app| matches!(app.dialog, Some(Dialog::TheirRule(..))));
        bench.click(answer);
        bench.click_field(600.0, 400.0);
        let World { pattern, rule: own, .. } = bench.world();
        assert_eq!((pattern.population(), own.to_string()), (3, rule.into()));
    }
}

#[test]
fn from_too_far_to_see_a_cell_a_click_draws_nothing_and_a_drag_pans() {
    let mut bench = Bench::on("block");
    bench.app().press_all(&[Action::Scale(1), Action::ZoomOut]);
    bench.click_field(300.0, 300.0);
    assert!(bench.app().message_text().contains("Zoom in"));
    let before = bench.place_of(0, 0);
    bench.drag([300.0, 300.0].into(), [340.0, 320.0].into());
    assert_eq!(bench.place_of(0, 0) - before, vec2(40.0, 20.0));
    assert_eq!(bench.world().pattern.population(), 4);
}

#[test]
fn a_duplicate_tab_has_its_own_cells_and_history_and_closing_it_asks() {
    let mut bench = Bench::on("glider");
    bench.app().press_all(&[Action::NextGeneration, Action::DuplicateTab, Action::SelectAll, Action::Clear]);
    bench.until_title("glider copy* - generation 1, population 0");
    bench.app().press(Action::PreviousTab);
    bench.app().press(Action::Undo);
    bench.until_title("glider - generation 0, population 5");
    bench.click("glider copy");
    bench.until_title("glider copy* - generation 1, population 0");
    bench.click("Close glider copy");
    bench.until_title("Save your edits?");
    bench.click("Discard");
    bench.until(|app| app.tabs.all().len() == 1 && app.title().starts_with("glider - generation 0"));
}

#[test]
fn advancing_a_selection_times_a_glider_and_leaves_the_rest_alone() {
    let glider = LibraryPattern::find("glider").unwrap().document().world;
    let blinker = cells("3o!").translated(30, 0);
    let mut bench = Bench::of(Document::new(glider.with_pattern(glider.pattern.with(&blinker))));
    bench.app().tab_mut().field.select(Some(Rect::new(-4, -4, 11, 11)));
    bench.app().press_all(&[Action::Advance(Part::Inside); 3]);
    let later = (0..3).fold(glider, |world, _| reference::step(&world));
    assert_eq!(bench.world(), World::new(later.pattern.with(&blinker)));
}

#[test]
fn a_click_in_the_census_runs_to_the_object_and_selects_it() {
    let mut bench = Bench::on("r-pentomino");
    bench.app().press(Action::Show(Side::Analysis));
    bench.0.run_steps(3);
    bench.click("Analyse the field");
    bench.until(|app| app.tab().inspection().is_some());
    assert!(bench.app().tab().inspection().unwrap().1.objects.iter().all(|kind| kind.thumbnail.is_some()));
    let mut places = Vec::new();
    for _ in 0..2 {
        bench.click("6 × glider");
        let (world, area) = (bench.world(), bench.app().tab().field.selection().unwrap());
        assert_eq!((world.generation, world.pattern.within(area).population()), (1103, 5));
        assert!(bench.app().tab().field.camera.viewport().area.encloses(area));
        places.push(area);
    }
    assert_ne!(places[0], places[1]);
}

#[test]
fn a_moved_piece_floats_over_other_cells_until_it_is_let_go() {
    use Action::{Clear, Nudge, Redo, Shrink, Transform, Undo};
    let (down, up, turn) = (Nudge(Direction::Down), Nudge(Direction::Up), Transform(Symmetry::Clockwise));
    let (start, row) = ("9bo2$5o2$b2o$b2o!", Rect::new(0, 2, 5, 1));
    let cases: [(&[Action], &str); 7] = [
        (&[turn, turn], start),
        (&[down, down, down, down, Undo, down], "9bo4$b2o$b2o$5o!"),
        (&[down, down, Transform(Symmetry::FlipX), up, up], start),
        (&[down, down, Undo, Undo, Redo, Redo, Shrink, turn, turn, up, up], start),
        (&[down, down, Action::History, up, up], start),
        (&[down, down, Action::ClearOutside, up, up], "2$5o2$b2o!"),
        (&[down, down, Clear], "9bo4$b2o$b2o!"),
    ];
    for (actions, expected) in cases {
        let mut bench = Bench::of(start.parse().unwrap());
        bench.app().tab_mut().field.select(Some(row));
        bench.app().press_all(actions);
        // The queue has emptied when this has been done.
        bench.app().press(Action::NextPasteMode);
        bench.until(|app| app.tab().field.paste_mode != Default::default());
        assert_eq!(bench.world().pattern, cells(expected), "{actions:?}");
    }

    // Selected afresh, the same rectangle takes all that is in it. An undo then leaves a still newer selection alone.
    let mut bench = Bench::of(start.parse().unwrap());
    bench.app().tab_mut().field.select(Some(row));
    bench.app().press_all(&[down, down]);
    bench.app().tab_mut().field.select(Some(row.translated(0, 2)));
    bench.app().press(up);
    assert_eq!(bench.world().pattern, cells("9bo3$5o2$b2o!"));
    bench.app().tab_mut().field.select(Some(Rect::new(9, 0, 1, 1)));
    bench.app().press(Undo);
    assert_eq!(bench.world().pattern, cells("9bo4$5o$b2o!"));
    assert_eq!(bench.app().tab().field.selection(), Some(Rect::new(9, 0, 1, 1)));
}
