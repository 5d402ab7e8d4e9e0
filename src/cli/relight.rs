//! `slicelight relight`.

use std::path::{Path, PathBuf};

use super::progress::Bar;
use crate::asset::{EditRequest, InputFile, Role};
use crate::capture::Progress;
use crate::diag::{Diagnostic, Report, Result};
use crate::document::track::{self, Bake};
use crate::files::{self, Files};
use crate::formats;
use crate::params::Assignment;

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
    let given = &files.as_stored(&arguments.track);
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
    let edit = |environment: &Path, report: &mut Report| edited(files, environment, arguments, report);
    let bake = Bake::new(files, &path, edit, &arguments.output, report)?;
    super::show_warnings(report);
    if !bake.changes_light() {
        super::note("note: the sun and the sky are those that the track is baked with, so its light stays as it is");
    }
    let bar = Bar::new(100, "baked");
    let written = bake.run(files, &|share| {
        bar.advance(100.0 * share);
        bar.go_on()
    })?;
    drop(bar);
    super::note(written);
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
