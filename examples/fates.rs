//! Tells how a row of cells ends, for each length up to twenty.

use gpulife::{EngineError, Options, Point, World};

fn main() -> Result<(), EngineError> {
    for length in 1..=20 {
        let row = World::new((0..length).map(|x| Point::new(x, 0)).collect());
        println!("{length:>2}: {}", gpulife::identify(&row, &Options::default(), 10_000)?);
    }
    Ok(())
}
