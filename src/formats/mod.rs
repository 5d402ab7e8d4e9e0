//! One folder for each family of formats, and the table by which the rest of the program knows them.

pub mod burnout;
pub mod cocos;
mod container;
mod content;
pub mod d3d9;
mod disc;
mod fbx;
mod foreign;
mod gltf;
pub mod image;
mod material;
mod obj;
mod panorama;
pub mod paradise;
pub mod scene_file;
pub mod standalone;
pub mod wow;

use std::path::{Path, PathBuf};

pub use self::cocos::ProjectListing;
pub use self::container::{edit_image, files, is_named_as_container, mounts};
pub use self::content::{Content, SCENE_KEYS};
pub use self::material::{check_options, compile, material_source, source_for, translate, without_selector};
use crate::asset::{Bundles, Format, InputFile, Reader, Search};
use crate::diag::{Diagnostic, Report, Result};
use crate::files::{self, Files};

/// Where formats have a signature, an extension or a guess in common, the earlier one wins.
static FAMILIES: &[&[&Format]] = &[
    disc::FORMATS,
    paradise::FORMATS,
    wow::FORMATS,
    panorama::FORMATS,
    image::FORMATS,
    d3d9::FORMATS,
    burnout::FORMATS,
    gltf::FORMATS,
    fbx::FORMATS,
    cocos::FORMATS,
    obj::FORMATS,
    standalone::FORMATS,
    scene_file::FORMATS,
];

pub use self::burnout::create as new_environment;
/// The game in a folder or a container.
pub use self::burnout::game::find as find_game;
/// The environment that serves where none is given.
pub use self::burnout::{built_in as built_in_environment, studio_environment};
/// The engine whose files `--engine` names.
pub use self::cocos::project::{ENGINE_NAME, remember_engine};
/// Whether shader source is more than an include.
pub use self::standalone::has_entry_point;
/// What `--format` reads a file as.
static WITH_VARIANTS: &Format = &burnout::ENVIRO;

pub fn all() -> impl Iterator<Item = &'static Format> + Clone {
    FAMILIES.iter().copied().flatten().copied()
}

fn by_signature(bytes: &[u8]) -> Option<&'static Format> {
    all().find(|format| (format.has_signature)(bytes))
}

/// The formats that have the extension of `path`, or whose files are searched for by its name.
pub fn by_name(path: &Path) -> impl Iterator<Item = &'static Format> {
    let extension = files::extension(path);
    all().filter(move |format| match format.search {
        Search::ByName(name) => path.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name)),
        Search::Never | Search::ByExtension => format.extensions.contains(&&*extension),
    })
}

/// Every extension that opens, without its dot.
pub fn extensions() -> Vec<&'static str> {
    let whole = all().filter(|format| !matches!(format.reader, Reader::Part(..)));
    let mut extensions = indexmap::IndexSet::new();
    for format in whole {
        extensions.extend(if format.extensions.is_empty() { &format.written_as[..1] } else { format.extensions });
    }
    extensions.into_iter().collect()
}

/// The remedy for a file that does not open.
fn opened() -> String {
    let extensions = extensions();
    let names = all().filter_map(|format| if let Search::ByName(name) = format.search { Some(name) } else { None });
    format!("Slicelight opens {}, and .{} files", Vec::from_iter(names).join(", "), extensions.join(", ."))
}

/// Tells a binary file by its content, and a text file by its extension. Fails for one that cannot be opened, and says
/// what it is.
pub fn recognise(path: &Path, bytes: &[u8]) -> Result<&'static Format> {
    let refuse = |message: String| Err(Diagnostic::error(message).in_file(path).help(opened()));
    let extension = files::extension(path);
    match by_signature(bytes) {
        Some(Format { reader: Reader::Container(_), name, .. }) => {
            return Err(
                Diagnostic::error(format!("this is {name} inside another, which cannot be opened")).in_file(path)
            );
        }
        Some(format) => return Ok(format),
        None => {}
    }
    // A track may be packed, and then only its name tells.
    if let Some(format) = by_name(path).find(|format| matches!(format.reader, Reader::Track(_))) {
        return Ok(format);
    }
    if let Some(name) = foreign::name(bytes).or_else(|| foreign::by_extension(&extension)) {
        let error = Diagnostic::error(format!("this is {name}, which cannot be opened")).in_file(path);
        return Err(error.help(foreign::remedy(bytes).map_or_else(opened, Into::into)));
    }
    match all().find(|format| format.extensions.contains(&&*extension) && (format.fits)(&extension, bytes)) {
        Some(Format { reader: Reader::Part(message, help), .. }) => {
            Err(Diagnostic::error(message).in_file(path).help(*help))
        }
        Some(Format { reader: Reader::Container(_), name, .. }) => {
            let error = Diagnostic::error(format!("its name says that it is {name}, but it has no such header"));
            Err(error.in_file(path).help("the file may be truncated"))
        }
        Some(format) => Ok(format),
        None if bytes.is_empty() => refuse("the file is empty".into()),
        None if content::as_text(bytes).is_some() => {
            refuse("this is text, and its name does not say of what kind".into())
        }
        None => Ok(all().find(|format| (format.could_be)(bytes)).unwrap_or(WITH_VARIANTS)),
    }
}

/// The file that stands for the track in `folder`, if there is one.
pub fn track_in(files: &Files, folder: &Path) -> Option<PathBuf> {
    all().find_map(|format| match (format.reader, format.search) {
        (Reader::Track(_), Search::ByName(name)) => files.find(folder, name).ok(),
        _ => None,
    })
}

/// The tables of light in the first of `roots` that has them.
pub fn tables_in(files: &Files, roots: &[PathBuf]) -> Option<PathBuf> {
    roots.iter().find_map(|root| all().find_map(|format| format.table_format()?.find(files, root)))
}

/// Whether `path` is browsed, and not opened: it is a container, or a folder that is no track's.
pub fn is_place(files: &Files, path: &Path) -> bool {
    let path = &files.as_stored(path);
    match files.is_folder(path) {
        true => track_in(files, path).is_none(),
        false => is_named_as_container(path) && path.is_file() || matches!(files.container(path), Ok(Some(_))),
    }
}

/// The bytes of one file. A game or a container is refused unread, with what can be opened in it.
fn read_one(files: &Files, path: &Path) -> Result<Vec<u8>> {
    let container = files.container(path).inspect_err(|_| files.record(path, None))?;
    if (container.is_some() || files.is_folder(path))
        && let Some(game) = find_game(files, path)
    {
        return Err(game.unnamed_track());
    }
    if let Some(container) = container {
        let what = match container.noun() {
            "image" => "a disc image",
            "archive" => "an archive",
            _ => "a game's folder",
        };
        let error = Diagnostic::error(format!("this is {what}, and no file in it is named")).in_file(path);
        return Err(error.help(format!(
            "continue the path into it, as in {}; `inspect` lists its files",
            path.join("FILE").display()
        )));
    }
    if files.is_folder(path) {
        if let Some(project) = ProjectListing::of(files, path) {
            return Err(project.unnamed_file());
        }
        let error = Diagnostic::error("cannot read the file: it is a folder").in_file(path);
        return Err(error.help(match track_in(files, path) {
            Some(_) => "it is a track's, so name the ENVIRO.DAT in it",
            None => "a folder opens only if it holds a track's static.dat",
        }));
    }
    files.read(path)
}

/// Reads a file, or the one that stands for a track's folder.
pub fn read(files: &Files, path: &Path) -> Result<InputFile> {
    let path = files.as_stored(path);
    let path = &if files.is_folder(&path) { track_in(files, &path).unwrap_or(path) } else { path };
    let bytes = read_one(files, path)?;
    Ok(InputFile { path: path.into(), format: recognise(path, &bytes)?, bytes })
}

/// Reads a file that has to be [editable](Format::editable). Unless its content says otherwise, it is taken for the
/// format that has variants, whatever its name; and with `has_variant`, no guess at another format counts.
pub fn read_editable(files: &Files, path: &Path, has_variant: bool) -> Result<InputFile> {
    let path = &files.as_stored(path);
    let bytes = read_one(files, path)?;
    let recognised = if has_variant { by_signature(&bytes) } else { recognise(path, &bytes).ok() };
    let format = match (recognised.filter(|format| format.holds_edits()), by_signature(&bytes)) {
        (Some(format), _) => Ok(format),
        (None, Some(other)) => Err(other.name),
        _ if bytes.is_empty() => Err("an empty file"),
        _ if let Some(name) = foreign::name(&bytes) => Err(name),
        _ if content::as_text(&bytes).is_some() => Err("text"),
        _ => Ok(WITH_VARIANTS),
    };
    match format {
        Ok(format) => Ok(InputFile { path: path.into(), format, bytes }),
        Err(what) => {
            let help =
                if recognise(path, &bytes).is_ok() { "`inspect` and `capture` take it".into() } else { opened() };
            Err(Diagnostic::error(format!("this is {what}, not {}", WITH_VARIANTS.name)).in_file(path).help(help))
        }
    }
}

/// Opens bundles together. `None` if there are none.
pub fn open_bundles<'a>(inputs: &[&'a InputFile], report: &mut Report) -> Result<Option<Box<dyn Bundles + 'a>>> {
    let Some((first, format)) = inputs.first().and_then(|first| Some((first, first.format.bundle_format()?))) else {
        return Ok(None);
    };
    if let Some(other) = inputs.iter().find(|input| !input.is(first.format)) {
        return Err(Diagnostic::error(format!("{} cannot be opened with {}", other.format.name, first.format.name))
            .in_file(&other.path));
    }
    format.open(inputs, report).map(Some)
}

/// Refuses a name that would pass a file of `format` off as another kind. It may end as `source` does.
pub fn check_name(path: &Path, format: &'static Format, source: &Path) -> Result<()> {
    let extension = files::extension(path);
    if format.written_as.contains(&&*extension) || source.extension().is_some() && extension == files::extension(source)
    {
        return Ok(());
    }
    let message = format!("this writes {}, so the name must end in .{}", format.name, format.written_as[0]);
    Err(Diagnostic::error(message).in_file(path))
}
