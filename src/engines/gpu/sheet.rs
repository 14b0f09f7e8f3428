//! A part of a field that fits in a pair of textures. `shaders/sheet.wgsl` describes the layout.

use wgpu::{BindingResource, BufferUsages, TextureUsages};

use super::kernel::{Kernel, Strips, Tuning};
use super::pipelines::{Pipelines, TEXEL_FORMAT};
use super::sleep::SleepMap;
use super::stream::Stream;
use crate::cells::rule::logic::Logic;
use crate::cells::{Point, Rect, Rule, Size};
use crate::device::{Class, Gpu};

/// The width of a sheet's halo in cells, and so the generations between refreshes.
pub(super) const HALO: u32 = 64;
pub(super) const TEXEL_CELLS: Size = Size::new(64, 2);

/// How large one texture may be, and should be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SheetLimits {
    pub side: u32,
    pub texels: u32,
    pub tiles_across: u32,
    /// In a sheet of fewer texels, looking for what can sleep costs more than it saves.
    pub min_to_sleep: u32,
}

impl SheetLimits {
    /// A dispatch on a sheet stays far below the driver's time limit.
    pub fn of(gpu: &Gpu) -> Self {
        Self {
            side: gpu.device.limits().max_texture_dimension_2d,
            texels: if gpu.class == Class::Discrete { 1 << 24 } else { 1 << 22 },
            tiles_across: u32::MAX,
            min_to_sleep: if gpu.is_software() { 1 << 15 } else { 1 << 20 },
        }
    }

    /// A sheet has fewer cells if each takes long, and under Larger than Life so that its sums fit in one buffer.
    pub fn for_rule(self, rule: Rule) -> Self {
        let Some(larger) = rule.larger() else {
            return Self { texels: self.texels / (Logic::of(rule).cost() as u32 / 16).max(1), ..self };
        };
        let tiles = ((1 << 18) / larger.sums().cost() as u32).isqrt().clamp(8, 64);
        Self { side: ((tiles + 2) * 32 * rule.bit_planes() as u32).min(self.side), tiles_across: tiles, ..self }
    }

    pub fn without_sleep(self) -> Self {
        Self { min_to_sleep: u32::MAX, ..self }
    }

    pub fn lets_sleep(self) -> bool {
        self != self.without_sleep()
    }

    /// The size, in cells, that divides `area` evenly into the fewest sheets.
    pub fn sheet_size(self, area: Rect, planes: usize) -> Size {
        let evenly = |cells: u64, max_tiles: u32| {
            let tiles = cells.div_ceil(64);
            64 * tiles.div_ceil(tiles.div_ceil(max_tiles.max(1).into())) as u32
        };
        let texels_per_tile = 32 * planes as u32;
        let height = evenly(area.height, (self.side / texels_per_tile).saturating_sub(2));
        let widest = (self.texels / ((height / 64 + 2) * texels_per_tile)).min(self.side);
        Size::new(evenly(area.width, widest.saturating_sub(2).min(self.tiles_across)), height)
    }

    pub fn bytes_for(self, area: Rect, planes: usize) -> u128 {
        let sheet = self.sheet_size(area, planes);
        let padded =
            |cells: u64, side: u32| u128::from(cells) + u128::from(cells.div_ceil(side.into())) * u128::from(2 * HALO);
        padded(area.width, sheet.width).saturating_mul(padded(area.height, sheet.height)).saturating_mul(planes as u128)
            / 4
    }
}

pub(super) struct Sheet {
    /// Its own cells, counted from the corner of the field.
    pub area: Rect,
    pub texels: Size,
    /// The first has the current cells.
    pub textures: [wgpu::Texture; 2],
    /// To read the first texture and write the second, and the other way round.
    pub groups: [wgpu::BindGroup; 2],
    uniform: wgpu::Buffer,
    pub sleep: SleepMap,
    strips: Strips,
    /// What the strips were cut for, if a tuning chose them.
    tuning: Option<Tuning>,
    pub halo: Option<Halo>,
}

/// `Sheet`, as `sheet.wgsl` declares it.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Description {
    corner: [u32; 2],
    size: [u32; 2],
    field_size: [u32; 2],
    texels: [u32; 2],
    strips: Strips,
    padding: [u32; 2],
}

pub(super) struct Halo {
    pub patches: wgpu::BindGroup,
    pub workgroups: Size,
    /// The sheets that it copies from.
    pub sources: Vec<usize>,
}

impl Sheet {
    /// The texels of a sheet that owns `area`, with its halo.
    pub fn texels_for(area: Rect) -> Size {
        let Rect { width, height, .. } = Rect { x: 0, y: 0, ..area }.grown(HALO).in_blocks_of(TEXEL_CELLS);
        Size::new(width as u32, height as u32)
    }

    pub fn new(pipelines: &Pipelines, area: Rect, field: Rect) -> Self {
        let (gpu, texels) = (&pipelines.gpu, Self::texels_for(area));
        let size = Size::new(texels.width, texels.height * pipelines.rule.bit_planes() as u32);
        let usage = TextureUsages::TEXTURE_BINDING
            | TextureUsages::STORAGE_BINDING
            | TextureUsages::COPY_SRC
            | TextureUsages::COPY_DST;
        let textures = [(); 2].map(|()| gpu.texture(size, TEXEL_FORMAT, usage));
        let views = textures.each_ref().map(|texture| texture.create_view(&Default::default()));
        let pair = |Rect { width, height, .. }| [width as u32, height as u32];
        let description = Description {
            corner: [area.x as u32, area.y as u32],
            size: pair(area),
            field_size: pair(field),
            texels: [texels.width, texels.height],
            ..Default::default()
        };
        let uniform = gpu.buffer_of(&[description], BufferUsages::UNIFORM);
        let sleep = SleepMap::new(pipelines, &views, texels);
        let groups = [0, 1].map(|from| {
            let [source, destination] = [from, 1 - from].map(|index| BindingResource::TextureView(&views[index]));
            gpu.bind(
                &pipelines.sheet_layout,
                [source, destination, uniform.as_entire_binding(), sleep.is_asleep.as_entire_binding()],
            )
        });
        Self { area, texels, textures, groups, uniform, sleep, strips: Strips::default(), tuning: None, halo: None }
    }

    /// The texels that hold `cells` of the field.
    pub fn texels_of(&self, cells: Rect) -> Rect {
        let outer = self.area.grown(HALO);
        cells.translated(-outer.x, -outer.y).in_blocks_of(TEXEL_CELLS)
    }

    pub fn flip(&mut self) {
        self.textures.swap(0, 1);
        self.groups.swap(0, 1);
    }

    /// The strips suit any depth of the tuning's kernel.
    pub fn cut_for(&mut self, gpu: &Gpu, stream: &mut Stream, tuning: Tuning) {
        if self.tuning != Some(tuning) {
            self.cut(gpu, stream, tuning.kernel.strips(gpu.info.subgroup_min_size, self.texels, tuning.lanes));
            self.tuning = Some(tuning);
        }
    }

    pub fn cut(&mut self, gpu: &Gpu, stream: &mut Stream, strips: Strips) {
        self.tuning = None;
        if std::mem::replace(&mut self.strips, strips) != strips {
            // The write takes effect before the whole of the next submission.
            stream.flush();
            let offset = std::mem::offset_of!(Description, strips) as u64;
            gpu.queue.write_buffer(&self.uniform, offset, bytemuck::bytes_of(&strips));
        }
    }

    /// Writes later cells to the second texture.
    pub fn step(&self, gpu: &Gpu, pass: &mut wgpu::ComputePass, kernel: Kernel) {
        let workgroups = kernel.workgroups(gpu.info.subgroup_min_size, self.texels, self.strips);
        pass.set_bind_group(0, &self.groups[0], &[]);
        pass.dispatch_workgroups(workgroups.width, workgroups.height, 1);
    }

    /// A patch for every texel that is not wholly the sheet's own.
    pub fn halo_patches(&self, planes: usize) -> Vec<u32> {
        let whole = Rect::new(1, 32, self.area.width / 64, self.area.height / 2);
        let outer = self.area.grown(HALO);
        let all = Rect::new(0, 0, self.texels.width.into(), self.texels.height.into());
        let patch = |at: Point| {
            let place = [at.x, at.y, outer.x + at.x * 64, outer.y + at.y * 2];
            std::iter::repeat_n(0, 4 * planes).chain(place.map(|number| number as u32))
        };
        all.without(whole).flat_map(Rect::points).flat_map(patch).collect()
    }
}
