//! The objects of a search by their kinds, in the order in which a person would look through them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::findings::Findings;
use super::kind::ObjectKind;

/// An object that a search has found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Find<'a> {
    /// Its apgcode.
    pub code: &'a str,
    /// How many there were.
    pub count: u64,
    /// The first soup that left one, if the file says.
    pub soup: Option<u64>,
}

impl Findings {
    /// All the objects, with the most remarkable kinds first. Within a kind the rarest come first, and of those the largest.
    pub fn by_kind(&self) -> Vec<(ObjectKind, Vec<Find<'_>>)> {
        let mut kinds = BTreeMap::new();
        for (code, &count) in &self.objects {
            let (kind, find) = (ObjectKind::of(code), Find { code, count, soup: self.first_seen.get(code).copied() });
            kinds.entry(kind.rank()).or_insert((kind, Vec::new())).1.push(find);
        }
        kinds.values_mut().for_each(|(_, finds)| finds.sort_by_key(|find| (find.count, Reverse(find.code.len()))));
        kinds.into_values().collect()
    }
}
