//! Texture and TextureState. A texture's header is its first block, and its pixels are in a later one.

use image::{RgbaImage, imageops};
use texpresso::Format;

use super::{Archive, Entry, Platform};
use crate::codecs::bytes::Bytes;
use crate::codecs::pixels;
use crate::codecs::texels::{self, Channels, Encoding, Level, MAX_SIDE, Order};
use crate::diag::{Report, Result};

/// What is wrong with a resource whose pointers are eight bytes.
pub const WIDE: &str = "it has the 64-bit layout of Remastered on PS4, Xbox One or Switch, which is not read";

#[derive(Clone, Debug)]
pub struct Header {
    pub layout: &'static str,
    pub width: u32,
    pub height: u32,
    pub levels: u32,
    /// The error says why the pixels cannot be decoded.
    pub encoding: Result<Encoding, String>,
    order: Order,
    /// Where the picture starts within the stored surface.
    corner: (u32, u32),
}

impl Header {
    pub fn read(archive: &Archive, entry: &Entry, report: &mut Report) -> Result<Self> {
        archive.parse(entry, 0, report, |block, _| {
            let (header, size_at) = match archive.platform {
                Platform::X360 => (x360(block)?, 0x24),
                Platform::Ps3 => (ps3(block)?, 8),
                Platform::Pc | Platform::Port | Platform::Console => pc(block)?,
            };
            let Self { width, height, .. } = header;
            if header.encoding.is_ok() && ![width, height].iter().all(|side| (1..=MAX_SIDE).contains(side)) {
                return Err(block.error(size_at, format!("it is {width}x{height}, but a side must be 1 to {MAX_SIDE}")));
            }
            Ok(header)
        })
    }

    fn new(layout: &'static str, [width, height]: [u16; 2], levels: u8, encoding: Result<Encoding, String>) -> Self {
        let (width, height, levels) = (width.into(), height.into(), levels.into());
        Self { layout, width, height, levels, encoding, order: Order::Linear { align: 1 }, corner: (0, 0) }
    }

    /// The block that holds the pixels. The PS3 has two kinds of graphics memory.
    pub fn pixel_block(entry: &Entry) -> usize {
        if entry.blocks[1].unpacked == 0 && entry.blocks[2].unpacked > 0 { 2 } else { 1 }
    }

    /// Decodes the top mip level; for a cube map, of its first face.
    pub fn decode(&self, archive: &Archive, entry: &Entry, report: &mut Report) -> Result<RgbaImage> {
        self.decode_block(archive, entry, &archive.block(entry, Self::pixel_block(entry), report)?)
    }

    /// The same, from the inflated block.
    pub fn decode_block(&self, archive: &Archive, entry: &Entry, data: &[u8]) -> Result<RgbaImage> {
        let encoding = self.encoding.clone().map_err(|reason| archive.error(entry, reason))?;
        let (x, y) = self.corner;
        let level = Level { offset: 0, width: self.width + x, height: self.height + y };
        let image = texels::decode(Bytes { data, ..archive.file }, encoding, self.order, level)
            .map_err(|error| archive.locate(entry, Self::pixel_block(entry), error))?;
        Ok(if x + y == 0 { image } else { imageops::crop_imm(&image, x, y, self.width, self.height).to_image() })
    }
}

fn size(block: Bytes, at: usize) -> Result<[u16; 2]> {
    Ok([block.u16(at, "the width")?, block.u16(at + 2, "the height")?])
}

fn unknown(kind: &str, number: u32) -> String {
    format!("its {kind} format is {number} (0x{number:X}), which is not decoded")
}

/// Three layouts share this platform. Remastered's have a dimension from 6 to 9 where the original has none.
fn pc(block: Bytes) -> Result<(Header, usize)> {
    let is_dimension = |at| block.u32(at, "").is_ok_and(|word| (6..=9).contains(&word));
    let original = block.u32(0x10, "the format")?;
    if is_dimension(0xC) && !is_dimension(8) && block.data.len() >= 0x50 {
        return Ok((
            Header::new("Remastered, 64-bit", size(block, 0x34)?, block.u8(0x3D, "the levels")?, Err(WIDE.into())),
            0,
        ));
    }
    if original == 0 && block.data.len() >= 0x30 || is_dimension(8) {
        let format = block.u32(0x1C, "the format")?;
        let encoding = pixels::dxgi_encoding(format).ok_or_else(|| unknown("DXGI", format));
        return Ok((Header::new("Remastered", size(block, 0x24)?, block.u8(0x2D, "the levels")?, encoding), 0x24));
    }
    let encoding = pixels::direct3d_encoding(original).ok_or_else(|| unknown("Direct3D 9", original));
    Ok((Header::new("original PC", size(block, 0x14)?, block.u8(0x19, "the levels")?, encoding), 0x14))
}

fn ps3(block: Bytes) -> Result<Header> {
    const LINEAR: u8 = 0x20;
    let format = block.u8(0, "the format")?;
    let dxt = |format| Ok(Encoding::Dxt { format, swapped: false });
    let encoding = match format & 0x9F {
        0x85 => Ok(Encoding::Direct(Channels::Argb)),
        0x86 => dxt(Format::Bc1),
        0x87 => dxt(Format::Bc2),
        0x88 => dxt(Format::Bc3),
        _ => Err(unknown("PS3", format.into())),
    };
    let header = Header::new("PS3", size(block, 8)?, block.u8(1, "the levels")?, encoding);
    let swizzled = format & (0x9F | LINEAR) == 0x85 && (header.width * header.height).is_power_of_two();
    Ok(if swizzled { Header { order: Order::Morton, ..header } } else { header })
}

/// From 0x1C the header is the GPU's six-word fetch constant.
fn x360(block: Bytes) -> Result<Header> {
    let word = |index: usize| block.u32(0x1C + 4 * index, "the texture's description");
    let (first, format, sides) = (word(0)?, word(1)? & 0xFF, word(2)?);
    let dxt = |format| Ok(Encoding::Dxt { format, swapped: true });
    let encoding = match format {
        0x52 => dxt(Format::Bc1),
        0x53 => dxt(Format::Bc2),
        0x54 => dxt(Format::Bc3),
        0x86 => Ok(Encoding::Direct(Channels::Argb)),
        _ => Err(unknown("Xbox 360", format)),
    };
    let [width, height] = [sides, sides >> 13].map(|side| (side & 0x1FFF) as u16 + 1);
    let levels = (word(4).unwrap_or(0) >> 6 & 15) as u8 + 1;
    // A small texture with packed mip levels starts 16 pixels into its tile, along its shorter side.
    let packed = word(5).is_ok_and(|word| word & 1 << 11 != 0) && width.min(height) <= 16;
    let corner = if width.next_power_of_two() > height.next_power_of_two() { (0, 16) } else { (16, 0) };
    Ok(Header {
        order: if first == 0 || first >> 31 == 1 { Order::Tiled } else { Order::Linear { align: 32 } },
        corner: if packed { corner } else { (0, 0) },
        ..Header::new("Xbox 360", [width, height], levels, encoding)
    })
}

/// How a Remastered TextureState wraps along U and V, by Direct3D 11's numbers.
pub fn address_modes(state: Bytes) -> Result<[u32; 2]> {
    Ok([state.u32(0, "the address mode")?, state.u32(4, "the address mode")?])
}
