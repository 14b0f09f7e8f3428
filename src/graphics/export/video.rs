//! Video, written as its frames come: YUV4MPEG2 as it is, and other kinds by piping that through `ffmpeg`.

use std::io::{self, BufWriter, Read, Seek, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use super::{ExportError, Medium};
use crate::base::{CancelToken, Logged};
use crate::cells::Size;
use crate::graphics::render::Canvas;

/// How long a stop, or the end of `ffmpeg`, can go unseen.
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// Luma and the two differences, by BT.601 in its limited range, which is what readers of this format assume.
fn y_cb_cr(colour: [u8; 3]) -> [u8; 3] {
    let [red, green, blue] = colour.map(|it| f32::from(it) / 255.0);
    let luma = 0.299 * red + 0.587 * green + 0.114 * blue;
    [16.0 + 219.0 * luma, 128.0 + 224.0 * (blue - luma) / 1.772, 128.0 + 224.0 * (red - luma) / 1.402]
        .map(|level| level.round() as u8)
}

/// An uncompressed stream. Every pixel has its own colour (4:4:4), so that lone cells keep theirs.
pub(super) struct Y4m<W>(W);

impl<W: Write> Y4m<W> {
    pub fn new(mut out: W, size: Size, frames_per_second: u8) -> io::Result<Self> {
        let Size { width, height } = size;
        writeln!(out, "YUV4MPEG2 W{width} H{height} F{frames_per_second}:1 Ip A1:1 C444 XCOLORRANGE=LIMITED")?;
        Ok(Self(out))
    }

    pub fn add(&mut self, canvas: &Canvas) -> io::Result<()> {
        let mut levels = [[0; 3]; 256];
        levels.iter_mut().zip(canvas.colours()).for_each(|(levels, &colour)| *levels = y_cb_cr(colour));
        self.0.write_all(b"FRAME\n")?;
        (0..3).try_for_each(|plane| {
            self.0.write_all(&Vec::from_iter(canvas.pixels().iter().map(|&pixel| levels[usize::from(pixel)][plane])))
        })
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// A running `ffmpeg`. Dropping it ends the process, and removes its files.
pub(super) struct Ffmpeg {
    process: Child,
    /// It goes back to the start of a video to finish it, so it cannot write to a pipe.
    video: tempfile::TempPath,
    complaints: std::fs::File,
}

fn not_started(medium: Medium, error: io::Error) -> ExportError {
    match error.kind() {
        io::ErrorKind::NotFound => ExportError::NoFfmpeg(medium),
        _ => ExportError::Ffmpeg(error.to_string()),
    }
}

/// The encoder whose video browsers play, and its settings. Left to itself, an `ffmpeg` without it picks another, such
/// as MPEG-4 Part 2, which they do not.
fn encoder_for(medium: Medium) -> (&'static str, &'static str) {
    match medium {
        Medium::Mp4 => ("libx264", "-crf 18 -preset fast -movflags +faststart"),
        _ => ("libvpx-vp9", "-crf 24 -b:v 0 -cpu-used 5 -row-mt 1"),
    }
}

/// Ctrl-C goes to a whole group of processes, or to all on a console. Apart from ours, `ffmpeg` cannot take it for the
/// end of the video.
fn ffmpeg() -> Command {
    let mut command = Command::new("ffmpeg");
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(
        &mut command,
        windows_sys::Win32::System::Threading::CREATE_NO_WINDOW,
    );
    command
}

impl Ffmpeg {
    pub fn check(medium: Medium) -> Result<(), ExportError> {
        let listing = ffmpeg().arg("-encoders").output().map_err(|error| not_started(medium, error))?;
        let (encoder, _) = encoder_for(medium);
        let is_listed = String::from_utf8_lossy(&listing.stdout).split_whitespace().any(|word| word == encoder);
        // One that fails here fails again on the video, and what it says then is reported.
        if is_listed || !listing.status.success() { Ok(()) } else { Err(ExportError::NoEncoder { medium, encoder }) }
    }

    pub fn start(medium: Medium) -> Result<Self, ExportError> {
        let video = tempfile::Builder::new().prefix("gpulife-").tempfile()?.into_temp_path();
        let complaints = tempfile::tempfile()?;
        let (mut command, (encoder, settings)) = (ffmpeg(), encoder_for(medium));
        // Browsers and phones play only 4:2:0.
        command.args("-v error -y -f yuv4mpegpipe -i - -pix_fmt yuv420p -colorspace smpte170m".split(' '));
        command.args(["-c:v", encoder]).args(settings.split(' ')).args(["-f", medium.ending()]).arg(&video);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(complaints.try_clone()?);
        Ok(Self { process: command.spawn().map_err(|error| not_started(medium, error))?, video, complaints })
    }

    /// Gives it the stream that `film` writes, and copies the finished video to `out`.
    pub fn encode(
        mut self,
        mut out: impl Write,
        token: &CancelToken,
        film: impl FnOnce(&mut dyn Write) -> Result<(), ExportError>,
    ) -> Result<(), ExportError> {
        let input = self.process.stdin.take().ok_or_else(|| io::Error::other("ffmpeg has no input"))?;
        let (has_taken_all, status) = std::thread::scope(|scope| {
            let ((abandon, abandoned), process) = (mpsc::channel::<()>(), &mut self.process);
            // A write waits while ffmpeg works on a frame, which can take many seconds, so another thread ends it.
            let ending = scope.spawn(move || {
                loop {
                    if token.is_cancelled() || abandoned.recv_timeout(POLL_INTERVAL) != Err(RecvTimeoutError::Timeout) {
                        process.kill()?;
                        return process.wait();
                    } else if let Some(status) = process.try_wait()? {
                        return Ok(status);
                    }
                }
            });
            let has_taken_all = match film(&mut BufWriter::new(input)) {
                // It has stopped reading, and will say why.
                Err(ExportError::Io(_)) => false,
                other => other.map(|()| true)?,
            };
            let status = ending.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            drop(abandon);
            Ok::<_, ExportError>((has_taken_all, status))
        })?;
        if !status.success() || !has_taken_all {
            let mut words = Vec::new();
            self.complaints.rewind().and_then(|()| self.complaints.read_to_end(&mut words))?;
            let first = String::from_utf8_lossy(&words).lines().next().map(String::from);
            return Err(ExportError::Ffmpeg(first.unwrap_or_else(|| status.to_string())));
        }
        io::copy(&mut std::fs::File::open(&self.video)?, &mut out)?;
        Ok(out.flush()?)
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).or_log("end ffmpeg");
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_colour_bars_have_their_published_levels() {
        let bars = [[0, 0, 0], [255, 255, 255], [255, 0, 0], [0, 255, 0], [0, 0, 255]].map(super::y_cb_cr);
        assert_eq!(bars, [[16, 128, 128], [235, 128, 128], [81, 90, 240], [145, 54, 34], [41, 240, 110]]);
    }
}
