//! Ordinary image files. Pixels keep their stored values; no colour space is converted.

use std::io::{Cursor, Write};
use std::path::Path;

use image::metadata::Orientation;
use image::{ColorType, DynamicImage, ImageDecoder, ImageFormat, ImageReader, ImageResult, RgbaImage};

use super::texels::MAX_SIDE;
use super::{blp, dds, ktx};
use crate::diag::{Diagnostic, Result};

/// Names the text chunk in which a capture records how it was made.
pub const RECORD_KEYWORD: &str = "slicelight";

/// Decodes an image in 8 bits, as a viewer shows it: turned as its EXIF orientation says.
pub fn decode(path: &Path, bytes: &[u8]) -> Result<RgbaImage> {
    in_8_bits(path, decode_any(path, bytes, true)?)
}

/// Decodes an image as an engine loads a texture. Texture coordinates count in the stored rows, whatever EXIF says.
pub fn decode_as_stored(path: &Path, bytes: &[u8]) -> Result<RgbaImage> {
    in_8_bits(path, decode_any(path, bytes, false)?)
}

/// Decodes like the two functions above, but keeps 16 bits and floats.
pub fn decode_any(path: &Path, bytes: &[u8], is_oriented: bool) -> Result<DynamicImage> {
    let (mut image, orientation) = read(path, bytes)?;
    if is_oriented {
        image.apply_orientation(orientation);
    }
    Ok(image)
}

fn in_8_bits(path: &Path, image: DynamicImage) -> Result<RgbaImage> {
    if let DynamicImage::ImageRgb32F(_) | DynamicImage::ImageRgba32F(_) = image {
        let error = Diagnostic::error("the image holds floats, and only 8 bits a channel serve here");
        return Err(error.in_file(path).help("give it on its own, or with --texture"));
    }
    Ok(image.into_rgba8())
}

fn read(path: &Path, bytes: &[u8]) -> Result<(DynamicImage, Orientation)> {
    if blp::is_blp(bytes) {
        return Ok((blp::Blp::read(path, bytes)?.decode()?.into(), Orientation::NoTransforms));
    }
    if bytes.starts_with(dds::MAGIC) || crate::files::extension(path) == "dds" && image::guess_format(bytes).is_err() {
        return Ok((dds::decode(path, bytes)?, Orientation::NoTransforms));
    }
    if bytes.starts_with(ktx::MAGIC) {
        return ktx::decode(path, bytes);
    }
    // TGA has no signature, so only its name can tell.
    let format =
        image::guess_format(bytes).ok().filter(ImageFormat::reading_enabled).or(ImageFormat::from_path(path).ok());
    let format = format.filter(ImageFormat::reading_enabled).ok_or_else(|| {
        let kinds = "PNG, JPEG, TGA, BMP, TIFF, WebP, OpenEXR, Radiance, BLP, DDS or KTX 2";
        Diagnostic::error(format!("this is not a {kinds} image")).in_file(path)
    })?;
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut limits = image::Limits::no_limits();
    (limits.max_image_width, limits.max_image_height) = (Some(MAX_SIDE), Some(MAX_SIDE));
    reader.limits(limits);
    let failed = |error| Diagnostic::error(format!("cannot decode the image: {error}")).in_file(path);
    let mut decoder = reader.into_decoder().map_err(failed)?;
    let orientation = decoder.orientation().map_err(failed)?;
    let image = match decoder.color_type() {
        ColorType::L8 => as_rgba(decoder, |[grey]| [grey, grey, grey, 255]),
        ColorType::Rgb8 => as_rgba(decoder, |[red, green, blue]| [red, green, blue, 255]),
        _ => DynamicImage::from_decoder(decoder),
    };
    let image = image.map_err(failed)?;
    if image.width() == 0 || image.height() == 0 {
        return Err(Diagnostic::error("the image has no pixels").in_file(path));
    }
    Ok((image, orientation))
}

/// Decodes pixels of `N` bytes and widens them where they lie. A second buffer would cost as much as the decoding.
fn as_rgba<const N: usize>(
    decoder: impl ImageDecoder,
    widen: impl Fn([u8; N]) -> [u8; 4],
) -> ImageResult<DynamicImage> {
    let (width, height) = decoder.dimensions();
    let (mut image, columns) = (RgbaImage::new(width, height), width as usize);
    let (bytes, mut row): (&mut [u8], _) = (&mut image, vec![[0; N]; columns]);
    decoder.read_image(&mut bytes[..N * columns * height as usize])?;
    for start in (0..height as usize).rev().map(|y| y * columns) {
        row.copy_from_slice(&bytes.as_chunks().0[start..start + columns]);
        bytes.as_chunks_mut().0[start..].iter_mut().zip(&row).for_each(|(wide, &narrow)| *wide = widen(narrow));
    }
    Ok(image.into())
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
