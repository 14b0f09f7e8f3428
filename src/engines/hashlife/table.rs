//! A hash-consing table that many threads add to at once, without locks.
//!
//! Records lie in one array, in about the order that they were made, and a record's number is its place there. Number 0
//! is the empty square, whose key is all zeros. An *index*, open-addressed with linear probing, finds a record by its
//! key. A slot of the index holds a record's number in its low bits and, above those, some bits of the key's hash, so
//! that a wrong record is rarely fetched.
//!
//! To add a key, a thread writes it to a record that only it knows of, and then publishes the number by a
//! compare-and-swap on the first free slot. Slots are never emptied, so two threads with the same key meet at the same
//! slot, and the loser takes the winner's number. Nothing moves while the table is shared: a thread that finds it full
//! gives up, and the owner makes it larger once all have. `tests/integration/loom.rs` tries the interleavings.

use std::hint::select_unpredictable;
use std::ops::Range;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

use super::{AtomicU32, prefetch_near, resize_table};

/// Probing starts at a multiple of this many slots, which are in one cache line and nearly always enough.
const BUCKET: usize = 4;

/// A thread takes numbers for its new records in runs of at most this many, so that threads rarely share a cache line.
const LONGEST_RUN: u32 = 256;

/// The array of a table's records. They are atomic, but need no ordering of their own.
pub trait Records: Sync {
    type Key<'k>: Copy;

    fn capacity(&self) -> usize;
    fn hash(&self, key: Self::Key<'_>) -> u32;
    fn prefetch(&self, number: u32);
    fn has_key(&self, number: u32, key: Self::Key<'_>) -> bool;
    fn write(&self, number: u32, key: Self::Key<'_>);

    /// Gives a record the empty key.
    fn erase(&self, number: u32);

    /// The hash of a record's key, unless that is empty.
    fn hash_at(&self, number: u32) -> Option<u32>;
}

/// There is no record left to write in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Full;

/// Numbers for new records, which only one thread may use.
pub type Spare = Range<u32>;

/// Keeps a value that is often written out of the cache lines of those that are only read.
#[derive(Default)]
#[repr(align(128))]
pub struct Apart<T>(pub T);

/// A look-up under way.
#[derive(Clone, Copy, Default)]
pub struct Query<T> {
    /// The caller's: it tells the key, and what the answer is for.
    pub item: T,
    hash: u32,
    guess: u32,
}

pub struct Table<R> {
    pub records: R,
    /// Its length is a power of two.
    index: Vec<[AtomicU32; BUCKET]>,
    /// The numbers below this are in use, or some thread's to spare. It may pass the capacity. It is boxed so that the
    /// compiler knows that nothing in the table itself changes, and keeps the other fields in registers.
    issued: Box<Apart<AtomicU32>>,
}

impl<R: Records> Table<R> {
    /// The memory that the index takes for each record that it has room for.
    pub const INDEX_BYTES: usize = 2 * size_of::<u32>();

    pub fn new(records: R) -> Self {
        let mut table = Self { records, index: Vec::new(), issued: Box::new(Apart(AtomicU32::new(1))) };
        table.clear_index(table.records.capacity());
        table
    }

    /// How many records have been handed out.
    pub fn len(&self) -> usize {
        self.records.capacity().min(self.issued.0.load(Relaxed) as usize)
    }

    /// The next record to be handed out is number `len`.
    pub fn set_len(&mut self, len: usize) {
        self.issued.0.store(len as u32, Relaxed);
    }

    /// How many records the index has room for: one for every two slots.
    pub fn index_capacity(&self) -> usize {
        self.index.len() * BUCKET / 2
    }

    /// Empties the index, and gives it room for at least `capacity` records.
    pub fn clear_index(&mut self, capacity: usize) {
        let buckets = capacity.div_ceil(BUCKET / 2).next_power_of_two();
        self.index.clear();
        self.index.shrink_to(buckets);
        resize_table(&mut self.index, buckets);
    }

    /// Enters records in an index that has been cleared.
    pub fn reindex(&self, numbers: Range<u32>) {
        const AHEAD: usize = 32;
        let (slots, mut waiting) = (self.index.as_flattened(), [None; AHEAD]);
        for number in numbers.start..numbers.end + AHEAD as u32 {
            let next = if number < numbers.end { self.records.hash_at(number) } else { None };
            next.inspect(|&hash| self.prefetch_bucket(hash));
            if let Some(hash) = std::mem::replace(&mut waiting[number as usize % AHEAD], next) {
                // Counting the slots that are taken spares a branch for each.
                let bucket = self.bucket_of(hash);
                let taken = self.index[bucket][..BUCKET - 1].iter().filter(|slot| slot.load(Relaxed) != 0).count();
                let (mut at, entry) = (bucket * BUCKET + taken, self.tag_of(hash) | (number - AHEAD as u32));
                while slots[at].compare_exchange(0, entry, Relaxed, Relaxed).is_err() {
                    at = (at + 1) & (slots.len() - 1);
                }
            }
        }
    }

    #[inline(always)]
    fn bucket_of(&self, hash: u32) -> usize {
        hash as usize & (self.index.len() - 1)
    }

    #[inline(always)]
    fn prefetch_bucket(&self, hash: u32) {
        prefetch_near(self.index.as_ptr().wrapping_add(self.bucket_of(hash)));
    }

    /// What a slot has above the number. Its top bit is set, so that it never matches a free slot.
    #[inline(always)]
    fn tag_of(&self, hash: u32) -> u32 {
        (hash | 1 << 31) & (self.index_capacity() as u32).wrapping_neg()
    }

    /// Begins the look-up of `key`, which [`Table::intern`] ends.
    ///
    /// A look-up is two cache misses, one after the other: the slot, and then the record. So it is done in three
    /// stages, each of which asks for the memory that the next will read, and many keys go through each stage together.
    #[inline(always)]
    pub fn query<T>(&self, key: R::Key<'_>, item: T) -> Query<T> {
        let hash = self.records.hash(key);
        self.prefetch_bucket(hash);
        Query { item, hash, guess: 0 }
    }

    /// Finds or adds the record for each of `queries`, whose keys are not empty, and tells `found` its number.
    #[inline(always)]
    pub fn intern<'k, T>(
        &self,
        queries: &mut [Query<T>],
        key: impl Fn(&T) -> R::Key<'k>,
        spare: &mut Spare,
        mut found: impl FnMut(&T, u32),
    ) -> Result<(), Full> {
        for query in queries.iter_mut() {
            // Where the tag cancels, only the number is left, and that is less than anything with a bit of a tag.
            let (tag, bucket) = (self.tag_of(query.hash), &self.index[self.bucket_of(query.hash)]);
            let least = bucket.iter().fold(u32::MAX, |least, slot| least.min(slot.load(Acquire) ^ tag));
            query.guess = select_unpredictable(least < self.index_capacity() as u32, least, 0);
            self.records.prefetch(query.guess);
        }
        for Query { item, hash, guess } in queries.iter() {
            if self.records.has_key(*guess, key(item)) {
                found(item, *guess);
            } else {
                found(item, self.find_or_add(key(item), *hash, spare)?);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn find_or_add(&self, key: R::Key<'_>, hash: u32, spare: &mut Spare) -> Result<u32, Full> {
        std::hint::cold_path();
        let (slots, mut at, tag) = (self.index.as_flattened(), self.bucket_of(hash) * BUCKET, self.tag_of(hash));
        loop {
            let mut slot = slots[at].load(Acquire);
            if slot == 0 {
                if spare.start == spare.end {
                    *spare = self.take_run()?;
                }
                self.records.write(spare.start, key);
                let Err(winner) = slots[at].compare_exchange(0, tag | spare.start, AcqRel, Acquire) else {
                    spare.start += 1;
                    return Ok(spare.start - 1);
                };
                // Left as it is, the record would become a second copy when the index is next rebuilt.
                self.records.erase(spare.start);
                slot = winner;
            }
            if slot ^ tag < self.index_capacity() as u32 && self.records.has_key(slot ^ tag, key) {
                return Ok(slot ^ tag);
            }
            at = (at + 1) & (slots.len() - 1);
        }
    }

    #[cold]
    fn take_run(&self) -> Result<Spare, Full> {
        let capacity = self.records.capacity() as u32;
        let length = (capacity / 64).clamp(1, LONGEST_RUN);
        let start = self.issued.0.fetch_add(length, Relaxed);
        if start < capacity { Ok(start..capacity.min(start + length)) } else { Err(Full) }
    }
}
