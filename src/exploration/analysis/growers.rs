//! The census of a pattern that grows: its guns and puffers, and the objects that lie apart from them.

use md5::{Digest, Md5};

use super::analyser::Analyser;
use super::census::Namer;
use super::cycle::{Cycle, Motion, STRIDE};
use super::ending::{Ending, Finder};
use super::limits::Limits;
use super::replicators;
use super::trend::{differences, min_period, populations};
use crate::cells::{Point, World};
use crate::engines::EngineError;

/// The generations for which a pattern is watched, to tell its pieces apart and to find their laws.
const WATCHED: std::ops::RangeInclusive<u64> = 1200..=15_000;

/// The code of each object of `world`, which is at the first generation of its growth. What a gun or a puffer makes from
/// then on is not counted. `span` is a multiple of the periods of the population. No piece is run
/// beyond the population and the work of `limits`.
pub(super) fn objects(
    analyser: &mut Analyser,
    namer: &mut Namer,
    world: &World,
    span: u64,
    limits: Limits,
) -> Result<Vec<String>, EngineError> {
    let watched = span.saturating_mul(6).clamp(*WATCHED.start(), *WATCHED.end());
    // It is no cycle, but cells that keep out of each other's reach for so long are its pieces all the same.
    let whole = Cycle::new(world.clone(), Motion { period: watched, shift: Point::ORIGIN });
    let mut codes = Vec::new();
    for piece in whole.pieces(analyser)? {
        let alone = world.with_pattern(piece.cells.iter().copied().collect());
        if let Some(cycle) = Cycle::find(analyser, &alone, STRIDE)? {
            namer.each_object(analyser, &cycle, &mut |code, _| codes.push(code.into()))?;
            continue;
        }
        let later = analyser.after(&alone, watched)?;
        if let Some(code) = linear_code(&populations(analyser, &later, watched)?) {
            codes.push(code);
            continue;
        }
        analyser.load(&alone)?;
        let Ending::Periodic { core, fleets } =
            Finder::default().run(analyser, Limits { generations: watched, first_look: 0, ..limits })?
        else {
            codes.push(replicators::code_of(analyser, &alone)?.unwrap_or("ov_growth").into());
            continue;
        };
        for cycle in [core].into_iter().chain(fleets) {
            namer.each_object(analyser, &cycle, &mut |code, _| codes.push(code.into()))?;
        }
    }
    Ok(codes)
}

/// Catagolue's name for linear growth, which depends only on the populations of successive generations. It has the least
/// period after which the gains over that period repeat, the least period of those gains, and three sums of powers.
fn linear_code(counts: &[i64]) -> Option<String> {
    let repeats =
        |&period: &usize| counts.windows(2 * period + 1).all(|it| it[period] - it[0] == it[2 * period] - it[period]);
    let period = (1..=counts.len() / 3).find(repeats)?;
    let phases = min_period(&differences(counts, &counts[period..]));
    let gains = differences(&counts[..period], &counts[phases..]);
    let [sum, squares, cubes] = [1, 2, 3]
        .map(|power| gains.iter().fold(0i32, |sum, &gain| sum.wrapping_add((gain as i32).wrapping_pow(power))));
    let digest = u128::from_be_bytes(Md5::digest(format!("{squares}#{cubes}")).into());
    (sum > 0).then(|| format!("yl{period}_{phases}_{sum}_{digest:032x}"))
}
