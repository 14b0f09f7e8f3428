//! The panel of a soup search: its settings, its progress, and a gallery of what it has found.

use std::mem::discriminant;
use std::time::Duration;

use egui::{Align2, ComboBox, FontId, RichText, ScrollArea, Sense, Ui, Vec2, vec2};

use super::buttons::Controls;
use super::style::{self, complaint, heading};
use super::{marks, objects};
use crate::base::numbers::{counted, grouped, parse_count, rounded};
use crate::base::printable;
use crate::exploration::search::{Find, ObjectKind};
use crate::graphics::render::Look;
use crate::programs::ui::contents::Contents;
use crate::programs::ui::files::FileUse;
use crate::programs::ui::gallery::{self, Gallery};
use crate::programs::ui::intent::Intent;
use crate::programs::ui::keys::Action;
use crate::{Findings, Rule, SoupSymmetry, World, common_name};

const MIN_TILE: f32 = 80.0;
/// Around a picture, for its period.
const MARGIN: f32 = 9.0;
const LINE: f32 = 17.0;
const FRAME: Duration = Duration::from_millis(160);

/// A new search has the rule of `look`, and the pictures have its colours.
pub(in crate::programs::ui) fn show(ui: &mut Ui, controls: &mut Controls, gallery: &mut Gallery, look: Look) {
    gallery.recall();
    let shown = ScrollArea::vertical().id_salt("search").auto_shrink(false).show(ui, |ui| {
        if gallery.rate().is_none() {
            form(ui, controls, gallery, look.rule.plain());
        }
        progress(ui, controls, gallery);
        let findings = gallery.findings()?;
        let mut tiles = Tiles { controls, gallery, findings, look, undrawn: None };
        // A heading for each period would leave most rows with one picture.
        for kinds in findings.by_kind().chunk_by(|(one, _), (other, _)| discriminant(one) == discriminant(other)) {
            match kinds[0].0 {
                ObjectKind::Spaceship(_) => heading(ui, "Spaceships"),
                ObjectKind::Oscillator(_) => heading(ui, "Oscillators"),
                kind => heading(ui, &kind.to_string()),
            }
            tiles.grid(ui, &kinds.iter().flat_map(|(_, finds)| finds.iter().copied()).collect::<Vec<_>>());
        }
        let undrawn = tiles.undrawn;
        longest_lived(ui, controls, findings);
        undrawn
    });
    // One a frame, so that scrolling stays smooth.
    if let Some((code, world)) = shown.inner {
        gallery.draw(code, &world);
        ui.request_repaint();
    }
}

fn form(ui: &mut Ui, controls: &mut Controls, gallery: &mut Gallery, rule: Rule) {
    heading(ui, &format!("New search in {}", rule.name().map_or(rule.to_string(), String::from)));
    let form = &mut gallery.form;
    egui::Grid::new("search").num_columns(2).show(ui, |ui| {
        ui.weak("Root").on_hover_text("A soup's id is this text and its number, as in apgsearch");
        ui.add(style::text_box(ui, &mut form.root));
        ui.end_row();
        ui.weak("Symmetry");
        ComboBox::from_id_salt("symmetry")
            .width(ui.available_width())
            .selected_text(form.symmetry.to_string())
            .show_ui(ui, |ui| {
                SoupSymmetry::all().for_each(|it| _ = ui.selectable_value(&mut form.symmetry, it, it.to_string()));
            });
        ui.end_row();
        ui.weak("Soups");
        ui.add(style::text_box(ui, &mut form.soups));
        ui.end_row();
    });
    let soups = parse_count(&form.soups).inspect_err(|error| complaint(ui, error));
    ui.horizontal(|ui| {
        let start = style::main_button(ui, "Start", soups.is_ok());
        if start.on_hover_text("It takes the place of the last search").clicked() {
            gallery.start(rule, soups.unwrap_or(0));
        }
        controls.text_button(ui, "Open a result…", Action::Open);
    });
}

fn progress(ui: &mut Ui, controls: &mut Controls, gallery: &mut Gallery) {
    let Some(&Findings { rule, symmetry, soups, planned, ref root, seed, .. }) = gallery.findings() else { return };
    heading(ui, "Findings");
    let source = root.as_deref().map_or(format!("seed {seed}"), printable);
    ui.add(egui::Label::new(RichText::new(format!("{rule}, {symmetry}, {source}")).weak()).truncate());
    let done = if soups < planned { format!("{} of ", grouped(soups)) } else { String::new() };
    ui.label(done + &counted(planned.into(), "soup"));
    let rate = gallery.rate();
    if rate.is_some() {
        ui.add(egui::ProgressBar::new(soups as f32 / planned as f32).desired_height(4.0).fill(style::accent(ui)));
    }
    ui.horizontal(|ui| {
        match rate {
            Some(_) if ui.add(style::button(ui, "Pause")).clicked() => gallery.stop(),
            None if soups < planned && ui.add(style::button(ui, "Go on")).clicked() => gallery.resume(),
            _ => {}
        }
        controls.intent_button(ui, "Save…", || Intent::Choose(FileUse::SaveFindings));
        rate.into_iter().for_each(|rate| _ = ui.weak(format!("{} a second", rounded(rate.round()))));
    });
    gallery.problem.iter().for_each(|problem| complaint(ui, problem));
}

fn open_soup(findings: &Findings, soup: u64) -> Intent {
    Intent::Open(gallery::as_a_soup(gallery::soup_of(findings, soup)))
}

fn longest_lived(ui: &mut Ui, controls: &mut Controls, findings: &Findings) {
    let unfinished = findings.unfinished.iter().filter_map(|(kind, &count)| {
        Some((format!("{}: the first of {}", printable(kind), grouped(count)), *findings.first_seen.get(kind)?))
    });
    let lifespans = findings.longest_lived.iter().map(|it| (counted(it.generations.into(), "generation"), it.soup));
    for (nth, (label, soup)) in lifespans.chain(unfinished).enumerate() {
        if nth == 0 {
            heading(ui, "Longest-lived soups");
        }
        controls.extend(ui.link(label).clicked().then(|| open_soup(findings, soup)));
    }
}

struct Tiles<'a> {
    controls: &'a mut Controls,
    gallery: &'a Gallery,
    findings: &'a Findings,
    look: Look,
    /// An object that is in view and has no picture yet.
    undrawn: Option<(String, World)>,
}

impl Tiles<'_> {
    fn grid(&mut self, ui: &mut Ui, finds: &[Find]) {
        let (gap, width) = (ui.spacing().item_spacing.x, ui.available_width());
        let columns = ((width + gap) / (MIN_TILE + gap)).floor().max(1.0);
        let side = ((width + gap) / columns - gap).floor();
        let link_height = if style::is_for_fingers(ui) { ui.spacing().interact_size.y } else { LINE };
        for row in finds.chunks(columns as usize) {
            let (_, area) = ui.allocate_space(vec2(width, side + LINE + link_height + 4.0));
            // There may be thousands.
            for (column, &find) in row.iter().enumerate().filter(|_| ui.is_rect_visible(area)) {
                let corner = area.min + vec2(column as f32 * (side + gap), 0.0);
                self.tile(ui, egui::Rect::from_min_size(corner, Vec2::splat(side)), link_height, find);
            }
        }
    }

    fn tile(&mut self, ui: &Ui, place: egui::Rect, link_height: f32, find: Find) {
        let (findings, film) = (self.findings, self.gallery.film(find.code));
        if film.is_none() && self.undrawn.is_none() {
            self.undrawn = Some((find.code.into(), gallery::object_of(findings, find).unwrap_or_default().world));
        }
        let (film, time) = (film.unwrap_or_default(), Duration::from_secs_f64(ui.input(|input| input.time)));
        let frame = (time.as_millis() / FRAME.as_millis()) as usize;
        marks::thumbnail(ui, place, None, self.look);
        marks::thumbnail(ui, place.shrink(MARGIN), film.get(frame % film.len().max(1)), self.look);
        if film.len() > 1 {
            ui.request_repaint_after((FRAME * (frame as u32 + 1)).saturating_sub(time) + FRAME / 8);
        }

        let (code, kind) = (printable(find.code), ObjectKind::of(find.code));
        let name = common_name(find.code, findings.rule).unwrap_or(&code);
        let line = |top: f32, height: f32| {
            egui::Rect::from_min_size(place.left_bottom() + vec2(0.0, top), vec2(place.width(), height))
        };
        let (upper, lower, font) = (line(2.0, LINE), line(2.0 + LINE, link_height), FontId::proportional(11.5));
        let mut title = egui::text::LayoutJob::simple_singleline(name.into(), font.clone(), ui.visuals().text_color());
        title.wrap = egui::text::TextWrapping::truncate_at_width(place.width());
        ui.painter().galley(upper.min, ui.painter().layout_job(title), ui.visuals().text_color());
        let count = if find.count < 100_000 { grouped(find.count) } else { format!("{:.1e}", find.count) };
        let quiet = ui.visuals().weak_text_color();
        let count = ui.painter().text(lower.left_top(), Align2::LEFT_TOP, format!("×{count}"), font.clone(), quiet);
        if let ObjectKind::Spaceship(period) | ObjectKind::Oscillator(period) = kind {
            ui.painter().text(
                place.min + vec2(4.0, 1.0),
                Align2::LEFT_TOP,
                format!("p{period}"),
                FontId::proportional(10.5),
                quiet,
            );
        }

        let button = |area: egui::Rect, label: &str, hint: &str| {
            let response = ui.interact(area, ui.scope_id().with(label).with(find.code), Sense::CLICK);
            response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, label));
            response.on_hover_cursor(egui::CursorIcon::PointingHand).on_hover_text(hint)
        };
        let opens = if kind == ObjectKind::Grower { "its soup" } else { "it" };
        let picture =
            button(place.union(upper), name, &format!("{code}\nClick to open {opens}, and right-click for more."));
        objects::offer_menu(&picture, find.code, name, findings.rule);
        if picture.clicked() {
            self.controls
                .extend(gallery::object_of(findings, find).map(|object| Intent::Open(Contents::of_document(object))));
        }
        if let Some(samples) = findings.samples.get(find.code) {
            let words = if samples.len() == 1 { "soup" } else { "soups" };
            ui.painter().text(count.right_top() + vec2(5.0, 0.0), Align2::LEFT_TOP, words, font, style::accent(ui));
            let link = button(lower, &format!("The soups of {name}"), "See where and when it forms");
            let mut chosen = samples.first().copied().filter(|_| samples.len() == 1 && link.clicked());
            if samples.len() > 1 {
                egui::Popup::menu(&link).show(|ui| {
                    chosen = samples.iter().copied().filter(|soup| ui.button(format!("Soup {soup}")).clicked()).last();
                });
            }
            let open = |soup| Intent::OpenSample(gallery::soup_of(findings, soup).into(), find.code.into());
            self.controls.extend(chosen.map(open));
        }
    }
}
