//! Takes the shortcuts out of the input, before egui can use Tab, Space and Enter to work its buttons.

use egui::{Event, Key};

use super::keys::Action;

/// What else wants the keyboard.
#[derive(Clone, Copy)]
pub(super) struct Focus {
    pub is_typing: bool,
    pub is_asking: bool,
}

/// How many events a frame can take without losing their order. A frame sees keys before clicks, sees only one click,
/// and gives all its keys to the same owner.
pub(super) fn one_frame_of(events: &[Event]) -> usize {
    let is_key =
        |event: &Event| matches!(event, Event::Key { pressed: true, .. } | Event::Copy | Event::Cut | Event::Paste(_));
    let is_button = |event: &Event| matches!(event, Event::PointerButton { .. });
    let is_last = |event: &Event| match *event {
        Event::PointerButton { pressed, .. } => !pressed,
        Event::Key { key: Key::Enter | Key::Escape, pressed, .. } => pressed,
        Event::Key { key, pressed, modifiers, .. } => {
            pressed && Action::for_key(key, modifiers).is_some_and(Action::opens_text_box)
        }
        _ => false,
    };
    // A key's text comes right after it.
    let past = |index: usize| index + 1 + usize::from(matches!(events.get(index + 1), Some(Event::Text(_))));
    let mixing =
        events.iter().position(is_key).zip(events.iter().position(is_button)).map(|(key, button)| key.max(button));
    mixing.into_iter().chain(events.iter().position(is_last).map(past)).min().unwrap_or(events.len())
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
    pub fn read(&mut self, event: &Event, Focus { is_typing, is_asking }: Focus) -> (Option<Action>, bool) {
        let (action, is_new) = match *event {
            // A Mac reports no release of a key while Cmd is down.
            Event::Key { pressed: false, .. } | Event::WindowFocused(_) | Event::ModifiersChanged(_) => {
                self.held_key = None;
                (None, false)
            }
            Event::Key { key, modifiers, .. } => {
                (Action::for_key(key, modifiers), self.held_key.replace(key) != Some(key))
            }
            Event::Text(_) => return (None, !std::mem::take(&mut self.swallows_text)),
            Event::Copy => (Some(Action::Copy), true),
            Event::Cut => (Some(Action::Cut), true),
            Event::Paste(_) => (Some(Action::Paste), true),
            _ => (None, false),
        };
        let is_function_key = matches!(event, Event::Key { key: Key::F1 | Key::F2 | Key::F3 | Key::F4 | Key::F5, .. });
        let is_for_typing = |action| !is_function_key && !matches!(action, Action::Save | Action::Quit);
        match action {
            None => (None, true),
            // Escape leaves a text box that is not in a dialog, and does nothing more.
            Some(Action::Stop) => ((is_asking || !is_typing).then_some(Action::Stop), true),
            Some(action) if is_asking || is_typing && is_for_typing(action) => (None, true),
            Some(action) => {
                self.swallows_text = true;
                ((is_new || action.repeats()).then_some(action), false)
            }
        }
    }
}
