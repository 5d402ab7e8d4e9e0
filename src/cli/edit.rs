//! `slicelight edit`.

use std::path::{Path, PathBuf};

use super::paradise::edit::Request;
use crate::diag::{Diagnostic, Report, Result};
use crate::document::{save, values_file};
use crate::files::{self, Edit, Files};
use crate::format::enviro::{Enviro, Variant};
use crate::format::picture;
use crate::format::toml_file::TomlFile;
use crate::import::environment::{self, transfer};
use crate::import::{FileKind, Input, environment_bytes};
use crate::params::{Assignment, Values};

#[derive(clap::Args)]
pub struct Arguments {
    /// The ENVIRO.DAT files, or Paradise bundles and resources, to change. If one cannot be changed, none is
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
    /// The file to write, or for several files a folder [default: in place, keeping the original as FILE.orig]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// The layout of those files that have no tag
    #[arg(long, value_name = "NAME", ignore_case = true)]
    format: Option<Variant>,
}

/// How often the work starts again because another edit came first. Each time, that other one has landed.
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
    let source = arguments.from.as_ref().map(|path| Input::read(files, path)).transpose()?;
    let mut paths = arguments.files.clone();
    let mut seen = std::collections::HashSet::new();
    paths.retain(|path| seen.insert(files::identity(path)));
    let mut saves = Vec::new();
    for (path, target) in paths.iter().zip(targets(&paths, arguments.output.as_deref())) {
        if let Some(input) = super::read_paradise(files, path, arguments.format) {
            if !arguments.texture.is_empty() || arguments.with_textures || arguments.repaint {
                return Err(Diagnostic::error(
                    "only the constants of a Paradise file can be changed, not its textures",
                )
                .in_file(path));
            }
            let request =
                Request { set: &arguments.set, from: source.as_ref(), within: arguments.technique.as_deref() };
            saves.push(super::paradise::edit::prepare(files, &input, &request, &target, report)?);
            continue;
        }
        let bytes = environment_bytes(files, path)?;
        // Writing by a layout that the file's own tag contradicts would ruin it.
        let format = arguments.format.map(|format| format.unless_tagged(&bytes));
        let original = Enviro::read_for_repair(path, bytes, format, report)?;
        let mut edited = original.clone();
        if let Some(source) = &source {
            take_from(&mut edited, source, arguments, report)?;
        }
        let (params, mut values) = ([edited.params(), crate::sky::SkyPainter::params().into()].concat(), Values::new());
        arguments
            .set
            .iter()
            .try_for_each(|assignment| assignment.apply(&params, &mut values))
            .map_err(|error| error.in_file(path))?;
        edited.set_values(&values);
        if arguments.repaint || crate::sky::SkyPainter::params().iter().any(|param| values.contains_key(&param.name)) {
            environment::repaint(&mut edited, values, report)?;
        }
        replace_textures(files, &mut edited, &arguments.texture, report)?;
        edited.check_values()?;
        warn_of_surprises(&original, &edited, report);
        saves.push(save::environment(files, &original, &edited, &target)?);
    }
    Ok(saves)
}

/// Values that a file can hold, but that nobody is likely to want.
fn warn_of_surprises(original: &Enviro, edited: &Enviro, report: &mut Report) {
    let surprises = |file: &Enviro| {
        let values = file.values();
        let number = |name: &str| values.get(name).map(|value| value.component(0));
        let black =
            (number("light.brightness") == Some(0.0)).then_some("light.brightness is 0, so the picture is black");
        let wall = number("fog.end")
            .zip(number("fog.start"))
            .filter(|(end, start)| end <= start)
            .map(|_| "fog.end is not past fog.start, so fog is a wall");
        let line = |name: &str| values.get(name).map(|value| value.vec3().normalize_or_zero());
        let astray = line("sun.direction")
            .zip(line("light.direction"))
            .filter(|(sun, light)| sun.dot(*light).abs() < 0.95)
            .map(|_| "sun.direction and light.direction no longer lie on one line, so shadows point astray");
        let sunken = line("light.direction").filter(|light| !file.variant().is_psp() && light.y > 0.0)
            .map(|_| "light.direction points upwards, so the sun is below the horizon; it is the way that light travels, so negate it");
        [black, wall, astray, sunken]
    };
    for (now, before) in surprises(edited).into_iter().zip(surprises(original)) {
        now.filter(|_| before.is_none())
            .into_iter()
            .for_each(|surprise| report.warn(Diagnostic::error(surprise).in_file(&edited.path)));
    }
}

pub fn replace_textures(files: &Files, file: &mut Enviro, textures: &[Assignment], report: &mut Report) -> Result<()> {
    textures.iter().try_for_each(|texture| {
        let (slot, path) =
            (file.slot_named(&texture.name).map_err(|error| error.in_file(&file.path))?, Path::new(&texture.text));
        file.set_texture(slot, &picture::decode(path, &files.read(path)?)?, report)
    })
}

/// Where each file goes. In an output folder they keep their paths below the folder that they share.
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

fn take_from(file: &mut Enviro, source: &Input, arguments: &Arguments, report: &mut Report) -> Result<()> {
    let (variant, values) = if source.kind == FileKind::Scene {
        if arguments.with_textures {
            return Err(Diagnostic::error("--with-textures needs an ENVIRO.DAT after --from")
                .help("use --texture SLOT=FILE for exported images"));
        }
        values_file::read(TomlFile { path: &source.path, text: &source.text() }, file.variant())?
    } else {
        let other = Enviro::read(
            &source.path,
            source.bytes.clone(),
            Variant::detect(&source.bytes).or(arguments.format),
            report,
        )?;
        for texture in other.textures().iter().filter(|_| arguments.with_textures) {
            match file.texture(texture.slot) {
                Some(_) => file.copy_texture(texture.slot, &other, report)?,
                None => report.warn(
                    Diagnostic::error(format!(
                        "no counterpart for the texture in slot {} ({})",
                        texture.slot,
                        texture.role()
                    ))
                    .in_file(&file.path),
                ),
            }
        }
        (other.variant(), if other.tagged() { other.exact_values() } else { environment::values_of(&other, report) })
    };
    let carried = transfer::carry(&values, variant, file.variant());
    file.set_values(&carried.values);
    if variant.is_psp() != file.variant().is_psp() {
        let converted =
            carried.converted.iter().map(|(name, sources)| format!("{name} from {}", sources.join(" and ")));
        let kept = file.params().into_iter().map(|param| param.name).filter(|name| !carried.values.contains_key(name));
        let lists = [
            ("converted".to_owned(), converted.collect()),
            (format!("no counterpart in {} for", file.variant()), carried.dropped.clone()),
            (format!("kept, as {variant} gives no value for them:"), kept.collect::<Vec<_>>()),
        ];
        for (heading, names) in lists.iter().filter(|(_, names)| !names.is_empty()) {
            report.warn(Diagnostic::error(format!("{heading} {}", names.join(", "))).in_file(&file.path));
        }
    }
    Ok(())
}
