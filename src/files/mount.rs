//! The places that files are read from: the disk, and whatever is mounted at a path of its own.

use std::ffi::OsString;
use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use super::container::OpenContainer;
use super::{OpenFolder, normalize};

/// Where the files that are embedded in the program are mounted.
pub const BUILT_IN: &str = "built-in:";

/// The largest file that is read.
const MAX_FILE_BYTES: u64 = 2 << 30;

/// Refuses to read a file of this length, if it is past the limit.
pub fn check_length(length: u64) -> io::Result<()> {
    if length > MAX_FILE_BYTES {
        return Err(io::Error::other("it is larger than the limit of 2 GiB"));
    }
    Ok(())
}

/// The path of a file in the embedded `shaders` folder.
pub fn built_in(name: &str) -> PathBuf {
    Path::new(BUILT_IN).join(name)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    File,
    Folder,
}

/// A tree of files. Its paths are relative to its root. A container's match in any letter case.
///
/// An error that has a place of its own is a [`crate::diag::Diagnostic`] inside the [`io::Error`].
pub trait Mount: Debug + Send + Sync {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// `None` where there is nothing to read.
    fn kind(&self, path: &Path) -> Option<EntryKind>;

    /// The names in a folder, in any order.
    fn list(&self, folder: &Path) -> Vec<OsString>;

    /// `path` in the letter case that a container stores, as far as it exists.
    fn spelling(&self, path: &Path) -> PathBuf {
        path.into()
    }

    /// Whether it says that the file at `path` is gone, and so hides that of a mount below it.
    fn deletes(&self, _path: &Path) -> bool {
        false
    }

    /// What messages call it.
    fn noun(&self) -> &'static str {
        "image"
    }

    /// The number of its files that no listing shows, because their names are not known or not safe.
    fn unlisted(&self) -> usize {
        0
    }

    /// The archives that a folder's mount is made of, from the lowest.
    fn parts(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    /// What on the disk decides the content of `path`, besides a container's own file.
    fn watched(&self, _path: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    /// A container's kind and label, for a report.
    fn summary(&self) -> Option<String> {
        None
    }

    /// Writes a container again into the empty file `copy`, with new contents for some of its files.
    fn write_copy(&self, _changes: &[(PathBuf, &[u8])], _copy: &mut fs::File) -> io::Result<()> {
        Err(io::Error::other("its source cannot be written again"))
    }
}

/// The disk, with other trees laid over it. By default that is the embedded one alone, and no container opens.
#[derive(Clone, Debug)]
pub struct Mounts {
    trees: Vec<(PathBuf, Arc<dyn Mount>)>,
    pub(super) open_container: OpenContainer,
    /// Where else the files that a model names are looked for.
    pub search_folders: Vec<PathBuf>,
    pub(super) open_folder: OpenFolder,
}

impl Default for Mounts {
    fn default() -> Self {
        Self {
            trees: Vec::new(),
            open_container: |_| Ok(None),
            open_folder: |_, _| Ok(None),
            search_folders: Vec::new(),
        }
        .with(BUILT_IN, Embedded)
    }
}

impl Mounts {
    pub fn with(mut self, root: impl Into<PathBuf>, mount: impl Mount + 'static) -> Self {
        self.trees.push((root.into(), Arc::new(mount)));
        self
    }

    /// Lets paths continue into the files that `open_container` opens, and into the archives of the folders that
    /// `open_folder` opens.
    pub fn with_containers(self, open_container: OpenContainer, open_folder: OpenFolder) -> Self {
        Self { open_container, open_folder, ..self }
    }

    /// The last tree that `path` lies in, and the path within it. `None` for the disk and its containers.
    pub(super) fn find(&self, path: &Path) -> Option<(Arc<dyn Mount>, PathBuf)> {
        let mut trees = self.trees.iter().rev();
        trees.find_map(|(root, mount)| Some((Arc::clone(mount), normalize(path.strip_prefix(root).ok()?))))
    }
}

#[derive(Debug)]
pub(super) struct Disk;

impl Mount for Disk {
    /// Refuses devices and pipes, which a file's references could otherwise make us wait on for ever.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let metadata = fs::metadata(path)?;
        if !metadata.is_file() {
            return Err(io::Error::other(if metadata.is_dir() {
                "it is a folder"
            } else {
                "it is not a regular file"
            }));
        }
        check_length(metadata.len())?;
        // The files of Linux's kernel seem regular and empty, and some never end.
        if metadata.len() == 0 { Ok(Vec::new()) } else { fs::read(path) }
    }

    fn kind(&self, path: &Path) -> Option<EntryKind> {
        match fs::metadata(path).ok()? {
            metadata if metadata.is_file() => Some(EntryKind::File),
            metadata if metadata.is_dir() => Some(EntryKind::Folder),
            _ => None,
        }
    }

    fn list(&self, folder: &Path) -> Vec<OsString> {
        fs::read_dir(Path::new(".").join(folder))
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.file_name())
            .collect()
    }
}

static SHADERS: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/shaders");

#[derive(Debug)]
struct Embedded;

impl Mount for Embedded {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        SHADERS.get_file(path).map(|file| file.contents().to_vec()).ok_or(io::ErrorKind::NotFound.into())
    }

    fn kind(&self, path: &Path) -> Option<EntryKind> {
        SHADERS.get_entry(path).map(|entry| if entry.as_dir().is_some() { EntryKind::Folder } else { EntryKind::File })
    }

    fn list(&self, folder: &Path) -> Vec<OsString> {
        let entries = SHADERS.get_dir(folder).into_iter().flat_map(include_dir::Dir::entries);
        entries.filter_map(|entry| entry.path().file_name().map(Into::into)).collect()
    }
}
