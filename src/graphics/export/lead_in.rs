//! The frames before an export's first one, which are not drawn, but which give it its colours.

use super::Export;
use super::painter::Painter;
use super::shot::Shot;
use crate::cells::World;
use crate::engines::EngineError;
use crate::evolution::simulation::Simulation;
use crate::graphics::render::Colouring;

pub(super) struct LeadIn {
    /// Those of its frames that can show, in order.
    generations: Vec<u64>,
    /// The world at the first of them.
    start: Option<World>,
}

impl Export {
    /// The longest lead-in that can show in the first frame.
    pub(crate) fn useful_lead_in(&self) -> u64 {
        self.colouring.map_or(0, Colouring::memory).saturating_mul(self.generations_per_frame)
    }
}

impl LeadIn {
    /// Steps the simulation to the export's first frame. Where the camera will be is not known before that.
    pub fn step(export: &Export, simulation: &mut Simulation) -> Result<Self, EngineError> {
        let (now, step) = (simulation.generation(), export.generations_per_frame);
        let end = now.checked_add(export.lead_in).ok_or(EngineError::EndOfTime)?;
        let frames = export.lead_in.min(export.useful_lead_in()) / step;
        let generations = match &export.watched[..] {
            [] => Vec::from_iter((1..=frames).rev().map(|back| end - back * step)),
            watched => Vec::from_iter(watched.iter().copied().filter(|it| (now..end).contains(it))),
        };
        simulation.advance(generations.first().unwrap_or(&end) - now)?;
        let start = generations.first().map(|_| simulation.world()).transpose()?;
        simulation.advance(end - simulation.generation())?;
        Ok(Self { generations, start })
    }

    pub fn bytes(&self) -> u64 {
        self.start.as_ref().map_or(0, |start| start.pattern.bytes())
    }

    /// Shows the painter the frames, and leaves the simulation at `world`, which has the first frame's cells.
    pub fn show(
        self,
        export: &Export,
        painter: &mut Painter,
        simulation: &mut Simulation,
        world: &World,
        shot: &Shot,
    ) -> Result<(), EngineError> {
        let step = export.generations_per_frame;
        // What repeats has always done so. Its own frames lead in to it, so that a loop has no seam.
        let laps = shot.lap().map(|lap| (painter.memory().div_ceil(shot.frames), lap)).filter(|(laps, _)| *laps > 0);
        let repeated = laps.and_then(|(laps, lap)| {
            Some((world.generation.checked_add((laps * shot.frames).checked_mul(step)?)?, laps, lap))
        });
        let (start, generations, end, [dx, dy]) = match (repeated, &self.start) {
            (Some((end, laps, lap)), _) => {
                let generations = (0..laps * shot.frames).map(|frame| world.generation + frame * step).collect();
                (world, generations, end, [lap.x, lap.y].map(|cells| cells.saturating_mul(laps as i64)))
            }
            // Looking ahead is much quicker, and is what a window does too, unless it has watched the run.
            (None, Some(start)) if !painter.looks_ahead() || !export.watched.is_empty() => {
                (start, self.generations, world.generation, [0; 2])
            }
            _ => (world, Vec::new(), world.generation, [0; 2]),
        };
        let go_to = |simulation: &mut Simulation, world: &World| match simulation.generation() == world.generation {
            true => Ok(()),
            false => simulation.restart(&world.pattern, world.generation),
        };
        go_to(simulation, start)?;
        painter.begin(simulation)?;
        for (&generation, &next) in generations.iter().zip(generations.iter().skip(1).chain([&end])) {
            simulation.advance(generation - simulation.generation())?;
            let camera = shot.camera_before(end - generation);
            let cells = simulation.region(painter.area_for(camera).translated(dx, dy))?;
            painter.observe(&cells.translated(-dx, -dy), next - generation, camera)?;
        }
        go_to(simulation, world)
    }
}
