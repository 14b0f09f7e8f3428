//! Runs the program in a folder of its own.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use super::GPULIFE;

pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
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
        let output = assert_cmd::Command::from_std(command).write_stdin(input).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Outcome { code: output.status.code(), stdout, stderr }
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        Self::outcome(self.command(arguments), "")
    }

    pub fn json(&self, arguments: &str) -> Value {
        let Outcome { code, stdout, stderr } = self.run(&format!("{arguments} --json"));
        assert_eq!(code, Some(0), "{arguments}: {stderr}");
        serde_json::from_str(&stdout).unwrap()
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path().join(name)).unwrap()
    }
}
