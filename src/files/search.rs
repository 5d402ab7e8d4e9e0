//! The files below a folder or in a container, but for those in hidden folders and in `node_modules`.

use std::path::{Path, PathBuf};

use super::{EntryKind, Files, Mount, normalize};
use crate::diag::Diagnostic;

/// A file that was found, or a path that could not be searched.
#[derive(Clone, Debug)]
pub struct Found {
    pub path: PathBuf,
    /// Why it is inaccessible: an unreadable folder, or a dangling or circular link.
    pub problem: Option<Diagnostic>,
}

impl From<PathBuf> for Found {
    fn from(path: PathBuf) -> Self {
        Self { path, problem: None }
    }
}

impl Files {
    /// The `wanted` files in order of name, and all that could not be searched. For a run that must judge every file.
    pub fn search(&self, folder: &Path, wanted: impl Fn(&Path) -> bool) -> Vec<Found> {
        let mounted = self.mounted_below(folder).unwrap_or_default().into_iter().filter(|path| wanted(path));
        let mounted: Vec<_> = mounted.map(Found::from).collect();
        if self.mount_of_folder(folder).is_some() {
            return mounted;
        }
        // The archives of a game's folder are searched as one.
        let parts = self.container(folder).ok().flatten().map(|mount| mount.parts()).unwrap_or_default();
        let mut found = search_disk(folder, |path| !parts.iter().any(|part| path.starts_with(part)) && wanted(path));
        found.extend(mounted.into_iter().filter(|found| !found.path.exists()));
        found
    }

    /// The files in a container, in the archives of a game's folder, or in a folder of either. `None` for any other folder.
    pub fn mounted_below(&self, folder: &Path) -> Option<Vec<PathBuf>> {
        let (mount, inner) =
            self.mount_of_folder(folder).or_else(|| Some((self.container(folder).ok()??, "".into())))?;
        let mut paths = Vec::new();
        walk_mount(&*mount, &inner, folder, &mut paths);
        Some(paths)
    }

    /// Every file that can be reached, in order of name. For looking something up.
    pub fn walk(&self, folder: &Path) -> Vec<PathBuf> {
        if self.mount_of_folder(folder).is_some() {
            return self.mounted_below(folder).unwrap_or_default();
        }
        if folder == Path::new("") {
            return self.walk(Path::new(".")).iter().map(|path| normalize(path)).collect();
        }
        entries(folder)
            .flatten()
            .filter(|entry| entry.file_type().is_file())
            .map(walkdir::DirEntry::into_path)
            .collect()
    }
}

/// Adds the files below `inner`, which is the folder at `path`.
fn walk_mount(mount: &dyn Mount, inner: &Path, path: &Path, paths: &mut Vec<PathBuf>) {
    let mut names = mount.list(inner);
    names.sort_unstable();
    names.dedup();
    for name in names.into_iter().filter(|name| !is_hidden(name)) {
        match mount.kind(&inner.join(&name)) {
            Some(EntryKind::Folder) => walk_mount(mount, &inner.join(&name), &path.join(&name), paths),
            _ => paths.push(path.join(name)),
        }
    }
}

fn search_disk(folder: &Path, wanted: impl Fn(&Path) -> bool) -> Vec<Found> {
    let mut found = Vec::new();
    for entry in entries(folder) {
        match entry {
            Ok(entry) if entry.file_type().is_dir() || !wanted(entry.path()) => {}
            Ok(entry) => found.push(entry.into_path().into()),
            Err(error) => {
                let path = error.path().unwrap_or(folder).to_owned();
                if path == folder || !path.file_name().is_some_and(is_hidden) {
                    found.push(Found { problem: Some(unreachable_at(&path, &error)), path });
                }
            }
        }
    }
    found
}

fn unreachable_at(path: &Path, error: &walkdir::Error) -> Diagnostic {
    let message = match error.io_error() {
        None => "the link leads back to a folder above it".into(),
        Some(cause) if path.is_symlink() => format!("cannot follow the link: {cause}"),
        Some(cause) => format!("cannot read the folder: {cause}"),
    };
    Diagnostic::error(message).in_file(path)
}

fn entries(folder: &Path) -> impl Iterator<Item = Result<walkdir::DirEntry, walkdir::Error>> {
    let all = walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    all.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.file_name()))
}

/// Whether a search leaves out what has this name.
pub fn is_hidden(name: &std::ffi::OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".") || name == "node_modules"
}
