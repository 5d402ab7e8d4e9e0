//! Computes the world transforms of a scene's nodes, in `f64` so that a model far from the origin keeps its precision.

use glam::{DMat4, DQuat, DVec3, Mat4, Vec3, Vec4};
use gltf_json as json;

use super::Gltf;
use crate::diag::{Diagnostic, Result};
use crate::scene::animation::{Joint, Transform};

/// A scene with no name goes by its number.
pub fn scene_names(gltf: &Gltf) -> Vec<String> {
    let scenes = gltf.root.scenes.iter().enumerate();
    scenes.map(|(number, scene)| scene.name.clone().unwrap_or_else(|| number.to_string())).collect()
}

/// The scene of that name or number, or else the default one.
fn scene<'a>(gltf: &'a Gltf, wanted: Option<&str>) -> Result<Option<&'a json::Scene>> {
    let (root, names) = (&gltf.root, scene_names(gltf));
    let Some(wanted) = wanted else {
        return Ok(root.scene.map(|index| gltf.get(index, "scenes")).transpose()?.or(root.scenes.first()));
    };
    let number = names.iter().position(|name| name.eq_ignore_ascii_case(wanted)).or(wanted.parse().ok());
    let scene = number.and_then(|number| root.scenes.get(number));
    scene.map(Some).ok_or_else(|| Diagnostic::unknown("scene", wanted, names).in_file(gltf.path))
}

/// The nodes of a scene, each after its parent, and with its transform to the model's space at rest.
pub fn placed(gltf: &Gltf, wanted: Option<&str>) -> Result<Vec<(usize, DMat4)>> {
    let root = &gltf.root;
    let tops = scene(gltf, wanted)?.map(|scene| scene.nodes.clone()).unwrap_or_else(|| {
        let children: std::collections::HashSet<_> =
            root.nodes.iter().flat_map(|node| node.children.iter().flatten()).map(json::Index::value).collect();
        (0..root.nodes.len())
            .filter(|index| !children.contains(index))
            .map(|index| json::Index::new(index as u32))
            .collect()
    });
    let mut waiting: Vec<_> = tops.into_iter().rev().map(|index| (index, DMat4::IDENTITY)).collect();
    let (mut placed, mut seen) = (Vec::new(), vec![false; root.nodes.len()]);
    while let Some((index, parent)) = waiting.pop() {
        let node = gltf.get(index, "nodes")?;
        if std::mem::replace(&mut seen[index.value()], true) {
            return Err(gltf.error(format!("nodes[{index}] has two parents, or is its own ancestor")));
        }
        let transform = parent * joint(gltf, index.value(), None).rest();
        if !transform.as_mat4().is_finite() {
            return Err(gltf.error(format!("the transform of nodes[{index}] is not finite")));
        }
        placed.push((index.value(), transform));
        waiting.extend(node.children.iter().flatten().rev().map(|&child| (child, transform)));
    }
    Ok(placed)
}

pub fn joint(gltf: &Gltf, index: usize, parent: Option<usize>) -> Joint {
    let (node, precise) = (&gltf.root.nodes[index], gltf.precise_nodes.get(index));
    if let Some(matrix) = &node.matrix {
        let precise = precise.and_then(|node| node.matrix.as_ref()).map(DMat4::from_cols_array);
        return Joint::from_matrix(parent, precise.unwrap_or(Mat4::from_cols_array(matrix).as_dmat4()));
    }
    let rotation = node.rotation.and_then(|rotation| Vec4::from_array(rotation.0).as_dvec4().try_normalize());
    let translation = precise.and_then(|node| node.translation).map(DVec3::from);
    let rest = Transform {
        translation: translation.unwrap_or(Vec3::from(node.translation.unwrap_or_default()).as_dvec3()),
        rotation: rotation.map_or(DQuat::IDENTITY, DQuat::from_vec4),
        scale: node.scale.map_or(Vec3::ONE, Vec3::from).as_dvec3(),
    };
    Joint::new(parent, rest)
}
