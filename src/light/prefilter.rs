//! Filters a panorama with each lobe, as Khronos's glTF Sample Renderer does.
//!
//! That takes a fixed number of importance samples, each from the level of a cube whose texels are as large as the sample's
//! share of the sphere. So a small sun moves to the middle of a large texel, which changes its light by up to a quarter.
//! Artists judge their models in that renderer, so the levels are the same here. But the sum is over every direction.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;

use super::Equirect;
use super::cube::Cube;
use super::tables::charlie;

/// Those from 1 to 32 texels a side. A larger one is no sharper than the panoramas that are convolved.
const LEVELS: usize = 6;

/// The level to read for one of `count` samples that have the probability density `pdf`.
fn level(count: f32, pdf: f32) -> f32 {
    (0.5 * (count * pdf / 6.0).log2()).clamp(0.0, (LEVELS - 1) as f32 - 1e-3)
}

pub struct Prefilter {
    cube: Cube,
    /// Each of its levels, at two widths.
    fine: Vec<Equirect>,
    coarse: Vec<Equirect>,
}

impl Prefilter {
    /// The results are `width` texels wide, or twice that for a narrow lobe.
    pub fn new(panorama: &Equirect, cube_side: usize, width: usize) -> Self {
        let cube = Cube::new(panorama, cube_side);
        let unfolded = |level: usize| {
            let sampled = (cube_side.min(8_usize << level)).max(2 * width);
            Equirect::from_fn(sampled, |direction| cube.sample(level, direction)).resized(2 * width)
        };
        let fine: Vec<_> = (0..LEVELS).into_par_iter().map(unfolded).collect();
        Self { coarse: fine.iter().map(|level| level.resized(width)).collect(), fine, cube }
    }

    /// What GGX reflects to a viewer on the normal.
    pub fn ggx(&self, roughness: f32) -> Equirect {
        let a2 = roughness.powi(4);
        Equirect::convolved(if roughness < 0.5 { &self.fine } else { &self.coarse }, |cosine| {
            let pdf = a2 / (4.0 * PI * (0.5 * (1.0 + cosine) * (a2 - 1.0) + 1.0).powi(2));
            (cosine * pdf, level(1024.0, pdf))
        })
    }

    /// What a white, matt surface reflects.
    pub fn lambert(&self) -> Equirect {
        Equirect::convolved(&self.coarse, |cosine| (cosine, level(2048.0, cosine / PI)))
    }

    /// Sheen has so few samples that they are taken one by one.
    pub fn sheen(&self, roughness: f32) -> Equirect {
        const COUNT: u32 = 64;
        let alpha = roughness * roughness;
        let sample = |index: u32| {
            let sine = (index.reverse_bits() as f32 / 2_f32.powi(32)).powf(alpha / (2.0 * alpha + 1.0));
            let half = (Vec2::from_angle(TAU * index as f32 / COUNT as f32) * sine).extend((1.0 - sine * sine).sqrt());
            (2.0 * half.z * half - Vec3::Z, level(COUNT as f32, charlie(alpha, half.z) / 4.0))
        };
        let samples: Vec<_> = (0..COUNT).map(sample).filter(|(light, _)| light.z > 0.0).collect();
        let total: f32 = samples.iter().map(|(light, _)| light.z).sum();
        Equirect::from_fn(self.coarse[0].width() / 2, |normal| {
            let tangent = Vec3::Y.cross(normal).normalize();
            let read = |&(light, level): &(Vec3, f32)| {
                let direction = light.x * tangent + light.y * normal.cross(tangent) + light.z * normal;
                let [small, large] = [0, 1].map(|step| self.cube.sample(level as usize + step, direction));
                small.lerp(large, level.fract()) * light.z
            };
            samples.iter().map(read).sum::<Vec4>() / total
        })
    }
}
