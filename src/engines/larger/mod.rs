//! The `cpu` engine for Larger than Life: tiles of cells, stepped a generation at a time in areas on all cores.
//!
//! Cells spread by a whole range in each generation, so nothing is gained by taking several at once. The engine holds
//! two generations, and writes each new one over the older. Where a cell's neighbourhood is as it was two generations
//! ago, the older one is already right, so empty space, still lifes and oscillators of period 2 cost nothing.

mod areas;
mod region;

use std::sync::{Mutex, PoisonError};

use async_trait::async_trait;
use hashbrown::HashMap;
use rayon::prelude::*;

use super::simd::SimdLevel;
use super::{Edit, Engine, EngineError, EngineKind, KernelId, Options, Setting};
use crate::base::{CancelToken, Watch};
use crate::cells::pattern::tile::Tile;
use crate::cells::rule::larger::Larger;
use crate::cells::{Pattern, Point, Rect};
use region::{Ring, Stepped};

/// Less work than this, in cells times the cost of one, is not worth waking other threads for.
const PARALLEL_WORK: u128 = 1 << 21;

pub(super) struct LargerCpu {
    setting: Setting,
    rule: &'static Larger,
    simd: SimdLevel,
    generation: u64,
    /// By their top-left cells, counted from the origin of the engines' blocks, as all places here are.
    tiles: HashMap<Point, Tile>,
    /// The same for the generation before.
    earlier: HashMap<Point, Tile>,
    /// Covers every cell that differs from what it was two generations ago.
    changes: Vec<Rect>,
    /// Where an edit or a dropped step means that the older generation did not lead to the present one. These cells are
    /// among the changes after the next step too, even if that step leaves them as they were.
    disturbed: Vec<Rect>,
    /// The rings of sums that no thread is using. At a long range they take tens of megabytes each, and the allocator
    /// would hold on to many more if each region had a new one.
    rings: Mutex<Vec<Ring>>,
    is_dense: bool,
}

impl LargerCpu {
    pub fn new(setting: Setting, rule: &'static Larger, options: &Options) -> Self {
        let is_dense = options.is_dense && setting.topology.size().is_some();
        Self {
            setting,
            rule,
            simd: options.simd,
            generation: 0,
            tiles: HashMap::new(),
            earlier: HashMap::new(),
            changes: Vec::new(),
            disturbed: Vec::new(),
            rings: Mutex::default(),
            is_dense,
        }
    }

    fn local(&self, area: Rect) -> Rect {
        area.translated(-self.setting.origin().x, -self.setting.origin().y)
    }

    fn in_the_world(&self, area: Rect) -> Rect {
        area.translated(self.setting.origin().x, self.setting.origin().y)
    }

    /// Each tile is there in two generations.
    fn bytes_for(&self, tiles: u128) -> u128 {
        tiles.saturating_mul((2 * self.tile_bytes()).into())
    }

    fn tile_bytes(&self) -> u64 {
        Tile::bytes(self.setting.rule.bit_planes() as u64)
    }

    /// The areas that have every cell whose next state may differ from its state in the older generation.
    fn due(&self) -> Result<Vec<Rect>, EngineError> {
        let mut due = Vec::new();
        for reach in self.changes.iter().map(|&change| self.in_the_world(change).grown(self.rule.range())) {
            if !Rect::EVERYTHING.encloses(reach.grown(128)) {
                return Err(EngineError::EdgeOfPlane);
            }
            self.setting.topology.for_each_image(reach, |image| due.push(self.local(image.source)));
        }
        Ok(areas::covering(due.into_iter(), self.rule.sums().margin))
    }

    /// Steps one generation, and returns the cell updates. At a long range that takes seconds, so `token` can cancel
    /// it part of the way.
    fn step(&mut self, token: &CancelToken) -> Result<u128, EngineError> {
        if self.is_dense {
            self.changes = vec![self.local(self.setting.topology.area())];
        }
        let due = self.due()?;
        let cells: u128 = due.iter().map(|area| area.area()).sum();
        // Each thread has the sums of a region, which at a long range take more than all the cells do.
        let for_tiles = self.bytes_for((self.tiles.len() as u128).max(cells / 4096));
        let for_sums = due.iter().map(|&area| region::bytes_to_step(self.rule.sums(), area)).max().unwrap_or(1);
        self.setting.check_memory(EngineKind::Cpu, for_tiles + for_sums)?;
        let threads = (u128::from(self.setting.memory) - for_tiles) / for_sums;
        self.rings.get_mut().unwrap_or_else(PoisonError::into_inner).truncate(threads.min(1 << 16) as usize);
        let min_share = match threads < rayon::current_num_threads() as u128 {
            true => due.len().div_ceil(threads as usize),
            false => 1,
        };
        let mut stepped = Vec::from_iter(due.iter().map(|&area| Stepped::take(area, &mut self.earlier)));
        let step = |stepped: &mut Stepped| region::step(self, stepped, token);
        let outcome = match stepped.len() == 1 || cells * (self.rule.sums().cost() as u128) < PARALLEL_WORK {
            true => stepped.iter_mut().try_for_each(step),
            false => stepped.par_iter_mut().with_min_len(min_share).try_for_each(step),
        };
        for area in stepped {
            self.disturbed.extend(area.put_back(&mut self.earlier));
        }
        outcome?;
        self.changes = std::mem::take(&mut self.disturbed);
        std::mem::swap(&mut self.tiles, &mut self.earlier);
        self.generation += 1;
        Ok(cells.min(self.setting.topology.area().area()))
    }

    /// The corners of the tiles with cells that touch `area`.
    fn corners_in(&self, area: Rect) -> Vec<Point> {
        let places = area.in_blocks_of(Tile::SIZE);
        let is_in_area = |&corner: &Point| Rect::square(corner, 64).intersection(area).is_some();
        match places.area() < self.tiles.len() as u128 {
            true => places
                .points()
                .map(|at| Point::new(64 * at.x, 64 * at.y))
                .filter(|at| self.tiles.contains_key(at))
                .collect(),
            false => self.tiles.keys().copied().filter(is_in_area).collect(),
        }
    }

    /// All the cells of the tiles that touch an `area` of the world.
    fn pattern_around(&self, area: Rect) -> Pattern {
        let placed = |corner: Point| (Point::new(corner.x / 64, corner.y / 64), self.tiles[&corner].clone());
        Pattern::from_tiles(self.setting.origin(), self.corners_in(self.local(area)).into_iter().map(placed))
    }
}

#[async_trait(?Send)]
impl Engine for LargerCpu {
    fn kind(&self) -> EngineKind {
        EngineKind::Cpu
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
        (self.generation, self.tiles, self.changes) = (generation, HashMap::new(), Vec::new());
        (self.earlier, self.disturbed, self.rings) = Default::default();
    }

    fn host_bytes(&self) -> u64 {
        (self.tiles.len() + self.earlier.len()) as u64 * self.tile_bytes()
    }

    fn set_memory(&mut self, bytes: u64) {
        self.setting.memory = bytes;
    }

    async fn advance_to(&mut self, target: u64, watch: &mut Watch<'_>) -> Result<u128, EngineError> {
        let mut cell_updates = 0;
        while self.generation < target && watch.report(self.generation) {
            if self.changes.is_empty() && !self.is_dense {
                // The two generations take turns for ever.
                if (target - self.generation) % 2 == 1 {
                    std::mem::swap(&mut self.tiles, &mut self.earlier);
                }
                self.generation = target;
            } else {
                cell_updates += self.step(watch.token())?;
            }
        }
        Ok(cell_updates)
    }

    async fn apply(&mut self, edit: &Edit) -> Result<(), EngineError> {
        let Some(area) = edit.area() else { return Ok(()) };
        let old = self.corners_in(self.local(area));
        let added = match edit {
            Edit::Clear(_) => 0,
            Edit::Blend(pattern, _) => pattern.tile_count(),
            Edit::Soup(_) => area.in_blocks_of(Tile::SIZE).area(),
        };
        let tiles = (self.tiles.len() - old.len()) as u128 + added.max(old.len() as u128);
        self.setting.check_memory(EngineKind::Cpu, self.bytes_for(tiles))?;
        let origin = self.setting.origin();
        let new = edit.applied_to(&self.pattern_around(area), self.setting.rule).aligned_to(origin);
        let first_new = self.changes.len();
        for corner in old {
            self.tiles.remove(&corner);
            self.changes.push(Rect::square(corner, 64));
        }
        new.for_each_tile(Rect::EVERYTHING, |corner, tile| {
            let corner = corner.offset(-origin.x, -origin.y);
            self.tiles.insert(corner, tile.clone());
            self.changes.push(Rect::square(corner, 64));
        });
        self.disturbed.extend_from_slice(&self.changes[first_new..]);
        Ok(())
    }

    async fn snapshot(&mut self, area: Rect) -> Result<Pattern, EngineError> {
        Ok(self.pattern_around(area).within(area))
    }
}
