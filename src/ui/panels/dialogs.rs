//! Questions that have the window to themselves.

use std::num::NonZeroU32;
use std::path::PathBuf;

use egui::{DragValue, Key, RichText, Ui};

use super::help;
use super::style::{self, complaint};
use crate::duel::{Board, Settings, Strength};
use crate::editor::{Pace, Travel};
use crate::export::{Export, Medium, Scale};
use crate::numbers::{counted, grouped};
use crate::ui::dialog::{Answer, Dialog, travel_for};
use crate::ui::field::FieldView;
use crate::ui::files::FileUse;

/// The pattern that a dialog is about.
pub(in crate::ui) struct Subject<'a> {
    pub name: &'a str,
    pub first_generation: u64,
    pub field: &'a FieldView,
}

pub(in crate::ui) fn show(ui: &Ui, dialog: &mut Dialog, subject: &Subject) -> Option<Answer> {
    let frame = egui::Frame::popup(ui.style()).inner_margin(18).corner_radius(10);
    let modal = egui::Modal::new(egui::Id::unique("dialog").with(dialog.name())).frame(frame).show(ui, |ui| {
        ui.set_max_width(
            if matches!(dialog, Dialog::Help) { 900f32 } else { 360.0 }.min(ui.content_rect().width() - 60.0),
        );
        ui.label(RichText::new(dialog.name()).size(17.0));
        ask(ui, dialog, subject)
    });
    let answer = modal.inner.or(modal.backdrop_response.clicked().then_some(Answer::Cancel))?;
    ui.request_repaint();
    ui.memory_mut(egui::Memory::stop_text_input);
    Some(answer)
}

fn ask(ui: &mut Ui, dialog: &mut Dialog, subject: &Subject) -> Option<Answer> {
    match dialog {
        Dialog::Unsaved(_) => {
            ui.label(format!("The edits to {} will be lost if you do not.", subject.name));
            buttons(ui, Some("Save"), Some("Discard"))
        }
        Dialog::WouldCut(_, cells) => {
            let cells = counted(*cells, "cell");
            ui.label(format!("The new grid or rule has no place for {cells}. Undo can bring them back."));
            buttons(ui, Some("Cut them off"), None)
        }
        Dialog::GoTo(text) => {
            text_box(ui, text, "5206, 1e9, 2^40, +100 or -100");
            let (travel, first) = (travel_for(text), subject.first_generation);
            let is_too_early = matches!(travel, Ok(Travel::To(generation)) if generation < first);
            match travel {
                Err(error) if !text.is_empty() => complaint(ui, error),
                _ if is_too_early => complaint(ui, format!("The earliest generation known is {}.", grouped(first))),
                _ => {}
            }
            buttons(ui, (travel.is_ok() && !is_too_early).then_some("Go"), None)
        }
        Dialog::Pace(text) => {
            text_box(ui, text, "30, 46, 1e6 or 2^20");
            let pace = text.parse::<Pace>();
            match pace {
                Err(error) if !text.is_empty() => complaint(ui, error),
                _ => _ = ui.weak("A run shows the generations that are multiples of this."),
            }
            buttons(ui, pace.is_ok().then_some("Set"), None)
        }
        Dialog::Path(file_use, text) => {
            text_box(ui, text, "The file's name or path");
            let path = file_use.completed(PathBuf::from(text.trim()));
            ui.weak(std::path::absolute(&path).unwrap_or_default().to_string_lossy());
            let label = match file_use {
                FileUse::Open => "Open",
                _ if path.exists() => "Replace the file",
                _ => "Save",
            };
            let has_format = *file_use != FileUse::Save || crate::Format::for_path(&path).is_some();
            if !has_format && !text.trim().is_empty() {
                complaint(ui, "End it in .rle, .mc, .cells or .lif, and .gz to compress.");
            }
            buttons(ui, Some(label).filter(|_| has_format && !text.trim().is_empty()), None)
        }
        Dialog::Export(export) => {
            form(ui, |ui| export_settings(ui, export, subject.field));
            buttons(ui, Some("Export…"), None)
        }
        Dialog::Duel(settings) => {
            form(ui, |ui| duel(ui, settings));
            buttons(ui, Some("Play"), None)
        }
        Dialog::Help => {
            help::show(ui);
            None
        }
    }
}

/// It opens with the focus, and with its text selected, so that typing replaces it.
fn text_box(ui: &mut Ui, text: &mut String, hint: &str) {
    let mut shown = egui::TextEdit::singleline(text).hint_text(hint).desired_width(f32::INFINITY).margin(6).show(ui);
    if !shown.response.has_focus() {
        shown.response.request_focus();
        shown.state.cursor.set_char_range(Some(egui::text::CCursorRange::select_all(&shown.galley)));
        shown.state.store(ui, shown.response.id);
    }
}

/// Enter answers yes, where that is possible.
fn buttons(ui: &mut Ui, yes: Option<&str>, other: Option<&str>) -> Option<Answer> {
    ui.add_space(8.0);
    let is_entered = ui.input(|input| input.key_pressed(Key::Enter));
    let answers = ui.horizontal(|ui| {
        let is_yes = style::main_button(ui, yes.unwrap_or("OK"), yes.is_some()).clicked();
        let is_other = other.is_some_and(|label| ui.button(label).clicked());
        let is_cancel = ui.button("Cancel").clicked();
        [(is_cancel, Answer::Cancel), (is_other, Answer::Other), (is_yes || is_entered && yes.is_some(), Answer::Yes)]
    });
    answers.inner.into_iter().find_map(|(is_given, answer)| is_given.then_some(answer))
}

fn form(ui: &mut Ui, rows: impl FnOnce(&mut Ui)) {
    egui::Grid::new("form").spacing([14.0, 6.0]).show(ui, rows);
}

fn row(ui: &mut Ui, label: &str, contents: impl FnOnce(&mut Ui)) {
    ui.weak(label);
    ui.horizontal(contents);
    ui.end_row();
}

fn choice<T: PartialEq>(ui: &mut Ui, label: &str, value: &mut T, options: impl IntoIterator<Item = (T, &'static str)>) {
    row(ui, label, |ui| options.into_iter().for_each(|(option, name)| _ = ui.selectable_value(value, option, name)));
}

fn export_settings(ui: &mut Ui, export: &mut Export, field: &FieldView) {
    choice(ui, "Format", &mut export.medium, [(Medium::Png, "PNG"), (Medium::Gif, "Looping GIF")]);
    let (view, selection) = (Some(field.camera.viewport().area), field.selection);
    export.region = export.region.filter(|_| [view, selection].contains(&export.region));
    let regions =
        [(None, "Pattern"), (view, "View")].into_iter().chain(selection.map(|area| (Some(area), "Selection")));
    choice(ui, "Region", &mut export.region, regions);
    let scales = [(1.0, "1"), (4.0, "4"), (8.0, "8"), (16.0, "16")].map(|(it, name)| (Some(Scale::at_most(it)), name));
    choice(ui, "Pixels a cell", &mut export.scale, [(None, "Fit")].into_iter().chain(scales));
    choice(ui, "Grid lines", &mut export.has_lines, [(true, "On"), (false, "Off")]);
    export.follows &= export.medium == Medium::Gif;
    if export.medium == Medium::Gif {
        row(ui, "Frames", |ui| {
            let mut frames = export.frames.map_or(0, NonZeroU32::get);
            let name = |frames: f64, _| if frames == 0.0 { "One period, or 100".into() } else { frames.to_string() };
            ui.add(DragValue::new(&mut frames).range(0..=100_000).custom_formatter(name));
            export.frames = NonZeroU32::new(frames);
        });
        row(ui, "Generations a frame", |ui| {
            _ = ui.add(DragValue::new(&mut export.generations_per_frame).range(1..=1u64 << 40))
        });
        row(ui, "Frames a second", |ui| _ = ui.add(DragValue::new(&mut export.frames_per_second).range(1..=50)));
        choice(ui, "Camera", &mut export.follows, [(false, "Still"), (true, "Follows a spaceship")]);
    }
}

fn duel(ui: &mut Ui, settings: &mut Settings) {
    let strengths = [(Strength::Easy, "Easy"), (Strength::Medium, "Medium"), (Strength::Hard, "Hard")];
    let opponents = [(None, "A person")].into_iter().chain(strengths.map(|(strength, name)| (Some(strength), name)));
    choice(ui, "Opponent", &mut settings.computer, opponents);
    row(ui, "Board", |ui| {
        ui.add(DragValue::new(&mut settings.size.width).range(Board::SIDES));
        ui.label("x");
        ui.add(DragValue::new(&mut settings.size.height).range(Board::SIDES));
    });
    choice(ui, "Edges", &mut settings.wraps, [(false, "Dead border"), (true, "Torus")]);
    choice(ui, "Start", &mut settings.players_place_cells, [(false, "From a seed"), (true, "Place your own")]);
    if !settings.players_place_cells {
        row(ui, "Seed", |ui| _ = ui.add(DragValue::new(&mut settings.seed)));
    }
}
