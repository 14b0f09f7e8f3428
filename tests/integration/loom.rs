//! HashLife's lock-free parts, under every interleaving and every reordering that the memory model allows.

use std::sync::atomic::Ordering::Relaxed;

use loom::sync::Arc;
use loom::sync::atomic::AtomicU32;

#[path = "../../src/engines/hashlife/future.rs"]
mod future;
#[expect(dead_code, reason = "only what threads do at once is tested here")]
#[path = "../../src/engines/hashlife/table.rs"]
mod table;

use future::{Claim, Future};
use table::{Full, Records, Table};

fn prefetch_near<T>(_: *const T) {}

fn resize_table<T: Default>(table: &mut Vec<T>, len: usize) {
    table.resize_with(len, T::default);
}

/// All keys have one hash, so that they compete for the same slots.
struct Keys(Vec<AtomicU32>);

impl Records for Keys {
    type Key<'k> = u32;

    fn capacity(&self) -> usize {
        self.0.len()
    }
    fn hash(&self, _: u32) -> u32 {
        7
    }
    fn prefetch(&self, _: u32) {}
    fn has_key(&self, number: u32, key: u32) -> bool {
        self.0[number as usize].load(Relaxed) == key
    }
    fn write(&self, number: u32, key: u32) {
        self.0[number as usize].store(key, Relaxed);
    }
    fn erase(&self, number: u32) {
        self.write(number, 0);
    }
    fn hash_at(&self, number: u32) -> Option<u32> {
        (!self.has_key(number, 0)).then_some(7)
    }
}

fn table(capacity: usize) -> Arc<Table<Keys>> {
    Arc::new(Table::new(Keys((0..capacity).map(|_| AtomicU32::new(0)).collect())))
}

fn intern(table: &Table<Keys>, key: u32) -> Result<u32, Full> {
    let mut found = 0;
    table.intern(&mut [table.query(key, ())], |()| key, &mut (0..0), |(), number| found = number).map(|()| found)
}

/// Runs `work` on two threads, which it tells apart by a 0 or a 1.
fn on_two_threads<S: 'static, T: 'static>(shared: &Arc<S>, work: fn(&S, u32) -> T) -> [T; 2] {
    let theirs = shared.clone();
    let other = loom::thread::spawn(move || work(&theirs, 1));
    [work(shared, 0), other.join().unwrap()]
}

#[test]
fn two_threads_with_one_key_get_one_record_and_leave_no_copy() {
    loom::model(|| {
        let table = table(4);
        let [ours, theirs] = on_two_threads(&table, |table, _| intern(table, 5).unwrap());
        assert_eq!(ours, theirs);
        assert_eq!((1..4).filter(|&number| table.records.has_key(number, 5)).collect::<Vec<_>>(), [ours]);
    });
}

#[test]
fn two_keys_that_compete_for_a_slot_are_both_found_again() {
    loom::model(|| {
        let table = table(4);
        let numbers = on_two_threads(&table, |table, thread| intern(table, 5 + thread));
        assert_ne!(numbers[0], numbers[1]);
        assert_eq!([intern(&table, 5), intern(&table, 6)], numbers);
    });
}

#[test]
fn the_last_record_goes_to_one_thread_and_the_other_hears_that_the_table_is_full() {
    loom::model(|| {
        let outcomes = on_two_threads(&table(2), |table, thread| intern(table, 5 + thread));
        assert!(outcomes.contains(&Ok(1)) && outcomes.contains(&Err(Full)), "{outcomes:?}");
    });
}

#[test]
fn one_thread_claims_a_future_and_whoever_sees_it_sees_its_node() {
    loom::model(|| {
        let shared = Arc::new((Future::default(), AtomicU32::new(0)));
        // The claim of an attempt that was abandoned is no obstacle.
        shared.0.forget();
        assert!(shared.0.claim(Claim::FIRST));
        let claims = on_two_threads(&shared, |(future, node), _| {
            let has_claimed = future.claim(Claim::FIRST.next().unwrap());
            if has_claimed {
                node.store(9, Relaxed);
                future.set(1);
            } else if let Some(number) = future.get() {
                assert_eq!((number, node.load(Relaxed)), (1, 9));
            }
            has_claimed
        });
        assert_ne!(claims[0], claims[1]);
    });
}
