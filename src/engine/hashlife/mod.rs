//! HashLife (Gosper, 1984): the future of each distinct square is worked out once, and remembered.

mod leaf;
mod store;

use std::time::Duration;

use async_trait::async_trait;
use hashbrown::HashMap;
use web_time::Instant;

use super::simd::SimdLevel;
use super::{Edit, Engine, EngineError, EngineKind, KernelId, LATTICE_ORIGIN, Setting, Watch};
use crate::geometry::Rect;
use crate::pattern::Pattern;
use crate::pattern::tile::Tile;
use crate::pattern::tree::{self, Corner, Identity, Quadrants, Tree};
use crate::rule::logic::Logic;
use leaf::{LEAF_WORDS, LeafBuffer};
use store::{Id, Store};

/// A root's quadrants are at least whole tiles.
const LEAST_LEVEL: u32 = Tile::LEVEL + 1;

/// The first step is 2^this generations, which a pair of leaves takes at once.
const FIRST_PACE: u32 = 4;

/// Garbage is left alone below this many bytes. Work that fills it quickly doubles it, up to the budget.
const FIRST_ALLOWANCE: u64 = 128 << 20;
const QUICKLY: Duration = Duration::from_secs(20);

/// Exported nodes are kept for the next snapshot, up to this many and a sixteenth of the memory.
const MOST_EXPORTED: u64 = 1 << 16;

/// A square centred on [`LATTICE_ORIGIN`].
#[derive(Clone, Copy)]
struct Root {
    id: Id,
    level: u32,
}

impl Root {
    const EMPTY: Self = Self { id: Id::EMPTY, level: LEAST_LEVEL };

    fn corner(level: u32) -> Corner {
        Corner::from(LATTICE_ORIGIN) + Corner { x: -1 << (level - 1), y: -1 << (level - 1) }
    }
}

/// Why a step was abandoned.
enum Stop {
    Asked,
    Full,
    OffThePlane,
}

pub(super) struct HashLife {
    setting: Setting,
    logic: Logic,
    simd: SimdLevel,
    store: Store,
    root: Root,
    generation: u64,
    /// Steps are at most 2^this generations. It grows with each, so that there is progress to show and to keep.
    pace: u32,
    /// A pace at which the memory ran out.
    pace_limit: u32,
    allowance: u64,
    allowance_since: Instant,
    /// Nodes as a pattern has them. Successive frames share most of theirs.
    exported: HashMap<Id, Tree>,
    scratch: LeafBuffer,
    work_done: u32,
}

impl HashLife {
    pub fn new(mut setting: Setting, simd: SimdLevel) -> Self {
        setting.memory = setting.memory.min(Store::MOST_BYTES);
        Self {
            setting,
            logic: Logic::new(setting.rule),
            simd,
            store: Store::new(setting.rule.planes()),
            root: Root::EMPTY,
            generation: 0,
            pace: FIRST_PACE,
            pace_limit: u32::MAX,
            allowance: FIRST_ALLOWANCE,
            allowance_since: Instant::now(),
            exported: HashMap::new(),
            scratch: [0; _],
            work_done: 0,
        }
    }

    /// The middle of a square, half as wide, 2^`step` generations on or as far as the square can tell.
    #[inline(always)]
    fn future(&mut self, id: Id, level: u32, step: u32, watch: &mut Watch) -> Result<Id, Stop> {
        let step = step.min(level - 2);
        self.store.future(id, step).map_or_else(|| self.work_out(id, level, step, watch), Ok)
    }

    fn work_out(&mut self, id: Id, level: u32, step: u32, watch: &mut Watch) -> Result<Id, Stop> {
        self.work_done = self.work_done.wrapping_add(1);
        if self.work_done.is_multiple_of(1024) && watch(self.generation).is_break() {
            return Err(Stop::Asked);
        }
        if self.store.bytes() > self.setting.memory {
            return Err(Stop::Full);
        }
        let corners = self.store.quadrants(id);
        let future = if level == leaf::LEVEL + 1 {
            let result = &mut self.scratch[..self.logic.planes * LEAF_WORDS];
            let leaves = corners.map(|leaf| self.store.words(leaf));
            self.simd.run(leaf::LeafStep { logic: &self.logic, leaves, generations: 1 << step, result });
            self.store.leaf(result)
        } else {
            // Nine overlapping squares go half of the way, or stand still; four made from those go the rest.
            let store = &self.store;
            let [nw, ne, sw, se] = [
                store.quadrants(corners[0]),
                store.quadrants(corners[1]),
                store.quadrants(corners[2]),
                store.quadrants(corners[3]),
            ];
            let (north, south) = ([nw[1], ne[0], nw[3], ne[2]], [sw[1], se[0], sw[3], se[2]]);
            let (west, east) = ([nw[2], nw[3], sw[0], sw[1]], [ne[2], ne[3], se[0], se[1]]);
            let centre = [nw[3], ne[2], sw[1], se[0]];
            let mut nine = [Id::EMPTY; 9];
            if step == level - 2 {
                let [north, west, centre, east, south] = self.store.branches([north, west, centre, east, south]);
                nine = [corners[0], north, corners[1], west, centre, east, corners[2], south, corners[3]];
                for square in &mut nine {
                    *square = self.future(*square, level - 1, step, watch)?;
                }
            } else {
                for (middle, square) in nine.iter_mut().zip([nw, north, ne, west, centre, east, sw, south, se]) {
                    *middle = self.middle(square, level - 1);
                }
            }
            let square_at = |at: usize| [nine[at], nine[at + 1], nine[at + 3], nine[at + 4]];
            let mut four = self.store.branches([square_at(0), square_at(1), square_at(3), square_at(4)]);
            for square in &mut four {
                *square = self.future(*square, level - 1, step, watch)?;
            }
            self.store.branch(four)
        };
        self.store.remember(id, step, future);
        Ok(future)
    }

    /// The middle of the square of `level` that has these quadrants.
    fn middle(&mut self, quadrants: Quadrants<Id>, level: u32) -> Id {
        if level > leaf::LEVEL + 1 {
            return self.store.branch(std::array::from_fn(|q| self.store.quadrants(quadrants[q])[3 - q]));
        }
        let result = &mut self.scratch[..self.logic.planes * LEAF_WORDS];
        leaf::middle(quadrants.map(|leaf| self.store.words(leaf)), result);
        self.store.leaf(result)
    }

    fn grown(&mut self, Root { id, level }: Root) -> Root {
        let inner = self.store.quadrants(id);
        let outer = [0, 1, 2, 3]
            .map(|q| self.store.branch(std::array::from_fn(|at| if at == 3 - q { inner[q] } else { Id::EMPTY })));
        Root { id: self.store.branch(outer), level: level + 1 }
    }

    /// The smallest root with the same cells.
    fn shrunk(&mut self, mut root: Root) -> Root {
        while root.level > LEAST_LEVEL {
            let inner = Root { id: self.middle(self.store.quadrants(root.id), root.level), level: root.level - 1 };
            if self.grown(inner).id != root.id {
                break;
            }
            root = inner;
        }
        root
    }

    fn take_step(&mut self, step: u32, watch: &mut Watch) -> Result<(), Stop> {
        let mut root = self.root;
        // The result is the middle half, and the cells may spread 2^step each way.
        while root.level < self.root.level.max(step + 1) + 2 {
            root = self.grown(root);
        }
        let id = self.future(root.id, root.level, step, watch)?;
        let root = self.shrunk(Root { id, level: root.level - 1 });
        if root.level > 62 && self.pattern_of(root).bounds().is_some_and(|bounds| !Rect::EVERYTHING.encloses(bounds)) {
            return Err(Stop::OffThePlane);
        }
        (self.root, self.generation) = (root, self.generation + (1 << step));
        Ok(())
    }

    fn collect_garbage(&mut self, keep_futures: bool) {
        self.root.id = self.store.collect_garbage(self.root.id, keep_futures);
        self.exported.clear();
    }

    fn tidy_between_steps(&mut self) {
        let ceiling = self.setting.memory / 3 * 2;
        if self.store.bytes() <= self.allowance.min(ceiling) {
            return;
        }
        if self.allowance >= ceiling || self.allowance_since.elapsed() > QUICKLY {
            self.collect_garbage(true);
            if self.store.bytes() > ceiling / 2 {
                self.collect_garbage(false);
            }
        }
        self.allowance = self.allowance.max(self.store.bytes() * 2);
        self.allowance_since = Instant::now();
    }

    fn out_of_memory(&mut self) -> EngineError {
        let (needed, limit) = (self.store.bytes().into(), self.setting.memory.into());
        self.collect_garbage(false);
        EngineError::OutOfMemory { engine: EngineKind::HashLife, needed: u128::max(needed, limit + limit / 4), limit }
    }

    fn import(&mut self, tree: &Tree, done: &mut HashMap<Identity, Id>) -> Option<Id> {
        if tree.is_none() {
            return Some(Id::EMPTY);
        }
        if let Some(&id) = done.get(&Identity::of(tree)) {
            return Some(id);
        }
        let mut quadrants = [Id::EMPTY; 4];
        for (q, id) in quadrants.iter_mut().enumerate() {
            *id = match tree::tile(tree) {
                Some(tile) => {
                    let words = &mut self.scratch[..self.logic.planes * LEAF_WORDS];
                    leaf::from_tile(tile, q, words);
                    self.store.leaf(words)
                }
                None => self.import(tree::child(tree, q), done)?,
            };
        }
        let id = self.store.branch(quadrants);
        done.insert(Identity::of(tree), id);
        (self.store.bytes() <= self.setting.memory).then_some(id)
    }

    fn export(&mut self, id: Id, level: u32) -> Tree {
        if id == Id::EMPTY {
            return None;
        }
        if let Some(known) = self.exported.get(&id) {
            return known.clone();
        }
        let quadrants = self.store.quadrants(id);
        let tree = match level {
            Tile::LEVEL => tree::leaf(leaf::to_tile(quadrants.map(|leaf| self.store.words(leaf)))),
            _ => tree::branch(quadrants.map(|quadrant| self.export(quadrant, level - 1))),
        };
        self.exported.insert(id, tree.clone());
        tree
    }

    fn pattern_of(&mut self, Root { id, level }: Root) -> Pattern {
        let most = MOST_EXPORTED.min(self.setting.memory / 16 / Tile::bytes(self.logic.planes as u64));
        if self.exported.len() as u64 > most && !self.exported.contains_key(&id) {
            self.exported.clear();
        }
        Pattern::from_tree(self.export(id, level), level, Root::corner(level))
    }
}

#[async_trait(?Send)]
impl Engine for HashLife {
    fn kind(&self) -> EngineKind {
        EngineKind::HashLife
    }

    fn kernel(&self) -> KernelId {
        KernelId::Simd(self.simd)
    }

    fn generation(&self) -> u64 {
        self.generation
    }

    fn set_generation(&mut self, generation: u64) {
        self.generation = generation;
    }

    fn reset(&mut self, generation: u64) {
        (self.root, self.generation, self.pace) = (Root::EMPTY, generation, FIRST_PACE);
        self.exported = HashMap::new();
    }

    fn host_bytes(&self) -> u64 {
        self.store.bytes()
    }

    fn set_memory(&mut self, bytes: u64) {
        self.setting.memory = bytes.min(Store::MOST_BYTES);
    }

    async fn advance_to(&mut self, target: u64, watch: &mut Watch<'_>) -> Result<(), EngineError> {
        while self.generation < target && watch(self.generation).is_continue() {
            self.tidy_between_steps();
            let longest = (target - self.generation).ilog2();
            // On a long way, steps that start at multiples of their length meet the same squares again.
            let aligned = if longest > self.pace { self.generation.trailing_zeros() } else { longest };
            let step = self.pace.min(aligned);
            let bytes_before = self.store.bytes();
            match self.take_step(step, watch) {
                Ok(()) => self.pace = self.pace.max(step + 1).min(self.pace_limit),
                Err(Stop::Asked) => break,
                Err(Stop::OffThePlane) if step == 0 => return Err(EngineError::EdgeOfPlane),
                Err(Stop::OffThePlane) => self.pace = step - 1,
                Err(Stop::Full) => {
                    self.collect_garbage(false);
                    if self.store.bytes() >= bytes_before / 2 {
                        if step == 0 && self.store.bytes() >= bytes_before {
                            return Err(self.out_of_memory());
                        }
                        self.pace_limit = step.saturating_sub(1);
                    }
                    self.pace = step.saturating_sub(1);
                }
            }
        }
        Ok(())
    }

    async fn apply(&mut self, edit: &Edit) -> Result<(), EngineError> {
        if let Edit::Soup(soup) = edit {
            self.setting.check_memory(self.kind(), soup.area().area() / 2)?;
        }
        let pattern = edit.applied_to(&self.pattern_of(self.root), self.setting.rule);
        let encloses = |&level: &u32| {
            pattern.bounds().is_none_or(|all| Root::corner(level).square_within(level, all) == Some(all))
        };
        let level = (LEAST_LEVEL..64).find(encloses).unwrap_or(64);
        let tree = pattern.square(Root::corner(level), level);
        let id = self.import(&tree, &mut HashMap::new()).or_else(|| {
            self.collect_garbage(false);
            self.import(&tree, &mut HashMap::new())
        });
        self.root = Root { id: id.ok_or_else(|| self.out_of_memory())?, level };
        self.pace_limit = u32::MAX;
        Ok(())
    }

    async fn snapshot(&mut self, area: Rect) -> Result<Pattern, EngineError> {
        Ok(self.pattern_of(self.root).within(area))
    }
}
