//! Tangents by MikkTSpace's rules, which normal maps are baked against.
//!
//! The reference also parts triangles that share a vertex but no edge. Its search for edges takes most of its time.

use ahash::AHashMap;
use glam::{Vec2, Vec3, Vec3A};
use rayon::prelude::*;
use wgpu_types::PrimitiveTopology;

use super::Mesh;

/// Triangles that are weighed in parallel before they are added up, in their order.
const BATCH: usize = 1 << 14;

/// A tangent for each index of `mesh`: the mean over the triangles at its vertex whose UVs wind the same way, by their angles.
fn corner_tangents(mesh: &Mesh, uvs: &[[f32; 2]]) -> Vec<[f32; 4]> {
    let normal = |vertex: usize| mesh.normals.as_ref().map_or(Vec3::Y, |normals| normals[vertex]);
    // Equal vertices count as one.
    let mut first = AHashMap::with_capacity(mesh.positions.len());
    let key = |vertex: usize| [mesh.positions[vertex].extend(uvs[vertex][0]), normal(vertex).extend(uvs[vertex][1])];
    let bits = |vertex: usize| bytemuck::cast::<_, [u32; 8]>(key(vertex).map(|numbers| numbers + 0.0));
    let welded = Vec::from_iter((0..mesh.positions.len()).map(|vertex| *first.entry(bits(vertex)).or_insert(vertex)));

    let weigh = |triangle: &[u32; 3]| {
        let vertices = triangle.map(|index| index as usize);
        let points = vertices.map(|it| Vec3A::from(mesh.positions[it]));
        let [a, b, c] = vertices.map(|it| Vec2::from(uvs[it]));
        // V runs downwards, so this is positive where the map is mirrored.
        let area = (b - a).perp_dot(c - a);
        let along = ((points[1] - points[0]) * (c.y - a.y) - (points[2] - points[0]) * (b.y - a.y)) * area.signum();
        let weighted = [0, 1, 2].map(|corner| {
            let normal = Vec3A::from(normal(vertices[corner]));
            let flat = |vector: Vec3A| vector - normal * vector.dot(normal);
            let [first, second] = [1, 2].map(|step| flat(points[(corner + step) % 3] - points[corner]));
            let cosine = first.normalize_or_zero().dot(second.normalize_or_zero());
            Vec3::from(cosine.clamp(-1.0, 1.0).acos() * flat(along).normalize_or_zero())
        });
        (area.is_normal().then_some(area > 0.0), weighted)
    };
    let (mut sums, mut mirrored, mut batch) = (vec![[Vec3::ZERO; 2]; welded.len()], Vec::new(), Vec::new());
    for triangles in mesh.indices.as_chunks::<3>().0.chunks(BATCH) {
        triangles.par_iter().with_min_len(1024).map(weigh).collect_into_vec(&mut batch);
        for (triangle, &(is_mirrored, weighted)) in triangles.iter().zip(&batch) {
            mirrored.push(is_mirrored);
            let Some(side) = is_mirrored.map(usize::from) else { continue };
            triangle.iter().zip(weighted).for_each(|(&index, it)| sums[welded[index as usize]][side] += it);
        }
    }
    let tangent = |(corner, &index): (usize, &u32)| {
        let (sums, any) =
            (sums[welded[index as usize]], || normal(index as usize).normalize_or(Vec3::Y).any_orthonormal_vector());
        // A triangle with no area in the map joins its neighbours.
        let is_mirrored = mirrored[corner / 3].unwrap_or(sums[0] == Vec3::ZERO);
        sums[usize::from(is_mirrored)]
            .try_normalize()
            .unwrap_or_else(any)
            .extend(if is_mirrored { -1.0 } else { 1.0 })
            .into()
    };
    mesh.indices[..3 * mirrored.len()].par_iter().with_min_len(4096).enumerate().map(tangent).collect()
}

impl Mesh {
    /// Gives a list of triangles the tangents for a normal map that is read with `uvs`. A vertex whose triangles need
    /// different ones is split, and the corners keep their order. Returns the vertex that each added one copies.
    pub fn add_tangents(&mut self, uvs: &[[f32; 2]]) -> Vec<u32> {
        if self.topology != PrimitiveTopology::TriangleList {
            return Vec::new();
        }
        let by_index = corner_tangents(self, uvs);
        let (mut tangents, mut copied) = (vec![None; self.positions.len()], Vec::new());
        let mut copies = AHashMap::new();
        for (index, tangent) in self.indices.iter_mut().zip(by_index) {
            if *tangents[*index as usize].get_or_insert(tangent) != tangent {
                *index = *copies.entry((*index, tangent.map(f32::to_bits))).or_insert_with(|| {
                    copied.push(*index);
                    tangents.push(Some(tangent));
                    tangents.len() as u32 - 1
                });
            }
        }
        fn copy<T: Copy>(stream: Option<&mut Vec<T>>, copied: &[u32]) {
            if let Some(stream) = stream {
                copied.iter().for_each(|&vertex| stream.push(stream[vertex as usize]));
            }
        }
        copy(Some(&mut self.positions), &copied);
        copy(self.normals.as_mut(), &copied);
        copy(self.uvs.as_mut(), &copied);
        copy(self.second_uvs.as_mut(), &copied);
        copy(self.colors.as_mut(), &copied);
        copy(self.second_colors.as_mut(), &copied);
        self.tangents = Some(tangents.into_iter().map(|tangent| tangent.unwrap_or([1.0, 0.0, 0.0, 1.0])).collect());
        copied
    }
}
