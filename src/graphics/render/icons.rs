//! A texture with the icons of a rule's states, drawn at the size that they are shown in.

use wgpu::{TextureFormat, TextureUsages};

use super::Camera;
use crate::cells::Size;
use crate::cells::rule::appearance::{Icons, Rgb};
use crate::device::Gpu;

/// In pixels. Smaller cells are plain squares, and the icons of larger ones are stretched.
const SIDES: std::ops::RangeInclusive<u32> = 7..=64;
const ICONS_ACROSS: u32 = 16;

pub(super) struct IconSheet {
    pub texture: wgpu::Texture,
    /// What is in the texture.
    drawn: Option<(&'static [Rgb], u32)>,
}

impl IconSheet {
    pub fn new(gpu: &Gpu) -> Self {
        let (size, usage) =
            (Size::square(ICONS_ACROSS * SIDES.end()), TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST);
        Self { texture: gpu.texture(size, TextureFormat::Rgba8Uint, usage), drawn: None }
    }

    /// Each rule has `colours` of its own. Returns the side of an icon, in pixels.
    pub fn update(&mut self, gpu: &Gpu, icons: &Icons, colours: &'static [Rgb], camera: &Camera) -> u32 {
        // A grid line takes one pixel of each cell.
        let side = ((camera.scale() - 1.0).round() as u32).min(*SIDES.end());
        let is_plain = !SIDES.contains(&side) || camera.is_hexagonal || matches!(icons, Icons::None);
        let (icons, side) = if is_plain { (&Icons::None, 1) } else { (icons, side) };
        if self.drawn.replace((colours, side)).is_some_and(|old| std::ptr::eq(old.0, colours) && old.1 == side) {
            return side;
        }
        for (state, &ink) in (1..=u8::MAX).zip(&colours[1..]) {
            let pixels = icons.draw(state, side as usize, ink, colours[0]);
            let bytes: Vec<u8> = pixels.into_iter().flat_map(|[red, green, blue]| [red, green, blue, 255]).collect();
            let (x, y) = (u32::from(state) % ICONS_ACROSS * side, u32::from(state) / ICONS_ACROSS * side);
            let texels = crate::Rect::square(crate::Point::new(x.into(), y.into()), side.into());
            gpu.write_texels(&self.texture, texels, &bytes, 4 * side);
        }
        side
    }
}
