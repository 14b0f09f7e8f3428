//! What the window does to a simulation, apart from any window, thread or clock.

mod pace;

use std::ops::ControlFlow;

pub(crate) use pace::Pace;

use crate::analysis::Verdict;
use crate::engine::{Edit, EngineError, EngineKind, Runner};
use crate::geometry::{Point, Rect};
use crate::gpu::Frame;
use crate::pattern::{Blend, Extent, Pattern, Viewport, World};

/// A stroke this many cells long could only be a slip, made from too far away to see a cell.
const LONGEST_STROKE: u64 = 1 << 20;

/// The fate of a larger population is not looked for.
const LARGEST_FORECAST: u128 = 1 << 16;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Command {
    Run,
    Stop,
    /// Stops running, and steps this many generations.
    Step(u64),
    SetPace(Pace),
    Look(Viewport),
    /// The answer to the latest request for a forecast.
    Foresee(Forecast),
    /// Whether a run stops at the generation where its fate comes.
    StopAtFate(bool),
    /// Toggles a cell, and starts a stroke that does the same to others.
    Press(Point),
    DragTo(Point),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Status {
    pub generation: u64,
    pub extent: Extent,
    pub engine: EngineKind,
    pub kernel: String,
    /// Running, or part of the way through a step.
    pub is_busy: bool,
    /// The fate, once it has come.
    pub verdict: Option<Verdict>,
}

/// What is known of the fate of the cells as last edited.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Forecast {
    #[default]
    Wanted,
    Pending,
    /// It is worth asking again from this generation.
    Unknown(u64),
    Known(Box<Verdict>),
}

#[derive(Clone, Copy)]
struct Stroke {
    last: Point,
    blend: Blend,
}

pub(crate) struct Editor {
    runner: Runner,
    is_running: bool,
    pace: Pace,
    /// What is left of the present step.
    owed: u64,
    viewport: Option<Viewport>,
    stroke: Option<Stroke>,
    forecast: Forecast,
    stops_at_fate: bool,
}

impl Editor {
    pub fn new(runner: Runner) -> Self {
        Self {
            runner,
            is_running: false,
            pace: Pace::default(),
            owed: 0,
            viewport: None,
            stroke: None,
            forecast: Forecast::Wanted,
            stops_at_fate: false,
        }
    }

    pub fn generation(&self) -> u64 {
        self.runner.generation()
    }

    /// The pace, while running.
    pub fn running_at(&self) -> Option<Pace> {
        self.is_running.then_some(self.pace)
    }

    pub fn is_mid_step(&self) -> bool {
        self.owed > 0
    }

    pub async fn obey(&mut self, command: Command) -> Result<(), EngineError> {
        match command {
            Command::Run => self.is_running = true,
            Command::Stop => (self.is_running, self.owed) = (false, 0),
            Command::Step(generations) => {
                let earlier = if std::mem::take(&mut self.is_running) { 0 } else { self.owed };
                self.owed = earlier.saturating_add(generations);
            }
            Command::SetPace(pace) => {
                self.pace = pace;
                self.owed = self.owed.min(if self.is_running { pace.generations() } else { u64::MAX });
            }
            Command::Look(viewport) => self.viewport = Some(viewport),
            Command::Foresee(forecast) if self.forecast == Forecast::Pending => self.forecast = forecast,
            Command::Foresee(_) => {}
            Command::StopAtFate(stops) => self.stops_at_fate = stops,
            Command::Press(cell) => {
                let is_dead = self.runner.snapshot(cell.into()).await?.is_empty();
                self.stroke = Some(Stroke { last: cell, blend: if is_dead { Blend::Draw } else { Blend::Erase } });
                self.paint(cell).await?;
            }
            Command::DragTo(cell) => self.paint(cell).await?,
        }
        Ok(())
    }

    async fn paint(&mut self, to: Point) -> Result<(), EngineError> {
        let Some(Stroke { last, blend }) = self.stroke else { return Ok(()) };
        self.stroke = Some(Stroke { last: to, blend });
        let cells = line(last, to).within(self.runner.topology().area());
        self.forecast = Forecast::Wanted;
        self.runner.apply(&Edit::Blend(cells, blend)).await
    }

    /// The world to make a forecast from, if one is due and the field is small enough to run twice.
    pub async fn take_forecast_request(&mut self) -> Result<Option<World>, EngineError> {
        match self.forecast {
            Forecast::Wanted => {}
            Forecast::Unknown(until) if until <= self.generation() => {}
            _ => return Ok(None),
        }
        if self.runner.extent().await?.population.total > LARGEST_FORECAST {
            self.forecast = Forecast::Unknown(self.generation().saturating_add(1));
            return Ok(None);
        }
        self.forecast = Forecast::Pending;
        self.runner.world().await.map(Some)
    }

    /// Begins the next step of a run. One that is to stop at its fate waits to be told when that is.
    pub fn begin_step(&mut self) {
        let Some(pace) = self.running_at() else { return };
        self.owed = match &self.forecast {
            Forecast::Wanted | Forecast::Pending if self.stops_at_fate => 0,
            Forecast::Known(verdict) if self.stops_at_fate && verdict.generation > self.generation() => {
                let left = verdict.generation - self.generation();
                self.is_running = left > pace.generations();
                left.min(pace.generations())
            }
            _ => pace.generations(),
        };
    }

    /// Works on the present step while `keep_going`, which is told the generations done so far. An error stops the run.
    pub async fn work(&mut self, mut keep_going: impl FnMut(u64) -> bool) -> Result<(), EngineError> {
        let first = self.generation();
        let mut watch =
            |now: u64| if keep_going(now - first) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
        let outcome = self.runner.advance(self.owed, &mut watch).await;
        self.owed -= self.generation() - first;
        outcome.inspect_err(|_| (self.is_running, self.owed) = (false, 0))
    }

    pub async fn status(&mut self) -> Result<Status, EngineError> {
        let (generation, engine, kernel) = (self.generation(), self.runner.kind(), self.runner.kernel());
        let verdict = match &self.forecast {
            Forecast::Known(verdict) if verdict.generation <= generation => Some(Verdict::clone(verdict)),
            _ => None,
        };
        let is_busy = self.is_running || self.owed > 0;
        Ok(Status { generation, extent: self.runner.extent().await?, engine, kernel, is_busy, verdict })
    }

    pub async fn frame(&mut self) -> Result<Option<Frame>, EngineError> {
        let Some(viewport) = self.viewport else { return Ok(None) };
        self.runner.sample(viewport).await.map(Some)
    }
}

/// The cells from one to another, each touching the next.
fn line(from: Point, to: Point) -> Pattern {
    let Rect { width, height, .. } = Rect::spanning(from, to);
    let steps = i128::from(width.max(height) - 1);
    if steps == 0 || steps > LONGEST_STROKE.into() {
        return [to].into_iter().collect();
    }
    let along =
        |from: i64, to: i64, step: i128| from + (2 * i128::from(to - from) * step + steps).div_euclid(2 * steps) as i64;
    (0..=steps).map(|step| Point::new(along(from.x, to.x, step), along(from.y, to.y, step))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::Options;
    use crate::geometry::{Size, Topology};
    use crate::platform::block_on;

    fn editor_after(commands: &[Command]) -> Editor {
        let world = World::default().with_topology(Topology::dead_border(Size::square(20)).unwrap());
        let mut editor = Editor::new(block_on(Runner::new(&world, &Options::default())).unwrap());
        commands.iter().for_each(|command| block_on(editor.obey(command.clone())).unwrap());
        editor
    }

    fn cells_after(commands: &[Command]) -> Vec<Point> {
        block_on(editor_after(commands).runner.world()).unwrap().pattern.cells().map(|cell| cell.at).collect()
    }

    #[test]
    fn a_click_toggles_and_a_drag_does_to_every_cell_what_it_did_to_the_first() {
        let (press, drag) = (|x| Command::Press(Point::new(x, 0)), |x| Command::DragTo(Point::new(x, 0)));
        let row = |columns: &[i64]| columns.iter().map(|&x| Point::new(x, 0)).collect::<Vec<_>>();
        assert_eq!(cells_after(&[press(1), press(2), press(1)]), row(&[2]));
        assert_eq!(cells_after(&[press(2), press(0), drag(4), drag(1)]), row(&[0, 1, 2, 3, 4]));
        assert_eq!(cells_after(&[press(0), drag(4), press(2), drag(7)]), row(&[0, 1]));
        assert_eq!(cells_after(&[press(7), drag(500)]), row(&[7, 8, 9]));
    }

    #[test]
    fn a_run_can_stop_at_its_fate_and_an_edit_forgets_it() {
        let three_in_a_diagonal = [Command::Press(Point::ORIGIN), Command::DragTo(Point::new(2, 2))];
        let mut editor = editor_after(
            &[&three_in_a_diagonal[..], &[Command::StopAtFate(true), Command::SetPace(Pace::from_power(8))]].concat(),
        );
        let world = block_on(editor.take_forecast_request()).unwrap().unwrap();
        let verdict = crate::identify(&world, &Options::default(), 100).unwrap();
        [Command::Run, Command::Foresee(Forecast::Known(verdict.into()))]
            .into_iter()
            .for_each(|it| block_on(editor.obey(it)).unwrap());
        assert_eq!(block_on(editor.status()).unwrap().verdict, None);
        editor.begin_step();
        block_on(editor.work(|_| true)).unwrap();
        let status = block_on(editor.status()).unwrap();
        assert_eq!((status.generation, status.is_busy, status.verdict.unwrap().fate), (2, false, crate::Fate::Dies));
        block_on(editor.obey(Command::Press(Point::ORIGIN))).unwrap();
        assert_eq!(block_on(editor.status()).unwrap().verdict, None);
    }

    #[test]
    fn a_line_has_no_gaps_in_any_direction() {
        for to in Rect::new(-9, -9, 19, 19).points() {
            let cells = line(Point::ORIGIN, to);
            assert_eq!(cells.population(), u128::from(to.x.unsigned_abs().max(to.y.unsigned_abs()) + 1));
            assert_eq!(cells.bounds(), Some(Rect::spanning(Point::ORIGIN, to)));
            let neighbours = |at: Point| cells.within(Rect::from(at).grown(1)).population() - 1;
            assert!(cells.cells().all(|cell| neighbours(cell.at) == 2 || [Point::ORIGIN, to].contains(&cell.at)));
        }
    }

    #[test]
    fn quick_steps_add_up_and_a_stop_drops_what_is_left() {
        let generation_after = |commands: &[Command]| {
            let mut editor = editor_after(commands);
            editor.begin_step();
            block_on(editor.work(|_| true)).unwrap();
            editor.generation()
        };
        assert_eq!(generation_after(&[Command::Step(1), Command::Step(1), Command::Step(8)]), 10);
        assert_eq!(generation_after(&[Command::Step(100), Command::Stop]), 0);
        assert_eq!(generation_after(&[Command::SetPace(Pace::from_power(5)), Command::Run]), 32);
        assert_eq!(generation_after(&[Command::SetPace(Pace::from_power(5)), Command::Run, Command::Step(1)]), 1);
    }
}
