//! Finds where the cells are about to change, for a picture that has no earlier frames to tell it.
//!
//! It copies a band of the cells, steps the copy a few generations, and compares its samples on the way. Then it does
//! the next band, so the memory that it takes does not grow with the grid. The simulation itself is not stepped.

use super::Simulation;
use crate::base::{Watch, block_on};
use crate::cells::pattern::sample;
use crate::cells::{Extent, Pattern, Picture, Raster, Rect, Size, Viewport};
use crate::device::Frame;
use crate::engines::{EngineError, EngineKind};

/// The generations between two looks. They are even, so that blinkers count as settled.
const STRIDE: u64 = 4;
const LOOKS: u64 = 6;

/// The cells of a band take about this much memory.
const BAND_BYTES: u128 = 2 << 20;

/// Under a rule that reaches further than this, a few cells can fill millions within the looks, so there are none.
const LONGEST_RANGE: u32 = 16;

/// The busiest place is a square of this many samples a side.
const BUSIEST_SIDE: u32 = 8;

/// How much each sample is about to change.
#[derive(Clone, Debug)]
pub(crate) struct Outlook {
    pub raster: Raster,
    /// The mean [`sample::change`], row by row.
    pub changes: Vec<f32>,
    /// By how much each sample's weight moves in all. Unlike a change, this is more for a fire than for a glider.
    turnover: Vec<f32>,
}

impl Outlook {
    /// `None` if nothing changes.
    pub fn busiest(&self) -> Option<Rect> {
        let Size { width, height } = self.raster.size;
        let around = |start: u32, end: u32| start..end.min(start + BUSIEST_SIDE);
        let total = |x: u32, y: u32| -> f32 {
            around(y, height).flat_map(|y| around(x, width).map(move |x| self.turnover[(y * width + x) as usize])).sum()
        };
        let starts = |end: u32| (0..end).step_by(BUSIEST_SIDE as usize / 2);
        let squares = starts(height).flat_map(|y| starts(width).map(move |x| (x, y)));
        let (_, x, y) =
            squares.map(|(x, y)| (total(x, y), x, y)).filter(|it| it.0 > 0.0).max_by(|a, b| a.0.total_cmp(&b.0))?;
        let corner = self.raster.corners().nth((y * width + x) as usize)?;
        Rect::square(corner, u64::from(BUSIEST_SIDE) << self.raster.level).intersection(self.raster.area())
    }
}

/// A copy of some rows, on its way through the looks.
struct Band {
    copy: Simulation,
    viewport: Viewport,
    last: Picture,
    next_look: u64,
    last_look: u64,
}

/// The making of an [`Outlook`], which can be done a slice at a time.
pub(crate) struct LookAhead {
    outlook: Outlook,
    rows_in_a_band: u32,
    rows_begun: u32,
    band: Option<Band>,
}

impl LookAhead {
    /// `extent` is that of the simulation's cells. A sample of the outlook has at least four cells.
    pub fn new(simulation: &Simulation, extent: Extent, viewport: Viewport) -> Self {
        let reach = (LOOKS * STRIDE) as u32 * simulation.rule().range();
        let bounds = extent.bounds.filter(|_| simulation.rule().range() <= LONGEST_RANGE);
        let area = bounds.and_then(|bounds| bounds.grown(reach).intersection(viewport.area));
        let level = viewport.level.max(1);
        let raster = match area.and_then(|area| area.intersection(simulation.topology().area())) {
            Some(area) => Viewport { area, level }.raster(simulation.setting.origin().into()),
            None => Raster { corner: viewport.area.corner(), level, size: Size::square(0) },
        };
        // HashLife's tree is small only while it is whole.
        let is_whole = simulation.engine() == EngineKind::HashLife;
        let bytes = Extent { bounds: area, ..extent }.max_bytes(simulation.rule().bit_planes());
        let bands = if is_whole { 1 } else { bytes.div_ceil(BAND_BYTES).clamp(1, u32::MAX.into()) as u32 };
        let zeros = vec![0.0; raster.size.area() as usize];
        let outlook = Outlook { raster, changes: zeros.clone(), turnover: zeros };
        Self { outlook, rows_in_a_band: raster.size.height.div_ceil(bands), rows_begun: 0, band: None }
    }

    /// Returns whether it got to the end before `watch` was over.
    pub async fn work(&mut self, simulation: &mut Simulation, watch: &mut Watch<'_>) -> Result<bool, EngineError> {
        while watch.report(simulation.generation()) {
            let band = match &mut self.band {
                Some(band) => band,
                None if self.rows_begun == self.outlook.raster.size.height => return Ok(true),
                none => {
                    let Raster { corner, level, size } = self.outlook.raster;
                    let rows = self.rows_in_a_band.min(size.height - self.rows_begun);
                    let corner = corner.offset(0, i64::from(self.rows_begun) << level);
                    let area = Raster { corner, level, size: Size::new(size.width, rows) }.area();
                    self.rows_begun += rows;
                    none.insert(Band::copied_from(simulation, Viewport { area, level }).await?)
                }
            };
            // The copy's generations are no part of the progress of the simulation's own run.
            let now = simulation.generation();
            let mut slice = Watch::default();
            let mut slice = slice.until(|_| !watch.report(now));
            band.copy.advance_async(band.next_look - band.copy.generation(), &mut slice).await?;
            if band.copy.generation() == band.next_look {
                band.look(&mut self.outlook).await?;
                self.band.take_if(|band| band.copy.generation() == band.last_look);
            }
        }
        Ok(watch.check().map(|()| false)?)
    }

    pub fn into_outlook(self) -> Outlook {
        self.outlook
    }
}

impl Band {
    async fn copied_from(simulation: &mut Simulation, viewport: Viewport) -> Result<Self, EngineError> {
        let (topology, mut sources) = (simulation.topology(), Vec::new());
        let (grid, reach) = (topology.area(), (LOOKS * STRIDE) as u32 * simulation.rule().range());
        match viewport.area.grown(reach).intersection(Rect::EVERYTHING).filter(|needed| !needed.encloses(grid)) {
            None => sources.push(grid),
            // What lies beyond a twisted edge is somewhere along the grid's border.
            Some(needed) if topology.is_twisted() && !grid.encloses(needed) => {
                let inner = |side: u64| side.saturating_sub(2 * u64::from(reach));
                let corner = grid.corner().offset(reach.into(), reach.into());
                sources.extend(grid.without(Rect::new(corner.x, corner.y, inner(grid.width), inner(grid.height))));
                sources.extend(needed.intersection(grid));
            }
            Some(needed) => topology.for_each_image(needed, |image| sources.push(image.source)),
        }
        let mut cells = Pattern::default();
        for source in sources {
            cells = cells.with(&simulation.snapshot(source).await?);
        }
        // Only its parity matters, and a low number leaves room to step.
        let generation = simulation.generation() % 2;
        let world = crate::World { generation, ..simulation.world_of(cells) };
        let engine = if simulation.engine() == EngineKind::HashLife { EngineKind::HashLife } else { EngineKind::Cpu };
        let options = crate::Options::default().engine(engine).memory(simulation.setting.memory);
        let mut copy = Box::pin(Simulation::new_async(&world, &options)).await?;
        let last = picture_of(&mut copy, viewport).await?;
        Ok(Self { copy, viewport, last, next_look: generation + STRIDE, last_look: generation + LOOKS * STRIDE })
    }

    async fn look(&mut self, outlook: &mut Outlook) -> Result<(), EngineError> {
        let picture = picture_of(&mut self.copy, self.viewport).await?;
        let pairs = picture.raster.corners().zip(self.last.samples.iter().zip(&picture.samples));
        for (corner, (&before, &now)) in pairs.filter(|(_, (a, b))| a != b && picture.raster == self.last.raster) {
            if let Some(index) = outlook.raster.index(corner.into()) {
                let [before, now] = [before, now].map(sample::weight);
                outlook.changes[index] += sample::change(before, now) / LOOKS as f32;
                outlook.turnover[index] += (now - before).abs();
            }
        }
        (self.last, self.next_look) = (picture, self.next_look + STRIDE);
        Ok(())
    }
}

async fn picture_of(copy: &mut Simulation, viewport: Viewport) -> Result<Picture, EngineError> {
    match copy.sample(viewport).await? {
        Frame::Host(picture) => Ok(picture),
        Frame::Device { .. } => unreachable!("a copy is stepped on the CPU"),
    }
}

impl Simulation {
    pub(crate) fn outlook(&mut self, viewport: Viewport) -> Result<Outlook, EngineError> {
        let extent = block_on(self.extent())?;
        let mut look_ahead = LookAhead::new(self, extent, viewport);
        let mut watch = Watch::new(self.token(), |_| {});
        block_on(look_ahead.work(self, &mut watch))?;
        Ok(look_ahead.into_outlook())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Density, LibraryPattern, Options, Point, Soup, Topology, World};

    #[test]
    fn bands_give_what_stepping_the_whole_grid_does_and_leave_the_cells_alone() {
        for grid in ["T300,200", "P300,200", "K300*,200", "C200,200"] {
            let topology: Topology = grid.parse().unwrap();
            let cells = Soup::new(topology.area(), Density::HALF, 3).to_pattern(crate::Rule::LIFE);
            let world = World::new(cells).with_topology(topology);
            let start = |engine| Simulation::new(&world, &Options::default().engine(engine)).unwrap();
            let (mut simulation, viewport) = (start(EngineKind::Cpu), Viewport { area: topology.area(), level: 2 });
            let mut look_ahead = LookAhead::new(&simulation, world.pattern.extent(), viewport);
            look_ahead.rows_in_a_band = 7;
            assert!(block_on(look_ahead.work(&mut simulation, &mut Watch::default())).unwrap());
            let Outlook { raster, turnover, .. } = look_ahead.into_outlook();
            assert_eq!(simulation.world().unwrap(), world);

            let (mut reference, mut expected) = (start(EngineKind::Reference), vec![0.0; turnover.len()]);
            let weights = |it: &mut Simulation| crate::testing::samples_of(&it.world().unwrap().pattern, raster);
            for _ in 0..LOOKS {
                let before = weights(&mut reference);
                reference.advance(STRIDE).unwrap();
                for ((sum, before), now) in expected.iter_mut().zip(before).zip(weights(&mut reference)) {
                    *sum += (sample::weight(now) - sample::weight(before)).abs();
                }
            }
            assert!(turnover == expected, "{grid}");
        }
    }

    #[test]
    fn the_busiest_place_is_a_fire_and_never_ash() {
        let placed =
            |name, x, y| LibraryPattern::find(name).unwrap().document().world.pattern.placed_at(Point::new(x, y));
        let ash = placed("blinker", -500, 15).with(&placed("block", 900, -700));
        for engine in [EngineKind::Cpu, EngineKind::HashLife] {
            let busiest = |cells: &Pattern| {
                let mut simulation =
                    Simulation::new(&World::new(cells.clone()), &Options::default().engine(engine)).unwrap();
                simulation.advance(60).unwrap();
                simulation.outlook(Viewport { area: Rect::EVERYTHING, level: 3 }).unwrap().busiest()
            };
            assert_eq!(busiest(&ash), None);
            let found = busiest(&ash.with(&placed("glider", 0, 0)).with(&placed("r-pentomino", 400, 300)));
            assert!(found.unwrap().contains(Point::new(400, 300)), "{found:?}");
        }
    }
}
