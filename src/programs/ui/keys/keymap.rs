//! Which keys do what: the table's, with the user's own laid over them.

use std::collections::BTreeMap;
use std::fmt;

use egui::{Key, KeyboardShortcut, Modifiers};

use super::Action;
use super::table::{BESIDE_GOLLYS, Binding, GOLLYS_OWN, bindings};

/// How the settings write each modifier. `Ctrl` is Cmd on a Mac, and `Control` is Ctrl everywhere.
const MODIFIERS: [(&str, Modifiers); 4] = [
    ("Ctrl+", Modifiers::COMMAND),
    ("Control+", Modifiers::CTRL),
    ("Alt+", Modifiers::ALT),
    ("Shift+", Modifiers::SHIFT),
];

/// A key, with the modifiers that are held for it. It is written as in `Ctrl+Shift+Z`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::programs::ui) struct Chord {
    key: Key,
    modifiers: Modifiers,
}

impl Chord {
    /// What the user has just pressed, unless that is only a modifier, or Escape, which always stops.
    pub fn pressed(key: Key, held: Modifiers) -> Option<Self> {
        use Key::*;
        let is_modifier = matches!(key, ShiftLeft | ShiftRight | ControlLeft | ControlRight)
            || matches!(key, AltLeft | AltRight | SuperLeft | SuperRight);
        let modifiers = Modifiers { mac_cmd: false, ctrl: held.ctrl && !held.command, ..held };
        (!is_modifier && key != Escape).then_some(Self { key, modifiers })
    }

    fn parse(mut text: &str) -> Option<Self> {
        let mut modifiers = Modifiers::NONE;
        while let Some((rest, modifier)) = MODIFIERS.iter().find_map(|&(name, it)| Some((text.strip_prefix(name)?, it)))
        {
            (text, modifiers) = (rest, modifiers | modifier);
        }
        Some(Self { key: Key::from_name(text)?, modifiers })
    }

    /// Shift counts only where it tells two actions apart, because some keyboards need it for `+` or a digit.
    fn fits(self, key: Key, held: Modifiers) -> bool {
        let wanted = self.modifiers;
        // On a Mac, Ctrl is not the command key.
        let has_command =
            if wanted.ctrl { held.ctrl } else { wanted.command == held.command && (held.command || !held.ctrl) };
        self.key == key && has_command && held.alt == wanted.alt && (held.shift || !wanted.shift)
    }

    /// As this system writes it.
    pub fn shown(self, context: &egui::Context) -> String {
        match (self.key, self.modifiers) {
            // egui has no names for < and >, and reports the keys that they share.
            (Key::Period, Modifiers::SHIFT) => ">".into(),
            (Key::Comma, Modifiers::SHIFT) => "<".into(),
            (key, modifiers) => {
                let shortcut = context.format_shortcut(&KeyboardShortcut::new(modifiers, key));
                let symbol = Some(key.symbol_or_name()).filter(|it| it.is_ascii() || key == Key::Minus);
                shortcut.replace(key.name(), symbol.unwrap_or(key.name()))
            }
        }
    }
}

impl fmt::Display for Chord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Modifiers { command, ctrl, alt, shift, .. } = self.modifiers;
        let held = MODIFIERS.iter().zip([command, ctrl, alt, shift]).filter(|(_, is_held)| *is_held);
        write!(f, "{}{}", String::from_iter(held.map(|((name, _), _)| *name)), self.key.name())
    }
}

/// A change to the keys.
#[derive(Clone, Copy)]
pub(in crate::programs::ui) enum Rebinding {
    /// It is taken from any other action.
    Add(Action, Chord),
    Remove(Chord),
    AsInGolly,
    Usual,
}

#[derive(Clone)]
pub(in crate::programs::ui) struct Keymap(Vec<(&'static Binding, Vec<Chord>)>);

fn chords_in(text: &str) -> Vec<Chord> {
    text.split_whitespace().filter_map(Chord::parse).collect()
}

impl Keymap {
    /// `own` has the chords of the actions that the user has changed, by id. They win over a usual key, which a later
    /// release may have given to another action.
    pub fn new(own: &BTreeMap<String, String>) -> Self {
        let mut keymap = Self(bindings().map(|binding| (binding, chords_in(binding.keys))).collect());
        for binding in bindings().filter(|binding| binding.action != Action::Stop) {
            let Some(chords) = own.get(binding.id) else { continue };
            keymap.0.iter_mut().filter(|(it, _)| it.id == binding.id).for_each(|(_, usual)| usual.clear());
            chords_in(chords).into_iter().for_each(|chord| keymap.change(Rebinding::Add(binding.action, chord)));
        }
        keymap
    }

    /// Brings `own` up to date with this keymap. It keeps any ids that only another release knows.
    pub fn store_in(&self, own: &mut BTreeMap<String, String>) {
        for (binding, chords) in &self.0 {
            match *chords == chords_in(binding.keys) {
                true => own.remove(binding.id),
                false => own.insert(binding.id.into(), Vec::from_iter(chords.iter().map(Chord::to_string)).join(" ")),
            };
        }
    }

    pub fn change(&mut self, rebinding: Rebinding) {
        match rebinding {
            Rebinding::Add(_, chord) | Rebinding::Remove(chord) if chord.key == Key::Escape => {}
            Rebinding::Add(action, chord) => {
                self.change(Rebinding::Remove(chord));
                self.0.iter_mut().filter(|(it, _)| it.action == action).for_each(|(_, chords)| chords.push(chord));
            }
            Rebinding::Remove(chord) => self.0.iter_mut().for_each(|(_, chords)| chords.retain(|own| *own != chord)),
            Rebinding::AsInGolly => {
                for (id, keys) in GOLLYS_OWN.into_iter().chain(BESIDE_GOLLYS) {
                    let found = bindings().find(|binding| binding.id == id).zip(Chord::parse(keys));
                    found.into_iter().for_each(|(binding, chord)| self.change(Rebinding::Add(binding.action, chord)));
                }
            }
            Rebinding::Usual => *self = Self::new(&BTreeMap::new()),
        }
    }

    pub fn chords_of(&self, action: Action) -> &[Chord] {
        self.0.iter().find(|(binding, _)| binding.action == action).map_or(&[], |(_, chords)| chords)
    }

    /// The action that has exactly this chord.
    pub fn owner_of(&self, chord: Chord) -> Option<Action> {
        self.0.iter().find(|(_, chords)| chords.contains(&chord)).map(|(binding, _)| binding.action)
    }

    pub fn action_for(&self, key: Key, held: Modifiers) -> Option<Action> {
        match key {
            Key::Cut => return Some(Action::Cut),
            Key::Copy => return Some(Action::Copy),
            Key::Paste => return Some(Action::Paste),
            _ => {}
        }
        let all = self.0.iter().flat_map(|(binding, chords)| chords.iter().map(|chord| (binding.action, chord)));
        let fitting = all.filter(|(_, chord)| chord.fits(key, held));
        // Off a Mac, `Ctrl` and `Control` are one key, and what the user binds is written as the first.
        fitting.max_by_key(|(_, chord)| (chord.modifiers.shift, chord.modifiers.command)).map(|(action, _)| action)
    }

    /// Keyboards have these symbols in many places, some behind AltGr, so they go by the text that is typed.
    pub fn action_for_symbol(&self, text: &str) -> Option<Action> {
        match text {
            ">" => self.action_for(Key::Period, Modifiers::SHIFT),
            "<" => self.action_for(Key::Comma, Modifiers::SHIFT),
            "[" | "]" | "+" | "-" | "=" | "?" => self.action_for(Key::from_name(text)?, Modifiers::NONE),
            _ => None,
        }
    }

    /// Its first chord as this system writes it, or nothing.
    pub fn shortcut(&self, action: Action, context: &egui::Context) -> String {
        self.chords_of(action).first().map(|chord| chord.shown(context)).unwrap_or_default()
    }

    pub fn tooltip(&self, action: Action, context: &egui::Context) -> String {
        match self.shortcut(action, context) {
            shortcut if shortcut.is_empty() => action.name().into(),
            shortcut => format!("{} ({shortcut})", action.name()),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::programs::ui::keys::{Side, Tool};

    fn action_of(keymap: &Keymap, text: &str) -> Option<Action> {
        Chord::parse(text).and_then(|Chord { key, modifiers }| keymap.action_for(key, modifiers))
    }

    #[test]
    fn a_key_means_one_thing_and_is_in_the_manual() {
        let (context, manual) = (egui::Context::default(), include_str!("../../../../docs/window.md"));
        let keymap = Keymap::new(&BTreeMap::new());
        assert_eq!(BTreeSet::from_iter(bindings().map(|binding| binding.id)).len(), bindings().count());
        for Binding { action, keys, .. } in bindings() {
            assert!(keys.split_whitespace().all(|text| action_of(&keymap, text) == Some(*action)), "{keys}");
            let shortcut = keymap.shortcut(*action, &context).replace('−', "-");
            let needs_no_entry = shortcut.is_empty() || matches!(action, Action::Pan(_));
            assert!(needs_no_entry || manual.contains(&format!("`{shortcut}`")), "{shortcut}");
        }
        assert_eq!(keymap.action_for(Key::Plus, Modifiers::SHIFT), Some(Action::Faster));
        // On a Mac, Cmd is the command key and Ctrl is not.
        assert_eq!(keymap.action_for(Key::X, Modifiers::MAC_CMD | Modifiers::COMMAND), Some(Action::Cut));
        assert_eq!(keymap.action_for(Key::X, Modifiers::CTRL), None);
    }

    #[test]
    fn gollys_keys_do_what_they_do_in_golly() {
        use Action::*;
        let mut keymap = Keymap::new(&BTreeMap::new());
        let keys = ["Z", "Shift+Z", "V", "A", "K", "M", "C", "2", "4", "8", "6", "F3"];
        let (edits, views) = ([Undo, Redo, Paste, SelectAll, SelectNone, Middle, NextTool], [2, 4, 8, 16].map(Scale));
        let expected = edits.into_iter().chain(views).chain([Use(Tool::Pick)]).map(Some);
        assert_eq!(Vec::from(keys.map(|text| action_of(&keymap, text))), Vec::from_iter(expected));
        keymap.change(Rebinding::AsInGolly);
        let expected = [Lines, Help, AutoFit, ShrinkAndFit, InvertColours, Show(Side::Library), StepBack].map(Some);
        assert_eq!(["L", "H", "Ctrl+T", "S", "B", "Alt+L", "Alt+B"].map(|text| action_of(&keymap, text)), expected);
    }

    #[test]
    fn stored_keys_win_over_usual_ones_and_what_cannot_be_read_is_passed_over() {
        let stored =
            [("tile", "T Shift+Ctrl+7 Hyper+9"), ("undo", ""), ("stop", ""), ("quit", "Escape"), ("later", "F")];
        let mut own = BTreeMap::from(stored.map(|(id, keys)| (id.to_owned(), keys.to_owned())));
        let mut keymap = Keymap::new(&own);
        let actions = ["T", "Ctrl+Shift+7", "Z", "Escape", "F"].map(|text| action_of(&keymap, text));
        assert_eq!(actions, [Some(Action::Tile), Some(Action::Tile), None, Some(Action::Stop), Some(Action::Fit)]);
        keymap.store_in(&mut own);
        assert_eq!((&own["tile"][..], &own["auto-fit"][..]), ("T Ctrl+Shift+7", ""));
        keymap.change(Rebinding::Usual);
        keymap.store_in(&mut own);
        assert_eq!(Vec::from_iter(own.keys()), ["later"]);
    }
}
