//! `slicelight relight`.

use std::path::{Path, PathBuf};

use super::progress::Bar;
use crate::asset::{EditRequest, InputFile, Role, TrackSource};
use crate::capture::Progress;
use crate::diag::{Diagnostic, Report, Result};
use crate::document::track::{self, BakeRecord};
use crate::files::{self, Files, Staged};
use crate::formats::{self, Content};
use crate::params::Assignment;
use crate::scene::Relight;

const NAME_A_TRACK: &str = "name a folder that holds a track's static.dat; `inspect GAME` lists them";

#[derive(clap::Args)]
pub struct Arguments {
    /// A track's folder, or the ENVIRO.DAT in it
    #[arg(value_name = "TRACK")]
    track: PathBuf,
    /// Set a value of its ENVIRO.DAT, as `edit` does; applied after --from
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<Assignment>,
    /// Replace a texture of its ENVIRO.DAT, by slot number, role or name
    #[arg(long, value_name = "SLOT=FILE")]
    texture: Vec<Assignment>,
    /// Paint the sky and clouds anew; setting a paint.* value of `new` implies this
    #[arg(long)]
    repaint: bool,
    /// Take the values of a values.toml, or the values and the sky of another ENVIRO.DAT
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// The folder to write the whole track into; or for a track in a disc image, a copy of the image
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

pub fn run(files: &Files, arguments: &Arguments, report: &mut Report) -> Result<()> {
    let (given, output) = (&files.as_stored(&arguments.track), &arguments.output);
    let folder = if files.is_folder(given) { given } else { files::folder_of(given) };
    if !files.is_folder(given) {
        let file = formats::read(files, given)?;
        if !matches!(file.role(), Role::Track | Role::Environment) {
            let error = Diagnostic::error(format!("this is {}, not a track", file.format.name));
            return Err(error.in_file(given).help(NAME_A_TRACK));
        }
    }
    let Some(path) = formats::track_in(files, folder) else {
        let error = Diagnostic::error("there is no track here, and so no baked light").in_file(folder);
        return Err(error.help(NAME_A_TRACK));
    };
    let input = formats::read(files, &path)?;
    let source = input.track(files, report)?;
    let environment = track::environment_beside(files, &input).ok_or_else(|| {
        Diagnostic::error("the track has no ENVIRO.DAT, so its old light is not known").in_file(folder)
    })?;
    let old = track::baked_light(files, &environment, Some(&*source), None)?;
    let edited = edited(files, &environment, arguments, report)?;
    let new = track::stored_light(&*track::open_environment(&edited, None, &mut Report::default())?);
    super::show_warnings(report);
    let is_image = formats::is_named_as_container(output);
    if !is_image {
        check_folder(files, &*source, folder, &environment, output)?;
    } else if files::split_at_container(folder).is_none() {
        let error = Diagnostic::error("the track lies in no disc image, so none can be copied").in_file(output);
        return Err(error.help("name a folder"));
    }

    let mut changed = match Relight::between(old, new) {
        Some(relight) => {
            let bar = Bar::new(100, "baked");
            source.relight(relight, &|share| {
                bar.advance(100.0 * share);
                bar.go_on()
            })?
        }
        None => {
            super::note(
                "note: the sun and the sky are those that the track is baked with, so its light stays as it is",
            );
            Vec::new()
        }
    };
    let mut record = BakeRecord::for_relit_copy(files, &environment)?.filter(|_| !changed.is_empty());
    if let Some(record) = &mut record {
        record.add(changed.iter().map(|(_, bytes)| &bytes[..]), new);
    }
    changed.push((edited.path, edited.bytes));
    if is_image {
        let (paths, contents): (Vec<_>, Vec<_>) = changed.into_iter().unzip();
        let changed: Vec<_> = paths.iter().map(PathBuf::as_path).zip(contents).collect();
        super::note(track::edit_image(files, &changed, output, false)?.commit()?);
    } else {
        write_folder(files, folder, changed, output)?;
        record
            .map(|record| record.write(files, &output.join(environment.file_name().unwrap_or_default())))
            .transpose()?;
        super::note(format!("wrote {}", output.display()));
    }
    Ok(())
}

/// The environment at `path` with the changes that the arguments ask for.
fn edited(files: &Files, path: &Path, arguments: &Arguments, report: &mut Report) -> Result<InputFile> {
    let file = formats::read_editable(files, path, false)?;
    let from = arguments.from.as_ref().map(|path| formats::read(files, path)).transpose()?;
    let set: Vec<_> =
        arguments.set.iter().filter(|set| !set.name.eq_ignore_ascii_case(track::RELIGHT)).cloned().collect();
    let request = EditRequest {
        set: &set,
        textures: &arguments.texture,
        // The sky's light comes from its textures.
        with_textures: from.as_ref().is_some_and(|from| from.role() == Role::Environment),
        from: from.as_ref(),
        repaint: arguments.repaint,
        within: None,
        variant: None,
        is_in_place: false,
    };
    Ok(InputFile { bytes: file.editable()?.edit(files, &file, &request, report)?, ..file })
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
        if ["orig", track::RECORD_EXTENSION].contains(&&*files::extension(&path)) || !files.is_file(&path) {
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
