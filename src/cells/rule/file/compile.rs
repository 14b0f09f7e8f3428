//! Turns a list of transitions into a decision tree.
//!
//! Once some cells are known, each transition that they match has a *remainder*: what it still asks of the other cells,
//! and its output. The remainders, in order, decide all that follows, so there is one node for each different list of
//! them. Under `permute`, a remainder's inputs have no order, and the next cell may take any of them. So the 40,320
//! orders of eight neighbours are never written out.

use std::rc::Rc;

use hashbrown::{HashMap, HashSet};

use super::transitions::{Orders, SetId, Transitions};
use super::tree::{TOO_LARGE, Tree, TreeBuilder};
use crate::cells::rule::State;

/// The work that is done before a table is given up: a few seconds. Its memory is a few bytes for each unit.
const MAX_WORK: usize = 1 << 28;

/// Hashing a remainder is this much more work than copying its number.
const WORK_OF_A_REMAINDER: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Remainder {
    /// The next cell's is first. They are filled up with the set of all states.
    inputs: [SetId; 9],
    output: State,
}

type RemainderId = u32;

/// The states, grouped so that none of some sets tells two of a class apart. A class needs only one branch.
struct Classes {
    count: usize,
    of_state: Vec<u8>,
    in_set: HashMap<SetId, Vec<u8>>,
}

impl Classes {
    fn of(table: &Transitions, sets: &[SetId]) -> Self {
        let states_in = |set: SetId| table.sets[set as usize].iter().map(|&state| usize::from(state));
        let mut memberships = vec![Vec::new(); table.states];
        sets.iter().for_each(|&set| states_in(set).for_each(|state| memberships[state].push(set)));
        let (mut numbers, mut in_set) = (HashMap::new(), HashMap::<_, Vec<u8>>::new());
        let mut of_state = Vec::with_capacity(table.states);
        for sets in &memberships {
            let unused = numbers.len() as u8;
            of_state.push(*numbers.entry(sets).or_insert_with(|| {
                sets.iter().for_each(|&set| in_set.entry(set).or_default().push(unused));
                unused
            }));
        }
        Self { count: numbers.len(), of_state, in_set }
    }
}

struct Compiler<'a> {
    table: &'a Transitions,
    remainders: Vec<Remainder>,
    ids: HashMap<Remainder, RemainderId>,
    /// For each depth, the node for each list of remainders.
    nodes: [HashMap<Vec<RemainderId>, u32>; 9],
    classes: HashMap<Vec<SetId>, Rc<Classes>>,
    builder: TreeBuilder,
    work: usize,
}

pub(super) fn to_tree(table: &Transitions) -> Result<Tree, &'static str> {
    let (builder, any) = (TreeBuilder::new(table.states, table.places), table.any());
    let (remainders, ids, nodes, classes) = Default::default();
    let mut compiler = Compiler { table, remainders, ids, nodes, classes, builder, work: 0 };
    let as_written = [(0..table.places.len()).collect()];
    let orders = if let Orders::Listed(orders) = &table.orders { &orders[..] } else { &as_written };
    let mut all = Vec::new();
    for transition in &table.list {
        for order in orders {
            let mut inputs = std::array::from_fn(|nth| order.get(nth).map_or(any, |&at| transition.inputs[at]));
            if table.orders == Orders::Any {
                inputs[1..table.places.len()].sort_unstable();
            }
            all.push(compiler.id_of(Remainder { inputs, output: transition.output })?);
        }
    }
    for state in 0..table.states {
        let inputs = std::array::from_fn(|nth| if nth == 0 { state as SetId } else { any });
        all.push(compiler.id_of(Remainder { inputs, output: state as State })?);
    }
    let root = compiler.node(0, all)?;
    Ok(compiler.builder.finish(root))
}

impl Compiler<'_> {
    fn spend(&mut self, work: usize) -> Result<(), &'static str> {
        self.work += work;
        if self.work > MAX_WORK { Err(TOO_LARGE) } else { Ok(()) }
    }

    fn id_of(&mut self, remainder: Remainder) -> Result<RemainderId, &'static str> {
        self.spend(WORK_OF_A_REMAINDER)?;
        Ok(*self.ids.entry(remainder).or_insert_with(|| {
            self.remainders.push(remainder);
            self.remainders.len() as RemainderId - 1
        }))
    }

    /// The tree's entry for where `depth` cells are known.
    fn node(&mut self, depth: usize, mut list: Vec<RemainderId>) -> Result<u32, &'static str> {
        let (table, cells_left) = (self.table, self.table.places.len() - depth);
        if cells_left == 0 {
            return Ok(self.remainders[list[0] as usize].output.into());
        }
        self.spend(WORK_OF_A_REMAINDER + 4 * list.len())?;
        self.simplify(&mut list);
        if let Some(&known) = self.nodes[depth].get(&list) {
            return Ok(known);
        }
        // What the next cell must be for each remainder, and what then remains.
        let mut steps = Vec::with_capacity(list.len());
        let choices = if table.orders == Orders::Any && depth > 0 { cells_left } else { 1 };
        for &id in &list {
            let Remainder { inputs, output } = self.remainders[id as usize];
            for taken in (0..choices).filter(|&at| at == 0 || inputs[at] != inputs[at - 1]) {
                let rest =
                    std::array::from_fn(|at| inputs.get(at + usize::from(at >= taken)).map_or(table.any(), |&it| it));
                steps.push((inputs[taken], self.id_of(Remainder { inputs: rest, output })?));
            }
        }
        let classes = self.classes(steps.iter().map(|&(set, _)| set).collect())?;
        let mut branches = vec![Vec::new(); classes.count];
        for (set, next) in steps {
            let matching = &classes.in_set[&set];
            self.spend(matching.len())?;
            matching.iter().for_each(|&class| branches[usize::from(class)].push(next));
        }
        let branches = branches.into_iter().map(|list| self.node(depth + 1, list)).collect::<Result<Vec<_>, _>>()?;
        let entries: Vec<u32> = classes.of_state.iter().map(|&class| branches[usize::from(class)]).collect();
        self.spend(table.states)?;
        let node = self.builder.node(&entries)?;
        self.nodes[depth].insert(list, node);
        Ok(node)
    }

    fn classes(&mut self, mut sets: Vec<SetId>) -> Result<Rc<Classes>, &'static str> {
        sets.sort_unstable();
        sets.dedup();
        if !self.classes.contains_key(&sets) {
            self.spend(4 * (sets.len() + 1) * self.table.states)?;
        }
        Ok(self.classes.entry(sets).or_insert_with_key(|sets| Rc::new(Classes::of(self.table, sets))).clone())
    }

    /// Drops what can never decide, and orders what may come in any order, so that more lists are equal.
    fn simplify(&self, list: &mut Vec<RemainderId>) {
        let remainder = |id: RemainderId| &self.remainders[id as usize];
        if let Some(sure) = list.iter().position(|&id| remainder(id).inputs == [self.table.any(); 9]) {
            let (last, output) = (list[sure], remainder(list[sure]).output);
            list.truncate(list[..sure].iter().rposition(|&id| remainder(id).output != output).map_or(0, |at| at + 1));
            list.push(last);
        }
        let mut seen = HashSet::with_capacity(list.len());
        list.retain(|&id| seen.insert(id));
        list.chunk_by_mut(|&a, &b| remainder(a).output == remainder(b).output).for_each(<[_]>::sort_unstable);
    }
}
