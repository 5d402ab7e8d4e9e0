//! The track's tiling textures. They are near white, and vertex colours tint them.

use glam::{IVec3, Vec3, vec2, vec3};
use image::RgbaImage;

use crate::noise::{hash, pixel, smoothstep, tiling};

/// Grey noise about `mean`: a sum of layers, each with its number of features across and its strength.
fn mottled(side: u32, mean: f32, layers: &[(i32, f32)], mut adjust: impl FnMut(u32, u32, f32) -> Vec3) -> RgbaImage {
    RgbaImage::from_fn(side, side, |x, y| {
        let at = vec2(x as f32, y as f32) / side as f32;
        let noise: f32 = layers
            .iter()
            .map(|&(period, strength)| strength * (tiling((at * period as f32).extend(period as f32), period) - 0.5))
            .sum();
        pixel(adjust(x, y, mean + noise), 1.0)
    })
}

pub fn ground() -> RgbaImage {
    mottled(256, 0.82, &[(4, 0.12), (16, 0.16), (64, 0.2), (256, 0.24)], |_, _, grey| {
        vec3(grey * grey / 0.82, grey, grey)
    })
}

pub fn asphalt() -> RgbaImage {
    mottled(256, 0.7, &[(4, 0.08), (32, 0.08), (256, 0.3)], |_, _, grey| Vec3::splat(grey))
}

/// With the joints of cast panels.
pub fn concrete() -> RgbaImage {
    mottled(128, 0.88, &[(4, 0.08), (16, 0.06), (128, 0.07)], |x, y, grey| {
        Vec3::splat(if x == 0 || y == 0 { 0.74 * grey } else { grey })
    })
}

/// Four by four windows. Alpha is lower in those that light up after dark.
pub fn facade() -> RgbaImage {
    RgbaImage::from_fn(256, 256, |x, y| {
        let (column, row) = (x % 64, y % 64);
        let chance = hash(IVec3::new(x as i32 / 64, y as i32 / 64, 4));
        let within =
            |margin: u32| (18 - margin..46 + margin).contains(&column) && (14 - margin..48 + margin).contains(&row);
        if within(0) && !(31..33).contains(&column) && row != 25 {
            let glass = vec3(0.14, 0.2, 0.28)
                .lerp(vec3(0.4, 0.52, 0.66), smoothstep(48.0, 8.0, row as f32) * (0.3 + 0.7 * chance));
            let reveal = if row < 17 || column < 20 { 0.5 } else { 1.0 };
            return pixel(glass * reveal, if (x / 64 * 3 + y / 64 * 5) % 7 < 3 { 0.5 - 0.45 * chance } else { 1.0 });
        }
        let shade = match row {
            _ if within(3) => 1.0,
            51..54 if (13..51).contains(&column) => 0.62,
            62.. => 0.74,
            _ => 0.84 + 0.05 * hash(IVec3::new(x as i32 / 2, y as i32 / 2, 0)),
        };
        pixel(Vec3::splat(shade), 1.0)
    })
}

/// White, with alpha that falls away from the middle.
pub fn glow() -> RgbaImage {
    RgbaImage::from_fn(32, 32, |x, y| {
        pixel(Vec3::ONE, (1.0 - (vec2(x as f32, y as f32) - 15.5).length() / 15.5).max(0.0).powi(2))
    })
}
