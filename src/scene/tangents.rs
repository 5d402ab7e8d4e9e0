//! Tangents by MikkTSpace, which normal maps are baked against.

use bevy_mikktspace::{Geometry, TangentSpace};
use glam::{Vec3, Vec4};
use wgpu_types::PrimitiveTopology;

use super::Mesh;

struct Triangles<'a> {
    mesh: &'a Mesh,
    uvs: &'a [[f32; 2]],
    /// Brings the positions to a size at which the algorithm's thresholds hold.
    scale: f32,
    /// By index.
    tangents: Vec<[f32; 4]>,
}

impl Triangles<'_> {
    fn vertex(&self, face: usize, corner: usize) -> usize {
        self.mesh.indices[3 * face + corner] as usize
    }
}

impl Geometry for Triangles<'_> {
    fn num_faces(&self) -> usize {
        self.mesh.indices.len() / 3
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        (self.mesh.positions[self.vertex(face, corner)] * self.scale).into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.normals.as_ref().map_or(Vec3::Y, |normals| normals[self.vertex(face, corner)]).into()
    }

    /// The algorithm's V runs upwards.
    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let [u, v] = self.uvs[self.vertex(face, corner)];
        [u, -v]
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        let tangent = space.map(|space| Vec4::from(space.tangent_encoded()));
        let any = || Vec3::from(self.normal(face, corner)).normalize_or(Vec3::Y).any_orthonormal_vector().extend(1.0);
        let tangent = tangent.filter(|tangent| tangent.truncate().is_normalized()).unwrap_or_else(any);
        self.tangents[3 * face + corner] = tangent.into();
    }
}

impl Mesh {
    /// Gives a list of triangles the tangents for a normal map that is read with `uvs`. A vertex whose triangles need
    /// different ones is split, and the corners keep their order. Returns the vertex that each added one copies.
    pub fn add_tangents(&mut self, uvs: &[[f32; 2]]) -> Vec<u32> {
        if self.topology != PrimitiveTopology::TriangleList {
            return Vec::new();
        }
        let scale = Some(self.bounds().size().max_element().recip()).filter(|scale| scale.is_normal()).unwrap_or(1.0);
        let mut triangles = Triangles { mesh: self, uvs, scale, tangents: vec![[0.0; 4]; self.indices.len()] };
        // Its type of error has no values.
        _ = bevy_mikktspace::generate_tangents(&mut triangles);
        let by_index = triangles.tangents;

        let (mut tangents, mut copied) = (vec![None; self.positions.len()], Vec::new());
        let mut copies = ahash::AHashMap::new();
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
