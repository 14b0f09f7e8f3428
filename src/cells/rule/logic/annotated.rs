//! The circuits of History, Super and Investigator rules. The reference engine says in plain words what they do.

use super::bits::count_row;
use super::decision::is_among;
use super::life::life;
use super::symbols::Symbol;
use super::{Bits, Circuit, Triple};
use crate::cells::rule::file::{MIDDLE, offset_of};
use crate::cells::rule::{Annotation, BOUNDARY, Neighbourhood};

/// The one that circuitry is drawn in, so it is compiled with the program.
#[derive(Clone, Copy)]
pub(super) struct LifeHistory;

impl<B: Bits> Circuit<B, 3> for LifeHistory {
    /// Counts the live cells, and notes any boundary cell, which alone has both of the higher digits.
    #[inline(always)]
    fn summarise(&self, [ones, twos, fours]: [Triple<B>; 3]) -> [Triple<B>; 3] {
        let has_boundary = twos[0].and(fours[0]).or(twos[1].and(fours[1])).or(twos[2].and(fours[2]));
        [count_row(ones), [has_boundary, twos[1], fours[1]], [ones[1].filled(false); 3]]
    }

    #[inline(always)]
    fn next(&mut self, [above, upper, lower, below]: [[Triple<B>; 3]; 4]) -> [[B; 3]; 2] {
        let (lives, inner) = (life([above[0], upper[0], lower[0], below[0]]), upper[1][0].or(lower[1][0]));
        [
            history([upper[0][2], upper[1][1], upper[1][2]], lives[0], inner.or(above[1][0])),
            history([lower[0][2], lower[1][1], lower[1][2]], lives[1], inner.or(below[1][0])),
        ]
    }
}

#[inline(always)]
fn history<B: Bits>([ones, twos, fours]: [B; 3], lives: B, is_by_boundary: B) -> [B; 3] {
    let lives = lives.and_not(is_by_boundary.and(ones).or(twos.and(fours)));
    // Live cells go to states 1, 3 and 5, and the others to 0, 2, 4 and 6.
    let twos_if_dead = ones.select(twos.or(fours).not(), twos);
    let fours_if_dead = fours.or(ones.and(twos));
    [lives, lives.select(ones.select(twos, fours), twos_if_dead), lives.select(ones.and(fours), fours_if_dead)]
}

/// Nine cells, asked about sets of states.
struct Cells<'a, 'r> {
    planes: &'a [Vec<Symbol<'r>>; 9],
    neighbourhood: Neighbourhood,
    states: usize,
}

impl<'r> Cells<'_, 'r> {
    fn at(&self, place: usize, states: &[usize]) -> Symbol<'r> {
        is_among(&self.planes[place], self.states, |state| states.contains(&state))
    }

    fn own(&self, states: &[usize]) -> Symbol<'r> {
        self.at(MIDDLE, states)
    }

    /// Whether any neighbour is in one of `states`. It goes row by row, so that the rows share their gates.
    fn any(&self, states: &[usize]) -> Symbol<'r> {
        let none = self.planes[0][0].filled(false);
        let is_neighbour = |&place: &usize| self.neighbourhood.cells().is_alive(offset_of(place));
        let in_row = |places: [usize; 3]| {
            places.into_iter().filter(is_neighbour).fold(none, |any, place| any.or(self.at(place, states)))
        };
        [[0, 2, 1], [3, 5, 4], [6, 8, 7]].map(in_row).into_iter().fold(none, Symbol::or)
    }

    /// Each digit of the state that `change` makes of the cell's own.
    fn changed(&self, change: impl Fn(usize) -> usize) -> Vec<Symbol<'r>> {
        let own = &self.planes[MIDDLE];
        (0..own.len()).map(|digit| is_among(own, self.states, |state| change(state) >> digit & 1 == 1)).collect()
    }
}

/// Where `condition` holds, replaces the digits of `state` with those of `new`.
fn put<'r>(state: &mut [Symbol<'r>], condition: Symbol<'r>, new: &[Symbol<'r>]) {
    state.iter_mut().zip(new).for_each(|(digit, &new)| *digit = condition.select(new, *digit));
}

/// The next state of the middle one of nine cells. `plain` is the rule without its marks.
pub(super) fn next<'r>(
    annotation: Annotation,
    neighbourhood: Neighbourhood,
    planes: &[Vec<Symbol<'r>>; 9],
    plain: impl Fn([Symbol<'r>; 9]) -> Symbol<'r>,
) -> Vec<Symbol<'r>> {
    let cells = Cells { planes, neighbourhood, states: usize::from(annotation.last_state()) + 1 };
    let (own, lives) = (&planes[MIDDLE], || plain(planes.each_ref().map(|cell| cell[0])));
    match annotation {
        Annotation::History => history([own[0], own[1], own[2]], lives(), cells.any(&[BOUNDARY.into()])).to_vec(),
        Annotation::Super => with_labels(&cells, lives()),
        Annotation::Investigator => with_fixtures(&cells, plain),
    }
}

fn with_labels<'r>(cells: &Cells<'_, 'r>, lives: Symbol<'r>) -> Vec<Symbol<'r>> {
    let (own, is_by_boundary) = (&cells.planes[MIDDLE], cells.any(&[BOUNDARY.into()]));
    let (just, alive) = (|state: usize| cells.changed(|_| state), Vec::from_iter((1..26).step_by(2)));
    let (low, trailing, clean) = (cells.any(&[1, 5]), cells.any(&[9, 11]), cells.any(&alive[6..]));
    let (marked, ending, high) = (cells.any(&[3]), cells.any(&[7]), trailing.or(clean));

    // The parents from state 9 up are alike if no digit is both set and clear among them.
    let with_digit = |digit: usize, value: usize| {
        cells.any(&Vec::from_iter(alive[4..].iter().copied().filter(|state| state >> digit & 1 == value)))
    };
    let parent = Vec::from_iter((0..5).map(|digit| if digit == 0 { high } else { with_digit(digit, 1) }));
    let are_alike = (1..5).fold(high, |alike, digit| alike.and_not(parent[digit].and(with_digit(digit, 0))));
    let is_barred = low.or(marked.and(ending.or(trailing))).or(ending.and(clean));
    let mut born = just(1);
    put(&mut born, ending.or(clean).and_not(low.or(marked).or(trailing)), &just(13));
    put(&mut born, are_alike.and_not(is_barred), &parent);
    put(&mut born, cells.own(&[4, 8]), &cells.changed(|state| state.saturating_sub(1)));
    put(&mut born, own[0], own);

    let mut next = cells.changed(|state| match state {
        5 => 4,
        1 | 3 | 7 | 9 | 11 => state + 1,
        _ if state == 14 || state % 2 == 1 => 0,
        _ => state,
    });
    let is_stirred = low.or(marked).or(ending).or(high).or(cells.any(&[14]));
    let labels = [(16, is_stirred, 14), (24, is_stirred.or(cells.any(&[18])), 18)];
    let cycle = [(18, 22), (20, 18), (22, 20)].map(|(from, to)| (from, cells.any(&[to]), to));
    for (from, condition, to) in labels.into_iter().chain(cycle) {
        put(&mut next, cells.own(&[from]).and(condition), &just(to));
    }
    put(&mut next, lives.and_not(is_by_boundary.and(own[0]).or(cells.own(&[BOUNDARY.into()]))), &born);
    put(&mut next, is_by_boundary.and(cells.own(&Vec::from_iter([7, 8].into_iter().chain(13..26)))), &just(0));
    next
}

fn with_fixtures<'r>(cells: &Cells<'_, 'r>, plain: impl Fn([Symbol<'r>; 9]) -> Symbol<'r>) -> Vec<Symbol<'r>> {
    let is_alive = cells.planes[MIDDLE][0];
    let counts_as_alive = |place: usize| match place {
        MIDDLE => is_alive,
        _ => {
            let depending = is_alive.select(cells.at(place, &[18, 20]), cells.at(place, &[17, 19]));
            cells.at(place, &[1, 2, 4, 6, 8, 10, 12, 15, 16]).or(depending)
        }
    };
    let lives = plain(std::array::from_fn(counts_as_alive));
    let is_born = lives.and_not(cells.any(&[15, 16]).and_not(cells.any(&[1]))).or(cells.any(&[8, 9, 12, 13, 14]));
    let lives = is_alive.select(lives.and_not(cells.any(&[2, 3, 6, 7, 14, 16])), is_born);
    let mut next = cells.changed(|state| match state {
        6 | 10 | 12 | 19 => state + 1,
        7 | 11 | 13 | 20 => state - 1,
        _ => state,
    });
    next[0] = cells.own(&[0, 1]).select(lives, next[0]);
    next
}
