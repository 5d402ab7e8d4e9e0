//! Texture records. Each platform's reader describes its record as a [`Record`]; one codec serves them all.

mod codec;
mod order;
mod ps2;
mod psp;
mod x360;
mod xbox;

use std::ops::Range;

pub use self::order::Order;
pub(super) use self::xbox::SIGNATURE as XBOX_SIGNATURE;
use super::Variant;
use crate::diag::Result;
use crate::format::bytes::Bytes;

/// The longest side of a texture that is read. The games' largest is 1024.
pub const MAX_SIDE: u32 = 4096;

/// What the games call the textures in the first four slots.
const NAMES: [&str; 4] = ["gradients", "clouds", "envmapclouds", "suncorona"];

/// How one colour is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channels {
    Rgba,
    /// Alpha 0x80 is opaque.
    Ps2Rgba,
    Rgb,
    Bgra,
    Argb,
    Alpha,
}

/// How pixels are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Direct(Channels),
    /// Indices of 4 or 8 bits. On PS2, a palette of 256 has index bits 3 and 4 `exchanged`.
    Paletted {
        bits: usize,
        palette: usize,
        channels: Channels,
        exchanged: bool,
    },
    /// DXT blocks; on Xbox 360 each pair of bytes is `swapped`.
    Dxt {
        format: texpresso::Format,
        swapped: bool,
    },
}

impl Encoding {
    pub fn name(self) -> &'static str {
        match self {
            Self::Direct(Channels::Alpha) | Self::Paletted { bits: 8, .. } => "8-bit",
            Self::Paletted { .. } => "4-bit",
            Self::Direct(Channels::Rgb) => "24-bit",
            Self::Direct(_) => "32-bit",
            Self::Dxt { format: texpresso::Format::Bc1, .. } => "DXT1",
            Self::Dxt { format: texpresso::Format::Bc2, .. } => "DXT3",
            Self::Dxt { format: texpresso::Format::Bc3, .. } => "DXT5",
            Self::Dxt { format: texpresso::Format::Bc4, .. } => "BC4",
            Self::Dxt { format: texpresso::Format::Bc5, .. } => "BC5",
        }
    }
}

/// One mip level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Level {
    pub offset: usize,
    pub width: u32,
    pub height: u32,
}

/// Where and how a texture is stored. Its levels and palette lie within the file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    pub offset: usize,
    pub name: String,
    pub encoding: Encoding,
    pub order: Order,
    /// The levels whose place is known, largest first; never empty.
    levels: Vec<Level>,
    /// Whether the record says that it has more levels than those.
    unlocated_levels: bool,
}

impl Record {
    pub fn width(&self) -> u32 {
        self.levels[0].width
    }

    pub fn height(&self) -> u32 {
        self.levels[0].height
    }

    pub fn level_count(&self) -> usize {
        self.levels.len()
    }

    pub fn format_name(&self) -> &'static str {
        self.encoding.name()
    }

    /// Checks that the largest level and the palette lie within the file.
    pub fn new(file: Bytes, offset: usize, name: String, encoding: Encoding, order: Order, top: Level) -> Result<Self> {
        let record = Self { offset, name, encoding, order, levels: vec![top], unlocated_levels: false };
        file.slice(top.offset, record.extent(top).len(), "the pixel data")?;
        let palette = record.palette_extent();
        file.slice(palette.start, palette.len(), "the palette")?;
        Ok(record)
    }

    /// Adds smaller levels up to `count`. `locate` is given each with its offset straight after the last,
    /// and its length in bytes; it returns the true offset. A level must end by `limit` and overlap nothing.
    fn with_levels(
        mut self,
        count: usize,
        limit: usize,
        mut locate: impl FnMut(Level, usize) -> Option<usize>,
    ) -> Self {
        while self.levels.len() < count.min(13) && !self.unlocated_levels {
            let last = self.levels[self.levels.len() - 1];
            let next = Level {
                offset: self.extent(last).end,
                width: (last.width / 2).max(1),
                height: (last.height / 2).max(1),
            };
            let free = |level: &Level| {
                let extent = self.extent(*level);

                extent.end <= limit
                    && self.extents().all(|other| other.end <= extent.start || extent.end <= other.start)
            };
            match locate(next, self.extent(next).len()).map(|offset| Level { offset, ..next }).filter(free) {
                Some(level) => self.levels.push(level),
                None => self.unlocated_levels = true,
            }
        }
        self
    }

    /// The bytes of the file that hold its levels and its palette.
    pub fn extents(&self) -> impl Iterator<Item = Range<usize>> {
        self.levels.iter().map(|&level| self.extent(level)).chain([self.palette_extent()])
    }

    fn palette_extent(&self) -> Range<usize> {
        match self.encoding {
            Encoding::Paletted { bits, palette, .. } => palette..palette + (4 << bits),
            Encoding::Direct(_) | Encoding::Dxt { .. } => 0..0,
        }
    }
}

/// Reads the record at `offset`; `None` for one that only holds another's palette. `all` lists every record's offset.
pub(super) fn read(file: Bytes, variant: Variant, offset: usize, all: &[usize]) -> Result<Option<Record>> {
    let end = all.iter().copied().filter(|&other| other > offset).min().unwrap_or(file.data.len());
    match variant {
        Variant::X360 => x360::read(file, offset, all),
        Variant::PspLegends | Variant::PspDominator => psp::read(file, offset, end).map(Some),
        Variant::Ps2 | Variant::Xbox if file.u32(offset, "the record")? == xbox::SIGNATURE => {
            xbox::read(file, offset, end).map(Some)
        }
        Variant::Ps2 | Variant::Xbox => ps2::read(file, offset, end).map(Some),
    }
}

/// Appends a record with blank pixels, in the format that the platform uses for `slot`, and returns its offset.
pub(super) fn append_blank(file: &mut Vec<u8>, variant: Variant, slot: usize, width: u32, height: u32) -> usize {
    let name = NAMES[slot];
    let (alignment, record) = match variant {
        Variant::Ps2 => (0x80, ps2::blank(name, width, height, slot != 0)),
        Variant::PspLegends | Variant::PspDominator => (0x80, psp::blank(name, width, height, slot != 0)),
        Variant::Xbox => (0x80, xbox::blank(name, width, height, slot == 3)),
        Variant::X360 => (0x1000, x360::blank(name, width, height, slot != 0)),
    };
    let offset = file.len().next_multiple_of(alignment);
    file.resize(offset, 0);
    file.extend(record);
    offset
}

/// Checks a width or height that was read at `offset`.
fn side(file: Bytes, offset: usize, field: &str, value: u32) -> Result<u32> {
    if (1..=MAX_SIDE).contains(&value) {
        Ok(value)
    } else {
        Err(file.error(offset, format!("{field} is {value}, but must be 1 to {MAX_SIDE}")))
    }
}

/// Reads a 32-bit width and the height that follows it.
fn size(file: Bytes, offset: usize) -> Result<(u32, u32)> {
    let read = |offset, field| side(file, offset, field, file.u32(offset, field)?);
    Ok((read(offset, "the width")?, read(offset + 4, "the height")?))
}

/// A zeroed record that holds `name` at `name_offset` and little-endian `words` at their offsets.
fn blank_record(length: usize, name_offset: usize, name: &str, words: &[(usize, u32)]) -> Vec<u8> {
    let mut record = vec![0; length];
    record[name_offset..name_offset + name.len()].copy_from_slice(name.as_bytes());
    for &(offset, word) in words {
        record[offset..offset + 4].copy_from_slice(&word.to_le_bytes());
    }
    record
}
