//! Meshes: positions and indices, and those other vertex streams that their source has.

use std::borrow::Cow;

use bytemuck::Pod;
use glam::{Vec2, Vec3};
use wgpu_types::{PrimitiveTopology, VertexFormat};

use super::Bounds;

/// What a vertex stage can read. Its number is its shader location.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Attribute {
    Position,
    Normal,
    Uv,
    SecondUv,
    Color,
    Tangent,
    SecondColor,
}

impl Attribute {
    pub const ALL: [Self; 7] =
        [Self::Position, Self::Normal, Self::Uv, Self::SecondUv, Self::Color, Self::Tangent, Self::SecondColor];

    /// Whether a skin or a morph changes it.
    pub fn is_deformed(self) -> bool {
        matches!(self, Self::Position | Self::Normal | Self::Tangent)
    }

    pub fn location(self) -> u32 {
        self as u32
    }

    pub fn format(self) -> VertexFormat {
        match self {
            Self::Position | Self::Normal => VertexFormat::Float32x3,
            Self::Uv | Self::SecondUv => VertexFormat::Float32x2,
            Self::Color | Self::Tangent => VertexFormat::Float32x4,
            Self::SecondColor => VertexFormat::Unorm8x4,
        }
    }
}

/// A colour stream that is apart from its mesh.
pub type VertexColors = std::sync::Arc<Vec<[f32; 4]>>;

/// One element of each stream.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub uv: [f32; 2],
    pub uv1: [f32; 2],
    pub color: [f32; 4],
    pub second_color: [u8; 4],
}

impl Vertex {
    /// A vertex of a mesh that has only positions: it is white, and faces up.
    pub fn at(position: Vec3) -> Self {
        Self { position, normal: Vec3::Y, uv: [0.0; 2], uv1: [0.0; 2], color: [1.0; 4], second_color: [255; 4] }
    }
}

/// A list of points, lines or triangles. Every index names a vertex, every position is finite, and every stream is as
/// long as the positions. An absent stream reads as in [`Vertex::at`], but absent second UVs read as the first.
#[derive(Clone, Debug)]
pub struct Mesh {
    pub positions: Vec<Vec3>,
    pub normals: Option<Vec<Vec3>>,
    pub uvs: Option<Vec<[f32; 2]>>,
    pub second_uvs: Option<Vec<[f32; 2]>>,
    pub colors: Option<Vec<[f32; 4]>>,
    pub second_colors: Option<Vec<[u8; 4]>>,
    /// Those that a normal map was made for. Without them, [`Self::tangents`] estimates some.
    pub tangents: Option<Vec<[f32; 4]>>,
    pub indices: Vec<u32>,
    pub topology: PrimitiveTopology,
}

impl Mesh {
    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.positions.iter().copied())
    }

    pub fn vertex(&self, index: usize) -> Vertex {
        fn element<T: Copy>(stream: &Option<Vec<T>>, index: usize, absent: T) -> T {
            stream.as_ref().map_or(absent, |stream| stream[index])
        }
        let plain = Vertex::at(self.positions[index]);
        let uv = element(&self.uvs, index, plain.uv);
        Vertex {
            normal: element(&self.normals, index, plain.normal),
            uv,
            uv1: element(&self.second_uvs, index, uv),
            color: element(&self.colors, index, plain.color),
            second_color: element(&self.second_colors, index, plain.second_color),
            ..plain
        }
    }

    /// The attribute whose stream `attribute` reads.
    pub fn source_of(&self, attribute: Attribute) -> Attribute {
        if attribute == Attribute::SecondUv && self.second_uvs.is_none() { Attribute::Uv } else { attribute }
    }

    /// One element for each vertex, in the attribute's format. An absent stream is filled in.
    pub fn stream(&self, attribute: Attribute) -> Cow<'_, [u8]> {
        fn bytes<T: Pod>(stream: &Option<Vec<T>>, absent: T, count: usize) -> Cow<'_, [u8]> {
            match stream {
                Some(stream) => bytemuck::cast_slice(stream).into(),
                None => bytemuck::bytes_of(&absent).repeat(count).into(),
            }
        }
        let (plain, count) = (Vertex::at(Vec3::ZERO), self.positions.len());
        match self.source_of(attribute) {
            Attribute::Position => bytemuck::cast_slice(&self.positions).into(),
            Attribute::Normal => bytes(&self.normals, plain.normal, count),
            Attribute::Uv => bytes(&self.uvs, plain.uv, count),
            Attribute::SecondUv => bytes(&self.second_uvs, plain.uv1, count),
            Attribute::Color => bytes(&self.colors, plain.color, count),
            Attribute::Tangent => bytemuck::cast_slice(&self.tangents()).to_vec().into(),
            Attribute::SecondColor => bytes(&self.second_colors, plain.second_color, count),
        }
    }

    /// For each vertex, the direction in which U grows. `w` is the sign that turns normal × tangent to the texture's top.
    pub fn tangents(&self) -> Vec<[f32; 4]> {
        if let Some(tangents) = &self.tangents {
            return tangents.clone();
        }
        let mut sums = vec![(Vec3::ZERO, Vec3::ZERO); self.positions.len()];
        for triangle in self.indices.chunks_exact(3) {
            let [a, b, c] = [0, 1, 2].map(|corner| self.vertex(triangle[corner] as usize));
            let [one, two] = [b, c].map(|to| to.position - a.position);
            let [s, t] = [b, c].map(|to| Vec2::from(to.uv) - Vec2::from(a.uv));
            let [right, up] = [one * t.y - two * s.y, one * t.x - two * s.x]
                .map(|direction| (direction * s.perp_dot(t).signum()).normalize_or_zero());
            for &index in triangle {
                sums[index as usize].0 += right;
                sums[index as usize].1 += up;
            }
        }
        let tangent = |(index, (right, up)): (usize, (Vec3, Vec3))| {
            let normal = self.vertex(index).normal.normalize_or(Vec3::Y);
            let tangent = right.reject_from_normalized(normal).normalize_or(normal.any_orthonormal_vector());
            tangent.extend(normal.cross(tangent).dot(up).signum()).to_array()
        };
        sums.into_iter().enumerate().map(tangent).collect()
    }
}
