//! The smaller squares that HashLife makes from a square, looked up for a whole batch at once.
//!
//! These loops are where nearly all of its time goes. They are kept out of line, and take their lists as arguments,
//! because the compiler then knows that nothing overlaps, and keeps the store's addresses in registers.

use std::hint::select_unpredictable;

use super::leaf::{self, LeafPlane};
use super::node::{Id, Reach};
use super::sieve::{Sieve, room};
use super::store::{BranchQuery, Cursors, Store};
use super::table::Full;
use crate::cells::pattern::tree::Quadrants;

/// The four squares of two by two in three by three.
#[inline(always)]
pub(super) fn four_of([nw, n, ne, w, c, e, sw, s, se]: [Id; 9]) -> [Quadrants<Id>; 4] {
    [[nw, n, w, c], [n, ne, c, e], [w, c, sw, s], [c, e, s, se]]
}

/// The five squares that lie across four: to the north, west, centre, east and south.
#[inline(always)]
pub(super) fn five_across([nw, ne, sw, se]: Quadrants<Quadrants<Id>>) -> [Quadrants<Id>; 5] {
    [
        [nw[1], ne[0], nw[3], ne[2]],
        [nw[2], nw[3], sw[0], sw[1]],
        [nw[3], ne[2], sw[1], se[0]],
        [ne[2], ne[3], se[0], se[1]],
        [sw[1], se[0], sw[3], se[2]],
    ]
}

/// The futures of some squares, as far as they are known.
pub(super) struct Answers<'a, 'o> {
    /// The future of each square, or else the square itself.
    pub ids: &'a mut [Id],
    /// The places of the latter.
    pub open: Sieve<'o, u32>,
}

impl<'a, 'o> Answers<'a, 'o> {
    /// All are empty to begin with.
    #[inline(always)]
    pub fn new(ids: &'a mut [Id], open: &'o mut Vec<u32>) -> Self {
        ids.fill(Id::EMPTY);
        Self { open: Sieve::over(room(open, ids.len())), ids }
    }

    /// A copy on the caller's own stack, which the compiler can keep in registers.
    #[inline(always)]
    fn moved(self) -> Self {
        Self { ids: self.ids, open: self.open }
    }

    #[inline(always)]
    fn put(&mut self, store: &Store, place: usize, square: Id) {
        let future = store.branch(square).future.get();
        self.ids[place] = select_unpredictable(future.is_some(), Id(future.unwrap_or(0)), square);
        self.open.offer(place as u32, future.is_none());
    }
}

/// What one thread needs for look-ups.
#[derive(Default)]
pub(super) struct Lookups {
    pub cursors: Cursors,
    queries: Vec<BranchQuery>,
    /// The planes of some leaves.
    pub planes: Vec<LeafPlane>,
}

impl Lookups {
    /// The first phase: the nine overlapping squares in each of a batch, row by row.
    #[inline(never)]
    pub fn nine_squares<'a, 'o>(
        &mut self,
        store: &Store,
        batch: &[Id],
        reach: Reach,
        answers: Answers<'a, 'o>,
    ) -> Result<Answers<'a, 'o>, Full> {
        let (mut answers, mut queries) = (answers.moved(), Sieve::over(room(&mut self.queries, 9 * batch.len())));
        for &square in batch {
            store.quadrants(square).into_iter().for_each(|id| store.prefetch_branch(id));
        }
        for (nth, &square) in batch.iter().enumerate() {
            let quadrants = store.quadrants(square);
            let sixteenths = store.quadrants_of(quadrants);
            seq_macro::seq!(Q in 0..4 {
                match reach {
                    // The corners are then the quadrants themselves, and need no look-up.
                    Reach::FULL => answers.put(store, 9 * nth + [0, 2, 6, 8][Q], quadrants[Q]),
                    _ => store.ask(&mut queries, sixteenths[Q], reach, 9 * nth + [0, 2, 6, 8][Q]),
                }
            });
            let across = five_across(sixteenths);
            seq_macro::seq!(AT in 0..5 {
                store.ask(&mut queries, across[AT], reach, 9 * nth + [1, 3, 4, 5, 7][AT]);
            });
        }
        answer(store, queries.kept(), reach, &mut self.cursors, answers)
    }

    /// The second phase: the four squares in the futures of each nine.
    #[inline(never)]
    pub fn four_squares<'a, 'o>(
        &mut self,
        store: &Store,
        nines: &[[Id; 9]],
        reach: Reach,
        answers: Answers<'a, 'o>,
    ) -> Result<Answers<'a, 'o>, Full> {
        let queries = queries_for(store, nines, four_of, reach, &mut self.queries);
        answer(store, queries, reach, &mut self.cursors, answers)
    }

    /// The second phase when no generations are left: the middles of those four squares, which are of `level`.
    pub fn middles(&mut self, store: &Store, nines: &[[Id; 9]], level: u32, ids: &mut [Id]) -> Result<(), Full> {
        if level > leaf::LEVEL + 1 {
            nines.as_flattened().iter().for_each(|&id| store.prefetch_branch(id));
            let middles = |nine: [Id; 9]| {
                let [nw, ne, sw, se] = four_of(nine);
                [store.middle(nw), store.middle(ne), store.middle(sw), store.middle(se)]
            };
            return self.branches(store, nines, middles, ids);
        }
        nines.as_flattened().iter().for_each(|&id| store.prefetch_leaf(id));
        self.planes.clear();
        for square in nines.iter().flat_map(|&nine| four_of(nine)) {
            for plane in 0..store.bit_planes() {
                self.planes.push(leaf::middle(store.leaf_planes(square, plane)));
            }
        }
        store.intern_leaves(&self.planes, ids, &mut self.cursors)
    }

    /// Finds or adds the branches that `squares` makes of each group.
    #[inline(never)]
    pub fn branches<G: Copy, const N: usize>(
        &mut self,
        store: &Store,
        groups: &[G],
        squares: impl Fn(G) -> [Quadrants<Id>; N],
        ids: &mut [Id],
    ) -> Result<(), Full> {
        ids.fill(Id::EMPTY);
        let queries = queries_for(store, groups, squares, Reach::FULL, &mut self.queries);
        store.intern_branches(queries, Reach::FULL, &mut self.cursors, |place, id| ids[place] = id)
    }
}

#[inline(always)]
fn queries_for<'q, G: Copy, const N: usize>(
    store: &Store,
    groups: &[G],
    squares: impl Fn(G) -> [Quadrants<Id>; N],
    reach: Reach,
    buffer: &'q mut Vec<BranchQuery>,
) -> &'q mut [BranchQuery] {
    let mut queries = Sieve::over(room(buffer, N * groups.len()));
    for (nth, &group) in groups.iter().enumerate() {
        for (at, &square) in squares(group).iter().enumerate() {
            store.ask(&mut queries, square, reach, N * nth + at);
        }
    }
    queries.kept()
}

#[inline(never)]
fn answer<'a, 'o>(
    store: &Store,
    queries: &mut [BranchQuery],
    reach: Reach,
    cursors: &mut Cursors,
    answers: Answers<'a, 'o>,
) -> Result<Answers<'a, 'o>, Full> {
    let mut answers = answers.moved();
    // The usual reach gets a loop of its own, in which it is a constant.
    match reach {
        Reach::FULL => store.intern_branches(
            queries,
            Reach::FULL,
            cursors,
            #[inline(always)]
            |place, id| answers.put(store, place, id),
        )?,
        _ => store.intern_branches(
            queries,
            reach,
            cursors,
            #[inline(always)]
            |place, id| answers.put(store, place, id),
        )?,
    }
    Ok(answers)
}
