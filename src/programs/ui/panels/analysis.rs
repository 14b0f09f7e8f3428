//! The panel about the pattern: its population, its fate and its own notes.

use egui::{RichText, Ui};
use egui_plot::{AxisHints, Line, Plot, Points};

use super::buttons::Controls;
use super::marks;
use super::style::{self, heading};
use crate::base::{grouped, printable};
use crate::documents::format::Document;
use crate::graphics::render::Look;
use crate::programs::ui::intent::Intent;
use crate::programs::ui::keys::Action;
use crate::programs::ui::playback::Playback;
use crate::programs::ui::study::{Inspection, Kind, MAX_KINDS};

const THUMBNAIL: f32 = 44.0;

/// Comments are laid out in parts of this many lines, and only while in view, since a file may have many thousands.
const LINES_IN_PART: usize = 50;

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
pub(in crate::programs::ui) struct Subject<'a> {
    pub name: &'a str,
    pub notes: &'a Document,
    pub playback: &'a Playback,
    pub has_selection: bool,
    pub is_inspecting: bool,
    pub inspection: Option<&'a Inspection>,
    /// Thumbnails have its colours.
    pub look: Look,
}

/// A line of the census. Returns whether it was clicked.
fn kind_of_object(ui: &mut Ui, kind: &Kind, look: Look) -> bool {
    let label = format!("{} × {}", grouped(kind.count), kind.name);
    let (row, response) = ui.allocate_exact_size(egui::vec2(ui.available_width(), THUMBNAIL), egui::Sense::CLICK);
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, &label));
    if response.hovered() {
        ui.painter().rect_filled(row, 5, ui.visuals().widgets.inactive.bg_fill);
    }
    let (picture, words) = row.split_left_right_at_x(row.left() + THUMBNAIL);
    marks::thumbnail(ui, picture, kind.thumbnail.as_ref(), look);
    let (start, font) = (words.left_center() + egui::vec2(10.0, 0.0), egui::FontId::proportional(14.0));
    ui.painter_at(words).text(start, egui::Align2::LEFT_CENTER, label, font, ui.visuals().text_color());
    let hint = format!("{}\nClick to find it on the field, and again for the next.", kind.name);
    response.on_hover_cursor(egui::CursorIcon::PointingHand).on_hover_text(hint).clicked()
}

pub(in crate::programs::ui) fn show(ui: &mut Ui, controls: &mut Controls, subject: &Subject) {
    let &Subject { name, notes, playback, has_selection, is_inspecting, inspection, look } = subject;
    heading(ui, "Population");
    let (ink, first) = (style::accent(ui), playback.status.first_generation as f64);
    let plot = Plot::new("population")
        .height(if style::Arrangement::of(ui) == style::Arrangement::Desk { 150.0 } else { 80.0 })
        .sense(egui::Sense::hover())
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
    still.show(ui, |plot| {
        let lines: Vec<_> = playback.populations.lines().collect();
        // What has been seen between two jumps may be too short to show as a line.
        let starts = lines.iter().filter(|line| line.len() == 1 || lines.len() > 1).map(|line| line[0]);
        plot.points(Points::new("", Vec::from_iter(starts)).color(ink).radius(2.0));
        lines.into_iter().for_each(|line| plot.line(Line::new("", line).color(ink).width(1.5)));
    });

    heading(ui, "Fate and census");
    ui.horizontal_wrapped(|ui| {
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
        ui.label(&inspection.fate.sentence);
        for (name, value) in &inspection.details {
            ui.add(egui::Label::new(RichText::new(format!("{name}: {value}")).weak()).truncate().selectable(true));
        }
        for (index, kind) in inspection.objects.iter().enumerate().take(MAX_KINDS) {
            controls.extend(kind_of_object(ui, kind, look).then_some(Intent::Find(index)));
        }
        if inspection.objects.len() > MAX_KINDS {
            ui.weak("`gpulife census` lists the rest.");
        }
    }

    heading(ui, "About");
    ui.label(RichText::new(name).size(15.0));
    notes.name.iter().filter(|own| *own != name).for_each(|own| _ = ui.label(printable(own)));
    notes.author.iter().for_each(|author| _ = ui.weak(printable(author)));
    comments(ui, &notes.comments);
}

fn comments(ui: &mut Ui, text: &str) {
    ui.spacing_mut().item_spacing.y = 0.0;
    let (lines, line_height) = (text.lines().collect::<Vec<_>>(), ui.text_style_height(&egui::TextStyle::Body));
    for (nth, part) in lines.chunks(LINES_IN_PART).enumerate() {
        // Lines wrap, so a part's height is only a guess until it has been seen.
        let id = egui::Id::unique(("comments", text.len(), nth));
        let height = ui.data(|data| data.get_temp(id)).unwrap_or(part.len() as f32 * line_height);
        if ui.is_rect_visible(egui::Rect::from_min_size(ui.cursor().min, egui::vec2(1.0, height))) {
            let part: Vec<_> = part.iter().map(|line| printable(line)).collect();
            let height = ui.add(egui::Label::new(part.join("\n")).selectable(true)).rect.height();
            ui.data_mut(|data| data.insert_temp(id, height));
        } else {
            ui.add_space(height);
        }
    }
}
