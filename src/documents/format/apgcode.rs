//! Catagolue's names for objects, such as `xq4_153`: a kind, and the cells in extended Wechsler format.
//!
//! The cells go in strips five rows high, with a digit in base 32 for each column. `w`, `x` and `y`
//! shorten runs of empty columns, and `z` starts the next strip. With more than two states, each cell has a number, and
//! each binary digit of the numbers is a *layer*. The layers follow one another, from the lowest, after `_`.

use hashbrown::HashMap;

use crate::cells::pattern::tile::ones;
use crate::cells::{Cell, Pattern, Point, Rule, State};

const STRIP_HEIGHT: i64 = 5;

/// A Generations rule of 256 states has numbers up to 1014.
const MAX_LAYERS: usize = 10;

/// A cell's number is its state, except for the dying states of a Generations rule. Those count down in fours from the
/// first to the last, which is 2.
fn number_of(state: State, rule: Rule) -> u16 {
    match state {
        2.. if rule.has_dying_states() => 4 * u16::from(rule.last_state() - state) + 2,
        _ => state.into(),
    }
}

/// The cells of a code as it spells them. What the numbers stand for depends on the rule, which a code does not name.
pub(super) struct Numbers(HashMap<Point, u16>);

impl Numbers {
    /// The cells under `rule`, unless there is a number that none of its states has.
    pub fn cells_under(&self, rule: Rule) -> Option<Pattern> {
        let states: HashMap<u16, State> =
            (1..=rule.last_state()).map(|state| (number_of(state, rule), state)).collect();
        self.0.iter().map(|(&at, number)| Some(Cell { at, state: *states.get(number)? })).collect()
    }

    /// The cells, with each number as a state.
    pub fn as_states(&self) -> Pattern {
        self.0.iter().map(|(&at, &number)| Cell { at, state: number.try_into().unwrap_or(State::MAX) }).collect()
    }

    pub fn parse(code: &str) -> Result<Self, &'static str> {
        let mut numbers = HashMap::new();
        for (layer, cells) in code.split('_').skip(1).enumerate() {
            if layer == MAX_LAYERS {
                return Err("an apgcode has at most 10 layers");
            }
            let mut at = Point::ORIGIN;
            let mut symbols = cells.chars().filter_map(|symbol| symbol.to_digit(36));
            while let Some(symbol) = symbols.next() {
                at = match symbol {
                    0..32 => {
                        ones(symbol.into())
                            .for_each(|y| *numbers.entry(at.offset(0, y.into())).or_default() |= 1 << layer);
                        at.offset(1, 0)
                    }
                    32 | 33 => at.offset(i64::from(symbol) - 30, 0),
                    34 => at.offset(4 + i64::from(symbols.next().ok_or("the apgcode ends in the middle of a gap")?), 0),
                    _ => Point::new(0, at.y + STRIP_HEIGHT),
                };
            }
        }
        Ok(Self(numbers))
    }
}

/// Whether `text` has the form of an apgcode, such as `xq4_153`. A [`Document`](crate::Document) parses from one.
pub fn is_apgcode(text: &str) -> bool {
    let Some((kind, cells)) = text.split_once('_') else { return false };
    let number = ["xs", "xp", "xq"].iter().find_map(|prefix| super::text::after(kind, prefix));
    number.is_some_and(|number| number.parse::<u64>().is_ok())
        && !cells.is_empty()
        && cells.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// The cells of a code in a search result before version 3, where every number is a state.
pub(crate) fn cells_with_states_as_numbers(code: &str) -> Option<Pattern> {
    Some(Numbers::parse(code).ok().filter(|_| is_apgcode(code))?.as_states())
}

/// The cells of an apgcode, in the orientation that they have, after so many empty columns.
pub(crate) fn wechsler(pattern: &Pattern, rule: Rule, indent: usize) -> String {
    let Some(bounds) = pattern.bounds() else { return "0".into() };
    let cells = Vec::from_iter(pattern.cells().map(|Cell { at, state }| (at, number_of(state, rule))));
    let layer = |digit: u32| {
        let columns = vec![0u32; indent + bounds.width as usize];
        let mut strips = vec![columns; bounds.height.div_ceil(STRIP_HEIGHT as u64) as usize];
        for (at, number) in &cells {
            let (x, y) = (indent + (at.x - bounds.x) as usize, at.y - bounds.y);
            strips[(y / STRIP_HEIGHT) as usize][x] |= u32::from(number >> digit & 1) << (y % STRIP_HEIGHT);
        }
        let text = strips.iter().map(|columns| strip(columns)).collect::<Vec<_>>().join("z");
        Some(text.trim_end_matches('z')).filter(|text| !text.is_empty()).unwrap_or("0").to_owned()
    };
    let digits = cells.iter().fold(1, |digits, (_, number)| digits | number);
    (0..=digits.ilog2()).map(layer).collect::<Vec<_>>().join("_")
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
