//! Whole rows as the bytes of a message from one rank to another.

use serde::{Deserialize, Serialize};

use super::SlabError;
use crate::base::block_on;
use crate::cells::{Pattern, Rect};
use crate::engines::EngineError;
use crate::engines::cpu::Cpu;
use crate::engines::gpu::GpuEngine;
use crate::evolution::simulation::Simulation;

/// How the cells of a halo are laid out. Where all ranks have one kind of engine, its own layout spares both the sender
/// and the receiver a conversion. In every layout, no bytes at all are no cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Layout {
    Blocks,
    Texels,
    /// A packed pattern with its top row at 0, which any engine can take.
    Tiles,
}

const OWN_LAYOUT: &str = "a rim keeps the engine whose layout it chose";

impl Layout {
    /// A texel has two rows, so a GPU's layout needs halos that lie `on_even_rows`.
    pub fn of(rim: &mut Simulation, on_even_rows: bool) -> Self {
        if rim.raw_engine().downcast::<Cpu>().is_some() {
            Self::Blocks
        } else if on_even_rows && rim.raw_engine().downcast::<GpuEngine>().is_some() {
            Self::Texels
        } else {
            Self::Tiles
        }
    }

    pub fn read(self, from: &mut Simulation, area: Rect) -> Result<Vec<u8>, EngineError> {
        match self {
            Self::Blocks => Ok(from.raw_engine().downcast::<Cpu>().expect(OWN_LAYOUT).copy_rows(area).to_bytes()),
            Self::Texels => block_on(from.raw_engine().downcast::<GpuEngine>().expect(OWN_LAYOUT).read_rows(area)),
            Self::Tiles => Ok(from.region(area)?.translated(0, -area.y).packed()),
        }
    }

    /// Replaces the rows of `area`.
    pub fn write(self, to: &mut Simulation, area: Rect, bytes: &[u8]) -> Result<(), SlabError> {
        match self {
            _ if bytes.is_empty() => to.clear(area)?,
            Self::Blocks => {
                let cpu = to.raw_engine().downcast::<Cpu>().expect(OWN_LAYOUT);
                cpu.paste_rows(area, &cpu.rows_from_bytes(bytes, area.height).ok_or(SlabError::Garbled)?)?;
            }
            Self::Texels => {
                let gpu = to.raw_engine().downcast::<GpuEngine>().expect(OWN_LAYOUT);
                block_on(gpu.write_rows(area, bytes))?.then_some(()).ok_or(SlabError::Garbled)?;
            }
            Self::Tiles => {
                to.clear(area)?;
                to.draw(&Pattern::unpacked(bytes).ok_or(SlabError::Garbled)?.translated(0, area.y))?;
            }
        }
        Ok(())
    }
}
