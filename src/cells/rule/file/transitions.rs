//! A `@TABLE` section: a list of transitions, of which the first that matches gives the next state.

use hashbrown::HashMap;

use super::sections::{Fault, Section, without_strays};
use super::tree::{Around, MIDDLE, TOO_LARGE, offset_of};
use crate::base::sort_by_key;
use crate::cells::geometry::Point;
use crate::cells::rule::State;

/// The most transitions, counting one for each choice of its bound variables.
const MAX_TRANSITIONS: usize = 1 << 21;

/// Each neighbourhood, with its places in the order of a transition: the middle, and then once round it.
const NEIGHBOURHOODS: [(&str, &[usize]); 4] = [
    ("vonNeumann", &[4, 1, 5, 7, 3]),
    ("Moore", &[4, 1, 2, 5, 8, 7, 6, 3, 0]),
    ("hexagonal", &[4, 1, 5, 8, 7, 3, 0]),
    ("oneDimensional", &[4, 3, 5]),
];

/// An index into [`Transitions::sets`].
pub(super) type SetId = u32;

pub(super) struct Transition {
    /// The states that match, for each place.
    pub inputs: [SetId; 9],
    pub output: State,
}

/// The orders in which the neighbours of a transition may come.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum Orders {
    Any,
    /// In each, the input that each place takes.
    Listed(Vec<Vec<usize>>),
}

pub(super) struct Transitions {
    pub states: usize,
    pub places: &'static [usize],
    pub orders: Orders,
    /// Different sets of states, each in order. The first are the single states, and the next is all of them.
    pub sets: Vec<Vec<State>>,
    pub list: Vec<Transition>,
    /// The first line with more states than a transition has.
    pub first_cut: Option<Fault>,
}

impl Orders {
    fn named(name: &str, neighbours: usize) -> Option<Self> {
        let (turns, is_mirrored) = match (name.to_ascii_lowercase().as_str(), neighbours) {
            ("permute", _) | ("reflect", 2) => return Some(Self::Any),
            ("none", _) => (1, false),
            ("reflect_horizontal", 4 | 8) => (1, true),
            (name, 4..) => {
                let turns = name.strip_prefix("rotate")?;
                (turns.trim_end_matches("reflect").parse().ok()?, turns.ends_with("reflect"))
            }
            _ => return None,
        };
        let step = neighbours.checked_div(turns).filter(|_| neighbours.is_multiple_of(turns))?;
        // Going round by one less than all the neighbours is going backwards.
        let ways = if is_mirrored { &[1, neighbours - 1][..] } else { &[1] };
        let order = |way: usize, turn: usize| {
            [0].into_iter().chain((0..neighbours).map(|nth| 1 + (way * nth + turn * step) % neighbours)).collect()
        };
        Some(Self::Listed(ways.iter().flat_map(|&way| (0..turns).map(move |turn| order(way, turn))).collect()))
    }
}

/// What the lines before the first variable or transition say.
#[derive(Default)]
struct Header<'a> {
    states: Option<usize>,
    places: Option<&'static [usize]>,
    symmetries: Option<(u64, &'a str)>,
}

impl<'a> Header<'a> {
    fn read(&mut self, line: u64, key: &str, value: &'a str) -> Result<(), &'static str> {
        match key.to_ascii_lowercase().as_str() {
            "n_states" => {
                let states = without_strays(value).parse().ok().filter(|states| (2..=256).contains(states));
                self.states = Some(states.ok_or("n_states is from 2 to 256")?);
            }
            "neighborhood" | "neighbourhood" => {
                let known = NEIGHBOURHOODS.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(value));
                self.places =
                    Some(known.ok_or("the neighborhood is vonNeumann, Moore, hexagonal or oneDimensional")?.1);
            }
            "symmetries" => self.symmetries = Some((line, value)),
            _ => return Err("the settings are n_states, neighborhood and symmetries"),
        }
        Ok(())
    }

    fn empty_table(&self, line: u64) -> Result<Transitions, Fault> {
        let Self { states: Some(states), places: Some(places), symmetries: Some((line, name)) } = *self else {
            return Err(Fault::at(line, "n_states, neighborhood and symmetries must all come first"));
        };
        let orders = Orders::named(name, places.len() - 1).ok_or_else(|| {
            Fault::at(line, "this neighborhood has no such symmetries; try none, rotate4reflect or permute")
        })?;
        let all = (0..states).map(|state| state as State);
        let sets = all.clone().map(|state| vec![state]).chain([all.collect()]).collect();
        Ok(Transitions { states, places, orders, sets, list: Vec::new(), first_cut: None })
    }
}

struct Reader<'a> {
    table: Transitions,
    ids: HashMap<Vec<State>, SetId>,
    variables: HashMap<&'a str, Vec<State>>,
}

impl<'a> Reader<'a> {
    /// The states that a word stands for, in the order that they were given.
    fn states_of(&self, word: &str) -> Result<Vec<State>, String> {
        match (self.variables.get(word), word.parse::<usize>()) {
            (Some(states), _) => Ok(states.clone()),
            (_, Ok(state)) if state < self.table.states => Ok(vec![state as State]),
            (_, Ok(state)) => Err(format!("there is no state {state}; the last is {}", self.table.states - 1)),
            _ => Err(format!("\"{word:.40}\" is not a state, or a variable from an earlier line")),
        }
    }

    /// The states and variables in `text`. Punctuation after one is dropped, unless it is part of a variable's name.
    fn words_of(&self, text: &'a str, separators: &str) -> Vec<&'a str> {
        let tidy = |word| match without_strays(word) {
            bare if bare.is_empty() || self.variables.contains_key(word) => word,
            bare => bare,
        };
        let is_stray = |word: &str| word.chars().all(|it| "];.)".contains(it)) && !self.variables.contains_key(word);
        words_of(text, separators).filter(|word| !is_stray(word)).map(tidy).collect()
    }

    fn id_of(&mut self, mut states: Vec<State>) -> SetId {
        states.sort_unstable();
        *self.ids.entry(states).or_insert_with_key(|states| {
            self.table.sets.push(states.clone());
            self.table.sets.len() as SetId - 1
        })
    }

    fn variable(&mut self, text: &'a str) -> Result<(), String> {
        let (name, mut states) = (words_of(text, "={},").next().unwrap_or_default(), Vec::new());
        for word in self.words_of(text.split_once(name).unwrap_or_default().1, "={},") {
            let known: [bool; 256] = std::array::from_fn(|state| states.contains(&(state as State)));
            states.extend(self.states_of(word)?.into_iter().filter(|&state| !known[usize::from(state)]));
        }
        if states.is_empty() {
            return Err("write a variable as in var a={0,1,2}".into());
        }
        self.variables.insert(name, states);
        Ok(())
    }

    fn transition(&mut self, line: u64, text: &'a str) -> Result<(), String> {
        let (inputs, mut words) = (self.table.places.len(), self.words_of(text, ","));
        if words.is_empty() {
            return Ok(());
        }
        if self.table.states <= 10 && words[0].len() > inputs && words[0].bytes().all(|it| it.is_ascii_digit()) {
            words = words[0].split_inclusive(|_| true).collect();
        }
        let form = || format!("a transition has {inputs} inputs in this neighborhood, and then the next state");
        let (words, rest) = words.split_at_checked(inputs + 1).ok_or_else(form)?;
        // A comment without its # may follow, and its first word may happen to be a number or a variable.
        let extra = rest.iter().take_while(|word| self.states_of(word).is_ok()).count();
        if extra > 1 || extra == 1 && rest.len() == 1 {
            let problem =
                || format!("{}; this has {} in all, so change it or the neighborhood", form(), inputs + 1 + extra);
            self.table.first_cut.get_or_insert_with(|| Fault::at(line, problem()));
        }
        let choices = words.iter().map(|word| self.states_of(word)).collect::<Result<Vec<_>, _>>()?;
        // A variable that comes twice is bound: it stands for the same state each time.
        let is_bound = |at: &usize| choices[*at].len() > 1 && words.iter().filter(|&&it| it == words[*at]).count() > 1;
        if choices[inputs].len() > 1 && !is_bound(&inputs) {
            return Err("the next state must be a state, or a variable that is also among the inputs".into());
        }
        // Under symmetries two choices can match at once. The variable that is first by name changes fastest, as in Golly.
        let mut bound: Vec<usize> = (0..=inputs).filter(is_bound).collect();
        sort_by_key(&mut bound, |&at| words[at]);
        let groups: Vec<&[usize]> = bound.chunk_by(|&a, &b| words[a] == words[b]).collect();
        let count = groups.iter().map(|group| choices[group[0]].len()).fold(1, usize::saturating_mul);
        if count > MAX_TRANSITIONS - self.table.list.len() {
            return Err(TOO_LARGE.into());
        }
        let mut ids = [0; 10];
        ids.iter_mut().zip(&choices).for_each(|(id, states)| *id = self.id_of(states.clone()));
        for mut number in 0..count {
            for group in &groups {
                let states = &choices[group[0]];
                group.iter().for_each(|&at| ids[at] = states[number % states.len()].into());
                number /= states.len();
            }
            self.table
                .list
                .push(Transition { inputs: std::array::from_fn(|at| ids[at]), output: ids[inputs] as State });
        }
        Ok(())
    }
}

/// A transition can have a colon too, in a comment.
fn is_setting(text: &str) -> bool {
    text.split_once(':').is_some_and(|(key, _)| key.trim().chars().all(|it| it.is_alphabetic() || it == '_'))
}

fn words_of<'a>(text: &'a str, separators: &str) -> impl Iterator<Item = &'a str> {
    text.split(|symbol: char| symbol.is_whitespace() || separators.contains(symbol)).filter(|word| !word.is_empty())
}

impl Transitions {
    pub fn read(section: &Section) -> Result<Self, Fault> {
        let (mut statements, mut header) = (section.statements().peekable(), Header::default());
        while let Some((line, text)) = statements.next_if(|(_, text)| is_setting(text)) {
            let (key, value) = text.split_once(':').unwrap_or_default();
            header.read(line, key.trim(), value.trim()).map_err(|problem| Fault::at(line, problem))?;
        }
        let table = header.empty_table(statements.peek().map_or(section.line, |&(line, _)| line))?;
        let mut reader =
            Reader { ids: table.sets.iter().cloned().zip(0..).collect(), table, variables: HashMap::new() };
        for (line, text) in statements {
            let outcome = match text.split_once(char::is_whitespace) {
                Some((word, rest)) if word.eq_ignore_ascii_case("var") => reader.variable(rest),
                _ if is_setting(text) => Err("settings must come before all variables and transitions".into()),
                _ => reader.transition(line, text),
            };
            outcome.map_err(|problem| Fault::at(line, problem))?;
        }
        Ok(reader.table)
    }

    /// The set of all states.
    pub fn any(&self) -> SetId {
        self.states as SetId
    }

    pub fn is_hexagonal(&self) -> bool {
        self.places.len() == 7
    }

    /// A cell that no transition matches stays as it is.
    pub fn next(&self, cells: &Around) -> State {
        let accepts = |set: SetId, nth: usize| self.sets[set as usize].contains(&cells[self.places[nth]]);
        let matches = |Transition { inputs, .. }: &&Transition| match &self.orders {
            _ if !accepts(inputs[0], 0) => false,
            Orders::Any => can_be_dealt(&inputs[1..self.places.len()], &accepts),
            Orders::Listed(orders) => {
                orders.iter().any(|order| (0..).zip(order).all(|(nth, &at)| accepts(inputs[at], nth)))
            }
        };
        self.list.iter().find(matches).map_or(cells[MIDDLE], |transition| transition.output)
    }

    pub fn respects(&self, turn: impl Fn(Point) -> Point) -> bool {
        let image = |&place: &usize| self.places.iter().position(|&other| offset_of(other) == turn(offset_of(place)));
        let order: Option<Vec<usize>> = self.places.iter().map(image).collect();
        order.is_some_and(|order| match &self.orders {
            Orders::Any => true,
            Orders::Listed(orders) => orders.contains(&order),
        })
    }
}

/// Whether each neighbour, from the first, can be given its own one of `sets` that accepts it.
fn can_be_dealt(sets: &[SetId], accepts: &impl Fn(SetId, usize) -> bool) -> bool {
    let rest_without = |at: usize| [&sets[..at], &sets[at + 1..]].concat();
    let mut choices = (0..sets.len()).filter(|&at| !sets[..at].contains(&sets[at]));
    sets.is_empty() || choices.any(|at| accepts(sets[at], sets.len()) && can_be_dealt(&rest_without(at), accepts))
}
