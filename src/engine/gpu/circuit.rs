//! Prints a rule as WGSL, by running its circuit on symbols.

use std::cell::RefCell;
use std::fmt::Write;
use std::sync::LazyLock;

use crate::geometry::Symmetry;
use crate::rule::Rule;
use crate::rule::logic::{Bits, Circuit, CircuitUser, Gate, Gates, Logic};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Operator {
    And,
    Or,
    Xor,
}

#[derive(Clone, PartialEq, Eq)]
enum Term {
    Constant(bool),
    Input(String),
    Not(usize),
    Binary(Operator, usize, usize),
}

/// Distinct terms, each after those that it uses.
struct Recorder {
    terms: RefCell<Vec<Term>>,
    gates: Gates,
}

#[derive(Clone, Copy)]
struct Symbol<'a> {
    recorder: &'a Recorder,
    index: usize,
}

impl Recorder {
    fn add(&self, term: Term) -> Symbol<'_> {
        let mut terms = self.terms.borrow_mut();
        let index = terms.iter().position(|known| *known == term).unwrap_or(terms.len());
        if index == terms.len() {
            terms.push(term);
        }
        Symbol { recorder: self, index }
    }

    fn inputs(&self, count: usize, name: impl Fn(usize) -> String) -> Vec<Symbol<'_>> {
        (0..count).map(|index| self.add(Term::Input(name(index)))).collect()
    }

    /// Statements that return `outputs`, as an array of `item`s.
    fn print(&self, item: &str, outputs: &[Vec<Symbol>]) -> String {
        let terms = self.terms.borrow();
        let mut is_used = vec![false; terms.len()];
        outputs.iter().flatten().for_each(|symbol| is_used[symbol.index] = true);
        for index in (0..terms.len()).rev() {
            match terms[index] {
                Term::Not(a) if is_used[index] => is_used[a] = true,
                Term::Binary(_, a, b) if is_used[index] => (is_used[a], is_used[b]) = (true, true),
                _ => {}
            }
        }
        let mut text = String::new();
        for (index, term) in terms.iter().enumerate().filter(|&(index, _)| is_used[index]) {
            let value = match *term {
                Term::Constant(value) => if value { "ALL" } else { "0u" }.into(),
                Term::Input(ref name) => name.clone(),
                Term::Not(a) => format!("~t{a}"),
                Term::Binary(operator, a, b) => format!("t{a} {} t{b}", ["&", "|", "^"][operator as usize]),
            };
            _ = writeln!(text, "    let t{index} = {value};");
        }
        let names =
            |symbols: &Vec<Symbol>| symbols.iter().map(|symbol| format!("t{}", symbol.index)).collect::<Vec<_>>();
        let items: Vec<_> = outputs.iter().map(|symbols| format!("{item}({})", names(symbols).join(", "))).collect();
        text + &format!("    return array({});\n", items.join(", "))
    }
}

impl Symbol<'_> {
    fn term(self) -> Term {
        self.recorder.terms.borrow()[self.index].clone()
    }

    fn binary(self, operator: Operator, other: Self) -> Self {
        match (operator, self.term(), other.term()) {
            (Operator::And, Term::Constant(true), _) | (Operator::Or | Operator::Xor, Term::Constant(false), _) => {
                other
            }
            (Operator::Xor, Term::Constant(true), _) => other.not(),
            (_, Term::Constant(_), _) => self,
            (_, _, Term::Constant(_)) => other.binary(operator, self),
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
        Self::gate::<0xca>(self, set, clear)
    }
}

/// The gates that pass one input through.
const INPUTS: [Gate; 3] = [0xf0, 0xcc, 0xaa];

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

/// Summarises a row, given the planes of its west, middle and east cells.
struct Summarise<'a, 'r>(&'a Logic, [&'a [Symbol<'r>]; 3]);

impl<'r> CircuitUser<Symbol<'r>> for Summarise<'_, 'r> {
    type Output = Vec<Symbol<'r>>;

    fn run<const N: usize>(self, circuit: impl Circuit<Symbol<'r>, N>) -> Self::Output {
        let Self(logic, cells) = self;
        match logic.state_machine {
            None => circuit.summarise(std::array::from_fn(|plane| cells.map(|cell| cell[plane]))).concat(),
            Some(machine) => {
                [circuit.summarise([cells.map(|cell| machine.alive(cell)); N]).as_flattened(), cells[1]].concat()
            }
        }
    }
}

/// Steps the inner two of four summaries.
struct Next<'a, 'r>(&'a Logic, [Vec<Symbol<'r>>; 4]);

impl<'r> CircuitUser<Symbol<'r>> for Next<'_, 'r> {
    type Output = [Vec<Symbol<'r>>; 2];

    fn run<const N: usize>(self, mut circuit: impl Circuit<Symbol<'r>, N>) -> Self::Output {
        let Self(logic, rows) = self;
        let stepped = circuit.next(rows.each_ref().map(|row| std::array::from_fn(|plane| row.as_chunks().0[plane])));
        [0, 1].map(|row| {
            let Some(machine) = logic.state_machine else { return stepped[row].to_vec() };
            let mut planes = rows[row + 1][3..].to_vec();
            machine.advance(&mut planes, stepped[row][0]);
            planes
        })
    }
}

/// The functions `summarise` and `next` that the step shaders call, with their types.
pub(super) fn wgsl(rule: Rule, gates: Gates) -> String {
    let logic = Logic::new(rule);
    let recorder = Recorder { terms: RefCell::default(), gates };
    let cell = |side: &str, word: &str| recorder.inputs(logic.planes, |plane| format!("{side}[{plane}].{word}"));
    let (a, b, c, d) = (cell("west", "x"), cell("west", "y"), cell("east", "x"), cell("east", "y"));
    // Taken from the other side, the second cell shares the first one's work on the two in the middle.
    let is_mirrored = rule.table_at(0).respects(|at| Symmetry::FlipX.apply(at));
    let second = if is_mirrored { [&d[..], &c, &b] } else { [&b[..], &c, &d] };
    let summaries = [[&a[..], &b, &c], second].map(|cells| logic.phase(0).hand_to(Summarise(&logic, cells)));
    let words = summaries[0].len();
    let summarise = recorder.print("array", &summaries);

    // The even cells are finished before the odd ones are begun, which takes fewer registers.
    let next = |generation: u64| {
        let [[upper_even, lower_even], [upper_odd, lower_odd]] = [0, 1].map(|parity| {
            let rows = ["above", "upper", "lower", "below"]
                .map(|row| recorder.inputs(words, |word| format!("{row}[{parity}][{word}]")));
            logic.phase(generation).hand_to(Next(&logic, rows))
        });
        let texel = |plane: usize| vec![upper_even[plane], upper_odd[plane], lower_even[plane], lower_odd[plane]];
        recorder.print("vec4u", &(0..logic.planes).map(texel).collect::<Vec<_>>())
    };
    let odd = if rule.alternates() { format!("    if is_odd {{\n{}    }}\n", next(1)) } else { String::new() };
    format!(
        "alias Row = array<vec2u, PLANES>;\nalias Summary = array<array<u32, {words}>, 2>;\n\
         fn summarise(west: Row, east: Row) -> Summary {{\n{summarise}}}\n\
         fn next(is_odd: bool, above: Summary, upper: Summary, lower: Summary, below: Summary) -> Texel {{\n{odd}{}}}\n",
        next(0)
    )
}
