//! A search that runs beside the window, and moving pictures of what it finds.
//!
//! The latest search is stored as it goes, so that closing the window loses nothing. Only the job that runs a search
//! writes it, under a lock, so that neither this window nor another puts older findings over newer ones.

use std::collections::HashMap;
use std::path::Path;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::host::{self, Store, Wake};
use super::jobs::Job;
use super::study::Resources;
use super::thumbnail::Thumbnail;
use crate::logged::Logged;
use crate::search::{Find, ObjectKind};
use crate::{
    Document, EngineError, EngineKind, Findings, Options, ReadOptions, Rule, Search, Simulation, SoupSymmetry, World,
};

const STORED: &str = "search.json";
const LOCK: &str = "search.lock";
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
    resources: Resources,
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
            resources: Resources::of(options),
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

    fn stored(&self) -> Option<Findings> {
        let text = self.store.read(STORED).or_log("read the stored search")??;
        Findings::read(&text[..]).or_log("read the stored search")
    }

    /// Shows the stored search, unless there is another by now.
    pub fn recall(&mut self) {
        if !std::mem::replace(&mut self.has_read_store, true) {
            self.findings = self.stored();
        }
    }

    /// Stops a search that is running, and waits until it is stored.
    fn set_aside(&mut self) {
        self.running.take().map(|running| running.job.finish().or_log("stop the search"));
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
        let Some(shown) = self.findings.take() else { return };
        let claim = self.store.claim(LOCK);
        let is_taken = claim.as_ref().is_err_and(|error| error.kind() == std::io::ErrorKind::WouldBlock);
        // Another window may have taken the same search further since this one read it.
        let further = self.stored().filter(|it| it.is_same_search(&shown) && it.soups > shown.soups);
        let mut findings = self.findings.insert(further.unwrap_or(shown)).clone();
        let ((sender, news), began) = (mpsc::sync_channel(1), (Instant::now(), findings.soups));
        let (resources, store, wake) = (self.resources.clone(), self.store.clone(), self.wake.clone());
        let job = Job::start(self.wake.clone(), async move |token| {
            let store = |findings: &Findings| claim.iter().for_each(|_| keep(&store, findings));
            let mut stored = Instant::now();
            let outcome = findings.complete(.., &resources.options(token), BETWEEN_SHOWINGS, |so_far| {
                if stored.elapsed() >= BETWEEN_STORINGS {
                    store(so_far);
                    stored = Instant::now();
                }
                // A window that has not taken the last news gets the next.
                _ = sender.try_send(so_far.clone());
                wake();
            });
            store(&findings);
            Ok((findings, outcome))
        });
        self.running = Some(Running { job, news, began });
        self.problem =
            is_taken.then(|| "Another window is searching, so this search is kept only if you save it.".into());
    }

    pub fn stop(&self) {
        self.running.iter().for_each(|running| running.job.ask_to_stop());
    }

    pub fn catch_up(&mut self) {
        let Some(Running { job, news, .. }) = &mut self.running else { return };
        self.findings = news.try_iter().last().or(self.findings.take());
        let Some(outcome) = job.take_outcome() else { return };
        self.running = None;
        let outcome = outcome.and_then(|(findings, outcome)| {
            self.findings = Some(findings);
            Ok(outcome?)
        });
        self.problem = outcome.err().map(|error| format!("The search has stopped: {error}.")).or(self.problem.take());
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
