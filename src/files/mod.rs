//! Reading from disk and from the files embedded in the program, and writing so that nothing is lost.

mod leftovers;
mod lock;
mod output;
mod paths;
mod reads;
mod search;
mod short;
mod temporary;

use std::collections::{BTreeMap, HashMap};
use std::ffi::{OsStr, OsString};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::{fs, io};

pub use self::output::{Edit, Kind, Staged, changed_on_disk, is_conflict, original_of, write_atomic};
pub use self::paths::{
    extension, folder_of, identity, is_network_path, normalize, place, quote, referred, state_folder,
};
use self::reads::Reads;
pub use self::reads::is_same_file;
pub use self::search::{Found, search, walk};
pub use self::short::ShortPaths;
use crate::diag::{Diagnostic, Result};

/// The folder name under which embedded files appear.
pub const BUILT_IN: &str = "built-in:";

/// The largest file that is read.
pub const MAX_FILE_BYTES: u64 = 2 << 30;

static SHADERS: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/shaders");

/// The path of a file in the embedded `shaders` folder.
pub fn built_in(name: &str) -> PathBuf {
    Path::new(BUILT_IN).join(name)
}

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

/// Paths, each with what it held.
pub type Log = BTreeMap<PathBuf, Fingerprint>;

/// A folder's names, by their spelling in lower case.
type Listing = HashMap<String, OsString>;

/// The source of every input and the way to every output, for one command or one opening of the files.
#[derive(Debug, Default)]
pub struct Files {
    /// What no output may replace.
    reads: Arc<Reads>,
    /// Present when contents are recorded too, so that the files can be watched.
    log: Option<Mutex<Log>>,
    /// The folders that were searched for a name in the wrong letter case. Each is listed once.
    listings: Mutex<HashMap<PathBuf, Listing>>,
}

impl Files {
    /// A source that remembers every path on disk that it is asked for, found or not.
    pub fn recording() -> Self {
        Self { log: Some(Mutex::default()), ..Self::default() }
    }

    /// The recorded paths, each with what it held.
    pub fn into_log(self) -> Log {
        self.log.unwrap_or_default().into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs `work`, and returns what it read, if this source records.
    pub fn tracing<T>(&self, work: impl FnOnce(&Self) -> T) -> (T, Log) {
        if self.log.is_some() { self.logging(work) } else { (work(self), Log::new()) }
    }

    /// Runs `work`, and returns what it read.
    pub fn logging<T>(&self, work: impl FnOnce(&Self) -> T) -> (T, Log) {
        let inner = Self { reads: Arc::clone(&self.reads), ..Self::recording() };
        let (result, read) = (work(&inner), inner.into_log());
        if let Some(log) = &self.log {
            log.lock().unwrap_or_else(PoisonError::into_inner).extend(read.clone());
        }
        (result, read)
    }

    /// Counts `paths` as read, so that no output replaces them: those of an earlier [`Log`], for one.
    pub fn protect(&self, paths: impl IntoIterator<Item = impl AsRef<Path>>) {
        paths.into_iter().for_each(|path| self.reads.add(path.as_ref(), true));
    }

    /// Whether the file at `path` was read, by any name.
    pub fn has_read(&self, path: &Path) -> bool {
        self.reads.contains(path)
    }

    /// Every path on disk that was asked for, found or not.
    pub fn asked(&self) -> Vec<PathBuf> {
        self.reads.asked()
    }

    /// Reads the files of `log` again, and returns whether all hold what they did.
    pub fn unchanged(&self, log: &Log) -> bool {
        log.iter().all(|(path, held)| fingerprint(self.read(path).ok().as_deref()) == *held)
    }

    /// Notes that `path` held `bytes`, or was missing.
    pub fn record(&self, path: &Path, bytes: Option<&[u8]>) {
        self.reads.add(path, bytes.is_some());
        if let Some(log) = &self.log {
            let fingerprint = fingerprint(bytes);
            log.lock().unwrap_or_else(PoisonError::into_inner).insert(path.into(), fingerprint);
        }
    }

    pub fn read(&self, path: &Path) -> Result<Vec<u8>> {
        let bytes = match path.strip_prefix(BUILT_IN) {
            Ok(name) => {
                SHADERS.get_file(name).map(|file| file.contents().to_vec()).ok_or(io::ErrorKind::NotFound.into())
            }
            Err(_) => {
                let bytes = read_regular_file(path);
                self.record(path, bytes.as_deref().ok());
                bytes
            }
        };
        bytes.map_err(|error| cannot_read(path, &error))
    }

    /// Reads a file that is no input, such as an earlier output, and so may still be replaced.
    pub fn peek(&self, path: &Path) -> Result<Vec<u8>> {
        read_regular_file(path).map_err(|error| cannot_read(path, &error))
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
        if let Ok(name) = expected.strip_prefix(BUILT_IN) {
            let name = normalize(name);
            return SHADERS.get_file(&name).map(|_| Path::new(BUILT_IN).join(&name)).ok_or(expected);
        }
        if expected.is_file() {
            return Ok(expected);
        }
        self.record(&expected, None);
        self.ignoring_case(folder, reference).filter(|path| path.is_file()).ok_or(expected)
    }

    /// Like [`Self::find`], but also finds a folder, and leaves a missing file for the read to report.
    pub fn resolve(&self, folder: &Path, reference: &str) -> PathBuf {
        let or_folder = |expected| self.ignoring_case(folder, reference).unwrap_or(expected);
        self.find(folder, reference).unwrap_or_else(or_folder)
    }

    fn ignoring_case(&self, folder: &Path, reference: &str) -> Option<PathBuf> {
        referred(Path::new(""), reference).components().try_fold(folder.to_owned(), |parent, part| {
            Some(parent.join(part)).filter(|exact| exact.exists()).or_else(|| {
                let mut listings = self.listings.lock().unwrap_or_else(PoisonError::into_inner);
                let listing = listings.entry(parent.clone()).or_insert_with(|| list(&parent));
                listing.get(&lower_case(part.as_os_str())).map(|name| parent.join(name))
            })
        })
    }
}

fn cannot_read(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot read the file: {error}")).in_file(path)
}

/// Refuses devices and pipes, which a file's references could otherwise make us wait on for ever.
fn read_regular_file(path: &Path) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other(if metadata.is_dir() { "it is a folder" } else { "it is not a regular file" }));
    }
    if metadata.len() > MAX_FILE_BYTES {
        return Err(io::Error::other("it is larger than the limit of 2 GiB"));
    }
    // The files of Linux's kernel seem regular and empty, and some never end.
    if metadata.len() == 0 { Ok(Vec::new()) } else { fs::read(path) }
}

fn lower_case(name: &OsStr) -> String {
    name.to_string_lossy().to_lowercase()
}

/// Of the names that differ only in case, it has the least.
fn list(folder: &Path) -> Listing {
    let entries = fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.map(|entry| entry.file_name()).collect();
    names.sort_unstable();
    names.into_iter().rev().map(|name| (lower_case(&name), name)).collect()
}
