//! How many generations an exchange has. Ranks can stop only between exchanges, so a slow one is made shorter.

use std::time::Duration;

const LONGEST_EXCHANGE: Duration = Duration::from_millis(1200);

/// Until an exchange has been timed, it may be that even one generation takes long.
pub(super) const FIRST_EXCHANGE: u64 = 1;

/// The generations for the next exchange, after one that could have had `planned` has stepped so many in `time`. It is a
/// power of two, and grows only with room to spare, because the `cpu` engine wakes all its cells when that changes.
pub(super) fn next_exchange(planned: u64, stepped: u64, time: Duration) -> u64 {
    let fitting = |share: f64| {
        let generations = share * stepped as f64 * LONGEST_EXCHANGE.div_duration_f64(time);
        1 << (generations as u64).clamp(1, 1 << 32).ilog2()
    };
    if time > LONGEST_EXCHANGE { fitting(1.0) } else { planned.max(fitting(0.7)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_exchange_is_cut_to_about_a_second_and_a_quick_one_is_not_cut() {
        let after =
            |planned, stepped, milliseconds| next_exchange(planned, stepped, Duration::from_millis(milliseconds));
        assert_eq!([after(64, 64, 18_000), after(4, 4, 1100), after(1, 1, 5000), after(1, 1, 100)], [4, 4, 1, 8]);
        // A row of a time series has ended this one early.
        assert_eq!(after(64, 1, 100), 64);
        assert!(after(1, 1, 0) >= 64);
    }
}
