//! The state and the actions of editing and of the two-player game, with no window, thread or clock.

pub(crate) mod duel;
pub(crate) mod editor;
