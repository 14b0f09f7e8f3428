//! The analyses that the window asks for.

use std::cmp::Reverse;
use std::time::Duration;

use web_time::Instant;

use super::jobs::Leash;
use crate::analysis::{Fate, Halt, Lab, Limits, census_within, common_name, identify_within};
use crate::editor::Forecast;
use crate::engine::{Options, Runner};
use crate::pattern::World;

/// Small enough that a forecast that finds nothing is over in a moment, and leaves a paused window idle.
const FORECAST_LIMITS: Limits = Limits { generations: 40_000, population: 100_000, first_look: 0 };
const FORECAST_TIME: Duration = Duration::from_secs(2);

/// The fate of some cells, and what they leave.
pub(super) struct Inspection {
    pub fate: String,
    /// The commonest first.
    pub objects: Vec<Kind>,
}

pub(super) struct Kind {
    pub name: String,
    pub count: u64,
}

pub(super) async fn forecast(world: World, leash: Leash) -> Forecast {
    let began = Instant::now();
    let lab = Lab::on_cpu(&world, |_| leash.is_wanted() && began.elapsed() < FORECAST_TIME).ok();
    match lab.and_then(|mut lab| identify_within(&mut lab, FORECAST_LIMITS, |_| Ok(world.clone())).ok()) {
        Some(verdict) if verdict.fate != Fate::Undecided => Forecast::Known(verdict.into()),
        _ => Forecast::Unknown(world.generation.saturating_mul(2).saturating_add(4096)),
    }
}

/// A lab that stops when its job is no longer wanted.
pub(super) async fn lab_for(world: &World, leash: Leash) -> Result<Lab<'static>, Halt> {
    Ok(Lab::new(Runner::new(world, &Options::default()).await?, move |_| leash.is_wanted()))
}

pub(super) async fn inspect(world: World, leash: Leash) -> Result<Inspection, Halt> {
    let mut lab = lab_for(&world, leash).await?;
    let limits = Limits::for_world(world.pattern.population(), Limits::USUAL_GENERATIONS);
    let verdict = identify_within(&mut lab, limits, |_| Ok(world.clone()))?;
    let has_ended = !matches!(verdict.fate, Fate::Grows | Fate::Undecided);
    let census = if has_ended { census_within(&mut lab, limits)? } else { None };
    let kind =
        |(code, count): (String, u64)| Kind { name: common_name(&code, world.rule).map_or(code, String::from), count };
    let mut objects: Vec<Kind> = census.into_iter().flatten().map(kind).collect();
    objects.sort_by_key(|kind| Reverse(kind.count));
    Ok(Inspection { fate: verdict.to_string(), objects })
}
