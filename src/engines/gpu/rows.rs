//! Whole rows of a grid, copied from one field to another without leaving the card.

use wgpu::TextureUsages;

use super::field::Field;
use super::pipelines::{Pipelines, TEXEL_FORMAT};
use super::sheet::TEXEL_CELLS;
use super::stream::Stream;
use crate::cells::{Rect, Size};
use crate::device::GpuError;

/// A texture for each sheet that the rows crossed, with its cells, counted from the corner of the rows.
pub(crate) struct Rows(Vec<(Rect, wgpu::Texture)>);

impl Field {
    /// `None` if `area` starts or ends between the two rows of a texel.
    pub async fn rows_in(
        &self,
        pipelines: &Pipelines,
        stream: &mut Stream,
        area: Rect,
    ) -> Result<Option<Rows>, GpuError> {
        let (gpu, planes, top) = (&pipelines.gpu, pipelines.rule.bit_planes(), area.y - self.area.y);
        if top % 2 != 0 || !area.height.is_multiple_of(2) {
            return Ok(None);
        }
        let mut copies = Vec::new();
        for (sheet, part) in self.parts_of(area) {
            let texels = sheet.texels_of(part);
            let size = Size::new(texels.width as u32, texels.height as u32 * planes as u32);
            let usage = TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
            let copy = gpu.allocating(|| gpu.texture(size, TEXEL_FORMAT, usage)).await?;
            stream.copy_texels((&sheet.textures[0], texels), (&copy, Rect { x: 0, y: 0, ..texels }));
            copies.push((part.translated(0, -top), copy));
        }
        // The other field has a stream of its own, and its work must come after this in the queue.
        stream.flush();
        Ok(Some(Rows(copies)))
    }

    pub fn set_rows(&mut self, stream: &mut Stream, area: Rect, Rows(copies): &Rows) {
        self.disturb(stream);
        for (cells, copy) in copies {
            let cells = cells.translated(area.x, area.y);
            for (sheet, part) in self.parts_of(cells) {
                let texels = part.translated(self.area.x - cells.x, self.area.y - cells.y).in_blocks_of(TEXEL_CELLS);
                stream.copy_texels((copy, texels), (&sheet.textures[0], sheet.texels_of(part)));
            }
        }
    }
}
