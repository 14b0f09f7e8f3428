//! Plaintext: a picture in dots and letters, under comments that start with `!`.

use std::io::{self, Read, Write};

use super::draft::{Draft, Placement};
use super::text::Lines;
use super::{Document, ReadError};
use crate::geometry::{Point, Rect};
use crate::pattern::Pattern;

const LIVE: [char; 5] = ['O', '*', 'o', 'X', 'x'];

/// Whether a line is a row of a picture. After `!` comments, a symbol may have a count, as in dblife.
pub(super) fn is_row(text: &str, allows_counts: bool) -> bool {
    let is_symbol = |c: char| c == '.' || LIVE.contains(&c);
    text.ends_with(is_symbol) && text.chars().all(|c| is_symbol(c) || allows_counts && c.is_ascii_digit())
}

/// Adds one row, and returns the place after it.
pub(super) fn read_row(draft: &mut Draft, text: &str, mut at: Point, lines: &Lines) -> Result<Point, ReadError> {
    let mut count = 0u64;
    for symbol in text.chars() {
        match symbol.to_digit(10) {
            Some(digit) => count = count.saturating_mul(10).saturating_add(digit.into()),
            None => at = draft.add(at, std::mem::take(&mut count).max(1), (symbol != '.').into(), lines)?,
        }
    }
    Ok(at)
}

/// Reads `earlier_rows`, and then from the current line.
pub(super) fn read(mut draft: Draft, earlier_rows: &[String], lines: &mut Lines) -> Result<Draft, ReadError> {
    let mut frame = Rect::new(0, 0, 0, 0);
    let mut add = |draft: &mut Draft, row: &str, lines: &Lines| {
        let end = read_row(draft, row, Point::new(0, frame.bottom()), lines)?;
        frame = Rect::new(0, 0, frame.width.max(end.x as u64), frame.height + 1);
        if !row.is_empty() {
            draft.placement = Placement::Framed(frame);
        }
        Ok::<(), ReadError>(())
    };
    earlier_rows.iter().try_for_each(|row| add(&mut draft, row, lines))?;
    let mut after_gap = false;
    loop {
        match lines.text() {
            text if text.starts_with('!') => draft.note(&text[1..]),
            text if text.is_empty() || is_row(text, true) => add(&mut draft, text, lines)?,
            text if after_gap && !text.starts_with(['.', '*']) => {
                draft.document.notices.push(format!("the text from line {} was not read as cells", lines.number()));
                return Ok(draft);
            }
            _ => return Err(lines.error("a row of plaintext has only \".\" for dead cells and \"O\" for live ones")),
        }
        after_gap = lines.text().is_empty();
        if !lines.advance()? {
            return Ok(draft);
        }
    }
}

pub(super) fn write(document: &Document, out: &mut impl Write) -> io::Result<()> {
    document.write_notes(out, ["!Name: ", "!Author: ", "!"])?;
    if document.name.is_none() && document.author.is_none() && document.comments.is_empty() {
        // Golly tells the format by its first character.
        writeln!(out, "!")?;
    }
    write_picture(&document.world.pattern, b'O', out)
}

/// Draws the bounding box. An empty row has one dot, since some readers skip blank lines.
pub(super) fn write_picture(pattern: &Pattern, live: u8, out: &mut impl Write) -> io::Result<()> {
    let Some(bounds) = pattern.bounds() else { return writeln!(out, ".") };
    let mut at = bounds.corner();
    for run in pattern.runs() {
        while at.y < run.start.y {
            out.write_all(if at.x == bounds.x { b".\n" } else { b"\n" })?;
            at = Point::new(bounds.x, at.y + 1);
        }
        io::copy(&mut io::repeat(b'.').take(run.start.x.abs_diff(at.x)).chain(io::repeat(live).take(run.length)), out)?;
        at.x = run.start.x + run.length as i64;
    }
    writeln!(out)
}
