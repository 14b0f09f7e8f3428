//! The note at the edge of the field: the fate once it has come, or the outcome of what is in hand.

use egui::{Align2, Frame, Label, RichText, Ui, vec2};

use super::objects;
use super::style::{self, Arrangement};
use crate::base::counted;
use crate::graphics::render::Look;
use crate::programs::ui::study::Prospect;

const MOST_KINDS: usize = 5;

/// As a layer of its own, it keeps clicks from the cells that it hides.
fn card(ui: &Ui, contents: impl FnOnce(&mut Ui)) {
    let field = ui.max_rect();
    let (corner, taken, inset) = match Arrangement::of(ui) {
        Arrangement::Desk if field.width() > 760.0 => (Align2::LEFT_BOTTOM, 480.0, vec2(10.0, -13.0)),
        Arrangement::Desk => (Align2::LEFT_BOTTOM, 44.0, vec2(10.0, -75.0)),
        _ => (Align2::LEFT_TOP, 36.0, vec2(6.0, 6.0)),
    };
    let area = egui::Area::new(egui::Id::unique("caption")).pivot(corner).constrain(false).fade_in(false);
    area.fixed_pos(corner.pos_in_rect(&field) + inset).show(ui, |ui| {
        let frame = Frame::new().fill(ui.visuals().widgets.inactive.bg_fill).corner_radius(8);
        frame.inner_margin(egui::Margin::symmetric(12, 7)).show(ui, |ui| {
            ui.set_max_width(field.width() - taken);
            ui.spacing_mut().item_spacing.y = 3.0;
            contents(ui);
        });
    });
}

fn sentence(ui: &mut Ui, text: &str) {
    style::copyable(ui, Label::new(RichText::new(text).size(14.0)).wrap(), text);
}

pub(in crate::programs::ui) fn fate(ui: &Ui, text: &str) {
    card(ui, |ui| sentence(ui, text));
}

/// One that is not `current` stays, dimmed, until the next comes, so that the card does not blink at each nudge.
pub(in crate::programs::ui) fn outcome(ui: &Ui, prospect: Option<&Prospect>, is_current: bool, look: Look) {
    card(ui, |ui| {
        ui.label(RichText::new(if is_current { "OUTCOME" } else { "WORKING OUT THE OUTCOME…" }).size(10.5).weak());
        let Some(Prospect { sentence: text, objects }) = prospect else { return };
        ui.multiply_opacity(if is_current { 1.0 } else { 0.35 });
        sentence(ui, text);
        let most = if Arrangement::of(ui) == Arrangement::Desk { MOST_KINDS } else { 2 };
        objects.iter().take(most).for_each(|kind| objects::brief(ui, kind, look));
        if objects.len() > most {
            ui.weak(format!("and {}", counted((objects.len() - most) as u128, "other kind")));
        }
    });
}
