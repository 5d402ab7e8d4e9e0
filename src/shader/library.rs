//! The source files of one run, each read and split into tokens once, whichever thread asks.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::SourceFile;
use super::token::{Fault, Position, Token, lex};
use crate::diag::{Cause, Diagnostic, Place, Result};
use crate::files::{self, Files};

/// The largest shader source file.
const MAX_SOURCE_BYTES: usize = 8 << 20;

/// The tokens of a file, or of one block of it. Its start identifies it.
#[derive(Debug)]
pub struct Chunk {
    pub start: Position,
    pub tokens: Vec<Token>,
}

/// A value that is worked out once for each key.
#[derive(Debug)]
pub struct Memo<K, V>(Mutex<HashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<K: std::hash::Hash + Eq, V: Clone> Memo<K, V> {
    pub(super) fn count(&self) -> usize {
        lock(&self.0).len()
    }

    /// Two threads may both work it out; both then get the first result.
    pub fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        if let Some(known) = lock(&self.0).get(&key) {
            return known.clone();
        }
        let made = make();
        lock(&self.0).entry(key).or_insert(made).clone()
    }
}

/// The files that positions count in.
#[derive(Default)]
pub struct Sources(Mutex<Vec<Arc<SourceFile>>>);

impl Sources {
    /// Adds a file that is already read, and returns its number.
    pub fn add(&self, path: &Path, text: String) -> Result<u32> {
        if text.len() > MAX_SOURCE_BYTES {
            return Err(Diagnostic::error("the file is larger than the limit of 8 MiB for a shader").in_file(path));
        }
        let mut sources = lock(&self.0);
        sources.push(SourceFile { path: path.into(), text }.into());
        Ok(sources.len() as u32 - 1)
    }

    pub fn source(&self, file: u32) -> Arc<SourceFile> {
        Arc::clone(&lock(&self.0)[file as usize])
    }

    pub fn get(&self, file: u32) -> Option<Arc<SourceFile>> {
        lock(&self.0).get(file as usize).cloned()
    }

    /// The bytes `range` of a file, or all of it.
    pub fn chunk(&self, file: u32, range: Option<Range<usize>>) -> Arc<Chunk> {
        let source = self.source(file);
        let range = range.unwrap_or(0..source.text.len());
        let start = Position { file, offset: range.start as u32 };
        // Cocos takes comments out before a driver can join their lines.
        let long_comments = !matches!(&*files::extension(&source.path), "effect" | "chunk");
        Arc::new(Chunk { start, tokens: lex(&source.text[range], start, long_comments) })
    }

    pub fn place(&self, at: Position) -> Place {
        let source = self.source(at.file);
        Place::in_text(&source.path, &source.text, at.offset as usize)
    }

    /// A fault with its place. `included_at` gives the `#include` that brought in the chunk around a position.
    pub fn diagnose(&self, fault: Fault, included_at: impl Fn(Position) -> Option<Position>) -> Diagnostic {
        let mut error =
            Diagnostic { help: fault.help, code: fault.code, cause: fault.cause, ..Diagnostic::error(fault.message) }
                .at(self.place(fault.at));
        if fault.site != fault.at {
            error.notes.push(format!("in the macro used at {}", self.place(fault.site)));
        }
        let chain = std::iter::successors(included_at(fault.site), |&at| included_at(at));
        error.notes.extend(chain.take(64).map(|at| format!("included from {}", self.place(at))));
        error
    }
}

impl std::ops::Deref for Library<'_> {
    type Target = Sources;

    fn deref(&self) -> &Sources {
        &self.sources
    }
}

pub struct Library<'a> {
    pub files: &'a Files,
    pub sources: Sources,
    chunks: Memo<PathBuf, Result<Arc<Chunk>>>,
    found: Memo<(PathBuf, String), Option<Result<Arc<Chunk>>>>,
    /// The WGSL of each normalised stage. Many passes and effects share a stage.
    pub(super) translations: Memo<String, super::glsl::Translation>,
    /// Whether stages of GLSL are only lowered. Such a program is good for nothing but [`super::merge`].
    pub(super) only_lowers: bool,
}

impl<'a> Library<'a> {
    pub fn new(files: &'a Files) -> Self {
        Self {
            files,
            sources: Sources::default(),
            chunks: Memo::default(),
            found: Memo::default(),
            translations: Memo::default(),
            only_lowers: false,
        }
    }

    /// One whose stages of GLSL do not go through naga until they are merged.
    pub fn for_merging(files: &'a Files) -> Self {
        Self { only_lowers: true, ..Self::new(files) }
    }

    /// The file that `name` means in `folder`, if there is one. Every spelling of a path gives the same chunk.
    pub fn find(&self, folder: &Path, name: &str) -> Option<Result<Arc<Chunk>>> {
        self.found.get((folder.into(), name.into()), || {
            let path = self.files.find(folder, name).ok()?;
            let identity = if path.starts_with(files::BUILT_IN) { path.clone() } else { files::identity(&path) };
            Some(self.chunks.get(identity, || {
                Ok(self.chunk(self.add(&files::normalize(&path), self.files.read_text(&path)?)?, None))
            }))
        })
    }

    /// The fault for an include whose `file` is in none of `folders`.
    pub fn missing(&self, path: &Token, folders: &[PathBuf], file: &str) -> Fault {
        let mut tried = Vec::new();
        for place in folders.iter().map(|folder| files::normalize(&files::referred(folder, file)).display().to_string())
        {
            tried.extend((!tried.contains(&place)).then_some(place));
        }
        let fault = path.fault(format!("cannot find `{}`; tried {}", path.text, tried.join(", ")));
        Fault { cause: Cause::MissingFile, ..fault }
    }
}
