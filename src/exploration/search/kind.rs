//! The kinds of object that a search counts.

use std::cmp::Reverse;
use std::fmt;

/// What an apgcode stands for. Displayed, it is a heading for such objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ObjectKind {
    /// A gun, a puffer, or anything else that grows.
    Grower,
    /// With its period.
    Spaceship(u64),
    /// With its period.
    Oscillator(u64),
    /// Of any size.
    StillLife,
    /// A code that says none of those.
    Other,
}

impl ObjectKind {
    /// The most remarkable come first.
    pub(super) fn rank(self) -> (u8, Reverse<u64>) {
        match self {
            Self::Grower => (0, Reverse(0)),
            Self::Spaceship(period) => (1, Reverse(period)),
            Self::Oscillator(period) => (2, Reverse(period)),
            Self::StillLife => (3, Reverse(0)),
            Self::Other => (4, Reverse(0)),
        }
    }

    pub(crate) fn of(code: &str) -> Self {
        let head = code.strip_prefix("ov_").or(code.strip_prefix('x')).unwrap_or("").split('_').next().unwrap_or("");
        match head.split_at_checked(1).map(|(letter, number)| (letter, number.parse())) {
            _ if code.starts_with("yl") || code.starts_with("zz_") || code == "ov_growth" => Self::Grower,
            Some(("q", Ok(period))) => Self::Spaceship(period),
            Some(("p", Ok(period))) => Self::Oscillator(period),
            Some(("s", Ok(_))) => Self::StillLife,
            _ => Self::Other,
        }
    }
}

impl fmt::Display for ObjectKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Grower => f.write_str("Puffers, guns and other growth"),
            Self::Spaceship(period) => write!(f, "Spaceships of period {period}"),
            Self::Oscillator(period) => write!(f, "Oscillators of period {period}"),
            Self::StillLife => f.write_str("Still lifes"),
            Self::Other => f.write_str("Other objects"),
        }
    }
}
