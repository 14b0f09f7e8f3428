//! What the editor's job reads for the window between its steps, when there is time to spare.
//!
//! None of it is a command. The window only says what it would like at present, so a pointer that moves quickly
//! leaves no queue behind it, and makes no new picture of the field.

use std::ops::RangeInclusive;
use std::time::Duration;

use web_time::Instant;

use crate::base::{Logged, Watch};
use crate::cells::{Point, Rect, State, Viewport};
use crate::device::Frame;
use crate::evolution::simulation::{LookAhead, Outlook};
use crate::interaction::editor::{Editor, Moment, Status};

/// During a run, a glance waits this many times as long as the last one took, and at least this long on a GPU, where
/// most of its cost cannot be seen.
const REST_PER_COST: u32 = 50;
const REST_ON_A_GPU: Duration = Duration::from_millis(500);
const REST_FOR_MINIMAP: Duration = Duration::from_millis(200);

/// The busiest place is looked for among this many samples a side. If they are above this level, it is looked for again
/// within the place that was found.
const SAMPLES_SEARCHED: u64 = 1024;
const FINE_LEVEL: u32 = 4;

/// An outlook still does for the field, and for the minimap, this many generations later. The minimap's also outlasts
/// edits. It is of all the cells, so it is left out if those take more than so many bytes.
const OUTLOOK_LIFE: [u64; 2] = [8, 64];
const LARGEST_MINIMAP_OUTLOOK: u128 = 64 << 20;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Wishes {
    pub pointer: Option<Point>,
    pub minimap: Option<Viewport>,
    /// Whether a paused view from afar is to get an outlook. The number changes when the window has lost its colours.
    pub outlooks: Option<u64>,
    /// A request for the busiest place, by its number.
    pub busiest: Option<u64>,
}

/// What has been read since the window last looked.
#[derive(Default)]
pub(super) struct Glimpses {
    pub pointed: Option<(Point, State)>,
    /// With its generation.
    pub minimap: Option<(Frame, u64)>,
    /// For the field, and for the minimap.
    pub outlooks: [Option<(Moment, Outlook)>; 2],
    /// The answer is `None` if nothing changes anywhere.
    pub busiest: Option<Option<Rect>>,
}

impl Glimpses {
    pub fn is_empty(&self) -> bool {
        matches!(self, Self { pointed: None, minimap: None, outlooks: [None, None], busiest: None })
    }

    /// Takes whatever `newer` has.
    pub fn update(&mut self, newer: Self) {
        let (Self { pointed, minimap, outlooks: [field, small], busiest }, [new_field, new_small]) =
            (std::mem::take(self), newer.outlooks);
        *self = Self {
            pointed: newer.pointed.or(pointed),
            minimap: newer.minimap.or(minimap),
            outlooks: [new_field.or(field), new_small.or(small)],
            busiest: newer.busiest.or(busiest),
        };
    }
}

/// Something that is read again when it or the cells have changed, but not too often.
struct Repeated<T> {
    done: Option<(T, Moment)>,
    rest: Duration,
    rests_until: Instant,
}

impl<T: PartialEq + Copy> Repeated<T> {
    fn new() -> Self {
        Self { done: None, rest: Duration::ZERO, rests_until: Instant::now() }
    }

    fn due_in(&self, wanted: Option<T>, editor: &Editor) -> Option<Duration> {
        let (wanted, left) = (wanted?, self.rests_until.saturating_duration_since(Instant::now()));
        match self.done {
            Some(done) if done == (wanted, editor.now()) => None,
            // The user is waiting for this one.
            Some((other, _)) if other != wanted => Some(left.saturating_sub(self.rest * 3 / 4)),
            _ => Some(left),
        }
    }

    fn note(&mut self, wanted: T, editor: &Editor, began: Instant, least_rest: Duration) {
        let rest = match is_busy(editor) {
            true if editor.is_on_gpu() => (REST_PER_COST * began.elapsed()).max(REST_ON_A_GPU),
            true => (REST_PER_COST * began.elapsed()).max(least_rest),
            false => began.elapsed(),
        };
        *self = Self { done: Some((wanted, editor.now())), rest, rests_until: Instant::now() + rest };
    }
}

fn is_busy(editor: &Editor) -> bool {
    editor.running_at().is_some() || editor.has_work()
}

/// What a view has colours for.
#[derive(Clone, Copy, PartialEq)]
struct Coloured {
    viewport: Viewport,
    moment: Moment,
    serial: u64,
}

enum Errand {
    /// For the view with this index.
    Outlook(usize, Coloured),
    Busiest(u64, Viewport),
}

pub(super) struct Glances {
    pointer: Repeated<Point>,
    minimap: Repeated<Viewport>,
    coloured: [Option<Coloured>; 2],
    in_hand: Option<(Errand, LookAhead)>,
    busiest_found: Option<u64>,
    /// Those of the cells, at the last picture.
    bounds: Option<Rect>,
    bytes: u128,
    /// In a run, the generations that its next picture can be of.
    next_frame: Option<RangeInclusive<u64>>,
}

impl Glances {
    pub fn new() -> Self {
        let (pointer, minimap) = (Repeated::new(), Repeated::new());
        Self {
            pointer,
            minimap,
            coloured: [None; 2],
            in_hand: None,
            busiest_found: None,
            bounds: None,
            bytes: 0,
            next_frame: None,
        }
    }

    /// What each view needs colours for.
    fn needs(&self, editor: &Editor, wishes: &Wishes) -> [Option<Coloured>; 2] {
        [editor.viewport(), wishes.minimap.filter(|_| self.bytes <= LARGEST_MINIMAP_OUTLOOK)].map(|viewport| {
            let viewport = viewport.filter(|viewport| viewport.level > 0)?;
            let viewport = Viewport { area: viewport.area.intersection(self.bounds?)?, ..viewport };
            Some(Coloured { viewport, moment: editor.now(), serial: wishes.outlooks? })
        })
    }

    /// To be called with each picture. Those of a run get their colours from the ones before.
    pub fn note_picture(&mut self, editor: &Editor, status: &Status, wishes: &Wishes) {
        let generation = status.now.generation;
        (self.bounds, self.bytes) = (status.extent.bounds, status.extent.max_bytes(status.setup.rule.bit_planes()));
        let next_frame = editor.running_at().map(|pace| generation..=pace.next_after(generation));
        if std::mem::replace(&mut self.next_frame, next_frame).is_some_and(|range| range.contains(&generation)) {
            self.coloured[0] = self.needs(editor, wishes)[0];
        }
        if !status.is_busy() {
            (self.pointer.rests_until, self.minimap.rests_until) =
                (Instant::now(), self.minimap.rests_until.min(Instant::now() + REST_FOR_MINIMAP));
        }
    }

    fn next_errand(&self, editor: &Editor, wishes: &Wishes) -> Option<Errand> {
        if let Some(request) = wishes.busiest.filter(|&request| self.busiest_found != Some(request)) {
            return Some(Errand::Busiest(request, searched(self.bounds.unwrap_or(Point::ORIGIN.into()))));
        }
        let is_met = |view: usize, has: Coloured, needs: Coloured| {
            let age = needs.moment.generation.checked_sub(has.moment.generation);
            (has.serial, has.viewport.level) == (needs.serial, needs.viewport.level)
                && age.is_some_and(|age| age <= OUTLOOK_LIFE[view])
                && (view == 1 || has.moment.revision == needs.moment.revision)
                && has.viewport.area.grown(OUTLOOK_LIFE[view] as u32).encloses(needs.viewport.area)
        };
        self.needs(editor, wishes).into_iter().enumerate().filter(|_| !is_busy(editor)).find_map(|(view, needs)| {
            let needs = needs.filter(|&needs| !self.coloured[view].is_some_and(|has| is_met(view, has, needs)))?;
            Some(Errand::Outlook(view, needs))
        })
    }

    /// How soon there will be something to do, if ever.
    pub fn due_in(&self, editor: &Editor, wishes: &Wishes) -> Option<Duration> {
        let errand = self.next_errand(editor, wishes).map(|_| Duration::ZERO);
        let all = [self.pointer.due_in(wishes.pointer, editor), self.minimap.due_in(wishes.minimap, editor), errand];
        all.into_iter().flatten().min().filter(|_| editor.has_cells())
    }

    /// Does what is due, until `watch` is over.
    pub async fn work(&mut self, editor: &mut Editor, wishes: &Wishes, watch: &mut Watch<'_>, glimpses: &mut Glimpses) {
        // The window forgets a cell's state when it stops asking.
        self.pointer.done.take_if(|_| wishes.pointer.is_none());
        let is_due = |wait: Option<Duration>| wait == Some(Duration::ZERO);
        if let Some(cell) = wishes.pointer.filter(|&cell| is_due(self.pointer.due_in(Some(cell), editor))) {
            let (began, state) = (Instant::now(), editor.state_at(cell).await);
            self.pointer.note(cell, editor, began, Duration::ZERO);
            glimpses.pointed = state.map(|state| (cell, state));
        }
        if let Some(viewport) = wishes.minimap.filter(|&it| is_due(self.minimap.due_in(Some(it), editor))) {
            let (began, frame) = (Instant::now(), editor.frame_of(viewport).await);
            self.minimap.note(viewport, editor, began, REST_FOR_MINIMAP);
            glimpses.minimap = frame.zip(Some(editor.now().generation));
        }
        let Some(next) = self.next_errand(editor, wishes) else { return self.in_hand = None };
        // An outlook for a view that has only moved a little is worth finishing, or a slow pan would never get one.
        self.in_hand.take_if(|(errand, _)| match (&*errand, &next) {
            (Errand::Busiest(begun, _), Errand::Busiest(wanted, _)) => begun != wanted,
            (Errand::Outlook(view, begun), Errand::Outlook(next_view, wanted)) => {
                (view, begun.moment, begun.viewport.level) != (next_view, wanted.moment, wanted.viewport.level)
            }
            _ => true,
        });
        let (errand, work) = self.in_hand.take().map_or((next, None), |(errand, work)| (errand, Some(work)));
        let (Errand::Outlook(_, Coloured { viewport, .. }) | Errand::Busiest(_, viewport)) = errand;
        let slice = async {
            let mut work = match work {
                Some(work) => work,
                None => editor.begin_look_ahead(viewport).await?,
            };
            editor.look_ahead(&mut work, watch).await.map(|is_done| (work, is_done))
        };
        let outlook = match slice.await.or_log("look ahead") {
            Some((work, false)) => return self.in_hand = Some((errand, work)),
            finished => finished.map(|(work, _)| work.into_outlook()),
        };
        match errand {
            Errand::Outlook(view, coloured) => {
                self.coloured[view] = Some(coloured);
                glimpses.outlooks[view] = outlook.map(|it| (coloured.moment, it));
            }
            Errand::Busiest(request, _) => {
                let place = outlook.and_then(|outlook| outlook.busiest());
                if let Some(closer) = place.filter(|_| viewport.level > FINE_LEVEL).map(searched)
                    && let Some(work) = editor.begin_look_ahead(closer).await.or_log("look closer")
                {
                    return self.in_hand = Some((Errand::Busiest(request, closer), work));
                }
                self.busiest_found = Some(request);
                glimpses.busiest = Some(place);
            }
        }
    }
}

/// How to sample `area`, to find its busiest place. Samples below level 3 would pick a spark, and not a whole fire.
fn searched(area: Rect) -> Viewport {
    let level = area.width.max(area.height).div_ceil(SAMPLES_SEARCHED).next_power_of_two().ilog2();
    Viewport { area: area.grown(8).intersection(Rect::EVERYTHING).unwrap_or(area), level: level.max(3) }
}
