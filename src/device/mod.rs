//! A GPU device, shared by the engine and the renderer.

pub(crate) mod adapter;
mod budget;
mod error;
#[cfg(not(target_arch = "wasm32"))]
mod listing;
mod queue;
pub(crate) mod registry;
mod resources;
mod test_card;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

pub use error::GpuError;
#[cfg(not(target_arch = "wasm32"))]
pub use listing::Adapter;
pub(crate) use queue::is_caught_panic;
pub(crate) use queue::{Download, Submission};
pub(crate) use test_card::TestCard;

use crate::cells::{Picture, Raster};

/// No card has more memory. A larger field is refused before any of it is allocated.
const LARGEST_CARD: u64 = 1 << 40;

/// In invocations.
const LARGEST_WORKGROUP: u32 = 128;

/// A device, and what it takes to use it.
#[derive(Clone, Debug)]
pub(crate) struct SharedDevice {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

/// The samples for one picture of the field, wherever the engine made them.
#[derive(Clone, Debug)]
pub(crate) enum Frame {
    Host(Picture),
    /// The samples are at the top left of the texture. The engine uses it again once nothing else shares it.
    Device {
        raster: Raster,
        samples: Arc<wgpu::Texture>,
        /// The window shows only what is on its present device.
        gpu: Gpu,
    },
}

/// The kind of processor that runs the shaders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    /// The CPU.
    Software,
    /// A GPU that uses the host's memory, or does not say.
    Integrated,
    /// A card with its own memory.
    Discrete,
}

#[derive(Clone, Debug)]
pub(crate) struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub info: Arc<wgpu::AdapterInfo>,
    pub class: Class,
    pub can_compute: bool,
    /// The time from submitting no work at all to hearing that it is done.
    pub round_trip: Duration,
    /// Whether another thread presents frames from this device.
    pub has_window: bool,
    /// Whether two threads step on it at once, as a rank's do.
    pub has_two_steppers: bool,
    pub counts: Arc<Counts>,
    test_card: Option<TestCard>,
    /// The first thing that went wrong. wgpu reports errors out of line, and would panic by default.
    fault: Arc<OnceLock<GpuError>>,
    submitting: Arc<Mutex<()>>,
    adapter: wgpu::Adapter,
    borrowers: Arc<registry::Borrowers>,
    _loan: Option<Arc<registry::Loan>>,
}

/// What has been asked of a device since it was opened.
#[derive(Debug, Default)]
pub(crate) struct Counts {
    /// Buffers, textures and bind groups.
    pub resources: AtomicU64,
    pub pipelines: AtomicU64,
    pub submissions: AtomicU64,
    pub waits: AtomicU64,
}

/// Adds one, and returns the sum.
pub(crate) fn count(counter: &AtomicU64) -> u64 {
    counter.fetch_add(1, Ordering::Relaxed) + 1
}

/// Keeps the first fault, which is the cause of any that follow.
fn note(fault: &OnceLock<GpuError>, error: GpuError) {
    if let Err(error) = fault.set(error) {
        log::debug!("after an earlier fault: {error}");
    }
}

impl Gpu {
    /// A new device. [`registry::open`] gives the one that simulations share.
    pub async fn on(adapter: &wgpu::Adapter) -> Result<Self, GpuError> {
        Self::request(adapter, false).await
    }

    /// A device on which no wait keeps another thread from presenting.
    pub async fn for_a_window(adapter: &wgpu::Adapter) -> Result<Self, GpuError> {
        Self::request(adapter, true).await
    }

    async fn request(adapter: &wgpu::Adapter, has_window: bool) -> Result<Self, GpuError> {
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & wgpu::Features::SUBGROUP,
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = adapter.request_device(&descriptor).await.map_err(GpuError::failed)?;
        let fault = Arc::<OnceLock<GpuError>>::default();
        let (on_error, on_loss) = (Arc::clone(&fault), Arc::clone(&fault));
        device.on_uncaptured_error(Arc::new(move |error| note(&on_error, error.into())));
        device.set_device_lost_callback(move |_, why| note(&on_loss, GpuError::lost(&why)));
        Self::new(SharedDevice { adapter: adapter.clone(), device, queue }, fault, has_window).await
    }

    /// Its owner keeps the device's handlers, so a loss shows only when results fail to come.
    pub async fn sharing(shared: SharedDevice) -> Result<Self, GpuError> {
        if shared.device.limits().max_compute_invocations_per_workgroup < LARGEST_WORKGROUP {
            return Err(GpuError::failed("the device's limits are too low for compute shaders"));
        }
        Self::new(shared, Arc::default(), false).await
    }

    async fn new(shared: SharedDevice, fault: Arc<OnceLock<GpuError>>, has_window: bool) -> Result<Self, GpuError> {
        let SharedDevice { adapter, device, queue } = shared;
        let info = Arc::new(adapter.get_info());
        let mut gpu = Self {
            device,
            queue,
            class: adapter::class(&info),
            info,
            can_compute: adapter::can_compute(&adapter),
            round_trip: Duration::ZERO,
            has_window,
            has_two_steppers: false,
            counts: Arc::default(),
            test_card: None,
            fault,
            submitting: Arc::default(),
            adapter,
            borrowers: Arc::default(),
            _loan: None,
        };
        if gpu.can_compute {
            gpu.round_trip = gpu.time_round_trip().await?;
        }
        Ok(match TestCard::from_environment() {
            Some(card) => gpu.posing_as(card),
            None => gpu,
        })
    }

    pub fn is_software(&self) -> bool {
        self.class == Class::Software
    }

    /// Whether a test has set the switch that makes it fail on cue.
    pub fn is_test_card(&self) -> bool {
        self.test_card.is_some()
    }

    /// Whether it could beat the CPU.
    pub fn is_worth_using(&self) -> bool {
        self.can_compute && !self.is_software() && !self.is_lost()
    }

    /// More bytes than this certainly do not fit. Below it, the driver says when it is full.
    pub fn max_memory(&self) -> u64 {
        self.test_card.and_then(|card| card.memory).unwrap_or(LARGEST_CARD)
    }

    pub fn can_show(&self, frame: &Frame) -> bool {
        !matches!(frame, Frame::Device { gpu, .. } if !Arc::ptr_eq(&gpu.fault, &self.fault))
    }

    pub fn check(&self) -> Result<(), GpuError> {
        self.fault.get().map_or(Ok(()), |fault| Err(fault.clone()))
    }

    /// Whether nothing on the device can be trusted any more.
    pub fn is_lost(&self) -> bool {
        self.fault.get().is_some()
    }

    /// Gives the device up for lost, and returns the first reason that there was to.
    pub fn fail(&self, error: GpuError) -> GpuError {
        self.fault.get_or_init(|| error).clone()
    }
}
