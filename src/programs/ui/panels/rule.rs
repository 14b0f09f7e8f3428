//! The rule editor: a small picture of each transition of an isotropic rule, to switch on and off.

use egui::{Align2, FontId, RichText, Sense, Ui, Vec2, vec2};

use super::buttons::Controls;
use super::style::{self, heading};
use crate::cells::rule::Neighbourhood;
use crate::cells::{Configuration, Isotropic, Point, Rect, Transition};
use crate::interaction::editor::Status;
use crate::programs::ui::intent::Intent;
use crate::programs::ui::keys::Action;

/// For a mouse, the thirteen pictures of four neighbours fit on one line of a panel this wide.
pub(in crate::programs::ui) const WIDTH: f32 = 410.0;
const SIDE_FOR_MOUSE: f32 = 21.0;
const SIDE_FOR_FINGERS: f32 = 39.0;
const LETTER_HEIGHT: f32 = 11.0;

pub(in crate::programs::ui) fn show(ui: &mut Ui, controls: &mut Controls, status: &Status) {
    let text = status.setup.rule.to_string();
    // One line, however long, keeps the pictures still as the rule grows.
    style::copyable(ui, egui::Label::new(RichText::new(&text).size(14.0)).truncate(), &text);
    ui.horizontal(|ui| {
        controls.text_button(ui, "Random rule", Action::RandomRule);
        controls.text_button(ui, "One transition away", Action::NearbyRule);
    });
    let Some(rule) = Isotropic::of(status.setup.rule) else {
        ui.weak("This rule is not isotropic, so it has no transitions to switch. The World panel takes any rule.");
        return;
    };
    let examples = rule.examples();
    ui.spacing_mut().item_spacing = vec2(6.0, 3.0);
    ui.spacing_mut().interact_size.y = ui.spacing().interact_size.y.max(SIDE_FOR_MOUSE + LETTER_HEIGHT);
    for half in examples.chunk_by(|(one, _), (other, _)| one.is_survival == other.is_survival) {
        heading(ui, if half[0].0.is_survival { "Survival" } else { "Birth" });
        // The two lowest counts share a line, and so do the two highest, so that it all fits on a small screen.
        let last = half[half.len() - 1].0.count();
        let line_of = |transition: &Transition| transition.count().clamp(1, last - 1);
        for line in half.chunk_by(|(one, _), (other, _)| line_of(one) == line_of(other)) {
            ui.horizontal_wrapped(|ui| {
                for of_count in line.chunk_by(|(one, _), (other, _)| one.count() == other.count()) {
                    let all = Vec::from_iter(of_count.iter().map(|&(transition, _)| transition));
                    controls.extend(count_button(ui, &rule, &all).then_some(Intent::Toggle(all)));
                    for &(transition, cells) in of_count {
                        controls
                            .extend(picture(ui, &rule, transition, cells).then(|| Intent::Toggle(vec![transition])));
                    }
                    ui.add_space(8.0);
                }
            });
        }
    }
    ui.add_space(6.0);
    ui.weak(if status.is_untouched_soup {
        "The soup starts again at each change."
    } else {
        "A change keeps the cells."
    });
}

fn side(ui: &Ui) -> f32 {
    if style::is_for_fingers(ui) { SIDE_FOR_FINGERS } else { SIDE_FOR_MOUSE }
}

/// Returns its place, and whether it was clicked.
fn switch(ui: &mut Ui, width: f32, name: &str, is_on: bool) -> (egui::Rect, bool) {
    let (place, response) = ui.allocate_exact_size(vec2(width, side(ui) + LETTER_HEIGHT), Sense::CLICK);
    response.widget_info(|| egui::WidgetInfo::selected(egui::Role::Button, true, is_on, name));
    if response.hovered() {
        ui.painter().rect_filled(place.expand(1.0), 3, ui.visuals().widgets.hovered.bg_fill);
    }
    (place, response.on_hover_cursor(egui::CursorIcon::PointingHand).on_hover_text(name).clicked())
}

fn count_button(ui: &mut Ui, rule: &Isotropic, all: &[Transition]) -> bool {
    let (count, has_any) = (all[0].count(), all.iter().any(|&transition| rule.has(transition)));
    let name = format!("All of {}{count}", if all[0].is_survival { 'S' } else { 'B' });
    let (place, is_clicked) = switch(ui, side(ui) - 6.0, &name, has_any);
    let ink = if has_any { style::accent(ui) } else { ui.visuals().weak_text_color() };
    ui.painter().text(
        place.center_top() + vec2(0.0, side(ui) / 2.0),
        Align2::CENTER_CENTER,
        count,
        FontId::proportional(14.0),
        ink,
    );
    is_clicked
}

fn picture(ui: &mut Ui, rule: &Isotropic, transition: Transition, cells: Configuration) -> bool {
    let (is_on, side) = (rule.has(transition), side(ui));
    let (place, is_clicked) = switch(ui, side, &transition.to_string(), is_on);
    let (visuals, pitch) = (ui.visuals(), side / 3.0);
    let (alive, dead) = match is_on {
        true => (style::accent(ui), visuals.selection.bg_fill.gamma_multiply(0.7)),
        false => (visuals.weak_text_color().gamma_multiply(0.75), visuals.widgets.inactive.bg_fill),
    };
    let is_seen = |&at: &Point| at == Point::ORIGIN || rule.neighbourhood.cells().is_alive(at);
    for at in Rect::from(Point::ORIGIN).grown(1).points().filter(is_seen) {
        // On hexagons, each row is half a cell further left than the one above.
        let is_hexagonal = rule.neighbourhood == Neighbourhood::Hexagonal;
        let across = at.x as f32 - if is_hexagonal { at.y as f32 / 2.0 } else { 0.0 };
        let middle = place.min + (vec2(across, at.y as f32) + Vec2::splat(1.5)) * pitch - Vec2::splat(0.5);
        let (square, rounding) =
            (egui::Rect::from_center_size(middle, Vec2::splat(pitch - 1.0)), if is_hexagonal { pitch } else { 0.0 });
        ui.painter().rect_filled(square, rounding, if cells.is_alive(at) { alive } else { dead });
    }
    let (letter, ink) =
        (String::from_iter(transition.letter()), if is_on { visuals.text_color() } else { visuals.weak_text_color() });
    ui.painter().text(place.center_bottom(), Align2::CENTER_BOTTOM, letter, FontId::proportional(10.5), ink);
    is_clicked
}
