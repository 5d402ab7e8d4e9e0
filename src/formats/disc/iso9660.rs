//! ISO 9660 (ECMA-119), which PS2 and PSP discs use. Long names come from Joliet, or else from Rock Ridge.

use super::sectors::{SECTOR, Sectors, little};
use super::tree::{Entry, Tree};
use crate::diag::Result;

const MAGIC: &[u8] = b"CD001";
const FIRST_DESCRIPTOR: u64 = 16 * SECTOR;
const MAX_DESCRIPTORS: u64 = 64;
/// Where the root's record lies in a volume descriptor.
const ROOT: usize = 156;
/// Where the name starts in a record.
const NAME: usize = 33;

const FOLDER: u8 = 0x02;
const ASSOCIATED: u8 = 0x04;
const MULTI_EXTENT: u8 = 0x80;

pub fn has_signature(bytes: &[u8]) -> bool {
    bytes.get(FIRST_DESCRIPTOR as usize + 1..).is_some_and(|rest| rest.starts_with(MAGIC))
}

/// The volume's summary and its files. `None` if it is no ISO 9660 volume.
pub fn read(sectors: &Sectors) -> Result<Option<(String, Tree)>> {
    if !sectors.holds(FIRST_DESCRIPTOR + 1, MAGIC)? {
        return Ok(None);
    }
    let (mut primary, mut joliet) = (None, None);
    for offset in (0..MAX_DESCRIPTORS).map(|index| FIRST_DESCRIPTOR + index * SECTOR) {
        let descriptor = sectors.read(&(offset..offset + SECTOR), "a volume descriptor")?;
        match (descriptor[0], &descriptor[88..91]) {
            _ if !descriptor[1..].starts_with(MAGIC) => break,
            (1, _) => _ = primary.get_or_insert((offset, descriptor)),
            (2, b"%/@" | b"%/C" | b"%/E") => _ = joliet.get_or_insert((offset, descriptor)),
            (255, _) => break,
            _ => {}
        }
    }
    let primary = primary.ok_or_else(|| sectors.error(FIRST_DESCRIPTOR, "there is no primary volume descriptor"))?;
    let label = String::from_utf8_lossy(&primary.1[40..72]).replace(char::is_control, " ");
    let (offset, descriptor) = joliet.as_ref().unwrap_or(&primary);
    let block_size = little(&descriptor[128..130]);
    if ![512, 1024, 2048].contains(&block_size) {
        return Err(sectors.error(offset + 128, format!("the block size is {block_size}, and not 512, 1024 or 2048")));
    }
    let mut volume = Volume { sectors, block_size, is_joliet: joliet.is_some(), rock_ridge: None };
    let root = volume.entry(&descriptor[ROOT..ROOT + 34], offset + ROOT as u64)?;
    // The root's record of itself announces Rock Ridge, and says how many bytes to skip before its fields.
    let own = volume.first_record(root.extent.start)?;
    if let (false, [b'S', b'P', 7, 1, 0xBE, 0xEF, skip, ..]) = (volume.is_joliet, &own[34..]) {
        volume.rock_ridge = Some(usize::from(*skip));
    }
    let tree = Tree::read(sectors, &root, &|bytes, offset| volume.directory(bytes, offset))?;
    let label = if label.trim().is_empty() { String::new() } else { format!(", volume {}", label.trim()) };
    Ok(Some((format!("ISO 9660{label}"), tree)))
}

struct Volume<'a> {
    sectors: &'a Sectors,
    block_size: u64,
    is_joliet: bool,
    /// The bytes to skip before a record's Rock Ridge fields, if it has them.
    rock_ridge: Option<usize>,
}

impl Volume<'_> {
    /// The start of the directory at `offset`, which is its record of itself.
    fn first_record(&self, offset: u64) -> Result<Vec<u8>> {
        self.sectors.read(&(offset..offset + 41), "a directory")
    }

    fn directory(&self, bytes: &[u8], offset: u64) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        // No record crosses a sector's end, and zeros fill the rest of each.
        for (sector, start) in bytes.chunks(SECTOR as usize).zip((offset..).step_by(SECTOR as usize)) {
            let mut at = 0;
            while let Some(&length @ 1..) = sector.get(at) {
                let offset = start + at as u64;
                let record = sector.get(at..at + usize::from(length));
                let Some(record) = record.filter(|it| it.len() > NAME && it.len() >= NAME + usize::from(it[32])) else {
                    return Err(self
                        .sectors
                        .error(offset, format!("a directory record of {length} bytes does not fit")));
                };
                at += record.len();
                let is_self_or_parent = record[32] == 1 && record[NAME] <= 1;
                if !is_self_or_parent && record[25] & ASSOCIATED == 0 {
                    entries.extend(self.with_rock_ridge(self.entry(record, offset)?, record)?);
                }
            }
        }
        Ok(entries)
    }

    fn entry(&self, record: &[u8], offset: u64) -> Result<Entry> {
        if record[26] != 0 {
            return Err(self.sectors.error(offset + 26, "this file is interleaved, which is not read"));
        }
        let name = record.get(NAME..NAME + usize::from(record[32])).unwrap_or_default();
        let name = if self.is_joliet {
            encoding_rs::UTF_16BE.decode_without_bom_handling(name).0
        } else {
            String::from_utf8_lossy(name)
        };
        let name = match name.rsplit_once(';') {
            Some((name, version)) if version.bytes().all(|byte| byte.is_ascii_digit()) => name,
            _ => &name,
        };
        // The data follows the blocks of extended attributes.
        let start = (little(&record[2..6]) + u64::from(record[1])) * self.block_size;
        Ok(Entry {
            offset,
            name: name.strip_suffix('.').unwrap_or(name).into(),
            is_folder: record[25] & FOLDER != 0,
            extent: start..start + little(&record[10..14]),
            continues: record[25] & MULTI_EXTENT != 0,
        })
    }

    /// Gives `entry` its long name. A folder that was moved for its depth is put back: `None` is for its new place.
    fn with_rock_ridge(&self, mut entry: Entry, record: &[u8]) -> Result<Option<Entry>> {
        let Some(skip) = self.rock_ridge else { return Ok(Some(entry)) };
        let mut area =
            record.get((NAME + usize::from(record[32])).next_multiple_of(2) + skip..).unwrap_or_default().to_vec();
        let mut name = Vec::new();
        // A name of 255 bytes needs one continuation area.
        for _ in 0..2 {
            let (mut rest, mut next) = (&area[..], 0..0);
            while let Some((field, after)) = rest.get(2).and_then(|&length| rest.split_at_checked(length.max(4).into()))
            {
                match field {
                    [b'N', b'M', _, _, _, part @ ..] => name.extend_from_slice(part),
                    [b'C', b'E', _, _, data @ ..] if data.len() >= 24 => {
                        let start = little(&data[..4]) * self.block_size + little(&data[8..12]);
                        next = start..start + little(&data[16..20]).min(SECTOR);
                    }
                    [b'C', b'L', _, _, data @ ..] if data.len() >= 8 => {
                        let start = little(&data[..4]) * self.block_size;
                        (entry.is_folder, entry.extent) =
                            (true, start..start + little(&self.first_record(start)?[10..14]));
                    }
                    [b'R', b'E', ..] => return Ok(None),
                    _ => {}
                }
                rest = after;
            }
            area = self.sectors.read(&next, "a Rock Ridge continuation area")?;
        }
        if !name.is_empty() {
            entry.name = String::from_utf8_lossy(&name).into();
        }
        Ok(Some(entry))
    }
}
