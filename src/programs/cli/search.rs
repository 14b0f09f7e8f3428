//! `gpulife search` and `gpulife merge`

use std::num::NonZeroU16;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::failure::{UsageError, cannot_write};
use super::files::{self, Use, is_same_file};
use super::output::{self, Style, notice};
use super::progress::Progress;
use super::rule::RuleArgs;
use super::signals::{self, Interrupted};
use super::summary;
use super::world::{engine_parser, on_processors};
use crate::base::{Logged, counted, grouped, parse_count};
use crate::{
    EngineError, EngineKind, Findings, FindingsError, FindingsFile, Options, Search, SoupSymmetry, WrittenRule,
};

#[derive(clap::Args)]
pub(super) struct SearchArguments {
    /// How many 16x16 soups the whole search has
    #[arg(long, value_name = "N", value_parser = parse_count)]
    soups: u64,
    /// Which soups they are
    #[arg(long, default_value = "1", value_parser = parse_count)]
    seed: u64,
    /// Take apgsearch's soups instead: the id of each is TEXT and its number, from 0
    #[arg(long, value_name = "TEXT", conflicts_with = "seed")]
    root: Option<String>,
    /// The soups' symmetry, by Catagolue's names: C2_4, D2_+1, D8_1 and so on
    #[arg(long, value_name = "NAME", default_value = "C1")]
    symmetry: SoupSymmetry,
    /// Do only part I of N; count I from 1 or from 0, as you like
    #[arg(long, value_name = "I/N", value_parser = parse_shard, default_value = "1/1")]
    shard: Shard,
    #[command(flatten)]
    rule: RuleArgs,
    /// Threads [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroU16>,
    /// The counts do not depend on it; with a GPU, the cores search too
    #[arg(long, default_value = "auto", value_parser = engine_parser(), hide_possible_values = true, value_name = "auto|cpu|gpu")]
    engine: EngineKind,
    /// A GPU adapter's number, or part of its name, from `gpulife adapters`
    #[arg(long, value_name = "N|NAME")]
    adapter: Option<String>,
    /// Keep the result so far in this file; the same command then goes on from it
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// How often to write that, such as 30s or 2h
    #[arg(long, value_name = "TIME", default_value = "10m", value_parser = humantime::parse_duration, requires = "checkpoint")]
    checkpoint_every: Duration,
    #[command(flatten)]
    report: Report,
}

#[derive(clap::Args)]
pub(super) struct MergeArguments {
    /// Result files of one search
    #[arg(required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    report: Report,
}

#[derive(clap::Args)]
struct Report {
    /// Save the result, as JSON that `gpulife merge` reads
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    style: Style,
}

#[derive(Clone, Copy)]
struct Shard {
    index: u64,
    count: u64,
}

/// Shard 0 is shard N, so that job arrays can count from either.
fn parse_shard(text: &str) -> Result<Shard, &'static str> {
    let numbers = text.split_once('/').and_then(|(index, count)| parse_count(index).ok().zip(parse_count(count).ok()));
    let (index, count) = numbers
        .filter(|&(index, count)| count > 0 && index <= count)
        .ok_or("write I/N, such as 3/8, with I at most N")?;
    Ok(Shard { index: index.checked_sub(1).unwrap_or(count - 1), count })
}

impl Shard {
    fn of(self, soups: u64) -> Range<u64> {
        let boundary = |index: u64| (u128::from(soups) * u128::from(index) / u128::from(self.count)) as u64;
        boundary(self.index)..boundary(self.index + 1)
    }
}

pub(super) fn search(arguments: &SearchArguments) -> Result<()> {
    let WrittenRule { rule, topology } = arguments.rule.written(None)?.unwrap_or_default();
    ensure!(topology.is_none(), UsageError("a search runs on the plane, so its rule takes no grid".into()));
    let (checkpoint, output) = (arguments.checkpoint.as_deref(), arguments.report.file());
    ensure!(checkpoint != Some("-".as_ref()), UsageError("--checkpoint takes a file".into()));
    // A checkpoint is a result file, so one file can be both.
    let apart = output.filter(|output| !checkpoint.is_some_and(|checkpoint| is_same_file(checkpoint, output)));
    let outputs = [("--checkpoint", checkpoint, Use::Findings), ("-o", apart, Use::Findings)];
    files::check(arguments.rule.file().as_slice(), &outputs)?;
    let (mut checkpoint, mut apart) = (checkpoint.map(lock).transpose()?, apart.map(lock).transpose()?);
    let options = Options::default().engine(arguments.engine);
    let options = on_processors(options, arguments.threads, arguments.adapter.as_deref())?;
    let search = match &arguments.root {
        Some(root) => Search::with_root(rule, root, arguments.soups),
        None => Search::new(rule, arguments.seed, arguments.soups),
    };
    let (mut findings, soups) =
        (search.symmetry(arguments.symmetry).no_findings(), arguments.shard.of(arguments.soups));
    if let Some(file) = &checkpoint {
        let cannot_use = || format!("cannot use {} as the checkpoint", file.path().display());
        resume(&mut findings, file, &soups).with_context(cannot_use)?;
    }
    apart.iter().try_for_each(|file| check_nothing_is_lost(file, &findings, &soups))?;
    let every = checkpoint.as_ref().map_or(Duration::MAX, |_| arguments.checkpoint_every);
    let progress = Progress::default();
    let options = progress.follow(options, 0, soups.end - soups.start - findings.soups, "soups");
    let keep = |so_far: &Findings| checkpoint.iter_mut().for_each(|file| file.save_if_due(so_far, every));
    let outcome = findings.complete(soups, &options, every, keep);
    drop(progress);
    signals::begin_saving();
    let kept = checkpoint.as_mut().map_or(Ok(()), |file| save(&findings, file));
    if kept.is_err() && output.is_none() {
        rescue(&findings);
    }
    let is_interrupted = outcome == Err(EngineError::Cancelled);
    if outcome.is_ok() || is_interrupted || findings.soups > 0 {
        arguments.report.deliver(&findings, output.and(apart.as_mut().or(checkpoint.as_mut())))?;
    }
    kept?;
    ensure!(!is_interrupted, Interrupted(format!("after {}", counted(findings.soups.into(), "soup"))));
    Ok(outcome?)
}

fn lock(path: &Path) -> Result<FindingsFile> {
    FindingsFile::lock(path).with_context(|| cannot_write(path))
}

/// Gives empty `findings` what a checkpoint has of `soups`.
fn resume(findings: &mut Findings, file: &FindingsFile, soups: &Range<u64>) -> Result<()> {
    if file.restore(findings)? {
        let is_ours = findings.done.iter().all(|done| soups.start <= done.start && done.end <= soups.end);
        ensure!(is_ours, "it has soups of another shard; give each shard a file of its own");
        let (name, done) = (file.path().display(), counted(findings.soups.into(), "soup"));
        notice(&format!("going on from {name}, which has {done}"));
    }
    Ok(())
}

fn save(findings: &Findings, file: &mut FindingsFile) -> Result<()> {
    file.save(findings).with_context(|| cannot_write(file.path()))
}

/// Refuses to replace the result of a search, unless `findings` have all its soups, or will with those `to_come`.
fn check_nothing_is_lost(file: &FindingsFile, findings: &Findings, to_come: &Range<u64>) -> Result<()> {
    let is_safe = files::is_printed(file.path())
        || match file.read() {
            Ok(stored) => stored.is_none_or(|stored| findings.covers(&stored, to_come)),
            Err(error) => matches!(error, FindingsError::Syntax(_) | FindingsError::Io(_)),
        };
    let problem = "it has the results of soups that this search lacks; name another file, or remove it";
    is_safe.then_some(()).context(problem).with_context(|| cannot_write(file.path()))
}

fn rescue(findings: &Findings) {
    output::rescue(".json", |file| Ok(findings.write(file)?));
}

pub(super) fn merge(arguments: &MergeArguments) -> Result<()> {
    // Whether it is one of the inputs or not, the output is replaced only by a result with all its soups.
    files::check(&[], &[("-o", arguments.report.file(), Use::Findings)])?;
    let mut output = arguments.report.file().map(lock).transpose()?;
    let cannot_merge = |path: &Path| format!("cannot merge {}", path.display());
    let (first, others) = arguments.files.split_first().context("name the files to merge")?;
    let mut merged = Findings::open(first).with_context(|| cannot_merge(first))?;
    for path in others {
        Findings::open(path).and_then(|part| merged.merge(part)).with_context(|| cannot_merge(path))?;
    }
    if merged.soups < merged.planned {
        notice(&format!(
            "these files have {} of the search's {} soups",
            grouped(merged.soups),
            grouped(merged.planned)
        ));
    }
    output.iter().try_for_each(|file| check_nothing_is_lost(file, &merged, &(0..0)))?;
    arguments.report.deliver(&merged, output.as_mut())
}

impl Report {
    fn file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|&path| path != "-")
    }

    /// If the file cannot be written, the whole result is printed, as JSON that can be saved and merged.
    fn deliver(&self, findings: &Findings, file: Option<&mut FindingsFile>) -> Result<()> {
        // A search that was stopped may have fewer soups than the file.
        if let Some(file) = file
            && let Err(error) = check_nothing_is_lost(file, findings, &(0..0)).and_then(|()| save(findings, file))
        {
            rescue(findings);
            output::json(findings).or_log("print the result");
            bail!("{}, so the result was printed: {}", cannot_write(file.path()), error.root_cause());
        }
        let is_json = self.style.json || self.output.is_some() && self.file().is_none();
        signals::unless_interrupted(if is_json { output::json(findings) } else { Ok(summary::print(findings)?) })
    }
}
