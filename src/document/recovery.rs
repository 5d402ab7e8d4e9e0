//! Keeps unsaved edits on disk, so that they survive a crash.
//!
//! Each running editor has a journal and holds a lock beside it. A journal whose lock is free was left by a crash.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::{Edits, Session};
use crate::diag::{Diagnostic, Result};
use crate::files::{self, Files, Fingerprint, Mounts};
use crate::options::Setup;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Entry {
    version: u32,
    /// With absolute paths.
    flags: Setup,
    edits: Edits,
    /// What the files held when the edits began.
    base: Vec<(PathBuf, Fingerprint)>,
}

/// A journal that this process holds.
pub struct Journal {
    path: PathBuf,
    lock: Option<File>,
    written: Option<Edits>,
}

/// Edits that an earlier run did not save.
pub struct Orphan {
    journal: Journal,
    entry: Entry,
}

impl Journal {
    /// A new journal in `folder`. Nothing is written until there are edits.
    pub fn new(folder: &Path) -> Self {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        Self { path: folder.join(format!("unsaved-{now}-{}.json", std::process::id())), lock: None, written: None }
    }

    fn lock(&mut self) -> std::io::Result<()> {
        if self.lock.is_none() {
            fs::create_dir_all(files::folder_of(&self.path))?;
            let lock = File::create(self.path.with_extension("lock"))?;
            lock.try_lock()?;
            self.lock = Some(lock);
        }
        Ok(())
    }

    /// Brings the journal up to date with `session`.
    pub fn record(&mut self, session: &mut Session) -> Result<()> {
        if !session.has_unsaved_edits() {
            self.clear();
            return Ok(());
        }
        if self.written.as_ref() == Some(session.edits()) {
            return Ok(());
        }
        self.lock().map_err(|error| {
            Diagnostic::error(format!("cannot keep a copy of the unsaved edits: {error}")).in_file(&self.path)
        })?;
        let (mut flags, mut edits) = (session.flags().clone(), session.edits().clone());
        flags.map_paths(files::identity);
        edits.options = session.portable_options()?;
        for (_, path) in &mut edits.textures {
            *path = files::identity(path);
        }
        let base = session.base().iter().map(|(path, held)| (files::identity(path), *held)).collect();
        let json =
            serde_json::to_vec_pretty(&Entry { version: VERSION, flags, edits, base }).map_err(Diagnostic::error)?;
        files::write_atomic(&self.path, &json)?;
        self.written = Some(session.edits().clone());
        Ok(())
    }

    /// Forgets the edits: they were saved, or the user let them go.
    pub fn clear(&mut self) {
        self.written = None;
        if self.lock.take().is_some() {
            _ = fs::remove_file(&self.path);
            _ = fs::remove_file(self.path.with_extension("lock"));
        }
    }
}

impl Orphan {
    /// The newest journal in `folder` that no running editor holds.
    pub fn find(folder: &Path) -> Option<Self> {
        let paths = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
        let mut paths: Vec<_> = paths
            .filter(|path| {
                files::extension(path) == "json"
                    && path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("unsaved-"))
            })
            .collect();
        paths.sort();
        paths.into_iter().rev().find_map(|path| {
            let entry: Entry = serde_json::from_slice(&Files::default().read(&path).ok()?).ok()?;
            let mut journal = Journal { path, lock: None, written: None };
            (entry.version == VERSION && journal.lock().is_ok()).then_some(Self { journal, entry })
        })
    }

    /// The files that were open.
    pub fn files(&self) -> &[PathBuf] {
        self.entry.edits.options.files.as_ref().unwrap_or(&self.entry.flags.scene.files)
    }

    pub fn edits(&self) -> &Edits {
        &self.entry.edits
    }

    /// Opens those files with those edits, which `journal` takes over. On failure they stay for another try.
    pub fn restore(mut self, mounts: &Mounts, journal: &mut Journal) -> Result<Session> {
        let mut session = Session::open(mounts, self.entry.flags, None)?;
        session.replace_edits(self.entry.edits);
        // A save must still notice what changed in the files before the crash, or since.
        for (path, held) in session.base() {
            *held = self
                .entry
                .base
                .iter()
                .find(|(known, _)| *known == files::identity(path))
                .map_or(*held, |(_, then)| *then);
        }
        journal.record(&mut session)?;
        self.journal.clear();
        Ok(session)
    }

    pub fn discard(mut self) {
        self.journal.clear();
    }
}
