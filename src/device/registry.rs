//! The one list of adapters that a process has, and its one device on each.
//!
//! NVIDIA's driver crashes when a process opens many devices, or opens and closes them on several threads. So a device
//! is opened once, under a lock, and stays open. Simulations take it on [`Loan`].

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use wgpu::{Adapter, Backend};

use super::{Gpu, GpuError, adapter};
use crate::base::{Logged, block_on};

struct Registry {
    process: u32,
    adapters: Vec<Adapter>,
    devices: Vec<Option<Gpu>>,
}

fn with_registry<T>(work: impl FnOnce(&mut Registry) -> T) -> T {
    static REGISTRY: Mutex<Option<Registry>> = Mutex::new(None);
    let (mut registry, process) = (REGISTRY.lock().unwrap_or_else(PoisonError::into_inner), std::process::id());
    // The child of a fork has none of the driver's threads, so it can neither use its parent's devices nor close them.
    std::mem::forget(registry.take_if(|it| it.process != process));
    work(registry.get_or_insert_with(|| {
        let adapters = block_on(adapter::adapters(&adapter::instance(None)));
        Registry { process, devices: vec![None; adapters.len()], adapters }
    }))
}

/// Every adapter, the most promising first. An adapter's place here is its number.
pub(crate) fn adapters() -> Vec<Adapter> {
    with_registry(|registry| registry.adapters.clone())
}

/// The number of the best adapter that `name` picks.
pub(crate) fn find(name: Option<&str>) -> Result<usize, GpuError> {
    Ok(adapter::matching(&adapters(), name)?[0])
}

/// The device on the adapter with this number. One that was lost is replaced.
pub(crate) fn open(number: usize) -> Result<Gpu, GpuError> {
    with_registry(|Registry { process, adapters, devices }| {
        let backend = adapters[number].get_info().backend;
        let on_new_instance = || {
            let found = block_on(adapter::adapters(&adapter::instance(Some(backend))));
            block_on(Gpu::on(adapter::counterpart(adapters, number, &found).ok_or(GpuError::NoAdapter)?))
        };
        let gpu = match &devices[number] {
            // An OpenGL context serves one thread at a time, and wgpu panics if another has to wait long for it.
            _ if backend == Backend::Gl => return on_new_instance(),
            Some(gpu) if !gpu.is_lost() => gpu.clone(),
            // Whatever lost the device, such as a reset of the card, may have spoiled its instance too.
            Some(_) => on_new_instance()?,
            None => block_on(Gpu::on(&adapters[number]))?,
        };
        devices[number] = Some(gpu.clone());
        gpu.borrowers.0.fetch_add(1, Ordering::Relaxed);
        Ok(Gpu { _loan: Some(Arc::new(Loan { gpu: gpu.clone(), process: *process })), ..gpu })
    })
}

/// How many loans of a device there are.
#[derive(Debug, Default)]
pub(super) struct Borrowers(AtomicUsize);

impl Borrowers {
    pub fn are_several(&self) -> bool {
        self.0.load(Ordering::Relaxed) > 1
    }
}

/// One use of a device that stays open. Its end waits for the work in the queue, as closing the device would. That
/// frees the memory which the work holds, and a driver can crash if the process ends while it is still busy.
#[derive(Debug)]
pub(super) struct Loan {
    gpu: Gpu,
    process: u32,
}

impl Drop for Loan {
    fn drop(&mut self) {
        if self.process == std::process::id() && !self.gpu.is_lost() {
            block_on(self.gpu.run(self.gpu.encoder())).or_log("wait for a device's last work");
        }
        self.gpu.borrowers.0.fetch_sub(1, Ordering::Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn threads_get_the_same_device_until_it_is_lost() {
        let Some(number) = adapters().iter().position(|it| it.get_info().backend != Backend::Gl) else {
            return crate::testing::skip("there is no GPU adapter");
        };
        let is_same = |a: &Gpu, b: &Gpu| Arc::ptr_eq(&a.fault, &b.fault);
        let first = open(number).unwrap();
        let others = [(); 8].map(|()| std::thread::spawn(move || open(number).unwrap()));
        assert!(others.into_iter().all(|thread| is_same(&thread.join().unwrap(), &first)));

        first.fail(GpuError::lost(""));
        let second = open(number).unwrap();
        assert!(!is_same(&second, &first) && second.check().is_ok() && second.info.name == first.info.name);
        assert!(is_same(&open(number).unwrap(), &second));
    }
}
