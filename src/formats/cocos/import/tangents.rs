//! Tangents as the editor calculates them: Lengyel's sums over each vertex's triangles, which split no vertex.

use glam::{Vec2, Vec3, vec3};
use wgpu_types::PrimitiveTopology;

use crate::scene::Mesh;

pub fn add(mesh: &mut Mesh) {
    let Some(uvs) = mesh.uvs.as_ref().filter(|_| mesh.topology == PrimitiveTopology::TriangleList) else { return };
    let mut sums = vec![[Vec3::ZERO; 2]; mesh.positions.len()];
    for triangle in mesh.indices.as_chunks::<3>().0 {
        let [a, b, c] = triangle.map(|index| index as usize);
        let [first, second] = [b, c].map(|corner| mesh.positions[corner] - mesh.positions[a]);
        let [s, t] = [b, c].map(|corner| Vec2::from(uvs[corner]) - Vec2::from(uvs[a]));
        let scale = Some(s.perp_dot(t).recip()).filter(|scale| scale.is_finite()).unwrap_or(0.0);
        for corner in [a, b, c] {
            sums[corner][0] += (first * t.y - second * s.y) * scale;
            sums[corner][1] += (second * s.x - first * t.x) * scale;
        }
    }
    let tangent = |(vertex, [along, across]): (usize, [Vec3; 2])| {
        let normal = mesh.normals.as_ref().map_or(Vec3::Y, |normals| normals[vertex]);
        let any = vec3(normal.z, 0.0, -normal.x).normalize_or(vec3(0.0, 0.0, -normal.y));
        let sign = if across.cross(along).dot(normal) > 0.0 { 1.0 } else { -1.0 };
        along.reject_from(normal).normalize_or(any).extend(sign).to_array()
    };
    mesh.tangents = Some(sums.into_iter().enumerate().map(tangent).collect());
}
