//! What people call an object, and where they read about it.

use std::sync::LazyLock;

use hashbrown::HashMap;

use crate::cells::Rule;

/// What people call the object with this apgcode under `rule`, if it is a common or a well-known one of Life's.
///
/// ```
/// assert_eq!(gpulife::common_name("xs6_696", gpulife::Rule::LIFE), Some("beehive"));
/// ```
pub fn common_name(apgcode: &str, rule: Rule) -> Option<&'static str> {
    static NAMES: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| named().collect());
    NAMES.get(apgcode).copied().filter(|_| rule == Rule::LIFE)
}

/// Each apgcode, with its name.
fn named() -> impl Iterator<Item = (&'static str, &'static str)> {
    include_str!("names.txt").lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(' '))
}

/// The address of an object's page. A code may come from a result file, so one with any odd letter has no page.
pub(crate) fn catagolue_page(apgcode: &str, rule: Rule) -> Option<String> {
    catagolue_pages(rule)(apgcode)
}

/// The same for many objects, with the rule spelt only once.
pub(crate) fn catagolue_pages(rule: Rule) -> impl Fn(&str) -> Option<String> {
    let rule = rule.for_catagolue();
    move |apgcode| {
        let is_plain = apgcode.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        let rule =
            rule.as_ref().filter(|_| is_plain && ["xs", "xp", "xq", "yl"].contains(&apgcode.get(..2).unwrap_or("")))?;
        Some(format!("https://catagolue.hatsya.com/object/{apgcode}/{rule}"))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::{Document, EngineKind, LibraryPattern, Options, World, identify};

    fn code_of(world: &World) -> Option<String> {
        identify(world, &Options::default().engine(EngineKind::Cpu), 1000).unwrap().apgcode
    }

    #[test]
    fn every_name_has_one_code_which_is_the_one_that_its_object_gets() {
        let (codes, names): (BTreeSet<_>, BTreeSet<_>) = named().unzip();
        assert_eq!([codes.len(), names.len()], [named().count(); 2]);
        for code in codes.into_iter().filter(|code| code.starts_with('x')) {
            assert_eq!(code_of(&code.parse::<Document>().unwrap().world).as_deref(), Some(code));
        }
    }

    #[test]
    fn the_objects_of_the_library_have_their_names_there() {
        let is_object = |it: &&LibraryPattern| ["still life", "oscillator", "spaceship"].contains(&it.kind);
        for pattern in LibraryPattern::all().iter().filter(is_object) {
            let world = Some(pattern.document().world).filter(|world| world.rule == Rule::LIFE);
            if let Some(code) = world.and_then(|world| code_of(&world)) {
                assert_eq!(common_name(&code, Rule::LIFE), Some(pattern.name), "{code}");
            }
        }
    }

    #[test]
    fn a_page_is_under_the_rule_as_catagolue_spells_it() {
        let page = |code, rule: &str| catagolue_page(code, rule.parse().unwrap());
        let rules =
            [("LifeHistory", "b3s23"), ("B2-a/S12", "b2-as12"), ("345/2/4", "g4b2s345"), ("B2o/S2m34H", "b2os2m34h")];
        for (rule, spelt) in rules {
            assert_eq!(page("xq4_153", rule), Some(format!("https://catagolue.hatsya.com/object/xq4_153/{spelt}")));
        }
        assert_eq!(
            [page("xs4_33", "WireWorld"), page("ov_s99", "Life"), page("xs4_33/../a?b", "Life")],
            [const { None }; 3]
        );
    }
}
