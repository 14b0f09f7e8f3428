//! The `gpulife` command.

fn main() -> std::process::ExitCode {
    gpulife::cli::main()
}
