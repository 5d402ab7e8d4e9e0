//! Ordinary image files. Pixels keep their stored values; no colour space is converted.

use std::io::{Cursor, Write};
use std::path::Path;

use image::{ImageFormat, ImageReader, RgbaImage};

use super::dds;
use super::texels::MAX_SIDE;
use super::wow::blp;
use crate::diag::{Diagnostic, Result};

/// Decodes PNG, JPEG, TGA, BLP or DDS.
pub fn decode(path: &Path, bytes: &[u8]) -> Result<RgbaImage> {
    if blp::is_blp(bytes) {
        return blp::Blp::read(path, bytes)?.decode();
    }
    if bytes.starts_with(dds::MAGIC) || crate::files::extension(path) == "dds" && image::guess_format(bytes).is_err() {
        return dds::decode(path, bytes);
    }
    // TGA has no signature, so only its name can tell.
    let format =
        image::guess_format(bytes).ok().filter(ImageFormat::reading_enabled).or(ImageFormat::from_path(path).ok());
    let format =
        format.ok_or_else(|| Diagnostic::error("this is not a PNG, JPEG, TGA, BLP or DDS image").in_file(path))?;
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut limits = image::Limits::no_limits();
    (limits.max_image_width, limits.max_image_height) = (Some(MAX_SIDE), Some(MAX_SIDE));
    reader.limits(limits);
    let image = reader
        .decode()
        .map_err(|error| Diagnostic::error(format!("cannot decode the image: {error}")).in_file(path))?;
    if image.width() == 0 || image.height() == 0 {
        return Err(Diagnostic::error("the image has no pixels").in_file(path));
    }
    Ok(image.into_rgba8())
}

pub fn png_encoder<W: Write>(to: W, width: u32, height: u32) -> png::Encoder<'static, W> {
    let mut encoder = png::Encoder::new(to, width, height);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    // Trying every filter on each row takes several times as long, for a file of the same size.
    encoder.set_filter(png::Filter::Paeth);
    encoder
}

pub fn write_png(encoder: png::Encoder<impl Write>, image: &RgbaImage) -> Result<()> {
    let written =
        encoder.write_header().and_then(|mut writer| writer.write_image_data(image).and_then(|()| writer.finish()));
    written.map_err(|error| Diagnostic::error(format!("cannot encode the PNG: {error}")))
}

pub fn encode_png(image: &RgbaImage) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(image.len() / 4);
    write_png(png_encoder(&mut bytes, image.width(), image.height()), image)?;
    Ok(bytes)
}
