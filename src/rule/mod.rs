//! Rules: what a cell becomes, given its neighbours.

mod hensel;
pub(crate) mod logic;
mod names;
mod notation;
mod table;

use std::fmt;
use std::str::FromStr;

#[cfg(feature = "gui")]
pub(crate) use names::NAMED_RULES;
pub use notation::WrittenRule;
pub(crate) use table::{Configuration, Table};

use crate::geometry::{Point, Symmetry};

/// The state of a cell: 0 is dead and 1 is alive. Rules with more states count on from there.
pub type State = u8;

/// A Life-like rule.
///
/// It parses from any usual spelling or a common name, and prints as Golly does.
///
/// ```
/// let highlife: gpulife::Rule = "23/36".parse()?;
/// assert_eq!(highlife.to_string(), "B36/S23");
/// assert_eq!(highlife, "HighLife".parse()?);
/// # Ok::<(), gpulife::RuleError>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Rule {
    table: Table,
    neighbourhood: Neighbourhood,
    states: States,
}

/// Which of the eight cells around a cell count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Neighbourhood {
    Moore,
    /// All but north-east and south-west.
    Hexagonal,
    /// North, east, south and west.
    VonNeumann,
}

/// What the states above 1 mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum States {
    Two,
    /// A cell that does not survive ages through states 2 to `last`, and neither counts nor is born meanwhile.
    Generations {
        last: State,
    },
    /// States 1 and 2 are both alive, and a newborn takes the state of most of its parents.
    Immigration,
}

/// Rules that step alike, and one of them.
#[cfg(not(target_arch = "wasm32"))]
pub(crate) struct Family {
    pub name: &'static str,
    pub example: &'static str,
}

/// Every family but Life's own. An adapter is checked, and timed, on each.
#[cfg(not(target_arch = "wasm32"))]
pub(crate) const FAMILIES: [Family; 7] = [
    Family { name: "Birth and survival", example: "B36/S23" },
    Family { name: "B0", example: "B03/S23" },
    Family { name: "Two colours", example: "Immigration" },
    Family { name: "Generations", example: "345/2/4" },
    Family { name: "von Neumann", example: "B13/S012V" },
    Family { name: "Hexagonal", example: "B2/S34H" },
    Family { name: "Isotropic", example: "B2-a/S12" },
];

/// Text that is not a rule we can run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot use the rule \"{}\": {problem}", .text.escape_debug())]
pub struct RuleError {
    text: String,
    problem: String,
}

impl Rule {
    /// Conway's Life, `B3/S23`.
    pub const LIFE: Self = Self { table: Table::LIFE, neighbourhood: Neighbourhood::Moore, states: States::Two };

    /// Life in two colours.
    pub const IMMIGRATION: Self = Self { states: States::Immigration, ..Self::LIFE };

    /// The highest state that a cell can have.
    pub fn last_state(self) -> State {
        match self.states {
            States::Two => 1,
            States::Generations { last } => last,
            States::Immigration => 2,
        }
    }

    /// The common name, if there is one.
    pub fn name(self) -> Option<&'static str> {
        names::name_of(self)
    }

    /// Whether a cell in `state` counts as a live neighbour.
    pub(crate) fn is_alive(self, state: State) -> bool {
        (1..=self.colours()).contains(&state)
    }

    /// How many states are alive. They are the first after 0, and a soup has all of them in equal shares.
    pub(crate) fn colours(self) -> State {
        match self.states {
            States::Two | States::Generations { .. } => 1,
            States::Immigration => 2,
        }
    }

    /// What a cell in `state` under the rule `old` becomes when its world changes to this rule. A live cell stays
    /// alive, in the first colour if its own is gone. Any other keeps its state if that is not alive here either.
    #[cfg(any(feature = "gui", test))]
    pub(crate) fn state_from(self, old: Self, state: State) -> State {
        match (old.is_alive(state), self.is_alive(state)) {
            (true, true) => state,
            (true, false) => 1,
            (false, false) if state <= self.last_state() => state,
            (false, _) => 0,
        }
    }

    /// The number of bits in a state.
    pub(crate) fn planes(self) -> usize {
        self.last_state().ilog2() as usize + 1
    }

    pub(crate) fn states(self) -> States {
        self.states
    }

    pub(crate) fn neighbourhood(self) -> Neighbourhood {
        self.neighbourhood
    }

    /// The table that takes `generation` to the next one.
    ///
    /// Under B0 all of empty space is born at once. As in Golly, such generations are shown
    /// inverted, so that the background is always dead and the table depends on the parity.
    pub(crate) fn table_at(self, generation: u64) -> Table {
        let table = self.table;
        match (table.get(Configuration::EMPTY), table.get(Configuration::FULL)) {
            (false, _) => table,
            (true, true) => Table::from_fn(|cells| !table.get(cells.inverted())),
            (true, false) if generation.is_multiple_of(2) => Table::from_fn(|cells| !table.get(cells)),
            (true, false) => Table::from_fn(|cells| table.get(cells.inverted())),
        }
    }

    /// The turns and reflections under which the rule stays the same: up to eight on squares, and twelve on hexagons.
    pub(crate) fn symmetries(self) -> Vec<impl Fn(Point) -> Point> {
        use Symmetry::{AntiTranspose, HalfTurn, Identity, Transpose};
        let (on_squares, sixths): (&[Symmetry], _) = match self.neighbourhood {
            Neighbourhood::Hexagonal => (&[Identity, HalfTurn, Transpose, AntiTranspose], 0..3),
            _ => (&Symmetry::ALL, 0..1),
        };
        // A sixth of a turn takes the eastern neighbour to the south-eastern, and that to the southern.
        let turn = |sixths: u8, symmetry: Symmetry| {
            move |at: Point| (0..sixths).fold(symmetry.apply(at), |at, _| Point::new(at.x - at.y, at.x))
        };
        let all = sixths.flat_map(|sixths| on_squares.iter().map(move |&symmetry| turn(sixths, symmetry)));
        all.filter(|turn| self.table.respects(turn)).collect()
    }

    /// Whether odd and even generations use different tables.
    pub(crate) fn alternates(self) -> bool {
        self.table.get(Configuration::EMPTY) && !self.table.get(Configuration::FULL)
    }
}

impl Default for Rule {
    fn default() -> Self {
        Self::LIFE
    }
}

impl FromStr for Rule {
    type Err = RuleError;

    fn from_str(text: &str) -> Result<Self, RuleError> {
        notation::parse(text).map_err(|problem| RuleError::new(text, problem))
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Rule({self})")
    }
}

impl RuleError {
    pub(crate) fn new(text: &str, problem: String) -> Self {
        Self { text: text.trim().chars().take(120).collect(), problem }
    }
}

impl Neighbourhood {
    /// The cells that count.
    pub fn cells(self) -> Configuration {
        Configuration::new(match self {
            Self::Moore => 0o757,
            Self::Hexagonal => 0o653,
            Self::VonNeumann => 0o252,
        })
    }

    pub fn size(self) -> u32 {
        self.cells().population()
    }

    /// The number of live neighbours of the middle cell.
    pub fn count(self, cells: Configuration) -> u32 {
        (cells & self.cells()).population()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_in_a_name_gets_a_suggestion_and_another_rule_does_not() {
        let problem = |name: &str| name.parse::<Rule>().unwrap_err().to_string();
        assert!(problem("HihgLife").contains("did you mean HighLife?"));
        assert!(!problem("WireWorld").contains("did you mean"));
    }

    #[test]
    fn a_change_of_rule_keeps_live_cells_alive_and_brings_none_to_life() {
        let [life, colours, short, long] = ["Life", "Immigration", "/2/3", "345/2/4"].map(|it| it.parse().unwrap());
        let states = |old: Rule, new: Rule| Vec::from_iter((0..=old.last_state()).map(|it| new.state_from(old, it)));
        assert_eq!([states(colours, life), states(colours, long)], [[0, 1, 1]; 2]);
        assert_eq!([states(long, life), states(long, colours)], [[0, 1, 0, 0]; 2]);
        assert_eq!((states(long, short), states(short, long)), (vec![0, 1, 2, 0], vec![0, 1, 2]));
    }
}
