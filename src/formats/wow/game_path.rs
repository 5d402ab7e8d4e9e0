//! Finds a file by its path in the game, such as `World\Generic\Torch.m2`.

use std::path::{Path, PathBuf};

use crate::files::{self, Files};

/// The names of a game path, without those that would lead elsewhere.
pub fn parts(name: &str) -> Vec<&str> {
    name.split(['\\', '/']).filter(|part| !matches!(*part, "" | "." | "..")).collect()
}

/// The file that the one at `from` means by `name`, with the first of `extensions` that is there.
///
/// The full path is tried against the folder of `from`, each root and each folder above, any of which may be an archive
/// or a client. Then its trailing components are tried against that folder and each root. Nothing is logged.
pub fn find(files: &Files, from: &Path, roots: &[PathBuf], name: &str, extensions: &[&str]) -> Option<PathBuf> {
    let (probe, parts, folder) = (files.probe(), parts(name), files::folder_of(from));
    let (near, full) = (|| [folder].into_iter().chain(roots.iter().map(AsRef::as_ref)), files::identity(folder));
    let whole = near().chain(full.ancestors().skip(1)).map(|root| (root, 0));
    let tails = (1..parts.len()).flat_map(|skipped| near().map(move |root| (root, skipped)));
    whole.chain(tails).find_map(|(root, skipped)| {
        let path = PathBuf::from(parts[skipped..].join("/"));
        extensions.iter().find_map(|it| probe.find(root, &path.with_extension(it).to_string_lossy()).ok())
    })
}
