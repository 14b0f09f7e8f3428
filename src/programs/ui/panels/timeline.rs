//! The bar on which the user drags back and forth through the run.

use egui::{Align, Layout, Rect, Sense, Ui, WidgetInfo, pos2, vec2};

use super::buttons::Controls;
use super::figures::count;
use super::style;
use crate::interaction::editor::{Command, Moment, Status, Throttle, Travel};
use crate::programs::ui::intent::Intent;
use crate::programs::ui::keys::Action;
use crate::programs::ui::playback::Playback;

/// The width of the generation at its end, and the radius of the handle.
const LABEL_WIDTH: f32 = 84.0;
const HANDLE: f32 = 6.0;

/// The timeline, and the switches for the speeds that change by themselves.
pub(in crate::programs::ui) fn show(ui: &mut Ui, controls: &mut Controls, playback: &Playback) {
    if !style::is_for_fingers(ui) {
        (ui.spacing_mut().interact_size.y, ui.spacing_mut().button_padding.y) = (20.0, 1.0);
    }
    let size = vec2(ui.available_width(), ui.spacing().interact_size.y);
    ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
        controls.text_button(ui, "Hyper", Action::Throttle(Throttle::Hyperspeed));
        controls.text_button(ui, "Smooth", Action::Throttle(Throttle::Smooth));
        track(ui, controls, playback);
    });
}

/// It takes all the width that is left.
pub(in crate::programs::ui) fn track(ui: &mut Ui, controls: &mut Controls, playback: &Playback) {
    let Status { start: Moment { generation: first, .. }, last_generation: last, ref edited_at, ref seek, now, .. } =
        playback.status;
    let (size, span) = (vec2(ui.available_width(), ui.spacing().interact_size.y), last - first);
    let (place, response) =
        ui.allocate_exact_size(size, if span > 0 { Sense::CLICK | Sense::DRAG } else { Sense::hover() });
    response.widget_info(|| WidgetInfo::slider(span > 0, now.generation as f64, "Timeline"));
    let (left, right, y) = (place.left() + HANDLE, place.right() - LABEL_WIDTH, place.center().y);
    let x_of = |generation: u64| {
        left + (right - left) * (generation.saturating_sub(first) as f32 / span.max(1) as f32).min(1.0)
    };
    let generation_at =
        |x: f32| first + ((f64::from((x - left) / (right - left)) * span as f64).round() as u64).min(span);

    // The last generation that this drag has asked for. Another is asked for once the editor has heard of that one.
    let (asked, held) = (ui.data(|data| data.get_temp::<u64>(response.id)), response.interact_pointer_pos());
    let wanted = held.map(|at| generation_at(at.x));
    let has_ended = !response.is_pointer_button_down_on();
    if let Some(generation) =
        wanted.filter(|&it| asked != Some(it) && (playback.is_caught_up || has_ended || asked.is_none()))
    {
        controls.ask(Intent::Send(Command::Travel(Travel::Scrub { generation, begins: asked.is_none() })));
        ui.data_mut(|data| data.insert_temp(response.id, generation));
    }
    if has_ended {
        ui.data_mut(|data| data.remove::<u64>(response.id));
    }

    let (painter, visuals) = (ui.painter(), ui.visuals());
    let line = |to: f32| Rect::from_min_max(pos2(left, y - 2.0), pos2(to, y + 2.0));
    let ink = if span > 0 { style::accent(ui) } else { visuals.widgets.inactive.bg_fill };
    painter.rect_filled(line(right), 2, visuals.widgets.inactive.bg_fill);
    painter.rect_filled(line(x_of(now.generation)), 2, ink.gamma_multiply(0.6));
    for &generation in edited_at.iter().filter(|&&generation| generation > first) {
        painter.vline(x_of(generation), y - 6.0..=y + 6.0, (1.5, visuals.weak_text_color()));
    }
    let going_to = wanted.or(seek.as_ref().map(|seek| seek.end)).unwrap_or(now.generation);
    painter.circle_filled(pos2(x_of(going_to), y), HANDLE, ink);
    let font = egui::FontId::proportional(11.5);
    painter.text(
        pos2(right + 12.0, y),
        egui::Align2::LEFT_CENTER,
        count(last.into(), 9),
        font,
        visuals.weak_text_color(),
    );
    if let Some(at) = response.hover_pos().filter(|_| span > 0) {
        response.on_hover_text_at_pointer(format!("Generation {}", crate::base::grouped(generation_at(at.x))));
    }
}
