//! What the user wants done. A panel changes nothing but its own widgets, and asks for the rest with one of these.

use super::keys::Action;
use crate::editor::{Command, PasteMode, Task};
use crate::pattern::World;
use crate::rule::State;
use crate::simulation::Scene;

pub(super) enum Intent {
    /// Something that has a key or a menu entry.
    Perform(Action),
    Send(Command),
    SetPasteMode(PasteMode),
    DrawIn(State),
    /// Replaces the pattern, after asking about any unsaved edits.
    Open(Box<Scene>),
    /// Picks cells up, to be put down with a click.
    Stamp(World),
    /// Finds the fate of the selection, or of the whole field, and what it leaves.
    Inspect,
    Tell(&'static str),
    Dismiss,
    LeaveDuel,
}

impl From<Task> for Intent {
    fn from(task: Task) -> Self {
        Self::Send(Command::Use(task))
    }
}
