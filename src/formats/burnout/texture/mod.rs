//! Texture records. Each platform's reader describes its record as a [`Record`]; one codec serves them all.

pub mod dictionary;
mod ps2;
mod psp;
mod x360;
mod xbox;

use image::RgbaImage;

pub(super) use self::xbox::SIGNATURE as XBOX_SIGNATURE;
use super::input::Input;
use crate::codecs::bytes::Bytes;
use crate::codecs::texels::{self, Encoding, Level, Record};
use crate::diag::Result;
use crate::options::Variant;

/// The longest side of a texture that is read. The games' largest is 1024.
pub const MAX_SIDE: u32 = 4096;

/// A car has a palette for each paint.
const MAX_PALETTES: usize = 8;

/// What the games call the textures in the first four slots.
const NAMES: [&str; 4] = ["gradients", "clouds", "envmapclouds", "suncorona"];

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

/// Tells the platform by the start of the record at `at`. Both revisions of PSP's count as Legends'.
pub(super) fn platform(file: Bytes, at: usize) -> Result<Variant> {
    match (file.u32(at, "the texture")?, file.u32(at + 4, "the texture")?) {
        (xbox::SIGNATURE, _) => Ok(Variant::Xbox),
        (0, 0) => Ok(Variant::PspLegends),
        (0, _) => Ok(Variant::Ps2),
        _ => Err(file.error(at, "this is not a texture record for PS2, Xbox or PSP")),
    }
}

fn name(file: Bytes, platform: Variant, at: usize) -> Result<String> {
    match platform {
        Variant::Ps2 => ps2::name(file, at),
        Variant::Xbox => xbox::name(file, at),
        _ => psp::name(file, at),
    }
}

/// Reads a record of a track, a car or a dictionary, without its smaller levels.
pub(super) fn top_level(file: Input, platform: Variant, at: usize) -> Result<Record> {
    // No smaller level ends before the record starts.
    let record = match platform {
        Variant::Ps2 => ps2::read(*file, at, at),
        Variant::Xbox => xbox::read(*file, at, at),
        _ => psp::read(*file, at, at),
    }?;
    file.spend(at, record.extents().map(|extent| extent.len()).sum())?;
    Ok(record)
}

/// Decodes the record at `at` once for each of its palettes, or once if it has none.
pub(super) fn in_each_palette(file: Input, platform: Variant, at: usize) -> Result<Vec<RgbaImage>> {
    let record = top_level(file, platform, at)?;
    let (Encoding::Paletted { bits, channels, exchanged, .. }, Some(pixels)) =
        (record.encoding, record.extents().next())
    else {
        return Ok(vec![record.decode(file.data)]);
    };
    let palettes = match platform {
        Variant::Ps2 => ps2::palettes(file, &record),
        Variant::Xbox => xbox::palettes(file, at),
        _ => psp::palettes(file, &record),
    }?;
    let decode = |palette: Vec<u8>| {
        let data = [&file.data[pixels.clone()], &palette].concat();
        let encoding = Encoding::Paletted { bits, palette: pixels.len(), channels, exchanged };
        let level = Level { offset: 0, width: record.width(), height: record.height() };
        texels::decode(Bytes::little(file.path, &data), encoding, record.order, level)
    };
    palettes.into_iter().map(decode).collect()
}

/// A paletted record has one palette even if it counts none.
fn palette_count(file: Input, at: usize) -> Result<usize> {
    Ok(file.count(at, MAX_PALETTES, "the palette count")?.max(1))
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
