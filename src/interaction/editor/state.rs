//! What an editor is doing.

use std::collections::VecDeque;

use crate::evolution::simulation::replay::{Leg, Moment};

pub(super) enum State {
    Paused,
    Running {
        /// The generation at which the step in hand ends. Between steps, the run waits for the window's next frame.
        step: Option<u64>,
    },
    Seeking(Seek),
    /// The GPU was lost on a seek, with the cells. It goes on when another device comes, and commands wait till
    /// then.
    AwaitingGpu {
        destination: Moment,
    },
    /// A change failed part of the way, and so did putting the cells back: they are no moment of the history.
    Adrift,
}

/// A move to another moment of the history, like seeking in a video.
pub(super) struct Seek {
    pub target: Moment,
    /// What is left of the way there.
    pub route: VecDeque<Leg>,
    /// The generation that it set out from, for a progress bar.
    pub departure: u64,
    pub on_stop: OnStop,
}

/// What a seek does if the user stops it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum OnStop {
    Stay,
    /// It is a replay from long before, so staying would leave the user far from both of its ends.
    ReturnTo(Moment),
    /// There is nowhere to stay until its first leg has put a checkpoint in the engine.
    GoOn,
}

impl State {
    pub fn is_running(&self) -> bool {
        matches!(self, Self::Running { .. })
    }

    pub fn seek(&self) -> Option<&Seek> {
        if let Self::Seeking(seek) = self { Some(seek) } else { None }
    }

    pub fn seek_mut(&mut self) -> Option<&mut Seek> {
        if let Self::Seeking(seek) = self { Some(seek) } else { None }
    }

    /// Where a seek is going, even one that is held up.
    pub fn destination(&self) -> Option<Moment> {
        match *self {
            Self::Seeking(Seek { target: destination, .. }) | Self::AwaitingGpu { destination } => Some(destination),
            _ => None,
        }
    }

    /// Whether the engine's cells are those of a moment of the history.
    pub fn has_cells(&self) -> bool {
        !matches!(self, Self::Adrift | Self::AwaitingGpu { .. } | Self::Seeking(Seek { on_stop: OnStop::GoOn, .. }))
    }
}
