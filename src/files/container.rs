//! Files that hold other files, such as disc images. A path may continue into one.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{Mount, cannot_read, normalize};
use crate::diag::{Diagnostic, Place, Result};

/// Opens a file as a mount. `None` if it is no container of this kind.
pub type OpenContainer = fn(&Arc<ContainerFile>) -> Result<Option<Arc<dyn Mount>>>;

/// The file on disk that `path` continues into, and the rest of the path. Either slash separates its names.
pub fn split_at_container(path: &Path) -> Option<(PathBuf, PathBuf)> {
    if path.exists() {
        return None;
    }
    let slashed = slashed(path);
    let container = slashed.components().as_path().ancestors().find(|above| above.exists())?;
    let inner = normalize(slashed.strip_prefix(container).ok()?);
    container.is_file().then(|| (container.to_owned(), inner))
}

pub(super) fn slashed(path: &Path) -> PathBuf {
    match path.to_str() {
        Some(text) if !cfg!(windows) => PathBuf::from(text.replace('\\', "/")),
        _ => path.to_owned(),
    }
}

/// The file on disk that holds the bytes of `path`: its container, or else the file itself.
pub fn on_disk(path: &Path) -> PathBuf {
    split_at_container(path).map_or_else(|| path.into(), |(container, _)| container)
}

/// An open container, of which only the parts that are asked for are read.
#[derive(Debug)]
pub struct ContainerFile {
    pub path: PathBuf,
    pub length: u64,
    file: Mutex<File>,
}

impl ContainerFile {
    fn open(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        Ok(Self { path: path.into(), length: file.metadata()?.len(), file: Mutex::new(file) })
    }

    pub fn error(&self, offset: u64, message: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::error(message).at(Place::byte(&self.path, usize::try_from(offset).unwrap_or(usize::MAX)))
    }

    fn at(&self, offset: u64) -> io::Result<MutexGuard<'_, File>> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(offset))?;
        Ok(file)
    }

    /// Up to `length` bytes from `offset`; fewer where the file ends.
    pub fn read(&self, offset: u64, length: u64) -> Result<Vec<u8>> {
        let mut bytes = vec![0; length.min(self.length.saturating_sub(offset)) as usize];
        if !bytes.is_empty() {
            let read = self.at(offset).and_then(|mut file| file.read_exact(&mut bytes));
            read.map_err(|error| self.error(offset, format!("cannot read the file: {error}")))?;
        }
        Ok(bytes)
    }

    /// Exactly `length` bytes, which hold `what`.
    pub fn read_all(&self, offset: u64, length: u64, what: &str) -> Result<Vec<u8>> {
        if offset.saturating_add(length) > self.length {
            let message = format!("{what} ({length} bytes) runs past the end of the file at 0x{:X}", self.length);
            return Err(self.error(offset, message).help("the file may be truncated"));
        }
        self.read(offset, length)
    }

    /// Appends the whole file to `copy`.
    pub fn copy_to(&self, copy: &mut File) -> io::Result<()> {
        if io::copy(&mut *self.at(0)?, copy)? != self.length {
            return Err(io::Error::other(format!("{} changed while it was copied", self.path.display())));
        }
        Ok(())
    }
}

/// What a file opened as. `None` if it is no container.
pub type Opened = Result<Option<Arc<dyn Mount>>>;

/// The containers of one run or load. Each is opened once, so that all reads see the same file.
#[derive(Debug, Default)]
pub struct Containers(Mutex<HashMap<PathBuf, Opened>>);

impl Containers {
    pub fn open(&self, path: &Path, open: OpenContainer) -> Opened {
        self.once(path, || open(&Arc::new(ContainerFile::open(path).map_err(|error| cannot_read(path, &error))?)))
    }

    pub fn once(&self, path: &Path, first: impl FnOnce() -> Opened) -> Opened {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry(path.into()).or_insert_with(first).clone()
    }
}
