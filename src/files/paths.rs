//! Path helpers: components, canonical forms and shell quoting.

use std::path::{Component, Path, PathBuf};

/// Removes `.` and folds `..`, without looking at the disk.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => _ = normal.pop(),
            part => normal.push(part),
        }
    }
    normal
}

/// The path that a file in `folder` means by `reference`, without looking at the disk.
///
/// On Windows, even asking whether a network path exists sends the user's credentials to its host. So on every system
/// such a path is taken as relative to `folder`, as it does in Blender.
pub fn referred(folder: &Path, reference: &str) -> PathBuf {
    let reference = reference.replace('\\', "/");
    let local = reference.strip_prefix("//?/").filter(|rest| rest.get(1..3) == Some(":/")).unwrap_or(&reference);
    folder.join(if is_network_path(local) { local.trim_start_matches('/') } else { local })
}

/// Whether Windows would take it for a share or a device.
pub fn is_network_path(reference: &str) -> bool {
    matches!(reference.as_bytes(), [b'/' | b'\\', b'/' | b'\\', ..] | [b'/' | b'\\', b'?', b'?', ..])
}

/// A file's canonical path, whether or not it exists yet. On Windows it starts with `\\?\` only if it must.
pub fn identity(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| {
        let path = normalize(&std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.into()));
        path.parent().zip(path.file_name()).map_or_else(|| path.clone(), |(folder, name)| identity(folder).join(name))
    })
}

/// Like [`identity`], but only the folder is resolved, so that a link to a file stays a link.
pub fn place(path: &Path) -> PathBuf {
    path.file_name().map_or_else(|| identity(path), |name| identity(folder_of(path)).join(name))
}

/// Quotes an argument for this system's shell, so that it stays one word of plain text.
pub fn quote(argument: &str) -> String {
    if argument.chars().all(|c| c.is_ascii_alphanumeric() || "-_./=:".contains(c) || c == ',' && !cfg!(windows)) {
        argument.into()
    } else if cfg!(windows) {
        // For PowerShell, which takes the curly quotes for plain ones.
        let doubled = argument.chars().flat_map(|c| std::iter::repeat_n(c, 1 + usize::from("'‘’‚‛".contains(c))));
        format!("'{}'", doubled.collect::<String>())
    } else {
        shlex::try_quote(argument).unwrap_or_default().into_owned()
    }
}

/// The folder that holds `path`; empty for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

/// The extension of `path` in lower case.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Where settings, recent files and unsaved edits are kept.
pub fn state_folder() -> PathBuf {
    dirs::state_dir().or_else(dirs::data_local_dir).unwrap_or_else(std::env::temp_dir).join("slicelight")
}

/// A file's name with its folder's, because every track's is ENVIRO.DAT.
pub fn short_name(path: &Path) -> String {
    let parts: Vec<_> = path.iter().collect();
    parts[parts.len().saturating_sub(2)..].iter().collect::<PathBuf>().display().to_string()
}
