//! Brings the apgcodes of a result file before version 3 up to date.
//!
//! Those gave each dying state of a Generations rule its own number, and did not say which way triangles point. A code is
//! the shortest spelling of any phase, so each object has to be run to find its new one.

use super::kind::ObjectKind;
use crate::cells::{Lattice, Rule, World};
use crate::documents::format::apgcode::cells_with_states_as_numbers;
use crate::engines::{EngineError, EngineKind, Options};
use crate::evolution::simulation::Simulation;
use crate::exploration::analysis::soups::SoupRunner;
use crate::exploration::analysis::{Limits, USUAL_GENERATIONS};

/// Ample for any object with a code. It stops a damaged one, which may grow without end.
const MEMORY: u64 = 256 << 20;

/// The new code for each of `old` that has one. Each comes with the first soup that left it, if that is known.
pub(super) fn renamed<'a>(
    rule: Rule,
    old: impl Iterator<Item = (&'a String, Option<World>)>,
) -> Result<Vec<(String, String)>, EngineError> {
    let is_triangular = rule.lattice() == Lattice::Triangular;
    if !(is_triangular || rule.has_dying_states() && rule.last_state() > 2) {
        return Ok(Vec::new());
    }
    let options = Options::default().engine(EngineKind::Cpu).memory(MEMORY);
    let mut simulation = Simulation::new(&World::default().with_rule(rule), &options)?;
    let (mut runner, mut codes) = (SoupRunner::new(&mut simulation), Vec::new());
    for (code, soup) in old {
        let cells = cells_with_states_as_numbers(code).filter(|cells| cells.highest_state() <= rule.last_state());
        let Some(cells) = cells else { continue };
        let period = match ObjectKind::of(code) {
            ObjectKind::Oscillator(period) | ObjectKind::Spaceship(period) => period.max(1),
            _ => 1,
        };
        let mut candidates = Vec::new();
        for column in 0..=i64::from(is_triangular) {
            let new = runner.name_whole(cells.translated(column, 0), period)?;
            candidates.extend(new.filter(|new| new.starts_with("ov_") || ObjectKind::of(new) == ObjectKind::of(code)));
        }
        // Some shapes live with their triangles pointing either way. The two were counted as one, under the first.
        if let (2, Some(soup)) = (candidates.len(), soup) {
            let outcome = runner.run(&soup, Limits::generations(USUAL_GENERATIONS), u64::MAX)?;
            candidates.sort_by_key(|new| !outcome.objects().contains(new));
        }
        codes.extend(candidates.into_iter().next().map(|new| (code.clone(), new)));
    }
    Ok(codes)
}
