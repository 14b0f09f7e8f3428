//! Cuts the text of a `.rule` file into its sections.

/// What is wrong with a rule file, and where. Its first line is 1.
#[derive(Debug)]
pub(in crate::cells::rule) struct Fault {
    pub line: u64,
    pub problem: String,
}

impl Fault {
    pub fn at(line: u64, problem: impl Into<String>) -> Self {
        Self { line, problem: problem.into() }
    }
}

/// The section that a line would be in, if it is how Golly's old `.table` and `.tree` files start.
pub(crate) fn section_of_old_rule(line: &str) -> Option<&'static str> {
    match line.split_once([':', '='])?.0.trim() {
        "n_states" | "neighborhood" | "symmetries" => Some("@TABLE"),
        "num_states" | "num_neighbors" | "num_nodes" => Some("@TREE"),
        _ => None,
    }
}

pub(crate) fn advice_on_old_rule(name: &str, section: &str) -> String {
    format!(
        "in Golly's old format; put the lines \"@RULE {name}\" and \"{section}\" at its top, and save it as {name}.rule"
    )
}

/// A number without the punctuation that is stuck to its end, which Golly passes over.
pub(super) fn without_strays(word: &str) -> &str {
    word.trim_end_matches(|symbol: char| !symbol.is_alphanumeric())
}

pub(in crate::cells::rule) struct Section<'a> {
    /// Such as `@TABLE`.
    pub title: &'a str,
    /// The number of the title's line.
    pub line: u64,
    /// From the title's line on.
    pub lines: Vec<&'a str>,
}

impl<'a> Section<'a> {
    /// The lines after the title that are not empty or comments, with their numbers.
    pub fn entries(&self) -> impl Iterator<Item = (u64, &'a str)> {
        (self.line..)
            .zip(self.lines.iter().copied())
            .skip(1)
            .filter(|(_, text)| !text.is_empty() && !text.starts_with('#'))
    }

    /// The same, without any comments at their ends.
    pub fn statements(&self) -> impl Iterator<Item = (u64, &'a str)> {
        self.entries().map(|(line, text)| (line, text.split_once('#').map_or(text, |(text, _)| text.trim_end())))
    }
}

pub(in crate::cells::rule) struct Sections<'a>(Vec<Section<'a>>);

impl<'a> Sections<'a> {
    pub fn of(text: &'a str) -> Self {
        let mut sections = Vec::new();
        for (line, text) in (1..).zip(text.lines().map(str::trim)) {
            if let Some(title) = text.split_whitespace().next().filter(|word| word.starts_with('@')) {
                sections.push(Section { title, line, lines: Vec::new() });
            }
            sections.last_mut().into_iter().for_each(|section| section.lines.push(text));
        }
        Self(sections)
    }

    /// Only the first with a title counts.
    pub fn get(&self, title: &str) -> Option<&Section<'a>> {
        self.0.iter().find(|section| section.title == title)
    }

    /// The section that says how cells change.
    pub fn body(&self) -> Option<&Section<'a>> {
        self.0.iter().find(|section| matches!(section.title, "@TABLE" | "@TREE"))
    }

    /// The text of the name, the transitions, and the names and colours of the states.
    pub fn essentials(&self) -> String {
        let mut lines = Vec::from_iter(self.get("@RULE").map(|section| section.lines[0]));
        for section in [self.body(), self.get("@NAMES"), self.get("@COLORS")].into_iter().flatten() {
            lines.push(section.title);
            lines.extend(section.statements().map(|(_, text)| text));
        }
        lines.join("\n")
    }

    pub fn name(&self) -> Result<&'a str, Fault> {
        let header = self.0.first().filter(|section| section.title == "@RULE");
        let Some((line, name)) = header.and_then(|it| Some((it.line, it.lines[0].split_whitespace().nth(1)?))) else {
            return Err(Fault::at(header.map_or(1, |it| it.line), "a rule file starts with @RULE and the rule's name"));
        };
        // The name goes into the header of a pattern file, and names a file.
        match name.chars().find(|&symbol| !symbol.is_alphanumeric() && !"-_+.'()&".contains(symbol)) {
            Some(stray) => {
                Err(Fault::at(line, format!("a rule's name cannot have {stray:?}; use letters, digits, - and _")))
            }
            None => Ok(name),
        }
    }
}
