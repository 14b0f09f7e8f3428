//! The slots on a GPU: it keeps them supplied with soups, and fetches their records.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

use cpu_time::ThreadTime;
use wgpu::BufferUsages;

use super::SIDE;
use super::shaders::{SLOT_BYTES, WORKGROUP};
use super::table::Table;
use crate::base::block_on;
use crate::device::{Class, Download, Gpu, GpuError};
use crate::engines::Options;
use crate::exploration::search::arena::CHUNK;

/// The cells of one slot.
const ARENA_BYTES: u64 = (2 * SIDE * SIDE * CHUNK * 4) as u64;

/// A round is one dispatch of each kernel. A soup of Life takes about twenty rounds.
const ROUNDS_PER_SUBMISSION: usize = 24;

/// The submissions that are under way at once, so that the GPU never waits for the host.
const IN_FLIGHT: usize = 3;

/// The length of the queue of soups on the GPU, for each slot. It lasts through all the submissions in flight.
const QUEUE_PER_SLOT: u64 = 8;

/// The words of a report before its records.
const HEADER: usize = 4;

/// How many slots keep a GPU busy. Each is one invocation.
fn enough_to_fill(class: Class, name: &str) -> u64 {
    match class {
        Class::Software => 256,
        // Apple's GPUs share the host's memory, but have as many lanes as a discrete GPU: 128 in each of 7 to 80 cores.
        Class::Integrated if !name.starts_with("Apple") => 2048,
        Class::Integrated | Class::Discrete => 16384,
    }
}

pub(super) struct Slots {
    gpu: Gpu,
    count: u64,
    kernels: [(wgpu::ComputePipeline, wgpu::BindGroup); 2],
    queue: wgpu::Buffer,
    report: wgpu::Buffer,
    parameters: wgpu::Buffer,
    spare: Vec<wgpu::Buffer>,
    in_flight: VecDeque<(u32, Download)>,
    serial: u32,
    /// How many soups have been put in the queue, and how many are known to have been taken from it.
    issued: u64,
    taken: u64,
    /// The processor time that has gone on waiting for reports, which some drivers do by spinning.
    pub waited: Duration,
}

impl Slots {
    /// Makes as many slots as suit `gpu` and the number of `soups`, and as fit in the memory that `options` allow.
    pub fn new(
        gpu: &Gpu,
        shaders: [String; 2],
        table: &Table,
        recipe: &[u32],
        soups: u64,
        options: &Options,
    ) -> Result<Self, GpuError> {
        let compile = |wgsl: String| {
            let source = wgpu::ShaderSource::Wgsl(wgsl.into());
            gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some("search"),
                layout: None,
                module: &gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
                entry_point: Some("main"),
                compilation_options: wgpu::PipelineCompilationOptions {
                    zero_initialize_workgroup_memory: false,
                    constants: &[],
                },
                cache: None,
            })
        };
        let pipelines = block_on(gpu.allocating(|| shaders.map(compile)))?;
        let memory = match gpu.class {
            Class::Discrete => options.memory.unwrap_or(gpu.max_memory()),
            Class::Integrated | Class::Software => options.memory_limit(),
        };
        let (wanted, limits) = (enough_to_fill(gpu.class, &gpu.info.name), gpu.device.limits());
        let room = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(memory / 2);
        let mut count: u64 = 1 << (soups / 4).min(wanted).min(room / ARENA_BYTES).max(WORKGROUP.into()).ilog2();
        loop {
            match block_on(gpu.allocating(|| Self::allocate(gpu, &pipelines, table, recipe, count))) {
                Err(GpuError::OutOfMemory) if count > WORKGROUP.into() && !gpu.is_lost() => count /= 2,
                slots => return slots,
            }
        }
    }

    fn allocate(
        gpu: &Gpu,
        [step, tend]: &[wgpu::ComputePipeline; 2],
        table: &Table,
        recipe: &[u32],
        count: u64,
    ) -> Self {
        let (storage, written) = (BufferUsages::STORAGE, BufferUsages::COPY_DST);
        let (slots, cells) = (gpu.buffer(count * SLOT_BYTES as u64, storage), gpu.buffer(count * ARENA_BYTES, storage));
        let (shapes, recipe) = (gpu.buffer_of(&table.entries, storage), gpu.buffer_of(recipe, storage));
        let queue = gpu.buffer(8 * QUEUE_PER_SLOT * count, storage | written);
        // Enough for a usual submission's records, and for one that has a whole arena.
        let report = gpu.buffer(256 * count + ARENA_BYTES, storage | written | BufferUsages::COPY_SRC);
        let parameters = gpu.buffer(16, BufferUsages::UNIFORM | written);
        let buffers = [&slots, &cells, &shapes, &recipe, &queue, &report, &parameters];
        let kernel = |pipeline: &wgpu::ComputePipeline, buffers: &[&wgpu::Buffer]| {
            let inputs = buffers.iter().map(|buffer| buffer.as_entire_binding());
            (pipeline.clone(), gpu.bind(&pipeline.get_bind_group_layout(0), inputs))
        };
        Self {
            gpu: gpu.clone(),
            count,
            kernels: [kernel(tend, &buffers), kernel(step, &buffers[..2])],
            spare: (0..IN_FLIGHT).map(|_| gpu.readback_buffer(report.size())).collect(),
            queue,
            report,
            parameters,
            in_flight: VecDeque::new(),
            serial: 0,
            issued: 0,
            taken: 0,
            waited: Duration::ZERO,
        }
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    /// How many soups [`Slots::issue`] can be given. They must not wrap around the end of the ring buffer.
    pub fn room(&self) -> u64 {
        let ring = QUEUE_PER_SLOT * self.count;
        (ring - (self.issued - self.taken)).min(ring - self.issued % ring)
    }

    pub fn issue(&mut self, soups: Range<u64>) {
        let numbers: Vec<u64> = soups.collect();
        self.gpu.queue.write_buffer(&self.queue, 8 * self.issued % self.queue.size(), bytemuck::cast_slice(&numbers));
        self.issued += numbers.len() as u64;
    }

    /// Submits more rounds, and passes the records of the oldest submission to `read`. With `hands_over_all`, every slot reports
    /// its soup at its next inspection, finished or not.
    pub fn submit_and_read<T>(&mut self, hands_over_all: bool, read: impl FnOnce(&[u32]) -> T) -> Result<T, GpuError> {
        while let Some(buffer) = self.spare.pop() {
            self.submit(hands_over_all, buffer);
        }
        let ((serial, mut download), began) =
            (self.in_flight.pop_front().expect("every buffer has just been submitted"), ThreadTime::now());
        block_on(self.gpu.wait_for(&mut download))?;
        self.waited += began.elapsed();
        let outcome = self.gpu.read(&download, |bytes| {
            let (&[taken, echoed, _, length], words) =
                bytemuck::cast_slice::<u8, u32>(bytes).split_first_chunk::<HEADER>()?;
            let taken = self.taken + u64::from(taken.wrapping_sub(self.taken as u32));
            let records = words.get(..length as usize).filter(|_| echoed == serial && taken <= self.issued)?;
            self.taken = taken;
            Some(read(records))
        })?;
        self.spare.push(download.buffer);
        outcome.ok_or_else(|| self.gpu.fail(GpuError::failed("it skipped some of its work")))
    }

    fn submit(&mut self, hands_over_all: bool, buffer: wgpu::Buffer) {
        self.serial = self.serial.wrapping_add(1);
        self.gpu.queue.write_buffer(
            &self.parameters,
            0,
            bytemuck::cast_slice(&[self.issued as u32, self.serial, hands_over_all.into()]),
        );
        let mut encoder = self.gpu.encoder();
        // The first word, the count of soups taken, is never reset.
        encoder.clear_buffer(&self.report, 4, Some(4 * (HEADER as u64 - 1)));
        let mut pass = encoder.begin_compute_pass(&Default::default());
        for (pipeline, inputs) in self.kernels.iter().cycle().take(2 * ROUNDS_PER_SUBMISSION) {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, inputs, &[]);
            pass.dispatch_workgroups(self.count as u32 / WORKGROUP, 1, 1);
        }
        drop(pass);
        encoder.copy_buffer_to_buffer(&self.report, 0, &buffer, 0, None);
        self.in_flight.push_back((self.serial, self.gpu.download(buffer, self.gpu.submit(encoder))));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_lane_of_an_apple_gpu_has_a_slot() {
        for (name, cores) in [("Apple M1", 8), ("Apple M4 Max", 40), ("Apple M3 Ultra", 80), ("Apple M1 (G13G B1)", 8)]
        {
            assert!(enough_to_fill(Class::Integrated, name) >= 128 * cores, "{name}");
        }
        assert_eq!(enough_to_fill(Class::Integrated, "Intel(R) UHD Graphics 620"), 2048);
    }
}
