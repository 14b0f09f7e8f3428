//! What a GPU is told of a series, so that it can make any soup from its number.

use super::SIDE;
use crate::geometry::{Point, Rect};
use crate::search::arena::TILE;
use crate::search::soup::{Run, Series, hashed_part};

/// The middle of a tile.
pub(super) const CENTRE: Point = Point::new((SIDE / 2 * TILE + TILE / 2) as i64, (SIDE / 2 * TILE + TILE / 2) as i64);

/// Clear of the rim, and of the tiles next to it.
const AREA: Rect = Rect::square(Point::new(2 * TILE as i64, 2 * TILE as i64), ((SIDE - 4) * TILE) as u64);

/// One invocation makes a whole soup, while the others wait.
const LONGEST_ROOT: usize = 1024;
const MOST_RUNS: usize = 4096;

/// `Recipe` in `make.wgsl`, or `None` if the soups are too large.
pub(super) fn words(series: &Series) -> Option<Vec<u32>> {
    let (runs, root) = (series.runs(CENTRE, TILE as i64), series.root.as_deref().map(hashed_part));
    let area = Run::area(&runs);
    (AREA.encloses(area) && runs.len() <= MOST_RUNS && root.map_or(0, str::len) <= LONGEST_ROOT).then_some(())?;

    let (seed, root_length) = (series.seed_of(0) as i64, root.map_or(-1, |root| root.len() as i64));
    let numbers = [area.x, area.y, area.last().x, area.last().y, seed, seed >> 32, root_length, runs.len() as i64];
    // SHA-256 takes its constants from the square and cube roots of the first primes.
    let primes = (2u32..).filter(|&number| (2..number).all(|divisor| number % divisor != 0)).map(f64::from);
    let roots = primes.clone().take(8).map(f64::sqrt).chain(primes.take(64).map(f64::cbrt));
    let packed =
        |Run { to, from, length }| (to.x | to.y << 10 | from.x << 20 | from.y << 24 | (length - 1) << 28) as u32;

    let mut words = numbers.map(|number| number as u32).to_vec();
    words.extend(roots.map(|root| (root.fract() * 2f64.powi(32)) as u32));
    words.extend(root.unwrap_or("").bytes().map(u32::from).chain(runs.into_iter().map(packed)));
    words.resize(words.len().next_multiple_of(4), 0);
    Some(words)
}
