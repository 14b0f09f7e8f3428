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
pub(crate) use notation::WrittenRule;
pub(crate) use table::{Block, Table};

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
        state == 1 || state == 2 && self.states == States::Immigration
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
        match (table.get(Block::EMPTY), table.get(Block::FULL)) {
            (false, _) => table,
            (true, true) => Table::from_fn(|block| !table.get(block.inverted())),
            (true, false) if generation.is_multiple_of(2) => Table::from_fn(|block| !table.get(block)),
            (true, false) => Table::from_fn(|block| table.get(block.inverted())),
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
        self.table.get(Block::EMPTY) && !self.table.get(Block::FULL)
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
    pub fn cells(self) -> Block {
        Block::new(match self {
            Self::Moore => 0o757,
            Self::Hexagonal => 0o653,
            Self::VonNeumann => 0o252,
        })
    }

    pub fn size(self) -> u32 {
        self.cells().population()
    }

    /// The number of live neighbours of the middle cell.
    pub fn count(self, block: Block) -> u32 {
        (block & self.cells()).population()
    }
}
