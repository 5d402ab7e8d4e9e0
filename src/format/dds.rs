//! DirectDraw Surface files, and Direct3D's numbers for pixel formats.

use std::path::Path;

use image::{RgbaImage, imageops};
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
        65 => Encoding::Direct(Channels::Alpha),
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
        [28, 0, 0, 0] => Encoding::Direct(Channels::Alpha),
        [32, 0, 0, 0] => Encoding::Direct(Channels::Rgba),
        b"DXT1" => blocks(Format::Bc1),
        b"DXT2" | b"DXT3" => blocks(Format::Bc2),
        b"DXT4" | b"DXT5" => blocks(Format::Bc3),
        b"ATI1" | b"BC4U" => blocks(Format::Bc4),
        b"ATI2" | b"BC5U" => blocks(Format::Bc5),
        _ => return None,
    })
}

enum Pixels {
    Encoded(Encoding),
    /// The bytes in a pixel, and the masks of red, green, blue and alpha.
    Masked(usize, [u32; 4]),
}

impl Pixels {
    /// With the offset at which they start.
    fn read(file: Bytes) -> Result<(Self, usize)> {
        const ALPHA: u32 = 0x3;
        const FOUR_CC: u32 = 0x4;
        const LUMINANCE: u32 = 0x20000;
        let word = |at| file.u32(at, "the pixel format");
        let refuse = |at, name: String| {
            file.error(at, format!("the pixel format {name} is not read"))
                .help("save it as BC1 to BC5, or uncompressed")
        };
        let (flags, code, bits) = (word(80)?, word(84)?, word(88)?);
        if flags & FOUR_CC == 0 {
            let [red, green, blue] =
                if flags & LUMINANCE != 0 { [word(92)?; 3] } else { [word(92)?, word(96)?, word(100)?] };
            let masks = [red, green, blue, if flags & ALPHA != 0 { word(104)? } else { 0 }];
            let known = matches!(bits, 8 | 16 | 24 | 32) && masks != [0; 4];
            let pixels = known.then_some((Self::Masked(bits as usize / 8, masks), 128));
            return pixels.ok_or_else(|| refuse(88, format!("of {bits} bits")));
        }
        if code.to_le_bytes() != *b"DX10" {
            let name = if code < 256 { format!("D3DFORMAT {code}") } else { file.text(84, 4, "the pixel format")? };
            return Ok((Self::Encoded(direct3d_encoding(code).ok_or_else(|| refuse(84, name))?), 128));
        }
        let pixels = match word(128)? {
            61 => Self::Masked(1, [0xFF, 0xFF, 0xFF, 0]),
            85 => Self::Masked(2, [0xF800, 0x7E0, 0x1F, 0]),
            88 | 92 | 93 => Self::Masked(4, [0xFF_0000, 0xFF00, 0xFF, 0]),
            94..=96 => return Err(refuse(128, "BC6H".into())),
            97..=99 => return Err(refuse(128, "BC7".into())),
            other => Self::Encoded(dxgi_encoding(other).ok_or_else(|| refuse(128, format!("DXGI {other}")))?),
        };
        Ok((pixels, 148))
    }

    /// The bytes in a level.
    fn size(&self, width: u32, height: u32) -> usize {
        let (width, height) = (width as usize, height as usize);
        match *self {
            Self::Encoded(Encoding::Dxt { format, .. }) => format.compressed_size(width, height),
            Self::Encoded(Encoding::Direct(Channels::Alpha)) => width * height,
            Self::Encoded(_) => 4 * width * height,
            Self::Masked(bytes, _) => bytes * width * height,
        }
    }

    fn decode(&self, file: Bytes, level: Level) -> Result<RgbaImage> {
        let (bytes, masks) = match *self {
            Self::Masked(bytes, masks) => (bytes, masks),
            Self::Encoded(encoding) => return texels::decode(file, encoding, Order::Linear { align: 1 }, level),
        };
        let data = file.slice(level.offset, self.size(level.width, level.height), "the pixel data")?;
        let mut image = RgbaImage::new(level.width, level.height);
        for (pixel, stored) in image.pixels_mut().zip(data.chunks(bytes)) {
            let word = stored.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
            // A missing channel is black, but for alpha, and for the colour of an image that is only alpha.
            let missing = |index| if index == 3 || masks[..3] == [0; 3] { 255 } else { 0 };
            pixel.0 = std::array::from_fn(|index| {
                let mask = u64::from(masks[index]);
                ((u64::from(word) & mask) * 255 + mask / 2)
                    .checked_div(mask)
                    .map_or(missing(index), |level| level as u8)
            });
        }
        Ok(image)
    }
}

/// The largest level. The six faces of a cube come side by side, as a shader's cube takes them.
pub fn decode(path: &Path, data: &[u8]) -> Result<RgbaImage> {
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
    let mut strip = RgbaImage::new(6 * width, height);
    for face in 0..6 {
        let image = pixels.decode(file, Level { offset: offset + face * step, width, height })?;
        imageops::replace(&mut strip, &image, face as i64 * i64::from(width), 0);
    }
    Ok(strip)
}
