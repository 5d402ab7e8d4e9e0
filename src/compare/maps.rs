//! Pictures of where two pictures differ. Both must have the same size.

use glam::Vec3;
use image::RgbaImage;
use rayon::prelude::*;

use super::Flip;

/// Even steps along the magma colour map, in which FLIP errors are usually shown.
const MAGMA: [[u8; 3]; 9] = [
    [0, 0, 4],
    [29, 17, 71],
    [81, 18, 124],
    [131, 38, 129],
    [183, 55, 121],
    [231, 82, 99],
    [252, 137, 97],
    [254, 196, 136],
    [252, 253, 191],
];

fn map_pixels(a: &RgbaImage, b: &RgbaImage, color: impl Fn(usize, [u8; 4]) -> [u8; 3] + Sync) -> RgbaImage {
    let mut map = RgbaImage::new(a.width(), a.height());
    let pairs = a.as_chunks::<4>().0.par_iter().zip(b.as_chunks::<4>().0);
    map.as_chunks_mut::<4>().0.par_iter_mut().zip(pairs).enumerate().for_each(|(index, (pixel, (a, b)))| {
        let [red, green, blue] = color(index, [0, 1, 2, 3].map(|channel| a[channel].abs_diff(b[channel])));
        *pixel = [red, green, blue, 255];
    });
    map
}

/// The square root of each channel's error, so that one level shows. An error in alpha is grey.
pub fn difference(a: &RgbaImage, b: &RgbaImage) -> RgbaImage {
    map_pixels(a, b, |_, [red, green, blue, alpha]| {
        [red, green, blue].map(|error| (255.0 * f32::from(error.max(alpha))).sqrt().round() as u8)
    })
}

/// FLIP's error, from black through purple and orange to pale yellow. An error in alpha shows where it is greater.
pub fn heat_map(a: &RgbaImage, b: &RgbaImage, flip: &Flip) -> RgbaImage {
    let colors: [[u8; 3]; 256] = std::array::from_fn(|level| {
        let place = level as f32 / 255.0 * 8.0;
        let step = (place as usize).min(7);
        let [low, high] = [step, step + 1].map(|step| Vec3::from_array(MAGMA[step].map(f32::from)));
        low.lerp(high, place - step as f32).to_array().map(|channel| channel.round() as u8)
    });
    map_pixels(a, b, |index, [.., alpha]| colors[usize::from(flip.levels[index].max(alpha))])
}
