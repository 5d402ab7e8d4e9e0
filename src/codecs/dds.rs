//! DirectDraw Surface files, and Direct3D's numbers for pixel formats.

use std::path::Path;

use image::{DynamicImage, Rgba32FImage, RgbaImage, imageops};
use texpresso::Format;

use super::bytes::{Bytes, Endian};
use super::texels::{self, Channels, Encoding, Level, MAX_SIDE, Order};
use crate::diag::Result;

pub const MAGIC: &[u8] = b"DDS ";

const fn blocks(format: Format) -> Encoding {
    Encoding::Dxt { format, swapped: false }
}

/// For a `DXGI_FORMAT`. Typeless and sRGB formats hold the same stored values.
pub fn dxgi_encoding(format: u32) -> Option<Encoding> {
    Some(match format {
        27..=29 => Encoding::Direct(Channels::Rgba),
        65 => Encoding::Direct(Channels::A8),
        70..=72 => blocks(Format::Bc1),
        73..=75 => blocks(Format::Bc2),
        76..=78 => blocks(Format::Bc3),
        79 | 80 => blocks(Format::Bc4),
        82 | 83 => blocks(Format::Bc5),
        87 | 90 | 91 => Encoding::Direct(Channels::Bgra),
        _ => return None,
    })
}

/// For a `D3DFORMAT`, which is a small number or four letters.
pub fn direct3d_encoding(format: u32) -> Option<Encoding> {
    Some(match &format.to_le_bytes() {
        [21, 0, 0, 0] => Encoding::Direct(Channels::Bgra),
        [28, 0, 0, 0] => Encoding::Direct(Channels::A8),
        [32, 0, 0, 0] => Encoding::Direct(Channels::Rgba),
        b"DXT1" => blocks(Format::Bc1),
        b"DXT2" | b"DXT3" => blocks(Format::Bc2),
        b"DXT4" | b"DXT5" => blocks(Format::Bc3),
        b"ATI1" | b"BC4U" => blocks(Format::Bc4),
        b"ATI2" | b"BC5U" => blocks(Format::Bc5),
        _ => return None,
    })
}

/// The bytes in a pixel, and the masks of red, green, blue and alpha.
type Masks = (usize, [u64; 4]);

const RGBA16: Masks = (8, [0xFFFF, 0xFFFF << 16, 0xFFFF << 32, 0xFFFF << 48]);

/// For the uncompressed formats that [`dxgi_encoding`] lacks. One channel alone is grey.
fn dxgi_masks(format: u32) -> Option<Masks> {
    Some(match format {
        11 => RGBA16,
        23 | 24 => (4, [0x3FF, 0x3FF << 10, 0x3FF << 20, 3 << 30]),
        35 => (4, [0xFFFF, 0xFFFF << 16, 0, 0]),
        48 | 49 => (2, [0xFF, 0xFF00, 0, 0]),
        56 => (2, [0xFFFF, 0xFFFF, 0xFFFF, 0]),
        60 | 61 => (1, [0xFF, 0xFF, 0xFF, 0]),
        85 => (2, [0xF800, 0x7E0, 0x1F, 0]),
        86 => (2, [0x7C00, 0x3E0, 0x1F, 0x8000]),
        88 | 92 | 93 => (4, [0xFF_0000, 0xFF00, 0xFF, 0]),
        115 => (2, [0xF00, 0xF0, 0xF, 0xF000]),
        _ => return None,
    })
}

/// Flags of the pixel format.
const HAS_ALPHA: u32 = 0x1;
const ONLY_ALPHA: u32 = 0x2;
const FOUR_CC: u32 = 0x4;
const RGB: u32 = 0x40;
const LUMINANCE: u32 = 0x2_0000;
const UNREAD_KINDS: [(u32, &str); 3] = [(0x28, "with a palette"), (0x200, "YUV"), (0xC_0000, "with signed channels")];

/// The masks of a pixel of `bits`. Some writers give a mask that lies outside the pixel; then the flags decide.
fn header_masks(flags: u32, bits: u32, stored: [u32; 4]) -> [u64; 4] {
    let pixel = (1_u64 << bits) - 1;
    let [red, green, blue, alpha] = stored.map(|mask| u64::from(mask) & pixel);
    let or = |mask, default| if mask == 0 { default } else { mask };
    let alpha = if flags & (HAS_ALPHA | ONLY_ALPHA) == 0 { 0 } else { alpha };
    if flags & (ONLY_ALPHA | RGB | LUMINANCE) == ONLY_ALPHA {
        return [0, 0, 0, or(alpha, pixel)];
    }
    // Direct3D 9 has no such format with only red, and some writers flag luminance as RGB.
    if flags & LUMINANCE != 0 || red != 0 && green | blue == 0 {
        let has_upper_alpha = flags & HAS_ALPHA != 0 && bits == 16 && red <= 0xFF;
        let alpha = or(alpha, if has_upper_alpha { 0xFF00 } else { 0 });
        let luminance = or(red, pixel & !alpha);
        return [luminance, luminance, luminance, alpha];
    }
    [red, green, blue, alpha]
}

enum Layout {
    Encoded(Encoding),
    Masked(Masks),
    /// The number of channels, and the bytes in each.
    Float(usize, usize),
}

struct Pixels {
    layout: Layout,
    /// The value of a colour channel that the format lacks: 255 in Direct3D 9, and 0 from Direct3D 10 on.
    missing: u8,
}

impl Pixels {
    /// Also returns the offset of the pixel data.
    fn read(file: Bytes) -> Result<(Self, usize)> {
        let word = |at| file.u32(at, "the pixel format");
        let refuse = |at, name: String| {
            file.error(at, format!("the pixel format {name} is not read"))
                .help("save it as BC1 to BC5, or as uncompressed RGBA")
        };
        let (flags, code, bits) = (word(80)?, word(84)?, word(88)?);
        if flags & FOUR_CC == 0 {
            if let Some((_, kind)) = UNREAD_KINDS.into_iter().find(|(flag, _)| flags & flag != 0) {
                return Err(refuse(80, kind.into()));
            }
            let stored = [word(92)?, word(96)?, word(100)?, word(104)?];
            let masks = matches!(bits, 8 | 16 | 24 | 32).then(|| header_masks(flags, bits, stored));
            let masks = masks.filter(|masks| *masks != [0; 4]).ok_or_else(|| refuse(88, format!("of {bits} bits")))?;
            // A8 is the exception: its colour is black.
            let missing = if masks[..3] == [0; 3] { 0 } else { 255 };
            return Ok((Self { layout: Layout::Masked((bits as usize / 8, masks)), missing }, 128));
        }
        if code.to_le_bytes() != *b"DX10" {
            let name = if code < 256 { format!("D3DFORMAT {code}") } else { file.text(84, 4, "the pixel format")? };
            // Direct3D 10 brought this name for the blocks that Direct3D 9 calls ATI2.
            let missing = if name == "BC5U" { 0 } else { 255 };
            let layout = match code {
                36 => Layout::Masked(RGBA16),
                111..=116 => Layout::Float(1 << ((code - 111) % 3), if code < 114 { 2 } else { 4 }),
                _ => Layout::Encoded(direct3d_encoding(code).ok_or_else(|| refuse(84, name))?),
            };
            return Ok((Self { layout, missing }, 128));
        }
        let layout = match word(128)? {
            2 => Layout::Float(4, 4),
            6 => Layout::Float(3, 4),
            10 => Layout::Float(4, 2),
            16 => Layout::Float(2, 4),
            34 => Layout::Float(2, 2),
            41 => Layout::Float(1, 4),
            54 => Layout::Float(1, 2),
            94..=96 => return Err(refuse(128, "BC6H".into())),
            97..=99 => return Err(refuse(128, "BC7".into())),
            format => (dxgi_encoding(format).map(Layout::Encoded).or(dxgi_masks(format).map(Layout::Masked)))
                .ok_or_else(|| refuse(128, format!("DXGI {format}")))?,
        };
        Ok((Self { layout, missing: 0 }, 148))
    }

    /// The size of a mip level in bytes.
    fn size(&self, width: u32, height: u32) -> usize {
        let (width, height) = (width as usize, height as usize);
        match self.layout {
            Layout::Encoded(Encoding::Dxt { format, .. }) => format.compressed_size(width, height),
            Layout::Encoded(Encoding::Direct(Channels::A8)) => width * height,
            Layout::Encoded(_) => 4 * width * height,
            Layout::Masked((bytes, _)) => bytes * width * height,
            Layout::Float(channels, bytes) => channels * bytes * width * height,
        }
    }

    fn decode(&self, file: Bytes, level: Level) -> Result<DynamicImage> {
        let (bytes, masks) = match self.layout {
            Layout::Masked(masks) => masks,
            Layout::Float(channels, bytes) => return self.decode_floats(file, level, channels, bytes).map(Into::into),
            Layout::Encoded(encoding) => {
                let mut image = texels::decode(file, encoding, Order::Linear { align: 1 }, level)?;
                if encoding == blocks(Format::Bc5) {
                    for pixel in image.pixels_mut() {
                        pixel[2] = self.missing;
                    }
                }
                return Ok(image.into());
            }
        };
        let data = file.slice(level.offset, self.size(level.width, level.height), "the pixel data")?;
        let mut image = RgbaImage::new(level.width, level.height);
        let shifts = masks.map(|mask| mask.trailing_zeros() % 64);
        for (pixel, stored) in image.pixels_mut().zip(data.chunks(bytes)) {
            let word = stored.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
            pixel.0 = std::array::from_fn(|index| {
                let (value, full) = ((word & masks[index]) >> shifts[index], masks[index] >> shifts[index]);
                let missing = if index == 3 { 255 } else { self.missing };
                (value * 255 + full / 2).checked_div(full).map_or(missing, |level| level as u8)
            });
        }
        Ok(image.into())
    }

    fn decode_floats(&self, file: Bytes, level: Level, channels: usize, bytes: usize) -> Result<Rgba32FImage> {
        let data = file.slice(level.offset, self.size(level.width, level.height), "the pixel data")?;
        let missing = f32::from(self.missing) / 255.0;
        let mut image = Rgba32FImage::from_pixel(level.width, level.height, [missing, missing, missing, 1.0].into());
        for (pixel, stored) in image.pixels_mut().zip(data.chunks(channels * bytes)) {
            for (channel, stored) in pixel.0.iter_mut().zip(stored.chunks(bytes)) {
                let word = stored.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
                *channel = if bytes == 2 { half::f16::from_bits(word as u16).to_f32() } else { f32::from_bits(word) };
            }
        }
        Ok(image)
    }
}

/// Decodes the top mip level. A cube map's six faces are laid side by side, as the renderer expects.
pub fn decode(path: &Path, data: &[u8]) -> Result<DynamicImage> {
    const WHOLE_CUBE: u32 = 0xFE00;
    let file = Bytes { path, data, endian: Endian::Little };
    if !data.starts_with(MAGIC) {
        return Err(file.error(0, "a DDS file starts with `DDS `, and this does not"));
    }
    let side = |at, field| match file.u32(at, field)? {
        side @ 1..=MAX_SIDE => Ok(side),
        side => Err(file.error(at, format!("{field} is {side}, but must be 1 to {MAX_SIDE}"))),
    };
    let (height, width) = (side(12, "the height")?, side(16, "the width")?);
    let (pixels, offset) = Pixels::read(file)?;
    if file.u32(112, "the capabilities")? & WHOLE_CUBE != WHOLE_CUBE || width != height {
        return pixels.decode(file, Level { offset, width, height });
    }
    let levels = file.u32(28, "the level count")?.clamp(1, width.ilog2() + 1);
    let step: usize = (0..levels).map(|level| pixels.size(width >> level, height >> level)).sum();
    file.slice(offset, 6 * step, "the pixel data")?;
    let face = |index| pixels.decode(file, Level { offset: offset + index * step, width, height });
    let is_float = matches!(pixels.layout, Layout::Float(..));
    let mut strip: DynamicImage =
        if is_float { Rgba32FImage::new(6 * width, height).into() } else { RgbaImage::new(6 * width, height).into() };
    for index in 0..6 {
        let left = index as i64 * i64::from(width);
        // Copying through `DynamicImage` would truncate to 8 bits.
        match (&mut strip, face(index)?) {
            (DynamicImage::ImageRgba32F(strip), face) => imageops::replace(strip, &face.into_rgba32f(), left, 0),
            (strip, face) => imageops::replace(strip, &face, left, 0),
        }
    }
    Ok(strip)
}
