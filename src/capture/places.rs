//! How a PNG names its inputs, without telling who made it or where.
//!
//! A path is stored relative to the nearest folder that holds both the input and the PNG, so it has no `..` and stays
//! the same however deep the PNG lies. Where they share only the root, the current folder is tried instead. A folder
//! that is named for a user is written as `*`, and so is the user's name within a file's.

use std::path::{Component, Path, PathBuf};

use super::user_name::hide_in_path;
use crate::files::{self, Files};

const ANY: &str = "*";

/// The name of `path` in a PNG that is in `folder`.
pub fn name(path: &Path, folder: &Path) -> String {
    let path = files::place(path);
    let shared = |other: &Path| {
        let other = files::identity(other);
        path.ancestors().skip(1).find(|above| other.starts_with(above)).filter(|above| above.parent().is_some())
    };
    let hidden = shared(folder).or_else(|| shared(Path::new("."))).map_or(0, |base| base.components().count());
    let parts: Vec<_> = path.components().collect();
    let visible = parts.iter().enumerate().skip(hidden).filter(|(_, part)| matches!(part, Component::Normal(_)));
    let words = visible.map(|(index, part)| {
        let word = part.as_os_str().to_string_lossy();
        let is_home = index > 0 && ["home", "Users"].iter().any(|homes| parts[index - 1].as_os_str() == *homes);
        let is_folder = index + 1 < parts.len() || path.is_dir();
        let hidden = hide_in_path(&word);
        if is_folder && (is_home || hidden != word) { ANY.into() } else { hidden }
    });
    words.collect::<Vec<_>>().join("/")
}

/// All that `name` may mean in a PNG that is in `folder`, the nearest first.
pub fn candidates(files: &Files, name: &str, folder: &Path) -> impl Iterator<Item = PathBuf> {
    let starts = [folder, Path::new(".")].map(files::identity);
    let bases: Vec<PathBuf> = starts.iter().flat_map(|start| start.ancestors()).map(Into::into).collect();
    bases.into_iter().flat_map(move |base| {
        name.split('/').take(256).fold(vec![base], |found, word| {
            let below = |folder: &PathBuf| {
                if !word.contains(ANY) {
                    return vec![files.resolve(folder, word)];
                }
                let fits =
                    |name: &std::ffi::OsStr| matches(&word.to_lowercase(), &name.to_string_lossy().to_lowercase());
                files.list(folder).into_iter().filter(|name| fits(name)).map(|name| folder.join(name)).collect()
            };
            let mut found: Vec<_> = found.iter().flat_map(below).filter(|path| files.exists(path)).take(4096).collect();
            found.sort();
            found
        })
    })
}

/// Whether `word` fits `pattern`, in which `*` stands for any text.
fn matches(pattern: &str, word: &str) -> bool {
    let Some((start, rest)) = pattern.split_once(ANY) else { return pattern == word };
    let (middle, end) = rest.rsplit_once(ANY).unwrap_or(("", rest));
    let inner = word.strip_prefix(start).and_then(|word| word.strip_suffix(end));
    inner.and_then(|inner| middle.split(ANY).try_fold(inner, |left, part| Some(left.split_once(part)?.1))).is_some()
}

/// Whether `path`, with this user's name hidden, ends as `name` does. Other files merely match its `*` wildcard.
pub fn is_called(path: &Path, name: &str) -> bool {
    let last = name.rsplit('/').next().unwrap_or_default();
    let file_name = path.file_name().unwrap_or_default().to_string_lossy();
    !last.contains(ANY) || path.is_dir() || hide_in_path(&file_name).to_lowercase() == last.to_lowercase()
}

/// The components of a path, in lower case and in reverse order.
pub struct Tail(Vec<String>);

impl Tail {
    pub fn of(path: &Path) -> Self {
        Self(path.iter().rev().map(|part| part.to_string_lossy().to_lowercase()).collect())
    }

    /// Scores the match with `path`: whether the whole name matches, and how many letters do. `None` if the file names
    /// differ. A project may have moved, so only trailing components are compared.
    pub fn fit(&self, path: &Self) -> Option<(bool, usize)> {
        let count = self.0.iter().zip(&path.0).take_while(|(pattern, word)| matches(pattern, word)).count();
        let letters = self.0[..count].iter().map(|pattern| 1 + pattern.len() - pattern.matches(ANY).count());
        (count > 0).then(|| (count == self.0.len(), letters.sum()))
    }
}
