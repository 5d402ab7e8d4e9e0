//! What stands for the values and textures that the game supplies as it runs.

use super::shading::{CRACKS, REFLECTION, SHADOW};
use crate::model::{Sampler, SkyTexture, Texture, TextureSource};

/// The game sets these for each car, so no file has a value for them.
pub const PAINT: [(&str, [f32; 4]); 2] =
    [("g_paintColour", [0.42, 0.02, 0.03, 1.0]), ("g_pearlescentColour", [0.75, 0.08, 0.04, 1.0])];

/// What a sampler holds when no material fills it.
pub fn neutral(name: &str, channel: i16) -> Texture {
    let has = |word| name.to_lowercase().contains(word);
    match channel {
        REFLECTION => Texture { source: TextureSource::Sky(SkyTexture::Reflection), sampler: Sampler::PANORAMA },
        CRACKS => Texture::solid([0, 0, 0, 0]),
        SHADOW => Texture::solid([255; 4]),
        _ if has("normal") => Texture::solid([255, 128, 128, 128]),
        _ if has("emissive") || has("illum") => Texture::solid([0, 0, 0, 255]),
        _ => Texture::solid([255; 4]),
    }
}
