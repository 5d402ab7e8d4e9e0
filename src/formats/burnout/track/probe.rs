//! The grey light that falls on a car, as nine spherical harmonics of irradiance.

use std::f32::consts::PI;

use glam::{Vec3, vec3};

use crate::scene::Light;

/// From a stored byte to a coefficient, in each band.
const SCALES: [f32; 3] = [3.2 / 128.0, 1.2 / 128.0, 0.8 / 128.0];
const BANDS: [usize; 9] = [0, 1, 1, 1, 2, 2, 2, 2, 2];
/// The normals at which a probe is scaled.
const NORMALS: usize = 96;

/// In the order: constant, y, z, x, xy, yz, zz, xz, xx - yy.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Harmonics(pub [f32; 9]);

/// What each coefficient adds to the irradiance of a normal.
fn basis(Vec3 { x, y, z }: Vec3) -> [f32; 9] {
    let (linear, mixed) = (1.023_328, 0.858_086);
    let (zonal, sectoral) = (0.743_125 * z * z - 0.247_708, 0.429_043 * (x * x - y * y));
    [0.886_227, linear * y, linear * z, linear * x, mixed * x * y, mixed * y * z, zonal, mixed * x * z, sectoral]
}

impl Harmonics {
    pub fn from_stored(bytes: [i8; 9]) -> Self {
        Self(std::array::from_fn(|index| f32::from(bytes[index]) * SCALES[BANDS[index]]))
    }

    pub fn to_stored(self) -> [i8; 9] {
        std::array::from_fn(|index| (self.0[index] / SCALES[BANDS[index]]).round() as i8)
    }

    pub fn irradiance(self, normal: Vec3) -> f32 {
        basis(normal).into_iter().zip(self.0).map(|(basis, coefficient)| basis * coefficient).sum()
    }

    pub fn add_share(self, other: Self, share: f32) -> Self {
        Self(std::array::from_fn(|index| self.0[index] + share * other.0[index]))
    }

    /// The nearest harmonics to these with the irradiance of each normal multiplied by its `ratio`.
    pub fn scaled(self, ratio: impl Fn(Vec3) -> f32) -> Self {
        let (mut changes, mut norms) = ([0.0; 9], [0.0; 9]);
        for index in 0..NORMALS {
            let y = 1.0 - (2 * index + 1) as f32 / NORMALS as f32;
            let level = (1.0 - y * y).sqrt() * glam::Vec2::from_angle(PI * (3.0 - 5.0_f32.sqrt()) * index as f32);
            let normal = vec3(level.x, y, level.y);
            let change = self.irradiance(normal) * (ratio(normal) - 1.0);
            for (index, basis) in basis(normal).into_iter().enumerate() {
                changes[index] += basis * change;
                norms[index] += basis * basis;
            }
        }
        Self(std::array::from_fn(|index| self.0[index] + changes[index] / norms[index]))
    }

    /// For materials that know only one light: `light` with the ambient and direct light that come nearest. The game
    /// doubles them.
    pub fn as_light(self, light: Light) -> Light {
        let [constant, y, z, x, ..] = basis(Vec3::ONE);
        let slope = vec3(x * self.0[3], y * self.0[1], z * self.0[2]);
        let (ambient, diffuse) = ((constant * self.0[0] - slope.length() / 3.0).max(0.0), slope.length() * 4.0 / 3.0);
        Light {
            direction: slope.normalize_or(Vec3::Y),
            ambient: Vec3::splat(2.0 * ambient),
            diffuse: Vec3::splat(2.0 * diffuse),
            ..light
        }
    }
}
