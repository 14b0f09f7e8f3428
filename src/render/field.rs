//! The render pass that draws the field.

use wgpu::{BufferUsages, TextureFormat, TextureUsages};

use super::{Camera, Colour, Palette, Vector};
use crate::geometry::{Point, Size, Topology};
use crate::gpu::{Frame, Gpu};
use crate::pattern::Raster;
use crate::rule::Rule;

const SHADER: &str = include_str!("../../shaders/field.wgsl");

/// Grid lines fade in between these scales.
const LINES_BEGIN: f64 = 5.0;
const LINES_FULL: f64 = 10.0;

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
    colours: [[f32; 4]; 6],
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
}

fn upload_texture(gpu: &Gpu, size: Size) -> wgpu::Texture {
    gpu.texture(size, TextureFormat::R32Uint, TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST)
}

fn bind(gpu: &Gpu, pipeline: &wgpu::RenderPipeline, samples: &wgpu::Texture, view: &wgpu::Buffer) -> wgpu::BindGroup {
    let samples = samples.create_view(&Default::default());
    gpu.bind(
        &pipeline.get_bind_group_layout(0),
        [wgpu::BindingResource::TextureView(&samples), view.as_entire_binding()],
    )
}

impl FieldRenderer {
    pub fn new(gpu: Gpu, format: TextureFormat) -> Self {
        let source = wgpu::ShaderSource::Wgsl(SHADER.into());
        let module = &gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let pipeline = gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("field"),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(format.into())],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let view = gpu.buffer(size_of::<View>() as u64, BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        let uploads = upload_texture(&gpu, Size::square(1));
        let group = bind(&gpu, &pipeline, &uploads, &view);
        let raster = Raster { corner: Point::ORIGIN, level: 0, size: Size::square(0) };
        Self { gpu, pipeline, target_is_linear: format.is_srgb(), view, uploads, raster, group }
    }

    /// Takes new samples. Until the next ones come, the camera can move over these.
    pub fn show(&mut self, frame: Frame) {
        let (raster, samples) = match frame {
            Frame::Device { raster, samples } => (raster, samples),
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
        (self.raster, self.group) = (raster, bind(&self.gpu, &self.pipeline, &samples, &self.view));
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass, camera: &Camera, rule: Rule, topology: Topology, palette: Palette) {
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
        let Palette { outside, dead, line, alive, second, faded } = palette;
        let line_strength = ((camera.scale() - LINES_BEGIN) / (LINES_FULL - LINES_BEGIN)).clamp(0.0, 1.0);
        let view = View {
            origin: in_samples(camera.offset_from(corner, Vector::default())),
            across: in_samples(camera.in_cells(Vector::new(1.0, 0.0))),
            down: in_samples(camera.in_cells(Vector::new(0.0, 1.0))),
            raster_size: [size.width as f32, size.height as f32],
            grid: [edge(grid.x, grid.y), edge(grid.right(), grid.bottom())],
            scale: (camera.scale() * cells_per_sample) as f32,
            line_strength: if level == 0 { line_strength as f32 } else { 0.0 },
            last_state: rule.last_state().into(),
            flags: u32::from(level == 0) | u32::from(camera.is_hexagonal) << 1 | u32::from(self.target_is_linear) << 2,
            colours: [outside, dead, line, alive, second, faded]
                .map(|Colour([r, g, b])| [r, g, b, 255].map(|it| f32::from(it) / 255.0)),
        };
        self.gpu.queue.write_buffer(&self.view, 0, bytemuck::bytes_of(&view));
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.group, &[]);
        pass.draw(0..3, 0..1);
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

    fn pixels(gpu: &Gpu, pattern: &Pattern, scale: f64) -> Vec<Colour> {
        let mut camera = Camera::new(Rule::LIFE, scale);
        camera.frame(Vector::default(), Vector::new(SIDE.into(), SIDE.into()));
        let mut renderer = FieldRenderer::new(gpu.clone(), TextureFormat::Rgba8Unorm);
        renderer.show(Frame::Host(pattern.picture(camera.viewport())));
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
        let target = gpu.texture(Size::square(SIDE), TextureFormat::Rgba8Unorm, usage);
        let mut encoder = gpu.encoder();
        renderer.draw(
            &mut crate::render::begin_pass(&mut encoder, &target),
            &camera,
            Rule::LIFE,
            Topology::PLANE,
            Palette::DARK,
        );
        block_on(gpu.run(encoder)).unwrap();
        let words = block_on(gpu.read_texels(&target, Rect::square(Point::ORIGIN, SIDE.into()))).unwrap();
        words.into_iter().map(|word| Colour::hex(word.swap_bytes() >> 8)).collect()
    }

    #[test]
    fn near_cells_have_lines_between_them_and_far_ones_blend_evenly() {
        let Palette { dead, line, alive, .. } = Palette::DARK;
        for gpu in testing::gpus() {
            let near = pixels(&gpu, &[Point::ORIGIN].into_iter().collect(), 16.0);
            assert_eq!(
                [24, 32, 33, 47, 48, 56].map(|x| near[40 * SIDE as usize + x]),
                [dead, line, alive, alive, line, dead]
            );

            let stripes = Rect::centred(Size::square(400)).points().filter(|at| at.x % 2 == 0).collect();
            let far = pixels(&gpu, &stripes, 0.3);
            assert!(far.iter().all(|&pixel| pixel == far[0] && pixel != dead && pixel != alive));

            let lone = pixels(&gpu, &[Point::ORIGIN].into_iter().collect(), 1.0 / 4096.0);
            assert!(lone.iter().any(|pixel| pixel.0[1] > dead.0[1] + 40));
        }
        testing::assert_no_gpu_complaints();
    }

    #[test]
    fn the_shader_translates_for_metal_and_direct3d() {
        testing::assert_translates(SHADER);
    }
}
