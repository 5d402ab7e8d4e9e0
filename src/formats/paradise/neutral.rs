//! Neutral defaults for the values and textures that the game supplies at run time.

use std::sync::LazyLock;

use super::shading::{CRACKS, REFLECTION, SHADOW};
use crate::scene::Texture;
use crate::shader::Memo;

/// The game sets these for each car, so no file has a value for them.
pub const PAINT: [(&str, [f32; 4]); 2] =
    [("g_paintColour", [0.42, 0.02, 0.03, 1.0]), ("g_pearlescentColour", [0.75, 0.08, 0.04, 1.0])];

/// One texel, which all materials share, so that the device holds it once. The colours are a fixed few.
pub fn solid(rgba: [u8; 4]) -> Texture {
    static MADE: LazyLock<Memo<[u8; 4], Texture>> = LazyLock::new(Memo::default);
    MADE.get(rgba, || Texture::solid(rgba))
}

/// What a sampler holds when no material fills it.
pub fn neutral(name: &str, channel: i16) -> Texture {
    let has = |word| name.to_lowercase().contains(word);
    match channel {
        REFLECTION => Texture::reflection(),
        CRACKS => solid([0, 0, 0, 0]),
        SHADOW => solid([255; 4]),
        _ if has("normal") => solid([255, 128, 128, 128]),
        _ if has("emissive") || has("illum") => solid([0, 0, 0, 255]),
        _ => solid([255; 4]),
    }
}
