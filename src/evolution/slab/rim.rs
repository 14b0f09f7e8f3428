//! The rows at the top and the bottom of a band, whose future depends on the neighbouring bands.
//!
//! With halos of h rows, the rim is a small grid of two strips. No cell moves more than h rows between exchanges, so the
//! middle third of each strip comes out right, whatever lies beyond the strip.
//!
//! ```text
//!   h   the halo from above
//!   h   the band's first rows      these come out right
//!   h   the rows below those
//!
//!   h   the rows above the last
//!   h   the band's last rows       and these
//!   h   the halo from below
//! ```

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::division::Division;
use super::halo::Layout;
use super::rows::Rows;
use super::{Network, SlabError};
use crate::base::Logged;
use crate::cells::{Rect, World};
use crate::engines::{EngineError, Options};
use crate::evolution::simulation::Simulation;

/// One end of a band, where it has a neighbour.
#[derive(Clone, Copy)]
struct Side {
    neighbour: usize,
    /// Its outermost h rows, and its outermost 2h, in the interior's coordinates.
    outer: Rect,
    both: Rect,
    /// How far down the rim has those.
    shift: i64,
    /// Where the rim has the neighbour's rows.
    halo_top: i64,
}

pub(super) struct Rim {
    pub simulation: Simulation,
    /// At first its engine's own, until the ranks have agreed on one.
    pub layout: Layout,
    /// The top, and the bottom.
    sides: [Option<Side>; 2],
    /// Threads of its own. On the interior's, each of its jobs would wait for the end of a whole pass.
    pool: Option<ThreadPool>,
}

/// Some rows for each side that has a neighbour.
pub(super) type Ends = [Option<Rows>; 2];

/// The bytes of a halo for each side.
pub(super) type Halos = [Vec<u8>; 2];

fn on_each_side<T>(
    sides: [Option<Side>; 2],
    mut work: impl FnMut(Side) -> Result<T, EngineError>,
) -> Result<[Option<T>; 2], EngineError> {
    let [upper, lower] = sides.map(|side| side.map(&mut work).transpose());
    Ok([upper?, lower?])
}

impl Rim {
    /// For the band that `interior` has. `None` if that has no neighbours.
    pub fn start(
        division: Division,
        rank: usize,
        interior: &World,
        options: &Options,
    ) -> Result<Option<Self>, EngineError> {
        let [above, below] = division.neighbours(rank);
        if above.or(below).is_none() {
            return Ok(None);
        }
        let (band, halo) = (interior.topology.area(), division.halo);
        // A spare row lets the lower strip start an even number of rows from the top, as it does in the band.
        let spare = band.height % 2;
        let world = interior.clone().with_topology(division.grid_of(6 * halo + spare));
        let (top, h) = (world.topology.area().y, halo as i64);
        let rows = |y: i64, height: u64| Rect { y, height, ..band };
        let upper = above.map(|neighbour| Side {
            neighbour,
            outer: rows(band.y, halo),
            both: rows(band.y, 2 * halo),
            shift: top + h - band.y,
            halo_top: top,
        });
        let lower = below.map(|neighbour| Side {
            neighbour,
            outer: rows(band.bottom() - h, halo),
            both: rows(band.bottom() - 2 * h, 2 * halo),
            shift: top + 5 * h + spare as i64 - band.bottom(),
            halo_top: top + 5 * h + spare as i64,
        });
        // It is too small to repay a benchmark's tuning.
        let mut options = options.clone();
        options.gpu_plan.kernel = Default::default();
        let pool = ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build().or_log("start threads");
        let mut simulation = Simulation::new(&world, &options)?;
        let layout = Layout::of(&mut simulation, halo.is_multiple_of(2) && spare == 0);
        Ok(Some(Self { simulation, layout, sides: [upper, lower], pool }))
    }

    pub fn on_own_threads<T: Send>(&mut self, work: impl FnOnce(&mut Self) -> T + Send) -> T {
        let Some(pool) = self.pool.take() else { return work(self) };
        let outcome = pool.install(|| work(self));
        self.pool = Some(pool);
        outcome
    }

    /// The rows of the band that the rim needs.
    pub fn read_ends(&self, interior: &mut Simulation) -> Result<Ends, EngineError> {
        on_each_side(self.sides, |side| Rows::copy(interior, side.both))
    }

    /// Takes the band's rows, and returns the neighbours' halos.
    pub fn load(&mut self, ends: &Ends) -> Result<Halos, EngineError> {
        let mut halos = Halos::default();
        for ((side, rows), halo) in self.sides.iter().zip(ends).zip(&mut halos) {
            let Some((Side { outer, shift, .. }, rows)) = side.zip(rows.as_ref()) else { continue };
            rows.paste(&mut self.simulation, shift)?;
            *halo = self.layout.read(&mut self.simulation, outer.translated(0, shift))?;
        }
        Ok(halos)
    }

    /// Sends each neighbour its halo, and returns the ones that they send.
    pub fn exchange(&self, network: &dyn Network, halos: &Halos) -> Halos {
        let neighbour = |side: usize| self.sides[side].map(|side| side.neighbour);
        // All ranks send up and hear from below, and then the other way, so no two wait for each other.
        let [from_below, from_above] =
            [0, 1].map(|side| network.send_and_receive(neighbour(side), &halos[side], neighbour(1 - side)));
        [from_above, from_below]
    }

    /// What the band's outermost rows are after so many generations.
    pub fn step(&mut self, halos: &Halos, generations: u64) -> Result<Ends, SlabError> {
        for (side, halo) in self.sides.iter().zip(halos) {
            let Some(Side { outer, halo_top, .. }) = *side else { continue };
            self.layout.write(&mut self.simulation, Rect { y: halo_top, ..outer }, halo)?;
        }
        self.simulation.advance(generations)?;
        Ok(on_each_side(self.sides, |side| Rows::copy(&mut self.simulation, side.outer.translated(0, side.shift)))?)
    }

    /// Puts right the rows that the interior has stepped without its neighbours.
    pub fn write_ends(&self, interior: &mut Simulation, ends: &Ends) -> Result<(), EngineError> {
        let mut sides = self.sides.iter().zip(ends).filter_map(|(side, rows)| side.zip(rows.as_ref()));
        sides.try_for_each(|(side, rows)| rows.paste(interior, -side.shift))
    }
}
