//! A GPU device, shared by the engine and the renderer.

mod adapter;

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use futures_channel::oneshot;

pub(crate) use adapter::{adapters, choose, describe, find, instance, is_software};

use crate::pattern::{Picture, Raster};

/// Why the GPU cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GpuError {
    /// There is no driver, or none that runs compute shaders.
    #[error(
        "no usable GPU adapter was found; install a Vulkan driver (on Debian, mesa-vulkan-drivers and libvulkan1), \
         or use `gpulife run` or `gpulife bench` with --engine cpu, which need none"
    )]
    NoAdapter,
    /// No adapter has the name that was asked for.
    #[error("no GPU adapter matches \"{}\"; `gpulife adapters` lists them", .0.escape_debug())]
    NoSuchAdapter(String),
    /// The card has no room for the field.
    #[error("the GPU is out of memory; use a smaller field or --engine cpu")]
    OutOfMemory,
    /// A kernel gave cells that differ from the reference engine's.
    #[error("this GPU's driver computes wrong cells with the kernel \"{0}\"; update it, or use --engine cpu")]
    WrongResult(String),
    /// The device stopped working.
    #[error("the GPU failed ({0}); try another --adapter, or --engine cpu")]
    Failed(String),
}

impl GpuError {
    fn failed(cause: impl std::fmt::Display) -> Self {
        Self::Failed(cause.to_string().split_whitespace().collect::<Vec<_>>().join(" "))
    }

    /// wgpu gives up a device that runs out of memory anywhere but in making a resource, and says so only in words.
    fn lost(why: &str) -> Self {
        match why.to_lowercase().contains("out of memory") {
            true => Self::OutOfMemory,
            false => Self::failed(format!("device lost {why}")),
        }
    }
}

impl From<wgpu::Error> for GpuError {
    fn from(error: wgpu::Error) -> Self {
        if matches!(error, wgpu::Error::OutOfMemory { .. }) { Self::OutOfMemory } else { Self::failed(error) }
    }
}

/// The samples for one picture of the field, wherever the engine made them.
#[derive(Clone, Debug)]
pub(crate) enum Frame {
    Host(Picture),
    Device { raster: Raster, samples: wgpu::Texture, device: wgpu::Device },
}

#[derive(Clone, Debug)]
pub(crate) struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub info: Arc<wgpu::AdapterInfo>,
    pub can_compute: bool,
    /// The first thing that went wrong. wgpu reports errors out of line, and would panic by default.
    fault: Arc<OnceLock<GpuError>>,
    submitting: Arc<Mutex<()>>,
}

/// Work that the GPU has been given.
#[must_use]
pub(crate) struct Submission {
    index: wgpu::SubmissionIndex,
    done: oneshot::Receiver<()>,
}

impl Gpu {
    /// Opens the best adapter that can step cells, among those that match `name`.
    pub async fn open(name: Option<&str>) -> Result<Self, GpuError> {
        Self::on(&find(name).await?).await
    }

    pub async fn on(adapter: &wgpu::Adapter) -> Result<Self, GpuError> {
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & wgpu::Features::SUBGROUP,
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = adapter.request_device(&descriptor).await.map_err(GpuError::failed)?;
        let fault = Arc::<OnceLock<GpuError>>::default();
        let (on_error, on_loss) = (Arc::clone(&fault), Arc::clone(&fault));
        device.on_uncaptured_error(Arc::new(move |error| _ = on_error.set(error.into())));
        device.set_device_lost_callback(move |_, why| _ = on_loss.set(GpuError::lost(&why)));
        let (info, can_compute) = (Arc::new(adapter.get_info()), adapter::can_compute(adapter));
        Ok(Self { device, queue, info, can_compute, fault, submitting: Arc::default() })
    }

    pub fn is_software(&self) -> bool {
        is_software(&self.info)
    }

    /// Whether it could beat the CPU.
    pub fn is_worth_using(&self) -> bool {
        self.can_compute && !self.is_software() && self.check().is_ok()
    }

    #[cfg(feature = "gui")]
    pub fn can_show(&self, frame: &Frame) -> bool {
        !matches!(frame, Frame::Device { device, .. } if *device != self.device)
    }

    pub fn check(&self) -> Result<(), GpuError> {
        self.fault.get().map_or(Ok(()), |fault| Err(fault.clone()))
    }

    /// Keeps other threads from submitting, as configuring a surface requires.
    pub fn hold_submissions(&self) -> MutexGuard<'_, ()> {
        self.submitting.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    pub fn submit(&self, encoder: wgpu::CommandEncoder) -> Submission {
        let (sender, done) = oneshot::channel();
        encoder.on_submitted_work_done(move || _ = sender.send(()));
        let commands = encoder.finish();
        let _held = self.hold_submissions();
        Submission { index: self.queue.submit([commands]), done }
    }

    pub async fn wait(&self, Submission { index, done }: Submission) -> Result<(), GpuError> {
        self.check()?;
        self.device
            .poll(wgpu::PollType::Wait { submission_index: Some(index), timeout: None })
            .map_err(GpuError::failed)?;
        self.check()?;
        done.await.map_err(GpuError::failed)
    }

    pub async fn run(&self, encoder: wgpu::CommandEncoder) -> Result<(), GpuError> {
        self.wait(self.submit(encoder)).await
    }

    /// A buffer to copy into and then [`Gpu::read`].
    pub fn readback_buffer(&self, size: u64) -> wgpu::Buffer {
        self.buffer(size, wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ)
    }

    pub fn buffer(&self, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
    }

    pub fn buffer_of(&self, words: &[u32], usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let buffer = self.buffer(size_of_val(words) as u64, usage | wgpu::BufferUsages::COPY_DST);
        self.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(words));
        buffer
    }

    pub fn texture(&self, size: crate::Size, format: wgpu::TextureFormat, usage: wgpu::TextureUsages) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: size.width, height: size.height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
        })
    }

    /// Binds `resources` in order, from binding 0.
    pub fn bind<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        let entries: Vec<_> =
            (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    /// Runs `encoder`, and returns what it left in `buffer`.
    pub async fn read(&self, encoder: wgpu::CommandEncoder, buffer: &wgpu::Buffer) -> Result<Vec<u32>, GpuError> {
        let (sender, mapped) = oneshot::channel();
        encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., move |result| _ = sender.send(result));
        self.run(encoder).await?;
        mapped.await.map_err(GpuError::failed)?.map_err(GpuError::failed)?;
        Ok(bytemuck::pod_collect_to_vec(&buffer.get_mapped_range(..).map_err(GpuError::failed)?[..]))
    }

    /// The words of a rectangle of texels, row after row.
    pub async fn read_texels(&self, texture: &wgpu::Texture, texels: crate::Rect) -> Result<Vec<u32>, GpuError> {
        let (width, height) = (texels.width as u32, texels.height as u32);
        let row_bytes = width * texture.format().block_copy_size(None).unwrap_or(4);
        let stride = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = self.readback_buffer(u64::from(stride) * texels.height);
        let mut encoder = self.encoder();
        let origin = wgpu::Origin3d { x: texels.x as u32, y: texels.y as u32, z: 0 };
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(stride), rows_per_image: None };
        encoder.copy_texture_to_buffer(
            wgpu::TexelCopyTextureInfo { origin, ..texture.as_image_copy() },
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        );
        let words = self.read(encoder, &buffer).await?;
        Ok(words.chunks(stride as usize / 4).map(|row| &row[..row_bytes as usize / 4]).collect::<Vec<_>>().concat())
    }

    /// Calls `create`, and turns a lack of memory into an error that leaves the device usable.
    pub async fn allocating<T>(&self, create: impl FnOnce() -> T) -> Result<T, GpuError> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let [outer, middle, inner] =
            [Validation, Internal, OutOfMemory].map(|filter| self.device.push_error_scope(filter));
        let created = create();
        let [first, second, third] = [inner.pop(), middle.pop(), outer.pop()];
        let error = first.await.or(second.await).or(third.await);
        // Scopes catch nothing on a lost device.
        self.check()?;
        error.map_or(Ok(created), |error| Err(error.into()))
    }
}
