//! Brent's method (1980), which finds a cycle in a sequence while it remembers only one term.
//!
//! That term is the mark. Each new term is compared with it, and now and then the mark is moved up to the present. The
//! gaps between moves keep growing, so sooner or later a mark lies on the cycle and stays for a whole period of it.

pub(crate) struct Brent<T> {
    /// With its generation.
    mark: Option<(u64, T)>,
    first: u64,
    /// A mark stays for the generations since `first`, divided by this.
    divisor: u64,
    /// When the mark is next moved.
    due: u64,
}

impl<T> Brent<T> {
    /// Brent's own `divisor` is 1. A larger one notices a short cycle sooner after it has begun, and a long one later.
    pub fn new(first: u64, divisor: u64) -> Self {
        Self { mark: None, first, divisor, due: first }
    }

    /// Takes the mark if it `matches` the term at `generation`, and returns it with the generations between the two.
    pub fn take_repeat(&mut self, generation: u64, matches: impl FnOnce(&T) -> bool) -> Option<(u64, T)> {
        self.mark.take_if(|(_, term)| matches(term)).map(|(marked, term)| (generation - marked, term))
    }

    pub fn is_due(&self, generation: u64) -> bool {
        generation >= self.due
    }

    pub fn mark(&mut self, generation: u64, term: T) {
        self.mark = Some((generation, term));
        self.due = generation.saturating_add(generation.saturating_sub(self.first) / self.divisor);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_period_is_found_whatever_comes_before_the_cycle() {
        for (before, period, divisor) in [(0, 1, 1), (0, 97, 2), (500, 3, 2), (1000, 999, 1)] {
            let term = |nth: u64| if nth < before { nth } else { before + (nth - before) % period };
            let mut brent = Brent::new(7, divisor);
            let found = (0..5 * (before + period)).find_map(|nth| {
                let repeat = brent.take_repeat(7 + nth, |&marked| marked == term(nth));
                if brent.is_due(7 + nth) {
                    brent.mark(7 + nth, term(nth));
                }
                repeat
            });
            assert_eq!(found.map(|(gap, _)| gap), Some(period));
        }
    }
}
