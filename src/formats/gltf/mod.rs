//! glTF 2.0 models. Errors name the JSON path of what is wrong.

mod accessor;
mod animation;
mod document;
mod draco;
mod image_sources;
mod lenient;
mod material;
mod meshopt;
mod nodes;
mod parts;
mod primitive;
mod unread;

use std::path::Path;

use self::document::Gltf;
use self::parts::Pending;
use crate::asset::{Format, Model, Reader, RiggedPart};
use crate::diag::{Report, Result};
use crate::files::Files;

pub static FORMATS: &[&Format] = &[&GLTF];

static GLTF: Format = Format {
    has_signature: |bytes| bytes.starts_with(b"glTF"),
    ..Format::new(
        "a glTF model",
        &["gltf", "glb"],
        Reader::Model {
            load: |files, input, _, report| load(files, &input.path, &input.bytes, report),
            language: None,
        },
    )
};

fn load(files: &Files, path: &Path, bytes: &[u8], report: &mut Report) -> Result<Model> {
    let mut gltf = Gltf::parse(files, path, bytes)?;
    meshopt::expand(&mut gltf)?;
    draco::expand(&mut gltf)?;
    image_sources::apply(&mut gltf)?;
    let nodes = nodes::placed(&gltf)?;
    let meshes = nodes.iter().filter_map(|&(index, _)| gltf.root.nodes[index].mesh);
    let mut used = Vec::new();
    for mesh in meshes {
        used.extend(gltf.get(mesh, "meshes")?.primitives.iter().filter_map(|primitive| primitive.material));
    }
    // Decoding images takes as long as all the rest, so the two overlap.
    let (images, parts) = rayon::join(|| material::decode_images(&gltf, &used), || parts::read(&gltf, &nodes));
    let mut surfaces = material::Surfaces::new(&gltf, images, report)?;
    let rigged = |Pending { mesh, motion, material, lit }| {
        Ok(RiggedPart { mesh, surface: surfaces.index(material, lit)?, motion })
    };
    let mut model = Model::rigged(parts?.into_iter().map(rigged).collect::<Result<_>>()?);
    model.surfaces = surfaces.list;
    unread::features(&gltf, &nodes, &used).report(path, &model, report)?;
    Ok(model)
}
