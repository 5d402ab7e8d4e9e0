//! Radiance and OpenEXR panoramas as environments. One is the only light, besides a model's own.

mod cache;
mod environment;

use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;

use image::{DynamicImage, ImageFormat, ImageReader};

use self::environment::Panorama;
use crate::asset::{EnvironmentSource, Format, InputFile, Reader};
use crate::codecs::picture;
use crate::diag::{Diagnostic, Result};
use crate::light::{Detail, Equirect, LightMap};
use crate::scene::LazyImage;

/// A wider panorama is drawn at this width.
const MAX_WIDTH: usize = 8192;

pub static FORMATS: &[&Format] = &[&RADIANCE, &OPEN_EXR];

static RADIANCE: Format = Format {
    has_signature: |bytes| bytes.starts_with(b"#?RADIANCE") || bytes.starts_with(b"#?RGBE"),
    ..Format::new("a Radiance panorama", &["hdr"], Reader::Environment(|input, _, _| open(input, "hdr")))
};
/// One of another shape is a texture.
static OPEN_EXR: Format = Format {
    has_signature: |bytes| {
        let size = || ImageReader::with_format(Cursor::new(bytes), ImageFormat::OpenExr).into_dimensions();
        bytes.starts_with(b"\x76\x2F\x31\x01")
            && size().is_ok_and(|(width, height)| (width / 2).abs_diff(height) <= height / 50 && height > 1)
    },
    fits: |_, _| false,
    ..Format::new("an OpenEXR panorama", &["exr"], Reader::Environment(|input, _, _| open(input, "exr")))
};

fn decode(path: &Path, bytes: &[u8]) -> Result<Equirect> {
    if bytes.starts_with(b"\xEF\xBB\xBF#?") || bytes.starts_with(b"#?RADIANCE\r") {
        let error = Diagnostic::error("it was saved or sent as text, with a BOM or CRLF, which spoils its pixels");
        return Err(error.in_file(path).help("take the original again; in Git, mark *.hdr as binary"));
    }
    // Old programs name the format in the first line, where the decoder wants their own name.
    let renamed = bytes.strip_prefix(b"#?RGBE").map(|rest| [b"#?RADIANCE", rest].concat());
    let image = picture::decode_any(path, renamed.as_deref().unwrap_or(bytes), false)?;
    if !matches!(image, DynamicImage::ImageRgb32F(_) | DynamicImage::ImageRgba32F(_)) {
        return Err(Diagnostic::error("this image has no floats, so it cannot light a scene").in_file(path));
    }
    let panorama = Equirect::from_rgb(image.width() as usize, image.into_rgb32f().into_raw());
    Ok(if panorama.width() > MAX_WIDTH { panorama.resized(MAX_WIDTH) } else { panorama })
}

fn open(input: &InputFile, format: &'static str) -> Result<Arc<dyn EnvironmentSource>> {
    let entry = cache::Entry::of(&input.bytes);
    let as_image = |panorama: Equirect| DynamicImage::from(panorama.into_image()).into();
    let (map, image) = match entry.as_ref().and_then(cache::Entry::read) {
        // It was decoded before, and need not be again unless it is drawn.
        Some(map) => {
            let InputFile { path, bytes, .. } = input.clone();
            let black = |_| Equirect::from_rgb(1, vec![0.0; 3]);
            (map, LazyImage::new(move || as_image(decode(&path, &bytes).unwrap_or_else(black))))
        }
        None => {
            let panorama = decode(&input.path, &input.bytes)?;
            let map = LightMap::new(&panorama, Detail::High);
            _ = entry.map(|entry| entry.write(&map));
            (map, LazyImage::new(move || as_image(panorama)))
        }
    };
    Ok(Arc::new(Panorama::new(format, map, image)))
}
