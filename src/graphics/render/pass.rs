//! Render passes that shade every pixel of their target.

use std::collections::VecDeque;

use wgpu::BufferUsages;

use crate::cells::Size;
use crate::device::Gpu;

/// Enough for the engine's three textures of samples, each with both of the activity's.
const MAX_BIND_GROUPS: usize = 8;

/// A pass that draws over all of `view`.
pub(crate) fn begin_pass(encoder: &mut wgpu::CommandEncoder, view: &wgpu::TextureView) -> wgpu::RenderPass<'static> {
    let attachment =
        wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops: Default::default() };
    let descriptor = wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() };
    encoder.begin_render_pass(&descriptor).forget_lifetime()
}

/// `fragment` is the source of a fragment shader.
fn pipeline(gpu: &Gpu, fragment: &str, format: wgpu::TextureFormat) -> wgpu::RenderPipeline {
    let source = wgpu::ShaderSource::Wgsl(with_vertex_shader(fragment).into());
    let module = &gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers: &[] },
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
    })
}

pub(super) fn with_vertex_shader(fragment: &str) -> String {
    [include_str!("../../../shaders/cover.wgsl"), fragment].concat()
}

/// The size to replace a texture with, if it has no room for `needed`.
pub(super) fn outgrown(texture: &wgpu::Texture, needed: Size) -> Option<Size> {
    let held = Size::new(texture.width(), texture.height());
    Some(Size::new(held.width.max(needed.width), held.height.max(needed.height))).filter(|&both| both != held)
}

/// A fragment shader that takes a uniform of type `U`, and then some textures.
pub(super) struct Shader<U> {
    pipeline: wgpu::RenderPipeline,
    uniform: wgpu::Buffer,
    written: Option<U>,
    /// For the textures that were used lately, the newest first.
    groups: VecDeque<(Vec<wgpu::Texture>, wgpu::BindGroup)>,
}

impl<U: bytemuck::Pod + PartialEq> Shader<U> {
    pub fn new(gpu: &Gpu, fragment: &str, format: wgpu::TextureFormat) -> Self {
        let uniform = gpu.buffer(size_of::<U>() as u64, BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        Self { pipeline: pipeline(gpu, fragment, format), uniform, written: None, groups: VecDeque::new() }
    }

    /// Shades every pixel. A submission can have only one value of the uniform.
    pub fn cover(&mut self, gpu: &Gpu, pass: &mut wgpu::RenderPass, value: U, textures: &[&wgpu::Texture]) {
        if self.written.replace(value) != Some(value) {
            gpu.queue.write_buffer(&self.uniform, 0, bytemuck::bytes_of(&value));
        }
        let known = self.groups.iter().position(|(bound, _)| bound.iter().eq(textures.iter().copied()));
        if known.is_none() {
            let views: Vec<_> = textures.iter().map(|texture| texture.create_view(&Default::default())).collect();
            let views = views.iter().map(wgpu::BindingResource::TextureView);
            let resources = [self.uniform.as_entire_binding()].into_iter().chain(views);
            let group = gpu.bind(&self.pipeline.get_bind_group_layout(0), resources);
            self.groups.truncate(MAX_BIND_GROUPS - 1);
            self.groups.push_front((textures.iter().copied().cloned().collect(), group));
        }
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.groups[known.unwrap_or(0)].1, &[]);
        pass.draw(0..3, 0..1);
    }
}
