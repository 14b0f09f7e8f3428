//! A texture with the icons of a rule's states, drawn at the size that they are shown in.

use wgpu::{TextureFormat, TextureUsages};

use super::{Camera, Palette, Tiling};
use crate::cells::rule::appearance::Icons;
use crate::cells::{Rule, Size};
use crate::device::Gpu;

/// In pixels. Smaller cells are plain squares, and the icons of larger ones are stretched.
const SIDES: std::ops::RangeInclusive<u32> = 7..=64;
const ICONS_ACROSS: u32 = 16;

pub(super) struct IconSheet {
    pub texture: wgpu::Texture,
    /// What is in the texture.
    drawn: Option<(Rule, Palette, u32)>,
}

impl IconSheet {
    pub fn new(gpu: &Gpu) -> Self {
        let (size, usage) =
            (Size::square(ICONS_ACROSS * SIDES.end()), TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST);
        Self { texture: gpu.texture(size, TextureFormat::Rgba8Uint, usage), drawn: None }
    }

    /// The side of an icon in pixels, if this camera shows any.
    pub fn side_for(rule: Rule, camera: &Camera) -> Option<u32> {
        // A grid line takes one pixel of each cell.
        let side = ((camera.scale() - 1.0).round() as u32).min(*SIDES.end());
        let has_icons = rule.appearance().is_some_and(|it| !matches!(it.icons, Icons::None));
        Some(side).filter(|side| has_icons && SIDES.contains(side) && camera.tiling == Tiling::Squares)
    }

    pub fn update(&mut self, gpu: &Gpu, rule: Rule, palette: &Palette, side: u32) {
        let is_new = self.drawn.replace((rule, *palette, side)) != self.drawn;
        let Some(appearance) = rule.appearance().filter(|_| is_new) else { return };
        for state in 1..=rule.last_state() {
            let ink = palette.of_state(state, rule.last_state());
            let pixels = appearance.icons.draw(state, side as usize, ink.0, palette.dead.0);
            let bytes: Vec<u8> = pixels.into_iter().flat_map(|[red, green, blue]| [red, green, blue, 255]).collect();
            let (x, y) = (u32::from(state) % ICONS_ACROSS * side, u32::from(state) / ICONS_ACROSS * side);
            let texels = crate::Rect::square(crate::Point::new(x.into(), y.into()), side.into());
            gpu.write_texels(&self.texture, texels, &bytes, 4 * side);
        }
    }
}
