//! One folder for each family of formats, and the table by which the rest of the program knows them.

pub mod burnout;
pub mod cocos;
mod content;
pub mod d3d9;
mod foreign;
mod gltf;
pub mod image;
mod material;
mod obj;
pub mod paradise;
pub mod scene_file;
pub mod standalone;
pub mod wow;

use std::path::Path;

pub use self::content::{Content, SCENE_KEYS};
pub use self::material::{check_options, compile, material_source, source_for, translate, without_selector};
use crate::asset::{Bundles, Format, InputFile, Reader, Search};
use crate::diag::{Diagnostic, Report, Result};
use crate::files::{self, Files};

/// Where formats have a signature, an extension or a guess in common, the earlier one wins.
static FAMILIES: &[&[&Format]] = &[
    paradise::FORMATS,
    wow::FORMATS,
    image::FORMATS,
    d3d9::FORMATS,
    burnout::FORMATS,
    gltf::FORMATS,
    cocos::FORMATS,
    obj::FORMATS,
    standalone::FORMATS,
    scene_file::FORMATS,
];

/// The environment that serves where none is given.
pub use self::burnout::built_in as built_in_environment;
pub use self::burnout::create as new_environment;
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
    if let Some(format) = by_signature(bytes) {
        return Ok(format);
    }
    if let Some(name) = foreign::name(bytes).or_else(|| foreign::by_extension(&extension)) {
        return refuse(format!("this is {name}, which cannot be opened"));
    }
    match all().find(|format| format.extensions.contains(&&*extension) && (format.fits)(&extension, bytes)) {
        Some(Format { reader: Reader::Part(message, help), .. }) => {
            Err(Diagnostic::error(message).in_file(path).help(*help))
        }
        Some(format) => Ok(format),
        None if bytes.is_empty() => refuse("the file is empty".into()),
        None if content::as_text(bytes).is_some() => {
            refuse("this is text, and its name does not say of what kind".into())
        }
        None => Ok(all().find(|format| (format.could_be)(bytes)).unwrap_or(WITH_VARIANTS)),
    }
}

pub fn read(files: &Files, path: &Path) -> Result<InputFile> {
    let bytes = files.read(path)?;
    Ok(InputFile { path: path.into(), format: recognise(path, &bytes)?, bytes })
}

/// Reads a file that has to be [editable](Format::editable). Unless its content says otherwise, it is taken for the
/// format that has variants, whatever its name; and with `has_variant`, no guess at another format counts.
pub fn read_editable(files: &Files, path: &Path, has_variant: bool) -> Result<InputFile> {
    let bytes = files.read(path)?;
    let recognised = if has_variant { by_signature(&bytes) } else { recognise(path, &bytes).ok() };
    let format = match (recognised.filter(|format| format.editable.is_some()), by_signature(&bytes)) {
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
