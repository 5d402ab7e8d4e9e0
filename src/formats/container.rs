//! The table's containers, which paths continue into and changes go back to.

use std::path::Path;
use std::sync::Arc;

use super::{Content, disc, foreign};
use crate::asset::{Format, Reader};
use crate::diag::{Diagnostic, Result};
use crate::files::{self, ContainerFile, Edit, Files, Mounts, Opened};

/// The disk, the embedded files, and every container of the table.
pub fn mounts() -> Mounts {
    Mounts::default().with_containers(open, super::wow::mpq::open_client)
}

/// File access through [`mounts`].
pub fn files() -> Files {
    Files::new(&mounts())
}

fn open(file: &Arc<ContainerFile>) -> Opened {
    for format in super::all() {
        if let Reader::Container(open) = format.reader
            && let Some(mount) = open(file)?
        {
            return Ok(Some(mount));
        }
    }
    let Some((name, help)) = foreign::disc_image(&file.read(0, foreign::DISC_SIGNATURE_BYTES)?) else {
        return Ok(None);
    };
    Err(Diagnostic::error(format!("this is {name}, which cannot be opened")).in_file(&file.path).help(help))
}

/// Whether the name of `path` says that it is a container, of a kind that opens or not.
pub fn is_named_as_container(path: &Path) -> bool {
    let extension = files::extension(path);
    let has_it =
        |format: &Format| matches!(format.reader, Reader::Container(_)) && format.written_as.contains(&&*extension);
    super::all().any(has_it) || foreign::DISC_EXTENSIONS.contains(&&*extension)
}

/// Prepares `target` as a copy of a disc image in which only the files of `changes` differ. Their paths continue into
/// that image, and they keep their sizes.
///
/// `target` may be the image itself only if it `is_own_copy`: one that this run wrote.
pub fn edit_image(files: &Files, changes: &[(&Path, Vec<u8>)], target: &Path, is_own_copy: bool) -> Result<Edit> {
    if !disc::ISO.written_as.contains(&&*files::extension(target)) {
        let is_source = changes.iter().any(|(path, _)| files::is_same_file(&files::on_disk(path), target));
        let message = "the copy of an image is written unpacked, so the name must end in .iso";
        return Err(if is_source { files::never_in_place(target) } else { Diagnostic::error(message).in_file(target) });
    }
    files.edit_container(changes, target, Content::Of(&disc::ISO), is_own_copy)
}
