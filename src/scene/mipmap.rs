//! Halves an image: each texel is the mean of four. An odd last row or column is left out.

use std::sync::LazyLock;

use glam::Vec4;
use image::{ImageBuffer, Pixel, Primitive, Rgba, RgbaImage};
use rayon::prelude::*;

use super::srgb;

type Buffer<T> = ImageBuffer<Rgba<T>, Vec<T>>;

fn halve_by<T>(image: &Buffer<T>, mean: impl Fn([[T; 4]; 4]) -> [T; 4] + Sync) -> Buffer<T>
where
    T: Primitive + Send + Sync,
    Rgba<T>: Pixel<Subpixel = T>,
{
    let (texels, width, height) = (image.as_chunks::<4>().0, image.width() as usize, image.height() as usize);
    let mut half = Buffer::new((image.width() / 2).max(1), (image.height() / 2).max(1));
    let rows = half.as_chunks_mut::<4>().0.par_chunks_exact_mut((width / 2).max(1));
    rows.enumerate().with_min_len(128).for_each(|(y, row)| {
        let [upper, lower] = [2 * y, (2 * y + 1).min(height - 1)].map(|y| &texels[y * width..][..width]);
        if width == 1 {
            row[0] = mean([upper[0], upper[0], lower[0], lower[0]]);
        }
        for ((texel, &[a, b]), &[c, d]) in row.iter_mut().zip(upper.as_chunks().0).zip(lower.as_chunks().0) {
            *texel = mean([a, b, c, d]);
        }
    });
    half
}

pub fn halve(image: &RgbaImage) -> RgbaImage {
    halve_by(image, |four| {
        let [a, b, c, d] = four.map(u32::from_le_bytes);
        // Two channels at a time, each with 8 bits to carry into.
        let two = |word: u32| word & 0x00FF_00FF;
        let mean = |by: u32| two((two(a >> by) + two(b >> by) + two(c >> by) + two(d >> by) + 0x0002_0002) >> 2);
        (mean(0) | mean(8) << 8).to_le_bytes()
    })
}

/// Averages colours in linear light.
pub fn halve_srgb(image: &RgbaImage) -> RgbaImage {
    const ONE: u16 = 16383;
    static TABLES: LazyLock<([u16; 256], [u8; ONE as usize + 1])> = LazyLock::new(|| {
        let to_linear = |level: usize| (f32::from(ONE) * srgb::decode(level as f32 / 255.0)).round() as u16;
        let to_srgb = |light: usize| (255.0 * srgb::encode(light as f32 / f32::from(ONE))).round() as u8;
        (std::array::from_fn(to_linear), std::array::from_fn(to_srgb))
    });
    let (to_linear, to_srgb) = &*TABLES;
    halve_by(image, |[a, b, c, d]| {
        let color = |i: usize| {
            let light = |texel: [u8; 4]| to_linear[usize::from(texel[i])];
            to_srgb[usize::from((light(a) + light(b) + light(c) + light(d) + 2) / 4)]
        };
        let alpha = (u16::from(a[3]) + u16::from(b[3]) + u16::from(c[3]) + u16::from(d[3]) + 2) / 4;
        [color(0), color(1), color(2), alpha as u8]
    })
}

pub fn halve_deep<T>(image: &Buffer<T>, store: impl Fn(f32) -> T + Sync) -> Buffer<T>
where
    T: Primitive + Into<f32> + Send + Sync,
    Rgba<T>: Pixel<Subpixel = T>,
{
    halve_by(image, |four| {
        let [a, b, c, d] = four.map(|texel| Vec4::from(texel.map(Into::into)));
        ((a + b + c + d) / 4.0).to_array().map(&store)
    })
}
