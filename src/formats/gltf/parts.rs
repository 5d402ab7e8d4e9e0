//! The meshes of a scene's nodes, each with its skin, its morph weights and its instances.

use std::collections::hash_map::{Entry, HashMap};
use std::sync::Arc;

use glam::{DMat4, Mat4, Quat, Vec3, Vec4};
use gltf_json::{self as json, Index};

use super::animation::Rig;
use super::surfaces::{Assigned, Materials};
use super::{Gltf, accessor, primitive};
use crate::asset::check_parts;
use crate::diag::Result;
use crate::scene::Mesh;
use crate::scene::animation::{Deformer, Motion, Skin};

pub const INSTANCING: &str = "EXT_mesh_gpu_instancing";

/// A part that has no surface yet.
pub struct Pending {
    pub mesh: Arc<Mesh>,
    pub motion: Motion,
    pub material: Assigned,
    /// Whether it has normals to be lit by.
    pub lit: bool,
}

pub fn read(gltf: &Gltf, nodes: &[(usize, DMat4)], rig: &Rig, materials: &Materials) -> Result<Vec<Pending>> {
    let (mut parts, mut shapes, mut skins, mut deformers) =
        (Vec::new(), HashMap::new(), HashMap::new(), HashMap::new());
    for &(index, _) in nodes {
        let node = &gltf.root.nodes[index];
        let (Some(mesh_index), Some(joint)) = (node.mesh, rig.joints[index]) else { continue };
        let (mesh, instances) = (gltf.get(mesh_index, "meshes")?, instances(gltf, index)?);
        check_parts(parts.len() + mesh.primitives.len() * instances.len()).map_err(|error| error.in_file(gltf.path))?;
        let skin = match node.skin.map(|skin| skins.entry(skin)) {
            Some(Entry::Occupied(known)) => Some(Arc::clone(known.get())),
            Some(Entry::Vacant(entry)) => {
                let skin = read_skin(gltf, *entry.key(), rig)?;
                Some(Arc::clone(entry.insert(skin)))
            }
            None => None,
        };
        for (number, primitive) in mesh.primitives.iter().enumerate() {
            // Meshes often differ only in their materials, and then share their geometry.
            let label = format!("meshes[{mesh_index}].primitives[{number}]");
            let material = materials.of(gltf, primitive, &label)?;
            let json::mesh::Primitive { attributes, indices, mode, targets, .. } = primitive;
            let key = format!("{:?}", (attributes, indices, mode, targets, skin.is_some(), material.layout));
            let geometry = match shapes.entry(key) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(entry) => {
                    let read = primitive::read(gltf, primitive, &label, &material.layout, skin.is_some())?;
                    entry.insert(read.map(|(shape, lit)| (Arc::new(shape), lit)))
                }
            };
            let Some((shape, lit)) = geometry.clone() else { continue };
            // A primitive with no joints stays on its node, even if that has a skin.
            let skin = skin.clone().filter(|_| !shape.influences.is_empty());
            let weights = if shape.morph_targets.is_empty() { 0..0 } else { rig.weights[index].clone() };
            let deformer = match deformers.entry((Arc::as_ptr(&shape), node.skin, weights.clone())) {
                _ if skin.is_none() && weights.is_empty() => None,
                Entry::Occupied(known) => Some(Arc::clone(known.get())),
                Entry::Vacant(entry) => {
                    let deformer = Deformer::new(Arc::clone(&shape), skin, weights);
                    gltf.spend(deformer.cost(), 1)?;
                    Some(Arc::clone(entry.insert(Arc::new(deformer))))
                }
            };
            let joints = deformer.as_ref().map_or(0, |deformer| deformer.joint_count());
            gltf.spend(joints * instances.len(), size_of::<Mat4>())?;
            for &mesh_to_joint in &instances {
                let motion = Motion { mesh_to_joint, deformer: deformer.clone(), ..Motion::on(&rig.skeleton, joint) };
                parts.push(Pending { mesh: Arc::clone(&shape.mesh), motion, material: material.clone(), lit });
            }
        }
    }
    Ok(parts)
}

pub fn read_skin(gltf: &Gltf, index: Index<json::Skin>, rig: &Rig) -> Result<Arc<Skin>> {
    let skin = gltf.get(index, "skins")?;
    let inverse_binds = skin.inverse_bind_matrices.map(|index| accessor::floats(gltf, index, [0.0; 16], |_| true));
    let inverse_binds = inverse_binds.transpose()?.unwrap_or_default();
    let joint = |(number, &node): (usize, &Index<json::Node>)| {
        gltf.get(node, "nodes")?;
        let inverse_bind = inverse_binds.get(number).map_or(Mat4::IDENTITY, Mat4::from_cols_array);
        Ok((rig.joints[node.value()].unwrap_or_default(), inverse_bind.as_dmat4()))
    };
    skin.joints.iter().enumerate().map(joint).collect()
}

/// From each instance of a node's mesh to the node.
fn instances(gltf: &Gltf, node: usize) -> Result<Vec<DMat4>> {
    #[derive(serde::Deserialize)]
    struct Instancing {
        attributes: HashMap<String, Index<json::Accessor>>,
    }
    let others = gltf.root.nodes[node].extensions.as_ref().map(|extensions| &extensions.others);
    let instancing = gltf.extension(others, INSTANCING, format_args!("nodes[{node}]"))?;
    let Some(Instancing { attributes }) = instancing else { return Ok(vec![DMat4::IDENTITY]) };
    let counts = attributes.values().map(|&index| Ok(gltf.get(index, "accessors")?.count.0));
    let counts = counts.collect::<Result<Vec<_>>>()?;
    let count = counts.first().map_or(1, |&count| count as usize);
    if counts.iter().any(|&other| other != counts[0]) {
        return Err(gltf.error(format!("the attributes of {INSTANCING} of nodes[{node}] differ in their counts")));
    }
    check_parts(count).map_err(|error| error.in_file(gltf.path))?;
    let read = |name: &str, absent: [f32; 4]| match attributes.get(name) {
        Some(&index) => accessor::floats(gltf, index, absent, |_| true),
        None => gltf.spend(count, size_of::<Vec4>()).map(|()| vec![absent; count]),
    };
    let (translations, scales) = (read("TRANSLATION", [0.0; 4])?, read("SCALE", [1.0; 4])?);
    let matrix = |((translation, scale), rotation): (([f32; 4], [f32; 4]), [f32; 4])| {
        let rotation = Quat::from_vec4(Vec4::from(rotation).normalize_or(Vec4::W));
        Mat4::from_scale_rotation_translation(Vec3::from_slice(&scale), rotation, Vec3::from_slice(&translation))
            .as_dmat4()
    };
    Ok(translations.into_iter().zip(scales).zip(read("ROTATION", Vec4::W.into())?).map(matrix).collect())
}
