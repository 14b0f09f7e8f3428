//! Compiles shaders, and binds their inputs.

use std::cell::{OnceCell, RefCell};

use hashbrown::HashMap;
use wgpu::{BindingType, BufferBindingType, BufferUsages};

use super::field::Border;
use super::kernel::Kernel;
use super::source::{Chore, sleep_wgsl};
use crate::geometry::Size;
use crate::gpu::{Gpu, GpuError};
use crate::rule::Rule;

pub(super) const TEXEL_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Uint;

/// For the shaders whose workgroup is 16 by 8.
pub(super) fn workgroups_over(invocations: Size) -> Size {
    Size::new(invocations.width.div_ceil(16), invocations.height.div_ceil(8))
}

pub(super) struct Pipelines {
    pub gpu: Gpu,
    pub rule: Rule,
    pub border: Border,
    pub sheet_layout: wgpu::BindGroupLayout,
    pub sleep_layout: wgpu::BindGroupLayout,
    sleep: OnceCell<[wgpu::ComputePipeline; 2]>,
    chore_layout: wgpu::BindGroupLayout,
    chores: RefCell<HashMap<Chore, wgpu::ComputePipeline>>,
}

/// A kernel, compiled.
#[derive(Clone)]
pub(super) struct Stepper {
    pub kernel: Kernel,
    /// To start from an even generation and from an odd one.
    pub pipelines: [wgpu::ComputePipeline; 2],
}

impl Pipelines {
    pub fn new(gpu: Gpu, rule: Rule, border: Border) -> Self {
        let layout = |types: &[BindingType]| {
            let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry {
                binding,
                visibility: wgpu::ShaderStages::COMPUTE,
                ty,
                count: None,
            };
            let entries: Vec<_> = (0..).zip(types).map(entry).collect();
            gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
        };
        let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let view_dimension = wgpu::TextureViewDimension::D2;
        let texture =
            BindingType::Texture { sample_type: wgpu::TextureSampleType::Uint, view_dimension, multisampled: false };
        let storage = buffer(BufferBindingType::Storage { read_only: false });
        let sheet_layout = layout(&[
            texture,
            BindingType::StorageTexture {
                access: wgpu::StorageTextureAccess::WriteOnly,
                format: TEXEL_FORMAT,
                view_dimension,
            },
            buffer(BufferBindingType::Uniform),
            buffer(BufferBindingType::Storage { read_only: true }),
        ]);
        let chore_layout = layout(&[storage, buffer(BufferBindingType::Uniform)]);
        let sleep_layout = layout(&[texture, texture, storage, storage]);
        Self {
            gpu,
            rule,
            border,
            sheet_layout,
            sleep_layout,
            sleep: OnceCell::new(),
            chore_layout,
            chores: RefCell::default(),
        }
    }

    fn module(&self, wgsl: String) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(wgsl.into());
        self.gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
    }

    pub fn sleep(&self) -> &[wgpu::ComputePipeline; 2] {
        self.sleep.get_or_init(|| {
            let module = self.module(sleep_wgsl(self.rule));
            ["compare", "spread"].map(|entry_point| self.link(&module, entry_point, &[Some(&self.sleep_layout)]))
        })
    }

    fn link(
        &self,
        module: &wgpu::ShaderModule,
        entry_point: &str,
        layouts: &[Option<&wgpu::BindGroupLayout>],
    ) -> wgpu::ComputePipeline {
        let descriptor = wgpu::PipelineLayoutDescriptor { label: None, bind_group_layouts: layouts, immediate_size: 0 };
        self.gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(entry_point),
            layout: Some(&self.gpu.device.create_pipeline_layout(&descriptor)),
            module,
            entry_point: Some(entry_point),
            compilation_options: Default::default(),
            cache: None,
        })
    }

    pub async fn compile(&self, kernel: Kernel) -> Result<Stepper, GpuError> {
        let pipeline = |starts_odd| {
            let source = wgpu::ShaderSource::Wgsl(kernel.wgsl(self.rule, self.border, starts_odd).into());
            let (descriptor, checks) =
                (wgpu::ShaderModuleDescriptor { label: None, source }, wgpu::ShaderRuntimeChecks::unchecked());
            // SAFETY: the checks guard against endless loops, access out of bounds and division by zero. A step
            // shader's loops count to a height that the host sets. `load` and `is_awake` clamp their coordinates,
            // `store` tests them, and every other array index is a constant. Every divisor is a count of at least 1.
            #[expect(unsafe_code, reason = "the checks cost a third of the speed")]
            let module = unsafe { self.gpu.device.create_shader_module_trusted(descriptor, checks) };
            self.link(&module, "main", &[Some(&self.sheet_layout)])
        };
        let compile = || {
            let even = pipeline(false);
            let odd = if self.rule.alternates() && kernel == Kernel::SINGLE { pipeline(true) } else { even.clone() };
            Stepper { kernel, pipelines: [even, odd] }
        };
        self.gpu.allocating(compile).await
    }

    /// The second bind group of a chore: a buffer to work in, and up to twelve words of settings.
    pub fn inputs(&self, storage: &wgpu::Buffer, settings: &[u32]) -> wgpu::BindGroup {
        let mut padded = [0; 12];
        padded[..settings.len()].copy_from_slice(settings);
        let uniform = self.gpu.buffer_of(&padded, BufferUsages::UNIFORM);
        self.gpu.bind(&self.chore_layout, [storage.as_entire_binding(), uniform.as_entire_binding()])
    }

    pub fn dispatch(
        &self,
        pass: &mut wgpu::ComputePass,
        chore: Chore,
        groups: [&wgpu::BindGroup; 2],
        workgroups: Size,
    ) {
        let mut chores = self.chores.borrow_mut();
        pass.set_pipeline(chores.entry(chore).or_insert_with(|| {
            let module = self.module(chore.wgsl(self.rule, self.border));
            self.link(&module, &chore.entry_point(), &[Some(&self.sheet_layout), Some(&self.chore_layout)])
        }));
        (0..).zip(groups).for_each(|(index, group)| pass.set_bind_group(index, group, &[]));
        pass.dispatch_workgroups(workgroups.width, workgroups.height, 1);
    }

    /// An encoder that holds one compute pass.
    pub fn record(&self, record: impl FnOnce(&mut wgpu::ComputePass)) -> wgpu::CommandEncoder {
        let mut encoder = self.gpu.encoder();
        record(&mut encoder.begin_compute_pass(&Default::default()));
        encoder
    }
}
