//! What a search has found, in words.

use std::io;

use super::identify::{label, print_commonest};
use super::output::say;
use crate::base::{counted, grouped, printable};
use crate::{Findings, ObjectKind, Rule, Search, SoupSymmetry};

const COMMONEST: usize = 12;
const RAREST_STILL_LIFES: usize = 8;
const LONGEST_LIVED: usize = 5;
const UNDECIDED: usize = 5;

/// As one word of a shell's command.
fn quoted(text: &str) -> String {
    shlex::try_quote(&printable(text)).unwrap_or_default().into()
}

pub(super) fn print(findings: &Findings) -> io::Result<()> {
    let (rule, symmetry) = (findings.rule, Some(findings.symmetry).filter(|&it| it != SoupSymmetry::default()));
    let objects: u128 = findings.objects.values().map(|&count| u128::from(count)).sum();
    let each = objects as f64 / findings.soups.max(1) as f64;
    let soups = counted(findings.soups.into(), &symmetry.map_or("soup".into(), |symmetry| format!("{symmetry} soup")));
    say!("{soups} under {rule} left {}, {each:.2} each.\n\nCommonest", counted(objects, "object"))?;
    print_commonest(&findings.objects, rule, COMMONEST)?;

    let flag = |soup: u64| match findings.id_of(soup) {
        // Apart, an id that starts with a dash would be taken for a flag.
        Some(id) => format!("--soup-id{}{}", if id.starts_with('-') { '=' } else { ' ' }, quoted(&id)),
        None => format!("--seed {}", findings.seed_of(soup)),
    };
    let width = flag(findings.first_seen.values().copied().max().unwrap_or(0)).chars().count();
    let line = |count: u64, soup: Option<u64>, what: &str| {
        say!("{:>12}  {:width$}  {what}", grouped(count), soup.map(flag).unwrap_or_default())
    };
    for (kind, finds) in findings.by_kind() {
        let most = if kind == ObjectKind::StillLife { RAREST_STILL_LIFES } else { usize::MAX };
        match finds.len() {
            all if all > most => say!("\n{kind}: the rarest of {}", grouped(all as u64))?,
            _ => say!("\n{kind}")?,
        }
        finds.iter().take(most).try_for_each(|find| line(find.count, find.soup, &label(find.code, rule)))?;
    }
    if !findings.unfinished.is_empty() {
        say!("\nSoups that do not end")?;
    }
    for (kind, &count) in &findings.unfinished {
        let what = printable(kind) + if kind == "undecided" { " (not counted)" } else { "" };
        line(count, findings.first_seen.get(kind).copied(), &what)?;
    }
    // The first is on the line above.
    for &soup in findings.undecided.iter().take(UNDECIDED).skip(1) {
        say!("{:>12}  {}", "", flag(soup))?;
    }
    say!("\nLongest-lived, in generations")?;
    for lifespan in findings.longest_lived.iter().take(LONGEST_LIVED) {
        say!("{:>12}  {}", grouped(lifespan.generations), flag(lifespan.soup))?;
    }

    let rule = if rule == Rule::LIFE { String::new() } else { format!(" --rule {}", quoted(&rule.to_string())) };
    let shape = match (symmetry, &findings.root) {
        (Some(symmetry), _) => format!(" --symmetry {symmetry}"),
        (None, Some(_)) => String::new(),
        (None, None) => format!(" --soup --size {} --edges none", Search::SOUP_SIDE),
    };
    say!("\nTo open a soup: gpulife{shape}{rule} {} ...", if findings.root.is_some() { "--soup-id" } else { "--seed" })
}
