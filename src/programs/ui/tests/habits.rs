//! The command palette, keys of the user's own, and copying what the window says.

use egui::{Event, Key, Modifiers, OutputCommand};
use egui_kittest::kittest::Queryable;

use super::bench::Bench;
use super::input::{key, typed};
use crate::programs::ui::keys::{bindings, search};
use crate::{Document, LibraryPattern};

#[test]
fn the_palette_finds_every_action_by_its_name() {
    for binding in bindings().filter(|binding| binding.id != "menu") {
        assert_eq!(search(&binding.name.trim_end_matches('…').to_uppercase())[0].1.name, binding.name);
    }
    assert_eq!(search("rotate clock")[0].1.name, "Turn right");
}

#[test]
fn a_command_and_its_answer_can_be_typed_faster_than_the_frames() {
    let (mut bench, enter) = (Bench::on("glider"), key(Key::Enter, Modifiers::NONE));
    let start = key(Key::P, Modifiers::COMMAND).into_iter().chain(typed("start")).chain(enter.clone());
    bench.at_once(start.chain(typed("40")).chain(enter).chain(key(Key::Space, Modifiers::NONE)));
    bench.until_title("generation 41,");
}

#[test]
fn a_key_is_taken_from_another_action_and_is_still_there_in_the_next_window() {
    let home = tempfile::tempdir().unwrap();
    let open = || Bench::with(LibraryPattern::find("block").unwrap().document(), [1280.0, 720.0], Some(home.path()));
    let mut bench = open();
    bench.at_once(key(Key::Comma, Modifiers::NONE).into_iter().chain(typed("next")));
    bench.click("Add a key for Next generation");
    bench.at_once(typed("f"));
    assert!(bench.0.query_by_label("F has been taken from \"Fit the pattern\".").is_some());
    drop(bench);
    let mut bench = open();
    bench.at_once(typed("ff"));
    bench.until_title("generation 2,");
}

#[test]
fn text_is_copied_by_a_right_click_or_by_selecting_it() {
    let mut bench = Bench::of("3o!".parse::<Document>().unwrap());
    bench.app().tab_mut().warn("Line 3 is odd.");
    bench.0.run_steps(3);
    let copied = |bench: &Bench| {
        bench.0.output().platform_output.commands.contains(&OutputCommand::CopyText("Line 3 is odd.".into()))
    };
    bench.0.get_by_label("Line 3 is odd.").click_secondary();
    bench.0.run_steps(3);
    bench.0.get_by_label("Copy").click();
    bench.0.step();
    assert!(copied(&bench));

    bench.0.run_steps(3);
    let words = bench.0.get_by_label("Line 3 is odd.").rect().shrink(0.5);
    bench.drag(words.left_center(), words.right_center());
    let (context, mut backlog) = (bench.0.ctx.clone(), Vec::from(key(Key::C, Modifiers::COMMAND)));
    bench.0.input_mut().events = bench.app().take_events(&context, &mut backlog);
    assert!(bench.0.input().events.contains(&Event::Copy));
    bench.0.step();
    assert!(copied(&bench) && bench.app().requests.is_empty());
}
