//! Xbox 360 records: big-endian, with their pixels one page after their start.

use texpresso::Format;

use super::{blank_record, side};
use crate::codecs::bytes::Bytes;
use crate::codecs::texels::{Channels, Encoding, Level, Order, Record};
use crate::diag::Result;

const PAGE: usize = 0x1000;
const EIGHT_BIT: u32 = 0x02;

pub fn read(file: Bytes, at: usize, all: &[usize]) -> Result<Option<Record>> {
    let name = file.text(at, 32, "the name")?;
    // A paletted texture keeps its colours in a second record of the same name.
    let twin =
        all.iter().copied().find(|&other| other != at && file.text(other, 32, "").is_ok_and(|other| other == name));
    let paletted =
        |at: usize| file.u32(at + 0x48, "") == Ok(EIGHT_BIT) && file.u8(at + 0x26, "").is_ok_and(|count| count > 0);
    if !paletted(at) && twin.is_some_and(paletted) {
        return Ok(None);
    }
    let read_side = |offset, field| side(file, offset, field, file.u16(offset, field)?.into());
    let (width, height) = (read_side(at + 0x20, "the width")?, read_side(at + 0x22, "the height")?);
    let dxt = |format| (Encoding::Dxt { format, swapped: true }, Order::Tiled);
    let (encoding, order) = match file.u32(at + 0x48, "the format")? {
        EIGHT_BIT if paletted(at) => {
            let twin = twin.ok_or_else(|| {
                file.error(at + 0x26, "the palette count is set, but no record of the same name holds a palette")
            })?;
            (
                Encoding::Paletted { bits: 8, palette: twin + PAGE, channels: Channels::Argb, exchanged: false },
                Order::Linear { align: 256 },
            )
        }
        EIGHT_BIT => (Encoding::Direct(Channels::Alpha), Order::Linear { align: 256 }),
        0x52 => dxt(Format::Bc1),
        0x53 => dxt(Format::Bc2),
        0x54 => dxt(Format::Bc3),
        0x86 => (Encoding::Direct(Channels::Argb), Order::Tiled),
        format => {
            return Err(
                file.error(at + 0x48, format!("the format is 0x{format:X}, but must be 0x2, 0x52, 0x53, 0x54 or 0x86"))
            );
        }
    };
    let top = Level { offset: at + PAGE, width, height };
    let mut record = Record::new(file, at, name, encoding, order, top)?;
    // The layout of the smaller mip levels is undocumented; only the record's size shows that they exist.
    let end = at + file.u32(at + 0x2C, "the record's size")? as usize;
    record.unlocated_levels = end > record.extent(top).end.next_multiple_of(4 * PAGE) + 4 * PAGE;
    Ok(Some(record))
}

/// An ARGB or DXT5 record.
pub fn blank(name: &str, width: u32, height: u32, dxt: bool) -> Vec<u8> {
    let (format, unit_side, unit_bytes) = if dxt { (0x54, 4, 16) } else { (0x86, 1, 4) };
    let padded = |side: u32| (side / unit_side).next_multiple_of(32);
    let length = PAGE as u32 + padded(width) * padded(height) * unit_bytes;
    let words = [(0x20, width << 16 | height), (0x2C, length), (0x48, format)];
    blank_record(length as usize, 0, name, &words.map(|(offset, word)| (offset, word.swap_bytes())))
}
