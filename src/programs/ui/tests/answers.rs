//! What the window says is true of the cells that it shows.

use egui_kittest::kittest::Queryable;

use super::bench::Bench;
use crate::graphics::export::Medium;
use crate::interaction::editor::{Task, Travel};
use crate::programs::ui::dialog::{Answer, Dialog};
use crate::programs::ui::files::{FileUse, Saving};
use crate::programs::ui::intent::{Intent, Reading};
use crate::programs::ui::keys::Side;
use crate::programs::ui::meter::Populations;
use crate::programs::ui::*;
use crate::{Document, Point};

fn fate_at(bench: &mut Bench, generation: u64) -> [String; 2] {
    bench.travel(Travel::To(generation));
    bench.app().ask(Intent::Perform(Action::Analyse));
    bench.until(|app| app.tab().inspection().is_some() && app.tab().playback.status.verdict.is_some());
    let tab = bench.app().tab();
    [tab.playback.status.verdict.clone().unwrap(), tab.inspection().unwrap().1.fate.sentence.clone()]
}

#[test]
fn a_fate_that_is_worked_out_after_the_end_has_its_true_generation() {
    assert_eq!(fate_at(&mut Bench::on("diehard"), 500), ["Dies at generation 130."; 2]);
    let sentences = fate_at(&mut Bench::on("r-pentomino"), 5000);
    assert!(sentences.iter().all(|it| it.starts_with("Settles at generation 1,103, with 116 cells")), "{sentences:?}");
    // Nothing is known of what came before a change of rule, or a file.
    let mut bench = Bench::on("diehard");
    fate_at(&mut bench, 500);
    bench.app().press(Action::History);
    bench.until_title("diehard*");
    assert_eq!(fate_at(&mut bench, 500), ["Dies at generation 500 or earlier."; 2]);
    let mut bench = Bench::of("#CXRLE Gen=500\nx = 0, y = 0\n!".parse().unwrap());
    assert_eq!(fate_at(&mut bench, 600), ["Dies at generation 500 or earlier."; 2]);
}

#[test]
fn a_census_goes_with_an_edit_or_a_change_of_rule_and_comes_back_with_an_undo() {
    let mut bench = Bench::on("block");
    fate_at(&mut bench, 0);
    for change in [Task::Press(Point::ORIGIN, 1).into(), Intent::Perform(Action::History)] {
        bench.app().ask(change);
        bench.until_title("block*");
        assert!(bench.0.query_by_label("1 × block").is_none());
        bench.app().ask(Intent::Find(0));
        assert_eq!(bench.app().tab().field.selection(), None);
        bench.app().press(Action::Undo);
        bench.until(|_| true);
        bench.until_title("block - ");
        assert!(bench.0.query_by_label("1 × block").is_some());
    }
}

#[test]
fn the_plot_has_no_line_across_a_jump() {
    let mut populations = Populations::default();
    // Two steps, a jump, a run of 64 generations a frame, and a step back.
    for (generation, step) in [(0, 1), (1, 1), (2, 1), (1000, 1), (1024, 64), (1088, 64), (1087, 1), (9000, 1)] {
        populations.record(generation, 5, step);
    }
    let generations = |line: Vec<[f64; 2]>| line.into_iter().map(|[generation, _]| generation as u64).collect();
    let lines: Vec<Vec<u64>> = populations.lines().map(generations).collect();
    assert_eq!(lines, [vec![0, 1, 2], vec![1000, 1024, 1087], vec![9000]]);
    (9001..30_000).for_each(|generation| populations.record(generation, 5, 1));
    assert!(populations.lines().all(|line| line[0][0] >= 9000.0 || line.last().unwrap()[0] < 9000.0));
}

#[test]
fn the_last_of_many_comments_can_be_scrolled_to() {
    let comments = (1..=3000).map(|line| format!("Line {line}.\n")).collect();
    let mut bench = Bench::of(Document { comments, ..Document::default() });
    bench.app().press(Action::Show(Side::Analysis));
    bench.0.hover_at([1100.0, 500.0].into());
    let shows = |bench: &Bench, line: &str| bench.0.query_all_by_label_contains(line).next().is_some();
    bench.0.run_steps(3);
    assert!(shows(&bench, "Line 1.") && !shows(&bench, "Line 3000."));
    let (unit, source, phase) = (egui::MouseWheelUnit::Line, egui::MouseWheelSource::Wheel, egui::TouchPhase::Move);
    let (delta, modifiers) = (egui::vec2(0.0, -500.0), egui::Modifiers::NONE);
    for _ in 0..10 {
        bench.0.event(egui::Event::MouseWheel { unit, delta, phase, modifiers, source });
        bench.0.run_steps(3);
    }
    assert!(shows(&bench, "Line 3000."));
}

#[test]
fn a_new_soup_has_the_engine_that_is_chosen_beside_it() {
    let mut bench = Bench::on("block");
    bench.click("World");
    bench.0.get_by_value("auto").click();
    bench.0.run_steps(3);
    bench.click("reference");
    bench.app().tab_mut().form.size = crate::Size::square(16);
    bench.click("Start a new soup");
    bench.until_title("soup");
    assert_eq!(bench.app().tab().playback.status.engine, EngineKind::Reference);
}

#[test]
fn an_analysis_and_an_export_keep_to_the_options_of_the_window() {
    let soup = crate::Soup::new(crate::Rect::centred(Size::square(2000)), crate::Density::HALF, 1);
    let world = crate::World::new(soup.to_pattern(crate::Rule::LIFE));
    let cases =
        [(Options::default().memory(1 << 16), "the limit is"), (Options::default().adapter("no such"), "no such")];
    for (options, complaint) in cases {
        let (resources, watch) = (study::Resources::of(&options), crate::base::watch::Watch::default);
        let specimen = crate::interaction::editor::Specimen { cells: world.clone(), is_new: true, design: None };
        let inspected = crate::base::platform::block_on(study::inspect(specimen, resources.clone(), watch()));
        let (export, path) = (Default::default(), std::path::Path::new("no folder/a.png"));
        let exported = crate::base::platform::block_on(files::export(world.clone(), export, path, resources, watch()));
        for error in [inspected.err(), exported.err()].map(|error| format!("{:#}", error.unwrap())) {
            assert!(error.contains(complaint), "{error}");
        }
    }
}

#[test]
fn a_name_keeps_its_dots_and_its_ending_picks_the_format() {
    let save = FileUse::Save(Saving::Design(Default::default()));
    let offers = ["gun.v2.rle", "gun v1.2", "gun.mc.gz", "a/b: c", ".rle"].map(|name| save.suggested_name(name));
    assert_eq!(offers, ["gun.v2.rle", "gun v1.2.rle", "gun.rle", "a-b- c.rle", "untitled.rle"]);
    let completed = ["gun v1.2", "gun", "gun.v2.MC"].map(|name| save.completed(name.into()));
    assert_eq!(completed, ["gun v1.2.rle", "gun.rle", "gun.v2.MC"].map(PathBuf::from));

    let (folder, mut bench) = (tempfile::tempdir().unwrap(), Bench::on("blinker"));
    for (typed, name, signature) in [("view.gif", "view.gif", &b"GIF8"[..]), ("view.2", "view.2.png", b"\x89PNG")] {
        bench.type_path(FileUse::Export(Medium::Png), &folder.path().join(typed));
        bench.until(|app| !app.tab().transfers.is_writing());
        assert!(std::fs::read(folder.path().join(name)).unwrap().starts_with(signature));
    }
}

#[test]
fn files_that_are_dropped_together_all_open_and_share_a_rule() {
    let (folders, mut bench) = ([(); 2].map(|()| tempfile::tempdir().unwrap()), Bench::on("block"));
    let paths = [(0, "a.rle"), (0, "b.rle"), (1, "Fade.rule")].map(|(nth, name)| folders[nth].path().join(name));
    let rule = "@RULE Fade\n@TABLE\nn_states:3\nneighborhood:oneDimensional\nsymmetries:none\n1002";
    let texts = ["3o!", "x = 2, y = 1, rule = Fade\nAB!", rule];
    paths.iter().zip(texts).for_each(|(path, text)| std::fs::write(path, text).unwrap());
    bench.app().take_dropped(paths);
    bench.until_title("b.rle - generation 0, population 2");
    assert_eq!(Vec::from_iter(bench.app().tabs.all().iter().map(|tab| tab.label())), ["a.rle", "b.rle"]);
}

#[test]
fn a_jump_that_leaves_most_cells_out_of_view_offers_fit() {
    for (name, is_offered) in [("pulsar", false), ("glider", true)] {
        let mut bench = Bench::on(name);
        bench.0.run_steps(3);
        bench.app().dialog = Some(Dialog::Prompt(prompt::Prompt::GoTo, "1000".into()));
        bench.app().answer(Answer::Yes);
        bench.until_title("generation 1000");
        bench.until(|app| app.tab().playback.is_caught_up);
        assert_eq!(bench.app().tab().message.is_some(), is_offered);
        if is_offered {
            bench.0.query_all_by_label("Fit").last().unwrap().click();
            bench.until(|app| app.tab().message.is_none());
        }
        let tab = bench.app().tab();
        assert!(tab.field.camera.viewport().area.encloses(tab.playback.status.extent.bounds.unwrap()));
    }
}

#[test]
fn a_picture_that_is_mostly_black_asks_which_pixels_are_alive() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("night.pbm");
    std::fs::write(&path, "P1 3 3 111 101 111").unwrap();
    for (answer, population) in [("White", 1), ("Black", 8)] {
        let mut bench = Bench::on("glider");
        bench.app().ask(Intent::Read(path.clone(), Reading::Edit));
        bench.until(|app| app.dialog.is_some());
        bench.click(answer);
        bench.until_title("night");
        assert_eq!(bench.world().pattern.population(), population);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_path_can_be_typed_when_the_systems_dialog_gives_no_file() {
    let mut bench = Bench::of(crate::Document::default());
    bench.app().hear_of_no_choice(files::FileUse::Open);
    bench.0.run_steps(3);
    bench.click("Type a path");
    bench.until(|app| matches!(app.dialog, Some(dialog::Dialog::Path(files::FileUse::Open, _))));
}
