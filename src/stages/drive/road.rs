//! The road, its verges, barriers and street lamps.

use glam::{Mat4, Vec2, Vec3, vec2, vec3};

use super::batches::{Batches, OUTDOORS, Paint, STEEL, beside, both_sides, sweep, tinted};
use super::land::{HALF_WIDTH, Land};
use super::tunnel;
use crate::scene::Vertex;
use crate::scene::shapes::{beam, cuboid};

/// Where a lap begins, along the centre line.
const START: f32 = -22.0;

/// The middle of the inner right-hand lane.
pub fn lane(land: &Land) -> Vec<Vec3> {
    const STEPS: usize = 1200;
    (0..=STEPS)
        .map(|step| {
            beside(&land.center, START + land.center.length() * (step % STEPS) as f32 / STEPS as f32, vec2(1.8, 0.0))
        })
        .collect()
}

pub fn build(land: &Land, batches: &mut Batches) {
    let (center, length) = (&land.center, land.center.length());
    // A whole number of dashes and of texture tiles, so that the loop has no seam.
    let stretch = (length / 18.0).round() * 18.0 / length;
    let surface = |vertex, distance, offset: Vec2| Vertex {
        uv: [offset.x, distance * stretch],
        uv1: tunnel::light(land, distance),
        ..vertex
    };
    for piece in &sweep(center, (0.0, length), &[vec2(-HALF_WIDTH, 0.0), vec2(HALF_WIDTH, 0.0)], surface) {
        batches.add(Paint::Road, piece);
    }

    let open = (land.tunnel.1, land.tunnel.0 + length);
    let verge = [vec2(HALF_WIDTH, 0.0), vec2(8.7, -0.05), vec2(11.0, -1.6)];
    let rail = [vec2(8.1, 0.42), vec2(8.02, 0.5), vec2(8.09, 0.6), vec2(8.02, 0.7), vec2(8.1, 0.78), vec2(8.1, 0.42)];
    for (profile, paint, color) in
        [(&verge[..], Paint::Ground, vec3(0.66, 0.62, 0.5)), (&rail[..], Paint::Plain, 1.2 * STEEL)]
    {
        for piece in both_sides(profile).iter().flat_map(|side| sweep(center, open, side, |vertex, _, _| vertex)) {
            batches.add(paint, &tinted(piece, color, OUTDOORS));
        }
    }
    let every = |spacing: f32| {
        (0..((open.1 - open.0) / spacing) as usize).map(move |step| open.0 + spacing * (step as f32 + 0.5))
    };
    for pose in every(5.0).map(|distance| center.pose(distance)) {
        for side in [-8.18, 8.18] {
            let mut post = cuboid(vec3(side, 0.3, 0.0), vec3(0.12, 0.9, 0.12));
            // Its four sides; the ends never show.
            post.indices.truncate(24);
            batches.add_plain(post.transformed(pose), 0.7 * STEEL);
        }
    }
    for distance in every(38.0).filter(|&distance| (center.point(distance).z - super::bridge::Z).abs() > 12.0) {
        street_lamp(batches, center.pose(distance));
    }
}

/// On the lake's side, leaning over the road.
fn street_lamp(batches: &mut Batches, pose: Mat4) {
    let bends = [vec3(8.8, -0.5, 0.0), vec3(8.8, 7.4, 0.0), vec3(8.1, 8.4, 0.0), vec3(6.4, 8.8, 0.0)];
    for (bend, thickness) in bends.windows(2).zip([0.17, 0.12, 0.1]) {
        batches.add_plain(beam(bend[0], bend[1], thickness).transformed(pose), 0.75 * STEEL);
    }
    batches.add_plain(cuboid(vec3(6.0, 8.8, 0.0), vec3(1.0, 0.14, 0.36)).transformed(pose), 0.6 * STEEL);
    batches.add(
        Paint::Plain,
        &tinted(cuboid(vec3(6.0, 8.7, 0.0), vec3(0.7, 0.1, 0.26)).transformed(pose), Vec3::ONE, [0.3, 1.1]),
    );
}
