//! Burnout 3, Revenge, Legends and Dominator: their tracks and cars, and ENVIRO.DAT, which holds a track's fog, light
//! and sky.

pub mod car;
mod diff;
pub mod edit;
pub mod enviro;
pub mod environment;
pub mod game;
mod geometry;
mod input;
mod lighting;
mod look;
mod painting;
pub mod texture;
pub mod track;
pub mod transfer;
pub mod values_file;

use std::path::Path;
use std::sync::Arc;

use serde_json::{Value as Json, json};

use self::enviro::Enviro;
use self::environment::TrackEnvironment;
use crate::asset::describe::param;
use crate::asset::{EnvironmentSource, Format, InputFile, Reader, Search};
use crate::diag::{Report, Result};
use crate::files::Files;
use crate::options::Variant;
use crate::params::Assignment;

pub static FORMATS: &[&Format] = &[&ENVIRO, &track::TRACK, &car::CAR];

/// It is not recognised by its extension, since `.dat` is too common.
pub static ENVIRO: Format = Format {
    has_signature: |bytes| Variant::detect(bytes).is_some(),
    search: Search::ByName("ENVIRO.DAT"),
    describe: Some(|_, input, setup, report| Ok(describe(&read(input, setup.scene.format, report)?))),
    editable: Some(&edit::EditableEnviro),
    written_as: &["dat", "bin", ""],
    ..Format::new("an ENVIRO.DAT", &[], Reader::Environment(open))
};

fn read(input: &InputFile, variant: Option<Variant>, report: &mut Report) -> Result<Enviro> {
    Enviro::read(&input.path, input.bytes.clone(), variant, report)
}

fn open(input: &InputFile, variant: Option<Variant>, report: &mut Report) -> Result<Arc<dyn EnvironmentSource>> {
    Ok(Arc::new(TrackEnvironment::new(read(input, variant, report)?)))
}

/// The built-in noon environment, in the layout of `variant`.
pub fn built_in(variant: Option<Variant>) -> Result<Arc<dyn EnvironmentSource>> {
    Ok(Arc::new(TrackEnvironment::new(environment::noon(variant)?)))
}

/// A neutral light, under which a model shows its own colours.
pub fn studio_environment() -> Result<Arc<dyn EnvironmentSource>> {
    Ok(Arc::new(TrackEnvironment::new(environment::studio()?)))
}

/// The bytes of a new file at `path`. `set` gives its header values and the `paint.` values of its textures.
pub fn create(
    files: &Files,
    path: &Path,
    variant: Variant,
    set: &[Assignment],
    textures: &[Assignment],
    report: &mut Report,
) -> Result<Vec<u8>> {
    let mut file = environment::create(variant, set)?;
    file.path = path.into();
    edit::replace_textures(files, &mut file, textures, report)?;
    Ok(file.bytes().to_vec())
}

fn describe(file: &Enviro) -> Json {
    let (variant, values) = (file.variant(), file.values());
    let params = variant.fields().iter().map(|field| {
        let mut entry = param(&field.param, values.get(&field.param.name));
        entry["offset"] = field.offset.into();
        entry["confidence"] = variant.confidence_in(field).name().into();
        entry["formula"] = field.formula.name().into();
        entry
    });
    let textures = file.textures().iter().map(|texture| {
        let record = &texture.record;
        json!({
            "slot": texture.slot, "role": texture.role(), "name": record.name, "width": record.width(), "height": record.height(),
            "format": record.format_name(), "levels": record.level_count(), "offset": record.offset,
        })
    });
    json!({
        "kind": "environment", "format": variant, "size": file.bytes().len(), "tagged": file.tagged(),
        "params": params.collect::<Vec<_>>(), "textures": textures.collect::<Vec<_>>(),
    })
}
