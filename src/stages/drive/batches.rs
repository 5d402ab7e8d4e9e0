//! Collects the track's geometry into one mesh for each material and district.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3, vec2};

use crate::scene::{Bounds, Instance, MeshBuilder, Route, Vertex};

/// The track's materials.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Paint {
    Ground,
    Plain,
    Facade,
    Road,
    Tree,
    Sign,
    Glow,
    Water,
}

impl Paint {
    pub const ALL: [Self; 8] =
        [Self::Ground, Self::Plain, Self::Facade, Self::Road, Self::Tree, Self::Sign, Self::Glow, Self::Water];
}

/// Baked light: open to the sky, with no lamps.
pub const OUTDOORS: [f32; 2] = [1.0, 0.0];
pub const CONCRETE: Vec3 = Vec3::new(0.8, 0.78, 0.73);
pub const STEEL: Vec3 = Vec3::new(0.66, 0.69, 0.72);

#[derive(Default)]
pub struct Batches(BTreeMap<(Paint, i32, i32), MeshBuilder>);

impl Batches {
    /// The size of a district, a grid cell of the batching: small enough to cull and sort, and large enough for few
    /// draw calls.
    const DISTRICT: f32 = 110.0;

    pub fn add(&mut self, paint: Paint, mesh: &MeshBuilder) {
        let district = (mesh.bounds().center() / Self::DISTRICT).floor();
        self.0.entry((paint, district.x as i32, district.z as i32)).or_default().append(mesh);
    }

    /// Adds an outdoor object of one colour, whose texture coordinates are in metres.
    pub fn add_plain(&mut self, mesh: MeshBuilder, color: Vec3) {
        self.add(Paint::Plain, &tinted(mesh, color, OUTDOORS));
    }

    /// For a graph whose materials are in the order of [`Paint::ALL`].
    pub fn into_instances(self) -> impl Iterator<Item = Instance> {
        self.0.into_iter().map(move |((paint, ..), mesh)| {
            // A tree's billboard rotates about its trunk.
            let (Bounds { min, max }, margin) = (mesh.bounds(), if paint == Paint::Tree { 12.0 } else { 0.0 });
            let instance = Instance::new(MeshBuilder { has_colors: true, ..mesh }, paint as usize, None);
            Instance { bounds: Some(Bounds { min: min - margin, max: max + margin }), ..instance }
        })
    }
}

/// Gives a mesh one colour and one baked light, and turns its texture coordinates from metres to tiles.
pub fn tinted(mesh: MeshBuilder, color: Vec3, light: [f32; 2]) -> MeshBuilder {
    mesh.map(|vertex| {
        *vertex =
            Vertex { uv: vertex.uv.map(|metres| metres / 4.0), uv1: light, color: color.extend(1.0).into(), ..*vertex }
    })
}

/// The point `offset` to the right of and above the route at `distance`.
pub fn beside(route: &Route, distance: f32, offset: Vec2) -> Vec3 {
    route.point(distance) + offset.x * route.heading(distance).cross(Vec3::Y).normalize() + offset.y * Vec3::Y
}

/// Sweeps a profile of (right, up) points along the route in pieces short enough to batch. The front face is to the
/// left of the profile's direction. Texture coordinates are metres along the profile and along the route. `adjust` is
/// given each vertex with its distance and its profile point.
pub fn sweep(
    route: &Route,
    span: (f32, f32),
    profile: &[Vec2],
    adjust: impl Fn(Vertex, f32, Vec2) -> Vertex,
) -> Vec<MeshBuilder> {
    const ROWS: usize = 8;
    let pieces = ((span.1 - span.0) / (4.0 * ROWS as f32)).ceil() as usize;
    let piece = |piece: usize| {
        let mut mesh = MeshBuilder::default();
        let mut across = 0.0;
        for edge in profile.windows(2) {
            let normal = (edge[1] - edge[0]).normalize().perp();
            mesh.append(&MeshBuilder::grid(1, ROWS, |side, row| {
                let distance = span.0 + (span.1 - span.0) * (piece * ROWS + row) as f32 / (pieces * ROWS) as f32;
                let position = beside(route, distance, edge[side]);
                let uv = [across + edge[side].distance(edge[0]), distance];
                adjust(
                    Vertex {
                        normal: beside(route, distance, edge[side] + normal) - position,
                        uv,
                        ..Vertex::at(position)
                    },
                    distance,
                    edge[side],
                )
            }));
            across += edge[0].distance(edge[1]);
        }
        mesh
    };
    (0..pieces).map(piece).collect()
}

/// A profile for the right of the road, and its mirror image for the left.
pub fn both_sides(right: &[Vec2]) -> [Vec<Vec2>; 2] {
    [right.to_vec(), right.iter().rev().map(|point| vec2(-point.x, point.y)).collect()]
}
