//! glTF 2.0 models. Errors name the JSON path of what is wrong.

mod accessor;
mod animation;
mod document;
mod draco;
mod fixtures;
mod image_sources;
mod lenient;
mod material;
mod meshopt;
mod nodes;
mod parts;
mod primitive;
mod properties;
mod surfaces;
mod textures;
mod unread;

use std::path::Path;

pub(super) use self::animation::Rig;
pub(super) use self::document::{Gltf, written_materials};
pub(super) use self::nodes::placed;
use self::parts::Pending;
pub(super) use self::parts::read_skin;
pub(super) use self::primitive::read as read_primitive;
pub(super) use self::surfaces::UvLayout;
use self::surfaces::{Materials, Surfaces};
use self::textures::Textures;
use crate::asset::{Format, MAX_LIGHTS, Model, Reader, RiggedPart};
use crate::diag::{Report, Result};
use crate::files::Files;

pub static FORMATS: &[&Format] = &[&GLTF];

static GLTF: Format = Format {
    has_signature: |bytes| bytes.starts_with(b"glTF"),
    ..Format::new(
        "a glTF model",
        &["gltf", "glb"],
        Reader::Model {
            load: |files, input, request, report| {
                load(files, &input.path, &input.bytes, request.scene.as_deref(), report)
            },
            language: None,
        },
    )
};

/// The file, with its compressed geometry expanded.
pub(super) fn open<'a>(files: &'a Files, path: &'a Path, bytes: &'a [u8]) -> Result<Gltf<'a>> {
    let mut gltf = Gltf::parse(files, path, bytes)?;
    meshopt::expand(&mut gltf)?;
    draco::expand(&mut gltf)?;
    Ok(gltf)
}

fn load(files: &Files, path: &Path, bytes: &[u8], scene: Option<&str>, report: &mut Report) -> Result<Model> {
    let mut gltf = open(files, path, bytes)?;
    image_sources::apply(&mut gltf)?;
    let nodes = nodes::placed(&gltf, scene)?;
    let (materials, rig) = (Materials::read(&gltf, nodes.iter().map(|&(index, _)| index))?, Rig::read(&gltf, &nodes)?);
    // Decoding images takes as long as all the rest, so the two overlap.
    let (images, parts) = rayon::join(
        || textures::decode_images(&gltf, materials.textures()),
        || parts::read(&gltf, &nodes, &rig, &materials),
    );
    let mut surfaces = Surfaces::new(&gltf, &materials, Textures::new(images, report)?)?;
    let rigged = |Pending { mesh, motion, material, lit }| {
        Ok(RiggedPart { mesh, surface: surfaces.next_part(&material, lit)?, motion })
    };
    let mut model = Model::rigged(parts?.into_iter().map(rigged).collect::<Result<_>>()?, rig.nodes(&gltf, &nodes));
    model.scenes = nodes::scene_names(&gltf);
    fixtures::add(&gltf, nodes.iter().map(|&(index, _)| index), &rig, &mut model)?;
    let mut undrawn = unread::features(&gltf);
    undrawn.add_present([
        ("maps on a third set of texture coordinates", surfaces.lacks_coordinates),
        (&*format!("lights beyond the first {MAX_LIGHTS}"), model.lights.len() > MAX_LIGHTS),
    ]);
    (model.surfaces, model.variants) = (surfaces.list, surfaces.variants);
    undrawn.report(path, &model, report)?;
    Ok(model)
}
