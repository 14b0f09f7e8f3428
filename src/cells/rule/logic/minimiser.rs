//! Finds a small network of two-input gates for any two-state table.
//!
//! Every wire is known by its truth table, of 512 bits. A first network splits the table on whichever wire tells most
//! about it, again and again. With the digits of the neighbour count among the wires, a rule that nearly counts is left
//! with little to split. Then gates are *resubstituted* at random: one is replaced by any other that agrees with it
//! wherever the output could tell. Most such moves gain nothing, but they open the way to those that do.

use fastrand::Rng;

use super::Bits;
use crate::cells::rule::file::offset_of;
use crate::cells::rule::{Configuration, Neighbourhood, Table};

/// The effort spent on each first network and then on the best, in moves times wires: some 30 ms in all.
const TRIAL_EFFORT: usize = 40_000;
const FINAL_EFFORT: usize = 240_000;

/// The new gates that a move may use, besides those of the network.
const SPARE_GATES: usize = 6;

/// Wire 0 is always 0, and the next nine are the cells.
const FIRST_GATE: usize = 10;

/// Then come six gates for each row. They are free, since the three cells in a column share them.
const FIRST_PAID_GATE: usize = FIRST_GATE + 18;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Truth([u64; 8]);

impl Truth {
    const NEVER: Self = Self([0; 8]);

    fn of(holds: impl Fn(Configuration) -> bool) -> Self {
        let mut words = [0; 8];
        Configuration::all().enumerate().for_each(|(at, cells)| words[at / 64] |= u64::from(holds(cells)) << (at % 64));
        Self(words)
    }

    #[inline(always)]
    fn with(mut self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        self.0.iter_mut().zip(other.0).for_each(|(own, other)| *own = combine(*own, other));
        self
    }

    #[inline(always)]
    fn meets(self, other: Self) -> bool {
        self.0.iter().zip(other.0).any(|(own, other)| own & other != 0)
    }

    fn count(self) -> f32 {
        self.0.iter().map(|word| word.count_ones()).sum::<u32>() as f32
    }

    /// That of an XOR is the XOR of theirs.
    #[inline(always)]
    fn signature(self) -> u64 {
        self.0.iter().fold(0, |sum: u64, word| sum.rotate_left(7) ^ word)
    }
}

impl Bits for Truth {
    fn gates(self) -> super::Gates {
        super::Gates::Binary
    }
    #[inline(always)]
    fn filled(self, value: bool) -> Self {
        Self([0.filled(value); 8])
    }
    #[inline(always)]
    fn and(self, other: Self) -> Self {
        self.with(other, u64::and)
    }
    #[inline(always)]
    fn or(self, other: Self) -> Self {
        self.with(other, u64::or)
    }
    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        self.with(other, u64::xor)
    }
}

/// Twice a wire's number, plus one if it is inverted.
type Literal = usize;

#[inline(always)]
fn value_of<B: Bits>(wires: &[B], literal: Literal) -> B {
    let wire = wires[literal / 2];
    wire.xor(wire.filled(literal % 2 == 1))
}

/// The AND or XOR of two literals, perhaps inverted. The AND of a literal with itself is no real gate.
#[derive(Clone, Copy)]
struct Gate {
    inputs: [Literal; 2],
    is_xor: bool,
    is_inverted: bool,
}

impl Gate {
    fn and(a: Literal, b: Literal) -> Self {
        Self { inputs: [a, b], is_xor: false, is_inverted: false }
    }

    fn xor(a: Literal, b: Literal) -> Self {
        Self { is_xor: true, ..Self::and(a, b) }
    }

    #[inline(always)]
    fn evaluate<B: Bits>(self, wires: &[B]) -> B {
        let (a, b) = (value_of(wires, self.inputs[0]), value_of(wires, self.inputs[1]));
        (if self.is_xor { a.xor(b) } else { a.and(b) }).xor(a.filled(self.is_inverted))
    }
}

#[derive(Clone)]
pub(super) struct Network {
    /// One for each wire, after those that it reads. The first are only placeholders.
    gates: Vec<Gate>,
    truths: Vec<Truth>,
    output: Literal,
}

impl Network {
    pub fn smallest_for(table: Table) -> Self {
        let (target, random) = (Truth::of(|cells| table.get(cells)), &mut Rng::with_seed(1));
        let mut first = |counted: Option<Neighbourhood>| {
            let mut network = Self::of_rows();
            counted.into_iter().for_each(|neighbourhood| network.count(neighbourhood));
            network.output = network.split(target, target.filled(true), random);
            network.tidied().improved(TRIAL_EFFORT, random)
        };
        let firsts = [None, Some(Neighbourhood::Moore), Some(Neighbourhood::Hexagonal)].map(&mut first);
        let best = firsts.iter().min_by_key(|network| network.size()).unwrap_or(&firsts[0]);
        best.clone().improved(FINAL_EFFORT, random)
    }

    /// The gates that are not shared among rows.
    pub fn size(&self) -> usize {
        self.gates.len() - FIRST_PAID_GATE
    }

    /// The next state of the middle one of nine cells.
    pub fn evaluate<B: Bits>(&self, cells: [B; 9]) -> B {
        let mut wires = [&[cells[0].filled(false)][..], &cells].concat();
        for gate in &self.gates[FIRST_GATE..] {
            wires.push(gate.evaluate(&wires));
        }
        value_of(&wires, self.output)
    }

    fn of_rows() -> Self {
        let cells = (0..9).map(|place| Truth::of(|cells| cells.is_alive(offset_of(place))));
        let truths = [Truth::NEVER].into_iter().chain(cells).collect();
        let mut network = Self { gates: vec![Gate::and(0, 0); FIRST_GATE], truths, output: 0 };
        for [west, middle, east] in [[2, 4, 6], [8, 10, 12], [14, 16, 18]] {
            network.add_up([west, east, middle]);
            network.add(Gate::and(west ^ 1, east ^ 1));
        }
        network
    }

    fn add(&mut self, gate: Gate) -> Literal {
        self.truths.push(gate.evaluate(&self.truths));
        self.gates.push(gate);
        2 * (self.gates.len() - 1)
    }

    /// The ones and twos of a full adder, in five gates.
    fn add_up(&mut self, [a, b, c]: [Literal; 3]) -> [Literal; 2] {
        let (either, both) = (self.add(Gate::xor(a, b)), self.add(Gate::and(a, b)));
        let carried = self.add(Gate::and(either, c));
        [self.add(Gate::xor(either, c)), self.add(Gate::xor(both, carried))]
    }

    /// Adds the digits of the number of live neighbours.
    fn count(&mut self, neighbourhood: Neighbourhood) {
        let rows = match neighbourhood {
            Neighbourhood::Hexagonal => [[2, 4, 0], [8, 12, 0], [16, 18, 0]],
            _ => [[2, 6, 4], [8, 12, 0], [14, 18, 16]],
        };
        let sums = rows.map(|cells| self.add_up(cells));
        let ([_, carry], [twos, fours]) = (self.add_up(sums.map(|sum| sum[0])), self.add_up(sums.map(|sum| sum[1])));
        let [_, carry] = self.add_up([twos, carry, 0]);
        self.add_up([fours, carry, 0]);
    }

    /// A literal that equals `target` wherever `care` holds.
    fn split(&mut self, target: Truth, care: Truth, random: &mut Rng) -> Literal {
        let wires: Vec<usize> = (0..self.gates.len()).collect();
        if let Some(gate) = self.find(target, care, &wires, random) {
            return self.add(gate);
        }
        let entropy = |part: Truth| {
            let (all, ones) = (part.count(), part.and(target).count());
            [ones, all - ones].iter().filter(|&&some| some > 0.0).map(|some| some * (all / some).log2()).sum::<f32>()
        };
        let sides = |wire: usize| [care.and(self.truths[wire]), care.and_not(self.truths[wire])];
        let dividers = wires.into_iter().filter(|&wire| !sides(wire).contains(&Truth::NEVER));
        let best = dividers.min_by_key(|&wire| (sides(wire).map(entropy).iter().sum::<f32>() * 64.0) as u32);
        let wire = best.expect("two configurations differ in some cell");
        let [set, clear] = sides(wire).map(|side| self.split(target, side, random));
        let (set, clear) = (self.add(Gate::and(2 * wire, set)), self.add(Gate::and(2 * wire + 1, clear)));
        self.add(Gate::xor(set, clear))
    }

    /// One of `wires`, or else any one gate on them, that equals `target` wherever `care` holds.
    fn find(&self, target: Truth, care: Truth, wires: &[usize], random: &mut Rng) -> Option<Gate> {
        let (mut found, mut count) = (None, 0);
        let mut offer = |gate: Gate| {
            count += 1;
            found = if random.u32(..count) == 0 { Some(gate) } else { found };
        };
        for is_inverted in [false, true] {
            let on = target.xor(target.filled(is_inverted)).and(care);
            // An input of an AND holds wherever the AND does.
            let literals = wires.iter().flat_map(|wire| [2 * wire, 2 * wire + 1]);
            let covers: Vec<Literal> = literals.filter(|&it| !on.meets(value_of(&self.truths, it ^ 1))).collect();
            for (nth, &a) in covers.iter().enumerate() {
                let excess = value_of(&self.truths, a).and(care).and_not(on);
                if excess == Truth::NEVER {
                    let literal = a ^ usize::from(is_inverted);
                    return Some(Gate::and(literal, literal));
                }
                let partners = covers[..nth].iter().filter(|&&b| !excess.meets(value_of(&self.truths, b)));
                partners.for_each(|&b| offer(Gate { is_inverted, ..Gate::and(a, b) }));
            }
        }
        let signature = |truth: Truth| truth.and(care).signature();
        let (signatures, goals): (Vec<u64>, _) =
            (wires.iter().map(|&wire| signature(self.truths[wire])).collect(), [target, target.not()].map(signature));
        for (nth, own) in signatures.iter().enumerate() {
            for (inversion, goal) in
                goals.iter().enumerate().filter(|(_, goal)| signatures[..nth].contains(&(own ^ *goal)))
            {
                let others = (0..nth).filter(|&other| signatures[other] == own ^ goal);
                let gates = others.map(|other| Gate::xor(2 * wires[nth], 2 * wires[other] + inversion));
                gates.filter(|gate| !gate.evaluate(&self.truths).xor(target).meets(care)).for_each(&mut offer);
            }
        }
        found
    }

    /// The same without the gates that nothing needs, and with each after its inputs again.
    fn tidied(&self) -> Self {
        fn copy(old: &Network, literal: Literal, new: &mut Network, copies: &mut [Option<Literal>]) -> Literal {
            let wire = literal / 2;
            if wire >= FIRST_PAID_GATE && copies[wire].is_none() {
                let gate = old.gates[wire];
                let inputs @ [a, b] = gate.inputs.map(|input| copy(old, input, new, copies));
                let is_alias = a == b && !gate.is_xor;
                copies[wire] =
                    Some(if is_alias { a ^ usize::from(gate.is_inverted) } else { new.add(Gate { inputs, ..gate }) });
            }
            copies[wire].map_or(literal, |copy| copy ^ (literal % 2))
        }
        let (gates, truths) = (self.gates[..FIRST_PAID_GATE].to_vec(), self.truths[..FIRST_PAID_GATE].to_vec());
        let mut tidy = Self { gates, truths, output: 0 };
        tidy.output = copy(self, self.output, &mut tidy, &mut vec![None; self.gates.len()]);
        tidy
    }

    fn improved(mut self, effort: usize, random: &mut Rng) -> Self {
        let mut best = self.clone();
        // A network of a few gates is soon as good as it gets.
        for _ in 0..(effort / self.gates.len()).min(effort * self.size() / 1000) {
            // It may grow a little, to get out of a dead end.
            let most = (self.size() + usize::from(random.u8(..24) == 0)).min(best.size() + 3);
            if let Some(moved) = self.resubstituted(random).filter(|moved| moved.size() <= most) {
                self = moved;
                if self.size() <= best.size() {
                    best.clone_from(&self);
                }
            }
        }
        best
    }

    fn resubstituted(&self, random: &mut Rng) -> Option<Self> {
        let wire = random.choice(FIRST_PAID_GATE..self.gates.len())?;
        let (mut trial, mut is_downstream) = (self.clone(), vec![false; self.gates.len()]);
        (trial.truths[wire], is_downstream[wire]) = (self.truths[wire].not(), true);
        for (later, gate) in self.gates.iter().enumerate().skip(wire + 1) {
            if gate.inputs.iter().any(|input| is_downstream[input / 2]) {
                (trial.truths[later], is_downstream[later]) = (gate.evaluate(&trial.truths), true);
            }
        }
        let care = value_of(&trial.truths, self.output).xor(value_of(&self.truths, self.output));
        let mut wires: Vec<usize> = (0..self.gates.len()).filter(|&other| !is_downstream[other]).collect();

        let inputs = self.gates[wire].inputs;
        let near = [inputs, self.gates[inputs[0] / 2].inputs, self.gates[inputs[1] / 2].inputs].concat();
        for _ in 0..SPARE_GATES {
            let other = if random.bool() { 2 * wires[random.usize(..wires.len())] } else { near[random.usize(..6)] };
            let inputs = [near[random.usize(..6)] ^ random.usize(..2), other ^ random.usize(..2)];
            wires.push(trial.add(Gate { inputs, is_xor: random.u8(..3) == 0, is_inverted: false }) / 2);
        }
        trial.gates[wire] = trial.find(self.truths[wire], care, &wires, random)?;
        Some(trial.tidied())
    }
}
