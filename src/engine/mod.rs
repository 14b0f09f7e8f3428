//! The engines that step a world. All give the same cells; they differ only in speed.

mod auto;
mod checkpoint;
mod cpu;
pub(crate) mod gpu;
mod hashlife;
pub(crate) mod interpreter;
mod kind;
mod laps;
mod larger;
mod later;
mod options;
pub(crate) mod reference;
pub(crate) mod simd;

use std::fmt;
use std::ops::ControlFlow;
use std::time::Duration;

use async_trait::async_trait;

pub use kind::EngineKind;
pub(crate) use later::LaterExtent;
#[cfg(not(target_arch = "wasm32"))]
pub(crate) use options::Observer;
pub use options::Options;

use crate::cancel::Cancelled;
use crate::geometry::{Point, Rect, Topology};
use crate::gpu::{Frame, GpuError};
use crate::numbers::Bytes;
use crate::pattern::{Blend, Extent, Pattern, Soup, Viewport, WorldError};
use crate::rule::Rule;
use crate::rule::logic::Logic;

/// On the plane, every engine has a corner of its blocks here, as macrocell files do, so that
/// patterns pass between them without being cut up again.
const LATTICE_ORIGIN: Point = Point::new(0, 1);

/// Why a simulation could not start or go on. The last whole generation is still there.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EngineError {
    /// The engine that was asked for cannot run this rule or grid.
    #[error("the {engine} engine cannot run this: {reason}; the auto and cpu engines run everything")]
    Unsupported {
        /// The engine.
        engine: EngineKind,
        /// What it lacks.
        reason: &'static str,
    },
    /// The cells do not fit in the memory allowed.
    #[error(
        "the {engine} engine needs {} for this, and the limit is {}; use a smaller field, another engine or a higher limit",
        Bytes(*.needed).beside(Bytes(*.limit)), Bytes(*.limit)
    )]
    OutOfMemory {
        /// The engine.
        engine: EngineKind,
        /// The least that would do, in bytes.
        needed: u128,
        /// The budget, in bytes.
        limit: u128,
    },
    /// Cells are about to leave the range of coordinates.
    #[error("the pattern has reached the edge of the plane, 2^62 cells from the origin")]
    EdgeOfPlane,
    /// The generation count would overflow.
    #[error("the last possible generation is 2^64 - 1")]
    EndOfTime,
    /// A [`CancelToken`](crate::CancelToken) stopped the work.
    #[error("the work was cancelled")]
    Cancelled,
    /// The cells do not suit the rule or the grid.
    #[error(transparent)]
    World(#[from] WorldError),
    /// The GPU is missing or has failed.
    #[error(transparent)]
    Gpu(#[from] GpuError),
}

impl From<Cancelled> for EngineError {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled
    }
}

/// A change to the cells. It lies within the grid, and has only states of the rule.
#[derive(Clone, Debug)]
pub(crate) enum Edit {
    Clear(Rect),
    Blend(Pattern, Blend),
    Soup(Soup),
}

impl Edit {
    /// The cells that it can change.
    pub fn area(&self) -> Option<Rect> {
        match self {
            Self::Clear(area) => Some(*area),
            Self::Blend(pattern, _) => pattern.bounds(),
            Self::Soup(soup) => Some(soup.area()),
        }
        .filter(|area| area.area() > 0)
    }

    pub fn applied_to(&self, pattern: &Pattern, rule: Rule) -> Pattern {
        match self {
            Self::Clear(area) => pattern.outside(*area),
            Self::Blend(above, blend) => pattern.blended(above, *blend),
            Self::Soup(soup) => pattern.outside(soup.area()).with(&soup.to_pattern(rule)),
        }
    }
}

/// What stays the same throughout an engine's life.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Setting {
    pub rule: Rule,
    pub topology: Topology,
    /// In bytes.
    pub memory: u64,
}

impl Setting {
    pub fn check_memory(self, engine: EngineKind, needed: u128) -> Result<(), EngineError> {
        let limit = self.memory.into();
        if needed > limit { Err(EngineError::OutOfMemory { engine, needed, limit }) } else { Ok(()) }
    }

    /// Where the blocks of an engine start: at the corner of a bounded grid.
    fn origin(self) -> Point {
        let area = self.topology.area();
        let start = |edge: i64, endless: i64| if edge == Rect::EVERYTHING.x { endless } else { edge };
        Point::new(start(area.x, LATTICE_ORIGIN.x), start(area.y, LATTICE_ORIGIN.y))
    }

    /// On a triangular lattice, 1 if the first cell of a row, counted from the origin of the blocks, sees its neighbours
    /// upside down. As in Golly, the corner of a bounded grid does not, nor the cell (0, 0) of the plane.
    fn triangle_parity(self, row: i64) -> u32 {
        let from_endless = if self.topology.area().y == Rect::EVERYTHING.y { LATTICE_ORIGIN.y } else { 0 };
        ((row ^ from_endless) & 1) as u32
    }
}

/// A hash of the cells on a bounded grid. Each engine has its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Digest {
    engine: EngineKind,
    hash: u64,
}

impl Digest {
    /// False only if the cells certainly differ.
    pub fn may_match(a: Option<Self>, b: Option<Self>) -> bool {
        a.zip(b).is_none_or(|(a, b)| a.engine != b.engine || a.hash == b.hash)
    }
}

/// The inner loop that an engine is stepping with.
#[derive(Clone, Copy, Debug)]
pub(crate) enum KernelId {
    Shader(gpu::Kernel),
    Simd(simd::SimdLevel),
    CellByCell,
}

impl fmt::Display for KernelId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Shader(kernel) => kernel.fmt(f),
            Self::Simd(level) => level.fmt(f),
            Self::CellByCell => f.pad("cell by cell"),
        }
    }
}

type Seconds = f64;

/// Told the generation every few milliseconds while an engine works, and may stop it.
pub(crate) type Watch<'a> = dyn FnMut(u64) -> ControlFlow<()> + 'a;

/// Rows of cells, in the form that an engine keeps them.
pub(crate) enum NativeRows {
    Cpu(cpu::Rows),
    Gpu(gpu::Rows),
}

/// The methods are asynchronous because a browser cannot wait for its GPU in any other way.
#[async_trait(?Send)]
pub(crate) trait Engine: wgpu::WasmNotSend {
    fn kind(&self) -> EngineKind;

    fn kernel(&self) -> KernelId;

    fn generation(&self) -> u64;

    /// Keeps the cells. The change must be even, for the sake of alternating rules.
    fn set_generation(&mut self, generation: u64);

    /// Kills every cell and sets the generation.
    fn reset(&mut self, generation: u64);

    /// The host's memory that it holds, in bytes.
    fn host_bytes(&self) -> u64;

    /// Changes how much of the host's memory it may hold.
    fn set_memory(&mut self, bytes: u64);

    /// How long its steps have been held up by compiling and checking kernels, which a timing should leave out.
    fn setup_time(&self) -> Duration {
        Duration::ZERO
    }

    /// The cells that it has computed since the last call, over all generations. What it knows that it skipped is left
    /// out. HashLife computes no cells in that sense.
    fn take_cell_updates(&mut self) -> u128 {
        0
    }

    /// The next steps are parts of one run to `generation`, which may be long enough to repay a change of engine.
    fn expect_run_to(&mut self, _generation: u64) {}

    /// Steps until `target`, or until `watch` breaks.
    async fn advance_to(&mut self, target: u64, watch: &mut Watch<'_>) -> Result<(), EngineError>;

    /// The same, but a GPU may still be at work when it returns. All that is read afterwards comes after that work.
    async fn queue_to(&mut self, target: u64, watch: &mut Watch<'_>) -> Result<(), EngineError> {
        self.advance_to(target, watch).await
    }

    async fn apply(&mut self, edit: &Edit) -> Result<(), EngineError>;

    async fn snapshot(&mut self, area: Rect) -> Result<Pattern, EngineError>;

    /// Whole rows of a bounded grid, if it has a faster way to copy them than a snapshot.
    #[cfg_attr(target_arch = "wasm32", allow(dead_code, reason = "only ranks copy rows"))]
    async fn copy_rows(&mut self, _area: Rect) -> Result<Option<NativeRows>, EngineError> {
        Ok(None)
    }

    /// Replaces rows with a copy from an engine that has the same options, rule and width. They are an even number of
    /// rows further from the top of the grid than they were.
    #[cfg_attr(target_arch = "wasm32", allow(dead_code, reason = "only ranks copy rows"))]
    async fn paste_rows(&mut self, _area: Rect, _rows: &NativeRows) -> Result<(), EngineError> {
        unreachable!("rows go between engines of one kind")
    }

    async fn extent(&mut self) -> Result<Extent, EngineError> {
        Ok(self.snapshot(Rect::EVERYTHING).await?.extent())
    }

    /// The present extent, which a GPU sends when it gets that far. All have come after [`Engine::advance_to`].
    async fn extent_later(&mut self) -> Result<LaterExtent, EngineError> {
        self.extent().await.map(LaterExtent::known)
    }

    /// The extent at some generation since the last edit, which is the present one unless that would take a wait.
    async fn recent_extent(&mut self) -> Result<(u64, Extent), EngineError> {
        Ok((self.generation(), self.extent().await?))
    }

    async fn digest(&mut self) -> Result<Option<Digest>, EngineError> {
        Ok(None)
    }

    async fn sample(&mut self, viewport: Viewport) -> Result<Frame, EngineError> {
        Ok(Frame::Host(self.snapshot(Rect::EVERYTHING).await?.picture(viewport)))
    }

    async fn load(&mut self, pattern: &Pattern, generation: u64) -> Result<(), EngineError> {
        self.reset(generation);
        self.apply(&Edit::Blend(pattern.clone(), Blend::Draw)).await
    }
}

/// The `cpu` engine, with no cells. If the options say that it is dense, it skips nothing on a bounded grid.
///
/// One step of a large field can take many seconds, and a [`Watch`] is asked only between steps. So their cancel token
/// also makes it drop the step that is under way.
fn on_the_cpu(setting: Setting, options: &Options) -> Box<dyn Engine> {
    match setting.rule.larger() {
        Some(rule) => Box::new(larger::LargerCpu::new(setting, rule, options)),
        None => Box::new(cpu::Cpu::new(setting, Logic::of(setting.rule), options)),
    }
}

/// An engine with no cells.
pub(crate) async fn start(
    kind: EngineKind,
    setting: Setting,
    options: &Options,
) -> Result<Box<dyn Engine>, EngineError> {
    kind.supports(setting.rule, setting.topology)?;
    Ok(match kind {
        EngineKind::Auto => Box::new(auto::Auto::new(setting, options.clone()).await?),
        EngineKind::Gpu => {
            let (gpu, &Options { gpu_plan, memory, is_dense, .. }) = (options.open_gpu().await?, options);
            match gpu::GpuEngine::new(gpu, setting, gpu_plan, memory, is_dense).await? {
                engine if options.skips_checkpoints => Box::new(engine),
                engine => Box::new(checkpoint::Checkpointed::new(engine, setting)),
            }
        }
        EngineKind::Cpu => on_the_cpu(setting, options),
        EngineKind::HashLife => Box::new(hashlife::HashLife::new(setting, options.simd)),
        EngineKind::Reference => Box::new(reference::Reference::new(setting, options.observer.token.clone())),
    })
}

#[cfg(test)]
mod tests;
