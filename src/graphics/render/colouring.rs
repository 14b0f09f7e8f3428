//! What the colour of a cell tells, beyond its state.

/// What colours show. It parses from its name, such as `trails`.
///
/// All but [`Colouring::Plain`] go by the frames that came before, and not by the generations between those.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Colouring {
    /// Each state has its colour, and from afar brightness is density.
    Plain,
    /// Newborn cells are hot, and cool as they grow old.
    Age,
    /// What changes burns, and what has settled is calm.
    #[default]
    Activity,
    /// Cells leave a fading track where they have been.
    Trails,
}

impl Colouring {
    pub(crate) const ALL: [Self; 4] = [Self::Plain, Self::Age, Self::Activity, Self::Trails];

    /// How many of the frames before a picture can show in it.
    pub(crate) fn memory(self) -> u64 {
        match self {
            Self::Plain => 0,
            Self::Activity => 96,
            Self::Age | Self::Trails => 256,
        }
    }
}

impl std::str::FromStr for Colouring {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::ALL
            .into_iter()
            .find(|it| format!("{it:?}").to_lowercase() == name)
            .ok_or("use plain, age, activity or trails")
    }
}
