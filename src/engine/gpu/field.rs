//! A rectangle of cells on the GPU, cut into sheets. `shaders/sheet.wgsl` describes the layout.

use wgpu::{BindingResource, BufferUsages, TextureUsages};

use super::kernel::{Kernel, Strips};
use super::pipelines::{Pipelines, Stepper, TEXEL_FORMAT};
use super::sleep::SleepMap;
use super::source::Chore;
use crate::geometry::{Edges, Point, Rect, Size, Topology};
use crate::gpu::{Gpu, GpuError};

/// The width of a sheet's margin in cells, and so the generations between refreshes.
pub(super) const MARGIN: u32 = 64;
pub(super) const TEXEL_CELLS: Size = Size::new(64, 2);

/// What lies around a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Border {
    Wraps,
    /// Cells that must be kept dead.
    Walls,
    /// Empty space, which the field grows into before any cell can reach it.
    Open,
}

impl Border {
    pub fn of(topology: Topology) -> Self {
        match topology.edges() {
            _ if topology.is_plane() => Self::Open,
            Edges::Dead => Self::Walls,
            _ => Self::Wraps,
        }
    }
}

/// How large one texture may be, and should be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SheetLimits {
    pub side: u32,
    pub texels: u32,
    /// In a sheet of fewer texels, looking for what can sleep costs more than it saves.
    pub least_to_sleep: u32,
}

impl SheetLimits {
    /// A sheet's population fits in 32 bits, and a dispatch on it stays far below the driver's time limit.
    pub fn of(gpu: &Gpu) -> Self {
        Self {
            side: gpu.device.limits().max_texture_dimension_2d,
            texels: if gpu.is_software() { 1 << 22 } else { 1 << 24 },
            least_to_sleep: if gpu.is_software() { 1 << 15 } else { 1 << 20 },
        }
    }

    /// The size, in cells, that divides `area` evenly into the fewest sheets.
    pub fn sheet_size(self, area: Rect, planes: usize) -> Size {
        let evenly = |cells: u64, most_tiles: u32| {
            let tiles = cells.div_ceil(64);
            64 * tiles.div_ceil(tiles.div_ceil(most_tiles.max(1).into())) as u32
        };
        let texels_per_tile = 32 * planes as u32;
        let height = evenly(area.height, (self.side / texels_per_tile).saturating_sub(2));
        let widest = (self.texels / ((height / 64 + 2) * texels_per_tile)).min(self.side);
        Size::new(evenly(area.width, widest.saturating_sub(2)), height)
    }

    pub fn bytes_for(self, area: Rect, planes: usize) -> u128 {
        let sheet = self.sheet_size(area, planes);
        let padded = |cells: u64, side: u32| {
            u128::from(cells) + u128::from(cells.div_ceil(side.into())) * u128::from(2 * MARGIN)
        };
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
    margin: Option<Margin>,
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

struct Margin {
    patches: wgpu::BindGroup,
    workgroups: Size,
    /// The sheets that it copies from.
    sources: Vec<usize>,
}

impl Sheet {
    fn new(pipelines: &Pipelines, area: Rect, field: Rect) -> Self {
        let gpu = &pipelines.gpu;
        let Rect { width, height, .. } = area.grown(MARGIN).in_blocks_of(TEXEL_CELLS);
        let texels = Size::new(width as u32, height as u32);
        let size = Size::new(texels.width, texels.height * pipelines.rule.planes() as u32);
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
        let uniform = gpu.buffer_of(bytemuck::cast_slice(&[description]), BufferUsages::UNIFORM);
        let sleep = SleepMap::new(pipelines, &views, texels);
        let groups = [0, 1].map(|from| {
            let [source, destination] = [from, 1 - from].map(|index| BindingResource::TextureView(&views[index]));
            gpu.bind(
                &pipelines.sheet_layout,
                [source, destination, uniform.as_entire_binding(), sleep.is_asleep.as_entire_binding()],
            )
        });
        Self { area, texels, textures, groups, uniform, sleep, strips: Strips::default(), margin: None }
    }

    /// The texels that hold `cells` of the field.
    pub fn texels_of(&self, cells: Rect) -> Rect {
        let outer = self.area.grown(MARGIN);
        cells.translated(-outer.x, -outer.y).in_blocks_of(TEXEL_CELLS)
    }

    pub fn flip(&mut self) {
        self.textures.swap(0, 1);
        self.groups.swap(0, 1);
    }

    /// Cuts the sheet into strips for `lanes` invocations at once. Takes effect for the whole of the next submission.
    pub fn divide(&mut self, gpu: &Gpu, kernel: Kernel, lanes: u32) {
        let strips = kernel.strips(gpu.info.subgroup_min_size, self.texels, lanes);
        if std::mem::replace(&mut self.strips, strips) != strips {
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
    fn margin_patches(&self, planes: usize) -> Vec<u32> {
        let whole = Rect::new(1, 32, self.area.width / 64, self.area.height / 2);
        let outer = self.area.grown(MARGIN);
        let all = Rect::new(0, 0, self.texels.width.into(), self.texels.height.into());
        let patch = |at: Point| {
            let place = [at.x, at.y, outer.x + at.x * 64, outer.y + at.y * 2];
            std::iter::repeat_n(0, 4 * planes).chain(place.map(|number| number as u32))
        };
        all.without(whole).flat_map(Rect::points).flat_map(patch).collect()
    }
}

pub(super) struct Field {
    pub area: Rect,
    pub sheets: Vec<Sheet>,
    /// How many more generations the margins are good for.
    margin_left: u32,
    can_sleep: bool,
}

impl Field {
    /// A field of dead cells.
    pub async fn new(pipelines: &Pipelines, area: Rect, limits: SheetLimits) -> Result<Self, GpuError> {
        let (own, planes) = (Rect { x: 0, y: 0, ..area }, pipelines.rule.planes());
        let size = limits.sheet_size(area, planes);
        let places = own.in_blocks_of(size);
        let (width, height) = (i64::from(size.width), i64::from(size.height));
        let part = |at: Point| Rect::new(at.x * width, at.y * height, width as u64, height as u64).intersection(own);
        let torus = Topology::torus(Size::new(area.width as u32, area.height as u32))
            .ok()
            .filter(|_| pipelines.border == Border::Wraps);

        let sheet = |part: Rect| {
            let mut sheet = Sheet::new(pipelines, part, own);
            if torus.is_some() || places.area() > 1 {
                let mut sources = Vec::new();
                let mut add = |cells: Rect| {
                    sources.extend(
                        cells.in_blocks_of(size).points().map(|at| (at.y * places.width as i64 + at.x) as usize),
                    );
                };
                match torus {
                    Some(torus) => torus.for_each_image(part.grown(MARGIN).translated(area.x, area.y), |image| {
                        add(image.source.translated(-area.x, -area.y));
                    }),
                    None => part.grown(MARGIN).intersection(own).into_iter().for_each(add),
                }
                sources.sort_unstable();
                sources.dedup();
                let words = sheet.margin_patches(planes);
                let patches = pipelines.inputs(&pipelines.gpu.buffer_of(&words, BufferUsages::STORAGE), &[]);
                let workgroups = Size::new((words.len() / (4 * planes + 4)).div_ceil(64) as u32, 1);
                sheet.margin = Some(Margin { patches, workgroups, sources });
            }
            sheet
        };
        let sheets = pipelines.gpu.allocating(|| places.points().filter_map(part).map(sheet).collect()).await?;
        let can_sleep = size.area() / TEXEL_CELLS.area() >= limits.least_to_sleep.into();
        Ok(Self { area, sheets, margin_left: 0, can_sleep })
    }

    /// To be called before an edit.
    pub fn disturb(&mut self, gpu: &Gpu) {
        self.margin_left = 0;
        self.sheets.iter_mut().for_each(|sheet| sheet.sleep.wake(gpu));
    }

    /// `cells` of the world, counted from the corner of the field.
    pub fn local(&self, cells: Rect) -> Option<Rect> {
        Some(cells.intersection(self.area)?.translated(-self.area.x, -self.area.y))
    }

    /// The sheets that have some of `cells` of the world, each with its part, counted from the corner of the field.
    pub fn parts_of(&self, cells: Rect) -> impl Iterator<Item = (&Sheet, Rect)> {
        let local = self.local(cells);
        self.sheets.iter().filter_map(move |sheet| Some((sheet, sheet.area.intersection(local?)?)))
    }

    fn refresh_margins(&mut self, pipelines: &Pipelines, pass: &mut wgpu::ComputePass) {
        let margins = || self.sheets.iter().filter_map(|sheet| Some((sheet, sheet.margin.as_ref()?)));
        for (_, Margin { patches, workgroups, sources }) in margins() {
            for &source in sources {
                pipelines.dispatch(pass, Chore::Gather, [&self.sheets[source].groups[0], patches], *workgroups);
            }
        }
        for (sheet, Margin { patches, workgroups, .. }) in margins() {
            pipelines.dispatch(pass, Chore::Commit, [&sheet.groups[1], patches], *workgroups);
        }
        self.margin_left = MARGIN;
    }

    /// Records `dispatches` of a kernel from `generation`, with its strips cut for `lanes` invocations at once.
    pub fn step(
        &mut self,
        pipelines: &Pipelines,
        stepper: &Stepper,
        lanes: u32,
        generation: u64,
        dispatches: u64,
    ) -> wgpu::CommandEncoder {
        let (gpu, kernel) = (&pipelines.gpu, stepper.kernel);
        if kernel != Kernel::SINGLE {
            self.sheets.iter_mut().for_each(|sheet| sheet.divide(gpu, kernel, lanes));
        }
        for sheet in self.sheets.iter_mut().filter(|sheet| sheet.sleep.last_kernel != Some(kernel)) {
            sheet.sleep.wake(gpu);
        }
        let sleeper = Some(kernel).filter(|_| self.can_sleep && kernel != Kernel::SINGLE);
        pipelines.record(|pass| {
            for done in 0..dispatches {
                if self.margin_left < kernel.depth {
                    self.refresh_margins(pipelines, pass);
                    self.sheets.iter().for_each(|sheet| sheet.sleep.update(pipelines, pass));
                }
                self.margin_left -= kernel.depth;
                pass.set_pipeline(&stepper.pipelines[((generation + done * u64::from(kernel.depth)) % 2) as usize]);
                for sheet in &mut self.sheets {
                    sheet.step(gpu, pass, kernel);
                    sheet.flip();
                    sheet.sleep.last_kernel = sleeper;
                }
            }
        })
    }
}
