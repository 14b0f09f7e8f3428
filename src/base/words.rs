//! Names as people type them, and text that is safe to show them.

/// Text with nothing in it that could end a line or command a terminal.
pub(crate) fn printable(text: &str) -> String {
    let is_harmless = |c: char| c == '\t' || !c.is_control() && !matches!(c, '\u{2028}' | '\u{2029}');
    text.chars().map(|c| if is_harmless(c) { c } else { ' ' }).collect()
}

/// A name without its case, spaces and punctuation.
fn bare(name: &str) -> String {
    name.replace('&', "and").chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The first of `items` that is called `typed`, whatever its case, spaces and punctuation.
pub(crate) fn find<T>(items: impl IntoIterator<Item = T>, name_of: impl Fn(&T) -> &str, typed: &str) -> Option<T> {
    let typed = bare(typed);
    items.into_iter().find(|item| bare(name_of(item)) == typed)
}

/// The name that `typed` might be a slip for, or the start of. `max_slips` is given the number of letters typed.
pub(crate) fn nearest<'a>(
    names: impl IntoIterator<Item = &'a str>,
    typed: &str,
    max_slips: fn(usize) -> usize,
) -> Option<&'a str> {
    let typed = bare(typed);
    let distance = |name: &str| match bare(name) {
        name if typed.len() > 3 && name.starts_with(&typed) => 1,
        name => strsim::damerau_levenshtein(&name, &typed),
    };
    names.into_iter().min_by_key(|name| distance(name)).filter(|name| distance(name) <= max_slips(typed.len()))
}
