//! Decides how much work goes into a submission, and how much may be in flight. It has no clock: times go in.
//!
//! The card must have enough queued to last until the host hears that something has finished, and answers with more.
//! Against that, a long submission holds up a window's frames and a stop, and a very long one is killed by the driver.
//!
//! The card's speed is known only from when work is reported, which may be late. But all that was submitted since
//! some moment, and has been reported by now, was certainly done in between. So each such span gives a rate that
//! the card has at least, and a submission sized by it is never longer than was meant.

use std::collections::VecDeque;

use crate::engines::Seconds;

/// A submission takes about this long, so that a window on the same GPU gets its frames in between.
const USUAL_SUBMISSION: Seconds = 0.006;

/// No submission takes longer, even if every tile wakes. Windows resets a card after two seconds, and macOS sooner.
const LONGEST_SUBMISSION: Seconds = 0.25;

/// The host waits while this many submissions' worth is in flight: one running, one behind it, and most of a third.
const SUBMISSIONS_IN_FLIGHT: f64 = 2.5;

/// Before anything has been reported, there may be this much in flight, at the slowest rate that a card could have.
const FIRST_IN_FLIGHT: Seconds = 0.1;

/// A submission is at most this many times the largest before it, so that the card has work while it is recorded.
const GROWTH: f64 = 2.0;

/// However small they are.
const MAX_IN_FLIGHT: usize = 64;

/// The rate is taken over at most this many submissions' time, so that it follows a field that wakes or settles.
const SUBMISSIONS_REMEMBERED: f64 = 8.0;

/// A dispatch on fewer cells takes no less time, and neither does one of fewer generations, which waits on memory.
const MIN_CELLS: u128 = 1 << 20;
const MIN_DEPTH: u32 = 4;

/// Some dispatches, by the cell updates that would take as long.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Work {
    pub updates: f64,
    /// False if some of it may be skipped as asleep.
    pub is_dense: bool,
}

impl Work {
    pub const NONE: Self = Self { updates: 0.0, is_dense: true };

    pub fn stepping(cells: u128, depth: u32) -> Self {
        Self { updates: cells.max(MIN_CELLS) as f64 * f64::from(depth.max(MIN_DEPTH)), is_dense: true }
    }

    pub fn reading(cells: u128) -> Self {
        Self::stepping(cells, 1)
    }

    pub fn and(self, more: Self) -> Self {
        Self { updates: self.updates + more.updates, is_dense: self.is_dense && more.is_dense }
    }
}

#[derive(Clone, Copy)]
struct Submitted {
    work: Work,
    at: Seconds,
}

pub(super) struct Pacer {
    round_trip: Seconds,
    /// In updates a second.
    rate: f64,
    /// The same, while nothing slept.
    dense_rate: f64,
    largest_updates: f64,
    is_timed: bool,
    in_flight: VecDeque<Submitted>,
    /// The latest first, each with the time of its report.
    finished: VecDeque<(Submitted, Seconds)>,
}

impl Pacer {
    /// Until it has been timed, the card is taken to do `slowest_rate` updates a second.
    pub fn new(round_trip: Seconds, slowest_rate: f64) -> Self {
        let (in_flight, finished) = Default::default();
        let largest_updates = slowest_rate * USUAL_SUBMISSION;
        Self {
            round_trip,
            rate: slowest_rate,
            dense_rate: slowest_rate,
            largest_updates,
            is_timed: false,
            in_flight,
            finished,
        }
    }

    /// Where reports come on a timer, a submission lasts from one tick to the next.
    fn submission_time(&self) -> Seconds {
        self.round_trip.clamp(USUAL_SUBMISSION, LONGEST_SUBMISSION)
    }

    /// The updates to put in a submission.
    pub fn usual_updates(&self) -> f64 {
        (self.rate * self.submission_time()).min(GROWTH * self.largest_updates).min(self.max_updates())
    }

    /// The updates that a submission may be stretched to, to save another.
    pub fn max_updates(&self) -> f64 {
        self.dense_rate * LONGEST_SUBMISSION
    }

    /// Whether the work would all be in flight at once anyway, so that splitting it would gain a window nothing.
    pub fn would_queue_at_once(&self, work: Work) -> bool {
        work.updates <= SUBMISSIONS_IN_FLIGHT * self.usual_updates()
    }

    /// The updates that the card does while the host hears from it, and takes `answering` to give it more.
    pub fn updates_in_round_trip(&self, answering: Seconds) -> f64 {
        self.rate * (self.round_trip + answering)
    }

    /// Whether the host should wait before it submits more.
    pub fn is_full(&self) -> bool {
        let updates: f64 = self.in_flight.iter().map(|submitted| submitted.work.updates).sum();
        let time =
            (SUBMISSIONS_IN_FLIGHT * self.submission_time()).max(if self.is_timed { 0.0 } else { FIRST_IN_FLIGHT });
        let is_enough = updates >= self.rate * time;
        self.in_flight.len() >= if is_enough { 2 } else { MAX_IN_FLIGHT }
    }

    pub fn submit(&mut self, work: Work, at: Seconds) {
        self.largest_updates = self.largest_updates.max(work.updates);
        self.in_flight.push_back(Submitted { work, at });
    }

    /// The oldest submission has been reported. Unless the host `was_waiting`, that may have been long ago.
    pub fn finish(&mut self, now: Seconds, was_waiting: bool) {
        let Some(latest) = self.in_flight.pop_front().filter(|submitted| submitted.work.updates > 0.0) else { return };
        self.is_timed |= was_waiting;
        let earliest = now - SUBMISSIONS_REMEMBERED * self.submission_time();
        self.finished
            .truncate(self.finished.partition_point(|&(_, reported)| reported >= earliest).min(4 * MAX_IN_FLIGHT));
        self.finished.push_front((latest, now));
        let dense = self.finished.iter().take_while(|(submitted, _)| submitted.work.is_dense).count();
        for (rate, count) in [(&mut self.rate, self.finished.len()), (&mut self.dense_rate, dense)] {
            let best_rate = |allowance: Seconds| {
                let spans = self.finished.iter().take(count).scan(0.0, |updates, (submitted, _)| {
                    *updates += submitted.work.updates;
                    Some(*updates / (now - submitted.at - allowance).max(1e-6))
                });
                spans.reduce(f64::max)
            };
            // Small work is slow only for its round trip, and says nothing against the card.
            let is_slower = was_waiting && best_rate(2.0 * self.round_trip).is_some_and(|hopeful| hopeful < *rate);
            *rate = best_rate(0.0).filter(|&proved| is_slower || proved > *rate).unwrap_or(*rate);
        }
    }

    /// The cells have been edited, so what slept may not any more.
    pub fn expect_dense(&mut self) {
        self.rate = self.rate.min(self.dense_rate);
        self.finished.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SLOWEST: f64 = 1e11;

    /// A card on a scripted clock, and a host that gives it all that the pacer allows.
    struct Script {
        pacer: Pacer,
        /// From the end of some work to its report.
        report: fn(Seconds) -> Seconds,
        now: Seconds,
        ends: VecDeque<Seconds>,
        free_at: Seconds,
    }

    /// Over a stretch of a script.
    struct Outcome {
        busy: f64,
        longest: Seconds,
        last: Seconds,
    }

    impl Script {
        fn new(round_trip: Seconds, report: fn(Seconds) -> Seconds) -> Self {
            Self { pacer: Pacer::new(round_trip, SLOWEST), report, now: 0.0, ends: VecDeque::new(), free_at: 0.0 }
        }

        fn run(&mut self, length: Seconds, rate: f64, is_dense: bool) -> Outcome {
            let (start, mut worked, mut longest, mut last) = (self.free_at.max(self.now), 0.0, 0.0, 0.0);
            while self.free_at < start + length {
                while self.pacer.is_full() {
                    self.now = self.now.max((self.report)(self.ends.pop_front().unwrap()));
                    self.pacer.finish(self.now, true);
                }
                let updates = self.pacer.usual_updates();
                self.now += 1e-4;
                self.pacer.submit(Work { updates, is_dense }, self.now);
                last = updates / rate;
                (worked, longest, self.free_at) = (worked + last, last.max(longest), self.free_at.max(self.now) + last);
                self.ends.push_back(self.free_at);
            }
            Outcome { busy: worked / (self.free_at - start), longest, last }
        }
    }

    #[test]
    fn any_card_is_busy_within_milliseconds_and_never_given_too_much() {
        for rate in [1e11, 3e12, 1e14] {
            let mut script = Script::new(1e-3, |end| end + 1e-3);
            assert!(script.run(0.01, rate, true).longest <= USUAL_SUBMISSION * 1.001);
            let Outcome { busy, longest, last } = script.run(0.3, rate, true);
            assert!(busy > 0.99 && longest <= USUAL_SUBMISSION * 1.001 && last > 0.003, "{rate}: {busy}, {last}");
        }
    }

    #[test]
    fn a_coarse_timer_gets_long_submissions() {
        let mut script = Script::new(0.1, |end| (end / 0.1).ceil() * 0.1);
        script.run(0.6, 1e13, true);
        let Outcome { busy, longest, last } = script.run(5.0, 1e13, true);
        assert!(busy > 0.99 && longest <= 0.1001 && last > 0.05, "{busy}, {longest}, {last}");
    }

    #[test]
    fn a_second_spent_compiling_does_not_shrink_submissions() {
        let mut script = Script::new(5e-5, |end| end + 5e-5);
        script.run(0.1, 1e13, true);
        let before = script.pacer.usual_updates();
        script.now += 1.0;
        script.ends.drain(..).for_each(|_| script.pacer.finish(script.now, false));
        assert_eq!(script.pacer.usual_updates(), before);
        assert!(script.run(0.02, 1e13, true).busy > 0.99);
    }

    #[test]
    fn a_card_slower_than_any_expected_soon_gets_less() {
        let mut script = Script::new(5e-5, |end| end + 5e-5);
        assert!(script.run(3.0, SLOWEST / 20.0, true).longest <= LONGEST_SUBMISSION);
        assert!(script.run(0.5, SLOWEST / 20.0, true).longest <= USUAL_SUBMISSION * 1.001);
    }

    #[test]
    fn a_sleeping_field_that_wakes_all_at_once_stays_under_the_limit() {
        let mut script = Script::new(5e-5, |end| end + 5e-5);
        script.run(0.05, 1e12, true);
        assert!(script.run(1.0, 1e15, false).busy > 0.99);
        assert!(script.run(20.0, 1e12, false).longest <= LONGEST_SUBMISSION * 1.001);
        assert!(script.run(0.1, 1e12, false).longest <= USUAL_SUBMISSION * 1.001);
    }
}
