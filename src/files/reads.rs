//! The files that a run has read, known by whatever name or link they are reached.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::on_disk;

#[cfg(unix)]
fn file_id(path: &Path) -> Option<FileId> {
    use std::os::unix::fs::MetadataExt;
    path.metadata().ok().map(|file| (file.dev(), file.ino()))
}

#[cfg(unix)]
type FileId = (u64, u64);

/// Hard links count as different files here. Replacing one leaves the other as it was.
#[cfg(not(unix))]
fn file_id(path: &Path) -> Option<FileId> {
    dunce::canonicalize(path).ok()
}

#[cfg(not(unix))]
type FileId = PathBuf;

/// Whether both paths lead to one existing file.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    file_id(a).is_some_and(|a| Some(a) == file_id(b))
}

#[derive(Debug, Default)]
pub struct Reads(Mutex<State>);

#[derive(Debug, Default)]
struct State {
    /// Every path that was asked for, found or not.
    asked: HashSet<PathBuf>,
    /// Those that were read. A file in a container is known by its path alone.
    found: HashSet<PathBuf>,
    /// Those that were read and are not yet in `ids`. A run that replaces nothing never looks them up.
    pending: HashSet<PathBuf>,
    ids: HashSet<FileId>,
}

impl Reads {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn add(&self, path: &Path, found: bool) {
        let mut state = self.state();
        state.asked.insert(path.into());
        if found {
            state.found.insert(path.into());
            state.pending.insert(path.into());
        }
    }

    pub fn contains(&self, path: &Path) -> bool {
        let State { found, pending, ids, .. } = &mut *self.state();
        let Some(id) = file_id(path) else { return found.contains(path) && on_disk(path) != path };
        // Reading a file in a container reads the container.
        ids.extend(pending.drain().filter_map(|path| file_id(&on_disk(&path))));
        ids.contains(&id)
    }

    pub fn asked(&self) -> Vec<PathBuf> {
        self.state().asked.iter().cloned().collect()
    }
}
