//! Writes a game file or a scene file so that nothing is lost.

use std::path::Path;

use crate::diag::{Diagnostic, Result};
use crate::files::{self, Edit, Files};
use crate::format::enviro::{Confidence, Enviro};
use crate::import::Content;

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

/// Prepares to write `edited`, which was made from `original`, to `target`.
pub fn environment(files: &Files, original: &Enviro, edited: &Enviro, target: &Path) -> Result<Edit> {
    if files::identity(target) == files::identity(&original.path) {
        check_in_place(original, edited)?;
    }
    let kind = if edited.tagged() { Content::Environment } else { Content::Unknown };
    files.edit(&original.path, original.bytes(), target, kind, edited.bytes())
}
