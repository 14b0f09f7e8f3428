//! The panel for what the colours show, the theme, and the colour of each state.

use egui::{Button, Ui, vec2};

use super::buttons::Controls;
use super::states::name_of;
use super::style::{self, colour, heading};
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

/// A theme's name, beside a few of its colours on its own background.
fn theme_button(ui: &mut Ui, controls: &mut Controls, theme: Theme) {
    let (action, height) = (Action::Theme(theme), ui.spacing().interact_size.y + 4.0);
    let button = Button::new(action.name()).right_text("").selected(controls.is_on(action));
    let response = ui.add(button.min_size(vec2(ui.available_width(), height)));
    let (palette, place) = (theme.palette(), response.rect.shrink(4.0));
    let strip = place.with_min_x(place.right() - 112.0);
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
    for state in 0..=rule.last_state() {
        ui.horizontal(|ui| {
            let mut picked = palette.of_state(state, rule.last_state()).0;
            let response = ui.color_edit_button_srgb(&mut picked);
            controls.extend(response.changed().then_some(Intent::Recolour(state, picked)));
            response.labelled_by(ui.label(name_of(rule, state)).id);
        });
    }
    if ui.add_enabled(has_picked, style::button(ui, "Use the theme's colours")).clicked() {
        controls.ask(Intent::ForgetColours);
    }
}
