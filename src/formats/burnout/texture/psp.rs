//! PSP records, in the earlier and the later revision.

use super::{blank_record, palette_count, size};
use crate::codecs::bytes::Bytes;
use crate::codecs::texels::{Channels, Encoding, Level, Order, Record};
use crate::diag::Result;
use crate::formats::burnout::input::Input;

const HEADER_BYTES: u32 = 0x140;

pub fn read(file: Bytes, at: usize, end: usize) -> Result<Record> {
    let (width, height) = size(file, at + 0x0C)?;
    let encoding = match file.u32(at + 0x14, "the bit depth")? as usize {
        bits @ (4 | 8) => Encoding::Paletted {
            bits,
            palette: file.pointer(at + 0x08, at, "the palette's offset")?,
            channels: Channels::Rgba,
            exchanged: false,
        },
        32 => Encoding::Direct(Channels::Rgba),
        depth => return Err(file.error(at + 0x14, format!("the bit depth is {depth}, but must be 4, 8 or 32"))),
    };
    let moved = after_revision(file, at)?;
    let later = moved != at;
    // The flag's place is known only in the earlier revision.
    let swizzled = later || file.u8(at + 0x104, "the swizzle flag")? != 0;
    let order = if swizzled { Order::Psp } else { Order::Linear { align: 1 } };
    let top = Level { offset: file.pointer(at + 0x38, at, "the pixels' offset")?, width, height };
    let record = Record::new(file, at, name(file, at)?, encoding, order, top)?;
    Ok(record.with_levels(file.u8(moved + 0xB2, "the level count")?.into(), end, |next, _| Some(next.offset)))
}

/// What the name and the fields after it count from: the later revision has one more word before them.
fn after_revision(file: Bytes, at: usize) -> Result<usize> {
    Ok(if (1..=8).contains(&file.u16(at + 0xB0, "the palette count")?) { at } else { at + 4 })
}

pub fn name(file: Bytes, at: usize) -> Result<String> {
    file.text(after_revision(file, at)? + 0x8C, 32, "the name")
}

/// They follow one another.
pub fn palettes(file: Input, record: &Record) -> Result<Vec<Vec<u8>>> {
    let (first, count) = (record.palette_extent(), palette_count(file, after_revision(*file, record.offset)? + 0xB0)?);
    Ok(file
        .slice(first.start, count * first.len(), "the list of palettes")?
        .chunks(first.len())
        .map(Vec::from)
        .collect())
}

pub fn blank(name: &str, width: u32, height: u32, paletted: bool) -> Vec<u8> {
    let (depth, mode, palette, pixels) =
        if paletted { (8, 5, HEADER_BYTES, HEADER_BYTES + 0x400) } else { (32, 3, 0, HEADER_BYTES) };
    let one_palette_one_level = 0x0001_0001;
    let words = [
        (0x08, palette),
        (0x0C, width),
        (0x10, height),
        (0x14, depth),
        (0x38, pixels),
        (0x84, mode),
        (0xB0, one_palette_one_level),
        (0x104, 1),
    ];
    blank_record((pixels + width * height * depth / 8) as usize, 0x8C, name, &words)
}
