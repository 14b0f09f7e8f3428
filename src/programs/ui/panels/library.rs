//! The panel of patterns to open or to stamp: the built-in ones, Golly's, and the user's own.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use egui::{ComboBox, RichText, ScrollArea, Sense, Ui, Vec2};

use super::buttons::Controls;
use super::{marks, style};
use crate::base::{IS_WEB, printable, sort_by_key};
use crate::documents::library::LibraryPattern;
use crate::graphics::render::Look;
use crate::programs::ui::contents::Contents;
use crate::programs::ui::files::FileUse;
use crate::programs::ui::intent::{Intent, Reading};
use crate::programs::ui::shelf::{Entry, Shelf, matches};
use crate::programs::ui::thumbnail::Thumbnail;

const THUMBNAIL: f32 = 60.0;

static THUMBNAILS: LazyLock<Vec<Option<Thumbnail>>> =
    LazyLock::new(|| LibraryPattern::all().iter().map(|it| Thumbnail::of(&it.document().world)).collect());

enum Pick {
    Open,
    Stamp,
}

fn name_of(path: &Path) -> String {
    printable(&path.file_name().unwrap_or(path.as_os_str()).to_string_lossy())
}

/// `folders` are the user's. The thumbnails have the colours of `look`. Returns the files that are in view.
pub(in crate::programs::ui) fn show(
    ui: &mut Ui,
    controls: &mut Controls,
    shelf: &mut Shelf,
    folders: &[PathBuf],
    look: Look,
) -> Vec<PathBuf> {
    if !IS_WEB {
        ui.horizontal(|ui| sources(ui, controls, shelf, folders));
    }
    let hint = if shelf.root().is_some() { "Search by file name" } else { "Search by name, kind or finder" };
    let text_box = ui.add(style::text_box(ui, &mut shelf.search).hint_text(hint));
    let opens_first = style::is_entered(ui, &text_box) && !shelf.search.trim().is_empty();
    shelf.wants_focus &= !text_box.has_focus();
    if shelf.wants_focus {
        text_box.request_focus();
        ui.request_repaint();
    }
    let Some(root) = shelf.root().map(Path::to_owned) else {
        built_in(ui, controls, &shelf.search, opens_first, look);
        return Vec::new();
    };
    if let Some(above) = shelf.folder.parent().map(Path::to_owned) {
        let label = format!("‹  {}", printable(&shelf.folder.to_string_lossy()));
        if ui.add(egui::Button::new(label).truncate()).on_hover_text("Up to the folder above").clicked() {
            shelf.folder = above;
        }
    }
    shelf.list();
    if let Some([Entry::File(first), ..]) = shelf.entries().filter(|_| opens_first) {
        controls.ask(Intent::Read(root.join(first), Reading::Browse));
    }
    files(ui, controls, shelf, &root, look)
}

fn sources(ui: &mut Ui, controls: &mut Controls, shelf: &mut Shelf, folders: &[PathBuf]) {
    let of_golly = shelf.golly_folders.iter().map(|folder| (Some(folder.clone()), "Golly's patterns".into()));
    let own = folders.iter().map(|folder| (Some(folder.clone()), name_of(folder)));
    let sources: Vec<(Option<PathBuf>, String)> =
        [(None, "Built in".into())].into_iter().chain(of_golly).chain(own).collect();
    let chosen = shelf.root().map(Path::to_owned);
    let name = sources.iter().find(|(root, _)| *root == chosen).map_or("A folder", |(_, name)| name);
    let removable = chosen.clone().filter(|root| folders.contains(root));
    let width = ui.available_width() - if removable.is_some() { 80.0 } else { 0.0 };
    ComboBox::from_id_salt("source").width(width).truncate().selected_text(name).show_ui(ui, |ui| {
        for (root, name) in &sources {
            let place = root.as_ref().map_or("Part of gpulife".into(), |root| printable(&root.to_string_lossy()));
            if ui.selectable_label(*root == chosen, name).on_hover_text(place).clicked() {
                shelf.choose(root.clone());
            }
        }
        controls
            .extend(ui.selectable_label(false, "Add a folder…").clicked().then_some(Intent::Choose(FileUse::Browse)));
    });
    if let Some(folder) = removable {
        controls
            .intent_button(ui, "Forget", || Intent::ForgetFolder(folder))
            .on_hover_text("Its files stay as they are");
    }
}

fn built_in(ui: &mut Ui, controls: &mut Controls, search: &str, opens_first: bool, look: Look) {
    let is_match = |LibraryPattern { name, kind, discoverer, description, .. }: &LibraryPattern| {
        matches(search, &format!("{name} {kind} {discoverer} {description}"))
    };
    let mut found: Vec<_> = LibraryPattern::all().iter().zip(&*THUMBNAILS).filter(|(it, _)| is_match(it)).collect();
    sort_by_key(&mut found, |(it, _)| (!it.name.eq_ignore_ascii_case(search.trim()), !matches(search, it.name)));
    match found.first() {
        Some((first, _)) if opens_first => controls.ask(Intent::Open(Contents::of_document(first.document()))),
        Some(_) => {}
        None => _ = ui.weak("No pattern matches."),
    }
    ScrollArea::vertical().id_salt(search).auto_shrink(false).show(ui, |ui| {
        for (pattern, thumbnail) in found {
            let words = |ui: &mut Ui| {
                let credit = format!("{}, by {}", pattern.kind, pattern.discoverer);
                ui.label(RichText::new(pattern.name).size(14.5)).on_hover_text(credit);
                ui.label(RichText::new(pattern.description).size(11.5).weak());
            };
            controls.extend(row(ui, thumbnail.as_ref(), look, words).map(|pick| match pick {
                Pick::Open => Intent::Open(Contents::of_document(pattern.document())),
                Pick::Stamp => Intent::Stamp(pattern.document().world),
            }));
            ui.add_space(2.0);
        }
    });
}

fn files(ui: &mut Ui, controls: &mut Controls, shelf: &mut Shelf, root: &Path, look: Look) -> Vec<PathBuf> {
    let Some(entries) = shelf.entries().filter(|entries| !entries.is_empty()) else {
        ui.weak(if shelf.entries().is_some() { "No pattern files were found." } else { "Reading the folder…" });
        return Vec::new();
    };
    let (mut in_view, mut entered, mut folders) = (Vec::new(), None, 0);
    let height = THUMBNAIL.max(ui.spacing().interact_size.y + 22.0);
    ScrollArea::vertical().id_salt((root, &shelf.folder, &shelf.search)).auto_shrink(false).show(ui, |ui| {
        while let Some(Entry::Folder(path)) = entries.get(folders) {
            let button = egui::Button::new(name_of(path)).right_text("›").truncate();
            if ui.add(button.min_size(egui::vec2(ui.available_width(), 0.0))).clicked() {
                entered = Some(path.clone());
            }
            folders += 1;
        }
        // A folder may have many thousands of files, so only those in view are laid out.
        let (paths, pitch) = (&entries[folders..], height + ui.spacing().item_spacing.y);
        let first = (((ui.clip_rect().top() - ui.cursor().top()) / pitch) as usize).min(paths.len());
        let last = paths.len().min(first + (ui.clip_rect().height() / pitch) as usize + 2);
        ui.add_space(first as f32 * pitch);
        for entry in &paths[first..last] {
            let Entry::File(path) = entry else { continue };
            let words = |ui: &mut Ui| _ = ui.add(egui::Label::new(RichText::new(name_of(path)).size(14.5)).truncate());
            let shown = ui.push_id(path, |ui| {
                ui.set_min_height(height);
                row(ui, shelf.thumbnail(path), look, words)
            });
            controls.extend(shown.inner.map(|pick| match pick {
                Pick::Open => Intent::Read(root.join(path), Reading::Browse),
                Pick::Stamp => Intent::Read(root.join(path), Reading::Stamp),
            }));
            in_view.push(path.clone());
        }
        ui.add_space((paths.len() - last) as f32 * pitch);
    });
    if let Some(folder) = entered {
        shelf.folder = folder;
        ui.request_repaint();
    }
    in_view
}

/// A pattern's picture, some `words`, and what can be done with it.
fn row(ui: &mut Ui, thumbnail: Option<&Thumbnail>, look: Look, words: impl FnOnce(&mut Ui)) -> Option<Pick> {
    let is_for_fingers = style::is_for_fingers(ui);
    let choice = |ui: &mut Ui, label: &str| if is_for_fingers { ui.button(label) } else { ui.link(label) };
    let shown = ui.horizontal_top(|ui| {
        let (place, picture) = ui.allocate_exact_size(Vec2::splat(THUMBNAIL), Sense::CLICK);
        marks::thumbnail(ui, place, thumbnail, look);
        let is_picked = picture.on_hover_cursor(egui::CursorIcon::PointingHand).clicked();
        let picks = ui.vertical(|ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            if !is_for_fingers {
                ui.spacing_mut().interact_size.y = 18.0;
            }
            words(ui);
            ui.horizontal(|ui| {
                let is_opened = choice(ui, "Open").clicked();
                let is_stamped = choice(ui, "Stamp").on_hover_text("Place it on this field").clicked() || is_picked;
                is_opened.then_some(Pick::Open).or(is_stamped.then_some(Pick::Stamp))
            })
        });
        picks.inner.inner
    });
    shown.inner
}
