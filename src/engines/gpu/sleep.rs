//! Lets the kernel skip what cannot change. `shaders/sleep.wgsl` has the argument.

use wgpu::{BindingResource, BufferUsages};

use super::kernel::{Kernel, workgroups_over};
use super::pacer::Work;
use super::pipelines::Pipelines;
use super::source::Utility;
use super::stream::Stream;
use crate::cells::Size;
use crate::device::GpuError;

/// Which tiles of a sheet are asleep. It never leaves the GPU.
pub(super) struct SleepMap {
    /// A word for each tile. All zeros is all awake.
    pub is_asleep: wgpu::Buffer,
    /// The kernel that made the first texture from the second, if nothing else has touched them since.
    pub last_kernel: Option<Kernel>,
    /// False while the map is known to be all zeros.
    pub may_be_asleep: bool,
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
        Self { is_asleep, last_kernel: None, may_be_asleep: false, group, tiles }
    }

    /// To be called before anything but the same kernel writes to a texture.
    pub fn wake(&mut self, stream: &mut Stream) {
        self.last_kernel = None;
        if std::mem::take(&mut self.may_be_asleep) {
            stream.encoder().clear_buffer(&self.is_asleep, 0, None);
        }
    }

    /// The sheet's halo has just been refreshed.
    pub async fn update(&mut self, pipelines: &Pipelines, stream: &mut Stream) -> Result<(), GpuError> {
        if self.last_kernel.is_some() {
            self.may_be_asleep = true;
            let work = Work { is_dense: false, ..Work::reading((64 * 64 * self.tiles.area()).into()) };
            let pass = stream.ride_along(work).await?;
            for utility in [Utility::Compare, Utility::Spread] {
                pipelines.dispatch(pass, utility, &[&self.group], workgroups_over(self.tiles));
            }
        }
        Ok(())
    }
}
