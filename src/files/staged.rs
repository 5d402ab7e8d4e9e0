//! Atomic writes: a file is written in full beside its target, and then takes its place.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::{folder_of, leftovers};
use crate::diag::{Diagnostic, Result};

/// A file that is written in full beside its target. Dropping it leaves the target as it was.
#[derive(Debug)]
pub struct Staged {
    temporary: tempfile::TempPath,
    target: PathBuf,
}

impl Staged {
    /// Stages output that can be made again, such as a capture. Creates missing folders.
    pub fn new(target: &Path, bytes: &[u8]) -> Result<Self> {
        Self::stage(target, bytes, false).map_err(|error| cannot_write(target, &error))
    }

    /// Stages users' data, and waits until it is on the disk.
    pub fn durable(target: &Path, bytes: &[u8]) -> Result<Self> {
        Self::stage(target, bytes, true).map_err(|error| cannot_write(target, &error))
    }

    fn stage(target: &Path, bytes: &[u8], sync: bool) -> io::Result<Self> {
        // Replacing a link would cut it from its file.
        let target = dunce::canonicalize(target).unwrap_or_else(|_| target.into());
        let existing = fs::metadata(&target).ok();
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            return Err(io::Error::other("it is not a regular file"));
        }
        if existing.as_ref().is_some_and(|existing| existing.permissions().readonly()) {
            return Err(io::Error::other("it is read-only"));
        }
        let folder = Path::new(".").join(folder_of(&target));
        fs::create_dir_all(&folder)?;
        leftovers::sweep(&folder);
        let mut file =
            tempfile::Builder::new().prefix(&leftovers::prefix()).make_in(folder, |path| fs::File::create_new(path))?;
        file.as_file_mut().write_all(bytes)?;
        if let Some(existing) = existing {
            file.as_file().set_permissions(existing.permissions())?;
        }
        if sync {
            file.as_file().sync_all()?;
        }
        Ok(Self { temporary: file.into_temp_path(), target })
    }

    /// Where the file is until it is committed, for output that is written bit by bit.
    pub fn path(&self) -> &Path {
        &self.temporary
    }

    /// Puts the file in place, unless the target exists by now.
    pub fn commit_if_absent(self) -> Result<()> {
        match self.temporary.persist_noclobber(&self.target) {
            Err(failure) if failure.error.kind() != io::ErrorKind::AlreadyExists => {
                Err(cannot_write(&self.target, &failure.error))
            }
            _ => Ok(()),
        }
    }

    /// Replaces the target in one step.
    pub fn commit(mut self) -> Result<()> {
        // On Windows, tempfile's own `persist` fails on a long path, and while anything is reading the target.
        fs::rename(&self.temporary, &self.target).map_err(|error| cannot_write(&self.target, &error))?;
        self.temporary.disable_cleanup(true);
        Ok(())
    }
}

fn cannot_write(target: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot write the file: {error}")).in_file(target)
}

/// Writes users' data so that `target` holds either all of it or what it held before.
pub fn write_atomic(target: &Path, bytes: &[u8]) -> Result<()> {
    Staged::durable(target, bytes)?.commit()
}
