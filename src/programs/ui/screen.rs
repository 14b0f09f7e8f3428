//! The window's surface, and drawing a frame on it.

use std::sync::Arc;

use anyhow::{Context, Result};
use web_time::Instant;
use wgpu::CurrentSurfaceTexture;
use winit::event_loop::OwnedDisplayHandle;
use winit::window::Window;

use crate::base::Logged;
use crate::device::{self, Gpu};
use crate::graphics::render::{self, FieldRenderer, Look, Vector};

/// When this many devices in a row fail as soon as they are opened, the window gives up.
const MAX_QUICK_LOSSES: u32 = 5;
const SHORTEST_LIFE: std::time::Duration = std::time::Duration::from_secs(2);

pub(super) struct Screen {
    pub window: Arc<Window>,
    pub gpu: Gpu,
    pub field: FieldRenderer,
    pub minimap: FieldRenderer,
    display: OwnedDisplayHandle,
    instance: wgpu::Instance,
    /// `None` after it has been lost, until the next frame makes another.
    surface: Option<wgpu::Surface<'static>>,
    configuration: wgpu::SurfaceConfiguration,
    is_configured: bool,
    overlay: egui_wgpu::Renderer,
    adapter_name: Option<String>,
    opened: Instant,
    quick_losses: u32,
}

/// An adapter that does not open is passed over, since after a double click there is no way to name another.
async fn open_first(
    adapters: Vec<wgpu::Adapter>,
    name: Option<&str>,
) -> Result<(wgpu::Adapter, Gpu), device::GpuError> {
    let mut failure = None;
    for adapter in adapters {
        match Gpu::for_a_window(&adapter).await {
            Ok(gpu) => {
                let instead = device::adapter::describe(&gpu.info);
                failure.inspect(|error| log::warn!("drawing with {instead}, since a better adapter failed: {error}"));
                return Ok((adapter, gpu));
            }
            Err(error) => failure = failure.or(Some(error)),
        }
    }
    Err(failure
        .or(name.map(|name| device::GpuError::NoSuchAdapter(name.into())))
        .unwrap_or(device::GpuError::NoAdapter))
}

impl Screen {
    pub async fn replace_device(&mut self, window: Option<Window>) -> Result<()> {
        let lost = self.gpu.check().err();
        self.surface = None;
        let losses = if self.opened.elapsed() < SHORTEST_LIFE { self.quick_losses + 1 } else { 0 };
        if let Some(error) = lost.filter(|_| losses > MAX_QUICK_LOSSES) {
            return Err(error.into());
        }
        let window = window.map_or_else(|| Arc::clone(&self.window), Arc::new);
        *self = Self::new(window, self.display.clone(), self.adapter_name.clone()).await?;
        self.quick_losses = losses;
        Ok(())
    }

    pub async fn new(window: Arc<Window>, display: OwnedDisplayHandle, adapter_name: Option<String>) -> Result<Self> {
        // Each device has its own: two OpenGL devices of one instance would share a context, but not its lock.
        let instance = super::host::instance(display.clone()).await;
        let surface = instance.create_surface(Arc::clone(&window)).or_log("make a surface");
        let surface = surface.ok_or(device::GpuError::NoAdapter)?;
        let adapters = super::host::adapters(&instance, &surface, adapter_name.as_deref()).await?;
        let (adapter, gpu) = open_first(adapters, adapter_name.as_deref()).await?;

        let mut configuration =
            surface.get_default_config(&adapter, 1, 1).context("the adapter cannot draw in a window")?;
        let formats = surface.get_capabilities(&adapter).formats;
        configuration.format = egui_wgpu::preferred_framebuffer_format(&formats)?;
        configuration.present_mode = wgpu::PresentMode::AutoVsync;
        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        let overlay = egui_wgpu::Renderer::new(&gpu.device, configuration.format, options);
        let field = FieldRenderer::new(gpu.clone(), configuration.format);
        Ok(Self {
            window,
            gpu,
            minimap: field.sibling(),
            field,
            display,
            instance,
            surface: Some(surface),
            configuration,
            is_configured: false,
            overlay,
            adapter_name,
            opened: Instant::now(),
            quick_losses: 0,
        })
    }

    /// The texture to draw on, unless the window is hidden or its surface needs renewing first.
    fn acquire(&mut self) -> Result<Option<wgpu::SurfaceTexture>> {
        let largest = self.gpu.device.limits().max_texture_dimension_2d;
        let size = self.window.inner_size();
        let (width, height) = (size.width.min(largest), size.height.min(largest));
        if width == 0 || height == 0 {
            return Ok(None);
        }
        let surface = match &mut self.surface {
            Some(surface) => surface,
            lost => lost.insert(self.instance.create_surface(Arc::clone(&self.window))?),
        };
        if !self.is_configured || (width, height) != (self.configuration.width, self.configuration.height) {
            (self.configuration.width, self.configuration.height, self.is_configured) = (width, height, true);
            let _held = self.gpu.hold_submissions();
            surface.configure(&self.gpu.device, &self.configuration);
        }
        // A device that is lost configures nothing, and then wgpu would panic.
        if self.gpu.check().is_err() {
            return Ok(None);
        }
        match surface.get_current_texture() {
            CurrentSurfaceTexture::Success(texture) => return Ok(Some(texture)),
            CurrentSurfaceTexture::Suboptimal(texture) => {
                self.is_configured = false;
                return Ok(Some(texture));
            }
            CurrentSurfaceTexture::Occluded => return Ok(None),
            CurrentSurfaceTexture::Timeout => {}
            CurrentSurfaceTexture::Outdated | CurrentSurfaceTexture::Validation => self.is_configured = false,
            CurrentSurfaceTexture::Lost => (self.surface, self.is_configured) = (None, false),
        }
        self.window.request_redraw();
        Ok(None)
    }

    pub fn draw(
        &mut self,
        look: &Look,
        minimap: Option<&Look>,
        shapes: &[egui::ClippedPrimitive],
        mut textures: egui::TexturesDelta,
        scale: f32,
    ) -> Result<()> {
        for (id, changes) in textures.set.drain() {
            changes
                .iter()
                .for_each(|change| self.overlay.update_texture(&self.gpu.device, &self.gpu.queue, id, change));
        }
        let freed = std::mem::take(&mut textures.free);
        let target = self.acquire()?;
        let Gpu { device, queue, .. } = &self.gpu;
        let mut encoder = self.gpu.encoder();
        self.field.prepare(&mut encoder);
        self.minimap.prepare(&mut encoder);
        if let Some(wgpu::SurfaceTexture { texture, .. }) = &target {
            let screen = egui_wgpu::ScreenDescriptor {
                size_in_pixels: [texture.width(), texture.height()],
                pixels_per_point: scale,
            };
            self.overlay.update_buffers(device, queue, &mut encoder, shapes, &screen);
            let mut pass = render::begin_pass(&mut encoder, &texture.create_view(&Default::default()));
            self.field.draw(&mut pass, look);
            if let Some(look) = minimap {
                // The surface may have shrunk since the frame was laid out.
                let within = |Vector { x, y }| [(x as u32).min(texture.width()), (y as u32).min(texture.height())];
                let ([left, top], [right, bottom]) =
                    (within(look.camera.corner()), within(look.camera.corner() + look.camera.size()));
                pass.set_scissor_rect(left, top, right - left, bottom - top);
                self.minimap.draw(&mut pass, look);
            }
            self.overlay.render(&mut pass, shapes, &screen);
        }
        // Even a hidden window submits, or its uploads would pile up.
        _ = self.gpu.submit(encoder);
        if let Some(target) = target {
            self.window.pre_present_notify();
            queue.present(target);
        }
        freed.iter().for_each(|id| self.overlay.free_texture(id));
        if self.gpu.check().is_err() {
            self.window.request_redraw();
        }
        Ok(())
    }
}
