//! Buildings: a street along the start straight with towers behind it, and a village across the lake.

use glam::{Mat4, Vec2, Vec3, Vec3Swizzles, vec2, vec3};

use super::batches::{Batches, CONCRETE, OUTDOORS, Paint, beside, sweep, tinted};
use super::bridge;
use super::land::Land;
use crate::noise::Random;
use crate::scene::shapes::cuboid;
use crate::scene::{MeshBuilder, Vertex};

const WALLS: [Vec3; 6] = [
    vec3(1.0, 0.9, 0.72),
    vec3(0.98, 0.72, 0.55),
    vec3(0.96, 0.95, 0.92),
    vec3(0.78, 0.86, 0.9),
    vec3(0.86, 0.52, 0.42),
    vec3(1.0, 0.84, 0.5),
];
const ROOFS: [Vec3; 3] = [vec3(0.7, 0.32, 0.22), vec3(0.6, 0.3, 0.24), vec3(0.36, 0.38, 0.44)];
const AWNINGS: [Vec3; 3] = [vec3(0.8, 0.16, 0.14), vec3(0.1, 0.45, 0.34), vec3(0.14, 0.32, 0.66)];
/// The width and height of one window's share of a wall.
const BAY: f32 = 3.2;

/// Returns each building's place and radius, for the trees to keep clear of.
pub fn build(land: &Land, batches: &mut Batches) -> Vec<(Vec2, f32)> {
    let (mut random, mut plots) = (Random::new(14), Vec::new());
    let pavement = [vec2(8.5, -0.2), vec2(8.5, 0.12), vec2(17.5, 0.12), vec2(17.5, -1.0)];
    for piece in sweep(&land.center, (-40.0, 150.0), &pavement, |vertex, _, _| vertex) {
        batches.add_plain(piece, 0.92 * CONCRETE);
    }
    // The stretch of road, the distance from it, and the fewest and most floors.
    let streets = [
        ((-14.0, 146.0), 17.0, (2.0, 5.0)),
        ((8.0, 150.0), 38.0, (4.0, 8.0)),
        ((20.0, 80.0), 62.0, (8.0, 15.0)),
        ((690.0, 900.0), 15.0, (2.0, 3.6)),
        ((720.0, 880.0), 36.0, (2.0, 3.0)),
    ];
    for ((mut distance, end), setback, floors) in streets {
        while distance < end {
            let size = BAY
                * vec3(random.between(3.0, 5.0), random.between(floors.0, floors.1), random.between(3.0, 6.5)).floor();
            distance += size.z / 2.0;
            let (place, heading) =
                (beside(&land.center, distance, vec2(setback + size.x / 2.0, 0.0)), land.center.heading(distance));
            if (place.z - bridge::Z).abs() > bridge::WIDTH / 2.0 + size.z / 2.0 + 3.0 {
                let ground = land.height(place.xz()).max(place.y - 1.0) + 0.5;
                building(
                    batches,
                    &mut random,
                    Mat4::from_translation(place.with_y(ground)) * Mat4::from_rotation_y(heading.x.atan2(heading.z)),
                    size,
                );
                plots.push((place.xz(), size.xz().length() / 2.0));
            }
            distance += size.z / 2.0 + random.between(1.5, 3.0 + setback / 5.0);
        }
    }
    plots
}

/// Its +X side faces the road.
fn building(batches: &mut Batches, random: &mut Random, pose: Mat4, size: Vec3) {
    let color = random.pick(&WALLS);
    let shift = [random.between(0.0, 4.0).floor(), random.between(0.0, 4.0).floor()];
    let mut walls = tinted(cuboid(Vec3::Y * size.y / 2.0, size), color, OUTDOORS).map(|vertex| {
        // The texture has four bays each way.
        vertex.uv = [0, 1].map(|axis| vertex.uv[axis] / BAY + shift[axis] / 4.0);
        vertex.uv1[0] = if vertex.position.y < 1.0 { 0.8 } else { 1.05 };
    });
    walls.indices.truncate(24);
    batches.add(Paint::Facade, &walls.transformed(pose));
    let mut add = |mesh: MeshBuilder, color| batches.add_plain(mesh.transformed(pose), color);
    add(cuboid(Vec3::Y * -3.2, size.with_y(7.4) + 0.3), 0.7 * CONCRETE);
    add(cuboid(Vec3::Y * (size.y + 0.15), size.with_y(-0.3) + 0.7), color.lerp(Vec3::ONE, 0.6));
    if size.y > 5.5 * BAY {
        add(cuboid(vec3(0.0, size.y + 1.5, 0.15 * size.z), vec3(0.45 * size.x, 2.6, 0.35 * size.z)), 0.8 * CONCRETE);
        return;
    }
    let roof = random.pick(&ROOFS);
    add(hipped_roof(size.xz() / 2.0 + 0.7, size.y + 0.35, 0.27 * size.x), roof);
    add(cuboid(vec3(0.15 * size.x, size.y + 0.25 * size.x, 0.2 * size.z), vec3(0.8, 2.2, 1.1)), 0.9 * color);
    let awning = Mat4::from_translation(vec3(size.x / 2.0 + 0.8, 3.0, 0.0)) * Mat4::from_rotation_z(-0.4);
    add(cuboid(Vec3::ZERO, vec3(2.0, 0.12, 0.8 * size.z)).transformed(awning), random.pick(&AWNINGS));
}

fn hipped_roof(half: Vec2, eaves: f32, rise: f32) -> MeshBuilder {
    let ridge = vec2(0.0, (half.y - 0.7 * half.x).max(0.0));
    let mesh = MeshBuilder::grid(4, 1, |corner, row| {
        let point =
            [vec2(-1.0, 1.0), vec2(1.0, 1.0), vec2(1.0, -1.0), vec2(-1.0, -1.0)][corner % 4] * [half, ridge][row];
        Vertex { uv: point.into(), ..Vertex::at(vec3(point.x, eaves + rise * row as f32, point.y)) }
    });
    mesh.faceted()
}
