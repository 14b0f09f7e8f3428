//! What a cell becomes under a History, Super or Investigator rule.

use crate::cells::rule::{Annotation, BOUNDARY, State};

/// `lives` tells what the two-state rule makes of the cell, given which states count as alive.
pub(super) fn next(
    annotation: Annotation,
    own: State,
    neighbours: &[State],
    lives: impl Fn(&dyn Fn(State) -> bool) -> bool,
) -> State {
    let has = |states: &[State]| neighbours.iter().any(|state| states.contains(state));
    if annotation == Annotation::Investigator {
        let counts = |state| match state {
            17 | 19 => own == 0,
            18 | 20 => own == 1,
            _ => [1, 2, 4, 6, 8, 10, 12, 15, 16].contains(&state),
        };
        return match own {
            // Fixtures that blink come in pairs of states.
            6 | 10 | 12 | 19 => own + 1,
            7 | 11 | 13 | 20 => own - 1,
            2.. => own,
            1 if has(&[2, 3, 6, 7, 14, 16]) => 0,
            0 if has(&[8, 9, 12, 13, 14]) => 1,
            // A catalyst gives birth only beside a live cell.
            0 if has(&[15, 16]) && !has(&[1]) => 0,
            _ => lives(&counts).into(),
        };
    }
    // History has the first seven states of Super.
    let is_alive = |state: State| state % 2 == 1;
    let (is_killed, is_stirred) = (has(&[BOUNDARY]), has(&[14]) || neighbours.iter().copied().any(is_alive));
    let lives = lives(&is_alive) && !(is_killed && is_alive(own));
    match own {
        BOUNDARY => BOUNDARY,
        7 | 8 | 13.. if is_killed => 0,
        _ if lives && is_alive(own) => own,
        4 | 8 if lives => own - 1,
        _ if lives => newborn(neighbours.iter().copied().filter(|&state| is_alive(state)).collect()),
        5 => 4,
        1 | 3 | 7 | 9 | 11 => own + 1,
        _ if is_alive(own) || own == 14 => 0,
        16 if is_stirred => 14,
        18 if has(&[22]) => 22,
        20 if has(&[18]) => 18,
        22 if has(&[20]) => 20,
        24 if is_stirred || has(&[18]) => 18,
        _ => own,
    }
}

/// A cell takes after its parents if they are of one kind. Marked cells do not count against those that leave no
/// trail, nor cells that end a trail against those that leave one.
fn newborn(mut parents: Vec<State>) -> State {
    parents.sort_unstable();
    parents.dedup();
    match parents[..] {
        [kind @ (9..)] | [3, kind @ (13..)] | [7, kind @ (9 | 11)] => kind,
        [_, ..] if parents.iter().all(|&parent| parent == 7 || parent >= 13) => 13,
        _ => 1,
    }
}
