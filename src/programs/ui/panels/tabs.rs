//! The list of open patterns.

use egui::{Role, ScrollArea, Ui, WidgetInfo};

use super::buttons::Controls;
use super::style;
use crate::programs::ui::intent::Intent;
use crate::programs::ui::keys::Action;

const WIDEST: f32 = 200.0;

/// A tab's name, at most `width` wide, and the button that closes it.
pub(super) fn entry(
    ui: &mut Ui,
    controls: &mut Controls,
    (index, label): (usize, String),
    front: usize,
    width: f32,
) -> egui::Response {
    ui.spacing_mut().item_spacing.x = 1.0;
    let name = ui.scope(|ui| {
        ui.set_max_width(width);
        ui.add(style::button(ui, label.as_str()).selected(index == front).truncate())
    });
    let close = ui.add(style::button(ui, "×").selected(index == front));
    close.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Close {label}")));
    if close.clicked() || name.inner.middle_clicked() {
        controls.ask(Intent::CloseTab(index));
    } else if name.inner.clicked() {
        controls.ask(Intent::ShowTab(index));
    }
    name.inner | close
}

pub(in crate::programs::ui) fn strip(
    ui: &mut Ui,
    controls: &mut Controls,
    labels: impl Iterator<Item = String>,
    front: usize,
) {
    let id = egui::Id::unique("front tab");
    let is_new_in_front = ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or(id, front), front)) != front;
    ScrollArea::horizontal().show(ui, |ui| {
        ui.horizontal(|ui| {
            for (index, label) in labels.enumerate() {
                let response = ui.scope(|ui| entry(ui, controls, (index, label), front, WIDEST)).inner;
                if index == front && is_new_in_front {
                    response.scroll_to_me(None);
                }
            }
            controls.text_button(ui, "+", Action::NewTab);
        });
    });
}
