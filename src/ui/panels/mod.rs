//! The frame around the field: controls above, figures below, and a panel at the side.

mod analysis;
mod dialogs;
mod duel;
mod figures;
mod help;
mod icons;
mod library;
mod overlay;
mod style;
mod world;

use egui::{Align, Button, Layout, Panel, Ui};

pub(super) use duel::DuelView;
pub(super) use world::WorldForm;

use super::app::App;
use super::keys::{Action, MENUS, Menu, Side};
use crate::editor::Pace;

/// The slider stops at about a million steps a frame; the keys go further.
const SLIDER_TOP: i32 = 20;

/// Below this width, the controls for time have a row of their own.
const ONE_ROW: f32 = 900.0;

pub(super) fn show(ui: &mut Ui, app: &mut App) {
    style::apply(ui, app.theme);
    if app.duel.is_some() {
        duel::show(ui, app);
    } else {
        Panel::top("controls").frame(style::bar(ui)).show(ui, |ui| controls(ui, app));
        Panel::bottom("figures").frame(style::bar(ui)).show(ui, |ui| figures::show(ui, app));
        if let Some(side) = app.side {
            let panel = Panel::right("side").frame(style::bar(ui)).exact_size(300.0).resizable(false);
            panel.show(ui, |ui| match side {
                Side::Library => library::show(ui, app),
                Side::World => _ = egui::ScrollArea::vertical().show(ui, |ui| world::show(ui, app)),
                Side::Analysis => _ = egui::ScrollArea::vertical().show(ui, |ui| analysis::show(ui, app)),
            });
        }
        egui::CentralPanel::no_frame().show(ui, |ui| {
            app.work_field(ui);
            overlay::show(ui, app);
        });
    }
    overlay::message(ui, app);
    dialogs::show(ui, app);
}

fn controls(ui: &mut Ui, app: &mut App) {
    let is_wide = ui.available_width() > ONE_ROW;
    ui.horizontal(|ui| {
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            ui.visuals_mut().widgets.inactive.weak_bg_fill = egui::Color32::TRANSPARENT;
            for menu in MENUS {
                ui.menu_button(menu.name, |ui| entries(ui, app, menu));
            }
        });
        if is_wide {
            ui.add_space(16.0);
            time(ui, app, 420.0);
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if is_wide {
                app.text_button(ui, "?", Action::Help);
            }
            for action in [Side::Analysis, Side::World, Side::Library].map(Action::Show) {
                app.text_button(ui, action.name(), action);
            }
        });
    });
    if !is_wide {
        ui.horizontal(|ui| time(ui, app, 150.0));
    }
}

fn entries(ui: &mut Ui, app: &mut App, menu: &Menu) {
    ui.set_min_width(230.0);
    ui.spacing_mut().item_spacing.y = 1.0;
    ui.spacing_mut().interact_size.y = 23.0;
    for (nth, group) in menu.groups.iter().enumerate() {
        if nth > 0 {
            ui.separator();
        }
        for binding in group.iter().filter(|binding| binding.action.exists_here()) {
            let (is_on, shortcut) = (app.is_on(binding.action), egui::RichText::new(binding.shortcut(ui)));
            let entry =
                Button::new(binding.name).right_text(if is_on { shortcut } else { shortcut.weak() }).selected(is_on);
            if ui.add_enabled(app.can(binding.action), entry).clicked() {
                app.perform(binding.action);
            }
        }
    }
}

/// The slider takes the width that is left after `reserved`.
fn time(ui: &mut Ui, app: &mut App, reserved: f32) {
    app.icon_button(ui, Action::Reset);
    app.icon_button(ui, Action::StepBack);
    app.run_button(ui);
    app.icon_button(ui, Action::NextGeneration);
    ui.add_space(10.0);
    ui.spacing_mut().slider_width = (ui.available_width() - reserved).clamp(40.0, 220.0);
    let mut power = app.pace.power().min(SLIDER_TOP);
    let slider =
        egui::Slider::new(&mut power, *Pace::POWERS.start()..=SLIDER_TOP).show_value(false).trailing_fill(true);
    if ui.add(slider).on_hover_text("Steps per frame (+ and -)").changed() {
        app.set_pace(Pace::from_power(power));
    }
    app.text_button(ui, &app.pace.to_string(), Action::TypePace);
}
