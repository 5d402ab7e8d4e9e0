//! Simple generated meshes.

use std::f32::consts::{PI, TAU};

use glam::{Mat4, Vec2, Vec3, vec2, vec3};
use image::RgbaImage;
use serde::{Deserialize, Serialize};

use super::{Mesh, MeshBuilder, Vertex};
use crate::noise::pixel;

/// A model for a material to be shown on. Each is about two units across.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Shape {
    Sphere,
    Cube,
    Plane,
    Cylinder,
    Torus,
    /// Points on a sphere, for the point states of a WFX effect
    Points,
}

impl Shape {
    pub fn mesh(self) -> MeshBuilder {
        let arc = |steps: usize, from: f32, sweep: f32| {
            (0..=steps).map(move |step| Vec2::from_angle(from + sweep * step as f32 / steps as f32))
        };
        match self {
            Self::Sphere => lathe(&arc(32, -PI / 2.0, PI).map(|point| (point, point)).collect::<Vec<_>>(), 64),
            Self::Torus => {
                lathe(&arc(24, -PI, TAU).map(|point| (vec2(0.7, 0.0) + 0.3 * point, point)).collect::<Vec<_>>(), 64)
            }
            Self::Cylinder => lathe(&creased(&[vec2(0.0, -1.0), vec2(0.8, -1.0), vec2(0.8, 1.0), vec2(0.0, 1.0)]), 64),
            Self::Cube => {
                cuboid(Vec3::ZERO, Vec3::splat(2.0)).map(|vertex| vertex.uv = vertex.uv.map(|metres| metres / 2.0))
            }
            Self::Plane => quad(),
            Self::Points => points(160),
        }
    }
}

/// Points that are spread evenly over a sphere, each a golden angle on from the last.
fn points(count: u32) -> MeshBuilder {
    let point = |index: u32| {
        let uv = [(index as f32 * 0.381_966).fract(), (index as f32 + 0.5) / count as f32];
        let (height, (sin, cos)) = (1.0 - 2.0 * uv[1], (TAU * uv[0] + PI).sin_cos());
        let normal = (vec3(sin, 0.0, cos) * (1.0 - height * height).sqrt()).with_y(height);
        Vertex { normal, uv, uv1: uv, ..Vertex::at(normal) }
    };
    let (vertices, indices) = (0..count).map(|index| (point(index), index)).unzip();
    MeshBuilder { vertices, indices, topology: wgpu_types::PrimitiveTopology::PointList, ..MeshBuilder::default() }
}

/// Each point as a quad with no size. The last two bits of a vertex's index tell its corner.
pub fn point_quads(points: &Mesh) -> MeshBuilder {
    let vertices = points.indices.iter().flat_map(|&index| [points.vertex(index as usize); 4]).collect();
    let indices =
        (0..points.indices.len() as u32).flat_map(|point| [0, 2, 1, 1, 2, 3].map(|corner| 4 * point + corner));
    MeshBuilder { vertices, indices: indices.collect(), has_colors: points.colors.is_some(), ..MeshBuilder::default() }
}

/// The square from -1 to 1 that faces +Z, with texture coordinate (0, 0) at its top left.
pub fn quad() -> MeshBuilder {
    MeshBuilder::grid(1, 1, |column, row| {
        let uv = [column as f32, 1.0 - row as f32];
        Vertex {
            normal: Vec3::Z,
            uv,
            uv1: uv,
            ..Vertex::at(vec3(2.0 * column as f32 - 1.0, 2.0 * row as f32 - 1.0, 0.0))
        }
    })
}

/// A box whose texture coordinates are in units from each face's top left.
pub fn cuboid(center: Vec3, size: Vec3) -> MeshBuilder {
    let mut mesh = MeshBuilder::default();
    for (normal, up) in [
        (Vec3::X, Vec3::Y),
        (Vec3::NEG_X, Vec3::Y),
        (Vec3::Z, Vec3::Y),
        (Vec3::NEG_Z, Vec3::Y),
        (Vec3::Y, Vec3::NEG_Z),
        (Vec3::NEG_Y, Vec3::Z),
    ] {
        let right = up.cross(normal);
        mesh.push_polygon([(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(|(x, y): (f32, f32)| {
            let uv = [(1.0 + x) / 2.0 * size.dot(right.abs()), (1.0 - y) / 2.0 * size.dot(up.abs())];
            Vertex { normal, uv, uv1: uv, ..Vertex::at(center + (normal + x * right + y * up) * size / 2.0) }
        }));
    }
    mesh
}

/// A square bar from `start` to `end`.
pub fn beam(start: Vec3, end: Vec3, thickness: f32) -> MeshBuilder {
    let turn = glam::Quat::from_rotation_arc(Vec3::Y, (end - start).normalize_or(Vec3::Y));
    cuboid(Vec3::ZERO, vec3(thickness, start.distance(end), thickness))
        .transformed(Mat4::from_rotation_translation(turn, start.midpoint(end)))
}

/// An outline as points with normals, with a crease at every corner. Normals point to the right of its direction.
pub fn creased(outline: &[Vec2]) -> Vec<(Vec2, Vec2)> {
    outline
        .windows(2)
        .flat_map(|edge| [edge[0], edge[1]].map(|point| (point, -(edge[1] - edge[0]).normalize_or_zero().perp())))
        .collect()
}

/// Turns a profile of (radius, height) points with their normals, from bottom to top, about Y.
pub fn lathe(profile: &[(Vec2, Vec2)], segments: usize) -> MeshBuilder {
    let rows = profile.len() - 1;
    MeshBuilder::grid(segments, rows, |column, row| {
        let uv = [column as f32 / segments as f32, 1.0 - row as f32 / rows as f32];
        let (sin, cos) = (TAU * (column % segments) as f32 / segments as f32 + PI).sin_cos();
        let turn = |point: Vec2| vec3(point.x * sin, point.y, point.x * cos);
        Vertex { normal: turn(profile[row].1), uv, uv1: uv, ..Vertex::at(turn(profile[row].0)) }
    })
}

/// A checker whose colour shows the texture coordinates: red grows with U and green with V.
pub fn sample_image() -> RgbaImage {
    // Working out each pixel took as long as translating a small shader. So each channel comes from the diagonal.
    let diagonals = [0.7_f32, 1.0].map(|shade| -> [_; 256] {
        std::array::from_fn(|at| pixel(shade * vec3(0.35 + at as f32 / 420.0, 0.35 + at as f32 / 420.0, 0.7), 1.0))
    });
    RgbaImage::from_fn(256, 256, |x, y| {
        let diagonal = &diagonals[usize::from(is_light_square(x, y))];
        let mut color = diagonal[x as usize];
        color[1] = diagonal[y as usize][1];
        color
    })
}

/// Whether a pixel of [`sample_image`] is in one of its lighter squares.
pub fn is_light_square(x: u32, y: u32) -> bool {
    (x / 32 + y / 32).is_multiple_of(2)
}

/// One triangle that covers a target, with its device coordinates in `uv`.
pub fn screen() -> MeshBuilder {
    let mut triangle = MeshBuilder::default();
    triangle.push_polygon([[-1.0, -1.0], [3.0, -1.0], [-1.0, 3.0]].map(|uv| Vertex { uv, ..Vertex::at(Vec3::ZERO) }));
    triangle
}
