//! glTF 2.0 models, in their rest pose. Errors name the JSON path of what is wrong.

mod accessor;
mod document;
mod lenient;
mod material;
mod primitive;

use std::collections::hash_map::{Entry, HashMap};
use std::path::Path;

use glam::{Mat4, Quat, Vec3};
use gltf_json as json;

use self::document::Gltf;
use super::{Model, Part};
use crate::diag::{Report, Result};
use crate::files::Files;

pub fn load(files: &Files, path: &Path, bytes: &[u8], report: &mut Report) -> Result<Model> {
    let gltf = Gltf::parse(files, path, bytes)?;
    for name in gltf.unread_extensions() {
        report.warn(
            gltf.error(format!("the model needs {name}, which is not read")).help("export it again without that"),
        );
    }
    let nodes = placed_nodes(&gltf)?;
    let meshes = nodes.iter().filter_map(|&(index, _)| gltf.root.nodes[index].mesh);
    let mut used = Vec::new();
    for mesh in meshes {
        used.extend(gltf.get(mesh, "meshes")?.primitives.iter().filter_map(|primitive| primitive.material));
    }
    // Decoding images takes as long as all the rest, so the two overlap.
    let (images, parts) = rayon::join(|| material::decode_images(&gltf, &used), || parts(&gltf, &nodes));
    let mut surfaces = material::Surfaces::new(&gltf, images, report)?;
    let parts =
        parts?.into_iter().map(|(part, material, lit)| Ok(Part { surface: surfaces.index(material, lit)?, ..part }));
    Ok(Model { parts: parts.collect::<Result<_>>()?, surfaces: surfaces.list })
}

/// A part, its material, and whether it has normals to be lit by.
type Pending = (Part, Option<json::Index<json::Material>>, bool);

fn parts(gltf: &Gltf, nodes: &[(usize, Mat4)]) -> Result<Vec<Pending>> {
    let placed: HashMap<usize, Mat4> = nodes.iter().copied().collect();
    let (mut parts, mut shared) = (Vec::new(), HashMap::new());
    for &(index, transform) in nodes {
        let node = &gltf.root.nodes[index];
        let Some(mesh_index) = node.mesh else { continue };
        let mesh = gltf.get(mesh_index, "meshes")?;
        let joints = node.skin.map(|skin| joint_matrices(gltf, gltf.get(skin, "skins")?, &placed)).transpose()?;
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
                    entry.insert(read.map(|(mesh, lit)| (std::sync::Arc::new(mesh), lit)))
                }
            };
            if let Some((mesh, lit)) = geometry.clone() {
                // Joints already place a skinned mesh.
                let transform = if joints.is_some() { Mat4::IDENTITY } else { transform };
                parts.push((Part { mesh, surface: 0, transform }, primitive.material, lit));
            }
        }
    }
    Ok(parts)
}

fn joint_matrices(gltf: &Gltf, skin: &json::Skin, placed: &HashMap<usize, Mat4>) -> Result<Vec<Mat4>> {
    let inverse_binds = skin
        .inverse_bind_matrices
        .map(|index| accessor::floats::<16>(gltf, index, [0.0; 16]))
        .transpose()?
        .unwrap_or_default();
    let matrix = |(number, joint): (usize, &json::Index<json::Node>)| {
        placed.get(&joint.value()).map_or(Mat4::IDENTITY, |&pose| {
            pose * inverse_binds.get(number).map_or(Mat4::IDENTITY, Mat4::from_cols_array)
        })
    };
    Ok(skin.joints.iter().enumerate().map(matrix).collect())
}

/// The nodes of the default scene, each with its transform to the model's space.
fn placed_nodes(gltf: &Gltf) -> Result<Vec<(usize, Mat4)>> {
    let root = &gltf.root;
    let scene = root.scene.map(|index| gltf.get(index, "scenes")).transpose()?.or(root.scenes.first());
    let tops = scene.map(|scene| scene.nodes.clone()).unwrap_or_else(|| {
        let children: std::collections::HashSet<_> =
            root.nodes.iter().flat_map(|node| node.children.iter().flatten()).map(json::Index::value).collect();
        (0..root.nodes.len())
            .filter(|index| !children.contains(index))
            .map(|index| json::Index::new(index as u32))
            .collect()
    });
    let mut waiting: Vec<_> = tops.into_iter().rev().map(|index| (index, Mat4::IDENTITY)).collect();
    let (mut placed, mut seen) = (Vec::new(), vec![false; root.nodes.len()]);
    while let Some((index, parent)) = waiting.pop() {
        let node = gltf.get(index, "nodes")?;
        if std::mem::replace(&mut seen[index.value()], true) {
            return Err(gltf.error(format!("nodes[{index}] has two parents, or is its own ancestor")));
        }
        let local = node.matrix.as_ref().map(Mat4::from_cols_array).unwrap_or_else(|| {
            let rotation = node
                .rotation
                .and_then(|rotation| glam::Vec4::from_array(rotation.0).try_normalize())
                .map_or(Quat::IDENTITY, Quat::from_vec4);
            Mat4::from_scale_rotation_translation(
                node.scale.map_or(Vec3::ONE, Vec3::from),
                rotation,
                node.translation.unwrap_or_default().into(),
            )
        });
        let transform = parent * local;
        if !transform.is_finite() {
            return Err(gltf.error(format!("the transform of nodes[{index}] is not finite")));
        }
        placed.push((index.value(), transform));
        waiting.extend(node.children.iter().flatten().rev().map(|&child| (child, transform)));
    }
    Ok(placed)
}
