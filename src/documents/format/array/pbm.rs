//! Netpbm's bitmap, `.pbm`, in which 1 is black and alive. It is read as text (`P1`) or packed (`P4`), and written packed.

use std::io::{self, BufRead, Read, Write};

use super::{as_bits, check_not_mostly_alive, not_cells, note_if_magnified, read_rows, write_rows};
use crate::cells::{Pattern, Rect, World};
use crate::documents::format::draft::Draft;
use crate::documents::format::{ReadError, Shade};

/// How ours start, with a comment that leaves no doubt which pixels are alive. The digit after the name is the version.
const OUR_START: &str = "P4\n# gpulife 1: black is alive\n";

/// The next byte of text, where a comment counts as one space.
fn next_byte(source: &mut dyn BufRead) -> io::Result<u8> {
    let (mut byte, mut is_in_comment) = ([0], false);
    loop {
        source.read_exact(&mut byte)?;
        is_in_comment = byte == *b"#" || is_in_comment && !matches!(&byte, b"\n" | b"\r");
        if !is_in_comment {
            return Ok(byte[0]);
        }
    }
}

fn next_symbol(source: &mut dyn BufRead) -> io::Result<u8> {
    loop {
        let byte = next_byte(source)?;
        if !byte.is_ascii_whitespace() {
            return Ok(byte);
        }
    }
}

/// A number in the header. The one space after it is read too.
fn next_side(source: &mut dyn BufRead) -> Result<u64, ReadError> {
    let (mut side, mut byte) = (0u64, next_symbol(source)?);
    while byte.is_ascii_digit() {
        (side, byte) = (side.saturating_mul(10).saturating_add((byte - b'0').into()), next_byte(source)?);
    }
    if byte.is_ascii_whitespace() {
        Ok(side)
    } else {
        Err(not_cells("a PBM starts with P1 or P4, a width and a height"))
    }
}

pub(super) fn read(
    source: &mut dyn BufRead,
    memory: u64,
    alive: Option<Shade>,
    draft: &mut Draft,
) -> Result<(Pattern, Rect), ReadError> {
    let mut start = Vec::new();
    source.take(OUR_START.len() as u64).read_to_end(&mut start)?;
    let (alive, source) = (alive.or((start == OUR_START.as_bytes()).then_some(Shade::Black)), &mut start.chain(source));
    let is_packed = match [next_byte(source)?, next_byte(source)?][1] {
        b'1' => false,
        b'4' => true,
        _ => return Err(not_cells("this picture has greys or colours; save it as a PBM, in black and white")),
    };
    let (size, mut bits) = ([next_side(source)?, next_side(source)?], Vec::new());
    let (black, frame) = read_rows(size, memory, |y, states| {
        if is_packed {
            bits.resize(states.len().div_ceil(8), 0);
            source.read_exact(&mut bits)?;
            for (eight, byte) in states.chunks_mut(8).zip(&bits) {
                eight.iter_mut().enumerate().for_each(|(x, state)| *state = byte >> (7 - x) & 1);
            }
            return Ok(());
        }
        states.iter_mut().enumerate().try_for_each(|(x, state)| {
            *state = match next_symbol(source)? {
                digit @ (b'0' | b'1') => digit - b'0',
                other => {
                    let symbol = other.escape_ascii();
                    return Err(not_cells(format!("the pixel ({x}, {y}) is \"{symbol}\", and a PBM has only 0 and 1")));
                }
            };
            Ok(())
        })
    })?;
    match next_symbol(source) {
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {}
        Err(error) => return Err(error.into()),
        Ok(b'P') => draft.notice("only the first picture in the file was read".into()),
        Ok(_) => return Err(not_cells(format!("there is more than the {}x{} pixels of the header", size[0], size[1]))),
    }
    let cells = match alive {
        Some(Shade::Black) => black,
        Some(Shade::White) => black.inverted_in(frame),
        None => check_not_mostly_alive(black.population(), frame).map(|()| black)?,
    };
    note_if_magnified(&cells, frame, draft);
    Ok((cells, frame))
}

pub(super) fn write(world: &World, frame: Rect, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "{OUR_START}{} {}", frame.width, frame.height)?;
    write_rows(world, frame, |row| out.write_all(&as_bits(row)))
}
