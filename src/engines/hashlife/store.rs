//! The nodes of HashLife's quadtree, and the memory that they take. Equal squares are stored once.

use rayon::prelude::*;

use super::future::Claim;
use super::leaf::LeafPlane;
use super::node::{Branch, BranchKey, Branches, Id, Leaves, Movable, Reach};
use super::sieve::{Sieve, room};
use super::table::{Full, Query, Records, Spare, Table};
use crate::cells::pattern::tree::Quadrants;

/// The fewest and the most records in a table. More would overflow their numbers.
const MIN_CAPACITY: usize = 32;
const MAX_CAPACITY: usize = 1 << 30;

/// A table of fewer records than this grows fourfold, and a larger one by a quarter.
const SMALL_CAPACITY: usize = 1 << 17;

/// What one thread needs to add nodes.
#[derive(Default)]
pub(super) struct Cursors {
    branches: Spare,
    leaves: Spare,
    /// For the leaves at hand that have cells, by their places.
    leaf_queries: Vec<Query<u32>>,
}

/// The look-up of a square, with the place in some list where the answer belongs.
pub(super) type BranchQuery = Query<([u64; 2], usize)>;

pub(super) struct Store {
    branches: Table<Branches>,
    leaves: Table<Leaves>,
    /// That of the present attempt at a step.
    pub claim: Claim,
}

impl Store {
    pub fn new(planes: usize) -> Self {
        fn table<R: Movable>(mut records: R) -> Table<R> {
            records.resize(MIN_CAPACITY);
            Table::new(records)
        }
        Self { branches: table(Branches::default()), leaves: table(Leaves::new(4 * planes)), claim: Claim::FIRST }
    }

    pub fn bit_planes(&self) -> usize {
        self.leaves.records.width / 4
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> u64 {
        self.branches.bytes() + self.leaves.bytes()
    }

    pub fn nodes(&self) -> usize {
        self.branches.len() + self.leaves.len()
    }

    #[inline(always)]
    pub fn branch(&self, id: Id) -> &Branch {
        &self.branches.records.all[id.0 as usize]
    }

    #[inline(always)]
    pub fn quadrants(&self, id: Id) -> Quadrants<Id> {
        self.branch(id).quadrants()
    }

    #[inline(always)]
    pub fn leaf_plane(&self, leaf: Id, plane: usize) -> LeafPlane {
        self.leaves.records.plane(leaf.number(), plane)
    }

    #[inline(always)]
    pub fn leaf_planes(&self, [nw, ne, sw, se]: Quadrants<Id>, plane: usize) -> Quadrants<LeafPlane> {
        [self.leaf_plane(nw, plane), self.leaf_plane(ne, plane), self.leaf_plane(sw, plane), self.leaf_plane(se, plane)]
    }

    #[inline(always)]
    pub fn quadrants_of(&self, [nw, ne, sw, se]: Quadrants<Id>) -> Quadrants<Quadrants<Id>> {
        [self.quadrants(nw), self.quadrants(ne), self.quadrants(sw), self.quadrants(se)]
    }

    /// The quadrants of the square in the middle of four branches.
    #[inline(always)]
    pub fn middle(&self, branches: Quadrants<Id>) -> Quadrants<Id> {
        let [nw, ne, sw, se] = self.quadrants_of(branches);
        [nw[3], ne[2], sw[1], se[0]]
    }

    #[inline(always)]
    pub fn prefetch_branch(&self, id: Id) {
        self.branches.records.prefetch(id.0);
    }

    #[inline(always)]
    pub fn prefetch_leaf(&self, leaf: Id) {
        self.leaves.records.prefetch(leaf.number());
    }

    /// Adds a query to `queries`, unless the square is empty.
    #[inline(always)]
    pub fn ask(&self, queries: &mut Sieve<BranchQuery>, quadrants: Quadrants<Id>, reach: Reach, place: usize) {
        let halves @ [north, south]: [u64; 2] = bytemuck::cast(quadrants);
        queries.offer(self.branches.query(BranchKey::new(quadrants, reach), (halves, place)), north | south != 0);
    }

    /// Finds or adds a branch for each query, and tells `found` its place and its id.
    #[inline(always)]
    pub fn intern_branches(
        &self,
        queries: &mut [BranchQuery],
        reach: Reach,
        cursors: &mut Cursors,
        mut found: impl FnMut(usize, Id),
    ) -> Result<(), Full> {
        let key = |&(halves, _): &([u64; 2], usize)| BranchKey::new(bytemuck::cast(halves), reach);
        self.branches.intern(
            queries,
            key,
            &mut cursors.branches,
            #[inline(always)]
            |&(_, place), number| found(place, Id(number)),
        )
    }

    /// Finds or adds one branch, which may be empty.
    pub fn intern_branch(&self, quadrants: Quadrants<Id>, reach: Reach, cursors: &mut Cursors) -> Result<Id, Full> {
        let (mut id, mut query) = (Id::EMPTY, [Query::default()]);
        let mut queries = Sieve::over(&mut query);
        self.ask(&mut queries, quadrants, reach, 0);
        self.intern_branches(queries.kept(), reach, cursors, |_, found| id = found).map(|()| id)
    }

    /// Finds or adds a leaf for each of `ids`. Their planes follow one another.
    pub fn intern_leaves(&self, planes: &[LeafPlane], ids: &mut [Id], cursors: &mut Cursors) -> Result<(), Full> {
        // With the count known, the loops over the planes vanish.
        match self.bit_planes() {
            1 => self.intern_leaves_by(|nth| std::slice::from_ref(&planes[nth]), ids, cursors),
            count => self.intern_leaves_by(|nth| &planes[nth * count..][..count], ids, cursors),
        }
    }

    #[inline(always)]
    fn intern_leaves_by<'k>(
        &self,
        leaf: impl Fn(usize) -> &'k [LeafPlane],
        ids: &mut [Id],
        cursors: &mut Cursors,
    ) -> Result<(), Full> {
        let mut queries = Sieve::over(room(&mut cursors.leaf_queries, ids.len()));
        for (place, id) in ids.iter_mut().enumerate() {
            let has_cells = leaf(place).as_flattened().iter().fold(0, |any, word| any | word) != 0;
            queries.offer(self.leaves.query(leaf(place), place as u32), has_cells);
            *id = Id::EMPTY;
        }
        let found = |&place: &u32, number| ids[place as usize] = Id::of_leaf(number);
        self.leaves.intern(queries.kept(), |&place| leaf(place as usize), &mut cursors.leaves, found)
    }

    /// Enlarges the tables that are full, as far as `budget` bytes allow. Every node keeps its number.
    pub fn grow(&mut self, budget: u64) -> Result<(), Full> {
        self.branches.grow_if_full(budget.saturating_sub(self.bytes()))?;
        self.leaves.grow_if_full(budget.saturating_sub(self.bytes()))
    }

    /// Voids the claims that an earlier attempt may have left.
    pub fn drop_claims(&mut self) {
        self.claim = self.claim.next().unwrap_or_else(|| {
            let futures = self.branches.records.all.iter().map(|branch| &branch.future);
            futures.filter(|future| future.get().is_none()).for_each(|future| future.forget());
            Claim::FIRST
        });
    }

    /// Drops all that `root` does not need, renumbers the rest in place, and returns its new number. No cursor from
    /// before may be used again.
    pub fn collect_garbage(&mut self, root: Id, keep_futures: bool) -> Id {
        // The new numbers take less memory than the indexes, which are of no more use.
        self.branches.clear_index(0);
        self.leaves.clear_index(0);
        let mut numbers = [self.branches.len(), self.leaves.len()].map(|len| vec![Id::EMPTY; len]);
        let mut pending = vec![root];
        while let Some(id) = pending.pop() {
            let is_new = std::mem::replace(&mut numbers[usize::from(id.is_leaf())][id.number() as usize], id) != id;
            if is_new && !id.is_leaf() {
                let future = self.branch(id).future.get().filter(|_| keep_futures);
                pending.extend(self.quadrants(id).into_iter().chain(future.map(Id)));
            }
        }
        let lens = [self.branches.compact(&mut numbers[0]), self.leaves.compact(&mut numbers[1])];
        let renumbered = |id: Id| numbers[usize::from(id.is_leaf())][id.number() as usize];
        for branch in &self.branches.records.all[1..lens[0]] {
            branch.set_quadrants(branch.quadrants().map(renumbered));
            match branch.future.get().map(Id).filter(|&id| id == Id::EMPTY || renumbered(id) != Id::EMPTY) {
                Some(future) => branch.future.set(renumbered(future).0),
                None => branch.future.forget(),
            }
        }
        let root = renumbered(root);
        drop(numbers);
        self.branches.rebuild_index(self.branches.records.capacity());
        self.leaves.rebuild_index(self.leaves.records.capacity());
        root
    }
}

impl<R: Movable> Table<R> {
    fn bytes(&self) -> u64 {
        (self.records.capacity() * self.records.record_bytes() + self.index_capacity() * Self::INDEX_BYTES) as u64
    }

    fn grow_if_full(&mut self, free_bytes: u64) -> Result<(), Full> {
        let (len, record_bytes) = (self.len(), self.records.record_bytes());
        if len < self.records.capacity() {
            return Ok(());
        }
        let wanted = MAX_CAPACITY.min(if len < SMALL_CAPACITY { 4 * len } else { len + len / 4 });
        // The index is filled before it is rebuilt, which is the dear part.
        let slots_for = if len < self.index_capacity() { self.index_capacity() } else { wanted.next_power_of_two() };
        let cost = |capacity: usize| {
            let more_slots = capacity.next_power_of_two().saturating_sub(self.index_capacity());
            (capacity - len) as u64 * record_bytes as u64 + more_slots as u64 * Self::INDEX_BYTES as u64
        };
        // Near the budget, it grows by less and less, and leaves some for the other table.
        let more = std::iter::successors(Some(wanted.min(slots_for) - len), |more| Some(more / 2));
        let mut capacities = more.take_while(|&more| more > 0).map(|more| len + more);
        let capacity = capacities.find(|&capacity| cost(capacity) <= free_bytes / 4 * 3).ok_or(Full)?;
        if capacity - len <= len / 64 && capacity < slots_for {
            return Err(Full);
        }
        self.set_len(len);
        self.records.resize(capacity);
        if capacity > self.index_capacity() {
            self.rebuild_index(capacity);
        }
        Ok(())
    }

    fn rebuild_index(&mut self, capacity: usize) {
        const SHARE: u32 = 1 << 15;
        self.clear_index(capacity);
        match self.len() as u32 {
            len @ ..SHARE => self.reindex(1..len),
            len => (0..len.div_ceil(SHARE))
                .into_par_iter()
                .for_each(|nth| self.reindex(nth * SHARE..len.min((nth + 1) * SHARE))),
        }
    }

    /// Keeps the records whose elements in `ids` are not empty, and puts their new ids there. Returns how many are
    /// left.
    fn compact(&mut self, ids: &mut [Id]) -> usize {
        let mut len = 1;
        for (old, id) in ids.iter_mut().enumerate().filter(|(_, id)| **id != Id::EMPTY) {
            self.records.move_down(old, len);
            *id = R::ID(len as u32);
            len += 1;
        }
        self.records.resize(len);
        self.records.resize(len.max(MIN_CAPACITY));
        self.set_len(len);
        len
    }
}
