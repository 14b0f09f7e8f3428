//! The colours of the field.

use std::sync::LazyLock;

use crate::cells::rule::appearance::Rgb;
use crate::cells::{Annotation, Rule, State};

/// Red, green and blue, as a screen shows them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Colour(pub [u8; 3]);

impl Colour {
    pub const fn hex(digits: u32) -> Self {
        let [_, red, green, blue] = digits.to_be_bytes();
        Self([red, green, blue])
    }

    pub fn mixed(self, other: Self, share: f32) -> Self {
        let mix = |own: u8, other: u8| (f32::from(own) * (1.0 - share) + f32::from(other) * share).round() as u8;
        Self(std::array::from_fn(|channel| mix(self.0[channel], other.0[channel])))
    }

    /// As the Web Content Accessibility Guidelines define it: from 1, for equal lightness, to 21.
    pub fn contrast(self, other: Self) -> f32 {
        let linear = |byte: u8| match f32::from(byte) / 255.0 {
            dark @ ..=0.04045 => dark / 12.92,
            bright => ((bright + 0.055) / 1.055).powf(2.4),
        };
        let [own, other] = [self, other].map(|Self(channels)| {
            let [red, green, blue] = channels.map(linear);
            0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05
        });
        own.max(other) / own.min(other)
    }

    /// Black or white, whichever stands out more against this.
    fn opposite(self) -> Self {
        let [black, white] = [0, 0xffffff].map(Self::hex);
        if self.contrast(white) > self.contrast(black) { white } else { black }
    }
}

/// The contrast that a pixel with a live cell has against the background. It is the guidelines' 4.5, with room for a
/// screen's rounding.
const MIN_CONTRAST: f32 = 4.6;

/// The colours of samples of many cells. Each pair runs from a lone cell to a full square.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct FarColours {
    dead: Colour,
    pub alive: [Colour; 2],
    /// Of all states above 1.
    pub others: [Colour; 2],
    /// Marks show only where no cell is in state 1.
    pub others_are_marks: bool,
}

impl FarColours {
    /// `field.wgsl`'s colour, in few enough shades for a GIF.
    pub fn of(&self, sample: u32) -> Colour {
        let [first, others] = [sample & 0xffff, sample >> 16].map(|share| share as f32 / 4096.0);
        if sample == 0 {
            return self.dead;
        }
        let others = if self.others_are_marks && first > 0.0 { 0.0 } else { others };
        let hue = |end: usize| self.alive[end].mixed(self.others[end], (others / (first + others) * 4.0).round() / 4.0);
        let tone = 1.0 - (1.0 - (first + others).min(1.0)).powi(3);
        hue(0).mixed(hue(1), (tone * 48.0).round() / 48.0)
    }
}

/// A set of colours for the cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum Theme {
    /// Green on black.
    #[default]
    Dark,
    /// Ink on white.
    Light,
    /// Blue and orange, safe for every kind of colour blindness.
    ColourBlind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Palette {
    /// Beyond the edges of a bounded grid.
    pub outside: Colour,
    pub dead: Colour,
    pub line: Colour,
    pub alive: Colour,
    /// State 2. Later states fade from this to `faded`.
    pub second: Colour,
    pub faded: Colour,
    /// Newborn, when activity is shown.
    pub hot: Colour,
    /// The colour of each state, if the rule has its own. `second` then stands for all states above 1, from afar.
    pub(super) of_rule: &'static [Rgb],
    theme: Theme,
}

impl Theme {
    pub(crate) fn palette(self) -> Palette {
        match self {
            Self::Dark => Palette::DARK,
            Self::Light => Palette::of(self, [0xdde2e9, 0xffffff, 0xe4e8ee, 0x17324d, 0xc44a05, 0xf7d3b0, 0xd9235b]),
            // The cells' colours are from Okabe and Ito's set, and also differ in lightness.
            Self::ColourBlind => {
                Palette::of(self, [0x222222, 0x080808, 0x262626, 0x8fd3fa, 0xd55e00, 0x4a3000, 0xf0e442])
            }
        }
    }

    /// The colours of the states of a History, Super or Investigator rule. The dark theme has the customary ones.
    fn colours_under(self, annotation: Annotation) -> &'static [Rgb] {
        static ALL: LazyLock<[[Vec<Rgb>; 3]; 2]> = LazyLock::new(|| {
            // The envelope, a marked live cell, a marked dead one, one that has lived from the start, and a boundary.
            let light = (Theme::Light, [0xbfd9f5, 0x9c27b0, 0xf5a3a3, 0x9a6a00, 0x8c8c8c]);
            let colour_blind = (Theme::ColourBlind, [0x123a66, 0xffffff, 0xd55e00, 0xf0e442, 0x6e6e6e]);
            [light, colour_blind].map(|(theme, marks)| Annotation::ALL.map(|it| theme.recoloured(it, marks)))
        });
        match self {
            Self::Dark => &annotation.appearance().colours,
            Self::Light => &ALL[0][annotation as usize],
            Self::ColourBlind => &ALL[1][annotation as usize],
        }
    }

    /// States that the theme has no colour for keep their hues, in a shade that suits its background.
    fn recoloured(self, annotation: Annotation, marks: [u32; 5]) -> Vec<Rgb> {
        let (palette, customary) = (self.palette(), &annotation.appearance().colours);
        let is_fixture = annotation == Annotation::Investigator;
        let colour_of = |(state, &own): (State, &Rgb)| match (state, Colour(own)) {
            (0, _) => palette.dead,
            (1, _) => palette.alive,
            (2..=6, _) if !is_fixture => Colour::hex(marks[usize::from(state) - 2]),
            (_, own) if self != Self::Light => own,
            // Super's hidden label is meant not to be seen.
            (_, own) if own.contrast(Palette::DARK.dead) < 1.1 => palette.dead,
            (_, own) if own.contrast(palette.dead) < 3.0 => own.mixed(palette.alive, 0.45),
            (_, own) if !is_fixture && !annotation.is_alive(state) => own.mixed(palette.dead, 0.6),
            (_, own) => own,
        };
        (0..=State::MAX).zip(customary).map(|state| colour_of(state).0).collect()
    }
}

/// Grid lines fade in as cells grow from 5 pixels to 10.
pub(super) fn line_strength(scale: f64) -> f32 {
    (scale as f32 / 5.0 - 1.0).clamp(0.0, 1.0)
}

impl Palette {
    pub const DARK: Self =
        Self::of(Theme::Dark, [0x1c222c, 0x0b0e14, 0x1d2430, 0x7df0c8, 0xff9d4d, 0x5a2a6e, 0xffd166]);

    const fn of(theme: Theme, [outside, dead, line, alive, second, faded, hot]: [u32; 7]) -> Self {
        Self {
            outside: Colour::hex(outside),
            dead: Colour::hex(dead),
            line: Colour::hex(line),
            alive: Colour::hex(alive),
            second: Colour::hex(second),
            faded: Colour::hex(faded),
            hot: Colour::hex(hot),
            of_rule: &[],
            theme,
        }
    }

    /// The colours in a rule's file are chosen for its own background, so they replace the whole theme.
    pub fn under(self, rule: Rule) -> Self {
        let of_marks = rule.annotation().map(|annotation| self.theme.colours_under(annotation));
        let Some(of_rule) = of_marks.or(rule.appearance().map(|it| &it.colours[..])) else { return self };
        let (dead, alive) = (Colour(of_rule[0]), Colour(of_rule[1]));
        // Nearly all marks are the envelope.
        let (contrast, others) =
            (dead.opposite(), if rule.annotation().is_some() { &of_rule[2..3] } else { &of_rule[2..] });
        let second =
            (1u16..).zip(others).fold(alive, |mean, (nth, &next)| mean.mixed(Colour(next), f32::from(nth).recip()));
        let (line, outside) = (dead.mixed(contrast, 0.09), dead.mixed(contrast, 0.08));
        Self { outside, dead, line, alive, second, of_rule, ..self }
    }

    /// `field.wgsl`'s colour, in few enough shades for a GIF.
    pub fn of_state(&self, state: State, last_state: State) -> Colour {
        let age = f32::from(state.saturating_sub(2)) / f32::from(last_state.saturating_sub(2).max(1));
        match state {
            _ if let Some(&own) = self.of_rule.get(usize::from(state)) => Colour(own),
            0 => self.dead,
            1 => self.alive,
            _ => self.second.mixed(self.faded, (age * 200.0).round() / 200.0),
        }
    }

    /// Every tenth grid line.
    pub fn major_line(&self) -> Colour {
        self.line.mixed(self.dead.opposite(), 0.12)
    }

    /// The faintest shade of `hue` that has `contrast`, and a stronger one.
    fn shades(&self, hue: Colour, contrast: f32) -> [Colour; 2] {
        // From the background to the hue at 1, and on to black or white at 2.
        let shade = |strength: f32| match strength {
            ..=1.0 => self.dead.mixed(hue, strength),
            _ => hue.mixed(self.dead.opposite(), (strength - 1.0).min(1.0)),
        };
        let mut strengths = (8..64u8).map(|nth| f32::from(nth) / 32.0);
        let faintest = strengths.find(|&it| shade(it).contrast(self.dead) >= contrast).unwrap_or(2.0);
        [faintest, (faintest + 0.3).max(1.0)].map(shade)
    }

    /// The palette should already be the one [under](Self::under) `rule`.
    pub fn far(&self, rule: Rule) -> FarColours {
        let (dead, others_are_marks) = (self.dead, rule.annotation().is_some());
        let with_contrast = |contrast| {
            // A sample does not tell a marked live cell from an envelope, so both stand out, and live cells more.
            let alive = self.shades(self.alive, if others_are_marks { 2.0 * contrast } else { contrast });
            let others = if rule.last_state() == 1 { alive } else { self.shades(self.second, contrast) };
            FarColours { dead, alive, others, others_are_marks }
        };
        // A mixture of two hues can be darker than either.
        let mixes_well = |far: &FarColours| {
            let mixtures = [0.25, 0.5, 0.75].map(|share| far.alive[0].mixed(far.others[0], share));
            others_are_marks || mixtures.iter().all(|mixture| mixture.contrast(dead) >= MIN_CONTRAST)
        };
        let contrasts = [MIN_CONTRAST, 5.2, 6.0, 8.0, 12.0];
        contrasts.into_iter().map(with_contrast).find(mixes_well).unwrap_or_else(|| with_contrast(21.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn contrast_is_as_the_guidelines_publish_it() {
        let against_white = |digits| Colour::hex(digits).contrast(Colour::hex(0xffffff));
        assert_eq!([0, 0x767676, 0x0000ff].map(|it| (against_white(it) * 100.0).round()), [2100.0, 454.0, 859.0]);
    }

    #[test]
    fn a_theme_colours_the_marked_forms_of_a_rule_too() {
        for (theme, name) in [Theme::Light, Theme::ColourBlind]
            .into_iter()
            .flat_map(|theme| ["LifeHistory", "LifeSuper", "B3/S23Investigator"].map(|name| (theme, name)))
        {
            let (rule, plain): (Rule, _) = (name.parse().unwrap(), theme.palette());
            let of_state = |state| plain.under(rule).of_state(state, rule.last_state());
            assert_eq!([0, 1].map(of_state), [plain.dead, plain.alive], "{theme:?}, {name}");
            for state in (2..=rule.last_state()).filter(|&state| rule.state_name(state) != Some("hidden label")) {
                let least = if rule.is_alive(state) { 2.5 } else { 1.2 };
                assert!(of_state(state).contrast(plain.dead) > least, "{theme:?}, {name}, state {state}");
            }
        }
    }

    #[test]
    fn from_afar_any_live_cell_stands_out_and_density_still_shows() {
        for theme in [Theme::Dark, Theme::Light, Theme::ColourBlind] {
            for name in ["Life", "Immigration", "345/2/4", "LifeHistory", "WireWorld", "JvN29"] {
                let rule: Rule = name.parse().unwrap();
                let palette = theme.palette().under(rule);
                let (far, shares) = (palette.far(rule), [0, 1, 2, 3, 120, 700, 2048]);
                for (first, others) in shares.into_iter().flat_map(|first| shares.map(|others| (first, others))) {
                    let contrast = far.of(first | others << 16).contrast(palette.dead);
                    assert!(
                        first + others == 0 || contrast >= 4.5,
                        "{theme:?}, {name}, {first} and {others}: {contrast}"
                    );
                }
                // Ash is 3% alive, and a fresh soup half.
                assert!(far.of(2048).contrast(far.of(120)) > 1.3, "{theme:?}, {name}");
            }
        }
    }
}
