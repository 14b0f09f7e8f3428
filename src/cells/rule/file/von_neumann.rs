//! John von Neumann's automaton of 29 states, Renato Nobili's of 32 with crossings, and Tim Hutton's with a
//! construction arm of a single wire. The states are numbered as in Golly's patterns:
//!
//! | States | Meaning |
//! |---|---|
//! | 0 | Ground |
//! | 1 to 8 | Sensitised: under construction, after the pulses that are the state's binary digits |
//! | 9 to 24 | Transmission, here *wires*: ordinary and then special, each at rest and then excited, four headings each |
//! | 25 to 28 | Confluent: at rest, excited next, excited now, and both |
//! | 29 to 31 | Confluent, with a pulse crossing it sideways, up or down, or both |

use super::tree::{Around, MIDDLE, Tree, TreeBuilder};
use crate::cells::rule::State;
use crate::cells::rule::appearance::{Appearance, Icons, is_in_arrow};

/// The middle, and then the neighbour in each heading: east, north, west and south.
const PLACES: [usize; 5] = [MIDDLE, 5, 1, 3, 7];
const CONFLUENT: State = 25;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Variant {
    Original,
    Nobili,
    Hutton,
}

#[derive(Clone, Copy)]
struct Wire {
    is_special: bool,
    is_excited: bool,
    /// Quarter turns anticlockwise from the east.
    heading: u8,
}

impl Wire {
    fn of(state: State) -> Option<Self> {
        let bits = state.checked_sub(9).filter(|&bits| bits < 16)?;
        Some(Self { is_special: bits & 8 != 0, is_excited: bits & 4 != 0, heading: bits % 4 })
    }

    fn with(self, is_special: bool, is_excited: bool) -> State {
        9 + 8 * u8::from(is_special) + 4 * u8::from(is_excited) + self.heading % 4
    }
}

/// Whether a confluent cell gives a pulse to a cell that has it on this `side`.
fn emits(state: State, side: u8) -> bool {
    matches!(state, 27 | 28 | 31) || state == 29 + side % 2
}

/// The neighbours' states, by heading.
#[derive(Clone, Copy)]
struct Sides([State; 4]);

impl Sides {
    /// The wires that point at the middle cell.
    fn inputs(self) -> impl Iterator<Item = Wire> {
        // Where Hutton's rule follows one of several, it is the first in this order.
        let from = move |side: u8| Wire::of(self.0[usize::from(side)]).filter(|wire| wire.heading == side ^ 2);
        [2, 3, 0, 1].into_iter().filter_map(from)
    }

    /// The sides that have any other wire.
    fn outputs(self) -> impl Iterator<Item = u8> {
        (0..4).filter(move |&side| Wire::of(self.0[usize::from(side)]).is_some_and(|wire| wire.heading != side ^ 2))
    }

    fn has_pulse(self, is_special: bool) -> bool {
        self.inputs().any(|wire| wire.is_excited && wire.is_special == is_special)
    }

    fn without(mut self, side: u8) -> Self {
        self.0[usize::from(side)] = 0;
        self
    }

    /// Whether `wire` gets a pulse from behind or beside, from one of its own kind or from a confluent cell.
    fn feeds(self, wire: Wire) -> bool {
        let others = self.without(wire.heading);
        others.has_pulse(wire.is_special) || (0..).zip(others.0).any(|(side, state)| emits(state, side))
    }

    /// A confluent cell is an AND gate for its ordinary inputs.
    fn all_inputs_fire(self) -> bool {
        self.has_pulse(false) && self.inputs().all(|wire| wire.is_special || wire.is_excited)
    }

    fn crossing(self) -> State {
        let fires = |axis| self.inputs().any(|wire| wire.is_excited && !wire.is_special && wire.heading % 2 == axis);
        [CONFLUENT, 29, 30, 31][usize::from(fires(0)) + 2 * usize::from(fires(1))]
    }
}

/// A confluent cell holds a pulse for two generations.
fn delayed(own: State, fires: bool) -> State {
    CONFLUENT + u8::from(fires) + 2 * u8::from(matches!(own, 26 | 28))
}

impl Variant {
    pub fn last_state(self) -> State {
        if self == Self::Original { 28 } else { 31 }
    }

    pub fn next(self, cells: &Around) -> State {
        let [own, sides @ ..] = PLACES.map(|place| cells[place]);
        let sides = Sides(sides);
        match Wire::of(own) {
            _ if own >= CONFLUENT && sides.has_pulse(true) => 0,
            _ if own >= CONFLUENT => self.confluent(own, sides),
            Some(wire) if self == Self::Hutton => hutton_wire(wire, sides),
            None if self == Self::Hutton => hutton_construction(own, sides),
            Some(wire) if sides.has_pulse(!wire.is_special) => 0,
            Some(wire) => wire.with(wire.is_special, sides.feeds(wire)),
            None => match 2 * own + u8::from(sides.inputs().any(|wire| wire.is_excited)) {
                code @ ..=8 => code,
                code => [11, 12, 17, 18, 19, 20, CONFLUENT, 9, 10][usize::from(code - 9)],
            },
        }
    }

    fn confluent(self, own: State, sides: Sides) -> State {
        let is_crossed = |axis: u8| {
            sides.inputs().any(|wire| !wire.is_special && wire.heading % 2 == axis)
                && sides.outputs().any(|side| side % 2 == axis)
        };
        let has_two_each_way = sides.inputs().count() == 2 && sides.outputs().count() == 2;
        let fires = sides.all_inputs_fire();
        match self {
            Self::Nobili if is_crossed(0) && is_crossed(1) => sides.crossing(),
            // With no way out, it remembers.
            Self::Nobili if own < 29 && !fires && sides.outputs().next().is_none() => own,
            Self::Hutton if own >= 29 || own == CONFLUENT && has_two_each_way => sides.crossing(),
            _ => delayed(own, fires),
        }
    }

    /// Most neighbours act like one of a few, so only those are asked about.
    pub fn to_tree(self) -> Tree {
        let mut builder = TreeBuilder::new(usize::from(self.last_state()) + 1, &PLACES);
        let root = self.node(&mut builder, [0; 9], 0);
        builder.finish(root)
    }

    fn node(self, builder: &mut TreeBuilder, mut cells: Around, known: u8) -> u32 {
        let Some(&place) = PLACES.get(usize::from(known)) else { return self.next(&cells).into() };
        let (side, ahead) = (known.wrapping_sub(1), Wire::of(cells[MIDDLE]).map(|wire| wire.heading));
        let acts_like = |state: State| match Wire::of(state) {
            _ if known == 0 || ahead == Some(side) => state,
            Some(wire) if wire.heading == side ^ 2 => state,
            Some(_) => 9 + side,
            None if emits(state, side) => 27,
            None => 0,
        };
        let mut done = [None; 32];
        let mut entry = |state: State| {
            cells[place] = acts_like(state);
            *done[usize::from(cells[place])].get_or_insert_with(|| self.node(builder, cells, known + 1))
        };
        let entries: Vec<u32> = (0..=self.last_state()).map(&mut entry).collect();
        builder.node(&entries).expect("the tree has a few hundred nodes")
    }

    pub fn appearance(self) -> Appearance {
        let name = |state: State| match Wire::of(state) {
            Some(Wire { is_special, is_excited, heading }) => format!(
                "{} {}{}",
                if is_special { "special" } else { "ordinary" },
                ["east", "north", "west", "south"][usize::from(heading)],
                if is_excited { ", excited" } else { "" }
            ),
            None if state == 0 => "ground".into(),
            None if state < CONFLUENT => format!("sensitised {state:b}"),
            None => {
                let pulses = ["", ", excited next", ", excited now", ", excited now and next"];
                let crossings = [", crossed sideways", ", crossed up or down", ", crossed both ways"];
                format!("confluent{}", [&pulses[..], &crossings].concat()[usize::from(state - CONFLUENT)])
            }
        };
        let is_inked = |state: State, x: f32, y: f32| match Wire::of(state) {
            Some(wire) => is_in_arrow(wire.heading, x, y),
            None if state < CONFLUENT => x.hypot(y) < 0.7,
            None => x.abs() + y.abs() < 0.95,
        };
        Appearance::of((0..=self.last_state()).map(name).zip(COLOURS), Icons::Drawn(is_inked))
    }
}

/// The customary ones.
const COLOURS: [u32; 32] = [
    0x0b0e14, 0xff0000, 0xff7d00, 0xff9619, 0xffaf32, 0xffc84b, 0xffe164, 0xfffa7d, 0xfbff00, 0x5959ff, 0x6a6aff,
    0x7a7aff, 0x8b8bff, 0x1bb01b, 0x24c824, 0x49ff49, 0x6aff6a, 0xeb2424, 0xff3838, 0xff4949, 0xff5959, 0xb938ff,
    0xbf49ff, 0xc559ff, 0xcb6aff, 0x00ff80, 0xff8040, 0xffff80, 0x21d7d7, 0x1bb0b0, 0x189c9c, 0x158989,
];

/// While the tip of an ordinary wire builds, it stays excited, as a special wire for a 0, so that the new cell can take
/// its heading from it. One more pulse when the cell is finished draws the tip back.
fn hutton_wire(wire: Wire, sides: Sides) -> State {
    let ahead = sides.0[usize::from(wire.heading)];
    let (is_struck, is_fed) = (sides.has_pulse(!wire.is_special), sides.feeds(wire));
    if wire.is_special {
        let is_tip = (1..=8).contains(&ahead) && sides.inputs().any(|input| !input.is_special);
        return match ahead {
            1..=4 if wire.is_excited && is_tip => wire.with(!is_struck, true),
            0 if wire.is_excited => wire.with(true, sides.has_pulse(true)),
            _ if is_struck => 0,
            _ if wire.is_excited && is_tip => wire.with(false, false),
            _ => wire.with(true, is_fed),
        };
    }
    match (ahead, wire.is_excited) {
        _ if is_struck => 0,
        (7, true) => is_fed.into(),
        (8 | 17..=20, _) | (4, true) | (5, false) if is_fed => 0,
        (0..=3, true) if !is_fed => wire.with(true, true),
        _ => wire.with(false, is_fed),
    }
}

/// A new wire is turned from the heading of the one that builds it.
fn hutton_construction(own: State, sides: Sides) -> State {
    let (builder, has_pulse) = (sides.inputs().find(|wire| wire.is_excited), sides.has_pulse(false));
    let turned = |wire: Wire, quarters: u8, is_special| {
        Wire { heading: wire.heading + quarters, ..wire }.with(is_special, false)
    };
    match (2 * own + u8::from(has_pulse), builder) {
        (0, Some(wire)) => turned(wire, 0, false),
        (code @ ..=8, _) => code,
        (15, _) => CONFLUENT,
        (9, Some(wire)) => turned(wire, 2, false),
        (10, Some(wire)) => turned(wire, 3, false),
        (11, Some(wire)) => wire.with(wire.is_special, false) + 8,
        (code @ 12..=14, Some(wire)) => turned(wire, code - 11, true),
        (code, Some(wire)) => turned(wire, code - 16, false),
        // No design leaves a cell without its builder. These are what Golly then gives.
        (10, None) => 7,
        (12, None) => 17,
        (14, None) => 15,
        (_, None) => 8,
    }
}
