//! Finds a rule among words, however people introduce it.

use super::text::after;
use crate::cells::WrittenRule;

/// What follows the word "rule" at the start of `text`, and any `=` or `:`.
pub(super) fn after_the_word_rule(text: &str) -> Option<&str> {
    let rest = after(text, "rule").filter(|rest| !rest.starts_with(char::is_alphabetic))?;
    Some(rest.trim_start().trim_start_matches(['=', ':']).trim_start())
}

pub(super) fn is_rule(text: &str) -> bool {
    text.parse::<WrittenRule>().is_ok()
}

/// The rule on a line of its own: `rule = B36/S23`. Without `=` or `:`, the line may be prose, so the rule must be
/// known.
pub(super) fn rule_alone(text: &str) -> Option<&str> {
    let rule = after_the_word_rule(text)?;
    (text.contains('=') || is_rule(rule)).then_some(rule)
}

/// A rule that a comment names, as in "Rule: B36/S23" or "works in the rule 23/36".
pub(super) fn rule_mentioned_in(text: &str) -> Option<WrittenRule> {
    let rests = text.match_indices(['r', 'R']).filter_map(|(at, _)| after_the_word_rule(&text[at..]));
    rests.filter_map(|rest| rest.split_whitespace().next()?.trim_end_matches([',', '.', ';', ')']).parse().ok()).next()
}

/// The rule in what follows a `#`: `r 23/36`, `R23/36` or `RULE B36/S23`, but not `Reference`.
pub(super) fn rule_after_hash(command: &str) -> Option<&str> {
    let rest = after(command, "r")?;
    let is_set_apart = rest.starts_with(|c: char| !c.is_alphabetic());
    let has_counts =
        rest.starts_with(['b', 'B', 's', 'S']) && rest.contains(|c: char| c.is_ascii_digit()) && !rest.contains(' ');
    let rule = after_the_word_rule(command).or((is_set_apart || has_counts || is_rule(rest)).then_some(rest))?;
    Some(rule.trim()).filter(|rule| !rule.is_empty())
}
