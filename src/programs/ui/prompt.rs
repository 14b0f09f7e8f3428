//! The questions that are answered with one line of text, and what that text asks for.

use super::intent::Intent;
use crate::base::{grouped, parse_count};
use crate::cells::{Point, Rect};
use crate::documents::format::labels::Label;
use crate::interaction::editor::{Command, Status, Task, Travel};

pub(super) enum Prompt {
    GoTo,
    GoToCell,
    Pace,
    StartHere,
    /// With the selection.
    Shift(Rect),
    AlongPath,
    /// With the label as it is, which has no text if it is a new one.
    Label(Label),
}

/// What a prompt says.
pub(super) struct Wording {
    pub title: &'static str,
    /// In the empty box.
    pub example: &'static str,
    pub advice: &'static str,
    pub button: &'static str,
}

impl Prompt {
    pub fn wording(&self) -> Wording {
        let [title, example, advice, button] = match self {
            Self::GoTo => ["Go to generation", "5206, 1e9, 2^40, +100 or -100", "", "Go"],
            Self::GoToCell => ["Go to a cell", "x, y, such as 120, -45", "", "Go"],
            Self::Pace => [
                "Steps a frame",
                "30, 46, 1e6 or 2^20",
                "A run shows the generations that are multiples of this.",
                "Set",
            ],
            Self::StartHere => [
                "Make this the start",
                "0",
                "The cells on the screen get this generation number. Reset comes back to them, and Save writes them.",
                "Set",
            ],
            Self::Shift(_) => ["Shift the selection", "Right, down, such as 10, -3", "", "Shift"],
            Self::AlongPath => [
                "Move along its path",
                "Generations, such as 30 or -100",
                "The rest of the field stands still.",
                "Move",
            ],
            Self::Label(label) if label.text.is_empty() => {
                ["New label", "Its text", "Write \\n to start another line.", "Add"]
            }
            Self::Label(_) => ["Change the label", "", "Leave it empty to remove the label.", "Change"],
        };
        Wording { title, example, advice, button }
    }

    /// What `text` asks for, or what is wrong with it.
    pub fn read(&self, text: &str, status: &Status) -> Result<Intent, String> {
        let (first, grid) = (status.start.generation, status.setup.topology.area());
        let outside = || format!("The grid goes from {} to {}.", grid.corner(), grid.last());
        Ok(match *self {
            Self::GoTo => match travel_for(text)? {
                Travel::To(generation) if generation < first => {
                    return Err(format!("The earliest generation known is {}.", grouped(first)));
                }
                travel => Intent::Jump(travel),
            },
            Self::GoToCell => {
                Intent::GoToCell(Some(cell_for(text)?).filter(|&it| grid.contains(it)).ok_or_else(outside)?)
            }
            Self::Pace => Intent::Send(Command::SetPace(text.parse()?)),
            Self::StartHere => Task::StartHere(parse_count(text)?).into(),
            Self::Shift(area) => {
                let by = cell_for(text)?;
                let fits = [area.corner(), area.last()].iter().all(|corner| grid.contains(corner.offset(by.x, by.y)));
                Intent::Shift(fits.then_some(by).ok_or_else(outside)?)
            }
            Self::AlongPath => {
                Intent::AlongPath(signed(text.trim()).ok_or("Write a whole number, such as 30 or -100.")?)
            }
            Self::Label(Label { at, zoom, .. }) => Intent::Label(Label::new(at, zoom, &text.replace("\\n", "\n"))),
        })
    }
}

fn travel_for(text: &str) -> Result<Travel, &'static str> {
    match text.trim().split_at_checked(1) {
        Some(("+", count)) => parse_count(count).map(Travel::Forward),
        Some(("-", count)) => parse_count(count).map(Travel::Back),
        _ => parse_count(text).map(Travel::To),
    }
}

/// A number that is too large comes out as the largest.
fn signed(word: &str) -> Option<i64> {
    let size = parse_count(word.strip_prefix(['-', '−', '+']).unwrap_or(word)).ok()?;
    Some(i64::try_from(size).unwrap_or(i64::MAX) * if word.starts_with(['-', '−']) { -1 } else { 1 })
}

/// Two numbers. They can be written as the readout and the status bar write numbers.
pub(super) fn cell_for(text: &str) -> Result<Point, &'static str> {
    const ADVICE: &str = "Write two whole numbers, such as 120, -45.";
    let text = text.trim().trim_matches(['(', ')', '[', ']']).trim();
    // If spaces part the two numbers, a comma within one of them is between its thousands.
    let words = text.split([' ', ';']).map(|word| word.trim_matches(',')).filter(|word| !word.is_empty());
    let parts = if words.clone().count() == 1 { text.split(',').collect() } else { Vec::from_iter(words) };
    let [x, y] = parts[..] else { return Err(ADVICE) };
    let cell = Point::new(signed(x).ok_or(ADVICE)?, signed(y).ok_or(ADVICE)?);
    Some(cell).filter(|&cell| Rect::EVERYTHING.contains(cell)).ok_or("The plane ends 2^62 cells from the origin.")
}
