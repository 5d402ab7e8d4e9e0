//! The sky's dome: a unit sphere whose centre lies below the eye, with a colour at each vertex.

use std::f32::consts::{FRAC_1_SQRT_2, PI, TAU};

use glam::{Vec2, Vec3, Vec3Swizzles};
use image::RgbaImage;

use super::moment::{Moment, curve};
use crate::formats::wow::UPRIGHT;
use crate::noise::pixel;
use crate::scene::{MeshBuilder, Vertex};

const SEGMENTS: u32 = 24;
/// Each ring's angle from the top in half turns, and its colour.
const RINGS: [(f32, &str); 7] = [
    (0.0, "sky.top"),
    (0.17, "sky.middle"),
    (0.20, "sky.band1"),
    (0.23, "sky.band2"),
    (0.24, "sky.smog"),
    (0.25, "fog.color"),
    (1.0, "fog.color"),
];
/// Twilight's weight round the horizon, at 24ths of a turn from the north towards the west.
const SIDES: [(f32, f32); 6] = [(3.0, 1.0), (9.0, 0.0), (12.0, -0.5), (15.0, -0.7), (18.0, -0.5), (21.0, 0.0)];

/// From the eye to the point at `polar` half turns from the top and `azimuth` turns from the north.
pub fn point(polar: f32, azimuth: f32) -> Vec3 {
    let (radius, height) = (PI * polar).sin_cos();
    UPRIGHT.transform_vector3((radius * Vec2::from_angle(TAU * azimuth)).extend(height - FRAC_1_SQRT_2))
}

/// A vertex's `uv` is its texel of [`colors`].
pub fn mesh() -> MeshBuilder {
    MeshBuilder::grid(SEGMENTS as usize, RINGS.len() - 1, |segment, ring| {
        let segment = (segment as u32 % SEGMENTS) as f32;
        Vertex { uv: [segment, ring as f32], ..Vertex::at(point(RINGS[ring].0, segment / SEGMENTS as f32)) }
    })
}

/// A column for each segment, and a row for each ring.
pub fn colors(moment: Moment) -> RgbaImage {
    let (rings, twilight) = (RINGS.map(|(_, name)| moment.color(name)), moment.twilight());
    let sides = Vec::from_iter((0..SEGMENTS).map(|segment| curve(&SIDES, segment as f32)));
    RgbaImage::from_fn(SEGMENTS, RINGS.len() as u32, |segment, ring| {
        let (plain, side) = (rings[ring as usize], sides[segment as usize]);
        let dusky = plain.lerp(rings[1], twilight);
        let color = match ring {
            1..=4 if side >= 0.0 => plain.lerp(dusky, (1.0 - side) * twilight),
            1..=4 => dusky.lerp(dusky.lerp(rings[0], 0.7 * twilight), -side * twilight),
            _ => plain,
        };
        pixel(color, 1.0)
    })
}

/// The upper half of a dome with those `colors`, for materials to reflect.
pub fn reflection(colors: &RgbaImage) -> RgbaImage {
    let heights = RINGS.map(|(polar, _)| point(polar, 0.0).normalize().y);
    RgbaImage::from_fn(64, 64, |x, y| {
        let (level, height) = (Vec2::from_angle(TAU * (x as f32 + 0.5) / 64.0), 1.0 - (y as f32 + 0.5) / 64.0);
        let azimuth = UPRIGHT.transpose().transform_vector3(level.extend(0.0).xzy()).xy().to_angle();
        let segment = (azimuth / TAU * SEGMENTS as f32).round().rem_euclid(SEGMENTS as f32) as u32;
        let ring = heights.iter().rposition(|&own| own >= height).unwrap_or(0);
        let [upper, lower] = [ring, ring + 1].map(|ring| {
            let texel = colors.get_pixel(segment, ring as u32);
            Vec3::from([0, 1, 2].map(|channel| f32::from(texel[channel]) / 255.0))
        });
        pixel(upper.lerp(lower, (heights[ring] - height) / (heights[ring] - heights[ring + 1])), 1.0)
    })
}
