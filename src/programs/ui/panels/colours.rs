//! The panel for what the colours show, the theme, and the colour of each state.

use egui::{Button, Ui, vec2};

use super::buttons::Controls;
use super::colour_picker;
use super::states::name_of;
use super::style::{self, colour, heading};
use crate::cells::State;
use crate::graphics::render::{Colouring, Look, Theme};
use crate::programs::ui::intent::Intent;
use crate::programs::ui::keys::Action;

fn meaning(colouring: Colouring) -> &'static str {
    match colouring {
        Colouring::Plain => "Each state has its colour. From afar, brightness is density.",
        Colouring::Age => "Newborn cells are hot, and cool as they grow old.",
        Colouring::Activity => "What changes burns, and what has settled is calm.",
        Colouring::Trails => "Cells leave a fading track where they have been.",
    }
}

/// With the place for a picture of this `width` at its right end.
fn wide_button(ui: &mut Ui, label: &str, is_on: bool, width: f32) -> (egui::Response, egui::Rect) {
    let size = vec2(ui.available_width(), ui.spacing().interact_size.y + 4.0);
    let response = ui.add(Button::new(label).right_text("").selected(is_on).truncate().min_size(size));
    let inside = response.rect.shrink(4.0);
    (response, inside.with_min_x(inside.right() - width))
}

/// A theme's name, beside a few of its colours on its own background.
fn theme_button(ui: &mut Ui, controls: &mut Controls, theme: Theme) {
    let (action, palette) = (Action::Theme(theme), theme.palette());
    let (response, strip) = wide_button(ui, action.name(), controls.is_on(action), 112.0);
    ui.painter().rect_filled(strip, 4, colour(palette.dead));
    for (nth, swatch) in (0u8..).zip(palette.swatches()) {
        let centre = strip.left_center() + vec2(14.0 + 14.0 * f32::from(nth), 0.0);
        ui.painter().rect_filled(egui::Rect::from_center_size(centre, vec2(12.0, 12.0)), 2, colour(swatch));
    }
    controls.extend(response.clicked().then_some(Intent::Perform(action)));
}

/// `has_picked` is whether any state has a colour of the user's own.
pub(in crate::programs::ui) fn show(ui: &mut Ui, controls: &mut Controls, look: &Look, has_picked: bool) {
    heading(ui, "Colouring");
    ui.horizontal_wrapped(|ui| {
        Colouring::ALL
            .map(Action::Colour)
            .into_iter()
            .for_each(|action| controls.text_button(ui, action.name(), action));
    });
    ui.weak(meaning(look.colouring));
    heading(ui, "Theme");
    Theme::ALL.into_iter().for_each(|theme| theme_button(ui, controls, theme));
    heading(ui, "States");
    let (rule, palette) = (look.rule, look.palette.under(look.rule));
    let id = egui::Id::unique("state being coloured");
    let open = ui.data(|data| data.get_temp::<Option<State>>(id)).flatten();
    for state in 0..=rule.last_state() {
        let (own, is_open) = (colour(palette.of_state(state, rule.last_state())), open == Some(state));
        let (response, swatch) = wide_button(ui, &name_of(rule, state), is_open, 40.0);
        ui.painter().rect(swatch, 4, own, ui.visuals().window_stroke, egui::StrokeKind::Inside);
        if response.clicked() {
            ui.data_mut(|data| data.insert_temp(id, Some(state).filter(|_| !is_open)));
        } else if is_open {
            controls.extend(colour_picker::show(ui, own).map(|picked| Intent::Recolour(state, picked)));
        }
    }
    if ui.add_enabled(has_picked, style::button(ui, "Use the theme's colours")).clicked() {
        controls.ask(Intent::ForgetColours);
    }
}
