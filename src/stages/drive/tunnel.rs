//! The tunnel: its tube, lamps and portals, and the lid of ground over it.

use std::f32::consts::PI;

use glam::{FloatExt, Mat4, Vec2, Vec3, Vec3Swizzles, vec2, vec3};

use super::batches::{Batches, CONCRETE, OUTDOORS, Paint, beside, both_sides, sweep, tinted};
use super::land::{HALF_WIDTH, Land};
use crate::noise::smoothstep;
use crate::scene::shapes::{cuboid, quad};
use crate::scene::{MeshBuilder, Vertex, Volume};

const WALL: f32 = 8.4;
const SPRING: f32 = 2.6;
const CROWN: f32 = 7.2;
const LAMP_SPACING: f32 = 8.0;
/// The height of the portals' walls above the road.
const PORTAL: f32 = 10.0;

/// The light that is baked at `distance` along the centre line: the share of sky, and the lamps' strength.
pub fn light(land: &Land, distance: f32) -> [f32; 2] {
    let depth = (distance - land.tunnel.0).min(land.tunnel.1 - distance);
    let pools = 0.72 + 0.12 * (2.0 * PI * (distance - land.tunnel.0) / LAMP_SPACING / 2.0).cos();
    [1.0.lerp(0.1, smoothstep(-3.0, 20.0, depth)), pools * smoothstep(0.0, 16.0, depth)]
}

/// The vault from its right springing to its left, `thickness` outside its inner face.
fn vault(thickness: f32) -> Vec<Vec2> {
    (0..=12)
        .map(|step| {
            Vec2::from_angle(PI * step as f32 / 12.0) * (vec2(WALL, CROWN - SPRING) + thickness) + vec2(0.0, SPRING)
        })
        .collect()
}

/// Returns the volumes that it covers.
pub fn build(land: &Land, batches: &mut Batches) -> Vec<Volume> {
    let (center, (start, end)) = (&land.center, land.tunnel);
    let mut lining = |profile: &[Vec2], color: Vec3| {
        let bake_light = |vertex: Vertex, distance, offset: Vec2| {
            let [sky, lamps] = light(land, distance);
            let glow = lamps * 1.15.lerp(0.5, smoothstep(4.5, CROWN, offset.y));
            Vertex {
                uv: vertex.uv.map(|metres| metres / 4.0),
                uv1: [0.8 * sky, glow],
                color: color.extend(1.0).into(),
                ..vertex
            }
        };
        for piece in &sweep(center, (start, end), profile, bake_light) {
            batches.add(Paint::Plain, piece);
        }
    };
    lining(&vault(0.0), 0.8 * CONCRETE);
    let bands = [
        (vec![vec2(HALF_WIDTH, 0.0), vec2(HALF_WIDTH, 0.22), vec2(WALL, 0.22), vec2(WALL, 0.8)], 0.7 * CONCRETE),
        (vec![vec2(WALL, 0.8), vec2(WALL, 1.15)], vec3(0.1, 0.42, 0.55)),
        (vec![vec2(WALL, 1.15), vec2(WALL, SPRING)], vec3(1.05, 1.05, 1.0)),
        (vec![vec2(4.1, 6.1), vec2(3.7, 6.1), vec2(3.7, 6.8)], Vec3::splat(0.22)),
    ];
    for (profile, color) in bands {
        for side in &both_sides(&profile) {
            lining(side, color);
        }
    }
    let stations =
        || (0..((end - start) / LAMP_SPACING) as usize).map(|step| start + LAMP_SPACING * (step as f32 + 0.5));
    for pose in stations().map(|distance| center.pose(distance)) {
        for side in [-3.9, 3.9] {
            batches.add(
                Paint::Plain,
                &tinted(cuboid(vec3(side, 6.02, 0.0), vec3(0.4, 0.14, 2.2)).transformed(pose), Vec3::ONE, [0.0, 2.4]),
            );
            let halo = quad().transformed(
                pose * Mat4::from_translation(vec3(side, 5.9, -1.2)) * Mat4::from_scale(vec3(1.5, 0.8, 1.0)),
            );
            batches.add(Paint::Glow, &halo.map(|vertex| vertex.color = [1.0, 0.72, 0.36, 0.75]));
        }
    }
    lid(land, batches);
    for (distance, facing) in [(start, 0.0), (end, PI)] {
        portal(land, batches, distance, facing);
    }
    let count = ((end - start) / 10.0).ceil();
    let volume = |step: usize| {
        let [from, to] = [0.0, 1.0].map(|next| center.point(start.lerp(end, (step as f32 + next) / count)));
        // Each overlaps the next a little, so that a bend leaves no wedge between them.
        Volume {
            center: from.midpoint(to) + 3.0 * Vec3::Y,
            size: vec3(2.0 * WALL, 8.0, from.distance(to) + 0.6),
            yaw: (to.x - from.x).atan2(to.z - from.z),
        }
    };
    (0..count as usize).map(volume).collect()
}

/// The point of the lid `aside` from the centre line. It rises from the portals to the hill, and its edges are buried.
pub fn lid_point(land: &Land, distance: f32, aside: f32) -> Vec3 {
    let point = beside(&land.center, distance, vec2(aside, 0.0));
    let depth = (distance - land.tunnel.0).min(land.tunnel.1 - distance);
    let over_tube = point.y + PORTAL - 0.6 - (aside.abs() - 11.0).max(0.0);
    let height = land.natural(point.xz()).min(point.y + PORTAL - 0.6 + 0.85 * depth).max(over_tube);
    point.with_y(height - 1.5 * smoothstep(36.0, 44.0, aside.abs()))
}

const LID_COLUMNS: usize = 16;

fn lid_aside(column: usize) -> f32 {
    88.0 * (column as f32 / LID_COLUMNS as f32 - 0.5)
}

fn lid(land: &Land, batches: &mut Batches) {
    const ROWS: usize = 22;
    let mesh = MeshBuilder::grid(LID_COLUMNS, ROWS, |column, row| {
        Vertex::at(lid_point(land, land.tunnel.0.lerp(land.tunnel.1, row as f32 / ROWS as f32), lid_aside(column)))
    });
    batches.add(Paint::Ground, &mesh.smoothed().map(|vertex| *vertex = Land::ground(vertex.position, vertex.normal)));
}

/// A wall up to the lid with the arch cut out of it, and a collar around the arch. At `facing` 0 it looks back.
fn portal(land: &Land, batches: &mut Batches, distance: f32, facing: f32) {
    let road = land.center.point(distance);
    let heading = land.center.heading(distance);
    let pose = Mat4::from_translation(road) * Mat4::from_rotation_y(heading.x.atan2(heading.z) + facing + PI);
    let mirror = if facing == 0.0 { 1.0 } else { -1.0 };
    let top = |x: f32| lid_point(land, distance, x * mirror).y - road.y + 0.6;
    let wing = |sign: f32| (0..=LID_COLUMNS).map(lid_aside).filter(move |x| x * sign > WALL).map(|x| vec2(x, -3.0));
    let opening = [vec2(-WALL, -3.0)].into_iter().chain(vault(0.0).into_iter().rev()).chain([vec2(WALL, -3.0)]);
    let bottom: Vec<Vec2> = wing(-1.0).chain(opening).chain(wing(1.0)).collect();
    let wall = MeshBuilder::grid(bottom.len() - 1, 1, |column, row| {
        let point = if row == 0 { bottom[column] } else { bottom[column].with_y(top(bottom[column].x)) };
        Vertex { normal: Vec3::Z, uv: point.into(), ..Vertex::at(point.extend(0.0)) }
    });
    batches.add_plain(wall.transformed(pose), vec3(0.92, 0.84, 0.72));

    let outline = |thickness: f32| {
        [vec![vec2(WALL + thickness, -1.0)], vault(thickness), vec![vec2(-WALL - thickness, -1.0)]].concat()
    };
    let section = [(outline(0.0), 0.0), (outline(0.0), 1.4), (outline(1.1), 1.4), (outline(1.1), 0.0)];
    let collar = MeshBuilder::grid(3, section[0].0.len() - 1, |corner, step| {
        let position = section[corner].0[step].extend(section[corner].1);
        Vertex { uv: [corner as f32, 2.0 * step as f32], ..Vertex::at(position) }
    });
    batches.add(Paint::Plain, &tinted(collar.faceted().transformed(pose), 1.1 * CONCRETE, OUTDOORS));
}
