//! The common names of rules.

use std::sync::LazyLock;

use super::Rule;
use crate::base::words;

/// A well-known rule.
pub(crate) struct NamedRule {
    pub name: &'static str,
    pub notation: &'static str,
}

const fn named(name: &'static str, notation: &'static str) -> NamedRule {
    NamedRule { name, notation }
}

/// The rules that the window offers. Where one has several names, the first is the one shown.
pub(crate) const NAMED_RULES: &[NamedRule] = &[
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
    named("LifeHistory", "LifeHistory"),
    named("LifeSuper", "LifeSuper"),
    named("LifeInvestigator", "LifeInvestigator"),
    named("Bosco's Rule", "R5,C0,M1,S34..58,B34..45,NM"),
    named("Majority", "R4,C0,M1,S41..81,B41..81,NM"),
    named("Waffle", "R7,C0,M1,S100..200,B75..170,NM"),
    named("WireWorld", "WireWorld"),
    named("Langtons-Ant", "Langtons-Ant"),
    named("JvN29", "JvN29"),
    named("Nobili32", "Nobili32"),
    named("Hutton32", "Hutton32"),
    named("Rule 30", "W30"),
    named("Rule 110", "W110"),
    named("Conway's Life", "B3/S23"),
    named("Conway", "B3/S23"),
    named("Move", "B368/S245"),
];

/// Names that are only read, as LifeWiki and MCell have them.
pub(super) const OTHER_NAMES: &[NamedRule] = &[
    named("Amoeba", "B357/S1358"),
    named("AntiLife", "B0123478/S01234678"),
    named("Assimilation", "B345/S4567"),
    named("Bacteria", "B34/S456"),
    named("Bugs", "B3567/S15678"),
    named("Coagulations", "B378/S235678"),
    named("Conway's Game of Life", "B3/S23"),
    named("DotLife", "B3/S023"),
    named("DrighLife", "B367/S23"),
    named("EightLife", "B3/S238"),
    named("Flakes", "B3/S012345678"),
    named("Flock", "B3/S12"),
    named("Fredkin", "B1357/S02468"),
    named("Game of Life", "B3/S23"),
    named("Gems", "B3457/S4568"),
    named("Geology", "B3578/S24678"),
    named("Grounded Life", "B35/S23"),
    named("HighFlock", "B36/S12"),
    named("Holstein", "B35678/S4678"),
    named("HoneyLife", "B38/S238"),
    named("Iceballs", "B25678/S5678"),
    named("IronLife", "B36/S238"),
    named("Land Rush", "B36/S234578"),
    named("Live Free or Die", "B2/S0"),
    named("LowDeath", "B368/S238"),
    named("LowLife", "B3/S13"),
    named("Persian Rug", "B234/S"),
    named("Pseudo Life", "B357/S238"),
    named("Pulsar Life", "B3/S238"),
    named("Serviettes", "B234/S"),
    named("SnowLife", "B3/S1237"),
    named("Stains", "B3678/S235678"),
    named("Star Trek", "B3/S0248"),
    named("Vote", "B5678/S45678"),
    named("Walled Cities", "B45678/S2345"),
    named("ATPP", "B3-ckq4z/S2-c3-a4iq5k6k"),
    named("Glimmering Garden", "B3-jknr4ity5ijk6i8/S23-a4city6c7c"),
    named("Goat Flock", "B2in3/S123a"),
    named("LeapLife", "B2n3/S23-q"),
    named("Omosso", "B2k3acijr4ijqy6i7c/S2aek3ijnqr4it5n"),
    named("Salad", "B2i34c/S2-i3"),
    named("SilverLife", "B367/S2-i34q"),
    named("Snowflakes", "B2ci3ai4c8/S02ae3eijkq4iz5ar6i7e"),
    named("tDryLife", "B37/S2-i34q"),
    named("tHighLife", "B36/S2-i34q"),
    named("Banners", "2367/3457/5"),
    named("BelZhab", "23/23/8"),
    named("Bombers", "345/24/25"),
    named("Brain 6", "6/246/3"),
    named("Burst", "0235678/3468/9"),
    named("Caterpillars", "124567/378/4"),
    named("Cooties", "23/2/8"),
    named("Faders", "2/2/25"),
    named("Fireworks", "2/13/21"),
    named("Lava", "12345/45678/8"),
    named("Meteor Guns", "01245678/3/8"),
    named("Nova", "45678/2478/25"),
    named("Prairie on Fire", "345/34/6"),
    named("RainZha", "2/23/8"),
    named("SediMental", "45678/25678/4"),
    named("Spirals", "2/234/5"),
    named("Sticks", "3456/2/6"),
    named("Swirl", "23/34/8"),
    named("Transers", "345/26/5"),
    named("Wanderers", "345/34678/5"),
    named("Xtasy", "1456/2356/16"),
];

pub(super) fn notation_of(name: &str) -> Option<&'static str> {
    words::find(NAMED_RULES.iter().chain(OTHER_NAMES), |named| named.name, name).map(|named| named.notation)
}

pub(super) fn name_of(rule: Rule) -> Option<&'static str> {
    static RULES: LazyLock<Vec<Option<Rule>>> =
        LazyLock::new(|| NAMED_RULES.iter().map(|named| named.notation.parse().ok()).collect());
    RULES.iter().position(|&named| named == Some(rule)).map(|index| NAMED_RULES[index].name)
}

/// The name that `name` might be a slip for.
pub(super) fn nearest(name: &str) -> Option<&'static str> {
    // A name that is not close is more likely a rule that we lack than a slip.
    words::nearest(NAMED_RULES.iter().chain(OTHER_NAMES).map(|named| named.name), name, |letters| letters / 4)
}
