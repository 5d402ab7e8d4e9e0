//! The shaders below a folder, as `check`, `verify` and `translate` find them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::asset::Format;
use crate::codecs::text::blank_comments;
use crate::files::{self, Files, Found};
use crate::formats::{self, Content};

/// Whether its name alone says that it holds shaders.
pub fn is_shader(path: &Path) -> bool {
    let mut formats = formats::by_name(path).peekable();
    formats.peek().is_some() && formats.all(|format| format.material_source().is_some())
}

/// Whether it is of a `wanted` format, or may be. The content decides among formats that have the same extension.
pub fn is_of(files: &Files, path: &Path, wanted: impl Fn(&Format) -> bool) -> bool {
    formats::by_name(path).any(&wanted)
        && (formats::by_name(path).all(&wanted)
            || files.peek(path).ok().is_none_or(|bytes| formats::recognise(path, &bytes).is_ok_and(&wanted)))
}

/// The `wanted` files, and apart from them the `.glsl` files that have no `main`, and so can only be includes.
pub fn below(files: &Files, folder: &Path, wanted: impl Fn(&Path) -> bool) -> (Vec<Found>, Vec<PathBuf>) {
    let (mut found, mut includes) = (Vec::new(), Vec::new());
    for entry in files.search(folder, wanted) {
        let path = &entry.path;
        // Most JSON is some other program's.
        if files::extension(path) == "json" && !files.peek(path).is_ok_and(|it| formats::recognise(path, &it).is_ok()) {
            continue;
        }
        match (files::extension(path) == "glsl").then(|| files.peek(path)) {
            Some(Ok(bytes)) if is_translation(path, &bytes) => left_out(path, "is an earlier translation"),
            Some(Ok(_)) if !may_have_main(files, path, &mut HashSet::new()) => includes.push(entry.path),
            _ => found.push(entry),
        }
    }
    (found, includes)
}

pub fn left_out(path: &Path, reason: &str) {
    super::note(format!("note: {} {reason}, and is left out", path.display()));
}

/// Whether it is what `translate --to glsl` made of the file whose name it extends.
fn is_translation(path: &Path, bytes: &[u8]) -> bool {
    match Content::of(bytes) {
        Content::ExpandedGlsl => true,
        Content::Hlsl | Content::ModernHlsl => is_shader(&path.with_extension("")),
        _ => false,
    }
}

/// Looks in the file and in those beside it that it includes. One that is not text is left for its reader to refuse.
fn may_have_main(files: &Files, path: &Path, seen: &mut HashSet<PathBuf>) -> bool {
    let Ok(bytes) = files.peek(path) else { return true };
    let text = blank_comments(&files::decode(&bytes));
    if text.contains('\0') || formats::has_entry_point(&text) {
        return true;
    }
    let includes = text.lines().filter(|line| line.trim_start().starts_with('#') && line.contains("include"));
    let names = includes.filter_map(|line| line.split(['"', '<', '>']).nth(1));
    let mut paths = names.filter_map(|name| files.find(files::folder_of(path), name).ok());
    paths.any(|path| seen.insert(files::identity(&path)) && may_have_main(files, &path, seen))
}

/// What the two stages of one program share: `a` for `a.vert` and `a.frag`, or for `a.vert.glsl` and `a.frag.glsl`.
pub fn program_name(path: &Path) -> String {
    let mut name = path.with_extension("");
    if files::extension(path) == "glsl" && is_shader(&name) {
        name.set_extension("");
    }
    files::normalize(&name).to_string_lossy().to_lowercase()
}
