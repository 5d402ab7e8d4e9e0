//! A mesh's polygons as triangles, with its skin and its blend shapes.

use ahash::AHashMap;
use glam::{DVec3, Vec2, Vec3, vec2};

use super::animation::blend_channels;
use super::maps::UvLayout;
use super::{matrix, vector};
use crate::asset::{MemoryBudget, PointDeformation};
use crate::diag::{Diagnostic, Result};
use crate::scene::animation::{Offset, Skin};
use crate::scene::{Mesh, MeshBuilder, Vertex};

/// The triangles of one material, and the control point of each vertex.
pub fn triangles(
    mesh: &ufbx::Mesh,
    part: &ufbx::MeshPart,
    layout: &UvLayout,
    budget: &MemoryBudget,
) -> Result<(Mesh, Vec<u32>)> {
    budget.spend(3 * part.num_triangles * size_of::<Vertex>())?;
    let sets = [0, 1].map(|number| {
        let named = mesh.uv_sets.iter().find(|set| layout.sets[number].as_deref() == Some(&*set.name));
        let usual = if layout.sets[number].is_some() { 0 } else { number };
        named.or(mesh.uv_sets.get(usual)).or(mesh.uv_sets.first()).map(|set| &set.vertex_uv).filter(|set| set.exists)
    });
    let vertex_at = |corner: usize| {
        let mut vertex = Vertex::at(vector(mesh.vertex_position[corner]).as_vec3());
        if mesh.vertex_normal.exists {
            vertex.normal = vector(mesh.vertex_normal[corner]).normalize_or(DVec3::Y).as_vec3();
        }
        if mesh.vertex_color.exists {
            let ufbx::Vec4 { x, y, z, w } = mesh.vertex_color[corner];
            vertex.color = [x, y, z, w].map(|channel| channel as f32);
        }
        [vertex.uv, vertex.uv1] = [0, 1].map(|number| {
            let uv = sets[number].map_or(Vec2::ZERO, |set| vec2(set[corner].x as f32, set[corner].y as f32));
            let uv = vec2(uv.x, 1.0 - uv.y);
            let uv = if number == 0 { layout.transform.transform_point2(uv) } else { uv };
            if uv.is_finite() { uv.into() } else { [0.0; 2] }
        });
        vertex
    };
    let mut built = MeshBuilder { has_colors: mesh.vertex_color.exists, ..MeshBuilder::default() };
    let (mut points, mut known, mut corners) = (Vec::new(), AHashMap::new(), vec![0; 3 * mesh.max_face_triangles]);
    for face in part.face_indices.iter().map(|&face| mesh.faces[face as usize]).filter(|face| face.num_indices >= 3) {
        let count = ufbx::triangulate_face(&mut corners, mesh, face) as usize;
        for &corner in &corners[..3 * count] {
            let (vertex, point) = (vertex_at(corner as usize), mesh.vertex_indices[corner as usize]);
            if !vertex.position.is_finite() {
                return Err(Diagnostic::error(format!(
                    "vertex {point} of mesh {} is not finite",
                    mesh.element.typed_id
                )));
            }
            let [normal, uvs] = [vertex.normal.extend(0.0).to_array(), bytemuck::cast([vertex.uv, vertex.uv1])];
            let key = (point, [normal, uvs, vertex.color].map(|numbers| numbers.map(f32::to_bits)));
            built.indices.push(*known.entry(key).or_insert_with(|| {
                built.vertices.push(vertex);
                points.push(point);
                points.len() as u32 - 1
            }));
        }
    }
    let Some(set) = layout.tangent_set else { return Ok((built.into(), points)) };
    let uvs: Vec<_> = built.vertices.iter().map(|vertex| [vertex.uv, vertex.uv1][set]).collect();
    let mut built = Mesh::from(built);
    for copied in built.add_tangents(&uvs) {
        points.push(points[copied as usize]);
    }
    Ok((built, points))
}

/// Each cluster's bone. The last joint is `node`, which carries the points that have no weight.
pub fn skin(mesh: &ufbx::Mesh, node: &ufbx::Node) -> Option<Box<Skin>> {
    let own = (node.element.typed_id as usize, matrix(&node.geometry_to_node));
    let joints = mesh.skin_deformers.first()?.clusters.iter().map(|cluster| match &cluster.bone_node {
        Some(bone) => (bone.element.typed_id as usize, matrix(&cluster.geometry_to_bone)),
        None => own,
    });
    Some(joints.chain([own]).collect())
}

pub fn deformation(mesh: &ufbx::Mesh, budget: &MemoryBudget) -> Result<PointDeformation> {
    let mut deformation = PointDeformation::default();
    if let Some(skin) = mesh.skin_deformers.first() {
        budget.spend(8 * (skin.weights.len() + mesh.num_vertices))?;
        for point in 0..mesh.num_vertices {
            let range = skin.vertices.get(point).map(|it| (it.weight_begin as usize, it.num_weights as usize));
            let weights = range.and_then(|(start, count)| skin.weights.get(start..start + count)).unwrap_or_default();
            let unweighted = weights.iter().all(|it| it.weight <= 0.0).then_some((skin.clusters.len() as u32, 1.0));
            deformation
                .influences
                .push(weights.iter().map(|it| (it.cluster_index, it.weight as f32)).chain(unweighted));
        }
    }
    for shape in blend_channels(mesh).flat_map(|channel| &channel.keyframes).map(|key| &key.shape) {
        budget.spend(size_of::<Offset>() * (1 + shape.num_offsets))?;
        let offset = |(index, &vertex): (usize, &u32)| {
            let weight = shape.offset_weights.get(index).map_or(1.0, |&weight| weight);
            let at = |list: &[ufbx::Vec3]| list.get(index).map_or(Vec3::ZERO, |&it| (weight * vector(it)).as_vec3());
            Offset { vertex, position: at(&shape.position_offsets), normal: at(&shape.normal_offsets) }
        };
        deformation.morph_targets.push(shape.offset_vertices.iter().enumerate().map(offset).collect());
    }
    Ok(deformation)
}
