//! Whole rows of a grid, copied from one engine to another as the blocks have them.

use bytemuck::Zeroable;
use hashbrown::HashMap;

use super::Cpu;
use super::row::Row;
use crate::cells::{Point, Rect};
use crate::engines::EngineError;

/// By the x of each column of blocks that has any: its rows from the top, one plane after another.
pub(crate) struct Rows(HashMap<i64, Vec<Row>>);

impl Rows {
    /// Each column's x, and then its rows.
    pub fn to_bytes(&self) -> Vec<u8> {
        Vec::from_iter(self.0.iter().flat_map(|(x, rows)| [bytemuck::bytes_of(x), bytemuck::cast_slice(rows)])).concat()
    }
}

/// Where a plane's rows for `part` of the block at `corner` are, in a column of a copy of `area`.
fn places_in_copy(area: Rect, corner: Point, part: Rect, plane: usize) -> std::ops::Range<usize> {
    let first = plane * area.height as usize + (corner.y + part.y - area.y) as usize;
    first..first + part.height as usize
}

impl Cpu {
    pub fn copy_rows(&self, area: Rect) -> Rows {
        let (mut columns, length) = (HashMap::new(), self.logic.planes * area.height as usize);
        for (place, part) in self.blocks_in(area) {
            let corner = self.area_of(place).corner();
            let copy = columns.entry(corner.x).or_insert_with(|| vec![Row::zeroed(); length]);
            for (plane, rows) in self.blocks[&place].cells.iter().enumerate() {
                copy[places_in_copy(area, corner, part, plane)]
                    .copy_from_slice(&rows[part.y as usize..part.bottom() as usize]);
            }
        }
        Rows(columns)
    }

    /// The rows that [`Rows::to_bytes`] wrote, if they are `height` high.
    pub fn rows_from_bytes(&self, bytes: &[u8], height: u64) -> Option<Rows> {
        let columns = bytes.chunks_exact(8 + size_of::<Row>() * self.logic.planes * height as usize);
        let column =
            |bytes: &[u8]| (bytemuck::pod_read_unaligned(&bytes[..8]), bytemuck::pod_collect_to_vec(&bytes[8..]));
        columns.remainder().is_empty().then(|| Rows(columns.map(column).collect()))
    }

    pub fn paste_rows(&mut self, area: Rect, Rows(columns): &Rows) -> Result<(), EngineError> {
        let has_block = |place: &Point| self.blocks.contains_key(place);
        let matters = |(place, _): &(Point, Rect)| has_block(place) || columns.contains_key(&self.area_of(*place).x);
        let (parts, planes) = (Vec::from_iter(self.parts_of(area).filter(matters)), self.logic.planes);
        self.check_room_for((self.blocks.len() + parts.iter().filter(|(place, _)| !has_block(place)).count()) as u128)?;
        self.edit_blocks(parts, |block, corner, part| match columns.get(&corner.x) {
            Some(copy) => block.edit_rows(part, planes, |plane, rows| {
                rows.copy_from_slice(&copy[places_in_copy(area, corner, part, plane)]);
            }),
            None => block.clear(part),
        });
        Ok(())
    }
}
