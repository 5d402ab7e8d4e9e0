//! Writes a patch archive of version 1, which every client reads.

use std::io::{Read, Write};
use std::path::Path;

use super::archive::LISTFILE;
use super::cipher::{Hash, encrypt, hash};
use super::index::{BLOCK_TABLE, Block, HASH_TABLE, MAGIC};
use super::unpack::ZLIB;
use crate::diag::{Diagnostic, Result};

const HEADER_BYTES: usize = 32;
const SECTOR_SHIFT: u32 = 3;
/// It follows the header, where no reader looks. Only an archive that has it is ever replaced.
const MARK: &[u8] = b"Slicelight patch";

/// Whether the archive at `path` was written here.
pub fn is_marked(path: &Path) -> bool {
    let mut start = [0; HEADER_BYTES + MARK.len()];
    std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start.ends_with(MARK)
}

/// The archive of `files`, whose names have backslashes.
pub fn archive(files: &[(String, &[u8])]) -> Result<Vec<u8>> {
    let listfile: String = files.iter().map(|(name, _)| format!("{name}\r\n")).collect();
    let all = files.iter().map(|(name, bytes)| (&**name, *bytes)).chain([(LISTFILE, listfile.as_bytes())]);
    let mut bytes = [&[0; HEADER_BYTES], MARK].concat();
    let mut hashes = vec![[u32::MAX; 4]; (2 * files.len()).next_power_of_two().max(16)];
    let mut blocks = Vec::new();
    for (name, content) in all {
        let (packed, mut slot) = (pack(content)?, hash(name, Hash::Slot) as usize % hashes.len());
        while hashes[slot][3] != u32::MAX {
            slot = (slot + 1) % hashes.len();
        }
        hashes[slot] = [hash(name, Hash::A), hash(name, Hash::B), 0, blocks.len() as u32];
        blocks.push([word(bytes.len())?, word(packed.len())?, word(content.len())?, Block::EXISTS | Block::COMPRESSED]);
        bytes.extend(packed);
    }
    let mut offsets = Vec::new();
    for (name, table) in [(HASH_TABLE, &hashes), (BLOCK_TABLE, &blocks)] {
        let mut table = little(table.as_flattened());
        encrypt(&mut table, hash(name, Hash::Key));
        offsets.push(word(bytes.len())?);
        bytes.extend(table);
    }
    let counts = [hashes.len(), blocks.len()].map(|count| count as u32);
    let header =
        [HEADER_BYTES as u32, word(bytes.len())?, SECTOR_SHIFT << 16, offsets[0], offsets[1], counts[0], counts[1]];
    bytes[..HEADER_BYTES].copy_from_slice(&[MAGIC, &little(&header)].concat());
    Ok(bytes)
}

fn word(number: usize) -> Result<u32> {
    number.try_into().map_err(|_| Diagnostic::error("the archive would be larger than 4 GiB"))
}

fn little(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// The table of sectors, and then the sectors.
fn pack(content: &[u8]) -> Result<Vec<u8>> {
    let sectors = content.chunks(512 << SECTOR_SHIFT);
    let table_bytes = 4 * (sectors.len() + 1);
    let (mut edges, mut bytes) = (vec![word(table_bytes)?], Vec::new());
    for sector in sectors {
        let mut encoder = flate2::write::ZlibEncoder::new(vec![ZLIB], flate2::Compression::default());
        let packed = encoder.write_all(sector).and_then(|()| encoder.finish()).map_err(Diagnostic::error)?;
        bytes.extend_from_slice(if packed.len() < sector.len() { &packed } else { sector });
        edges.push(word(table_bytes + bytes.len())?);
    }
    Ok([little(&edges), bytes].concat())
}
