//! The one table of actions, which drives the shortcuts, the menus, the tooltips and the help.

use egui::{Key, KeyboardShortcut, Modifiers};

use crate::base::IS_WEB;
use crate::cells::{Point, Symmetry};
use crate::graphics::render::{Colouring, Theme};
use crate::interaction::editor::{Part, Throttle};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Action {
    New,
    NewTab,
    DuplicateTab,
    CloseTab,
    NextTab,
    PreviousTab,
    Open,
    OpenClipboard,
    Save,
    SaveAs,
    SaveGeneration,
    Export,
    CopyLink,
    Duel,
    Quit,
    Undo,
    Redo,
    Cut,
    Copy,
    Paste,
    Place,
    NextPasteMode,
    Transform(Symmetry),
    SelectAll,
    SelectNone,
    Shrink,
    Nudge(Direction),
    Advance(Part),
    Clear,
    ClearOutside,
    Fill,
    History,
    Use(Tool),
    RunOrStop,
    Stop,
    NextGeneration,
    NextStep,
    StepBack,
    Reset,
    GoTo,
    Faster,
    Slower,
    TypePace,
    Throttle(Throttle),
    StopAtFate,
    ZoomIn,
    ZoomOut,
    OneToOne,
    Fit,
    FitSelection,
    AutoFit,
    Pan(Direction),
    Show(Side),
    GoToCell,
    Busiest,
    FollowShip,
    AddBookmark,
    NextBookmark,
    Minimap,
    Glide,
    /// Switches between that colouring and the plain one.
    Activity,
    NextColouring,
    Colour(Colouring),
    Lines,
    Preview,
    Theme(Theme),
    FullScreen,
    Help,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tool {
    Draw,
    Erase,
    Select,
    Move,
}

/// A panel beside the field, or on a phone, a sheet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Side {
    Library,
    World,
    Analysis,
    Search,
    Colours,
    /// A phone has no room for a menu bar.
    Menu,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Direction {
    Left,
    Right,
    Up,
    Down,
}

impl Direction {
    /// One cell this way.
    pub fn step(self) -> Point {
        match self {
            Self::Left => Point::new(-1, 0),
            Self::Right => Point::new(1, 0),
            Self::Up => Point::new(0, -1),
            Self::Down => Point::new(0, 1),
        }
    }
}

pub(super) struct Binding {
    pub action: Action,
    pub name: &'static str,
    /// The first is the one shown.
    keys: &'static [Key],
    modifiers: Modifiers,
}

pub(super) struct Menu {
    pub name: &'static str,
    pub groups: &'static [&'static [Binding]],
}

const fn plain(action: Action, name: &'static str, keys: &'static [Key]) -> Binding {
    Binding { action, name, keys, modifiers: Modifiers::NONE }
}

const fn shift(action: Action, name: &'static str, keys: &'static [Key]) -> Binding {
    Binding { action, name, keys, modifiers: Modifiers::SHIFT }
}

const fn ctrl(action: Action, name: &'static str, keys: &'static [Key]) -> Binding {
    Binding { action, name, keys, modifiers: Modifiers::COMMAND }
}

const fn ctrl_shift(action: Action, name: &'static str, keys: &'static [Key]) -> Binding {
    Binding { action, name, keys, modifiers: Modifiers::COMMAND.plus(Modifiers::SHIFT) }
}

/// Where Golly has a key, it is Golly's.
pub(super) const MENUS: &[Menu] = &[
    Menu {
        name: "File",
        groups: &[
            &[
                ctrl(Action::New, "New", &[Key::N]).in_a_page(Modifiers::SHIFT, &[Key::N]),
                ctrl(Action::Open, "Open…", &[Key::O]),
                ctrl_shift(Action::OpenClipboard, "Open the clipboard", &[Key::O]),
            ],
            &[
                ctrl(Action::Save, "Save", &[Key::S]),
                ctrl_shift(Action::SaveAs, "Save as…", &[Key::S]),
                shift(Action::SaveGeneration, "Save this generation…", &[Key::G]),
                ctrl(
                    Action::Export,
                    if IS_WEB { "Export a picture…" } else { "Export a picture or video…" },
                    &[Key::E],
                ),
                plain(Action::CopyLink, "Copy link", &[Key::K]),
            ],
            &[
                ctrl(Action::NewTab, "New tab", &[Key::T]).in_a_page(Modifiers::SHIFT, &[Key::T]),
                plain(Action::DuplicateTab, "Duplicate the tab", &[Key::D]),
                plain(Action::NextTab, "Next tab", &[Key::PageDown]),
                plain(Action::PreviousTab, "Previous tab", &[Key::PageUp]),
                ctrl(Action::CloseTab, "Close the tab", &[Key::W]).in_a_page(Modifiers::SHIFT, &[Key::W]),
            ],
            &[ctrl(Action::Duel, "Two-player game…", &[Key::D]), ctrl(Action::Quit, "Quit", &[Key::Q])],
        ],
    },
    Menu {
        name: "Edit",
        groups: &[
            &[ctrl(Action::Undo, "Undo", &[Key::Z]), ctrl_shift(Action::Redo, "Redo", &[Key::Z])],
            &[
                ctrl(Action::Cut, "Cut", &[Key::X]),
                ctrl(Action::Copy, "Copy", &[Key::C]),
                ctrl(Action::Paste, "Paste", &[Key::V]),
                shift(Action::NextPasteMode, "Next paste mode", &[Key::M]),
            ],
            &[
                // egui has no names for < and >, and reports the keys that they share.
                shift(Action::Transform(Symmetry::Clockwise), "Turn right", &[Key::Period]),
                shift(Action::Transform(Symmetry::Anticlockwise), "Turn left", &[Key::Comma]),
                plain(Action::Transform(Symmetry::FlipX), "Flip left to right", &[Key::X]),
                plain(Action::Transform(Symmetry::FlipY), "Flip top to bottom", &[Key::Y]),
            ],
            &[shift(Action::History, "History form of the rule", &[Key::H])],
        ],
    },
    Menu {
        name: "Selection",
        groups: &[
            &[
                ctrl(Action::SelectAll, "Select all", &[Key::A]),
                ctrl(Action::SelectNone, "Select nothing", &[Key::K]),
                plain(Action::Shrink, "Shrink to its cells", &[Key::S]),
            ],
            &[
                // Ctrl on a Mac too, where Cmd+Space is the system's.
                Binding {
                    modifiers: Modifiers::CTRL,
                    ..plain(Action::Advance(Part::Inside), "Advance inside", &[Key::Space])
                },
                shift(Action::Advance(Part::Outside), "Advance outside", &[Key::Space]),
            ],
            &[
                shift(Action::Nudge(Direction::Left), "Nudge left", &[Key::ArrowLeft]),
                shift(Action::Nudge(Direction::Right), "Nudge right", &[Key::ArrowRight]),
                shift(Action::Nudge(Direction::Up), "Nudge up", &[Key::ArrowUp]),
                shift(Action::Nudge(Direction::Down), "Nudge down", &[Key::ArrowDown]),
            ],
            &[
                plain(Action::Clear, "Clear", &[Key::Delete, Key::Backspace]),
                shift(Action::ClearOutside, "Clear outside", &[Key::Delete, Key::Backspace]),
                ctrl(Action::Fill, "Fill at random", &[Key::Num5]),
            ],
        ],
    },
    Menu {
        name: "Time",
        groups: &[
            &[
                plain(Action::RunOrStop, "Run or stop", &[Key::Enter]),
                plain(Action::Stop, "Stop anything", &[Key::Escape]),
                plain(Action::StopAtFate, "Stop when the fate comes", &[Key::E]),
            ],
            &[
                plain(Action::NextGeneration, "Next generation", &[Key::Space]),
                plain(Action::NextStep, "Next frame's steps", &[Key::Tab]),
                plain(Action::StepBack, "Step back", &[Key::B]),
                ctrl(Action::Reset, "Reset", &[Key::R]).in_a_page(Modifiers::NONE, &[Key::R]),
                plain(Action::GoTo, "Go to generation…", &[Key::G]),
            ],
            &[
                plain(Action::Faster, "Faster", &[Key::Plus, Key::Equals]),
                plain(Action::Slower, "Slower", &[Key::Minus]),
                plain(Action::TypePace, "Steps a frame…", &[Key::N]),
                shift(Action::Throttle(Throttle::Smooth), "As fast as stays smooth", &[Key::S]),
                ctrl(Action::Throttle(Throttle::Hyperspeed), "Hyperspeed", &[Key::U])
                    .in_a_page(Modifiers::SHIFT, &[Key::U]),
            ],
        ],
    },
    Menu {
        name: "Go",
        groups: &[
            &[
                plain(Action::GoToCell, "Go to a cell…", &[Key::J]),
                shift(Action::Busiest, "Go to the busiest place", &[Key::A]),
                shift(Action::FollowShip, "Follow a ship", &[Key::P]),
            ],
            &[plain(Action::Minimap, "Minimap", &[]), plain(Action::Glide, "Glide between views", &[])],
            &[
                shift(Action::AddBookmark, "Bookmark this view", &[Key::B]),
                shift(Action::NextBookmark, "Next bookmark", &[Key::J]),
            ],
        ],
    },
    Menu {
        name: "View",
        groups: &[
            &[
                plain(Action::ZoomIn, "Zoom in", &[Key::CloseBracket]),
                plain(Action::ZoomOut, "Zoom out", &[Key::OpenBracket]),
                plain(Action::OneToOne, "One pixel a cell", &[Key::Num1]),
                plain(Action::Fit, "Fit the pattern", &[Key::F]),
                shift(Action::FitSelection, "Fit the selection", &[Key::F]),
                plain(Action::AutoFit, "Keep it fitted", &[Key::T]),
                plain(Action::FullScreen, "Full screen", &[Key::F11]),
            ],
            &[
                plain(Action::Show(Side::Library), "Library", &[Key::L]),
                plain(Action::Show(Side::World), "World", &[Key::W]),
                plain(Action::Show(Side::Analysis), "Analysis", &[Key::I]),
                plain(Action::Show(Side::Search), "Soup search", &[Key::U]),
            ],
            &[
                shift(Action::Show(Side::Colours), "Colours", &[Key::O]),
                plain(Action::NextColouring, "Next colouring", &[Key::O]),
                plain(Action::Activity, "Colour by activity", &[Key::H]),
                ctrl(Action::Lines, "Grid lines", &[Key::L]).in_a_page(Modifiers::SHIFT, &[Key::L]),
                plain(Action::Preview, "Preview the next generation", &[Key::P]),
            ],
            &[plain(Action::Help, "Help", &[Key::F1, Key::Questionmark])],
        ],
    },
];

pub(super) const TOOLS: &[Binding] = &[
    plain(Action::Use(Tool::Draw), "Draw", &[Key::F2]),
    plain(Action::Use(Tool::Erase), "Erase", &[Key::F3]),
    plain(Action::Use(Tool::Select), "Select", &[Key::F4]),
    plain(Action::Use(Tool::Move), "Move", &[Key::F5]).in_a_page(Modifiers::NONE, &[Key::M]),
];

const IN_NO_MENU: &[Binding] = &[
    plain(Action::Place, "Place the paste", &[]),
    plain(Action::Show(Side::Menu), "Menu", &[]),
    plain(Action::Colour(Colouring::Plain), "Plain", &[]),
    plain(Action::Colour(Colouring::Age), "Age", &[]),
    plain(Action::Colour(Colouring::Activity), "Activity", &[]),
    plain(Action::Colour(Colouring::Trails), "Trails", &[]),
    plain(Action::Theme(Theme::Dark), "Dark", &[]),
    plain(Action::Theme(Theme::Light), "Light", &[]),
    plain(Action::Theme(Theme::ColourBlind), "Colour-blind safe", &[]),
    plain(Action::Theme(Theme::Ocean), "Ocean", &[]),
    plain(Action::Theme(Theme::Neon), "Neon", &[]),
    plain(Action::Pan(Direction::Left), "Pan left", &[Key::ArrowLeft]),
    plain(Action::Pan(Direction::Right), "Pan right", &[Key::ArrowRight]),
    plain(Action::Pan(Direction::Up), "Pan up", &[Key::ArrowUp]),
    plain(Action::Pan(Direction::Down), "Pan down", &[Key::ArrowDown]),
];

pub(super) fn bindings() -> impl Iterator<Item = &'static Binding> {
    MENUS.iter().flat_map(Menu::bindings).chain(TOOLS).chain(IN_NO_MENU)
}

impl Menu {
    /// Those that exist on this platform.
    pub fn bindings(&self) -> impl Iterator<Item = &'static Binding> {
        self.groups.iter().copied().flatten().filter(|binding| binding.action.exists_here())
    }
}

impl Binding {
    /// The key to use where the usual one belongs to the browser.
    const fn in_a_page(self, modifiers: Modifiers, keys: &'static [Key]) -> Self {
        if IS_WEB { Self { keys, modifiers, ..self } } else { self }
    }

    /// The shortcut as this system writes it, or nothing.
    pub fn shortcut(&self, context: &egui::Context) -> String {
        match self.keys.first() {
            None => String::new(),
            Some(Key::Period) => ">".into(),
            Some(Key::Comma) => "<".into(),
            Some(key @ (Key::Plus | Key::Minus | Key::OpenBracket | Key::CloseBracket)) => key.symbol_or_name().into(),
            Some(&key) => context.format_shortcut(&KeyboardShortcut::new(self.modifiers, key)),
        }
    }
}

impl Action {
    /// Shift counts only where it tells two actions apart, because some keyboards need it for `+` or a digit.
    pub fn for_key(key: Key, held: Modifiers) -> Option<Self> {
        match key {
            Key::Cut => return Some(Self::Cut),
            Key::Copy => return Some(Self::Copy),
            Key::Paste => return Some(Self::Paste),
            _ => {}
        }
        let fitting = bindings().filter(|binding| {
            let wanted = binding.modifiers;
            // On a Mac, Ctrl is not the command key.
            let has_command =
                if wanted.ctrl { held.ctrl } else { wanted.command == held.command && (held.command || !held.ctrl) };
            binding.keys.contains(&key) && has_command && !held.alt && (held.shift || !wanted.shift)
        });
        fitting.max_by_key(|binding| binding.modifiers.shift).map(|binding| binding.action)
    }

    /// Keyboards have these symbols in many places, some behind AltGr, so they go by the text that is typed.
    pub fn for_symbol(text: &str) -> Option<Self> {
        match text {
            ">" => Some(Self::Transform(Symmetry::Clockwise)),
            "<" => Some(Self::Transform(Symmetry::Anticlockwise)),
            "[" | "]" | "+" | "-" | "=" | "?" => Self::for_key(Key::from_name(text)?, Modifiers::NONE),
            _ => None,
        }
    }

    /// A page can neither quit nor search, and only a page has an address.
    pub fn exists_here(self) -> bool {
        if IS_WEB { !matches!(self, Self::Quit | Self::Show(Side::Search)) } else { self != Self::CopyLink }
    }

    /// Whether holding its key down does it again and again.
    pub fn repeats(self) -> bool {
        use Action::*;
        matches!(self, Undo | Redo | NextGeneration | NextStep | StepBack | Faster | Slower | ZoomIn | ZoomOut)
            || matches!(self, Pan(_) | Nudge(_) | Advance(_))
    }

    /// Whether the keys that come after it may be meant for a text box that it opens.
    pub fn opens_text_box(self) -> bool {
        matches!(self, Self::GoTo | Self::GoToCell | Self::TypePace | Self::Show(Side::Library))
    }

    /// Whether it changes only how things look, and so need not wait for what was asked before it.
    pub fn is_only_a_look(self) -> bool {
        use Action::*;
        matches!(self, ZoomIn | ZoomOut | OneToOne | Pan(_) | Show(_) | Lines | Minimap | Glide | FullScreen | Help)
            || matches!(self, Activity | NextColouring | Colour(_) | Theme(_))
    }

    pub fn name(self) -> &'static str {
        bindings().find(|binding| binding.action == self).map_or("", |binding| binding.name)
    }

    pub fn tooltip(self, context: &egui::Context) -> String {
        let binding = bindings().find(|binding| binding.action == self);
        let shortcut = binding.map(|binding| binding.shortcut(context)).filter(|it| !it.is_empty());
        shortcut.map_or(self.name().into(), |shortcut| format!("{} ({shortcut})", self.name()))
    }
}
