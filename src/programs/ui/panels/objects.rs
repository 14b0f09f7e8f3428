//! Kinds of object, as a census lists them.

use egui::{Label, Response, RichText, Sense, Ui, UiBuilder, Vec2, vec2};

use super::{marks, style};
use crate::base::grouped;
use crate::cells::Rule;
use crate::exploration::analysis::catagolue_page;
use crate::graphics::render::Look;
use crate::programs::ui::study::Kind;

const THUMBNAIL: f32 = 44.0;
const SMALL_THUMBNAIL: f32 = 26.0;

/// What a right click on an object offers.
pub(super) fn offer_menu(response: &Response, code: &str, name: &str, rule: Rule) {
    response.context_menu(|ui| {
        style::copy_button(ui, "Copy its apgcode", code);
        if name != code {
            style::copy_button(ui, "Copy its name", name);
        }
        if let Some(page) = catagolue_page(code, rule) {
            style::copy_button(ui, "Copy its address on Catagolue", &page);
            ui.button("Open it on Catagolue").clicked().then(|| ui.open_url(egui::OpenUrl::new_tab(page)));
        }
    });
}

fn count_and_name(kind: &Kind) -> String {
    format!("{} × {}", grouped(kind.count), kind.name)
}

pub(super) fn brief(ui: &mut Ui, kind: &Kind, look: Look) {
    ui.horizontal(|ui| {
        let (_, picture) = ui.allocate_space(Vec2::splat(SMALL_THUMBNAIL));
        marks::thumbnail(ui, picture, kind.thumbnail.as_ref(), look);
        let response = ui.add(Label::new(count_and_name(kind)).truncate().sense(Sense::CLICK));
        offer_menu(&response, &kind.code, &kind.name, look.rule);
    });
}

/// A whole line, with a link to any `page`. Returns whether the rest of it was clicked.
pub(super) fn row(ui: &mut Ui, kind: &Kind, page: Option<String>, look: Look) -> bool {
    let label = count_and_name(kind);
    let (row, response) = ui.allocate_exact_size(vec2(ui.available_width(), THUMBNAIL), Sense::CLICK);
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, &label));
    if response.hovered() {
        ui.painter().rect_filled(row, 5, ui.visuals().widgets.inactive.bg_fill);
    }
    let (picture, words) = row.split_left_right_at_x(row.left() + THUMBNAIL);
    marks::thumbnail(ui, picture, kind.thumbnail.as_ref(), look);
    let start = words.left_center() + vec2(10.0, if page.is_some() { -8.0 } else { 0.0 });
    let font = egui::FontId::proportional(14.0);
    ui.painter_at(words).text(start, egui::Align2::LEFT_CENTER, label, font, ui.visuals().text_color());
    if let Some(page) = page {
        let mut below = ui.new_child(UiBuilder::new().max_rect(words.with_min_x(start.x).with_min_y(start.y + 10.0)));
        below.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
        let text = RichText::new(if kind.name == kind.code { "Catagolue" } else { &kind.code }).size(11.0);
        let link = below.hyperlink_to(text, page).on_hover_text("Its page on Catagolue");
        offer_menu(&link, &kind.code, &kind.name, look.rule);
    }
    offer_menu(&response, &kind.code, &kind.name, look.rule);
    let hint = format!("{}\nClick to find it on the field, and again for the next.", kind.name);
    response.on_hover_cursor(egui::CursorIcon::PointingHand).on_hover_text(hint).clicked()
}
