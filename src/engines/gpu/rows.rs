//! Whole rows of a grid, copied from one field to another as texels: on the card, or through the host as bytes.

use wgpu::TextureUsages;

use super::field::Field;
use super::pipelines::{Pipelines, TEXEL_FORMAT};
use super::sheet::{Sheet, TEXEL_CELLS};
use super::stream::Stream;
use crate::cells::{Rect, Size};
use crate::device::GpuError;

/// A texture for each sheet that the rows crossed, with its cells, counted from the corner of the rows.
pub(crate) struct Rows(Vec<(Rect, wgpu::Texture)>);

const TEXEL_BYTES: usize = 16;

fn stride_of(area: Rect) -> usize {
    TEXEL_BYTES * area.width.div_ceil(64) as usize
}

fn bytes_in(area: Rect, planes: usize) -> usize {
    stride_of(area) * planes * area.height as usize / 2
}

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

    /// Where the texels of a sheet's `part` of `area` are in its texture, and where the first of them is among the bytes
    /// of `area`. Those have each row of texels, and each plane of that, right across the field.
    fn placed(&self, planes: usize, area: Rect, sheet: &Sheet, part: Rect) -> (Rect, usize) {
        let (texels, row) = (sheet.texels_of(part), (part.y + self.area.y - area.y) as usize / 2 * planes);
        let texels = Rect { y: texels.y * planes as i64, height: texels.height * planes as u64, ..texels };
        (texels, row * stride_of(area) + TEXEL_BYTES * (part.x as usize / 64))
    }

    /// `area` starts and ends between rows of texels.
    pub async fn read_rows(&self, planes: usize, stream: &mut Stream, area: Rect) -> Result<Vec<u8>, GpuError> {
        let mut bytes = vec![0; bytes_in(area, planes)];
        for (sheet, part) in self.parts_of(area) {
            let (texels, first) = self.placed(planes, area, sheet, part);
            let length = TEXEL_BYTES * texels.width as usize;
            let copy = |read: &[u8], stride: usize| {
                for (target, row) in bytes[first..].chunks_mut(stride_of(area)).zip(read.chunks(stride)) {
                    target[..length].copy_from_slice(&row[..length]);
                }
            };
            stream.read_texels(&sheet.textures[0], texels, copy).await?;
        }
        Ok(bytes)
    }

    /// Takes what [`Field::read_rows`] gave, in any field of the same width. Returns false if the bytes are too few or
    /// too many.
    pub fn write_rows(&mut self, pipelines: &Pipelines, stream: &mut Stream, area: Rect, bytes: &[u8]) -> bool {
        let planes = pipelines.rule.bit_planes();
        if bytes.len() != bytes_in(area, planes) {
            return false;
        }
        self.disturb(stream);
        stream.flush();
        for (sheet, part) in self.parts_of(area) {
            let (texels, first) = self.placed(planes, area, sheet, part);
            pipelines.gpu.write_texels(&sheet.textures[0], texels, &bytes[first..], stride_of(area) as u32);
        }
        true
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
