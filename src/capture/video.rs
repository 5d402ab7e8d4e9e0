//! MP4 and WebM, through the `ffmpeg` on the search path.

use std::ffi::OsString;
use std::io::{Read, Seek, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use image::RgbaImage;

use super::{Film, Progress};
use crate::diag::{Diagnostic, Report, Result};
use crate::document::Frames;

/// Encoders with their options, the best first. Not every build of ffmpeg has each.
const FOR_MP4: &[&str] = &["libx264 -crf 16 -preset fast", "libopenh264 -b:v 20M", "mpeg4 -q:v 2"];
const FOR_WEBM: &[&str] =
    &["libvpx-vp9 -crf 22 -b:v 0 -cpu-used 5 -row-mt 1", "libvpx -crf 6 -b:v 20M -auto-alt-ref 0"];

/// The arguments for ffmpeg, but for the output.
pub struct Video(String);

fn cannot_run(error: std::io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot run ffmpeg, which makes MP4 and WebM files: {error}"))
        .help("install ffmpeg and put it on the PATH; .apng, .gif and numbered .png files need nothing")
}

/// Whether there is an ffmpeg on the search path.
pub fn has_ffmpeg() -> bool {
    let name = format!("ffmpeg{}", std::env::consts::EXE_SUFFIX);
    std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).any(|folder| folder.join(&name).is_file())
}

impl Video {
    /// Fails before anything is drawn if the video cannot be made.
    pub fn plan(film: Film, frames: &Frames, report: &mut Report) -> Result<Self> {
        let ([width, height], fps, mp4) = (frames.size().to_array(), frames.fps(), film == Film::Mp4);
        if mp4 && frames.are_transparent() {
            return Err(Diagnostic::error("an MP4 file has no alpha").help("with --transparent, write .webm or .apng"));
        }
        let listing = Command::new("ffmpeg").args(["-hide_banner", "-encoders"]).output().map_err(cannot_run)?;
        let listing = String::from_utf8_lossy(&listing.stdout);
        let (choices, container) = if mp4 { (FOR_MP4, "mp4 -movflags +faststart") } else { (FOR_WEBM, "webm") };
        let name = |choice: &'static str| choice.split(' ').next().unwrap_or_default();
        let encoder = choices.iter().find(|choice| listing.split_whitespace().any(|word| word == name(choice)));
        let encoder = encoder.ok_or_else(|| {
            Diagnostic::error(format!("this ffmpeg has no encoder for the format, such as {}", name(choices[0])))
        })?;
        let [right, bottom] = [width, height].map(|side| side % 2);
        let mut padding = String::new();
        if mp4 && right + bottom > 0 {
            let (width, height) = (width + right, height + bottom);
            report.warn(Diagnostic::error(format!(
                "an MP4's sides are even, so its edge is repeated to {width}x{height}"
            )));
            padding = format!("pad={width}:{height},fillborders=right={right}:bottom={bottom}:mode=smear,");
        }
        let pixels = if frames.are_transparent() { "yuva420p" } else { "yuv420p" };
        // Without -xerror, ffmpeg reports success when the disk fills as it ends the file.
        // Players guess the matrix of a video that does not name it, and the colours shift. Older versions of ffmpeg
        // take the names from options, and newer ones from the frames. Without `full_chroma_inp`, older ones read past
        // the end of an odd row.
        Ok(Self(format!(
            "-loglevel error -xerror -y -f rawvideo -pixel_format rgba -video_size {width}x{height} -framerate {fps} -i pipe:0 \
             -vf {padding}scale=out_color_matrix=bt709:out_range=tv:flags=bicubic+accurate_rnd+full_chroma_inp,\
             format={pixels},setparams=color_primaries=bt709:color_trc=iec61966-2-1 \
             -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv \
             -fflags +bitexact -c:v {encoder} -f {container}"
        )))
    }

    pub fn start(&self, output: &Path, progress: &dyn Progress) -> Result<Ffmpeg> {
        // Without the protocol, a name could be read as an option or an address.
        let mut target = OsString::from("file:");
        target.push(output);
        let complaints = tempfile::tempfile().map_err(cannot_run)?;
        let mut command = Command::new("ffmpeg");
        command.args(self.0.split_whitespace()).arg(&target).stdin(Stdio::piped()).stdout(Stdio::null());
        let mut child = command.stderr(complaints.try_clone().map_err(cannot_run)?).spawn().map_err(cannot_run)?;
        let (pipe, child) = (child.stdin.take(), Arc::new(Mutex::new(child)));
        let running = Arc::clone(&child);
        progress.if_cut_off(Box::new(move || kill(&running)));
        Ok(Ffmpeg { child, pipe, complaints, target })
    }
}

/// A running encoder. Dropping it ends it.
pub struct Ffmpeg {
    child: Arc<Mutex<Child>>,
    pipe: Option<ChildStdin>,
    complaints: std::fs::File,
    /// The temporary file's name as ffmpeg prints it, which means nothing to the user.
    target: OsString,
}

impl Ffmpeg {
    pub fn add(&mut self, picture: &RgbaImage) -> Result<()> {
        match self.pipe.as_mut().map(|pipe| pipe.write_all(picture)) {
            Some(Ok(())) => Ok(()),
            _ => self.finish().and(Err(Diagnostic::error("ffmpeg ended before the last frame"))),
        }
    }

    pub fn finish(&mut self) -> Result<()> {
        self.pipe = None;
        // `wait` would hold the lock, and so keep an interrupt from killing it.
        let status = loop {
            let ended = self.child.lock().unwrap_or_else(PoisonError::into_inner).try_wait().map_err(cannot_run)?;
            match ended {
                Some(status) => break status,
                None => std::thread::sleep(Duration::from_millis(2)),
            }
        };
        if status.success() {
            return Ok(());
        }
        let mut said = Vec::new();
        _ = self.complaints.rewind().and_then(|()| self.complaints.read_to_end(&mut said));
        let said = String::from_utf8_lossy(&said).replace(&*self.target.to_string_lossy(), "the file");
        Err(Diagnostic::error(format!("ffmpeg failed ({status}): {}", said.trim())))
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        kill(&self.child);
    }
}

fn kill(child: &Mutex<Child>) {
    let mut child = child.lock().unwrap_or_else(PoisonError::into_inner);
    _ = child.kill();
    _ = child.wait();
}
