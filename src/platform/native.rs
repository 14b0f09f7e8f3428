//! Memory and waiting, in a native program.

use std::sync::LazyLock;

pub(crate) const IS_WEB: bool = false;

/// The `cpu` engine can be interrupted after at most this many cell updates.
pub(crate) const LONGEST_PASS: u64 = u64::MAX;

/// The memory that this process could use, in bytes: the machine's, its container's, or what `ulimit -v` allows.
pub(crate) fn total_memory() -> u64 {
    static TOTAL: LazyLock<u64> = LazyLock::new(|| {
        let mut system = sysinfo::System::new();
        system.refresh_memory();
        let total = system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory);
        #[cfg(target_os = "linux")]
        let total =
            rustix::process::getrlimit(rustix::process::Resource::As).current.map_or(total, |cap| cap.min(total));
        total
    });
    if *TOTAL == 0 { 2 << 30 } else { *TOTAL }
}

/// The one place where a thread waits for a future.
pub(crate) fn block_on<T>(future: impl Future<Output = T>) -> T {
    pollster::block_on(future)
}

/// Asks for large pages under a big table that is read at random, which spares most of its TLB misses.
pub(crate) fn prefer_large_pages<T>(table: &mut Vec<T>) {
    let bytes = table.capacity() * size_of::<T>();
    if bytes >= 2 << 20 {
        #[cfg(target_os = "linux")]
        #[expect(unsafe_code, reason = "no crate offers this for the memory of a Vec")]
        // SAFETY: this advice changes neither the contents nor the access rights of any memory, and its failure is harmless.
        unsafe {
            let excess = table.as_ptr().addr() % 4096;
            libc::madvise(table.as_mut_ptr().wrapping_byte_sub(excess).cast(), bytes + excess, libc::MADV_HUGEPAGE);
        }
    }
}
