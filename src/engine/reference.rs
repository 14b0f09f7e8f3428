//! The game, one cell at a time. The other engines are tested against this one, so it has none of their tricks.

use std::collections::{HashMap, HashSet};

use async_trait::async_trait;

use super::{Edit, Engine, EngineError, EngineKind, KernelId, Setting, Watch};
use crate::geometry::{Point, Rect};
use crate::pattern::{Cell, Pattern, World};
use crate::rule::{Configuration, State, States};

/// The world one generation later.
pub(crate) fn step(world: &World) -> World {
    let World { rule, topology, generation, .. } = *world;
    let table = rule.table_at(generation);
    let cells: HashMap<Point, State> = world.pattern.cells().map(|cell| (cell.at, cell.state)).collect();
    let state_at = |at: Point| topology.cell_seen_at(at).and_then(|cell| cells.get(&cell)).copied().unwrap_or(0);
    let around = |at: Point| Rect::from(at).grown(1).points();

    let next_state = |at: Point| {
        let own = state_at(at);
        let lives = |is_alive: fn(State) -> bool| {
            table.get(Configuration::from_fn(|d| is_alive(state_at(at.offset(d.x, d.y)))))
        };
        match rule.states() {
            States::Two => lives(|state| state == 1).into(),
            States::Generations { .. } if own <= 1 && lives(|state| state == 1) => 1,
            States::Generations { last } if own == 0 || own == last => 0,
            States::Generations { .. } => own + 1,
            States::Immigration if !lives(|state| state != 0) => 0,
            States::Immigration if own != 0 => own,
            States::Immigration if around(at).filter(|&parent| state_at(parent) == 1).count() >= 2 => 1,
            States::Immigration => 2,
        }
    };

    // Only a cell next to a live one can be alive next.
    let candidates: HashSet<Point> =
        cells.keys().flat_map(|&at| around(at)).filter_map(|at| topology.cell_seen_at(at)).collect();
    let pattern = candidates.into_iter().map(|at| Cell { at, state: next_state(at) }).collect();
    World { pattern, rule, topology, generation: generation + 1 }
}

pub(super) struct Reference {
    setting: Setting,
    world: World,
}

impl Reference {
    pub fn new(setting: Setting) -> Self {
        Self { setting, world: World::default().with_rule(setting.rule).with_topology(setting.topology) }
    }

    fn check_room_for(&self, cells: u128) -> Result<(), EngineError> {
        self.setting.check_memory(self.kind(), cells.saturating_mul(200))
    }
}

#[async_trait(?Send)]
impl Engine for Reference {
    fn kind(&self) -> EngineKind {
        EngineKind::Reference
    }

    fn kernel(&self) -> KernelId {
        KernelId::CellByCell
    }

    fn generation(&self) -> u64 {
        self.world.generation
    }

    fn set_generation(&mut self, generation: u64) {
        self.world.generation = generation;
    }

    fn reset(&mut self, generation: u64) {
        self.world = World { generation, ..self.world.with_pattern(Pattern::default()) };
    }

    fn host_bytes(&self) -> u64 {
        self.world.pattern.bytes()
    }

    fn set_memory(&mut self, bytes: u64) {
        self.setting.memory = bytes;
    }

    async fn advance_to(&mut self, target: u64, watch: &mut Watch<'_>) -> Result<(), EngineError> {
        while self.world.generation < target && watch(self.world.generation).is_continue() {
            self.check_room_for(self.world.pattern.population())?;
            if self.world.pattern.bounds().is_some_and(|bounds| !Rect::EVERYTHING.encloses(bounds.grown(1))) {
                return Err(EngineError::EdgeOfPlane);
            }
            self.world = step(&self.world);
        }
        Ok(())
    }

    async fn apply(&mut self, edit: &Edit) -> Result<(), EngineError> {
        if let Edit::Soup(soup) = edit {
            self.check_room_for(soup.area().area() / 2)?;
        }
        self.world.pattern = edit.applied_to(&self.world.pattern, self.world.rule);
        Ok(())
    }

    async fn snapshot(&mut self, area: Rect) -> Result<Pattern, EngineError> {
        Ok(self.world.pattern.within(area))
    }
}
