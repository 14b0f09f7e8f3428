//! Rows of dots and letters, as plaintext and the blocks of Life 1.05 have them.
//!
//! A space can mean three things, and only the whole picture tells which. It is a dead cell, unless the picture has
//! dots for those: then it is indentation, or it stands between all the symbols to make the cells look square.

use std::io::{self, Read, Write};

use super::ReadError;
use super::draft::Draft;
use super::text::Lines;
use crate::cells::{Pattern, Point, Rect};

const LIVE: [char; 5] = ['O', '*', 'o', 'X', 'x'];

/// Whether a line is a row of a picture. With counts, as in dblife, a number alone is that many empty rows.
pub(super) fn is_row(text: &str, allows_counts: bool) -> bool {
    let is_symbol = |c: char| c == '.' || LIVE.contains(&c);
    let is_counted = || text.chars().all(|c| is_symbol(c) || c.is_ascii_digit());
    match text.ends_with(is_symbol) {
        true => text.chars().all(|c| is_symbol(c) || is_space(c)) || allows_counts && is_counted(),
        false => allows_counts && text.parse::<u32>().is_ok(),
    }
}

/// Whether a line is a row with `#` for its live cells. It could also be a comment.
pub(super) fn is_drawn_in_hashes(text: &str) -> bool {
    text.contains('#') && text.chars().all(|c| matches!(c, '#' | '.') || is_space(c))
}

/// Whether a line is surely a row in `#`, because it has dots too.
pub(super) fn cannot_be_a_comment(text: &str) -> bool {
    is_drawn_in_hashes(text) && text.contains('.') && !text.starts_with("# ")
}

/// Web pages keep their spaces by making them non-breaking.
fn is_space(symbol: char) -> bool {
    matches!(symbol, ' ' | '\u{a0}')
}

pub(super) struct Row {
    pub indent: usize,
    /// Without the space around it.
    pub text: String,
}

impl Row {
    /// The current line.
    pub fn of(lines: &Lines) -> Self {
        Self { indent: lines.indent(), text: lines.text().into() }
    }

    pub fn has_hashes(&self) -> bool {
        self.text.contains('#')
    }

    fn has_a_space_between_all_symbols(&self) -> bool {
        self.text.chars().enumerate().all(|(index, symbol)| is_space(symbol) == (index % 2 == 1))
    }
}

pub(super) struct Picture {
    /// The rows so far, as far as the last that is not blank.
    frame: Rect,
    next_y: i64,
    /// The rows with spaces, which wait for the end.
    spaced: Vec<(i64, Row)>,
    spaced_bytes: usize,
    min_indent: usize,
    has_dots: bool,
    /// The shortest and the longest row, without indentation.
    lengths: (usize, usize),
}

impl Picture {
    pub fn new(corner: Point) -> Self {
        Self {
            frame: Rect::new(corner.x, corner.y, 0, 0),
            next_y: corner.y,
            spaced: Vec::new(),
            spaced_bytes: 0,
            min_indent: usize::MAX,
            has_dots: false,
            lengths: (usize::MAX, 0),
        }
    }

    /// Where the next row would start.
    pub fn below(&self) -> Point {
        Point::new(self.frame.x, self.next_y)
    }

    pub fn add(&mut self, row: Row, draft: &mut Draft, lines: &Lines) -> Result<(), ReadError> {
        let (y, empty_rows) = (self.next_y, row.text.parse::<u32>().ok());
        self.next_y = y.saturating_add(empty_rows.unwrap_or(1).into());
        if row.text.is_empty() || empty_rows.is_some() {
            return Ok(());
        }
        self.frame.height = self.next_y.abs_diff(self.frame.y);
        self.min_indent = self.min_indent.min(row.indent);
        self.has_dots |= row.text.contains('.');
        self.lengths = (self.lengths.0.min(row.text.len()), self.lengths.1.max(row.text.len()));
        if row.indent == 0 && !row.text.contains(is_space) {
            return self.draw(row.text.chars(), Point::new(self.frame.x, y), draft, lines);
        }
        self.spaced_bytes += size_of::<(i64, Row)>() + row.text.len();
        self.spaced.push((y, row));
        lines.check_memory(self.spaced_bytes as u64)
    }

    /// Adds the rows that have waited, and returns the frame around all rows.
    pub fn finish(mut self, draft: &mut Draft, lines: &Lines) -> Result<Rect, ReadError> {
        let spaced = std::mem::take(&mut self.spaced);
        let rows = || spaced.iter().map(|(_, row)| row);
        let is_spread = self.has_dots && rows().all(Row::has_a_space_between_all_symbols);
        let has_indented_dots = rows().any(|row| row.indent > self.min_indent && row.text.starts_with('.'));
        let is_indented = has_indented_dots || self.has_dots && self.lengths.0 == self.lengths.1;
        let has_dead_spaces =
            |row: &Row| !is_spread && row.text.contains(is_space) || !is_indented && row.indent > self.min_indent;
        if self.has_dots && rows().any(has_dead_spaces) {
            draft.notice("the picture has both dots and spaces, and both were read as dead cells".into());
        }
        for (y, Row { indent, text }) in &spaced {
            let margin = if is_indented { 0 } else { indent - self.min_indent };
            let symbols = text.chars().filter(|&symbol| !(is_spread && is_space(symbol)));
            self.draw(symbols, Point::new(self.frame.x.saturating_add(margin as i64), *y), draft, lines)?;
        }
        Ok(self.frame)
    }

    fn draw(
        &mut self,
        symbols: impl Iterator<Item = char>,
        mut at: Point,
        draft: &mut Draft,
        lines: &Lines,
    ) -> Result<(), ReadError> {
        let mut count = 0u64;
        for symbol in symbols {
            let is_alive = symbol != '.' && !is_space(symbol);
            match symbol.to_digit(10) {
                Some(digit) => count = count.saturating_mul(10).saturating_add(digit.into()),
                None => at = draft.add(at, std::mem::take(&mut count).max(1), is_alive.into(), lines)?,
            }
        }
        self.frame.width = self.frame.width.max(at.x.abs_diff(self.frame.x));
        Ok(())
    }
}

/// Draws the bounding box. An empty row has one dot, since some readers skip blank lines.
pub(super) fn write(pattern: &Pattern, live: u8, out: &mut impl Write) -> io::Result<()> {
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
