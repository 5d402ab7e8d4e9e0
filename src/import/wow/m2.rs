//! An M2 model in its bind pose.

use std::path::{Path, PathBuf};

use super::textures::Textures;
use super::{add_part, stem, surface};
use crate::diag::{Diagnostic, Report, Result};
use crate::files::{self, Files};
use crate::format::wow::m2::{Batch, M2, Skin};
use crate::import::Model;
use crate::import::surface::placeholder;
use crate::import::wfx::{Blend, Game, Light};
use crate::model::{Texture, Vertex};

/// Flags of a material.
const UNLIT: u16 = 0x1;
const UNFOGGED: u16 = 0x2;
const TWO_SIDED: u16 = 0x4;
const NO_DEPTH_TEST: u16 = 0x8;
const NO_DEPTH_WRITE: u16 = 0x10;

/// By M2's numbers, which are not the engine's.
const BLENDS: [Blend; 7] =
    [Blend::Opaque, Blend::AlphaKey, Blend::Alpha, Blend::NoAlphaAdd, Blend::Add, Blend::Mod, Blend::Mod2x];

/// Kinds of texture that the game supplies.
const BODY: u32 = 1;
const FIRST_SKIN: u32 = 11;

/// The most detailed of the model's skins that is beside it.
pub fn skin(files: &Files, path: &Path, model: &M2) -> Result<(PathBuf, Skin)> {
    let name = |level: usize| format!("{}{level:02}.skin", stem(path));
    let found = (0..4).find_map(|level| files.find(files::folder_of(path), &name(level)).ok()).ok_or_else(|| {
        Diagnostic::error(format!("the model's triangles are in {}, which is not beside it", name(0))).in_file(path)
    })?;
    Ok((found.clone(), model.skin(&found, &files.read(&found)?)?))
}

pub fn load(files: &Files, path: &Path, bytes: &[u8], roots: &[PathBuf], report: &mut Report) -> Result<Model> {
    let file = M2::read(path, bytes)?;
    let (_, skin) = skin(files, path, &file)?;
    let (mut model, mut textures) = (Model::default(), Textures::new(files, path, roots));
    // A character holds every hair style and sleeve, and wears the first of each.
    let is_character = file.textures.iter().any(|texture| texture.kind == BODY);
    let is_worn = |batch: &Batch| !is_character || batch.geoset == 0 || batch.geoset % 100 == 1;
    let wears_skin = |batch: &Batch| {
        batch.layers.first().is_some_and(|layer| matches!(file.textures[layer.texture].kind, BODY | FIRST_SKIN))
    };
    let has_skin = skin.batches.iter().any(wears_skin);
    for (index, batch) in skin.batches.iter().enumerate().filter(|(_, batch)| is_worn(batch) && batch.color[3] > 0.0) {
        let mut missing_skin = None;
        let layers =
            batch.layers.iter().map(|layer| texture(&file, layer.texture, &mut textures, &mut missing_skin, report));
        let mut layers = layers.collect::<Result<Vec<_>>>()?.into_iter();
        let blend = BLENDS.get(usize::from(batch.material.blend)).copied().unwrap_or_else(|| {
            let message =
                format!("batch {index} has the unknown blend mode {}, and is drawn as Alpha", batch.material.blend);
            report.warn(Diagnostic::error(message).in_file(path));
            Blend::Alpha
        });
        let (first, second_texture) = (layers.next(), layers.next());
        let keeps_texture = !wears_skin(batch) && has_skin;
        let game = Game { second_texture, keeps_texture, missing_skin, ..game(batch, blend) };
        model.surfaces.push(surface(format!("batch {index}"), game, first, batch.material.flags & TWO_SIDED != 0));
        let surface = model.surfaces.len() - 1;
        add_part(&mut model, surface, &skin.indices[batch.indices.clone()], false, |index| {
            let vertex = &file.vertices[index];
            Vertex { normal: vertex.normal, uv: vertex.uvs[0], uv1: vertex.uvs[1], ..Vertex::at(vertex.position) }
        });
    }
    Ok(model)
}

fn game(batch: &Batch, blend: Blend) -> Game {
    let (has, opacity) = (|flag: u16| batch.material.flags & flag != 0, batch.color[3]);
    // The first texture of an opaque batch gives no alpha. Otherwise a texture multiplies, unless the model says how.
    let mut layers: Vec<_> =
        batch.layers.iter().map(|layer| (layer.combiner.unwrap_or(1), layer.coordinates)).collect();
    layers.resize(layers.len().max(1), (1, Some(0)));
    layers[0].0 *= u16::from(blend != Blend::Opaque);
    let light = if has(UNLIT) || matches!(blend, Blend::Mod | Blend::Mod2x) { Light::None } else { Light::Sun };
    let fades = opacity < 0.999 && matches!(blend, Blend::Opaque | Blend::AlphaKey);
    Game {
        effect: Some(Game::combiners(&layers)),
        threshold: match blend {
            Blend::AlphaKey => Some(blend.threshold() * opacity),
            Blend::NoAlphaAdd => Some(1.0),
            _ => None,
        },
        fogged: !has(UNFOGGED),
        depth_test: !has(NO_DEPTH_TEST),
        depth_write: !has(NO_DEPTH_WRITE),
        tint: batch.color,
        ..Game::new(if fades { Blend::Alpha } else { blend }, light)
    }
}

/// Where the game would supply it and no file beside the model looks like it, `missing` says so.
fn texture(
    file: &M2,
    index: usize,
    textures: &mut Textures,
    missing: &mut Option<Diagnostic>,
    report: &mut Report,
) -> Result<Texture> {
    let (texture, model) = (&file.textures[index], textures.model);
    if let Some(name) =
        Some(texture.name.clone()).filter(|name| !name.is_empty()).or_else(|| supplied(model, texture.kind))
    {
        return textures.texture(&name, [1, 2].map(|repeats| texture.flags & repeats == 0), report);
    }
    *missing = Some(Diagnostic::error(format!(
        "texture {index} is one that the game supplies (type {}): give an image with the model, or put {}Skin.blp beside it",
        texture.kind,
        stem(model)
    )).in_file(model));
    Ok(placeholder())
}

/// The game's database names a creature's skins. We take the textures beside the model that are named after it.
fn supplied(model: &Path, kind: u32) -> Option<String> {
    let nth = if kind == BODY { 0 } else { kind.checked_sub(FIRST_SKIN).filter(|&nth| nth < 3)? as usize };
    let entries = std::fs::read_dir(Path::new(".").join(files::folder_of(model))).ok()?.flatten();
    let mut names: Vec<_> = entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    let start = stem(model).to_lowercase();
    names.retain(|name| name.to_lowercase().starts_with(&start) && files::extension(Path::new(name)) == "blp");
    names.sort_by_key(|name| (!name.to_lowercase().contains("skin"), name.to_lowercase()));
    names.get(nth).or(names.first()).cloned()
}
