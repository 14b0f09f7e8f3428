//! One attempt: splitting a node into streams along one axis, stepping each, and taking the union of their futures.

use hashbrown::HashMap;

use super::lanes::{Axis, Band, TracedStep};
use crate::cells::pattern::tile::ones;
use crate::cells::pattern::tree::Quadrants;
use crate::cells::rule::logic::Logic;
use crate::engines::hashlife::leaf::{self, LeafPlane};
use crate::engines::hashlife::node::{Id, Reach};
use crate::engines::hashlife::squares::{five_across, four_of};
use crate::engines::hashlife::store::{Cursors, Store};
use crate::engines::hashlife::table::Full;
use crate::engines::hashlife::team::Abandoned;

/// The most streams that a node is split into.
const MAX_STREAMS: usize = 4;

/// Splitting pays only if at least two of the streams each have this many cells.
const MIN_CELLS: u32 = 20;

/// The attempt checks whether it has been cancelled after this many memo misses, which take about a millisecond.
const MISSES_PER_CHECK: i64 = 1024;

/// The cells of a square that lie in one band.
#[derive(Clone, Copy, Default)]
struct Stream {
    id: Id,
    band: Band,
    population: u32,
}

/// A node's streams, sorted by lane and padded with empty entries.
type Split = [Stream; MAX_STREAMS];

/// Why an attempt has failed.
pub(super) enum Failure {
    /// The node does not have two or more narrow streams, of enough cells, that stay clear of each other.
    NotSeparable,
    /// The first stream is far from the centre lane, so little of it reaches the future, and the saving would be
    /// understated. This is a failure only until the axis has paid off.
    OffCentre,
    /// The memo has outgrown its share of the memory.
    OutOfMemory,
    /// The step was cancelled, or the store of nodes is full.
    Abandoned,
}

impl From<Full> for Failure {
    fn from(_: Full) -> Self {
        Self::Abandoned
    }
}

/// What is known about nodes along one axis. `None` records a failure with [`Failure::NotSeparable`].
#[derive(Default)]
pub(super) struct Memo {
    splits: HashMap<Id, Option<Split>>,
    /// The future of a single stream, and all the lanes that it touches until then.
    futures: HashMap<Id, Option<(Id, Band)>>,
    unions: HashMap<[Id; MAX_STREAMS], Id>,
}

impl Memo {
    pub fn bytes(&self) -> u64 {
        (self.splits.allocation_size() + self.futures.allocation_size() + self.unions.allocation_size()) as u64
    }
}

/// The memo misses of each kind in one attempt, which measure its work.
#[derive(Clone, Copy, Default)]
pub(super) struct MemoMisses {
    pub splitting: i64,
    pub stepping: i64,
    pub uniting: i64,
}

pub(super) struct Attempt<'a> {
    pub store: &'a Store,
    pub logic: &'a Logic,
    pub cursors: &'a mut Cursors,
    pub axis: Axis,
    pub memo: &'a mut Memo,
    pub max_bytes: u64,
    pub check_cancelled: &'a mut dyn FnMut() -> Result<(), Abandoned>,
    pub misses: MemoMisses,
}

/// Turns [`Failure::NotSeparable`] into `None`, so that it can be memoised. Other failures pass through.
fn memoisable<T>(outcome: Result<T, Failure>) -> Result<Option<T>, Failure> {
    match outcome {
        Err(Failure::NotSeparable) => Ok(None),
        outcome => outcome.map(Some),
    }
}

impl Attempt<'_> {
    /// Splits a node into streams, steps each alone, and returns the union of their futures.
    ///
    /// With `is_probe`, this axis has not paid off yet, and the attempt is to measure the saving. It then refuses a node
    /// whose first stream is off centre. That is a heuristic: opposing streams usually run side by side.
    pub fn future(&mut self, id: Id, level: u32, is_probe: bool) -> Result<Id, Failure> {
        let streams = self.split(id, level)?;
        if streams.iter().filter(|stream| stream.population >= MIN_CELLS).count() < 2 {
            return Err(Failure::NotSeparable);
        }
        let centre = self.axis.lane(1, 1) << (level - 1);
        if is_probe && streams[0].band.0.abs_diff(centre) >= 1 << (level - 2) {
            return Err(Failure::OffCentre);
        }
        let (mut futures, mut lanes_so_far) = ([Id::EMPTY; MAX_STREAMS], Band::NONE);
        for (future, stream) in futures.iter_mut().zip(streams) {
            let band;
            (*future, band) = self.step(stream.id, level)?;
            if band.0 - self.axis.interaction_distance() <= lanes_so_far.1 {
                return Err(Failure::NotSeparable);
            }
            lanes_so_far = lanes_so_far.hull(band);
        }
        self.union(futures, level - 1)
    }

    fn count_miss(&mut self, kind: impl Fn(&mut MemoMisses) -> &mut i64) -> Result<(), Failure> {
        let count = kind(&mut self.misses);
        *count += 1;
        if *count % MISSES_PER_CHECK == 0 {
            (self.check_cancelled)().map_err(|Abandoned| Failure::Abandoned)?;
        }
        if self.memo.bytes() > self.max_bytes { Err(Failure::OutOfMemory) } else { Ok(()) }
    }

    fn branch(&mut self, quadrants: Quadrants<Id>) -> Result<Id, Full> {
        self.store.intern_branch(quadrants, Reach::FULL, self.cursors)
    }

    fn leaf(&mut self, plane: LeafPlane) -> Result<Id, Full> {
        let mut id = [Id::EMPTY];
        self.store.intern_leaves(&[plane], &mut id, self.cursors).map(|()| id[0])
    }

    /// Splits a node into its streams.
    fn split(&mut self, id: Id, level: u32) -> Result<Split, Failure> {
        if id == Id::EMPTY {
            return Ok(Split::default());
        } else if let Some(known) = self.memo.splits.get(&id) {
            return known.ok_or(Failure::NotSeparable);
        }
        self.count_miss(|misses| &mut misses.splitting)?;
        let streams = if level == leaf::LEVEL { self.split_leaf(id) } else { self.split_branch(id, level) };
        let streams = memoisable(streams)?;
        self.memo.splits.insert(id, streams);
        streams.ok_or(Failure::NotSeparable)
    }

    /// Joins the bands that are close enough to affect each other.
    fn merge_nearby(&self, bands: &mut [Band]) -> Result<[Band; MAX_STREAMS], Failure> {
        bands.sort_unstable();
        let (mut joined, mut nth) = ([Band::NONE; MAX_STREAMS], 0);
        for &band in &*bands {
            nth += usize::from(joined[nth] != Band::NONE && band.0 - joined[nth].1 > self.axis.interaction_distance());
            let stream = joined.get_mut(nth).ok_or(Failure::NotSeparable)?;
            *stream = stream.hull(band);
        }
        if joined.iter().all(|band| band.is_narrow()) { Ok(joined) } else { Err(Failure::NotSeparable) }
    }

    fn split_leaf(&mut self, id: Id) -> Result<Split, Failure> {
        let (plane, axis) = (self.store.leaf_plane(id, 0), self.axis);
        let cells = || (0..16).flat_map(|y| ones(leaf::row(plane, y).into()).map(move |x| (x as usize, y)));
        let mut lanes: Vec<_> = cells().map(|(x, y)| Band(axis.lane(x, y), axis.lane(x, y))).collect();
        let mut streams = Split::default();
        for (stream, band) in streams.iter_mut().zip(self.merge_nearby(&mut lanes)?) {
            let mut rows = [0u16; 16];
            cells().filter(|&(x, y)| band.has(axis.lane(x, y))).for_each(|(x, y)| rows[y] |= 1 << x);
            let population = rows.iter().map(|row| row.count_ones()).sum();
            *stream = Stream { id: self.leaf(leaf::from_rows(|y| rows[y]))?, band, population };
        }
        Ok(streams)
    }

    fn split_branch(&mut self, id: Id, level: u32) -> Result<Split, Failure> {
        let (mut pieces, mut bands, mut count) = (Quadrants::<Split>::default(), [Band::NONE; 4 * MAX_STREAMS], 0);
        for (q, quadrant) in self.store.quadrants(id).into_iter().enumerate() {
            pieces[q] = self.split(quadrant, level - 1)?;
            for piece in pieces[q].iter_mut().filter(|piece| piece.id != Id::EMPTY) {
                piece.band = piece.band.shifted(self.axis.lane(q % 2, q / 2) << (level - 1));
                (bands[count], count) = (piece.band, count + 1);
            }
        }
        let (bands, mut streams) = (self.merge_nearby(&mut bands[..count])?, Split::default());
        for (stream, band) in streams.iter_mut().zip(bands).filter(|(_, band)| *band != Band::NONE) {
            let is_inside = |piece: &Stream| piece.id != Id::EMPTY && band.has(piece.band.0);
            let population =
                pieces.as_flattened().iter().filter(|piece| is_inside(piece)).map(|piece| piece.population).sum();
            *stream = Stream { id, band, population };
            // A node with only one stream is that stream.
            if bands[1] != Band::NONE {
                let mut quadrants = [Id::EMPTY; 4];
                for (quadrant, pieces) in quadrants.iter_mut().zip(pieces) {
                    let inside = pieces.map(|piece| if is_inside(&piece) { piece.id } else { Id::EMPTY });
                    *quadrant = self.union(inside, level - 1)?;
                }
                stream.id = self.branch(quadrants)?;
            }
        }
        Ok(streams)
    }

    /// The square that has the cells of all the `layers`.
    fn union(&mut self, layers: [Id; MAX_STREAMS], level: u32) -> Result<Id, Failure> {
        if layers.iter().filter(|&&id| id != Id::EMPTY).count() < 2 {
            return Ok(layers.into_iter().find(|&id| id != Id::EMPTY).unwrap_or(Id::EMPTY));
        } else if let Some(&known) = self.memo.unions.get(&layers) {
            return Ok(known);
        }
        self.count_miss(|misses| &mut misses.uniting)?;
        let id = if level == leaf::LEVEL {
            self.leaf(layers.iter().map(|&id| self.store.leaf_plane(id, 0)).fold([0; 4], leaf::union))?
        } else {
            let (parts, mut quadrants) = (layers.map(|id| self.store.quadrants(id)), [Id::EMPTY; 4]);
            for (q, quadrant) in quadrants.iter_mut().enumerate() {
                *quadrant = self.union(parts.map(|part| part[q]), level - 1)?;
            }
            self.branch(quadrants)?
        };
        self.memo.unions.insert(layers, id);
        Ok(id)
    }

    /// The future of one stream, and the lanes of every live cell that is read on the way, counted in the node `id`.
    fn step(&mut self, id: Id, level: u32) -> Result<(Id, Band), Failure> {
        if id == Id::EMPTY {
            return Ok((id, Band::NONE));
        } else if let Some(known) = self.memo.futures.get(&id) {
            return known.ok_or(Failure::NotSeparable);
        }
        self.count_miss(|misses| &mut misses.stepping)?;
        let future = if level == leaf::LEVEL + 1 { self.step_leaves(id) } else { self.step_branches(id, level) };
        let future = memoisable(future)?.filter(|(_, band)| band.is_narrow());
        self.memo.futures.insert(id, future);
        future.ok_or(Failure::NotSeparable)
    }

    fn step_branches(&mut self, id: Id, level: u32) -> Result<(Id, Band), Failure> {
        let quadrants @ [nw, ne, sw, se] = self.store.quadrants(id);
        let mut across = [Id::EMPTY; 5];
        for (id, square) in across.iter_mut().zip(five_across(self.store.quadrants_of(quadrants))) {
            *id = self.branch(square)?;
        }
        let [n, w, c, e, s] = across;
        let (mut nine, mut four, mut all) = ([nw, n, ne, w, c, e, sw, s, se], [Id::EMPTY; 4], Band::NONE);
        // `x` and `y` are the offset of a sub-square, in eighths of this node's side.
        let mut step = |attempt: &mut Self, square: Id, x: usize, y: usize| {
            let (future, band) = attempt.step(square, level - 1)?;
            all = all.hull(band.shifted(attempt.axis.lane(x, y) << (level - 3)));
            Ok::<_, Failure>(future)
        };
        for (at, square) in nine.iter_mut().enumerate() {
            *square = step(self, *square, at % 3 * 2, at / 3 * 2)?;
        }
        for (q, square) in four_of(nine).into_iter().enumerate() {
            let square = self.branch(square)?;
            four[q] = step(self, square, q % 2 * 2 + 1, q / 2 * 2 + 1)?;
        }
        Ok((self.branch(four)?, all))
    }

    fn step_leaves(&mut self, id: Id) -> Result<(Id, Band), Failure> {
        let leaves = self.store.leaf_planes(self.store.quadrants(id), 0);
        let half = |y: usize, side: usize| u64::from(leaf::row(leaves[y / 16 * 2 + side], y % 16)) << (16 * side);
        let rows = std::array::from_fn(|y| half(y, 0) | half(y, 1));
        let (rows, band) = self.logic.phase(0).hand_to(TracedStep { rows, axis: self.axis });
        Ok((self.leaf(leaf::from_rows(|y| rows[y] as u16))?, band))
    }
}
