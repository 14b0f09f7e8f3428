//! The questions that the window asks, and their answers.

use std::path::PathBuf;

use super::contents::Contents;
use super::files::{FileUse, Saving};
use super::intent::Reading;
use crate::base::parse_count;
use crate::cells::{Point, Rect, World};
use crate::graphics::export::Export;
use crate::interaction::editor::{Moment, Setup, Travel};

/// What would drop a pattern or a game.
pub(super) enum Leaving {
    Quit,
    CloseTab,
    /// One tab's edits have been given up on the way out, and other tabs may have some too.
    CloseTabAndQuit,
    Open(Box<Contents>),
    Game,
}

/// A design that is to be saved, and that is not of the same generation as its file, or as other unsaved edits.
pub(super) struct OtherGeneration {
    pub design: Moment,
    /// The generation that the tab's file has, if that is another one.
    pub in_file: Option<u64>,
    /// The first earlier generation with edits that are in no file.
    pub unsaved: Option<u64>,
    /// The file that it could replace.
    pub in_place: Option<PathBuf>,
}

/// A question that has the window to itself.
pub(super) enum Dialog {
    Unsaved(Leaving),
    OtherGeneration(OtherGeneration),
    /// The design is saved, but edits that a move in time has left behind are not.
    LeftBehind(Leaving),
    GameInProgress(Leaving),
    WouldCut(Setup, u128),
    /// Cells for an empty field, which were made for another rule.
    TheirRule(World),
    /// A picture that is mostly black.
    WhichAlive(PathBuf, Reading),
    GoTo(String),
    GoToCell(String),
    Pace(String),
    /// Stands in for the system's file dialog.
    Path(FileUse, String),
    Export(Export),
    Duel(crate::interaction::duel::Settings),
    Help,
}

impl Dialog {
    pub fn has_text_box(&self) -> bool {
        matches!(self, Self::GoTo(_) | Self::GoToCell(_) | Self::Pace(_) | Self::Path(..))
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Unsaved(_) => "Save your edits?",
            Self::OtherGeneration(_) => "Save another generation?",
            Self::LeftBehind(_) => "Drop your later edits?",
            Self::GameInProgress(_) => "Leave the game?",
            Self::TheirRule(_) => "Use the pattern's rule?",
            Self::WhichAlive(..) => "Which pixels are alive?",
            Self::WouldCut(..) => "Cut cells off?",
            Self::GoTo(_) => "Go to generation",
            Self::GoToCell(_) => "Go to a cell",
            Self::Pace(_) => "Steps a frame",
            Self::Path(FileUse::Open, _) => "Open a file",
            Self::Path(FileUse::Browse, _) => "Add a folder",
            Self::Path(FileUse::Save(Saving::Generation(_)), _) => "Save this generation as",
            Self::Path(..) => "Save as",
            Self::Export(_) if crate::base::platform::IS_WEB => "Export a picture",
            Self::Export(_) => "Export a picture or video",
            Self::Duel(_) => "Two-player game",
            Self::Help => "Help",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Answer {
    Yes,
    /// The second of two ways to go ahead.
    Other,
    Cancel,
}

/// The move that the text of [`Dialog::GoTo`] asks for.
pub(super) fn travel_for(text: &str) -> Result<Travel, &'static str> {
    match text.trim().split_at_checked(1) {
        Some(("+", count)) => parse_count(count).map(Travel::Forward),
        Some(("-", count)) => parse_count(count).map(Travel::Back),
        _ => parse_count(text).map(Travel::To),
    }
}

/// The cell that the text of [`Dialog::GoToCell`] names. It can be written as the readout and the status bar write
/// numbers.
pub(super) fn cell_for(text: &str) -> Result<Point, &'static str> {
    const ADVICE: &str = "Write two whole numbers, such as 120, -45.";
    let text = text.trim().trim_matches(['(', ')', '[', ']']).trim().replace('−', "-");
    // If spaces part the two numbers, a comma within one of them is between its thousands.
    let words = text.split([' ', ';']).map(|word| word.trim_matches(',')).filter(|word| !word.is_empty());
    let parts = if words.clone().count() == 1 { text.split(',').collect() } else { Vec::from_iter(words) };
    let coordinate = |word: &str| -> Result<i64, &str> {
        let size = parse_count(word.strip_prefix(['-', '+']).unwrap_or(word)).or(Err(ADVICE))?;
        Ok(i64::try_from(size).unwrap_or(i64::MAX) * if word.starts_with('-') { -1 } else { 1 })
    };
    let [x, y] = parts[..] else { return Err(ADVICE) };
    let cell = Point::new(coordinate(x)?, coordinate(y)?);
    Some(cell).filter(|&cell| Rect::EVERYTHING.contains(cell)).ok_or("The plane ends 2^62 cells from the origin.")
}
