//! Picking a ship for the camera to follow, and noticing when it is gone.

use std::time::Duration;

use web_time::Instant;

use super::Tab;
use crate::cells::Rect;
use crate::exploration::analysis::{Place, Ship};
use crate::interaction::editor::{Command, Moment, Task};
use crate::programs::ui::jobs::JobKind;
use crate::programs::ui::transfers::{Purpose, Sought};

/// The cells this far around a press are fetched, so that they have the whole of a large ship.
const PICKED_MARGIN: u32 = 200;

/// A ship is looked for again this often during a run, with this margin around its box.
const CHECK_INTERVAL: Duration = Duration::from_millis(700);
const CHECKED_MARGIN: u32 = 12;

/// The pointer picks a ship from this many pixels away.
const REACH: f64 = 12.0;

/// A ship that is being followed.
pub(super) struct Pursuit {
    pub name: String,
    checked: (Moment, Instant),
    /// A ship that brushes past something is hard to tell from it, so in a run it has to be missed twice.
    was_missed: bool,
}

impl Tab {
    /// The name of the ship that the camera is following.
    pub fn followed_ship(&self) -> Option<&str> {
        self.pursuit.as_ref().filter(|_| self.field.followed().is_some()).map(|pursuit| &pursuit.name[..])
    }

    /// Takes the selection, or else the ship under the pointer, or else waits for a press.
    pub(super) fn follow_or_let_go(&mut self) {
        match (self.field.selection(), self.field.pointer) {
            _ if self.field.stop_following() || std::mem::take(&mut self.field.picks_ship) => {}
            (Some(area), _) => self.look_for_ship(Place::still(area), Sought::Selected(area)),
            (None, Some(pixel)) => self.pick_ship(self.field.cells_around(pixel, REACH)),
            (None, None) => self.field.picks_ship = true,
        }
    }

    pub(super) fn pick_ship(&mut self, area: Rect) {
        self.look_for_ship(Place::still(area).grown(PICKED_MARGIN), Sought::Near(area));
    }

    fn look_for_ship(&mut self, among: Place, sought: Sought) {
        self.transfers.jobs.cancel(&[JobKind::Following]);
        let ticket = self.ticket_for(Purpose::Ship(sought));
        self.playback.send(Command::Use(Task::FetchAt(among, ticket)));
    }

    pub(super) fn check_on_ship(&mut self) {
        let (now, is_busy) = (self.playback.status.now, self.playback.is_busy());
        let is_looking =
            self.transfers.jobs.has(JobKind::Following) || self.transfers.awaits(|it| matches!(it, Purpose::Ship(_)));
        if let Some((pursuit, ship)) = self.pursuit.as_mut().zip(self.field.followed())
            && pursuit.checked.0 != now
            && !is_looking
            && (!is_busy || self.playback.is_running && pursuit.checked.1.elapsed() > CHECK_INTERVAL)
        {
            pursuit.checked = (now, Instant::now());
            self.look_for_ship(ship.grown(CHECKED_MARGIN), Sought::Again(ship, self.playback.status.setup.topology));
        }
    }

    pub(super) fn hear_of_ship(&mut self, sought: Sought, found: Option<Ship>) {
        let (now, topology) = (self.playback.status.now, self.playback.status.setup.topology);
        match (sought, found, &mut self.pursuit) {
            (Sought::Again(ship, _), found, Some(pursuit)) if self.field.followed() == Some(ship) => {
                let is_missed = found.is_none_or(|found| !found.place.moves_as(ship));
                let was_missed = std::mem::replace(&mut pursuit.was_missed, is_missed);
                if is_missed && (was_missed || !self.playback.is_running) {
                    let text = format!("The {} is gone, so the view has stopped.", pursuit.name);
                    self.field.stop_following();
                    self.tell(&text);
                }
            }
            (Sought::Again(..), ..) => {}
            (_, Some(Ship { name, place }), _) => {
                self.pursuit = Some(Pursuit { name, checked: (now, Instant::now()), was_missed: false });
                self.field.select(None);
                self.field.follow_ship(place, now.generation, topology);
            }
            (Sought::Selected(_), None, _) => self.tell("The selection has no spaceship with a period of up to 1,000."),
            (Sought::Near(_), None, _) => {
                self.field.picks_ship = true;
                self.tell("There is no spaceship there. If it is a large one, select it first.");
            }
        }
    }
}
