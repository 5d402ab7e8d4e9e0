//! Direct3D's pixel formats, which DDS and KTX files hold.

use image::{DynamicImage, ImageBuffer, Pixel, Primitive, Rgba, Rgba32FImage, imageops};
use texpresso::Format;

use super::bytes::Bytes;
use super::texels::{self, Channels, Encoding, Level, Order};
use crate::diag::Result;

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
pub type Masks = (usize, [u64; 4]);

pub const RGBA16: Masks = (8, [0xFFFF, 0xFFFF << 16, 0xFFFF << 32, 0xFFFF << 48]);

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

#[derive(Clone, Copy)]
pub enum Layout {
    Encoded(Encoding),
    Masked(Masks),
    /// The number of channels, and the bytes in each.
    Float(usize, usize),
    /// Unsigned floats of 11, 11 and 10 bits.
    SmallFloats,
    /// Three mantissas of 9 bits, and their exponent.
    SharedExponent,
    Bc6h {
        is_signed: bool,
    },
    Bc7,
}

pub struct Pixels {
    pub layout: Layout,
    /// Whether a colour channel that the format lacks is 1, as in Direct3D 9. From Direct3D 10 on it is 0.
    pub fills_with_one: bool,
}

impl Pixels {
    /// For a `DXGI_FORMAT`.
    pub fn dxgi(format: u32) -> Option<Self> {
        let layout = match format {
            2 => Layout::Float(4, 4),
            6 => Layout::Float(3, 4),
            10 => Layout::Float(4, 2),
            16 => Layout::Float(2, 4),
            26 => Layout::SmallFloats,
            34 => Layout::Float(2, 2),
            41 => Layout::Float(1, 4),
            54 => Layout::Float(1, 2),
            67 => Layout::SharedExponent,
            94..=96 => Layout::Bc6h { is_signed: format == 96 },
            97..=99 => Layout::Bc7,
            _ => dxgi_encoding(format).map(Layout::Encoded).or(dxgi_masks(format).map(Layout::Masked))?,
        };
        Some(Self { layout, fills_with_one: false })
    }

    /// The size of a mip level in bytes.
    pub fn size(&self, width: u32, height: u32) -> usize {
        let (width, height) = (width as usize, height as usize);
        match self.layout {
            Layout::Encoded(Encoding::Dxt { format, .. }) => format.compressed_size(width, height),
            Layout::Encoded(Encoding::Direct(Channels::A8)) => width * height,
            Layout::Encoded(_) | Layout::SmallFloats | Layout::SharedExponent => 4 * width * height,
            Layout::Masked((bytes, _)) => bytes * width * height,
            Layout::Float(channels, bytes) => channels * bytes * width * height,
            Layout::Bc6h { .. } | Layout::Bc7 => 16 * width.div_ceil(4) * height.div_ceil(4),
        }
    }

    /// Channels of more than 8 bits keep their depth.
    pub fn decode(&self, file: Bytes, level: Level) -> Result<DynamicImage> {
        let data = file.slice(level.offset, self.size(level.width, level.height), "the pixel data")?;
        let (missing, half) = (f32::from(self.fills_with_one), |bits: u64| half::f16::from_bits(bits as u16).to_f32());
        Ok(match self.layout {
            Layout::Encoded(encoding) => {
                let mut image = texels::decode(file, encoding, Order::Linear { align: 1 }, level)?;
                if encoding == blocks(Format::Bc5) {
                    image.pixels_mut().for_each(|pixel| pixel[2] = 255 * u8::from(self.fills_with_one));
                }
                image.into()
            }
            Layout::Masked((bytes, masks)) if masks.iter().any(|mask| mask.count_ones() > 8) => {
                each_pixel(level, data, bytes, |stored| Rgba(self.unmask(stored, masks, 65535).map(|it| it as u16)))
                    .into()
            }
            Layout::Masked((bytes, masks)) => {
                each_pixel(level, data, bytes, |stored| Rgba(self.unmask(stored, masks, 255).map(|it| it as u8))).into()
            }
            Layout::Float(channels, bytes) => floats(level, data, channels * bytes, |stored| {
                let mut pixel = [missing, missing, missing, 1.0];
                for (channel, bits) in pixel.iter_mut().zip(stored.chunks(bytes).map(word)) {
                    *channel = if bytes == 2 { half(bits) } else { f32::from_bits(bits as u32) };
                }
                pixel
            }),
            // Each is a half float with no sign and a shorter mantissa.
            Layout::SmallFloats => floats(level, data, 4, |stored| {
                let bits = word(stored);
                [half((bits & 0x7FF) << 4), half((bits >> 11 & 0x7FF) << 4), half(bits >> 22 << 5), 1.0]
            }),
            Layout::SharedExponent => floats(level, data, 4, |stored| {
                let bits = word(stored);
                let channel = |shift: u32| (bits >> shift & 0x1FF) as f32 * 2_f32.powi((bits >> 27) as i32 - 24);
                [channel(0), channel(9), channel(18), 1.0]
            }),
            Layout::Bc6h { is_signed } => DynamicImage::ImageRgba32F(each_block(level, data, |block| {
                let mut colors = [[0.0; 3]; 16];
                bcdec_rs::bc6h_float(block, colors.as_flattened_mut(), 4 * 3, is_signed);
                colors.map(|[red, green, blue]| Rgba([red, green, blue, 1.0]))
            })),
            Layout::Bc7 => DynamicImage::ImageRgba8(each_block(level, data, |block| {
                let mut colors = [[0; 4]; 16];
                bcdec_rs::bc7(block, colors.as_flattened_mut(), 4 * 4);
                colors.map(Rgba)
            })),
        })
    }

    /// Each channel, scaled to run from 0 to `white`.
    fn unmask(&self, stored: &[u8], masks: [u64; 4], white: u64) -> [u64; 4] {
        let bits = word(stored);
        std::array::from_fn(|index| {
            let shift = masks[index].trailing_zeros() % 64;
            let (value, full) = ((bits & masks[index]) >> shift, masks[index] >> shift);
            let missing = if index == 3 || self.fills_with_one { white } else { 0 };
            (value * white + full / 2).checked_div(full).unwrap_or(missing)
        })
    }
}

type Buffer<P> = ImageBuffer<P, Vec<<P as Pixel>::Subpixel>>;

fn word(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

fn each_pixel<P: Pixel>(level: Level, data: &[u8], size: usize, decode: impl Fn(&[u8]) -> P) -> Buffer<P> {
    let mut image = Buffer::<P>::new(level.width, level.height);
    image.pixels_mut().zip(data.chunks(size)).for_each(|(pixel, stored)| *pixel = decode(stored));
    image
}

fn floats(level: Level, data: &[u8], size: usize, decode: impl Fn(&[u8]) -> [f32; 4]) -> DynamicImage {
    let image: Rgba32FImage = each_pixel(level, data, size, |stored| Rgba(decode(stored)));
    image.into()
}

/// For blocks of 4x4 pixels in 16 bytes.
fn each_block<P: Pixel>(level: Level, data: &[u8], decode: impl Fn(&[u8]) -> [P; 16]) -> Buffer<P> {
    let (mut image, columns) = (Buffer::<P>::new(level.width, level.height), level.width.div_ceil(4));
    for (number, block) in (0..).zip(data.chunks(16)) {
        for (at, color) in (0..).zip(decode(block)) {
            let (x, y) = (number % columns * 4 + at % 4, number / columns * 4 + at / 4);
            if let Some(pixel) = image.get_pixel_mut_checked(x, y) {
                *pixel = color;
            }
        }
    }
    image
}

/// A cube's six faces or a volume's slices side by side, as the renderer expects them, and in their own depth.
pub fn strip(count: usize, part: impl Fn(usize) -> Result<DynamicImage>) -> Result<DynamicImage> {
    fn join<P: Pixel>(parts: Vec<DynamicImage>, convert: fn(DynamicImage) -> Buffer<P>) -> Buffer<P> {
        let (width, height) = (parts[0].width(), parts[0].height());
        let mut strip = Buffer::<P>::new(parts.len() as u32 * width, height);
        for (left, part) in (0..).step_by(width as usize).zip(parts) {
            imageops::replace(&mut strip, &convert(part), left, 0);
        }
        strip
    }
    let parts = (0..count).map(part).collect::<Result<Vec<_>>>()?;
    Ok(match parts[0] {
        DynamicImage::ImageRgba32F(_) => join(parts, DynamicImage::into_rgba32f).into(),
        DynamicImage::ImageRgba16(_) => join(parts, DynamicImage::into_rgba16).into(),
        _ => join(parts, DynamicImage::into_rgba8).into(),
    })
}

/// Each channel becomes what its letter names: `r`, `g`, `b`, `a`, `0` or `1`.
pub fn swizzle(image: &mut DynamicImage, letters: [u8; 4]) {
    fn apply<T: Primitive>(channels: &mut [T], letters: [u8; 4]) {
        let places = letters.map(|letter| b"rgba0".iter().position(|&known| known == letter).unwrap_or(5));
        for pixel in channels.as_chunks_mut::<4>().0 {
            let sources = [pixel[0], pixel[1], pixel[2], pixel[3], T::DEFAULT_MIN_VALUE, T::DEFAULT_MAX_VALUE];
            *pixel = places.map(|place| sources[place]);
        }
    }
    match image {
        _ if letters == *b"rgba" => {}
        DynamicImage::ImageRgba8(image) => apply(image, letters),
        DynamicImage::ImageRgba16(image) => apply(image, letters),
        DynamicImage::ImageRgba32F(image) => apply(image, letters),
        _ => {}
    }
}
