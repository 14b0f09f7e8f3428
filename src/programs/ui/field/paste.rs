//! Cells that are in hand, until they are put down.

use anyhow::{Result, bail, ensure};

use crate::base::block_on;
use crate::cells::{Point, Rule, Symmetry, World};
use crate::engines::{EngineKind, Options};
use crate::interaction::editor::{Clip, one_step_on};

/// A paste is stepped between two frames, so it has to be small.
const LARGEST_STEPPED: u128 = 100_000;

pub(in crate::programs::ui) struct Floating {
    clip: Clip,
    /// The phases that it has been stepped from, the first first.
    earlier: Vec<Clip>,
    /// The cell of the clip that is held, and the cell of the field that it is over.
    grip: Point,
    pub over: Point,
}

impl Floating {
    pub fn new(clip: Clip, over: Point) -> Self {
        Self { grip: clip.area.centre(), clip, earlier: Vec::new(), over }
    }

    /// Where it would be put down.
    pub fn in_place(&self) -> Clip {
        self.clip.translated(-self.grip.x, -self.grip.y).translated(self.over.x, self.over.y)
    }

    /// How many times it has been stepped.
    pub fn phase(&self) -> usize {
        self.earlier.len()
    }

    pub fn transform(&mut self, symmetry: Symmetry) {
        self.earlier.iter_mut().chain([&mut self.clip]).for_each(|clip| *clip = clip.transformed(symmetry));
        self.grip = self.clip.area.centre();
    }

    pub fn nudge(&mut self, by: Point) {
        self.grip = self.grip.offset(-by.x, -by.y);
    }

    /// The rectangle grows with the cells, and the grip stays, so a ship is seen to move.
    pub fn step(&mut self, rule: Rule) -> Result<()> {
        let Clip { cells, area, labels } = &self.clip;
        ensure!(cells.population() <= LARGEST_STEPPED, "this paste is too large to step in hand; place it first");
        // Cells that came with no marks should not bring an envelope, which would cover the field's own cells.
        let rule = if cells.highest_state() == 1 { rule.plain() } else { rule };
        let world = World::new(cells.clone()).with_rule(rule);
        let cells = block_on(one_step_on(&world, &Options::default().engine(EngineKind::Cpu)))?;
        let Some(bounds) = cells.bounds() else { bail!("the paste dies in its next generation") };
        let next = Clip { cells, area: area.union(bounds), labels: labels.clone() };
        self.earlier.push(std::mem::replace(&mut self.clip, next));
        Ok(())
    }

    pub fn step_back(&mut self) {
        if let Some(clip) = self.earlier.pop() {
            self.clip = clip;
        }
    }
}
