//! What the editor can be told, and what it says back.

use super::history::{Moment, Revision, Setup};
use super::pace::Pace;
use crate::engine::EngineKind;
use crate::geometry::{Point, Rect, Symmetry};
use crate::gpu::Gpu;
use crate::pattern::{Extent, Pattern, Soup, Viewport, World};
use crate::rule::State;
use crate::simulation::Scene;

#[derive(Clone, Debug)]
pub(crate) enum Command {
    Run,
    Stop,
    SetPace(Pace),
    Look(Viewport),
    /// The answer to the latest request for a forecast.
    Foresee(Forecast),
    /// Whether a run stops at the generation where its fate comes.
    StopAtFate(bool),
    /// The cells to count in the status.
    Select(Option<Rect>),
    /// Whether the status shows the next generation of the cells in view.
    Preview(bool),
    /// The revision that a file holds, if one holds any.
    Saved(Option<Revision>),
    /// Another editor is in front. Ends a run, and gives back memory that only made this one faster.
    StandBy,
    /// The device was lost, and this one replaces it.
    UseGpu(Gpu),
    /// Ends any run or move in time at the nearest moment that has all the edits.
    WindDown,
    Travel(Travel),
    Use(Task),
}

/// The part of the field that is stepped while the rest stands still.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    Inside,
    Outside,
}

/// The cells in view, in this generation and the next.
#[derive(Clone, Debug)]
pub(crate) struct Preview {
    pub now: Pattern,
    pub next: Pattern,
}

/// A move in time. It stops a run, and adds to a move that is under way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Travel {
    Forward(u64),
    Back(u64),
    To(u64),
    Undo,
    Redo,
}

/// Work on the cells. It waits for a move in time to arrive.
#[derive(Clone, Debug)]
pub(crate) enum Task {
    /// Starts a stroke in a state, or one that erases if the cell already has it.
    Press(Point, State),
    DragTo(Point),
    Clear(Rect),
    ClearOutside(Rect),
    Fill(Soup),
    /// Cells, and the rectangle that they were copied in.
    Paste(Pattern, Rect, PasteMode),
    /// Turns or mirrors an area in place.
    Transform(Rect, Symmetry),
    /// Steps one side of an area, and leaves the generation as it is.
    Advance(Rect, Part),
    /// Moves the cells of an area. One undo takes back all the moves since the last that `begins` a drag.
    Carry {
        area: Rect,
        by: Point,
        begins: bool,
    },
    /// Replies with the smallest rectangle around the cells of an area.
    Bound(Rect, Ticket),
    /// Keeps the cells. Unless it may cut some off, it replies with how many it would.
    Rebuild {
        setup: Setup,
        may_cut: bool,
    },
    Open(Box<Scene>),
    Fetch(Rect, Ticket),
    /// Fetches no more than a clipboard can hold.
    Copy {
        area: Rect,
        ticket: Ticket,
        cuts: bool,
    },
}

impl Task {
    pub fn ticket(&self) -> Option<Ticket> {
        match *self {
            Self::Fetch(_, ticket) | Self::Bound(_, ticket) | Self::Copy { ticket, .. } => Some(ticket),
            _ => None,
        }
    }

    /// Whether it may leave something to save.
    pub fn is_edit(&self) -> bool {
        !matches!(self, Self::Open(_) | Self::Fetch(..) | Self::Bound(..) | Self::Copy { cuts: false, .. })
    }
}

/// Matches cells to the request for them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Ticket(pub u64);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum PasteMode {
    /// Adds the live cells.
    #[default]
    Or,
    /// Replaces the whole rectangle.
    Copy,
    /// Flips the cells under the live ones.
    Xor,
}

#[derive(Clone, Debug)]
pub(crate) enum Reply {
    Opened(Box<Scene>, Extent),
    Cells(Ticket, World, Revision),
    WouldCut(Setup, u128),
    Bounds(Ticket, Option<Rect>),
    /// Something that the user must not miss, and something that they may.
    Notice(String),
    News(String),
    /// With the ticket of the request that failed, if it had one. Other requests still get their replies.
    Failed(Option<Ticket>, String),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Status {
    pub now: Moment,
    pub extent: Extent,
    /// The generation that the extent is of. During a run on the GPU, it is a frame or so behind.
    pub counted_at: u64,
    pub setup: Setup,
    /// The engine that is running, where the setup may say `auto`.
    pub engine: EngineKind,
    pub kernel: String,
    pub is_running: bool,
    /// The generations that a move in time passes through, while one is under way.
    pub journey: Option<std::ops::Range<u64>>,
    pub first_generation: u64,
    pub can_undo: bool,
    pub can_redo: bool,
    pub has_unsaved_edits: bool,
    /// The fate, once it has come.
    pub verdict: Option<String>,
    /// An area that was selected, and its population.
    pub selected: Option<(Rect, u128)>,
    /// Where the selection was at this revision, if an edit has moved it to or from there.
    pub selection_then: Option<Rect>,
    pub preview: Option<Preview>,
}

impl Status {
    pub fn population(&self) -> u128 {
        self.extent.population.living(self.setup.rule)
    }

    pub fn is_busy(&self) -> bool {
        self.is_running || self.journey.is_some()
    }
}

/// What is known of the fate of the cells as last edited.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) enum Forecast {
    #[default]
    Wanted,
    Pending,
    /// It is worth asking again from this generation.
    Unknown(u64),
    Known {
        generation: u64,
        sentence: String,
        /// Growth is no end, so a run that is to stop at the end goes on through it.
        is_end: bool,
    },
}
