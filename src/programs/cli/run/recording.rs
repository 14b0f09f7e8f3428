//! Steps a run to its end, and records it on the way: its checkpoints, and the rows of its time series.
//!
//! It is the same for one process and for the ranks of `gpulife-mpi`. Every rank makes the same calls, and whatever can
//! fail on one rank alone is agreed on before the next call.

use std::cell::RefCell;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::csv::{self, Csv};
use crate::base::grouped;
use crate::base::platform::Lock;
use crate::programs::cli::failure::{UsageError, cannot_write, is_cancelled, is_of_another_rank};
use crate::programs::cli::files::is_printed;
use crate::programs::cli::output::notice;
use crate::programs::cli::signals;
use crate::programs::cli::world::parse_positive;
use crate::{CheckpointFile, Network, Scene, Simulation, Slab, Statistics};

/// A network's file system can take a moment to show a new file. These looks, ever further apart, take about 5 seconds.
const LOOKS_FOR_A_LOCK: u32 = 15;

#[derive(clap::Args)]
#[command(next_help_heading = "On the way")]
pub(in crate::programs::cli) struct RecordingArgs {
    /// Write a time series of the population and the bounds; - is standard output
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    /// The generations between its rows; there is also one at the start and at the end
    #[arg(long, value_name = "N", value_parser = parse_positive, default_value = "1", requires = "csv")]
    every: NonZeroU64,
    /// Keep the run so far in this file; the same command then goes on from it
    #[arg(long, value_name = "FILE")]
    pub checkpoint: Option<PathBuf>,
    /// How often to write that, such as 30s or 2h
    #[arg(long, value_name = "TIME", default_value = "10m", value_parser = humantime::parse_duration, requires = "checkpoint")]
    checkpoint_every: Duration,
}

/// What holds the cells.
pub(super) enum Field<'a, 'network> {
    /// All of them, in this process.
    Whole(&'a mut Simulation),
    /// This rank's share.
    Slab(&'a mut Slab<'network>),
}

impl Field<'_, '_> {
    fn generation(&self) -> u64 {
        match self {
            Self::Whole(simulation) => simulation.generation(),
            Self::Slab(slab) => slab.generation(),
        }
    }

    fn advance_counting(
        &mut self,
        generations: u64,
        at: impl Iterator<Item = u64>,
        report: impl FnMut(Statistics),
        keep_going: impl FnMut(u64) -> bool,
    ) -> Result<()> {
        match self {
            Self::Whole(simulation) => Ok(simulation.advance_counting(generations, at, report, keep_going)?),
            Self::Slab(slab) => Ok(slab.advance_counting(generations, at, report, keep_going)?),
        }
    }

    fn restore(&mut self, file: &CheckpointFile) -> Result<()> {
        match self {
            Self::Whole(simulation) => Ok(file.restore(simulation)?),
            Self::Slab(slab) => Ok(slab.restore(file)?),
        }
    }

    fn save(&mut self, file: &mut CheckpointFile) -> Result<()> {
        match self {
            Self::Whole(simulation) => Ok(file.save(simulation)?),
            Self::Slab(slab) => Ok(slab.save(file)?),
        }
    }
}

impl RecordingArgs {
    pub fn check(&self) -> Result<()> {
        let (csv, checkpoint) = (self.csv.as_deref(), self.checkpoint.as_deref());
        ensure!(checkpoint != Some("-".as_ref()), UsageError("--checkpoint takes a file".into()));
        ensure!(
            !csv.and_then(Path::extension).is_some_and(|ending| ending.eq_ignore_ascii_case("gz")),
            UsageError("--csv writes plain text; leave out .gz, or pipe `--csv -` through gzip".into())
        );
        if checkpoint.is_some() && csv.is_some_and(is_printed) {
            bail!(UsageError(
                "with --checkpoint, --csv must name a file, since printed rows cannot be taken back".into()
            ));
        }
        Ok(())
    }

    /// Every rank looks for the lock that rank 0 has just taken, since a folder of one name may be each machine's own.
    pub fn check_folder_is_shared(&self, network: &dyn Network) -> Result<()> {
        let Some(path) = &self.checkpoint else { return Ok(()) };
        let Some(holder) = network.values_of_all(&Lock::holder(path))?.swap_remove(0) else { return Ok(()) };
        let mut waits = (0..LOOKS_FOR_A_LOCK).map(|look| std::thread::sleep(Duration::from_millis(50) * look));
        let is_seen = waits.any(|()| Lock::holder(path).as_ref() == Some(&holder));
        let unshared = || anyhow!("its folder is not the one that rank 0 has; name a file in one that all ranks share");
        network.agree(is_seen.then_some(()).ok_or_else(unshared).with_context(|| self.cannot_use_checkpoint()))
    }

    fn cannot_use_checkpoint(&self) -> String {
        format!("cannot use {} as the checkpoint", self.checkpoint.clone().unwrap_or_default().display())
    }

    fn open_checkpoint(&self, path: &Path, scene: &Scene, end: u64) -> Result<CheckpointFile> {
        let file = CheckpointFile::open(path, scene)?;
        let Some(saved) = file.generation() else { return Ok(file) };
        let every = file.notes.get(csv::EVERY).copied();
        if every != self.csv.as_ref().map(|_| self.every.get()) {
            let series = every.map_or("no --csv".into(), |every| format!("--csv and --every {every}"));
            bail!("it is of another job, which had {series}; name another file, or remove it to start again");
        }
        ensure!(saved <= end, "it is at generation {}, beyond the end of this run; name another file", grouped(saved));
        Ok(file)
    }
}

pub(super) struct Recording<'a> {
    arguments: &'a RecordingArgs,
    network: &'a dyn Network,
    end: u64,
    checkpoint: Option<CheckpointFile>,
    csv: Option<Csv>,
}

impl<'a> Recording<'a> {
    /// Reads any checkpoint's header, and changes no file.
    pub fn plan(arguments: &'a RecordingArgs, network: &'a dyn Network, scene: &Scene, end: u64) -> Result<Self> {
        let checkpoint = arguments.checkpoint.as_ref().map(|path| arguments.open_checkpoint(path, scene, end));
        let checkpoint = checkpoint.transpose().with_context(|| arguments.cannot_use_checkpoint())?;
        Ok(Self { arguments, network, end, checkpoint, csv: None })
    }

    /// Gives `field`, which has the cells of `scene`, those of any checkpoint, and opens the time series.
    pub fn begin(&mut self, field: &mut Field, scene: &Scene) -> Result<()> {
        let RecordingArgs { csv, every, checkpoint: path, .. } = self.arguments;
        if let Some(file) = &self.checkpoint {
            field.restore(file).with_context(|| self.arguments.cannot_use_checkpoint())?;
        }
        let notes = self.checkpoint.as_ref().map(|file| file.notes.clone()).unwrap_or_default();
        let open =
            |path| Csv::open(Some(path).filter(|_| self.network.rank() == 0), *every, &scene.document.world, &notes);
        self.csv = self.network.agree(csv.as_deref().map(open).transpose())?;
        self.checkpoint.iter().filter(|_| self.network.rank() == 0).for_each(CheckpointFile::remove_unlisted_parts);
        if let Some((path, saved)) = path.as_ref().zip(self.checkpoint.as_ref().and_then(CheckpointFile::generation)) {
            notice(&format!("going on from {}, at generation {}", path.display(), grouped(saved)));
        }
        Ok(())
    }

    /// Steps to the end. An error is the engine's. What is returned says why it stopped early for any other reason.
    pub fn advance(&mut self, field: &mut Field) -> Result<Result<()>> {
        loop {
            let (began, from) = (Instant::now(), field.generation());
            let time = self.checkpoint.as_ref().map_or(Duration::MAX, |_| self.arguments.checkpoint_every);
            let (due, csv) = (self.csv.as_ref().map(Csv::due).into_iter().flatten(), RefCell::new(&mut self.csv));
            let report = |row| csv.borrow_mut().iter_mut().for_each(|csv| csv.add(row));
            // However short the time between checkpoints, each has something new.
            let keep_going = |generation| {
                csv.borrow_mut().iter_mut().all(Csv::keep_up) && (generation <= from || began.elapsed() < time)
            };
            match field.advance_counting(self.end - from, due, report, keep_going) {
                // The signal is reported below, by a rank that has had it.
                Err(error) if is_cancelled(&error) => {}
                outcome => outcome?,
            }

            let written = self.csv.as_mut().map_or(Ok(()), |csv| csv.flush(None));
            let is_done = field.generation() == self.end;
            let stop = self.network.agree(written.and_then(|()| match is_done {
                true => Ok(()),
                false => signals::check(|| format!("at generation {}", grouped(field.generation()))),
            }));
            if is_done || stop.is_err() {
                return Ok(stop);
            }
            // The run is worth more than a checkpoint, so it goes on without one.
            if let Some(error) = self.save(field).err().filter(|error| !is_of_another_rank(error)) {
                log::warn!("{error:#}");
            }
        }
    }

    /// Writes the checkpoint, if there is one, unless it has this generation already.
    pub fn save(&mut self, field: &mut Field) -> Result<()> {
        // After the loss of a GPU, the cells may be older than the file's.
        let is_behind = |file: &&mut CheckpointFile| file.generation() < Some(field.generation());
        let Some((file, path)) = self.checkpoint.as_mut().filter(is_behind).zip(self.arguments.checkpoint.as_ref())
        else {
            return Ok(());
        };
        self.network.agree(self.csv.as_mut().map_or(Ok(()), |csv| csv.flush(Some(&mut file.notes))))?;
        field.save(file).with_context(|| cannot_write(path))
    }

    /// Ends the time series with the `last` generation.
    pub fn finish(self, last: Statistics) -> Result<()> {
        self.csv.map_or(Ok(()), |csv| csv.finish(last))
    }
}
