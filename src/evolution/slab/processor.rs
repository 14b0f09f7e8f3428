//! The engine, the card and the memory that a rank takes, among the ranks on its machine.

use crate::base::Logged;
use crate::cells::World;
use crate::device::{Gpu, GpuError, adapter, registry};
use crate::engines::{EngineError, EngineKind, Options};

/// The card for the `nth` rank on this machine. They take in turn the adapters that are of the same kind as the best.
fn open_card(name: Option<&str>, nth: usize) -> Result<Gpu, GpuError> {
    let all = registry::adapters();
    let kind = |number: usize| (all[number].get_info().backend, all[number].get_info().device_type);
    let named = adapter::matching(&all, name)?;
    let alike = Vec::from_iter(named.iter().filter(|&&number| kind(number) == kind(named[0])));
    registry::open(*alike[nth % alike.len()])
}

/// `auto` is a real card if there is one, and otherwise the CPU. It cannot race them, since ranks wait for each other.
pub(super) fn options_for(
    options: &Options,
    world: &World,
    (nth, ranks): (usize, usize),
) -> Result<Options, EngineError> {
    let open = || options.gpu.clone().map_or_else(|| open_card(options.adapter.as_deref(), nth), Ok);
    let gpu = match options.engine {
        EngineKind::Gpu if options.shared_device.is_none() => Some(open()?),
        EngineKind::Auto if EngineKind::Gpu.supports(world.rule, world.topology).is_ok() => {
            open().or_log("open a GPU").filter(Gpu::is_worth_using)
        }
        _ => None,
    };
    let engine = match options.engine {
        EngineKind::Auto if gpu.is_some() => EngineKind::Gpu,
        EngineKind::Auto => EngineKind::Cpu,
        named => named,
    };
    let limit = options.memory_limit();
    Ok(Options {
        engine,
        gpu: gpu.map(|mut gpu| {
            gpu.has_two_steppers = true;
            gpu
        }),
        memory_held_elsewhere: if options.memory.is_some() { 0 } else { limit - limit / ranks as u64 },
        // A rank cannot stop, or go back to a copy of its own, without the others.
        skips_checkpoints: true,
        ..options.clone().unwatched()
    })
}
