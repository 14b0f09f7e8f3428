//! A rectangle of cells on the GPU, cut into sheets, and how it is stepped.

use super::border::Border;
use super::kernel::Kernel;
use super::pacer::Work;
use super::pipelines::{NoSettings, Pipelines, Stepper};
use super::scratch::Scratch;
use super::sheet::{HALO, Halo, Sheet, SheetLimits, TEXEL_CELLS};
use super::source::Utility;
use super::stream::Stream;
use crate::cells::{Point, Rect, Size, Topology};
use crate::device::GpuError;

pub(super) struct Field {
    pub area: Rect,
    pub sheets: Vec<Sheet>,
    /// How many more generations the halos are good for.
    halo_left: u32,
    pub can_sleep: bool,
    /// Under Larger than Life, which reaches too far for the halos.
    scratch: Option<Scratch>,
}

impl Field {
    /// A field of dead cells.
    pub async fn new(pipelines: &Pipelines, area: Rect, limits: SheetLimits) -> Result<Self, GpuError> {
        let (own, planes) = (Rect { x: 0, y: 0, ..area }, pipelines.rule.bit_planes());
        let size = limits.sheet_size(area, planes);
        let places = own.in_blocks_of(size);
        let (width, height) = (i64::from(size.width), i64::from(size.height));
        let part = |at: Point| Rect::new(at.x * width, at.y * height, width as u64, height as u64).intersection(own);
        let torus = Topology::torus(Size::new(area.width as u32, area.height as u32))
            .ok()
            .filter(|_| pipelines.border == Border::Wraps);

        // The sheets that have any of the cells within `reach` of a part.
        let sources_for = |part: Rect, reach: u32| {
            let mut sources = Vec::new();
            let mut add = |cells: Rect| {
                sources
                    .extend(cells.in_blocks_of(size).points().map(|at| (at.y * places.width as i64 + at.x) as usize));
            };
            match torus {
                Some(torus) => torus.for_each_image(part.grown(reach).translated(area.x, area.y), |image| {
                    add(image.source.translated(-area.x, -area.y));
                }),
                None => part.grown(reach).intersection(own).into_iter().for_each(add),
            }
            sources.sort_unstable();
            sources.dedup();
            sources
        };
        let sheet = |part: Rect| {
            let mut sheet = Sheet::new(pipelines, part, own);
            if (torus.is_some() || places.area() > 1) && pipelines.rule.larger().is_none() {
                let (patches, workgroups) = pipelines.patches(&sheet.halo_patches(planes), NoSettings::default());
                sheet.halo = Some(Halo { patches, workgroups, sources: sources_for(part, HALO) });
            }
            sheet
        };
        // One at a time, so that a field that is far too large fails at the first sheet that does not fit.
        let mut sheets = Vec::new();
        for part in places.points().filter_map(part) {
            sheets.push(pipelines.gpu.allocating(|| sheet(part)).await?);
        }
        let can_sleep = size.area() / TEXEL_CELLS.area() >= limits.min_to_sleep.into();
        // Triangles are counted from the corner of a grid, and from the cell (0, 0) of the plane.
        let parity = if pipelines.border == Border::Open { (area.x ^ area.y) as u32 & 1 } else { 0 };
        let scratch = match pipelines.rule.larger() {
            Some(rule) => {
                Some(pipelines.gpu.allocating(|| Scratch::new(pipelines, rule, &sheets, parity, sources_for)).await?)
            }
            None => None,
        };
        Ok(Self { area, sheets, halo_left: 0, can_sleep, scratch })
    }

    /// To be called before an edit.
    pub fn disturb(&mut self, stream: &mut Stream) {
        self.halo_left = 0;
        self.sheets.iter_mut().for_each(|sheet| sheet.sleep.wake(stream));
    }

    /// `cells` of the world, counted from the corner of the field.
    pub fn local(&self, cells: Rect) -> Option<Rect> {
        Some(cells.intersection(self.area)?.translated(-self.area.x, -self.area.y))
    }

    /// The sheets that have some of `cells` of the world, each with its part, counted from the corner of the field.
    pub fn parts_of(&self, cells: Rect) -> impl Iterator<Item = (&Sheet, Rect)> {
        let local = self.local(cells);
        self.sheets.iter().filter_map(move |sheet| Some((sheet, sheet.area.intersection(local?)?)))
    }

    async fn refresh_halos(&mut self, pipelines: &Pipelines, stream: &mut Stream) -> Result<(), GpuError> {
        let halos = || self.sheets.iter().filter_map(|sheet| Some((sheet, sheet.halo.as_ref()?)));
        let work = |workgroups: &Size| Work::reading((64 * TEXEL_CELLS.area() * workgroups.area()).into());
        for (_, Halo { patches, workgroups, sources }) in halos() {
            for &source in sources {
                let pass = stream.ride_along(work(workgroups)).await?;
                pipelines.dispatch(pass, Utility::Gather, &[&self.sheets[source].groups[0], patches], *workgroups);
            }
        }
        for (sheet, Halo { patches, workgroups, .. }) in halos() {
            let pass = stream.ride_along(work(workgroups)).await?;
            pipelines.dispatch(pass, Utility::Commit, &[&sheet.groups[1], patches], *workgroups);
        }
        self.halo_left = HALO;
        Ok(())
    }

    /// Records one dispatch of a kernel on every sheet, from `generation`. A submission can end between any two sheets.
    pub async fn step(
        &mut self,
        pipelines: &Pipelines,
        stream: &mut Stream,
        stepper: &Stepper,
        generation: u64,
    ) -> Result<(), GpuError> {
        let kernel = stepper.kernel;
        if let Some((scratch, passes)) = self.scratch.as_ref().zip(stepper.summing.as_ref()) {
            let decide = &stepper.pipelines[(generation % 2) as usize];
            return scratch.step(pipelines, stream, passes, decide, &mut self.sheets).await;
        }
        for sheet in self.sheets.iter_mut().filter(|sheet| sheet.sleep.last_kernel != Some(kernel)) {
            sheet.sleep.wake(stream);
        }
        if self.halo_left < kernel.depth {
            self.refresh_halos(pipelines, stream).await?;
            for sheet in &mut self.sheets {
                sheet.sleep.update(pipelines, stream).await?;
            }
        }
        self.halo_left -= kernel.depth;
        for sheet in &mut self.sheets {
            let work = Work { is_dense: !sheet.sleep.may_be_asleep, ..Work::stepping(sheet.area.area(), kernel.depth) };
            stream.make_space(work).await?;
            let pass = stream.pass_for(work);
            pass.set_pipeline(&stepper.pipelines[(generation % 2) as usize]);
            stepper.tree.iter().for_each(|tree| pass.set_bind_group(1, tree, &[]));
            sheet.step(&pipelines.gpu, pass, kernel);
            sheet.flip();
            sheet.sleep.last_kernel = Some(kernel).filter(|_| self.can_sleep && kernel != Kernel::SINGLE);
        }
        Ok(())
    }
}
