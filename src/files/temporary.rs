//! Atomic writes: a file is written in full beside its target, and then takes its place.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::{folder_of, leftovers, located, place, split_at_container};
use crate::diag::{Diagnostic, Result};

/// Creates the parent folders of `target`, and follows it if it is a symbolic link, so that the link itself is not
/// replaced.
pub fn resolve(target: &Path) -> Result<PathBuf> {
    if let Some((file, _)) = split_at_container(target).filter(|(_, inner)| inner != Path::new("")) {
        let reason = format!("{} is a file, and nothing is written inside one", file.display());
        return Err(cannot_write(target, &io::Error::other(reason)));
    }
    fs::create_dir_all(Path::new(".").join(folder_of(target))).map_err(|error| cannot_write(target, &error))?;
    Ok(dunce::canonicalize(target).unwrap_or_else(|_| place(target)))
}

/// A file under a hidden name. Dropping it removes it.
#[derive(Debug)]
pub struct Temporary {
    path: tempfile::TempPath,
    /// The target as the user named it.
    pub name: PathBuf,
    /// The resolved target.
    pub place: PathBuf,
}

impl Temporary {
    /// If the file `like` exists, this one gets its permissions, and at no time has wider ones.
    pub fn write(name: &Path, place: &Path, like: &Path, bytes: &[u8]) -> Result<Self> {
        Self::fill(name, place, like, |file| file.write_all(bytes))
    }

    /// The same for content that `fill` writes bit by bit.
    pub fn fill(
        name: &Path,
        place: &Path,
        like: &Path,
        fill: impl FnOnce(&mut fs::File) -> io::Result<()>,
    ) -> Result<Self> {
        let path =
            create(place, like, fill).map_err(|error| located(&error).unwrap_or_else(|| cannot_write(name, &error)))?;
        Ok(Self { path, name: name.into(), place: place.into() })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Flushes it to the disk, where the file system supports that.
    pub fn sync(&self) -> Result<()> {
        let file = fs::File::options().write(true).open(&self.path);
        file.and_then(|file| where_supported(sync(&file))).map_err(|error| cannot_write(&self.name, &error))
    }

    /// Puts the file in place, unless the target exists by now.
    pub fn commit_if_absent(self) -> Result<()> {
        match self.path.persist_noclobber(&self.place) {
            Err(failure) if failure.error.kind() != io::ErrorKind::AlreadyExists => {
                Err(cannot_write(&self.name, &failure.error))
            }
            _ => Ok(()),
        }
    }

    /// Replaces the target in one step.
    pub fn commit(mut self) -> Result<()> {
        // On Windows, tempfile's own `persist` fails on a long path, and while anything is reading the target.
        when_free(|| fs::rename(&self.path, &self.place)).map_err(|error| cannot_write(&self.name, &error))?;
        self.path.disable_cleanup(true);
        Ok(())
    }
}

fn create(
    place: &Path,
    like: &Path,
    fill: impl FnOnce(&mut fs::File) -> io::Result<()>,
) -> io::Result<tempfile::TempPath> {
    let like = fs::metadata(like).ok();
    if like.as_ref().is_some_and(|like| !like.is_file()) {
        return Err(io::Error::other("it is not a regular file"));
    }
    if like.as_ref().is_some_and(|like| like.permissions().readonly()) {
        return Err(io::Error::other("it is read-only"));
    }
    let folder = Path::new(".").join(folder_of(place));
    leftovers::sweep(&folder);
    let mut options = fs::File::options();
    options.write(true).create_new(true);
    #[cfg(unix)]
    if like.is_some() {
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    }
    let mut file = tempfile::Builder::new().prefix(&leftovers::prefix()).make_in(folder, |path| options.open(path))?;
    fill(file.as_file_mut())?;
    if let Some(like) = like {
        where_supported(copy_access(&like, file.as_file()))?;
    }
    Ok(file.into_temp_path())
}

#[cfg(unix)]
fn copy_access(from: &fs::Metadata, to: &fs::File) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
    let mut mode = from.mode();
    if to.metadata()?.gid() != from.gid() && fchown(to, None, Some(from.gid())).is_err() {
        // The file's group differs, so the group gets no more permissions than others do.
        mode &= !0o070 | (mode & 0o007) << 3;
    }
    to.set_permissions(fs::Permissions::from_mode(mode))?;
    // Only root may change a file's owner.
    _ = fchown(to, Some(from.uid()), None);
    Ok(())
}

#[cfg(not(unix))]
fn copy_access(from: &fs::Metadata, to: &fs::File) -> io::Result<()> {
    to.set_permissions(from.permissions())
}

fn sync(file: &fs::File) -> io::Result<()> {
    let synced = file.sync_all();
    // On macOS that is F_FULLFSYNC, which SMB lacks. A plain fsync still tells of a write that failed.
    #[cfg(unix)]
    if synced.as_ref().is_err_and(is_unsupported) {
        // SAFETY: `file` keeps the descriptor open.
        let failed = unsafe { libc::fsync(std::os::fd::AsRawFd::as_raw_fd(file)) } != 0;
        return if failed { Err(io::Error::last_os_error()) } else { Ok(()) };
    }
    synced
}

fn is_unsupported(error: &io::Error) -> bool {
    #[cfg(unix)]
    let codes = [libc::ENOTSUP, libc::EOPNOTSUPP, libc::ENOTTY, libc::EINVAL, libc::ENOLCK];
    // ERROR_INVALID_FUNCTION and ERROR_NOT_SUPPORTED.
    #[cfg(not(unix))]
    let codes = [1, 50];
    error.kind() == io::ErrorKind::Unsupported || error.raw_os_error().is_some_and(|code| codes.contains(&code))
}

/// Windows refuses a file for as long as another program, such as a virus scanner, has it open or is deleting it. There
/// `operation` is tried again for up to 2 seconds.
pub fn when_free<T>(operation: impl Fn() -> io::Result<T>) -> io::Result<T> {
    // ERROR_ACCESS_DENIED and ERROR_SHARING_VIOLATION.
    let is_busy = |error: &io::Error| cfg!(windows) && matches!(error.raw_os_error(), Some(5 | 32));
    for _ in 0..200 {
        match operation() {
            Err(error) if is_busy(&error) => std::thread::sleep(std::time::Duration::from_millis(10)),
            outcome => return outcome,
        }
    }
    operation()
}

/// An operation that the file system does not have is no failure.
pub fn where_supported(outcome: io::Result<()>) -> io::Result<()> {
    outcome.or_else(|error| if is_unsupported(&error) { Ok(()) } else { Err(error) })
}

pub fn cannot_write(target: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot write the file: {error}")).in_file(target)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn only_a_missing_operation_is_forgiven() {
        let passes = |code| where_supported(Err(io::Error::from_raw_os_error(code))).is_ok();
        assert_eq!([libc::ENOTSUP, libc::EINVAL, libc::ENOTTY].map(passes), [true; 3]);
        assert_eq!([libc::EIO, libc::ENOSPC, libc::EDQUOT].map(passes), [false; 3]);
    }
}
