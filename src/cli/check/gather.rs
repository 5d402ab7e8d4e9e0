//! The files that `check` judges: those that are named, and those in folders, images and games.

use std::path::{Path, PathBuf};

use crate::asset::{Format, Game, Search};
use crate::cli::search;
use crate::diag::{Diagnostic, Result};
use crate::files::{self, Files, Found};
use crate::formats;

#[derive(Default)]
pub struct Gathered {
    pub found: Vec<Found>,
    /// The `.glsl` files that can only be includes.
    pub includes: Vec<PathBuf>,
    pub games: Vec<Game>,
}

impl Gathered {
    pub fn new(files: &Files, paths: &[PathBuf]) -> Result<Self> {
        let mut all = Self::default();
        for path in paths.iter().map(|path| files.as_stored(path)) {
            match files.container(&path) {
                Ok(None) if !files.is_folder(&path) => {
                    files.read(&path)?;
                    all.found.push(path.into());
                }
                Err(problem) => all.found.push(Found { path, problem: Some(problem) }),
                Ok(container) => {
                    if !all.add_contents(files, &path) {
                        let what = container.map_or("folder", |mount| mount.noun());
                        let message = format!("the {what} has no shader, effect, material, scene or game file");
                        return Err(Diagnostic::error(message).in_file(&path));
                    }
                }
            }
        }
        Ok(all)
    }

    /// Adds what is in a folder or a container, and returns whether there was anything.
    fn add_contents(&mut self, files: &Files, folder: &Path) -> bool {
        let (first, includes_before) = (self.found.len(), self.includes.len());
        let (found, includes) =
            search::below(files, folder, |path| is_container(files, path) || is_searched(files, path));
        self.includes.extend(includes);
        if let Ok(Some(mount)) = files.container(folder)
            && let count @ 1.. = mount.unlisted()
        {
            let path = folder.display();
            crate::cli::note(format!("note: {path} has {count} files that it does not name, and they are left out"));
        }
        let (containers, found): (Vec<_>, Vec<_>) =
            found.into_iter().partition(|found| matches!(files.container(&found.path), Ok(Some(_))));
        self.found.extend(found);
        if let Some(game) = formats::find_game(files, folder) {
            // A file that a track lacks fails too.
            for path in game.tracks.iter().chain(&game.cars).flat_map(|item| &item.files) {
                if self.found[first..].iter().all(|found| found.path != *path) {
                    self.found.push(path.clone().into());
                }
            }
            self.found[first..].sort_by(|a, b| a.path.cmp(&b.path));
            self.games.push(game);
        }
        for Found { path, .. } in containers {
            if !self.add_contents(files, &path) {
                search::left_out(&path, "holds nothing to check");
            }
        }
        self.found.len() > first || self.includes.len() > includes_before
    }
}

/// Whether a file of a folder is an image, be it sound, damaged or of a kind that does not open.
fn is_container(files: &Files, path: &Path) -> bool {
    formats::is_named_as_container(path) && !matches!(files.container(path), Ok(None))
}

/// What is checked in a folder.
fn is_searched(files: &Files, path: &Path) -> bool {
    // A format that is searched for by name is also known by its signature, under its usual extension.
    let is_renamed = |format: &Format| {
        matches!(format.search, Search::ByName(_))
            && format.written_as.first().is_some_and(|usual| *usual == files::extension(path))
            && files.peek(path).is_ok_and(|bytes| (format.has_signature)(&bytes))
    };
    let is_named = search::is_of(files, path, |format| format.search != Search::Never);
    is_named && !(files::extension(path) == "toml" && crate::suite::is_something_else(files, path))
        || formats::all().any(is_renamed)
}
