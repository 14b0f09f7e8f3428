//! The nodes of HashLife's quadtree. Equal squares are stored once, so a number identifies any of them.

use std::hash::BuildHasher;

use hashbrown::DefaultHashBuilder;

use super::leaf::LEAF_WORDS;
use crate::pattern::tree::Quadrants;

/// A square of cells. The empty square has one number at every level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Id(u32);

impl Id {
    pub const EMPTY: Self = Self(0);
    const LEAF: u32 = 1 << 31;

    fn index(self) -> usize {
        (self.0 & !Self::LEAF) as usize
    }

    fn is_leaf(self) -> bool {
        self.0 & Self::LEAF != 0
    }
}

#[derive(Clone, Copy, Default)]
struct Branch {
    quadrants: Quadrants<Id>,
    future: Id,
    /// `future` is 2^(this - 1) generations on. 0 means that it is unknown.
    future_step: u32,
}

/// Finds a node by its hash. A slot has the hash's high half over the node's number, so that a
/// wrong node is rarely fetched and growing needs no nodes at all.
struct Index {
    slots: Vec<u64>,
    len: usize,
}

impl Index {
    fn new() -> Self {
        Self { slots: vec![0; 64], len: 0 }
    }

    /// The node that probably has this hash, or the empty one. It has no branch for the processor to mispredict.
    #[inline(always)]
    fn first_guess(&self, hash: u64) -> Id {
        let (tag, mask) = (hash >> 32, self.slots.len() - 1);
        let matching = |at: usize| {
            std::hint::select_unpredictable(self.slots[at & mask] >> 32 == tag, self.slots[at & mask] as u32, 0)
        };
        Id(matching(tag as usize).max(matching(tag as usize + 1)))
    }

    /// The node with this hash that `matches`, or else `new`, which is then added.
    #[inline(always)]
    fn find_or_add(&mut self, hash: u64, new: Id, matches: impl Fn(Id) -> bool) -> Id {
        let (tag, mask) = (hash >> 32, self.slots.len() - 1);
        let mut at = tag as usize & mask;
        while self.slots[at] != 0 {
            let found = Id(self.slots[at] as u32);
            if self.slots[at] >> 32 == tag && matches(found) {
                return found;
            }
            at = (at + 1) & mask;
        }
        self.slots[at] = tag << 32 | u64::from(new.0);
        self.len += 1;
        if self.len * 8 > mask * 5 {
            self.grow();
        }
        new
    }

    /// Doubles in place. A slot moves back, or to the new half, so it never lands among those yet to move.
    #[cold]
    fn grow(&mut self) {
        let old_len = self.slots.len();
        // The run at the start may have wrapped round from the end, so it goes last.
        let first_run: Vec<u64> = self.slots.iter_mut().map(std::mem::take).take_while(|&slot| slot != 0).collect();
        make_room(&mut self.slots, old_len);
        self.slots.resize(2 * old_len, 0);
        self.len = 0;
        for at in 0..old_len + first_run.len() {
            let slot = if at < old_len { std::mem::take(&mut self.slots[at]) } else { first_run[at - old_len] };
            if slot != 0 {
                self.find_or_add(slot, Id(slot as u32), |_| false);
            }
        }
    }
}

#[inline(always)]
fn make_room<T>(table: &mut Vec<T>, more: usize) {
    if table.capacity() - table.len() < more {
        table.reserve(more);
        crate::platform::prefer_large_pages(table);
    }
}

pub(super) struct Store {
    branches: Vec<Branch>,
    /// The words of each leaf, plane after plane.
    leaves: Vec<u32>,
    leaf_words: usize,
    branch_index: Index,
    leaf_index: Index,
    hasher: DefaultHashBuilder,
}

impl Store {
    /// More than this would overflow the numbers of the nodes.
    pub const MOST_BYTES: u64 = 64 << 30;

    pub fn new(planes: usize) -> Self {
        let leaf_words = planes * LEAF_WORDS;
        let (branches, leaves) = (vec![Branch::default()], vec![0; leaf_words]);
        Self {
            branches,
            leaves,
            leaf_words,
            branch_index: Index::new(),
            leaf_index: Index::new(),
            hasher: <_>::default(),
        }
    }

    /// The memory in use, counting each index at its worst: just grown.
    pub fn bytes(&self) -> u64 {
        const INDEX_BYTES: usize = 26;
        let leaves = self.leaf_index.len * (self.leaf_words * size_of::<u32>() + INDEX_BYTES);
        (self.branch_index.len * (size_of::<Branch>() + INDEX_BYTES) + leaves) as u64
    }

    #[inline(always)]
    pub fn quadrants(&self, id: Id) -> Quadrants<Id> {
        self.branches[id.index()].quadrants
    }

    #[inline(always)]
    pub fn words(&self, leaf: Id) -> &[u32] {
        &self.leaves[leaf.index() * self.leaf_words..][..self.leaf_words]
    }

    fn hash_of(&self, quadrants: Quadrants<Id>) -> u64 {
        self.hasher.hash_one(bytemuck::cast::<_, u128>(quadrants.map(|id| id.0)))
    }

    #[inline(always)]
    pub fn branch(&mut self, quadrants: Quadrants<Id>) -> Id {
        self.branch_with_hash(quadrants, self.hash_of(quadrants))
    }

    /// Most of HashLife's time goes in waiting for memory. Fetching for several nodes first makes them wait together.
    #[inline(always)]
    pub fn branches<const N: usize>(&mut self, squares: [Quadrants<Id>; N]) -> [Id; N] {
        let (mut hashes, mut ids, mut fetched) = ([0; N], [Id::EMPTY; N], 0);
        for (hash, square) in hashes.iter_mut().zip(squares) {
            *hash = self.hash_of(square);
            fetched ^= self.branches[self.branch_index.first_guess(*hash).index()].future_step;
        }
        std::hint::black_box(fetched);
        for nth in 0..N {
            ids[nth] = self.branch_with_hash(squares[nth], hashes[nth]);
        }
        ids
    }

    #[inline(always)]
    fn branch_with_hash(&mut self, quadrants: Quadrants<Id>, hash: u64) -> Id {
        if quadrants == [Id::EMPTY; 4] {
            return Id::EMPTY;
        }
        let (new, branches) = (Id(self.branches.len() as u32), &self.branches);
        let id = self.branch_index.find_or_add(hash, new, |id| branches[id.index()].quadrants == quadrants);
        if id == new {
            make_room(&mut self.branches, 1);
            self.branches.push(Branch { quadrants, ..Branch::default() });
        }
        id
    }

    pub fn leaf(&mut self, words: &[u32]) -> Id {
        if words.iter().fold(0, |any, word| any | word) == 0 {
            return Id::EMPTY;
        }
        let (new, leaves) = (Id(Id::LEAF | (self.leaf_index.len + 1) as u32), &self.leaves);
        let matches = |id: Id| leaves[id.index() * words.len()..][..words.len()] == *words;
        let id = self.leaf_index.find_or_add(self.hasher.hash_one(words), new, matches);
        if id == new {
            make_room(&mut self.leaves, words.len());
            self.leaves.extend_from_slice(words);
        }
        id
    }

    /// The middle of a square 2^`step` generations on, if that is known.
    #[inline(always)]
    pub fn future(&self, id: Id, step: u32) -> Option<Id> {
        let branch = &self.branches[id.index()];
        (branch.future_step == step + 1 || id == Id::EMPTY).then_some(branch.future)
    }

    pub fn remember(&mut self, id: Id, step: u32, future: Id) {
        let branch = &mut self.branches[id.index()];
        (branch.future, branch.future_step) = (future, step + 1);
    }

    /// Drops all that `root` does not need, renumbers the rest in place, and returns its new number.
    pub fn collect_garbage(&mut self, root: Id, keep_futures: bool) -> Id {
        let mut numbers = [vec![Id::EMPTY; self.branches.len()], vec![Id::EMPTY; self.leaf_index.len + 1]];
        (self.branch_index, self.leaf_index) = (Index::new(), Index::new());
        let mut pending = vec![root];
        while let Some(id) = pending.pop() {
            let is_new = std::mem::replace(&mut numbers[usize::from(id.is_leaf())][id.index()], id) != id;
            if is_new && !id.is_leaf() {
                let Branch { quadrants, future, .. } = self.branches[id.index()];
                pending.extend(quadrants.into_iter().chain(keep_futures.then_some(future)));
            }
        }
        for (numbers, kind) in numbers.iter_mut().zip([0, Id::LEAF]) {
            numbers.iter_mut().filter(|id| **id != Id::EMPTY).zip(1..).for_each(|(id, number)| *id = Id(kind | number));
        }
        let renumbered = |id: Id| numbers[usize::from(id.is_leaf())][id.index()];
        let kept = |kind: usize| numbers[kind].iter().copied().enumerate().filter(|&(_, id)| id != Id::EMPTY);

        for (old, id) in kept(0) {
            let Branch { quadrants, future, future_step } = self.branches[old];
            let is_known = future == Id::EMPTY || renumbered(future) != Id::EMPTY;
            let (quadrants, future) = (quadrants.map(renumbered), renumbered(future));
            self.branches[id.index()] =
                Branch { quadrants, future, future_step: if is_known { future_step } else { 0 } };
            self.branch_index.find_or_add(self.hash_of(quadrants), id, |_| false);
        }
        for (old, id) in kept(1) {
            self.leaves.copy_within(old * self.leaf_words..(old + 1) * self.leaf_words, id.index() * self.leaf_words);
            self.leaf_index.find_or_add(self.hasher.hash_one(self.words(id)), id, |_| false);
        }
        self.branches.truncate(self.branch_index.len + 1);
        self.leaves.truncate((self.leaf_index.len + 1) * self.leaf_words);
        self.branches.shrink_to_fit();
        self.leaves.shrink_to_fit();
        renumbered(root)
    }
}
