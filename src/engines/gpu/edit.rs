//! Changing the cells of a field.

use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages;

use super::field::Field;
use super::kernel::workgroups_over;
use super::pipelines::Pipelines;
use super::sheet::Sheet;
use super::source::Utility;
use super::stream::Stream;
use crate::cells::pattern::tile::Tile;
use crate::cells::{Blend, Density, Pattern, Point, Soup};
use crate::device::GpuError;
use crate::engines::Edit;

/// A large pattern goes up this many tiles at a time.
const TILES_AT_ONCE: usize = 4096;

/// `Soup`, as `soup.wgsl` declares it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct SoupSettings {
    start: [u32; 2],
    end: [u32; 2],
    origin: [u32; 2],
    seed: [u32; 2],
    density: [u32; 2],
    colours: u32,
    padding: u32,
}

/// As `patch.wgsl` declares it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct DrawsOn {
    dead: u32,
    live: u32,
    padding: [u32; 2],
}

/// The cells in the even positions of a row.
fn even_cells(row: u64) -> u32 {
    let masks = [0x3333_3333_3333_3333, 0x0f0f_0f0f_0f0f_0f0f, 0x00ff_00ff_00ff_00ff, 0x0000_ffff_0000_ffff, u64::MAX];
    (0..).zip(masks).fold(row & 0x5555_5555_5555_5555, |bits, (step, mask)| (bits | bits >> (1 << step)) & mask) as u32
}

impl Field {
    pub async fn apply(&mut self, pipelines: &Pipelines, stream: &mut Stream, edit: &Edit) -> Result<(), GpuError> {
        self.disturb(stream);
        match edit {
            Edit::Clear(area) => self.fill(pipelines, stream, Soup::new(*area, Density::NONE, 0)).await,
            // The shader makes two states or three.
            Edit::Soup(soup) if pipelines.rule.colours() > 2 => {
                self.fill(pipelines, stream, Soup::new(soup.area(), Density::NONE, 0)).await?;
                self.blend(pipelines, stream, &soup.to_pattern(pipelines.rule), Blend::Draw).await
            }
            Edit::Soup(soup) => self.fill(pipelines, stream, *soup).await,
            Edit::Blend(pattern, blend) => self.blend(pipelines, stream, pattern, *blend).await,
        }
    }

    async fn fill(&mut self, pipelines: &Pipelines, stream: &mut Stream, soup: Soup) -> Result<(), GpuError> {
        let Some(area) = self.local(soup.area()) else { return Ok(()) };
        let origin = soup.origin().offset(-self.area.x, -self.area.y);
        let settings = SoupSettings {
            start: [area.x as u32, area.y as u32],
            end: [area.right() as u32, area.bottom() as u32],
            origin: [origin.x as u32, origin.y as u32],
            seed: [soup.seed() as u32, (soup.seed() >> 32) as u32],
            density: soup.density().coarse_and_fine(),
            colours: pipelines.rule.colours().into(),
            padding: 0,
        };
        let inputs = pipelines.inputs(&pipelines.gpu.buffer(16, BufferUsages::STORAGE), settings);
        for sheet in self.sheets.iter_mut().filter(|sheet| sheet.area.intersection(area).is_some()) {
            let workgroups = workgroups_over(sheet.texels);
            pipelines.dispatch(stream.pass(), Utility::Fill, &[&sheet.groups[0], &inputs], workgroups);
            stream.finish().await?;
            sheet.flip();
        }
        Ok(())
    }

    async fn blend(
        &self,
        pipelines: &Pipelines,
        stream: &mut Stream,
        pattern: &Pattern,
        blend: Blend,
    ) -> Result<(), GpuError> {
        let pattern = pattern.translated(-self.area.x, -self.area.y).aligned_to(Point::ORIGIN);
        let mask = |draws: bool| if draws { u32::MAX } else { 0 };
        let draws_on = DrawsOn { dead: mask(blend != Blend::Erase), live: mask(blend == Blend::Draw), padding: [0; 2] };
        let planes = pipelines.rule.bit_planes();
        for sheet in &self.sheets {
            let mut tiles = Vec::new();
            pattern.for_each_tile(sheet.area, |corner, tile| tiles.push((corner, tile)));
            for some in tiles.chunks(TILES_AT_ONCE) {
                let mut words = Vec::new();
                some.iter().for_each(|&(corner, tile)| add_patches(&mut words, sheet, corner, tile, planes));
                let (inputs, workgroups) = pipelines.patches(&words, draws_on);
                pipelines.dispatch(stream.pass(), Utility::Blend, &[&sheet.groups[0], &inputs], workgroups);
                pipelines.dispatch(stream.pass(), Utility::Commit, &[&sheet.groups[1], &inputs], workgroups);
                stream.finish().await?;
            }
        }
        Ok(())
    }

    /// Copies the cells that both fields cover. Their corners are a whole number of tiles apart.
    pub fn copy_from(&mut self, stream: &mut Stream, old: &Self) {
        for to in &self.sheets {
            for (from, part) in old.parts_of(to.area.translated(self.area.x, self.area.y)) {
                let moved = part.translated(old.area.x - self.area.x, old.area.y - self.area.y);
                stream.copy_texels((&from.textures[0], from.texels_of(part)), (&to.textures[0], to.texels_of(moved)));
            }
            stream.flush();
        }
    }
}

fn add_patches(words: &mut Vec<u32>, sheet: &Sheet, corner: Point, tile: &Tile, planes: usize) {
    let first = sheet.texels_of(corner.into());
    for y in (0..64).step_by(2).filter(|&y| tile.occupied(y) | tile.occupied(y + 1) != 0) {
        for row in (0..planes).flat_map(|plane| [tile.row(plane, y), tile.row(plane, y + 1)]) {
            words.extend([even_cells(row), even_cells(row >> 1)]);
        }
        words.extend([first.x as u32, first.y as u32 + y as u32 / 2, 0, 0]);
    }
}
