//! The line of news, or the complaint, that floats over the field.

use std::time::Duration;

use web_time::Instant;

use super::intent::Intent;
use super::keys::Action;
use crate::editor::{Command, Travel};
use crate::words::printable;

const NEWS_TIME: Duration = Duration::from_secs(4);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Button {
    Dismiss,
    Fit,
    Save,
    /// For edits that were left behind.
    TakeBack,
    LetGo,
}

impl Button {
    pub fn label(self) -> &'static str {
        match self {
            Self::Dismiss | Self::LetGo => "Dismiss",
            Self::Fit => "Fit",
            Self::Save => "Save",
            Self::TakeBack => "Undo",
        }
    }

    pub fn intent(self) -> Intent {
        match self {
            Self::Dismiss => Intent::Dismiss,
            Self::Fit => Intent::Perform(Action::Fit),
            Self::Save => Intent::Perform(Action::Save),
            Self::TakeBack => Intent::Send(Command::Travel(Travel::Return)),
            Self::LetGo => Intent::Send(Command::ForgetLeftBehind),
        }
    }
}

#[derive(Clone)]
pub(super) struct Message {
    pub text: String,
    /// What the user must not miss stays until it is dismissed.
    pub until: Option<Instant>,
    pub buttons: &'static [Button],
}

impl Message {
    pub fn news(text: &str) -> Self {
        Self { text: printable(text), until: Some(Instant::now() + NEWS_TIME), buttons: &[] }
    }

    /// News that takes longer to read.
    pub fn hint(text: &str) -> Self {
        Self { text: text.into(), until: Some(Instant::now() + 3 * NEWS_TIME), buttons: &[] }
    }

    pub fn warning(text: &str) -> Self {
        let mut letters = printable(text).chars().collect::<Vec<_>>();
        letters.first_mut().into_iter().for_each(char::make_ascii_uppercase);
        Self { text: letters.into_iter().collect(), until: None, buttons: &[Button::Dismiss] }
    }

    pub fn with(self, buttons: &'static [Button]) -> Self {
        Self { buttons, ..self }
    }

    pub fn is_warning(&self) -> bool {
        self.until.is_none()
    }

    pub fn is_over(&self) -> bool {
        self.until.is_some_and(|until| until <= Instant::now())
    }

    /// This below `earlier`, if that is a warning which the user may not have seen yet.
    pub fn after(self, earlier: Option<Self>) -> Self {
        match earlier.filter(Self::is_warning) {
            Some(warning) => Self { text: format!("{}\n{}", warning.text, self.text), ..warning },
            None => self,
        }
    }
}
