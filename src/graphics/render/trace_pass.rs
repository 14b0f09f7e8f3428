//! A [trace](super::trace) on the GPU, in a ping-pong pair of textures.

use wgpu::{TextureFormat, TextureUsages};

use super::pass::{self, Shader};
use super::trace::{Mark, Passes, Sighting, Subject};
use crate::cells::{Raster, Rect, Size};
use crate::device::Gpu;
use crate::evolution::simulation::Outlook;

pub(super) const SHADER: &str =
    concat!(include_str!("../../../shaders/count.wgsl"), include_str!("../../../shaders/trace.wgsl"));
const FORMAT: TextureFormat = TextureFormat::Rg32Uint;

pub(super) struct GpuTrace {
    carry: Shader<Passes>,
    update: Shader<Passes>,
    /// The first has the marks. They only grow.
    targets: [wgpu::TextureView; 2],
    subject: Option<Subject>,
}

fn target(gpu: &Gpu, size: Size) -> wgpu::TextureView {
    let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
    gpu.texture(size, FORMAT, usage).create_view(&Default::default())
}

impl GpuTrace {
    pub fn new(gpu: &Gpu) -> Self {
        let [carry, update] = ["carry", "update"].map(|name| Shader::new(gpu, SHADER, name, FORMAT));
        Self::with(gpu, carry, update)
    }

    /// An empty one, for which nothing has to be compiled.
    pub fn sibling(&self, gpu: &Gpu) -> Self {
        Self::with(gpu, self.carry.sibling(gpu), self.update.sibling(gpu))
    }

    fn with(gpu: &Gpu, carry: Shader<Passes>, update: Shader<Passes>) -> Self {
        Self { carry, update, targets: [(); 2].map(|()| target(gpu, Size::square(1))), subject: None }
    }

    pub fn marks(&self) -> &wgpu::Texture {
        self.targets[0].texture()
    }

    /// Makes room in the texture that is written next.
    fn make_room(&mut self, gpu: &Gpu, size: Size) {
        if let Some(larger) = pass::outgrown(gpu, self.targets[1].texture(), size) {
            self.targets[1] = target(gpu, larger);
        }
    }

    /// Replaces the marks. They have no shades until a frame is [added](Self::add).
    pub fn start_from(&mut self, gpu: &Gpu, outlook: &Outlook) {
        let size @ Size { width, height } = outlook.raster.size;
        if size.area() > 0 && width.max(height) <= gpu.device.limits().max_texture_dimension_2d {
            let (subject, marks) = Subject::of_outlook(outlook);
            self.make_room(gpu, size);
            self.targets.swap(0, 1);
            let texels = Rect::new(0, 0, width.into(), height.into());
            gpu.write_texels(self.marks(), texels, bytemuck::cast_slice(&marks), size_of::<Mark>() as u32 * width);
            self.subject = Some(subject);
        }
    }

    pub fn add(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        samples: &wgpu::Texture,
        raster: Raster,
        frame: Sighting,
    ) {
        let passes = Subject::plan(&mut self.subject, raster, frame);
        for is_carrying in [true, false].into_iter().skip(usize::from(passes.carries == 0)) {
            self.make_room(gpu, raster.size);
            let mut pass = pass::begin_pass_over(encoder, &self.targets[1], wgpu::LoadOp::Load);
            pass.set_scissor_rect(0, 0, raster.size.width, raster.size.height);
            let shader = if is_carrying { &mut self.carry } else { &mut self.update };
            shader.cover(gpu, &mut pass, passes, &[samples, self.targets[0].texture()]);
            self.targets.swap(0, 1);
        }
    }
}
