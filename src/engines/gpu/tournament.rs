//! Decides which kernel to time next, for how long, and which has won. It has no clock: timings go in.
//!
//! A card's speed drifts with its temperature and its other work, so no timing is compared with an old one. Each
//! challenger is timed in a bout, straight after the champion.

use serde::{Deserialize, Serialize};

use crate::base::sort_by_key;
use crate::engines::Seconds;

/// A challenger has to take less than this share of the champion's time, in two bouts running.
const MARGIN_OF_VICTORY: f64 = 0.97;

/// Another kernel is tried at the champion's number of lanes, and at those on either side.
const LANES_TRIED: usize = 3;

/// A run has stepped for this long before anything is timed.
const SHORTEST_TUNED_RUN: Seconds = 0.5;

/// A run steps this many times as long as tuning holds it up, and as the compiler works beside it.
const STEPPING_PER_TIMING: f64 = 8.0;
const STEPPING_PER_COMPILING: f64 = 4.0;

/// A timing takes this long, or several round trips, so that their scatter does not decide it.
const SHORTEST_TIMING: Seconds = 0.004;
const ROUND_TRIPS_IN_A_TIMING: f64 = 8.0;

/// A longer one would show as a pause in a window.
const LONGEST_TIMING: Seconds = 0.05;

const MAX_DISPATCHES: u32 = 2048;

/// A kernel, by its place among the candidates, with the invocations at once that its strips are cut for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Entrant {
    pub kernel: usize,
    pub lanes: u32,
}

/// All that a later run needs to go on with a tournament.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Standings {
    pub champion: Entrant,
    beaten: Vec<Entrant>,
}

pub(super) struct Tournament {
    /// The candidates that have not been refused.
    kernels: Vec<usize>,
    lanes: Vec<u32>,
    standings: Standings,
    /// It has beaten the champion once.
    leading: Option<Entrant>,
}

impl Tournament {
    pub fn new(kernels: usize, lanes: Vec<u32>, champion: Entrant) -> Self {
        Self {
            kernels: (0..kernels).collect(),
            lanes,
            standings: Standings { champion, beaten: Vec::new() },
            leading: None,
        }
    }

    /// Goes on from an earlier run, unless its champion is no entrant of this one.
    pub fn resume(&mut self, standings: Standings) {
        if self.kernels.contains(&standings.champion.kernel) && self.lanes.contains(&standings.champion.lanes) {
            self.standings = standings;
        }
    }

    pub fn standings(&self) -> &Standings {
        &self.standings
    }

    /// `None` if every kernel has been refused.
    pub fn champion(&self) -> Option<Entrant> {
        Some(self.standings.champion).filter(|champion| self.kernels.contains(&champion.kernel))
    }

    /// The champion's own kernel at other numbers of lanes comes first, because it needs no compiling.
    pub fn challenger(&self) -> Option<Entrant> {
        let (champion, beaten) = (self.champion()?, &self.standings.beaten);
        let mut lanes = self.lanes.clone();
        sort_by_key(&mut lanes, |lanes| lanes.ilog2().abs_diff(champion.lanes.ilog2()));
        let losses = |kernel: usize| beaten.iter().filter(|entrant| entrant.kernel == kernel).count();
        let others = self.kernels.iter().copied().filter(|&kernel| losses(kernel) < LANES_TRIED);
        let mut entrants = std::iter::once(champion.kernel)
            .chain(others)
            .flat_map(|kernel| lanes.iter().map(move |&lanes| Entrant { kernel, lanes }));
        entrants.find(|entrant| *entrant != champion && !beaten.contains(entrant))
    }

    /// Takes the result of a bout, as each side's time for a generation.
    pub fn record(&mut self, challenger: Entrant, champion_time: Seconds, challenger_time: Seconds) {
        let (has_won_before, standings) = (self.leading.take() == Some(challenger), &mut self.standings);
        match challenger_time < MARGIN_OF_VICTORY * champion_time {
            true if has_won_before => standings.beaten.push(std::mem::replace(&mut standings.champion, challenger)),
            true => self.leading = Some(challenger),
            false => standings.beaten.push(challenger),
        }
    }

    /// Takes out a kernel that cannot be used. If it was the champion, all that it beat has another chance.
    pub fn refuse(&mut self, kernel: usize) {
        self.kernels.retain(|&other| other != kernel);
        if let (None, Some(&kernel)) = (self.champion(), self.kernels.first()) {
            self.standings = Standings { champion: Entrant { kernel, ..self.standings.champion }, beaten: Vec::new() };
        }
    }
}

/// Whether a run that has spent its time so can afford more tuning.
pub(super) fn is_repaid(stepping: Seconds, timing: Seconds, compiling: Seconds) -> bool {
    stepping > SHORTEST_TUNED_RUN + STEPPING_PER_TIMING * timing + STEPPING_PER_COMPILING * compiling
}

/// Finds how many dispatches make a timing long enough to trust, without ever submitting many more than that.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Stopwatch {
    round_trip: Seconds,
    length: Seconds,
    pub dispatches: u32,
}

impl Stopwatch {
    /// `None` where work is reported too late to time it in a moment.
    pub fn new(round_trip: Seconds) -> Option<Self> {
        let length = SHORTEST_TIMING.max(ROUND_TRIPS_IN_A_TIMING * round_trip);
        (length <= LONGEST_TIMING).then_some(Self { round_trip, length, dispatches: 1 })
    }

    /// Takes the time that the dispatches took. Returns the time for one, or else asks for more of them.
    pub fn read(&mut self, elapsed: Seconds) -> Option<Seconds> {
        if elapsed >= self.length / 2.0 || self.dispatches == MAX_DISPATCHES {
            return Some((elapsed - self.round_trip).max(elapsed / 2.0) / f64::from(self.dispatches));
        }
        self.dispatches = ((f64::from(self.dispatches) * self.length / elapsed) as u32).min(MAX_DISPATCHES);
        None
    }
}

#[cfg(test)]
mod tests {
    use super::super::kernel::LANE_SWEEP;
    use super::*;

    const FIRST: Entrant = Entrant { kernel: 0, lanes: 1 << 15 };
    const BEST: Entrant = Entrant { kernel: 7, lanes: 1 << 12 };

    /// A small card: each doubling of lanes away from the best costs a tenth, and each kernel has its own speed.
    fn true_time(Entrant { kernel, lanes }: Entrant) -> Seconds {
        let slowness = [1.3, 1.5, 1.2, 4.0, 1.25, 2.0, 50.0, 1.0, 1.1, 1.4][kernel];
        slowness * (1.0 + 0.1 * f64::from(lanes.ilog2().abs_diff(BEST.lanes.ilog2())))
    }

    /// Holds up to `most` bouts, in which `distortion` multiplies the two times. Returns how many there were.
    fn play(tournament: &mut Tournament, most: usize, distortion: impl Fn(usize) -> [f64; 2]) -> usize {
        for bout in 0..most {
            let Some(challenger) = tournament.challenger() else { return bout };
            let [first, second] = distortion(bout);
            tournament.record(
                challenger,
                first * true_time(tournament.standings.champion),
                second * true_time(challenger),
            );
        }
        most
    }

    fn fresh() -> Tournament {
        Tournament::new(10, LANE_SWEEP.into(), FIRST)
    }

    #[test]
    fn the_fastest_wins_on_a_card_that_slows_as_it_warms_or_speeds_up_as_its_clocks_rise() {
        for drift in [1.0, 1.2, 0.8f64] {
            let mut tournament = fresh();
            assert!(play(&mut tournament, 100, |bout| [drift.powi(bout as i32); 2]) < 70);
            assert_eq!(tournament.champion(), Some(BEST));
        }
    }

    #[test]
    fn one_hiccup_does_not_unseat_a_champion() {
        let mut tournament = Tournament::new(10, LANE_SWEEP.into(), BEST);
        play(&mut tournament, 100, |bout| [if bout % 5 == 0 { 100.0 } else { 1.0 }, 1.0]);
        assert_eq!((tournament.champion(), tournament.challenger()), (Some(BEST), None));
    }

    #[test]
    fn short_runs_add_up_to_a_whole_tournament() {
        let mut standings = fresh().standings;
        for _ in 0..20 {
            let mut tournament = fresh();
            tournament.resume(standings);
            play(&mut tournament, 5, |_| [1.0; 2]);
            standings = tournament.standings;
        }
        assert_eq!(standings.champion, BEST);
    }

    #[test]
    fn a_refused_kernel_neither_wins_nor_stays_champion() {
        let mut tournament = fresh();
        [0, 7].into_iter().for_each(|kernel| tournament.refuse(kernel));
        assert_eq!(tournament.champion(), Some(Entrant { kernel: 1, ..FIRST }));
        play(&mut tournament, 100, |_| [1.0; 2]);
        assert_eq!(tournament.champion(), Some(Entrant { kernel: 8, ..BEST }));
        (0..10).for_each(|kernel| tournament.refuse(kernel));
        assert_eq!((tournament.champion(), tournament.challenger()), (None, None));
    }

    #[test]
    fn a_timing_leaves_out_the_round_trip_and_is_never_long() {
        for (round_trip, dispatch) in [(5e-5, 4e-6), (1e-3, 2e-5), (1e-3, 3e-3)] {
            let mut stopwatch = Stopwatch::new(round_trip).unwrap();
            let time = (0..6).find_map(|_| {
                let work = f64::from(stopwatch.dispatches) * dispatch;
                assert!(work <= 0.008);
                stopwatch.read(work + round_trip)
            });
            assert!((time.unwrap() / dispatch - 1.0).abs() < 1e-6);
        }
        assert_eq!(Stopwatch::new(0.1), None, "a coarse timer cannot time a moment");
    }

    #[test]
    fn after_a_cold_compile_of_a_second_only_a_run_of_several_seconds_tunes() {
        assert_eq!([0.4, 3.0, 6.0].map(|stepping| is_repaid(stepping, 0.01, 1.0)), [false, false, true]);
        assert_eq!([0.4, 3.0].map(|stepping| is_repaid(stepping, 0.01, 0.02)), [false, true]);
    }
}
