//! Seeded inputs and plain oracles that the unit tests share.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::geometry::Point;
use crate::pattern::{Cell, Pattern, Raster};
use crate::rule::{Rule, State};

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1970), failure_persistence: None, ..Config::default() }
}

/// Scattered cells, and a dense clump of them.
pub fn cells(last_state: State) -> impl Strategy<Value = Vec<Cell>> {
    let cell = move |reach: i64| {
        (-reach..reach, -reach..reach, 1..=last_state).prop_map(|(x, y, state)| Cell { at: Point::new(x, y), state })
    };
    prop::collection::vec(prop_oneof![cell(5), cell(150)], 0..120)
}

/// Random rules from each family in turn.
pub fn rules(seed: u64, count: usize) -> impl Iterator<Item = Rule> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..count).map(move |index| {
        let mut subset = |items: &[&str]| items.iter().filter(|_| random.u8(..5) < 2).copied().collect::<String>();
        let counts = ["0", "1", "2", "3", "4", "5", "6", "7", "8"];
        let letters = ["1e", "2a", "2k", "2in", "3-j", "4cz", "4w", "5-ay", "6e", "7c", "8"];
        let text = match index % 10 {
            0 | 1 => format!("B{}/S{}", subset(&counts[1..]), subset(&counts)),
            2 => format!("B0{}/S{}", subset(&counts[1..]), subset(&counts)),
            3 => format!("B{}/S{}", subset(&letters), subset(&letters)),
            4 => format!("B{}/S{}H", subset(&counts[..7]), subset(&counts[..7])),
            5 => format!("B{}/S{}V", subset(&counts[..5]), subset(&counts[..5])),
            6 => format!("{}/{}/{}", subset(&counts), subset(&counts[1..]), random.u16(3..9)),
            7 => format!("{}/2{}/{}", subset(&letters), subset(&letters), [3, 17, 256][random.usize(..3)]),
            8 => format!("MAP{}A", (0..85).map(|_| random.alphanumeric()).collect::<String>()),
            _ => "Immigration".into(),
        };
        text.parse().unwrap()
    })
}

/// The samples of a picture, counted one cell at a time.
pub fn samples_of(pattern: &Pattern, raster: Raster) -> Vec<u32> {
    let mut counts = vec![[0u64; 2]; raster.size.area() as usize];
    for Cell { at, state } in pattern.within(raster.area()).cells() {
        let (x, y) = ((at.x - raster.corner.x) >> raster.level, (at.y - raster.corner.y) >> raster.level);
        let count = &mut counts[(y * i64::from(raster.size.width) + x) as usize];
        if raster.level == 0 { count[0] = state.into() } else { count[usize::from(state > 1)] += 1 }
    }
    let share = |count: u64| (count * 4096).div_ceil(1 << (2 * raster.level)) as u32;
    counts.iter().map(|&[a, b]| if raster.level == 0 { a as u32 } else { share(a) | share(b) << 16 }).collect()
}
