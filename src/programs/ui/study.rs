//! The analyses and pictures that the window asks for.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use web_time::Instant;

use super::host::{self, Offloaded};
use super::jobs::replayed;
use super::thumbnail::Thumbnail;
use crate::base::{CancelToken, Logged, Watch, grouped, sort_by_key};
use crate::cells::{Rect, Rule, World};
use crate::documents::format::{Document, ReadOptions};
use crate::engines::{EngineError, EngineKind, Options};
use crate::evolution::simulation::Simulation;
use crate::exploration::analysis::{Fate, Limits, Place, Ship, USUAL_GENERATIONS, Verdict, common_name, ship_in};
use crate::graphics::export::Export;
use crate::interaction::editor::{Forecast, Replay, Specimen};

/// Small enough that a forecast that finds nothing is over in a moment, and leaves a paused window idle.
const FORECAST_GENERATIONS: u64 = 40_000;
const FORECAST_POPULATION: u128 = 100_000;
const FORECAST_TIME: Duration = Duration::from_secs(2);

/// A pattern of up to this many cells gets longer, so that a busy machine does not make a run miss its end.
const SMALL_POPULATION: u128 = 1000;
const SMALL_FORECAST_TIME: Duration = Duration::from_secs(10);

/// An inspection lists this many kinds of object, and can find this many of each.
pub(super) const MAX_KINDS: usize = 100;
const MAX_PLACES: usize = 1000;

/// What the window was told that it may use, in a form that can be sent to a page's worker.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Resources {
    memory: Option<u64>,
    adapter: Option<String>,
}

impl Resources {
    pub fn of(options: &Options) -> Self {
        Self { memory: options.memory, adapter: options.adapter.clone() }
    }

    /// Work with these options opens a device of its own, so as not to hold up frames.
    pub fn options(self, token: CancelToken) -> Options {
        Options { memory: self.memory, adapter: self.adapter, ..Options::default().cancel_token(token) }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Study {
    #[serde(with = "as_macrocell")]
    world: World,
    /// Whether the cells have no past: see [`Specimen::is_new`].
    is_new: bool,
    question: Question,
    resources: Resources,
}

#[derive(Serialize, Deserialize)]
enum Question {
    /// With a generation that the search must be allowed to reach, beyond its usual limit.
    Forecast(u64),
    Inspection,
    Prospect,
    Picture(Export),
    Ship {
        area: Rect,
        tries_all: bool,
    },
}

#[derive(Serialize, Deserialize)]
pub(super) enum Answer {
    Forecast(Finding),
    Inspection(Inspection),
    Prospect(Prospect),
    Picture(Picture),
    Ship(Option<Ship>),
}

/// A fate, as the window tells it.
#[derive(Serialize, Deserialize)]
pub(super) struct Finding {
    pub sentence: String,
    generation: u64,
    /// The cells had reached their fate before the analysis began, so the generation is only the latest possible.
    may_be_earlier: bool,
    is_end: bool,
}

impl Finding {
    fn of(verdict: &Verdict, world: &World, is_new: bool) -> Self {
        let (generation, may_be_earlier) = (verdict.generation, !is_new && verdict.generation == world.generation);
        let date = grouped(generation) + if may_be_earlier { " or earlier" } else { "" };
        let sentence = verdict.dated(&date).to_string();
        Self { sentence, generation, may_be_earlier, is_end: verdict.fate != Fate::Grows }
    }

    /// The same fate with its true generation, if running the design again finds that soon.
    async fn dated(self, design: Option<Box<Specimen<Replay>>>, resources: Resources, mut watch: Watch<'_>) -> Self {
        let Some(design) = design.filter(|_| self.may_be_earlier) else { return self };
        let (Specimen { cells, is_new, .. }, question) = (*design, Question::Forecast(self.generation));
        let rerun = async {
            let world = replayed(cells, &mut watch).await?;
            host::offload(Study { world, is_new, question, resources }, watch.token().clone()).await
        };
        match rerun.await.or_log("find when the fate came") {
            Some(Answer::Forecast(finding)) if finding.is_end == self.is_end => finding,
            _ => self,
        }
    }
}

/// The fate of some cells, and what they leave.
#[derive(Serialize, Deserialize)]
pub(super) struct Inspection {
    pub fate: Finding,
    pub details: Vec<(String, String)>,
    /// One at which the objects are all there.
    pub generation: u64,
    /// The commonest first.
    pub objects: Vec<Kind>,
}

/// As text to paste elsewhere.
impl fmt::Display for Inspection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.fate.sentence)?;
        self.details.iter().try_for_each(|(name, value)| writeln!(f, "{name}: {value}"))?;
        self.objects.iter().try_for_each(|Kind { code, name, count, .. }| match name == code {
            true => writeln!(f, "{} x {code}", grouped(*count)),
            false => writeln!(f, "{} x {code} ({name})", grouped(*count)),
        })
    }
}

/// The same in brief, found within the time of a forecast.
#[derive(Serialize, Deserialize)]
pub(super) struct Prospect {
    pub sentence: String,
    pub objects: Vec<Kind>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Kind {
    pub code: String,
    pub name: String,
    pub count: u64,
    pub places: Vec<Place>,
    #[serde(skip)]
    pub thumbnail: Option<Thumbnail>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Picture {
    pub description: String,
    pub bytes: Vec<u8>,
}

pub(super) async fn forecast(specimen: Specimen, resources: Resources, watch: Watch<'_>) -> Forecast {
    let Specimen { cells: world, is_new, design } = specimen;
    let later = world.generation.saturating_mul(2).saturating_add(4096);
    let study = Study { world, is_new, question: Question::Forecast(0), resources: resources.clone() };
    let Some(Answer::Forecast(finding)) = host::offload(study, watch.token().clone()).await.or_log("foresee the fate")
    else {
        return Forecast::Unknown(later);
    };
    let Finding { sentence, generation, is_end, .. } = finding.dated(design, resources, watch).await;
    Forecast::Known { generation, sentence, is_end }
}

pub(super) async fn inspect(specimen: Specimen, resources: Resources, watch: Watch<'_>) -> Result<Inspection> {
    let Specimen { cells: world, is_new, design } = specimen;
    let rule = world.rule;
    let study = Study { world, is_new, question: Question::Inspection, resources: resources.clone() };
    let Answer::Inspection(mut inspection) = host::offload(study, watch.token().clone()).await? else {
        bail!("no answer came")
    };
    inspection.fate = inspection.fate.dated(design, resources, watch).await;
    add_thumbnails(&mut inspection.objects, rule);
    Ok(inspection)
}

pub(super) async fn prospect(world: World, resources: Resources, watch: Watch<'_>) -> Result<Prospect> {
    let (rule, study) = (world.rule, Study { world, is_new: true, question: Question::Prospect, resources });
    let Answer::Prospect(mut prospect) = host::offload(study, watch.token().clone()).await? else {
        bail!("no answer came")
    };
    add_thumbnails(&mut prospect.objects, rule);
    Ok(prospect)
}

fn add_thumbnails(kinds: &mut [Kind], rule: Rule) {
    let options = ReadOptions::default().rule(rule.plain());
    for kind in kinds.iter_mut().take(MAX_KINDS) {
        let object = Document::read_with(kind.code.as_bytes(), &options).or_log("draw an object from its code");
        kind.thumbnail = object.and_then(|object| Thumbnail::of(&object.world));
    }
}

pub(super) async fn draw(world: World, export: Export, resources: Resources, token: CancelToken) -> Result<Picture> {
    let study = Study { world, is_new: false, question: Question::Picture(export), resources };
    let Answer::Picture(picture) = host::offload(study, token).await? else { bail!("no picture came") };
    Ok(picture)
}

/// As [`ship_in`].
pub(super) async fn ship(
    world: World,
    area: Rect,
    tries_all: bool,
    resources: Resources,
    watch: Watch<'_>,
) -> Result<Option<Ship>> {
    let study = Study { world, is_new: true, question: Question::Ship { area, tries_all }, resources };
    let Answer::Ship(ship) = host::offload(study, watch.token().clone()).await? else { bail!("no answer came") };
    Ok(ship)
}

impl Offloaded for Study {
    type Output = Answer;

    fn run(self, token: CancelToken) -> Result<Answer> {
        let Self { world, is_new, question, resources } = self;
        let options = resources.options(token.clone());
        Ok(match question {
            Question::Forecast(latest) => {
                let generations = latest.saturating_sub(world.generation).saturating_add(FORECAST_GENERATIONS);
                let limits = Limits { population: FORECAST_POPULATION, ..Limits::generations(generations) };
                let verdict = simulation_for_a_forecast(&world, options, token)?.identify_within(limits)?;
                anyhow::ensure!(verdict.fate != Fate::Undecided, "{verdict}");
                Answer::Forecast(Finding::of(&verdict, &world, is_new))
            }
            Question::Prospect => {
                Answer::Prospect(prospect_of(&mut simulation_for_a_forecast(&world, options, token)?)?)
            }
            Question::Inspection => Answer::Inspection(inspection(&world, is_new, &options)?),
            Question::Ship { area, tries_all } => {
                Answer::Ship(ship_in(&world, area, tries_all, &options.engine(EngineKind::Cpu))?)
            }
            Question::Picture(export) => {
                let mut bytes = Vec::new();
                let description = export.write(&mut Simulation::new(&world, &options)?, &mut bytes)?.to_string();
                Answer::Picture(Picture { description, bytes })
            }
        })
    }
}

/// It cancels `token` when its time is up.
fn simulation_for_a_forecast(world: &World, options: Options, token: CancelToken) -> Result<Simulation, EngineError> {
    let is_small = world.pattern.population() <= SMALL_POPULATION;
    let deadline = Instant::now() + if is_small { SMALL_FORECAST_TIME } else { FORECAST_TIME };
    let options = options.engine(EngineKind::Cpu).on_progress(move |_| {
        if Instant::now() > deadline {
            token.cancel();
        }
    });
    Simulation::new(world, &options)
}

fn prospect_of(simulation: &mut Simulation) -> Result<Prospect, EngineError> {
    let limits = Limits { population: FORECAST_POPULATION, ..Limits::generations(FORECAST_GENERATIONS) };
    let start = simulation.generation();
    let (sentence, objects) = match simulation.identify_within(limits) {
        Ok(Verdict { fate: Fate::Undecided, .. }) | Err(EngineError::Cancelled) => {
            (format!("Not settled yet at generation {}.", grouped(simulation.generation())), Vec::new())
        }
        Ok(verdict) => {
            let objects = kinds_left(simulation, &verdict).or_log("count what would be left").unwrap_or_default();
            match objects[..] {
                [] => (verdict.to_string(), objects),
                _ if verdict.generation == start => ("Nothing reacts. It stays as:".into(), objects),
                _ => (format!("By generation {}, it leaves:", grouped(verdict.generation)), objects),
            }
        }
        Err(error) => return Err(error),
    };
    Ok(Prospect { sentence, objects })
}

/// The commonest first.
fn kinds_left(simulation: &mut Simulation, verdict: &Verdict) -> Result<Vec<Kind>, EngineError> {
    let (mut kinds, rule) = (BTreeMap::<String, Kind>::new(), simulation.rule().plain());
    if !matches!(verdict.fate, Fate::Grows | Fate::Undecided) {
        simulation.each_object(USUAL_GENERATIONS, &mut |code, place| {
            let kind = kinds.entry(code.into()).or_default();
            kind.count += 1;
            kind.places.extend((kind.places.len() < MAX_PLACES).then_some(place));
        })?;
    }
    let named =
        |(code, kind): (String, Kind)| Kind { name: common_name(&code, rule).unwrap_or(&code).into(), code, ..kind };
    let mut objects: Vec<Kind> = kinds.into_iter().map(named).collect();
    sort_by_key(&mut objects, |kind| Reverse(kind.count));
    Ok(objects)
}

fn inspection(world: &World, is_new: bool, options: &Options) -> Result<Inspection> {
    let mut simulation = Simulation::new(world, options)?;
    let verdict = simulation.identify(USUAL_GENERATIONS)?;
    let objects = kinds_left(&mut simulation, &verdict)?;
    let details = verdict.details().into_iter().map(|(name, value)| (name.into(), value)).collect();
    Ok(Inspection { fate: Finding::of(&verdict, world, is_new), details, generation: verdict.generation, objects })
}

mod as_macrocell {
    use serde::{Deserialize, Deserializer, Serializer, de, ser};

    use crate::{Document, Format, World};

    pub fn serialize<S: Serializer>(world: &World, serializer: S) -> Result<S::Ok, S::Error> {
        let mut text = Vec::new();
        Document::new(world.clone()).write(Format::Macrocell, &mut text).map_err(ser::Error::custom)?;
        serializer.serialize_str(&String::from_utf8_lossy(&text))
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(deserializer: D) -> Result<World, D::Error> {
        Ok(String::deserialize(deserializer)?.parse::<Document>().map_err(de::Error::custom)?.world)
    }
}
