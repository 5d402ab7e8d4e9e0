//! The light map: one image that holds a panorama as each kind of surface sees it.
//!
//! A square at the top is the panorama itself. Below it is a row of eight cells: GGX's lobe at a roughness of 0.25, 0.5,
//! 0.75 and 1, then irradiance, then sheen at 0.25, 0.5 and 0.75. Each is an octahedral map whose outer texels lie on its edge, so it filters
//! with no seam. A software device reads such a texture much faster than a cube. `shaders/pbr/light_map.wgsl` reads it.

use std::sync::Arc;

use glam::{Vec2, Vec2Swizzles, Vec3, Vec3Swizzles, vec2, vec3};
use half::f16;
use half::slice::{HalfBitsSliceExt, HalfFloatSliceExt};
use image::Rgba32FImage;
use rayon::prelude::*;

use super::Equirect;
use super::prefilter::Prefilter;
use crate::scene::Image;

const CELLS: usize = 8;
const IRRADIANCE_CELL: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// For a painted sky. It takes a few milliseconds.
    Low,
    /// For a photograph.
    High,
}

impl Detail {
    /// The map's width in texels.
    pub fn side(self) -> usize {
        CELLS * if self == Self::Low { 24 } else { 64 }
    }

    fn blank(self) -> Rgba32FImage {
        Rgba32FImage::new(self.side() as u32, (self.side() + self.side() / CELLS) as u32)
    }
}

/// Clones share the texels.
#[derive(Clone, Debug)]
pub struct LightMap(Arc<Rgba32FImage>);

/// The direction at a place from -1 to 1 in an octahedral map.
fn direction(at: Vec2) -> Vec3 {
    let y = 1.0 - at.abs().element_sum();
    let level = if y < 0.0 { (1.0 - at.yx().abs()) * at.signum() } else { at };
    vec3(level.x, y, level.y)
}

impl LightMap {
    pub fn new(panorama: &Equirect, detail: Detail) -> Self {
        let (side, (cube_side, width)) = (detail.side(), if detail == Detail::Low { (32, 32) } else { (256, 64) });
        let sharp = (panorama.width() > 4 * cube_side).then(|| panorama.resized(4 * cube_side));
        let sharp = sharp.as_ref().unwrap_or(panorama);
        let prefilter = Prefilter::new(sharp, cube_side, width);
        let filtered = |cell: usize| match cell {
            ..IRRADIANCE_CELL => prefilter.ggx(0.25 * cell as f32),
            IRRADIANCE_CELL => prefilter.lambert(),
            _ => prefilter.sheen(0.25 * (cell - IRRADIANCE_CELL) as f32),
        };
        let cells: Vec<_> = (1..=CELLS).into_par_iter().map(filtered).collect();
        let cell = side / CELLS;
        let mut numbers = detail.blank();
        numbers.par_chunks_exact_mut(4 * side).enumerate().for_each(|(y, row)| {
            for (x, texel) in row.as_chunks_mut::<4>().0.iter_mut().enumerate() {
                let (source, x, y, size) =
                    if y < side { (sharp, x, y, side) } else { (&cells[x / cell], x % cell, y - side, cell) };
                let light = source.sample(direction(2.0 * vec2(x as f32, y as f32) / (size - 1) as f32 - 1.0));
                // Rounded now, so that a map from the cache is the same.
                *texel = light.to_array().map(|number| f16::from_f32(number.min(f16::MAX.to_f32())).to_f32());
            }
        });
        Self(numbers.into())
    }

    /// Half floats, in this machine's byte order.
    pub fn to_bytes(&self) -> Vec<u8> {
        let image = self.to_image();
        image.bytes(0..image.dimensions().1).into_owned()
    }

    /// The reverse of [`Self::to_bytes`]. `None` if their length is wrong.
    pub fn from_bytes(bytes: &[u8], detail: Detail) -> Option<Self> {
        let (mut numbers, halves): (_, &[u16]) = (detail.blank(), bytemuck::try_cast_slice(bytes).ok()?);
        (halves.len() == numbers.len()).then(|| {
            halves.reinterpret_cast::<f16>().convert_to_f32_slice(&mut numbers);
            Self(numbers.into())
        })
    }

    /// The nearest texel of a cell, or of the panorama if `cell` is 0.
    fn texel(&self, cell: usize, direction: Vec3) -> Vec3 {
        let at = direction.xz() / direction.abs().element_sum();
        let at = if direction.y < 0.0 { (1.0 - at.yx().abs()) * at.signum() } else { at };
        let (side, small) = (self.0.width(), self.0.width() / CELLS as u32);
        let (left, top, size) = if cell == 0 { (0, 0, side) } else { ((cell as u32 - 1) * small, side, small) };
        let at = ((0.5 + 0.5 * at) * (size - 1) as f32).round();
        Vec3::from_slice(&self.0[(left + at.x as u32, top + at.y as u32)].0)
    }

    pub fn radiance(&self, direction: Vec3) -> Vec3 {
        self.texel(0, direction)
    }

    /// What GGX reflects to a viewer on the normal.
    pub fn specular(&self, direction: Vec3, roughness: f32) -> Vec3 {
        let at = roughness.clamp(0.0, 1.0) * (IRRADIANCE_CELL - 1) as f32;
        self.texel(at as usize, direction).lerp(self.texel(at.ceil() as usize, direction), at.fract())
    }

    /// The radiance of a white, matt surface.
    pub fn diffuse(&self, normal: Vec3) -> Vec3 {
        self.texel(IRRADIANCE_CELL, normal)
    }

    pub fn to_image(&self) -> Image {
        Arc::clone(&self.0).into()
    }
}
