//! PS2 records: a description, then a DMA list that uploads the pixels and the palette to video memory.

use super::{blank_record, palette_count, size};
use crate::codecs::bytes::Bytes;
use crate::codecs::texels::{Channels, Encoding, Level, Order, Record};
use crate::diag::Result;
use crate::formats::burnout::input::Input;

const LIST: usize = 0xD0;
const TRANSFER_BYTES: usize = 0x40;
const PACKET_HEADER_BYTES: usize = 0x50;

pub fn read(file: Bytes, at: usize, end: usize) -> Result<Record> {
    let (width, height) = size(file, at + 0x0C)?;
    let (encoding, order) = match file.u32(at + 0x14, "the bit depth")? as usize {
        bits @ (4 | 8) => {
            let palette = file.pointer(at + 0x08, at, "the palette's offset")?;
            (Encoding::Paletted { bits, palette, channels: Channels::Ps2Rgba, exchanged: bits == 8 }, Order::Ps2)
        }
        24 => (Encoding::Direct(Channels::Rgb), Order::Linear { align: 1 }),
        32 => (Encoding::Direct(Channels::Ps2Rgba), Order::Linear { align: 1 }),
        depth => return Err(file.error(at + 0x14, format!("the bit depth is {depth}, but must be 4, 8, 24 or 32"))),
    };
    let top = Level { offset: file.pointer(at + 0x04, at, "the pixels' offset")?, width, height };
    let record = Record::new(file, at, name(file, at)?, encoding, order, top)?;
    let levels = usize::from(file.u8(at + 0x4A, "the level count")?) / 4 + 1;
    let palette = record.palette_extent().start;
    let mut uploads = uploads(file, at)
        .unwrap_or_default()
        .into_iter()
        .filter(|&(offset, _)| offset != top.offset && offset != palette);
    Ok(record.with_levels(levels, end, |_, length| {
        uploads.next().filter(|&(_, sent)| sent >= length).map(|(offset, _)| offset)
    }))
}

pub fn name(file: Bytes, at: usize) -> Result<String> {
    file.text(at + 0xA8, 32, "the name")
}

/// Several palettes are uploaded as one picture, in which each is a square of 16 colours by 16.
pub fn palettes(file: Input, record: &Record) -> Result<Vec<Vec<u8>>> {
    let (first, count) = (record.palette_extent(), palette_count(file, record.offset + 0xA0)?);
    if count == 1 || first.len() < 0x400 {
        return Ok(vec![file.data[first].to_vec()]);
    }
    // A block of video memory is 8 by 8, and the bits of its number alternate between X and Y.
    let corner = |index: usize| {
        let block = usize::from(file.u16(record.offset + 0x90 + 2 * index, "the palette's place")?);
        let bit = |bit: usize| block >> bit & 1;
        Ok((8 * bit(0) + 16 * bit(2) + 32 * bit(4), 8 * bit(1) + 16 * bit(3) + 32 * (block >> 5)))
    };
    let corners = (0..count).map(corner).collect::<Result<Vec<_>>>()?;
    let width = corners.iter().map(|&(x, _)| x + 16).max().unwrap_or(16);
    let palette = |&(x, y): &(usize, usize)| {
        let rows = (y..y + 16).map(|row| file.slice(first.start + 4 * (row * width + x), 64, "the palette"));
        Ok(rows.collect::<Result<Vec<_>>>()?.concat())
    };
    corners.iter().map(palette).collect()
}

/// The offset and length of the data that each transfer sends.
fn uploads(file: Bytes, at: usize) -> Result<Vec<(usize, usize)>> {
    let list = file.pointer(at + 0x24, at, "")?;
    let tags = (0..file.u32(list, "")?.min(16) as usize).map(|index| list + 0x10 + index * TRANSFER_BYTES + 0x30);
    let upload = |tag| {
        Ok((
            file.pointer(tag + 4, at, "")? + PACKET_HEADER_BYTES,
            (16 * usize::from(file.u16(tag, "")?)).saturating_sub(PACKET_HEADER_BYTES),
        ))
    };
    tags.map(upload).collect()
}

/// A 32-bit or 8-bit record with its whole upload list, which is what the game reads.
pub fn blank(name: &str, width: u32, height: u32, paletted: bool) -> Vec<u8> {
    let palette_block = width * height / 256;
    // Each is a rectangle of 32-bit pixels and its address in blocks of video memory.
    let rectangles =
        if paletted { vec![(width / 2, height / 2, 0), (16, 16, palette_block)] } else { vec![(width, height, 0)] };
    let count = rectangles.len() as u32;
    let (depth, storage) = if paletted { (8, 0x13) } else { (32, 0) };
    let row_bytes = width * depth / 8;
    let tex0 = u64::from(width.div_ceil(64)) << 14
        | storage << 20
        | u64::from(width.ilog2()) << 26
        | u64::from(height.ilog2()) << 30
        | 1 << 34
        | u64::from(paletted) << 61;
    let mut words = vec![
        (0x0C, width),
        (0x10, height),
        (0x14, depth),
        (0x18, row_bytes),
        (0x20, if paletted { 0x2500_0004 } else { 0x0500_0004 }),
        (0x24, LIST as u32),
        (0x28, width),
        (0x2C, height),
        (0x30, row_bytes),
        (0x3C, tex0 as u32),
        (0x40, (tex0 >> 32) as u32),
        (0x5C, row_bytes * height),
        (0x64, (row_bytes * height + if paletted { 0x400 } else { 0 }) / 4),
        (0x68, count | if paletted { 3 } else { 1 } << 16),
        (LIST, count),
        (LIST + 8, count),
    ];
    if paletted {
        words.extend([(0x44, palette_block), (0x60, 0x400), (0xA0, 1)]);
    }
    let mut packet = LIST + 0x10 + rectangles.len() * TRANSFER_BYTES;
    for (index, (width, height, block)) in rectangles.into_iter().enumerate() {
        let quadwords = width * height / 4;
        let transfer = [
            [0x1000_0002, 0, 0, 0x5000_0002],                                     // DMA cnt
            [1, 0x1000_0000, 0x0E, 0],                                            // GIF tag: one register
            [0, width.div_ceil(64) << 16 | block, 0x50, 0],                       // BITBLTBUF
            [0x3000_0005 + quadwords, packet as u32, 0, 0x5000_0005 + quadwords], // DMA ref
        ];
        let header = [
            [3, 0x1000_0000, 0x0E, 0],      // GIF tag: three registers
            [0, 0, 0x51, 0],                // TRXPOS
            [width, height, 0x52, 0],       // TRXREG
            [0, 0, 0x53, 0],                // TRXDIR
            [quadwords, 0x0800_0000, 0, 0], // image tag
        ];
        words.extend((LIST + 0x10 + index * TRANSFER_BYTES..).step_by(4).zip(transfer.concat()));
        words.extend((packet..).step_by(4).zip(header.concat()));
        words.push((0x04 + 4 * index, (packet + PACKET_HEADER_BYTES) as u32));
        packet += PACKET_HEADER_BYTES + 16 * quadwords as usize;
    }
    blank_record(packet, 0xA8, name, &words)
}
