//! Compiles shaders, and binds their inputs.

use std::sync::OnceLock;

use bytemuck::{Pod, Zeroable};
use wgpu::{BindingType, BufferBindingType, BufferUsages};

use super::border::Border;
use super::kernel::Kernel;
use super::larger;
use super::source::Utility;
use crate::geometry::Size;
use crate::gpu::{Gpu, GpuError, count};
use crate::rule::Rule;
use crate::rule::logic::Logic;

pub(super) const TEXEL_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Uint;

pub(super) struct Pipelines {
    pub gpu: Gpu,
    pub rule: Rule,
    pub border: Border,
    pub sheet_layout: wgpu::BindGroupLayout,
    pub sleep_layout: wgpu::BindGroupLayout,
    pub stamp_layout: wgpu::BindGroupLayout,
    pub utility_layout: wgpu::BindGroupLayout,
    /// A decision tree, and the buffers of Larger than Life.
    tree_layout: wgpu::BindGroupLayout,
    pub larger_layout: wgpu::BindGroupLayout,
    utilities: [OnceLock<wgpu::ComputePipeline>; Utility::ALL.len()],
    /// Text to replace in every shader, and what with, to stand for a faulty driver.
    #[cfg(test)]
    flaws: &'static [(&'static str, &'static str)],
}

/// The uniform of a utility that reads none. All utilities share a layout, so something has to be bound.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct NoSettings {
    padding: [u32; 4],
}

/// A kernel, compiled.
#[derive(Clone)]
pub(super) struct Stepper {
    pub kernel: Kernel,
    /// To start from an even generation and from an odd one.
    pub pipelines: [wgpu::ComputePipeline; 2],
    /// The second bind group, of a rule that is looked up in its decision tree.
    pub tree: Option<wgpu::BindGroup>,
    /// Under Larger than Life, the passes that make the sums.
    pub summing: Option<larger::Passes>,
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
        let utility_layout = layout(&[storage, buffer(BufferBindingType::Uniform)]);
        let sleep_layout = layout(&[texture, texture, storage, storage]);
        let stamp_layout = layout(&[storage]);
        let table = buffer(BufferBindingType::Storage { read_only: true });
        let tree_layout = layout(&[table]);
        let larger_layout = layout(&[table, storage, storage, buffer(BufferBindingType::Uniform)]);
        Self {
            gpu,
            rule,
            border,
            sheet_layout,
            sleep_layout,
            stamp_layout,
            utility_layout,
            tree_layout,
            larger_layout,
            utilities: Default::default(),
            #[cfg(test)]
            flaws: &[],
        }
    }

    #[cfg(test)]
    pub fn with_flaws(self, flaws: &'static [(&'static str, &'static str)]) -> Self {
        Self { flaws, ..self }
    }

    fn shader(&self, wgsl: String) -> wgpu::ShaderModuleDescriptor<'static> {
        #[cfg(test)]
        let wgsl = self.flaws.iter().fold(wgsl, |wgsl, (right, wrong)| wgsl.replace(right, wrong));
        wgpu::ShaderModuleDescriptor { label: None, source: wgpu::ShaderSource::Wgsl(wgsl.into()) }
    }

    /// It is compiled the first time.
    pub fn utility(&self, utility: Utility) -> &wgpu::ComputePipeline {
        self.utilities[utility as usize].get_or_init(|| {
            let layouts: &[_] = match utility {
                Utility::Compare | Utility::Spread => &[Some(&self.sleep_layout)],
                Utility::Stamp => &[Some(&self.stamp_layout)],
                _ => &[Some(&self.sheet_layout), Some(&self.utility_layout)],
            };
            let module = self.gpu.device.create_shader_module(self.shader(utility.wgsl(self.rule, self.border)));
            self.link(&module, &utility.entry_point(), layouts)
        })
    }

    fn link(
        &self,
        module: &wgpu::ShaderModule,
        entry_point: &str,
        layouts: &[Option<&wgpu::BindGroupLayout>],
    ) -> wgpu::ComputePipeline {
        count(&self.gpu.counts.pipelines);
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
        let (tree, second) = match self.rule.larger() {
            Some(_) => (None, Some(&self.larger_layout)),
            None => Logic::of(self.rule).tree().map(|tree| (tree, &self.tree_layout)).unzip(),
        };
        let layouts = &[Some(&self.sheet_layout), second][..1 + usize::from(second.is_some())];
        let module = |starts_odd| {
            let descriptor = self.shader(kernel.wgsl(self.rule, self.border, starts_odd));
            if second.is_some() {
                return self.gpu.device.create_shader_module(descriptor);
            }
            let checks = wgpu::ShaderRuntimeChecks::unchecked();
            // SAFETY: the checks guard against endless loops, access out of bounds and division by zero. A circuit's
            // shader has loops that count to two, or to a height that the host sets. `load` and `is_awake` clamp their
            // coordinates, `store` tests them, and every other array index is a constant once `unroll` has run, which a
            // test checks on the parsed shader. Every divisor is a count of at least 1.
            #[expect(unsafe_code, reason = "the checks cost a third of the speed")]
            unsafe {
                self.gpu.device.create_shader_module_trusted(descriptor, checks)
            }
        };
        let compile = || {
            let first = module(false);
            let even = self.link(&first, "main", layouts);
            let has_odd = self.rule.alternates() && kernel == Kernel::SINGLE;
            let odd = if has_odd { self.link(&module(true), "main", layouts) } else { even.clone() };
            let entries = tree.map(|tree| self.gpu.buffer_of(&tree.entries, BufferUsages::STORAGE));
            Stepper {
                kernel,
                pipelines: [even, odd],
                tree: entries.map(|entries| self.gpu.bind(&self.tree_layout, [entries.as_entire_binding()])),
                summing: self
                    .rule
                    .larger()
                    .map(|rule| larger::Passes::new(rule, |name| self.link(&first, name, layouts))),
            }
        };
        self.gpu.allocating(compile).await
    }

    /// The second bind group of a utility: a buffer to work in, and the uniform that its shader declares.
    pub fn inputs(&self, storage: &wgpu::Buffer, settings: impl Pod) -> wgpu::BindGroup {
        let uniform = self.gpu.buffer_of(&[settings], BufferUsages::UNIFORM);
        self.gpu.bind(&self.utility_layout, [storage.as_entire_binding(), uniform.as_entire_binding()])
    }

    pub fn dispatch(
        &self,
        pass: &mut wgpu::ComputePass,
        utility: Utility,
        groups: &[&wgpu::BindGroup],
        workgroups: Size,
    ) {
        pass.set_pipeline(self.utility(utility));
        (0..).zip(groups).for_each(|(index, &group)| pass.set_bind_group(index, group, &[]));
        pass.dispatch_workgroups(workgroups.width, workgroups.height, 1);
    }
}
