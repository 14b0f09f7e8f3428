//! A pattern as bytes, for checkpoints and for messages between processes. Dense cells take a bit each for every binary
//! digit of their states, and a part that the tree shares is written once, so a far future from HashLife stays small.
//!
//! Checkpoint files hold these bytes, so a change here needs a new version of those. Numbers are little-endian.
//!
//! ```text
//! pattern   level: u8, x: i128, y: i128, square         the side is 2^level, and (x, y) the top-left cell
//! square    0                                           empty
//!           1, four squares                             above level 6: north-west, north-east, south-west, south-east
//!           1, count: u8, so many planes                at level 6, from the lowest binary digit of the states
//!           2, n: u32                                   the same as the square that was finished nth, from 0
//! plane     rows: u64, a u64 for each of its ones       the rows that have cells; the leftmost cell is bit 0
//! ```

use hashbrown::HashMap;
use sha2::{Digest, Sha256};

use super::Pattern;
use super::tile::{BitPlane, Tile, ones};
use super::tree::{self, Corner, Identity, Tree};

const EMPTY: u8 = 0;
const NEW: u8 = 1;
const REPEATED: u8 = 2;

/// Far above any tree that covers the plane, and far below an overflow.
const HIGHEST_LEVEL: u32 = 100;

fn pack_tile(tile: &Tile, bytes: &mut Vec<u8>) {
    bytes.push(tile.bit_planes().len() as u8);
    for plane in tile.bit_planes() {
        bytes.extend(plane.iter().rfold(0u64, |rows, &row| rows << 1 | u64::from(row != 0)).to_le_bytes());
        plane.iter().filter(|&&row| row != 0).for_each(|row| bytes.extend(row.to_le_bytes()));
    }
}

fn pack(square: &Tree, finished: &mut HashMap<Identity, u32>, bytes: &mut Vec<u8>) {
    if square.is_none() {
        return bytes.push(EMPTY);
    } else if let Some(number) = finished.get(&Identity::of(square)) {
        bytes.push(REPEATED);
        return bytes.extend(number.to_le_bytes());
    }
    bytes.push(NEW);
    match tree::tile(square) {
        Some(tile) => pack_tile(tile, bytes),
        None => (0..4).for_each(|quadrant| pack(tree::child(square, quadrant), finished, bytes)),
    }
    finished.insert(Identity::of(square), finished.len() as u32);
}

struct Unpacker<'a> {
    rest: &'a [u8],
    /// Each with its level.
    finished: Vec<(u32, Tree)>,
}

impl Unpacker<'_> {
    fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (taken, rest) = self.rest.split_first_chunk()?;
        self.rest = rest;
        Some(*taken)
    }

    fn plane(&mut self) -> Option<BitPlane> {
        let mut plane = [0; 64];
        for y in ones(u64::from_le_bytes(self.take()?)) {
            plane[y as usize] = u64::from_le_bytes(self.take()?);
        }
        Some(plane)
    }

    fn square(&mut self, level: u32) -> Option<Tree> {
        let square = match self.take()? {
            [EMPTY] => return Some(None),
            [REPEATED] => {
                let number = u32::from_le_bytes(self.take()?) as usize;
                return self.finished.get(number).filter(|(own, _)| *own == level).map(|(_, square)| square.clone());
            }
            [NEW] if level == Tile::LEVEL => {
                let [count] = self.take().filter(|&[count]| count <= 8)?;
                let mut planes = Vec::with_capacity(count.into());
                for _ in 0..count {
                    planes.push(self.plane()?);
                }
                tree::leaf(Tile::from_bit_planes(planes))
            }
            [NEW] => {
                let mut quadrant = || self.square(level - 1);
                tree::branch([quadrant()?, quadrant()?, quadrant()?, quadrant()?])
            }
            _ => return None,
        };
        self.finished.push((level, square.clone()));
        Some(square)
    }
}

/// It does not depend on which parts are shared.
fn hash(square: &Tree, done: &mut HashMap<Identity, [u8; 32]>) -> [u8; 32] {
    if square.is_none() {
        return [0; 32];
    }
    tree::memoised(done, Identity::of(square), |done| {
        let mut bytes = Vec::new();
        match tree::tile(square) {
            Some(tile) => pack_tile(tile, &mut bytes),
            None => bytes.extend((0..4).flat_map(|quadrant| hash(tree::child(square, quadrant), done))),
        }
        Sha256::digest(bytes).into()
    })
}

impl Pattern {
    pub(crate) fn packed(&self) -> Vec<u8> {
        let mut bytes = [&[self.level as u8][..], &self.corner.x.to_le_bytes(), &self.corner.y.to_le_bytes()].concat();
        pack(&self.root, &mut HashMap::new(), &mut bytes);
        bytes
    }

    /// `None` if the bytes are not a pattern.
    pub(crate) fn unpacked(bytes: &[u8]) -> Option<Self> {
        let mut unpacker = Unpacker { rest: bytes, finished: Vec::new() };
        let level = Some(unpacker.take::<1>()?[0].into()).filter(|it| (Tile::LEVEL..=HIGHEST_LEVEL).contains(it))?;
        let mut place =
            || Some(i128::from_le_bytes(unpacker.take()?)).filter(|it| it.unsigned_abs() < 1 << HIGHEST_LEVEL);
        let corner = Corner { x: place()?, y: place()? };
        let root = unpacker.square(level)?;
        unpacker.rest.is_empty().then(|| Self::from_tree(root, level, corner))
    }

    /// A hash of the cells, wherever they are, which is the same in every process and release.
    pub(crate) fn sha256(&self) -> [u8; 32] {
        hash(&self.tight_square(), &mut HashMap::new())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cells::geometry::{Point, Rect};
    use crate::cells::pattern::{Density, Soup};
    use crate::cells::rule::Rule;

    fn soup(side: u64, rule: Rule) -> Pattern {
        Soup::new(Rect::new(-77, 5, side, side), Density::HALF, 3).to_pattern(rule)
    }

    #[test]
    fn any_pattern_comes_back_and_a_dense_one_takes_about_a_bit_a_cell() {
        let far_apart = Pattern::from_iter([Point::new(-(1 << 62), 0), Point::new((1 << 62) - 1, 1 << 61)]);
        for pattern in [Pattern::default(), soup(100, Rule::IMMIGRATION), soup(1024, Rule::LIFE), far_apart] {
            assert_eq!(Pattern::unpacked(&pattern.packed()), Some(pattern));
        }
        assert!(soup(1024, Rule::LIFE).packed().len() < 1024 * 1024 / 8 * 103 / 100);
    }

    #[test]
    fn a_shared_part_is_written_once() {
        let tile = soup(64, Rule::LIFE);
        let root = (0..30).fold(tile.root.clone(), |square, _| tree::branch([(); 4].map(|()| square.clone())));
        let pattern = Pattern::from_tree(root, Tile::LEVEL + 30, Corner::default());
        assert!(pattern.packed().len() < 1100);
        assert_eq!(Pattern::unpacked(&pattern.packed()).unwrap().population(), tile.population() << 60);
    }

    #[test]
    fn bytes_that_are_cut_short_are_refused_and_no_change_to_one_panics() {
        let bytes = soup(70, Rule::LIFE).packed();
        for at in 0..bytes.len() {
            assert_eq!(Pattern::unpacked(&bytes[..at]), None);
            for byte in [0, 1, 2, 255] {
                let changed = [&bytes[..at], &[byte], &bytes[at + 1..]].concat();
                let bounds = Pattern::unpacked(&changed).and_then(|pattern| pattern.bounds());
                assert!(bounds.is_none_or(|bounds| bounds.area() > 0));
            }
        }
    }

    #[test]
    fn the_hash_depends_on_the_cells_and_not_on_their_tree() {
        let pattern = soup(100, Rule::LIFE);
        assert_eq!(pattern.sha256(), Pattern::from_iter(pattern.cells()).translated(9, 1).sha256());
        assert_ne!(pattern.sha256(), pattern.outside(Rect::new(-40, 40, 3, 3)).sha256());
    }
}
