//! Bakes a track again for an edited environment, into a folder or a copy of its disc image.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::baked::{BakeRecord, RECORD_EXTENSION, baked_light, edit_image};
use super::{environment_beside, open_environment, stored_light};
use crate::asset::{InputFile, TrackSource};
use crate::diag::{Diagnostic, Report, Result};
use crate::files::{self, Files, Staged};
use crate::formats::{self, Content};
use crate::scene::{Light, Relight};

/// A bake whose inputs have been read and whose output has been checked.
pub struct Bake {
    track: Arc<dyn TrackSource>,
    /// The track's own environment, with the new content.
    environment: InputFile,
    light: Light,
    relight: Option<Relight>,
    output: PathBuf,
}

impl Bake {
    /// For the track that the file `path` stands for. `edit` is given the path of its environment, and returns that
    /// file as it is to be.
    pub fn new(
        files: &Files,
        path: &Path,
        edit: impl FnOnce(&Path, &mut Report) -> Result<InputFile>,
        output: &Path,
        report: &mut Report,
    ) -> Result<Self> {
        let (input, folder) = (formats::read(files, path)?, files::folder_of(path));
        let track = input.track(files, report)?;
        let stored = environment_beside(files, &input).ok_or_else(|| {
            Diagnostic::error("the track has no ENVIRO.DAT, so its old light is not known").in_file(folder)
        })?;
        let old = baked_light(files, &stored, Some(&*track), None)?;
        let environment = edit(&stored, report)?;
        let light = stored_light(&*open_environment(&environment, None, &mut Report::default())?);
        if !formats::is_named_as_container(output) {
            check_folder(files, &*track, folder, &stored, output)?;
        } else if files::split_at_container(folder).is_none() {
            let error = Diagnostic::error("the track lies in no disc image, so none can be copied").in_file(output);
            return Err(error.help("name a folder"));
        }
        Ok(Self { track, environment, light, relight: Relight::between(old, light), output: output.into() })
    }

    /// Whether the sun or the sky differs from those that the track is baked with.
    pub fn changes_light(&self) -> bool {
        self.relight.is_some()
    }

    /// Bakes and writes, and says what was written. `advance` is told each share of the work, and may stop it.
    pub fn run(self, files: &Files, advance: &dyn Fn(f64) -> Result<()>) -> Result<String> {
        let (InputFile { path, bytes, .. }, output) = (self.environment, &self.output);
        let mut changed = self.relight.map(|it| self.track.relight(it, advance)).transpose()?.unwrap_or_default();
        let mut record = BakeRecord::for_relit_copy(files, &path)?.filter(|_| !changed.is_empty());
        if let Some(record) = &mut record {
            record.add(changed.iter().map(|(_, bytes)| &bytes[..]), self.light);
        }
        changed.push((path.clone(), bytes));
        if formats::is_named_as_container(output) {
            let (paths, contents): (Vec<_>, Vec<_>) = changed.into_iter().unzip();
            let changed: Vec<_> = paths.iter().map(PathBuf::as_path).zip(contents).collect();
            return edit_image(files, &changed, output, false)?.commit();
        }
        write_folder(files, files::folder_of(&path), changed, output)?;
        record.map(|record| record.write(files, &output.join(path.file_name().unwrap_or_default()))).transpose()?;
        Ok(format!("wrote {}", output.display()))
    }
}

/// Refuses an output folder in which anything would be lost. An earlier relight of the same track may be replaced.
fn check_folder(
    files: &Files,
    track: &dyn TrackSource,
    folder: &Path,
    environment: &Path,
    output: &Path,
) -> Result<()> {
    let refuse = |message: &str| Err(Diagnostic::error(message).in_file(output).help("choose a new folder"));
    // What is read here is no input.
    let files = Files::new(files.mounts());
    let name = environment.file_name().unwrap_or_default().to_string_lossy();
    let has_track = formats::track_in(&files, output).is_some();
    // A mod's folder has the same shape, but no cars.
    let is_in_whole_game = (files::identity(output).ancestors().take(4))
        .any(|above| formats::find_game(&files, above).is_some_and(|game| !game.cars.is_empty()));
    if files::identity(output) == files::identity(folder) {
        refuse("a track is never relit in place")
    } else if files.is_file(output) {
        refuse("this is a file, and a track is written as a folder")
    } else if formats::find_game(&files, output).is_some() {
        refuse("this is a game's folder, and a track's files go into a folder of their own")
    } else if has_track && is_in_whole_game {
        refuse("this is a game's own track, whose files would be lost")
    } else if files.kept_original(&output.join(&*name)).is_some() {
        refuse("the environment in this folder has been edited, and would be lost")
    } else if (has_track || files.find(output, &name).is_ok()) && !track.is_relit_in(&files, output) {
        refuse("this folder holds another track or environment, which would be lost")
    } else {
        Ok(())
    }
}

/// Writes every file below `folder` but the kept originals and the record, with the `changed` ones in place of their own.
fn write_folder(files: &Files, folder: &Path, mut changed: Vec<(PathBuf, Vec<u8>)>, output: &Path) -> Result<()> {
    let mut staged = Vec::new();
    for name in files.list(folder) {
        let (path, name) = (folder.join(&name), name.to_string_lossy());
        if ["orig", RECORD_EXTENSION].contains(&&*files::extension(&path)) || !files.is_file(&path) {
            continue;
        }
        let target = Files::new(files.mounts()).resolve(output, &name);
        let is_this = |(other, _): &(PathBuf, _)| other.file_name().is_some_and(|it| it.eq_ignore_ascii_case(&*name));
        let bytes = match changed.iter().position(is_this) {
            Some(index) => changed.swap_remove(index).1,
            None => files.read(&path)?,
        };
        staged.push(files.stage(&target, Content::of(&bytes), &bytes)?);
    }
    Staged::commit_all(staged)
}
