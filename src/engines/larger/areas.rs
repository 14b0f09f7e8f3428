//! Divides the cells that may change into the areas that are each stepped in one go.
//!
//! An area needs the sums of a margin around it, so one large area is cheaper than many small ones. But it should not
//! take in much that cannot change, and its sums should stay in the cache. So the box around all the cells is cut in two,
//! and the parts again, until each is small and mostly due.

use crate::cells::{Rect, Size};

/// The largest area. It is also at least eight margins each way, so that most of what it reads is its own.
const LARGEST: Size = Size::new(512, 512);

/// Areas that cover all of `due`. Each is a whole number of tiles wide, and no two touch the same tile.
pub(super) fn covering(due: impl Iterator<Item = Rect>, margin: u32) -> Vec<Rect> {
    let widened = |cells: Rect| {
        let x = cells.x & !63;
        Rect { x, width: cells.right().abs_diff(x).next_multiple_of(64), ..cells }
    };
    let least = (8 * margin).next_multiple_of(64);
    let mut areas = Vec::new();
    divide(due.map(widened).collect(), Size::new(LARGEST.width.max(least), LARGEST.height.max(least)), &mut areas);
    areas
}

fn divide(due: Vec<Rect>, largest: Size, areas: &mut Vec<Rect>) {
    let Some(bounds) = due.iter().copied().reduce(Rect::union) else { return };
    let tiles = bounds.in_blocks_of(Size::square(64));
    let parts = |tiles: u64, cells: u32| tiles.div_ceil(u64::from(cells / 64));
    let (across, down) = (parts(tiles.width, largest.width), parts(tiles.height, largest.height));
    let is_mostly_due = || 3 * due.iter().map(|cells| cells.area()).sum::<u128>() >= 2 * bounds.area();
    if across == 1 && down == 1 && (tiles.area() == 1 || is_mostly_due()) {
        return areas.push(bounds);
    }
    // The cut leaves a whole number of equal parts on each side.
    let cut = |first: i64, tiles: u64, parts: u64| {
        64 * (first + (u128::from(tiles) * u128::from(parts / 2) / u128::from(parts)) as i64)
    };
    let first_half = if (across, tiles.width) > (down, tiles.height) {
        Rect { width: cut(tiles.x, tiles.width, across.max(2)).abs_diff(bounds.x), ..bounds }
    } else {
        Rect { height: cut(tiles.y, tiles.height, down.max(2)).abs_diff(bounds.y), ..bounds }
    };
    for half in bounds.without(first_half).chain([first_half]) {
        divide(due.iter().filter_map(|cells| cells.intersection(half)).collect(), largest, areas);
    }
}

#[cfg(test)]
mod tests {
    use hashbrown::HashSet;

    use super::*;

    #[test]
    fn every_due_cell_is_in_an_area_and_no_tile_is_in_two() {
        let mut random = fastrand::Rng::with_seed(1);
        for count in 1..40 {
            let mut rectangle =
                || Rect::new(random.i64(-900..900), random.i64(-900..900), random.u64(1..700), random.u64(1..90));
            let due = Vec::from_iter((0..count).map(|_| rectangle()));
            let (areas, mut tiles) = (covering(due.iter().copied(), 8), HashSet::new());
            for area in &areas {
                assert!(area.x % 64 == 0 && area.width % 64 == 0 && area.width.max(area.height) <= 512, "{area}");
                assert!(area.in_blocks_of(Size::square(64)).points().all(|tile| tiles.insert(tile)), "{area}");
            }
            for cells in due {
                let covered = areas.iter().filter_map(|area| area.intersection(cells)).map(Rect::area);
                assert_eq!(covered.sum::<u128>(), cells.area());
            }
        }
    }

    #[test]
    fn the_space_between_two_bugs_is_left_out() {
        let bugs = [Rect::new(-20, -10, 30, 30), Rect::new(1 << 60, 300, 30, 30)];
        assert_eq!(covering(bugs.into_iter(), 8), [Rect::new(1 << 60, 300, 64, 30), Rect::new(-64, -10, 128, 30)]);
    }
}
