//! The car: a coupé lofted from curves, with glass, lamps and wheels that turn. It faces +Z.

use std::f32::consts::{FRAC_PI_2, TAU};
use std::ops::Range;
use std::sync::Arc;

use glam::{FloatExt, Mat4, Vec2, Vec3, vec2, vec3};

use crate::asset::{Alpha, Illumination, Surface};
use crate::diag::Result;
use crate::params::{Kind, Param};
use crate::scene::shapes::{beam, creased, cuboid, lathe};
use crate::scene::{Animator, Instance, Material, MeshBuilder, Route, SceneGraph, Vertex};

const HALF_LENGTH: f32 = 2.25;
const WHEEL_RADIUS: f32 = 0.345;
const AXLE: f32 = 1.36;
const ARCH_RADIUS: f32 = 0.4;
/// The stripes lie between these distances from the middle.
const STRIPE: (f32, f32) = (0.05, 0.22);

/// Each of these is a list of (z, value), from the tail to the nose.
const HALF_WIDTH: &[(f32, f32)] = &[
    (-2.25, 0.78),
    (-2.1, 0.89),
    (-1.4, 0.98),
    (-0.4, 0.92),
    (0.5, 0.91),
    (1.36, 0.95),
    (1.9, 0.88),
    (2.15, 0.72),
    (2.25, 0.52),
];
const BELT: &[(f32, f32)] = &[
    (-2.25, 0.88),
    (-2.1, 0.91),
    (-1.4, 0.92),
    (0.0, 0.85),
    (0.9, 0.85),
    (1.4, 0.81),
    (1.9, 0.69),
    (2.15, 0.58),
    (2.25, 0.48),
];
const SILL: &[(f32, f32)] = &[(-2.25, 0.32), (-1.85, 0.2), (2.0, 0.17), (2.25, 0.2)];
const ROOF: &[(f32, f32)] = &[(-1.8, 0.94), (-1.25, 1.13), (-0.7, 1.25), (-0.25, 1.27), (0.15, 1.22), (0.95, 0.87)];

#[derive(Clone, Copy, PartialEq)]
enum BodyPart {
    Paint,
    Stripe,
    Trim,
    Chrome,
    TailLamp,
    HeadLamp,
    Glass,
}

/// The body's meshes, by [`BodyPart`].
#[derive(Default)]
struct Body([MeshBuilder; 7]);

impl Body {
    /// Adds a mesh of the left side, and its mirror image.
    fn pair(&mut self, part: BodyPart, mesh: MeshBuilder) {
        self.0[part as usize].append(&mesh);
        self.0[part as usize].append(&mesh.transformed(Mat4::from_scale(vec3(-1.0, 1.0, 1.0))));
    }

    /// Skins the left half's `section` at each of `stations`. `part` is given each quad's strip and its z.
    fn loft(&mut self, stations: &[f32], section: impl Fn(f32) -> Vec<Vec2>, part: impl Fn(usize, f32) -> BodyPart) {
        let sections: Vec<_> = stations.iter().map(|&z| section(z)).collect();
        let strips = sections[0].len() - 1;
        let skin = MeshBuilder::grid(strips, stations.len() - 1, |point, station| {
            Vertex::at(sections[station][point].extend(stations[station]))
        });
        let skin = skin.smoothed().map(|vertex| {
            if vertex.position.x == 0.0 {
                vertex.normal = vertex.normal.with_x(0.0).normalize();
            }
            vertex.uv = [0.5 + vertex.position.x / 2.0, 0.5 + vertex.position.z / 4.5];
        });
        for (index, quad) in skin.indices.chunks(6).enumerate() {
            let mut mesh = MeshBuilder::default();
            mesh.push_polygon([0, 1, 2, 5].map(|corner| skin.vertices[quad[corner] as usize]));
            self.pair(part(index % strips, stations[index / strips].midpoint(stations[index / strips + 1])), mesh);
        }
    }
}

/// A smooth curve through `points`.
fn curve(points: &[(f32, f32)], z: f32) -> f32 {
    let next = points.partition_point(|point| point.0 <= z).clamp(1, points.len() - 1);
    let slope = |index: usize| {
        let (before, after) = (points[index.saturating_sub(1)], points[(index + 1).min(points.len() - 1)]);
        (after.1 - before.1) / (after.0 - before.0)
    };
    let ((from, a), (to, b)) = (points[next - 1], points[next]);
    let (t, run) = (((z - from) / (to - from)).clamp(0.0, 1.0), to - from);
    a.lerp(b, t * t * (3.0 - 2.0 * t)) + run * t * (1.0 - t) * (slope(next - 1) * (1.0 - t) - slope(next) * t)
}

/// From the sill up to the middle of the top.
fn body_section(z: f32) -> Vec<Vec2> {
    let (width, belt, sill) = (curve(HALF_WIDTH, z), curve(BELT, z), curve(SILL, z));
    let over_wheel = ARCH_RADIUS.powi(2) - (z.abs() - AXLE).powi(2);
    let arch = if over_wheel > 0.0 { WHEEL_RADIUS + over_wheel.sqrt() } else { 0.0 };
    let side = [(0.95, 0.0), (0.985, 0.14), (1.0, 0.45), (0.99, 0.72), (0.955, 0.91), (0.87, 0.99), (0.6, 1.02)];
    let side = side.map(|(out, up)| vec2(width * out, sill.lerp(belt, up).max(arch)));
    [&side[..], &[vec2(STRIPE.1, belt + 0.034), vec2(STRIPE.0, belt + 0.039), vec2(0.0, belt + 0.04)]].concat()
}

fn cabin_section(z: f32) -> Vec<Vec2> {
    let (belt, roof) = (curve(BELT, z) - 0.01, curve(ROOF, z));
    let (base, rise) =
        (0.84 * curve(HALF_WIDTH, z.clamp(-0.6, 0.5)) - 0.16 * (z + 0.4).powi(2) / 2.0, (roof - belt) / 0.42);
    let edge = base.lerp(0.6, rise);
    vec![
        vec2(base, belt),
        vec2(edge, roof - 0.075 * rise - 0.045),
        vec2(edge - 0.07, roof - 0.025 * rise - 0.025),
        vec2(STRIPE.1, roof - 0.005),
        vec2(STRIPE.0, roof),
        vec2(0.0, roof),
    ]
}

fn shell(body: &mut Body) {
    let arch = |axle: f32| {
        (0..=10)
            .map(move |step| axle - 0.999 * ARCH_RADIUS * (TAU / 2.0 * step as f32 / 10.0).cos())
            .chain([axle - 0.405, axle + 0.405])
    };
    let plain = [-2.25, -2.2, -2.1, -1.95, -0.75, -0.4, 0.0, 0.4, 0.75, 1.88, 2.0, 2.1, 2.18, 2.25];
    let mut stations: Vec<f32> = plain.into_iter().chain(arch(-AXLE)).chain(arch(AXLE)).collect();
    stations.sort_by(f32::total_cmp);
    body.loft(&stations, body_section, |strip, z| match strip {
        0 => BodyPart::Trim,
        4 | 5 if (1.88..2.18).contains(&z) => BodyPart::HeadLamp,
        5.. if (-1.0..0.75).contains(&z) => BodyPart::Trim,
        6.. if (-1.6..0.9).contains(&z) => BodyPart::Trim,
        7 => BodyPart::Stripe,
        _ => BodyPart::Paint,
    });
    let stations =
        [-1.8, -1.62, -1.45, -1.25, -1.05, -0.82, -0.62, -0.45, -0.38, -0.15, 0.1, 0.25, 0.42, 0.6, 0.78, 0.95];
    body.loft(&stations, cabin_section, |strip, z| match strip {
        0 if (-0.45..-0.38).contains(&z) => BodyPart::Trim,
        0 if (-1.05..0.78).contains(&z) => BodyPart::Glass,
        2.. if z > 0.1 || (-1.62..-0.82).contains(&z) => BodyPart::Glass,
        3 => BodyPart::Stripe,
        _ => BodyPart::Paint,
    });
    for z in [-HALF_LENGTH, HALF_LENGTH] {
        let section = body_section(z);
        // Normals fan outwards, so that the flat end catches light as a curved one would.
        let end = |point: Vec2| Vertex {
            normal: vec3(0.4 * point.x, 1.1 * (point.y - 0.5), z.signum()).normalize(),
            ..Vertex::at(point.extend(z))
        };
        let mut outline: Vec<_> = [vec2(0.0, section[0].y)].into_iter().chain(section).map(end).collect();
        if z < 0.0 {
            outline[1..].reverse();
        }
        let mut cap = MeshBuilder::default();
        cap.push_polygon(outline);
        body.pair(BodyPart::Paint, cap);
    }
}

fn fittings(body: &mut Body) {
    let tail = -HALF_LENGTH;
    let blob = |center, radii| {
        lathe(
            &(0..=6)
                .map(|step| Vec2::from_angle(TAU / 12.0 * (step - 3) as f32))
                .map(|point| (point, point))
                .collect::<Vec<_>>(),
            12,
        )
        .transformed(Mat4::from_translation(center) * Mat4::from_scale(radii) * Mat4::from_rotation_x(FRAC_PI_2))
    };
    let boxes = [
        // The floor and wheel wells, the lamp panel, the diffuser, the grille, the number plate and a seat.
        (BodyPart::Trim, vec3(0.34, 0.42, -0.05), vec3(0.68, 0.5, 3.8)),
        (BodyPart::Trim, vec3(0.36, 0.725, tail), vec3(0.72, 0.2, 0.02)),
        (BodyPart::Trim, vec3(0.35, 0.32, tail + 0.2), vec3(0.7, 0.2, 0.46)),
        (BodyPart::Trim, vec3(0.21, 0.32, HALF_LENGTH), vec3(0.42, 0.16, 0.03)),
        (BodyPart::Stripe, vec3(0.12, 0.52, tail), vec3(0.24, 0.12, 0.03)),
        (BodyPart::Trim, vec3(0.36, 0.9, -0.45), vec3(0.44, 0.2, 0.14)),
        // The wing, its stay and its end plate.
        (BodyPart::Paint, vec3(0.42, 1.1, -2.08), vec3(0.84, 0.03, 0.3)),
        (BodyPart::Trim, vec3(0.5, 1.0, -2.04), vec3(0.03, 0.2, 0.14)),
        (BodyPart::Trim, vec3(0.85, 1.1, -2.09), vec3(0.02, 0.1, 0.34)),
    ];
    for (part, center, size) in boxes {
        body.pair(part, cuboid(center, size));
    }
    for letter in 0..3 {
        body.pair(BodyPart::Trim, cuboid(vec3(0.05 + 0.065 * letter as f32, 0.52, tail), vec3(0.036, 0.06, 0.036)));
    }
    for x in [0.4, 0.6] {
        body.pair(BodyPart::Chrome, blob(vec3(x, 0.725, tail - 0.008), vec3(0.088, 0.088, 0.012)));
        body.pair(BodyPart::TailLamp, blob(vec3(x, 0.725, tail - 0.012), vec3(0.074, 0.074, 0.03)));
        body.pair(BodyPart::Chrome, blob(vec3(0.2 + 0.6 * x, 0.31, tail - 0.035), vec3(0.052, 0.052, 0.02)));
        body.pair(BodyPart::Trim, blob(vec3(0.2 + 0.6 * x, 0.31, tail - 0.045), vec3(0.038, 0.038, 0.02)));
    }
    body.pair(BodyPart::Trim, blob(vec3(0.36, 1.06, -0.47), vec3(0.11, 0.09, 0.06)));
    body.pair(BodyPart::Paint, blob(vec3(0.97, 0.94, 0.5), vec3(0.1, 0.055, 0.06)));
    body.pair(BodyPart::Trim, beam(vec3(0.78, 0.86, 0.54), vec3(0.93, 0.92, 0.51), 0.03));
}

/// The tyre and the rim of a left wheel, whose axle is X.
fn wheel() -> [MeshBuilder; 2] {
    let tread = [
        vec2(0.0, -0.13),
        vec2(0.3, -0.13),
        vec2(WHEEL_RADIUS, -0.1),
        vec2(WHEEL_RADIUS, 0.1),
        vec2(0.31, 0.135),
        vec2(0.25, 0.13),
        vec2(0.24, 0.05),
        vec2(0.0, 0.05),
    ];
    let mut rim = lathe(&creased(&[vec2(0.258, 0.125), vec2(0.245, 0.14), vec2(0.222, 0.11)]), 24);
    rim.append(&lathe(&creased(&[vec2(0.07, 0.08), vec2(0.055, 0.135), vec2(0.0, 0.14)]), 10));
    for spoke in (0..5).map(|spoke| Mat4::from_rotation_y(TAU * spoke as f32 / 5.0)) {
        rim.append(&cuboid(vec3(0.135, 0.108, 0.0), vec3(0.21, 0.03, 0.055)).transformed(spoke));
    }
    [lathe(&creased(&tread), 24), rim].map(|mesh| mesh.transformed(Mat4::from_rotation_z(-FRAC_PI_2)))
}

/// A wheel that rolls about X as the car follows its route.
#[derive(Debug)]
struct RollingWheel {
    route: Arc<Route>,
    hub: Vec3,
    radius: f32,
}

impl Animator for RollingWheel {
    fn transform(&self, time: f32) -> Mat4 {
        Mat4::from_translation(self.hub) * Mat4::from_rotation_x(self.route.distance_at(time) / self.radius)
    }
}

/// Makes each of the instances `wheels` roll about its own origin.
pub fn roll_wheels(graph: &mut SceneGraph, wheels: Range<usize>, radius: f32, route: &Arc<Route>) {
    for index in wheels {
        let Instance { node, transform, .. } = graph.instances[index];
        let hub = transform.w_axis.truncate();
        let node = graph.add_node(node, Arc::new(RollingWheel { route: Arc::clone(route), hub, radius }));
        let wheel = &mut graph.instances[index];
        (wheel.node, wheel.transform) = (Some(node), Mat4::from_translation(-hub) * transform);
    }
}

/// Puts the car on `node`, which follows `route`, and returns its size. `paint` makes the material of its bodywork.
pub fn build_car(
    graph: &mut SceneGraph,
    node: usize,
    route: &Arc<Route>,
    illumination: Illumination,
    paint: impl Fn(&Surface) -> Result<Material>,
) -> Result<Vec3> {
    let surface = |[r, g, b]: [f32; 3], gloss, power| Surface {
        name: "car".into(),
        color: [r, g, b, 1.0],
        gloss,
        power,
        illumination,
        ..Surface::default()
    };
    let red = surface([0.84, 0.07, 0.06], 0.9, 48.0);
    let mut bodywork = paint(&red)?;
    if bodywork.name == red.name {
        let color = bodywork.values["color"].clone();
        bodywork = bodywork.with_param(Param::new("color", Kind::Color(4), "The built-in car's paint."), color);
    }
    let first = graph.add_material(Material { label: "paint".into(), ..bodywork });
    let others = [
        surface([0.93, 0.93, 0.9], 0.8, 48.0),
        surface([0.1, 0.1, 0.11], 0.16, 10.0),
        Surface { metal: 0.55, ..surface([0.9, 0.9, 0.92], 0.9, 24.0) },
        Surface { emissive: [0.75, 0.04, 0.02], ..surface([0.4, 0.02, 0.02], 0.6, 40.0) },
        Surface { emissive: [0.7, 0.7, 0.6], ..surface([0.5, 0.55, 0.6], 0.9, 40.0) },
        Surface { color: [0.03, 0.06, 0.09, 0.66], alpha: Alpha::Blend, ..surface([0.0; 3], 1.0, 96.0) },
    ];
    for (surface, label) in others.into_iter().zip(["stripe", "trim", "chrome", "tail lamp", "head lamp", "glass"]) {
        graph.add_material(Material { label: label.into(), ..surface.material(true)? });
    }
    let mut body = Body::default();
    shell(&mut body);
    fittings(&mut body);
    graph.instances.extend((first..).zip(body.0).map(|(material, mesh)| Instance::new(mesh, material, Some(node))));
    let hubs = [(1.0, AXLE), (1.0, -AXLE), (-1.0, AXLE), (-1.0, -AXLE)].map(|(side, z)| {
        let hub = vec3(side * (curve(HALF_WIDTH, z) - 0.135), WHEEL_RADIUS, z);
        (
            graph.add_node(Some(node), Arc::new(RollingWheel { route: Arc::clone(route), hub, radius: WHEEL_RADIUS })),
            side,
        )
    });
    for (part, mesh) in [BodyPart::Trim, BodyPart::Chrome].into_iter().zip(wheel()) {
        let wheel = Instance::new(mesh, first + part as usize, None);
        for (hub, side) in hubs {
            let transform = Mat4::from_scale(vec3(side, 1.0, 1.0));
            graph.instances.push(Instance { node: Some(hub), transform, ..wheel.clone() });
        }
    }
    Ok(vec3(1.94, 1.27, 2.0 * HALF_LENGTH))
}
