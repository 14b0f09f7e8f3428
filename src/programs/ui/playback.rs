//! The window's end of an editor: what it has asked for, and what it last heard.

use std::time::Duration;

use super::meter::{Meter, Populations};
use super::worker::Worker;
use crate::base::Wake;
use crate::cells::{Rect, Viewport};
use crate::device::Frame;
use crate::interaction::editor::{Command, Editor, Pace, Reply, Status};

pub(super) struct Playback {
    worker: Worker,
    pub status: Status,
    /// Whether the status takes account of every command sent.
    pub is_caught_up: bool,
    /// The editor has panicked. It takes no more commands, and its last status stays.
    pub has_failed: bool,
    /// As the user last asked, which the worker may not have heard yet.
    pub is_running: bool,
    pub pace: Pace,
    pub stops_at_fate: bool,
    /// The generation that a long step has got to, ahead of the picture.
    pub within_step: Option<u64>,
    /// What the editor was last told is in view, is selected, and is to be previewed.
    watched: Option<(Viewport, Option<Rect>, bool)>,
    pub meter: Meter,
    pub populations: Populations,
}

impl Playback {
    pub fn new(editor: Editor, status: Status, frame_time: Duration, wake: Wake) -> Self {
        Self {
            worker: Worker::spawn(editor, frame_time, wake),
            status,
            is_caught_up: true,
            has_failed: false,
            is_running: false,
            pace: Pace::default(),
            stops_at_fate: false,
            within_step: None,
            watched: None,
            meter: Meter::default(),
            populations: Populations::default(),
        }
    }

    pub fn is_busy(&self) -> bool {
        self.is_running || self.status.is_busy()
    }

    /// Whether the editor has heard every command, and has none waiting for a move in time.
    pub fn has_arrived(&self) -> bool {
        self.is_caught_up && self.status.seek.is_none()
    }

    /// Whether the status has the design that all commands so far lead to.
    pub fn knows_its_design(&self) -> bool {
        self.is_caught_up && !self.status.will_edit
    }

    /// Tells the editor what the window shows, if that has changed. It answers with a picture.
    pub fn watch(&mut self, viewport: Viewport, selection: Option<Rect>, previews: bool) {
        if self.watched.replace((viewport, selection, previews)) != Some((viewport, selection, previews)) {
            self.send(Command::Select(selection));
            self.send(Command::Preview(previews));
            self.send(Command::Look(viewport));
        }
    }

    pub fn commands_sent(&self) -> u64 {
        self.worker.commands_sent
    }

    pub fn send(&mut self, command: Command) {
        match command {
            _ if self.has_failed => return,
            Command::Run => self.is_running = true,
            Command::Stop | Command::StandBy | Command::Travel(_) => self.is_running = false,
            Command::SetPace(pace) => (self.pace, self.meter) = (pace, Meter::default()),
            Command::StopAtFate(stops) => self.stops_at_fate = stops,
            _ => {}
        }
        self.is_caught_up = false;
        self.worker.send(command);
    }

    /// Takes in the worker's news, once for each redraw. Returns its replies, and its latest picture.
    pub fn catch_up(&mut self) -> (Vec<Reply>, Option<Frame>) {
        let news = self.worker.take_news();
        // The generations between two frames of a run are left out by choice. Those of a jump are unknown.
        let gap = if self.status.is_running { 4 * self.pace.generations() } else { 1 };
        self.within_step = news.within_step.or(self.within_step.filter(|_| news.status.is_none()));
        if let Some(status) = news.status {
            self.is_caught_up = news.commands_done == self.worker.commands_sent;
            self.is_running &= status.is_running || !self.is_caught_up;
            self.status = status;
        }
        if news.has_failed && !self.has_failed {
            (self.has_failed, self.is_caught_up, self.is_running) = (true, true, false);
            self.status = Status { is_running: false, seek: None, will_edit: false, ..self.status.clone() };
        }
        if news.replies.iter().any(|reply| matches!(reply, Reply::Opened(..))) {
            (self.is_running, self.populations) = (false, Populations::default());
        }
        let gap = if self.status.is_running { gap.max(self.pace.generations()) } else { gap };
        self.populations.record(self.status.counted_at, self.status.population(), gap);
        if self.status.is_busy() {
            let generation = self.within_step.unwrap_or(self.status.now.generation);
            self.meter.record(generation, self.status.cell_updates, news.frame.is_some())
        } else {
            self.meter = Meter::default()
        }
        (news.replies, news.frame)
    }
}
