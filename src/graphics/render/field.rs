//! The render pass that draws the field.

use std::sync::Arc;

use wgpu::{TextureFormat, TextureUsages};

use super::activity::Activity;
use super::icons::IconSheet;
use super::palette::{Colour, FarColours, Palette, line_strength};
use super::pass::{self, Shader};
use super::{Camera, Vector};
use crate::cells::{Picture, Point, Raster, Rule, Size, Topology};
use crate::device::{Frame, Gpu};

/// There are two, so that a rule with no colours of its own does not pay for looking them up.
const BY_THEME: &str =
    concat!(include_str!("../../../shaders/field.wgsl"), include_str!("../../../shaders/states_by_theme.wgsl"));
const BY_RULE: &str =
    concat!(include_str!("../../../shaders/field.wgsl"), include_str!("../../../shaders/states_by_rule.wgsl"));

/// What to draw the samples as.
#[derive(Clone, Copy)]
pub(crate) struct Look {
    pub camera: Camera,
    pub rule: Rule,
    pub topology: Topology,
    pub palette: Palette,
    pub has_lines: bool,
}

/// Cells from one major grid line to the next, as in `field.wgsl`.
const MAJOR_SPACING: i64 = 10;

/// As `field.wgsl` declares it.
#[derive(Clone, Copy, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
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
    icon_side: f32,
    weight_beside_life: f32,
    past_major_line: [f32; 2],
    colours: [[f32; 4]; 12],
}

/// While the view stays the same, a frame makes no buffer, texture or bind group.
pub(crate) struct FieldRenderer {
    gpu: Gpu,
    by_theme: Shader<View>,
    by_rule: Option<(Shader<View>, IconSheet)>,
    format: TextureFormat,
    /// Where samples from the host go. It only grows.
    uploads: Arc<wgpu::Texture>,
    samples: Arc<wgpu::Texture>,
    raster: Raster,
    /// The samples' generation, if they are to be coloured by how lately they changed.
    generation: Option<u64>,
    activity: Option<Activity>,
    is_prepared: bool,
}

fn upload_texture(gpu: &Gpu, size: Size) -> Arc<wgpu::Texture> {
    Arc::new(gpu.texture(size, TextureFormat::R32Uint, TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST))
}

impl FieldRenderer {
    pub fn new(gpu: Gpu, format: TextureFormat) -> Self {
        let uploads = upload_texture(&gpu, Size::square(1));
        Self {
            by_theme: Shader::new(&gpu, BY_THEME, format),
            by_rule: None,
            gpu,
            format,
            samples: Arc::clone(&uploads),
            uploads,
            raster: Raster { corner: Point::ORIGIN, level: 0, size: Size::square(0) },
            generation: None,
            activity: None,
            is_prepared: true,
        }
    }

    /// Takes new samples. Until the next ones come, the camera can move over these.
    /// Given their generation, it colours them by how lately they changed.
    pub fn show(&mut self, frame: &Frame, generation: Option<u64>) {
        (self.raster, self.samples) = match frame {
            Frame::Device { raster, samples, .. } => (*raster, Arc::clone(samples)),
            Frame::Host(picture) => (self.upload(picture), Arc::clone(&self.uploads)),
        };
        (self.generation, self.is_prepared) = (generation.filter(|_| self.raster.size.area() > 0), false);
    }

    /// Returns as much of the raster as a texture can hold.
    fn upload(&mut self, Picture { raster, samples }: &Picture) -> Raster {
        let Size { width, height } = raster.size;
        let largest = self.gpu.device.limits().max_texture_dimension_2d;
        let size = Size::new(width.min(largest), height.min(largest));
        if let Some(larger) = pass::outgrown(&self.uploads, size) {
            self.uploads = upload_texture(&self.gpu, larger);
        }
        let texels = crate::Rect::new(0, 0, size.width.into(), size.height.into());
        self.gpu.write_texels(&self.uploads, texels, bytemuck::cast_slice(samples), 4 * width);
        Raster { size, ..*raster }
    }

    /// Records what has to come before the pass that draws.
    pub fn prepare(&mut self, encoder: &mut wgpu::CommandEncoder) {
        match self.generation {
            _ if std::mem::replace(&mut self.is_prepared, true) => {}
            Some(generation) => {
                let activity = self.activity.get_or_insert_with(|| Activity::new(&self.gpu));
                activity.track(&self.gpu, encoder, &self.samples, self.raster, generation);
            }
            None => self.activity.iter_mut().for_each(Activity::forget),
        }
    }

    pub fn draw(&mut self, pass: &mut wgpu::RenderPass, Look { camera, rule, topology, palette, has_lines }: Look) {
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
        let palette @ Palette { outside, dead, line, alive, second, faded, hot, .. } = palette.under(rule);
        let FarColours { alive: [lone, full], others: [lone_other, full_other], others_are_marks, .. } =
            palette.far(rule);
        let view = View {
            origin: in_samples(camera.offset_from(corner, Vector::default())),
            across: in_samples(camera.in_cells(Vector::new(1.0, 0.0))),
            down: in_samples(camera.in_cells(Vector::new(0.0, 1.0))),
            raster_size: [size.width as f32, size.height as f32],
            grid: [edge(grid.x, grid.y), edge(grid.right(), grid.bottom())],
            scale: (camera.scale() * cells_per_sample) as f32,
            line_strength: if has_lines && level == 0 { line_strength(camera.scale()) } else { 0.0 },
            last_state: rule.last_state().into(),
            flags: u32::from(level == 0) | u32::from(camera.is_hexagonal) << 1 | u32::from(self.format.is_srgb()) << 2,
            icon_side: 1.0,
            weight_beside_life: if others_are_marks { 0.0 } else { 1.0 },
            past_major_line: [corner.x, corner.y].map(|cell| cell.rem_euclid(MAJOR_SPACING) as f32),
            colours: [
                outside,
                dead,
                line,
                palette.major_line(),
                alive,
                second,
                faded,
                hot,
                lone,
                full,
                lone_other,
                full_other,
            ]
            .map(|Colour([r, g, b])| [r, g, b, 255].map(|it| f32::from(it) / 255.0)),
        };
        let shown = self.activity.as_ref().and_then(Activity::texture).unwrap_or(&self.samples);
        let Some(appearance) = rule.appearance() else { return self.by_theme.cover(&self.gpu, pass, view, &[shown]) };
        let (shader, icons) = self
            .by_rule
            .get_or_insert_with(|| (Shader::new(&self.gpu, BY_RULE, self.format), IconSheet::new(&self.gpu)));
        let icon_side = icons.update(&self.gpu, &appearance.icons, palette.of_rule, &camera) as f32;
        shader.cover(&self.gpu, pass, View { icon_side, ..view }, &[shown, &icons.texture]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::platform::block_on;
    use crate::cells::geometry::Rect;
    use crate::cells::pattern::Pattern;
    use crate::testing;

    const SIDE: u32 = 64;

    /// The last of several generations, with activity shown if there is more than one.
    fn pixels(gpu: &Gpu, generations: &[Pattern], scale: f64) -> Vec<Colour> {
        pixels_under(Rule::LIFE, gpu, generations, scale)
    }

    fn pixels_under(rule: Rule, gpu: &Gpu, generations: &[Pattern], scale: f64) -> Vec<Colour> {
        let mut camera = Camera::new(Rule::LIFE, scale);
        camera.frame(Vector::default(), Vector::new(SIDE.into(), SIDE.into()));
        let mut renderer = FieldRenderer::new(gpu.clone(), TextureFormat::Rgba8Unorm);
        for (generation, pattern) in (0..).zip(generations) {
            renderer
                .show(&Frame::Host(pattern.picture(camera.viewport())), (generations.len() > 1).then_some(generation));
            let mut encoder = gpu.encoder();
            renderer.prepare(&mut encoder);
            _ = gpu.submit(encoder);
        }
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
        let target = gpu.texture(Size::square(SIDE), TextureFormat::Rgba8Unorm, usage);
        let mut encoder = gpu.encoder();
        let look = Look { camera, rule, topology: Topology::PLANE, palette: Palette::DARK, has_lines: true };
        renderer.draw(&mut pass::begin_pass(&mut encoder, &target.create_view(&Default::default())), look);
        block_on(gpu.run(encoder)).unwrap();
        let words = block_on(gpu.read_texels(&target, Size::square(SIDE))).unwrap();
        words.into_iter().map(|word| Colour::hex(word.swap_bytes() >> 8)).collect()
    }

    #[test]
    fn near_cells_have_lines_between_them_and_far_ones_blend_evenly() {
        let Palette { dead, line, alive, .. } = Palette::DARK;
        for gpu in testing::gpus() {
            let near = pixels(&gpu, &[Pattern::from_iter([Point::ORIGIN])], 16.0);
            assert_eq!(
                [24, 32, 33, 47, 48, 56].map(|x| near[40 * SIDE as usize + x]),
                [dead, Palette::DARK.major_line(), alive, alive, line, dead]
            );

            let stripes = Rect::centred(Size::square(400)).points().filter(|at| at.x % 2 == 0).collect();
            let far = pixels(&gpu, &[stripes], 0.3);
            assert!(far.iter().all(|&pixel| pixel == far[0] && pixel != dead && pixel != alive));

            // A sample is seldom a whole pixel wide, and must not be spread over its neighbours.
            for scale in [1.4, 0.7, 0.3, 1.0 / 4096.0, 1.0 / 2200.0] {
                let lone = pixels(&gpu, &[Pattern::from_iter([Point::new(7, 3)])], scale);
                let lit: Vec<_> = lone.into_iter().filter(|&pixel| pixel != dead).collect();
                assert!(!lit.is_empty() && lit.iter().all(|pixel| pixel.contrast(dead) >= 4.5), "{scale}: {lit:?}");
            }
        }
        testing::assert_no_gpu_complaints();
    }

    #[test]
    fn a_rule_is_drawn_in_its_own_colours_and_from_near_in_its_icons() {
        let text = "@RULE Dots\n@TABLE\nn_states:20\nneighborhood:Moore\nsymmetries:none\n\
                    @COLORS\n0 9 9 9\n1 0 0 200\n18 250 40 0\n@ICONS\ncircles";
        let rule = Rule::from_rule_file(text).unwrap();
        let [paper, blue, red] = [0x090909, 0x0000c8, 0xfa2800].map(Colour::hex);
        let cells = [Pattern::from_array(Rect::new(-1, 0, 2, 1), &[1, 18]).unwrap()];
        for gpu in testing::gpus() {
            let near = pixels_under(rule, &gpu, &cells, 16.0);
            let [first, second, corner] = [(24, 40), (40, 40), (33, 33)].map(|(x, y)| near[y * SIDE as usize + x]);
            assert_eq!([first, second, corner], [blue, red, paper]);
            assert_eq!(pixels_under(rule, &gpu, &cells, 4.0)[32 * SIDE as usize + 32], red);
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
        [BY_THEME, BY_RULE, super::super::activity::SHADER]
            .map(pass::with_vertex_shader)
            .iter()
            .for_each(|it| testing::assert_translates(it));
    }
}
