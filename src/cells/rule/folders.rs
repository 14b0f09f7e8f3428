//! Finds the `.rule` file that a name stands for.

use std::io;
use std::path::{Path, PathBuf};

use super::file::{Sections, advice_on_old_rule, section_of_old_rule};
use super::notation::{self, Problem};
use super::{Definition, LifeLike, Rule, RuleError, WrittenRule};
use crate::base::Logged;
use crate::base::platform::decoded;

/// Where `.rule` files are looked for: first in any folders that are added, then in those that `GPULIFE_RULES` lists,
/// then in `rules` in the user's data folder, and last in an installed Golly.
///
/// ```
/// let folders = gpulife::RuleFolders::default().with("my-rules");
/// assert_eq!(folders.find("WireWorld:T40,30")?.rule.last_state(), 3);
/// assert!(folders.find("Nowhere").unwrap_err().to_string().contains("my-rules"));
/// # Ok::<(), gpulife::RuleError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct RuleFolders {
    added: Vec<PathBuf>,
    /// Rules from files that have been read already, the latest first. A web page has no others.
    known: Vec<Rule>,
}

/// Rule files that came with a pattern, in its folder or its archive.
pub(crate) struct Beside<'a> {
    /// What to call the place in a message.
    pub place: String,
    pub read: Fetch<'a>,
}

/// The text of a file, given its name, if there is one.
type Fetch<'a> = &'a dyn Fn(&str) -> io::Result<Option<String>>;

/// The endings of Golly's old rule files, and the section that each has become.
const OLD_FORMATS: [(&str, &str); 2] = [(".table", "@TABLE"), (".tree", "@TREE")];

fn read_text(path: &Path) -> std::io::Result<String> {
    std::io::read_to_string(decoded(std::fs::File::open(path)?))
}

/// The text of `name` in `folder`. Rules are named in any letter case on systems that do not tell them apart.
pub(crate) fn read_in(folder: &Path, name: &str) -> io::Result<Option<String>> {
    let in_any_case = || {
        let mut entries = std::fs::read_dir(folder).ok()?.flatten();
        Some(entries.find(|entry| entry.file_name().eq_ignore_ascii_case(name))?.path())
    };
    let path = Some(folder.join(name)).filter(|path| path.exists()).or_else(in_any_case).filter(|path| path.is_file());
    path.map(|path| read_text(&path)).transpose()
}

/// The rule in a file called `stem` and `.rule`.
fn from_file(stem: &str, text: &str) -> Result<Rule, RuleError> {
    match text.lines().find_map(section_of_old_rule).filter(|_| Sections::of(text).body().is_none()) {
        Some(section) if !text.contains("@RULE") => {
            Err(RuleError::new(stem, format!("it is {}", advice_on_old_rule(stem, section))))
        }
        _ => Rule::from_rule_file(text),
    }
}

impl RuleFolders {
    /// Also looks in `folder`, after any that were added before.
    #[must_use]
    pub fn with(mut self, folder: impl Into<PathBuf>) -> Self {
        self.added.push(folder.into());
        self
    }

    /// From now on, the name of a rule that came from a file stands for it.
    pub(crate) fn remember(&mut self, rule: Rule) {
        self.known.retain(|&known| known.name() != rule.name());
        self.known.splice(..0, rule.rule_file().map(|_| rule));
    }

    /// Reads a rule as people give it: in a notation, by its name, or as the path of a `.rule` file, perhaps with a
    /// grid after a colon. A built-in rule wins over a file with its name.
    pub fn find(&self, text: &str) -> Result<WrittenRule, RuleError> {
        let lower = text.to_ascii_lowercase();
        let end_after = |ending: &str| lower.rfind(ending).map(|at| at + ending.len());
        let Some(end) = [".rule", ".table", ".tree"].into_iter().filter_map(end_after).max() else {
            return self.find_with(text, None);
        };
        let (path, grid) = text.split_at(end);
        let file = read_text(path.as_ref()).map_err(|error| RuleError::new(path, error.to_string()))?;
        let stem = Path::new(path).file_stem().unwrap_or_default().to_string_lossy();
        WrittenRule::with_rule_from(grid, |rest| match rest {
            "" => from_file(&stem, &file).map_err(|error| error.named(path)),
            _ => Err(RuleError::new(text, "only a colon and a grid can follow .rule".into())),
        })
    }

    /// The same for the name in a pattern file, which is never a path.
    pub(crate) fn find_with(&self, text: &str, beside: Option<&Beside>) -> Result<WrittenRule, RuleError> {
        WrittenRule::with_rule_from(text, |name| {
            let built_in = notation::parse(name);
            // Golly's patterns come with tables for Life and its marked forms, which are slower than the rules themselves.
            let is_ours = |rule: &Rule| rule.plain().definition() == Definition::LifeLike(LifeLike::LIFE);
            if let Some(beside) = beside.filter(|_| !built_in.as_ref().is_ok_and(is_ours))
                && let Some(found) = from_place(name, &beside.place, beside.read)
            {
                return found;
            }
            if let Some(&known) = self.known.iter().find(|known| known.to_string().eq_ignore_ascii_case(name)) {
                return Ok(known);
            }
            let problem = match built_in {
                Ok(rule) => return Ok(rule),
                Err(problem) => problem,
            };
            let folders = [self.added.clone(), crate::base::platform::rule_folders()].concat();
            let shown = |folder: &PathBuf| folder.display().to_string();
            let in_folder = |folder: &PathBuf| from_place(name, &shown(folder), &|file| read_in(folder, file));
            if let Some(found) = folders.iter().find_map(in_folder) {
                return found;
            }
            let old_in_folder =
                |folder: &PathBuf| refusal_of_old_file(name, &shown(folder), &|file| read_in(folder, file));
            let old_beside = beside.and_then(|beside| refusal_of_old_file(name, &beside.place, beside.read));
            if let Some(refusal) = old_beside.or_else(|| folders.iter().find_map(old_in_folder)) {
                return Err(refusal);
            }
            let places: Vec<String> =
                beside.map(|it| it.place.clone()).into_iter().chain(folders.iter().map(shown)).collect();
            // A name such as B3S23-Extended is no notation, though it starts like one.
            let may_be_a_file = matches!(problem, Problem::UnknownName(_)) || !name.contains(['/', ',']);
            let message = match places.is_empty() {
                _ if !may_be_a_file || name.is_empty() => problem.to_string(),
                true => format!("{problem} (if it is from a file, open {name:.60}.rule first)"),
                false => format!("{problem} ({name:.60}.rule is not in {})", places.join(", ")),
            };
            Err(RuleError::new(name, message))
        })
    }
}

/// As in Golly. It also keeps a pattern from naming a file in another folder.
fn stem_for(name: &str) -> String {
    name.replace(['/', '\\'], "_")
}

fn refusal_of_old_file(name: &str, place: &str, read: Fetch) -> Option<RuleError> {
    let stem = stem_for(name);
    let is_there = |(ending, _): &(&str, &str)| read(&format!("{stem}{ending}")).is_ok_and(|text| text.is_some());
    let (ending, section) = OLD_FORMATS.into_iter().find(is_there)?;
    Some(RuleError::new(name, format!("{stem}{ending} in {place} is {}", advice_on_old_rule(&stem, section))))
}

/// `None` if there is no such file.
fn from_place(name: &str, place: &str, read: Fetch) -> Option<Result<Rule, RuleError>> {
    let stem = stem_for(name);
    let file = format!("{stem}.rule in {place}");
    let mut text = match read(&format!("{stem}.rule")) {
        Ok(text) => text?,
        Err(error) => return Some(Err(RuleError::new(&file, error.to_string()))),
    };
    // A file with only colours is for a rule that is defined elsewhere.
    if Sections::of(&text).body().is_none() && notation::parse(name).is_ok() {
        return None;
    }
    let read_shared = |(family, _)| read(&format!("{family}-shared.rule")).or_log("read a rule's shared colours")?;
    if let Some(shared) = stem.rsplit_once('-').and_then(read_shared) {
        let (own, shared) = (Sections::of(&text), Sections::of(&shared));
        let lent = ["@COLORS", "@ICONS"].into_iter().filter(|title| own.get(title).is_none());
        let lines = lent.filter_map(|title| shared.get(title)).flat_map(|section| &section.lines);
        text += &lines.flat_map(|line| ["\n", line]).collect::<String>();
    }
    Some(from_file(&stem, &text).map_err(|error| error.named(&file)))
}
