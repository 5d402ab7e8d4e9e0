//! Pictures with no display: the renderer's texture, read back.

mod readback;
mod sequence;

use glam::{UVec2, uvec2};
use image::{GenericImage, RgbaImage};

pub use self::readback::Readback;
pub use self::sequence::write_pngs;
use crate::diag::{Diagnostic, Result};
use crate::model::{Scene, View};
use crate::render::{Renderer, Tile};

/// The longest side of a picture.
pub const MAX_SIDE: u32 = 32768;

/// The longest side that every device can draw at once, and the most pixels that are.
const WHOLE_SIDE: u32 = 8192;
const WHOLE_PIXELS: u32 = 36 << 20;
const TILE_SIDE: u32 = 4096;

/// Draws one picture. Alpha is 255 whatever the shaders wrote.
pub fn still(renderer: &mut Renderer, scene: &Scene, view: &View) -> Result<RgbaImage> {
    if fits_device(view.size) {
        let texture = renderer.draw(scene, view)?;
        return Readback::start(renderer.gpu(), &texture).finish();
    }
    tiled(renderer, scene, view, TILE_SIDE)
}

/// Whether a picture of `size` is drawn at once.
pub fn fits_device(size: UVec2) -> bool {
    size.max_element() <= WHOLE_SIDE && size.element_product() <= WHOLE_PIXELS
}

/// Draws one picture in square tiles of at most `side` pixels.
pub fn tiled(renderer: &mut Renderer, scene: &Scene, view: &View, side: u32) -> Result<RgbaImage> {
    // Bloom spreads across tiles, so it comes from a small copy of the whole picture.
    let shrink = (view.size.max_element() as f32 / 2048.0).max(1.0);
    renderer.draw(scene, &View { size: (view.size.as_vec2() / shrink).round().as_uvec2().max(UVec2::ONE), ..*view })?;
    let mut picture = RgbaImage::new(view.size.x, view.size.y);
    for y in (0..view.size.y).step_by(side as usize) {
        for x in (0..view.size.x).step_by(side as usize) {
            let origin = uvec2(x, y);
            let texture =
                renderer.draw_tile(scene, view, Tile { origin, size: (view.size - origin).min(UVec2::splat(side)) })?;
            picture.copy_from(&Readback::start(renderer.gpu(), &texture).finish()?, x, y).map_err(Diagnostic::error)?;
        }
    }
    Ok(picture)
}
