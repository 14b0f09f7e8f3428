//! The verdict on a pattern, in figures and in words.

use std::fmt;

use super::activity::{Activity, Ratio, population_range};
use super::analyser::Analyser;
use super::census::Namer;
use super::cycle::Motion;
use super::cycle::common_period;
use super::ending::{Ending, Finder};
use super::limits::Limits;
use super::marks::on_live_cells;
use super::names::catagolue_page;
use super::rule_range::rule_range;
use crate::base::{counted, grouped};
use crate::cells::{Pattern, Point, Population, Rule, Symmetry, World};
use crate::documents::format::Document;
use crate::engines::{EngineError, Options};
use crate::evolution::simulation::{Scene, Simulation};

/// How a colony ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Fate {
    /// No cell is left.
    Dies,
    /// Nothing changes.
    Still,
    /// It repeats in place.
    Oscillator,
    /// It repeats, moved.
    Spaceship,
    /// It leaves periodic debris, and ships that will never meet anything.
    Settles,
    /// It was seen to gain cells in every period, at a steady rate, up to the limit.
    Grows,
    /// None of these was found within the limit.
    Undecided,
}

/// A fate and its figures. Its `Display` is one sentence.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// How it ends.
    pub fate: Fate,
    /// The first generation at which that holds, or the last that was tried.
    pub generation: u64,
    /// The population then.
    pub population: u128,
    /// The least period; for debris and ships, that of them all.
    pub period: Option<u64>,
    /// How far a spaceship moves to the right in a period.
    pub dx: Option<i64>,
    /// How far a spaceship moves down in a period.
    pub dy: Option<i64>,
    /// A spaceship's speed: `c/4`, `2c/5`, `(2,1)c/6`.
    pub speed: Option<String>,
    /// Catagolue's name for a still life, oscillator or spaceship.
    pub apgcode: Option<String>,
    /// The symmetry of the cells at `generation`: `C1`, `C2`, `C4`, `D2`, `D4` or `D8`.
    pub symmetry: Option<&'static str>,
    /// The lowest and the highest population in a period.
    pub population_range: Option<[u128; 2]>,
    /// How many ships leave what settles.
    pub ships: Option<usize>,
    /// How many cells are gained in the period of growth that starts at `generation`.
    pub gain: Option<u128>,
    /// The least and the most that a period of growth gains. They differ if the population of its output varies.
    pub gain_range: Option<[u128; 2]>,
    /// Under Immigration, the state, 1 or 2, of the only colour left.
    pub winner: Option<u8>,
    /// How many cells of an oscillator or a spaceship change state in a generation, on average.
    pub heat: Option<Ratio>,
    /// The share of an oscillator's cells that change, among all that are ever alive.
    pub volatility: Option<Ratio>,
    /// The *mod* of an oscillator or a spaceship: the generations until it has its shape again, perhaps turned or flipped.
    #[serde(rename = "mod")]
    pub modulus: Option<u64>,
    /// The isotropic rule with the fewest transitions in which a still life, oscillator or spaceship lives the same.
    pub min_rule: Option<String>,
    /// The one with the most.
    pub max_rule: Option<String>,
    /// The address of the object's page on Catagolue.
    pub catagolue: Option<String>,
}

/// Runs `world` for up to `generations`, to find how it ends.
///
/// ```
/// use gpulife::{Fate, LibraryPattern, Options};
///
/// let diehard = LibraryPattern::find("diehard").unwrap().document().world;
/// let verdict = gpulife::identify(&diehard, &Options::default(), 1000)?;
/// assert_eq!((verdict.fate, verdict.generation), (Fate::Dies, 130));
/// # Ok::<(), gpulife::EngineError>(())
/// ```
pub fn identify(world: &World, options: &Options, generations: u64) -> Result<Verdict, EngineError> {
    Simulation::new(world, options)?.identify(generations)
}

impl Simulation {
    /// Runs on for up to `generations`, to find how the cells end. A pattern on the plane is given up sooner if it
    /// passes four million cells and four times its present population.
    ///
    /// It leaves the simulation at the verdict's generation, or at the limit if the pattern grows. After an error, the
    /// simulation has some generation on the way.
    pub fn identify(&mut self, generations: u64) -> Result<Verdict, EngineError> {
        let limits = Limits::for_world(self.population()?, generations);
        self.identify_within(limits)
    }

    /// Steps `generations`, or to the first generation at which the cells have ended if that comes sooner. Unlike
    /// [`Simulation::identify`], it goes on however large the pattern becomes.
    pub fn advance_until_settled(&mut self, generations: u64) -> Result<Verdict, EngineError> {
        self.identify_within(Limits::generations(generations))
    }

    pub(crate) fn identify_within(&mut self, limits: Limits) -> Result<Verdict, EngineError> {
        on_live_cells(self, |simulation| Analyser::borrow(simulation, |analyser| judge(analyser, limits)))
    }
}

fn judge(analyser: &mut Analyser, limits: Limits) -> Result<Verdict, EngineError> {
    analyser.reserve_for_analysis()?;
    // An ending is traced back from the start. A soup can be made again if it comes to that, so it is not fetched now.
    let start = match analyser.simulation.take_soup_scene() {
        Some(scene) => scene,
        None => Scene::new(Document::new(analyser.world()?), None),
    };
    let (rule, mut finder) = (analyser.simulation.rule(), Finder::default());
    let ending = finder.run(analyser, limits)?;
    if let Ending::Unknown = ending {
        let generation = analyser.simulation.generation();
        return Ok(Verdict::new(Fate::Undecided, generation, analyser.extent()?.population, rule));
    }
    let at_the_limit = matches!(ending, Ending::Growing(_)).then(|| analyser.world()).transpose()?;
    let world = finder.beginning(analyser, &ending, &start.world())?;
    let mut verdict = Verdict::new(Fate::Dies, world.generation, world.pattern.extent().population, world.rule);
    verdict.symmetry = symmetry_of(&world.plain().pattern);
    match ending {
        Ending::Growing(growth) => {
            let trend = growth.in_periods_of_its_engines(analyser)?.trend;
            let gain = |from: u64| trend.gain(from, 1).try_into().unwrap_or(0);
            let gains = (0..trend.phases()).map(gain);
            verdict.gain_range = gains.clone().min().zip(gains.max()).map(Into::into);
            (verdict.fate, verdict.period) = (Fate::Grows, Some(trend.period));
            verdict.gain = Some(gain(world.generation));
        }
        Ending::Periodic { core, fleets } if !world.pattern.is_empty() => {
            let period = fleets.iter().map(|fleet| fleet.motion.period).fold(core.motion.period, common_period);
            let range = population_range(analyser, &world, period)?;
            if range == Some([0, 0]) {
                // Only fixtures are left.
                return analyser.resume(&world).map(|()| verdict);
            }
            (verdict.period, verdict.population_range) = (Some(period), range);
            verdict.fate = match core.motion.shift {
                _ if !fleets.is_empty() => Fate::Settles,
                Point::ORIGIN if period == 1 => Fate::Still,
                Point::ORIGIN => Fate::Oscillator,
                Point { x, y } => {
                    (verdict.dx, verdict.dy, verdict.speed) = (Some(x), Some(y), Some(speed(core.motion)));
                    Fate::Spaceship
                }
            };
            if let (Fate::Oscillator | Fate::Spaceship, Some([_, highest])) = (verdict.fate, range)
                && let Some(Activity { heat, volatility, modulus }) = Activity::of(analyser, &world, period, highest)?
            {
                (verdict.heat, verdict.modulus) = (Some(heat), Some(modulus));
                verdict.volatility = (verdict.fate == Fate::Oscillator).then_some(volatility);
            }
            let mut namer = Namer::default();
            for fleet in &fleets {
                namer.each_object(analyser, fleet, &mut |_, _| *verdict.ships.get_or_insert(0) += 1)?;
            }
            if fleets.is_empty() && rule.annotation().is_none() {
                verdict.apgcode = core.apgcode(analyser)?;
                verdict.catagolue = verdict.apgcode.as_ref().and_then(|code| catagolue_page(code, rule));
                if let Some([_, highest]) = range
                    && let Some(rules) = rule_range(analyser, &world, period, highest)?
                {
                    [verdict.min_rule, verdict.max_rule] = rules.map(|rule| Some(rule.to_string()));
                }
            }
        }
        _ => {}
    }
    analyser.resume(&at_the_limit.unwrap_or(world))?;
    Ok(verdict)
}

fn symmetry_of(pattern: &Pattern) -> Option<&'static str> {
    let corner = pattern.bounds()?.corner();
    let has = |symmetry: Symmetry| pattern.transformed(symmetry).placed_at(corner) == *pattern;
    Some(match Symmetry::ALL.into_iter().filter(|&symmetry| has(symmetry)).count() {
        1 => "C1",
        2 if has(Symmetry::HalfTurn) => "C2",
        2 => "D2",
        4 if has(Symmetry::Clockwise) => "C4",
        4 => "D4",
        _ => "D8",
    })
}

pub(super) fn speed(motion: Motion) -> String {
    let Motion { period, shift } = motion.velocity();
    let (x, y) = (shift.x.unsigned_abs(), shift.y.unsigned_abs());
    let (most, least) = (x.max(y), x.min(y));
    let distance = match most {
        _ if least != 0 && least != most => format!("({most},{least})"),
        1 => String::new(),
        _ => most.to_string(),
    };
    if period == 1 { format!("{distance}c") } else { format!("{distance}c/{period}") }
}

impl Verdict {
    /// The figures that apply and that its sentence leaves out, each with its name.
    pub fn details(&self) -> Vec<(&'static str, String)> {
        let range = self.population_range.filter(|[lowest, highest]| lowest < highest);
        let details = [
            ("population", range.map(|[lowest, highest]| format!("{} to {}", grouped(lowest), grouped(highest)))),
            ("symmetry", self.symmetry.map(String::from)),
            ("apgcode", self.apgcode.clone()),
            ("heat", self.heat.map(|heat| heat.to_string())),
            ("volatility", self.volatility.map(|share| share.to_string())),
            ("mod", self.modulus.map(grouped)),
            ("min rule", self.min_rule.clone()),
            ("max rule", self.max_rule.clone()),
            ("Catagolue", self.catagolue.clone()),
        ];
        details.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
    }

    fn new(fate: Fate, generation: u64, population: Population, rule: Rule) -> Self {
        let winner = match population.by_colour(rule).filter(|_| population.total > 0) {
            Some([_, 0]) => Some(1),
            Some([0, _]) => Some(2),
            _ => None,
        };
        Self {
            fate,
            generation,
            population: population.living(rule),
            period: None,
            dx: None,
            dy: None,
            speed: None,
            apgcode: None,
            symmetry: None,
            population_range: None,
            ships: None,
            gain: None,
            gain_range: None,
            winner,
            heat: None,
            volatility: None,
            modulus: None,
            min_rule: None,
            max_rule: None,
            catagolue: None,
        }
    }

    /// Its sentence, with these words for its generation.
    pub(crate) fn dated(&self, generation: &str) -> impl fmt::Display {
        fmt::from_fn(move |f| self.write_sentence(f, generation))
    }

    fn write_sentence(&self, f: &mut fmt::Formatter<'_>, generation: &str) -> fmt::Result {
        let cells = counted(self.population, "cell");
        let period = grouped(self.period.unwrap_or(1));
        match self.fate {
            Fate::Dies => write!(f, "Dies at generation {generation}."),
            Fate::Still => write!(f, "Stands still from generation {generation}, with {cells}."),
            Fate::Oscillator => {
                write!(f, "Oscillates with period {period} from generation {generation}, with {cells}.")
            }
            Fate::Spaceship => {
                let (dx, dy, speed) = (self.dx.unwrap_or(0), self.dy.unwrap_or(0), self.speed.as_deref().unwrap_or(""));
                let slope = match () {
                    _ if dx == 0 || dy == 0 => "orthogonal",
                    _ if dx.abs() == dy.abs() => "diagonal",
                    _ => "oblique",
                };
                write!(
                    f,
                    "Flies at {speed} {slope} from generation {generation}: ({dx}, {dy}) every {period} generations."
                )
            }
            Fate::Settles => {
                let ships = counted(self.ships.unwrap_or(0) as u128, "ship");
                write!(
                    f,
                    "Settles at generation {generation}, with {cells}, counting {ships} that will never meet anything."
                )
            }
            Fate::Grows => {
                let gain = match self.gain_range {
                    Some([least, most]) if least < most => format!("{} to {} cells", grouped(least), grouped(most)),
                    _ => counted(self.gain.unwrap_or(0), "cell"),
                };
                write!(
                    f,
                    "Grows by {gain} every {period} generations from generation {generation} (observed, not proved)."
                )
            }
            Fate::Undecided => write!(f, "Undecided at generation {generation}, with {cells}."),
        }?;
        self.winner
            .map_or(Ok(()), |winner| write!(f, " The {} colour has won.", if winner == 1 { "first" } else { "second" }))
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.dated(&grouped(self.generation)).fmt(f)
    }
}
