//! Finds where the pattern starts in a text, and which format it is in.

use super::draft::{Draft, Placement, parse_generation, parse_point};
use super::text::{Lines, after, printable};
use super::{ReadError, apgcode, life, macrocell, mcell, plaintext, rle};

/// How many lines of other text may come before a pattern.
const MOST_PROSE: u64 = 10_000;

/// The text so far that is neither a pattern nor a comment.
#[derive(Default)]
struct Prose {
    first: Option<ReadError>,
    lines: u64,
}

pub(super) fn read(lines: &mut Lines) -> Result<Draft, ReadError> {
    let mut draft = Draft::default();
    let mut prose = Prose::default();
    // Rows that may begin a picture, but could also be punctuation.
    let mut rows = Vec::<String>::new();
    let mut has_plaintext_comments = false;
    while prose.lines <= MOST_PROSE && rows.len() as u64 <= MOST_PROSE * 100 && lines.advance()? {
        let text = lines.text();
        let among_prose = prose.first.is_some();
        if text.is_empty() {
            if has_plaintext_comments || !rows.is_empty() {
                rows.push(String::new());
            }
        } else if after(text, "[M2]").is_some() {
            return macrocell::read(draft, lines);
        } else if after(text, "#MCell").is_some() {
            return mcell::read(draft, lines);
        } else if after(text, "#Life").is_some_and(|version| version.trim().starts_with("1.0")) {
            return life::read(draft, lines, false);
        } else if text.starts_with('#') {
            read_hash_line(&mut draft, lines)?;
        } else if let Some(comment) = text.strip_prefix('!') {
            has_plaintext_comments = true;
            rows.clear();
            draft.note(comment);
        } else if rle::is_header(text) {
            return rle::read(draft, lines);
        } else if apgcode::is_apgcode(text) {
            return apgcode::read(draft, lines);
        } else if plaintext::is_row(text, has_plaintext_comments) {
            let has_cells = text.contains(|c| c != '.');
            if has_cells && (!among_prose || text.contains('.') || rows.last().is_some_and(|row| !row.is_empty())) {
                return match draft.placement {
                    Placement::At(corner) => life::read_from_block(draft, lines, corner.offset(0, rows.len() as i64)),
                    _ => plaintext::read(draft, &rows, lines),
                };
            }
            rows.push(text.into());
        } else if rle::is_body(text, among_prose) {
            return rle::read(draft, lines);
        } else if !among_prose && parse_point(text).is_some() {
            return life::read(draft, lines, true);
        } else {
            rows.clear();
            prose.add(lines);
        }
    }
    match prose.first {
        Some(error) => Err(error),
        None if has_plaintext_comments || !rows.is_empty() => match lines.advance()? {
            true => Err(lines.error("no cells came in the first million rows")),
            false => Ok(draft),
        },
        None => Err(lines.error("there is no pattern here")),
    }
}

impl Prose {
    fn add(&mut self, lines: &Lines) {
        self.lines += 1;
        self.first.get_or_insert_with(|| {
            let start = printable(&lines.text().chars().take(40).collect::<String>());
            let known = "RLE, plaintext, Life 1.05 or 1.06, macrocell, MCell or an apgcode";
            lines.error(format!("\"{start}\" is not the start of a pattern; expected {known}"))
        });
    }
}

/// Reads a line that starts with `#`, as RLE means it.
pub(super) fn read_hash_line(draft: &mut Draft, lines: &Lines) -> Result<(), ReadError> {
    let text = &lines.text()[1..];
    if let Some(settings) = after(text, "CXRLE") {
        return read_extended_settings(draft, settings, lines);
    }
    let (tag, rest) = text.split_once([' ', '\t']).unwrap_or((text, ""));
    match (tag, parse_point(rest)) {
        ("P" | "R" | "p", Some(corner)) => draft.placement = Placement::At(corner),
        ("r" | "R", _) if !rest.trim().is_empty() => draft.set_rule(rest, lines),
        ("N" | "n", _) if rest.trim().is_empty() => {}
        ("N" | "n", _) if draft.document.name.is_none() => draft.document.name = Some(printable(rest.trim())),
        ("O" | "o", _) if draft.document.author.is_none() => draft.document.author = Some(printable(rest.trim())),
        ("C" | "c" | "D" | "N" | "O" | "", _) => draft.comment(rest),
        _ => draft.comment(text),
    }
    Ok(())
}

fn read_extended_settings(draft: &mut Draft, settings: &str, lines: &Lines) -> Result<(), ReadError> {
    let settings = settings.to_ascii_lowercase();
    let value = |key: &str| {
        let rest = settings.split_once(key)?.1.trim_start().strip_prefix('=')?;
        rest.split(char::is_alphabetic).next()
    };
    if let Some(position) = value("pos") {
        let corner = parse_point(position).ok_or_else(|| lines.error("write the position as in Pos=-7,12"))?;
        draft.placement = Placement::At(corner);
    }
    if let Some(generation) = value("gen") {
        draft.document.world.generation = parse_generation(generation, lines)?;
    }
    Ok(())
}
