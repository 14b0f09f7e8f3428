//! Whole rows, copied between two simulations that have the same options, rule and width.

use crate::base::block_on;
use crate::cells::{Pattern, Rect};
use crate::engines::EngineError;
use crate::engines::cpu::{self, Cpu};
use crate::engines::gpu::{self, GpuEngine};
use crate::evolution::simulation::Simulation;

pub(super) struct Rows {
    area: Rect,
    cells: Cells,
}

/// In the engine's own layout where it can copy that, which is much faster than a snapshot.
enum Cells {
    Cpu(cpu::Rows),
    Gpu(gpu::Rows),
    Tiles(Pattern),
}

impl Rows {
    /// `area` is as wide as the grid.
    pub fn copy(from: &mut Simulation, area: Rect) -> Result<Self, EngineError> {
        let cells = if let Some(cpu) = from.raw_engine().downcast::<Cpu>() {
            Cells::Cpu(cpu.copy_rows(area))
        } else if let Some(gpu) = from.raw_engine().downcast::<GpuEngine>()
            && let Some(rows) = block_on(gpu.copy_rows(area))?
        {
            Cells::Gpu(rows)
        } else {
            Cells::Tiles(from.region(area)?)
        };
        Ok(Self { area, cells })
    }

    /// Replaces the rows that are `shift` further down. That must move them an even number of rows from the grid's top.
    pub fn paste(&self, to: &mut Simulation, shift: i64) -> Result<(), EngineError> {
        const SAME_KIND: &str = "rows go between engines of one kind";
        let area = self.area.translated(0, shift);
        match &self.cells {
            Cells::Cpu(rows) => to.raw_engine().downcast::<Cpu>().expect(SAME_KIND).paste_rows(area, rows),
            Cells::Gpu(rows) => {
                block_on(to.raw_engine().downcast::<GpuEngine>().expect(SAME_KIND).paste_rows(area, rows))
            }
            Cells::Tiles(cells) => to.clear(area).and_then(|()| to.draw(&cells.translated(0, shift))),
        }
    }
}
