//! Xbox records, as in Burnout 3 and in Revenge.

use texpresso::Format;

use super::{blank_record, palette_count, size};
use crate::codecs::bytes::Bytes;
use crate::codecs::texels::{Channels, Encoding, Level, Order, Record};
use crate::diag::Result;
use crate::formats::burnout::input::Input;

/// The first word of every record.
pub const SIGNATURE: u32 = 0x0004_0001;
const PALETTE_SIGNATURE: u32 = 0x0003_0001;

pub fn read(file: Bytes, at: usize, end: usize) -> Result<Record> {
    let (width, height) = size(file, at + 0x38)?;
    let dxt = |format| (Encoding::Dxt { format, swapped: false }, Order::Linear { align: 1 });
    let (encoding, order) = match file.u32(at + 0x34, "the format")? {
        0x0B => (
            Encoding::Paletted { bits: 8, palette: palette(file, at, 0)?, channels: Channels::Bgra, exchanged: false },
            Order::Morton,
        ),
        0x0C => dxt(Format::Bc1),
        0x0E => dxt(Format::Bc2),
        0x0F => dxt(Format::Bc3),
        0x3A => (Encoding::Direct(Channels::Rgba), Order::Morton),
        format => {
            return Err(
                file.error(at + 0x34, format!("the format is 0x{format:X}, but must be 0xB, 0xC, 0xE, 0xF or 0x3A"))
            );
        }
    };
    let top = Level { offset: file.pointer(at + 0x04, at, "the pixels' offset")?, width, height };
    let levels = file.u32(at + 0x0C, "the format word")? >> 16 & 15;
    Ok(Record::new(file, at, name(file, at)?, encoding, order, top)?
        .with_levels(levels as usize, end, |next, _| Some(next.offset)))
}

fn is_burnout_3(file: Bytes, at: usize) -> Result<bool> {
    Ok(matches!(file.u32(at + 0x40, "the bit depth")?, 4 | 8 | 32))
}

pub fn name(file: Bytes, at: usize) -> Result<String> {
    file.text(at + if is_burnout_3(file, at)? { 0x48 } else { 0x44 }, 32, "the name")
}

pub fn palettes(file: Input, at: usize) -> Result<Vec<Vec<u8>>> {
    let count = palette_count(file, at + if is_burnout_3(*file, at)? { 0x69 } else { 0x66 })?;
    (0..count).map(|index| Ok(file.slice(palette(*file, at, index)?, 0x400, "the palette")?.to_vec())).collect()
}

/// The palette list leads to a small record that points to the colours, or straight to the colours.
fn palette(file: Bytes, at: usize, index: usize) -> Result<usize> {
    let entry = file.pointer(at + 0x14 + 4 * index, at, "the palette list")?;
    let is_record = file.u32(entry, "the palette")? & !0xC000_0000 == PALETTE_SIGNATURE;
    if is_record { file.pointer(entry + 4, at, "the palette's offset") } else { Ok(entry) }
}

/// A paletted or DXT5 record.
pub fn blank(name: &str, width: u32, height: u32, paletted: bool) -> Vec<u8> {
    let (format, depth, pixels) = if paletted { (0x0B, 8, 0x500) } else { (0x0F, 32, 0x80) };
    let gpu_word = 0x29 | format << 8 | 1 << 16 | width.ilog2() << 20 | height.ilog2() << 24;
    let levels_and_palettes = 1 | u32::from(paletted) << 8;
    let mut words = vec![
        (0x00, SIGNATURE),
        (0x04, pixels),
        (0x0C, gpu_word),
        (0x34, format),
        (0x38, width),
        (0x3C, height),
        (0x40, depth),
        (0x68, levels_and_palettes),
    ];
    if paletted {
        words.extend([(0x14, 0x480), (0x480, PALETTE_SIGNATURE), (0x484, 0x80)]);
    }
    blank_record((pixels + width * height) as usize, 0x48, name, &words)
}
