//! The figures of many generations on the way through a run.
//!
//! A GPU counts its cells between two steps, and the totals come back later with the receipt for that work. So the
//! host goes on queueing steps, and hands over each row when it has come.

use std::collections::VecDeque;
use std::num::NonZeroU64;

use super::{Simulation, Statistics, Wait};
use crate::base::{Watch, block_on};
use crate::device::GpuError;
use crate::engines::{EngineError, LaterExtent};

/// The generations that are still to be reported, in order: first those that have been counted, then the rest.
struct Rows<I> {
    counted: VecDeque<(u64, LaterExtent)>,
    /// Those whose counts were lost with a GPU.
    again: VecDeque<u64>,
    rest: I,
}

impl<I: Iterator<Item = u64>> Rows<I> {
    fn next_to_count(&mut self) -> Option<u64> {
        if self.again.is_empty() {
            self.again.extend(self.rest.next());
        }
        self.again.front().copied()
    }
}

impl Simulation {
    /// Steps `generations`, and returns the figures at the start, after each `every` generations, and at the end.
    ///
    /// ```
    /// use gpulife::{LibraryPattern, Options, Simulation};
    ///
    /// let diehard = LibraryPattern::find("diehard").unwrap().document().world;
    /// let rows = Simulation::new(&diehard, &Options::default())?.time_series(130, 100.try_into()?)?;
    /// assert!(rows.iter().map(|row| row.generation).eq([0, 100, 130]));
    /// assert_eq!((rows[0].population, rows[2].population), (7, 0));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn time_series(&mut self, generations: u64, every: NonZeroU64) -> Result<Vec<Statistics>, EngineError> {
        let (start, end, mut rows) = (self.generation(), self.begin_step(generations)?, Vec::new());
        let before_the_end = (0..generations.div_ceil(every.get())).map(|row| start + row * every.get());
        self.advance_counting(generations, before_the_end.chain([end]), |row| rows.push(row), |_| true)?;
        Ok(rows)
    }

    /// Steps like [`Simulation::advance`], and gives `report` the figures of each generation in `at` that it
    /// reaches, in order. Those must rise, and start no earlier than the present one.
    ///
    /// `keep_going` is given the generation every few milliseconds. If it returns false, the run pauses at a whole
    /// generation. Unlike being cancelled, that is no error.
    ///
    /// A GPU keeps its cells and does not wait for the host, except under a History, Super or Investigator rule.
    pub fn advance_counting(
        &mut self,
        generations: u64,
        at: impl IntoIterator<Item = u64>,
        mut report: impl FnMut(Statistics),
        mut keep_going: impl FnMut(u64) -> bool,
    ) -> Result<(), EngineError> {
        let (start, end) = (self.generation(), self.begin_step(generations)?);
        let mut earliest = Some(start);
        let rising = at.into_iter().take_while(|&generation| generation <= end).filter(|&generation| {
            earliest
                .take_if(|earliest| *earliest <= generation)
                .inspect(|_| earliest = generation.checked_add(1))
                .is_some()
        });
        let mut rows = Rows { counted: VecDeque::new(), again: VecDeque::new(), rest: rising };
        let mut watch = self.options.watch();
        self.driver.end_of_run = end;
        let outcome = self.count_rows(end, &mut rows, &mut report, &mut watch.until(|reached| !keep_going(reached)));
        self.driver.end_of_run = 0;
        // The rows that came before a failure are still right.
        self.report_rows(&mut rows, &mut report);
        outcome.map_err(|error| self.in_whole_memory(error))?;
        if self.generation() < end { Ok(watch.check()?) } else { Ok(()) }
    }

    fn count_rows(
        &mut self,
        end: u64,
        rows: &mut Rows<impl Iterator<Item = u64>>,
        report: &mut impl FnMut(Statistics),
        watch: &mut Watch<'_>,
    ) -> Result<(), EngineError> {
        loop {
            self.report_rows(rows, report);
            let (now, due) = (self.generation(), rows.next_to_count());
            if due.is_some_and(|due| due < now) {
                return Err(GpuError::failed("it was lost with some rows of the time series").into());
            } else if due == Some(now) {
                match self.rule().annotation() {
                    Some(_) => report(self.statistics()?),
                    None => rows.counted.push_back((now, block_on(self.driver.extent_later())?)),
                }
                rows.again.pop_front();
                continue;
            }
            // After the loss of a GPU, `auto` goes back to an earlier generation. It must not pass the lost rows again.
            let mut slice = watch.until(|_| rows.counted.back().is_some_and(|(_, extent)| extent.is_lost()));
            if now < end && slice.report(now) {
                // Where no row is due, the engine is free to wait for its GPU and to skip laps.
                let (stop, wait) = due.map_or((end, Wait::UntilDone), |due| (due, Wait::UntilQueued));
                block_on(self.driver.advance_to(stop, wait, &mut slice))?;
                continue;
            }
            block_on(self.driver.advance_to(now, Wait::UntilDone, &mut slice))?;
            drop(slice);
            self.report_rows(rows, report);
            if rows.next_to_count() != Some(self.generation()) && (watch.is_over() || self.generation() == end) {
                return Ok(());
            }
        }
    }

    /// Reports the counts that have come, and notes those that never will.
    fn report_rows<I>(&self, rows: &mut Rows<I>, report: &mut impl FnMut(Statistics)) {
        while let Some((generation, later)) = rows.counted.front() {
            if let Some(extent) = later.get() {
                report(Statistics::of(*generation, extent, self.rule()));
                rows.counted.pop_front();
            } else if later.is_lost() {
                rows.counted.drain(..).rev().for_each(|(generation, _)| rows.again.push_front(generation));
            } else {
                break;
            }
        }
    }
}
