//! What can be opened in a project's folder.

use std::path::{Path, PathBuf};

use serde_json::{Value as Json, json};

use crate::diag::Diagnostic;
use crate::files::{self, Files};

/// The kinds of file, each with its extension.
const KINDS: [(&str, &str); 4] =
    [("scenes", "scene"), ("prefabs", "prefab"), ("materials", "mtl"), ("effects", "effect")];
/// The most files that a message names.
const MAX_NAMED: usize = 60;

pub struct ProjectListing {
    folder: PathBuf,
    /// For each of the [`KINDS`].
    files: [Vec<PathBuf>; 4],
}

impl ProjectListing {
    /// `None` unless `folder` is a project, or a folder of its assets.
    pub fn of(files: &Files, folder: &Path) -> Option<Self> {
        let has_metas =
            |folder: &PathBuf| files.list(folder).iter().any(|name| files::extension(name.as_ref()) == "meta");
        let assets = [folder.join("assets"), folder.into()].into_iter().find(has_metas);
        let is_named = || files.optional_json(&folder.join("package.json"))["creator"].is_object();
        let all = files.walk(&assets.or_else(|| is_named().then(|| folder.join("assets")))?);
        let of_kind = |(_, extension)| {
            let is_asset = |path: &&PathBuf| {
                files::extension(path) == extension && files.is_file(&path.with_added_extension("meta"))
            };
            all.iter().filter(is_asset).cloned().collect()
        };
        let files: [Vec<_>; 4] = KINDS.map(of_kind);
        files.iter().any(|paths| !paths.is_empty()).then(|| Self { folder: folder.into(), files })
    }

    /// For `inspect`.
    pub fn describe(&self) -> Json {
        let entry = |path: &PathBuf| json!({"name": path.file_stem().unwrap_or_default().to_string_lossy(), "path": path.display().to_string()});
        let mut description = json!({"kind": "project", "format": "cocos"});
        for ((kind, _), paths) in KINDS.iter().zip(&self.files) {
            description[kind] = paths.iter().map(entry).collect();
        }
        description
    }

    /// The error of a command that was given the whole folder.
    pub fn unnamed_file(&self) -> Diagnostic {
        let first = KINDS.iter().zip(&self.files).find(|(_, paths)| !paths.is_empty());
        let (kind, paths) = first.map_or(("files", &[][..]), |((kind, _), paths)| (*kind, &paths[..]));
        let named: String = paths.iter().take(MAX_NAMED).map(|path| format!("\n    {}", path.display())).collect();
        Diagnostic::error("this is a Cocos project's folder, and no scene or material in it is named")
            .in_file(&self.folder)
            .help(format!("name one of its {kind}; `inspect` lists all that it has{named}"))
    }
}
