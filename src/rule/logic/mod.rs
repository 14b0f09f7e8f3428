//! The one source of fast rule logic: Boolean circuits that step many cells at once, one to a bit.
//!
//! The CPU runs these circuits on SIMD registers, and the shader generator runs them on symbols to
//! print WGSL. A state is held as its binary digits, one word for each of the rule's planes.

mod bits;
mod diagram;
mod life;
mod state_machine;
mod totalistic;

pub(crate) use bits::{Bits, Gate, Gates, gate_from_masks};
pub(crate) use diagram::Diagram;
pub(crate) use life::Immigration;
use life::Life;
pub(crate) use state_machine::StateMachine;
pub(crate) use totalistic::Totalistic;

use super::{Neighbourhood, Rule, States, Table};

/// Three words about one plane of a row: its cells with their west and east neighbours, or a summary of them.
pub(crate) type Triple<B> = [B; 3];

/// Steps cells of `N` planes. Rows go in pairs, which share the work on their common neighbours.
pub(crate) trait Circuit<B: Bits, const N: usize> {
    /// What the rows above and below need to know about a row, given `[west, middle, east]`.
    fn summarise(&self, row: [Triple<B>; N]) -> [Triple<B>; N];

    /// The next generation of the two inner rows.
    fn next(&mut self, summaries: [[Triple<B>; N]; 4]) -> [[B; N]; 2];
}

/// The cheapest circuit for one generation of a rule.
#[derive(Clone, Debug)]
pub(crate) enum Phase {
    Life,
    Totalistic(Totalistic),
    Diagram(Diagram),
    Immigration,
}

/// Work that is compiled once for each kind of circuit.
pub(crate) trait CircuitUser<B: Bits> {
    type Output;

    fn run<const N: usize>(self, circuit: impl Circuit<B, N>) -> Self::Output;
}

impl Phase {
    fn new(table: Table) -> Self {
        match table.counts(Neighbourhood::Moore) {
            _ if table == Table::LIFE => Self::Life,
            Some(counts) => Self::Totalistic(Totalistic::new(counts)),
            None => Self::Diagram(Diagram::new(table)),
        }
    }

    #[inline(always)]
    pub fn hand_to<B: Bits, U: CircuitUser<B>>(&self, user: U) -> U::Output {
        match self {
            Self::Life => user.run(Life),
            Self::Totalistic(circuit) => user.run(*circuit),
            Self::Diagram(diagram) => user.run(diagram.evaluator()),
            Self::Immigration => user.run(Immigration),
        }
    }
}

/// A rule, compiled.
#[derive(Clone, Debug)]
pub(crate) struct Logic {
    phases: [Phase; 2],
    pub planes: usize,
    /// Where there is one, the circuit sees only the live cells, and this does the rest.
    pub state_machine: Option<StateMachine>,
}

impl Logic {
    pub fn new(rule: Rule) -> Self {
        let phases = [0, 1].map(|generation| match rule.states() {
            States::Immigration => Phase::Immigration,
            _ => Phase::new(rule.table_at(generation)),
        });
        let state_machine = match rule.states() {
            States::Generations { last } => Some(StateMachine::Generations { last }),
            States::Two | States::Immigration => None,
        };
        Self { phases, planes: rule.planes(), state_machine }
    }

    /// Whether the circuit has several times the gates of a counting rule's, so that a kernel can hold fewer copies.
    pub fn is_large(&self) -> bool {
        matches!(self.phases[0], Phase::Diagram(_))
    }

    /// The circuit that takes `generation` to the next one.
    #[inline(always)]
    pub fn phase(&self, generation: u64) -> &Phase {
        &self.phases[(generation % 2) as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rule::Configuration;

    /// One cell to a word, with any kind of gates.
    #[derive(Clone, Copy)]
    struct Bit(bool, Gates);

    impl Bits for Bit {
        fn gates(self) -> Gates {
            self.1
        }
        fn filled(self, value: bool) -> Self {
            Self(value, self.1)
        }
        fn and(self, other: Self) -> Self {
            self.filled(self.0 & other.0)
        }
        fn or(self, other: Self) -> Self {
            self.filled(self.0 | other.0)
        }
        fn xor(self, other: Self) -> Self {
            self.filled(self.0 ^ other.0)
        }
    }

    /// Steps the two inner cells of three columns by four rows.
    struct Step([[u8; 3]; 4], Gates);

    impl CircuitUser<Bit> for Step {
        type Output = [u8; 2];

        fn run<const N: usize>(self, mut circuit: impl Circuit<Bit, N>) -> [u8; 2] {
            let planes =
                |row: [u8; 3]| std::array::from_fn(|plane| row.map(|state| Bit(state >> plane & 1 == 1, self.1)));
            let summaries = self.0.map(|row| circuit.summarise(planes(row)));
            circuit.next(summaries).map(|cell| (0..N).map(|plane| u8::from(cell[plane].0) << plane).sum())
        }
    }

    fn check_every_input(phase: &Phase, states: u32, expected: impl Fn(&[[u8; 3]]) -> u8) {
        for number in 0..states.pow(12) {
            let digit = |place: usize| (number / states.pow(place as u32) % states) as u8;
            let rows = std::array::from_fn(|y| std::array::from_fn(|x| digit(3 * y + x)));
            let expected = [expected(&rows[..3]), expected(&rows[1..])];
            for gates in Gates::ALL {
                assert_eq!(phase.hand_to(Step(rows, gates)), expected, "{phase:?} {gates:?} {rows:?}");
            }
        }
    }

    #[test]
    fn two_state_circuits_match_their_tables_on_every_input() {
        let random = crate::testing::rules(1, 60).filter(|rule| *rule != Rule::IMMIGRATION);
        for table in random.chain([Rule::LIFE]).flat_map(|rule| [rule.table_at(0), rule.table_at(1)]) {
            check_every_input(&Phase::new(table), 2, |rows| {
                table.get(Configuration::from_fn(|at| rows[(at.y + 1) as usize][(at.x + 1) as usize] == 1)).into()
            });
        }
    }

    #[test]
    fn immigration_keeps_colours_and_follows_the_majority_on_every_input() {
        check_every_input(&Phase::Immigration, 3, |rows| {
            let count = |state| rows.as_flattened().iter().filter(|&&cell| cell == state).count();
            match (rows[1][1], count(1) + count(2)) {
                (0, 3) => 1 + u8::from(count(2) >= 2),
                (own @ 1.., 3 | 4) => own,
                _ => 0,
            }
        });
    }

    #[test]
    fn dying_cells_count_up_and_then_vanish() {
        for last in 2..=255u8 {
            for (state, lives) in (0..=last).flat_map(|state| [(state, false), (state, true)]) {
                let mut planes: Vec<_> =
                    (0..=last.ilog2()).map(|plane| Bit(state >> plane & 1 == 1, Gates::Binary)).collect();
                let machine = StateMachine::Generations { last };
                assert_eq!(machine.alive(&planes).0, state == 1);
                machine.advance(&mut planes, Bit(lives, Gates::Binary));
                let expected = match state {
                    0 | 1 if lives => 1,
                    0 => 0,
                    _ if state == last => 0,
                    _ => state + 1,
                };
                assert_eq!(planes.iter().rev().fold(0, |state, bit| state << 1 | u8::from(bit.0)), expected);
            }
        }
    }
}
