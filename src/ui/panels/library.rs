//! The panel of built-in patterns.

use std::sync::LazyLock;

use egui::{RichText, Sense, Ui, Vec2};

use super::overlay::paint_cells;
use super::style;
use crate::format::Document;
use crate::library::LibraryPattern;
use crate::render::{Camera, Look, Vector};
use crate::simulation::Scene;
use crate::ui::intent::Intent;

const THUMBNAIL: f32 = 60.0;

static DOCUMENTS: LazyLock<Vec<Document>> =
    LazyLock::new(|| LibraryPattern::all().iter().map(|it| it.document()).collect());

/// The panel's search box.
#[derive(Default)]
pub(in crate::ui) struct LibrarySearch {
    text: String,
    pub wants_focus: bool,
}

/// The thumbnails have the colours of `look`.
pub(in crate::ui) fn show(ui: &mut Ui, search: &mut LibrarySearch, look: Look) -> Option<Intent> {
    let text_box = egui::TextEdit::singleline(&mut search.text).hint_text("Search by name, kind or finder");
    let text_box = ui.add(text_box.desired_width(f32::INFINITY).margin(5));
    search.wants_focus &= !text_box.has_focus();
    if search.wants_focus {
        text_box.request_focus();
        ui.request_repaint();
    }
    let (wanted, mut intent) = (search.text.to_lowercase(), None);
    let matches = |LibraryPattern { name, kind, discoverer, description, .. }: &LibraryPattern| {
        let text = format!("{name} {kind} {discoverer} {description}").to_lowercase();
        wanted.split_whitespace().all(|word| text.contains(word))
    };
    let mut found: Vec<_> = LibraryPattern::all().iter().zip(&*DOCUMENTS).filter(|(it, _)| matches(it)).collect();
    found.sort_by_key(|(pattern, _)| !pattern.name.contains(wanted.trim()));
    if found.is_empty() {
        ui.weak("No pattern matches.");
    }
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        for (pattern, document) in found {
            ui.horizontal_top(|ui| {
                let is_picked = thumbnail(ui, document, look);
                ui.vertical(|ui| {
                    ui.spacing_mut().item_spacing.y = 2.0;
                    ui.spacing_mut().interact_size.y = 18.0;
                    ui.label(RichText::new(pattern.name).size(14.5));
                    ui.label(RichText::new(pattern.description).size(11.5).weak());
                    ui.horizontal(|ui| {
                        if ui
                            .link("Open")
                            .on_hover_text(format!("{}, by {}", pattern.kind, pattern.discoverer))
                            .clicked()
                        {
                            intent = Some(Intent::Open(Scene::new(document.clone(), None).into()));
                        }
                        if ui.link("Stamp").on_hover_text("Place it on this field").clicked() || is_picked {
                            intent = Some(Intent::Stamp(document.world.clone()));
                        }
                    });
                });
            });
            ui.add_space(2.0);
        }
    });
    intent
}

/// Returns whether it was clicked.
fn thumbnail(ui: &mut Ui, document: &Document, look: Look) -> bool {
    let (area, response) = ui.allocate_exact_size(Vec2::splat(THUMBNAIL), Sense::CLICK);
    let world = &document.world;
    if let Some(bounds) = world.pattern.bounds().filter(|_| ui.is_rect_visible(area)) {
        let in_pixels = |Vec2 { x, y }| Vector::new(x.into(), y.into()) * ui.pixels_per_point().into();
        let mut camera = Camera::new(world.rule, 1.0);
        camera.frame(in_pixels(area.min.to_vec2()), in_pixels(area.size()));
        camera.fit(bounds.grown(if bounds.width.max(bounds.height) < 6 { 2 } else { 0 }));
        ui.painter().rect_filled(area, 5, style::colour(look.palette.dead));
        paint_cells(ui.painter(), &world.pattern, Look { camera, rule: world.rule, ..look }, 1.0);
    }
    response.on_hover_cursor(egui::CursorIcon::PointingHand).clicked()
}
