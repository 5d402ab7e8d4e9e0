//! An archive's header and its two tables, which say where the file of each name lies.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use ahash::AHashMap;

use super::cipher::{Hash, decrypt, hash};
use super::names::Names;
use super::unpack::unpack;
use crate::codecs::bytes::Bytes;
use crate::diag::Result;
use crate::files::ContainerFile;

pub const MAGIC: &[u8] = b"MPQ\x1A";
/// A block of a program's own data, which says where the header is.
pub const USER_DATA_MAGIC: &[u8] = b"MPQ\x1B";
pub const HASH_TABLE: &str = "(hash table)";
pub const BLOCK_TABLE: &str = "(block table)";
/// Of each table.
const MAX_ENTRIES: u32 = 1 << 21;
/// How many indexes are kept for the next load. A client has about 20 archives.
const KEPT: usize = 64;

/// The place of a file.
#[derive(Clone, Copy, Debug)]
pub struct Block {
    /// From the header.
    pub offset: u64,
    pub packed: u32,
    pub length: u32,
    pub flags: u32,
}

impl Block {
    pub const IMPLODED: u32 = 0x100;
    pub const COMPRESSED: u32 = 0x200;
    pub const ENCRYPTED: u32 = 0x1_0000;
    pub const ADJUSTED_KEY: u32 = 0x2_0000;
    pub const INCREMENTAL: u32 = 0x10_0000;
    pub const SINGLE_UNIT: u32 = 0x100_0000;
    pub const DELETED: u32 = 0x200_0000;
    pub const EXISTS: u32 = 0x8000_0000;

    pub fn has(self, flag: u32) -> bool {
        self.flags & flag != 0
    }
}

#[derive(Debug)]
pub struct Index {
    /// Where the header lies.
    pub start: u64,
    /// From 1, as tools count.
    pub version: u16,
    pub sector_bytes: usize,
    /// By the two hashes of their names.
    pub blocks: AHashMap<[u32; 2], Block>,
    /// Read when they are first needed.
    pub names: OnceLock<Names>,
}

impl Index {
    /// `None` if the file is no archive. One with the same tables as an earlier one shares its index.
    pub fn read(file: &ContainerFile) -> Result<Option<Arc<Self>>> {
        /// The length of an archive, and the checksum of its tables.
        type Key = (u64, u32);
        static KNOWN: Mutex<Vec<(Key, Arc<Index>)>> = Mutex::new(Vec::new());
        let first = file.read(0, 12)?;
        let start = match first.get(..4) {
            Some(MAGIC) => 0,
            Some(USER_DATA_MAGIC) => Bytes::little(&file.path, &first).u32(8, "the header's offset")?.into(),
            _ => return Ok(None),
        };
        let header = Header::read(file, start)?;
        let tables = header.tables(file)?;
        let mut checksum = crc32fast::Hasher::new();
        tables.iter().chain([&header.bytes]).for_each(|bytes| checksum.update(bytes));
        let key = (file.length, checksum.finalize());
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, index)) = known.iter().find(|(other, _)| *other == key) {
            return Ok(Some(Arc::clone(index)));
        }
        let index = Arc::new(header.index(file, tables)?);
        known.truncate(KEPT - 1);
        known.insert(0, (key, Arc::clone(&index)));
        Ok(Some(index))
    }

    /// It may be one that marks the name as deleted.
    pub fn find(&self, name: &str) -> Option<Block> {
        self.blocks.get(&[hash(name, Hash::A), hash(name, Hash::B)]).copied()
    }
}

struct Header {
    start: u64,
    /// Fields that its version lacks are zero.
    bytes: Vec<u8>,
}

impl Header {
    const BYTES: [usize; 4] = [32, 44, 68, 208];

    fn read(file: &ContainerFile, start: u64) -> Result<Self> {
        let mut header = Self { start, bytes: file.read(start, Self::BYTES[3] as u64)? };
        let cut_short = || file.error(start, "the archive's header is cut short").help("the file may be truncated");
        if header.bytes.len() < Self::BYTES[0] {
            return Err(cut_short());
        } else if !header.bytes.starts_with(MAGIC) {
            return Err(file.error(8, format!("there is no archive's header at 0x{start:X}")));
        }
        let (version, shift) = (header.number(12, 2), header.number(14, 1));
        let unknown = || file.error(start + 12, format!("the archive has the unknown version {}", version + 1));
        let length = *Self::BYTES.get(version as usize).ok_or_else(unknown)?;
        if header.bytes.len() < length {
            return Err(cut_short());
        } else if shift > 16 {
            return Err(file.error(start + 14, "the archive's sectors are larger than the limit of 32 MiB"));
        }
        header.bytes.truncate(length);
        header.bytes.resize(Self::BYTES[3], 0);
        Ok(header)
    }

    fn number(&self, offset: usize, length: usize) -> u64 {
        self.bytes[offset..offset + length].iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
    }

    /// Of the hash table (0) or the block table (1).
    fn offset_and_length(&self, table: usize) -> (u64, u64) {
        let offset = self.number(16 + 4 * table, 4) | self.number(40 + 2 * table, 2) << 32;
        (self.start + offset, 16 * self.number(24 + 4 * table, 4))
    }

    /// The hash table, the block table and the high halves of the blocks' offsets, as they are stored.
    fn tables(&self, file: &ContainerFile) -> Result<[Vec<u8>; 3]> {
        let table = |table: usize, name: &str| {
            let (offset, length) = self.offset_and_length(table);
            if length > 16 * u64::from(MAX_ENTRIES) {
                let message = format!("the {name} has {} entries, more than the limit of {MAX_ENTRIES}", length / 16);
                return Err(file.error(self.start + 24 + 4 * table as u64, message));
            }
            // Version 4 may compress them.
            let packed = Some(self.number(68 + 8 * table, 8)).filter(|&packed| packed > 0);
            file.read_all(offset, packed.unwrap_or(length).min(length), &format!("the {name}"))
        };
        if self.number(24, 4) == 0 && self.number(60, 8) != 0 {
            let error = file.error(self.start + 24, "this archive has only the tables of later clients (HET and BET)");
            return Err(error.help("pack it again as version 1 or 2"));
        }
        let (hashes, blocks) = (table(0, "hash table")?, table(1, "block table")?);
        let high = match self.number(32, 8) {
            0 => Vec::new(),
            at => file.read_all(self.start.saturating_add(at), 2 * self.number(28, 4), "the table of high offsets")?,
        };
        Ok([hashes, blocks, high])
    }

    fn index(&self, file: &ContainerFile, [hashes, blocks, high]: [Vec<u8>; 3]) -> Result<Index> {
        let plain = |table: usize, name: &str, mut bytes: Vec<u8>| {
            let (offset, length) = self.offset_and_length(table);
            decrypt(&mut bytes, hash(name, Hash::Key));
            match bytes.split_first() {
                Some((&methods, packed)) if (bytes.len() as u64) < length => unpack(methods, packed, length as usize)
                    .map_err(|problem| file.error(offset, format!("the table {problem}"))),
                _ => Ok(bytes),
            }
        };
        let (hashes, blocks) = (plain(0, HASH_TABLE, hashes)?, plain(1, BLOCK_TABLE, blocks)?);
        let (blocks, high) = (blocks.as_chunks::<16>().0, high.as_chunks::<2>().0);
        let mut found = AHashMap::with_capacity(blocks.len());
        for [a, b, locale, number] in hashes.as_chunks::<16>().0.iter().map(words) {
            // The numbers of a free entry and of a removed one are past every block.
            let Some([offset, packed, length, flags]) = blocks.get(number as usize).map(words) else { continue };
            let high = high.get(number as usize).map_or(0, |&high| u16::from_le_bytes(high));
            let block = Block { offset: u64::from(high) << 32 | u64::from(offset), packed, length, flags };
            // A file for one language stands in only where there is none for all.
            if block.has(Block::EXISTS) && (locale & 0xFFFF == 0 || !found.contains_key(&[a, b])) {
                found.insert([a, b], block);
            }
        }
        let (version, sector_bytes) = (self.number(12, 2) as u16 + 1, 512 << self.number(14, 1));
        Ok(Index { start: self.start, version, sector_bytes, blocks: found, names: OnceLock::new() })
    }
}

fn words(entry: &[u8; 16]) -> [u32; 4] {
    std::array::from_fn(|index| u32::from_le_bytes(entry.as_chunks().0[index]))
}
