//! The frame around the field: controls above, figures below.

use egui::{Align, Align2, Button, Color32, Frame, Layout, Margin, RichText, Stroke, Ui, vec2};

use super::app::App;
use super::keys::{Action, BINDINGS};
use crate::editor::Pace;
use crate::engine::EngineKind;
use crate::numbers::{grouped, rounded};
use crate::render::{Colour, Palette};

const PANEL: Color32 = Color32::from_rgb(0x14, 0x19, 0x22);
const CONTROL: Color32 = Color32::from_rgb(0x24, 0x2c, 0x3a);
const TEXT: Color32 = Color32::from_rgb(0xe3, 0xe9, 0xf2);
const QUIET_TEXT: Color32 = Color32::from_rgb(0x8c, 0x98, 0xab);
const ACCENT: Color32 = {
    let Colour([red, green, blue]) = Palette::DARK.alive;
    Color32::from_rgb(red, green, blue)
};

/// The slider stops at about a million steps a frame; the keys go further.
const SLIDER_TOP: i32 = 20;

const MOUSE: [[&str; 2]; 4] = [
    ["Click", "Toggle a cell"],
    ["Drag", "Paint or erase"],
    ["Wheel", "Zoom at the pointer"],
    ["Right or middle drag", "Pan"],
];

pub(super) fn set_style(context: &egui::Context) {
    context.set_theme(egui::Theme::Dark);
    context.all_styles_mut(|style| {
        style.animation_time = 0.0;
        style.interaction.selectable_labels = false;
        style.spacing.button_padding = vec2(10.0, 5.0);
        style.spacing.interact_size.y = 26.0;
        style.spacing.item_spacing = vec2(6.0, 4.0);
        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.window_stroke) = (PANEL, PANEL, Stroke::new(1.0, CONTROL));
        visuals.selection.bg_fill = ACCENT.gamma_multiply(0.55);
        visuals.widgets.noninteractive.bg_stroke.color = CONTROL;
        visuals.widgets.noninteractive.fg_stroke.color = TEXT;
        let widgets = [&mut visuals.widgets.inactive, &mut visuals.widgets.hovered, &mut visuals.widgets.active];
        for (widget, lift) in widgets.into_iter().zip([0.0, 0.12, 0.2]) {
            widget.bg_fill = CONTROL.lerp_to_gamma(TEXT, lift);
            (widget.weak_bg_fill, widget.bg_stroke, widget.fg_stroke.color) = (widget.bg_fill, Stroke::NONE, TEXT);
            widget.corner_radius = 5.into();
        }
    });
}

pub(super) fn show(ui: &mut Ui, app: &mut App) {
    let bar = Frame::new().fill(PANEL).inner_margin(Margin::symmetric(12, 7));
    egui::Panel::top("controls").frame(bar).show(ui, |ui| ui.horizontal(|ui| controls(ui, app)));
    egui::Panel::bottom("figures").frame(bar).show(ui, |ui| figures(ui, app));
    egui::CentralPanel::no_frame().show(ui, |ui| {
        app.field(ui);
        if let Some(verdict) = app.status.verdict.as_ref().filter(|_| app.status.generation > 0) {
            caption(ui, verdict.to_string());
        }
    });
    if app.shows_help {
        help(ui);
    }
    if let Some(message) = app.message.clone() {
        egui::Area::new(egui::Id::unique("message")).anchor(Align2::CENTER_TOP, [0.0, 56.0]).show(ui, |ui| {
            Frame::popup(ui.style()).inner_margin(10).show(ui, |ui| {
                ui.set_max_width(520.0);
                ui.label(message);
                if ui.button("Dismiss").clicked() {
                    app.message = None;
                }
            });
        });
    }
}

/// A line over the foot of the field, which clicks pass through.
fn caption(ui: &Ui, text: String) {
    let text = ui.painter().layout(text, egui::FontId::proportional(14.0), TEXT, ui.max_rect().width() - 48.0);
    let area = Align2::CENTER_BOTTOM.anchor_size(ui.max_rect().center_bottom() - vec2(0.0, 18.0), text.size());
    ui.painter().rect_filled(area.expand2(vec2(12.0, 7.0)), 6, CONTROL);
    ui.painter().galley(area.min, text, TEXT);
}

fn button(ui: &mut Ui, app: &mut App, button: Button, action: Action) {
    if ui.add(button).on_hover_text(action.tooltip()).clicked() {
        app.perform(action);
        ui.request_repaint();
    }
}

fn controls(ui: &mut Ui, app: &mut App) {
    let label = RichText::new(if app.is_running { "⏸  Stop" } else { "▶  Run" }).color(PANEL);
    button(ui, app, Button::new(label).fill(ACCENT).min_size(vec2(76.0, 0.0)), Action::RunOrStop);
    button(ui, app, Button::new("Step"), Action::NextGeneration);
    button(ui, app, Button::new("Stop at the end").selected(app.stops_at_fate), Action::StopAtFate);
    ui.add_space(14.0);

    ui.spacing_mut().slider_width = (ui.available_width() - 380.0).clamp(60.0, 220.0);
    let mut power = app.pace.power().min(SLIDER_TOP);
    let slider =
        egui::Slider::new(&mut power, *Pace::POWERS.start()..=SLIDER_TOP).show_value(false).trailing_fill(true);
    if ui.add(slider).on_hover_text("Steps per frame (+ and -)").changed() {
        app.set_pace(Pace::from_power(power));
    }
    ui.label(app.pace.to_string());

    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        button(ui, app, Button::new("?"), Action::Help);
        ui.add_space(8.0);
        for (label, action) in [("Fit", Action::Fit), ("+", Action::ZoomIn), ("−", Action::ZoomOut)] {
            button(ui, app, Button::new(label).min_size(vec2(28.0, 0.0)), action);
        }
        let scale = match app.camera.scale() {
            close @ 1.0.. => format!("{} px a cell", rounded((close * 10.0).round() / 10.0)),
            far => format!("{} cells a pixel", rounded((10.0 / far).round() / 10.0)),
        };
        let cell = app.pointer.map(|pointer| format!("{}    ", app.camera.cell_at(pointer))).unwrap_or_default();
        ui.add(egui::Label::new(RichText::new(cell + &scale).color(QUIET_TEXT)).truncate());
    });
}

struct Figure {
    caption: &'static str,
    value: String,
    /// Fixed, so that nothing shifts as the digits change.
    width: f32,
}

fn figures(ui: &mut Ui, app: &App) {
    let status = &app.status;
    // On the plane, the cells that count are those in the bounding box.
    let cells = app.topology.size().map(|size| size.area().into()).or(status.extent.bounds.map(|bounds| bounds.area()));
    let count = |number: u128| if number < 10u128.pow(12) { grouped(number) } else { rounded(number as f64) };
    let rule = app.rule.name().map_or(app.rule.to_string(), String::from);
    let grid = app.topology.size().map(|size| format!("{size} ")).unwrap_or_default() + app.topology.name();
    let engine = match status.engine {
        EngineKind::Gpu | EngineKind::Cpu => format!("{}, {}", status.engine, status.kernel),
        other => other.to_string(),
    };
    let figure = |caption, value, width| Figure { caption, value, width };
    let figures = [
        figure("Generation", count(status.generation.into()), 112.0),
        figure("Population", count(status.extent.population.total), 112.0),
        figure("Frames/s", format!("{:.0}", app.meter.frames()), 62.0),
        figure("Cell updates/s", rounded(app.meter.generations() * cells.unwrap_or(0) as f64), 112.0),
        figure("Rule", format!("{rule}, {grid}"), 220.0),
        figure("Engine", engine, 180.0),
        figure("Adapter", app.adapter.clone(), 220.0),
    ];
    ui.spacing_mut().item_spacing = vec2(10.0, 4.0);
    // A narrow window takes two rows, so that no figure is hidden.
    let is_wide = ui.available_width() > figures.iter().map(|figure| figure.width + 10.0).sum();
    for row in figures.chunks(if is_wide { figures.len() } else { 4 }) {
        ui.horizontal(|ui| {
            for (nth, Figure { caption, value, width }) in (1..).zip(row) {
                let width = if nth == row.len() { ui.available_width() } else { *width };
                ui.vertical(|ui| {
                    ui.set_width(width.max(0.0));
                    ui.spacing_mut().item_spacing.y = 1.0;
                    ui.label(RichText::new(*caption).size(10.5).color(QUIET_TEXT));
                    ui.add(egui::Label::new(RichText::new(value).size(14.0)).truncate());
                });
            }
        });
    }
}

fn help(ui: &Ui) {
    egui::Area::new(egui::Id::unique("help")).anchor(Align2::RIGHT_TOP, [-12.0, 52.0]).show(ui, |ui| {
        Frame::popup(ui.style()).inner_margin(14).show(ui, |ui| {
            let keys = BINDINGS
                .iter()
                .filter(|binding| !binding.label.is_empty())
                .map(|binding| [binding.label, binding.meaning]);
            egui::Grid::new("keys").spacing([20.0, 2.0]).min_row_height(18.0).show(ui, |ui| {
                for [input, meaning] in MOUSE.into_iter().chain(keys) {
                    ui.label(RichText::new(input).color(ACCENT));
                    ui.label(meaning);
                    ui.end_row();
                }
            });
        });
    });
}
