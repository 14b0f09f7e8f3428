//! Steps four leaves under a rule that is a decision tree.
//!
//! A tree takes nanoseconds for each cell, where a circuit takes picoseconds. So HashLife goes on below the leaves, with
//! squares of 8 and of 4 cells a side. Those are cheap to work out again, so they are not nodes. Each thread keeps the
//! futures of the latest in caches, where a new one overwrites whatever had the same hash.

use std::array::from_fn;
use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::leaf::LeafPlane;
use super::node::Id;
use super::store::Store;
use crate::cells::pattern::tree::Quadrants;
use crate::cells::rule::file::Tree;
use crate::engines::interpreter::{SPREAD, gathered};

/// How many entries each cache holds, and how many squares are numbered before all are forgotten. That is about 3 MiB.
const EIGHTS: usize = 1 << 16;
const LEAVES: usize = 1 << 13;
const FOURS: usize = 1 << 14;
const MAX_NUMBERED: usize = 65_000;

/// Four rows of four cells, a byte to a cell, in reading order from the lowest.
type Four = u128;

/// The same for two rows of two.
type Two = u32;

/// Stands for a [`Four`], so that four of them are one word. The empty one is 0.
type Number = u16;

/// A cache starts as zeros, which is true: empty space stays empty.
#[derive(Default)]
pub(super) struct SmallSquares {
    numbered: Vec<Four>,
    numbers: HashTable<Number>,
    /// Each with the numbers of its squares, row by row.
    leaves: Vec<(Id, [[Number; 4]; 4])>,
    /// The numbers of four quadrants, and that of their middle two generations on.
    eights: Vec<[u64; 2]>,
    /// Each with its middle a generation on.
    fours: Vec<[u128; 2]>,
    hasher: DefaultHashBuilder,
}

impl SmallSquares {
    /// Leaves get other ids when garbage is collected, so this must come before each of HashLife's steps.
    pub fn forget_leaves(&mut self) {
        self.leaves.fill(Default::default());
    }

    /// Finds the planes of the leaf in the middle of four, up to 8 generations on.
    pub fn step(
        &mut self,
        tree: &Tree,
        store: &Store,
        leaves: Quadrants<Id>,
        generations: u64,
        result: &mut [LeafPlane],
    ) {
        // One step numbers at most 190 squares, so there are enough numbers left.
        if !(1..MAX_NUMBERED).contains(&self.numbered.len()) {
            self.forget();
        }
        let mut grid = [[0; 8]; 8];
        for (quadrant, leaf) in leaves.into_iter().enumerate() {
            let place = leaf.number() as usize % LEAVES;
            if self.leaves[place].0 != leaf {
                self.leaves[place] = (leaf, self.numbers_in(store, leaf, result.len()));
            }
            for (row, numbers) in grid[quadrant / 2 * 4..].iter_mut().zip(&self.leaves[place].1) {
                row[quadrant % 2 * 4..][..4].copy_from_slice(numbers);
            }
        }
        // Each round leaves one row and one column fewer, half a square further in.
        for round in 0..4 {
            let (side, generations) = (7 - round, generations.saturating_sub(2 * round as u64));
            for y in 0..side {
                for x in 0..side {
                    let eight = [grid[y][x], grid[y][x + 1], grid[y + 1][x], grid[y + 1][x + 1]];
                    grid[y][x] = match generations {
                        2.. => self.future_of_eight(tree, eight),
                        _ => self.work_out(tree, eight, generations),
                    };
                }
            }
        }
        result.fill([0; 4]);
        for byte in 0..8 {
            let [west, east] = [0, 1].map(|nth| self.numbered[usize::from(grid[byte / 2][byte % 2 * 2 + nth])]);
            for k in 0..4 {
                let cells = u64::from((west >> (32 * k)) as u32) | ((east >> (32 * k)) as u64) << 32;
                for (plane, words) in result.iter_mut().enumerate() {
                    words[k] |= u64::from(gathered(cells >> plane)) << (8 * byte);
                }
            }
        }
    }

    fn forget(&mut self) {
        (self.numbered, self.eights) = (vec![0], vec![[0; 2]; EIGHTS]);
        self.numbers.clear();
        self.leaves = vec![Default::default(); LEAVES];
        self.fours.resize(FOURS, [0; 2]);
    }

    #[inline(always)]
    fn number_of(&mut self, four: Four) -> Number {
        if four == 0 {
            return 0;
        }
        let (hash, Self { numbered, numbers, hasher, .. }) = (self.hasher.hash_one(four), self);
        if let Some(&known) = numbers.find(hash, |&number| numbered[usize::from(number)] == four) {
            return known;
        }
        numbered.push(four);
        let rehash = |&number: &Number| hasher.hash_one(numbered[usize::from(number)]);
        *numbers.insert_unique(hash, (numbered.len() - 1) as Number, rehash).get()
    }

    fn numbers_in(&mut self, store: &Store, leaf: Id, planes: usize) -> [[Number; 4]; 4] {
        // For each word of a plane and each byte of that, the eight cells.
        let mut cells = [[0u64; 8]; 4];
        for plane in 0..planes {
            for (word, cells) in store.leaf_plane(leaf, plane).into_iter().zip(&mut cells) {
                for (byte, cells) in cells.iter_mut().enumerate() {
                    *cells |= SPREAD[(word >> (8 * byte) & 0xff) as usize] << plane;
                }
            }
        }
        let mut numbers = [[0; 4]; 4];
        for (nth, number) in numbers.as_flattened_mut().iter_mut().enumerate() {
            *number = self.number_of(four_of(|k| (cells[k][nth / 2] >> (nth % 2 * 32)) as u32));
        }
        numbers
    }

    #[inline(always)]
    fn future_of_eight(&mut self, tree: &Tree, eight: Quadrants<Number>) -> Number {
        let key = eight.iter().fold(0, |key, &number| key << 16 | u64::from(number));
        let place = self.hasher.hash_one(key) as usize % EIGHTS;
        if self.eights[place][0] != key {
            self.eights[place] = [key, self.work_out(tree, eight, 2).into()];
        }
        self.eights[place][1] as Number
    }

    /// The middle of eight by eight cells, up to 2 generations on.
    #[inline(never)]
    fn work_out(&mut self, tree: &Tree, eight: Quadrants<Number>, generations: u64) -> Number {
        let eight: Quadrants<Four> = from_fn(|nth| self.numbered[usize::from(eight[nth])]);
        let half_row = |y: usize, side: usize| u64::from((eight[y / 4 * 2 + side] >> (y % 4 * 32)) as u32);
        let mut rows: [u64; 8] = from_fn(|y| half_row(y, 0) | half_row(y, 1) << 32);
        for (round, side) in [(0, 3), (1, 2)] {
            let mut next = [0; 8];
            for y in 0..side {
                for x in 0..side {
                    let four = four_of(|k| (rows[2 * y + k] >> (16 * x)) as u32);
                    let two = if round < generations { self.future_of_four(tree, four) } else { middle_of(four) };
                    next[2 * y] |= u64::from(two & 0xffff) << (16 * x);
                    next[2 * y + 1] |= u64::from(two >> 16) << (16 * x);
                }
            }
            rows = next;
        }
        self.number_of(four_of(|k| rows[k] as u32))
    }

    #[inline(always)]
    fn future_of_four(&mut self, tree: &Tree, four: Four) -> Two {
        let known = &mut self.fours[self.hasher.hash_one(four) as usize % FOURS];
        if known[0] != four {
            *known = [four, look_up(tree, four).into()];
        }
        known[1] as Two
    }
}

#[inline(always)]
fn four_of(row: impl Fn(usize) -> u32) -> Four {
    Four::from(row(0)) | Four::from(row(1)) << 32 | Four::from(row(2)) << 64 | Four::from(row(3)) << 96
}

#[inline(always)]
fn middle_of(four: Four) -> Two {
    (four >> 40) as Two & 0xffff | ((four >> 72) as Two) << 16
}

/// The four middle cells go down the tree side by side, so that their loads overlap.
#[inline(never)]
fn look_up(tree: &Tree, four: Four) -> Two {
    let (cells, mut nodes) = (four.to_le_bytes(), [tree.root; 4]);
    for &place in tree.places {
        for (node, corner) in nodes.iter_mut().zip([0, 1, 4, 5]) {
            *node = tree.entries[*node as usize + usize::from(cells[corner + place + place / 3])];
        }
    }
    Two::from_le_bytes(nodes.map(|state| state as u8))
}
