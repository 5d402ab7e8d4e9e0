//! A capture whose readback is in flight, and the computation of its alpha.
//!
//! A game's blend modes leave anything in the target's alpha. So coverage is measured instead: the scene is drawn
//! over black and over white, and the difference is what shows through.

use glam::Vec3;
use image::RgbaImage;

use super::Readback;
use crate::diag::Result;
use crate::render::Renderer;
use crate::scene::{Frame, Matte, Scene, Tile, View};

pub struct PendingCapture {
    matte: Matte,
    picture: Readback,
    /// The render over black, without post-processing. `None` if `picture` is already that.
    over_black: Option<Readback>,
    over_white: Option<Readback>,
}

impl PendingCapture {
    pub fn start(renderer: &mut Renderer, scene: &Scene, view: &View, tile: Option<Tile>) -> Result<Self> {
        let mut draw = |frame: &Frame| renderer.run(frame).map(|texture| Readback::start(renderer.gpu(), &texture));
        let mut frame = scene.frame(view, tile);
        let mut pending = Self { matte: scene.matte, picture: draw(&frame)?, over_black: None, over_white: None };
        if scene.matte != Matte::Opaque {
            if frame.after.drain(..).any(|step| !step.phases.is_empty()) {
                pending.over_black = Some(draw(&frame)?);
            }
            frame.clear_to(Vec3::ONE);
            pending.over_white = Some(draw(&frame)?);
        }
        Ok(pending)
    }

    /// Waits for the device. A failure shows in [`Self::finish`].
    pub fn wait(&self) {
        self.over_white.as_ref().unwrap_or(&self.picture).wait();
    }

    pub fn finish(self) -> Result<RgbaImage> {
        let Some(over_white) = self.over_white else { return self.picture.finish() };
        let (mut picture, over_white) = (self.picture.finish()?, over_white.finish_with_alpha()?);
        let over_black = self.over_black.map(Readback::finish).transpose()?;
        for (index, (pixel, white)) in picture.pixels_mut().zip(over_white.pixels()).enumerate() {
            let black = over_black.as_ref().map_or(pixel.0, |black| black.as_chunks().0[index]);
            // Additive light, such as bloom, needs an alpha at least as high as its brightness.
            let cover = (0..3).map(|i| pixel[i].max(255 - white[i].saturating_sub(black[i]))).fold(0, u8::max);
            let straight = |i: usize| (255 * u32::from(pixel[i]) + u32::from(cover / 2)) / u32::from(cover.max(1));
            let let_through = if self.matte == Matte::Written { 255 - white[3] } else { 0 };
            pixel.0 = [straight(0) as u8, straight(1) as u8, straight(2) as u8, cover.saturating_sub(let_through)];
        }
        Ok(picture)
    }
}
