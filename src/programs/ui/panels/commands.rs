//! The two dialogs that list every action: the command palette, which does one, and the one that changes their keys.

use egui::{Align, Button, Event, Key, Layout, Modifiers, RichText, ScrollArea, Ui};

use super::buttons::Controls;
use super::style;
use crate::programs::ui::dialog::{Answer, KeysForm};
use crate::programs::ui::intent::Intent;
use crate::programs::ui::keys::{self, Action, Binding, Chord, Rebinding};

/// It is as high whatever it lists, so that the dialog stays still while the user types.
fn list<T>(ui: &mut Ui, most: f32, rows: impl FnOnce(&mut Ui) -> T) -> T {
    let height = most.min(ui.content_rect().height() - 220.0).max(90.0);
    let scroll = ScrollArea::vertical().max_height(height).min_scrolled_height(height).auto_shrink(false);
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        scroll.show(ui, rows).inner
    })
    .inner
}

/// `chosen` is an index among the actions that `text` finds.
pub(super) fn palette(ui: &mut Ui, controls: &Controls, text: &mut String, chosen: &mut usize) -> Option<Answer> {
    let [up, down] =
        [Key::ArrowUp, Key::ArrowDown].map(|key| ui.input_mut(|it| it.count_and_consume_key(Modifiers::NONE, key)));
    let is_changed = style::focused_text_box(ui, text, "Part of its name, such as tile").changed();
    let found = keys::search(text);
    *chosen = (if is_changed { 0 } else { *chosen } + down).saturating_sub(up).min(found.len().saturating_sub(1));
    let mut is_done = !found.is_empty() && ui.input(|input| input.key_pressed(Key::Enter));
    list(ui, 334.0, |ui| {
        found.is_empty().then(|| ui.weak("No command has those words."));
        for (nth, &(menu, &Binding { action, name, .. })) in found.iter().enumerate() {
            let name = if controls.can(action) { RichText::new(name) } else { RichText::new(name).weak() };
            let words = (name, RichText::new(menu).size(11.0).weak());
            let entry = Button::selectable(nth == *chosen, words).right_text(controls.keymap.shortcut(action, ui));
            let response = ui.add(entry.min_size([ui.available_width(), ui.spacing().interact_size.y].into()));
            if nth == *chosen && (is_changed || up + down > 0) {
                response.scroll_to_me_animation(None, egui::style::ScrollAnimation::none());
            }
            if response.clicked() {
                (*chosen, is_done) = (nth, true);
            }
        }
    });
    is_done.then_some(Answer::Yes)
}

/// Takes the first key that has been pressed out of the input, so that it works no button.
fn take_chord(ui: &Ui) -> Option<Chord> {
    let chord_of = |event: &Event| match *event {
        Event::Key { key, modifiers, pressed: true, .. } => Chord::pressed(key, modifiers),
        _ => None,
    };
    ui.input_mut(|input| {
        let chord = input.events.iter().find_map(chord_of);
        input.events.retain(|event| !matches!(event, Event::Key { .. } | Event::Text(_)));
        chord
    })
}

pub(super) fn keys(ui: &mut Ui, controls: &mut Controls, form: &mut KeysForm) -> Option<Answer> {
    let keymap = controls.keymap.clone();
    if let Some(action) = form.listening_for
        && let Some(chord) = take_chord(ui)
    {
        let loser = keymap.owner_of(chord).filter(|&owner| owner != action);
        let news = loser.map(|loser| format!("{} has been taken from \"{}\".", chord.shown(ui), loser.name()));
        (form.news, form.listening_for) = (news.unwrap_or_default(), None);
        controls.ask(Intent::Rebind(Rebinding::Add(action, chord)));
    }
    match form.listening_for {
        Some(_) => _ = ui.add_enabled(false, style::text_box(ui, &mut form.search)),
        None => _ = style::focused_text_box(ui, &mut form.search, "Part of a command's name"),
    }
    list(ui, 390.0, |ui| {
        for (menu, &Binding { action, name, .. }) in keys::search(&form.search) {
            let buttons = |ui: &mut Ui| {
                let is_listening = form.listening_for == Some(action);
                let add =
                    ui.add(style::button(ui, if is_listening { "Press a key…" } else { "+" }).selected(is_listening));
                add.widget_info(|| {
                    egui::WidgetInfo::labeled(egui::Role::Button, true, format!("Add a key for {name}"))
                });
                if add.clicked() {
                    form.listening_for = Some(action).filter(|_| !is_listening);
                }
                for &chord in keymap.chords_of(action).iter().rev() {
                    let remove = || Intent::Rebind(Rebinding::Remove(chord));
                    controls
                        .intent_button(ui, &format!("{}  ×", chord.shown(ui)), remove)
                        .on_hover_text("Remove this key");
                }
            };
            let size = [ui.available_width() - 10.0, ui.spacing().interact_size.y].into();
            ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
                ui.add_enabled_ui(action != Action::Stop, buttons);
                // The name gets the room that the keys leave.
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
                    ui.label(name);
                    ui.label(RichText::new(menu).size(11.0).weak());
                });
            });
        }
    });
    ui.weak(if form.news.is_empty() { "Press + and then a key. Changes are kept at once." } else { &form.news });
    let buttons = ui.horizontal_wrapped(|ui| {
        let is_done = style::main_button(ui, "Done", true).clicked();
        let golly = controls.intent_button(ui, "All of Golly's", || Intent::Rebind(Rebinding::AsInGolly));
        golly.on_hover_text("L, H, S, B and Ctrl+T too. The library goes to Alt+L, and Step back to Alt+B.");
        controls.intent_button(ui, "The usual ones", || Intent::Rebind(Rebinding::Usual));
        is_done
    });
    buttons.inner.then_some(Answer::Yes)
}
