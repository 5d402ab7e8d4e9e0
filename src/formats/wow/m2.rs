//! An M2 model in its bind pose.

use std::path::{Path, PathBuf};

use super::file::m2::{Batch, M2, Skin};
use super::replaceable::{BODY, Replaceable};
use super::textures::Textures;
use super::wfx::{Blend, Light, WowMaterial};
use super::{add_part, stem, surface};
use crate::asset::Model;
use crate::asset::placeholder::placeholder;
use crate::asset::undrawn::Undrawn;
use crate::diag::{Diagnostic, Report, Result};
use crate::files::{self, Files};
use crate::scene::Vertex;

/// Flags of a material.
const UNLIT: u16 = 0x1;
const UNFOGGED: u16 = 0x2;
const TWO_SIDED: u16 = 0x4;
const NO_DEPTH_TEST: u16 = 0x8;
const NO_DEPTH_WRITE: u16 = 0x10;

/// By M2's numbers, which are not the engine's.
const BLENDS: [Blend; 7] =
    [Blend::Opaque, Blend::AlphaKey, Blend::Alpha, Blend::NoAlphaAdd, Blend::Add, Blend::Mod, Blend::Mod2x];

/// The most detailed of the model's skins that is beside it.
pub fn skin(files: &Files, path: &Path, model: &M2) -> Result<(PathBuf, Skin)> {
    let name = |level: usize| format!("{}{level:02}.skin", stem(path));
    let numbered = model.skin_ids.iter().map(|id| format!("{id}.skin"));
    let mut names =
        [name(0)].into_iter().chain(numbered.clone().take(1)).chain((1..4).map(name)).chain(numbered.take(4));
    let found = names.find_map(|name| files.find(files::folder_of(path), &name).ok()).ok_or_else(|| {
        let name = model.skin_ids.first().map_or(name(0), |id| format!("{} or {id}.skin", name(0)));
        Diagnostic::error(format!("the model's triangles are in {name}, which is not beside it")).in_file(path)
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
    let batches = || skin.batches.iter().enumerate().filter(|(_, batch)| is_worn(batch) && batch.color[3] > 0.0);
    let drawn = batches().flat_map(|(_, batch)| &batch.layers).map(|layer| &file.textures[layer.texture]);
    let replaceable = Replaceable::find(files, path, drawn);
    for (index, batch) in batches() {
        let (mut missing_skin, mut takes_image, mut layers) = (None, [false; 2], Vec::new());
        for (layer, takes_image) in batch.layers.iter().zip(&mut takes_image) {
            let texture = &file.textures[layer.texture];
            *takes_image = replaceable.takes_image(texture);
            layers.push(match replaceable.name(texture) {
                Some(name) => textures.texture(name, [1, 2].map(|repeats| texture.flags & repeats == 0), report)?,
                None => {
                    missing_skin = Some(replaceable.missing(layer.texture, texture));
                    placeholder()
                }
            });
        }
        let mut layers = layers.into_iter();
        let blend = BLENDS.get(usize::from(batch.material.blend)).copied().unwrap_or_else(|| {
            let message =
                format!("batch {index} has the unknown blend mode {}, and is drawn as Alpha", batch.material.blend);
            report.warn(Diagnostic::error(message).in_file(path));
            Blend::Alpha
        });
        let (first, second_texture) = (layers.next(), layers.next());
        let keeps_texture = !takes_image[0];
        let game = WowMaterial {
            second_texture,
            keeps_texture,
            replaces_second: takes_image[1],
            missing_skin,
            ..game(batch, blend)
        };
        model.surfaces.push(surface(format!("batch {index}"), game, first, batch.material.flags & TWO_SIDED != 0));
        let surface = model.surfaces.len() - 1;
        add_part(&mut model, surface, &skin.indices[batch.indices.clone()], false, |index| {
            let vertex = &file.vertices[index];
            Vertex { normal: vertex.normal, uv: vertex.uvs[0], uv1: vertex.uvs[1], ..Vertex::at(vertex.position) }
        });
    }
    let mut undrawn = Undrawn::default();
    undrawn.add_present([
        ("animation", file.is_animated),
        ("texture animation", file.texture_transforms > 0),
        ("billboarding", file.has_billboards),
        ("particles", file.particle_emitters > 0),
        ("ribbons", file.ribbons > 0),
        ("lights", file.lights > 0),
        ("later clients' texture combiners", batches().any(|(_, batch)| batch.has_later_shader)),
        ("other hair styles and garments", !skin.batches.iter().all(is_worn)),
    ]);
    undrawn.report(path, &model, report)?;
    Ok(model)
}

fn game(batch: &Batch, blend: Blend) -> WowMaterial {
    let (has, opacity) = (|flag: u16| batch.material.flags & flag != 0, batch.color[3]);
    // The first texture of an opaque batch gives no alpha. Otherwise a texture multiplies, unless the model says how.
    let mut layers: Vec<_> =
        batch.layers.iter().map(|layer| (layer.combiner.unwrap_or(1), layer.coordinates)).collect();
    layers.resize(layers.len().max(1), (1, Some(0)));
    layers[0].0 *= u16::from(blend != Blend::Opaque);
    let light = if has(UNLIT) || matches!(blend, Blend::Mod | Blend::Mod2x) { Light::None } else { Light::Sun };
    let fades = opacity < 0.999 && matches!(blend, Blend::Opaque | Blend::AlphaKey);
    WowMaterial {
        effect: Some(WowMaterial::combiners(&layers)),
        threshold: match blend {
            Blend::AlphaKey => Some(blend.threshold() * opacity),
            Blend::NoAlphaAdd => Some(1.0),
            _ => None,
        },
        fogged: !has(UNFOGGED),
        depth_test: !has(NO_DEPTH_TEST),
        depth_write: !has(NO_DEPTH_WRITE),
        tint: batch.color,
        ..WowMaterial::new(if fades { Blend::Alpha } else { blend }, light)
    }
}
