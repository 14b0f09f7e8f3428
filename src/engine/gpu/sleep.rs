//! Lets the kernel skip what cannot change. `shaders/sleep.wgsl` has the argument.

use wgpu::{BindingResource, BufferUsages};

use super::Kernel;
use super::pipelines::{Pipelines, workgroups_over};
use crate::geometry::Size;
use crate::gpu::Gpu;

/// Which tiles of a sheet are asleep. It never leaves the GPU.
pub(super) struct SleepMap {
    /// A word for each tile. All zeros is all awake.
    pub is_asleep: wgpu::Buffer,
    /// The kernel that made the first texture from the second, if nothing else has touched them since.
    pub last_kernel: Option<Kernel>,
    group: wgpu::BindGroup,
    tiles: Size,
}

impl SleepMap {
    pub fn new(pipelines: &Pipelines, views: &[wgpu::TextureView; 2], texels: Size) -> Self {
        let tiles = Size::new(texels.width, texels.height.div_ceil(32));
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_DST;
        let [is_asleep, is_calm] = [(); 2].map(|()| pipelines.gpu.buffer(4 * tiles.area(), usage));
        let flags = [&is_asleep, &is_calm].map(wgpu::Buffer::as_entire_binding);
        let group =
            pipelines.gpu.bind(&pipelines.sleep_layout, views.iter().map(BindingResource::TextureView).chain(flags));
        Self { is_asleep, last_kernel: None, group, tiles }
    }

    /// To be called before anything but the same kernel writes to a texture.
    pub fn wake(&mut self, gpu: &Gpu) {
        if self.last_kernel.take().is_some() {
            let mut encoder = gpu.encoder();
            encoder.clear_buffer(&self.is_asleep, 0, None);
            _ = gpu.submit(encoder);
        }
    }

    /// The sheet's margin has just been refreshed.
    pub fn update(&self, pipelines: &Pipelines, pass: &mut wgpu::ComputePass) {
        if self.last_kernel.is_none() {
            return;
        }
        let workgroups = workgroups_over(self.tiles);
        pass.set_bind_group(0, &self.group, &[]);
        for pipeline in pipelines.sleep() {
            pass.set_pipeline(pipeline);
            pass.dispatch_workgroups(workgroups.width, workgroups.height, 1);
        }
    }
}
