//! Assembles shaders from the files in `shaders/`, constants and the rule.

use super::border::Border;
use super::circuit;
use super::kernel::{Form, Kernel};
use crate::rule::Rule;

const SHEET: &str = include_str!("../../../shaders/sheet.wgsl");

/// A compute shader that does not step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Chore {
    Gather,
    Blend,
    Commit,
    Fill,
    Survey,
    Count,
    Finish,
    Compare,
    Spread,
    Stamp,
}

impl Chore {
    pub const ALL: [Self; 10] = {
        use Chore::*;
        [Gather, Blend, Commit, Fill, Survey, Count, Finish, Compare, Spread, Stamp]
    };

    pub fn entry_point(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub fn wgsl(self, rule: Rule, border: Border) -> String {
        let parts: &[&str] = match self {
            Self::Gather | Self::Blend | Self::Commit => &[SHEET, include_str!("../../../shaders/patch.wgsl")],
            Self::Fill => &[SHEET, include_str!("../../../shaders/soup.wgsl")],
            Self::Survey => &[SHEET, include_str!("../../../shaders/survey.wgsl")],
            Self::Count | Self::Finish => &[SHEET, include_str!("../../../shaders/sample.wgsl")],
            Self::Compare | Self::Spread => &[include_str!("../../../shaders/sleep.wgsl")],
            Self::Stamp => &[include_str!("../../../shaders/stamp.wgsl")],
        };
        assemble(&[("PLANES", rule.planes() as u32)], &[("WRAPS", border == Border::Wraps)], parts)
    }
}

impl Kernel {
    /// The whole shader, with the entry point `main`.
    pub(crate) fn wgsl(self, rule: Rule, border: Border, starts_odd: bool) -> String {
        let strip = include_str!("../../../shaders/strip.wgsl");
        let (span, [common, form]) = match self.form {
            Form::Single => (1, ["", include_str!("../../../shaders/step_single.wgsl")]),
            Form::Portable => (self.columns + 1, [strip, include_str!("../../../shaders/step_portable.wgsl")]),
            Form::Subgroup | Form::Packed => {
                (self.columns, [strip, include_str!("../../../shaders/step_subgroup.wgsl")])
            }
        };
        let numbers = [
            ("PLANES", rule.planes() as u32),
            ("DEPTH", self.depth),
            ("COLUMNS", self.columns),
            ("SPAN", span),
            ("TURNS", self.turns),
            ("WORKGROUP", self.workgroup),
        ];
        let flags = [
            ("HAS_WALLS", border == Border::Walls),
            ("PACKS_EDGES", self.form == Form::Packed),
            ("TRIMS_OVERLAP", self.trims_overlap),
            ("STARTS_ODD", starts_odd),
        ];
        assemble(&numbers, &flags, &[SHEET, &circuit::wgsl(rule, self.gates), common, form])
    }
}

fn assemble(numbers: &[(&str, u32)], flags: &[(&str, bool)], parts: &[&str]) -> String {
    let mut text: String = numbers.iter().map(|(name, value)| format!("const {name} = {value}u;\n")).collect();
    text.extend(flags.iter().map(|(name, value)| format!("const {name} = {value};\n")));
    for part in parts {
        unroll(&part.lines().collect::<Vec<_>>(), numbers, &mut text);
    }
    text
}

/// Arrays stay in registers only if every index is a constant. WGSL cannot ask for unrolling, and
/// drivers give up on loops as long as these.
fn unroll(mut lines: &[&str], numbers: &[(&str, u32)], text: &mut String) {
    while let Some((line, rest)) = lines.split_first() {
        let code = line.trim_start();
        let counted = code.strip_prefix("for (var ").and_then(|header| {
            let (variable, condition) = header.split_once(" = 0u; ")?;
            let limit = condition.split_once(" < ")?.1.split_once(';')?.0;
            let known = numbers.iter().find(|&&(name, _)| name == limit).map(|&(_, value)| value);
            let closing = format!("{}}}", &line[..line.len() - code.len()]);
            Some((
                variable,
                known.or(limit.trim_end_matches('u').parse().ok())?,
                rest.iter().position(|line| *line == closing)?,
            ))
        });
        lines = rest;
        match counted {
            Some((variable, count, length)) => {
                for value in 0..count {
                    *text += &format!("{{ const {variable} = {value}u;\n");
                    unroll(&rest[..=length], numbers, text);
                }
                lines = &rest[length + 1..];
            }
            None if code.starts_with("//") => {}
            None => text.extend([code, "\n"]),
        }
    }
}
