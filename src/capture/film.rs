//! Video and animation output: all frames are streamed into one file.

use std::fs::File;
use std::io::BufWriter;
use std::path::Path;

use image::RgbaImage;

use super::video::Video;
use super::{Progress, Record, gif, render_pipelined};
use crate::diag::{Diagnostic, Report, Result};
use crate::document::Frames;
use crate::files::{self, Staged};
use crate::formats::Content;
use crate::render::Renderer;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Film {
    Apng,
    Gif,
    Mp4,
    Webm,
}

impl Film {
    /// The format that the file's extension selects.
    pub fn named(path: &Path) -> Option<Self> {
        match files::extension(path).as_str() {
            "apng" => Some(Self::Apng),
            "gif" => Some(Self::Gif),
            "mp4" => Some(Self::Mp4),
            "webm" => Some(Self::Webm),
            _ => None,
        }
    }

    pub fn content(self) -> Content {
        match self {
            Self::Apng => Content::PNG,
            Self::Gif => Content::Gif,
            Self::Mp4 => Content::Mp4,
            Self::Webm => Content::Webm,
        }
    }

    /// Fails before anything is drawn or written if the film cannot be made.
    pub fn plan(self, frames: &Frames, report: &mut Report) -> Result<Plan> {
        let video = matches!(self, Self::Mp4 | Self::Webm).then(|| Video::plan(self, frames, report)).transpose()?;
        Ok(Plan { film: self, video })
    }
}

/// A film whose settings have been validated.
pub struct Plan {
    film: Film,
    video: Option<Video>,
}

impl Plan {
    /// Draws all the frames into `staged`, which the caller then commits.
    pub fn write(
        self,
        renderer: &mut Renderer,
        progress: &dyn Progress,
        frames: &Frames,
        staged: &Staged,
        record: &Record,
    ) -> Result<()> {
        let Self { film, video } = self;
        let failed = |error: &dyn std::fmt::Display| Diagnostic::error(format!("cannot write the file: {error}"));
        let file = || File::create(staged.path()).map(BufWriter::new).map_err(|error| failed(&error));
        let jobs = (0..frames.count).map(|frame| (frame, frames.get(frame)));
        let as_drawn = |_, picture: Result<RgbaImage>| picture;
        let write = || {
            if let Some(video) = video {
                let mut ffmpeg = video.start(staged.path(), progress)?;
                render_pipelined(renderer, progress, jobs, as_drawn, |picture| ffmpeg.add(&picture))?;
                progress.go_on()?;
                ffmpeg.finish()
            } else if film == Film::Gif {
                let (size, clock) = (frames.size().as_u16vec2(), gif::Clock(frames.fps()));
                let mut encoder = ::gif::Encoder::new(file()?, size.x, size.y, &[]).map_err(|error| failed(&error))?;
                encoder.set_repeat(::gif::Repeat::Infinite).map_err(|error| failed(&error))?;
                let is_shown = |(frame, _): &(u32, _)| {
                    progress.advance(f64::from(clock.delay(*frame) == 0));
                    clock.delay(*frame) > 0
                };
                render_pipelined(
                    renderer,
                    progress,
                    jobs.filter(is_shown),
                    |frame, picture| Ok(gif::frame(&picture?, clock.delay(frame))),
                    |frame| encoder.write_lzw_pre_encoded_frame(&frame).map_err(|error| failed(&error)),
                )?;
                let file = encoder.into_inner().map_err(|error| failed(&error))?;
                file.into_inner().map(drop).map_err(|error| failed(&error))
            } else {
                let mut encoder = record.encoder(file()?, frames.size())?;
                // A delay is a fraction of two 16-bit numbers.
                let parts =
                    [1000.0, 100.0, 10.0].into_iter().find(|parts| parts * frames.fps() < 65535.0).unwrap_or(1.0);
                let mut writer = encoder
                    .set_animated(frames.count, 0)
                    .and_then(|()| encoder.set_frame_delay(parts as u16, (parts * frames.fps()).round() as u16))
                    .and_then(|()| encoder.write_header())
                    .map_err(|error| failed(&error))?;
                render_pipelined(renderer, progress, jobs, as_drawn, |picture| {
                    writer.write_image_data(&picture).map_err(|error| failed(&error))
                })?;
                writer.finish().map_err(|error| failed(&error))
            }
        };
        let written = write();
        progress.go_on()?;
        written
    }
}
