//! Submitting work, waiting for it, and reading its results.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{MutexGuard, PoisonError};
use std::time::Duration;

use flume::{Receiver, TryRecvError};
use web_time::Instant;
use wgpu::{PollError, PollType};

use super::{Gpu, GpuError, count};
use crate::base::Logged;
use crate::cells::Rect;

/// Beside another thread, a wait sleeps between looks for an eighth of the time that it has taken, within these bounds.
const SHORTEST_SLEEP: Duration = Duration::from_micros(100);
const LONGEST_SLEEP: Duration = Duration::from_millis(2);

/// A round trip as long as this comes from a timer, and is not measured again.
const TIMER_TICK: Duration = Duration::from_millis(20);

/// One between this and a tick may be the fault of a busy host, and is measured a few more times.
const PROMPT_TRIP: Duration = Duration::from_millis(2);
const MAX_TRIPS: u32 = 6;

/// Work that the GPU has been given.
#[must_use]
#[derive(Clone)]
pub(crate) struct Submission {
    index: wgpu::SubmissionIndex,
    /// When it went to the driver. The time that the host took to record it comes before.
    pub at: Instant,
}

/// A buffer on its way to the host.
pub(crate) struct Download {
    pub buffer: wgpu::Buffer,
    pub after: Submission,
    mapped: Receiver<()>,
    has_arrived: bool,
}

/// Whether a panic is one that [`Gpu`] turns into an error, so that a program need not print it.
pub(crate) fn is_caught_panic(panic: &std::panic::PanicHookInfo) -> bool {
    panic.payload_as_str().is_some_and(|message| message.starts_with("Error in Device::poll"))
}

impl Gpu {
    /// Keeps other threads from submitting, as configuring a surface requires.
    pub fn hold_submissions(&self) -> MutexGuard<'_, ()> {
        self.submitting.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    pub fn submit(&self, encoder: wgpu::CommandEncoder) -> Submission {
        let (commands, _held) = (encoder.finish(), self.hold_submissions());
        let (number, card) = (Some(count(&self.counts.submissions)), self.test_card.unwrap_or_default());
        if card.lost_at == number {
            self.fail(GpuError::lost(""));
            self.device.destroy();
        }
        let at = Instant::now();
        Submission { index: self.queue.submit((card.skipped_at != number).then_some(commands)), at }
    }

    /// Submits `encoder`, waits for it, and returns how long that took.
    pub async fn run(&self, encoder: wgpu::CommandEncoder) -> Result<Duration, GpuError> {
        let (sender, done) = flume::bounded(1);
        let submission = self.submit(encoder);
        self.queue.on_submitted_work_done(move || _ = sender.send(()));
        self.receive(&submission, &done).await?;
        Ok(submission.at.elapsed())
    }

    /// Asks for what a submission leaves in a [`Gpu::readback_buffer`].
    pub fn download(&self, buffer: wgpu::Buffer, after: Submission) -> Download {
        let (sender, mapped) = flume::bounded(1);
        // A failure drops the sender, which the receiver sees.
        buffer.map_async(wgpu::MapMode::Read, .., move |result| {
            if result.or_log("map a buffer").is_some() {
                _ = sender.send(());
            }
        });
        Download { buffer, after, mapped, has_arrived: false }
    }

    /// It does not wait.
    pub fn has_arrived(&self, download: &mut Download) -> Result<bool, GpuError> {
        if !download.has_arrived {
            self.poll(PollType::Poll)?;
            download.has_arrived = self.has_signalled(&download.mapped)?;
        }
        Ok(download.has_arrived)
    }

    pub async fn wait_for(&self, download: &mut Download) -> Result<(), GpuError> {
        if !self.has_arrived(download)? {
            self.receive(&download.after, &download.mapped).await?;
            download.has_arrived = true;
        }
        Ok(())
    }

    /// Shows `read` the bytes of a download that has arrived. Its buffer can then be used again.
    pub fn read<T>(&self, download: &Download, read: impl FnOnce(&[u8]) -> T) -> Result<T, GpuError> {
        let outcome = read(&download.buffer.get_mapped_range(..).map_err(|_| self.lost_results())?);
        download.buffer.unmap();
        Ok(outcome)
    }

    fn lost_results(&self) -> GpuError {
        self.fail(GpuError::failed("it gave no results"))
    }

    fn has_signalled(&self, signal: &Receiver<()>) -> Result<bool, GpuError> {
        match signal.try_recv() {
            Err(TryRecvError::Disconnected) => Err(self.lost_results()),
            received => Ok(received.is_ok()),
        }
    }

    /// Waits for a callback that follows `submission`.
    async fn receive(&self, submission: &Submission, signal: &Receiver<()>) -> Result<(), GpuError> {
        count(&self.counts.waits);
        let began = Instant::now();
        // A browser makes the callback by itself. Natively, a poll does.
        while !crate::base::platform::IS_WEB {
            // A blocking poll holds a lock that other threads need, so it would stop them for as long. And
            // if a driver ends one early while another thread empties the queue, wgpu panics.
            self.poll(match self.has_window || self.has_two_steppers || self.borrowers.are_several() {
                true => PollType::Poll,
                false => PollType::Wait { submission_index: Some(submission.index.clone()), timeout: None },
            })?;
            if self.has_signalled(signal)? {
                return Ok(());
            }
            std::thread::sleep((began.elapsed() / 8).clamp(SHORTEST_SLEEP, LONGEST_SLEEP));
        }
        signal.recv_async().await.map_err(|_| self.lost_results())?;
        self.check()
    }

    fn poll(&self, how: PollType) -> Result<(), GpuError> {
        self.check()?;
        // wgpu panics if the driver reports a lost device to a poll.
        match catch_unwind(AssertUnwindSafe(|| self.device.poll(how))) {
            Ok(Ok(_) | Err(PollError::Timeout)) => self.check(),
            Ok(Err(error)) => Err(self.fail(GpuError::failed(error))),
            // The panic hook has logged it.
            Err(_) => Err(self.fail(GpuError::lost(""))),
        }
    }

    /// Firefox reports finished work on a timer, so a trip may end early by luck. Each one here starts as the last
    /// ends, and so takes a whole tick.
    pub(super) async fn time_round_trip(&self) -> Result<Duration, GpuError> {
        self.run(self.encoder()).await?;
        let mut shortest = Duration::MAX;
        for trips in 1..=MAX_TRIPS {
            shortest = shortest.min(self.run(self.encoder()).await?);
            let is_timer = crate::base::platform::IS_WEB && shortest > TIMER_TICK;
            if is_timer || trips >= 2 && !(PROMPT_TRIP..TIMER_TICK).contains(&shortest) {
                break;
            }
        }
        Ok(shortest)
    }

    /// Records the copy of a rectangle of texels. Returns the buffer that they go to, and the bytes in each of its
    /// rows.
    pub fn copy_texels(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        texture: &wgpu::Texture,
        texels: Rect,
    ) -> (wgpu::Buffer, usize) {
        let (width, height) = (texels.width as u32, texels.height as u32);
        let row_bytes = width * texture.format().block_copy_size(None).unwrap_or(4);
        let stride = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = self.readback_buffer(u64::from(stride) * texels.height);
        let origin = wgpu::Origin3d { x: texels.x as u32, y: texels.y as u32, z: 0 };
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(stride), rows_per_image: None };
        encoder.copy_texture_to_buffer(
            wgpu::TexelCopyTextureInfo { origin, ..texture.as_image_copy() },
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        );
        (buffer, stride as usize)
    }

    /// The top-left texels of a texture that has four bytes in each, row after row.
    pub async fn read_texels(&self, texture: &wgpu::Texture, size: crate::Size) -> Result<Vec<u32>, GpuError> {
        let mut encoder = self.encoder();
        let (buffer, stride) =
            self.copy_texels(&mut encoder, texture, Rect::new(0, 0, size.width.into(), size.height.into()));
        let rows = |bytes: &[u8]| {
            let row = |padded: &[u8]| bytemuck::pod_collect_to_vec::<u8, u32>(&padded[..4 * size.width as usize]);
            bytes.chunks(stride).flat_map(row).collect()
        };
        let mut download = self.download(buffer, self.submit(encoder));
        self.wait_for(&mut download).await?;
        self.read(&download, rows)
    }
}
