//! Headless capture: reads the render target back and writes stills, contact sheets and films.

mod film;
mod gif;
mod numbered;
mod output;
pub mod pending;
mod pipeline;
mod places;
mod readback;
mod record;
mod sheet;
mod user_name;
mod video;

use glam::{UVec2, uvec2};
use image::{GenericImage, RgbaImage};

pub use self::film::Film;
pub use self::numbered::{FRAME, frame_path};
pub use self::output::{Form, Output, SHEET_FRAMES};
use self::pending::PendingCapture;
pub use self::pipeline::{Progress, render_pipelined};
pub use self::readback::Readback;
pub use self::record::{Origin, Record};
pub use self::sheet::{check_sheet, contact_sheet};
pub use self::video::has_ffmpeg;
use crate::diag::{Diagnostic, Result};
use crate::render::Renderer;
use crate::scene::{Scene, Tile, View};

/// The longest side and the most pixels that are rendered without tiling, on any device.
const WHOLE_SIDE: u32 = 8192;
const WHOLE_PIXELS: u32 = 36 << 20;
/// A picture of more samples than this is tiled to save memory, unless that would change it.
const WHOLE_SAMPLES: u32 = 64 << 20;
const TILE_SIDE: u32 = 2048;

/// Draws one picture, with the alpha that the scene's matte asks for.
pub fn still(renderer: &mut Renderer, scene: &Scene, view: &View) -> Result<RgbaImage> {
    if is_drawn_whole(scene, view) {
        return PendingCapture::start(renderer, scene, view, None)?.finish();
    }
    tiled(renderer, scene, view, TILE_SIDE, &())
}

/// Whether a picture of `size` can be rendered without tiling.
pub fn fits_device(size: UVec2) -> bool {
    size.max_element() <= WHOLE_SIDE && size.element_product() <= WHOLE_PIXELS
}

fn is_drawn_whole(scene: &Scene, view: &View) -> bool {
    let is_small = || view.size.element_product() * view.samples <= WHOLE_SAMPLES;
    fits_device(view.size) && (is_small() || scene.frame(view, None).reads_whole_picture())
}

/// Draws one picture in square tiles of at most `side` pixels.
pub fn tiled(
    renderer: &mut Renderer,
    scene: &Scene,
    view: &View,
    side: u32,
    progress: &dyn Progress,
) -> Result<RgbaImage> {
    // Bloom spreads across tiles, so it comes from a small copy of the whole picture.
    let shrink = (view.size.max_element() as f32 / 2048.0).max(1.0);
    renderer.draw(scene, &View { size: (view.size.as_vec2() / shrink).round().as_uvec2().max(UVec2::ONE), ..*view })?;
    let mut picture = RgbaImage::new(view.size.x, view.size.y);
    for y in (0..view.size.y).step_by(side as usize) {
        for x in (0..view.size.x).step_by(side as usize) {
            progress.go_on()?;
            let origin = uvec2(x, y);
            let tile = Tile { origin, size: (view.size - origin).min(UVec2::splat(side)) };
            let part = PendingCapture::start(renderer, scene, view, Some(tile))?.finish()?;
            picture.copy_from(&part, x, y).map_err(Diagnostic::error)?;
            progress.advance(f64::from(tile.size.element_product()) / f64::from(view.size.element_product()));
        }
    }
    Ok(picture)
}
