//! glTF and FBX files as Cocos Creator imports them. The editor keeps its results outside `assets`, so they are made again
//! here, from the model and its `.meta`.

mod fbx;
mod fbx_material;
mod gltf;
mod gltf_material;
mod meta;
mod model;
mod prefab;
pub mod tangents;

use std::path::{Path, PathBuf};

use serde_json::Value as Json;

use self::meta::Meta;
pub use self::model::{ImportedClip, ImportedMesh, ImportedModel, ImportedNode, Submesh};
pub use self::prefab::prefab;
use crate::diag::{Diagnostic, Result};
use crate::files::{self, Files};

fn is_fbx(path: &Path) -> bool {
    files::extension(path) == "fbx"
}

/// Whether the editor imports the file as a model.
pub fn is_model(path: &Path) -> bool {
    is_fbx(path) || matches!(&*files::extension(path), "gltf" | "glb")
}

pub fn model(files: &Files, path: &Path, meta: &Json) -> Result<ImportedModel> {
    let (bytes, meta) = (files.read(path)?, Meta(meta));
    let model = if is_fbx(path) { fbx::model(&bytes, meta) } else { gltf::model(files, path, &bytes, meta) };
    model.map_err(|error| error.in_file(path))
}

/// The clip that is the sub-asset `id`: the span of one of the file's animations, at its speed.
pub fn clip(files: &Files, path: &Path, meta: &Json, id: &str) -> Result<Option<ImportedClip>> {
    let (bytes, settings, meta) = (files.read(path)?, &meta["subMetas"][id]["userData"], Meta(meta));
    let index = meta.index_of(id);
    let whole = if is_fbx(path) { fbx::clip(&bytes, meta, index) } else { gltf::clip(files, path, &bytes, index) };
    let mut found = whole.map_err(|error| error.in_file(path))?;
    if let Some(ImportedClip { clip, .. }) = &mut found {
        let number = |value: &Json| value.as_f64().map(|number| number as f32).filter(|number| number.abs() < 1e6);
        let (from, to) = (number(&settings["span"]["from"]).unwrap_or(0.0), number(&settings["span"]["to"]));
        let speed = number(&settings["speed"]).filter(|&speed| speed > 1e-3).unwrap_or(1.0);
        (clip.name, clip.duration) = (meta.name_of(id).into(), ((to.unwrap_or(clip.duration) - from) / speed).max(0.0));
        for curve in clip.channels.iter_mut().map(|channel| &mut channel.curve) {
            curve.times = curve.times.iter().map(|time| (time - from) / speed).collect();
        }
    }
    Ok(found)
}

/// The encoded image that is the sub-asset `id`, and a path for messages.
pub fn embedded_image(files: &Files, path: &Path, meta: &Json, id: &str) -> Result<(PathBuf, Vec<u8>)> {
    let (bytes, meta) = (files.read(path)?, Meta(meta));
    let (index, name) = (meta.index_of(id), meta.name_of(id));
    let found = if is_fbx(path) {
        fbx::image(files, path, &bytes, meta, index)
    } else {
        gltf::image(files, path, &bytes, index)
    };
    let found =
        found.and_then(|it| it.ok_or_else(|| Diagnostic::error(format!("it does not hold the image `{name}`"))));
    Ok((path.join(name.replace(['/', '\\'], "_")), found.map_err(|error| error.in_file(path))?))
}
