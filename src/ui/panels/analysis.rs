//! The panel about the pattern: its population, its fate and its own notes.

use egui::{RichText, Ui};
use egui_plot::{AxisHints, Line, Plot};

use super::style::{self, heading};
use crate::format::printable;
use crate::numbers::grouped;
use crate::ui::app::App;
use crate::ui::jobs::Chore;
use crate::ui::keys::Action;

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

pub(super) fn show(ui: &mut Ui, app: &mut App) {
    heading(ui, "Population");
    let line = Line::new("", app.populations.0.clone()).color(style::accent(ui)).width(1.5);
    let first = app.status.first_generation as f64;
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
        if app.jobs.chores().any(|chore| chore == Chore::Inspecting) {
            ui.weak("Running it to its end…");
            app.text_button(ui, "Cancel", Action::Stop);
        } else {
            let subject = if app.field.selection.is_some() { "selection" } else { "field" };
            if ui.button(format!("Analyse the {subject}")).clicked() {
                app.inspect();
            }
            app.text_button(ui, "Stop at the end", Action::StopAtFate);
        }
    });
    if let Some(inspection) = &app.inspection {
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
    ui.label(RichText::new(app.name()).size(15.0));
    app.notes.author.iter().for_each(|author| _ = ui.weak(printable(author)));
    let comments: Vec<_> = app.notes.comments.lines().take(MOST_COMMENT_LINES).map(printable).collect();
    ui.add(egui::Label::new(comments.join("\n")).selectable(true));
}
