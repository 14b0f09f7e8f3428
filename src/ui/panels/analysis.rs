//! The panel about the pattern: its population, its fate and its own notes.

use egui::{RichText, Ui};
use egui_plot::{AxisHints, Line, Plot};

use super::buttons::Controls;
use super::style::{self, heading};
use crate::format::Document;
use crate::numbers::grouped;
use crate::ui::intent::Intent;
use crate::ui::keys::Action;
use crate::ui::playback::Playback;
use crate::ui::study::Inspection;
use crate::words::printable;

const MOST_KINDS: usize = 100;
const MOST_COMMENT_LINES: usize = 500;

fn abbreviated(count: f64) -> String {
    match count {
        _ if count < 0.0 || count.fract() != 0.0 => String::new(),
        ..1e4 => count.to_string(),
        ..1e6 => format!("{}k", count / 1e3),
        ..1e9 => format!("{}M", count / 1e6),
        _ => format!("{count:.1e}"),
    }
}

/// The pattern that the panel is about.
pub(in crate::ui) struct Subject<'a> {
    pub name: &'a str,
    pub notes: &'a Document,
    pub playback: &'a Playback,
    pub has_selection: bool,
    pub is_inspecting: bool,
    pub inspection: Option<&'a Inspection>,
}

pub(in crate::ui) fn show(ui: &mut Ui, controls: &mut Controls, subject: &Subject) {
    let &Subject { name, notes, playback, has_selection, is_inspecting, inspection } = subject;
    heading(ui, "Population");
    let line = Line::new("", playback.populations.0.clone()).color(style::accent(ui)).width(1.5);
    let first = playback.status.first_generation as f64;
    let plot = Plot::new("population")
        .height(150.0)
        .include_y(0.0)
        .include_x(first)
        .include_x(first + 10.0)
        .show_x(false)
        .show_y(false)
        .show_grid(false)
        .show_background(false);
    let axes = [AxisHints::new_x().label_spacing(24.0..=25.0), AxisHints::new_y().label_spacing(13.0..=14.0)];
    let [across, up] = axes.map(|axis| vec![axis.formatter(|mark, _| abbreviated(mark.value))]);
    let still = plot
        .custom_x_axes(across)
        .custom_y_axes(up)
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false);
    still.show(ui, |plot| plot.line(line));

    heading(ui, "Fate and census");
    ui.horizontal(|ui| {
        if is_inspecting {
            ui.weak("Running it to its end…");
            controls.text_button(ui, "Cancel", Action::Stop);
        } else {
            let cells = if has_selection { "selection" } else { "field" };
            if ui.button(format!("Analyse the {cells}")).clicked() {
                controls.ask(Intent::Inspect);
            }
            controls.text_button(ui, "Stop at the end", Action::StopAtFate);
        }
    });
    if let Some(inspection) = inspection {
        ui.label(&inspection.fate);
        for kind in inspection.objects.iter().take(MOST_KINDS) {
            let line = format!("{} × {}", grouped(kind.count), kind.name);
            ui.add(egui::Label::new(RichText::new(line).color(style::accent(ui))).truncate().selectable(true));
        }
        if inspection.objects.len() > MOST_KINDS {
            ui.weak("`gpulife census` lists the rest.");
        }
    }

    heading(ui, "About");
    ui.label(RichText::new(name).size(15.0));
    notes.author.iter().for_each(|author| _ = ui.weak(printable(author)));
    let comments: Vec<_> = notes.comments.lines().take(MOST_COMMENT_LINES).map(printable).collect();
    ui.add(egui::Label::new(comments.join("\n")).selectable(true));
}
