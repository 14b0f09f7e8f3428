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

/// How many entries each cache holds. With the numbered squares, that is at most about 5 MiB.
const EIGHTS: usize = 1 << 16;
const LEAVES: usize = 1 << 13;
const FOURS: usize = 1 << 14;

/// One square of four leaves needs at most this many new numbers.
const NUMBERS_A_SQUARE: usize = 190;

/// Four rows of four cells, a byte to a cell, in reading order from the lowest.
type Four = u128;

/// The same for two rows of two.
type Two = u32;

/// Stands for a [`Four`], so that four of them are one word. The empty one is 0.
type Number = u16;

/// The numbers of a leaf's squares, row by row.
type Leaf = [[Number; 4]; 4];

/// A cache starts as zeros, which is true: empty space stays empty.
#[derive(Default)]
pub(super) struct SmallSquares {
    numbered: Vec<Four>,
    /// The same squares as bit planes: for each row, its four bits in each plane.
    as_planes: Vec<[[u8; 8]; 4]>,
    numbers: HashTable<Number>,
    leaves: Vec<(Id, Leaf)>,
    /// The futures of the latest batch.
    futures: Vec<Leaf>,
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

    /// Finds the planes of the leaf in the middle of each square of a `batch`, up to 8 generations on.
    pub fn step(&mut self, tree: &Tree, store: &Store, batch: &[Id], generations: u64, results: &mut [LeafPlane]) {
        if !(1..usize::from(Number::MAX) - NUMBERS_A_SQUARE * batch.len()).contains(&self.numbered.len()) {
            self.forget();
        }
        self.futures.clear();
        for (&square, result) in batch.iter().zip(results.chunks_mut(store.bit_planes())) {
            let mut grid = self.numbers_in_square(store, square);
            // Each round leaves one row and one column fewer, half a square further in.
            self.round::<7>(tree, &mut grid, generations);
            self.round::<6>(tree, &mut grid, generations.saturating_sub(2));
            self.round::<5>(tree, &mut grid, generations.saturating_sub(4));
            self.round::<4>(tree, &mut grid, generations.saturating_sub(6));
            let future = from_fn(|y| from_fn(|x| grid[y][x]));
            self.write_planes(&future, result);
            self.futures.push(future);
        }
    }

    /// Takes the `ids` that those leaves were given. They are the next to be stepped, and need not be numbered again.
    pub fn remember_leaves(&mut self, ids: &[Id]) {
        for (&id, &numbers) in ids.iter().zip(&self.futures) {
            self.leaves[id.number() as usize % LEAVES] = (id, numbers);
        }
    }

    fn forget(&mut self) {
        (self.numbered, self.as_planes, self.eights) = (vec![0], vec![Default::default()], vec![[0; 2]; EIGHTS]);
        self.numbers.clear();
        self.leaves = vec![Default::default(); LEAVES];
        self.fours.resize(FOURS, [0; 2]);
    }

    #[inline(always)]
    fn numbers_in_square(&mut self, store: &Store, square: Id) -> [[Number; 8]; 8] {
        let mut grid = [[0; 8]; 8];
        for (quadrant, &leaf) in store.quadrants(square).iter().enumerate() {
            let place = leaf.number() as usize % LEAVES;
            if self.leaves[place].0 != leaf {
                self.leaves[place] = (leaf, self.numbers_in(store, leaf));
            }
            for (y, numbers) in self.leaves[place].1.iter().enumerate() {
                grid[quadrant / 2 * 4 + y][quadrant % 2 * 4..][..4].copy_from_slice(numbers);
            }
        }
        grid
    }

    /// Replaces `SIDE` by `SIDE` squares, each by the middle of the four that it is the first of, up to 2 generations on.
    #[inline(always)]
    fn round<const SIDE: usize>(&mut self, tree: &Tree, grid: &mut [[Number; 8]; 8], generations: u64) {
        for y in 0..SIDE {
            let column = |x: usize| u64::from(grid[y][x]) | u64::from(grid[y + 1][x]) << 16;
            let keys: [u64; SIDE] = from_fn(|x| column(x) | column(x + 1) << 32);
            for (middle, &key) in grid[y].iter_mut().zip(&keys) {
                // The top bits of a product with 2^64 over the golden ratio depend on all the bits of the key.
                let place = (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - EIGHTS.ilog2())) as usize;
                *middle = match self.eights[place] {
                    [known, future] if known == key && generations >= 2 => future as Number,
                    _ => self.work_out(tree, key, generations, place),
                };
            }
        }
    }

    #[inline(always)]
    fn write_planes(&self, leaf: &Leaf, planes: &mut [LeafPlane]) {
        // For each word of a plane and each byte of that, a byte for each plane.
        let mut bytes = [[0u64; 8]; 4];
        for (byte, &[west, east]) in leaf.as_flattened().as_chunks().0.iter().enumerate() {
            let (west, east) = (&self.as_planes[usize::from(west)], &self.as_planes[usize::from(east)]);
            for k in 0..4 {
                bytes[k][byte] = u64::from_le_bytes(west[k]) | u64::from_le_bytes(east[k]) << 4;
            }
        }
        for (k, bytes) in bytes.iter_mut().enumerate() {
            transpose(bytes);
            planes.iter_mut().zip(&*bytes).for_each(|(words, &word)| words[k] = word);
        }
    }

    #[inline(always)]
    fn number_of(&mut self, four: Four) -> Number {
        if four == 0 {
            return 0;
        }
        let (hash, Self { numbered, as_planes, numbers, hasher, .. }) = (self.hasher.hash_one(four), self);
        if let Some(&known) = numbers.find(hash, |&number| numbered[usize::from(number)] == four) {
            return known;
        }
        numbered.push(four);
        as_planes.push(from_fn(|y| from_fn(|plane| gathered(u64::from((four >> (32 * y)) as u32) >> plane))));
        let rehash = |&number: &Number| hasher.hash_one(numbered[usize::from(number)]);
        *numbers.insert_unique(hash, (numbered.len() - 1) as Number, rehash).get()
    }

    #[inline(never)]
    fn numbers_in(&mut self, store: &Store, leaf: Id) -> Leaf {
        // For each word of a plane and each byte of that, the eight cells.
        let mut cells = [[0u64; 8]; 4];
        for plane in 0..store.bit_planes() {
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

    /// The middle of eight by eight cells, up to 2 generations on. `key` has their four numbers, column by column. A future of
    /// 2 generations is remembered at `place`.
    #[inline(never)]
    fn work_out(&mut self, tree: &Tree, key: u64, generations: u64, place: usize) -> Number {
        let eight: Quadrants<Four> = from_fn(|nth| self.numbered[usize::from((key >> [0, 32, 16, 48][nth]) as Number)]);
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
        let middle = self.number_of(four_of(|k| rows[k] as u32));
        if generations >= 2 {
            self.eights[place] = [key, middle.into()];
        }
        middle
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

/// Swaps the rows and the columns of eight by eight bytes.
#[inline(always)]
fn transpose(rows: &mut [u64; 8]) {
    seq_macro::seq!(LEVEL in 0..3 {
        let (apart, mask) = (1 << LEVEL, [0x00ff_00ff_00ff_00ff, 0x0000_ffff_0000_ffff, 0xffff_ffff][LEVEL]);
        for y in (0..8).filter(|y| y & apart == 0) {
            let differing = (rows[y] >> (8 * apart) ^ rows[y + apart]) & mask;
            rows[y] ^= differing << (8 * apart);
            rows[y + apart] ^= differing;
        }
    });
}

/// The four middle cells go down the tree side by side, so that their loads overlap.
#[inline(never)]
fn look_up(tree: &Tree, four: Four) -> Two {
    let mut nodes = [tree.root; 4];
    for &place in tree.places {
        let cells = ((four >> (8 * (place + place / 3))) as u64).to_le_bytes();
        for (node, corner) in nodes.iter_mut().zip([0, 1, 4, 5]) {
            *node = tree.entries[*node as usize + usize::from(cells[corner])];
        }
    }
    Two::from_le_bytes(from_fn(|nth| nodes[nth] as u8))
}
