//! What the tests of the whole program share.

mod folder;
pub mod rules;

use std::env::consts::EXE_EXTENSION;
use std::io::Write;
use std::process::Command;

pub use folder::{Folder, Outcome};
use gpulife::{EngineKind, Options, Simulation, World};

pub const GPULIFE: &str = env!("CARGO_BIN_EXE_gpulife");

/// `world`, so many generations later.
pub fn after_on(engine: EngineKind, world: &World, generations: u64) -> World {
    let mut simulation = Simulation::new(world, &Options::default().engine(engine)).unwrap();
    simulation.advance(generations).unwrap();
    simulation.world().unwrap()
}

/// Says so past the test harness, which hides what passing tests print. Fails if `GPULIFE_REQUIRE_TOOLS` is set.
fn skip(reason: &str) {
    assert!(std::env::var_os("GPULIFE_REQUIRE_TOOLS").is_none(), "{reason}");
    _ = writeln!(std::io::stderr(), "SKIPPED {}: {reason}", std::thread::current().name().unwrap_or("a test"));
}

/// Something outside the project that a test needs.
#[derive(Clone, Copy)]
pub enum Tool {
    Adapter,
    #[cfg(target_os = "linux")]
    AdapterNamed(&'static str),
    Program(&'static str),
}

/// Whether a test can run, and if not, says that it is skipped.
pub fn has(tool: Tool) -> bool {
    let succeeds = |arguments: &[&str]| Command::new(GPULIFE).args(arguments).output().unwrap().status.success();
    let (is_there, name) = match tool {
        Tool::Adapter => (succeeds(&["adapters"]), "GPU adapter"),
        #[cfg(target_os = "linux")]
        Tool::AdapterNamed(name) => (succeeds(&["adapters", "--adapter", name]), name),
        Tool::Program(name) => {
            let path = std::env::var_os("PATH").unwrap_or_default();
            (std::env::split_paths(&path).any(|folder| folder.join(name).with_extension(EXE_EXTENSION).is_file()), name)
        }
    };
    if !is_there {
        skip(&format!("there is no {name}"));
    }
    is_there
}
