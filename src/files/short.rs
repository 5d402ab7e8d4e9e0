//! Paths for files that are passed on, such as reports and listings. They tell nothing of the machine or its user.

use std::collections::HashSet;
use std::path::{Path, PathBuf, is_separator};

use super::{identity, normalize};

/// Rewrites absolute paths as relative to the current folder if they are below it, and else to the folder of the run's
/// main files. If only the root or the home folders' parent is shared, just the file name is kept.
#[derive(Debug)]
pub struct ShortPaths {
    /// Every folder above a known path, as it was spelt.
    folders: HashSet<PathBuf>,
    current: PathBuf,
    anchor: PathBuf,
    home: PathBuf,
}

impl ShortPaths {
    /// For text that may name the `main` files and the `others`.
    pub fn new(main: &[&Path], others: &[PathBuf]) -> Self {
        let mut folders = HashSet::new();
        for path in main.iter().copied().chain(others.iter().map(PathBuf::as_path)).filter(|path| path.is_absolute()) {
            for spelling in [path, &normalize(path)] {
                folders.extend(spelling.ancestors().skip(1).map(Path::to_owned));
            }
        }
        let mut around = main.iter().map(|path| identity(super::folder_of(path)));
        let first = around.next().unwrap_or_default();
        let anchor = around.fold(first, |so_far, folder| shared(&so_far, &folder).into());
        let home = dirs::home_dir().map(|home| identity(&home)).unwrap_or_default();
        Self { folders, current: identity(Path::new(".")), anchor, home }
    }

    /// `text` with no absolute path in it.
    pub fn apply(&self, text: &str) -> String {
        let (mut short, mut rest) = (String::new(), text);
        while let Some(next) = rest.chars().next() {
            let is_inside_word = short.ends_with(|c: char| c.is_alphanumeric() || is_separator(c) || "._-".contains(c));
            match if is_inside_word { None } else { self.folder_at(rest) } {
                Some(folder) => {
                    for part in &self.shorten(Path::new(folder)) {
                        short.extend([&part.to_string_lossy(), "/"]);
                    }
                    rest = &rest[folder.len()..];
                }
                None => {
                    short.push(next);
                    rest = &rest[next.len_utf8()..];
                }
            }
        }
        short
    }

    /// The longest known folder that `text` starts with, and its separator. The root alone could be a division.
    fn folder_at<'a>(&self, text: &'a str) -> Option<&'a str> {
        let starts = text.match_indices(is_separator).map(|(at, _)| &text[..=at]);
        let folder = starts.take_while(|start| self.folders.contains(Path::new(start))).last()?;
        Path::new(folder).parent().map(|_| folder)
    }

    fn shorten(&self, folder: &Path) -> PathBuf {
        let folder = identity(folder);
        let is_project = |base: &Path| {
            let holds_homes = base.ends_with("home") || base.ends_with("Users");
            base.parent().is_some() && !holds_homes && (self.home == base || !self.home.starts_with(base))
        };
        if let Ok(below) = folder.strip_prefix(&self.current)
            && is_project(&self.current)
        {
            return below.into();
        }
        if !is_project(shared(&self.anchor, &folder)) {
            return PathBuf::new();
        }
        pathdiff::diff_paths(&folder, &self.anchor).unwrap_or_default()
    }
}

/// The nearest folder that holds both.
fn shared<'a>(a: &'a Path, b: &Path) -> &'a Path {
    a.ancestors().find(|above| b.starts_with(above)).unwrap_or(Path::new(""))
}
