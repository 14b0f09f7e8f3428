//! What is in a checkpoint file: one line of JSON, and then the cells in pieces.
//!
//! ```text
//! piece   length: u64, CRC-32: u32, so many bytes of a packed pattern        little-endian
//! end     length 0
//! ```
//!
//! The CRC is of the generation and then the bytes, so that it guards both. A manifest has no pieces, and lists
//! files of the same layout that have them.

use std::collections::BTreeMap;
use std::io::{self, BufRead, Read, Write};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::CheckpointError;
use crate::cells::{Pattern, Rect, Soup};
use crate::evolution::simulation::Scene;

const FORMAT: &str = "gpulife checkpoint";
pub(super) const VERSION: u64 = 1;

/// Enough for a manifest of a hundred thousand ranks.
const LONGEST_HEADER: u64 = 16 << 20;

/// What a run started from. Nothing else decides its cells.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct RunIdentity {
    /// With its grid.
    pub rule: String,
    pub first_generation: u64,
    /// Of the cells, their place, any soup under them and any rule file.
    sha256: String,
}

impl RunIdentity {
    pub fn of(scene: &Scene) -> Self {
        let world = &scene.document.world;
        let place = |Rect { x, y, width, height }| format!("{x} {y} {width} {height}");
        let density = |soup: Soup| match soup.density().coarse_and_fine() {
            [coarse, 0] => coarse.to_string(),
            [coarse, fine] => format!("{coarse}+{fine}"),
        };
        let soup = scene.soup.map(|it| format!("{} {} {}", place(it.area()), density(it), it.seed()));
        let rest = [world.pattern.bounds().map(place), soup, world.rule.rule_file().map(String::from)];
        let hash = Sha256::new_with_prefix(world.pattern.sha256())
            .chain_update(rest.map(Option::unwrap_or_default).join("\n"));
        let sha256 = hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
        Self { rule: world.rule_for_files(), first_generation: world.generation, sha256 }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Header {
    format: String,
    version: u64,
    #[serde(rename = "job")]
    pub run: RunIdentity,
    pub generation: u64,
    pub notes: BTreeMap<String, u64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<Part>,
}

/// A file in the folder beside a manifest.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Part {
    pub file: String,
    pub area: Rect,
}

fn crc(generation: u64, bytes: &[u8]) -> [u8; 4] {
    let mut crc = flate2::Crc::new();
    crc.update(&generation.to_le_bytes());
    crc.update(bytes);
    crc.sum().to_le_bytes()
}

impl Header {
    pub fn new(run: &RunIdentity, generation: u64) -> Self {
        Self {
            format: FORMAT.into(),
            version: VERSION,
            run: run.clone(),
            generation,
            notes: BTreeMap::new(),
            parts: Vec::new(),
        }
    }

    pub fn read(source: &mut impl BufRead) -> Result<Self, CheckpointError> {
        let mut line = Vec::new();
        source.take(LONGEST_HEADER).read_until(b'\n', &mut line)?;
        let fields: serde_json::Value = serde_json::from_slice(&line).unwrap_or_default();
        let start = format!("{{\"format\":\"{FORMAT}\"");
        match fields["version"].as_u64() {
            // Cut within the header, perhaps to nothing.
            _ if fields.is_null() && line.iter().zip(start.as_bytes()).all(|(a, b)| a == b) => {
                Err(CheckpointError::Damaged)
            }
            _ if fields["format"] != FORMAT => Err(CheckpointError::NotACheckpoint),
            Some(later) if later > VERSION => Err(CheckpointError::LaterVersion(later)),
            _ => serde_json::from_value(fields).map_err(|_| CheckpointError::Damaged),
        }
    }

    /// Writes a whole file: this, and then `pieces`.
    pub fn write(
        &self,
        out: &mut impl Write,
        pieces: impl IntoIterator<Item = Result<Pattern, CheckpointError>>,
    ) -> Result<(), CheckpointError> {
        writeln!(out, "{}", serde_json::to_string(self).map_err(io::Error::from)?)?;
        for piece in pieces {
            let bytes = piece?.packed();
            out.write_all(&[&(bytes.len() as u64).to_le_bytes()[..], &crc(self.generation, &bytes)].concat())?;
            out.write_all(&bytes)?;
        }
        Ok(out.write_all(&0u64.to_le_bytes())?)
    }

    /// The next piece of the file that this has been read from.
    pub fn next_piece(&self, source: &mut impl Read) -> Result<Option<Pattern>, CheckpointError> {
        let mut take = |length: u64| {
            let mut bytes = Vec::new();
            let is_whole = source.take(length).read_to_end(&mut bytes)? as u64 == length;
            if is_whole { Ok(bytes) } else { Err(CheckpointError::Damaged) }
        };
        let length = u64::from_le_bytes(bytemuck::pod_read_unaligned(&take(8)?));
        if length == 0 {
            // Zeros anywhere else are a hole in the file.
            return if take(1).is_err() { Ok(None) } else { Err(CheckpointError::Damaged) };
        }
        let (expected, bytes) = (take(4)?, take(length)?);
        let is_intact = expected == crc(self.generation, &bytes);
        is_intact.then(|| Pattern::unpacked(&bytes)).flatten().map(Some).ok_or(CheckpointError::Damaged)
    }
}
