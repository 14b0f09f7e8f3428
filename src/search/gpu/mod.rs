//! A GPU's part of a search. Its shaders make soups, step them, find them settled and count their common objects.
//!
//! What they cannot count goes to the cores as *leftovers*: the pieces that are not in the table, and the whole of a soup
//! that has outgrown its arena or does not fall asleep.

mod recipe;
mod report;
pub(crate) mod shaders;
mod slots;
mod table;

use std::ops::Range;
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;
use report::Record;
use slots::Slots;
use table::Table;

use super::arena::{Arena, HALO};
use super::board::{Board, Effort};
use super::findings::{Findings, Lifespan};
use super::runner::{Engines, Runner};
use super::tally::Tally;
use crate::cancel::CancelToken;
use crate::engine::gpu::Kernel;
use crate::engine::{EngineError, EngineKind, Options};
use crate::gpu::GpuError;
use crate::platform::block_on;

/// The side of a slot's arena, in tiles.
const SIDE: usize = 24;

/// The table is learnt from a sixteenth of the soups, but from no more than these, or than this time allows.
const LESSON: u64 = 8192;
const LONGEST_LESSON: Duration = Duration::from_secs(2);

/// The kernels are checked on so many soups that the table was not learnt from.
const CHECKED: u64 = 128;

/// The cores take over the last soups, which would keep a GPU long and nearly idle, when one slot in so many has one.
const STRAGGLERS: u64 = 16;

/// Leftovers are handed over in batches of this size.
const BATCH: usize = 256;

pub(super) struct Card {
    slots: Slots,
    table: Table,
}

impl Card {
    /// Gets the GPU of `options` ready for so many `soups` of a search, and checks it against a core that has `core_options`.
    /// `None` if the engine is `auto` and the GPU is not worth using, or cannot make the soups.
    pub fn open(
        search: &Findings,
        soups: u64,
        options: &Options,
        core_options: &Options,
    ) -> Result<Option<Self>, EngineError> {
        Self::with_shaders(search, soups, options, core_options, |wgsl| wgsl)
    }

    /// Tests `edit` the shaders, to stand for a faulty driver.
    fn with_shaders(
        search: &Findings,
        soups: u64,
        options: &Options,
        core_options: &Options,
        edit: impl Fn(String) -> String,
    ) -> Result<Option<Self>, EngineError> {
        let is_named = options.engine == EngineKind::Gpu;
        let Some(recipe) = recipe::words(&search.series()) else {
            let reason = "the soups are too large for it, or their root is too long";
            return if is_named { Err(EngineError::Unsupported { engine: EngineKind::Gpu, reason }) } else { Ok(None) };
        };
        let gpu = block_on(options.open_gpu())?;
        if !is_named && !gpu.is_worth_using() {
            return Ok(None);
        }

        let mut engines = Engines::new(search.rule, core_options)?;
        let mut runner = Runner::new(search, core_options, &mut engines);
        let (began, mut found) = (Instant::now(), Vec::new());
        for soup in (0..(soups / 16).clamp(CHECKED, LESSON)).take_while(|_| began.elapsed() < LONGEST_LESSON) {
            if runner.run_in_the_arena(soup)?.is_some() {
                found.extend_from_slice(&runner.found);
            }
        }
        let table = Table::new(&runner.shapes, found, &mut Arena::new(search.rule, options.simd));
        let shaders = shaders::wgsl(search.rule, Kernel::gates_for(&gpu)).map(edit);
        let mut card = Self { slots: Slots::new(&gpu, shaders, &table, &recipe, soups, options)?, table };
        card.check(&mut runner, &options.observer.token)?;
        Ok(Some(card))
    }

    /// Some soups must leave the same objects as they do on a core.
    fn check(&mut self, runner: &mut Runner, token: &CancelToken) -> Result<(), EngineError> {
        let (mut soups, mut all) = (LESSON..LESSON + CHECKED, Vec::new());
        let next = |most: u64| {
            let taken = soups.start..soups.end.min(soups.start + most);
            soups.start = taken.end;
            Some(taken).filter(|taken| !taken.is_empty())
        };
        self.run(
            next,
            || token.is_cancelled(),
            |records, table| records.iter().try_for_each(|record| record.leftovers(table).map(|it| all.push(it))),
        )?;
        token.check()?;
        all.sort_by_key(|leftovers| leftovers.soup);
        let mut is_right = all.iter().map(|leftovers| leftovers.soup).eq(LESSON..LESSON + CHECKED);
        for leftovers in &all {
            let objects = |settled: Option<u64>, runner: &mut Runner| {
                runner.found.sort_unstable();
                settled.map(|_| runner.found.clone())
            };
            let expected = objects(runner.run_in_the_arena(leftovers.soup)?, runner);
            let found = objects(runner.finish_in_the_arena(leftovers)?, runner);
            // A core's arena may give up on a soup one way and not the other. The general analysis then has it from the start.
            is_right &= expected.zip(found).is_none_or(|(expected, found)| expected == found);
        }
        if is_right { Ok(()) } else { Err(wrong_result().into()) }
    }

    /// Runs soups from `board` until it has no more. After an error, those that it had begun are not counted.
    pub fn search(&mut self, board: &Board) -> Result<Effort, GpuError> {
        let (began, mut effort, mut tally, mut least_lifespan) =
            (ThreadTime::now(), Effort::default(), Tally::default(), 0);
        self.slots.waited = Duration::ZERO;
        let count = |records: &[Record], table: &Table| {
            let mut leftovers = Vec::new();
            for record in records {
                if record.is_complete() {
                    record.counts().for_each(|(object, count)| tally.add(object as u32, count, record.soup));
                    tally.add_bound(
                        Lifespan { generations: record.step * HALO as u64, soup: record.soup },
                        least_lifespan,
                    );
                    tally.add_done(record.soup);
                } else {
                    leftovers.push(record.leftovers(table)?);
                }
            }
            (effort.on_gpu, effort.left_over) =
                (effort.on_gpu + records.len() as u64, effort.left_over + leftovers.len() as u64);
            least_lifespan = board.add(&mut tally, &table.codes);
            board.note_begun(records.len() as u64);
            while !leftovers.is_empty() {
                board.hand_over(leftovers.split_off(leftovers.len().saturating_sub(BATCH)));
            }
            Some(())
        };
        self.run(|most| board.take_soups(most), || board.is_over(), count)?;
        Ok(Effort { for_gpu: began.elapsed().saturating_sub(self.slots.waited), ..effort })
    }

    /// Runs the soups that `next` gives, which is told how many at most, and shows `read` their records. That returns `None`
    /// if they make no sense.
    fn run(
        &mut self,
        mut next: impl FnMut(u64) -> Option<Range<u64>>,
        is_over: impl Fn() -> bool,
        mut read: impl FnMut(&[Record], &Table) -> Option<()>,
    ) -> Result<(), GpuError> {
        // A soup that is slow at every step still ends in fewer turns than this.
        const MOST_IDLE_TURNS: u32 = 1000;
        let (mut issued, mut reported, mut has_more, mut idle_turns) = (0, 0, true, 0);
        while !is_over() {
            while has_more && self.slots.room() > 0 {
                let soups = next(self.slots.room()).unwrap_or_default();
                (has_more, issued) = (!soups.is_empty(), issued + soups.end - soups.start);
                self.slots.issue(soups);
            }
            if reported == issued {
                break;
            }
            let evicts = !has_more && issued - reported <= issued.min(self.slots.count()) / STRAGGLERS;
            let count = self.slots.turn(evicts, |mut words| {
                let records: Vec<_> = std::iter::from_fn(|| Record::take(&mut words)).collect();
                (words.is_empty() && reported + records.len() as u64 <= issued).then_some(())?;
                read(&records, &self.table).map(|()| records.len() as u64)
            })?;
            idle_turns = if count == Some(0) { idle_turns + 1 } else { 0 };
            reported += count.filter(|_| idle_turns < MOST_IDLE_TURNS).ok_or_else(wrong_result)?;
        }
        Ok(())
    }
}

fn wrong_result() -> GpuError {
    GpuError::WrongResult("soup search".into())
}

#[cfg(test)]
mod tests;
