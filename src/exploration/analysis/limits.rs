//! How far an analysis may go. Nothing here depends on a clock, so a verdict is the same on every machine.

/// A limit for [`identify`](crate::identify) and [`census`](crate::census) that suits nearly all soups and methuselahs.
pub const USUAL_GENERATIONS: u64 = 100_000;

/// What a run may take before it is given up as undecided.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub generations: u64,
    /// On the plane, a pattern that grows past this is given up.
    pub population: u128,
    /// The sum of the populations of all generations.
    pub work: u128,
    /// When to start looking without being prompted by a steady population.
    pub first_look: u64,
}

impl Limits {
    /// No limit but this one.
    pub const fn generations(generations: u64) -> Self {
        Self { generations, population: u128::MAX, work: u128::MAX, first_look: 0 }
    }

    pub fn for_world(population: u128, generations: u64) -> Self {
        Self { population: population.saturating_mul(4).max(1 << 22), ..Self::generations(generations) }
    }
}

/// What is left of the generations and the work that a run may take.
pub(super) struct Allowance {
    last_generation: u64,
    work: u128,
}

impl Allowance {
    pub fn new(limits: Limits, first_generation: u64) -> Self {
        Self { last_generation: first_generation.saturating_add(limits.generations), work: limits.work }
    }

    pub fn generations_after(&self, generation: u64) -> u64 {
        self.last_generation - generation
    }

    pub fn is_spent_at(&self, generation: u64) -> bool {
        generation == self.last_generation || self.work == 0
    }

    pub fn spend(&mut self, population: u128, generations: u64) {
        self.work = self.work.saturating_sub(population.saturating_mul(generations.into()));
    }
}
