//! The two kinds of record in HashLife's store: branches, and leaves.

use std::hash::BuildHasher;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use bytemuck::{Pod, Zeroable};
use hashbrown::DefaultHashBuilder;

use super::future::Future;
use super::table::Records;
use crate::base::platform::{prefetch_near, resize_table};
use crate::cells::Population;
use crate::cells::pattern::tree::Quadrants;

/// A square of cells. Equal squares have the same one, and the empty square has one at every level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Id(pub u32);

impl Id {
    pub const EMPTY: Self = Self(0);
    const LEAF: u32 = 1 << 31;

    #[inline(always)]
    pub fn of_leaf(number: u32) -> Self {
        Self(number | Self::LEAF)
    }

    /// Its place among the leaves, or among the branches.
    #[inline(always)]
    pub fn number(self) -> u32 {
        self.0 & !Self::LEAF
    }

    pub fn is_leaf(self) -> bool {
        self.0 & Self::LEAF != 0
    }
}

/// How far ahead a branch's future is.
///
/// A square of level *k* can tell its middle up to 2^(*k* - 2) generations on, and the branches of a pattern look that
/// far. For a shorter step there is another branch, with the same quadrants and that step in its key. So a square
/// remembers any number of steps, and pays only for those that are asked of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Reach(u32);

impl Reach {
    pub const FULL: Self = Self(0);
    const SHORT: u32 = 1 << 31;

    /// A short step is held like a floating-point number, so it can have only this many significant binary digits.
    pub const DIGITS: u32 = 25;

    pub fn of(generations: u64, level: u32) -> Self {
        if u128::from(generations) == 1 << (level - 2) {
            return Self::FULL;
        }
        let exponent = generations.trailing_zeros();
        debug_assert!(generations >> exponent < 1 << Self::DIGITS);
        Self(Self::SHORT | exponent << Self::DIGITS | (generations >> exponent) as u32)
    }
}

#[derive(Clone, Copy)]
pub(super) struct BranchKey {
    /// Two quadrants to a word.
    halves: [u64; 2],
    reach: Reach,
}

impl BranchKey {
    #[inline(always)]
    pub fn new(quadrants: Quadrants<Id>, reach: Reach) -> Self {
        Self { halves: bytemuck::cast(quadrants), reach }
    }
}

#[derive(Default)]
pub(super) struct Branch {
    halves: [AtomicU64; 2],
    /// A short [`Reach`]. A full one needs no bits, so those branches keep a small population here once it is counted.
    note: AtomicU32,
    pub future: Future,
}

impl Branch {
    #[inline(always)]
    pub fn quadrants(&self) -> Quadrants<Id> {
        bytemuck::cast(self.key().halves)
    }

    #[inline(always)]
    fn key(&self) -> BranchKey {
        let note = self.note.load(Relaxed);
        let reach = Reach(if note & Reach::SHORT == 0 { 0 } else { note });
        BranchKey { halves: [self.halves[0].load(Relaxed), self.halves[1].load(Relaxed)], reach }
    }

    #[inline(always)]
    pub fn set_quadrants(&self, quadrants: Quadrants<Id>) {
        let halves: [u64; 2] = bytemuck::cast(quadrants);
        self.halves.iter().zip(halves).for_each(|(word, half)| word.store(half, Relaxed));
    }

    /// Marks a note that has three counts of 10 bits. Any other has two of 15, since its odd cells are all in state 1.
    const THREE_COUNTS: u32 = 1 << 30;

    #[inline(always)]
    pub fn population(&self) -> Option<Population> {
        let note = self.note.load(Relaxed);
        let [total, in_state_one, in_odd_states] = match note & Self::THREE_COUNTS {
            0 => [note & 0x7fff, note >> 15, note >> 15],
            _ => [note & 0x3ff, note >> 10 & 0x3ff, note >> 20 & 0x3ff],
        }
        .map(u128::from);
        (note != 0).then_some(Population { total, in_state_one, in_odd_states })
    }

    /// Returns whether there was room for it.
    #[inline(always)]
    pub fn keep_population(&self, Population { total, in_state_one, in_odd_states }: Population) -> bool {
        let note = match total {
            ..=0x7fff if in_odd_states == in_state_one => (in_state_one << 15 | total) as u32,
            ..=0x3ff => (in_odd_states << 20 | in_state_one << 10 | total) as u32 | Self::THREE_COUNTS,
            _ => return false,
        };
        self.note.store(note, Relaxed);
        true
    }
}

/// What the owner of a table does with its records, while no other thread has them.
pub(super) trait Movable: Records {
    const ID: fn(u32) -> Id;

    fn record_bytes(&self) -> usize;

    /// New records are empty.
    fn resize(&mut self, capacity: usize);

    /// Moves a record to a place that is not after it.
    fn move_down(&mut self, from: usize, to: usize);
}

#[derive(Default)]
pub(super) struct Branches {
    pub all: Vec<Branch>,
}

impl Records for Branches {
    type Key<'k> = BranchKey;

    fn capacity(&self) -> usize {
        self.all.len()
    }

    /// Multiplicative hashing, which is enough for serial numbers. The factors are odd, and otherwise arbitrary.
    #[inline(always)]
    fn hash(&self, BranchKey { halves: [north, south], reach }: BranchKey) -> u32 {
        let sum = north.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(south.wrapping_mul(0xd6e8_feb8_6659_fd93));
        (sum >> 32) as u32 ^ reach.0.wrapping_mul(0x85eb_ca6b)
    }

    #[inline(always)]
    fn prefetch(&self, number: u32) {
        // One branch in four lies across two cache lines.
        let branch = self.all.as_ptr().wrapping_add(number as usize);
        prefetch_near(branch);
        prefetch_near(branch.wrapping_add(1).wrapping_byte_sub(1));
    }

    #[inline(always)]
    fn has_key(&self, number: u32, key: BranchKey) -> bool {
        let Branch { halves: [north, south], note, .. } = &self.all[number as usize];
        let reach_bits = if key.reach == Reach::FULL { Reach::SHORT } else { u32::MAX };
        north.load(Relaxed) == key.halves[0]
            && south.load(Relaxed) == key.halves[1]
            && note.load(Relaxed) & reach_bits == key.reach.0
    }

    #[inline(always)]
    fn write(&self, number: u32, key: BranchKey) {
        let branch = &self.all[number as usize];
        branch.set_quadrants(bytemuck::cast(key.halves));
        branch.note.store(key.reach.0, Relaxed);
        branch.future.forget();
    }

    fn erase(&self, number: u32) {
        self.all[number as usize].set_quadrants([Id::EMPTY; 4]);
    }

    #[inline(always)]
    fn hash_at(&self, number: u32) -> Option<u32> {
        let key = self.all[number as usize].key();
        (key.halves != [0; 2]).then(|| self.hash(key))
    }
}

impl Movable for Branches {
    const ID: fn(u32) -> Id = Id;

    fn record_bytes(&self) -> usize {
        size_of::<Branch>()
    }

    fn resize(&mut self, capacity: usize) {
        resize_table(&mut self.all, capacity);
    }

    fn move_down(&mut self, from: usize, to: usize) {
        self.all.swap(from, to);
    }
}

pub(super) struct Leaves {
    /// The words of each leaf, plane after plane.
    words: Vec<AtomicU64>,
    /// How many words a leaf has.
    pub width: usize,
    hasher: DefaultHashBuilder,
}

impl Leaves {
    pub fn new(width: usize) -> Self {
        Self { words: Vec::new(), width, hasher: DefaultHashBuilder::default() }
    }

    #[inline(always)]
    fn record(&self, number: u32) -> &[[AtomicU64; 4]] {
        self.words[number as usize * self.width..][..self.width].as_chunks().0
    }

    #[inline(always)]
    pub fn plane(&self, number: u32, plane: usize) -> [u64; 4] {
        let words = &self.words[number as usize * self.width + 4 * plane..][..4];
        std::array::from_fn(|nth| words[nth].load(Relaxed))
    }

    #[inline(always)]
    fn hash_of(&self, planes: impl Iterator<Item = [u64; 4]>) -> u32 {
        let add =
            |hash: u64, low: u64, high: u64| self.hasher.hash_one(u128::from(high) << 64 | u128::from(low ^ hash));
        (planes.fold(0, |hash, [a, b, c, d]| add(add(hash, a, b), c, d)) >> 32) as u32
    }
}

impl Records for Leaves {
    /// One element for each plane.
    type Key<'k> = &'k [[u64; 4]];

    fn capacity(&self) -> usize {
        self.words.len() / self.width
    }

    #[inline(always)]
    fn hash(&self, key: Self::Key<'_>) -> u32 {
        self.hash_of(key.iter().copied())
    }

    #[inline(always)]
    fn prefetch(&self, number: u32) {
        let first = self.words.as_ptr().wrapping_add(number as usize * self.width);
        prefetch_near(first);
        prefetch_near(first.wrapping_add(3));
    }

    #[inline(always)]
    fn has_key(&self, number: u32, key: Self::Key<'_>) -> bool {
        let differences = |(own, words): (&[AtomicU64; 4], &[u64; 4])| {
            (0..4).fold(0, |any, nth| any | own[nth].load(Relaxed) ^ words[nth])
        };
        self.record(number).iter().zip(key).map(differences).fold(0, |any, bits| any | bits) == 0
    }

    #[inline(always)]
    fn write(&self, number: u32, key: Self::Key<'_>) {
        for (own, words) in self.record(number).iter().zip(key) {
            (0..4).for_each(|nth| own[nth].store(words[nth], Relaxed));
        }
    }

    fn erase(&self, number: u32) {
        self.record(number).as_flattened().iter().for_each(|word| word.store(0, Relaxed));
    }

    #[inline(always)]
    fn hash_at(&self, number: u32) -> Option<u32> {
        let planes = (0..self.width / 4).map(|plane| self.plane(number, plane));
        planes.clone().any(|plane| plane != [0; 4]).then(|| self.hash_of(planes))
    }
}

impl Movable for Leaves {
    const ID: fn(u32) -> Id = Id::of_leaf;

    fn record_bytes(&self) -> usize {
        self.width * size_of::<u64>()
    }

    fn resize(&mut self, capacity: usize) {
        resize_table(&mut self.words, capacity * self.width);
    }

    fn move_down(&mut self, from: usize, to: usize) {
        (0..self.width).for_each(|word| self.words.swap(from * self.width + word, to * self.width + word));
    }
}
