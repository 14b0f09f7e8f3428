//! A search that runs beside the window, and moving pictures of what it finds.
//!
//! The latest search is stored as it goes, so that closing the window loses nothing.

use std::collections::HashMap;
use std::path::Path;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::host::{self, Store, Wake};
use super::jobs::Job;
use super::thumbnail::Thumbnail;
use crate::logged::Logged;
use crate::search::{Find, ObjectKind};
use crate::{
    Document, EngineError, EngineKind, Findings, Options, ReadOptions, Rule, Search, Simulation, SoupSymmetry, World,
};

const STORED: &str = "search.json";
const BETWEEN_SHOWINGS: Duration = Duration::from_millis(500);
const BETWEEN_STORINGS: Duration = Duration::from_secs(5);

/// A longer period is cut short.
const MOST_FRAMES: u64 = 256;

/// What has been typed for the next search.
pub(super) struct Form {
    pub root: String,
    pub symmetry: SoupSymmetry,
    pub soups: String,
}

struct Running {
    job: Job<(Findings, Result<(), EngineError>)>,
    news: mpsc::Receiver<Findings>,
    /// When it began, and the soups that were counted by then.
    began: (Instant, u64),
}

pub(super) struct Gallery {
    pub form: Form,
    pub problem: Option<String>,
    findings: Option<Findings>,
    running: Option<Running>,
    /// The frames of each object that has been in view.
    films: HashMap<String, Vec<Thumbnail>>,
    has_read_store: bool,
    options: Options,
    store: Store,
    wake: Wake,
}

pub(crate) fn is_result_file(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"))
}

pub(crate) fn read(path: &Path) -> Result<Findings> {
    let read = || anyhow::Ok(Findings::read(std::fs::File::open(path)?)?);
    read().with_context(|| format!("cannot open {}", path.display()))
}

fn keep(store: &Store, findings: &Findings) {
    let mut text = Vec::new();
    findings.write(&mut text).and_then(|()| store.write(STORED, &text)).or_log("store the search");
}

impl Gallery {
    /// Of `options` it takes the adapter and the memory. It opens a device of its own, so as not to hold up frames.
    pub fn new(options: &Options, store: Store, wake: Wake) -> Self {
        Self {
            form: Form {
                root: format!("k_{}", Self::fresh_letters()),
                symmetry: SoupSymmetry::default(),
                soups: "1,000,000".into(),
            },
            problem: None,
            findings: None,
            running: None,
            films: HashMap::new(),
            has_read_store: false,
            options: Options { adapter: options.adapter.clone(), memory: options.memory, ..Options::default() },
            store,
            wake,
        }
    }

    /// So that each person searches soups that nobody has before.
    fn fresh_letters() -> String {
        std::iter::repeat_with(fastrand::alphanumeric).take(12).collect()
    }

    pub fn findings(&self) -> Option<&Findings> {
        self.findings.as_ref()
    }

    /// The soups a second, while a search is running.
    pub fn rate(&self) -> Option<f64> {
        let (Running { began: (began, before), .. }, findings) = self.running.as_ref().zip(self.findings())?;
        Some((findings.soups - before) as f64 / began.elapsed().as_secs_f64())
    }

    /// Shows the stored search, unless there is another by now.
    pub fn recall(&mut self) {
        if !std::mem::replace(&mut self.has_read_store, true) {
            let stored = self.store.read(STORED).or_log("read the stored search").flatten();
            self.findings = stored.and_then(|text| Findings::read(&text[..]).or_log("read the stored search"));
        }
    }

    /// Stops a search that is running, and stores it as it was last shown.
    fn set_aside(&mut self) {
        if let Some((_, findings)) = self.running.take().zip(self.findings()) {
            keep(&self.store, findings);
        }
    }

    pub fn open(&mut self, findings: Findings) {
        self.set_aside();
        (self.findings, self.problem, self.has_read_store) = (Some(findings), None, true);
        self.films.clear();
    }

    pub fn start(&mut self, rule: Rule, soups: u64) {
        self.open(Search::with_root(rule, self.form.root.trim(), soups).symmetry(self.form.symmetry).no_findings());
        self.resume();
    }

    /// Runs the soups that the findings lack.
    pub fn resume(&mut self) {
        let Some(mut findings) = self.findings.clone() else { return };
        let ((sender, news), began) = (mpsc::sync_channel(1), (Instant::now(), findings.soups));
        let (options, store, wake) = (self.options.clone(), self.store.clone(), self.wake.clone());
        let job = Job::start(self.wake.clone(), async move |token| {
            let mut stored = Instant::now();
            let outcome = findings.complete(.., &options.cancel_token(token), BETWEEN_SHOWINGS, |so_far| {
                if stored.elapsed() >= BETWEEN_STORINGS {
                    keep(&store, so_far);
                    stored = Instant::now();
                }
                // A window that has not taken the last news gets the next.
                _ = sender.try_send(so_far.clone());
                wake();
            });
            (findings, outcome)
        });
        (self.running, self.problem) = (Some(Running { job, news, began }), None);
    }

    pub fn stop(&self) {
        self.running.iter().for_each(|running| running.job.ask_to_stop());
    }

    pub fn catch_up(&mut self) {
        let Some(Running { job, news, .. }) = &mut self.running else { return };
        self.findings = news.try_iter().last().or(self.findings.take());
        let Some((findings, outcome)) = job.take_outcome() else { return };
        keep(&self.store, &findings);
        (self.findings, self.running) = (Some(findings), None);
        self.problem = outcome.err().map(|error| format!("The search has stopped: {error}."));
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        let findings = self.findings().context("there is no search to save")?;
        let save = host::save(path, |file| Ok(findings.write(file)?));
        save.with_context(|| format!("cannot save {}", path.display()))
    }

    /// `None` until [`Gallery::draw`] has had the object.
    pub fn film(&self, code: &str) -> Option<&[Thumbnail]> {
        self.films.get(code).map(Vec::as_slice)
    }

    /// Makes the frames of one period of `world`, which shows the object with this code.
    pub fn draw(&mut self, code: String, world: &World) {
        let frames = match ObjectKind::of(&code) {
            ObjectKind::Spaceship(period) | ObjectKind::Oscillator(period) if crate::is_apgcode(&code) => {
                period.clamp(1, MOST_FRAMES)
            }
            _ => 1,
        };
        let phases = || {
            let mut simulation = Simulation::new(world, &Options::default().engine(EngineKind::Cpu))?;
            (0..frames).map(|frame| simulation.advance(frame.min(1)).and_then(|()| simulation.world())).collect()
        };
        let phases: Result<Vec<World>, EngineError> = phases();
        self.films.insert(code, Thumbnail::of_each(&phases.or_log("run an object").unwrap_or_default()));
    }
}

impl Drop for Gallery {
    fn drop(&mut self) {
        self.set_aside();
    }
}

/// The soup, under the name by which it can be found again.
pub(super) fn soup_of(findings: &Findings, soup: u64) -> Document {
    let name = findings.id_of(soup).unwrap_or_else(|| format!("seed {}", findings.seed_of(soup)));
    Document {
        name: Some(name),
        comments: format!("A {} soup.", findings.symmetry),
        ..Document::new(findings.soup(soup))
    }
}

/// The object alone, or its soup if its code does not give its cells.
pub(super) fn object_of(findings: &Findings, find: Find) -> Option<Document> {
    let options = ReadOptions::default().rule(findings.rule);
    let read = crate::is_apgcode(find.code).then(|| Document::read_with(find.code.as_bytes(), &options));
    let object = read.and_then(|read| read.or_log("draw an object from its code"));
    let name = crate::common_name(find.code, findings.rule).unwrap_or(find.code);
    object.map(|object| Document { name: Some(name.into()), ..object }).or_else(|| Some(soup_of(findings, find.soup?)))
}
