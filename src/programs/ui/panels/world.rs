//! The panel that changes the rule, the grid and the engine.

use egui::{ComboBox, DragValue, Ui};

use super::style::{self, complaint, heading};
use crate::cells::rule::{NAMED_RULES, RuleError, RuleFolders, WrittenRule};
use crate::cells::{Density, Rect, Size, Soup, Topology, World};
use crate::documents::format::Document;
use crate::engines::EngineKind;
use crate::evolution::simulation::Scene;
use crate::interaction::editor::{Setup, Status, Task};
use crate::programs::ui::contents::Contents;
use crate::programs::ui::intent::Intent;

/// Each kind of grid, as Golly writes it. Others can be typed after the rule.
const GRIDS: [&str; 6] = ["P0,0", "Tw,h", "Pw,h", "Kw*,h", "Cw,h", "Sw"];

/// What the panel shows, which may not have been applied yet.
pub(in crate::programs::ui) struct WorldForm {
    rule: String,
    pub rule_folders: RuleFolders,
    /// The text that was last looked up, and what came of it. A look-up may read and compile a file.
    found: Option<(String, Result<WrittenRule, RuleError>)>,
    /// One of [`GRIDS`], or the field's own if it is none of those.
    grid: String,
    /// On the plane, it is the size of a new soup.
    pub size: Size,
    engine: EngineKind,
    percent_alive: u8,
    seed: u64,
}

fn grid_of(template: &str, size: Size) -> Result<Topology, crate::TopologyError> {
    template.replace('w', &size.width.to_string()).replace('h', &size.height.to_string()).parse()
}

impl WorldForm {
    pub fn new(setup: Setup) -> Self {
        let mut form = Self {
            rule: String::new(),
            rule_folders: RuleFolders::default(),
            found: None,
            grid: String::new(),
            size: Size::square(512),
            engine: setup.engine,
            percent_alive: 50,
            seed: 1,
        };
        form.show(setup);
        form
    }

    pub fn show(&mut self, Setup { rule, topology, engine }: Setup) {
        (self.rule, self.engine, self.size) = (rule.to_string(), engine, topology.size().unwrap_or(self.size));
        self.rule_folders.remember(rule);
        self.found = None;
        let listed = GRIDS.into_iter().find(|template| grid_of(template, self.size) == Ok(topology));
        self.grid = listed.map_or(topology.to_string(), String::from);
    }

    /// A different soup each time.
    pub fn next_soup(&mut self, area: Rect) -> Soup {
        self.seed += 1;
        Soup::new(area, Density::new(f64::from(self.percent_alive) / 100.0).unwrap_or(Density::HALF), self.seed)
    }

    fn written_rule(&mut self) -> Result<WrittenRule, RuleError> {
        self.found.take_if(|(text, _)| *text != self.rule);
        self.found.get_or_insert_with(|| (self.rule.clone(), self.rule_folders.find(&self.rule))).1.clone()
    }

    fn setup(&mut self) -> anyhow::Result<Setup> {
        let WrittenRule { rule, topology, .. } = self.written_rule()?;
        let topology = topology.map_or_else(|| grid_of(&self.grid, self.size), Ok)?;
        Ok(Setup { rule, topology, engine: self.engine })
    }
}

/// `adapter` is the name of the GPU that draws.
pub(in crate::programs::ui) fn show(
    ui: &mut Ui,
    form: &mut WorldForm,
    status: &Status,
    adapter: &str,
) -> Option<Intent> {
    ui.spacing_mut().combo_width = ui.available_width() - 4.0;
    ui.spacing_mut().combo_height = 420f32.min(ui.content_rect().height() / 2.0);

    heading(ui, "Rule");
    let written = form.written_rule();
    let name = written.as_ref().ok().and_then(|written| written.rule.name());
    ComboBox::from_id_salt("rule").selected_text(name.unwrap_or("Your own")).show_ui(ui, |ui| {
        for named in
            NAMED_RULES.iter().filter(|it| it.notation.parse().ok().and_then(crate::Rule::name) == Some(it.name))
        {
            if ui.selectable_label(name == Some(named.name), named.name).clicked() {
                form.rule = named.notation.into();
            }
        }
    });
    let typed = ui.add(style::text_box(ui, &mut form.rule));
    let is_entered = style::is_entered(ui, &typed);
    written.as_ref().err().into_iter().for_each(|error| complaint(ui, error));

    heading(ui, "Edges and size");
    let name_of = |template: &str| grid_of(template, Size::square(8)).map_or("", Topology::name);
    ComboBox::from_id_salt("edges").selected_text(name_of(&form.grid)).show_ui(ui, |ui| {
        GRIDS
            .into_iter()
            .for_each(|template| _ = ui.selectable_value(&mut form.grid, template.into(), name_of(template)));
    });
    ui.horizontal(|ui| {
        ui.add(DragValue::new(&mut form.size.width).range(1..=2_000_000_000));
        ui.label("x");
        ui.add_enabled(form.grid != "Sw", DragValue::new(&mut form.size.height).range(1..=2_000_000_000));
        ui.weak(if form.grid == GRIDS[0] { "for a new soup" } else { "cells" });
    });

    heading(ui, "Engine");
    let setup = form.setup();
    let refusal = |engine: EngineKind| setup.as_ref().ok().and_then(|it| engine.supports(it.rule, it.topology).err());
    ComboBox::from_id_salt("engine").selected_text(form.engine.to_string()).show_ui(ui, |ui| {
        for &engine in EngineKind::ALL {
            let entry = egui::Button::selectable(form.engine == engine, engine.to_string());
            let reason = refusal(engine).map(|error| error.to_string()).unwrap_or_default();
            if ui.add_enabled(reason.is_empty(), entry).on_disabled_hover_text(reason).clicked() {
                form.engine = engine;
            }
        }
    });
    let kernel = matches!(status.engine, EngineKind::Gpu | EngineKind::Cpu).then(|| format!(" ({})", status.kernel));
    let in_use = format!("Stepped by {}{}, and drawn by {adapter}.", status.engine, kernel.unwrap_or_default());
    ui.label(egui::RichText::new(in_use).size(11.5).weak());
    refusal(form.engine).into_iter().for_each(|error| complaint(ui, error));
    setup.as_ref().err().filter(|_| written.is_ok()).into_iter().for_each(|error| complaint(ui, error));
    let setup = setup.as_ref().ok().copied().filter(|_| refusal(form.engine).is_none());

    ui.add_space(4.0);
    let change = setup.filter(|&setup| setup != status.setup);
    let is_clicked = style::main_button(ui, "Apply, keeping the cells", change.is_some()).clicked();
    let rebuild = change.filter(|_| is_clicked || is_entered).map(|setup| Task::Rebuild { setup, may_cut: false });

    heading(ui, "Soup");
    ui.spacing_mut().slider_width = ui.available_width() - 100.0;
    ui.add(egui::Slider::new(&mut form.percent_alive, 1..=100).suffix("% alive").trailing_fill(true));
    let is_clicked = ui.add_enabled(setup.is_some(), egui::Button::new("Start a new soup")).clicked();
    let Some(Setup { rule, topology, engine }) = setup.filter(|_| is_clicked) else { return rebuild.map(Intent::from) };
    let area = Rect::centred(topology.size().unwrap_or(form.size)).intersection(topology.area());
    let empty = Document::new(World::default().with_rule(rule).with_topology(topology));
    let mut contents = Contents::of(Scene::new(empty, area.map(|area| form.next_soup(area))));
    contents.start.engine = Some(engine);
    Some(Intent::Open(contents))
}
