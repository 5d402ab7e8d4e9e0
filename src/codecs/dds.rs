//! DirectDraw Surface files.

use std::path::Path;

use image::DynamicImage;

use super::bytes::{Bytes, Endian};
use super::pixels::{Layout, Pixels, RGBA16, direct3d_encoding, strip, swizzle};
use super::texels::{Level, MAX_SIDE};
use crate::diag::Result;

pub const MAGIC: &[u8] = b"DDS ";

/// Flags of the pixel format.
const HAS_ALPHA: u32 = 0x1;
const ONLY_ALPHA: u32 = 0x2;
const FOUR_CC: u32 = 0x4;
const RGB: u32 = 0x40;
const LUMINANCE: u32 = 0x2_0000;
/// Capabilities.
const WHOLE_CUBE: u32 = 0xFE00;
const VOLUME: u32 = 0x20_0000;
/// In the DX10 header: a dimension, a flag and an alpha mode.
const TEXTURE_3D: u32 = 4;
const TEXTURE_CUBE: u32 = 0x4;
const OPAQUE: u32 = 3;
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

/// Also returns the offset of the pixel data.
fn pixel_format(file: Bytes) -> Result<(Pixels, usize)> {
    let word = |at| file.u32(at, "the pixel format");
    let refuse = |at, name: String| {
        file.error(at, format!("the pixel format {name} is not read"))
            .help("save it as BC1 to BC7, or as uncompressed RGBA")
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
        let fills_with_one = masks[..3] != [0; 3];
        return Ok((Pixels { layout: Layout::Masked((bits as usize / 8, masks)), fills_with_one }, 128));
    }
    if code.to_le_bytes() != *b"DX10" {
        let name = if code < 256 { format!("D3DFORMAT {code}") } else { file.text(84, 4, "the pixel format")? };
        // Direct3D 10 brought this name for the blocks that Direct3D 9 calls ATI2.
        let fills_with_one = name != "BC5U";
        let layout = match code {
            36 => Layout::Masked(RGBA16),
            111..=116 => Layout::Float(1 << ((code - 111) % 3), if code < 114 { 2 } else { 4 }),
            _ => Layout::Encoded(direct3d_encoding(code).ok_or_else(|| refuse(84, name))?),
        };
        return Ok((Pixels { layout, fills_with_one }, 128));
    }
    let format = word(128)?;
    Ok((Pixels::dxgi(format).ok_or_else(|| refuse(128, format!("DXGI {format}")))?, 148))
}

/// Decodes the top mip level. A cube map's six faces, or a volume's slices, are laid side by side.
pub fn decode(path: &Path, data: &[u8]) -> Result<DynamicImage> {
    let file = Bytes { path, data, endian: Endian::Little };
    if !data.starts_with(MAGIC) {
        return Err(file.error(0, "a DDS file starts with `DDS `, and this does not"));
    }
    let side = |at, field| match file.u32(at, field)? {
        side @ 1..=MAX_SIDE => Ok(side),
        side => Err(file.error(at, format!("{field} is {side}, but must be 1 to {MAX_SIDE}"))),
    };
    let (height, width) = (side(12, "the height")?, side(16, "the width")?);
    let (pixels, offset) = pixel_format(file)?;
    let capabilities = file.u32(112, "the capabilities")?;
    let extended = |at| if offset > at { file.u32(at, "the DX10 header") } else { Ok(0) };
    let parts = |count: usize, step: usize| {
        file.slice(offset, count * step, "the pixel data")?;
        strip(count, |index| pixels.decode(file, Level { offset: offset + index * step, width, height }))
    };
    let depth = if capabilities & VOLUME != 0 || extended(132)? == TEXTURE_3D { file.u32(24, "the depth")? } else { 1 };
    let mut image = if depth > 1 {
        if [width, height] != [depth; 2] || width * depth > MAX_SIDE {
            let most = MAX_SIDE.isqrt();
            let message =
                format!("the volume is {width}x{height}x{depth}, but its sides must be equal and at most {most}");
            return Err(file.error(24, message));
        }
        parts(depth as usize, pixels.size(width, height))?
    } else if (capabilities & WHOLE_CUBE == WHOLE_CUBE || extended(136)? & TEXTURE_CUBE != 0) && width == height {
        let levels = file.u32(28, "the level count")?.clamp(1, width.ilog2() + 1);
        parts(6, (0..levels).map(|level| pixels.size(width >> level, height >> level)).sum())?
    } else {
        pixels.decode(file, Level { offset, width, height })?
    };
    if extended(144)? & 7 == OPAQUE {
        swizzle(&mut image, *b"rgb1");
    }
    Ok(image)
}
