//! Reading a field: its totals, a picture of it, or its cells.

use wgpu::{BufferUsages, TextureUsages};

use super::field::Field;
use super::pipelines::{Pipelines, workgroups_over};
use super::source::Chore;
use crate::geometry::{Point, Rect, Size};
use crate::gpu::{Frame, GpuError};
use crate::pattern::tile::Tile;
use crate::pattern::{Extent, Pattern, Population, Viewport};

/// Above this, a sample's count would overflow.
pub(super) const HIGHEST_SAMPLE_LEVEL: u32 = 15;

/// Cells come down about this many bytes at a time.
const BYTES_AT_ONCE: u64 = 16 << 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Survey {
    pub extent: Extent,
    pub digest: u64,
}

/// A row in its natural order, from its even and its odd cells.
fn zipped(even: u32, odd: u32) -> u64 {
    let masks = [
        0x5555_5555_5555_5555,
        0x3333_3333_3333_3333,
        0x0f0f_0f0f_0f0f_0f0f,
        0x00ff_00ff_00ff_00ff,
        0x0000_ffff_0000_ffff,
    ];
    let spread =
        |cells: u32| (0..5).rev().fold(u64::from(cells), |bits, step| (bits | bits << (1 << step)) & masks[step]);
    spread(even) | spread(odd) << 1
}

impl Field {
    pub async fn survey(&self, pipelines: &Pipelines) -> Result<Survey, GpuError> {
        let gpu = &pipelines.gpu;
        let bytes = (self.sheets.len() * size_of::<[u32; 8]>()) as u64;
        let (totals, readback) =
            (gpu.buffer(bytes, BufferUsages::STORAGE | BufferUsages::COPY_SRC), gpu.readback_buffer(bytes));
        let mut encoder = pipelines.record(|pass| {
            for (number, sheet) in (0..).zip(&self.sheets) {
                let tiles = sheet.area.in_blocks_of(Tile::SIZE);
                let workgroups = Size::new(tiles.width.div_ceil(16) as u32, tiles.height.div_ceil(4) as u32);
                pipelines.dispatch(
                    pass,
                    Chore::Survey,
                    [&sheet.groups[0], &pipelines.inputs(&totals, &[number])],
                    workgroups,
                );
            }
        });
        encoder.copy_buffer_to_buffer(&totals, 0, &readback, 0, bytes);
        let mut survey = Survey::default();
        for &[total, higher, not_left, not_top, right, bottom, low, high] in
            gpu.read(encoder, &readback).await?.as_chunks().0
        {
            let cell = |x: u32, y: u32| self.area.corner().offset(x.into(), y.into());
            let bounds = (total > 0).then(|| Rect::spanning(cell(!not_left, !not_top), cell(right, bottom)));
            let population = Population { total: total.into(), in_state_one: (total - higher).into() };
            let digest = survey.digest.wrapping_add(u64::from(high) << 32 | u64::from(low));
            survey = Survey { extent: survey.extent.merged(Extent { population, bounds }), digest };
        }
        Ok(survey)
    }

    /// The samples stay on the GPU, if it has a texture for so many. `None` if the viewport misses the field.
    pub async fn sample(&self, pipelines: &Pipelines, viewport: Viewport) -> Result<Option<Frame>, GpuError> {
        let gpu = &pipelines.gpu;
        let Some(area) = viewport.area.intersection(self.area) else { return Ok(None) };
        let raster = Viewport { area, ..viewport }.raster(self.area.corner().into());
        let stride = raster.size.width.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT / 4);
        let (half, limits) = (stride * raster.size.height, gpu.device.limits());
        if raster.size.width.max(raster.size.height) > limits.max_texture_dimension_2d
            || 8 * u64::from(half) > limits.max_storage_buffer_binding_size.min(limits.max_buffer_size)
        {
            return Ok(Some(Frame::Host(
                self.snapshot(pipelines, area.grown(1 << viewport.level)).await?.picture(Viewport { area, ..viewport }),
            )));
        }
        let counts = gpu.buffer(8 * u64::from(half), BufferUsages::STORAGE | BufferUsages::COPY_SRC);
        let corner = raster.corner.offset(-self.area.x, -self.area.y);
        let mut encoder = pipelines.record(|pass| {
            let mut last = None;
            for (sheet, part) in self.parts_of(raster.area()) {
                let places =
                    [part.x, part.y, part.right(), part.bottom(), corner.x, corner.y].map(|place| place as u32);
                let inputs = pipelines.inputs(&counts, &[&places[..], &[stride, half, raster.level]].concat());
                let blocks = part.in_blocks_of(Size::square(1 << raster.level.min(Tile::LEVEL)));
                let workgroups = workgroups_over(Size::new(blocks.width as u32, blocks.height as u32));
                pipelines.dispatch(pass, Chore::Count, [&sheet.groups[0], &inputs], workgroups);
                last = Some((sheet, inputs));
            }
            if let Some((sheet, inputs)) = last.filter(|_| raster.level > 0) {
                pipelines.dispatch(pass, Chore::Finish, [&sheet.groups[0], &inputs], workgroups_over(raster.size));
            }
        });
        let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST | TextureUsages::COPY_SRC;
        let samples = gpu.texture(raster.size, wgpu::TextureFormat::R32Uint, usage);
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(4 * stride), rows_per_image: None };
        encoder.copy_buffer_to_texture(
            wgpu::TexelCopyBufferInfo { buffer: &counts, layout },
            samples.as_image_copy(),
            samples.size(),
        );
        gpu.run(encoder).await?;
        Ok(Some(Frame::Device { raster, samples, device: gpu.device.clone() }))
    }

    pub async fn snapshot(&self, pipelines: &Pipelines, area: Rect) -> Result<Pattern, GpuError> {
        let planes = pipelines.rule.planes();
        let mut tiles = Vec::new();
        for (sheet, part) in self.parts_of(area) {
            let places = part.in_blocks_of(Tile::SIZE);
            let rows_at_once = (BYTES_AT_ONCE / (512 * planes as u64 * places.width.max(16))).max(1);
            for top in (places.y..places.bottom()).step_by(rows_at_once as usize) {
                let band = Rect { y: top, height: rows_at_once.min(places.bottom().abs_diff(top)), ..places };
                let texels = sheet.texels_of(Rect::new(band.x * 64, band.y * 64, band.width * 64, band.height * 64));
                let texels = Rect { y: texels.y * planes as i64, height: texels.height * planes as u64, ..texels };
                let words = pipelines.gpu.read_texels(&sheet.textures[0], texels).await?;
                let tile = |place: Point| {
                    Tile::from_fn(planes, |plane, y| {
                        let row = ((place.y - top) as usize * 32 + y / 2) * planes + plane;
                        let at = 4 * (row * band.width as usize + (place.x - band.x) as usize) + y % 2 * 2;
                        zipped(words[at], words[at + 1])
                    })
                };
                tiles.extend(band.points().filter_map(|place| Some((place, tile(place)?))));
            }
        }
        Ok(Pattern::from_tiles(self.area.corner(), tiles).within(self.area).within(area))
    }
}
