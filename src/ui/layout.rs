//! One frame of the window: it gives each panel what that shows, and then does what they have asked for.

use egui::{Panel, ScrollArea, Ui};

use super::app::App;
use super::intent::Intent;
use super::jobs::JobKind;
use super::keys::Side;
use super::panels::{Controls, analysis, dialogs, duel, figures, library, overlay, style, toolbar, world};
use crate::editor::Command;

/// `adapter` is the name of the GPU that draws.
pub(super) fn show(ui: &mut Ui, app: &mut App, adapter: &str) {
    style::apply(ui, app.preferences.theme);
    let mut controls = Controls::new(|action| app.tab.can(action), |action| app.is_on(action));
    match &mut app.duel {
        Some(view) => controls.extend(duel::show(ui, view, &app.preferences.theme.palette())),
        None => show_tab(ui, &mut controls, app, adapter),
    }
    app.tab.message.take_if(|message| message.is_over());
    controls.extend(app.tab.message.as_ref().and_then(|message| overlay::message(ui, message)));

    let (name, first_generation) = (app.tab.name(), app.tab.playback.status.first_generation);
    let subject = dialogs::Subject { name: &name, first_generation, field: &app.tab.field };
    if let Some(answer) = app.dialog.as_mut().and_then(|dialog| dialogs::show(ui, dialog, &subject)) {
        app.answer(answer);
    }
    for intent in controls.into_intents() {
        // This frame was laid out before it. The editor's answer to a new view brings a frame of its own.
        if !matches!(intent, Intent::Send(Command::Look(_))) {
            ui.request_repaint();
        }
        app.apply(intent);
    }
}

fn show_tab(ui: &mut Ui, controls: &mut Controls, app: &mut App, adapter: &str) {
    let (jobs, name): (Vec<JobKind>, _) = (app.jobs().collect(), app.tab.name());
    Panel::top("controls").frame(style::bar(ui)).show(ui, |ui| toolbar::show(ui, controls, &app.tab.playback));
    Panel::bottom("figures").frame(style::bar(ui)).show(ui, |ui| figures::show(ui, &app.tab.playback, adapter));
    if let Some(side) = app.preferences.side {
        let (look, tab) = (app.look(), &mut app.tab);
        let subject = analysis::Subject {
            name: &name,
            notes: &tab.notes,
            playback: &tab.playback,
            has_selection: tab.field.selection.is_some(),
            is_inspecting: jobs.contains(&JobKind::Inspecting),
            inspection: tab.inspection.as_ref(),
        };
        let setup = tab.playback.status.setup;
        let panel = Panel::right("side").frame(style::bar(ui)).exact_size(300.0).resizable(false);
        panel.show(ui, |ui| match side {
            Side::Library => controls.extend(library::show(ui, &mut app.library, look)),
            Side::World => {
                controls.extend(ScrollArea::vertical().show(ui, |ui| world::show(ui, &mut tab.form, setup)).inner)
            }
            Side::Analysis => _ = ScrollArea::vertical().show(ui, |ui| analysis::show(ui, controls, &subject)),
        });
    }
    egui::CentralPanel::no_frame().show(ui, |ui| {
        controls.extend(app.tab.field.work(ui, &app.tab.playback.status, app.dialog.is_some()));
        overlay::show(ui, controls, &app.tab.field, &app.tab.playback, app.look(), &jobs);
    });
}
