//! The census of a pattern that grows: its guns and puffers, and the objects that lie apart from them.

use md5::{Digest, Md5};

use super::analyser::Analyser;
use super::census::Namer;
use super::cycle::{Cycle, Motion, STRIDE};
use super::ending::{Ending, Finder};
use super::limits::Limits;
use super::trend::{differences, least_period, populations};
use crate::engine::EngineError;
use crate::geometry::Point;
use crate::pattern::World;

/// The generations for which a pattern is watched, to tell its pieces apart and to find their laws.
const WATCHED: std::ops::RangeInclusive<u64> = 1200..=15_000;

/// Gives `found` the code of each object of `world`, which is at the first generation of its growth. What a gun or a puffer
/// makes from then on is not counted. `span` is a multiple of the periods of the population.
pub(super) fn each_object(
    analyser: &mut Analyser,
    namer: &mut Namer,
    world: &World,
    span: u64,
    found: &mut dyn FnMut(&str),
) -> Result<(), EngineError> {
    let watched = span.saturating_mul(6).clamp(*WATCHED.start(), *WATCHED.end());
    // It is no cycle, but cells that keep out of each other's reach for so long are its pieces all the same.
    let whole = Cycle::new(world.clone(), Motion { period: watched, shift: Point::ORIGIN });
    for piece in whole.pieces(analyser)? {
        let alone = world.with_pattern(piece.cells.iter().copied().collect());
        let cycles = if let Some(cycle) = Cycle::find(analyser, &alone, STRIDE)? {
            vec![cycle]
        } else if let Some(code) = analyser
            .after(&alone, watched)
            .and_then(|later| populations(analyser, &later, watched))
            .map(|it| linear_code(&it))?
        {
            found(&code);
            continue;
        } else if let Ending::Periodic { core, fleets } =
            analyser.load(&alone).and_then(|()| Finder::default().run(analyser, Limits::generations(watched)))?
        {
            [core].into_iter().chain(fleets).collect()
        } else {
            found("ov_growth");
            continue;
        };
        cycles.iter().try_for_each(|cycle| namer.each_object(analyser, cycle, &mut |code, _| found(code)))?;
    }
    Ok(())
}

/// Catagolue's name for linear growth, which depends only on the populations of successive generations. It has the least
/// period after which the gains over that period repeat, the least period of those gains, and three sums of powers.
fn linear_code(counts: &[i64]) -> Option<String> {
    let repeats =
        |&period: &usize| counts.windows(2 * period + 1).all(|it| it[period] - it[0] == it[2 * period] - it[period]);
    let period = (1..=counts.len() / 3).find(repeats)?;
    let phases = least_period(&differences(counts, &counts[period..]));
    let gains = differences(&counts[..period], &counts[phases..]);
    let [sum, squares, cubes] = [1, 2, 3]
        .map(|power| gains.iter().fold(0i32, |sum, &gain| sum.wrapping_add((gain as i32).wrapping_pow(power))));
    let digest = u128::from_be_bytes(Md5::digest(format!("{squares}#{cubes}")).into());
    (sum > 0).then(|| format!("yl{period}_{phases}_{sum}_{digest:032x}"))
}
