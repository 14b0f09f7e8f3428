//! What a reader has gathered, and how that becomes a document.

use super::text::{Lines, after, printable};
use super::{Document, Overrides, ReadError};
use crate::geometry::{COORDINATE_LIMIT, Point, Rect, Topology};
use crate::pattern::{Builder, Pattern, Run, World};
use crate::rule::{State, WrittenRule};

/// Any file may spread over this many 64 by 64 tiles, plus one for each 8 of its bytes. A tile counts once
/// for each binary digit of the highest state.
const FREE_TILES: u64 = 1 << 18;

const TOO_FAR: &str = "this reaches beyond the edge of the plane, 2^62 cells from the origin";

#[derive(Default)]
pub(super) struct Draft {
    pub document: Document,
    pub rule: Option<RuleLine>,
    /// The grid, for a format that gives it apart from the rule.
    pub topology: Option<Topology>,
    pub placement: Placement,
    pub cells: Builder,
    highest_state: State,
}

pub(super) struct RuleLine {
    pub text: String,
    pub line: u64,
}

/// Where the cells go, which were read from (0, 0).
#[derive(Clone, Copy, Default)]
pub(super) enum Placement {
    At(Point),
    /// As read on the plane, and centred on a bounded grid.
    #[default]
    Free,
    /// The same, but what is centred is the frame that the header declares.
    Framed(Rect),
}

impl Draft {
    pub fn set_rule(&mut self, text: &str, lines: &Lines) {
        self.rule = Some(RuleLine { text: text.trim().into(), line: lines.number() });
    }

    /// Keeps a comment, unless it gives the name or the author.
    pub fn note(&mut self, text: &str) {
        let Document { name, author, .. } = &mut self.document;
        let (field, value) = match (after(text.trim_start(), "Name:"), after(text.trim_start(), "Author:")) {
            (Some(value), _) if name.is_none() => (name, value),
            (_, Some(value)) if author.is_none() => (author, value),
            _ => return self.comment(text),
        };
        *field = Some(printable(value.trim()));
    }

    pub fn comment(&mut self, text: &str) {
        self.document.comments += &printable(text);
        self.document.comments.push('\n');
    }

    /// Adds cells in a row, and returns the place after them.
    #[inline]
    pub fn add(&mut self, start: Point, length: u64, state: State, lines: &Lines) -> Result<Point, ReadError> {
        let end = start.x.saturating_add_unsigned(length);
        if end > COORDINATE_LIMIT || !Rect::EVERYTHING.contains(start) {
            return Err(lines.error(TOO_FAR));
        }
        if state != 0 && length != 0 {
            self.highest_state = self.highest_state.max(state);
            let planes = u64::from(self.highest_state.ilog2() + 1);
            if (self.cells.tile_count() + length / 64) * planes > FREE_TILES + lines.stored_bytes() / 8 {
                return Err(lines.error("this is too many cells for so short a file; use macrocell for such a pattern"));
            }
            self.cells.add(Run { start, length, state });
        }
        Ok(Point::new(end, start.y))
    }

    pub fn finish(self, overrides: Overrides) -> Result<Document, ReadError> {
        let written = self.written_rule(overrides)?;
        let Self { mut document, topology, placement, cells, .. } = self;
        let rule = overrides.rule.unwrap_or(written.rule);
        let topology = overrides.topology.or(written.topology).or(topology).unwrap_or_default();
        let mut pattern = document.world.pattern.with(&cells.finish());
        if written.has_history {
            pattern = pattern.with_states(|state| state % 2);
            document
                .notices
                .push("LifeHistory is read as Life: odd states are alive, and the marks are dropped".into());
        } else if written.rule.last_state() == 1 && rule.last_state() == 1 && pattern.highest_state() == UPPER_O {
            pattern = pattern.with_states(in_lower_case);
        }
        document.world = World { pattern: placement.apply(&pattern, topology), rule, topology, ..document.world };
        document.world.validate()?;
        Ok(document)
    }

    fn written_rule(&self, overrides: Overrides) -> Result<WrittenRule, ReadError> {
        let Some(RuleLine { text, line }) = &self.rule else { return Ok(WrittenRule::default()) };
        let grid_alone = || format!("Life:{}", text.split_once(':').map_or("", |(_, grid)| grid)).parse();
        text.parse()
            .or_else(|problem| if overrides.rule.is_some() { grid_alone() } else { Err(problem) })
            .map_err(|problem| ReadError::Rule { line: *line, problem })
    }
}

/// The states that `B` and `O` stand for in multi-state RLE.
const UPPER_B: State = 2;
const UPPER_O: State = 15;

/// What a state means if the RLE was two-state, but in capitals.
fn in_lower_case(state: State) -> State {
    match state {
        UPPER_B => 0,
        UPPER_O => 1,
        other => other,
    }
}

impl Placement {
    fn apply(self, pattern: &Pattern, topology: Topology) -> Pattern {
        let Some(bounds) = pattern.bounds() else { return Pattern::default() };
        let grid = topology.area();
        let frame = match self {
            Self::At(corner) => return pattern.translated(corner.x, corner.y),
            _ if topology.is_plane() => return pattern.clone(),
            Self::Framed(frame)
                if frame.encloses(bounds) && frame.width <= grid.width && frame.height <= grid.height =>
            {
                frame
            }
            _ => bounds,
        };
        pattern.translated(-frame.x - (frame.width / 2) as i64, -frame.y - (frame.height / 2) as i64)
    }
}

/// Two whole numbers, apart by space or a comma.
pub(super) fn parse_point(text: &str) -> Option<Point> {
    let mut numbers = text.split(|c: char| c.is_whitespace() || c == ',').filter(|part| !part.is_empty());
    let point = Point::new(numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?);
    numbers.next().is_none().then_some(point)
}

pub(super) fn parse_generation(text: &str, lines: &Lines) -> Result<u64, ReadError> {
    text.trim().replace(',', "").parse().map_err(|_| lines.error("a generation is a whole number from 0 to 2^64 - 1"))
}
