//! Bump maps as normal maps.

use glam::{Vec3, vec3};
use image::RgbaImage;

use crate::noise::pixel;
use crate::scene::Image;

/// From black to white, a bump map rises by this share of its width.
const BUMP_HEIGHT: f32 = 0.01;

/// Exporters put normal maps in a bump map's place too, so only a grey image is taken for heights.
pub fn as_normal_map(given: Image) -> Image {
    let image = given.to_rgba8();
    if image.pixels().any(|texel| texel[0].abs_diff(texel[2]) > 8 || texel[1].abs_diff(texel[2]) > 8) {
        return given;
    }
    let (width, height) = image.dimensions();
    let level = |x: u32, y: u32| f32::from(image[(x % width, y % height)][0]) / 255.0;
    let normal = |x: u32, y: u32| {
        let slopes = vec3(level(x + width - 1, y) - level(x + 1, y), level(x, y + 1) - level(x, y + height - 1), 0.0);
        pixel(0.5 + 0.5 * (slopes * (0.5 * BUMP_HEIGHT * width as f32) + Vec3::Z).normalize(), 1.0)
    };
    RgbaImage::from_fn(width, height, normal).into()
}
