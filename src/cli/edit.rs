//! `slicelight edit`.

use std::path::{Path, PathBuf};

use super::tables::{self, TableOptions};
use crate::asset::EditRequest;
use crate::diag::{Diagnostic, Report, Result};
use crate::document::track;
use crate::files::{self, Edit, Files};
use crate::formats::{self, Content};
use crate::options::{CompileOptions, Variant};
use crate::params::Assignment;

#[derive(clap::Args)]
pub struct Arguments {
    /// The ENVIRO.DAT files, Paradise bundles and resources, Cocos scenes and materials, or one Light.dbc, to change. If one cannot be changed, none is
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Set a value that `inspect` lists; applied after --from
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<Assignment>,
    /// The Paradise technique, material or keyframe whose constants --set names
    #[arg(long, value_name = "NAME", visible_aliases = ["material", "keyframe"])]
    technique: Option<String>,
    /// Replace a texture, by slot number, role or name
    #[arg(long, value_name = "SLOT=FILE")]
    texture: Vec<Assignment>,
    /// Paint the sky and clouds anew, to suit the fog and sun colours; setting a paint.* value of `new` implies this
    #[arg(long)]
    repaint: bool,
    /// Take the values of a values.toml or of another ENVIRO.DAT, of any platform
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// Take that ENVIRO.DAT's textures too
    #[arg(long, requires = "from")]
    with_textures: bool,
    /// The file to write, for several files a folder, for files in a disc image a new .iso, or for Light.dbc a folder or a new .MPQ [default: in place, keeping the original as FILE.orig]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// The layout of those files that have no tag
    #[arg(long, value_name = "NAME", ignore_case = true)]
    format: Option<Variant>,
    /// A Cocos Creator install, for the effects and prefabs that its files name
    #[arg(long, value_name = "DIR")]
    engine: Option<PathBuf>,
    #[command(flatten)]
    tables: TableOptions,
}

/// The most retries after a conflict with a concurrent edit. Each retry means that the other edit succeeded.
const ATTEMPTS: usize = 200;

pub fn run(files: &Files, arguments: &Arguments, report: &mut Report) -> Result<()> {
    let mut attempt = || {
        report.warnings.clear();
        let edits = prepare(files, arguments, report)?;
        super::show_warnings(report);
        edits.into_iter().try_for_each(|edit| edit.commit().map(super::note))
    };
    for _ in 1..ATTEMPTS {
        match attempt() {
            Err(error) if files::is_conflict(&error) => {}
            outcome => return outcome,
        }
    }
    attempt()
}

fn prepare(files: &Files, arguments: &Arguments, report: &mut Report) -> Result<Vec<Edit>> {
    files.protect(&arguments.files);
    let source = arguments.from.as_ref().map(|path| crate::formats::read(files, path)).transpose()?;
    let mut paths: Vec<_> = arguments.files.iter().map(|path| files.as_stored(path)).collect();
    let mut seen = std::collections::HashSet::new();
    paths.retain(|path| seen.insert(files::identity(path)));
    let is_in_image = paths.iter().any(|path| files::split_at_container(path).is_some());
    let image = arguments.output.as_deref().filter(|output| is_in_image && formats::is_named_as_container(output));
    let (engine, include) = (arguments.engine.clone(), arguments.tables.include.clone());
    let options = CompileOptions { engine, include, ..CompileOptions::default() };
    let (mut edits, mut for_image) = (Vec::new(), Vec::new());
    for (path, target) in paths.iter().zip(targets(&paths, arguments.output.as_deref())) {
        let file = formats::read_editable(files, path, arguments.format.is_some())?;
        let request = EditRequest {
            set: &arguments.set,
            textures: &arguments.texture,
            from: source.as_ref(),
            with_textures: arguments.with_textures,
            repaint: arguments.repaint,
            within: arguments.technique.as_deref(),
            variant: arguments.format,
            is_in_place: files::identity(&target) == files::identity(path),
        };
        if let Some(format) = arguments.tables.format_of(&file)? {
            if paths.len() > 1 {
                return Err(Diagnostic::error("this stands for all the tables, so name no other file").in_file(path));
            }
            let chosen = arguments.tables.request(files)?;
            let values = tables::edited_values(files, (&file, format), &chosen, &request, report)?;
            return Ok(format.save(files, &file, &chosen, &values, arguments.output.as_deref(), report)?.edits);
        }
        // With another format's extension, the file would later be opened as that format.
        if image.is_none() && formats::by_name(&target).any(|other| other != file.format) {
            formats::check_name(&target, file.format, path)?;
        }
        let edited = file.change(files, &options, |editable| editable.edit(files, &file, &request, report))?;
        if image.is_some() {
            for_image.push((path.as_path(), edited));
        } else {
            edits.push(files.edit(path, &file.bytes, &target, Content::Of(file.format), &edited)?);
        }
    }
    if let Some(image) = image {
        edits.push(track::edit_image(files, &for_image, image, false)?);
    }
    Ok(edits)
}

/// The output path of each file. In an output folder, paths are kept relative to the inputs' common ancestor.
fn targets(paths: &[PathBuf], output: Option<&Path>) -> Vec<PathBuf> {
    let Some(output) = output else { return paths.to_vec() };
    if paths.len() == 1 && !output.is_dir() && !output.to_string_lossy().ends_with(std::path::is_separator) {
        return vec![output.into()];
    }
    let whole: Vec<_> = paths.iter().map(|path| files::identity(path)).collect();
    let shared = whole[0]
        .ancestors()
        .skip(1)
        .find(|folder| whole.iter().all(|path| path.starts_with(folder)))
        .unwrap_or(Path::new(""));
    let below = |path: &PathBuf| {
        path.components()
            .skip(shared.components().count())
            .filter(|part| matches!(part, std::path::Component::Normal(_)))
            .collect::<PathBuf>()
    };
    whole.iter().map(|path| output.join(below(path))).collect()
}
