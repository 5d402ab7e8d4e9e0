//! Builds a mesh vertex by vertex.

use std::sync::Arc;

use ahash::AHashMap;
use glam::{Mat4, Vec3};
use wgpu_types::PrimitiveTopology;

use super::{Bounds, Mesh, Vertex};

/// A list of points, lines or triangles that is still being made. It ends as a [`Mesh`].
#[derive(Clone, Debug)]
pub struct MeshBuilder {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
    pub topology: PrimitiveTopology,
    /// If not, the colours of the vertices are dropped.
    pub has_colors: bool,
}

impl Default for MeshBuilder {
    fn default() -> Self {
        Self { vertices: Vec::new(), indices: Vec::new(), topology: PrimitiveTopology::TriangleList, has_colors: false }
    }
}

impl MeshBuilder {
    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.vertices.iter().map(|vertex| vertex.position))
    }

    /// A sheet of `columns` by `rows` quads. It faces the side from which columns run right and rows run up.
    pub fn grid(columns: usize, rows: usize, mut vertex: impl FnMut(usize, usize) -> Vertex) -> Self {
        let mut mesh = Self::default();
        for row in 0..=rows {
            mesh.vertices.extend((0..=columns).map(|column| vertex(column, row)));
        }
        let stride = columns as u32 + 1;
        for corner in (0..rows as u32).flat_map(|row| (0..columns as u32).map(move |column| row * stride + column)) {
            mesh.indices.extend([0, 1, stride + 1, 0, stride + 1, stride].map(|step| corner + step));
        }
        mesh
    }

    /// Adds a convex polygon whose corners run counter-clockwise.
    pub fn push_polygon(&mut self, corners: impl IntoIterator<Item = Vertex>) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(corners);
        self.indices.extend((first + 2..self.vertices.len() as u32).flat_map(|last| [first, last - 1, last]));
    }

    pub fn append(&mut self, other: &Self) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(&other.vertices);
        self.indices.extend(other.indices.iter().map(|index| first + index));
    }

    /// The mesh with `change` made to every vertex.
    pub fn map(mut self, change: impl FnMut(&mut Vertex)) -> Self {
        self.vertices.iter_mut().for_each(change);
        self
    }

    /// The triangles moved by `transform`. A mirror keeps them facing outwards.
    pub fn transformed(mut self, transform: Mat4) -> Self {
        let turn = transform.inverse().transpose();
        if transform.determinant() < 0.0 {
            self.indices.chunks_exact_mut(3).for_each(|triangle| triangle.swap(1, 2));
        }
        self.map(|vertex| {
            vertex.position = transform.transform_point3(vertex.position);
            vertex.normal = turn.transform_vector3(vertex.normal).normalize_or(Vec3::Y);
        })
    }

    /// Twice a triangle's area, along its normal. Doubles keep very small and very large models in range.
    fn area(&self, triangle: &[u32]) -> glam::DVec3 {
        let [a, b, c] = [0, 1, 2].map(|corner| self.vertices[triangle[corner] as usize].position.as_dvec3());
        (b - a).cross(c - a)
    }

    /// Gives each triangle its own vertices, with its own normal.
    pub fn faceted(self) -> Self {
        let corners = self.indices.chunks_exact(3).flat_map(|triangle| {
            let normal = self.area(triangle).normalize_or(glam::DVec3::Y).as_vec3();
            [0, 1, 2].map(|corner| Vertex { normal, ..self.vertices[triangle[corner] as usize] })
        });
        let vertices: Vec<_> = corners.collect();
        Self { indices: (0..vertices.len() as u32).collect(), vertices, ..self }
    }

    /// Gives each vertex the mean normal of the triangles that meet at its position.
    pub fn smoothed(self) -> Self {
        let key = |vertex: &Vertex| (vertex.position + 0.0).to_array().map(f32::to_bits);
        let mut sums = AHashMap::<_, glam::DVec3>::with_capacity(self.vertices.len());
        for triangle in self.indices.chunks_exact(3) {
            let area = self.area(triangle);
            triangle.iter().for_each(|&index| *sums.entry(key(&self.vertices[index as usize])).or_default() += area);
        }
        self.map(|vertex| {
            vertex.normal = sums.get(&key(vertex)).map_or(Vec3::Y, |sum| sum.normalize_or(glam::DVec3::Y).as_vec3())
        })
    }
}

/// A stream that would hold only what its absence means is left out.
impl From<MeshBuilder> for Mesh {
    fn from(MeshBuilder { vertices, indices, topology, has_colors }: MeshBuilder) -> Self {
        fn stream<T>(vertices: &[Vertex], is_needed: bool, field: impl Fn(&Vertex) -> T) -> Option<Vec<T>> {
            is_needed.then(|| vertices.iter().map(field).collect())
        }
        let mut needed = [false; 4];
        for vertex in &vertices {
            needed[0] |= vertex.normal != Vec3::Y;
            needed[1] |= vertex.uv != [0.0; 2];
            needed[2] |= vertex.uv1 != vertex.uv;
            needed[3] |= vertex.second_color != [255; 4];
        }
        let [has_normals, has_uvs, has_second_uvs, has_second_colors] = needed;
        Self {
            positions: vertices.iter().map(|vertex| vertex.position).collect(),
            normals: stream(&vertices, has_normals, |vertex| vertex.normal),
            uvs: stream(&vertices, has_uvs, |vertex| vertex.uv),
            second_uvs: stream(&vertices, has_second_uvs, |vertex| vertex.uv1),
            colors: stream(&vertices, has_colors, |vertex| vertex.color),
            second_colors: stream(&vertices, has_second_colors, |vertex| vertex.second_color),
            tangents: None,
            indices,
            topology,
        }
    }
}

impl From<MeshBuilder> for Arc<Mesh> {
    fn from(builder: MeshBuilder) -> Self {
        Arc::new(builder.into())
    }
}

impl From<&Mesh> for MeshBuilder {
    fn from(mesh: &Mesh) -> Self {
        Self {
            vertices: (0..mesh.positions.len()).map(|index| mesh.vertex(index)).collect(),
            indices: mesh.indices.clone(),
            topology: mesh.topology,
            has_colors: mesh.colors.is_some(),
        }
    }
}
