//! Input that comes faster than the frames, or from another keyboard.

use egui::{Event, Key, Modifiers, PointerButton, Pos2};
use egui_kittest::kittest::Queryable;

use super::bench::Bench;
use crate::programs::ui::host::text_box::TextBox;
use crate::programs::ui::keys::Side;
use crate::programs::ui::*;

pub(super) fn key(key: Key, modifiers: Modifiers) -> [Event; 2] {
    [true, false].map(|pressed| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers })
}

/// As winit reports them: each key, and then its text.
pub(super) fn typed(text: &str) -> impl Iterator<Item = Event> {
    text.chars().map(String::from).flat_map(|letter| {
        let [down, up] = key(Key::from_name(&letter).unwrap(), Modifiers::NONE);
        [down, Event::Text(letter), up]
    })
}

fn click(pos: Pos2) -> [Event; 3] {
    let (button, modifiers) = (PointerButton::Primary, Modifiers::NONE);
    let [down, up] = [true, false].map(|pressed| Event::PointerButton { pos, button, pressed, modifiers });
    [Event::PointerMoved(pos), down, up]
}

impl Bench {
    /// All of them come during one slow frame.
    pub(super) fn at_once(&mut self, events: impl IntoIterator<Item = Event>) {
        let (mut backlog, context) = (Vec::from_iter(events), self.0.ctx.clone());
        while !backlog.is_empty() {
            self.0.input_mut().events = self.app().take_events(&context, &mut backlog);
            self.0.step();
        }
        self.0.run_steps(3);
    }
}

#[test]
fn a_click_digits_and_a_tab_in_one_frame_reach_the_boxes_that_they_were_meant_for() {
    let mut bench = Bench::on("block");
    bench.click("World");
    let width = bench.0.query_all_by_role(egui::accesskit::Role::SpinButton).next().unwrap().rect().center();
    bench.at_once(
        click(width).into_iter().chain(typed("640")).chain(key(Key::Tab, Modifiers::NONE)).chain(typed("480")),
    );
    assert_eq!(bench.app().tab().form.size, Size::new(640, 480));
}

#[test]
fn keys_wait_for_their_dialog_however_long_it_takes_unless_escape_calls_it_off() {
    for is_called_off in [false, true] {
        let (mut bench, (clipboard, text)) = (Bench::on("block"), flume::bounded(1));
        bench.app().read_text(async move { text.recv_async().await.ok() }, app::ClipboardUse::Open);
        bench.at_once(typed("g12").chain(key(Key::Enter, Modifiers::NONE)));
        if is_called_off {
            bench.at_once(key(Key::Escape, Modifiers::NONE));
            drop(clipboard);
            bench.at_once(key(Key::Space, Modifiers::NONE));
            bench.until_title("block - generation 1, population 4");
        } else {
            clipboard.send("3o!".to_owned()).unwrap();
            bench.until_title("Go to generation");
            bench.at_once([Event::PointerGone]);
            bench.until_title("generation 12, population 3");
        }
    }
}

#[test]
fn a_quick_click_on_the_track_moves_the_slider() {
    let mut bench = Bench::on("block");
    let track = bench.0.get_by_label_contains("Steps per frame").rect();
    bench.at_once(click(track.right_center() - egui::vec2(2.0, 0.0)));
    assert_eq!(bench.app().tab().playback.pace.generations(), 1 << 20);
}

#[test]
fn a_symbol_is_a_shortcut_on_whichever_key_a_keyboard_has_it() {
    let with_text = |[down, up]: [Event; 2], text: &str| vec![down, Event::Text(text.into()), up];
    let american = with_text(key(Key::Period, Modifiers::SHIFT), ">");
    let german = with_text(key(Key::IntlBackslash, Modifiers::SHIFT), ">");
    // This key is X to egui, which would flip.
    let behind_alt_gr = with_text(key(Key::X, Modifiers::NONE), ">");
    for events in [american, german, behind_alt_gr, vec![Event::Text(">".into())]] {
        let mut bench = Bench::of("3o$o!".parse().unwrap());
        bench.app().press(Action::SelectAll);
        bench.at_once(events);
        bench.until_title("*");
        let turned: crate::Document = "2o$bo$bo!".parse().unwrap();
        assert_eq!(bench.world().pattern.placed_at(crate::Point::ORIGIN), turned.world.pattern);
    }
}

#[test]
fn a_click_on_the_readout_or_on_a_message_does_not_reach_the_cell_under_it() {
    let mut bench = Bench::on("block");
    bench.0.hover_at([600.0, 400.0].into());
    bench.app().tab_mut().tell("Some news.");
    bench.0.run_steps(3);
    for words in ["px a cell", "Some news."] {
        let place = bench.0.get_by_label_contains(words).rect().left_center() + egui::vec2(12.0, 0.0);
        for _ in 0..4 {
            bench.at_once([Event::PointerMoved(place)]);
            bench.0.step();
        }
        bench.at_once(click(place));
        bench.0.hover_at([600.0, 400.0].into());
    }
    assert_eq!(bench.world().pattern.population(), 4);
}

#[test]
fn enter_opens_the_first_match_and_a_pasted_link_opens() {
    let mut bench = Bench::on("block");
    bench.app().press(Action::Show(Side::Library));
    bench.at_once(typed("glider").chain(key(Key::Enter, Modifiers::NONE)));
    bench.until_title("glider - generation 0, population 5");
    bench.app().press(Action::Paste);
    let mut link = " https://example.org/life/#v=1&rle=%23N+row%0A7o%21\n".to_owned();
    bench.until_with_clipboard(&mut link, |app| app.title().starts_with("row - generation 0, population 7"));
}

#[test]
fn a_page_learns_the_text_of_any_box_and_can_replace_it() {
    for is_number in [false, true] {
        let (context, mut text, mut number) = (egui::Context::default(), "B3/S23".to_owned(), 512);
        let mut frame = |events: Vec<Event>| {
            let mut output = context.run_ui(egui::RawInput { events, ..Default::default() }, |ui| {
                let response = if is_number {
                    ui.add(egui::DragValue::new(&mut number))
                } else {
                    ui.text_edit_singleline(&mut text)
                };
                if !response.has_focus() {
                    response.request_focus();
                }
            });
            output.textures_delta.clear();
            TextBox::in_use(&context, &output.platform_output).and_then(|it| Some((it.text?, it.selection)))
        };
        let (shown, _) = (0..5).find_map(|_| frame(Vec::new())).unwrap();
        assert_eq!(shown, if is_number { "512" } else { "B3/S23" });
        frame(Vec::from_iter(window::replacement(&context, "64".into())));
        assert_eq!(frame(Vec::new()), Some(("64".into(), [2, 2])));
        assert!(if is_number { number == 64 } else { text == "64" });
    }
}

#[test]
fn a_double_click_on_the_winning_move_does_not_start_the_rematch() {
    use crate::interaction::duel::{Game, Settings};
    let mut game = Game::new(Settings { players_place_cells: true, ..Settings::default() });
    // A block against one cell, which is then removed.
    let moves = [&[(2, 2), (2, 3), (3, 2), (3, 3)][..], &[(15, 15)], &[(8, 8), (15, 15)]];
    for (nth, squares) in moves.into_iter().enumerate() {
        squares.iter().for_each(|&(x, y)| game.click(crate::Point::new(x, y)).unwrap());
        (nth < 2).then(|| game.confirm().unwrap());
    }
    for size in [[1280.0, 720.0], [360.0, 640.0]] {
        let mut bench = Bench::with(Default::default(), size, None);
        bench.app().duel = Some(panels::DuelView::of(game.clone()));
        bench.0.run_steps(3);
        let confirm = bench.0.query_all_by_label_contains("Confirm").last().unwrap().rect().center();
        bench.at_once([click(confirm), click(confirm)].concat());
        assert!(bench.app().title().contains("Circles won"));
        assert!(bench.0.query_by_label("Round 1 of 100").is_some());
        bench.click("Rematch");
        assert!(bench.app().title().contains("to place cells"));
    }
}
