//! Reduces a field to the samples of a picture, which stay on the GPU.
//!
//! While the view stays the same, a picture makes no buffer, texture or bind group, and waits for nothing: whatever
//! draws it is submitted later, to the same queue.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use wgpu::{BufferUsages, TextureUsages};

use super::field::Field;
use super::kernel::workgroups_over;
use super::pacer::Work;
use super::pipelines::Pipelines;
use super::source::Utility;
use super::stream::Stream;
use crate::cells::pattern::tile::Tile;
use crate::cells::{Raster, Size, Viewport};
use crate::device::{Frame, Gpu, GpuError};

/// Above this, a sample's count would overflow.
pub(super) const HIGHEST_SAMPLE_LEVEL: u32 = 15;

/// `Raster`, as `sample.wgsl` declares it.
#[derive(Clone, Copy, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
struct Part {
    start: [u32; 2],
    end: [u32; 2],
    corner: [u32; 2],
    stride: u32,
    half: u32,
    level: u32,
    padding: [u32; 3],
}

/// The inputs for one of the sheets in view.
struct Inputs {
    part: Part,
    uniform: wgpu::Buffer,
    group: wgpu::BindGroup,
}

/// What pictures of up to some size are made with.
struct Storage {
    size: Size,
    counts: wgpu::Buffer,
    inputs: Vec<Inputs>,
    /// One is on the screen, one may be on its way there, and another is being made.
    textures: Vec<Arc<wgpu::Texture>>,
}

#[derive(Default)]
pub(super) struct Sampler(Option<Storage>);

/// The samples in a row of counts, which has to be aligned to be copied to a texture.
fn stride_for(size: Size) -> u32 {
    size.width.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT / 4)
}

/// Two counts for each sample.
fn bytes_for(size: Size) -> u64 {
    8 * u64::from(stride_for(size)) * u64::from(size.height)
}

fn fits(gpu: &Gpu, size: Size) -> bool {
    let limits = gpu.device.limits();
    size.width.max(size.height) <= limits.max_texture_dimension_2d
        && bytes_for(size) <= limits.max_storage_buffer_binding_size.min(limits.max_buffer_size)
}

impl Storage {
    fn new(gpu: &Gpu, size: Size) -> Self {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        Self { size, counts: gpu.buffer(bytes_for(size), usage), inputs: Vec::new(), textures: Vec::new() }
    }

    fn inputs(&mut self, pipelines: &Pipelines, nth: usize, part: Part) -> &wgpu::BindGroup {
        let gpu = &pipelines.gpu;
        if nth == self.inputs.len() {
            let uniform = gpu.buffer(size_of::<Part>() as u64, BufferUsages::UNIFORM | BufferUsages::COPY_DST);
            let group = gpu.bind(&pipelines.utility_layout, [&self.counts, &uniform].map(|it| it.as_entire_binding()));
            self.inputs.push(Inputs { part: Part::default(), uniform, group });
        }
        let inputs = &mut self.inputs[nth];
        if std::mem::replace(&mut inputs.part, part) != part {
            gpu.queue.write_buffer(&inputs.uniform, 0, bytemuck::bytes_of(&part));
        }
        &inputs.group
    }

    fn unused_texture(&mut self, gpu: &Gpu) -> Arc<wgpu::Texture> {
        if let Some(unused) = self.textures.iter().find(|texture| Arc::strong_count(texture) == 1) {
            return Arc::clone(unused);
        }
        let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST | TextureUsages::COPY_SRC;
        let texture = Arc::new(gpu.texture(self.size, wgpu::TextureFormat::R32Uint, usage));
        self.textures.push(Arc::clone(&texture));
        texture
    }
}

impl Sampler {
    /// It only grows, and by a little more than is needed, because a view that moves changes by a sample or two.
    fn storage_for(&mut self, gpu: &Gpu, needed: Size) -> &mut Storage {
        let held = self.0.as_ref().map_or(Size::square(0), |storage| storage.size);
        self.0.take_if(|_| held.width < needed.width || held.height < needed.height);
        let side = |held: u32, needed: u32| held.max(needed.next_multiple_of(256));
        let ample = Size::new(side(held.width, needed.width), side(held.height, needed.height));
        self.0.get_or_insert_with(|| Storage::new(gpu, if fits(gpu, ample) { ample } else { needed }))
    }

    /// `None` if the viewport misses the field. With no texture for so many samples, the host makes them.
    pub async fn sample(
        &mut self,
        pipelines: &Pipelines,
        stream: &mut Stream,
        field: &Field,
        viewport: Viewport,
    ) -> Result<Option<Frame>, GpuError> {
        let gpu = &pipelines.gpu;
        let Some(area) = viewport.area.intersection(field.area) else { return Ok(None) };
        let viewport = Viewport { area, ..viewport };
        let raster @ Raster { level, size, .. } = viewport.raster(field.area.corner().into());
        if !fits(gpu, size) {
            let cells = field.snapshot(pipelines, stream, area.grown(1 << level)).await?;
            return Ok(Some(Frame::Host(cells.picture(viewport))));
        }
        let (storage, stride) = (self.storage_for(gpu, size), stride_for(size));
        let corner = raster.corner.offset(-field.area.x, -field.area.y);
        let pair = |x: i64, y: i64| [x as u32, y as u32];
        let whole =
            Part { corner: pair(corner.x, corner.y), stride, half: stride * size.height, level, ..Part::default() };

        stream.encoder().clear_buffer(&storage.counts, 0, Some(bytes_for(size)));
        for (nth, (sheet, cells)) in field.parts_of(raster.area()).enumerate() {
            let part = Part { start: pair(cells.x, cells.y), end: pair(cells.right(), cells.bottom()), ..whole };
            let blocks = cells.in_blocks_of(Size::square(1 << level.min(Tile::LEVEL)));
            let workgroups = workgroups_over(Size::new(blocks.width as u32, blocks.height as u32));
            let pass = stream.ride_along(Work::reading(cells.area())).await?;
            let inputs = storage.inputs(pipelines, nth, part);
            pipelines.dispatch(pass, Utility::Count, &[&sheet.groups[0], inputs], workgroups);
        }
        if level > 0 {
            let groups = [&field.sheets[0].groups[0], &storage.inputs[0].group];
            pipelines.dispatch(stream.pass(), Utility::Finish, &groups, workgroups_over(size));
        }
        let samples = storage.unused_texture(gpu);
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(4 * stride), rows_per_image: None };
        stream.encoder().copy_buffer_to_texture(
            wgpu::TexelCopyBufferInfo { buffer: &storage.counts, layout },
            samples.as_image_copy(),
            wgpu::Extent3d { width: size.width, height: size.height, depth_or_array_layers: 1 },
        );
        stream.flush();
        gpu.check()?;
        Ok(Some(Frame::Device { raster, samples, gpu: gpu.clone() }))
    }
}
