//! Geometry.

use ahash::AHashMap;
use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3};
use wgpu::PrimitiveTopology;

/// The one vertex layout. Fields are at shader locations 0 to 4, in order, and the last is at 6.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub uv: [f32; 2],
    pub uv1: [f32; 2],
    pub color: [f32; 4],
    pub second_color: [u8; 4],
}

impl Vertex {
    /// A white vertex that faces up.
    pub fn at(position: Vec3) -> Self {
        Self { position, normal: Vec3::Y, uv: [0.0; 2], uv1: [0.0; 2], color: [1.0; 4], second_color: [255; 4] }
    }
}

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Bounds {
    /// The box around `points`; a point at the origin if there are none.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        let mut points = points.into_iter();
        let first = points.next().unwrap_or_default();
        points.fold(Self { min: first, max: first }, |bounds, point| Self {
            min: bounds.min.min(point),
            max: bounds.max.max(point),
        })
    }

    pub fn center(self) -> Vec3 {
        self.min.midpoint(self.max)
    }

    pub fn size(self) -> Vec3 {
        self.max - self.min
    }

    pub fn corners(self) -> [Vec3; 8] {
        std::array::from_fn(|i| Vec3::select(glam::BVec3::new(i & 1 != 0, i & 2 != 0, i & 4 != 0), self.max, self.min))
    }

    pub fn transformed(self, transform: Mat4) -> Self {
        Self::around(self.corners().map(|corner| transform.transform_point3(corner)))
    }

    /// The distance from `point` to the nearest part of the box.
    pub fn distance(self, point: Vec3) -> f32 {
        point.distance(point.max(self.min).min(self.max))
    }

    /// Whether any part of the box may be inside the clip volume of `view_projection`.
    pub fn visible(self, view_projection: Mat4) -> bool {
        let [x, y, z, w] = std::array::from_fn(|row| view_projection.row(row));
        [w + x, w - x, w + y, w - y, z].into_iter().all(|plane| {
            let furthest = Vec3::select(plane.truncate().cmpge(Vec3::ZERO), self.max, self.min);
            plane.dot(furthest.extend(1.0)) >= 0.0
        })
    }
}

/// A list of points, lines or triangles. Every index names a vertex, and every position is finite.
#[derive(Clone, Debug)]
pub struct Mesh {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
    pub topology: PrimitiveTopology,
    /// False where the vertex colours are only white filler.
    pub has_colors: bool,
}

impl Default for Mesh {
    fn default() -> Self {
        Self { vertices: Vec::new(), indices: Vec::new(), topology: PrimitiveTopology::TriangleList, has_colors: false }
    }
}

impl Mesh {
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

    /// For each vertex, the way that U grows; and in `w` the sign that turns normal × tangent to the texture's top.
    pub fn tangents(&self) -> Vec<[f32; 4]> {
        let mut sums = vec![[Vec3::ZERO; 2]; self.vertices.len()];
        for triangle in self.indices.chunks_exact(3) {
            let [a, b, c] = [0, 1, 2].map(|corner| self.vertices[triangle[corner] as usize]);
            let ([one, two], [s, t]) = (
                [b, c].map(|to| to.position - a.position),
                [b, c].map(|to| glam::Vec2::from(to.uv) - glam::Vec2::from(a.uv)),
            );
            let ways = [one * t.y - two * s.y, one * t.x - two * s.x]
                .map(|way| (way * s.perp_dot(t).signum()).normalize_or_zero());
            triangle
                .iter()
                .for_each(|&index| sums[index as usize] = [0, 1].map(|way| sums[index as usize][way] + ways[way]));
        }
        let tangent = |(vertex, [right, up]): (&Vertex, [Vec3; 2])| {
            let normal = vertex.normal.normalize_or(Vec3::Y);
            let tangent = right.reject_from_normalized(normal).normalize_or(normal.any_orthonormal_vector());
            tangent.extend(normal.cross(tangent).dot(up).signum()).to_array()
        };
        self.vertices.iter().zip(sums).map(tangent).collect()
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
