//! The formats that give every cell of a rectangle, and nothing else: NumPy arrays, and PBM and PNG pictures.
//!
//! Cells go in and out 64 rows at a time, so a large field is never held at a byte a cell.

mod npy;
mod pbm;
mod png;

use std::io::{self, BufRead, Write};

use super::draft::{Draft, Placement};
use super::{Format, LONGEST_SIDE_OF_ARRAY as LONGEST, ReadError, Shade};
use crate::cells::pattern::tile::Tile;
use crate::cells::{Pattern, Rect, State, Symmetry, World};

/// A very wide array is written fewer rows at a time, since nothing counts these bytes against a limit on memory.
const MAX_CELLS_IN_A_BAND: u64 = 1 << 23;

/// The format that starts with these bytes, if it is one of these. Other kinds of picture are refused by name.
pub(super) fn format_of(start: &[u8]) -> Result<Option<Format>, ReadError> {
    let other_picture = match start {
        b"\x93NUM" => return Ok(Some(Format::Npy)),
        b"\x89PNG" => return Ok(Some(Format::Png)),
        [b'P', b'1'..=b'6', b' ' | b'\t' | b'\r' | b'\n', next] if !next.is_ascii_alphabetic() => {
            return Ok(Some(Format::Pbm));
        }
        [0xff, 0xd8, 0xff, _] => "JPEG, which blurs cells",
        b"GIF8" => "GIF",
        _ => return Ok(None),
    };
    Err(not_cells(format!(
        "this is a {other_picture}; a picture of cells is a PNG or a PBM, with a pixel for each cell"
    )))
}

pub(super) fn read(
    format: Format,
    source: &mut dyn BufRead,
    memory: u64,
    alive: Option<Shade>,
) -> Result<Draft, ReadError> {
    let mut draft = Draft::default();
    let outcome = match format {
        Format::Npy => npy::read(source, memory),
        Format::Pbm => pbm::read(source, memory, alive, &mut draft),
        _ => png::read(source, memory, alive, &mut draft),
    };
    let (cells, frame) = outcome.map_err(|error| match error {
        ReadError::Io(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => {
            not_cells(format!("the {format} is cut short; save or fetch it again"))
        }
        other => other,
    })?;
    (draft.document.world.pattern, draft.document.frame) = (cells, Some(frame));
    draft.placement = Placement::Framed(frame);
    Ok(draft)
}

pub(super) fn write(format: Format, world: &World, frame: Rect, out: &mut impl Write) -> io::Result<()> {
    match format {
        Format::Npy => npy::write(world, frame, out),
        Format::Pbm => pbm::write(world, frame, out),
        _ => png::write(world, frame, out),
    }
}

fn not_cells(problem: impl Into<String>) -> ReadError {
    ReadError::NotCells(problem.into())
}

fn check_memory(needed: u128, memory: u64) -> Result<(), ReadError> {
    let limit = || crate::base::numbers::memory(memory);
    let refusal = || not_cells(format!("the cells need more than the limit of {}; allow more memory", limit()));
    if needed > memory.into() { Err(refusal()) } else { Ok(()) }
}

/// Reads a rectangle from (0, 0). `next_row` is given the number of each row, and the place for its states.
fn read_rows(
    [width, height]: [u64; 2],
    memory: u64,
    mut next_row: impl FnMut(u64, &mut [State]) -> Result<(), ReadError>,
) -> Result<(Pattern, Rect), ReadError> {
    if width == 0 || height == 0 || width.max(height) > LONGEST {
        return Err(not_cells(format!("it is {width}x{height}, and a side can be from 1 to {LONGEST} cells")));
    }
    let (mut cells, mut states, mut bytes) = (Pattern::default(), Vec::new(), u128::from(width * height.min(64)));
    for top in (0..height).step_by(64) {
        check_memory(bytes, memory)?;
        let band = Rect::new(0, top as i64, width, 64.min(height - top));
        states.clear();
        // The band grows as its rows come, so a header alone cannot claim much memory.
        for y in top..top + band.height {
            let start = states.len();
            states.resize(start + width as usize, 0);
            next_row(y, &mut states[start..])?;
        }
        let added = Pattern::from_array(band, &states)?;
        bytes += added.tile_count() * u128::from(Tile::bytes((added.highest_state() | 1).ilog2() as u64 + 1));
        cells = cells.with(&added);
    }
    check_memory(bytes, memory)?;
    Ok((cells, Rect::new(0, 0, width, height)))
}

/// Shows `write` the states in each row of `frame`.
fn write_rows(world: &World, frame: Rect, mut write: impl FnMut(&[State]) -> io::Result<()>) -> io::Result<()> {
    let rows = (MAX_CELLS_IN_A_BAND / frame.width).clamp(1, 64);
    (frame.y..frame.bottom()).step_by(rows as usize).try_for_each(|y| {
        let band = Rect { y, height: frame.bottom().abs_diff(y).min(rows), ..frame };
        world.true_cells(band).to_array(band).chunks(frame.width as usize).try_for_each(&mut write)
    })
}

/// Cells of two states, eight to a byte from its highest bit, as both kinds of picture have them.
fn as_bits(row: &[State]) -> Vec<u8> {
    let byte = |eight: &[State]| eight.iter().fold(0, |bits, state| bits << 1 | state) << (8 - eight.len());
    row.chunks(8).map(byte).collect()
}

/// The greatest number that divides both sides of a picture and both ends of every run of its cells.
fn width_of_blocks(cells: &Pattern, frame: Rect) -> u64 {
    let (mut width, mut runs) = (num_integer::gcd(frame.width, frame.height), cells.runs());
    while let Some(run) = runs.next().filter(|_| width > 1) {
        width = [run.start.x as u64, run.length].into_iter().fold(width, num_integer::gcd);
    }
    width
}

/// Black or opaque pixels are the live cells by custom, but so many of them may well be the background. A little over half is only
/// a small pattern with no margin, or a soup that is half alive: such a soup's deviation is half the root of its area.
fn check_not_mostly_alive(live_pixels: u128, frame: Rect) -> Result<(), ReadError> {
    let most = (frame.area() * 3 / 5).min(frame.area() / 2 + 2 * frame.area().isqrt());
    if live_pixels > most { Err(ReadError::AmbiguousPicture) } else { Ok(()) }
}

/// Warns of a picture that seems to have several pixels a cell. That can also be chance, so it is still read.
fn note_if_magnified(cells: &Pattern, frame: Rect, draft: &mut Draft) {
    let side = match width_of_blocks(cells, frame) {
        1 => 1,
        width => num_integer::gcd(width, width_of_blocks(&cells.transformed(Symmetry::Transpose), frame)),
    };
    // A lone square is more likely a block than a magnified cell.
    if side > 1 && cells.population() > u128::from(side * side) {
        draft.notice(format!(
            "each pixel was read as a cell, but they come in squares of {side}x{side}; if the picture is magnified, \
             shrink it to a pixel a cell"
        ));
    }
}

#[cfg(test)]
mod tests;
