//! Text written into an image.

use ab_glyph::{Font, FontRef, PxScaleFont, ScaleFont};
use glam::Vec2;
use image::{Rgba, RgbaImage};

use crate::diag::{Diagnostic, Result};

pub struct Pen {
    font: PxScaleFont<FontRef<'static>>,
    /// Each pixel of a letter is stamped as a square of this side, which makes a light font bold.
    weight: u32,
}

impl Pen {
    pub fn new(font: &'static [u8], size: f32, weight: u32) -> Result<Self> {
        Ok(Self { font: FontRef::try_from_slice(font).map_err(Diagnostic::error)?.into_scaled(size), weight })
    }

    fn advance(&self, letter: char) -> f32 {
        self.font.h_advance(self.font.glyph_id(letter)) + self.weight as f32
    }

    pub fn width(&self, text: &str) -> f32 {
        text.chars().map(|letter| self.advance(letter)).sum()
    }

    /// Writes one line, the middle of whose baseline is `at`. The image's alpha stays.
    pub fn write(&self, image: &mut RgbaImage, text: &str, at: Vec2, ink: Rgba<u8>) {
        let mut left = at.x - self.width(text) / 2.0;
        for letter in text.chars() {
            let glyph = self.font.glyph_id(letter).with_scale_and_position(self.font.scale, (left, at.y));
            left += self.advance(letter);
            let Some(glyph) = self.font.outline_glyph(glyph) else { continue };
            let corner = glyph.px_bounds().min;
            glyph.draw(|x, y, coverage| {
                for stamp in 0..self.weight.pow(2) {
                    let (x, y) = (corner.x as u32 + x + stamp % self.weight, corner.y as u32 + y + stamp / self.weight);
                    let Some(paper) = image.get_pixel_mut_checked(x, y) else { continue };
                    for (paper, ink) in paper.0.iter_mut().zip(ink.0).take(3) {
                        *paper = (f32::from(*paper) + (f32::from(ink) - f32::from(*paper)) * coverage.min(1.0)) as u8;
                    }
                }
            });
        }
    }
}
