//! MCell files, for the games that Golly reads.

use super::ReadError;
use super::draft::Draft;
use super::rle::Decoder;
use super::text::{Lines, quoted};
use crate::cells::{Size, State, Topology};

/// How the "Rules table" game spells Life, and Brice Due's HistoricalLife, which became LifeHistory.
const LIFE: &str = "1,0,0,0,0,0,1,0,0,0,0,0,0,0,0,1,1";
const HISTORICAL_LIFE: &str = "1,0,1,0,0,0,1,0,0,0,0,0,0,2,2,1,1,2,2,2,2,2,0,2,2,2,1,2,2,2,2,2";

/// LifeHistory's number for a state of the longer forms of HistoricalLife, which have marks.
fn renumbered(state: State) -> State {
    match state {
        3 => 5,
        5 => 3,
        8 => 4,
        7.. => 1,
        same => same,
    }
}

pub(super) fn read(mut draft: Draft, lines: &mut Lines) -> Result<Draft, ReadError> {
    draft.may_have_ages = true;
    let mut decoder = Decoder::new(b'a');
    let (mut board, mut wraps, mut other_game, mut has_golly_rule) = (None, false, None, false);
    let (mut is_rule_known, mut has_marks) = (false, false);
    while lines.advance()? {
        let text = lines.text();
        let (tag, rest) =
            text.split_at(text.find(|c: char| c != '#' && !c.is_ascii_alphabetic()).unwrap_or(text.len()));
        let rest = rest.strip_prefix([' ', '\t']).unwrap_or(rest);
        match tag.to_ascii_uppercase().as_str() {
            "#L" => _ = decoder.read(rest, &mut draft, lines)?,
            "#D" => draft.note(rest),
            "#GAME" if !["life", "generations", "larger than life"].contains(&rest.trim().to_lowercase().as_str()) => {
                let known = "only its Life, Generations and Larger than Life games";
                other_game =
                    Some(lines.error(format!("gpulife does not run MCell's game {}, {known}", quoted(rest.trim()))));
            }
            "#GOLLY" => {
                (has_golly_rule, is_rule_known) = (true, true);
                draft.set_rule(rest, lines.number());
            }
            "#RULE" if !has_golly_rule && rest.trim() == LIFE => {
                is_rule_known = true;
                draft.set_rule("Life", lines.number());
            }
            "#RULE" if !has_golly_rule && let Some(more) = rest.trim().strip_prefix(HISTORICAL_LIFE) => {
                (is_rule_known, has_marks) = (true, !more.is_empty());
                draft.set_rule("LifeHistory", lines.number());
            }
            "#RULE" if !has_golly_rule => draft.set_rule(rest, lines.number()),
            "#BOARD" => board = Some(parse_board(rest).ok_or_else(|| lines.error("write a size as in #BOARD 80x60"))?),
            "#WRAP" => wraps = rest.trim() != "0",
            _ => {}
        }
    }
    decoder.finish(&mut draft, lines)?;
    if has_marks {
        draft.document.world.pattern = std::mem::take(&mut draft.cells).finish().with_states(renumbered);
    }
    // The same digits mean other things in other games.
    draft.refusal_of_rule = other_game.filter(|_| !is_rule_known);
    draft.rule.take_if(|_| draft.refusal_of_rule.is_some());
    if let Some(size) = board.filter(|size| size.area() > 0) {
        let topology = if wraps { Topology::torus(size) } else { Topology::dead_border(size) };
        draft.topology = Some(topology.map_err(|error| lines.error(error.to_string()))?);
    }
    Ok(draft)
}

fn parse_board(text: &str) -> Option<Size> {
    let (width, height) = text.split_once(['x', 'X'])?;
    Some(Size::new(width.trim().parse().ok()?, height.trim().parse().ok()?))
}
