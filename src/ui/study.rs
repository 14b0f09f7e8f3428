//! The analyses and pictures that the window asks for.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use web_time::Instant;

use super::host::{self, Offloaded};
use super::thumbnail::Thumbnail;
use crate::analysis::{Fate, Limits, Place, USUAL_GENERATIONS, common_name};
use crate::cancel::CancelToken;
use crate::editor::Forecast;
use crate::engine::{EngineKind, Options};
use crate::export::Export;
use crate::format::{Document, ReadOptions};
use crate::logged::Logged;
use crate::pattern::World;
use crate::simulation::Simulation;

/// Small enough that a forecast that finds nothing is over in a moment, and leaves a paused window idle.
const FORECAST_LIMITS: Limits = Limits { population: 100_000, ..Limits::generations(40_000) };
const FORECAST_TIME: Duration = Duration::from_secs(2);

/// A pattern of up to this many cells gets longer, so that a busy machine does not make a run miss its end.
const SMALL_POPULATION: u128 = 1000;
const SMALL_FORECAST_TIME: Duration = Duration::from_secs(10);

/// An inspection lists this many kinds of object, and can find this many of each.
pub(super) const MOST_KINDS: usize = 100;
const MOST_PLACES: usize = 1000;

#[derive(Serialize, Deserialize)]
pub(super) struct Study {
    #[serde(with = "as_macrocell")]
    world: World,
    question: Question,
}

#[derive(Serialize, Deserialize)]
enum Question {
    Forecast,
    Inspection,
    Picture(Export),
}

#[derive(Serialize, Deserialize)]
pub(super) enum Answer {
    Forecast(Forecast),
    Inspection(Inspection),
    Picture(Picture),
}

/// The fate of some cells, and what they leave.
#[derive(Serialize, Deserialize)]
pub(super) struct Inspection {
    pub fate: String,
    pub details: Vec<(String, String)>,
    /// The first at which the objects are all there.
    pub generation: u64,
    pub is_of_selection: bool,
    /// The commonest first.
    pub objects: Vec<Kind>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Kind {
    code: String,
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

async fn ask(world: World, question: Question, token: CancelToken) -> Result<Answer> {
    host::offload(Study { world, question }, token).await
}

pub(super) async fn forecast(world: World, token: CancelToken) -> Forecast {
    let later = world.generation.saturating_mul(2).saturating_add(4096);
    match ask(world, Question::Forecast, token).await.or_log("foresee the fate") {
        Some(Answer::Forecast(known)) => known,
        _ => Forecast::Unknown(later),
    }
}

pub(super) async fn inspect(world: World, token: CancelToken) -> Result<Inspection> {
    let options = ReadOptions::default().rule(world.rule.plain());
    let Answer::Inspection(mut inspection) = ask(world, Question::Inspection, token).await? else {
        bail!("no answer came")
    };
    for kind in inspection.objects.iter_mut().take(MOST_KINDS) {
        let object = Document::read_with(kind.code.as_bytes(), &options).or_log("draw an object from its code");
        kind.thumbnail = object.and_then(|object| Thumbnail::of(&object.world));
    }
    Ok(inspection)
}

pub(super) async fn draw(world: World, export: Export, token: CancelToken) -> Result<Picture> {
    let Answer::Picture(picture) = ask(world, Question::Picture(export), token).await? else {
        bail!("no picture came")
    };
    Ok(picture)
}

impl Offloaded for Study {
    type Output = Answer;

    fn run(self, token: CancelToken) -> Result<Answer> {
        let (Self { world, question }, options) = (self, Options::default().cancel_token(token.clone()));
        Ok(match question {
            Question::Forecast => {
                let is_small = world.pattern.population() <= SMALL_POPULATION;
                let deadline = Instant::now() + if is_small { SMALL_FORECAST_TIME } else { FORECAST_TIME };
                let options = options.engine(EngineKind::Cpu).on_progress(move |_| {
                    if Instant::now() > deadline {
                        token.cancel();
                    }
                });
                let verdict = Simulation::new(&world, &options)?.identify_within(FORECAST_LIMITS)?;
                anyhow::ensure!(verdict.fate != Fate::Undecided, "{verdict}");
                Answer::Forecast(Forecast::Known {
                    generation: verdict.generation,
                    is_end: verdict.fate != Fate::Grows,
                    sentence: verdict.to_string(),
                })
            }
            Question::Inspection => Answer::Inspection(inspection(&mut Simulation::new(&world, &options)?)?),
            Question::Picture(export) => {
                let mut bytes = Vec::new();
                let description = export.write(&mut Simulation::new(&world, &options)?, &mut bytes)?.to_string();
                Answer::Picture(Picture { description, bytes })
            }
        })
    }
}

fn inspection(simulation: &mut Simulation) -> Result<Inspection> {
    let verdict = simulation.identify(USUAL_GENERATIONS)?;
    let (mut kinds, rule) = (BTreeMap::<String, Kind>::new(), simulation.rule().plain());
    if !matches!(verdict.fate, Fate::Grows | Fate::Undecided) {
        simulation.each_object(USUAL_GENERATIONS, &mut |code, place| {
            let kind = kinds.entry(code.into()).or_default();
            kind.count += 1;
            kind.places.extend((kind.places.len() < MOST_PLACES).then_some(place));
        })?;
    }
    let named =
        |(code, kind): (String, Kind)| Kind { name: common_name(&code, rule).unwrap_or(&code).into(), code, ..kind };
    let mut objects: Vec<Kind> = kinds.into_iter().map(named).collect();
    objects.sort_by_key(|kind| Reverse(kind.count));
    let details = verdict.details().into_iter().map(|(name, value)| (name.into(), value)).collect();
    Ok(Inspection {
        fate: verdict.to_string(),
        details,
        generation: verdict.generation,
        is_of_selection: false,
        objects,
    })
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
