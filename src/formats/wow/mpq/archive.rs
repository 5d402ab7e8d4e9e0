//! One archive as a mount.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::cipher::{Hash, decrypt, hash};
use super::index::{Block, Index};
use super::names::Names;
use super::unpack::{PKWARE, unpack};
use crate::diag::Result;
use crate::files::{ContainerFile, EntryKind, Mount};

pub const LISTFILE: &str = "(listfile)";
/// An archive's notes on itself.
const OWN_FILES: [&str; 3] = [LISTFILE, "(attributes)", "(signature)"];
const MAX_FILE_BYTES: u32 = 256 << 20;
/// A listfile may also name the files of other archives.
const MAX_NAMES: usize = 1 << 21;

#[derive(Debug)]
pub struct Archive {
    file: Arc<ContainerFile>,
    index: Arc<Index>,
}

fn name_of(path: &Path) -> String {
    path.to_string_lossy().replace('\\', "/")
}

impl Archive {
    pub fn open(file: &Arc<ContainerFile>) -> Result<Option<Self>> {
        Ok(Index::read(file)?.map(|index| Self { file: Arc::clone(file), index }))
    }

    fn block(&self, name: &str) -> Option<Block> {
        self.index.find(name).filter(|block| !block.has(Block::DELETED))
    }

    fn names(&self) -> &Names {
        self.index.names.get_or_init(|| {
            let listfile = self.block(LISTFILE).and_then(|block| self.unpack(LISTFILE, block).ok());
            Names::parse(&listfile.unwrap_or_default(), MAX_NAMES)
        })
    }

    /// With or without a name.
    fn file_count(&self) -> usize {
        let all = self.index.blocks.values().filter(|block| !block.has(Block::DELETED)).count();
        all - OWN_FILES.iter().filter_map(|name| self.block(name)).count()
    }

    fn unpack(&self, name: &str, block: Block) -> Result<Vec<u8>> {
        let (file, start, length) = (&self.file, self.index.start + block.offset, block.length as usize);
        if block.has(Block::INCREMENTAL) {
            return Err(file.error(start, "the file is only a difference from another, as in later clients' patches"));
        } else if block.length > MAX_FILE_BYTES {
            return Err(file.error(start, "the file is larger than the limit of 256 MiB in an archive"));
        } else if length == 0 {
            return Ok(Vec::new());
        }
        // Its table of sectors and their checksums may make it a little longer.
        let mut stored = file.read_all(start, block.packed.min(2 * MAX_FILE_BYTES).into(), "the file")?;
        let key = block.has(Block::ENCRYPTED).then(|| {
            let key = hash(name.rsplit('/').next().unwrap_or(name), Hash::Key);
            if block.has(Block::ADJUSTED_KEY) { key.wrapping_add(block.offset as u32) ^ block.length } else { key }
        });
        let is_packed = block.has(Block::COMPRESSED | Block::IMPLODED);
        let sector_bytes = if block.has(Block::SINGLE_UNIT) { length } else { self.index.sector_bytes };
        let count = length.div_ceil(sector_bytes);
        let edges: Vec<usize> = if !is_packed {
            (0..=count).map(|sector| length.min(sector * sector_bytes)).collect()
        } else if block.has(Block::SINGLE_UNIT) {
            vec![0, stored.len()]
        } else {
            let table = stored.get_mut(..4 * (count + 1));
            let table = table.ok_or_else(|| file.error(start, "the file is too short for its table of sectors"))?;
            key.inspect(|key| decrypt(table, key.wrapping_sub(1)));
            table.as_chunks().0.iter().map(|&edge| u32::from_le_bytes(edge) as usize).collect()
        };
        let mut bytes = Vec::new();
        for (number, edges) in edges.windows(2).enumerate() {
            let outside =
                || file.error(start, format!("sector {number} of the file lies outside its {} bytes", block.packed));
            let sector = stored.get_mut(edges[0]..edges[1]).filter(|sector| !sector.is_empty()).ok_or_else(outside)?;
            key.inspect(|key| decrypt(sector, key.wrapping_add(number as u32)));
            let wanted = sector_bytes.min(length - bytes.len());
            // A sector that compression would not shorten is stored as it is.
            if let Some(whole) = sector.get(..wanted) {
                bytes.extend_from_slice(whole);
                continue;
            }
            let (methods, packed) =
                if block.has(Block::IMPLODED) { (PKWARE, &*sector) } else { (sector[0], &sector[1..]) };
            let damaged =
                |problem| file.error(start + edges[0] as u64, format!("sector {number} of the file {problem}"));
            bytes.extend(unpack(methods, packed, wanted).map_err(damaged)?);
        }
        Ok(bytes)
    }
}

impl Mount for Archive {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let name = name_of(path);
        match self.block(&name) {
            Some(block) => self.unpack(&name, block).map_err(io::Error::other),
            None if self.kind(path).is_some() => Err(io::Error::other("it is a folder")),
            None => Err(io::Error::new(io::ErrorKind::NotFound, "the archive has no such file")),
        }
    }

    fn kind(&self, path: &Path) -> Option<EntryKind> {
        let name = name_of(path);
        let is_folder = || name.is_empty() || self.names().folder(&name).is_some();
        self.block(&name).map(|_| EntryKind::File).or_else(|| is_folder().then_some(EntryKind::Folder))
    }

    fn list(&self, folder: &Path) -> Vec<OsString> {
        let is_there = |&(name, is_folder): &(&str, bool)| {
            is_folder || !OWN_FILES.contains(&name) && self.block(&name_of(&folder.join(name))).is_some()
        };
        self.names().children(&name_of(folder)).into_iter().filter(is_there).map(|(name, _)| name.into()).collect()
    }

    fn spelling(&self, path: &Path) -> PathBuf {
        let (names, mut spelt) = (self.names(), PathBuf::new());
        for part in path {
            let name = name_of(&spelt.join(part));
            spelt.push(names.folder(&name).or_else(|| names.file(&name)).map_or(part, AsRef::as_ref));
        }
        spelt
    }

    fn deletes(&self, path: &Path) -> bool {
        self.index.find(&name_of(path)).is_some_and(|block| block.has(Block::DELETED))
    }

    fn noun(&self) -> &'static str {
        "archive"
    }

    fn summary(&self) -> Option<String> {
        Some(format!("MPQ version {}, {} files", self.index.version, self.file_count()))
    }

    fn unlisted(&self) -> usize {
        let listed = self.names().all().filter(|name| !OWN_FILES.contains(name) && self.block(name).is_some());
        self.file_count().saturating_sub(listed.count())
    }
}
