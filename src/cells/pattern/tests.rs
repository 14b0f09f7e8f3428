//! Every operation on a pattern, against the same operation on a plain map of cells.

use std::collections::BTreeMap;

use proptest::prelude::*;

use super::*;
use crate::testing::{cells, seeded};

fn as_map(cells: impl IntoIterator<Item = Cell>) -> BTreeMap<Point, State> {
    cells.into_iter().map(|cell| (cell.at, cell.state)).collect()
}

fn from_map(map: impl IntoIterator<Item = (Point, State)>) -> Vec<Cell> {
    let mut cells: Vec<_> = map.into_iter().map(|(at, state)| Cell { at, state }).collect();
    cells.sort();
    cells
}

/// The cells in a tree whose lattice is `shift` off the usual one.
fn off_lattice(cells: &[Cell], shift: i64) -> Pattern {
    let moved: Pattern = cells.iter().map(|&cell| Cell { at: cell.at.offset(-shift, 3 * shift), ..cell }).collect();
    moved.translated(shift, -3 * shift)
}

fn listed(pattern: &Pattern) -> Vec<Cell> {
    pattern.cells().collect()
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn a_pattern_holds_its_cells(cells in cells(255), shift in -99..99i64) {
        let (pattern, map) = (off_lattice(&cells, shift), as_map(cells.clone()));
        prop_assert_eq!(listed(&pattern), from_map(map.clone()));
        prop_assert_eq!(listed(&pattern.aligned_to(Point::new(5, 9))), listed(&pattern));
        prop_assert_eq!(pattern.population(), map.len() as u128);
        prop_assert_eq!(pattern.bounds(), map.keys().map(|&at| Rect::from(at)).reduce(Rect::union));
        prop_assert_eq!(pattern.highest_state(), map.values().copied().max().unwrap_or(0));
        prop_assert!(map.iter().all(|(&at, &state)| pattern.get(at) == state));
        prop_assert_eq!(&pattern, &off_lattice(&cells, 0));
    }

    #[test]
    fn turning_moves_every_cell(cells in cells(5), shift in -99..99i64) {
        let pattern = off_lattice(&cells, shift);
        for symmetry in Symmetry::ALL {
            let expected = from_map(pattern.cells().map(|cell| (symmetry.apply(cell.at), cell.state)));
            prop_assert_eq!(pattern.transformed(symmetry) == pattern, expected == listed(&pattern));
            prop_assert_eq!(listed(&pattern.transformed(symmetry)), expected);
        }
    }

    #[test]
    fn cutting_splits_the_cells(cells in cells(5), x in -99..50i64, y in -99..50i64, side in 1..200u64) {
        let (pattern, area) = (off_lattice(&cells, x), Rect::new(x, y, side, side / 2 + 1));
        let (inside, outside): (Vec<_>, Vec<_>) = pattern.cells().partition(|cell| area.contains(cell.at));
        prop_assert_eq!(listed(&pattern.within(area)), inside);
        prop_assert_eq!(listed(&pattern.outside(area)), outside);
    }

    #[test]
    fn blending_acts_cell_by_cell(below in cells(5), above in cells(2), shift in -99..99i64) {
        for blend in [Blend::Draw, Blend::Erase, Blend::Toggle] {
            let mut expected = as_map(below.clone());
            for (at, state) in as_map(above.clone()) {
                let was_alive = expected.remove(&at).is_some();
                if blend == Blend::Draw || blend == Blend::Toggle && !was_alive {
                    expected.insert(at, state);
                }
            }
            let blended = off_lattice(&below, 1).blended(&off_lattice(&above, shift), blend);
            prop_assert_eq!(listed(&blended), from_map(expected));
        }
    }

    #[test]
    fn a_picture_gives_each_samples_share(cells in cells(3), shift in -99..99i64, level in 0..9u32) {
        let block: Pattern = Rect::new(-9, -9, 30, 30).points().collect();
        let pattern = off_lattice(&cells, shift).with(&block);
        let viewport = Viewport { area: Rect::new(-70, -50, 130, 90), level };
        let picture = pattern.picture(viewport);
        prop_assert!(picture.raster.area().encloses(viewport.area));
        prop_assert_eq!(picture.samples, crate::testing::samples_of(&pattern, picture.raster));
    }
}

#[test]
fn cells_at_opposite_ends_of_the_plane_share_a_pattern() {
    let (first, last) = (Rect::EVERYTHING.corner(), Rect::EVERYTHING.last());
    let pattern = Pattern::from_iter([last]).with(&Pattern::from_iter([first]));
    assert_eq!(pattern.bounds(), Some(Rect::EVERYTHING));
    assert_eq!(pattern, Pattern::from_iter([first, last]));
}
