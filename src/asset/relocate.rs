//! Resolves a model's file references, which may be paths on its author's machine.

use std::path::{Path, PathBuf};

use crate::files::Files;

/// The most trailing path components that are tried beside the model.
const MAX_TAIL: usize = 8;

/// The file at `reference`, or else at its longest tail: `C:\art\tex\a.png` may be `tex/a.png` or `a.png` in `folder`.
///
/// The error is the path that was expected.
pub fn find(files: &Files, folder: &Path, reference: &str) -> Result<PathBuf, PathBuf> {
    files.find(folder, reference).or_else(|expected| {
        let separators = reference.rmatch_indices(['/', '\\']).take(MAX_TAIL);
        let tails: Vec<_> = separators.map(|(at, _)| &reference[at + 1..]).collect();
        let mut relative = tails.into_iter().rev().filter(|tail| !tail.starts_with(['/', '\\']) && !tail.contains(':'));
        relative.find_map(|tail| files.find(folder, tail).ok()).ok_or(expected)
    })
}
