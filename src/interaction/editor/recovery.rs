//! What the editor does when an engine fails, or its GPU is lost.

use super::state::{OnStop, State};
use super::{Command, Editor, Moment, Reply};
use crate::base::grouped;
use crate::device::Gpu;
use crate::engines::{EngineError, EngineKind};
use crate::evolution::simulation::replay::{Checkpoint, Leg};

impl Editor {
    /// A lost device is not reported here: whoever supplied it brings another, and the run or the seek goes on.
    pub(super) fn fail(&mut self, error: &EngineError) {
        if self.options.gpu.as_ref().is_some_and(Gpu::is_lost) && matches!(error, EngineError::Gpu(_)) {
            log::debug!("waiting for another device: {error}");
            let held_up = self.state.destination().map(|destination| State::AwaitingGpu { destination });
            self.state = held_up.unwrap_or(State::Running { step: None });
        } else {
            let has_cells = self.state.has_cells();
            self.pause();
            if !has_cells {
                self.state = State::Adrift;
            }
            self.waiting.retain(|command| !matches!(command, Command::Run));
            self.replies.push(Reply::Failed(None, format!("Stopped: {error}")));
        }
    }

    /// A change has failed part of the way. A seek keeps its target, in case a lost GPU was the cause.
    pub(super) fn lose_cells(&mut self) {
        match self.state.seek_mut() {
            Some(seek) => seek.on_stop = OnStop::GoOn,
            None => self.state = State::Adrift,
        }
    }

    /// Goes back to the last checkpoint, and replays from there. `gpu` is the device that the window has opened.
    pub(super) fn replace_gpu(&mut self, gpu: Gpu) {
        let gives_up = !self.gpu_losses.add() || gpu.is_lost();
        let is_on_gpu = self.is_on_gpu() || matches!(self.state, State::AwaitingGpu { .. });
        self.options.gpu = Some(gpu);
        for setup in self.history.log.setups_mut().filter(|_| gives_up && is_on_gpu) {
            setup.engine = EngineKind::Cpu;
        }
        if !is_on_gpu {
            return self.replies.push(Reply::Notice("The GPU was lost, and is back. The cells were not on it.".into()));
        }
        self.waiting.extend(self.state.is_running().then_some(Command::Run));
        self.restore(self.destination());
        if let Some(Leg::Restart(Checkpoint { moment, .. }, _)) = self.state.seek().and_then(|it| it.route.front()) {
            let (generation, engine) = (grouped(moment.generation), if gives_up { ", on the CPU" } else { "" });
            let notice =
                format!("The GPU was lost. Carrying on from the checkpoint at generation {generation}{engine}.");
            self.replies.push(Reply::Notice(notice));
        }
    }

    /// Stops at the nearest moment that has every edit, because the window is going and the cells are to be saved.
    pub(super) fn wind_down(&mut self) {
        // No other device is coming. One that is already lost stands in for it, which sends the cells to the CPU, and
        // from here on a loss is an ordinary failure that nothing waits for.
        if let (State::AwaitingGpu { .. }, Some(lost)) = (&self.state, self.options.gpu.clone()) {
            self.replace_gpu(lost);
        }
        self.options.gpu = None;
        let Moment { revision, generation } = self.destination();
        let reached = self.simulation.generation().max(self.history.log.generation_of(revision));
        self.waiting.retain(|command| matches!(command, Command::Use(_)));
        self.set_out_for(Moment { revision, generation: generation.min(reached) });
    }
}
