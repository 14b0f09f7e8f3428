//! Memory, waiting and threads, in a native program.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::thread::JoinHandle;
use std::time::Duration;

use rayon::prelude::*;

pub(crate) const IS_WEB: bool = false;

/// The `cpu` engine can be interrupted after at most this many cell updates.
pub(crate) const LONGEST_PASS: u64 = u64::MAX;

/// The memory that this process could use, in bytes: the least of the machine's, what `ulimit -v` allows, and the
/// limits of its cgroup and of those above it, which is where a container, Slurm or systemd sets one.
pub(crate) fn total_memory() -> u64 {
    static TOTAL: LazyLock<Option<u64>> = LazyLock::new(|| {
        let mut system = sysinfo::System::new().ok()?;
        system.refresh_memory();
        let limits =
            [Some(system.total_memory()), system.cgroup_limits().map(|limits| limits.total_memory)].into_iter();
        #[cfg(target_os = "linux")]
        let limits = {
            use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate};
            let (own, details) = (Pid::from_u32(std::process::id()), ProcessRefreshKind::nothing().without_tasks());
            system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, details);
            let of_cgroups = system.process(own).and_then(|own| own.cgroup_limits()).map(|limits| limits.total_memory);
            limits.chain([of_cgroups, rustix::process::getrlimit(rustix::process::Resource::As).current])
        };
        limits.flatten().filter(|&bytes| bytes > 0).min()
    });
    TOTAL.unwrap_or(2 << 30)
}

/// Runs a future to its end on this thread.
pub(crate) fn block_on<T>(future: impl Future<Output = T>) -> T {
    pollster::block_on(future)
}

/// Resizes a table that is read at random. A big one gets large pages, which spare most of its TLB misses, and is
/// filled on all threads, since the first touch of a page is slow.
pub(crate) fn resize_table<T: Default + Send>(table: &mut Vec<T>, len: usize) {
    const LARGE_PAGE: usize = 2 << 20;
    if len <= table.len() {
        table.truncate(len);
        return table.shrink_to_fit();
    } else if len * size_of::<T>() < LARGE_PAGE {
        return table.resize_with(len, T::default);
    } else if len > table.capacity() {
        // Linux moves a mapping without breaking up its large pages only if it is a whole number of them. The allocator
        // adds a header of a few bytes.
        let bytes = (len.max(2 * table.len()) * size_of::<T>() + 1024).next_multiple_of(LARGE_PAGE) - 1024;
        table.reserve_exact(bytes / size_of::<T>() - table.len());
        #[cfg(target_os = "linux")]
        #[expect(unsafe_code, reason = "no crate offers this for the memory of a Vec")]
        // SAFETY: this advice changes neither the contents nor the access rights of any memory, and its failure is
        // harmless.
        unsafe {
            let excess = table.as_ptr().addr() % 4096;
            libc::madvise(table.as_mut_ptr().wrapping_byte_sub(excess).cast(), bytes + excess, libc::MADV_HUGEPAGE);
        }
    }
    let more = (table.len()..len).into_par_iter().with_min_len(LARGE_PAGE / 2 / size_of::<T>());
    table.par_extend(more.map(|_| T::default()));
}

/// The folder for what is worth keeping between runs, but can be worked out again.
pub(crate) fn cache_folder() -> Option<PathBuf> {
    Some(directories::ProjectDirs::from("", "", "gpulife")?.cache_dir().into())
}

/// The usual places for `.rule` files, in the order to try them.
pub(crate) fn rule_folders() -> Vec<PathBuf> {
    let mut folders = Vec::from_iter(std::env::var_os("GPULIFE_RULES").iter().flat_map(std::env::split_paths));
    folders.retain(|folder| !folder.as_os_str().is_empty());
    folders.extend(directories::ProjectDirs::from("", "", "gpulife").map(|own| own.data_dir().join("rules")));
    folders.into_iter().chain(golly_folders().map(|golly| golly.join("Rules"))).collect()
}

/// The folders of patterns that a Golly has on this machine.
#[cfg(feature = "gui")]
pub(crate) fn pattern_folders() -> Vec<PathBuf> {
    golly_folders().map(|golly| golly.join("Patterns")).filter(|folder| folder.is_dir()).collect()
}

/// Where Golly keeps the user's files, and where it may be installed.
fn golly_folders() -> impl Iterator<Item = PathBuf> {
    let own = directories::BaseDirs::new().map(|user| {
        if cfg!(target_os = "linux") { user.home_dir().join(".golly") } else { user.data_dir().join("Golly") }
    });
    let installed: &[&str] = match std::env::consts::OS {
        "windows" => &[r"C:\Program Files\Golly"],
        "macos" => &["/Applications/Golly"],
        _ => &["/usr/local/share/golly", "/usr/share/golly"],
    };
    own.into_iter().chain(installed.iter().map(PathBuf::from))
}

static BACKGROUND_THREADS: AtomicUsize = AtomicUsize::new(0);
static IS_HURRIED: AtomicBool = AtomicBool::new(false);

/// Work on a thread of its own. Dropping it waits for the thread, because a driver can crash if the process ends
/// while another thread is inside it.
pub(crate) struct Background<T> {
    outcome: Receiver<T>,
    thread: Option<JoinHandle<()>>,
}

impl<T: Send + 'static> Background<T> {
    pub async fn start<F: Future<Output = T>>(work: impl FnOnce() -> F + Send + 'static) -> Self {
        let (sender, outcome) = channel();
        BACKGROUND_THREADS.fetch_add(1, Ordering::SeqCst);
        let thread = std::thread::spawn(move || {
            _ = sender.send(block_on(work()));
            BACKGROUND_THREADS.fetch_sub(1, Ordering::SeqCst);
        });
        Self { outcome, thread: Some(thread) }
    }

    /// The outcome, if it comes within `patience`. It can be taken only once.
    pub fn take(&mut self, patience: Duration) -> Option<T> {
        match self.outcome.recv_timeout(patience) {
            Err(RecvTimeoutError::Disconnected) => std::panic::resume_unwind(self.thread.take()?.join().err()?),
            outcome => outcome.ok(),
        }
    }
}

impl<T> Drop for Background<T> {
    fn drop(&mut self) {
        if !IS_HURRIED.load(Ordering::SeqCst) {
            self.thread.take().into_iter().for_each(join);
        }
    }
}

/// Waits for a thread whose outcome is no longer wanted.
pub(crate) fn join(thread: JoinHandle<()>) {
    if thread.join().is_err() {
        log::debug!("a thread that was no longer needed had panicked");
    }
}

/// From now on, nothing waits for background work. The program must then end with [`exit_past_background_work`].
pub(crate) fn hurry() {
    IS_HURRIED.store(cfg!(target_os = "linux"), Ordering::SeqCst);
}

/// If there is still background work, ends the process without the clean-up that a driver could crash in.
pub(crate) fn exit_past_background_work(_status: u8) {
    #[cfg(target_os = "linux")]
    if BACKGROUND_THREADS.load(Ordering::SeqCst) > 0 {
        #[expect(unsafe_code, reason = "the standard library has no such exit")]
        // SAFETY: it runs no code of this process, and does not return.
        unsafe {
            libc::_exit(_status.into())
        }
    }
}

/// The number of the signal that Ctrl-C sends.
pub(crate) const CTRL_C: u8 = 2;

/// From now on, the signals that ask a program to stop go to `handle`, on a thread of its own.
#[cfg(unix)]
pub(crate) fn on_stop_signals(handle: fn(u8)) {
    #[expect(unsafe_code, reason = "no crate tells whether a signal is being ignored")]
    // SAFETY: with no new action, the call only fills in `old`, for which all zeros are a valid value.
    let is_under_nohup = unsafe {
        let mut old: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut old) == 0 && old.sa_sigaction == libc::SIG_IGN
    };
    let wanted = [libc::SIGINT, libc::SIGTERM, libc::SIGUSR1, libc::SIGXCPU]
        .into_iter()
        .chain((!is_under_nohup).then_some(libc::SIGHUP));
    match signal_hook::iterator::Signals::new(wanted) {
        Ok(mut signals) => _ = std::thread::spawn(move || signals.forever().for_each(|signal| handle(signal as u8))),
        Err(error) => log::warn!("a signal will end the program without saving: {error}"),
    }
}

/// From now on, a write past the limit of `ulimit -f` is an error, as on a full disk, and does not end the process.
pub(crate) fn survive_file_size_limit() {
    // Unlike ignoring the signal, a handler is not passed on to `ffmpeg`.
    #[cfg(unix)]
    if let Err(error) = signal_hook::flag::register(libc::SIGXFSZ, std::sync::Arc::<AtomicBool>::default()) {
        log::debug!("cannot catch SIGXFSZ: {error}");
    }
}

/// Only Windows gives a program a console of its own.
#[cfg(not(windows))]
pub(crate) fn leave_own_console() -> bool {
    false
}

/// Mesa looks for a Wayland display even when there is to be no window, and without `XDG_RUNTIME_DIR`, that prints an
/// error. A display with a whole path is not looked for in that folder. No other thread may be running.
pub(crate) fn quieten_wayland() {
    let is_whole_path = |name| std::env::var_os(name).is_some_and(|path| Path::new(&path).is_absolute());
    if cfg!(target_os = "linux") && !is_whole_path("XDG_RUNTIME_DIR") && !is_whole_path("WAYLAND_DISPLAY") {
        #[expect(unsafe_code, reason = "a driver's only settings are in the environment")]
        // SAFETY: the one caller is the start of `main`, so no other thread can be reading the environment.
        unsafe {
            std::env::set_var("WAYLAND_DISPLAY", "/dev/null");
        }
    }
}
