//! Runs the program in a folder of its own.

use std::ffi::OsStr;
use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use super::GPULIFE;

pub struct Outcome {
    /// For the message of a check that fails.
    arguments: String,
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    /// Checks the exit status, and that the error says `advice`.
    #[track_caller]
    pub fn assert_failed(&self, code: i32, advice: &str) {
        assert!(self.code == Some(code) && self.stderr.contains(advice), "{}: {}", self.arguments, self.stderr);
    }
}

/// An empty working folder.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(GPULIFE);
        command.current_dir(self.path()).args(arguments.split_whitespace());
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("XDG_RUNTIME_DIR");
        // The program's cache goes here too, and the driver's, which is slow to fill, stays with the build.
        command.env("XDG_CACHE_HOME", self.path()).env("MESA_SHADER_CACHE_DIR", env!("CARGO_TARGET_TMPDIR"));
        command
    }

    pub fn outcome(command: Command, input: &str) -> Outcome {
        let arguments = format!("{:?}", command.get_args());
        let output = assert_cmd::Command::from_std(command).write_stdin(input).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Outcome { arguments, code: output.status.code(), stdout, stderr }
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        Self::outcome(self.command(arguments), "")
    }

    /// With one more variable in the environment.
    pub fn run_with(&self, name: &str, value: impl AsRef<OsStr>, arguments: &str) -> Outcome {
        let mut command = self.command(arguments);
        command.env(name, value);
        Self::outcome(command, "")
    }

    pub fn json(&self, arguments: &str) -> Value {
        let Outcome { code, stdout, stderr, .. } = self.run(&format!("{arguments} --json"));
        assert_eq!(code, Some(0), "{arguments}: {stderr}");
        serde_json::from_str(&stdout).unwrap()
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path().join(name)).unwrap()
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path().join(name), text).unwrap();
    }

    /// Checks that the RLE file `name` has the cells of `world` at the file's generation, and returns that generation.
    #[track_caller]
    pub fn assert_saved_correctly(&self, name: &str, world: &str) -> u64 {
        let generation = self.json(&format!("run {name} -g 0"))["generation"].as_u64().unwrap();
        let expected = self.run(&format!("run {world} -g {generation} -o -")).stdout;
        assert!(self.read(name) == expected, "{name} is not {world} at generation {generation}");
        generation
    }
}
