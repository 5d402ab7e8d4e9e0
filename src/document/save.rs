//! Writes a game file so that nothing is lost.

use std::path::{Path, PathBuf};

use crate::diag::{Diagnostic, Result};
use crate::files::{self, Files, Staged};
use crate::format::enviro::{Confidence, Enviro};

/// Where the first content of `path` is kept once it has been saved over.
pub fn backup_of(path: &Path) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(".orig");
    name.into()
}

/// Refuses to change values in place where their offsets are not known for sure.
pub fn check_in_place(original: &Enviro, edited: &Enviro) -> Result<()> {
    let variant = original.variant();
    if variant.confidence() != Confidence::Documented
        && original.bytes()[..variant.tag_offset().min(original.bytes().len())]
            != edited.bytes()[..variant.tag_offset().min(edited.bytes().len())]
    {
        let message =
            format!("the header offsets of {variant} are only inferred, so changed values are not saved in place");
        return Err(Diagnostic::error(message)
            .in_file(&original.path)
            .help("save to a new file: -o OUT, or Save as in the window"));
    }
    Ok(())
}

/// A save that is written in full but not yet in place. Dropping it changes nothing.
pub struct Save {
    target: PathBuf,
    /// What the target held when the save was prepared.
    replaced: Option<Vec<u8>>,
    /// Absent where the target already holds these bytes.
    file: Option<Staged>,
    backup: Option<Staged>,
}

impl Save {
    /// Prepares to write `edited`, which was made from `original`, to `target`.
    pub fn prepare(original: &Enviro, edited: &Enviro, target: &Path) -> Result<Self> {
        if files::identity(target) == files::identity(&original.path) {
            check_in_place(original, edited)?;
        }
        Self::prepare_checked(original, edited, target)
    }

    /// The same, for a caller that has seen to [`check_in_place`].
    pub(super) fn prepare_checked(original: &Enviro, edited: &Enviro, target: &Path) -> Result<Self> {
        Self::of_bytes(&original.path, original.bytes(), edited.bytes(), target)
    }

    /// Prepares to write `edited` to `target`. It was made from `original`, which was read from `source`.
    pub fn of_bytes(source: &Path, original: &[u8], edited: &[u8], target: &Path) -> Result<Self> {
        let replaced = target.exists().then(|| Files::default().read(target)).transpose()?;
        if replaced.is_some() && files::extension(target) == "orig" {
            return Err(Diagnostic::error("a kept original is never overwritten").in_file(target));
        }
        if files::identity(target) == files::identity(source)
            && replaced.as_deref().is_some_and(|bytes| bytes != original)
        {
            return Err(changed_on_disk(target));
        }
        let file = (replaced.as_deref() != Some(edited)).then(|| Staged::durable(target, edited)).transpose()?;
        let keep = replaced
            .as_ref()
            .filter(|bytes| file.is_some() && !bytes.is_empty() && backup_of(target).symlink_metadata().is_err());
        let backup = keep.map(|bytes| Staged::durable(&backup_of(target), bytes)).transpose()?;
        Ok(Self { target: target.into(), replaced, file, backup })
    }

    /// Puts it in place, and says what was done.
    pub fn commit(self) -> Result<String> {
        let Some(file) = self.file else { return Ok(format!("{} is unchanged", self.target.display())) };
        if Files::default().read(&self.target).ok() != self.replaced {
            return Err(changed_on_disk(&self.target));
        }
        let kept = if self.backup.is_some() {
            format!("; the original is kept as {}", backup_of(&self.target).display())
        } else {
            String::new()
        };
        self.backup.map(Staged::commit_if_absent).transpose()?;
        file.commit()?;
        Ok(format!("wrote {}{kept}", self.target.display()))
    }
}

pub fn changed_on_disk(path: &Path) -> Diagnostic {
    Diagnostic::error("the file changed on disk meanwhile, so it was not saved over").in_file(path)
}
