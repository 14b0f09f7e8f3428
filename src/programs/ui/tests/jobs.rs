//! A builder's jobs, from end to end.

use egui_kittest::kittest::Queryable;

use super::bench::Bench;
use crate::programs::ui::dialog::{Answer, Dialog};
use crate::programs::ui::files::{FileUse, Saving};
use crate::programs::ui::keys::{Direction, Side, Tool, Way};
use crate::programs::ui::*;
use crate::{Document, Pattern, Point, Rect, Simulation};

fn document(text: &str) -> Document {
    text.parse().unwrap()
}

impl Bench {
    fn answer_with(&mut self, action: Action, text: &str) {
        self.app().press(action);
        self.until(|app| app.dialog.is_some());
        self.type_text(text);
        self.0.key_press(egui::Key::Enter);
        self.until(|app| app.dialog.is_none());
    }

    fn click_cell(&mut self, x: i64, y: i64) {
        let place = self.place_of(x, y);
        self.click_field(place.x, place.y);
    }

    /// The outcome of what is now in hand, in words.
    fn outcome(&mut self) -> String {
        self.world();
        self.until(|app| matches!(app.tab().prospect(), Some((_, true))));
        let prospect = self.app().tab().prospect().unwrap().0.unwrap();
        let names = Vec::from_iter(prospect.objects.iter().map(|kind| &kind.name[..]));
        if names.is_empty() { prospect.sentence.clone() } else { names.join(", ") }
    }

    fn copied_by(&mut self, action: Action) -> String {
        let mut clipboard = String::new();
        self.app().tab_mut().message = None;
        self.app().press(action);
        self.until(|app| !app.requests.is_empty());
        self.until_with_clipboard(&mut clipboard, |app| app.requests.is_empty());
        clipboard
    }
}

#[test]
fn a_glider_is_placed_nudged_and_timed_while_the_outcome_keeps_up() {
    let blinker = document("12$12b3o!");
    let mut bench = Bench::of(blinker.clone());
    bench.app().press(Action::Scale(8));
    bench.app().ask(Intent::Stamp(document("bo$2bo$3o!").world));
    bench.until(|app| app.tab().field.camera.scale() == 8.0);
    let place = bench.place_of(-9, 1);
    bench.0.hover_at(place);
    bench.0.run_steps(2);
    assert_eq!(bench.outcome(), "blinker, glider");
    bench.click_cell(-9, 1);
    assert_eq!(bench.app().tab().field.selection(), Some(Rect::new(-10, 0, 3, 3)));

    bench.answer_with(Action::Shift, "8, 0");
    let mut outcomes = std::collections::BTreeSet::new();
    for action in [Action::Nudge(Direction::Right), Action::AlongPath(Way::Back)].repeat(4) {
        bench.app().press(action);
        let (outcome, mut truth) = (bench.outcome(), Simulation::new(&bench.world(), &Options::default()).unwrap());
        let census = truth.census(10_000).unwrap().unwrap();
        let names = census.keys().map(|code| crate::common_name(code, crate::Rule::LIFE).unwrap());
        assert!(names.clone().all(|name| outcome.contains(name)) && census.is_empty() == outcome.starts_with("Dies"));
        outcomes.insert(outcome);
    }
    assert!(outcomes.len() > 2, "{outcomes:?}");
    // Four generations back are one cell up and to the left.
    assert_eq!(
        bench.world().pattern,
        blinker.world.pattern.with(&document("bo$2bo$3o!").world.pattern.translated(1, -1))
    );
    // The selection is out of the way while the reaction runs, and back for the next try.
    let placed = bench.app().tab().field.selection().unwrap();
    bench.app().press(Action::NextGeneration);
    bench.until(|app| app.tab().field.selection().is_none() && app.tab().prospect().is_none());
    bench.app().press_all(&[Action::Reset, Action::Nudge(Direction::Up)]);
    bench.until(|app| app.tab().field.selection() == Some(placed.translated(0, -1)) && app.tab().prospect().is_some());
    bench.app().press(Action::SelectNone);
    bench.until(|app| app.tab().prospect().is_none());
}

#[test]
fn a_labelled_stamp_is_moved_saved_and_brought_back_after_a_crash() {
    let home = tempfile::tempdir().unwrap();
    let mut bench = Bench::with(
        document("#C [[ LABEL 20 4 8 \"tub\" ]]\n2o18bo$2o17bobo$20bo!"),
        [1280.0, 720.0],
        Some(home.path()),
    );
    bench.0.run_steps(3);
    bench.app().tab_mut().field.select(Some(Rect::new(0, 0, 2, 2)));
    bench.answer_with(Action::Label, "block #1");
    bench.answer_with(Action::Shift, "-10, -5");
    bench.app().press(Action::Describe);
    bench.until(|app| app.dialog.is_some());
    let Some(Dialog::Describe([name, ..])) = &mut bench.app().dialog else { panic!("another dialog") };
    *name = "Stamps".into();
    bench.app().answer(Answer::Yes);
    bench.until_title("Stamps* - ");
    bench.until(|app| app.tab().is_backed_up());
    drop(bench);

    let mut bench = Bench::with(Document::default(), [1280.0, 720.0], Some(home.path()));
    bench.until(|app| app.tabs.all().len() == 2);
    bench.app().press(Action::NextTab);
    bench.until_title("Stamps* - ");
    let (path, design) = (home.path().join("stamps.rle"), bench.app().tab().playback.status.design);
    bench.type_path(FileUse::Save(Saving::Design(design)), &path);
    bench.until_title("stamps.rle - ");
    let notes = "#CXRLE Pos=-10,-5\n#N Stamps\n#C [[ LABEL 20 4 8 \"tub\" ]]\n#C [[ LABEL -9 -3 ";
    let text = std::fs::read_to_string(path).unwrap();
    assert!(text.starts_with(notes) && text.contains("\"block ##1\" ]]"), "{text}");

    bench.app().press(Action::Use(Tool::Label));
    bench.click_cell(20, 4);
    assert!(matches!(&bench.app().dialog, Some(Dialog::Prompt(_, text)) if text == "tub"));
}

#[test]
fn the_drawing_tools_and_the_ruler_work_with_the_pointer() {
    let mut bench = Bench::of(document("x = 21, y = 21, rule = LifeHistory\nC20$20.D!"));
    bench.app().press_all(&[Action::Scale(16), Action::Use(Tool::Pick)]);
    bench.until(|app| app.tab().field.camera.scale() == 16.0);
    bench.click_cell(0, 0);
    bench.until(|app| app.tab().field.state == 3);
    bench.app().press(Action::Use(Tool::Line));
    for [(x, y), (to_x, to_y)] in [[(2, 2), (8, 2)], [(8, 2), (8, 8)], [(8, 8), (2, 2)]] {
        let (from, to) = (bench.place_of(x, y), bench.place_of(to_x, to_y));
        bench.drag(from, to);
    }
    bench.app().press(Action::Use(Tool::Flood));
    bench.click_cell(6, 4);
    let triangle = Rect::new(2, 2, 7, 7).points().filter(|at| at.x >= at.y).collect::<Pattern>().with_states(|_| 3);
    assert_eq!(bench.world().pattern.within(Rect::new(1, 1, 10, 10)), triangle);

    bench.app().press(Action::Use(Tool::Ruler));
    let (from, to) = (bench.place_of(12, 3), bench.place_of(2, 10));
    bench.drag(from, to);
    assert!(bench.0.query_by_label("10 left, 7 down, 3 lanes off the diagonal").is_some());
}

#[test]
fn a_selection_is_tiled_with_the_clipboard_and_its_margin() {
    let (mut bench, mut clipboard) = (Bench::of(document("2o$2o!")), String::new());
    bench.app().tab_mut().field.select(Some(Rect::new(0, 0, 3, 3)));
    bench.app().press(Action::Copy);
    bench.app().tab_mut().field.select(Some(Rect::new(0, 0, 9, 6)));
    bench.app().press(Action::TileWithClipboard);
    bench.until_with_clipboard(&mut clipboard, |app| app.title().contains("population 24"));
    assert_eq!(bench.world().pattern, document("2ob2ob2o$2ob2ob2o2$2ob2ob2o$2ob2ob2o!").world.pattern);
}

#[test]
fn a_transition_is_clicked_and_a_ship_of_the_new_rule_gets_its_range_and_its_page() {
    let mut bench = Bench::on("glider");
    bench.app().press(Action::Show(Side::Rule));
    bench.0.run_steps(3);
    ["All of B6", "B6c", "B2i"].into_iter().for_each(|label| bench.click(label));
    assert_eq!(bench.world().rule.to_string(), "B2i36-c/S23");
    bench.app().press(Action::Analyse);
    bench.until(|app| app.tab().inspection().is_some());
    let text = bench.copied_by(Action::CopyAnalysis);
    assert!(text.contains("min rule: B3aijn/S2ae3jnr\n") && text.contains("object/xq4_153/b2i36-cs23\n"), "{text}");
    // A name for it does not make the analysis out of date.
    bench.app().press(Action::SelectAll);
    bench.answer_with(Action::Label, "skiff");
    bench.world();
    assert!(bench.app().tab().inspection().is_some());

    // The name is selected with it, and flies with it.
    let place = |bench: &mut Bench| bench.app().tab().playback.status.notes.labels()[0].at;
    let before = place(&mut bench);
    bench.app().press_all(&[Action::SelectNone, Action::SelectAll]);
    bench.answer_with(Action::AlongPathBy, "-40");
    bench.world();
    assert_eq!(place(&mut bench), before.offset(-10, -10));
}

#[test]
fn a_post_has_no_position_line_and_opens_as_the_same_cells() {
    let text = "#CXRLE Pos=-3,1 Gen=9\n#N Two\n#C [[ LABEL 1 2 8 \"b\" ]]\nx = 5, y = 1, rule = B2o/S2m34H:P8,6\no3bo!";
    let mut bench = Bench::of(document(text));
    let post = bench.copied_by(Action::CopyForForum);
    assert_eq!(post, "#N Two\n#C [[ LABEL 1 2 8 \"b\" ]]\nx = 8, y = 6, rule = B2o/S2m34H:P8,6\n4$bo3bo!\n");
    assert_eq!(document(&post).world.pattern, document(text).world.pattern);
    let on_a_tube = document("#CXRLE Pos=-9,2\nx = 2, y = 1, rule = B3/S23:T0,7\n2o!");
    assert_eq!(document(&on_a_tube.for_a_forum().unwrap()), on_a_tube);
    bench.app().tab_mut().field.select(Some(Rect::spanning(Point::ORIGIN, Point::new(2, 2))));
    assert_eq!(
        bench.copied_by(Action::CopyForForum),
        "#C [[ LABEL 0 1 8 \"b\" ]]\nx = 1, y = 1, rule = B2o/S2m34H\no!\n"
    );
}
