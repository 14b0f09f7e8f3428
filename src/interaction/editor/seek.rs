//! Moving to another moment of the history, and leaving the checkpoints that make that quick.

use super::state::{OnStop, Seek, State};
use super::{Command, Editor, Moment, Travel};
use crate::base::{Logged, Watch};
use crate::cells::{Extent, Population, Rect};
use crate::engines::{EngineError, EngineKind};
use crate::evolution::simulation::replay::Leg;

impl Editor {
    pub(super) fn stop(&mut self) {
        self.waiting.retain(|command| matches!(command, Command::Use(_)));
        match self.state {
            State::Seeking(Seek { on_stop: OnStop::ReturnTo(origin), target, .. })
                if self.history.log.has_checkpoint(origin) =>
            {
                self.history.call_off(origin, target);
                self.set_out_for(origin);
            }
            _ if self.state.has_cells() => self.pause(),
            _ => {}
        }
    }

    /// Stays at the present moment, which may be short of edits that a seek was on its way to.
    pub(super) fn pause(&mut self) {
        self.leave_behind(self.destination(), self.now());
        self.state = State::Paused;
    }

    pub(super) fn set_out_for(&mut self, target: Moment) {
        let from = self.state.has_cells().then(|| self.now());
        let (route, on_stop) = (self.history.log.route(from, target), from.map_or(OnStop::GoOn, |_| OnStop::Stay));
        self.state = State::Seeking(Seek { target, route, departure: self.simulation.generation(), on_stop });
    }

    /// Goes to `target` from a checkpoint, whatever the engine holds.
    pub(super) fn restore(&mut self, target: Moment) {
        self.state = State::Adrift;
        self.set_out_for(target);
    }

    /// The end of the timeline stays where it is for as long as the present is on the way there.
    pub(super) fn extend_timeline(&mut self) {
        let (now, end) = (self.now(), self.end_of_timeline);
        let leads_there = |exit: Moment| exit.revision == now.revision && now.generation <= exit.generation;
        // A seek may pass through moments that nobody asked for.
        let counts = self.state.has_cells() && (self.state.seek().is_none() || now.revision == end.revision);
        if counts && !self.history.log.ancestry(end).any(leads_there) {
            self.end_of_timeline = now;
        }
    }

    pub(super) fn travel(&mut self, travel: Travel) {
        self.extend_timeline();
        let (from, now) = (self.destination(), self.now());
        let mut takes_back = false;
        let mut go_to = |generation| {
            let target = self.history.log.at_generation(from, generation);
            (target != from).then(|| self.history.mark_move(from)).map(|()| target)
        };
        let target = match travel {
            Travel::Forward(generations) => go_to(from.generation.saturating_add(generations)),
            Travel::Back(generations) => go_to(from.generation.saturating_sub(generations)),
            Travel::To(generation) => go_to(generation),
            Travel::Scrub { generation, begins } => {
                let end = self.end_of_timeline;
                begins.then(|| self.history.mark_move(from));
                Some(self.history.log.at_generation(end, generation.min(end.generation)))
            }
            Travel::Undo => self.history.undo(from).inspect(|stop| takes_back = !stop.is_move).map(|stop| stop.moment),
            Travel::Redo => self.history.redo(from),
            Travel::Return => self.left_behind.take().inspect(|_| self.history.mark_move(from)),
        };
        self.is_action_marked = false;
        // An edit that an undo takes back is what the user has asked to be rid of.
        match target {
            Some(target) if !takes_back => self.leave_behind(from, target),
            Some(target) if !self.history.log.has_edits_of(target, from) => self.end_of_timeline = target,
            _ => {}
        }
        let earlier = self.state.seek().map(|seek| seek.on_stop);
        self.set_out_for(target.unwrap_or(from));
        let Some(seek) = self.state.seek_mut().filter(|seek| seek.on_stop == OnStop::Stay) else { return };
        if let Some(on_stop @ OnStop::ReturnTo(_)) = earlier {
            seek.on_stop = on_stop;
        } else if seek.route.iter().any(|leg| matches!(leg, Leg::LeaveCheckpoint)) {
            seek.on_stop = OnStop::ReturnTo(now);
            seek.route.push_front(Leg::LeaveCheckpoint);
        }
    }

    /// Follows the next leg of the route, as far as `watch` lets it.
    pub(super) async fn follow_a_leg(&mut self, watch: &mut Watch<'_>) -> Result<(), EngineError> {
        let leg = self.state.seek_mut().and_then(|seek| seek.route.pop_front());
        let is_finished = match &leg {
            None => true,
            Some(Leg::LeaveCheckpoint) => {
                self.checkpoint().await;
                true
            }
            // An engine that has failed is not used again.
            Some(Leg::Restart(checkpoint, setup)) if !self.state.has_cells() => {
                self.simulation = checkpoint.start(*setup, &self.options).await?;
                true
            }
            Some(leg) => {
                let overwrites = leg.overwrites(&self.simulation);
                let outcome = leg.follow(&mut self.simulation, &self.options, watch).await;
                if outcome.is_err() && overwrites {
                    self.lose_cells();
                }
                outcome?
            }
        };
        self.cell_updates += self.simulation.take_cell_updates();
        let Some(seek) = self.state.seek_mut() else { return Ok(()) };
        match leg {
            Some(leg) if !is_finished => seek.route.push_front(leg),
            Some(Leg::Change(revision, ..)) => self.revision = revision,
            Some(Leg::Restart(checkpoint, _)) => {
                (self.revision, seek.departure) = (checkpoint.moment.revision, checkpoint.moment.generation);
                seek.on_stop = if seek.on_stop == OnStop::GoOn { OnStop::Stay } else { seek.on_stop };
            }
            _ => {}
        }
        if seek.route.is_empty() {
            self.state = State::Paused;
        }
        Ok(())
    }

    /// Whether a copy of the cells in `area` would leave room in the history.
    pub(super) async fn can_keep(&mut self, area: Rect) -> Result<bool, EngineError> {
        let (room, planes) = (u128::from(self.history.log.budget() / 2), self.simulation.rule().bit_planes());
        let fits = |population, bounds| Extent { population, bounds }.max_bytes(planes) <= room;
        let any_population = Population { total: u128::MAX, ..Population::default() };
        if fits(any_population, Some(area)) || self.simulation.engine() == EngineKind::HashLife {
            return Ok(true);
        }
        let Extent { population, bounds } = self.simulation.extent().await?;
        Ok(fits(population, bounds.and_then(|bounds| bounds.intersection(area))))
    }

    /// Keeps a copy of the cells, if there is room, so that going back need not replay the whole run.
    pub async fn checkpoint(&mut self) {
        if self.state.has_cells()
            && self.can_keep(Rect::EVERYTHING).await.or_log("size up a checkpoint") == Some(true)
            && let Some(pattern) = self.simulation.snapshot(Rect::EVERYTHING).await.or_log("take a checkpoint")
        {
            self.history.log.add_checkpoint(self.now(), pattern);
        }
    }

    /// What the cells take on a GPU, which tells how long the first checkpoint will take.
    pub fn gpu_bytes(&mut self) -> u128 {
        self.simulation.gpu_bytes()
    }
}
