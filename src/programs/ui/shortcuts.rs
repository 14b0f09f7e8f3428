//! Takes the shortcuts out of the input, before egui can use Tab, Space and Enter to work its buttons.

use egui::{Event, Key};

use super::keys::{Action, Keymap};

/// What else wants the keyboard.
#[derive(Clone, Copy)]
pub(super) struct Focus {
    pub is_typing: bool,
    pub is_asking: bool,
    /// Some of the window's own text is selected, so Copy is for that.
    pub has_selected_text: bool,
}

pub(super) fn is_typed(event: &Event) -> bool {
    matches!(event, Event::Key { pressed: true, .. } | Event::Text(_) | Event::Copy | Event::Cut | Event::Paste(_))
}

pub(super) fn stops_or_quits(event: &Event, keymap: &Keymap) -> bool {
    let Event::Key { key, modifiers, pressed: true, .. } = *event else { return false };
    matches!(keymap.action_for(key, modifiers), Some(Action::Stop | Action::Quit))
}

/// Whether another widget may have the keyboard after it. That one is ready for text only a frame later.
pub(super) fn moves_focus(event: &Event) -> bool {
    matches!(event, Event::Key { key: Key::Tab, pressed: true, .. } | Event::PointerButton { .. })
}

/// How many events a frame can take without losing their order. A frame gives all its keys to the same owner, and sees
/// only where a button ended up, so a slider would miss a press that was released in the same frame.
pub(super) fn one_frame_of(events: &[Event], keymap: &Keymap) -> usize {
    let is_last = |event: &Event| match *event {
        _ if moves_focus(event) => true,
        Event::Key { key: Key::Enter | Key::Escape, pressed, .. } => pressed,
        Event::Key { key, pressed, modifiers, .. } => {
            pressed && keymap.action_for(key, modifiers).is_some_and(Action::opens_text_box)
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

    /// `next` is the event after this one. Also returns the event that egui should see, if any.
    pub fn read(
        &mut self,
        event: Event,
        next: Option<&Event>,
        focus: Focus,
        keymap: &Keymap,
    ) -> (Option<Action>, Option<Event>) {
        let swallows_text = std::mem::take(&mut self.swallows_text);
        let (action, is_new) = match event {
            // A Mac reports no release of a key while Cmd is down.
            Event::Key { pressed: false, .. } | Event::WindowFocused(_) | Event::ModifiersChanged(_) => {
                self.held_key = None;
                (None, false)
            }
            Event::Key { key, modifiers, .. } => {
                let by_symbol = if let Some(Event::Text(text)) = next { keymap.action_for_symbol(text) } else { None };
                (by_symbol.or(keymap.action_for(key, modifiers)), self.held_key.replace(key) != Some(key))
            }
            Event::Text(_) if swallows_text => return (None, None),
            Event::Text(ref text) => (keymap.action_for_symbol(text), true),
            Event::Copy => (Some(Action::Copy), true),
            Event::Cut => (Some(Action::Cut), true),
            Event::Paste(_) => (Some(Action::Paste), true),
            _ => (None, false),
        };
        let Focus { is_typing, is_asking, has_selected_text } = focus;
        let is_function_key = matches!(event, Event::Key { key, .. } if (Key::F1..=Key::F35).contains(&key));
        let has_command = matches!(event, Event::Key { modifiers, .. } if modifiers.command);
        let is_for_typing = |action| {
            !(is_function_key || has_command && matches!(action, Action::Save | Action::Quit | Action::Palette))
        };
        match action {
            None => (None, Some(event)),
            Some(Action::Copy) if has_selected_text => (None, Some(Event::Copy)),
            // Escape leaves a text box that is not in a dialog, and does nothing more.
            Some(Action::Stop) => ((is_asking || !is_typing).then_some(Action::Stop), Some(event)),
            Some(action) if is_asking || is_typing && is_for_typing(action) => (None, Some(event)),
            Some(action) => {
                self.swallows_text = matches!(event, Event::Key { .. });
                ((is_new || action.repeats()).then_some(action), None)
            }
        }
    }
}
