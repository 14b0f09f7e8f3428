//! Zip archives of patterns with their rules. They are read in memory, and nothing is unpacked.

use std::cell::RefCell;
use std::io::{self, Cursor, Read};
use std::path::Path;

use super::ReadError;
use super::text::{self, is_inflated_too_far};
use crate::base::platform::decoded;
use crate::base::sort_by_key;
use crate::base::words::printable;

pub(super) const SIGNATURE: &[u8] = b"PK\x03\x04";

/// The endings of the files to open, the likelier kind first. Text files in an archive are nearly always prose.
const ENDINGS: [&[&str]; 3] = [&["rle", "mc", "gz", "cells", "lif", "life", "mcl"], &["rule"], &["table", "tree"]];

pub(super) struct Archive {
    zip: RefCell<zip::ZipArchive<Cursor<Vec<u8>>>>,
    /// The paths of its files, the shallowest first.
    names: Vec<String>,
    /// The most bytes that reading may hold.
    memory: u64,
}

fn damaged(error: impl std::fmt::Display) -> io::Error {
    io::Error::other(format!("the zip archive cannot be read ({error}); fetch it again, or unpack it"))
}

fn listed(names: &[&String]) -> String {
    let more = if names.len() > 8 { ", ..." } else { "" };
    printable(&Vec::from_iter(names.iter().take(8).map(|name| name.as_str())).join(", ")) + more
}

fn whole(source: impl Read, memory: u64) -> Result<Vec<u8>, ReadError> {
    let mut bytes = Vec::new();
    let is_cut = source.take(memory).read_to_end(&mut bytes).map_err(text::damaged)? as u64 == memory;
    if is_cut { Err(ReadError::OutOfMemory { line: 1, limit: memory }) } else { Ok(bytes) }
}

impl Archive {
    pub fn new(source: impl Read, memory: u64) -> Result<Self, ReadError> {
        let zip = zip::ZipArchive::new(Cursor::new(whole(source, memory)?)).map_err(damaged)?;
        // macOS adds a hidden twin of each file.
        let is_wanted = |name: &String| !name.ends_with('/') && !name.split('/').any(|part| part.starts_with("._"));
        let mut names: Vec<String> = zip.file_names().flatten().map(String::from).filter(is_wanted).collect();
        sort_by_key(&mut names, |name| (name.matches('/').count(), name.to_lowercase()));
        Ok(Self { zip: zip.into(), names, memory })
    }

    /// The pattern that is called `wanted`, or else the one that has the archive's own `stem`, or else the first. A
    /// notice comes with it if there was a choice.
    pub fn choose(&self, wanted: Option<&Path>, stem: Option<&Path>) -> io::Result<(&str, Option<String>)> {
        let all = Vec::from_iter(&self.names);
        let missing = |what: String| io::Error::other(format!("the archive has no {what}; it holds {}", listed(&all)));
        if let Some(wanted) = wanted {
            let found = all.iter().find(|&&name| Path::new(name) == wanted);
            return Ok((found.ok_or_else(|| missing(wanted.display().to_string()))?, None));
        }
        let with_endings = |endings: &[&str]| {
            let has_ending =
                |name: &&String| name.rsplit_once('.').is_some_and(|(_, it)| endings.contains(&&*it.to_lowercase()));
            Some(Vec::from_iter(self.names.iter().filter(has_ending))).filter(|found| !found.is_empty())
        };
        let mut others = ENDINGS.into_iter().find_map(with_endings).ok_or_else(|| missing("pattern".into()))?;
        let own = others.iter().position(|name| Path::new(name).file_stem().map(Path::new) == stem);
        let chosen = others.remove(own.unwrap_or(0));
        let notice = (!others.is_empty()).then(|| {
            let (chosen, others) = (printable(chosen), listed(&others));
            format!("this is {chosen}; the archive also has {others}, and ARCHIVE.zip/NAME opens one")
        });
        Ok((chosen, notice))
    }

    /// Shows `read` the bytes of a file.
    pub fn read<T>(
        &self,
        name: &str,
        read: impl FnOnce(&mut dyn Read) -> Result<T, ReadError>,
    ) -> Result<T, ReadError> {
        let mut zip = self.zip.borrow_mut();
        let file = zip.by_name(name).map_err(damaged)?;
        let size = file.size();
        if is_inflated_too_far(size, file.compressed_size()) {
            return Err(damaged(format!("{} inflates more than any real pattern", printable(name))).into());
        }
        let mut file = file.take(size.saturating_add(1));
        let value = read(&mut file).map_err(|error| match error {
            ReadError::Syntax { line, problem } => {
                ReadError::Syntax { line, problem: format!("in {}, {problem}", printable(name)) }
            }
            other => other,
        })?;
        // The checksum is checked only on a read past the end, and a reader may have stopped before that.
        io::copy(&mut file, &mut io::sink()).map_err(text::damaged)?;
        match file.limit() {
            0 => Err(damaged(format!("{} is longer than the archive says", printable(name))).into()),
            _ => Ok(value),
        }
    }

    /// The text of the file called `file_name`, in whichever folder is nearest to the file `beside`.
    pub fn text_of(&self, file_name: &str, beside: &str) -> io::Result<Option<String>> {
        let is_called = |name: &&String| name.rsplit('/').next().is_some_and(|own| own.eq_ignore_ascii_case(file_name));
        let is_elsewhere = |name: &&String| Path::new(name).parent() != Path::new(beside).parent();
        let found = self.names.iter().filter(is_called).min_by_key(is_elsewhere);
        let bytes = found.map(|name| self.read(name, |file| whole(file, self.memory)).map_err(io::Error::other));
        bytes.map(|bytes| std::io::read_to_string(decoded(&bytes?[..]))).transpose()
    }
}
