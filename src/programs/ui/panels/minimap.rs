//! The small picture of the whole pattern, with the view marked on it. The renderer draws its cells, under this.

use egui::{Align2, Sense, Stroke, StrokeKind, Ui, Vec2, vec2};

use super::buttons::Controls;
use super::style::Arrangement;
use crate::cells::Rect;
use crate::graphics::render::{Camera, Vector};
use crate::programs::ui::intent::Intent;

/// Its longer side in points, on a desk and on a phone, and how much shorter the other can be.
const SIDE: f32 = 168.0;
const SIDE_ON_A_PHONE: f32 = 88.0;
const NARROWEST: f32 = 0.35;

/// It appears once the pattern is this many times as wide or as high as the view, and goes when that fits again.
const LARGER_THAN_VIEW: f64 = 1.2;

/// The minimap's camera, if `pattern` is too large for `view`. It stays as it was `before` for as long as that will do.
pub(in crate::programs::ui) fn camera(ui: &Ui, view: &Camera, pattern: Rect, before: Option<Camera>) -> Option<Camera> {
    let extent = view.tiling.extent_of(pattern);
    let overflow = view.scale() * (extent.x / view.size().x).max(extent.y / view.size().y);
    if overflow <= if before.is_some() { 1.0 } else { LARGER_THAN_VIEW } {
        return None;
    }
    // On a desk it is above the zoom bar. A phone has its bars at the bottom.
    let (side, corner, inset) = match Arrangement::of(ui) {
        Arrangement::Desk => {
            (SIDE.min((0.32 * ui.max_rect().height()).round()), Align2::RIGHT_BOTTOM, vec2(-11.0, -57.0))
        }
        _ => (SIDE_ON_A_PHONE, Align2::RIGHT_TOP, vec2(-6.0, 6.0)),
    };
    let share = |own: f64| ((own / extent.x.max(extent.y)) as f32 * 8.0).ceil().max(8.0 * NARROWEST) / 8.0;
    let size = vec2(share(extent.x), share(extent.y)) * side;
    let place = corner.anchor_size(corner.pos_in_rect(&ui.max_rect()) + inset, size);
    let in_pixels = |Vec2 { x, y }| (Vector::new(x.into(), y.into()) * ui.pixels_per_point().into()).map(f64::round);
    let mut camera = before.unwrap_or(*view);
    camera.tiling = view.tiling;
    camera.frame(in_pixels(place.min.to_vec2()), in_pixels(place.size()));
    let fitting = (camera.size().x / extent.x).min(camera.size().y / extent.y);
    if before.is_none() || camera.scale() < 0.5 * fitting || !camera.viewport().area.encloses(pattern) {
        // A pattern that has outgrown it once will go on growing.
        camera.set_scale(fitting * if before.is_some() { 0.8 } else { 1.0 });
        camera.centre_on(pattern);
    }
    Some(camera).filter(|_| ui.max_rect().contains_rect(place))
}

pub(in crate::programs::ui) fn show(ui: &Ui, controls: &mut Controls, minimap: &Camera, view: &Camera) {
    let in_points = |Vector { x, y }| vec2(x as f32, y as f32) / ui.pixels_per_point();
    let place = egui::Rect::from_min_size(in_points(minimap.corner()).to_pos2(), in_points(minimap.size()));
    let area = egui::Area::new(egui::Id::unique("minimap")).fixed_pos(place.min).constrain(false).fade_in(false);
    area.show(ui, |ui| {
        let response =
            ui.allocate_rect(place, Sense::CLICK | Sense::DRAG).on_hover_cursor(egui::CursorIcon::PointingHand);
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, "Map of the whole pattern"));
        if let Some(at) =
            response.interact_pointer_pos().filter(|_| response.clicked() || response.drag_delta() != Vec2::ZERO)
        {
            let at = place.clamp(at).to_vec2() * ui.pixels_per_point();
            let cell = minimap.cell_at(Vector::new(at.x.into(), at.y.into()));
            controls.ask(Intent::CentreOn { cell, is_drag: response.dragged() });
        }
        let (middle, size) = (minimap.pixel_at_middle_of(view), view.size() * (minimap.scale() / view.scale()));
        // A view that is far from the pattern shows at the edge, on the side where it is.
        let in_view = egui::Rect::from_center_size(
            place.clamp(in_points(middle).to_pos2()),
            in_points(size).max(Vec2::splat(6.0)),
        );
        let (visuals, painter) = (ui.visuals(), ui.painter().with_clip_rect(place));
        // A veil over the rest keeps a burning soup from drawing the eye, and makes the view easy to find.
        let beside = [place.with_max_x(in_view.left()), place.with_min_x(in_view.right())];
        let column = egui::Rect::from_x_y_ranges(in_view.x_range(), place.y_range());
        for part in beside.into_iter().chain([column.with_max_y(in_view.top()), column.with_min_y(in_view.bottom())]) {
            let shape = egui::epaint::RectShape::filled(part, 0, visuals.extreme_bg_color.gamma_multiply(0.5));
            painter.add(shape.with_round_to_pixels(true));
        }
        painter.rect_stroke(in_view.expand(1.0), 0, Stroke::new(3.0, visuals.extreme_bg_color), StrokeKind::Outside);
        painter.rect_stroke(in_view, 0, Stroke::new(1.5, visuals.text_color()), StrokeKind::Outside);
        let mut painter = ui.painter().clone();
        painter.set_clip_rect(place.expand(4.0));
        painter.rect_stroke(place, 0, Stroke::new(3.0, visuals.panel_fill), StrokeKind::Outside);
        painter.rect_stroke(
            place.expand(2.0),
            3,
            (1.0, visuals.weak_text_color().gamma_multiply(0.6)),
            StrokeKind::Outside,
        );
    });
}
