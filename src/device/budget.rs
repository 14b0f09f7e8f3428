//! How much of a card's memory the driver grants this process. Past that, some drivers page the field out to the
//! host's memory, and crawl.
//!
//! wgpu can hold allocations to the budget by itself, but it then does so for the staging buffers of uploads too. On a
//! card without resizable BAR, those come from a heap of 256 MB that all programs share, and a refusal there loses the
//! device. Left alone, wgpu moves them to the host's memory. So only the heap that holds the field is watched, here.

/// In bytes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Budget {
    used: u64,
    granted: u64,
}

impl Budget {
    /// Direct3D 12 tells, and so do most Vulkan drivers.
    pub fn of(adapter: &wgpu::Adapter) -> Option<Self> {
        match adapter.get_info().backend {
            #[cfg(any(target_os = "linux", windows))]
            wgpu::Backend::Vulkan => of_vulkan(adapter),
            #[cfg(windows)]
            wgpu::Backend::Dx12 => of_direct3d(adapter),
            _ => None,
        }
    }

    /// Whether what was allocated since `earlier` has left less than a twentieth free.
    pub fn is_overdrawn_since(self, earlier: Self) -> bool {
        self.used > earlier.used && self.used > self.granted / 20 * 19
    }
}

#[cfg(any(target_os = "linux", windows))]
#[expect(unsafe_code, reason = "wgpu does not pass the budget on")]
fn of_vulkan(adapter: &wgpu::Adapter) -> Option<Budget> {
    use ash::vk;

    // SAFETY: the handle is only read, and is not destroyed.
    let adapter = unsafe { adapter.as_hal::<wgpu::hal::api::Vulkan>() }?;
    let (instance, abilities) = (adapter.shared_instance(), adapter.physical_device_capabilities());
    if instance.instance_api_version().min(abilities.properties().api_version) < vk::API_VERSION_1_1
        || !abilities.supports_extension(ash::ext::memory_budget::NAME)
    {
        return None;
    }
    let mut budget = vk::PhysicalDeviceMemoryBudgetPropertiesEXT::default();
    let mut memory = vk::PhysicalDeviceMemoryProperties2::default().push_next(&mut budget);
    // SAFETY: the device is of this instance, and they have the version and the extension that the call needs.
    unsafe {
        instance.raw_instance().get_physical_device_memory_properties2(adapter.raw_physical_device(), &mut memory)
    };
    // Textures are put in the first kind of memory that is the card's own.
    let is_own = |kind: &&vk::MemoryType| kind.property_flags.contains(vk::MemoryPropertyFlags::DEVICE_LOCAL);
    let heap = memory.memory_properties.memory_types_as_slice().iter().find(is_own)?.heap_index as usize;
    Some(Budget { used: budget.heap_usage[heap], granted: budget.heap_budget[heap] })
}

#[cfg(windows)]
#[expect(unsafe_code, reason = "wgpu does not pass the budget on")]
fn of_direct3d(adapter: &wgpu::Adapter) -> Option<Budget> {
    // SAFETY: the handle is only read, and is not destroyed.
    let adapter = unsafe { adapter.as_hal::<wgpu::hal::api::Dx12>() }?;
    // The default group of memory is the card's own.
    let memory = adapter.raw_adapter().query_video_memory_info(Default::default()).ok()?;
    Some(Budget { used: memory.CurrentUsage, granted: memory.Budget })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_takes_more_memory_can_overdraw_it() {
        let using = |used| Budget { used, granted: 1000 };
        let cases = [(0, 950), (0, 951), (990, 990), (990, 991)];
        let overdrawn = cases.map(|(before, after)| using(after).is_overdrawn_since(using(before)));
        assert_eq!(overdrawn, [false, true, false, true]);
    }
}
