//! The header, resource table and debug names of a Bundle 2 file.

use std::collections::HashMap;
use std::path::Path;

use quick_xml::events::Event;

use super::archive::{Archive, Entry, Extent, Platform, Type};
use super::header::{COMPRESSED, HAS_NAMES, NAMES, OFFSETS, SECTIONS, SIZE_MASK, SLACK, STORED, TABLE, UNPACKED};
use super::read::Fields;
use crate::codecs::bytes::{Bytes, Endian};
use crate::diag::{Report, Result};

const MAX_RESOURCES: usize = 1 << 20;

pub fn is_bundle(data: &[u8]) -> bool {
    data.starts_with(b"bnd2") || data.starts_with(b"bndl")
}

/// The file in its own byte order, and the offset of each entry.
fn table(file: Bytes) -> Result<(Bytes, Vec<usize>)> {
    let refuse =
        |offset, what: &str| Err(file.error(offset, format!("this is {what}, not a Bundle 2 of Burnout Paradise")));
    if file.data.starts_with(b"bndl") {
        return refuse(0, "a `bndl` bundle (Bundle 1) of the game's prototypes");
    }
    let endian = match file.slice(4, 4, "the version")? {
        [2, 0, 0, 0] => Endian::Little,
        [0, 0, 0, 2] => Endian::Big,
        [5, 0, ..] | [0, 5, ..] | [0, 0, 0, 5] => {
            return refuse(4, "a version 5 bundle of Need for Speed: Most Wanted");
        }
        [3, 0, 0, 0] | [0, 0, 0, 3] => return refuse(4, "a version 3 bundle of Need for Speed: Hot Pursuit"),
        other => return refuse(4, &format!("a bundle whose version bytes are {other:02X?}")),
    };
    let file = Bytes { endian, ..file };
    let count = file.count(0x10, MAX_RESOURCES, "the resource count")?;
    if count * 0x40 > file.data.len() {
        let message = format!("the resource count is {count}, but the file has only {} bytes", file.data.len());
        return Err(file.error(0x10, message));
    }
    Ok((file, file.table(TABLE, count, 0x40, "the resource table")?))
}

/// The type of each resource; none if the table cannot be read.
pub fn types(data: &[u8]) -> Vec<Type> {
    let Ok((file, entries)) = table(Bytes { path: Path::new(""), data, endian: Endian::Little }) else {
        return Vec::new();
    };
    entries.into_iter().filter_map(|at| file.u32(at + 0x38, "").ok()).map(Type).collect()
}

pub fn read<'a>(file: Bytes<'a>, report: &mut Report) -> Result<Archive<'a>> {
    let (file, offsets) = table(file)?;
    let platform = match file.u32(8, "the platform")? {
        1 => Platform::Pc,
        2 => Platform::X360,
        3 => Platform::Ps3,
        4 => Platform::Port,
        other => return Err(file.error(8, format!("the platform is {other}, but must be 1 to 4"))),
    };
    let flags = file.u32(0x24, "the flags")?;
    let entries = offsets.into_iter().map(|at| entry(file, at, flags & COMPRESSED != 0));
    let entries = entries.collect::<Result<Vec<_>>>()?;
    let totals = [0, 1, 2].map(|block| entries.iter().map(|entry| entry.blocks[block].unpacked as u64).sum());
    // Stored blocks occupy the file, so their total can exceed its size only if entries overlap.
    if flags & COMPRESSED == 0 && totals.iter().sum::<u64>() > 2 * file.data.len() as u64 {
        return Err(file.error(TABLE, "the resources overlap: together they claim over twice the file's size"));
    }
    let names = if flags & HAS_NAMES != 0 { names(file, report)? } else { HashMap::new() };
    Ok(Archive { file, platform, flags: Some(flags), entries, names, totals })
}

fn entry(file: Bytes, at: usize, compressed: bool) -> Result<Entry> {
    let id = file.u64(at, "the id")?;
    let word = |offset| file.u32(offset, "the resource table");
    let mut blocks = [Extent::default(); 3];
    for (index, block) in blocks.iter_mut().enumerate() {
        let [unpacked, stored, offset] = [UNPACKED, STORED, OFFSETS].map(|field| at + field + 4 * index);
        *block = Extent {
            start: word(SECTIONS + 4 * index)? as usize + word(offset)? as usize,
            stored: (word(stored)? & SIZE_MASK) as usize,
            unpacked: (word(unpacked)? & SIZE_MASK) as usize,
        };
        let length = if compressed { block.stored.saturating_sub(SLACK).max(1) } else { block.unpacked };
        if block.unpacked > 0 && block.start + length > file.data.len() {
            let message = format!(
                "block {index} of resource {id:08X}, at 0x{:X}, runs past the end of the file at 0x{:X}",
                block.start,
                file.data.len()
            );
            return Err(file.error(offset, message).help("the file may be truncated"));
        }
    }
    let (import_offset, import_count) = (word(at + 0x34)? as usize, file.u16(at + 0x3C, "the import count")?.into());
    if import_count > 0 && import_offset + 16 * import_count > blocks[0].unpacked {
        let message = format!(
            "the {import_count} imports of resource {id:08X}, at 0x{import_offset:X}, run past its {} bytes",
            blocks[0].unpacked
        );
        return Err(file.error(at + if import_offset < blocks[0].unpacked { 0x3C } else { 0x34 }, message));
    }
    Ok(Entry { id, ty: Type(word(at + 0x38)?), offset: at, blocks, import_offset, import_count })
}

/// The names are only labels, so XML that goes wrong keeps those before the fault.
fn names(file: Bytes, report: &mut Report) -> Result<HashMap<u64, (String, String)>> {
    let start = file.pointer(NAMES, 0, "the debug names")?;
    let text = String::from_utf8_lossy(file.data[start..].split(|&byte| byte == 0).next().unwrap_or_default());
    let (mut reader, mut names) = (quick_xml::Reader::from_str(&text), HashMap::new());
    reader.config_mut().check_end_names = false;
    loop {
        match reader.read_event() {
            Ok(Event::Empty(tag) | Event::Start(tag)) if tag.name().as_ref() == b"Resource" => {
                let [id, name, ty] = ["id", "name", "type"].map(|key| {
                    let value = tag.try_get_attribute(key).ok().flatten().map(|attribute| attribute.value);
                    let raw = String::from_utf8_lossy(value.as_deref().unwrap_or_default());
                    quick_xml::escape::unescape(&raw).unwrap_or(raw.clone()).replace(char::is_control, "?")
                });
                names.extend(u64::from_str_radix(id.trim_start_matches("0x"), 16).map(|id| (id, (name, ty))));
            }
            Ok(Event::Eof) => return Ok(names),
            Ok(_) => {}
            Err(fault) => {
                let offset = start + reader.error_position() as usize;
                report.warn(file.error(offset, format!("the debug names end early: {fault}")));
                return Ok(names);
            }
        }
    }
}
