//! PNG, with a pixel for each cell. It is written as a PBM looks, in black on white, and read in any two colours.

use std::fmt;
use std::io::{self, BufRead, Cursor, Read, Write};

use png::{BitDepth, ColorType, DecodingError, Transformations};

use super::{as_bits, check_memory, check_not_mostly_alive, not_cells, note_if_magnified, read_rows, write_rows};
use crate::cells::{Pattern, Rect, World};
use crate::documents::format::draft::Draft;
use crate::documents::format::{DEAD_COLOUR_KEYWORD, ReadError, Shade};

const FULL: u16 = u16::MAX;

/// Red, green, blue and opacity.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Pixel([u16; 4]);

impl Pixel {
    const CLEAR: Self = Self([0; 4]);
    const BLACK: Self = Self([0, 0, 0, FULL]);
    const WHITE: Self = Self([FULL; 4]);

    /// Each of its samples has `depth` bytes, one or two.
    fn of(bytes: &[u8], depth: usize) -> Self {
        let sample = |nth: usize| u16::from_be_bytes([bytes[nth * depth], bytes[nth * depth + depth - 1]]);
        let pixel = match bytes.len() / depth {
            1 => [sample(0), sample(0), sample(0), FULL],
            2 => [0, 0, 0, 1].map(sample),
            3 => [sample(0), sample(1), sample(2), FULL],
            _ => [0, 1, 2, 3].map(sample),
        };
        if pixel[3] == 0 { Self::CLEAR } else { Self(pixel) }
    }

    /// From `#rrggbb`.
    fn parse(text: &str) -> Option<Self> {
        Some(Self::of(&u32::from_str_radix(text.strip_prefix('#')?, 16).ok()?.to_be_bytes()[1..], 1))
    }

    /// From 0 to 1. What is transparent counts as a middle grey, so that it is the background to black and to white.
    fn lightness(self) -> f32 {
        let [red, green, blue, _] = self.0.map(|sample| f32::from(sample) / f32::from(FULL));
        if self == Self::CLEAR { 0.5 } else { 0.299 * red + 0.587 * green + 0.114 * blue }
    }
}

impl fmt::Display for Pixel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let samples = &self.0[..if self.0[3] == FULL { 3 } else { 4 }];
        let fits_in_bytes = samples.iter().all(|sample| sample % 0x101 == 0);
        let digits =
            |sample: &u16| if fits_in_bytes { format!("{:02x}", sample >> 8) } else { format!("{sample:04x}") };
        match *self {
            Self::CLEAR => f.write_str("transparent"),
            Self::BLACK => f.write_str("black"),
            Self::WHITE => f.write_str("white"),
            _ => write!(f, "#{}", String::from_iter(samples.iter().map(digits))),
        }
    }
}

fn damaged(error: DecodingError) -> ReadError {
    match error {
        DecodingError::IoError(cause) => cause.into(),
        other => not_cells(format!("the PNG is damaged ({other}); save or fetch it again")),
    }
}

pub(super) fn read(
    source: &mut dyn BufRead,
    memory: u64,
    alive: Option<Shade>,
    draft: &mut Draft,
) -> Result<(Pattern, Rect), ReadError> {
    // The decoder needs to seek, and the source may be a pipe.
    let mut file = Vec::new();
    check_memory(source.take(memory.saturating_add(1)).read_to_end(&mut file)? as u128, memory)?;
    let mut decoder = png::Decoder::new(Cursor::new(file));
    decoder.set_transformations(Transformations::EXPAND);
    let mut reader = decoder.read_info().map_err(damaged)?;
    let (info, (kind, bits)) = (reader.info(), reader.output_color_type());
    let depth = bits as usize / 8;
    let pixel_length = kind.samples() * depth;
    let [width, height] = [info.width, info.height].map(u64::from);
    let mark = info.uncompressed_latin1_text.iter().find(|chunk| chunk.keyword == DEAD_COLOUR_KEYWORD);
    let marked_as_dead = mark.and_then(|chunk| Pixel::parse(&chunk.text));
    if info.is_animated() {
        return Err(not_cells("this PNG is an animation; save one frame of it"));
    }
    // The rows of an interlaced picture are whole only at its end.
    let (mut interlaced, row_length) = (Vec::new(), width as usize * pixel_length);
    if info.interlaced {
        let length = u128::from(height) * row_length as u128;
        check_memory(length, memory.min(1 << 32))?;
        interlaced = vec![0; length as usize];
        reader.next_frame(&mut interlaced).map_err(damaged)?;
    }
    let (mut rows, mut colours) = (interlaced.chunks(row_length), Vec::new());
    let (in_second_colour, frame) = read_rows([width, height], memory, |y, states| {
        let row = match rows.next() {
            Some(row) => row,
            None => reader.next_row().map_err(damaged)?.ok_or(io::Error::from(io::ErrorKind::UnexpectedEof))?.data(),
        };
        let pixels = row.chunks(pixel_length).map(|bytes| Pixel::of(bytes, depth));
        for (x, (state, pixel)) in states.iter_mut().zip(pixels).enumerate() {
            if let [first, second] = colours[..] {
                if (pixel != first) & (pixel != second) {
                    return Err(not_cells(format!(
                        "the picture has more than two colours: {first}, {second}, and {pixel} at ({x}, {y}); cells \
                         need one pixel each, with no grid lines, shades or smoothing"
                    )));
                }
            } else if !colours.contains(&pixel) {
                colours.push(pixel);
            }
            *state = (pixel != colours[0]).into();
        }
        Ok(())
    })?;
    reader.finish().map_err(damaged)?;

    let of_second = in_second_colour.population();
    let counted = Vec::from_iter(colours.iter().copied().zip([frame.area() - of_second, of_second]));
    let is_first_alive = match (alive, marked_as_dead) {
        (Some(shade), _) => {
            let other = colours.get(1).map_or(0.5, |colour| colour.lightness());
            (colours[0].lightness() > other) == (shade == Shade::White)
        }
        // A picture whose colours have been changed since keeps its mark.
        (None, Some(dead)) if colours.contains(&dead) || colours.len() == 1 => colours[0] != dead,
        _ => colours[0] != background(&counted, frame, draft)?,
    };
    let cells = if is_first_alive { in_second_colour.inverted_in(frame) } else { in_second_colour };
    note_if_magnified(&cells, frame, draft);
    Ok((cells, frame))
}

/// Which of the one or two colours is dead, going by them and by how many pixels each has.
fn background(colours: &[(Pixel, u128)], frame: Rect, draft: &mut Draft) -> Result<Pixel, ReadError> {
    let pixels_in = |wanted: Pixel| colours.iter().copied().find(|&(colour, _)| colour == wanted);
    match *colours {
        _ if let Some((blank, pixels)) = [Pixel::CLEAR, Pixel::WHITE].into_iter().find_map(pixels_in) => {
            check_not_mostly_alive(frame.area() - pixels, frame).map(|()| blank)
        }
        [(Pixel::BLACK, _)] => Err(ReadError::AmbiguousPicture),
        [(first, of_first), (second, of_second)] => {
            let (dead, live) = if of_second > of_first { (second, first) } else { (first, second) };
            draft.notice(format!("neither colour is white, so the rarer one, {live}, was read as the live cells"));
            Ok(dead)
        }
        _ => Err(not_cells(format!("the picture is all {}; draw live cells in black, on white", colours[0].0))),
    }
}

pub(super) fn write(world: &World, frame: Rect, out: &mut impl Write) -> io::Result<()> {
    let mut encoder = png::Encoder::new(out, frame.width as u32, frame.height as u32);
    encoder.set_color(ColorType::Grayscale);
    encoder.set_depth(BitDepth::One);
    // The filters are made for shades, and do nothing for bits.
    encoder.set_filter(png::Filter::NoFilter);
    encoder.add_text_chunk(DEAD_COLOUR_KEYWORD.into(), "#ffffff".into())?;
    let mut writer = encoder.write_header()?;
    let mut rows = writer.stream_writer_with_size(1 << 16)?;
    write_rows(world, frame, |row| rows.write_all(&Vec::from_iter(as_bits(row).into_iter().map(|alive| !alive))))?;
    rows.finish()?;
    Ok(writer.finish()?)
}
