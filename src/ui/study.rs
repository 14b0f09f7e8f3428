//! The analyses and pictures that the window asks for.

use std::cmp::Reverse;
use std::time::Duration;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use web_time::Instant;

use super::host::{self, Offloaded};
use super::jobs::Leash;
use crate::analysis::{Fate, Lab, Limits, census_within, common_name, identify_within};
use crate::editor::Forecast;
use crate::engine::{Options, Runner};
use crate::film::Film;
use crate::pattern::World;
use crate::platform::block_on;

/// Small enough that a forecast that finds nothing is over in a moment, and leaves a paused window idle.
const FORECAST_LIMITS: Limits = Limits { population: 100_000, ..Limits::generations(40_000) };
const FORECAST_TIME: Duration = Duration::from_secs(2);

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
    Picture(Film),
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
    /// The commonest first.
    pub objects: Vec<Kind>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Kind {
    pub name: String,
    pub count: u64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Picture {
    pub description: String,
    pub bytes: Vec<u8>,
}

async fn ask(world: World, question: Question, leash: Leash) -> Result<Answer> {
    host::offload(Study { world, question }, move || leash.is_wanted()).await
}

pub(super) async fn forecast(world: World, leash: Leash) -> Forecast {
    let later = world.generation.saturating_mul(2).saturating_add(4096);
    if let Ok(Answer::Forecast(known)) = ask(world, Question::Forecast, leash).await {
        known
    } else {
        Forecast::Unknown(later)
    }
}

pub(super) async fn inspect(world: World, leash: Leash) -> Result<Inspection> {
    let Answer::Inspection(inspection) = ask(world, Question::Inspection, leash).await? else {
        bail!("no answer came")
    };
    Ok(inspection)
}

pub(super) async fn shoot(world: World, film: Film, leash: Leash) -> Result<Picture> {
    let Answer::Picture(picture) = ask(world, Question::Picture(film), leash).await? else { bail!("no picture came") };
    Ok(picture)
}

impl Offloaded for Study {
    type Output = Answer;

    fn run(self, is_wanted: &dyn Fn() -> bool) -> Result<Answer> {
        let (Self { world, question }, began) = (self, Instant::now());
        let lab = || anyhow::Ok(Lab::new(block_on(Runner::new(&world, &Options::default()))?, |_| is_wanted()));
        Ok(match question {
            Question::Forecast => {
                let mut lab = Lab::on_cpu(&world, |_| is_wanted() && began.elapsed() < FORECAST_TIME)?;
                let verdict = identify_within(&mut lab, FORECAST_LIMITS, || world.clone())?;
                anyhow::ensure!(verdict.fate != Fate::Undecided, "{verdict}");
                Answer::Forecast(Forecast::Known {
                    generation: verdict.generation,
                    is_end: verdict.fate != Fate::Grows,
                    sentence: verdict.to_string(),
                })
            }
            Question::Inspection => Answer::Inspection(inspection(&mut lab()?, &world)?),
            Question::Picture(film) => {
                let mut bytes = Vec::new();
                let description = film.shoot(&mut lab()?, &world, &mut bytes)?.to_string();
                Answer::Picture(Picture { description, bytes })
            }
        })
    }
}

fn inspection(lab: &mut Lab, world: &World) -> Result<Inspection> {
    let limits = Limits::for_world(world.pattern.population(), Limits::USUAL_GENERATIONS);
    let verdict = identify_within(lab, limits, || world.clone())?;
    let has_ended = !matches!(verdict.fate, Fate::Grows | Fate::Undecided);
    let census = if has_ended { census_within(lab, limits)? } else { None };
    let kind =
        |(code, count): (String, u64)| Kind { name: common_name(&code, world.rule).map_or(code, String::from), count };
    let mut objects: Vec<Kind> = census.into_iter().flatten().map(kind).collect();
    objects.sort_by_key(|kind| Reverse(kind.count));
    Ok(Inspection { fate: verdict.to_string(), objects })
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
