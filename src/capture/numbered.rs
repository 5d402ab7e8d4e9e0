//! Writes frames as PNG files, one each.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::{Progress, Record, render_pipelined};
use crate::diag::{Diagnostic, Report, Result};
use crate::document::Frames;
use crate::files::{self, Files, Staged};
use crate::formats::Content;
use crate::render::Renderer;

/// What stands for a frame's number in a name.
pub const FRAME: &str = "{frame}";

pub fn frame_path(pattern: &Path, frame: u32) -> PathBuf {
    pattern.to_string_lossy().replace(FRAME, &format!("{frame:04}")).into()
}

/// Removes the frames past `count` that an earlier, longer sequence left, and returns how many. Only files whose record
/// names that frame are removed; the others get a warning.
pub fn remove_later_frames(files: &Files, pattern: &Path, count: u32, report: &mut Report) -> usize {
    let mut removed = 0;
    for frame in numbers_in_use(pattern).split_off(&count) {
        let path = frame_path(pattern, frame);
        let is_plain = path.symlink_metadata().is_ok_and(|file| file.is_file() && !file.permissions().readonly());
        let is_ours = is_plain && Record::read(&path).is_ok_and(|record| record.frame == Some(frame));
        if is_ours && files.remove_output(&path).is_ok() {
            removed += 1;
        } else if path.exists() {
            // Another shard may have removed it meanwhile.
            let message = format!("this is named like frame {frame} of these {count}, and is kept");
            report.warn(Diagnostic::error(message).in_file(&path).help("move it away before the frames are joined"));
        }
    }
    removed
}

/// The frame numbers of the existing files that match the pattern's prefix. The number may be in a folder's name.
fn numbers_in_use(pattern: &Path) -> BTreeSet<u32> {
    let mut numbers = BTreeSet::new();
    let Some(numbered) = pattern.ancestors().filter(|path| path.to_string_lossy().contains(FRAME)).last() else {
        return numbers;
    };
    let name = numbered.file_name().unwrap_or_default().to_string_lossy();
    let start = name.split(FRAME).next().unwrap_or_default();
    for entry in Path::new(".").join(files::folder_of(numbered)).read_dir().into_iter().flatten().flatten() {
        if let Some(rest) = entry.file_name().to_string_lossy().strip_prefix(start) {
            // More digits may follow the number.
            numbers.extend((4..=7).filter_map(|length| rest.get(..length)?.parse::<u32>().ok()));
        }
    }
    numbers
}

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
    let (mut created, replacements) = (Vec::new(), Arc::<Mutex<Vec<Staged>>>::default());
    let replace = |all: &Mutex<Vec<Staged>>| {
        let mut all = all.lock().unwrap_or_else(PoisonError::into_inner);
        Staged::commit_all(std::mem::take(&mut all))
    };
    let waiting = Arc::downgrade(&replacements);
    progress.if_cut_off(Box::new(move || _ = waiting.upgrade().map(|all| replace(&all))));
    let outcome = render_pipelined(
        renderer,
        progress,
        missing.map(|(frame, path)| ((frame, path), frames.get(frame))),
        |(frame, path), picture| {
            Ok((files.stage(&path, Content::PNG, &record.for_frame(frame).encode(&picture?)?)?, path))
        },
        |(staged, path)| {
            if path.symlink_metadata().is_ok() {
                replacements.lock().unwrap_or_else(PoisonError::into_inner).push(staged);
                return Ok(());
            }
            staged.commit().map(|()| created.push(path))
        },
    );
    if outcome.is_err() {
        for path in &created {
            _ = files.remove_output(path);
        }
    }
    outcome?;
    replace(&replacements)
}
