//! Puts new skies into an ENVIRO.DAT: painted from values, or made from a photograph.

use image::RgbaImage;
use image::imageops::{FilterType, resize};

use super::enviro::{Enviro, PANORAMA};
use super::lighting;
use crate::diag::{Report, Result};
use crate::options::Variant;
use crate::params::Values;
use crate::sky::{self, SkyPainter};

pub fn cloud_width(variant: Variant) -> u32 {
    if variant.is_psp() { 512 } else { 1024 }
}

/// Paints the sky, if the `paint.` values among `given` ask for that. The others are the file's own.
pub fn repaint(file: &mut Enviro, mut given: Values, report: &mut Report) -> Result<()> {
    given.extend(file.values());
    SkyPainter::asked_for(&given).map_or(Ok(()), |painter| paint(file, &painter, report))
}

pub fn paint(file: &mut Enviro, painter: &SkyPainter, report: &mut Report) -> Result<()> {
    fill_slots(file, &painter.textures(cloud_width(file.variant()))[..painter.replaces()], report)
}

/// The gradient, clouds and reflection for an image in the slot [`PANORAMA`].
pub fn from_photograph(variant: Variant, image: &RgbaImage) -> [RgbaImage; 3] {
    sky::from_photograph(image, cloud_width(variant), lighting::cloud_top(variant))
}

/// [`Enviro::set_texture`], for the slot [`PANORAMA`] too.
pub fn set_texture(file: &mut Enviro, slot: usize, image: &RgbaImage, report: &mut Report) -> Result<()> {
    match slot {
        PANORAMA => fill_slots(file, &from_photograph(file.variant(), image), report),
        _ => file.set_texture(slot, image, report),
    }
}

/// Puts `images` in those of the first slots that the file has, each at its slot's size.
fn fill_slots(file: &mut Enviro, images: &[RgbaImage], report: &mut Report) -> Result<()> {
    for (slot, image) in images.iter().enumerate() {
        if let Some((width, height)) = file.texture(slot).map(|texture| texture.image.dimensions()) {
            file.set_texture(slot, &resize(image, width, height, FilterType::Triangle), report)?;
        }
    }
    Ok(())
}
