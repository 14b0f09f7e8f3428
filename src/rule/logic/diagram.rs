//! Any table at all, as a binary decision diagram: each node chooses between two others by one cell.

use super::{Bits, Circuit, Triple};
use crate::rule::{Configuration, Table};

/// Nodes 0 and 1 are the constants. A diagram of nine cells has at most 141 more.
type NodeId = u8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Node {
    /// The deciding cell, in reading order.
    cell: u8,
    if_alive: NodeId,
    if_dead: NodeId,
}

#[derive(Clone, Debug)]
pub(crate) struct Diagram {
    /// Each node comes after those that it chooses between.
    nodes: Vec<Node>,
    root: NodeId,
}

impl Diagram {
    /// The size depends on the order in which cells are asked, so swap cells while that helps.
    pub(super) fn new(table: Table) -> Self {
        let mut order = [0, 1, 2, 5, 8, 7, 6, 3, 4];
        let mut best = Self::in_order(&table, &order);
        loop {
            let before = best.nodes.len();
            for (a, b) in (0..9).flat_map(|a| (0..a).map(move |b| (a, b))) {
                order.swap(a, b);
                match Self::in_order(&table, &order) {
                    smaller if smaller.nodes.len() < best.nodes.len() => best = smaller,
                    _ => order.swap(a, b),
                }
            }
            if best.nodes.len() == before {
                return best;
            }
        }
    }

    fn in_order(table: &Table, order: &[u8]) -> Self {
        let mut diagram = Self { nodes: Vec::new(), root: 0 };
        diagram.root = diagram.decide(table, order, 0);
        diagram
    }

    /// The node for the configurations in which `known` are alive and `unknown` are yet to be asked.
    fn decide(&mut self, table: &Table, unknown: &[u8], known: u16) -> NodeId {
        let Some((&cell, rest)) = unknown.split_first() else { return table.get(Configuration::new(known)).into() };
        let (if_alive, if_dead) = (self.decide(table, rest, known | 0o400 >> cell), self.decide(table, rest, known));
        if if_alive == if_dead {
            return if_dead;
        }
        let node = Node { cell, if_alive, if_dead };
        let index = self.nodes.iter().position(|&other| other == node).unwrap_or_else(|| {
            self.nodes.push(node);
            self.nodes.len() - 1
        });
        index as NodeId + 2
    }

    #[inline(always)]
    pub(super) fn evaluator<B: Bits>(&self) -> impl Circuit<B, 1> {
        Evaluator { diagram: self, values: Vec::new() }
    }
}

struct Evaluator<'a, B> {
    diagram: &'a Diagram,
    /// The value of each node, for both rows.
    values: Vec<[B; 2]>,
}

impl<B: Bits> Circuit<B, 1> for Evaluator<'_, B> {
    #[inline(always)]
    fn summarise(&self, row: [Triple<B>; 1]) -> [Triple<B>; 1] {
        row
    }

    #[inline(always)]
    fn next(&mut self, rows: [[Triple<B>; 1]; 4]) -> [[B; 1]; 2] {
        let cells = rows.as_flattened().as_flattened();
        if self.values.is_empty() {
            self.values = vec![[cells[0].filled(true); 2]; self.diagram.nodes.len() + 2];
            self.values[0] = [cells[0].filled(false); 2];
        }
        let values = &mut self.values[..];
        for (index, node) in self.diagram.nodes.iter().enumerate() {
            let (alive, dead) = (values[usize::from(node.if_alive)], values[usize::from(node.if_dead)]);
            let cell = usize::from(node.cell);
            values[index + 2] = [cells[cell].select(alive[0], dead[0]), cells[cell + 3].select(alive[1], dead[1])];
        }
        let [first, second] = values[usize::from(self.diagram.root)];
        [[first], [second]]
    }
}
