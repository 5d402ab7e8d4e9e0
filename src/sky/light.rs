//! The image-based light of a painted sky, for physically based surfaces.
//!
//! Its light map holds only the sky, and in alpha the share of ground. The program applies the light's values, so an edit
//! of those needs no new map.

use std::f32::consts::TAU;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use glam::{Vec3, Vec4};
use image::RgbaImage;

use crate::light::{Detail, Equirect, LightMap, luminance};
use crate::params::Values;
use crate::scene::{Environment, LazyImage};

/// The light map of the sky that `reflection` shows, and the uniforms that go with it.
pub fn image_based(reflection: &Arc<RgbaImage>) -> (LazyImage, Values) {
    static KNOWN: Mutex<Vec<(Weak<RgbaImage>, LazyImage, Values)>> = Mutex::new(Vec::new());
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    known.retain(|(image, ..)| image.strong_count() > 0);
    if let Some((_, map, values)) = known.iter().find(|(image, ..)| image.as_ptr() == Arc::as_ptr(reflection)) {
        return (map.clone(), values.clone());
    }
    // Its rows are of equal height, and so of equal solid angle.
    let (width, height) = reflection.dimensions();
    let levels: [f32; 256] = std::array::from_fn(|level| (level as f32 / 255.0).powf(2.2));
    let linear = |texel: &image::Rgba<u8>| Vec3::from([0, 1, 2].map(|channel| levels[usize::from(texel[channel])]));
    let sky: Vec<Vec3> = reflection.pixels().map(linear).collect();
    let mean = luminance(sky.iter().sum::<Vec3>() / sky.len() as f32);
    let map = LazyImage::new(move || {
        let texel = |direction: Vec3| {
            let x = ((direction.z.atan2(direction.x) / TAU).rem_euclid(1.0) * width as f32) as u32 % width;
            let y = (((1.0 - direction.y) * height as f32) as u32).min(height - 1);
            if direction.y > 0.0 { sky[(y * width + x) as usize].extend(0.0) } else { Vec4::W }
        };
        LightMap::new(&Equirect::from_fn(128, texel), Detail::Low).to_image()
    });
    let values =
        [(Environment::EXPOSURE, 1.0), ("surroundings.side", Detail::Low.side() as f32), ("surroundings.mean", mean)];
    let values: Values = values.map(|(name, value)| (name.to_owned(), value.into())).into();
    known.push((Arc::downgrade(reflection), map.clone(), values.clone()));
    (map, values)
}
