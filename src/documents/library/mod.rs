//! Famous patterns, built in and known by name.

use std::sync::LazyLock;

use crate::base::words;
use crate::documents::format::{Document, ReadError, ReadOptions};

/// Each entry is a heading, `name | kind | discoverer`, a line about it, and then its RLE.
const CATALOGUE: &str = include_str!("catalogue.txt");

/// A pattern in the built-in library.
///
/// ```
/// let gun = gpulife::LibraryPattern::find("Gosper gun").unwrap();
/// assert_eq!(gun.document().world.pattern.population(), 36);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct LibraryPattern {
    /// What the command line calls it.
    pub name: &'static str,
    /// What it does: `still life`, `oscillator`, `spaceship`, `gun` and so on.
    pub kind: &'static str,
    /// Who found it, and when, where that is known.
    pub discoverer: &'static str,
    /// A line about it.
    pub description: &'static str,
    #[serde(skip)]
    rle: &'static str,
}

const ALIASES: [(&str, &str); 9] = [
    ("lightweight-spaceship", "lwss"),
    ("middleweight-spaceship", "mwss"),
    ("heavyweight-spaceship", "hwss"),
    ("overweight-spaceship", "owss"),
    ("gosper-glider-gun", "gosper-gun"),
    ("simkin-glider-gun", "simkin-gun"),
    ("eater-1", "eater"),
    ("fishhook", "eater"),
    ("puffer-train", "puffer"),
];

impl LibraryPattern {
    /// The whole library, grouped by kind.
    pub fn all() -> &'static [Self] {
        static ALL: LazyLock<Vec<LibraryPattern>> =
            LazyLock::new(|| CATALOGUE.split("\n\n").filter_map(LibraryPattern::parse).collect());
        &ALL
    }

    fn parse(entry: &'static str) -> Option<Self> {
        let mut lines = entry.splitn(3, '\n');
        let mut heading = lines.next()?.split(" | ");
        let (name, kind, discoverer) = (heading.next()?, heading.next()?, heading.next()?);
        Some(Self { name, kind, discoverer, description: lines.next()?, rle: lines.next()? })
    }

    /// Looks a name up, whatever its case, spaces and hyphens. A path, such as `./glider`, is not a name.
    pub fn find(name: &str) -> Option<Self> {
        let own = words::find(ALIASES, |(alias, _)| alias, name).map_or(name, |(_, own)| own);
        words::find(Self::all().iter().copied(), |pattern| pattern.name, own).filter(|_| !name.contains(['.', '/']))
    }

    /// The name that `name` might be a slip for.
    pub fn nearest(name: &str) -> Option<&'static str> {
        words::nearest(Self::all().iter().map(|pattern| pattern.name), name, |letters| letters.div_ceil(3))
    }

    /// The pattern under its own rule, on the plane.
    pub fn document(self) -> Document {
        self.document_with(&ReadOptions::default()).expect("the library's patterns are valid")
    }

    /// The pattern under another rule, or on another grid.
    pub fn document_with(self, options: &ReadOptions) -> Result<Document, ReadError> {
        let author = (self.discoverer != "unknown").then(|| self.discoverer.into());
        let (name, comments) = (Some(self.name.into()), format!("{}\n", self.description));
        Ok(Document { name, author, comments, ..Document::read_with(self.rle.as_bytes(), options)? })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_entry_reads_cleanly_and_is_found_by_its_name() {
        assert_eq!(LibraryPattern::all().len(), CATALOGUE.matches('!').count());
        for &pattern in LibraryPattern::all() {
            assert_eq!(pattern.document().notices, [""; 0], "{}", pattern.name);
            assert_eq!(LibraryPattern::find(&pattern.name.to_uppercase().replace('-', " ")), Some(pattern));
        }
        assert!(ALIASES.iter().all(|(alias, _)| LibraryPattern::find(alias).is_some()));
        assert_eq!(LibraryPattern::find("./glider"), None);
    }

    #[test]
    fn a_slip_suggests_the_name_that_was_meant() {
        assert_eq!(LibraryPattern::nearest("gilder"), Some("glider"));
        assert_eq!(LibraryPattern::nearest("gosper"), Some("gosper-gun"));
        assert_eq!(LibraryPattern::nearest("quarterly-report"), None);
    }
}
