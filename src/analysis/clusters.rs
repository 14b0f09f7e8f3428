//! Groups of cells that lie close together, and a cache of what is known about their shapes.

use hashbrown::HashMap;

use crate::geometry::Point;
use crate::pattern::{Cell, World};
use crate::rule::{Lattice, Rule};

/// Cells further apart than this have no neighbour in common.
pub(super) fn reach(rule: Rule) -> u32 {
    2 * rule.range()
}

/// Whether cells that are moved by `shift` have the same future. Every other triangle is upside down.
pub(super) fn can_move_by(rule: Rule, shift: Point) -> bool {
    rule.lattice() != Lattice::Triangular || (shift.x ^ shift.y) & 1 == 0
}

/// The memory that it takes to list a cell and put it in a cluster.
pub(super) const BYTES_PER_CELL: u128 = 128;

/// A cache is emptied when its shapes have this many cells in all.
const MOST_CACHED_CELLS: usize = 1 << 17;

/// Union-find on the numbers below some count. A set is known by its lowest member.
#[derive(Clone)]
pub(super) struct DisjointSets {
    parents: Vec<usize>,
    count: usize,
}

impl DisjointSets {
    pub fn new(count: usize) -> Self {
        Self { parents: (0..count).collect(), count }
    }

    /// How many members there are.
    pub fn len(&self) -> usize {
        self.parents.len()
    }

    /// How many sets there are.
    pub fn count(&self) -> usize {
        self.count
    }

    pub fn find(&mut self, mut member: usize) -> usize {
        while self.parents[member] != member {
            self.parents[member] = self.parents[self.parents[member]];
            member = self.parents[member];
        }
        member
    }

    pub fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.find(a), self.find(b));
        self.parents[a.max(b)] = a.min(b);
        self.count -= usize::from(a != b);
    }

    /// The cells of each set, where member `n` stands for `cells[n]`. Their order is kept.
    pub fn group(mut self, cells: &[Cell]) -> Vec<Vec<Cell>> {
        let mut groups = Vec::<Vec<Cell>>::with_capacity(self.count);
        let mut places = Vec::with_capacity(cells.len());
        for (member, &cell) in cells.iter().enumerate() {
            let place = places.get(self.find(member)).copied().unwrap_or_else(|| {
                groups.push(Vec::new());
                groups.len() - 1
            });
            places.push(place);
            groups[place].push(cell);
        }
        groups
    }
}

/// Groups the cells that are linked by gaps of at most `reach`. Cells come in reading order, and stay in it.
pub(super) fn clusters(cells: &[Cell], reach: u32) -> Vec<Vec<Cell>> {
    let mut sets = DisjointSets::new(cells.len());
    // For each row above, the first cell that is not too far left. It only moves on.
    let mut cursors = vec![0; reach as usize + 1];
    for (index, cell) in cells.iter().enumerate() {
        for (up, cursor) in (0..).zip(&mut cursors) {
            let (first, last) = (cell.at.offset(-i64::from(reach), -up), cell.at.offset(reach.into(), -up));
            while cells[*cursor].at < first {
                *cursor += 1;
            }
            (*cursor..index).take_while(|&other| cells[other].at <= last).for_each(|other| sets.join(index, other));
        }
    }
    sets.group(cells)
}

/// Cells apart from their place, with all else that decides their future under one rule.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Shape {
    cells: Vec<Cell>,
    is_at_odd_generation: bool,
}

impl Shape {
    /// The point of the field that is the origin of the shape of `cells`.
    pub fn origin_of(cells: &[Cell], rule: Rule) -> Point {
        let first = cells.first().map_or(Point::ORIGIN, |cell| cell.at);
        if can_move_by(rule, first) { first } else { first.offset(-1, 0) }
    }

    /// `world` gives the rule and the generation.
    pub fn of(cells: &[Cell], world: &World) -> Self {
        let first = Self::origin_of(cells, world.rule);
        let cells = cells.iter().map(|&cell| Cell { at: cell.at.offset(-first.x, -first.y), ..cell }).collect();
        Self { cells, is_at_odd_generation: world.rule.alternates() && world.generation % 2 == 1 }
    }

    /// The shape alone in `world`, near the origin.
    pub fn alone_in(&self, world: &World) -> World {
        world.with_pattern(self.cells.iter().copied().collect())
    }
}

/// What has been worked out for the shapes met lately.
pub(super) struct ShapeCache<T> {
    known: HashMap<Shape, T>,
    cells: usize,
}

impl<T> Default for ShapeCache<T> {
    fn default() -> Self {
        Self { known: HashMap::new(), cells: 0 }
    }
}

impl<T> ShapeCache<T> {
    pub fn get(&self, shape: &Shape) -> Option<&T> {
        self.known.get(shape)
    }

    pub fn insert(&mut self, shape: Shape, value: T) {
        if self.cells > MOST_CACHED_CELLS {
            *self = Self::default();
        }
        self.cells += shape.cells.len();
        self.known.insert(shape, value);
    }
}
