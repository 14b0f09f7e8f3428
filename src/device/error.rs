//! What can go wrong with a GPU.

/// Why the GPU cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GpuError {
    /// There is no driver, or none that runs compute shaders.
    #[cfg_attr(
        not(target_arch = "wasm32"),
        error(
            "no usable GPU adapter was found; install a Vulkan driver (on Debian, mesa-vulkan-drivers and libvulkan1), \
             or use the cpu engine, which needs none"
        )
    )]
    #[cfg_attr(target_arch = "wasm32", error("the gpu engine needs WebGPU, which this browser lacks; choose another"))]
    NoAdapter,
    /// No adapter has the name or number that was asked for.
    #[error("no GPU adapter matches \"{}\"", .0.escape_debug())]
    NoSuchAdapter(String),
    /// The card has no room for the field.
    #[error("the GPU is out of memory; use a smaller field or the cpu engine")]
    OutOfMemory,
    /// A kernel gave cells that differ from the reference engine's.
    #[error("this GPU's driver computes wrong cells with the kernel \"{0}\"; update it, or use the cpu engine")]
    WrongResult(String),
    /// The device stopped working.
    #[error("the GPU failed ({0}); try another adapter, or the cpu engine")]
    Failed(String),
}

impl GpuError {
    pub(crate) fn failed(cause: impl std::fmt::Display) -> Self {
        Self::Failed(cause.to_string().split_whitespace().collect::<Vec<_>>().join(" "))
    }

    /// wgpu gives up a device that runs out of memory anywhere but in making a resource, and says so only in words.
    pub(super) fn lost(why: &str) -> Self {
        match why.to_lowercase() {
            why if why.contains("out of memory") => Self::OutOfMemory,
            why if why.is_empty() || why == "device is lost" => Self::failed("device lost"),
            _ => Self::failed(format!("device lost: {why}")),
        }
    }
}

impl From<wgpu::Error> for GpuError {
    fn from(error: wgpu::Error) -> Self {
        if matches!(error, wgpu::Error::OutOfMemory { .. }) { Self::OutOfMemory } else { Self::failed(error) }
    }
}
