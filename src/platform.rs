//! All that differs between a native program and a web page.

use std::sync::LazyLock;

/// The memory that this process could use, in bytes: the machine's, or its container's.
pub(crate) fn total_memory() -> u64 {
    static TOTAL: LazyLock<u64> = LazyLock::new(|| {
        let mut system = sysinfo::System::new();
        system.refresh_memory();
        system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory)
    });
    if *TOTAL == 0 { 2 << 30 } else { *TOTAL }
}

/// The one place where a thread waits for a future.
pub(crate) fn block_on<T>(future: impl Future<Output = T>) -> T {
    pollster::block_on(future)
}
