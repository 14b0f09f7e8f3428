//! Printing and saving.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::world::UsageError;
use crate::format::{self, Document, Format};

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

pub(super) fn notice(text: &str) {
    _ = writeln!(io::stderr(), "note: {}", format::printable(text));
}

/// Prints the library's warnings as notices, and whatever else `RUST_LOG` asks for as it is.
pub(super) fn show_warnings() {
    let mut logger = env_logger::Builder::from_env(env_logger::Env::new().default_filter_or("off,gpulife=warn"));
    let logger = logger.format(|line, record| match (record.level(), record.target()) {
        (log::Level::Warn, target) if target.starts_with("gpulife") => {
            writeln!(line, "note: {}", format::printable(&record.args().to_string()))
        }
        (level, target) => writeln!(line, "[{level} {target}] {}", record.args()),
    });
    logger.init();
    let print_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| match crate::gpu::is_caught_panic(panic) {
        true => log::debug!("{panic}"),
        false => print_panic(panic),
    }));
}

/// Where a pattern is to be written.
pub(super) struct Destination {
    /// `None` is standard output.
    pub path: Option<PathBuf>,
    format: Format,
}

impl Destination {
    /// Fails now if saving is bound to fail later.
    pub fn new(path: &Path, format: Option<Format>) -> Result<Self> {
        if path == "-" {
            return Ok(Self { path: None, format: format.unwrap_or(Format::Rle) });
        }
        format::check_writable(path).with_context(|| format!("cannot write {}", path.display()))?;
        let format = format.or(Format::for_path(path)).or(path.extension().is_none().then_some(Format::Rle));
        let format = format.ok_or_else(|| {
            UsageError(format!(
                "cannot tell the format of {}; end it in .rle, .mc, .cells or .lif, and .gz to compress",
                path.display()
            ))
        })?;
        Ok(Self { path: Some(path.into()), format })
    }

    pub fn write(&self, document: &Document) -> Result<()> {
        match &self.path {
            Some(path) => {
                document.save(path, self.format).with_context(|| format!("cannot write {}", path.display()))?
            }
            None => document.write(self.format, io::stdout().lock())?,
        }
        let lost = document.lost_in(self.format);
        if !lost.is_empty() {
            notice(&format!("{} cannot hold the {}; RLE and macrocell keep everything", self.format, lost.join(", ")));
        }
        Ok(())
    }

    /// The same, but a result that the format cannot hold is kept beside it as macrocell, which holds any.
    pub fn write_or_rescue(&self, document: &Document) -> Result<()> {
        let Err(error) = self.write(document) else { return Ok(()) };
        let is_unsuitable = !matches!(error.downcast_ref(), Some(format::WriteError::Io(_)));
        let ending = |copy: u32| if copy == 1 { "mc".into() } else { format!("{copy}.mc") };
        let unused = |path: &PathBuf| (1..).map(|copy| path.with_added_extension(ending(copy))).find(|it| !it.exists());
        let spare = self.path.as_ref().filter(|_| is_unsuitable).and_then(unused);
        if let Some(spare) = spare.filter(|spare| document.save(spare, Format::Macrocell).is_ok()) {
            notice(&format!("the result is saved in {} instead", spare.display()));
        }
        Err(error)
    }
}
