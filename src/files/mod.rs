//! Reading from the disk and from what is mounted over it, and writing so that nothing is lost.

mod container;
mod indexes;
mod leftovers;
mod lock;
mod mount;
mod output;
mod paths;
mod reads;
mod search;
mod short;
mod temporary;

use std::collections::{BTreeMap, HashMap};
use std::ffi::{OsStr, OsString};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

pub use self::container::{ContainerFile, OpenContainer, Opened, on_disk, split_at_container};
use self::container::{Containers, slashed};
use self::indexes::Indexes;
pub use self::leftovers::abandon_outputs;
use self::mount::Disk;
pub use self::mount::{BUILT_IN, EntryKind, Mount, Mounts, built_in, check_length};
pub use self::output::{Edit, Kind, Staged, changed_on_disk, is_conflict, never_in_place, write_atomic};
pub use self::paths::{
    extension, folder_of, identity, is_network_path, normalize, place, quote, referred, short_name, state_folder,
};
use self::reads::Reads;
pub use self::reads::is_same_file;
pub use self::search::{Found, is_hidden};
pub use self::short::ShortPaths;
use crate::diag::{Diagnostic, Result};

/// Turns bytes into text, honouring a byte-order mark. Its lines end in a line feed.
pub fn decode(bytes: &[u8]) -> String {
    with_line_feeds(encoding_rs::UTF_8.decode(bytes).0.into_owned())
}

pub(crate) fn with_line_feeds(text: String) -> String {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}

/// Identifies a file's content; `None` for a file that is not there.
pub type Fingerprint = Option<u64>;

pub fn fingerprint(bytes: Option<&[u8]>) -> Fingerprint {
    bytes.map(|bytes| {
        let mut hasher = DefaultHasher::new();
        bytes.hash(&mut hasher);
        hasher.finish()
    })
}

/// Paths, each with the fingerprint of its content.
pub type Log = BTreeMap<PathBuf, Fingerprint>;

/// A folder's names, by their spelling in lower case.
type Listing = HashMap<String, OsString>;

/// Opens a folder of archives as one mount, given the means to open each. `None` if it is no such folder.
pub type OpenFolder = fn(&Path, &Files) -> Opened;

/// The root of a container or of a folder of archives, its mount, and a path within it.
type Inside = (PathBuf, Arc<dyn Mount>, PathBuf);

/// All file input and output for one command, or for one load of a document.
#[derive(Debug, Default)]
pub struct Files {
    mounts: Mounts,
    containers: Arc<Containers>,
    /// The folders that were asked whether they hold a game's archives.
    folders: Arc<Containers>,
    /// The files that were read, which no output may replace.
    reads: Arc<Reads>,
    /// Present when contents are recorded too, so that the files can be watched.
    log: Option<Mutex<Log>>,
    /// The folders that were searched for a name in the wrong letter case. Each is listed once.
    listings: Arc<Mutex<HashMap<PathBuf, Listing>>>,
    indexes: Arc<Indexes>,
}

impl Files {
    pub fn new(mounts: &Mounts) -> Self {
        Self { mounts: mounts.clone(), ..Self::default() }
    }

    /// A source for places where a file only may be. It shares the open containers, and nothing that it reads is logged.
    pub fn probe(&self) -> Self {
        let (containers, folders) = (Arc::clone(&self.containers), Arc::clone(&self.folders));
        Self { containers, folders, listings: Arc::clone(&self.listings), ..Self::new(&self.mounts) }
    }

    /// A source that remembers every path on disk that it is asked for, found or not.
    pub fn recording(mounts: &Mounts) -> Self {
        Self { log: Some(Mutex::default()), ..Self::new(mounts) }
    }

    pub fn mounts(&self) -> &Mounts {
        &self.mounts
    }

    /// The recorded paths, each with the fingerprint of its content.
    pub fn into_log(self) -> Log {
        self.log.unwrap_or_default().into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs `work`, and returns what it read, if this source records.
    pub fn tracing<T>(&self, work: impl FnOnce(&Self) -> T) -> (T, Log) {
        if self.log.is_some() { self.logging(work) } else { (work(self), Log::new()) }
    }

    /// Runs `work`, and returns what it read.
    pub fn logging<T>(&self, work: impl FnOnce(&Self) -> T) -> (T, Log) {
        let (reads, log) = (Arc::clone(&self.reads), Some(Mutex::default()));
        let inner = Self { reads, log, listings: Arc::default(), indexes: Arc::clone(&self.indexes), ..self.probe() };
        let (result, read) = (work(&inner), inner.into_log());
        if let Some(log) = &self.log {
            log.lock().unwrap_or_else(PoisonError::into_inner).extend(read.clone());
        }
        (result, read)
    }

    /// Runs `work` with these [search folders](Mounts::search_folders).
    pub fn searching<T>(&self, folders: &[PathBuf], work: impl FnOnce(&Self) -> T) -> T {
        if folders.is_empty() {
            return work(self);
        }
        let mut inner =
            Self { reads: Arc::clone(&self.reads), log: self.log.as_ref().map(|_| Mutex::default()), ..self.probe() };
        inner.mounts.search_folders = folders.into();
        let result = work(&inner);
        if let Some(log) = &self.log {
            log.lock().unwrap_or_else(PoisonError::into_inner).extend(inner.into_log());
        }
        result
    }

    /// Counts `paths` as read, so that no output replaces them: those of an earlier [`Log`], for one.
    pub fn protect(&self, paths: impl IntoIterator<Item = impl AsRef<Path>>) {
        for path in paths {
            self.reads.add(path.as_ref(), true);
        }
    }

    /// Whether the file at `path` was read, by any name.
    pub fn has_read(&self, path: &Path) -> bool {
        self.reads.contains(path)
    }

    /// Every path on disk that was asked for, found or not.
    pub fn asked(&self) -> Vec<PathBuf> {
        self.reads.asked()
    }

    /// Reads the files of `log` again, and returns whether all are unchanged.
    pub fn unchanged(&self, log: &Log) -> bool {
        log.iter().all(|(path, held)| fingerprint(self.read(path).ok().as_deref()) == *held)
    }

    /// Notes that `path` held `bytes`, or was missing. Only a file on disk, or in a container there, can change.
    pub fn record(&self, path: &Path, bytes: Option<&[u8]>) {
        if self.mounts.find(path).is_some() {
            return;
        }
        self.reads.add(path, bytes.is_some());
        if let Some(log) = &self.log {
            let fingerprint = fingerprint(bytes);
            log.lock().unwrap_or_else(PoisonError::into_inner).insert(path.into(), fingerprint);
        }
    }

    pub fn read(&self, path: &Path) -> Result<Vec<u8>> {
        let bytes = self.peek(path);
        self.record(path, bytes.as_deref().ok());
        bytes
    }

    /// Reads a file that is no input, such as an earlier output, and so may still be replaced.
    pub fn peek(&self, path: &Path) -> Result<Vec<u8>> {
        let read = match self.mount_of(path)? {
            Some((mount, inner)) => mount.read(&inner),
            None => Disk.read(path),
        };
        read.map_err(|error| cannot_read(path, &error))
    }

    /// The file at `path` as a mount, if it is a container on the disk; or the folder, if it holds a game's archives.
    /// Fails for one that is damaged, or of a kind that is known and not read.
    pub fn container(&self, path: &Path) -> Opened {
        let path = if path.exists() { path.into() } else { self.plain(path) };
        match Disk.kind(&path).filter(|_| self.mounts.find(&path).is_none()) {
            Some(EntryKind::File) => self.containers.open(&path, self.mounts.open_container),
            Some(EntryKind::Folder) => self.archives_in(&path),
            None => Ok(None),
        }
    }

    fn archives_in(&self, folder: &Path) -> Opened {
        let is_there = || Path::new(".").join(folder).is_dir();
        self.folders.once(folder, || if is_there() { (self.mounts.open_folder)(folder, self) } else { Ok(None) })
    }

    /// The nearest folder of archives at or above `path`.
    fn among_archives(&self, path: &Path) -> Result<Option<Inside>> {
        let path = slashed(path);
        for root in path.ancestors() {
            if let Some(mount) = self.archives_in(root)? {
                return Ok(Some((root.into(), mount, normalize(path.strip_prefix(root).unwrap_or(&path)))));
            }
        }
        Ok(None)
    }

    /// Where `path` lies, if that is in a container or in a folder's archives. What is on the disk comes first.
    fn inside(&self, path: &Path) -> Result<Option<Inside>> {
        match split_at_container(path) {
            Some((file, inner)) => {
                Ok(self.containers.open(&file, self.mounts.open_container)?.map(|mount| (file, mount, inner)))
            }
            None if path.exists() => Ok(None),
            None => Ok(self
                .among_archives(path)?
                .filter(|(_, mount, inner)| inner.file_name().is_some() && mount.kind(inner).is_some())),
        }
    }

    /// The container that `path` lies in, and then the folder of archives that it is a part of or lies in.
    pub fn roots_of(&self, path: &Path) -> Vec<PathBuf> {
        let (container, whole) = (split_at_container(path).map(|(file, _)| file), identity(folder_of(path)));
        let folder = [folder_of(path), &whole].into_iter().find_map(|path| self.among_archives(path).ok()?);
        container.into_iter().chain(folder.map(|(root, ..)| root)).collect()
    }

    /// What on the disk decides the content of `path`, if it lies in a folder's archives or may come to.
    pub fn watched_for(&self, path: &Path) -> Vec<PathBuf> {
        let is_elsewhere = on_disk(path).exists();
        let found = if is_elsewhere { None } else { self.among_archives(path).ok().flatten() };
        found.map(|(_, mount, inner)| mount.watched(&inner)).unwrap_or_default()
    }

    /// The mount that `path` lies in, and the path within it. `None` for the disk.
    fn mount_of(&self, path: &Path) -> Result<Option<(Arc<dyn Mount>, PathBuf)>> {
        match self.mounts.find(path) {
            None => Ok(self.inside(path)?.map(|(_, mount, inner)| (mount, inner))),
            found => Ok(found),
        }
    }

    /// The same, but a container file's own path stands for its root, and a damaged one holds nothing.
    fn mount_of_folder(&self, folder: &Path) -> Option<(Arc<dyn Mount>, PathBuf)> {
        match (!folder.is_dir()).then(|| self.container(folder)) {
            Some(Ok(Some(mount))) => Some((mount, PathBuf::new())),
            _ => self.mount_of(folder).ok()?,
        }
    }

    /// A path that a user typed, as it is stored. If nothing has that very name, any letter case and either slash match.
    pub fn as_stored(&self, path: &Path) -> PathBuf {
        let typed = path.to_str().filter(|_| !self.exists(path));
        typed.and_then(|typed| self.ignoring_case(Path::new(""), typed)).unwrap_or_else(|| self.plain(path))
    }

    /// The one spelling of a path that continues into a container: with plain separators, no `..`, and the letter case
    /// that is stored. Any other path stays as it is.
    fn plain(&self, path: &Path) -> PathBuf {
        match self.mounts.find(path).is_none().then(|| self.inside(path)) {
            Some(Ok(Some((root, mount, inner)))) => {
                root.components().chain(mount.spelling(&inner).components()).collect()
            }
            _ => path.into(),
        }
    }

    pub fn kind(&self, path: &Path) -> Option<EntryKind> {
        match self.mounts.find(path) {
            Some((mount, inner)) => mount.kind(&inner),
            None => Disk.kind(path).or_else(|| self.mount_of(path).ok()?.and_then(|(mount, inner)| mount.kind(&inner))),
        }
    }

    /// The length of a file on the disk, for ordering work. It is 0 for any other.
    pub fn size_hint(&self, path: &Path) -> u64 {
        path.metadata().map_or(0, |file| file.len())
    }

    pub fn exists(&self, path: &Path) -> bool {
        self.kind(path).is_some()
    }

    pub fn is_file(&self, path: &Path) -> bool {
        self.kind(path) == Some(EntryKind::File)
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        self.kind(path) == Some(EntryKind::Folder)
    }

    /// The names in a folder or at a container's root, in order.
    pub fn list(&self, folder: &Path) -> Vec<OsString> {
        let mut names = match self.mount_of_folder(folder) {
            Some((mount, inner)) => mount.list(&inner),
            None => {
                let archives = self.among_archives(folder).ok().flatten();
                [Disk.list(folder), archives.map(|(_, mount, inner)| mount.list(&inner)).unwrap_or_default()].concat()
            }
        };
        names.sort_unstable();
        names.dedup();
        names
    }

    pub fn read_text(&self, path: &Path) -> Result<String> {
        self.read(path).map(|bytes| decode(&bytes))
    }

    /// A JSON file that need not be there. `Null` stands for one that cannot be read.
    pub fn optional_json(&self, path: &Path) -> serde_json::Value {
        self.read_text(path).ok().and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default()
    }

    /// Finds what a file in `folder` means by `reference`, whatever its slashes and letter case.
    ///
    /// The error is the path that was expected.
    pub fn find(&self, folder: &Path, reference: &str) -> Result<PathBuf, PathBuf> {
        let expected = referred(folder, reference);
        if self.is_file(&expected) {
            // With no links in a mount, each of its files has one plain path.
            return Ok(if self.mounts.find(&expected).is_some() {
                normalize(&expected)
            } else {
                self.plain(&expected)
            });
        }
        self.record(&expected, None);
        self.ignoring_case(folder, reference).filter(|path| self.is_file(path)).ok_or(expected)
    }

    /// Like [`Self::find`], but also finds a folder, and leaves a missing file for the read to report.
    pub fn resolve(&self, folder: &Path, reference: &str) -> PathBuf {
        let or_folder = |expected| self.ignoring_case(folder, reference).unwrap_or(expected);
        self.find(folder, reference).unwrap_or_else(or_folder)
    }

    fn ignoring_case(&self, folder: &Path, reference: &str) -> Option<PathBuf> {
        let (mut found, reference) = (folder.to_owned(), referred(Path::new(""), reference));
        let mut parts = reference.components();
        while let Some(part) = parts.next() {
            let exact = found.join(part);
            match if self.exists(&exact) { Some(exact.clone()) } else { self.listed(&found, part.as_os_str()) } {
                Some(next) => found = next,
                // An archive that lists no names has files, but no folders.
                None => return Some(exact.join(parts)).filter(|it| self.is_file(it)).map(|it| self.plain(&it)),
            }
        }
        Some(self.plain(&found))
    }

    /// What `folder` lists under `name`, in any letter case.
    fn listed(&self, folder: &Path, name: &OsStr) -> Option<PathBuf> {
        let mut listings = self.listings.lock().unwrap_or_else(PoisonError::into_inner);
        let listing = listings.entry(folder.into()).or_insert_with(|| {
            // Of names that differ only in case, the first in sort order wins.
            self.list(folder).into_iter().rev().map(|name| (lower_case(&name), name)).collect()
        });
        listing.get(&lower_case(name)).map(|name| folder.join(name))
    }
}

fn cannot_read(path: &Path, error: &io::Error) -> Diagnostic {
    if let Some(mut located) = located(error) {
        located.notes.push(format!("while reading {}", path.display()));
        return located;
    }
    Diagnostic::error(format!("cannot read the file: {error}")).in_file(path)
}

/// The diagnostic that a [`Mount`] has put inside `error`.
fn located(error: &io::Error) -> Option<Diagnostic> {
    error.get_ref()?.downcast_ref().cloned()
}

fn lower_case(name: &OsStr) -> String {
    name.to_string_lossy().to_lowercase()
}
