//! Panoramas in the equirectangular projection. The middle is towards +Z, and they read unmirrored from inside.

use std::f32::consts::{PI, TAU};

use glam::{Vec3, Vec4, vec3};
use image::Rgba32FImage;
use rayon::prelude::*;

#[derive(Clone, Debug)]
pub struct Equirect {
    width: usize,
    height: usize,
    /// Arrays, which become an image with no copy.
    texels: Vec<[f32; 4]>,
}

/// For each of `to` texels, the first of `from` that it overlaps, and how much of it each from there on makes up.
fn overlaps(from: usize, to: usize) -> Vec<(usize, Vec<f32>)> {
    let overlap = |index: usize| {
        let (start, end) = (index * from, (index + 1) * from);
        let share = |source: usize| (end.min((source + 1) * to) - start.max(source * to)) as f32 / from as f32;
        (start / to, (start / to..end.div_ceil(to)).map(share).collect())
    };
    (0..to).map(overlap).collect()
}

impl Equirect {
    /// Takes each texel from its direction.
    pub fn from_fn(width: usize, texel: impl Fn(Vec3) -> Vec4) -> Self {
        let height = width / 2;
        let direction = |index: usize| {
            let (sin, cos) = (PI * ((index / width) as f32 + 0.5) / height as f32).sin_cos();
            let azimuth = TAU * (((index % width) as f32 + 0.5) / width as f32 - 0.5);
            vec3(-azimuth.sin() * sin, cos, azimuth.cos() * sin)
        };
        Self { width, height, texels: (0..width * height).map(direction).map(texel).map(Into::into).collect() }
    }

    /// From rows of RGB. What is negative or not a number becomes 0, and infinity becomes finite.
    pub fn from_rgb(width: usize, mut numbers: Vec<f32>) -> Self {
        let (count, light) = (numbers.len() / 3, |number: f32| if number > 0.0 { number.min(1e9) } else { 0.0 });
        // They are widened where they lie, since a large panorama has 400 MB of them.
        numbers.reserve_exact(count);
        numbers.resize(4 * count, 0.0);
        for index in (0..count).rev() {
            let [red, green, blue] = numbers.as_chunks().0[index].map(light);
            numbers.as_chunks_mut().0[index] = [red, green, blue, 0.0];
        }
        numbers.shrink_to_fit();
        Self { width, height: count / width, texels: bytemuck::cast_vec(numbers) }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn into_image(self) -> Rgba32FImage {
        let numbers = self.texels.into_flattened();
        Rgba32FImage::from_raw(self.width as u32, self.height as u32, numbers).unwrap_or_default()
    }

    /// Each texel is the mean of the area that it covers, so a small, bright sun keeps its energy.
    pub fn resized(&self, width: usize) -> Self {
        let (height, columns) = (width / 2, overlaps(self.width, width));
        let row = |(first, shares): (usize, Vec<f32>)| {
            let mut sum = vec![Vec4::ZERO; width];
            for (source, share) in self.texels.chunks_exact(self.width).skip(first).zip(shares) {
                for (sum, (first, shares)) in sum.iter_mut().zip(&columns) {
                    *sum += share
                        * source[*first..]
                            .iter()
                            .zip(shares)
                            .map(|(texel, share)| Vec4::from(*texel) * *share)
                            .sum::<Vec4>();
                }
            }
            sum
        };
        Self {
            width,
            height,
            texels: overlaps(self.height, height).into_par_iter().flat_map_iter(row).map(Into::into).collect(),
        }
    }

    /// Filters bilinearly. `direction` need not be a unit vector.
    pub fn sample(&self, direction: Vec3) -> Vec4 {
        let x = (0.5 + (-direction.x).atan2(direction.z) / TAU) * self.width as f32 + (self.width as f32 - 0.5);
        let y = (direction.normalize().y.clamp(-1.0, 1.0).acos() / PI * self.height as f32 - 0.5).max(0.0);
        let along = |row: usize| {
            let row = &self.texels[row.min(self.height - 1) * self.width..];
            Vec4::from(row[x as usize % self.width]).lerp(row[(x as usize + 1) % self.width].into(), x.fract())
        };
        along(y as usize).lerp(along(y as usize + 1), y.fract())
    }

    /// The weighted mean around each direction, of `levels` that have one size. `kernel` takes the cosine of the angle
    /// from it, and gives a weight and where to read between the levels.
    ///
    /// All texels of a row share their weights.
    pub fn convolved(levels: &[Self], kernel: impl Fn(f32) -> (f32, f32) + Sync) -> Self {
        let Self { width, height, .. } = levels[0];
        let rings: Vec<_> = (0..height).map(|y| (PI * (y as f32 + 0.5) / height as f32).sin_cos()).collect();
        let turns: Vec<_> = (0..width).map(|x| (TAU * x as f32 / width as f32).cos()).collect();
        let twice = |row: &[[f32; 4]]| Vec::from_iter(row.iter().chain(row).copied().map(Vec4::from));
        let twice = |level: &Self| Vec::from_iter(level.texels.chunks_exact(width).map(twice));
        let levels: Vec<_> = levels.iter().map(twice).collect();
        let row = |&(sin, cos): &(f32, f32)| {
            let (mut sums, mut total) = (vec![Vec4::ZERO; width], 0.0);
            for (y, &(source_sin, source_cos)) in rings.iter().enumerate() {
                let cosines = turns.iter().map(|turn| cos * source_cos + sin * source_sin * turn);
                for (shift, cosine) in cosines.enumerate().filter(|&(_, cosine)| cosine > 0.0) {
                    let (weight, level) = kernel(cosine);
                    let [small, large] = [0, 1].map(|step| &levels[level as usize + step][y][shift..][..width]);
                    let [a, b] =
                        [1.0 - level.fract(), level.fract()].map(|share| Vec4::splat(share * weight * source_sin));
                    total += weight * source_sin;
                    for x in 0..width {
                        sums[x] += small[x] * a + large[x] * b;
                    }
                }
            }
            sums.into_iter().map(move |sum| sum / total)
        };
        Self { width, height, texels: rings.par_iter().flat_map_iter(row).map(Into::into).collect() }
    }
}
