//! The one rule for every output. It never replaces:
//!
//! - a file that the run read, unless it is an [`Edit`] of that file, which keeps the original;
//! - a file that is plainly of another kind;
//! - a kept original;
//! - a container that the run read a file in. Changes go to a copy.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use super::lock::FolderLock;
use super::mount::{Disk, Mount};
use super::reads::{Reads, is_same_file};
use super::temporary::{Temporary, cannot_write, resolve};
use super::{Files, extension, folder_of, identity, split_at_container};
use crate::diag::{Diagnostic, Report, Result};

/// How much of an existing file is read to tell its kind.
const START_BYTES: u64 = 1 << 20;
const CHANGED: &str = "the file changed on disk meanwhile, so it was not saved over";

/// The file type of an output.
pub trait Kind: Copy {
    /// Such as "a PNG image".
    fn name(self) -> &'static str;

    /// The actual type of the file at `path`, which begins with `start`, if it is clearly not this type.
    fn mismatch(self, path: &Path, start: &[u8]) -> Option<&'static str>;
}

impl Files {
    /// Fails if the rule forbids this output. Writing checks it too; this lets long work fail before it starts.
    pub fn check_output(&self, target: &Path, kind: impl Kind) -> Result<()> {
        check_unread(&self.reads, target)?;
        check_not_original(target)?;
        if !target.is_file() {
            return Ok(());
        }
        let mut start = Vec::new();
        fs::File::open(target)
            .and_then(|file| file.take(START_BYTES).read_to_end(&mut start))
            .map_err(|error| cannot_write(target, &error))?;
        let Some(other) = kind.mismatch(target, &start) else { return Ok(()) };
        Err(Diagnostic::error(format!("this is {other}, so {} does not replace it", kind.name()))
            .in_file(target)
            .help("choose another name, or remove the file first"))
    }

    /// Writes output that can be made again, such as a capture, beside its target. Creates missing folders.
    pub fn stage(&self, target: &Path, kind: impl Kind, bytes: &[u8]) -> Result<Staged> {
        // `missing/../a` names a file only once its folders exist.
        let place = resolve(target)?;
        self.check_output(target, kind)?;
        let file = Temporary::write(target, &place, &place, bytes)?;
        Ok(Staged { file, backup: None, reads: Arc::clone(&self.reads) })
    }

    /// Like [`Self::stage`], for output that may have been edited since: a file that differs is kept as `NAME.1.bak`.
    pub fn stage_with_backup(
        &self,
        target: &Path,
        kind: impl Kind,
        bytes: &[u8],
        report: &mut Report,
    ) -> Result<Staged> {
        let mut staged = self.stage(target, kind, bytes)?;
        if let Some(earlier) = self.peek(target).ok().filter(|earlier| earlier != bytes) {
            let mut copies = (1..).map(|number| target.with_added_extension(format!("{number}.bak")));
            let copy = copies.find(|copy| copy.symlink_metadata().is_err()).unwrap_or_default();
            let warning = Diagnostic::error(format!("it held something else, which is kept as {}", copy.display()));
            report.warn(warning.in_file(target));
            staged.keep(&earlier, &copy)?;
        }
        Ok(staged)
    }

    /// Writes one output, and waits until it is on the disk.
    pub fn write(&self, target: &Path, kind: impl Kind, bytes: &[u8]) -> Result<()> {
        let staged = self.stage(target, kind, bytes)?;
        staged.file.sync()?;
        staged.commit()
    }

    /// Prepares to write `edited` to `target`. It was made from `original`, which was read from `source`.
    ///
    /// `target` may be `source`, but no other file that was read.
    pub fn edit(&self, source: &Path, original: &[u8], target: &Path, kind: impl Kind, edited: &[u8]) -> Result<Edit> {
        if identity(source) == identity(target) && split_at_container(source).is_some() {
            return Err(never_in_place(source));
        }
        let place = resolve(target)?;
        // Another edit may replace the file between two looks at it, so the paths are compared too.
        let in_place = identity(source) == identity(target) || is_same_file(source, target);
        if in_place { check_not_original(target) } else { self.check_output(target, kind) }?;
        let replaced = target.exists().then(|| self.peek(target)).transpose()?;
        if in_place && replaced.as_deref() != Some(original) {
            return Err(changed_on_disk(target));
        }
        let (mut file, mut backup) = (None, None);
        if replaced.as_deref() != Some(edited) {
            file.insert(Temporary::write(target, &place, &place, edited)?).sync()?;
            let copy = original_of(target);
            if let Some(bytes) = replaced.as_ref().filter(|it| !it.is_empty() && copy.symlink_metadata().is_err()) {
                backup.insert(Temporary::write(&copy, &copy, target, bytes)?).sync()?;
            }
        }
        Ok(Edit { target: target.into(), replaced: Replaced::File { held: replaced, backup }, file })
    }

    /// Prepares to write to `target` a copy of the container that the files of `changes` lie in, with their new contents.
    ///
    /// `target` may be that container only if it `is_own_copy`: one that this run wrote, and so needs no backup.
    pub fn edit_container(
        &self,
        changes: &[(&Path, Vec<u8>)],
        target: &Path,
        kind: impl Kind,
        is_own_copy: bool,
    ) -> Result<Edit> {
        let (mut source, mut inner_changes) = (None::<PathBuf>, Vec::new());
        for (path, bytes) in changes {
            let split =
                split_at_container(path).filter(|(file, _)| is_same_file(source.get_or_insert(file.clone()), file));
            let Some((_, inner)) = split else {
                let message =
                    format!("{} is a copy of one image, so every file must lie in that image", target.display());
                return Err(Diagnostic::error(message).in_file(path));
            };
            inner_changes.push((inner, &bytes[..]));
        }
        let source = source.unwrap_or_default();
        let mount = self.container(&source)?.ok_or_else(|| Diagnostic::error("this is no image").in_file(&source))?;
        let place = resolve(target)?;
        let is_source = is_same_file(&source, target);
        if is_source && !is_own_copy {
            return Err(never_in_place(target));
        } else if !is_source {
            self.check_output(target, kind)?;
        }
        let stamp = stamp(target);
        let file = Temporary::fill(target, &place, &place, |copy| mount.write_copy(&inner_changes, copy))?;
        file.sync()?;
        let is_kept = !is_source && stamp.is_some_and(|(length, _)| length > 0);
        Ok(Edit { target: target.into(), replaced: Replaced::Container { stamp, is_kept }, file: Some(file) })
    }

    /// The kept original of `path`, in any letter case, if there is one.
    pub fn kept_original(&self, path: &Path) -> Option<PathBuf> {
        self.find(folder_of(path), &original_of(path).file_name()?.to_string_lossy()).ok()
    }

    /// Removes an earlier output that would now mislead. The caller has proof that it is ours.
    pub fn remove_output(&self, path: &Path) -> Result<()> {
        check_unread(&self.reads, path)?;
        match fs::remove_file(path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                Err(Diagnostic::error(format!("cannot remove the file: {error}")).in_file(path))
            }
            _ => Ok(()),
        }
    }
}

fn check_unread(reads: &Reads, target: &Path) -> Result<()> {
    if reads.contains(target) {
        let error = Diagnostic::error("this file is one of the inputs, so the output does not replace it");
        return Err(error.in_file(target).help("choose another name"));
    }
    Ok(())
}

fn check_not_original(target: &Path) -> Result<()> {
    let Ok(real) = dunce::canonicalize(target) else { return Ok(()) };
    if extension(target) == "orig" || extension(&real) == "orig" {
        return Err(Diagnostic::error("a kept original is never overwritten").in_file(target));
    }
    Ok(())
}

/// An output that is written in full beside its target. Dropping it leaves the target as it was.
#[derive(Debug)]
pub struct Staged {
    file: Temporary,
    backup: Option<Temporary>,
    reads: Arc<Reads>,
}

impl Staged {
    /// Where the file is until it is committed, for output that is written bit by bit.
    pub fn path(&self) -> &Path {
        self.file.path()
    }

    /// Also backs up the target's current content, `earlier`, to `copy`.
    fn keep(&mut self, earlier: &[u8], copy: &Path) -> Result<()> {
        self.backup.insert(Temporary::write(copy, copy, &self.file.place, earlier)?).sync()
    }

    /// Replaces the target in one step.
    pub fn commit(self) -> Result<()> {
        Self::commit_all(vec![self])
    }

    /// Puts all in place, or none if one has become an input since it was staged.
    pub fn commit_all(all: Vec<Self>) -> Result<()> {
        let (_held, mut places) = (super::leftovers::COMMITS.read(), std::collections::HashSet::new());
        for Self { file, reads, .. } in &all {
            check_unread(reads, &file.name)?;
            if !places.insert(&file.place) {
                return Err(Diagnostic::error("two outputs would go to this one file").in_file(&file.name));
            }
        }
        for Self { file, backup, .. } in all {
            backup.map(Temporary::commit_if_absent).transpose()?;
            file.commit()?;
        }
        Ok(())
    }

    /// For the program's own state, such as the list of recent files. Outputs use [`Files::stage`].
    pub fn new(target: &Path, bytes: &[u8]) -> Result<Self> {
        let place = resolve(target)?;
        Ok(Self { file: Temporary::write(target, &place, &place, bytes)?, backup: None, reads: Arc::default() })
    }
}

/// Writes the program's own state, such as the journal. Outputs use [`Files::write`].
pub fn write_atomic(target: &Path, bytes: &[u8]) -> Result<()> {
    let staged = Staged::new(target, bytes)?;
    staged.file.sync()?;
    staged.commit()
}

/// A change to a user's file, written in full but not yet in place. Dropping it changes nothing.
#[derive(Debug)]
pub struct Edit {
    target: PathBuf,
    replaced: Replaced,
    /// Absent where the target already holds these bytes.
    file: Option<Temporary>,
}

/// What the target was when the edit was prepared, and how it is kept.
#[derive(Debug)]
enum Replaced {
    File {
        held: Option<Vec<u8>>,
        backup: Option<Temporary>,
    },
    /// It is too large to compare or to copy, so it is known by its stamp and kept under a second name.
    Container {
        stamp: Option<Stamp>,
        is_kept: bool,
    },
}

/// A file's length, and when it was written.
type Stamp = (u64, Option<SystemTime>);

fn stamp(path: &Path) -> Option<Stamp> {
    path.metadata().ok().map(|file| (file.len(), file.modified().ok()))
}

impl Edit {
    /// Puts it in place, unless the target has changed meanwhile, and says what was done.
    pub fn commit(self) -> Result<String> {
        let Self { target, replaced, file } = self;
        let Some(file) = file else { return Ok(format!("{} is unchanged", target.display())) };
        // No other edit may come between the comparison and the replacement.
        let _lock = FolderLock::take(folder_of(&file.place)).map_err(|error| cannot_write(&target, &error))?;
        let is_unchanged = match &replaced {
            Replaced::File { held, .. } => Disk.read(&target).ok() == *held,
            Replaced::Container { stamp: then, .. } => stamp(&target) == *then,
        };
        if !is_unchanged {
            return Err(changed_on_disk(&target));
        }
        let copy = original_of(&target);
        let was_kept = match replaced {
            Replaced::File { backup: Some(backup), .. } => backup.commit_if_absent().map(|()| true)?,
            Replaced::Container { is_kept: true, .. } if copy.symlink_metadata().is_err() => {
                // FAT has no links.
                let kept = fs::hard_link(&file.place, &copy).or_else(|_| fs::rename(&file.place, &copy));
                kept.map(|()| true).map_err(|error| cannot_write(&copy, &error))?
            }
            _ => false,
        };
        file.commit()?;
        let kept = if was_kept { format!("; the original is kept as {}", copy.display()) } else { String::new() };
        Ok(format!("wrote {}{kept}", target.display()))
    }
}

/// The refusal to write over an image, or over the file at `path` in one.
pub fn never_in_place(path: &Path) -> Diagnostic {
    Diagnostic::error("an image is never changed in place")
        .in_file(path)
        .help("name a new image with -o NEW.iso, or a file or folder for only what changed")
}

/// The path of the backup that keeps the original content of `path`.
fn original_of(path: &Path) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(".orig");
    name.into()
}

pub fn changed_on_disk(path: &Path) -> Diagnostic {
    Diagnostic::error(CHANGED).in_file(path)
}

/// Whether an [`Edit`] failed only because another came first.
pub fn is_conflict(error: &Diagnostic) -> bool {
    error.message == CHANGED
}
