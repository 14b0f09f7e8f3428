//! The render pass that draws the field.

use wgpu::{BufferUsages, TextureFormat, TextureUsages};

use super::palette::line_strength;
use super::{Camera, Colour, Palette, Vector, pass};
use crate::geometry::{Point, Size, Topology};
use crate::gpu::{Frame, Gpu};
use crate::pattern::Raster;
use crate::rule::Rule;

const SHADER: &str = include_str!("../../shaders/field.wgsl");
const ACTIVITY_SHADER: &str = include_str!("../../shaders/activity.wgsl");

/// What to draw the samples as.
#[derive(Clone, Copy)]
pub(crate) struct Look {
    pub camera: Camera,
    pub rule: Rule,
    pub topology: Topology,
    pub palette: Palette,
}

/// The last samples, each beside how lately it changed.
struct Activity {
    texture: wgpu::Texture,
    raster: Raster,
    generation: u64,
}

/// As `field.wgsl` declares it.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct View {
    origin: [f32; 2],
    across: [f32; 2],
    down: [f32; 2],
    raster_size: [f32; 2],
    grid: [[f32; 2]; 2],
    scale: f32,
    line_strength: f32,
    last_state: f32,
    flags: u32,
    colours: [[f32; 4]; 7],
}

pub(crate) struct FieldRenderer {
    gpu: Gpu,
    pipeline: wgpu::RenderPipeline,
    target_is_linear: bool,
    view: wgpu::Buffer,
    /// Where samples from the host go. It only grows.
    uploads: wgpu::Texture,
    raster: Raster,
    group: wgpu::BindGroup,
    activity_pipeline: Option<wgpu::RenderPipeline>,
    activity: Option<Activity>,
}

fn upload_texture(gpu: &Gpu, size: Size) -> wgpu::Texture {
    gpu.texture(size, TextureFormat::R32Uint, TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST)
}

impl FieldRenderer {
    pub fn new(gpu: Gpu, format: TextureFormat) -> Self {
        let pipeline = pass::pipeline(&gpu, SHADER, format);
        let view = gpu.buffer(size_of::<View>() as u64, BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        let uploads = upload_texture(&gpu, Size::square(1));
        let group = pass::bind(&gpu, &pipeline, &view, &[&uploads]);
        let raster = Raster { corner: Point::ORIGIN, level: 0, size: Size::square(0) };
        let target_is_linear = format.is_srgb();
        Self { gpu, pipeline, target_is_linear, view, uploads, raster, group, activity_pipeline: None, activity: None }
    }

    /// Takes new samples. Until the next ones come, the camera can move over these.
    /// Given their generation, it colours them by how lately they changed.
    pub fn show(&mut self, frame: Frame, generation: Option<u64>) {
        let (raster, samples) = match frame {
            Frame::Device { raster, samples, .. } => (raster, samples),
            Frame::Host(picture) => {
                let Size { width, height } = picture.raster.size;
                let largest = self.gpu.device.limits().max_texture_dimension_2d;
                let size = Size::new(width.min(largest), height.min(largest));
                if size.width > self.uploads.width() || size.height > self.uploads.height() {
                    let both = Size::new(size.width.max(self.uploads.width()), size.height.max(self.uploads.height()));
                    self.uploads = upload_texture(&self.gpu, both);
                }
                let layout =
                    wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(4 * width), rows_per_image: None };
                let extent = wgpu::Extent3d { width: size.width, height: size.height, depth_or_array_layers: 1 };
                self.gpu.queue.write_texture(
                    self.uploads.as_image_copy(),
                    bytemuck::cast_slice(&picture.samples),
                    layout,
                    extent,
                );
                (Raster { size, ..picture.raster }, self.uploads.clone())
            }
        };
        self.activity =
            generation.filter(|_| raster.size.area() > 0).map(|it| self.track_activity(raster, &samples, it));
        let shown = self.activity.as_ref().map_or(&samples, |activity| &activity.texture);
        (self.raster, self.group) = (raster, pass::bind(&self.gpu, &self.pipeline, &self.view, &[shown]));
    }

    fn track_activity(&mut self, raster: Raster, samples: &wgpu::Texture, generation: u64) -> Activity {
        const FORMAT: TextureFormat = TextureFormat::Rg32Uint;
        let gpu = &self.gpu;
        let pipeline = self.activity_pipeline.get_or_insert_with(|| pass::pipeline(gpu, ACTIVITY_SHADER, FORMAT));
        let last =
            self.activity.take().filter(|last| last.raster.level == raster.level && last.generation <= generation);
        let settings = last.as_ref().map_or([0; 8], |Activity { raster: old, generation: then, .. }| {
            let offset = |new: i64, old: i64| (new.saturating_sub(old) >> raster.level).clamp(-1 << 30, 1 << 30) as u32;
            let (dx, dy) = (offset(raster.corner.x, old.corner.x), offset(raster.corner.y, old.corner.y));
            [dx, dy, old.size.width, old.size.height, (generation > *then).into(), 0, 0, 0]
        });
        let textures = [samples, last.as_ref().map_or(samples, |last| &last.texture)];
        let group = pass::bind(gpu, pipeline, &gpu.buffer_of(&settings, BufferUsages::UNIFORM), &textures);
        let texture =
            gpu.texture(raster.size, FORMAT, TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING);
        let mut encoder = gpu.encoder();
        pass::cover(&mut pass::begin_pass(&mut encoder, &texture), pipeline, &group);
        _ = gpu.submit(encoder);
        Activity { texture, raster, generation }
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass, Look { camera, rule, topology, palette }: Look) {
        let Raster { corner, level, size } = self.raster;
        let cells_per_sample = f64::from(level).exp2();
        let in_samples = |cells: Vector| [cells.x, cells.y].map(|cells| (cells / cells_per_sample) as f32);
        let edge = |x: i64, y: i64| {
            in_samples(Vector::new(
                (i128::from(x) - i128::from(corner.x)) as f64,
                (i128::from(y) - i128::from(corner.y)) as f64,
            ))
        };
        let grid = topology.area();
        let Palette { outside, dead, line, alive, second, faded, hot } = palette;
        let view = View {
            origin: in_samples(camera.offset_from(corner, Vector::default())),
            across: in_samples(camera.in_cells(Vector::new(1.0, 0.0))),
            down: in_samples(camera.in_cells(Vector::new(0.0, 1.0))),
            raster_size: [size.width as f32, size.height as f32],
            grid: [edge(grid.x, grid.y), edge(grid.right(), grid.bottom())],
            scale: (camera.scale() * cells_per_sample) as f32,
            line_strength: if level == 0 { line_strength(camera.scale()) } else { 0.0 },
            last_state: rule.last_state().into(),
            flags: u32::from(level == 0) | u32::from(camera.is_hexagonal) << 1 | u32::from(self.target_is_linear) << 2,
            colours: [outside, dead, line, alive, second, faded, hot]
                .map(|Colour([r, g, b])| [r, g, b, 255].map(|it| f32::from(it) / 255.0)),
        };
        self.gpu.queue.write_buffer(&self.view, 0, bytemuck::bytes_of(&view));
        pass::cover(pass, &self.pipeline, &self.group);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Rect;
    use crate::pattern::Pattern;
    use crate::platform::block_on;
    use crate::testing;

    const SIDE: u32 = 64;

    /// The last of several generations, with activity shown if there is more than one.
    fn pixels(gpu: &Gpu, generations: &[Pattern], scale: f64) -> Vec<Colour> {
        let mut camera = Camera::new(Rule::LIFE, scale);
        camera.frame(Vector::default(), Vector::new(SIDE.into(), SIDE.into()));
        let mut renderer = FieldRenderer::new(gpu.clone(), TextureFormat::Rgba8Unorm);
        for (generation, pattern) in (0..).zip(generations) {
            renderer
                .show(Frame::Host(pattern.picture(camera.viewport())), (generations.len() > 1).then_some(generation));
        }
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
        let target = gpu.texture(Size::square(SIDE), TextureFormat::Rgba8Unorm, usage);
        let mut encoder = gpu.encoder();
        let look = Look { camera, rule: Rule::LIFE, topology: Topology::PLANE, palette: Palette::DARK };
        renderer.draw(&mut pass::begin_pass(&mut encoder, &target), look);
        block_on(gpu.run(encoder)).unwrap();
        let words = block_on(gpu.read_texels(&target, Rect::square(Point::ORIGIN, SIDE.into()))).unwrap();
        words.into_iter().map(|word| Colour::hex(word.swap_bytes() >> 8)).collect()
    }

    #[test]
    fn near_cells_have_lines_between_them_and_far_ones_blend_evenly() {
        let Palette { dead, line, alive, .. } = Palette::DARK;
        for gpu in testing::gpus() {
            let near = pixels(&gpu, &[Pattern::from_iter([Point::ORIGIN])], 16.0);
            assert_eq!(
                [24, 32, 33, 47, 48, 56].map(|x| near[40 * SIDE as usize + x]),
                [dead, line, alive, alive, line, dead]
            );

            let stripes = Rect::centred(Size::square(400)).points().filter(|at| at.x % 2 == 0).collect();
            let far = pixels(&gpu, &[stripes], 0.3);
            assert!(far.iter().all(|&pixel| pixel == far[0] && pixel != dead && pixel != alive));

            let lone = pixels(&gpu, &[Pattern::from_iter([Point::ORIGIN])], 1.0 / 4096.0);
            assert!(lone.iter().any(|pixel| pixel.0[1] > dead.0[1] + 40));
        }
        testing::assert_no_gpu_complaints();
    }

    #[test]
    fn activity_colours_what_has_changed_and_leaves_what_has_not() {
        let Palette { dead, alive, hot, .. } = Palette::DARK;
        let row = |columns: [i64; 2]| columns.map(|x| Point::new(x, 0)).into_iter().collect();
        for gpu in testing::gpus() {
            let pixels = pixels(&gpu, &[row([-2, -1]), row([-2, 0])], 16.0);
            let [kept, died, born, empty] = [8, 24, 40, 56].map(|x| pixels[40 * SIDE as usize + x]);
            assert_eq!([kept, born, empty], [alive, hot, dead]);
            assert!(![alive, hot, dead].contains(&died));
        }
        testing::assert_no_gpu_complaints();
    }

    #[test]
    fn the_shaders_translate_for_metal_and_direct3d() {
        [SHADER, ACTIVITY_SHADER].map(pass::with_vertex_shader).iter().for_each(|it| testing::assert_translates(it));
    }
}
