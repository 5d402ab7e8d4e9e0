//! glTF 2.0 models, in their rest pose. Errors name the JSON path of what is wrong.

mod accessor;
mod document;
mod lenient;
mod material;
mod nodes;
mod primitive;
mod unread;

use std::collections::hash_map::{Entry, HashMap};
use std::path::Path;
use std::sync::Arc;

use glam::{DMat4, DVec3, Mat4};
use gltf_json as json;

use self::document::{Gltf, NEAR};
use crate::asset::{Format, Reader};
use crate::asset::{Model, ModelPart};
use crate::diag::{Report, Result};
use crate::files::Files;
use crate::scene::Mesh;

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
    let gltf = Gltf::parse(files, path, bytes)?;
    let nodes = nodes::placed(&gltf)?;
    let meshes = nodes.iter().filter_map(|&(index, _)| gltf.root.nodes[index].mesh);
    let mut used = Vec::new();
    for mesh in meshes {
        used.extend(gltf.get(mesh, "meshes")?.primitives.iter().filter_map(|primitive| primitive.material));
    }
    // Decoding images takes as long as all the rest, so the two overlap.
    let (images, parts) = rayon::join(|| material::decode_images(&gltf, &used), || parts(&gltf, &nodes));
    let mut surfaces = material::Surfaces::new(&gltf, images, report)?;
    let parts = parts?;
    let mut model = Model { origin: origin(&parts), ..Model::default() };
    for Pending { mesh, transform, material, lit } in parts {
        let transform = (DMat4::from_translation(-model.origin) * transform).as_mat4();
        model.parts.push(ModelPart { mesh, surface: surfaces.index(material, lit)?, transform });
    }
    model.surfaces = surfaces.list;
    unread::features(&gltf, &nodes, &used).report(path, &model, report)?;
    Ok(model)
}

/// A part that has no surface yet.
struct Pending {
    mesh: Arc<Mesh>,
    transform: DMat4,
    material: Option<json::Index<json::Material>>,
    /// Whether it has normals to be lit by.
    lit: bool,
}

fn origin(parts: &[Pending]) -> DVec3 {
    let mut known = HashMap::new();
    Model::origin_for(parts.iter().flat_map(|part| {
        let bounds = *known.entry(Arc::as_ptr(&part.mesh)).or_insert_with(|| part.mesh.bounds());
        bounds.corners().map(|corner| part.transform.transform_point3(corner.as_dvec3()))
    }))
}

fn parts(gltf: &Gltf, nodes: &[(usize, DMat4)]) -> Result<Vec<Pending>> {
    let placed: HashMap<usize, DMat4> = nodes.iter().copied().collect();
    let (mut parts, mut shared) = (Vec::new(), HashMap::new());
    for &(index, transform) in nodes {
        let node = &gltf.root.nodes[index];
        let Some(mesh_index) = node.mesh else { continue };
        let mesh = gltf.get(mesh_index, "meshes")?;
        let skin = node.skin.map(|skin| joint_matrices(gltf, gltf.get(skin, "skins")?, &placed)).transpose()?;
        // Its joints place a skinned mesh, and its node does not.
        let (transform, joints) = skin.map_or((transform, None), |(transform, joints)| (transform, Some(joints)));
        let weights = node.weights.as_ref().or(mesh.weights.as_ref()).map_or(&[][..], Vec::as_slice);
        for (number, primitive) in mesh.primitives.iter().enumerate() {
            // Meshes often differ only in their materials, and then share their geometry.
            let textures = primitive.material.and_then(|index| gltf.root.get(index)).map(material::textures_of);
            let coordinates = textures.unwrap_or_default().map(|info| info.map(material::coordinates));
            let json::mesh::Primitive { attributes, indices, mode, targets, .. } = primitive;
            let key = format!("{:?}", (attributes, indices, mode, targets, weights, node.skin, coordinates));
            let geometry = match shared.entry(key) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(entry) => {
                    let label = format!("meshes[{mesh_index}].primitives[{number}]");
                    let read = primitive::read(gltf, primitive, &label, weights, joints.as_deref())?;
                    entry.insert(read.map(|(mesh, lit)| (Arc::<Mesh>::from(mesh), lit)))
                }
            };
            if let Some((mesh, lit)) = geometry.clone() {
                parts.push(Pending { mesh, transform, material: primitive.material, lit });
            }
        }
    }
    Ok(parts)
}

/// A transform for the whole mesh, which holds any translation that is too large for its vertices, and one for each joint.
fn joint_matrices(gltf: &Gltf, skin: &json::Skin, placed: &HashMap<usize, DMat4>) -> Result<(DMat4, Vec<Mat4>)> {
    let inverse_binds = skin
        .inverse_bind_matrices
        .map(|index| accessor::floats::<16>(gltf, index, [0.0; 16], |_| true))
        .transpose()?
        .unwrap_or_default();
    let matrix = |(number, joint): (usize, &json::Index<json::Node>)| {
        placed.get(&joint.value()).map_or(DMat4::IDENTITY, |&pose| {
            pose * inverse_binds.get(number).map_or(Mat4::IDENTITY, Mat4::from_cols_array).as_dmat4()
        })
    };
    let matrices: Vec<_> = skin.joints.iter().enumerate().map(matrix).collect();
    let first = matrices.first().map(|matrix| matrix.w_axis.truncate());
    let far = first.filter(|first| first.abs().max_element() > NEAR.into()).unwrap_or_default();
    let joints = matrices.into_iter().map(|matrix| (DMat4::from_translation(-far) * matrix).as_mat4());
    Ok((DMat4::from_translation(far), joints.collect()))
}
