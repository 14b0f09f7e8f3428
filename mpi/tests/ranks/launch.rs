//! Starts jobs with Open MPI's `mpirun`, each in a folder of its own.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use gpulife::{Document, ReadOptions, World};
use serde_json::Value;

/// A job that takes longer has hung.
const POLL_INTERVAL: Duration = Duration::from_secs(240);

pub struct Folder(tempfile::TempDir);

pub struct Job {
    mpirun: Child,
    /// Its standard output and error go to files here.
    logs: tempfile::TempDir,
}

pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// Waits until `look` finds something.
pub fn eventually<T>(mut look: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(began.elapsed() < POLL_INTERVAL, "the job has hung");
        std::thread::sleep(Duration::from_millis(5));
    }
}

pub fn signal(name: &str, process: u32) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{name} {process}")]).status().unwrap().success());
}

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn world(&self, name: &str) -> World {
        Document::open(&self.path(name), &ReadOptions::default()).unwrap().world
    }

    /// The generation of the checkpoint called `job`.
    pub fn saved_generation(&self) -> Option<u64> {
        let manifest = std::fs::read(self.path("job")).ok()?;
        serde_json::from_slice::<Value>(manifest.split(|&byte| byte == b'\n').next()?).unwrap()["generation"].as_u64()
    }

    /// Each group is so many ranks with these arguments.
    pub fn start(&self, groups: &[(usize, &str)]) -> Job {
        let (mut command, logs) = (Command::new("mpirun"), tempfile::tempdir().unwrap());
        command.args(["--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]);
        // The ranks talk through shared memory, and the launcher has files of its own.
        command.args(["--mca", "pml", "ob1", "--mca", "btl", "self,vader"]).env("TMPDIR", logs.path());
        for (group, (ranks, arguments)) in groups.iter().enumerate() {
            command.args((group > 0).then_some(":"));
            command.args(["-n", &ranks.to_string(), env!("CARGO_BIN_EXE_gpulife-mpi")]).args(arguments.split(' '));
        }
        let log = |name| std::fs::File::create(logs.path().join(name)).unwrap();
        command.current_dir(&self.0).stdin(Stdio::null()).stdout(log("stdout")).stderr(log("stderr"));
        Job { mpirun: command.spawn().expect("mpirun is not installed"), logs }
    }

    pub fn run(&self, ranks: usize, arguments: &str) -> Outcome {
        self.start(&[(ranks, arguments)]).finish()
    }

    pub fn json(&self, ranks: usize, arguments: &str) -> Value {
        let Outcome { code, stdout, stderr } = self.run(ranks, &format!("{arguments} --json"));
        assert_eq!(code, Some(0), "{ranks} ranks, {arguments}: {stderr}");
        serde_json::from_str(&stdout).unwrap()
    }
}

impl Job {
    /// The ids of the processes that the launcher has started.
    pub fn ranks(&self) -> Vec<u32> {
        let is_child = |process: &Path| {
            let status = std::fs::read_to_string(process.join("status")).unwrap_or_default();
            status.contains(&format!("\nPPid:\t{}\n", self.mpirun.id()))
        };
        let processes = std::fs::read_dir("/proc").unwrap().flatten().filter(|entry| is_child(&entry.path()));
        processes.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
    }

    pub fn finish(mut self) -> Outcome {
        let code = eventually(|| self.mpirun.try_wait().unwrap()).code();
        let [stdout, stderr] = ["stdout", "stderr"].map(|log| std::fs::read_to_string(self.logs.path().join(log)));
        Outcome { code, stdout: stdout.unwrap(), stderr: stderr.unwrap() }
    }
}

impl Drop for Job {
    /// A test that fails must not leave its ranks running. The launcher ends them on this signal.
    fn drop(&mut self) {
        if let Ok(None) = self.mpirun.try_wait() {
            signal("TERM", self.mpirun.id());
        }
    }
}

impl Outcome {
    /// What the ranks themselves said went wrong, without the launcher's own remarks.
    pub fn errors(&self) -> Vec<&str> {
        self.stderr.lines().filter(|line| line.starts_with("error:")).collect()
    }
}
