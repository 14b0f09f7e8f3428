//! The labels on the field. There may be thousands, so only those that have room are written out.

use std::sync::Arc;

use egui::emath::Rot2;
use egui::epaint::TextShape;
use egui::{FontId, Galley, Pos2, Rect, Shape, Stroke, Ui, Vec2, vec2};

use super::marks::middle_of;
use super::style;
use crate::documents::format::labels::Label;
use crate::graphics::render::Camera;

/// A label wraps at this width, and has this much around its text, in points.
const WIDEST: f32 = 220.0;
const PADDING: Vec2 = vec2(5.0, 2.0);

/// With less than this for each label in view, in square points, their text would hide the cells. All are then dots.
const LEAST_ROOM: f32 = 9000.0;

/// Some of a label's text, in its box on the screen.
struct Tag<'a> {
    label: &'a Label,
    words: Arc<Galley>,
    middle: Pos2,
    turn: Rot2,
}

impl<'a> Tag<'a> {
    fn new(ui: &Ui, label: &'a Label, text: &str, middle: Pos2) -> Self {
        let words = ui.painter().layout(text.into(), FontId::proportional(12.0), ui.visuals().text_color(), WIDEST);
        Self { label, words, middle, turn: Rot2::from_angle(label.angle.to_radians()) }
    }

    fn size(&self) -> Vec2 {
        self.words.size() + 2.0 * PADDING
    }

    /// Whether it touches a box of this size that is turned as it is.
    fn touches(&self, middle: Pos2, size: Vec2) -> bool {
        let (gap, reach) = ((self.turn.inverse() * (middle - self.middle)).abs(), (self.size() + size) / 2.0);
        gap.x < reach.x && gap.y < reach.y
    }

    fn paint(&self, ui: &Ui, edge: Stroke) {
        let place = |offset: Pos2| self.middle + self.turn * offset.to_vec2();
        let room = Rect::from_center_size(Pos2::ZERO, self.size());
        let corners = [room.left_top(), room.right_top(), room.right_bottom(), room.left_bottom()].map(place);
        ui.painter().add(Shape::convex_polygon(corners.into(), ui.visuals().panel_fill.gamma_multiply(0.8), edge));
        let text = TextShape::new(place(room.min + PADDING), self.words.clone(), ui.visuals().text_color());
        ui.painter().add(text.with_angle(self.turn.angle()));
    }
}

/// Each label first gets room for its first line, in their order, and then for the rest. One with no room is a dot.
/// The one under the pointer is shown whole, above the others.
pub(in crate::programs::ui) fn show<'a>(ui: &Ui, labels: impl Iterator<Item = &'a Label>, camera: &Camera) {
    let (painter, view) = (ui.painter(), ui.max_rect().expand(WIDEST / 2.0));
    let shown = labels.filter(|label| !label.text.is_empty() && label.shows_at(camera.scale()));
    let placed = shown.map(|label| (middle_of(painter, camera, label.at), label));
    let in_view = Vec::from_iter(placed.filter(|&(at, _)| view.contains(at)));

    let (mut tags, has_room) = (Vec::<Tag>::new(), in_view.len() as f32 * LEAST_ROOM < view.area());
    for &(at, label) in &in_view {
        let tag = has_room.then(|| Tag::new(ui, label, label.text.lines().next().unwrap_or(""), at));
        match tag.filter(|tag| !tags.iter().any(|other| other.touches(tag.middle, tag.size()))) {
            Some(tag) => tags.push(tag),
            None => _ = painter.circle_filled(at, 2.0, ui.visuals().warn_fg_color),
        }
    }
    for nth in 0..tags.len() {
        let whole = Tag::new(ui, tags[nth].label, &tags[nth].label.text, tags[nth].middle);
        if tags.iter().enumerate().all(|(index, other)| index == nth || !other.touches(whole.middle, whole.size())) {
            tags[nth] = whole;
        }
    }
    tags.iter().for_each(|tag| tag.paint(ui, ui.visuals().window_stroke));

    let Some(pointer) = ui.pointer_hover_pos().filter(|_| ui.ui_contains_pointer()) else { return };
    let dot = in_view.iter().copied().find(|(at, _)| at.distance(pointer) < 7.0);
    let tag = tags.iter().find(|tag| tag.touches(pointer, Vec2::ZERO)).map(|tag| (tag.middle, tag.label));
    if let Some((at, label)) = dot.or(tag) {
        Tag::new(ui, label, &label.text, at).paint(ui, Stroke::new(1.0, style::accent(ui)));
    }
}
