//! Keeps light maps in the user's cache folder, by their panorama's content. A failure only costs time.

use std::io::Write;
use std::path::PathBuf;

use crate::light::{Detail, LightMap};

/// Changes whenever a light map is worked out differently.
const VERSION: u32 = 1;
const MAX_ENTRIES: usize = 32;

pub struct Entry(PathBuf);

impl Entry {
    /// `None` if there is no cache folder.
    pub fn of(file: &[u8]) -> Option<Self> {
        let hash = ahash::RandomState::with_seeds(1, 2, 3, 4).hash_one(file);
        let name = format!("{VERSION}-{}-{:08x}{hash:016x}", file.len(), crc32fast::hash(file));
        Some(Self(dirs::cache_dir()?.join("slicelight").join("light").join(name)))
    }

    pub fn read(&self) -> Option<LightMap> {
        let bytes = std::fs::read(&self.0).ok()?;
        let (sum, map) = bytes.split_first_chunk()?;
        (*sum == crc32fast::hash(map).to_le_bytes()).then(|| LightMap::from_bytes(map, Detail::High))?
    }

    /// Also removes the oldest entries.
    pub fn write(&self, map: &LightMap) -> std::io::Result<()> {
        let (folder, bytes) = (crate::files::folder_of(&self.0), map.to_bytes());
        std::fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(&crc32fast::hash(&bytes).to_le_bytes())?;
        file.write_all(&bytes)?;
        file.persist(&self.0)?;
        let dated = |entry: std::fs::DirEntry| Some((entry.metadata().ok()?.modified().ok()?, entry.path()));
        let mut entries: Vec<_> = std::fs::read_dir(folder)?.flatten().filter_map(dated).collect();
        entries.sort();
        entries.iter().rev().skip(MAX_ENTRIES).try_for_each(|(_, path)| std::fs::remove_file(path))
    }
}
