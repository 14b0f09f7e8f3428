//! Pictures drawn with no GPU, as PNG and GIF.

use std::io::{self, Write};
use std::time::Duration;

use hashbrown::HashMap;

use super::palette::{Colour, line_strength};
use super::{Camera, Look, Vector};
use crate::base::{CancelToken, Cancelled};
use crate::cells::{Pattern, Picture, Point, Size, State};
use crate::documents::format::DEAD_COLOUR_KEYWORD;

/// Pixels, each the number of one of up to 256 colours.
pub(crate) struct Canvas {
    size: Size,
    colours: Vec<u8>,
    pixels: Vec<u8>,
    dead: Colour,
}

/// What decides the colour of a pixel.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Ink {
    Line,
    /// Beyond a bounded grid.
    Outside,
    Sample(u32),
}

impl Canvas {
    /// What the camera sees of `cells`, at its own size.
    pub fn of(cells: &Pattern, look: Look, token: &CancelToken) -> Result<Self, Cancelled> {
        let cells = cells.aligned_to(look.camera.cell_at(Vector::default()));
        Self::of_samples(&cells.picture_unless(look.camera.viewport(), token)?, look, token)
    }

    /// The memory that [`Canvas::of`] takes: a byte for each pixel, and for each sample two counts and its value.
    pub fn bytes_to_draw(camera: &Camera) -> u128 {
        let samples = camera.viewport().raster(Default::default()).size.area();
        (camera.size().x * camera.size().y) as u128 + 12 * u128::from(samples)
    }

    /// As [`Canvas::of`], from cells that have been sampled already.
    pub fn of_samples(picture: &Picture, look: Look, token: &CancelToken) -> Result<Self, Cancelled> {
        let Look { camera, rule, topology, palette, has_lines } = look;
        let size = Size::new(camera.size().x as u32, camera.size().y as u32);
        let (Picture { raster, samples }, palette) = (picture, palette.under(rule));
        let (grid, far) = (topology.area(), palette.far(rule));
        let has_lines = has_lines && line_strength(camera.scale()) > 0.0;
        let colour_of = |ink: Ink| match ink {
            Ink::Line => palette.dead.mixed(palette.line, line_strength(camera.scale()).max(0.6)),
            Ink::Outside => palette.outside,
            Ink::Sample(state) if raster.level == 0 => palette.of_state(state as State, rule.last_state()),
            Ink::Sample(shares) => far.of(shares),
        };

        let (pixels, dead) = (Vec::with_capacity(size.area() as usize), colour_of(Ink::Sample(0)));
        let mut canvas = Self { size, colours: Vec::new(), pixels, dead };
        let mut numbers = HashMap::<Ink, u8>::new();
        let cell_at = |x: u32, y: f64| camera.cell_at(Vector::new(f64::from(x) - 0.5, y + 0.5));
        let mut above: Vec<Point> = (0..=size.width).map(|x| cell_at(x, -1.0)).collect();
        let mut row = above.clone();
        for y in (0..size.height).map(f64::from) {
            token.check()?;
            // Square cells are in the same columns in every row.
            let first = cell_at(0, y);
            for (x, cell) in (0..).zip(&mut row) {
                *cell = if camera.is_hexagonal { cell_at(x, y) } else { Point { y: first.y, ..*cell } };
            }
            for ((&west, &cell), &north) in row.iter().zip(&row[1..]).zip(&above[1..]) {
                let ink = match raster.index(cell.into()).map_or(0, |index| samples[index]) {
                    _ if has_lines && (cell != west || cell != north) && grid.contains(cell) => Ink::Line,
                    0 if !grid.contains(cell) => Ink::Outside,
                    sample => Ink::Sample(sample),
                };
                let number = *numbers.entry(ink).or_insert_with(|| canvas.number_for(colour_of(ink)));
                canvas.pixels.push(number);
            }
            std::mem::swap(&mut above, &mut row);
        }
        Ok(canvas)
    }

    /// Red, green and blue.
    pub fn colours(&self) -> &[[u8; 3]] {
        self.colours.as_chunks().0
    }

    pub fn pixels(&self) -> &[u8] {
        &self.pixels
    }

    /// Finds or adds a colour. A rule with 256 of its own leaves no room for the lines, so then the nearest has to do.
    fn number_for(&mut self, Colour(new): Colour) -> u8 {
        let known = self.colours();
        if let Some(number) = known.iter().position(|&colour| colour == new) {
            return number as u8;
        }
        let distance = |&number: &u8| {
            known[usize::from(number)].iter().zip(new).map(|(a, b)| u32::from(a.abs_diff(b))).sum::<u32>()
        };
        match u8::try_from(known.len()) {
            Ok(next) => {
                self.colours.extend(new);
                next
            }
            Err(_) => (0..=u8::MAX).min_by_key(distance).unwrap_or(0),
        }
    }

    pub fn write_png(&self, mut out: impl Write) -> io::Result<()> {
        let mut encoder = png::Encoder::new(&mut out, self.size.width, self.size.height);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(&self.colours[..]);
        let Colour([red, green, blue]) = self.dead;
        encoder.add_text_chunk(DEAD_COLOUR_KEYWORD.into(), format!("#{red:02x}{green:02x}{blue:02x}"))?;
        let mut writer = encoder.write_header()?;
        // Given all the pixels at once, the encoder would keep all that it makes of them.
        let mut rows = writer.stream_writer_with_size(1 << 16)?;
        rows.write_all(&self.pixels)?;
        rows.finish()?;
        writer.finish()?;
        out.flush()
    }
}

/// A looping GIF, written as its frames come.
pub(crate) struct Animation<W: Write>(gif::Encoder<W>);

fn as_io(error: gif::EncodingError) -> io::Error {
    if let gif::EncodingError::Io(error) = error { error } else { io::Error::other(error) }
}

impl<W: Write> Animation<W> {
    /// A side is at most 65,535 pixels.
    pub fn new(out: W, size: Size) -> io::Result<Self> {
        let mut encoder = gif::Encoder::new(out, size.width as u16, size.height as u16, &[]).map_err(as_io)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(as_io)?;
        Ok(Self(encoder))
    }

    pub fn add(&mut self, Canvas { size, colours, pixels, .. }: Canvas, time: Duration) -> io::Result<()> {
        let frame = gif::Frame::from_palette_pixels(size.width as u16, size.height as u16, pixels, colours, None);
        let delay = (time.as_secs_f64() * 100.0).round() as u16;
        self.0.write_frame(&gif::Frame { delay, ..frame }).map_err(as_io)
    }

    pub fn finish(self) -> io::Result<()> {
        self.0.into_inner().map_err(as_io)?.flush()
    }
}
