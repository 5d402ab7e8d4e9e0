//! A cable-stayed bridge that crosses the lake from hill to hill, and is an overpass on either shore.

use glam::{Vec3, vec2, vec3};

use super::batches::{Batches, CONCRETE, Paint, tinted};
pub use super::land::BRIDGE_Z as Z;
use super::land::Land;
use crate::scene::Volume;
use crate::scene::shapes::{beam, cuboid};

pub const WIDTH: f32 = 15.0;
const ENDS: (f32, f32) = (-380.0, 130.0);
const DECK: f32 = 11.0;
const TOWERS: [f32; 2] = [-72.0, -190.0];
const RED: Vec3 = Vec3::new(0.86, 0.24, 0.15);

/// Returns the volume that it covers.
pub fn build(land: &Land, batches: &mut Batches) -> Vec<Volume> {
    const SPAN: f32 = 30.0;
    for x in (0..((ENDS.1 - ENDS.0) / SPAN) as usize).map(|span| ENDS.0 + SPAN * (span as f32 + 0.5)) {
        let slab = cuboid(vec3(x, DECK - 0.5, Z), vec3(SPAN, 1.0, WIDTH));
        batches.add(
            Paint::Plain,
            &tinted(slab, CONCRETE, [1.0, 0.0])
                .map(|vertex| vertex.uv1[0] = if vertex.normal.y < 0.0 { 0.75 } else { 1.0 }),
        );
        batches.add_plain(cuboid(vec3(x, DECK + 0.05, Z), vec3(SPAN, 0.3, WIDTH - 2.0)), Vec3::splat(0.42));
        for side in [-1.0, 1.0] {
            batches.add_plain(
                cuboid(vec3(x, DECK + 0.45, Z + side * (WIDTH / 2.0 - 0.2)), vec3(SPAN, 0.9, 0.4)),
                1.08 * CONCRETE,
            );
            batches.add_plain(cuboid(vec3(x, DECK - 1.7, Z + side * (WIDTH / 2.0 - 1.2)), vec3(SPAN, 1.4, 0.7)), RED);
        }
    }
    for x in [-350.0, -318.0, -284.0, -246.0, -14.0, 17.0, 48.0, 80.0] {
        let ground = land.height(vec2(x, Z)) - 4.0;
        for z in [Z - 4.5, Z + 4.5] {
            batches.add_plain(beam(vec3(x, ground, z), vec3(x, DECK - 2.4, z), 1.7), CONCRETE);
        }
        batches.add_plain(cuboid(vec3(x, DECK - 3.0, Z), vec3(2.1, 1.3, WIDTH - 1.0)), CONCRETE);
    }
    for x in TOWERS {
        let top = DECK + 40.0;
        batches.add_plain(cuboid(vec3(x, -2.5, Z), vec3(7.0, 5.0, WIDTH + 10.0)), CONCRETE);
        batches.add_plain(cuboid(vec3(x, top - 6.0, Z), vec3(1.6, 2.2, 9.0)), RED);
        batches.add_plain(cuboid(vec3(x, top - 20.0, Z), vec3(1.6, 1.8, 13.0)), RED);
        for side in [-1.0, 1.0] {
            let leg = |share: f32| vec3(x, 0.0, Z + side * 10.0).lerp(vec3(x, top, Z + side * 3.6), share);
            batches.add_plain(beam(leg(0.0), leg(1.0), 2.2), RED);
            for stay in (1..=6).flat_map(|stay| [stay as f32, -stay as f32]) {
                batches.add_plain(
                    beam(
                        leg(0.68 + 0.05 * stay.abs()),
                        vec3(x + 9.2 * stay, DECK + 0.8, Z + side * (WIDTH / 2.0 - 0.2)),
                        0.24,
                    ),
                    Vec3::splat(1.05),
                );
            }
        }
    }
    vec![Volume {
        center: vec3(ENDS.0.midpoint(ENDS.1), DECK / 2.0 - 1.0, Z),
        size: vec3(ENDS.1 - ENDS.0, DECK, WIDTH),
        yaw: 0.0,
    }]
}
