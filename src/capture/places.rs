//! How a PNG names its inputs, without telling who made it or where.
//!
//! A name counts from the nearest folder that holds both the input and the PNG, so it has no `..` and stays the same
//! however deep the PNG lies. Where they share only the root, the current folder is tried instead. A folder that is
//! named for a user is written as `*`.

use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use crate::files::{self, Files};

const ANY: &str = "*";

static USER_NAMES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let home = dirs::home_dir().and_then(|home| Some(home.file_name()?.to_string_lossy().into_owned()));
    let names = ["USER", "LOGNAME", "USERNAME"].into_iter().filter_map(|key| std::env::var(key).ok()).chain(home);
    names.map(|name| name.to_lowercase()).filter(|name| !name.is_empty()).collect()
});

/// Whether a folder's name has a user's as a whole word.
fn names_user(folder: &str) -> bool {
    let folder = folder.to_lowercase();
    USER_NAMES.iter().flat_map(|user| folder.match_indices(user)).any(|(at, user)| {
        !folder[..at].ends_with(char::is_alphabetic) && !folder[at + user.len()..].starts_with(char::is_alphabetic)
    })
}

/// The name of `path` in a PNG that is in `folder`.
pub fn name(path: &Path, folder: &Path) -> String {
    let path = files::place(path);
    let shared = |other: &Path| {
        let other = files::identity(other);
        path.ancestors().skip(1).find(|above| other.starts_with(above)).filter(|above| above.parent().is_some())
    };
    let hidden = shared(folder).or_else(|| shared(Path::new("."))).map_or(0, |base| base.components().count());
    let parts: Vec<_> = path.components().collect();
    let shown = parts.iter().enumerate().skip(hidden).filter(|(_, part)| matches!(part, Component::Normal(_)));
    let words = shown.map(|(index, part)| {
        let word = part.as_os_str().to_string_lossy();
        let is_home = index > 0 && ["home", "Users"].iter().any(|homes| parts[index - 1].as_os_str() == *homes);
        let is_folder = index + 1 < parts.len() || path.is_dir();
        if is_folder && (is_home || names_user(&word)) { ANY.into() } else { word }
    });
    words.collect::<Vec<_>>().join("/")
}

/// All that `name` may mean in a PNG that is in `folder`, the nearest first.
pub fn candidates(name: &str, folder: &Path) -> impl Iterator<Item = PathBuf> {
    let starts = [folder, Path::new(".")].map(files::identity);
    let bases: Vec<PathBuf> = starts.iter().flat_map(|start| start.ancestors()).map(Into::into).collect();
    bases.into_iter().flat_map(move |base| {
        name.split('/').take(256).fold(vec![base], |found, word| {
            let below = |folder: &PathBuf| match word {
                ANY => std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect(),
                _ => vec![Files::default().resolve(folder, word)],
            };
            let mut found: Vec<_> = found.iter().flat_map(below).filter(|path| path.exists()).take(4096).collect();
            found.sort();
            found
        })
    })
}
