//! How game files store pixels: channels, palettes, DXT blocks and the consoles' orders. One codec serves every format.

mod codec;
mod order;

use std::ops::Range;

use image::RgbaImage;

pub use self::order::Order;
use super::bytes::Bytes;
use crate::diag::Result;

/// The longest side of an image that is read.
pub const MAX_SIDE: u32 = 16384;

/// How one colour is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channels {
    Rgba,
    /// Alpha 0x80 is opaque.
    Ps2Rgba,
    Rgb,
    Bgra,
    Argb,
    /// Alpha on white.
    Alpha,
    /// Direct3D's A8: alpha on black.
    A8,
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
            Self::Direct(Channels::Alpha | Channels::A8) | Self::Paletted { bits: 8, .. } => "8-bit",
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
    /// The mip levels with known offsets, largest first; never empty.
    levels: Vec<Level>,
    /// Whether the record declares more mip levels than `levels` has.
    pub unlocated_levels: bool,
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

    /// Adds mip levels up to `count`. `locate` gets each level at its tightly packed offset, and its length in bytes,
    /// and returns the real offset. A level must end by `limit` and overlap nothing.
    pub fn with_levels(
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

    pub fn palette_extent(&self) -> Range<usize> {
        match self.encoding {
            Encoding::Paletted { bits, palette, .. } => palette..palette + (4 << bits),
            Encoding::Direct(_) | Encoding::Dxt { .. } => 0..0,
        }
    }
}

/// Decodes one level of a texture that has no record of its own.
pub fn decode(file: Bytes, encoding: Encoding, order: Order, level: Level) -> Result<RgbaImage> {
    Ok(Record::new(file, 0, String::new(), encoding, order, level)?.decode(file.data))
}
