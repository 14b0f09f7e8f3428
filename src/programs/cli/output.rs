//! Printing and saving.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};

use super::failure::{UsageError, cannot_write};
use crate::base::{Logged, printable};
use crate::{Document, Format, WriteError};

/// `println!` that reports a closed pipe or a full disk instead of panicking.
macro_rules! say {
    ($($argument:tt)*) => {{
        use std::io::Write;
        writeln!(std::io::stdout(), $($argument)*)
    }};
}
pub(super) use say;

#[derive(Clone, Copy, clap::Args)]
pub(super) struct Style {
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

pub(super) fn json(value: &impl serde::Serialize) -> Result<()> {
    Ok(say!("{}", serde_json::to_string(value)?)?)
}

static GIVES_NOTICES: AtomicBool = AtomicBool::new(true);

/// For a rank that would only repeat those of the first.
pub(super) fn leave_notices_to_another() {
    GIVES_NOTICES.store(false, Ordering::Relaxed);
}

/// If standard error is closed, there is nowhere left to say so.
pub(super) fn notice(text: &str) {
    if GIVES_NOTICES.load(Ordering::Relaxed) {
        _ = writeln!(io::stderr(), "note: {}", printable(text));
    }
}

/// Prints the library's warnings as notices, and whatever else `RUST_LOG` asks for as it is.
pub(super) fn show_warnings() {
    let mut logger = env_logger::Builder::from_env(env_logger::Env::new().default_filter_or("off,gpulife=warn"));
    let logger = logger.format(|line, record| match (record.level(), record.target()) {
        (log::Level::Warn, target) if target.starts_with("gpulife") => {
            writeln!(line, "note: {}", printable(&record.args().to_string()))
        }
        (level, target) => writeln!(line, "[{level} {target}] {}", record.args()),
    });
    logger.init();
}

/// Where a pattern is to be written.
pub(super) struct Destination {
    /// `None` is standard output.
    pub path: Option<PathBuf>,
    pub format: Format,
}

impl Destination {
    /// With no `format`, the name of the file gives it.
    pub fn new(path: &Path, format: Option<Format>) -> Result<Self> {
        if path == "-" {
            return Ok(Self { path: None, format: format.unwrap_or(Format::Rle) });
        }
        let format = format.or(Format::for_path(path)).or(path.extension().is_none().then_some(Format::Rle));
        let format = format.ok_or_else(|| {
            UsageError(format!(
                "cannot tell the format of {}; end it in .rle, .mc, .cells, .lif, .npy, .pbm or .png, and .gz to compress",
                path.display()
            ))
        })?;
        Ok(Self { path: Some(path.into()), format })
    }

    pub fn write(&self, document: &Document) -> Result<()> {
        match &self.path {
            Some(path) => document.save(path, self.format).with_context(|| cannot_write(path))?,
            None => document.write(self.format, io::stdout().lock())?,
        }
        document.notice_of_loss(self.format).iter().for_each(|text| notice(text));
        Ok(())
    }

    /// The same, but a result that cannot be written is kept as macrocell, which holds any: beside the file if
    /// only the format was at fault, and otherwise in the folder for temporary files.
    pub fn write_or_rescue(&self, document: &Document) -> Result<()> {
        let Err(error) = self.write(document) else { return Ok(()) };
        let Some(path) = &self.path else { return Err(error) };
        let is_unsuitable = !matches!(error.downcast_ref(), Some(WriteError::Io(_)));
        let ending = |copy: u32| if copy == 1 { "mc".into() } else { format!("{copy}.mc") };
        let beside = (1..).map(|copy| path.with_added_extension(ending(copy))).find(|it| !it.exists());
        match beside.filter(|spare| {
            is_unsuitable && document.save(spare, Format::Macrocell).or_log("save as macrocell").is_some()
        }) {
            Some(spare) => notice(&format!("the result is saved in {} instead", spare.display())),
            None => rescue(".mc", |file| Ok(document.write(Format::Macrocell, file)?)),
        }
        Err(error)
    }
}

/// Tries to keep a result that could not be saved in the folder for temporary files, and says where.
pub(super) fn rescue(ending: &str, write: impl FnOnce(&mut File) -> Result<()>) {
    let save = || {
        let mut spare = tempfile::Builder::new().prefix("gpulife-").suffix(ending).tempfile()?;
        write(spare.as_file_mut())?;
        anyhow::Ok(spare.keep()?.1)
    };
    match save() {
        Ok(path) => notice(&format!("the result is saved in {} instead", path.display())),
        Err(error) => notice(&format!("nor could it be saved as a temporary file: {error}")),
    }
}
