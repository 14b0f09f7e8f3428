//! The unbounded plane, as a field that is regrown before any cell can reach its edge.
//!
//! No cell moves faster than the rule's range. So a survey that finds some room around the cells makes some
//! generations safe, and room is counted in those. Surveys travel with the steps, and the room is kept wide enough
//! for the card to go on stepping while one comes back.

use super::GpuEngine;
use super::field::Field;
use super::inspect::Survey;
use crate::base::job::{Job, wake_nobody};
use crate::cells::Rect;
use crate::cells::pattern::tile::Tile;
use crate::device::GpuError;
use crate::engines::{EngineError, Seconds};

/// The room around the cells, at range 1. The least is more than any kernel's depth.
const MIN_ROOM: u32 = 64;
const MAX_ROOM: u32 = 4096;

/// A new field has at least this much more room than it needs, so that it lasts.
const MIN_SLACK: u32 = 192;

/// What the host takes to read a survey and submit the next steps.
const ANSWERING: Seconds = 5e-4;

/// The room lasts this many round trips. A card has a survey in each.
const ROUND_TRIPS_OF_ROOM: u32 = 3;

/// The shaders count cells in signed 32-bit numbers.
const LONGEST_SIDE: u64 = 2_100_000_000;

/// A field that has been outgrown. Freeing it can take a driver milliseconds, which a card would spend idle.
pub(super) enum OldField {
    None,
    /// Its cells, of this generation, may not have been copied yet.
    Copying {
        _field: Field,
        generation: u64,
    },
    Freeing {
        _job: Job<()>,
    },
}

impl OldField {
    /// All work up to `generation` is known to be done.
    fn free_after(&mut self, generation: u64) {
        if matches!(self, Self::Copying { generation: copied, .. } if *copied < generation) {
            let old = std::mem::replace(self, Self::None);
            let free = async move |_| {
                drop(old);
                Ok(())
            };
            *self = Self::Freeing { _job: Job::start(wake_nobody(), free).joined_on_drop() };
        }
    }
}

/// The room that keeps a card busy, if it does so many updates in a round trip. More room is also more to step.
fn room_for(cells: Rect, updates_in_round_trip: f64) -> u32 {
    let updates = |room: u32| cells.grown(room).area() as f64 * f64::from(room);
    let is_enough = |&room: &u32| updates(room) >= f64::from(ROUND_TRIPS_OF_ROOM) * updates_in_round_trip;
    (MIN_ROOM..MAX_ROOM).step_by(64).find(is_enough).unwrap_or(MAX_ROOM)
}

fn room_around(cells: Rect, field: Rect) -> u64 {
    let gaps = [cells.x - field.x, cells.y - field.y, field.right() - cells.right(), field.bottom() - cells.bottom()];
    gaps.into_iter().min().unwrap_or(0) as u64
}

impl GpuEngine {
    /// The generations of room that take about as many cells as `room` does at range 1.
    fn in_generations(&self, room: u32) -> u32 {
        (room / self.setting.rule.range()).max(2)
    }

    /// Moves the cells to a field that has `room` around `cells`, and `slack` more.
    async fn regrow(&mut self, cells: Rect, room: u32, slack: u32) -> Result<(), EngineError> {
        let origin = self.setting.origin();
        let tiles = cells
            .grown(room * self.setting.rule.range() + slack)
            .translated(-origin.x, -origin.y)
            .in_blocks_of(Tile::SIZE);
        let area =
            Rect::new(tiles.x * 64, tiles.y * 64, tiles.width * 64, tiles.height * 64).translated(origin.x, origin.y);
        let both = self.bytes_for(area).saturating_add(self.field_bytes());
        self.check_memory(if area.width.max(area.height) > LONGEST_SIDE { both.max(1 << 64) } else { both })?;
        if !Rect::EVERYTHING.encloses(area) {
            return Err(EngineError::EdgeOfPlane);
        }
        self.old_field = OldField::None;
        let mut field = Field::new(&self.pipelines, area, self.limits).await?;
        if let Some(old) = self.field.take() {
            field.copy_from(&mut self.stream, &old);
            self.old_field = OldField::Copying { _field: old, generation: self.generation };
        }
        self.adopt(field);
        Ok(())
    }

    /// Returns whether there was the memory, and the space, for a field with ample room.
    async fn regrow_amply(&mut self, cells: Rect, room: u32) -> Result<bool, GpuError> {
        let slack = ((cells.width.min(cells.height) / 16).min(MAX_ROOM.into()) as u32).max(MIN_SLACK).max(room / 2);
        let outcome = self.regrow(cells, room, slack).await;
        self.pipelines.gpu.check()?;
        self.is_cramped = outcome.inspect_err(|error| log::debug!("keeping little room: {error}")).is_err();
        Ok(!self.is_cramped)
    }

    /// Makes a field that covers `cells`, which are all that there are.
    pub(super) async fn cover(&mut self, cells: Rect) -> Result<(), EngineError> {
        if !self.regrow_amply(cells, self.in_generations(MIN_ROOM)).await? {
            self.regrow(cells, self.in_generations(MIN_ROOM), 0).await?;
        }
        Ok(())
    }

    /// Makes at least `depth` more generations safe, unless the cells have all died and there is no field any more.
    /// Returns the generation to come back at.
    pub(super) async fn make_room(&mut self, depth: u64) -> Result<u64, EngineError> {
        loop {
            self.stream.collect()?;
            let survey = match Survey::latest(&self.stream) {
                Some(survey) => survey,
                None => self.survey().await?,
            };
            let (Some(cells), Some(field)) = (survey.extent.bounds, &self.field) else {
                self.field.take_if(|_| self.limits.lets_sleep());
                return Ok(u64::MAX);
            };
            self.old_field.free_after(survey.generation);
            let (room, since) = (
                room_around(cells, field.area) / u64::from(self.setting.rule.range()),
                self.generation - survey.generation,
            );
            let wanted = self.in_generations(room_for(cells, self.stream.pacer.updates_in_round_trip(ANSWERING)));
            let safe_until = survey.generation.saturating_add(room);
            let is_safe = safe_until >= self.generation.saturating_add(depth);
            // Making a field takes the host a while, so if it can, it first gives the card all the steps that are safe.
            if room < (if is_safe { wanted / 2 } else { wanted }).into() && !self.is_cramped {
                // The cells may have spread since the survey, by no more than the old room.
                self.regrow_amply(cells, wanted.max(since as u32)).await?;
                continue;
            }
            if room < self.in_generations(MIN_ROOM).into() && since == 0 {
                self.cover(cells).await?;
                continue;
            }

            // A software adapter loses next to nothing by waiting, and its surveys are dear.
            let between = if self.gpu().is_software() { room } else { room / u64::from(ROUND_TRIPS_OF_ROOM) };
            let next_survey = self.stream.last_surveyed().unwrap_or(0).saturating_add(between.max(1));
            let has_none_coming = self.stream.last_surveyed() == Some(survey.generation);
            if self.generation >= next_survey && since > 0 || !is_safe && has_none_coming {
                field.survey(&self.pipelines, &mut self.stream, self.generation).await?;
                self.stream.flush();
            } else if is_safe {
                return Ok(safe_until.min(next_survey.saturating_add(depth)));
            } else {
                self.stream.wait_for_totals().await?;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cells::geometry::Size;

    #[test]
    fn the_room_grows_with_the_round_trip_and_is_small_where_a_generation_is_long() {
        let room =
            |side, rate: f64, round_trip: Seconds| room_for(Rect::centred(Size::square(side)), rate * round_trip);
        // A 4096² field with 768 cells of room takes 3.2 µs a generation at this rate, so 768 take 2.4 ms.
        assert_eq!([room(4096, 1e13, 2e-4), room(4096, 1e13, 8e-4), room(4096, 1e13, 0.1)], [320, 768, MAX_ROOM]);
        assert_eq!([room(65536, 1e13, 8e-4), room(4096, 5e10, 2e-4)], [MIN_ROOM; 2]);
    }
}
