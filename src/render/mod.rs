//! Turns an engine's samples into pixels.

mod camera;
mod field;

pub(crate) use camera::{Camera, Vector};
pub(crate) use field::FieldRenderer;

/// Red, green and blue, as a screen shows them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Colour(pub [u8; 3]);

impl Colour {
    pub const fn hex(digits: u32) -> Self {
        let [_, red, green, blue] = digits.to_be_bytes();
        Self([red, green, blue])
    }
}

/// The colours of the field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Palette {
    /// Beyond the edges of a bounded grid.
    pub outside: Colour,
    pub dead: Colour,
    pub line: Colour,
    pub alive: Colour,
    /// State 2. Later states fade from this to `faded`.
    pub second: Colour,
    pub faded: Colour,
}

impl Palette {
    pub const DARK: Self = Self {
        outside: Colour::hex(0x1c222c),
        dead: Colour::hex(0x0b0e14),
        line: Colour::hex(0x1d2430),
        alive: Colour::hex(0x7df0c8),
        second: Colour::hex(0xff9d4d),
        faded: Colour::hex(0x5a2a6e),
    };
}

/// A pass that draws over all of `target`.
pub(crate) fn begin_pass(encoder: &mut wgpu::CommandEncoder, target: &wgpu::Texture) -> wgpu::RenderPass<'static> {
    let view = &target.create_view(&Default::default());
    let attachment =
        wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops: Default::default() };
    let descriptor = wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() };
    encoder.begin_render_pass(&descriptor).forget_lifetime()
}
