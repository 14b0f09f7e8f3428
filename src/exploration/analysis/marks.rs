//! Lets an analysis see through the marks of a History, Super or Investigator rule.
//!
//! An envelope grows for as long as a ship flies, so the whole pattern would never repeat. The live cells are run in a
//! simulation of their own instead, with only those other cells that act on them, which are *fixtures*.

use super::analyser::Analyser;
use crate::cells::{Annotation, World};
use crate::engines::EngineError;
use crate::evolution::simulation::Simulation;

/// The live cells, under the plain rule if there are no fixtures, and otherwise under its Investigator form.
fn without_marks(world: &World) -> World {
    let kept = world.rule.annotated(Annotation::Investigator).map(|rule| world.changed_to(rule));
    kept.filter(|kept| kept.pattern.highest_state() > 1).unwrap_or_else(|| world.plain())
}

/// Runs `analyse`, and leaves `simulation` at the generation where that ended.
pub(super) fn on_live_cells<T>(
    simulation: &mut Simulation,
    analyse: impl FnOnce(&mut Simulation) -> Result<T, EngineError>,
) -> Result<T, EngineError> {
    if simulation.rule().annotation().is_none() {
        return analyse(simulation);
    }
    let world = without_marks(&simulation.world()?);
    let mut unmarked = simulation.beside(&world)?;
    let answer = analyse(&mut unmarked)?;
    let reached = unmarked.generation();
    drop(unmarked);
    // The progress has got to there already, and is not to go back.
    let mut analyser = Analyser::new(simulation);
    analyser.progress = reached;
    analyser.advance(reached - world.generation)?;
    Ok(answer)
}
