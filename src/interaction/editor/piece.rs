//! The selection's cells as a piece that floats over the field, from its first move until it is let go.
//!
//! The engine has only one layer of cells, so the editor remembers which are the piece's and which lie under it. It
//! does so for each moment since the piece was picked up, because an undo can lead back to any of them.

use std::collections::BTreeMap;

use super::{Editor, Moment, Revision};
use crate::cells::{Blend, Pattern, Point, Rect, Rule, Symmetry, WorldError};
use crate::engines::{Edit, EngineError};

pub(super) struct Piece {
    pub cells: Pattern,
    /// The field's own cells in the selection.
    pub covered: Pattern,
}

/// What has become of the present selection's piece.
#[derive(Default)]
pub(super) struct Hold {
    pieces: BTreeMap<Moment, Piece>,
    /// Where the selection was before and after each edit that moved it.
    pub places: BTreeMap<Revision, Rect>,
}

/// Where `area` lies once it has been turned about its middle.
pub(crate) fn transformed_area(area: Rect, symmetry: Symmetry) -> Rect {
    if symmetry.apply(Point::new(1, 0)).y == 0 {
        return area;
    }
    let shift = ((i128::from(area.width) - i128::from(area.height)) / 2) as i64;
    Rect { width: area.height, height: area.width, ..area.translated(shift, -shift) }
}

/// The cells that are alive, without any that are only marked or dying.
pub(super) fn living(cells: &Pattern, rule: Rule) -> Pattern {
    if (1..=cells.highest_state()).all(|state| rule.is_alive(state)) {
        return cells.clone();
    }
    cells.with_states(|state| if rule.is_alive(state) { state } else { 0 })
}

/// The part of `above` that can be drawn over `below` without removing a live cell.
pub(super) fn addable(above: &Pattern, below: &Pattern, rule: Rule) -> Pattern {
    let alive = living(above, rule);
    alive.with(&above.without(&alive).without(&living(below, rule)))
}

impl Editor {
    /// The piece in the selection `area`, if it has been moved there.
    pub(super) fn floating(&self, area: Rect) -> Option<Piece> {
        let Piece { cells, covered } = self.hold.pieces.get(&self.now())?;
        let is_whole = cells.bounds().is_none_or(|bounds| area.encloses(bounds));
        is_whole.then(|| Piece { cells: cells.clone(), covered: covered.within(area) })
    }

    /// That piece, or else all the cells of `area`.
    pub(super) async fn piece(&mut self, area: Rect) -> Result<Piece, EngineError> {
        Ok(match self.floating(area) {
            Some(piece) => piece,
            None => Piece { cells: self.simulation.snapshot(area).await?, covered: Pattern::default() },
        })
    }

    /// The edits that take the piece in `area` off the field.
    pub(super) fn lifting(&self, area: Rect) -> Vec<Edit> {
        let uncovered = self.floating(area).map(|piece| Edit::Blend(piece.covered, Blend::Draw));
        [Edit::Clear(area)].into_iter().chain(uncovered).collect()
    }

    /// Takes the piece in `area` away, and has `cells` float in `to` as what has become of it.
    pub(super) async fn replace_piece(&mut self, area: Rect, cells: Pattern, to: Rect) -> Result<(), EngineError> {
        let (rule, topology) = (self.simulation.rule(), self.simulation.topology());
        if !topology.area().encloses(to) {
            return Err(WorldError::DoesNotFit { bounds: to, topology }.into());
        }
        let uncovered = self.floating(area).map(|piece| piece.covered.within(to)).unwrap_or_default();
        let covered = self.simulation.snapshot(to).await?.outside(area).with(&uncovered);
        let (mut edits, before) = (self.lifting(area), self.revision);
        edits.push(Edit::Blend(addable(&cells, &covered, rule), Blend::Draw));
        self.edit(edits).await?;
        self.hold.places.extend([(before, area), (self.revision, to)]);
        self.hold.pieces.insert(self.now(), Piece { cells, covered });
        Ok(())
    }

    /// Makes a change that leaves the selection's cells where they are, so that a piece goes on floating through it.
    pub(super) async fn still_holding<T>(
        &mut self,
        change: impl AsyncFnOnce(&mut Self) -> Result<T, EngineError>,
    ) -> Result<T, EngineError> {
        let piece = self.hold.pieces.get(&self.now());
        let layers = piece.map(|it| [&it.cells, &it.covered].map(|cells| self.simulation.world_of(cells.clone())));
        let outcome = change(self).await?;
        if let Some([cells, covered]) = layers.map(|it| it.map(|world| self.setup().convert(&world).pattern)) {
            self.hold.pieces.insert(self.now(), Piece { cells, covered });
        }
        Ok(outcome)
    }

    pub(super) async fn carry(&mut self, area: Rect, by: Point) -> Result<(), EngineError> {
        let cells = self.piece(area).await?.cells.translated(by.x, by.y);
        self.replace_piece(area, cells, area.translated(by.x, by.y)).await
    }

    pub(super) async fn transform(&mut self, area: Rect, symmetry: Symmetry) -> Result<(), EngineError> {
        let (from, to) = (area.transformed(symmetry), transformed_area(area, symmetry));
        let cells = self.piece(area).await?.cells.transformed(symmetry);
        self.replace_piece(area, cells.translated(-from.x, -from.y).translated(to.x, to.y), to).await
    }
}
