//! The `gpulife` program.

fn main() -> impl std::process::Termination {
    gpulife::main()
}
