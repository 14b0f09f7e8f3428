//! Follows the density of a large soup. The cells stay in the engine, on the GPU if there is one.

use gpulife::{Density, Options, Rect, Simulation, Size, Soup, Topology, World};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let size = Size::square(8192);
    let world = World::default().with_topology(Topology::torus(size)?);
    let mut simulation = Simulation::new(&world, &Options::default())?;
    simulation.fill(Soup::new(Rect::centred(size), Density::HALF, 1))?;
    while simulation.generation() < 4096 {
        simulation.advance(simulation.generation().max(1))?;
        let density = simulation.population()? as f64 / size.area() as f64;
        println!("generation {:>4}: {density:.4} alive, on {}", simulation.generation(), simulation.engine());
    }
    Ok(())
}
