//! Resolves a model's file references, which may be paths on its author's machine.

use std::path::{Path, PathBuf};

use crate::files::Files;

/// The most trailing path components that are tried beside the model.
const MAX_TAIL: usize = 8;

/// The file at `reference`, or else at its longest tail: `C:\art\tex\a.png` may be `tex/a.png` or `a.png` in `folder`,
/// or in one of the search folders.
///
/// The error is the path that was expected.
pub fn find(files: &Files, folder: &Path, reference: &str) -> Result<PathBuf, PathBuf> {
    files.find(folder, reference).or_else(|expected| {
        let separators = reference.rmatch_indices(['/', '\\']).take(MAX_TAIL);
        let tails: Vec<_> = separators.map(|(at, _)| &reference[at + 1..]).collect();
        let all = [reference].into_iter().chain(tails.into_iter().rev());
        let relative = all.filter(|tail| !tail.starts_with(['/', '\\']) && !tail.contains(':'));
        let mut folders = [folder].into_iter().chain(files.mounts().search_folders.iter().map(AsRef::as_ref));
        folders.find_map(|folder| relative.clone().find_map(|tail| files.find(folder, tail).ok())).ok_or(expected)
    })
}
