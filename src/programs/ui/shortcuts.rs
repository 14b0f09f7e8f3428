//! Takes the shortcuts out of the input, before egui can use Tab, Space and Enter to work its buttons.

use egui::{Event, Key};

use super::keys::Action;

/// What else wants the keyboard.
#[derive(Clone, Copy)]
pub(super) struct Focus {
    pub is_typing: bool,
    pub is_asking: bool,
}

pub(super) fn is_typed(event: &Event) -> bool {
    matches!(event, Event::Key { pressed: true, .. } | Event::Text(_) | Event::Copy | Event::Cut | Event::Paste(_))
}

pub(super) fn stops_or_quits(event: &Event) -> bool {
    let Event::Key { key, modifiers, pressed: true, .. } = *event else { return false };
    matches!(Action::for_key(key, modifiers), Some(Action::Stop | Action::Quit))
}

/// Whether another widget may have the keyboard after it. That one is ready for text only a frame later.
pub(super) fn moves_focus(event: &Event) -> bool {
    matches!(event, Event::Key { key: Key::Tab, pressed: true, .. } | Event::PointerButton { .. })
}

/// How many events a frame can take without losing their order. A frame gives all its keys to the same owner, and sees
/// only where a button ended up, so a slider would miss a press that was released in the same frame.
pub(super) fn one_frame_of(events: &[Event]) -> usize {
    let is_last = |event: &Event| match *event {
        _ if moves_focus(event) => true,
        Event::Key { key: Key::Enter | Key::Escape, pressed, .. } => pressed,
        Event::Key { key, pressed, modifiers, .. } => {
            pressed && Action::for_key(key, modifiers).is_some_and(Action::opens_text_box)
        }
        _ => false,
    };
    let Some(last) = events.iter().position(is_last) else { return events.len() };
    match &events[last..] {
        [event, ..] if moves_focus(event) && events[..last].iter().any(is_typed) => last,
        // A key's text comes right after it.
        [Event::Key { key, .. }, Event::Text(_), ..] if *key != Key::Tab => last + 2,
        _ => last + 1,
    }
}

#[derive(Default)]
pub(super) struct Shortcuts {
    held_key: Option<Key>,
    /// The last event was a shortcut's key, whose text is neither typed nor another shortcut.
    swallows_text: bool,
}

impl Shortcuts {
    pub fn begin_frame(&mut self) {
        self.swallows_text = false;
    }

    /// `next` is the event after this one. Also returns whether egui should still see the event.
    pub fn read(&mut self, event: &Event, next: Option<&Event>, focus: Focus) -> (Option<Action>, bool) {
        let swallows_text = std::mem::take(&mut self.swallows_text);
        let (action, is_new) = match *event {
            // A Mac reports no release of a key while Cmd is down.
            Event::Key { pressed: false, .. } | Event::WindowFocused(_) | Event::ModifiersChanged(_) => {
                self.held_key = None;
                (None, false)
            }
            Event::Key { key, modifiers, .. } => {
                let by_symbol = if let Some(Event::Text(text)) = next { Action::for_symbol(text) } else { None };
                (by_symbol.or(Action::for_key(key, modifiers)), self.held_key.replace(key) != Some(key))
            }
            Event::Text(_) if swallows_text => return (None, false),
            Event::Text(ref text) => (Action::for_symbol(text), true),
            Event::Copy => (Some(Action::Copy), true),
            Event::Cut => (Some(Action::Cut), true),
            Event::Paste(_) => (Some(Action::Paste), true),
            _ => (None, false),
        };
        let Focus { is_typing, is_asking } = focus;
        let is_function_key = matches!(event, Event::Key { key: Key::F1 | Key::F2 | Key::F3 | Key::F4 | Key::F5, .. });
        let is_for_typing = |action| !is_function_key && !matches!(action, Action::Save | Action::Quit);
        match action {
            None => (None, true),
            // Escape leaves a text box that is not in a dialog, and does nothing more.
            Some(Action::Stop) => ((is_asking || !is_typing).then_some(Action::Stop), true),
            Some(action) if is_asking || is_typing && is_for_typing(action) => (None, true),
            Some(action) => {
                self.swallows_text = matches!(event, Event::Key { .. });
                ((is_new || action.repeats()).then_some(action), false)
            }
        }
    }
}
