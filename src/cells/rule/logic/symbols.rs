//! Words that stand for unknown cells. Running a circuit on them records its gates.

use std::cell::RefCell;
use std::sync::LazyLock;

use hashbrown::HashMap;

use super::{Bits, Gate, Gates};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Operator {
    And,
    Or,
    Xor,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Term {
    Constant(bool),
    Input(usize),
    Not(usize),
    Binary(Operator, usize, usize),
}

/// Distinct terms, each after those that it uses.
pub(crate) struct Recorder {
    terms: RefCell<Vec<Term>>,
    indices: RefCell<HashMap<Term, usize>>,
    gates: Gates,
}

#[derive(Clone, Copy)]
pub(crate) struct Symbol<'a> {
    recorder: &'a Recorder,
    pub index: usize,
}

impl Operator {
    pub fn apply<B: Bits>(self, a: B, b: B) -> B {
        match self {
            Self::And => a.and(b),
            Self::Or => a.or(b),
            Self::Xor => a.xor(b),
        }
    }
}

impl Term {
    pub fn operands(self) -> impl Iterator<Item = usize> {
        let (operands, count) = match self {
            Self::Constant(_) | Self::Input(_) => ([0; 2], 0),
            Self::Not(a) => ([a; 2], 1),
            Self::Binary(_, a, b) => ([a, b], 2),
        };
        operands.into_iter().take(count)
    }
}

impl Recorder {
    pub fn new(gates: Gates) -> Self {
        Self { terms: RefCell::default(), indices: RefCell::default(), gates }
    }

    pub fn add(&self, term: Term) -> Symbol<'_> {
        let mut terms = self.terms.borrow_mut();
        let index = *self.indices.borrow_mut().entry(term).or_insert(terms.len());
        if index == terms.len() {
            terms.push(term);
        }
        Symbol { recorder: self, index }
    }

    pub fn input(&self, number: usize) -> Symbol<'_> {
        self.add(Term::Input(number))
    }

    /// The terms that `outputs` depend on, in order, with their indices.
    pub fn terms_for<'a>(&self, outputs: impl IntoIterator<Item = &'a Symbol<'a>>) -> Vec<(usize, Term)> {
        let terms = self.terms.borrow();
        let mut is_used = vec![false; terms.len()];
        outputs.into_iter().for_each(|symbol| is_used[symbol.index] = true);
        for index in (0..terms.len()).rev() {
            if is_used[index] {
                terms[index].operands().for_each(|operand| is_used[operand] = true);
            }
        }
        terms.iter().copied().enumerate().filter(|&(index, _)| is_used[index]).collect()
    }
}

impl Symbol<'_> {
    fn term(self) -> Term {
        self.recorder.terms.borrow()[self.index]
    }

    fn binary(self, operator: Operator, other: Self) -> Self {
        match (operator, self.term(), other.term()) {
            (Operator::And, Term::Constant(true), _) | (Operator::Or | Operator::Xor, Term::Constant(false), _) => {
                other
            }
            (Operator::Xor, Term::Constant(true), _) => other.not(),
            (_, Term::Constant(_), _) => self,
            (_, _, Term::Constant(_)) => other.binary(operator, self),
            (Operator::Xor, _, _) if self.index == other.index => self.filled(false),
            _ if self.index == other.index => self,
            _ => self.recorder.add(Term::Binary(operator, self.index.min(other.index), self.index.max(other.index))),
        }
    }

    fn any_gate(mut table: Gate, inputs: [Self; 3]) -> Self {
        for (input, (ones, distance)) in inputs.iter().zip(INPUTS.into_iter().zip([4, 2, 1])) {
            match input.term() {
                Term::Constant(true) => table = table & ones | (table & ones) >> distance,
                Term::Constant(false) => table = table & !ones | (table & !ones) << distance,
                _ => {}
            }
        }
        match FORMULAS[usize::from(table)] {
            Formula::Constant => inputs[0].filled(table != 0),
            Formula::Input(which) => inputs[which],
            Formula::Not => Self::any_gate(!table, inputs).not(),
            Formula::Binary(operator, a, b) => Self::any_gate(a, inputs).binary(operator, Self::any_gate(b, inputs)),
        }
    }
}

impl Bits for Symbol<'_> {
    fn gates(self) -> Gates {
        self.recorder.gates
    }
    fn filled(self, value: bool) -> Self {
        self.recorder.add(Term::Constant(value))
    }
    fn and(self, other: Self) -> Self {
        self.binary(Operator::And, other)
    }
    fn or(self, other: Self) -> Self {
        self.binary(Operator::Or, other)
    }
    fn xor(self, other: Self) -> Self {
        self.binary(Operator::Xor, other)
    }
    fn not(self) -> Self {
        match self.term() {
            Term::Constant(value) => self.filled(!value),
            Term::Not(index) => Self { index, ..self },
            _ => self.recorder.add(Term::Not(self.index)),
        }
    }
    /// WGSL has no such gate, but compilers for hardware that does fuse its formula again.
    fn gate<const TABLE: i32>(a: Self, b: Self, c: Self) -> Self {
        Self::any_gate(TABLE as Gate, [a, b, c])
    }
    fn gate_pair(table: Gate, inputs: [[Self; 3]; 2]) -> [Self; 2] {
        inputs.map(|inputs| Self::any_gate(table, inputs))
    }
    fn select(self, set: Self, clear: Self) -> Self {
        if set.index == clear.index { set } else { Self::gate::<0xca>(self, set, clear) }
    }
}

/// The gates that pass one input through.
pub(super) const INPUTS: [Gate; 3] = [0xf0, 0xcc, 0xaa];

#[derive(Clone, Copy)]
enum Formula {
    Constant,
    Input(usize),
    Not,
    Binary(Operator, Gate, Gate),
}

/// The shortest formula for each gate, found in order of length.
static FORMULAS: LazyLock<[Formula; 256]> = LazyLock::new(|| {
    let mut formulas = [None; 256];
    (formulas[0], formulas[255]) = (Some(Formula::Constant), Some(Formula::Constant));
    (0..3).for_each(|which| formulas[usize::from(INPUTS[which])] = Some(Formula::Input(which)));
    let mut by_length = vec![INPUTS.to_vec()];
    while formulas.iter().any(Option::is_none) {
        let mut found = Vec::new();
        let mut offer = |table: Gate, formula| {
            formulas[usize::from(table)].get_or_insert_with(|| {
                found.push(table);
                formula
            });
        };
        for (left, right) in by_length.iter().zip(by_length.iter().rev()) {
            for (&a, &b) in left.iter().flat_map(|a| right.iter().map(move |b| (a, b))) {
                for (operator, table) in [(Operator::And, a & b), (Operator::Or, a | b), (Operator::Xor, a ^ b)] {
                    offer(table, Formula::Binary(operator, a, b));
                }
            }
        }
        by_length.last().into_iter().flatten().for_each(|table| offer(!table, Formula::Not));
        by_length.push(found);
    }
    formulas.map(|formula| formula.unwrap_or(Formula::Constant))
});
