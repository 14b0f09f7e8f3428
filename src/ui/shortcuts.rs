//! Takes the shortcuts out of the input, before egui can use Tab, Space and Enter to work its buttons.

use egui::{Event, Key};

use super::keys::Action;

/// What an event means to the window.
pub(super) enum Shortcut {
    Perform(Action),
    Paste(String),
}

/// What else wants the keyboard.
#[derive(Clone, Copy)]
pub(super) struct Focus {
    pub is_typing: bool,
    pub is_asking: bool,
    pub is_in_duel: bool,
}

#[derive(Default)]
pub(super) struct Shortcuts {
    held_key: Option<Key>,
    /// The key that opens a text box is not typed into it.
    swallows_text: bool,
}

impl Shortcuts {
    pub fn begin_frame(&mut self) {
        self.swallows_text = false;
    }

    /// Also returns whether egui should still see the event.
    pub fn read(
        &mut self,
        event: &Event,
        Focus { is_typing, is_asking, is_in_duel }: Focus,
    ) -> (Option<Shortcut>, bool) {
        let (action, is_new) = match *event {
            Event::Key { pressed: false, .. } | Event::WindowFocused(_) => {
                self.held_key = None;
                (None, false)
            }
            Event::Key { key, modifiers, .. } => {
                (Action::for_key(key, modifiers), self.held_key.replace(key) != Some(key))
            }
            Event::Text(_) => return (None, !std::mem::take(&mut self.swallows_text)),
            _ if is_typing || is_asking || is_in_duel => (None, false),
            Event::Copy => (Some(Action::Copy), true),
            Event::Cut => (Some(Action::Cut), true),
            Event::Paste(ref text) => return (Some(Shortcut::Paste(text.clone())), false),
            _ => (None, false),
        };
        let is_f1 = matches!(event, Event::Key { key: Key::F1, .. });
        let is_for_typing = |action| !is_f1 && !matches!(action, Action::Save | Action::Quit | Action::Use(_));
        match action {
            None => (None, true),
            Some(Action::Stop) => (Some(Shortcut::Perform(Action::Stop)), true),
            Some(action) if is_asking || is_typing && is_for_typing(action) => (None, true),
            Some(action) => {
                self.swallows_text = true;
                ((is_new || action.repeats()).then_some(Shortcut::Perform(action)), false)
            }
        }
    }
}
