//! Lets one process at a time edit the files of a folder.
//!
//! The lock is on a file of its own, because an edit replaces its target, and because Windows bars reading a locked one.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::temporary::{when_free, where_supported};

/// The system releases it if the process is killed.
pub struct FolderLock {
    file: fs::File,
    path: PathBuf,
}

impl FolderLock {
    /// Blocks until the lock is free, and takes it.
    pub fn take(folder: &Path) -> io::Result<Self> {
        let path = folder.join(".slicelight-lock");
        for _ in 0..10_000 {
            let file = when_free(|| fs::File::options().write(true).create(true).truncate(false).open(&path))?;
            where_supported(file.lock())?;
            // A file that is not empty was removed by its last holder, so its lock keeps nobody out.
            if file.metadata()?.len() == 0 {
                return Ok(Self { file, path });
            }
        }
        Err(io::Error::other(format!("{} is in the way", path.display())))
    }
}

impl Drop for FolderLock {
    fn drop(&mut self) {
        // If the path is a symbolic link, the file is not ours.
        let is_own = self.path.symlink_metadata().is_ok_and(|file| file.is_file());
        if is_own && fs::remove_file(&self.path).is_ok() {
            _ = self.file.set_len(1);
        }
    }
}
