//! Pictures drawn with no GPU, as PNG and GIF.

use std::io::{self, Write};
use std::time::Duration;

use hashbrown::HashMap;

use super::palette::{Colour, Palette, line_strength};
use super::{Camera, Vector};
use crate::geometry::{Point, Size};
use crate::pattern::{Picture, World};
use crate::rule::State;

/// Pixels, each the number of one of up to 256 colours.
pub(crate) struct Canvas {
    size: Size,
    colours: Vec<u8>,
    pixels: Vec<u8>,
}

impl Canvas {
    /// What `camera` sees, at its own size.
    pub fn of(world: &World, camera: &Camera, palette: &Palette, has_lines: bool) -> Self {
        let size = Size::new(camera.size().x as u32, camera.size().y as u32);
        let (viewport, palette) = (camera.viewport(), palette.under(world.rule));
        let first = camera.cell_at(Vector::new(0.0, 0.0));
        let Picture { raster, samples } = world.pattern.aligned_to(first).picture(viewport);
        let (grid, far) = (world.topology.area(), palette.far(world.rule));
        let colour_of = |cell: Point| match raster.index(cell.into()).map_or(0, |index| samples[index]) {
            0 if !grid.contains(cell) => palette.outside,
            state if raster.level == 0 => palette.of_state(state as State, world.rule.last_state()),
            shares => far.of(shares),
        };
        let line = (has_lines && line_strength(camera.scale()) > 0.0)
            .then(|| palette.dead.mixed(palette.line, line_strength(camera.scale()).max(0.6)));

        let mut canvas = Self { size, colours: Vec::new(), pixels: Vec::with_capacity(size.area() as usize) };
        let mut numbers = HashMap::<Colour, u8>::new();
        let cells_of_row = |y: f64| -> Vec<Point> {
            (0..=size.width).map(|x| camera.cell_at(Vector::new(f64::from(x) - 0.5, y + 0.5))).collect()
        };
        let mut above = cells_of_row(-1.0);
        for y in 0..size.height {
            let row = cells_of_row(y.into());
            for ((&west, &cell), &north) in row.iter().zip(&row[1..]).zip(&above[1..]) {
                let is_edge = (cell != west || cell != north) && grid.contains(cell);
                let colour = line.filter(|_| is_edge).unwrap_or_else(|| colour_of(cell));
                let number = *numbers.entry(colour).or_insert_with(|| canvas.number_for(colour));
                canvas.pixels.push(number);
            }
            above = row;
        }
        canvas
    }

    /// Adds a colour. A rule with 256 of its own leaves no room for the lines, so then the nearest has to do.
    fn number_for(&mut self, Colour(new): Colour) -> u8 {
        let known = self.colours.as_chunks::<3>().0;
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
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&self.pixels)?;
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

    pub fn add(&mut self, Canvas { size, colours, pixels }: Canvas, time: Duration) -> io::Result<()> {
        let frame = gif::Frame::from_palette_pixels(size.width as u16, size.height as u16, pixels, colours, None);
        let delay = (time.as_secs_f64() * 100.0).round() as u16;
        self.0.write_frame(&gif::Frame { delay, ..frame }).map_err(as_io)
    }

    pub fn finish(self) -> io::Result<()> {
        self.0.into_inner().map_err(as_io)?.flush()
    }
}
