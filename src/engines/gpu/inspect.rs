//! Reading a field: its totals, or its cells.

use super::field::Field;
use super::pacer::Work;
use super::pipelines::Pipelines;
use super::source::Utility;
use super::stream::{Stream, Surveyed};
use crate::cells::pattern::tile::Tile;
use crate::cells::{Extent, Pattern, Point, Rect, Size};
use crate::device::GpuError;

/// Cells come down about this many bytes at a time.
const BYTES_AT_ONCE: u64 = 16 << 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Survey {
    pub generation: u64,
    pub extent: Extent,
    pub digest: u64,
}

impl Survey {
    /// The latest that has come back.
    pub fn latest(stream: &Stream) -> Option<Self> {
        let (Surveyed { generation, corner }, totals) = stream.latest_totals?;
        Some(Self { generation, extent: totals.extent(corner), digest: totals.digest() })
    }
}

/// A row in its natural order, from its even and its odd cells.
fn zipped(even: u32, odd: u32) -> u64 {
    let masks = [
        0x5555_5555_5555_5555,
        0x3333_3333_3333_3333,
        0x0f0f_0f0f_0f0f_0f0f,
        0x00ff_00ff_00ff_00ff,
        0x0000_ffff_0000_ffff,
    ];
    let spread =
        |cells: u32| (0..5).rev().fold(u64::from(cells), |bits, step| (bits | bits << (1 << step)) & masks[step]);
    spread(even) | spread(odd) << 1
}

impl Field {
    /// Records a survey of the cells, which are at `generation`, unless there has been one. It does not wait for it.
    pub async fn survey(&self, pipelines: &Pipelines, stream: &mut Stream, generation: u64) -> Result<(), GpuError> {
        if stream.last_surveyed() == Some(generation) {
            return Ok(());
        }
        self.survey_again(pipelines, stream, generation).await
    }

    /// The same, even if there has been one.
    pub async fn survey_again(
        &self,
        pipelines: &Pipelines,
        stream: &mut Stream,
        generation: u64,
    ) -> Result<(), GpuError> {
        stream.begin_survey();
        let totals = stream.totals_group.clone();
        for sheet in &self.sheets {
            let tiles = sheet.area.in_blocks_of(Tile::SIZE);
            let workgroups = Size::new(tiles.width.div_ceil(16) as u32, tiles.height.div_ceil(4) as u32);
            let pass = stream.ride_along(Work::reading(sheet.area.area())).await?;
            pipelines.dispatch(pass, Utility::Survey, &[&sheet.groups[0], &totals], workgroups);
        }
        stream.end_survey(Surveyed { generation, corner: self.area.corner() });
        Ok(())
    }

    pub async fn snapshot(&self, pipelines: &Pipelines, stream: &mut Stream, area: Rect) -> Result<Pattern, GpuError> {
        let planes = pipelines.rule.bit_planes();
        let mut tiles = Vec::new();
        for (sheet, part) in self.parts_of(area) {
            let places = part.in_blocks_of(Tile::SIZE);
            let rows_at_once = (BYTES_AT_ONCE / (512 * planes as u64 * places.width.max(16))).max(1);
            for top in (places.y..places.bottom()).step_by(rows_at_once as usize) {
                let band = Rect { y: top, height: rows_at_once.min(places.bottom().abs_diff(top)), ..places };
                let texels = sheet.texels_of(Rect::new(band.x * 64, band.y * 64, band.width * 64, band.height * 64));
                let texels = Rect { y: texels.y * planes as i64, height: texels.height * planes as u64, ..texels };
                let add_tiles = |bytes: &[u8], stride: usize| {
                    let tile = |place: Point| {
                        Tile::from_fn(planes, |plane, y| {
                            let row = ((place.y - top) as usize * 32 + y / 2) * planes + plane;
                            let at = row * stride + 16 * (place.x - band.x) as usize + y % 2 * 8;
                            let [even, odd] = bytemuck::pod_read_unaligned(&bytes[at..at + 8]);
                            zipped(even, odd)
                        })
                    };
                    tiles.extend(band.points().filter_map(|place| Some((place, tile(place)?))));
                };
                stream.read_texels(&sheet.textures[0], texels, add_tiles).await?;
            }
        }
        Ok(Pattern::from_tiles(self.area.corner(), tiles).within(self.area).within(area))
    }
}
