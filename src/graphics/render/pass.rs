//! Render passes that shade every pixel of their target.

use std::collections::VecDeque;

use wgpu::BufferUsages;

use crate::cells::Size;
use crate::device::Gpu;

/// Enough for the engine's three textures of samples, each with both of the trace's.
const MAX_BIND_GROUPS: usize = 8;

/// A pass that draws over all of `view`.
pub(crate) fn begin_pass(encoder: &mut wgpu::CommandEncoder, view: &wgpu::TextureView) -> wgpu::RenderPass<'static> {
    begin_pass_over(encoder, view, wgpu::LoadOp::default())
}

/// A pass that begins with `load`. One that draws a small part of a large texture is quicker if that is not a clear.
pub(super) fn begin_pass_over(
    encoder: &mut wgpu::CommandEncoder,
    view: &wgpu::TextureView,
    load: wgpu::LoadOp<wgpu::Color>,
) -> wgpu::RenderPass<'static> {
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    let attachment = wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
    let descriptor = wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() };
    encoder.begin_render_pass(&descriptor).forget_lifetime()
}

/// `fragment` is the source of the fragment shader with this `name`.
fn pipeline(gpu: &Gpu, fragment: &str, name: &str, format: wgpu::TextureFormat) -> wgpu::RenderPipeline {
    let source = wgpu::ShaderSource::Wgsl(with_vertex_shader(fragment).into());
    let module = &gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers: &[] },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some(name),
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

/// The size to replace a texture with, if it has no room for `needed`. It has some to spare, because a zoom changes
/// the number of samples in every frame.
pub(super) fn outgrown(gpu: &Gpu, texture: &wgpu::Texture, needed: Size) -> Option<Size> {
    let largest = gpu.device.limits().max_texture_dimension_2d;
    let side = |held: u32, needed: u32| held.max(needed.next_multiple_of(128).min(largest));
    let is_outgrown = texture.width() < needed.width || texture.height() < needed.height;
    is_outgrown.then(|| Size::new(side(texture.width(), needed.width), side(texture.height(), needed.height)))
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
    pub fn new(gpu: &Gpu, fragment: &str, name: &str, format: wgpu::TextureFormat) -> Self {
        Self::with(gpu, pipeline(gpu, fragment, name, format))
    }

    /// The same shader with a uniform of its own, so that both can be in one submission.
    pub fn sibling(&self, gpu: &Gpu) -> Self {
        Self::with(gpu, self.pipeline.clone())
    }

    fn with(gpu: &Gpu, pipeline: wgpu::RenderPipeline) -> Self {
        let uniform = gpu.buffer(size_of::<U>() as u64, BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        Self { pipeline, uniform, written: None, groups: VecDeque::new() }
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
