//! Every state that the user can go back to, and the way from any one of them to another.
//!
//! Changes form a tree, each made to its parent's cells at some generation. Runs are not stored,
//! because they can be run again. Checkpoints and inverses only shorten the way, so any may be dropped.

use std::collections::VecDeque;

use crate::engine::{Edit, EngineKind};
use crate::format::Document;
use crate::geometry::Topology;
use crate::pattern::{Pattern, Soup, World};
use crate::rule::Rule;
use crate::simulation::Scene;

const MOST_CHECKPOINTS: usize = 64;

/// A replay leaves a checkpoint at most this far before its end, for the next step back.
const LAST_STRETCH: u64 = 32;

/// What an engine is built for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Setup {
    pub rule: Rule,
    pub topology: Topology,
    pub engine: EngineKind,
}

impl Setup {
    /// What is left of `world` under this rule and on this grid.
    pub(super) fn convert(self, world: &World) -> World {
        world
            .with_pattern(world.pattern.within(self.topology.area()))
            .with_topology(self.topology)
            .changed_to(self.rule)
    }
}

/// A change. Later ones have higher numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Revision(usize);

/// The cells after a change, run on to a generation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Moment {
    pub revision: Revision,
    pub generation: u64,
}

/// All that it takes to start an engine. A soup lies under the pattern.
#[derive(Clone, Debug)]
pub(super) struct Checkpoint {
    pub moment: Moment,
    pub pattern: Pattern,
    pub soup: Option<Soup>,
}

impl Checkpoint {
    pub fn into_scene(self, Setup { rule, topology, .. }: Setup) -> Scene {
        let world = World { pattern: self.pattern, rule, topology, generation: self.moment.generation };
        Scene::new(Document::new(world), self.soup)
    }
}

/// A part of the way to a moment.
#[derive(Clone, Debug)]
pub(super) enum Leg {
    Restart(Checkpoint),
    /// Takes on the setup of a revision, and makes edits that lead to it.
    Change(Revision, Vec<Edit>),
    RunTo(u64),
    LeaveCheckpoint,
}

/// What a change was.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cause {
    /// The history begins with cells that can be had again: a file's, the library's, or a soup.
    Opening,
    Edit,
    /// The cells went on at once, so nobody has seen or arranged them as they then were.
    EditInRun,
}

struct Change {
    cause: Cause,
    made_to: Moment,
    setup: Setup,
    edits: Vec<Edit>,
    inverse: Option<Kept<Vec<Edit>>>,
}

struct Kept<T> {
    item: T,
    bytes: u64,
    /// When it was kept, counted in things kept.
    serial: u64,
}

pub(super) struct History {
    origin: Checkpoint,
    /// From the origin's revision on.
    changes: Vec<Change>,
    checkpoints: Vec<Kept<Checkpoint>>,
    undo: Vec<Moment>,
    redo: Vec<Moment>,
    budget: u64,
    /// What replay cannot do without, and what only makes it faster.
    needed_bytes: u64,
    spare_bytes: u64,
    serial: u64,
}

fn bytes_in(edits: &[Edit]) -> u64 {
    let cells = |edit: &Edit| if let Edit::Blend(pattern, _) = edit { pattern.bytes() } else { 0 };
    size_of_val(edits) as u64 + edits.iter().map(cells).sum::<u64>()
}

impl History {
    pub fn new(origin: Checkpoint, cause: Cause, setup: Setup, budget: u64) -> Self {
        Self {
            changes: vec![Change { cause, made_to: origin.moment, setup, edits: Vec::new(), inverse: None }],
            origin,
            checkpoints: Vec::new(),
            undo: Vec::new(),
            redo: Vec::new(),
            budget,
            needed_bytes: 0,
            spare_bytes: 0,
            serial: 0,
        }
    }

    pub fn budget(&self) -> u64 {
        self.budget
    }

    pub fn set_budget(&mut self, bytes: u64) {
        if std::mem::replace(&mut self.budget, bytes) > bytes {
            self.trim();
        }
    }

    fn change(&self, revision: Revision) -> &Change {
        &self.changes[revision.0 - self.origin.moment.revision.0]
    }

    pub fn has(&self, revision: Revision) -> bool {
        (self.origin.moment.revision..self.next_revision()).contains(&revision)
    }

    /// Whether it changed cells, as opposed to opening them or changing their rule or grid.
    pub fn has_changed_cells(&self, revision: Revision) -> bool {
        !self.change(revision).edits.is_empty()
    }

    pub fn next_revision(&self) -> Revision {
        Revision(self.origin.moment.revision.0 + self.changes.len())
    }

    pub fn setup(&self, revision: Revision) -> Setup {
        self.change(revision).setup
    }

    pub fn setups_mut(&mut self) -> impl Iterator<Item = &mut Setup> {
        self.changes.iter_mut().map(|change| &mut change.setup)
    }

    pub fn first_generation(&self) -> u64 {
        self.origin.moment.generation
    }

    /// Whether the changes alone have outgrown the budget, so that history must start afresh.
    pub fn is_overfull(&self) -> bool {
        self.needed_bytes > self.budget
    }

    #[cfg(test)]
    pub fn bytes(&self) -> u64 {
        self.needed_bytes + self.spare_bytes
    }

    /// Notes `now` as the place that undoing the next action returns to.
    pub fn mark(&mut self, now: Moment) {
        self.redo.clear();
        self.undo.extend((self.undo.last() != Some(&now)).then_some(now));
    }

    pub fn can_undo(&self, now: Moment) -> bool {
        self.undo.iter().any(|&moment| moment != now)
    }

    pub fn can_redo(&self) -> bool {
        !self.redo.is_empty()
    }

    pub fn undo(&mut self, now: Moment) -> Option<Moment> {
        let earlier = std::iter::from_fn(|| self.undo.pop()).find(|&moment| moment != now)?;
        self.redo.push(now);
        Some(earlier)
    }

    pub fn redo(&mut self, now: Moment) -> Option<Moment> {
        self.redo.pop().inspect(|_| self.undo.push(now))
    }

    /// Puts the lists back as they were before a move from `origin` to `target` that was called off.
    pub fn call_off(&mut self, origin: Moment, target: Moment) {
        match self.redo.pop_if(|last| *last == origin) {
            Some(_) => self.undo.push(target),
            None => self.redo.push(target),
        }
    }

    pub fn has_checkpoint(&self, moment: Moment) -> bool {
        self.checkpoints.iter().any(|kept| kept.item.moment == moment)
    }

    pub fn record(
        &mut self,
        cause: Cause,
        made_to: Moment,
        setup: Setup,
        edits: Vec<Edit>,
        inverse: Option<Vec<Edit>>,
    ) -> Revision {
        let revision = self.next_revision();
        self.needed_bytes += size_of::<Change>() as u64 + bytes_in(&edits);
        let inverse = inverse.map(|inverse| self.keep(bytes_in(&inverse), inverse));
        self.changes.push(Change { cause, made_to, setup, edits, inverse });
        self.trim();
        revision
    }

    pub fn add_checkpoint(&mut self, moment: Moment, pattern: Pattern) {
        if !self.has_checkpoint(moment) {
            let kept = self.keep(pattern.bytes(), Checkpoint { moment, pattern, soup: None });
            self.checkpoints.push(kept);
            self.trim();
        }
    }

    fn keep<T>(&mut self, bytes: u64, item: T) -> Kept<T> {
        (self.spare_bytes, self.serial) = (self.spare_bytes + bytes, self.serial + 1);
        Kept { item, bytes, serial: self.serial }
    }

    /// Old inverses go first. Checkpoints are thinned so that the gaps between them grow with their age.
    fn trim(&mut self) {
        let room = self.budget.saturating_sub(self.needed_bytes);
        let checkpoint_bytes: u64 = self.checkpoints.iter().map(|kept| kept.bytes).sum();
        for change in &mut self.changes {
            if self.spare_bytes <= room.max(checkpoint_bytes + room / 2) {
                break;
            }
            self.spare_bytes -= change.inverse.take().map_or(0, |kept| kept.bytes);
        }
        while self.spare_bytes > room || self.checkpoints.len() > MOST_CHECKPOINTS {
            let serial = |index: usize| self.checkpoints.get(index).map_or(u64::MAX, |kept| kept.serial) as f64;
            let loss = |&index: &usize| {
                let gap = serial(index + 1) - index.checked_sub(1).map_or(0.0, serial);
                gap / (self.serial as f64 + 1.0 - serial(index))
            };
            let Some(index) = (0..self.checkpoints.len()).min_by(|a, b| loss(a).total_cmp(&loss(b))) else { break };
            self.spare_bytes -= self.checkpoints.remove(index).bytes;
        }
    }

    /// `moment`, and then the last moment of each revision that led to it.
    fn ancestry(&self, moment: Moment) -> impl Iterator<Item = Moment> {
        let parent = |own: &Moment| Some(self.change(own.revision).made_to).filter(|it| it.revision != own.revision);
        std::iter::successors(Some(moment), parent)
    }

    /// The generation at which a revision was made.
    pub fn generation_of(&self, revision: Revision) -> u64 {
        self.change(revision).made_to.generation
    }

    /// The cells of `revision` when it had just been made, before any run.
    pub fn design(&self, revision: Revision) -> Moment {
        Moment { revision, generation: self.generation_of(revision) }
    }

    /// The designs that have been made on the way from `saved` to `revision`, the oldest first. Each generation at
    /// which the user paused to edit has one, which is its last. The list ends with the design of `revision`.
    pub fn designs_since(&self, saved: Option<Revision>, revision: Revision) -> Vec<Moment> {
        let (mut found, mut last_of_generation) = (Vec::new(), None::<Moment>);
        let designs = self.ancestry(self.design(revision)).map(|moment| self.design(moment.revision));
        for design in designs.take_while(|design| Some(design.revision) != saved) {
            last_of_generation.take_if(|last| last.generation != design.generation);
            let last = *last_of_generation.get_or_insert(design);
            if found.is_empty() || self.change(design.revision).cause == Cause::Edit && found.last() != Some(&last) {
                found.push(last);
            }
        }
        found.reverse();
        found
    }

    /// Whether all the edits that led to `other` have also led to `moment`.
    pub fn has_edits_of(&self, moment: Moment, other: Moment) -> bool {
        self.ancestry(moment).map(|it| it.revision).find(|&it| it <= other.revision) == Some(other.revision)
    }

    /// The cells of another generation as seen from `now`: with every edit that had been made by then.
    pub fn at_generation(&self, now: Moment, generation: u64) -> Moment {
        let generation = generation.max(self.first_generation());
        let then = self.ancestry(now).find(|moment| self.change(moment.revision).made_to.generation <= generation);
        Moment { generation, ..then.unwrap_or(now) }
    }

    /// The way to `target`, from the engine's cells if it has any.
    pub fn route(&self, mut from: Option<Moment>, target: Moment) -> VecDeque<Leg> {
        let path: Vec<Moment> = self.ancestry(target).collect();
        let is_on_path = |moment: Moment| {
            let found = path.binary_search_by(|exit| moment.revision.cmp(&exit.revision));
            found.is_ok_and(|index| moment.generation <= path[index].generation)
        };
        let mut legs = VecDeque::new();
        while let Some(here) = from.take_if(|here| !is_on_path(*here)) {
            if let Change { made_to, inverse: Some(inverse), .. } = self.change(here.revision)
                && made_to.generation == here.generation
            {
                legs.push_back(Leg::Change(made_to.revision, inverse.item.clone()));
                from = Some(*made_to);
            }
        }
        let checkpoints = self.checkpoints.iter().map(|kept| &kept.item).filter(|it| is_on_path(it.moment));
        let nearest = checkpoints.max_by_key(|checkpoint| checkpoint.moment).unwrap_or(&self.origin);
        let going_on = from.filter(|here| here.generation.saturating_add(LAST_STRETCH) >= nearest.moment.generation);
        if going_on.is_none() {
            legs = [Leg::Restart(nearest.clone())].into();
        }
        let start = going_on.unwrap_or(nearest.moment);
        for exit in path.iter().rev().filter(|exit| exit.revision >= start.revision) {
            let change = self.change(exit.revision);
            if exit.revision > start.revision {
                legs.push_back(Leg::Change(exit.revision, change.edits.clone()));
            }
            let near_end = exit.generation.saturating_sub(LAST_STRETCH);
            if *exit == target && going_on.is_none() && near_end > start.generation.max(change.made_to.generation) {
                legs.extend([Leg::RunTo(near_end), Leg::LeaveCheckpoint]);
            }
            legs.push_back(Leg::RunTo(exit.generation));
        }
        legs
    }
}
