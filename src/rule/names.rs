//! The common names of rules.

use std::sync::LazyLock;

use super::Rule;

/// A well-known rule.
pub(crate) struct NamedRule {
    pub name: &'static str,
    pub notation: &'static str,
}

/// Where a rule has several names, the first is the one shown.
pub(crate) const NAMED_RULES: &[NamedRule] = {
    const fn named(name: &'static str, notation: &'static str) -> NamedRule {
        NamedRule { name, notation }
    }
    &[
        named("Life", "B3/S23"),
        named("HighLife", "B36/S23"),
        named("Day & Night", "B3678/S34678"),
        named("Seeds", "B2/S"),
        named("Life without Death", "B3/S012345678"),
        named("34 Life", "B34/S34"),
        named("2x2", "B36/S125"),
        named("Morley", "B368/S245"),
        named("Diamoeba", "B35678/S5678"),
        named("Anneal", "B4678/S35678"),
        named("Replicator", "B1357/S1357"),
        named("Maze", "B3/S12345"),
        named("Mazectric", "B3/S1234"),
        named("Coral", "B3/S45678"),
        named("DryLife", "B37/S23"),
        named("Pedestrian Life", "B38/S23"),
        named("Long Life", "B345/S5"),
        named("Gnarl", "B1/S1"),
        named("Just Friends", "B2-a/S12"),
        named("tlife", "B3/S2-i34q"),
        named("Brian's Brain", "/2/3"),
        named("Star Wars", "345/2/4"),
        named("Frogs", "12/34/3"),
        named("Bloomerang", "234/34678/24"),
        named("Immigration", "Immigration"),
        named("Conway's Life", "B3/S23"),
        named("Conway", "B3/S23"),
        named("Move", "B368/S245"),
    ]
};

/// A name without its case, spaces and punctuation.
fn bare(name: &str) -> String {
    name.replace('&', "and").chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
}

pub(super) fn notation_of(name: &str) -> Option<&'static str> {
    let name = bare(name);
    NAMED_RULES.iter().find(|named| bare(named.name) == name).map(|named| named.notation)
}

pub(super) fn name_of(rule: Rule) -> Option<&'static str> {
    static RULES: LazyLock<Vec<Option<Rule>>> =
        LazyLock::new(|| NAMED_RULES.iter().map(|named| named.notation.parse().ok()).collect());
    RULES.iter().position(|&named| named == Some(rule)).map(|index| NAMED_RULES[index].name)
}

/// The name that `name` might be a slip for.
pub(super) fn nearest(name: &str) -> Option<&'static str> {
    let name = bare(name);
    let distance = |named: &NamedRule| strsim::damerau_levenshtein(&bare(named.name), &name);
    NAMED_RULES
        .iter()
        .min_by_key(|named| distance(named))
        .filter(|named| distance(named) <= name.len() / 4)
        .map(|n| n.name)
}
