//! BLP2 textures: paletted with 0, 1, 4 or 8 bits of alpha, DXT1, DXT3, DXT5 and plain BGRA.

use std::path::Path;

use image::RgbaImage;
use texpresso::Format;

use super::bytes::Bytes;
use super::texels::{self, Channels, Level, MAX_SIDE, Order};
use crate::diag::Result;

const OFFSETS: usize = 20;
const SIZES: usize = 84;
const PALETTE: usize = 148;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Palette,
    Dxt1,
    Dxt3,
    Dxt5,
    Bgra,
}

pub struct Blp<'a> {
    file: Bytes<'a>,
    pub width: u32,
    pub height: u32,
    pub encoding: Encoding,
    pub alpha_bits: u8,
    /// The number of mip levels that the file holds.
    pub levels: usize,
}

pub fn is_blp(bytes: &[u8]) -> bool {
    matches!(bytes, [b'B', b'L', b'P', b'0'..=b'2', ..])
}

impl<'a> Blp<'a> {
    pub fn read(path: &'a Path, data: &'a [u8]) -> Result<Self> {
        let file = Bytes::little(path, data);
        if file.slice(0, 4, "the signature")? != b"BLP2" {
            return Err(file.error(0, "this is not a BLP2 texture").help("Warcraft III's BLP0 and BLP1 are not read"));
        }
        if file.u32(4, "the content type")? == 0 {
            return Err(file.error(4, "a BLP that holds JPEG is not read"));
        }
        // Real uncompressed files set other bits beside the alpha depth.
        let alpha_bits = file.u8(9, "the alpha depth")? & 15;
        let encoding = match (file.u8(8, "the encoding")?, file.u8(10, "the pixel format")?, alpha_bits) {
            (1, _, 0 | 1 | 4 | 8) => Encoding::Palette,
            (1, ..) => return Err(file.error(9, format!("the alpha depth is {alpha_bits}, not 0, 1, 4 or 8"))),
            (2, 7, _) => Encoding::Dxt5,
            (2, 1, _) | (2, 0 | 8, 4 | 8) => Encoding::Dxt3,
            (2, 0 | 8, _) => Encoding::Dxt1,
            (2, other, _) => return Err(file.error(10, format!("pixel format {other} is not DXT1, DXT3 or DXT5"))),
            (3 | 4, ..) => Encoding::Bgra,
            (other, ..) => return Err(file.error(8, format!("encoding {other} is not a palette, DXT or BGRA"))),
        };
        let (width, height) = (file.u32(12, "the width")?, file.u32(16, "the height")?);
        if ![width, height].iter().all(|side| (1..=MAX_SIDE).contains(side)) {
            return Err(file.error(12, format!("the size is {width}x{height}; a side runs from 1 to {MAX_SIDE}")));
        }
        let sizes = file.slice(SIZES, 64, "the table of mip levels")?.as_chunks::<4>().0;
        let levels = sizes.iter().take_while(|size| **size != [0; 4]).count();
        Ok(Self { file, width, height, encoding, alpha_bits, levels })
    }

    /// The largest mip level.
    pub fn decode(&self) -> Result<RgbaImage> {
        let Self { file, width, height, .. } = *self;
        let (start, count) = (file.pointer(OFFSETS, 0, "the first mip level")?, width as usize * height as usize);
        let level = |length| file.slice(start, length, "the first mip level");
        let top = Level { offset: start, width, height };
        let decode = |encoding, length| {
            level(length)?;
            texels::decode(file, encoding, Order::Linear { align: 1 }, top)
        };
        let blocks = |format: Format| {
            decode(
                texels::Encoding::Dxt { format, swapped: false },
                format.compressed_size(width as usize, height as usize),
            )
        };
        let mut image = match self.encoding {
            Encoding::Dxt1 => blocks(Format::Bc1)?,
            Encoding::Dxt3 => blocks(Format::Bc2)?,
            Encoding::Dxt5 => blocks(Format::Bc3)?,
            Encoding::Bgra => decode(texels::Encoding::Direct(Channels::Bgra), 4 * count)?,
            Encoding::Palette => {
                let palette = (0..256).map(|entry| file.bgra(PALETTE + 4 * entry, "the palette"));
                let (palette, bits) = (palette.collect::<Result<Vec<_>>>()?, usize::from(self.alpha_bits));
                let (indices, alphas) = level(count + (count * bits).div_ceil(8))?.split_at(count);
                let full = (1 << bits) - 1;
                RgbaImage::from_fn(width, height, |x, y| {
                    let index = (y * width + x) as usize;
                    let [red, green, blue, _] = palette[usize::from(indices[index])];
                    let packed = alphas.get(index * bits / 8).map_or(0, |&byte| u32::from(byte) >> (index * bits % 8));
                    [red, green, blue, ((packed & full) * 255 / full.max(1)) as u8].into()
                })
            }
        };
        if self.alpha_bits == 0 {
            for pixel in image.pixels_mut() {
                pixel[3] = 255;
            }
        }
        Ok(image)
    }
}
