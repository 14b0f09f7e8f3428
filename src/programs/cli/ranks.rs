//! The command line of `gpulife-mpi`, on any [`Network`]. It has the options and the results of `gpulife`.

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use super::{bench, failure, kernels, output, process, run};
use crate::Network;
use crate::base::platform;

const EXAMPLES: &str = "\
Examples:
  mpirun -n 4 gpulife-mpi run --soup --size 65536 -g 1000
  srun gpulife-mpi run --soup --size 2^20 --to 1e6 --checkpoint job -o field.png
  mpirun -n 4 gpulife-mpi bench";

/// Conway's Game of Life on one grid across many GPUs and machines. Start it with mpirun or srun.
#[derive(Parser)]
#[command(name = "gpulife-mpi", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Step a torus or a grid with a dead border, and report or save the result
    Run(Box<run::on_ranks::Arguments>),
    /// Measure cell updates a second on a random soup, and what exchanging halos costs
    Bench(Box<bench::on_ranks::Arguments>),
}

/// Runs this process's command line as one rank of `gpulife-mpi`, on the network that `join` gives it.
///
/// One rank prints any error, and all return the same exit status.
pub fn main_on_ranks<N: Network>(join: impl FnOnce() -> N) -> ExitCode {
    process::survive_file_size_limit();
    let network = join();
    let status = execute(&network);
    // No rank ends before the message is out, since a launcher then kills the others.
    let status = network.all_gather(&[status]).concat().into_iter().max().unwrap_or(status);
    drop(network);
    platform::join_or_exit(status);
    status.into()
}

/// The variables in which a launcher tells how many processes it has started, and what to do if MPI does not know of
/// them. `mpirun` comes first, because under Slurm it starts its own helpers with `srun`.
const LAUNCHERS: [(&str, &str); 3] = [
    ("OMPI_COMM_WORLD_SIZE", "use the mpirun of the MPI that this program was built with"),
    ("PMI_SIZE", "use the mpirun of the MPI that this program was built with, or `srun --mpi=pmix`"),
    ("SLURM_STEP_NUM_TASKS", "use `srun --mpi=pmix` (`srun --mpi=list` shows the choices), or mpirun"),
];

/// If MPI cannot talk to the launcher, each process takes itself for a whole job, and all write the same files.
fn check_launch(network: &dyn Network) -> anyhow::Result<()> {
    let count_in = |variable| std::env::var(variable).ok()?.parse::<usize>().ok();
    match LAUNCHERS.into_iter().find_map(|(variable, fix)| Some((count_in(variable)?, fix))) {
        Some((started @ 2.., fix)) if network.ranks() == 1 => {
            anyhow::bail!(
                "{started} processes were started, but MPI has not joined them, so each would run alone; {fix}"
            )
        }
        _ => Ok(()),
    }
}

fn execute(network: &dyn Network) -> u8 {
    let is_first = network.rank() == 0;
    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(help_or_error) => {
            // If the terminal is closed, there is nowhere left to say so.
            _ = is_first.then(|| help_or_error.print());
            return help_or_error.exit_code() as u8;
        }
    };
    output::show_warnings();
    kernels::log_caught_panics();
    if !is_first {
        output::leave_notices_to_another();
    }
    let outcome = check_launch(network).and_then(|()| match &arguments.command {
        Command::Run(arguments) => run::on_ranks::execute(arguments, network),
        Command::Bench(arguments) => bench::on_ranks::execute(arguments, network),
    });
    match outcome {
        Err(error) if failure::is_of_another_rank(&error) => 0,
        Err(error) if is_first => failure::report(&error),
        Err(error) => failure::report(&error.context(format!("rank {}", network.rank()))),
        Ok(()) => 0,
    }
}
