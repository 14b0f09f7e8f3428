//! The `@NAMES`, `@COLORS` and `@ICONS` sections of a rule file.

use hashbrown::HashMap;

use super::sections::{Fault, Section, Sections};
use crate::cells::rule::appearance::{Appearance, Bitmaps, Icons, Rgb, between, rgb};

/// As in Golly, a line that names no state of the rule, or no colour, is passed over. Icons with a fault are left
/// out, and the fault is returned.
pub(super) fn read(sections: &Sections, states: usize) -> (Appearance, Option<Fault>) {
    let entries = |title| sections.get(title).into_iter().flat_map(Section::entries).map(|(_, text)| text);
    let mut names = vec![String::new(); states];
    for (state, name) in entries("@NAMES").filter_map(|text| text.split_once(char::is_whitespace)) {
        if let Some(known) = state.parse().ok().and_then(|state: usize| names.get_mut(state)) {
            *known = name.trim().chars().take(60).collect();
        }
    }

    let gradient = |first, last| (0..states - 1).map(move |step| between(first, last, step, states - 2));
    let mut colours: Vec<Rgb> =
        [Appearance::BACKGROUND].into_iter().chain(gradient(rgb(0xff0000), rgb(0xffff00))).collect();
    for text in entries("@COLORS") {
        let words = text.split(|symbol: char| symbol.is_whitespace() || matches!(symbol, ',' | '#'));
        let numbers = Vec::from_iter(words.filter(|word| !word.is_empty()).map_while(|word| word.parse::<u8>().ok()));
        match numbers[..] {
            [a, b, c, d, e, f, ..] => _ = colours.splice(1.., gradient([a, b, c], [d, e, f])),
            [state, red, green, blue, ..] if usize::from(state) < states => {
                colours[usize::from(state)] = [red, green, blue]
            }
            _ => {}
        }
    }
    match sections.get("@ICONS").map_or(Ok(Icons::None), icons) {
        Ok(icons) => (Appearance { names, colours, icons }, None),
        Err(fault) => (Appearance { names, colours, icons: Icons::None }, Some(fault)),
    }
}

fn icons(section: &Section) -> Result<Icons, Fault> {
    let (mut entries, mut sets) = (section.entries().filter(|(_, text)| !text.starts_with('/')).peekable(), Vec::new());
    while let Some((line, text)) = entries.next() {
        return Ok(Icons::Drawn(match text {
            "circles" => |_, x, y| x.hypot(y) < 0.9,
            "diamonds" => |_, x, y| x.abs() + y.abs() < 1.0,
            "hexagons" => |_, x, y| x.abs().max(y.abs()).max((x - y).abs()) < 0.9,
            // A square is two triangles, and the state has a bit for each.
            "triangles" => |state, x, y| state & 1 != 0 && y - x > 0.05 || state & 2 != 0 && x - y > 0.05,
            "XPM" => {
                let strings = std::iter::from_fn(|| entries.next_if(|(_, text)| text.starts_with('"')));
                // A quotation mark can be the symbol of a colour.
                let unquoted =
                    strings.map(|(line, text)| (line, text[1..].rsplit_once('"').map_or(&text[1..], |it| it.0)));
                sets.extend(bitmaps(line, &unquoted.collect::<Vec<_>>())?);
                continue;
            }
            _ => continue,
        }));
    }
    Ok(if sets.is_empty() { Icons::None } else { Icons::Bitmaps(sets) })
}

/// Reads the strings of an XPM image that starts on `line`. One of a size that Golly does not use is passed over.
fn bitmaps(line: u64, strings: &[(u64, &str)]) -> Result<Option<Bitmaps>, Fault> {
    let &(line, header) = strings.first().unwrap_or(&(line, ""));
    let numbers: Vec<usize> =
        header.split_whitespace().map_while(|word| word.parse::<u16>().ok().map(usize::from)).collect();
    let (side, height, colours, letters) = match numbers[..] {
        [side @ (7 | 15 | 31), height @ (1..), colours, letters @ (1 | 2), ..] if height % side == 0 => {
            (side, height, colours, letters)
        }
        [side, _, _, _, ..] if ![7, 15, 31].contains(&side) => return Ok(None),
        _ => return Err(Fault::at(line, "an XPM image starts with its width, its height, its colours and 1 or 2")),
    };
    let Some((key, rows)) = strings.get(1..=colours + height).map(|strings| strings.split_at(colours)) else {
        return Err(Fault::at(line, format!("this image should go on with {colours} colours and {height} rows")));
    };
    let mut palette = HashMap::new();
    for &(line, text) in key {
        let entry = text.split_at_checked(letters).and_then(|(symbol, rest)| {
            // A channel has two digits, or four.
            let digits = rest.split_once('#')?.1.trim();
            let channel = |nth: usize| u8::from_str_radix(digits.get(nth * digits.len() / 3..)?.get(..2)?, 16).ok();
            Some((symbol.as_bytes(), [channel(0)?, channel(1)?, channel(2)?]))
        });
        palette.extend([entry.ok_or_else(|| Fault::at(line, "write an icon's colour as in \"A c #FF8000\""))?]);
    }
    let mut pixels = Vec::new();
    for &(line, text) in rows {
        let row: Option<Vec<Rgb>> =
            text.as_bytes().chunks(letters).map(|symbol| palette.get(symbol).copied()).collect();
        let row = row.filter(|row| row.len() == side);
        pixels.extend(row.ok_or_else(|| Fault::at(line, format!("a row of this image is {side} of its colours")))?);
    }
    Ok(Some(Bitmaps { side, pixels }))
}
