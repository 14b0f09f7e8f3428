//! The figures that change as the cells do.

use egui::{RichText, Ui, vec2};

use crate::base::numbers::{grouped, rounded};
use crate::engines::EngineKind;
use crate::interaction::editor::Setup;
use crate::programs::ui::playback::Playback;

struct Figure {
    caption: &'static str,
    value: String,
    /// Fixed, so that nothing shifts as the digits change.
    width: f32,
}

fn figure(caption: &'static str, value: String, width: f32) -> Figure {
    Figure { caption, value, width }
}

/// In full, if it has no more than `digits`.
pub(super) fn count(number: u128, digits: u32) -> String {
    if number < 10u128.pow(digits) { grouped(number) } else { rounded(number as f64) }
}

/// The figures shrink together if they have less than their own widths.
fn row(ui: &mut Ui, figures: &[Figure], width: f32) {
    let gaps = ui.spacing().item_spacing.x * figures.len() as f32;
    let shrink = ((width - gaps) / figures.iter().map(|figure| figure.width).sum::<f32>()).clamp(0.0, 1.0);
    for Figure { caption, value, width } in figures {
        ui.vertical(|ui| {
            ui.set_width(width * shrink);
            ui.spacing_mut().item_spacing.y = 1.0;
            ui.add(egui::Label::new(RichText::new(*caption).size(10.5).weak()).truncate());
            // The rule is copied without the grid that follows it, so that it can be pasted wherever a rule is asked for.
            let whole = value.rsplit_once(", ").map_or(&value[..], |(rule, _)| rule);
            super::style::copyable(ui, egui::Label::new(RichText::new(value).size(14.0)).truncate(), whole);
        });
    }
}

/// The three that a phone has room for.
pub(super) fn brief(ui: &mut Ui, Playback { status, pace, .. }: &Playback, width: f32) {
    let steps = if pace.frames() > 1 { format!("1/{}", pace.frames()) } else { count(pace.generations().into(), 6) };
    let figures = [
        figure("Generation", count(status.now.generation.into(), 9), 112.0),
        figure("Population", count(status.population(), 9), 112.0),
        figure("Steps/frame", steps, 80.0),
    ];
    ui.allocate_ui_with_layout(vec2(width, 32.0), egui::Layout::left_to_right(egui::Align::Min), |ui| {
        ui.set_width(width);
        row(ui, &figures, width);
    });
}

pub(in crate::programs::ui) fn show(ui: &mut Ui, Playback { status, meter, .. }: &Playback) {
    let Setup { rule, topology, .. } = status.setup;
    let population = match status.extent.population.by_colour(rule) {
        Some([first, second]) => figure("Population", format!("{} and {}", count(first, 12), count(second, 12)), 190.0),
        None => figure("Population", count(status.population(), 12), 120.0),
    };
    let size = status.extent.bounds.map(|it| format!("{} x {}", count(it.width.into(), 9), count(it.height.into(), 9)));
    let rule = rule.name().map_or(rule.to_string(), String::from);
    let grid = topology.size().map(|size| format!("{size} ")).unwrap_or_default() + topology.name();
    let mut figures = vec![
        figure("Generation", count(status.now.generation.into(), 12), 120.0),
        population,
        figure("Bounding box", size.unwrap_or("none".into()), 170.0),
        figure("Rule", format!("{rule}, {grid}"), 240.0),
        figure("Engine", status.engine.to_string(), 80.0),
        figure("Frames/s", format!("{:.0}", meter.frames()), 62.0),
        figure("Generations/s", rounded(meter.generations().round()), 120.0),
    ];
    if topology.size().is_some() && matches!(status.engine, EngineKind::Cpu | EngineKind::Gpu) {
        figures.push(figure("Cell updates/s", rounded(meter.cell_updates().round()), 120.0));
    }
    ui.spacing_mut().item_spacing = vec2(10.0, 4.0);
    ui.spacing_mut().interact_size.y = 0.0;
    // A narrow window takes two rows, so that no figure is hidden.
    for part in figures.chunks(if ui.available_width() > 960.0 { figures.len() } else { 4 }) {
        ui.horizontal(|ui| row(ui, part, ui.available_width()));
    }
}
