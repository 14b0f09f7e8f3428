//! Figures that agree with an array, where a B0 rule has a bounded grid's cells held inverted.

use gpulife::{EngineError, Rect, Simulation, Statistics, Verdict, World};

/// The population and the bounds.
pub fn extent_of(world: &World) -> (u128, Option<Rect>) {
    let (cells, grid) = (world.plain().pattern, world.topology.area());
    if !world.is_inverted() {
        return (cells.population(), cells.bounds());
    }
    // A vast grid cannot be inverted, and need not be unless the pattern could fill a whole edge of it.
    let spans_the_grid = cells.bounds().is_some_and(|it| it.width == grid.width || it.height == grid.height);
    let may_fill_an_edge = spans_the_grid && cells.population() >= grid.width.min(grid.height).into();
    (grid.area() - cells.population(), if may_fill_an_edge { world.true_cells(grid).bounds() } else { Some(grid) })
}

/// A world with the rule and the grid of `simulation` and no cells, at `generation`.
pub fn setting_of(simulation: &Simulation, generation: u64) -> World {
    let mut world = World::default().with_rule(simulation.rule()).with_topology(simulation.topology());
    world.generation = generation;
    world
}

pub fn is_ever_inverted(simulation: &Simulation) -> bool {
    setting_of(simulation, 1).is_inverted()
}

/// What a `population` of the engine's stands for, under the rule, grid and generation of `setting`.
pub fn population_of(setting: &World, population: u128) -> u128 {
    if setting.is_inverted() { setting.topology.area().area() - population } else { population }
}

pub fn statistics(simulation: &mut Simulation) -> Result<Statistics, EngineError> {
    let mut row = simulation.statistics()?;
    if setting_of(simulation, row.generation).is_inverted() {
        (row.population, row.bounds) = extent_of(&simulation.world()?);
    }
    Ok(row)
}

/// Corrects the populations in the verdict on a simulation that is at the verdict's generation, and leaves it there.
pub fn correct(verdict: &mut Verdict, simulation: &mut Simulation) -> Result<(), EngineError> {
    let mut setting = setting_of(simulation, verdict.generation);
    verdict.population = population_of(&setting, verdict.population);
    if let Some((range, period)) = verdict.population_range.as_mut().zip(verdict.period)
        && is_ever_inverted(simulation)
    {
        let (start, [mut least, mut most]) = (simulation.world()?, [u128::MAX, 0]);
        let note = |Statistics { generation, population, .. }| {
            setting.generation = generation;
            let alive = population_of(&setting, population);
            (least, most) = (least.min(alive), most.max(alive));
        };
        let counted = simulation.advance_counting(period, start.generation.., note, |_| true);
        simulation.restart(&start.pattern, start.generation).and(counted)?;
        *range = [least, most];
    }
    Ok(())
}
