//! Drawing, erasing and XOR.

/// How the live cells of one pattern act on another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Blend {
    /// They replace what is under them.
    Draw,
    /// They kill what is under them.
    Erase,
    /// They are drawn on dead cells, and kill live ones.
    Toggle,
}

impl Blend {
    /// Blends one plane of a row, given which cells are occupied in either.
    pub fn apply(self, below: u64, below_occupied: u64, above: u64, above_occupied: u64) -> u64 {
        below & !above_occupied
            | match self {
                Self::Draw => above,
                Self::Erase => 0,
                Self::Toggle => above & !below_occupied,
            }
    }
}
