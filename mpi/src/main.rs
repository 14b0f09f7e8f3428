//! `gpulife-mpi`: one grid across many GPUs and machines.
//!
//! The library has the bands, the halos and the command line, which it shares with `gpulife`. This program gives it
//! MPI to send its messages with.

mod network;

fn main() -> std::process::ExitCode {
    #[expect(unsafe_code, reason = "a driver's only settings are in the environment")]
    // SAFETY: no other thread has been started, so none can be reading the environment.
    gpulife::quieten_wayland(|name, value| unsafe { std::env::set_var(name, value) });
    gpulife::main_on_ranks(network::Mpi::join)
}
