//! The buffers that Larger than Life is summed in, and the order of its passes.

use wgpu::BufferUsages;

use super::kernel::workgroups_over;
use super::larger::{Layout, Passes, table};
use super::pacer::Work;
use super::pipelines::{NoSettings, Pipelines};
use super::sheet::Sheet;
use super::source::Utility;
use super::stream::Stream;
use crate::cells::rule::larger::Larger;
use crate::cells::{Rect, Size};
use crate::device::GpuError;

/// The sheets of a field use it one after another.
pub(super) struct Scratch {
    layout: Layout,
    group: wgpu::BindGroup,
    for_gathering: wgpu::BindGroup,
    /// For each sheet, those that have cells within its margin.
    sources: Vec<Vec<usize>>,
}

impl Scratch {
    /// `parity` is that of the field's first cell.
    pub fn new(
        pipelines: &Pipelines,
        rule: &Larger,
        sheets: &[Sheet],
        parity: u32,
        sources_for: impl Fn(Rect, u32) -> Vec<usize>,
    ) -> Self {
        let (gpu, sums, Rect { width, height, .. }) = (&pipelines.gpu, rule.sums(), sheets[0].area);
        let layout = Layout::of(sums, Size::new(width as u32, height as u32));
        let [patches, numbers] =
            layout.bytes(pipelines.rule.bit_planes() as u64).map(|bytes| gpu.buffer(bytes, BufferUsages::STORAGE));
        let window = [layout.patches.width, layout.patches.height, layout.band_height, parity];
        let (table, window) =
            (gpu.buffer_of(&table(sums), BufferUsages::STORAGE), gpu.buffer_of(&window, BufferUsages::UNIFORM));
        Self {
            layout,
            group: gpu
                .bind(&pipelines.larger_layout, [&table, &patches, &numbers, &window].map(|it| it.as_entire_binding())),
            for_gathering: pipelines.inputs(&patches, NoSettings::default()),
            sources: sheets.iter().map(|sheet| sources_for(sheet.area, sums.margin)).collect(),
        }
    }

    pub async fn step(
        &self,
        pipelines: &Pipelines,
        stream: &mut Stream,
        passes: &Passes,
        decide: &wgpu::ComputePipeline,
        sheets: &mut [Sheet],
    ) -> Result<(), GpuError> {
        let Layout { patches, band_height, layers, rows_in_layer } = self.layout;
        for (sheet, sources) in sheets.iter().zip(&self.sources) {
            let work = Work::stepping(sheet.area.area(), 1);
            stream.make_space(work).await?;
            let run = |pass: &mut wgpu::ComputePass, pipeline, workgroups: Size, layers: u32| {
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, &sheet.groups[0], &[]);
                pass.set_bind_group(1, &self.group, &[]);
                pass.dispatch_workgroups(workgroups.width, workgroups.height, layers);
            };
            let pass = stream.pass_for(work);
            run(pass, &passes.prepare, workgroups_over(patches), 1);
            for &source in sources {
                let workgroups = Size::new(patches.area().div_ceil(64) as u32, 1);
                let groups = [&sheets[source].groups[0], &self.for_gathering];
                pipelines.dispatch(pass, Utility::Gather, &groups, workgroups);
            }
            if let Some(count_across) = &passes.count_across {
                run(pass, count_across, Size::new(patches.height.div_ceil(64), 1), 1);
            }
            let Some((spread, downs)) = &passes.stored_sums else {
                let invocations = patches.width * (sheet.area.height as u32).div_ceil(band_height);
                run(pass, decide, Size::new(invocations.div_ceil(64), 1), 1);
                continue;
            };
            run(pass, spread, workgroups_over(Size::new(patches.width, rows_in_layer)), layers);
            downs.iter().for_each(|down| run(pass, down, Size::new(patches.width, 1), layers));
            let texels = Size::new(sheet.area.width.div_ceil(64) as u32, band_height / 2);
            run(pass, decide, workgroups_over(texels), layers);
        }
        sheets.iter_mut().for_each(Sheet::flip);
        Ok(())
    }
}
