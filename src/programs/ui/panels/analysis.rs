//! The panel about the pattern: its population, its fate and its own notes.

use egui::{RichText, Ui};

use super::buttons::Controls;
use super::style::{self, heading};
use super::{objects, plot};
use crate::base::printable;
use crate::exploration::analysis::catagolue_pages;
use crate::graphics::render::Look;
use crate::programs::ui::intent::Intent;
use crate::programs::ui::keys::Action;
use crate::programs::ui::playback::Playback;
use crate::programs::ui::study::{Inspection, MAX_KINDS};

/// Comments are laid out in parts of this many lines, and only while in view, since a file may have many thousands.
const LINES_IN_PART: usize = 50;

/// The pattern that the panel is about.
pub(in crate::programs::ui) struct Subject<'a> {
    pub name: &'a str,
    pub playback: &'a Playback,
    pub has_selection: bool,
    pub is_inspecting: bool,
    pub inspection: Option<&'a Inspection>,
    /// Thumbnails have its colours.
    pub look: Look,
}

pub(in crate::programs::ui) fn show(ui: &mut Ui, controls: &mut Controls, subject: &Subject) {
    let &Subject { name, playback, has_selection, is_inspecting, inspection, look } = subject;
    heading(ui, "Population");
    plot::show(ui, &playback.populations, playback.status.start.generation);

    heading(ui, "Fate and census");
    ui.horizontal_wrapped(|ui| {
        if is_inspecting {
            ui.weak("Running it to its end…");
            controls.text_button(ui, "Cancel", Action::Stop);
        } else {
            let cells = if has_selection { "selection" } else { "field" };
            if ui.button(format!("Analyse the {cells}")).clicked() {
                controls.ask(Intent::Perform(Action::Analyse));
            }
            controls.text_button(ui, "Stop at the end", Action::StopAtFate);
        }
    });
    if let Some(inspection) = inspection {
        style::copyable(ui, egui::Label::new(&inspection.fate.sentence), &inspection.fate.sentence);
        for (name, value) in &inspection.details {
            // The census has the link.
            if name != "Catagolue" {
                let text = egui::Label::new(RichText::new(format!("{name}: {value}")).weak());
                style::copyable(ui, if name == "apgcode" { text.truncate() } else { text }, value);
            }
        }
        let page_of = catagolue_pages(look.rule);
        for (index, kind) in inspection.objects.iter().enumerate().take(MAX_KINDS) {
            controls.extend(objects::row(ui, kind, page_of(&kind.code), look).then_some(Intent::Find(index)));
        }
        if inspection.objects.len() > MAX_KINDS {
            ui.weak("`gpulife census` lists the rest.");
        }
        controls.text_button(ui, "Copy all this", Action::CopyAnalysis);
    }

    heading(ui, "About");
    let notes = playback.status.notes.document();
    ui.label(RichText::new(name).size(15.0));
    notes.name.iter().filter(|own| *own != name).for_each(|own| _ = ui.label(printable(own)));
    notes.author.iter().for_each(|author| _ = ui.weak(printable(author)));
    controls.text_button(ui, "Change…", Action::Describe);
    comments(ui, &notes.comments);
}

fn comments(ui: &mut Ui, text: &str) {
    ui.spacing_mut().item_spacing.y = 0.0;
    let (lines, line_height) = (text.lines().collect::<Vec<_>>(), ui.text_style_height(&egui::TextStyle::Body));
    for (nth, part) in lines.chunks(LINES_IN_PART).enumerate() {
        // Lines wrap, so a part's height is only a guess until it has been seen.
        let id = egui::Id::unique(("comments", text.len(), nth));
        let height = ui.data(|data| data.get_temp(id)).unwrap_or(part.len() as f32 * line_height);
        if ui.is_rect_visible(egui::Rect::from_min_size(ui.cursor().min, egui::vec2(1.0, height))) {
            let part: Vec<_> = part.iter().map(|line| printable(line)).collect();
            let height = ui.add(egui::Label::new(part.join("\n")).selectable(true)).rect.height();
            ui.data_mut(|data| data.insert_temp(id, height));
        } else {
            ui.add_space(height);
        }
    }
}
