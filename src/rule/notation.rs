//! Reading and writing rules as text.

use std::collections::BTreeSet;
use std::fmt::{self, Write};
use std::str::FromStr;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::hensel::{self, Arrangement};
use super::{Configuration, Neighbourhood, Rule, RuleError, States, Table, names};
use crate::geometry::{Symmetry, Topology};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_encode_padding(false)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

const SUPPORTED: &str = "gpulife runs Life-like rules, such as B3/S23, B2-a/S12, B2/S34H, 345/2/4 and MAP rules";

/// A rule as files and command lines give it, perhaps with a grid: `B3/S23:T640,480`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct WrittenRule {
    /// The part before the colon.
    pub rule: Rule,
    /// The grid, if one is written.
    pub topology: Option<Topology>,
    /// A History rule, such as LifeHistory, has extra states that mark cells. Odd states are alive.
    pub(crate) has_history: bool,
}

impl FromStr for WrittenRule {
    type Err = RuleError;

    fn from_str(text: &str) -> Result<Self, RuleError> {
        let (name, suffix) = text.split_once(':').map_or((text, None), |(name, suffix)| (name, Some(suffix)));
        let base =
            base_of(name, "History").filter(|base| base.last_state() == 1 && !base.table.get(Configuration::EMPTY));
        let (rule, has_history) = (base.map_or_else(|| name.parse(), Ok)?, base.is_some());
        let topology = suffix.map(Topology::from_str).transpose();
        Ok(Self { rule, topology: topology.map_err(|error| RuleError::new(text, error.to_string()))?, has_history })
    }
}

/// The rule that has `family` written after it in `text`.
fn base_of(text: &str, family: &str) -> Option<Rule> {
    let text = text.trim();
    let (base, end) = text.split_at_checked(text.len().checked_sub(family.len())?)?;
    end.eq_ignore_ascii_case(family).then(|| parse_plain(base).ok())?
}

pub(super) fn parse(text: &str) -> Result<Rule, String> {
    parse_plain(text).map_err(|problem| {
        let mut families = ["History", "Super", "Investigator"].into_iter();
        match families.find_map(|family| Some((family, base_of(text, family)?))) {
            Some((family, base)) => {
                format!("gpulife does not run the extra states of {family} rules; the plain rule is {base}")
            }
            None => problem,
        }
    })
}

fn parse_plain(text: &str) -> Result<Rule, String> {
    let compact: String = names::notation_of(text).unwrap_or(text).chars().filter(|c| !c.is_whitespace()).collect();
    let lower = compact.to_ascii_lowercase();
    let rule = match lower.as_str() {
        "" => return Err("it is empty; Life is B3/S23".into()),
        "immigration" => Rule::IMMIGRATION,
        _ if lower.starts_with("map") => parse_map(&compact[3..])?,
        _ if is_a_name(&lower) => return Err(unknown_name(text, &lower)),
        _ => parse_lists(&lower.replace('_', "/"))?,
    };
    if rule.states != States::Two && rule.table.get(Configuration::EMPTY) {
        return Err("a Generations rule cannot have B0".into());
    }
    Ok(rule)
}

fn is_a_name(lower: &str) -> bool {
    let second = lower.chars().nth(1);
    let opens_a_list = lower.starts_with(['b', 's', 'g']) && second.is_none_or(|c| !c.is_alphabetic() || c == 's');
    !(opens_a_list || lower.starts_with(|c: char| c.is_ascii_digit() || c == '/' || c == '_'))
}

fn unknown_name(text: &str, lower: &str) -> String {
    let numbered =
        |letter| lower.strip_prefix(letter).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    match names::nearest(text) {
        _ if numbered('r') && lower.contains(',') => format!("it is a Larger than Life rule, and {SUPPORTED}"),
        _ if numbered('w') => format!("it is a one-dimensional Wolfram rule, and {SUPPORTED}"),
        Some(name) => format!("no rule has that name; did you mean {name}?"),
        None => format!("it is not one of ours; {SUPPORTED}"),
    }
}

fn parse_states(text: &str) -> Result<States, String> {
    match text.parse::<u16>() {
        Ok(2) => Ok(States::Two),
        Ok(count @ 3..=256) => Ok(States::Generations { last: (count - 1) as u8 }),
        _ => Err("the number of states must be from 2 to 256".into()),
    }
}

fn parse_map(text: &str) -> Result<Rule, String> {
    let bad = || "MAP is followed by 86, 22 or 6 base64 characters".to_string();
    // A slash is also a base64 digit, so only the length tells where the table ends.
    let (neighbourhood, length) = match text.len() {
        86.. => (Neighbourhood::Moore, 86),
        22.. => (Neighbourhood::Hexagonal, 22),
        _ => (Neighbourhood::VonNeumann, 6),
    };
    let (digits, rest) = text.split_at_checked(length).ok_or_else(bad)?;
    let states = match rest.trim_start_matches('=') {
        "" => States::Two,
        rest => parse_states(rest.strip_prefix(['/', '_']).ok_or_else(bad)?)?,
    };
    let bytes = BASE64.decode(digits).map_err(|_| bad())?;
    let table = Table::from_fn(|cells| {
        let index = cells.index_within(neighbourhood.cells());
        bytes.get(index / 8).is_some_and(|byte| byte << (index % 8) & 0x80 != 0)
    });
    Ok(Rule { table, neighbourhood, states })
}

/// The parts of `B3/S23/C4`, `23/3/4` or `g4b3s23`.
#[derive(Default)]
struct Parts<'a> {
    birth: Option<&'a str>,
    survival: Option<&'a str>,
    states: Option<&'a str>,
}

impl<'a> Parts<'a> {
    fn split(text: &'a str) -> Result<Self, String> {
        let mut parts = Self::default();
        let mut unlabelled = Vec::new();
        for mut piece in text.split('/') {
            if !piece.starts_with(['b', 's', 'c', 'g']) {
                unlabelled.push(piece);
                continue;
            }
            while let Some((label, rest)) = piece.split_at_checked(1) {
                let (list, after) = rest.split_at(rest.find(['b', 's', 'g']).unwrap_or(rest.len()));
                let part = match label {
                    "b" => &mut parts.birth,
                    "s" => &mut parts.survival,
                    _ => &mut parts.states,
                };
                if part.replace(list).is_some() {
                    return Err(format!("{} comes twice", label.to_uppercase()));
                }
                piece = after;
            }
        }
        if unlabelled == [text] {
            return Err("label the counts, as in B3/S23".into());
        }
        let mut unlabelled = unlabelled.into_iter();
        for part in [&mut parts.survival, &mut parts.birth, &mut parts.states] {
            *part = part.or_else(|| unlabelled.next());
        }
        unlabelled.next().map_or(Ok(parts), |_| Err("it has too many slashes".into()))
    }
}

fn parse_lists(text: &str) -> Result<Rule, String> {
    let (text, neighbourhood) = match (text.strip_suffix('h'), text.strip_suffix('v')) {
        (Some(text), _) => (text, Neighbourhood::Hexagonal),
        (_, Some(text)) => (text, Neighbourhood::VonNeumann),
        _ => (text, Neighbourhood::Moore),
    };
    let parts = Parts::split(text)?;
    let birth = parse_list(parts.birth.unwrap_or(""), neighbourhood)?;
    let survival = parse_list(parts.survival.unwrap_or(""), neighbourhood)?;
    let table = Table::from_fn(|cells| {
        let list = if cells.middle() { &survival } else { &birth };
        list.contains(&Arrangement::of(cells, neighbourhood))
    });
    Ok(Rule { table, neighbourhood, states: parts.states.map_or(Ok(States::Two), parse_states)? })
}

fn parse_list(list: &str, neighbourhood: Neighbourhood) -> Result<BTreeSet<Arrangement>, String> {
    let mut chosen = BTreeSet::new();
    let mut rest = list;
    while let Some(digit) = rest.chars().next() {
        let count = digit.to_digit(10).ok_or(format!("expected a neighbour count, not {digit:?}; {SUPPORTED}"))?;
        if count > neighbourhood.size() {
            return Err(format!("a cell has {} neighbours, so it cannot have {count} live ones", neighbourhood.size()));
        }
        let tail = &rest[1..];
        let (letters, after) = tail.split_at(tail.find(|c: char| c.is_ascii_digit()).unwrap_or(tail.len()));
        if !letters.is_empty() && neighbourhood == Neighbourhood::VonNeumann {
            return Err("V rules take counts without letters; write other ones as MAP rules".into());
        }
        let (except, letters) = letters.strip_prefix('-').map_or((letters.is_empty(), letters), |rest| (true, rest));
        let known: String = hensel::letters(count, neighbourhood).collect();
        if let Some(stray) = letters.chars().find(|&letter| !known.contains(letter)) {
            let known = if known.is_empty() { "no letters".into() } else { format!("the letters {known}") };
            return Err(format!("{stray:?} cannot follow {count}, which takes {known}"));
        }
        let is_listed = |arrangement: &Arrangement| arrangement.letter.is_some_and(|letter| letters.contains(letter));
        chosen.extend(
            Configuration::all()
                .map(|cells| Arrangement::of(cells, neighbourhood))
                .filter(|one| one.count == count && is_listed(one) != except),
        );
        rest = after;
    }
    Ok(chosen)
}

impl Rule {
    /// The shortest list of the neighbours with which a dead or a live cell lives on.
    fn list(self, middle: bool) -> String {
        let living = Configuration::all().filter(|&cells| cells.middle() == middle && self.table.get(cells));
        let chosen: BTreeSet<_> = living.map(|cells| Arrangement::of(cells, self.neighbourhood)).collect();
        let mut list = String::new();
        for count in (0..=8).filter(|&count| chosen.iter().any(|one| one.count == count)) {
            let (with, without): (String, String) = hensel::letters(count, self.neighbourhood)
                .partition(|&letter| chosen.contains(&Arrangement { count, letter: Some(letter) }));
            list.extend(char::from_digit(count, 10));
            if !without.is_empty() {
                list += &if without.len() + 1 < with.len() { format!("-{without}") } else { with };
            }
        }
        list
    }

    /// Golly has no letters for hexagons, so such a rule is written as a MAP, which it reads.
    fn has_lists(self) -> bool {
        let is_isotropic = || Symmetry::ALL.iter().all(|turn| self.table.respects(|at| turn.apply(at)));
        self.table.counts(self.neighbourhood).is_some() || self.neighbourhood == Neighbourhood::Moore && is_isotropic()
    }

    fn map_digits(self) -> String {
        let mut bytes = vec![0u8; (2 << self.neighbourhood.size()) / 8];
        for cells in Configuration::all().filter(|&cells| self.table.get(cells)) {
            let index = cells.index_within(self.neighbourhood.cells());
            bytes[index / 8] |= 0x80 >> (index % 8);
        }
        BASE64.encode(bytes)
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let states = match self.states {
            States::Immigration => return f.write_str("Immigration"),
            States::Two => String::new(),
            States::Generations { last } => format!("/{}", u16::from(last) + 1),
        };
        if !self.has_lists() {
            return write!(f, "MAP{}{states}", self.map_digits());
        }
        let (birth, survival) = (self.list(false), self.list(true));
        match self.states {
            States::Two => write!(f, "B{birth}/S{survival}")?,
            _ => write!(f, "{survival}/{birth}{states}")?,
        }
        match self.neighbourhood {
            Neighbourhood::Moore => Ok(()),
            Neighbourhood::Hexagonal => f.write_char('H'),
            Neighbourhood::VonNeumann => f.write_char('V'),
        }
    }
}

#[cfg(test)]
mod tests {
    use ca_rules::{ParseNtHex, ParseNtLife};

    use super::*;
    use crate::rule::names::{NAMED_RULES, OTHER_NAMES};

    #[test]
    fn spellings_print_in_canonical_form() {
        let life_as_map = "MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAA==";
        for (spellings, canonical) in [
            (
                &["B36/S23", "23/36", "b36s23", "S23/B36", " b63 / s32 ", "highlife", "B36_S23", "23/36/2"][..],
                "B36/S23",
            ),
            (&["Day & Night", "dayandnight"], "B3678/S34678"),
            (&["B2", "/2", "Seeds", "b2s"], "B2/S"),
            (&["B2ceikn/S12", "b2-as12"], "B2-a/S12"),
            (&["B2/S345/C4", "345/2/4", "g4b2s345", "B2/S345/4", "Star Wars"], "345/2/4"),
            (&["34/2h", "b2s34H"], "B2/S34H"),
            (&["B2/S013/C256V"], "013/2/256V"),
            (&[life_as_map], "B3/S23"),
            (&["MAPEjRWeA"], "MAPEjRWeA"),
        ] {
            for text in spellings {
                assert_eq!(text.parse::<Rule>().unwrap().to_string(), canonical, "{text}");
            }
        }
    }

    #[test]
    fn names_stand_for_canonical_rules() {
        for named in NAMED_RULES.iter().chain(OTHER_NAMES) {
            assert_eq!(named.name.parse::<Rule>().unwrap().to_string(), named.notation);
        }
    }

    #[test]
    fn refusals_name_the_cause() {
        for (text, cause) in [
            ("B39/S23", "cannot have 9"),
            ("B5/S2V", "4 neighbours"),
            ("B2z/S", "aceikn"),
            ("B2a/S2H", "mop"),
            ("B2o/S2V", "without letters"),
            ("B36/S23History", "History rules; the plain rule is B36/S23"),
            ("LifeSuper", "Super rules"),
            ("Codd", "\"Codd\""),
            ("HihgLife", "did you mean HighLife"),
            ("W110", "Wolfram"),
            ("R5,C0,M1,S34..58,B34..45,NM", "Larger than Life"),
            ("23/3/257", "2 to 256"),
            ("23/03/3", "B0"),
            ("B3/B4", "twice"),
            ("MAPé", "base64"),
            ("23", "B3/S23"),
        ] {
            let message = text.parse::<Rule>().unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }

    /// The eight-bit neighbourhoods that an independent parser gives for a birth list.
    struct Births(Vec<u8>);

    impl ParseNtLife for Births {
        fn from_bs(birth: Vec<u8>, _: Vec<u8>) -> Self {
            Self(birth)
        }
    }

    #[test]
    fn every_letter_means_what_it_does_in_the_ca_rules_crate() {
        for (count, letter) in
            (1..8).flat_map(|count| hensel::letters(count, Neighbourhood::Moore).map(move |letter| (count, letter)))
        {
            let text = format!("B{count}{letter}/S");
            let with_middle = |ring: &u8| Configuration::new(u16::from(ring >> 4) << 5 | u16::from(ring & 15));
            let expected: Vec<Configuration> = Births::parse_rule(&text).unwrap().0.iter().map(with_middle).collect();
            assert_eq!(
                text.parse::<Rule>().unwrap().table,
                Table::from_fn(|cells| expected.contains(&cells)),
                "{text}"
            );
        }
    }

    /// The same with six bits, for hexagons.
    struct HexagonalBirths(Vec<u8>);

    impl ParseNtHex for HexagonalBirths {
        fn from_bs(birth: Vec<u8>, _: Vec<u8>) -> Self {
            Self(birth)
        }
    }

    #[test]
    fn every_hexagonal_letter_means_what_it_does_in_the_ca_rules_crate() {
        for letters in ["2o", "2m", "2p", "3o", "3m", "3p", "4o", "4m", "4p", "12-m3op5"] {
            let text = format!("B{letters}/SH");
            let place =
                |ring: u16| Configuration::new(ring >> 4 << 7 | (ring >> 3 & 1) << 5 | (ring >> 2 & 1) << 3 | ring & 3);
            let births = HexagonalBirths::parse_rule(&text).unwrap().0;
            let expected: Vec<Configuration> = births.into_iter().map(|ring| place(ring.into())).collect();
            let seen = Neighbourhood::Hexagonal.cells();
            let rule: Rule = text.parse().unwrap();
            assert_eq!(rule.table, Table::from_fn(|cells| !cells.middle() && expected.contains(&(cells & seen))));
            assert_eq!(rule.to_string().parse(), Ok(rule));
        }
    }
}
