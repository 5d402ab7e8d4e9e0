//! Writes frames as PNG files, one each.

use std::path::PathBuf;

use super::{Progress, Record, develop};
use crate::diag::Result;
use crate::document::Frames;
use crate::files::{Files, Staged};
use crate::import::Content;
use crate::render::Renderer;

/// Draws each numbered frame to its path. With `resume`, a whole file that has the frame's record is left alone.
///
/// A new file appears as soon as it is whole, so that even a run that is killed can be resumed. An old one is replaced
/// at the end, or when `progress` stops the work. If the work fails, the new files are removed and the old ones stay.
pub fn write_numbered(
    files: &Files,
    renderer: &mut Renderer,
    progress: &dyn Progress,
    frames: &Frames,
    paths: impl Iterator<Item = (u32, PathBuf)>,
    record: &Record,
    resume: bool,
) -> Result<()> {
    let missing = paths.take_while(|_| !progress.stopped()).filter(|(frame, path)| {
        let done = resume && record.for_frame(*frame).is_in(path);
        progress.advance(f64::from(done));
        !done
    });
    let (mut created, mut replacements) = (Vec::new(), Vec::new());
    let outcome = develop(
        renderer,
        progress,
        missing.map(|(frame, path)| ((frame, path), frames.get(frame))),
        |(frame, path), picture| {
            Ok((files.stage(&path, Content::Png, &record.for_frame(frame).encode(&picture?)?)?, path))
        },
        |(staged, path)| {
            if path.symlink_metadata().is_ok() {
                replacements.push(staged);
                return Ok(());
            }
            staged.commit().map(|()| created.push(path))
        },
    );
    if outcome.is_err() {
        created.iter().for_each(|path| _ = files.remove_output(path));
    }
    outcome?;
    Staged::commit_all(replacements)
}
