//! KTX 2 textures: Basis Universal's codecs, and those of Vulkan's formats that Direct3D also has.

use std::borrow::Cow;
use std::io::Read;
use std::path::Path;

use basisu::{DecodeFlags, SourceFormat, TargetFormat, Transcoder};
use image::DynamicImage;
use image::metadata::Orientation;
use ktx2::{ColorModel, Format, SupercompressionScheme};

use super::bytes::Bytes;
use super::pixels::{Layout, Pixels, strip, swizzle};
use super::texels::{Channels, Encoding, Level, MAX_SIDE};
use crate::diag::{Diagnostic, Result};

pub const MAGIC: &[u8] = b"\xABKTX 20\xBB\r\n\x1A\n";

/// The most bytes that one level may inflate to.
const MAX_LEVEL_BYTES: u64 = 2 << 30;

/// Decodes the top mip level of the first layer. A cube map's six faces are laid side by side.
pub fn decode(path: &Path, data: &[u8]) -> Result<(DynamicImage, Orientation)> {
    let file = Bytes::little(path, data);
    let reader =
        ktx2::Reader::new(data).map_err(|error| file.error(0, format!("this is no whole KTX 2 file: {error}")))?;
    let mut image = as_stored(file, &reader)?;
    let value = |name: &str| reader.key_value_data().find(|(key, _)| *key == name).map_or(&[][..], |(_, value)| value);
    swizzle(&mut image, channels_of(&reader));
    swizzle(&mut image, *value("KTXswizzle").first_chunk().unwrap_or(b"rgba"));
    let orientation = match value("KTXorientation") {
        [b'r', b'u', ..] => Orientation::FlipVertical,
        [b'l', b'd', ..] => Orientation::FlipHorizontal,
        [b'l', b'u', ..] => Orientation::Rotate180,
        _ => Orientation::NoTransforms,
    };
    Ok((image, orientation))
}

/// Where the decoded pixels hold the format's channels. Basis Universal keeps a second channel in alpha.
fn channels_of(reader: &ktx2::Reader<&[u8]>) -> [u8; 4] {
    const ETC1S_RRR_GGG: [u8; 2] = [3, 4];
    let samples = reader.basic_dfd().into_iter().flat_map(|basic| &basic.sample_information);
    match reader.header().format {
        Some(Format::BC1_RGB_UNORM_BLOCK | Format::BC1_RGB_SRGB_BLOCK) => *b"rgb1",
        None if reader.color_model() == Some(ColorModel::ETC1S)
            && samples.map(|it| it.channel_type).eq(ETC1S_RRR_GGG) =>
        {
            *b"ra01"
        }
        _ => *b"rgba",
    }
}

fn as_stored(file: Bytes, reader: &ktx2::Reader<&[u8]>) -> Result<DynamicImage> {
    let Bytes { path, data, .. } = file;
    let header = reader.header();
    let (width, height) = (header.pixel_width, header.pixel_height.max(1));
    let is_cube = header.face_count == 6 && width == height;
    if width.max(height) > if is_cube { MAX_SIDE / 6 } else { MAX_SIDE } {
        let faces = if is_cube { ", with a cube's faces side by side" } else { "" };
        return Err(
            file.error(20, format!("the size is {width}x{height}, but a side must be at most {MAX_SIDE}{faces}"))
        );
    }
    if header.pixel_depth > 1 {
        return Err(file.error(28, "a volume is not read").help("save its slices side by side"));
    }
    let too_large =
        || file.error(96, format!("the top level is larger than the limit of {} MiB", MAX_LEVEL_BYTES >> 20));
    let top =
        reader.levels().next().filter(|top| top.uncompressed_byte_length <= MAX_LEVEL_BYTES).ok_or_else(too_large)?;
    let faces = |face: &dyn Fn(usize) -> Result<DynamicImage>| if is_cube { strip(6, face) } else { face(0) };
    let level = |offset| Level { offset, width, height };
    if let Some(pixels) = header.format.and_then(pixels_of) {
        let size = pixels.size(width, height);
        let length = if is_cube { 6 * size } else { size };
        if length as u64 > MAX_LEVEL_BYTES {
            return Err(too_large());
        }
        let data = inflate(file, header.supercompression_scheme, top.data, length)?;
        return faces(&|index| pixels.decode(Bytes::little(path, &data), level(index * size)));
    }
    // No codec takes more than 16 bytes for 4x4 texels.
    let images = u64::from(header.layer_count.max(1)) * u64::from(header.face_count);
    if top.uncompressed_byte_length > images.saturating_mul(16 * u64::from(width.div_ceil(4) * height.div_ceil(4)))
        && header.supercompression_scheme.is_some()
    {
        return Err(file.error(96, format!("the top level is too long for {width}x{height} texels")));
    }
    let damaged = |error| Diagnostic::error(format!("cannot decode its Basis Universal data: {error:?}")).in_file(path);
    let transcoder = Transcoder::new(data).map_err(|error| match header.format {
        _ if header.supercompression_scheme == Some(SupercompressionScheme::ZLIB) => {
            file.error(44, "zlib is not read with ASTC or UASTC").help("save it with Zstandard")
        }
        Some(format) => file
            .error(12, format!("the pixel format {format:?} is not read"))
            .help("save it as ETC1S, UASTC, BC1 to BC7, or uncompressed RGBA"),
        None => damaged(error),
    })?;
    let (target, layout) = match transcoder.supports(TargetFormat::Rgba32) {
        true => (TargetFormat::Rgba32, Layout::Encoded(Encoding::Direct(Channels::Rgba))),
        false => (TargetFormat::RgbaHalf, Layout::Float(4, 2)),
    };
    // A GPU does not smooth the edges of ASTC's blocks.
    let is_astc = matches!(transcoder.source_format(), SourceFormat::AstcLdr(_));
    let flags = if is_astc { DecodeFlags::NO_DEBLOCK_FILTERING } else { DecodeFlags::NONE };
    faces(&|index| {
        let data = transcoder.transcode_image(0, 0, index as u32, target, flags).map_err(damaged)?;
        Pixels { layout, fills_with_one: false }.decode(Bytes::little(path, &data), level(0))
    })
}

/// The first `length` bytes of a level.
fn inflate<'a>(
    file: Bytes,
    scheme: Option<SupercompressionScheme>,
    stored: &'a [u8],
    length: usize,
) -> Result<Cow<'a, [u8]>> {
    let damaged = |error: &dyn std::fmt::Display| file.error(80, format!("cannot inflate the top level: {error}"));
    let decoder: Box<dyn Read> = match scheme {
        None => return Ok(stored.into()),
        Some(SupercompressionScheme::Zstandard) => {
            Box::new(ruzstd::StreamingDecoder::new(stored).map_err(|error| damaged(&error))?)
        }
        Some(SupercompressionScheme::ZLIB) => Box::new(flate2::read::ZlibDecoder::new(stored)),
        Some(other) => return Err(file.error(44, format!("the supercompression {other:?} is not read"))),
    };
    let mut data = Vec::new();
    decoder.take(length as u64).read_to_end(&mut data).map_err(|error| damaged(&error))?;
    Ok(data.into())
}

/// Each format as the `DXGI_FORMAT` of the same bytes.
fn pixels_of(format: Format) -> Option<Pixels> {
    let own = |layout| Some(Pixels { layout, fills_with_one: false });
    Pixels::dxgi(match format {
        Format::R8G8B8_UNORM | Format::R8G8B8_SRGB => return own(Layout::Masked((3, [0xFF, 0xFF00, 0xFF_0000, 0]))),
        Format::R16G16B16_UNORM => return own(Layout::Masked((6, [0xFFFF, 0xFFFF << 16, 0xFFFF << 32, 0]))),
        Format::R16G16B16_SFLOAT => return own(Layout::Float(3, 2)),
        Format::R32G32B32A32_SFLOAT => 2,
        Format::R32G32B32_SFLOAT => 6,
        Format::R16G16B16A16_SFLOAT => 10,
        Format::R16G16B16A16_UNORM => 11,
        Format::R32G32_SFLOAT => 16,
        Format::A2B10G10R10_UNORM_PACK32 => 24,
        Format::B10G11R11_UFLOAT_PACK32 => 26,
        Format::R8G8B8A8_UNORM | Format::R8G8B8A8_SRGB => 28,
        Format::R16G16_SFLOAT => 34,
        Format::R16G16_UNORM => 35,
        Format::R32_SFLOAT => 41,
        Format::R8G8_UNORM | Format::R8G8_SRGB => 49,
        Format::R16_SFLOAT => 54,
        Format::R16_UNORM => 56,
        Format::R8_UNORM | Format::R8_SRGB => 61,
        Format::E5B9G9R9_UFLOAT_PACK32 => 67,
        Format::BC1_RGB_UNORM_BLOCK | Format::BC1_RGB_SRGB_BLOCK => 71,
        Format::BC1_RGBA_UNORM_BLOCK | Format::BC1_RGBA_SRGB_BLOCK => 71,
        Format::BC2_UNORM_BLOCK | Format::BC2_SRGB_BLOCK => 74,
        Format::BC3_UNORM_BLOCK | Format::BC3_SRGB_BLOCK => 77,
        Format::BC4_UNORM_BLOCK => 80,
        Format::BC5_UNORM_BLOCK => 83,
        Format::B8G8R8A8_UNORM | Format::B8G8R8A8_SRGB => 87,
        Format::BC6H_UFLOAT_BLOCK => 95,
        Format::BC6H_SFLOAT_BLOCK => 96,
        Format::BC7_UNORM_BLOCK | Format::BC7_SRGB_BLOCK => 98,
        _ => return None,
    })
}
