//! Deterministic random numbers and noise, for generated content.

use glam::{FloatExt, IVec3, Vec3};

/// A number from 0 to 1 that depends only on `cell`.
pub fn hash(cell: IVec3) -> f32 {
    let mut bits = cell
        .as_uvec3()
        .wrapping_mul(glam::uvec3(0x8DA6_B343, 0xD816_3841, 0xCB1A_B31F))
        .to_array()
        .into_iter()
        .fold(0x9E37_79B9, u32::wrapping_add);
    bits = (bits ^ bits >> 15).wrapping_mul(0x2C1B_3C6D);
    bits = (bits ^ bits >> 12).wrapping_mul(0x297A_2D39);
    (bits >> 8) as f32 / (1 << 24) as f32
}

/// A stream of numbers.
pub struct Random(IVec3);

impl Random {
    pub fn new(seed: i32) -> Self {
        Self(IVec3::new(0, seed, 77))
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        self.0.x += 1;
        low.lerp(high, hash(self.0))
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.between(0.0, choices.len() as f32) as usize % choices.len()]
    }
}

/// Smooth noise from 0 to 1, with features one unit apart. It repeats every `period` units in X and Y.
pub fn tiling(point: Vec3, period: i32) -> f32 {
    let (cell, within) = (point.floor().as_ivec3(), point - point.floor());
    let ease = within * within * (3.0 - 2.0 * within);
    // Periods are powers of two.
    let corner = |x, y, z| hash((cell + IVec3::new(x, y, z)) & IVec3::new(period - 1, period - 1, -1));
    let layer =
        |z| corner(0, 0, z).lerp(corner(1, 0, z), ease.x).lerp(corner(0, 1, z).lerp(corner(1, 1, z), ease.x), ease.y);
    if within.z == 0.0 { layer(0) } else { layer(0).lerp(layer(1), ease.z) }
}

/// `octaves` of smooth noise, each twice as fine and half as strong. From 0 to 1.
pub fn fractal(point: Vec3, octaves: u32) -> f32 {
    let sum: f32 = (0..octaves)
        .map(|octave| {
            tiling(point * (1 << octave) as f32 + Vec3::new(17.3, 9.1, 5.0) * octave as f32, 1 << 20)
                / (2 << octave) as f32
        })
        .sum();
    sum / (1.0 - 0.5_f32.powi(octaves as i32))
}

/// 0 up to `from` and 1 past `to`, eased between. `to` may be the smaller.
pub fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// A colour from 0 to 1 as bytes.
pub fn pixel(color: Vec3, alpha: f32) -> image::Rgba<u8> {
    color.extend(alpha).to_array().map(|channel| (channel * 255.0 + 0.5) as u8).into()
}
