//! Catagolue's names for objects, such as `xq4_153`: a kind, and the cells in extended Wechsler format.
//!
//! The cells go in strips five rows high, with a digit in base 32 for each column. `w`, `x` and `y`
//! shorten runs of empty columns, and `z` starts the next strip. Further planes follow after `_`.

use hashbrown::HashMap;

use super::ReadError;
use super::draft::Draft;
use super::text::Lines;
use crate::geometry::Point;
use crate::pattern::tile::ones;
use crate::pattern::{Cell, Pattern};
use crate::rule::State;

const STRIP_HEIGHT: i64 = 5;

/// Whether `text` has the form of an apgcode, such as `xq4_153`. A [`Document`](crate::Document) parses from one.
pub fn is_apgcode(text: &str) -> bool {
    let Some((kind, cells)) = text.split_once('_') else { return false };
    let number = ["xs", "xp", "xq"].iter().find_map(|prefix| super::text::after(kind, prefix));
    number.is_some_and(|number| number.parse::<u64>().is_ok())
        && !cells.is_empty()
        && cells.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

pub(super) fn read(mut draft: Draft, lines: &mut Lines) -> Result<Draft, ReadError> {
    let mut states = HashMap::<Point, State>::new();
    for (plane, cells) in lines.text().split('_').skip(1).enumerate() {
        let digit = 1u8.checked_shl(plane as u32).ok_or_else(|| lines.error("an apgcode has at most 8 planes"))?;
        let mut at = Point::ORIGIN;
        let mut symbols = cells.chars().filter_map(|symbol| symbol.to_digit(36));
        while let Some(symbol) = symbols.next() {
            at = match symbol {
                0..32 => {
                    ones(symbol.into()).for_each(|dy| *states.entry(at.offset(0, dy.into())).or_default() |= digit);
                    at.offset(1, 0)
                }
                32 | 33 => at.offset(i64::from(symbol) - 30, 0),
                34 => {
                    let more = symbols.next().ok_or_else(|| lines.error("the apgcode ends in the middle of a gap"))?;
                    at.offset(4 + i64::from(more), 0)
                }
                _ => Point::new(0, at.y + STRIP_HEIGHT),
            };
        }
    }
    states.into_iter().try_for_each(|(at, state)| draft.add(at, 1, state, lines).map(drop))?;
    draft.document.name.get_or_insert_with(|| lines.text().to_lowercase());
    Ok(draft)
}

/// The cells of an apgcode, in the orientation that they have.
pub(crate) fn wechsler(pattern: &Pattern) -> String {
    let Some(bounds) = pattern.bounds() else { return "0".into() };
    let cells: Vec<Cell> = pattern.cells().collect();
    let plane = |digit: u32| {
        let mut strips = vec![vec![0u32; bounds.width as usize]; bounds.height.div_ceil(STRIP_HEIGHT as u64) as usize];
        for Cell { at, state } in &cells {
            let (x, y) = (at.x - bounds.x, at.y - bounds.y);
            strips[(y / STRIP_HEIGHT) as usize][x as usize] |= u32::from(state >> digit & 1) << (y % STRIP_HEIGHT);
        }
        let text = strips.iter().map(|columns| strip(columns)).collect::<Vec<_>>().join("z");
        Some(text.trim_end_matches('z')).filter(|text| !text.is_empty()).unwrap_or("0").to_owned()
    };
    (0..=pattern.highest_state().ilog2()).map(plane).collect::<Vec<_>>().join("_")
}

fn strip(columns: &[u32]) -> String {
    let mut text = String::new();
    let mut gap = 0;
    for &column in columns {
        if column == 0 {
            gap += 1;
            continue;
        }
        while gap > 39 {
            text += "yz";
            gap -= 39;
        }
        match std::mem::take(&mut gap) {
            short @ 0..4 => text += ["", "0", "w", "x"][short as usize],
            long => text.extend(std::iter::once('y').chain(char::from_digit(long - 4, 36))),
        }
        text.extend(char::from_digit(column, 32));
    }
    text
}
