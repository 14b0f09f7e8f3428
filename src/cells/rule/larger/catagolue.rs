//! Catagolue's names for Larger than Life rules on a box: `r5b34t45s34t58` and `r2b000008s03ff00`, and either after
//! `g3` for three states.

/// The same rule in a notation of Golly's. `None` if `name`, which is in lower case, is not meant as such a name.
pub(in crate::cells::rule) fn to_notation(name: &str) -> Option<Result<String, String>> {
    let (states, rest) = name.split_once('r')?;
    let states: u32 = if states.is_empty() { 0 } else { states.strip_prefix('g')?.parse().ok()? };
    let (range, lists) = rest.split_once('b')?;
    let (range, (birth, survival)) = (range.parse::<u16>().ok()?, lists.split_once('s')?);
    if let Some(((born_from, born_to), (kept_from, kept_to))) = birth.split_once('t').zip(survival.split_once('t')) {
        return Some(Ok(format!("R{range},C{states},M1,S{kept_from}..{kept_to},B{born_from}..{born_to},NM")));
    }
    // The digits have no bit for no neighbours, so survival with none is a final z.
    let (survival, alone) = survival.strip_suffix('z').map_or((survival, ""), |digits| (digits, "0,"));
    let length = usize::from(range) * (usize::from(range) + 1);
    let lists = counts(survival, length).zip(counts(birth, length));
    let notation = lists.map(|(survival, birth)| format!("R{range},C{states},S{alone}{survival},B{birth}"));
    Some(
        notation
            .ok_or(format!("at range {range}, b and s take {length} hexadecimal digits each, or runs such as 34t45")),
    )
}

/// The counts in a number of so many hexadecimal digits, whose lowest bit stands for one neighbour.
fn counts(digits: &str, length: usize) -> Option<String> {
    let digits: Vec<u32> = digits.chars().rev().map(|digit| digit.to_digit(16)).collect::<Option<_>>()?;
    let bits = digits.iter().flat_map(|digit| [0, 1, 2, 3].map(|bit| digit >> bit & 1 == 1));
    let counts = Vec::from_iter((1..).zip(bits).filter(|&(_, is_set)| is_set).map(|(count, _)| format!("{count}")));
    (digits.len() == length).then(|| counts.join(","))
}
