//! Keeps, beside each sample of the picture, how lately it changed.

use wgpu::{TextureFormat, TextureUsages};

use super::pass::{self, Shader};
use crate::cells::{Raster, Size};
use crate::device::Gpu;

pub(super) const SHADER: &str = include_str!("../../../shaders/activity.wgsl");
const FORMAT: TextureFormat = TextureFormat::Rg32Uint;

/// As `activity.wgsl` declares it.
#[derive(Clone, Copy, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Last {
    offset: [i32; 2],
    size: [u32; 2],
    is_older: u32,
    padding: [u32; 3],
}

pub(super) struct Activity {
    shader: Shader<Last>,
    /// The first has the last picture. They only grow.
    targets: [wgpu::TextureView; 2],
    /// The last picture's raster and generation.
    last: Option<(Raster, u64)>,
}

fn target(gpu: &Gpu, size: Size) -> wgpu::TextureView {
    let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
    gpu.texture(size, FORMAT, usage).create_view(&Default::default())
}

impl Activity {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            shader: Shader::new(gpu, SHADER, FORMAT),
            targets: [(); 2].map(|()| target(gpu, Size::square(1))),
            last: None,
        }
    }

    /// The last picture's samples, each beside its heat.
    pub fn texture(&self) -> Option<&wgpu::Texture> {
        self.last.map(|_| self.targets[0].texture())
    }

    pub fn forget(&mut self) {
        self.last = None;
    }

    pub fn track(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        samples: &wgpu::Texture,
        raster: Raster,
        generation: u64,
    ) {
        let comparable = self.last.filter(|&(old, then)| old.level == raster.level && then <= generation);
        let last = comparable.map_or(Last::default(), |(old, then)| {
            let offset = |new: i64, old: i64| (new.saturating_sub(old) >> raster.level).clamp(-1 << 30, 1 << 30) as i32;
            Last {
                offset: [offset(raster.corner.x, old.corner.x), offset(raster.corner.y, old.corner.y)],
                size: [old.size.width, old.size.height],
                is_older: (generation > then).into(),
                ..Last::default()
            }
        });
        if let Some(larger) = pass::outgrown(self.targets[1].texture(), raster.size) {
            self.targets[1] = target(gpu, larger);
        }
        let mut pass = pass::begin_pass(encoder, &self.targets[1]);
        pass.set_scissor_rect(0, 0, raster.size.width, raster.size.height);
        self.shader.cover(gpu, &mut pass, last, &[samples, self.targets[0].texture()]);
        self.targets.swap(0, 1);
        self.last = Some((raster, generation));
    }
}
