//! Steps the R-pentomino to its end, and prints what is left as RLE.

use gpulife::{Document, Format, Options, Simulation};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let r_pentomino: Document = "b2o$2o$bo!".parse()?;
    let mut simulation = Simulation::new(&r_pentomino.world, &Options::default())?;
    simulation.advance(1103)?;
    Ok(Document::new(simulation.world()?).write(Format::Rle, std::io::stdout())?)
}
