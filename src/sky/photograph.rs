//! Makes a sky's gradient, clouds and reflection from a panorama, or from a photograph of the sky.
//!
//! The gradient takes the clear sky of each height. The clouds hold all that differs from it, so that the dome shows the
//! picture again.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::Vec3;
use image::RgbaImage;
use image::imageops::thumbnail;

use super::paint::{gradient, reflected, sample};
use crate::noise::{pixel, smoothstep};
use crate::scene::srgb::luma;

/// The share of the clouds' width that fades into what lies before its start, so that it joins up.
const SEAM: f32 = 0.12;

/// A picture as it lies on the dome.
struct Wrapped {
    image: RgbaImage,
    /// Where the sun stands in a panorama, from 0 to 1. `None` for a photograph.
    sun: Option<f32>,
    /// The angle over the horizon that its top reaches.
    top: f32,
}

impl Wrapped {
    /// An image twice as wide as it is high is a panorama. Any other stands on the horizon, a quarter of a turn wide.
    fn new(image: &RgbaImage, cloud_width: u32) -> Self {
        let (width, height) = image.dimensions();
        let is_panorama = width / 2 == height;
        let most = if is_panorama { 2 * cloud_width } else { cloud_width / 2 };
        let image = thumbnail(image, width.min(most), height.min(512));
        let column = |x: &u32| {
            let sky = (0..32).map(|y| sample(&image, (*x as f32 + 0.5) / 128.0, y as f32 / 64.0).truncate());
            (1e4 * sky.map(|color| luma(color).powi(8)).sum::<f32>()) as u32
        };
        let sun = (0..128).max_by_key(column).filter(|_| is_panorama).map(|x| (x as f32 + 0.5) / 128.0);
        let top = if is_panorama { FRAC_PI_2 } else { FRAC_PI_2 * (height as f32 / width as f32).min(1.0) };
        Self { image, sun, top }
    }

    /// `along` runs from 0 to 1 over half a turn: of a panorama, the half that faces away from the sun.
    fn color(&self, along: f32, height: f32) -> Vec3 {
        let up = elevation(height) / self.top;
        let (u, v) = match self.sun {
            Some(sun) => ((sun + 0.25 + 0.5 * along).rem_euclid(1.0), 0.5 - 0.5 * up.max(0.01)),
            None => (1.0 - (1.0 - 2.0 * along.rem_euclid(1.0)).abs(), 1.0 - up),
        };
        sample(&self.image, u, v).truncate()
    }

    /// The mean of the bluest third of the sky at a height, between two values of `along`.
    fn clear_sky(&self, [from, to]: [f32; 2], height: f32) -> Vec3 {
        let mut colors: Vec<_> =
            (0..96).map(|step| self.color(from + (to - from) * step as f32 / 96.0, height)).collect();
        colors.sort_by(|a, b| (b.z - b.x).total_cmp(&(a.z - a.x)));
        colors[..32].iter().sum::<Vec3>() / 32.0
    }
}

/// The angle over the horizon of a height on the dome, whose shape is in `shaders/sky/dome.wgsl`.
fn elevation(height: f32) -> f32 {
    let e = 1.0 - (1.0 - height).max(0.0).sqrt();
    height.atan2(1.0 - e * e)
}

/// The first three of a sky's textures. `cloud_top` is the height on the dome that the clouds' top row reaches.
pub fn from_photograph(image: &RgbaImage, cloud_width: u32, cloud_top: f32) -> [RgbaImage; 3] {
    let picture = Wrapped::new(image, cloud_width);
    let around_sun = if picture.sun.is_some() { [1.4, 1.6] } else { [0.0, 1.0] };
    let rows: Vec<_> =
        (0..=24).map(|row| [[0.0, 1.0], around_sun].map(|part| picture.clear_sky(part, row as f32 / 24.0))).collect();
    let gradient = gradient(|height| rows[(24.0 * height).round() as usize]);
    let clouds = RgbaImage::from_fn(cloud_width, 128, |x, y| {
        let (along, height) = ((x as f32 + 0.5) / cloud_width as f32, cloud_top * (1.0 - (y as f32 + 0.5) / 128.0));
        let seam = if picture.sun.is_some() { smoothstep(1.0 - SEAM, 1.0, along) } else { 0.0 };
        let seen = picture.color(along, height).lerp(picture.color(along - 1.0, height), seam);
        let sky = sample(&gradient, 0.5 / 32.0, (24.5 - 24.0 * height) / 32.0).truncate();
        // No less opaque than keeps its own colour between black and white.
        let (change, room) = (seen - sky, Vec3::select(seen.cmpgt(sky), 1.0 - sky, sky));
        let alpha = (change.abs() / room.max(Vec3::splat(1e-3))).max_element().max(4.0 * change.abs().max_element());
        let alpha = alpha.clamp(1e-3, 1.0);
        let edge =
            smoothstep(1.0, 0.85, height / cloud_top) * smoothstep(0.0, PI / 18.0, picture.top - elevation(height));
        pixel(sky + change / alpha, alpha * edge)
    });
    let reflected = reflected(&clouds);
    [gradient, clouds, reflected]
}
