//! Render passes that shade every pixel of their target.

use crate::gpu::Gpu;

/// A pass that draws over all of `target`.
pub(crate) fn begin_pass(encoder: &mut wgpu::CommandEncoder, target: &wgpu::Texture) -> wgpu::RenderPass<'static> {
    let view = &target.create_view(&Default::default());
    let attachment =
        wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops: Default::default() };
    let descriptor = wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() };
    encoder.begin_render_pass(&descriptor).forget_lifetime()
}

/// `fragment` is the source of a fragment shader.
pub(super) fn pipeline(gpu: &Gpu, fragment: &str, format: wgpu::TextureFormat) -> wgpu::RenderPipeline {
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
    [include_str!("../../shaders/cover.wgsl"), fragment].concat()
}

pub(super) fn bind(
    gpu: &Gpu,
    pipeline: &wgpu::RenderPipeline,
    uniform: &wgpu::Buffer,
    textures: &[&wgpu::Texture],
) -> wgpu::BindGroup {
    let views: Vec<_> = textures.iter().map(|texture| texture.create_view(&Default::default())).collect();
    let views = views.iter().map(wgpu::BindingResource::TextureView);
    gpu.bind(&pipeline.get_bind_group_layout(0), [uniform.as_entire_binding()].into_iter().chain(views))
}

pub(super) fn cover(pass: &mut wgpu::RenderPass, pipeline: &wgpu::RenderPipeline, group: &wgpu::BindGroup) {
    pass.set_pipeline(pipeline);
    pass.set_bind_group(0, group, &[]);
    pass.draw(0..3, 0..1);
}
