//! The cells that HashLife holds: a root in a store, and the ways to edit, copy, count and draw them.

use hashbrown::HashMap;

use super::leaf::{self, LeafPlane};
use super::node::{Id, Reach};
use super::step::Scratch;
use super::store::{Cursors, Store};
use super::table::Full;
use crate::cells::pattern::tile::Tile;
use crate::cells::pattern::tree::{self, Corner, Identity, Quadrants, Tree};
use crate::cells::{Extent, Pattern, Picture, Population, Rect, Rule, Tally, Viewport};
use crate::engines::{Edit, LATTICE_ORIGIN};

/// A root's quadrants are at least whole tiles.
const MIN_LEVEL: u32 = Tile::LEVEL + 1;

/// Exported nodes and large populations are kept for next time, up to this many and a sixteenth of the memory.
const MAX_KEPT: u64 = 1 << 16;

/// What is known about streams is forgotten when it takes more than this.
const MAX_STREAM_BYTES: u64 = 512 << 20;

/// A square centred on [`LATTICE_ORIGIN`].
#[derive(Clone, Copy)]
pub(super) struct Root {
    pub id: Id,
    pub level: u32,
}

impl Root {
    const EMPTY: Self = Self { id: Id::EMPTY, level: MIN_LEVEL };

    fn square(self) -> Square {
        let half = -1 << (self.level - 1);
        Square { id: self.id, level: self.level, corner: Corner::from(LATTICE_ORIGIN) + Corner { x: half, y: half } }
    }
}

/// A node in its place.
#[derive(Clone, Copy)]
struct Square {
    id: Id,
    level: u32,
    corner: Corner,
}

impl Square {
    fn part_in(self, area: Rect) -> Option<Rect> {
        self.corner.square_within(self.level, area)
    }
}

/// The level of the squares in which `area` is taken from the tree. They are large enough to be few, since following
/// the edge of a vast area tile by tile would never end.
fn grain_of(area: Rect) -> u32 {
    area.width.max(area.height).max(1).ilog2().saturating_sub(3).max(Tile::LEVEL)
}

pub(super) struct Universe {
    pub store: Store,
    /// That of the thread that owns the universe, and those of its helpers.
    pub scratch: Scratch,
    pub helper_scratches: Vec<Scratch>,
    pub root: Root,
    /// In bytes.
    pub budget: u64,
    /// Nodes as a pattern has them. Successive frames share most of theirs.
    exported: HashMap<Id, Tree>,
    last_exported: Id,
    /// Those that are too large for a branch to keep.
    populations: HashMap<Id, Population>,
}

impl Universe {
    pub fn new(planes: usize, budget: u64) -> Self {
        let (scratch, helper_scratches, exported, last_exported, populations) = Default::default();
        Self {
            store: Store::new(planes),
            scratch,
            helper_scratches,
            root: Root::EMPTY,
            budget,
            exported,
            last_exported,
            populations,
        }
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> u64 {
        self.store.bytes() + self.stream_bytes()
    }

    fn stream_bytes(&self) -> u64 {
        self.helper_scratches.iter().chain([&self.scratch]).map(|scratch| scratch.streams.bytes()).sum()
    }

    /// The memory that streams may have until the store next grows.
    pub fn room_for_streams(&self) -> u64 {
        self.budget.saturating_sub(self.store.bytes()).min(self.budget / 8).min(MAX_STREAM_BYTES)
    }

    /// Enlarges the store, which is full.
    pub fn make_room(&mut self) -> Result<(), Full> {
        self.store.grow(self.budget.saturating_sub(self.stream_bytes()))
    }

    /// Kills every cell, and keeps the futures.
    pub fn clear(&mut self) {
        (self.root, self.exported) = (Root::EMPTY, HashMap::new());
    }

    pub fn collect_garbage(&mut self, keep_futures: bool) {
        (self.exported, self.populations, self.scratch, self.helper_scratches) = Default::default();
        self.root.id = self.store.collect_garbage(self.root.id, keep_futures);
    }

    /// Adds nodes outside a step, and enlarges the store if they need it.
    fn add<T>(&mut self, mut intern: impl FnMut(&Store, &mut Cursors) -> Result<T, Full>) -> Result<T, Full> {
        loop {
            match intern(&self.store, &mut self.scratch.lookups.cursors) {
                Ok(added) => return Ok(added),
                Err(Full) => self.make_room()?,
            }
        }
    }

    fn branch(&mut self, quadrants: Quadrants<Id>) -> Result<Id, Full> {
        self.add(|store, cursors| store.intern_branch(quadrants, Reach::FULL, cursors))
    }

    fn branches(&mut self, [nw, ne, sw, se]: Quadrants<Quadrants<Id>>) -> Result<Quadrants<Id>, Full> {
        Ok([self.branch(nw)?, self.branch(ne)?, self.branch(sw)?, self.branch(se)?])
    }

    fn quadrants(&self, Square { id, level, corner }: Square) -> Quadrants<Square> {
        let ids = self.store.quadrants(id);
        std::array::from_fn(|q| Square { id: ids[q], level: level - 1, corner: corner.of_quadrant(q, level) })
    }

    /// The same cells under a root of at least `level`.
    pub fn grown(&mut self, mut root: Root, level: u32) -> Result<Root, Full> {
        while root.level < level {
            let inner = self.store.quadrants(root.id);
            let around = |q: usize| std::array::from_fn(|at| if at == 3 - q { inner[q] } else { Id::EMPTY });
            let outer = self.branches([0, 1, 2, 3].map(around))?;
            root = Root { id: self.branch(outer)?, level: root.level + 1 };
        }
        Ok(root)
    }

    /// The smallest root with the same cells.
    pub fn shrunk(&mut self, Root { id, mut level }: Root) -> Result<Root, Full> {
        let mut quadrants = self.store.quadrants(id);
        let has_empty_rim = |quadrants: Quadrants<Id>| {
            let sixteenths = self.store.quadrants_of(quadrants);
            (0..16).all(|at| at % 4 == 3 - at / 4 || sixteenths[at / 4][at % 4] == Id::EMPTY)
        };
        while level > MIN_LEVEL && has_empty_rim(quadrants) {
            (quadrants, level) = (self.store.middle(quadrants), level - 1);
        }
        Ok(Root { id: self.branch(quadrants)?, level })
    }

    /// Only the part of the tree around the edit is unpacked and built again.
    pub fn apply(&mut self, edit: &Edit, rule: Rule) -> Result<(), Full> {
        let Some(area) = edit.area() else { return Ok(()) };
        let encloses = |&level: &u32| Root { level, ..self.root }.square().part_in(area) == Some(area);
        let root = self.grown(self.root, (MIN_LEVEL..64).find(encloses).unwrap_or(64))?;
        let tree = edit.applied_to(&self.part_of(root, area), rule).square(root.square().corner, root.level);
        let id = self.graft(root.square(), &tree, area, &mut HashMap::new())?;
        self.root = self.shrunk(Root { id, ..root })?;
        Ok(())
    }

    /// `square`, with the parts that [`Self::export_around`] takes for `area` replaced by those of `tree`.
    fn graft(&mut self, square: Square, tree: &Tree, area: Rect, done: &mut HashMap<Identity, Id>) -> Result<Id, Full> {
        if square.part_in(area).is_none() {
            return Ok(square.id);
        } else if square.level <= grain_of(area) || square.id == Id::EMPTY {
            return self.import(tree, done);
        }
        let mut ids = [Id::EMPTY; 4];
        for (q, quadrant) in self.quadrants(square).into_iter().enumerate() {
            ids[q] = self.graft(quadrant, tree::child(tree, q), area, done)?;
        }
        self.branch(ids)
    }

    fn import(&mut self, tree: &Tree, done: &mut HashMap<Identity, Id>) -> Result<Id, Full> {
        if tree.is_none() {
            return Ok(Id::EMPTY);
        } else if let Some(&id) = done.get(&Identity::of(tree)) {
            return Ok(id);
        }
        let mut quadrants = [Id::EMPTY; 4];
        if let Some(tile) = tree::tile(tree) {
            let (mut planes, count) = (std::mem::take(&mut self.scratch.lookups.planes), self.store.bit_planes());
            planes.clear();
            planes.extend((0..16 * count).map(|nth| leaf::from_tile(tile, nth / count, nth % count)));
            let mut leaves = [Id::EMPTY; 16];
            self.add(|store, cursors| store.intern_leaves(&planes, &mut leaves, cursors))?;
            (quadrants, self.scratch.lookups.planes) = (self.branches(bytemuck::cast(leaves))?, planes);
        } else {
            for (q, id) in quadrants.iter_mut().enumerate() {
                *id = self.import(tree::child(tree, q), done)?;
            }
        }
        let id = self.branch(quadrants)?;
        done.insert(Identity::of(tree), id);
        Ok(id)
    }

    fn max_kept(&self, bytes_each: u64) -> usize {
        MAX_KEPT.min(self.budget / 16 / bytes_each) as usize
    }

    /// The cells in `area`, and some around it.
    pub fn pattern_around(&mut self, area: Rect) -> Pattern {
        self.part_of(self.root, area)
    }

    fn part_of(&mut self, root: Root, area: Rect) -> Pattern {
        let most = self.max_kept(Tile::bytes(self.store.bit_planes() as u64));
        // Several reads of one generation share their nodes, however many those are.
        if std::mem::replace(&mut self.last_exported, root.id) != root.id && self.exported.len() > most {
            self.exported.clear();
        }
        let root = root.square();
        Pattern::from_tree(self.export_around(root, area), root.level, root.corner)
    }

    fn export_around(&mut self, square: Square, area: Rect) -> Tree {
        square.part_in(area).filter(|_| square.id != Id::EMPTY)?;
        match square.level <= grain_of(area) {
            true => self.export(square.id, square.level),
            false => tree::branch(self.quadrants(square).map(|quadrant| self.export_around(quadrant, area))),
        }
    }

    fn export(&mut self, id: Id, level: u32) -> Tree {
        if id == Id::EMPTY {
            return None;
        } else if let Some(known) = self.exported.get(&id) {
            return known.clone();
        }
        let quadrants = self.store.quadrants(id);
        let tree = if level == Tile::LEVEL {
            let leaves: [Id; 16] = bytemuck::cast(self.store.quadrants_of(quadrants));
            let plane = |plane: usize| leaf::to_tile_plane(leaves.map(|leaf| self.store.leaf_plane(leaf, plane)));
            tree::leaf(Tile::from_bit_planes((0..self.store.bit_planes()).map(plane).collect()))
        } else {
            tree::branch(quadrants.map(|quadrant| self.export(quadrant, level - 1)))
        };
        self.exported.insert(id, tree.clone());
        tree
    }

    fn planes_of(&self, leaf: Id) -> impl Iterator<Item = LeafPlane> {
        (0..self.store.bit_planes()).map(move |plane| self.store.leaf_plane(leaf, plane))
    }

    #[inline(always)]
    fn population_of(&mut self, id: Id) -> Population {
        match id {
            Id::EMPTY => Population::default(),
            _ if id.is_leaf() => leaf::population(self.planes_of(id)),
            _ => self.store.branch(id).population().unwrap_or_else(|| self.count(id)),
        }
    }

    fn count(&mut self, id: Id) -> Population {
        if let Some(&known) = self.populations.get(&id) {
            return known;
        }
        let quadrants = self.store.quadrants(id);
        for id in quadrants {
            if id.is_leaf() { self.store.prefetch_leaf(id) } else { self.store.prefetch_branch(id) }
        }
        let population = quadrants.into_iter().fold(Population::default(), |sum, id| sum + self.population_of(id));
        if !self.store.branch(id).keep_population(population) {
            self.populations.insert(id, population);
        }
        population
    }

    fn trim_populations(&mut self) {
        let most = self.max_kept(2 * size_of::<(Id, Population)>() as u64);
        if self.populations.len() > most && !self.populations.contains_key(&self.root.id) {
            self.populations.clear();
        }
    }

    pub fn extent(&mut self) -> Extent {
        self.trim_populations();
        Extent { population: self.population_of(self.root.id), bounds: self.bounds_of(self.root) }
    }

    pub fn bounds_of(&self, root: Root) -> Option<Rect> {
        let corner = Some(root.square().corner).filter(|_| root.id != Id::EMPTY)?;
        let edge = |is_row, is_last| self.edge(root, is_row, is_last);
        let [first, last] = [false, true].map(|is_last| Corner { x: edge(false, is_last), y: edge(true, is_last) });
        Some(Rect::spanning((corner + first).point(), (corner + last).point()))
    }

    /// The first or last row or column with cells, from the root's corner. Only the nodes along it are visited.
    fn edge(&self, root: Root, is_row: bool, is_last: bool) -> i128 {
        let (mut nodes, mut next, mut offset) = (vec![root.id], Vec::new(), 0);
        for level in (leaf::LEVEL..root.level).rev() {
            for side in if is_last { [1, 0] } else { [0, 1] } {
                let half = if is_row { [2 * side, 2 * side + 1] } else { [side, side + 2] };
                let quadrants = nodes.iter().flat_map(|&id| half.map(|q| self.store.quadrants(id)[q]));
                next.extend(quadrants.filter(|&id| id != Id::EMPTY));
                if !next.is_empty() {
                    offset += (side as i128) << level;
                    break;
                }
            }
            next.sort_unstable();
            next.dedup();
            std::mem::swap(&mut nodes, &mut next);
            next.clear();
        }
        let planes = nodes.into_iter().flat_map(|leaf| self.planes_of(leaf));
        let lines = leaf::occupied_lines(planes, is_row);
        offset + i128::from(if is_last { lines.ilog2() } else { lines.trailing_zeros() })
    }

    /// From afar, the samples are the populations of nodes, and no cells are unpacked.
    pub fn picture(&mut self, viewport: Viewport) -> Picture {
        if viewport.level < leaf::LEVEL {
            return self.pattern_around(viewport.area).picture(viewport);
        }
        self.trim_populations();
        let mut tally = Tally::new(viewport.raster(self.root.square().corner));
        let (area, mut pending) = (tally.raster.area(), vec![self.root.square()]);
        while let Some(square) = pending.pop() {
            if square.level <= viewport.level {
                tally.add_square(square.corner, self.population_of(square.id));
            } else if square.part_in(area).is_some() {
                pending.extend(self.quadrants(square).into_iter().filter(|quadrant| quadrant.id != Id::EMPTY));
            }
        }
        tally.finish()
    }
}
