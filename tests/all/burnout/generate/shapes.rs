//! Simple meshes, and a car made of them.

use std::f32::consts::TAU;

use glam::{Mat4, Vec2, Vec3, vec2, vec3};
use image::RgbaImage;

use super::{Car, CarMesh, Mesh, Vertex};

impl Mesh {
    /// A surface of `columns` by `rows` cells. `position` takes coordinates from 0 to 1, which are the UVs too.
    /// Seen from its front, U runs to the right and V down. Its light and alpha are 1.
    pub fn grid(material: usize, [columns, rows]: [usize; 2], position: impl Fn(Vec2) -> Vec3) -> Self {
        let vertex = |index: usize| {
            let uv =
                vec2((index % (columns + 1)) as f32 / columns as f32, (index / (columns + 1)) as f32 / rows as f32);
            let along = |step: Vec2| position(uv + step) - position(uv - step);
            let normal = along(0.01 * Vec2::Y).cross(along(0.01 * Vec2::X)).normalize_or(Vec3::Y);
            Vertex { position: position(uv), normal, uv, light: Vec3::ONE, alpha: 1.0 }
        };
        let strip = |row| (0..=columns).flat_map(|x| [row, row + 1].map(|y| y * (columns + 1) + x)).collect();
        let vertices = (0..(columns + 1) * (rows + 1)).map(vertex).collect();
        Self { material, vertices, strips: (0..rows).map(strip).collect() }
    }

    /// A rectangle whose half sides are `right` and `up`, as seen from its front.
    pub fn quad(material: usize, centre: Vec3, right: Vec3, up: Vec3) -> Self {
        Self::divided_quad(material, 1, centre, right, up)
    }

    pub fn divided_quad(material: usize, cells: usize, centre: Vec3, right: Vec3, up: Vec3) -> Self {
        Self::grid(material, [cells; 2], |uv| centre + (2.0 * uv.x - 1.0) * right + (1.0 - 2.0 * uv.y) * up)
    }

    /// A box that faces outwards, with `cells` by `cells` on each face.
    pub fn cuboid(material: usize, cells: usize, centre: Vec3, half: Vec3) -> Self {
        let ups = [(Vec3::X, Vec3::Y), (Vec3::Z, Vec3::Y), (Vec3::Y, Vec3::Z)];
        let faces = ups.into_iter().flat_map(|(axis, up)| [(axis, up), (-axis, up)]).map(|(normal, up)| {
            Self::divided_quad(material, cells, centre + normal * half, up.cross(normal) * half, up * half)
        });
        faces.reduce(Self::join).unwrap()
    }

    /// Lines between pairs of `points`.
    pub fn wires(material: usize, points: &[Vec3]) -> Self {
        let vertex =
            |&position| Vertex { position, normal: Vec3::Y, uv: Vec2::ZERO, light: Vec3::splat(0.5), alpha: 1.0 };
        Self { material, vertices: points.iter().map(vertex).collect(), strips: vec![(0..points.len()).collect()] }
    }

    pub fn join(mut self, other: Self) -> Self {
        let first = self.vertices.len();
        self.strips.extend(other.strips.iter().map(|strip| strip.iter().map(|index| first + index).collect()));
        self.vertices.extend(other.vertices);
        self
    }

    pub fn with(mut self, change: impl FnMut(&mut Vertex)) -> Self {
        self.vertices.iter_mut().for_each(change);
        self
    }

    pub fn lit(self, light: Vec3) -> Self {
        self.with(|vertex| vertex.light = light)
    }

    pub fn moved(self, matrix: Mat4) -> Self {
        let mut mesh = self.with(|vertex| {
            vertex.position = matrix.transform_point3(vertex.position);
            vertex.normal = matrix.transform_vector3(vertex.normal).normalize();
        });
        if matrix.determinant() < 0.0 {
            mesh.strips = mesh.triangles().into_iter().map(|[a, b, c]| vec![a, c, b]).collect();
        }
        mesh
    }

    /// Counter-clockwise.
    pub fn triangles(&self) -> Vec<[usize; 3]> {
        let turned =
            |(index, it): (usize, &[usize])| if index % 2 == 0 { [it[0], it[1], it[2]] } else { [it[1], it[0], it[2]] };
        self.strips.iter().flat_map(|strip| strip.windows(3).enumerate().map(turned)).collect()
    }
}

impl Car {
    /// The left halves of `sample`'s paints. Their right halves are `TYRE`.
    pub const PAINTS: [[u8; 4]; 3] = [[180, 30, 40, 128], [30, 60, 170, 128], [220, 200, 60, 255]];
    pub const TYRE: [u8; 4] = [24, 24, 26, 0];

    /// A boxy saloon, 4.4 m long. Its wheels' centres are at Y = 0, and its roof at Y = 1.05.
    pub fn sample() -> Self {
        let part = |mask, texture, left: f32, mesh: Mesh| CarMesh {
            mesh: mesh.with(|vertex| vertex.uv = vec2(left + 0.1, 0.1) + 0.3 * vertex.uv),
            mask,
            texture,
            opacity: if texture == 2 { 0.5 } else { 1.0 },
        };
        let paint = |mesh| part(0x01, 0, 0.0, mesh);
        let wheel_radius = 0.33;
        let ring = |x: f32, radius: f32, turn: f32| vec3(x, radius * (TAU * turn).cos(), radius * (TAU * turn).sin());
        let tread = Mesh::grid(0, [12, 1], |uv| ring(0.24 * uv.y - 0.12, wheel_radius, -uv.x));
        let rim = Mesh::grid(0, [12, 1], |uv| ring(0.12, wheel_radius * (1.0 - 0.9 * uv.y), -uv.x));
        let mirrored = |side: f32, at: Vec3| Mat4::from_scale(vec3(side, 1.0, 1.0)) * Mat4::from_translation(at);
        let door = Mesh::cuboid(0, 1, Vec3::ZERO, vec3(0.02, 0.22, 0.6));
        let texel = |color: [u8; 4], x| if x < 16 { color.into() } else { Self::TYRE.into() };
        Self {
            body: vec![
                paint(Mesh::cuboid(0, 4, vec3(0.0, 0.25, 0.0), vec3(0.85, 0.3, 2.2))),
                part(0x02, 1, 0.0, Mesh::quad(0, vec3(0.0, -0.1, 0.0), 0.7 * Vec3::X, 2.0 * Vec3::Z)),
                part(0x04, 0, 0.0, Mesh::quad(0, vec3(0.0, 0.4, -2.21), -0.7 * Vec3::X, 0.06 * Vec3::Y)),
                part(0x100, 2, 0.0, Mesh::cuboid(0, 1, vec3(0.0, 0.78, -0.2), vec3(0.72, 0.22, 1.0))),
            ],
            panels: vec![
                (mirrored(1.0, vec3(0.0, 1.025, -0.2)), paint(Mesh::cuboid(0, 1, Vec3::ZERO, vec3(0.75, 0.025, 1.05)))),
                (mirrored(1.0, vec3(0.87, 0.28, 0.0)), paint(door.clone())),
                (mirrored(-1.0, vec3(0.87, 0.28, 0.0)), paint(door)),
            ],
            wheel: part(0x02, 0, 0.5, tread.join(rim)),
            wheels: [1.4, -1.3]
                .into_iter()
                .flat_map(|z| [1.0, -1.0].map(|side| mirrored(side, vec3(0.8, 0.0, z))))
                .collect(),
            wheel_radius,
            paints: Self::PAINTS.map(|color| RgbaImage::from_fn(32, 32, |x, _| texel(color, x))).into(),
        }
    }
}
