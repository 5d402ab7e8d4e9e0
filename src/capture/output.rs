//! The file or files of a capture: which frames they hold, and how they are written.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::film::Film;
use super::numbered::{self, FRAME, frame_path, write_numbered};
use super::pipeline::Progress;
use super::record::{Origin, Record};
use super::sheet::contact_sheet;
use crate::diag::{Diagnostic, Report, Result};
use crate::document::{Document, Frames};
use crate::files::{self, Files};
use crate::formats::Content;
use crate::options::Setup;
use crate::render::Renderer;

/// The length of a sheet or a sweep, unless it is given.
pub const SHEET_FRAMES: u32 = 9;

/// What an output's name asks for.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// One PNG: a frame, or a sheet of them.
    Single,
    Numbered,
    Film(Film),
}

impl Form {
    pub fn of(output: &Path) -> Result<Self> {
        let numbered = output.to_str().is_some_and(|name| name.contains(FRAME));
        match (Film::named(output), output == "-" || files::extension(output) == "png") {
            (Some(_), _) if numbered => Err(format!("this file holds every frame, so its name has no use for {FRAME}")),
            (Some(film), _) => Ok(Self::Film(film)),
            (None, true) => Ok(if numbered { Self::Numbered } else { Self::Single }),
            (None, false) => Err("the name must end in .png, .apng, .gif, .mp4 or .webm".into()),
        }
        .map_err(|message| Diagnostic::error(message).in_file(output))
    }
}

pub struct Output<'a> {
    document: &'a Document,
    path: &'a Path,
    form: Form,
    pub frames: Frames<'a>,
    pub is_sheet: bool,
    /// The one frame that is made again.
    pub only: Option<u32>,
    /// Whether it is a numbered frame with no `--frames`, which implies nothing about the sequence's length.
    is_lone: bool,
}

impl<'a> Output<'a> {
    /// `redone` is the frame that an earlier capture holds, if that is being made again.
    pub fn plan(document: &'a Document, path: &'a Path, redone: Option<u32>) -> Result<Self> {
        let (form, options) = (Form::of(path)?, &document.setup.capture);
        // A frame of a timed sequence does not record the frame count, so only that frame is redone.
        let is_lone = form == Form::Numbered && options.frames.is_none() && !options.orbit && options.sweep.is_none();
        let (only, is_pair) = (redone.filter(|_| form == Form::Single || is_lone), options.against.is_some());
        let is_sheet = form == Form::Single && only.is_none() && (options.sheet || options.sweep.is_some() || is_pair);
        let count = options.frames.unwrap_or(match form {
            _ if is_pair => 2,
            Form::Film(_) => 60,
            _ if is_sheet || options.sweep.is_some() => SHEET_FRAMES,
            Form::Numbered if options.orbit => 60,
            _ => 1,
        });
        if form == Form::Single && count > 1 && !is_sheet && only.is_none() {
            return Err(Diagnostic::error(format!("{count} frames need {FRAME} in the output's name"))
                .help("for example: -o out/frame_{frame}.png; or write a .apng, .gif, .mp4 or .webm, or add --sheet"));
        }
        Ok(Self { document, path, form, frames: document.frames(count)?, is_sheet, only, is_lone })
    }

    pub fn count(&self) -> u32 {
        self.frames.count
    }

    /// Whether one file holds all the frames.
    pub fn is_joined(&self) -> bool {
        self.is_sheet || matches!(self.form, Form::Film(_))
    }

    fn path_of(&self, frame: u32) -> PathBuf {
        if self.form == Form::Numbered { frame_path(self.path, frame) } else { self.path.into() }
    }

    /// Fails if the `wanted` frames may not be written. Returns the record of the document, which `flags` opened.
    pub fn prepare(&self, files: &Files, mut flags: Setup, origin: &Origin, wanted: Range<u32>) -> Result<Record> {
        if self.path != "-" && !matches!(self.form, Form::Film(_)) {
            let mut frames = wanted.take(if self.form == Form::Numbered { usize::MAX } else { 1 });
            frames.try_for_each(|frame| files.check_output(&self.path_of(frame), Content::PNG))?;
        }
        flags.capture.frames = (self.is_joined() || !self.frames.are_timed()).then_some(self.count());
        origin.record(&flags, self.document, &self.path_of(0))
    }

    pub fn write(
        &self,
        files: &Files,
        renderer: &mut Renderer,
        progress: &dyn Progress,
        (record, wanted): (&Record, Range<u32>),
        report: &mut Report,
    ) -> Result<()> {
        match self.form {
            Form::Film(film) => {
                let plan = film.plan(&self.frames, report)?;
                let staged = files.stage(self.path, film.content(), &[])?;
                plan.write(renderer, progress, &self.frames, &staged, record)
                    .map_err(|error| if progress.stopped() { error } else { error.in_file(self.path) })?;
                staged.commit()
            }
            _ if self.is_sheet => {
                let png = record.encode(&contact_sheet(renderer, progress, &self.frames)?)?;
                files.stage(self.path, Content::PNG, &png)?.commit()
            }
            Form::Single | Form::Numbered => {
                let (paths, resume) = (wanted.map(|it| (it, self.path_of(it))), self.document.setup.capture.resume);
                write_numbered(files, renderer, progress, &self.frames, paths, record, resume)
            }
        }
    }

    /// Removes the later frames of an earlier, longer sequence, and returns how many.
    pub fn remove_later_frames(&self, files: &Files, report: &mut Report) -> usize {
        let is_whole = self.form == Form::Numbered && self.only.is_none() && !self.is_lone;
        if is_whole { numbered::remove_later_frames(files, self.path, self.count(), report) } else { 0 }
    }
}
