//! How much memory a native program may use, and how it gets a large table.

use std::sync::LazyLock;

use rayon::prelude::*;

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
