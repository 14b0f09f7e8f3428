//! HashLife (Gosper, 1984): the future of each distinct square is worked out once, and remembered.
//!
//! | File | Job |
//! |---|---|
//! | [`table`], [`future`] | What threads share without locks: finding a node, and claiming its future |
//! | [`node`], [`store`] | The nodes, their memory, and the collection of garbage |
//! | [`step`], [`squares`], [`leaf`] | The recursion, its look-ups, and its base case |
//! | [`small_squares`] | The base case under a large table |
//! | [`team`] | Its division among threads |
//! | [`streams`] | A short cut for gliders that pass each other |
//! | [`universe`] | The root: editing, copying, counting and drawing the cells |
//! | [`pace`] | The length of the steps |
//!
//! This file takes the steps, and decides what to do when the memory fills.

mod future;
mod leaf;
mod node;
mod pace;
mod sieve;
mod small_squares;
mod squares;
mod step;
mod store;
mod streams;
mod table;
mod team;
mod universe;

use std::sync::Arc;
// `table` and `future` take these from here, so that a test can give them a model checker's atomics instead.
use std::sync::atomic::AtomicU32;
use std::time::Duration;

use async_trait::async_trait;
use web_time::Instant;

use super::simd::SimdLevel;
use super::{Edit, Engine, EngineError, EngineKind, KernelId, Setting};
use crate::base::Watch;
use crate::base::platform::{prefetch_near, resize_table};
use crate::cells::rule::logic::Logic;
use crate::cells::{Extent, Pattern, Rect, Viewport};
use crate::device::Frame;
use pace::{Pace, Stride};
use step::Step;
use streams::Credits;
use table::Full;
use universe::{Root, Universe};

/// Garbage is left alone below this many bytes. Work that fills it quickly doubles it, up to the budget.
const FIRST_ALLOWANCE: u64 = 128 << 20;
const QUICKLY: Duration = Duration::from_secs(20);

/// Why a step was abandoned.
enum Stop {
    Asked,
    Full,
    OffThePlane,
}

impl From<Full> for Stop {
    fn from(_: Full) -> Self {
        Self::Full
    }
}

pub(super) struct HashLife {
    setting: Setting,
    logic: Arc<Logic>,
    simd: SimdLevel,
    universe: Universe,
    generation: u64,
    pace: Pace,
    credits: Credits,
    allowance: u64,
    allowance_since: Instant,
}

impl HashLife {
    pub fn new(setting: Setting, simd: SimdLevel) -> Self {
        Self {
            setting,
            logic: Logic::of(setting.rule),
            simd,
            universe: Universe::new(setting.rule.bit_planes(), setting.memory),
            generation: 0,
            pace: Pace::default(),
            credits: Credits::default(),
            allowance: FIRST_ALLOWANCE,
            allowance_since: Instant::now(),
        }
    }

    fn take_step(&mut self, Stride { generations, is_catching_up }: Stride, watch: &mut Watch) -> Result<(), Stop> {
        let universe = &mut self.universe;
        if universe.store.bytes() > universe.budget {
            return Err(Stop::Full);
        }
        // The future is the middle half, and the cells may spread by `generations` each way.
        let level = universe.root.level.max(generations.next_power_of_two().ilog2() + 1) + 2;
        let root = universe.grown(universe.root, level)?;
        let id = loop {
            universe.store.drop_claims();
            let (stream_bytes, Universe { store, scratch, helper_scratches, .. }) =
                (universe.room_for_streams(), &mut *universe);
            let step = Step {
                store,
                logic: &self.logic,
                simd: self.simd,
                is_rest_first: is_catching_up,
                credits: &self.credits,
                stream_bytes,
            };
            let mut report = || watch.report(self.generation);
            if let Ok(id) =
                step.take((store.quadrants(root.id), level), generations, scratch, helper_scratches, &mut report)
            {
                break id;
            }
            if watch.is_over() {
                return Err(Stop::Asked);
            }
            // All the futures that were found are remembered, so the next attempt soon gets as far.
            universe.make_room()?;
        };
        let root = universe.shrunk(Root { id, level: level - 1 })?;
        if root.level > 62 && universe.bounds_of(root).is_some_and(|bounds| !Rect::EVERYTHING.encloses(bounds)) {
            return Err(Stop::OffThePlane);
        }
        (universe.root, self.generation) = (root, self.generation + generations);
        Ok(())
    }

    fn tidy_between_steps(&mut self) {
        let ceiling = self.setting.memory / 3 * 2;
        if self.host_bytes() <= self.allowance.min(ceiling) {
            return;
        }
        if self.allowance >= ceiling || self.allowance_since.elapsed() > QUICKLY {
            self.universe.collect_garbage(true);
            if self.host_bytes() > ceiling / 2 {
                self.universe.collect_garbage(false);
            }
        }
        self.allowance = self.allowance.max(self.host_bytes() * 2);
        self.allowance_since = Instant::now();
    }

    fn out_of_memory(&mut self) -> EngineError {
        let (needed, limit) = (self.host_bytes().into(), self.setting.memory.into());
        self.universe.collect_garbage(false);
        EngineError::OutOfMemory { engine: EngineKind::HashLife, needed: u128::max(needed, limit + limit / 4), limit }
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
        (self.generation, self.pace) = (generation, Pace::default());
        self.universe.clear();
    }

    fn host_bytes(&self) -> u64 {
        self.universe.bytes()
    }

    fn set_memory(&mut self, bytes: u64) {
        (self.setting.memory, self.universe.budget) = (bytes, bytes);
    }

    async fn advance_to(&mut self, target: u64, watch: &mut Watch<'_>) -> Result<u128, EngineError> {
        while self.generation < target && watch.report(self.generation) {
            self.tidy_between_steps();
            let (stride, nodes_before) = (self.pace.stride(self.generation, target), self.universe.store.nodes());
            match self.take_step(stride, watch) {
                Ok(()) => {
                    let work = std::mem::take(&mut self.universe.scratch.work);
                    log::debug!("generation {}: {work}, in {} nodes", self.generation, self.universe.store.nodes());
                    self.pace.succeeded(stride, work, self.host_bytes() < self.setting.memory / 16);
                }
                Err(Stop::Asked) => break,
                Err(Stop::OffThePlane) if stride.generations == 1 => return Err(EngineError::EdgeOfPlane),
                Err(Stop::OffThePlane) => self.pace.failed(stride, false),
                Err(Stop::Full) => {
                    self.universe.collect_garbage(false);
                    let nodes = self.universe.store.nodes();
                    if stride.generations == 1 && nodes >= nodes_before {
                        return Err(self.out_of_memory());
                    }
                    // If the step began among much garbage, that may be all that was wrong.
                    self.pace.failed(stride, nodes >= nodes_before / 2);
                }
            }
        }
        Ok(0)
    }

    async fn apply(&mut self, edit: &Edit) -> Result<(), EngineError> {
        if let Edit::Soup(soup) = edit {
            self.setting.check_memory(self.kind(), soup.area().area() / 2)?;
        }
        let outcome = self.universe.apply(edit, self.setting.rule).or_else(|Full| {
            self.universe.collect_garbage(false);
            self.universe.apply(edit, self.setting.rule)
        });
        self.pace.lift_limit();
        outcome.map_err(|Full| self.out_of_memory())
    }

    async fn snapshot(&mut self, area: Rect) -> Result<Pattern, EngineError> {
        Ok(self.universe.pattern_around(area).within(area))
    }

    async fn extent(&mut self) -> Result<Extent, EngineError> {
        Ok(self.universe.extent())
    }

    async fn sample(&mut self, viewport: Viewport) -> Result<Frame, EngineError> {
        Ok(Frame::Host(self.universe.picture(viewport)))
    }
}

#[cfg(test)]
mod tests;
