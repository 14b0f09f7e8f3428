//! History, Super and Investigator: further states around a two-state rule, as Golly defines them.

use std::sync::LazyLock;

use super::State;
use super::appearance::{Appearance, Icons};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Annotation {
    /// Odd states are alive. The others show where cells have been, or were marked, and state 6 kills its neighbours.
    History,
    /// The same, with more trails, live cells that leave none, and labels.
    Super,
    /// States above 1 are fixtures that kill, give birth, or stand in for live neighbours.
    Investigator,
}

/// The state of a History or Super rule that kills its neighbours.
pub(crate) const BOUNDARY: State = 6;

/// The state of an Investigator rule that does the same.
pub(super) const KILLER: State = 3;

impl Annotation {
    pub const ALL: [Self; 3] = [Self::History, Self::Super, Self::Investigator];

    pub fn suffix(self) -> &'static str {
        match self {
            Self::History => "History",
            Self::Super => "Super",
            Self::Investigator => "Investigator",
        }
    }

    pub fn last_state(self) -> State {
        match self {
            Self::History => 6,
            Self::Super => 25,
            Self::Investigator => 20,
        }
    }

    pub fn is_alive(self, state: State) -> bool {
        if self == Self::Investigator { state == 1 } else { state % 2 == 1 }
    }

    /// The colours are the customary ones.
    pub fn appearance(self) -> &'static Appearance {
        static ALL: LazyLock<[Appearance; 3]> = LazyLock::new(|| {
            [&HISTORY[..], &SUPER, &INVESTIGATOR].map(|states| Appearance::of(states.iter().copied(), Icons::None))
        });
        &ALL[self as usize]
    }
}

const HISTORY: [(&str, u32); 7] = [
    ("dead", 0x0b0e14),
    ("alive", 0x00ff00),
    ("envelope: was alive", 0x000080),
    ("marked, alive", 0xd8ffd8),
    ("marked, dead", 0xff0000),
    ("alive since the start", 0xffff00),
    ("boundary", 0x606060),
];

const SUPER: [(&str, u32); 26] = [
    ("dead", 0x0b0e14),
    ("alive, trail 1", 0x00ff00),
    ("trail 1", 0x0000a0),
    ("marked, alive", 0xffd8ff),
    ("marked, dead", 0xff0000),
    ("alive since the start", 0xffff00),
    ("boundary", 0x606060),
    ("ends a trail, alive", 0xff69b4),
    ("ends a trail, dead", 0x800080),
    ("alive, trail 2", 0x00bfff),
    ("trail 2", 0x004080),
    ("alive, trail 3", 0x40e0d0),
    ("trail 3", 0x008040),
    ("alive, no trail 1", 0xffffff),
    ("vanishing label", 0xff6347),
    ("alive, no trail 2", 0xfa8072),
    ("removable label", 0xdb7093),
    ("alive, no trail 3", 0xffa500),
    ("cycling label 1", 0xf5deb3),
    ("alive, no trail 4", 0x00ffff),
    ("cycling label 2", 0xc0c0c0),
    ("alive, no trail 5", 0xc0ff80),
    ("cycling label 3", 0xffb6c1),
    ("alive, no trail 6", 0x00ff7f),
    ("hidden label", 0x010101),
    ("alive, no trail 7", 0xff007f),
];

const INVESTIGATOR: [(&str, u32); 21] = [
    ("dead", 0x0b0e14),
    ("alive", 0x00ec5b),
    ("killer, on", 0x00c0fe),
    ("killer, off", 0xfe0000),
    ("always on", 0xfefefe),
    ("always off", 0x4b4b4b),
    ("blinking killer, on", 0xef29fe),
    ("blinking killer, off", 0x400080),
    ("egg, on", 0xfee600),
    ("egg, off", 0x968000),
    ("blinking, on", 0x82c800),
    ("blinking, off", 0x007828),
    ("blinking egg, on", 0xfe8c00),
    ("blinking egg, off", 0x8c4600),
    ("inverter", 0x0000fe),
    ("catalyst", 0xc0c0c0),
    ("killing catalyst", 0x808080),
    ("on for births", 0xfe708c),
    ("on for survival", 0xae00a8),
    ("blinking, on for births", 0x00987f),
    ("blinking, on for survival", 0x00493b),
];
