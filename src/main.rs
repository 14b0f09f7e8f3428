//! The `gpulife` program.

#[cfg(not(target_arch = "wasm32"))]
fn main() -> std::process::ExitCode {
    #[expect(unsafe_code, reason = "a driver's only settings are in the environment")]
    // SAFETY: `main_with` calls this before it starts any thread, so no other can be reading the environment.
    let set_variable = |name: &str, value: &str| unsafe { std::env::set_var(name, value) };
    gpulife::main_with(std::env::args_os(), set_variable).into()
}

#[cfg(target_arch = "wasm32")]
fn main() -> impl std::process::Termination {
    gpulife::main()
}
