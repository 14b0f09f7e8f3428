//! What a survey of a field adds up.

use bytemuck::{Pod, Zeroable};

use crate::cells::{Extent, Point, Population, Rect};

/// As `survey.wgsl` declares them.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Totals {
    population: [u32; 2],
    above_state_one: [u32; 2],
    in_odd_states: [u32; 2],
    not_first: [u32; 2],
    last: [u32; 2],
    digest: [u32; 2],
}

fn joined([low, high]: [u32; 2]) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

impl Totals {
    /// The bounds count from `corner`.
    pub fn extent(self, corner: Point) -> Extent {
        let [total, higher, odd] = [self.population, self.above_state_one, self.in_odd_states].map(joined);
        let cell = |[x, y]: [u32; 2]| corner.offset(x.into(), y.into());
        let bounds = (total > 0).then(|| Rect::spanning(cell(self.not_first.map(|it| !it)), cell(self.last)));
        let population =
            Population { total: total.into(), in_state_one: (total - higher).into(), in_odd_states: odd.into() };
        Extent { population, bounds }
    }

    pub fn digest(self) -> u64 {
        joined(self.digest)
    }
}
