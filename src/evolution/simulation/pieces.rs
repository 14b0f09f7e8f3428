//! Fetching the cells of a large grid a few rows at a time, so that there is never a second copy of them all.

use super::Simulation;
use crate::cells::{Pattern, Rect};
use crate::engines::EngineError;

/// A piece has about this many cells, which is 4 MiB for two states.
const CELLS_IN_A_PIECE: u64 = 1 << 25;

/// A vast grid is nearly all empty, and is not worth going through in more pieces than this.
const MAX_PIECES: u64 = 1 << 12;

impl Simulation {
    /// The cells in `area`, from the top. On an endless grid they are one piece, which keeps a HashLife tree shared.
    pub(crate) fn pieces(&mut self, area: Rect) -> impl Iterator<Item = Result<Pattern, EngineError>> {
        let grid = self.topology().area();
        let rows = match self.topology().size() {
            Some(_) => (CELLS_IN_A_PIECE / grid.width).max(grid.height.div_ceil(MAX_PIECES)).next_multiple_of(64),
            None => grid.height,
        };
        let bands = (0..grid.height.div_ceil(rows))
            .map(move |nth| Rect { height: rows, ..grid.translated(0, (nth * rows) as i64) });
        bands.filter_map(move |band| band.intersection(area)).map(|band| self.region(band))
    }
}
