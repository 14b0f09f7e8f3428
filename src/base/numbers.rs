//! Numbers as people write and read them.

/// `1234567` as `1,234,567`.
pub(crate) fn grouped(number: impl Into<u128>) -> String {
    let digits = number.into().to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// `1 cell`, `2 cells`.
pub(crate) fn counted(number: u128, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// Three significant digits and a word: `61.2 billion`.
pub(crate) fn rounded(number: f64) -> String {
    const WORDS: [&str; 6] = ["", " thousand", " million", " billion", " trillion", " quadrillion"];
    let power = ((number * 1.0005).max(1.0).log10() / 3.0) as usize;
    let Some(word) = WORDS.get(power) else { return format!("{number:.2e}") };
    let scaled = number / 1000f64.powi(power as i32);
    let decimals =
        if power == 0 && scaled.fract() == 0.0 { 0 } else { usize::from(scaled < 99.95) + usize::from(scaled < 9.995) };
    format!("{scaled:.decimals$}{word}")
}

/// `text` without the commas between its thousands. `None` if it has others, as a list or a decimal comma does.
pub(crate) fn ungrouped(text: &str) -> Option<String> {
    let has_digits =
        |group: &str, least| (least..=3).contains(&group.len()) && group.bytes().all(|it| it.is_ascii_digit());
    let is_grouped = |(first, rest): (&str, &str)| {
        has_digits(first, 1) && !first.starts_with('0') && rest.split(',').all(|it| has_digits(it, 3))
    };
    text.split_once(',').is_none_or(is_grouped).then(|| text.replace(',', ""))
}

/// Reads `1000000`, `1_000_000`, `1,000,000`, `1e6`, `2.5e3` or `2^20`, exactly.
pub(crate) fn parse_count(text: &str) -> Result<u64, &'static str> {
    let text =
        ungrouped(text.trim()).ok_or("write one number; commas go only between its thousands, as in 1,000,000")?;
    let text = text.replace('_', "").to_lowercase();
    let count = || match (text.split_once('^'), text.split_once('e')) {
        (Some((base, power)), _) => base.parse::<u64>().ok()?.checked_pow(power.parse().ok()?),
        (_, Some((mantissa, power))) => {
            let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
            let fraction = fraction.trim_end_matches('0');
            let zeros = power.parse::<u32>().ok()?.checked_sub(fraction.len() as u32)?;
            format!("{whole}{fraction}").parse::<u64>().ok()?.checked_mul(10u64.checked_pow(zeros)?)
        }
        _ => text.parse().ok(),
    };
    count().ok_or("write a whole number below 2^64, such as 1000, 1,000,000, 1e6 or 2^20")
}

/// An amount of memory: `1.5 GiB`. Anything that no machine has is `16 EiB`.
pub(crate) fn memory(bytes: impl TryInto<u64>) -> String {
    humansize::format_size(bytes.try_into().unwrap_or(u64::MAX), humansize::BINARY.decimal_places(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_read_exactly_or_refused() {
        for text in ["1000000", "1_000_000", "1,000,000", "1e6", "1E6", "10^6", "0.1e7"] {
            assert_eq!(parse_count(text), Ok(1_000_000), "{text}");
        }
        assert_eq!(parse_count("2^63"), Ok(1 << 63));
        assert!(["", "-1", "1.5", "1.25e1", "2^64", "1e20", "many"].iter().all(|text| parse_count(text).is_err()));
        for text in ["1000,1000", "1000,000", "10,20", "0,100", "1,5e3", "2^1,0", ",100", "100,", "1,,000", "1,0000"] {
            assert!(parse_count(text).unwrap_err().contains("commas"), "{text}");
        }
    }

    #[test]
    fn numbers_print_for_people() {
        assert_eq!([grouped(0u8), grouped(999u32), grouped(1_234_567u32)], ["0", "999", "1,234,567"]);
        assert_eq!([0.0, 60.0, 6.12e10, 999.9e6].map(rounded), ["0", "60", "61.2 billion", "1.00 billion"]);
        assert_eq!([1u128 << 30, 3 << 19, 1 << 120].map(memory), ["1 GiB", "1.5 MiB", "16 EiB"]);
    }
}
