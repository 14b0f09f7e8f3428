//! The race, on scripted timings.

use EngineKind::{Cpu, Gpu, HashLife};

use super::race::TRIAL_SHARE;
use super::*;
use crate::engines::Seconds;

/// A dense 8192² torus, on a processor that does 1,000 generations of it a second.
const CELLS: u128 = 1 << 26;
const CPU_RATE: f64 = 1000.0;
const HAND_OVER: Seconds = 0.03;

struct Script {
    first: EngineKind,
    generations: u64,
    /// The GPU's rate as a multiple of the CPU's, in each of its slices.
    gpu_speed: fn(usize) -> f64,
    compiling: Seconds,
}

struct Outcome {
    time: Seconds,
    last: EngineKind,
    hand_overs: usize,
    compiles: usize,
}

impl Script {
    fn play(&self) -> Outcome {
        let mut race = Race::new([Gpu, Cpu].into_iter());
        race.set_footprint(Footprint { cells: CELLS, blocks: 600, threads: 2 });
        let mut outcome = Outcome { time: 0.0, last: self.first, hand_overs: 0, compiles: 0 };
        let (mut remaining, mut gpu_slices) = (self.generations, 0);
        while remaining > 0 {
            let running = outcome.last;
            if running == Gpu && !race.is_gpu_warm() {
                (outcome.time, outcome.compiles) = (outcome.time + self.compiling, outcome.compiles + 1);
            }
            gpu_slices += usize::from(running == Gpu);
            let rate = CPU_RATE * if running == Gpu { (self.gpu_speed)(gpu_slices) } else { 1.0 };
            let generations = ((race.time_left_in_slice(running) * rate).ceil() as u64).min(remaining);
            race.record(running, generations, generations as f64 / rate);
            (outcome.time, remaining) = (outcome.time + generations as f64 / rate, remaining - generations);
            let next = match race.end_slice(running, remaining) {
                _ if remaining == 0 => None,
                Decision::HandBack(leader) => Some(leader),
                Decision::Offers(offers) => {
                    let is_worth = |&offer: &Offer| race.repays_moving(offer, CELLS / 20) && race.could_win(offer);
                    offers.into_iter().find(is_worth).inspect(|&it| race.begin_trial(it, HAND_OVER)).map(|it| it.rival)
                }
            };
            if let Some(next) = next {
                outcome = Outcome {
                    time: outcome.time + HAND_OVER,
                    last: next,
                    hand_overs: outcome.hand_overs + 1,
                    ..outcome
                };
            }
        }
        outcome
    }
}

/// The time of a run that starts on the `cpu` engine, as a multiple of that of the better engine alone. HashLife
/// takes `hashlife_time` to get any number of generations from where it first had the cells.
fn loss_against_the_better(generations: u64, hashlife_time: impl Fn(f64) -> Seconds) -> f64 {
    let (mut race, mut running) = (Race::new([Cpu, HashLife].into_iter()), Cpu);
    let (mut remaining, mut hashed, mut time) = (generations, 0, 0.0);
    while remaining > 0 {
        let stepped = match running {
            HashLife => hashed.max(16),
            _ => (race.time_left_in_slice(running) * CPU_RATE).ceil() as u64,
        }
        .min(remaining);
        let took = match running {
            HashLife => hashlife_time((hashed + stepped) as f64) - hashlife_time(hashed as f64),
            _ => stepped as f64 / CPU_RATE,
        };
        race.record(running, stepped, took);
        hashed += if running == HashLife { stepped } else { 0 };
        (remaining, time) = (remaining - stepped, time + took);
        if race.time_left_in_slice(running) <= 0.0 {
            running = match race.end_slice(running, remaining) {
                Decision::HandBack(leader) => leader,
                Decision::Offers(offers) => {
                    offers.first().inspect(|&&it| race.begin_trial(it, 0.001)).map_or(running, |it| it.rival)
                }
            };
        }
    }
    time / hashlife_time(generations as f64).min(generations as f64 / CPU_RATE)
}

#[test]
fn hashlife_is_given_time_to_warm_up_but_not_much_if_it_never_does() {
    // It starts at a quarter of the other's rate, and ends at forty times.
    let warming = loss_against_the_better(400_000, |generations| generations.sqrt() / 63.0);
    assert!(warming < 1.15, "{warming}");
    for slowness in [0.5, 1.2, 1.5, 2.0, 4.0, 20.0] {
        let steady = loss_against_the_better(400_000, |generations| generations * slowness / CPU_RATE);
        assert!(steady < 1.3, "{slowness}: {steady}");
    }
}

#[test]
fn a_card_300_times_the_cpu_takes_over_at_once_and_for_good() {
    let outcome = Script { first: Cpu, generations: 6_000_000, gpu_speed: |_| 300.0, compiling: 0.3 }.play();
    assert_eq!((outcome.last, outcome.hand_overs), (Gpu, 1));
    assert!(outcome.time < 20.0 + 0.3 + 0.2, "{}", outcome.time);
}

#[test]
fn an_integrated_gpu_level_with_the_cpu_costs_little_and_is_not_swapped_back_and_forth() {
    let noisy = |slice: usize| [0.95, 1.05][slice % 2];
    for first in [Cpu, Gpu] {
        let outcome = Script { first, generations: 60_000, gpu_speed: noisy, compiling: 0.3 }.play();
        assert!(outcome.time < 60.0 * 1.04 && outcome.hand_overs <= 20, "{}, {}", outcome.time, outcome.hand_overs);
    }
}

#[test]
fn a_cold_compile_of_a_second_is_paid_once_and_does_not_lose_the_gpu_its_trial() {
    let outcome = Script { first: Cpu, generations: 30_000, gpu_speed: |_| 3.0, compiling: 1.0 }.play();
    assert_eq!((outcome.last, outcome.compiles), (Gpu, 1));
    assert!(outcome.time < 10.0 * 1.1 + 1.0, "{}", outcome.time);
}

#[test]
fn a_slow_gpu_loses_no_more_than_its_share_and_a_short_run_never_opens_one() {
    let slow = Script { first: Cpu, generations: 100_000, gpu_speed: |_| 0.2, compiling: 0.3 }.play();
    assert!(slow.time < 100.0 / (1.0 - 2.0 * TRIAL_SHARE), "{}", slow.time);
    assert_eq!(Script { first: Cpu, generations: 2000, gpu_speed: |_| 300.0, compiling: 0.3 }.play().compiles, 0);
}
