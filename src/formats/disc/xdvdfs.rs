//! XDVDFS, the file system of an Xbox disc, whose image is called an XISO. Each directory is a binary tree.

use std::collections::HashSet;

use super::sectors::{SECTOR, Sectors, little};
use super::tree::{Entry, Tree};
use crate::diag::Result;

const MAGIC: &[u8] = b"MICROSOFT*XBOX*MEDIA";
/// Where the volume descriptor lies in the game's partition.
const DESCRIPTOR: u64 = 32 * SECTOR;
/// Where that partition starts: in an image of it alone, and in those of whole Xbox 360 (XGD3, XGD2) and Xbox discs.
const BASES: [u64; 4] = [0, 0x208_0000, 0xFD9_0000, 0x1830_0000];
/// Where the name starts in a record.
const NAME: usize = 14;
const FOLDER: u8 = 0x10;

pub fn has_signature(bytes: &[u8]) -> bool {
    bytes.get(DESCRIPTOR as usize..).is_some_and(|rest| rest.starts_with(MAGIC))
}

/// The volume's summary and its files. `None` if it is no Xbox disc.
pub fn read(sectors: &Sectors) -> Result<Option<(String, Tree)>> {
    for base in BASES {
        let offset = base + DESCRIPTOR;
        // A damaged CSO may have no readable block where an Xbox disc would start.
        if !sectors.holds(offset, MAGIC).unwrap_or(false) {
            continue;
        }
        let descriptor = sectors.read(&(offset..offset + 28), "the volume descriptor")?;
        let start = base + little(&descriptor[20..24]) * SECTOR;
        let extent = start..start + little(&descriptor[24..28]);
        let root = Entry { offset: offset + 20, name: String::new(), is_folder: true, extent, continues: false };
        let tree = Tree::read(sectors, &root, &|bytes, offset| directory(sectors, base, bytes, offset))?;
        let summary = if base == 0 { "XISO".into() } else { format!("XISO at 0x{base:X}") };
        return Ok(Some((summary, tree)));
    }
    Ok(None)
}

fn directory(sectors: &Sectors, base: u64, bytes: &[u8], start: u64) -> Result<Vec<Entry>> {
    // An empty one is all padding.
    if bytes.starts_with(&[0xFF; NAME]) || bytes.starts_with(&[0; NAME]) {
        return Ok(Vec::new());
    }
    let (mut entries, mut seen) = (Vec::new(), HashSet::new());
    // Each record's position in the directory, with that of the record that leads to it.
    let mut pending = vec![(0, 0)];
    while let Some((at, parent)) = pending.pop() {
        let refuse = |message| Err(sectors.error(start + parent as u64, message));
        let record = bytes.get(at..).and_then(|rest| rest.get(..NAME + usize::from(*rest.get(NAME - 1)?)));
        let Some(record) = record else { return refuse("a record runs past the end of its directory") };
        if !seen.insert(at) {
            return refuse("the directory's tree leads back to one of its own records");
        }
        let children = [&record[..2], &record[2..4]].map(|words| little(words) as usize);
        pending
            .extend(children.into_iter().filter(|&words| words != 0 && words != 0xFFFF).map(|words| (4 * words, at)));
        let data = base + little(&record[4..8]) * SECTOR;
        entries.push(Entry {
            offset: start + at as u64,
            name: encoding_rs::WINDOWS_1252.decode_without_bom_handling(&record[NAME..]).0.into(),
            is_folder: record[12] & FOLDER != 0,
            extent: data..data + little(&record[8..12]),
            continues: false,
        });
    }
    Ok(entries)
}
