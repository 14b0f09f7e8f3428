//! A switch for tests, which have only software adapters: it takes one for a discrete card, and makes it fail on cue.

use super::{Class, Gpu};

/// It is read from `GPULIFE_TEST_CARD`, as JSON: `{}`, or `{"lost_at": 30}`.
#[derive(Clone, Copy, Debug, Default, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct TestCard {
    /// In bytes.
    pub memory: Option<u64>,
    /// The device is lost at the submission with this number.
    pub lost_at: Option<u64>,
    /// The submission with this number is reported as done, and is not run.
    pub skipped_at: Option<u64>,
}

impl TestCard {
    pub(super) fn from_environment() -> Option<Self> {
        let text = std::env::var("GPULIFE_TEST_CARD").ok()?;
        serde_json::from_str(&text).inspect_err(|error| log::warn!("ignoring GPULIFE_TEST_CARD: {error}")).ok()
    }
}

impl Gpu {
    pub fn posing_as(self, card: TestCard) -> Self {
        Self { class: Class::Discrete, test_card: Some(card), ..self }
    }
}
