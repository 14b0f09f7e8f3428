//! The button that chooses the state to draw in.

use egui::{Button, Color32, RichText, Ui, vec2};

use super::style::colour;
use crate::cells::{Rule, State};
use crate::graphics::render::Look;

/// States with no names are shown in rows of this many.
const ACROSS: State = 16;

/// Such as `alive`, `3: wire` or `state 7`.
pub(super) fn name_of(rule: Rule, state: State) -> String {
    match rule.state_name(state) {
        Some(name) => format!("{state}: {name}"),
        None if rule.last_state() == 1 => ["dead", "alive"][usize::from(state.min(1))].into(),
        None => format!("state {state}"),
    }
}

fn swatch(ui: &Ui, state: State, Look { rule, palette, .. }: Look) -> Button<'static> {
    let fill = colour(palette.under(rule).of_state(state, rule.last_state()));
    let ink = if fill.intensity() > 0.5 { Color32::BLACK } else { Color32::WHITE };
    Button::new(RichText::new(state.to_string()).color(ink))
        .fill(fill)
        .min_size(vec2(ui.spacing().interact_size.y.max(28.0), ui.spacing().interact_size.y))
}

/// Returns the state that has just been chosen.
pub(super) fn picker(ui: &mut Ui, drawn: State, look: Look) -> Option<State> {
    let (states, mut chosen) = (1..=look.rule.last_state(), None);
    let has_names = states.clone().any(|state| look.rule.state_name(state).is_some());
    let hint =
        look.rule.state_name(drawn).map_or("The state to draw".into(), |name| format!("The state to draw: {name}"));
    let response = ui.add(swatch(ui, drawn, look)).on_hover_text(hint);
    let list = |ui: &mut Ui| {
        let across = if super::style::is_for_fingers(ui) { ACROSS / 3 } else { ACROSS };
        for state in states {
            let mut is_clicked = ui.add(swatch(ui, state, look)).clicked();
            if has_names {
                is_clicked |= ui.selectable_label(state == drawn, look.rule.state_name(state).unwrap_or("")).clicked();
            }
            chosen = chosen.or(is_clicked.then_some(state));
            if has_names || state % across == 0 {
                ui.end_row();
            }
        }
    };
    egui::Popup::menu(&response).show(|ui| {
        let grid = egui::Grid::new("states").min_col_width(0.0).spacing([3.0, 3.0]);
        egui::ScrollArea::vertical()
            .max_height(420f32.min(ui.content_rect().height() - 80.0))
            .show(ui, |ui| grid.show(ui, list));
    });
    chosen
}
