//! The labels on the field. There may be thousands, so only those that have room are written out.

use egui::{FontId, Pos2, Rect, Ui, vec2};

use super::marks::middle_of;
use super::style;
use crate::documents::format::labels::Label;
use crate::graphics::render::Camera;

/// A label wraps at this width, and has this much around its text, in points.
const WIDEST: f32 = 220.0;
const PADDING: egui::Vec2 = vec2(5.0, 2.0);

/// A view has room for fewer than this. Any others in it are left as dots, without being measured.
const MOST_MEASURED: usize = 600;

/// Each label first gets room for its first line, in their order, and then for the rest. One with no room is a dot.
/// The one under the pointer is shown whole, above the others.
pub(in crate::programs::ui) fn show<'a>(ui: &Ui, labels: impl Iterator<Item = &'a Label>, camera: &Camera) {
    let (painter, view, ink) = (ui.painter(), ui.max_rect(), ui.visuals().text_color());
    let words = |text: &str| painter.layout(text.into(), FontId::proportional(12.0), ink, WIDEST);
    let room_for = |at: Pos2, text: &str| Rect::from_center_size(at, words(text).size() + 2.0 * PADDING);
    let shown = labels
        .filter(|it| !it.text.is_empty() && it.shows_at(camera.scale()))
        .map(|it| (middle_of(painter, camera, it.at), it));
    let in_view = Vec::from_iter(shown.filter(|&(at, _)| view.expand(WIDEST / 2.0).contains(at)));

    let mut tags = Vec::<(Rect, &str, &Label)>::new();
    for (nth, &(at, label)) in in_view.iter().enumerate() {
        let first_line = label.text.lines().next().unwrap_or("");
        let room = (nth < MOST_MEASURED).then(|| room_for(at, first_line));
        match room.filter(|room| !tags.iter().any(|(other, ..)| other.intersects(*room))) {
            Some(room) => tags.push((room, first_line, label)),
            None => _ = painter.circle_filled(at, 2.0, ui.visuals().warn_fg_color),
        }
    }
    for nth in 0..tags.len() {
        let (room, text, label) = tags[nth];
        let whole = Some(&label.text).filter(|whole| *whole != text).map(|whole| room_for(room.center(), whole));
        // It grows downward, so that its first line stays where it is.
        let whole = whole.map(|whole| whole.translate(vec2(0.0, room.top() - whole.top())));
        let is_free =
            |whole: &Rect| tags.iter().enumerate().all(|(index, it)| index == nth || !it.0.intersects(*whole));
        if let Some(whole) = whole.filter(is_free) {
            tags[nth] = (whole, &label.text, label);
        }
    }
    let paint = |room: Rect, text: &str, edge: egui::Stroke| {
        painter.rect(room, 4, ui.visuals().panel_fill.gamma_multiply(0.88), edge, egui::StrokeKind::Inside);
        painter.galley(room.min + PADDING, words(text), ink);
    };
    tags.iter().for_each(|&(room, text, _)| paint(room, text, ui.visuals().window_stroke));

    let Some(pointer) = ui.pointer_hover_pos().filter(|_| ui.ui_contains_pointer()) else { return };
    let dot = in_view.iter().copied().find(|(at, _)| at.distance(pointer) < 7.0);
    let tag = tags.iter().find(|(room, ..)| room.contains(pointer)).map(|&(room, _, label)| (room.center(), label));
    if let Some((at, label)) = dot.or(tag) {
        paint(room_for(at, &label.text), &label.text, (1.0, style::accent(ui)).into());
    }
}
