//! Writes out the loops of a shader that are marked `@unroll`.
//!
//! An array stays in registers only if every index into it is a constant. WGSL cannot ask for a loop to be unrolled,
//! and drivers give up on loops as long as ours. The step shaders also run without bounds checks, which is sound only
//! because their indices are constants. So a loop that cannot be unrolled is never passed over.

const MARK: &str = "@unroll";

/// `source` without its comments, and with a block for each value of each marked loop's counter.
///
/// A marked loop has the form `@unroll for (var i = 0u; i < LIMIT; i++) { … }`, where the limit is a literal or one of
/// `constants`. In the blocks, `break` and `continue` belong to the next loop out that is not unrolled.
///
/// # Panics
/// If a marked loop has another form, or a loop of that form has no mark. The shaders are part of the program, so
/// either is a bug, and the tests assemble every one.
pub(super) fn unrolled(source: &str, constants: &[(&str, u32)]) -> String {
    let code = source.lines().map(|line| line.split_once("//").map_or(line, |(code, _)| code).trim());
    let (code, mut text): (String, _) = (code.flat_map(|line| [line, "\n"]).collect(), String::new());
    expand(&code, constants, &mut text);
    if let Some((at, _)) = text.match_indices("for").find(|&(at, _)| counter_of(&text[at..]).is_some()) {
        panic!("a shader's loop needs {MARK}: {}", first_line(&text[at..]));
    }
    text
}

fn expand(mut code: &str, constants: &[(&str, u32)], text: &mut String) {
    while let Some((before, marked)) = code.split_once(MARK) {
        let Some(Loop { counter, count, body, after }) = Loop::at_start_of(marked, constants) else {
            panic!("a shader's loop cannot be unrolled:{}", first_line(marked));
        };
        *text += before;
        for value in 0..count {
            *text += &format!("{{ const {counter} = {value}u;");
            expand(body, constants, text);
            *text += "}\n";
        }
        code = after;
    }
    *text += code;
}

fn first_line(code: &str) -> &str {
    code.lines().next().unwrap_or(code)
}

/// The name in a `for (var name = 0u;` at the start of `code`, and the code after that.
fn counter_of(code: &str) -> Option<(&str, &str)> {
    let declaration = ["for", "(", "var"].iter().try_fold(code, |rest, word| rest.trim_start().strip_prefix(word))?;
    let (declaration, rest) = declaration.split_once(';')?;
    let (name, first) = declaration.split_once('=')?;
    (first.trim() == "0u").then_some((name.trim(), rest))
}

struct Loop<'a> {
    counter: &'a str,
    count: u32,
    body: &'a str,
    after: &'a str,
}

impl<'a> Loop<'a> {
    fn at_start_of(code: &'a str, constants: &[(&str, u32)]) -> Option<Self> {
        let (counter, rest) = counter_of(code)?;
        let (header, rest) = rest.split_once('{')?;
        let header: String = header.split_whitespace().collect();
        let limit = header.strip_prefix(&format!("{counter}<"))?.strip_suffix(&format!(";{counter}++)"))?;
        let named = constants.iter().find(|&&(name, _)| name == limit).map(|&(_, value)| value);
        let count = named.or_else(|| limit.strip_suffix('u')?.parse().ok())?;
        let mut open_braces = 1;
        let end = rest.find(|symbol| {
            open_braces += i32::from(symbol == '{') - i32::from(symbol == '}');
            open_braces == 0
        })?;
        Some(Self { counter, count, body: &rest[..end], after: &rest[end + 1..] })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marked_loops_are_written_out_however_they_are_laid_out() {
        let source =
            "@unroll for(var a=0u;a<TWO;a++){ // }\n  @unroll\nfor (var b = 0u; b < 1u; b++) { if b { f(); } } }";
        let block = |a: u32| format!("{{consta={a}u;{{constb=0u;ifb{{f();}}}}}}");
        assert_eq!(unrolled(source, &[("TWO", 2)]).split_whitespace().collect::<String>(), block(0) + &block(1));
    }

    #[test]
    fn a_loop_that_would_be_left_rolled_is_refused() {
        for source in [
            "for (var a = 0u; a < 2u; a++) {}",
            "@unroll for (var a = 1u; a < 2u; a++) {}",
            "@unroll for (var a = 0u; a < UNKNOWN; a++) {}",
            "@unroll for (var a = 0u; a <= 2u; a++) {}",
            "@unroll for (var a = 0u; a < 4u; a += 2u) {}",
            "@unroll for (var a = 0u; a < 2u; a++) { {}",
        ] {
            assert!(std::panic::catch_unwind(|| unrolled(source, &[])).is_err(), "{source}");
        }
    }
}
