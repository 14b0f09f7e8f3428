//! The one table of keys, which drives the shortcuts, the tooltips and the help.

use egui::Key;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Action {
    RunOrStop,
    Stop,
    NextGeneration,
    NextStep,
    Faster,
    Slower,
    ZoomIn,
    ZoomOut,
    Fit,
    Pan(Direction),
    StopAtFate,
    Help,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Direction {
    Left,
    Right,
    Up,
    Down,
}

pub(super) struct Binding {
    pub action: Action,
    keys: &'static [Key],
    /// Empty for a key that the help lists with another.
    pub label: &'static str,
    pub meaning: &'static str,
}

/// The keys are Golly's.
pub(super) const BINDINGS: &[Binding] = {
    const fn bind(action: Action, keys: &'static [Key], label: &'static str, meaning: &'static str) -> Binding {
        Binding { action, keys, label, meaning }
    }
    &[
        bind(Action::RunOrStop, &[Key::Enter], "Enter", "Run or stop"),
        bind(Action::Stop, &[Key::Escape], "Esc", "Stop"),
        bind(Action::NextGeneration, &[Key::Space], "Space", "One generation"),
        bind(Action::NextStep, &[Key::Tab], "Tab", "One frame's steps"),
        bind(Action::Faster, &[Key::Plus, Key::Equals], "+", "Faster"),
        bind(Action::Slower, &[Key::Minus], "-", "Slower"),
        bind(Action::StopAtFate, &[Key::E], "E", "Stop when the fate comes"),
        bind(Action::ZoomIn, &[Key::CloseBracket], "]", "Zoom in"),
        bind(Action::ZoomOut, &[Key::OpenBracket], "[", "Zoom out"),
        bind(Action::Fit, &[Key::F], "F", "Fit the pattern"),
        bind(Action::Pan(Direction::Left), &[Key::ArrowLeft], "Arrows", "Pan"),
        bind(Action::Pan(Direction::Right), &[Key::ArrowRight], "", "Pan"),
        bind(Action::Pan(Direction::Up), &[Key::ArrowUp], "", "Pan"),
        bind(Action::Pan(Direction::Down), &[Key::ArrowDown], "", "Pan"),
        bind(Action::Help, &[Key::F1, Key::Questionmark], "F1 or ?", "Keys and mouse"),
    ]
};

impl Action {
    pub fn for_key(key: Key) -> Option<Self> {
        BINDINGS.iter().find(|binding| binding.keys.contains(&key)).map(|binding| binding.action)
    }

    pub fn tooltip(self) -> String {
        let binding = BINDINGS.iter().find(|binding| binding.action == self);
        binding.map(|Binding { meaning, label, .. }| format!("{meaning} ({label})")).unwrap_or_default()
    }
}
