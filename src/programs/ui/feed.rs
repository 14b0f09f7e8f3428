//! The pictures of one view, on their way from the editor to the renderer.

use std::collections::VecDeque;

use crate::cells::{Pattern, Point, Viewport};
use crate::device::{Frame, Gpu};
use crate::evolution::simulation::Outlook;
use crate::graphics::render::{Colouring, FieldRenderer, Look, Sighting, Succession};

pub(super) struct Feed {
    /// The latest, which is kept so that a tab has one as soon as it comes to the front.
    frame: Frame,
    generation: u64,
    /// How it is related to the last that the renderer had. `None` once the renderer has it.
    succession: Option<Succession>,
    outlook: Option<Outlook>,
    /// The generations of the earlier frames that the colours tell of, the oldest first.
    pub shown: VecDeque<u64>,
}

impl Default for Feed {
    fn default() -> Self {
        let nothing = Pattern::default().picture(Viewport { area: Point::ORIGIN.into(), level: 0 });
        Self {
            frame: Frame::Host(nothing),
            generation: 0,
            succession: Some(Succession::First),
            outlook: None,
            shown: VecDeque::new(),
        }
    }
}

impl Feed {
    /// It follows the last frame if it is up to `longest_step` generations later.
    pub fn add(&mut self, frame: Frame, generation: u64, longest_step: u64) {
        let follows = generation.checked_sub(self.generation).is_some_and(|step| step <= longest_step);
        let succession = if follows { Succession::Next } else { Succession::Jump };
        self.succession = Some(self.succession.map_or(succession, |unshown| unshown.min(succession)));
        self.outlook.take_if(|_| generation != self.generation);
        self.shown.extend((generation != self.generation).then_some(self.generation));
        let remembered = if follows { Colouring::Trails.memory() as usize } else { 0 };
        self.shown.drain(..self.shown.len().saturating_sub(remembered));
        (self.frame, self.generation) = (frame, generation);
    }

    /// The generations between the last two frames, if one followed the other.
    pub fn last_step(&self) -> u64 {
        self.shown.back().map_or(0, |&before| self.generation - before)
    }

    pub fn foresee(&mut self, outlook: Outlook) {
        (self.outlook, self.shown) = (Some(outlook), VecDeque::new());
    }

    /// The renderer is to forget what it has shown, and take the latest frame again.
    pub fn restart(&mut self) {
        (self.succession, self.shown) = (Some(Succession::First), VecDeque::new());
    }

    pub fn deliver(&mut self, renderer: &mut FieldRenderer, gpu: &Gpu, look: &Look, has_few_frames: bool) {
        // Until the editor has heard of a new device, its pictures are on the old one.
        if let Some(succession) = self.succession.take_if(|_| gpu.can_show(&self.frame)) {
            renderer.show(&self.frame, Sighting { has_few_frames, ..look.sighting(self.generation, succession) });
        }
        self.outlook.take().iter().for_each(|outlook| renderer.foresee(outlook));
    }
}
