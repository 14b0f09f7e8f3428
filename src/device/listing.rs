//! The machine's adapters, as a user sees them.

use std::fmt;

use super::{GpuError, adapter, registry};

/// A GPU with one of its drivers, or software that stands in for one.
///
/// It prints as its name and backend. [`Options::adapter`](crate::Options::adapter) takes any part of that, or
/// its number.
///
/// ```
/// for adapter in gpulife::Adapter::all() {
///     println!("{adapter}: {}", adapter.driver);
/// }
/// ```
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct Adapter {
    /// Its place in [`Adapter::all`], from 0.
    pub number: usize,
    /// What the driver calls it.
    pub name: String,
    /// `vulkan`, `metal`, `dx12` or `gl`.
    pub backend: String,
    /// The driver's name and version.
    pub driver: String,
    /// Where the card is plugged in, as `lspci` and `nvidia-smi` show it, if the driver tells.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pci_address: Option<String>,
    /// Whether it runs the shaders on the CPU.
    pub software: bool,
    /// Whether it can run the fastest kernels.
    pub subgroups: bool,
    /// What to do about a lack of subgroups, if anything can be done.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advice: Option<&'static str>,
    /// The longest side of a texture, in texels. A field may take any number of textures.
    pub largest_texture: u32,
    #[serde(skip)]
    handle: wgpu::Adapter,
}

const ADVICE_FOR_DIRECT3D: &str =
    "Direct3D 12 has subgroups only with the DXC compiler; put dxcompiler.dll on the path, or use the Vulkan adapter";

impl Adapter {
    /// Every adapter, the most promising first. A simulation uses the first unless it is told otherwise.
    pub fn all() -> Vec<Self> {
        registry::adapters().into_iter().enumerate().map(Self::of).collect()
    }

    /// The adapter with this number of one or two digits, or else the first whose name or backend contains `name`, in
    /// any letter case.
    pub fn find(name: &str) -> Result<Self, GpuError> {
        Ok(Self::all().swap_remove(registry::find(Some(name))?))
    }

    fn of((number, handle): (usize, wgpu::Adapter)) -> Self {
        let (info, subgroups) = (handle.get_info(), handle.features().contains(wgpu::Features::SUBGROUP));
        Self {
            number,
            pci_address: Some(info.device_pci_bus_id.clone()).filter(|address| !address.is_empty()),
            backend: info.backend.to_string(),
            driver: adapter::driver(&info),
            software: adapter::is_software(&info),
            subgroups,
            advice: (info.backend == wgpu::Backend::Dx12 && !subgroups).then_some(ADVICE_FOR_DIRECT3D),
            largest_texture: handle.limits().max_texture_dimension_2d,
            name: info.name,
            handle,
        }
    }
}

impl fmt::Display for Adapter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&adapter::describe(&self.handle.get_info()))
    }
}
