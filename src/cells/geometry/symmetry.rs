//! The eight ways to turn and mirror the lattice.

use super::Point;

/// A rotation or reflection about the origin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symmetry {
    /// No change.
    Identity,
    /// A quarter turn clockwise.
    Clockwise,
    /// A half turn.
    HalfTurn,
    /// A quarter turn anticlockwise.
    Anticlockwise,
    /// Left and right change places.
    FlipX,
    /// Top and bottom change places.
    FlipY,
    /// x and y change places.
    Transpose,
    /// A reflection in the other diagonal.
    AntiTranspose,
}

impl Symmetry {
    /// All eight.
    pub const ALL: [Self; 8] = [
        Self::Identity,
        Self::Clockwise,
        Self::HalfTurn,
        Self::Anticlockwise,
        Self::FlipX,
        Self::FlipY,
        Self::Transpose,
        Self::AntiTranspose,
    ];

    /// Where a cell goes.
    pub const fn apply(self, Point { x, y }: Point) -> Point {
        match self {
            Self::Identity => Point::new(x, y),
            Self::Clockwise => Point::new(-y, x),
            Self::HalfTurn => Point::new(-x, -y),
            Self::Anticlockwise => Point::new(y, -x),
            Self::FlipX => Point::new(-x, y),
            Self::FlipY => Point::new(x, -y),
            Self::Transpose => Point::new(y, x),
            Self::AntiTranspose => Point::new(-y, -x),
        }
    }
}
